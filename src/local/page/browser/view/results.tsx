import type { ComponentChildren, VNode } from "preact";
import { boundsCross, inForce, lackingField, mistakenField } from "../form.ts";
import { hitsOf } from "../hits.ts";
import type { Layout } from "../layout.ts";
import { change, load, showMore } from "../searching.ts";
import type { Failure, HitPage, Loaded } from "../state.ts";
import { explain, words } from "../words/words.ts";
import { HitTable } from "./table.tsx";

export function Results(state: Loaded & { layout: Layout }): VNode {
  const { index, form, pages, current, failure, more } = state;
  const lacking = lackingField(index, form);
  const mistaken = mistakenField(index, form);
  const [first] = pages;
  const last = pages.at(-1);
  const found = pages.some(({ items }) => items.length > 0);
  const related = first ? hitsOf(first).slice(first.items.length) : [];
  const narrowed = inForce(form).some(([name]) => name !== "sort" && name !== "limit");
  return (
    <>
      {lacking !== undefined && (
        <Notice
          title={words.needs(lacking)}
          hint={lacking === index.visibleTo ? words.needsReaders : words.needsHint}
        />
      )}
      {mistaken && (
        <p class="remark mistaken">
          {(boundsCross(mistaken, form) ? words.correctBounds : words.correct)(mistaken.name)}
        </p>
      )}
      {failure?.code === "index.building" ? (
        <Notice title={words.building} hint={words.buildingHint}>
          <progress aria-label={words.building} />
        </Notice>
      ) : (
        failure && <Failed title={words.failed} failure={failure} />
      )}
      <div class="results" aria-busy={!current && !failure && !mistaken && lacking === undefined}>
        {first && <Remarks page={first} />}
        {found && <HitTable {...state} hits={pages.flatMap((page) => hitsOf(page).slice(0, page.items.length))} />}
        {!found && last && !last.cursor && !failure && (
          <Notice
            title={narrowed || !current ? words.nothing : words.empty}
            hint={narrowed || !current ? words.nothingHint : words.emptyHint(index.source)}
          />
        )}
        {last?.stopped && <p class="remark">{words.stopped}</p>}
        {typeof more === "object" && (
          <p class="remark problem" role="alert">
            {words.moreFailed} {explain(more)}
          </p>
        )}
        {last?.cursor && (
          <button type="button" class="more" aria-disabled={!current || more === "loading"} onClick={showMore}>
            {words.more}
          </button>
        )}
        {related.length > 0 && (
          <section class="related">
            <h3>{words.related}</h3>
            <p>{words.relatedHint}</p>
            <HitTable {...state} hits={related} related />
          </section>
        )}
      </div>
    </>
  );
}

export function Failed({ title, failure }: { title: string; failure: Failure }): VNode {
  return (
    <Notice title={title} hint={explain(failure)} alert>
      <button type="button" onClick={load}>
        {words.retry}
      </button>
    </Notice>
  );
}

/** Where the answer departs from what was typed. */
function Remarks({ page: { corrected = {}, dropped = [] } }: { page: HitPage }): VNode | null {
  const sentences = [
    ...Object.entries(corrected).map(([typed, word]) => words.corrected(typed, word)),
    ...(dropped.length > 0 ? [words.dropped(dropped)] : []),
  ];
  if (sentences.length === 0) return null;
  return (
    <p class="remark">
      {sentences.join(" ")}{" "}
      <button type="button" class="link" onClick={() => change({ match: ["all"] })}>
        {words.searchAsTyped}
      </button>
    </p>
  );
}

export function Notice(props: { title: string; hint: string; alert?: boolean; children?: ComponentChildren }): VNode {
  return (
    <div class="notice" role={props.alert ? "alert" : undefined}>
      <h3>{props.title}</h3>
      <p>{props.hint}</p>
      {props.children}
    </div>
  );
}
