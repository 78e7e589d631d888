import type { VNode } from "preact";
import type { Column } from "../../model.ts";
import { logIn, openEditor } from "../editing.ts";
import { sortOf, valuesOf } from "../form.ts";
import { type Hit, keyOf, leavesAt } from "../hits.ts";
import { kindOf, type Layout } from "../layout.ts";
import { change } from "../searching.ts";
import type { Loaded } from "../state.ts";
import { words } from "../words/words.ts";
import { Distance, snippetIn, Values } from "./values.tsx";

type Props = Loaded & { readonly layout: Layout };

/** No order applies to related hits, so their headings do not sort. */
export function HitTable({
  hits,
  related = false,
  ...state
}: Props & { hits: readonly Hit[]; related?: boolean }): VNode {
  const { index, layout } = state;
  // An item that changes between two pages can be on both.
  const byKey = new Map(hits.map((hit) => [JSON.stringify(keyOf(index, hit.item)), hit]));
  return (
    <table class={layout.cards ? "cards" : "columns"}>
      <thead>
        <tr>
          {[...layout.texts.slice(0, 1), ...layout.others].map((column) => (
            <Heading key={column.title} {...state} column={column} sorts={!related} />
          ))}
          {hits[0]?.distance !== undefined && (
            <th scope="col" class="number">
              {words.distance}
            </th>
          )}
          <th class="actions" aria-label={words.actions} />
        </tr>
      </thead>
      <tbody>
        {[...byKey].map(([key, hit]) => (
          <Row key={key} {...state} hit={hit} marked={key === state.written} />
        ))}
      </tbody>
    </table>
  );
}

/** A click sorts up, then down, then in the usual order. */
function Heading({ index, form, column, sorts }: Props & { column: Column; sorts: boolean }): VNode {
  const { title, path } = column;
  const field = column.fields.find(({ many, from }) => !many && `${from[0]}` === `${path}`);
  const orders =
    sorts && field && field.type !== "geo" && !index.require.includes(field.name) ? [field.name, `-${field.name}`] : [];
  const direction = (["ascending", "descending"] as const)[orders.indexOf(sortOf(index, form)?.split(",")[0] ?? "")];
  const next = orders[orders.indexOf(valuesOf(form, "sort")[0] ?? "") + 1] ?? "";
  return (
    <th scope="col" class={kindOf(column)} aria-sort={orders.length > 0 ? (direction ?? "none") : undefined}>
      {orders.length > 0 ? (
        <button type="button" onClick={() => change({ sort: [next] })}>
          <Title path={title} />
        </button>
      ) : (
        <Title path={title} />
      )}
    </th>
  );
}

/** It wraps after a dot, and inside a name only if that is long. */
function Title({ path }: { path: string }): VNode {
  return (
    <span>
      {path.split(/(?<=\.)/).flatMap((name) => [<span class={name.length <= 14 ? "short" : ""}>{name}</span>, <wbr />])}
    </span>
  );
}

function Row({ index, layout, showsReasons, hit, marked }: Props & { hit: Hit; marked: boolean }): VNode {
  const { item, distance, reasons } = hit;
  const [title, ...below] = layout.texts;
  return (
    <tr class={marked ? "written" : ""}>
      {title && (
        <td class="text">
          <div class="title">
            <Values column={title} hit={hit} />
          </div>
          {below
            .filter((column) => leavesAt(item, column.path).length > 0 || snippetIn(hit, column))
            .map((column) => (
              <div key={column.title} class="below" title={column.title}>
                <Values column={column} hit={hit} />
              </div>
            ))}
          {showsReasons && reasons && (
            <ul class="reasons">
              {Object.entries(reasons)
                .filter(([, value]) => value && `${value}` !== "")
                .map(([name, value]) => (
                  <li key={name}>{`${words.reasons[name] ?? name}${value === true ? "" : `: ${value}`}`}</li>
                ))}
            </ul>
          )}
        </td>
      )}
      {layout.others.map((column) => (
        <td key={column.title} class={`${kindOf(column)}${column.key ? " key" : ""}`} data-title={column.title}>
          <Values column={column} hit={hit} />
        </td>
      ))}
      {distance !== undefined && (
        <td class="number" data-title={words.distance}>
          <Distance metres={distance} />
        </td>
      )}
      <td class="actions">
        {index.login !== undefined && (
          // By the second click of a double click, another user's row may have moved here.
          <button type="button" class="link" onClick={({ detail }) => detail > 1 || logIn(index, item)}>
            {words.login}
          </button>
        )}
        <button type="button" class="link" onClick={() => openEditor(index, item)}>
          {words.edit}
        </button>
      </td>
    </tr>
  );
}
