import { projectionToAttributes } from "../../../format/projection.ts";
import type { Document } from "../../../format/search/document.ts";
import { readUnits, sum } from "../../../store/units.ts";
import { itemBytes } from "../../../values/attribute.ts";
import { LEAST_READ } from "../../account.ts";
import type { Position } from "../../cursor.ts";
import type { Corpus } from "../corpus.ts";
import type { DocList } from "../doc-set.ts";
import type { Numbering } from "../numbering.ts";
import type { Grouping } from "./groups.ts";
import { docsIn, keysOf, narrow, splitAtKey } from "./narrow.ts";
import type { Relevance } from "./relevance.ts";
import type { Key, Rule, Scoring } from "./rules.ts";
import { NO_BOUNDS, type TieBreaker } from "./ties.ts";
import { type Candidate, comparePositions, type Window, windowOf } from "./window.ts";

/** The most that the blocks of one page's documents may take once they are unpacked. */
const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;

export interface Order {
  readonly rules: readonly Rule[];
  readonly ties: TieBreaker;
  readonly grouping: Grouping;
  /** What the rules measure by, if the query has words. */
  readonly relevance?: Relevance;
}

export interface Ranked {
  readonly doc: number;
  readonly document: Document;
  readonly position: Position;
}

/** Finds the hits of a page, and reads no other document that it can rule out. */
export class TopHits {
  readonly #corpus: Corpus;
  readonly #numbering: Numbering;
  readonly #order: Order;

  constructor(corpus: Corpus, numbering: Numbering, order: Order) {
    this.#corpus = corpus;
    this.#numbering = numbering;
    this.#order = order;
  }

  /** Those that come after a cursor's position. A group with a document at or before it has had its turn. */
  async after(docs: DocList, { keys, tie }: Position): Promise<DocList> {
    const { account } = this.#corpus;
    const { rules, ties, grouping } = this.#order;
    const later = new Uint8Array(this.#numbering.size);
    this.#order.relevance?.focusOn([docs]);
    let equal = docs;
    for (const [i, rule] of rules.entries()) equal = await splitAtKey(equal, rule, keys[i] as Key, later, account);
    const unsure = [...(await splitAtKey(equal, await ties.around(equal, tie), 0, later, account))];
    const documents = await this.#corpus.readDocuments(unsure);
    for (const [i, doc] of unsure.entries()) later[doc] = Number(ties.keyOf(documents[i] as Document) > tie);
    return grouping.without(
      docs.filter((doc) => later[doc]),
      docs.filter((doc) => !later[doc]),
    );
  }

  /** The `limit` hits after the first `skip`; or fewer, but at least one, if the budget does not cover reading so many. */
  async page(docs: DocList, skip: number, limit: number): Promise<{ ranked: Ranked[]; more: boolean }> {
    const { account } = this.#corpus;
    const left = this.#order.grouping.countIn(docs) - skip;
    const count = Math.min(limit, left);
    if (count <= 0) return { ranked: [], more: false };
    const candidates = await this.#shortlist(docs, skip + count);
    const ranked = await this.#read({ candidates, skip }, count);
    // Which documents share a block depends on hidden items. So the page goes on, and ends by the hits' own sizes.
    while (account.hidesItems && ranked.length < count && countWithin(ranked, account.unitsForHits) === ranked.length)
      ranked.push(...(await this.#read({ candidates, skip: skip + ranked.length }, count - ranked.length)));
    if (account.hidesItems) ranked.length = Math.max(1, countWithin(ranked, account.unitsForHits));
    return { ranked, more: ranked.length < left };
  }

  /** A few documents, among which are the first of the first `count` groups. */
  async #shortlist(docs: DocList, count: number): Promise<Candidate[]> {
    const { account } = this.#corpus;
    const { rules, ties, grouping } = this.#order;
    /** By group: its keys under the rules so far. */
    const sureKeys = new Map<number, Key[]>();
    const tiedKeys: Key[] = [];
    let [sure, tied]: [DocList, DocList] = [new Uint32Array(), docs];
    for (const rule of rules) {
      if (typeof rule === "number") {
        for (const keys of [...sureKeys.values(), tiedKeys]) keys.push(rule);
        continue;
      }
      this.#order.relevance?.focusOn([sure, tied]);
      sure = await this.#leadersUnder(rule, sure, sureKeys);
      const further = await narrow(tied, rule, count - sureKeys.size, grouping.of, account);
      for (const [group, { key }] of further.sure) sureKeys.set(group, [...tiedKeys, key]);
      if (further.edge !== undefined) tiedKeys.push(further.edge);
      if (further.sure.size > 0) sure = sortedList([...sure, ...docsIn(further)]);
      tied = further.tied;
    }
    const leaders = await ties.shortlist(sure, sureKeys.size, grouping.of);
    const others = await ties.shortlist(tied, count - sureKeys.size, grouping.of);
    return [...leaders, ...others].map((doc) => {
      const group = grouping.of(doc);
      return { doc, group, keys: sureKeys.get(group) ?? tiedKeys };
    });
  }

  /** Those of the documents that may still lead their groups under one more rule, whose key is added to each group's. */
  async #leadersUnder(rule: Scoring, docs: DocList, keysByGroup: Map<number, Key[]>): Promise<DocList> {
    const { of } = this.#order.grouping;
    if (docs.length === keysByGroup.size) {
      for (const [i, key] of (await keysOf(docs, rule, of)).entries())
        keysByGroup.get(of(docs[i] as number))?.push(key);
      return docs;
    }
    const best = await narrow(docs, rule, Number.POSITIVE_INFINITY, of, this.#corpus.account);
    for (const [group, { key }] of best.sure) keysByGroup.get(group)?.push(key);
    return sortedList(docsIn(best));
  }

  /** The next `count` hits, or half as many for as long as their blocks are too dear. */
  async #read(all: Window, count: number): Promise<Ranked[]> {
    const { ties } = this.#order;
    const byRules = windowOf(all, count, () => NO_BOUNDS);
    const window = windowOf(byRules, count, await ties.bounds(Uint32Array.from(docsOf(byRules)).sort(), count));
    if (count > 1 && !this.#isAffordable(docsOf(window))) return this.#read(window, Math.ceil(count / 2));

    const documents = await this.#corpus.readDocuments(docsOf(window));
    const ranked = window.candidates.map(({ doc, group, keys }, i) => {
      const document = documents[i] as Document;
      return { doc, group, document, position: { keys, tie: ties.keyOf(document) } };
    });
    const firsts = new Map<number, Ranked>();
    for (const each of ranked.sort((a, b) => comparePositions(a.position, b.position)))
      if (!firsts.has(each.group)) firsts.set(each.group, each);
    return [...firsts.values()].slice(window.skip, window.skip + count);
  }

  #isAffordable(docs: readonly number[]): boolean {
    const { loader, account } = this.#corpus;
    const located = docs.map((doc) => this.#corpus.locate(this.#numbering, doc));
    const files = new Map(located.map(([segment, local]) => [segment.documentBlock(local).block, segment.file]));
    const bytes = sum([...files.keys()].map(({ rawBytes }) => rawBytes));
    return bytes <= MAX_DOCUMENT_BYTES && LEAST_READ * loader.newPages(files) <= account.unitsForHits;
  }
}

function sortedList(docs: readonly number[]): DocList {
  return new Uint32Array(docs).sort();
}

function docsOf({ candidates }: Window): number[] {
  return candidates.map(({ doc }) => doc);
}

/** How many of the hits these read units would cover, if each were read by itself. */
function countWithin(hits: readonly Ranked[], units: number): number {
  let left = units;
  for (const [count, { document }] of hits.entries()) {
    left -= readUnits(itemBytes(projectionToAttributes(document.projection)), false);
    if (left < 0) return count;
  }
  return hits.length;
}
