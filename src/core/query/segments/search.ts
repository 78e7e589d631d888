import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { orderField } from "../../segment/documents.ts";
import type { Later } from "../../segment/loader.ts";
import type { Segment } from "../../segment/segment.ts";
import { textLength } from "../../segment/tables.ts";
import type { Plan } from "../answer.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { type Filter, isMetByScope } from "../compile/filter.ts";
import { leavesOf, type Predicate } from "../compile/predicate.ts";
import { type Interpretation, refuseCursor } from "../cursor.ts";
import type { Query } from "../query.ts";
import type { Hit, Matches, Page, Progress, Search } from "../search.ts";
import { markContains, markPositions } from "../text/highlight.ts";
import { documentsMeeting, documentsSatisfying } from "./conditions.ts";
import { type DocLists, difference, intersection, lengthOf, listsOf, sizeOf } from "./doc-sets.ts";
import { ENOUGH_HITS } from "./interpret.ts";
import {
  numericScorer,
  RELATED_RULES,
  type Rule,
  rulesNamed,
  SEARCH_RULES,
  SUGGESTION_RULES,
  sortRule,
} from "./rules.ts";
import type { DocSet, Snapshot } from "./snapshot.ts";
import { TextMatch, type WordMatches } from "./text-match.ts";
import { type TieBreaker, tiesById, tiesByText } from "./ties.ts";
import { documentsAfter, firstDocuments, type Order, type Ranked } from "./top.ts";
import { visiblePart } from "./visible.ts";

const RELATED_ITEMS = 10;

export interface SegmentSearchOptions {
  readonly kind: Query["kind"];
  /** How to read `q`, if the snapshot holds too few of the items to decide that. */
  readonly interpretation?: Interpretation;
}

/** A search of a snapshot. It first asks for all the blocks that it can foresee, so most requests load them in one round. */
export class SegmentSearch implements Search {
  interpretation?: Interpretation;
  readonly #snapshot: Snapshot;
  readonly #definition: Definition;
  readonly #query: CompiledQuery;
  readonly #options: SegmentSearchOptions;
  readonly #conditions = new Map<Filter | Predicate, Later<DocSet>>();
  readonly #text: TextMatch | undefined;
  readonly #fieldRules: Record<"sort" | "rankBy", Rule[]>;
  readonly #ties: TieBreaker;
  #words?: WordMatches;
  #hits?: DocLists;

  static async start(
    snapshot: Snapshot,
    definition: Definition,
    query: CompiledQuery,
    options: SegmentSearchOptions,
  ): Promise<SegmentSearch> {
    if (query.cursor && !query.cursor.after) refuseCursor("is from before this index was upgraded");
    const search = new SegmentSearch(visiblePart(snapshot, query.filters), definition, query, options);
    await snapshot.loader.load();
    const text = search.#text;
    if (!text) return search;
    search.interpretation = query.cursor?.interpretation ?? options.interpretation ?? (await text.interpret());
    search.#words = await text.hits(search.interpretation);
    return search;
  }

  private constructor(snapshot: Snapshot, definition: Definition, query: CompiledQuery, options: SegmentSearchOptions) {
    const { segments, budget, live } = snapshot;
    const { filters, text, facets, by } = query;
    const isOrdered = options.kind !== "count";
    this.#snapshot = snapshot;
    this.#definition = definition;
    this.#query = query;
    this.#options = options;
    for (const filter of filters.filter((each) => !each.isVisibility && !isMetByScope(definition, each))) {
      const wanted = segments.map((segment) => documentsMeeting(segment, filter, budget));
      let met: DocSet | undefined;
      this.#conditions.set(filter, () => (met ??= wanted.map((later) => later())));
    }
    const { predicate } = query;
    if (predicate) {
      const wanted = segments.map((segment) => documentsSatisfying(segment, predicate, budget));
      let met: DocSet | undefined;
      this.#conditions.set(predicate, () => (met ??= wanted.map((later) => later())));
    }
    for (const field of [...facets.map((facet) => facet.field), ...(by ? [by] : [])]) {
      for (const segment of segments) segment.column(field);
    }
    this.#text = text && new TextMatch(snapshot, text, live, isOrdered);
    const { ties, ...fieldRules } = fieldOrder(snapshot, definition, isOrdered ? query : { sort: [] });
    this.#fieldRules = fieldRules;
    this.#ties = ties;
  }

  /** How many items have the words of `q`, whatever the conditions. */
  get wordHits(): number {
    return sizeOf(this.#words?.documents ?? this.#snapshot.live());
  }

  async page(limit: number): Promise<Page> {
    const { cursor } = this.#query;
    const order = this.#order();
    const docs = cursor?.after
      ? await documentsAfter(this.#snapshot, order, this.#allHits, cursor.after)
      : this.#allHits;
    const ranked = await firstDocuments(this.#snapshot, order, docs, limit);
    const more = ranked.length < lengthOf(docs);
    return {
      hits: ranked.map((each) => this.#hitOf(each, this.#words)),
      next: more ? { after: ranked.at(-1)?.position, interpretation: this.interpretation } : undefined,
      stopped: more && ranked.length < limit,
    };
  }

  async count(needs: readonly Field[]): Promise<Progress & { matches: Matches }> {
    return { matches: await this.matches(this.#query.filters, needs), stopped: false };
  }

  async matches(filters: readonly Filter[], _needs: readonly Field[]): Promise<Matches> {
    const lists = filters === this.#query.filters ? this.#allHits : listsOf(this.#documents(filters));
    const parts = this.#snapshot.segments.map((segment, place) => ({
      docs: lists[place] as Uint32Array,
      column: (field: Field) => segment.column(field)(),
    }));
    return { count: lengthOf(lists), exact: true, parts };
  }

  async related(): Promise<Hit[]> {
    const { filters, text } = this.#query;
    const { interpretation } = this;
    if (!interpretation || !this.#words || text?.matchAll) return [];
    if (interpretation.dropped.length === 0 && lengthOf(this.#allHits) >= ENOUGH_HITS) return [];
    const near = await this.#text?.nearMisses(interpretation);
    if (!near) return [];
    const docs = listsOf(difference(this.#meeting(near.documents, filters), [this.#words.documents]));
    const order = {
      rules: rulesNamed(RELATED_RULES, this.#fieldRules, near.relevance),
      ties: tiesByText(this.#snapshot, this.#definition),
    };
    return (await firstDocuments(this.#snapshot, order, docs, RELATED_ITEMS)).map((each) => this.#hitOf(each, near));
  }

  plan(): Plan {
    const { text, sort, rankBy } = this.#query;
    const { segments, budget } = this.#snapshot;
    const order =
      sort[0]?.field.name ?? (text ? "relevance" : (rankBy?.field ?? orderField(this.#definition))?.name) ?? "";
    const stored = segments.filter(({ file }) => !file.data).length;
    return {
      answeredBy: "segments",
      order,
      segments: stored,
      ranges: budget.ranges,
      heads: { count: 0, readUnits: 0 },
    };
  }

  get #allHits(): DocLists {
    this.#hits ??= listsOf(this.#documents(this.#query.filters));
    return this.#hits;
  }

  #documents(filters: readonly Filter[]): DocSet {
    return this.#meeting(this.#words?.documents ?? this.#snapshot.live(), filters);
  }

  #meeting(documents: DocSet, filters: readonly Filter[]): DocSet {
    const met = [...filters, this.#query.predicate]
      .flatMap((each) => (each && this.#conditions.get(each)) ?? [])
      .map((later) => later());
    this.#snapshot.budget.work((met.length + 4) * documents.reduce((sum, { length }) => sum + length, 0));
    return intersection(documents, met);
  }

  #order(): Order {
    const { sort, rankBy } = this.#fieldRules;
    const names = this.#options.kind === "suggest" ? SUGGESTION_RULES : SEARCH_RULES;
    const rules = this.#words ? rulesNamed(names, this.#fieldRules, this.#words.relevance) : [...sort, ...rankBy];
    return { rules, ties: this.#ties };
  }

  #hitOf({ place, doc, document }: Ranked, words: WordMatches | undefined): Hit {
    const definition = this.#definition;
    const { text, filters } = this.#query;
    const relevance = words?.relevance[place];
    return {
      copy: document.copy,
      reasons: relevance && (() => relevance.reasons(doc)),
      marks: (wanted) => [
        ...(text?.fields ?? [])
          .filter(wanted)
          .flatMap((field) => markPositions(definition, document, field, words?.positions(place, doc, field) ?? [])),
        ...[...filters, ...leavesOf(this.#query.predicate).flatMap(({ filter, negated }) => (negated ? [] : filter))]
          .filter(({ field }) => wanted(field))
          .flatMap((filter) => markContains(definition, document, filter)),
      ],
    };
  }
}

/** Asks for the columns by which the query is ordered. */
function fieldOrder(
  snapshot: Snapshot,
  definition: Definition,
  { sort, rankBy, text }: Pick<CompiledQuery, "sort" | "rankBy" | "text">,
): Record<"sort" | "rankBy", Rule[]> & { ties: TieBreaker } {
  const { segments } = snapshot;
  const ranking = rankBy && (text || sort.length === 0) ? [sortRule(segments, rankBy)] : [];
  const last = sort.at(-1);
  if (!last) return { sort: [], rankBy: ranking, ties: tiesByText(snapshot, definition) };
  if (text || last.field !== orderField(definition)) {
    return { sort: sort.map((key) => sortRule(segments, key)), rankBy: ranking, ties: tiesById(snapshot, definition) };
  }
  // The documents are in this order already, so the text's large column is not needed.
  const rules = sort.slice(0, -1).map((key) => sortRule(segments, key));
  if (last.descending) rules.push(missingLast(segments, last.field));
  return { sort: rules, rankBy: [], ties: tiesByText(snapshot, definition, last.descending) };
}

function missingLast(segments: readonly Segment[], field: Field): Rule {
  const infos = segments.map((segment) => segment.textInfo(field));
  return () =>
    infos.map((later) => later()).map((info) => numericScorer((doc) => Number(textLength(info[doc] as number) === 0)));
}
