import type { Field } from "../../definition/config.ts";
import { sortedBy } from "../../format/sorted/lists.ts";
import type { Column, ColumnPart } from "../../segment/column/column.ts";
import { DictionaryColumn } from "../../segment/column/dictionary.ts";
import { IN_MEMORY } from "../../segment/loader.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { FieldValue } from "../../values/value-type.ts";
import type { Plan } from "../answer.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { refuseCursor } from "../cursor.ts";
import type { Matches, Progress, Search } from "../search.ts";
import { chooseRanges } from "./choose-ranges.ts";
import { selectionOf } from "./conditions.ts";
import type { Entry } from "./partition-reader.ts";
import { findHits } from "./planner.ts";
import type { Reads } from "./reads.ts";
import type { Selection } from "./selection.ts";
import { findPage } from "./sorted-page.ts";

type Found = Progress & { readonly hits: readonly Entry[] };

/** A search of a sorted index. */
export function sortedSearch(reads: Reads, query: CompiledQuery): Search {
  const { filters, predicate, sort, cursor } = query;
  if (cursor && !cursor.sorted) refuseCursor("is from before this index was upgraded");
  let found: Pick<Plan, "answeredBy" | "order"> = { answeredBy: "walk", order: "" };
  let keepTo: string | undefined;
  const find = async (limit: number, needs: Selection["needs"], from = cursor?.sorted): Promise<Found> => {
    const { hits, next, stopped, answeredBy, order, range } = await findPage(
      reads,
      { ...selectionOf(reads, filters, predicate), limit, needs, keepTo },
      sort,
      from,
    );
    found = { answeredBy, order };
    keepTo = range;
    return { hits, next: next && { sorted: next }, stopped };
  };
  const findAfter = async (skip: number, limit: number): Promise<Found> => {
    // Without `sort`, the first page chooses the order. A numbered page has no cursor to tell it which that was.
    const hasChoice = (): boolean =>
      chooseRanges(reads.layout, reads.scope, { ...selectionOf(reads, filters, predicate), limit, needs: "hit" }).walks
        .length > 1;
    if (sort.length === 0 && !keepTo && hasChoice()) await find(query.limit, "hit");
    const sortKeys = sort.flatMap(({ field }) => sortedBy(reads.layout.definition, field));
    const before = await find(skip, sortKeys);
    // A cursor would go on from before a page that was not reached.
    if (before.hits.length < skip || !before.next) return { hits: [], stopped: before.stopped };
    if (before.hits.some(({ view }) => !view.projection)) return find(limit, "hit", before.next.sorted);
    // The earlier hits need no heads, so it is cheaper to go on with the entries that have been read.
    const found = await find(skip + limit, "hit");
    return { ...found, hits: found.hits.slice(skip) };
  };
  return {
    async page(limit, skip = 0) {
      const { hits, ...progress } = await (skip > 0 ? findAfter(skip, limit) : find(limit, "hit"));
      return { ...progress, hits: hits.flatMap(({ view: { projection } }) => (projection ? { projection } : [])) };
    },
    async count(needs) {
      const { hits, ...progress } = await find(Number.POSITIVE_INFINITY, needs);
      return { ...progress, matches: matchesOf(reads, hits, true) };
    },
    async matches(others, needs) {
      const { hits, stopped } = await findHits(
        reads,
        { ...selectionOf(reads, others, predicate), needs, limit: Number.POSITIVE_INFINITY },
        false,
      );
      return matchesOf(reads, hits, !stopped);
    },
    related: async () => [],
    plan: () => ({ ...found, ...reads.report() }),
  };
}

function matchesOf({ account }: Reads, hits: readonly Entry[], exact: boolean): Matches {
  const columns = new Map<Field, Column>();
  const parts = (field: Field): ColumnPart[] => {
    const values = (): (readonly FieldValue[])[] => hits.map(({ view }) => view.values(field) ?? []);
    const column = getOrInsert(columns, field, () => DictionaryColumn.of(field, values()));
    return [{ column, docs: Uint32Array.from(hits.keys()) }];
  };
  return { count: hits.length, exact, parts, loader: IN_MEMORY, account };
}
