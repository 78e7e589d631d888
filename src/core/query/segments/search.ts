import type { Field } from "../../definition/config.ts";
import { orderField } from "../../definition/definition.ts";
import type { ColumnPart } from "../../segment/column/column.ts";
import { Planned } from "../../segment/planned.ts";
import type { Plan } from "../answer.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { type Filter, isMetByScope } from "../compile/filter.ts";
import { visibilityOf } from "../compile/visibility.ts";
import type { Interpretation } from "../cursor.ts";
import type { Query } from "../query.ts";
import type { Hit, Matches, Page, Progress, Search } from "../search.ts";
import { markContains, markPositions, type Needles, needlesOf } from "../text/highlight.ts";
import { Corpus } from "./corpus.ts";
import { type DocList, DocSet } from "./doc-set.ts";
import { ENOUGH_HITS } from "./interpret/interpret.ts";
import { documentsMeeting, documentsSatisfying } from "./match/conditions.ts";
import type { Numbering } from "./numbering.ts";
import { type Grouping, groupingOf } from "./rank/groups.ts";
import { type FieldOrder, fieldOrder } from "./rank/order.ts";
import { type Pins, pinnedDocuments, pinRule } from "./rank/pins.ts";
import { RELATED_RULES, type Rule, rulesNamed, SEARCH_RULES, SUGGESTION_RULES } from "./rank/rules.ts";
import { tiesByText } from "./rank/ties.ts";
import { type Ranked, TopHits } from "./rank/top.ts";
import type { Snapshot } from "./snapshot.ts";
import { TextMatch, type WordMatches } from "./text-match.ts";

const RELATED_ITEMS = 10;

/** All that a query needs whatever its words turn out to be. */
interface Loaded {
  readonly numbering: Numbering;
  /** The documents that meet each filter, and `where`. */
  readonly byFilter: ReadonlyMap<Filter, DocSet>;
  readonly byPredicate: DocSet | undefined;
  readonly fieldOrder: FieldOrder;
  readonly pins: Pins | undefined;
  readonly grouping: Grouping;
}

/** How `q` was read, and what that matches. */
interface Words {
  readonly match: TextMatch;
  readonly interpretation: Interpretation;
  readonly hits: WordMatches;
}

/** Plans all the blocks that can be foreseen, loads them in one round, and reads `q`. Most requests then lack only their hits. */
export async function segmentSearch(snapshot: Snapshot, query: CompiledQuery, kind: Query["kind"]): Promise<Search> {
  const { filters, predicate, text, facets, stats, by, distinct, pinned, cursor } = query;
  const corpus = new Corpus(snapshot, visibilityOf(filters));
  const isOrdered = kind !== "count";
  const tested = filters.filter((filter) => !filter.isVisibility && !isMetByScope(corpus.definition, filter));
  const met = tested.map((filter) => documentsMeeting(corpus, filter).map((set) => [filter, set] as const));
  for (const field of [...facets.map((facet) => facet.field), stats, by ?? []].flat()) corpus.columns(field);
  const match = text && new TextMatch(corpus, text, isOrdered, cursor?.statistics);
  const plan = Planned.named({
    numbering: corpus.numbering,
    byFilter: Planned.all(met).map((entries) => new Map(entries)),
    byPredicate: predicate && documentsSatisfying(corpus, predicate),
    fieldOrder: fieldOrder(corpus, isOrdered ? query : { sort: [], boosts: [], filters }),
    pins: pinnedDocuments(corpus, pinned()),
    grouping: groupingOf(corpus, distinct),
  });

  const loaded = await corpus.loader.load(plan);
  if (!match) return new SegmentSearch(corpus, query, kind, loaded);
  const interpretation = cursor?.interpretation ?? (await match.interpreter.interpret());
  const pinsIfCorrected = pinnedDocuments(corpus, loaded.pins ? [] : pinned(interpretation.corrected));
  const hits = await match.hits(interpretation);
  const pins = loaded.pins ?? (await corpus.loader.load(pinsIfCorrected));
  return new SegmentSearch(corpus, query, kind, { ...loaded, pins }, { match, interpretation, hits });
}

export class SegmentSearch implements Search {
  readonly #corpus: Corpus;
  readonly #query: CompiledQuery;
  readonly #kind: Query["kind"];
  readonly #loaded: Loaded;
  readonly #words: Words | undefined;
  /** The documents that have the words or are pinned, whatever the conditions. */
  readonly #wanted: DocSet;
  readonly #hits: DocList;
  readonly #needles: readonly Needles[];

  constructor(corpus: Corpus, query: CompiledQuery, kind: Query["kind"], loaded: Loaded, words?: Words) {
    this.#corpus = corpus;
    this.#query = query;
    this.#kind = kind;
    this.#loaded = loaded;
    this.#words = words;
    const documents = words?.hits.documents ?? loaded.numbering.all;
    const pinned = loaded.pins ? [new DocSet(documents.capacity, [Uint32Array.from(loaded.pins.keys())])] : [];
    this.#wanted = documents.union(pinned);
    this.#hits = this.#meeting(this.#wanted).list;
    this.#needles = needlesOf(query);
  }

  get interpretation(): Interpretation | undefined {
    return this.#words?.interpretation;
  }

  async page(limit: number, skip = 0): Promise<Page> {
    const { numbering, fieldOrder, grouping } = this.#loaded;
    const order = { rules: this.#rules(), ties: fieldOrder.ties, grouping, relevance: this.#words?.hits.relevance };
    const top = new TopHits(this.#corpus, numbering, order);
    const after = this.#query.cursor?.after;
    const { ranked, more } = await top.page(after ? await top.after(this.#hits, after) : this.#hits, skip, limit);
    const fixed = { interpretation: this.interpretation, statistics: this.#words?.hits.statistics };
    return {
      hits: ranked.map((each) => this.#hitOf(each, this.#words?.hits)),
      next: more ? { after: ranked.at(-1)?.position, ...fixed } : undefined,
      stopped: more && ranked.length < limit,
      onlyPins: this.#hasOnlyPins,
    };
  }

  async count(): Promise<Progress & { matches: Matches }> {
    return { matches: await this.matches(this.#query.filters), stopped: false, onlyPins: this.#hasOnlyPins };
  }

  async matches(filters: readonly Filter[]): Promise<Matches> {
    const { loader, account } = this.#corpus;
    const { numbering, grouping } = this.#loaded;
    const docs = filters === this.#query.filters ? this.#hits : this.#meeting(this.#wanted, filters).list;
    let locals: Uint32Array[] | undefined;
    const parts = (field: Field): ColumnPart[] => {
      locals ??= numbering.localsOf(docs);
      return this.#corpus.parts(field, locals);
    };
    return { count: grouping.countIn(docs), exact: true, parts, loader, groups: grouping.groups, account };
  }

  async related(): Promise<Hit[]> {
    const { numbering, fieldOrder, grouping } = this.#loaded;
    if (!this.#words || this.#query.text?.matchAll) return [];
    const { match, interpretation } = this.#words;
    if (interpretation.dropped.length === 0 && grouping.countIn(this.#hits) >= ENOUGH_HITS) return [];
    const near = await match.nearMisses(interpretation);
    if (!near) return [];
    const others = this.#meeting(near.documents.difference([this.#wanted])).list;
    const { relevance } = near;
    const [rules, ties] = [rulesNamed(RELATED_RULES, fieldOrder, relevance), tiesByText(this.#corpus, numbering)];
    const top = new TopHits(this.#corpus, numbering, { rules, ties, grouping, relevance });
    // Under `distinct`, another variant of a hit is no other item.
    const { ranked } = await top.page(grouping.without(others, this.#hits), 0, RELATED_ITEMS);
    return ranked.map((each) => this.#hitOf(each, near));
  }

  plan(): Plan {
    const { text, sort, rankBy } = this.#query;
    const { definition, segments, account } = this.#corpus;
    return {
      answeredBy: "segments",
      order: sort[0]?.field.name ?? (text ? "relevance" : (rankBy?.field ?? orderField(definition))?.name) ?? "",
      segments: segments.filter(({ file }) => !file.data).length,
      ranges: account.ranges,
      heads: { count: 0, readUnits: 0 },
    };
  }

  get #hasOnlyPins(): boolean {
    const documents = this.#words?.hits.documents;
    return this.#loaded.pins !== undefined && (!documents || this.#meeting(documents).size === 0);
  }

  #meeting(documents: DocSet, filters = this.#query.filters): DocSet {
    const { byFilter, byPredicate } = this.#loaded;
    const met = [...filters.map((filter) => byFilter.get(filter)), byPredicate].filter((set) => set !== undefined);
    this.#corpus.account.work((met.length + 4) * documents.capacity);
    return documents.intersection(met);
  }

  #rules(): Rule[] {
    const { fieldOrder, pins } = this.#loaded;
    const names = this.#kind === "suggest" ? SUGGESTION_RULES : SEARCH_RULES;
    const relevance = this.#words?.hits.relevance;
    const rules = relevance
      ? rulesNamed(names, fieldOrder, relevance)
      : [...fieldOrder.sort, ...fieldOrder.boosts, ...fieldOrder.rankBy];
    return pins ? [pinRule(pins), ...rules] : rules;
  }

  #hitOf({ doc, document }: Ranked, words: WordMatches | undefined): Hit {
    const { definition, account } = this.#corpus;
    return {
      projection: document.projection,
      reasons:
        words && (() => ({ ...words.relevance.reasons(doc), boosts: this.#loaded.fieldOrder.boostsMetBy?.(doc) })),
      marks: (wanted) => [
        ...(this.#query.text?.fields ?? [])
          .filter(wanted)
          .flatMap((field) => markPositions(definition, document, field, words?.positions(doc, field) ?? [], account)),
        ...this.#needles
          .filter(({ field }) => wanted(field))
          .flatMap((needles) => markContains(definition, document, needles, account)),
      ],
    };
  }
}
