import type { VNode } from "preact";
import { addressOf, askedFor } from "../address.ts";
import { layoutOf } from "../layout.ts";
import { type Loaded, type State, update } from "../state.ts";
import { language, words } from "../words/words.ts";
import { Bar } from "./bar.tsx";
import { EditorDialog } from "./editor.tsx";
import { Filters } from "./filters.tsx";
import { Inspector } from "./inspector.tsx";
import { Failed, Notice, Results } from "./results.tsx";
import { SearchBox } from "./search-box.tsx";

export function Page(state: State): VNode {
  const { indexes, index, editor, failure, toast, overdue } = state;
  return (
    <>
      <Header {...state} />
      {index && <Search {...state} index={index} />}
      {!index && failure && (
        <main class="alone">
          <Failed title={words.notLoaded} failure={failure} />
        </main>
      )}
      {!index && !failure && indexes.length > 0 && (
        <main class="alone">
          <Notice title={words.unknownIndex(askedFor("index") ?? "")} hint={words.unknownIndexHint} alert />
        </main>
      )}
      {index && editor && <EditorDialog {...state} index={index} editor={editor} />}
      {/* It stays while empty, so that screen readers hear what is put in it. */}
      <div class="toasts" role="status">
        {overdue > 0 && !editor && <p class="problem">{words.overdue}</p>}
        {toast && overdue === 0 && (
          <p class={toast.problem ? "problem" : ""}>
            {toast.text}
            <button type="button" aria-label={words.close} onClick={() => update({ toast: undefined })} />
          </p>
        )}
      </div>
    </>
  );
}

function Header({ indexes, index: shown }: State): VNode {
  const other = language === "ja" ? "en" : "ja";
  const translate = (): void => {
    const parameters = new URLSearchParams(location.search);
    parameters.set("lang", other);
    location.assign(`?${parameters}`);
  };
  return (
    <header>
      <h1>
        <img src="/page/icon.svg" alt="" />
        Sakuin
      </h1>
      <nav aria-label={words.indexes}>
        {indexes.map((index) => (
          <a key={index.name} href={addressOf(index, [])} aria-current={index === shown ? "page" : undefined}>
            {index.name}
          </a>
        ))}
      </nav>
      <button type="button" lang={other} onClick={translate}>
        {words.otherLanguage}
      </button>
    </header>
  );
}

function Search(state: Loaded): VNode {
  const layout = layoutOf(state.index, state.width);
  return (
    <main class={layout.inspectorBeside ? "inspector-beside" : ""} data-outdated={!state.current || undefined}>
      <SearchBox {...state} />
      <Filters {...state} />
      <section class="hits">
        <Bar {...state} />
        <Results {...state} layout={layout} />
      </section>
      <Inspector {...state} />
    </main>
  );
}
