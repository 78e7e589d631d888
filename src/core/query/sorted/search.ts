import type { Field } from "../../definition/config.ts";
import { Column } from "../../segment/column.ts";
import type { Plan } from "../answer.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { refuseCursor } from "../cursor.ts";
import type { Matches, Progress, Search } from "../search.ts";
import { conditionsOf } from "./conditions.ts";
import { findHits } from "./planner.ts";
import type { Reads } from "./reads.ts";
import type { Hit, Selection } from "./selection.ts";
import { findPage } from "./sorted-page.ts";

/** A search of a sorted index. */
export function sortedSearch(reads: Reads, { filters, predicate, sort, cursor }: CompiledQuery): Search {
  if (cursor && !cursor.sorted) refuseCursor("is from before this index was upgraded");
  let found: Pick<Plan, "answeredBy" | "order"> = { answeredBy: "walk", order: "" };
  const find = async (limit: number, needs: Selection["needs"]): Promise<Progress & { hits: readonly Hit[] }> => {
    const { hits, next, stopped, answeredBy, order } = await findPage(
      reads,
      { ...conditionsOf(filters, predicate), limit, needs },
      sort,
      cursor?.sorted,
    );
    found = { answeredBy, order };
    return { hits, next: next && { sorted: next }, stopped };
  };
  return {
    async page(limit) {
      const { hits, ...progress } = await find(limit, "hit");
      return { ...progress, hits: hits.flatMap(({ view: { copy } }) => (copy ? { copy } : [])) };
    },
    async count(needs) {
      const { hits, ...progress } = await find(Number.POSITIVE_INFINITY, needs);
      return { ...progress, matches: matchesOf(hits, true) };
    },
    async matches(others, needs) {
      const { hits, stopped } = await findHits(
        reads,
        { ...conditionsOf(others, predicate), needs, limit: Number.POSITIVE_INFINITY },
        false,
      );
      return matchesOf(hits, !stopped);
    },
    related: async () => [],
    plan: () => ({ ...found, ...reads.report() }),
  };
}

function matchesOf(hits: readonly Hit[], exact: boolean): Matches {
  const column = (field: Field): Column =>
    Column.of(
      field,
      hits.map(({ view }) => view.terms(field) ?? []),
    );
  return { count: hits.length, exact, parts: [{ docs: Uint32Array.from(hits.keys()), column }] };
}
