import type { Field } from "../../definition/config.ts";
import { sum } from "../../store/units.ts";
import { bisect } from "../../values/bisect.ts";
import { TOP } from "../../values/bytes.ts";
import { complement, EVERYTHING, type Interval, intersect } from "../../values/interval.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { Test } from "../../values/value-type.ts";
import { BYTES, type Codec } from "../encoding.ts";
import type { Block, Table } from "../file.ts";
import { Planned } from "../planned.ts";
import { CODES, type ColumnTable, type Holders, holderCodec, termCodec } from "./blocks.ts";
import { Codes, type List, type Numbered, STATE } from "./codes.ts";
import type { Column, Fill, ValueOrder } from "./column.ts";
import { Selection, type Span, spanOfKey, type TermBlock, Terms } from "./terms.ts";

/** Where a column's blocks come from. */
export interface ColumnFile {
  table(name: ColumnTable): Table;
  want<T extends object>(block: Block, codec: Codec<T>): Planned<T>;
}

/** By a table of terms. They last as long as its directory is cached. */
const knownSpans = new WeakMap<Table, Span[]>();

/** A column with many terms, for one request. blocks.ts describes its tables. */
export class BlockedColumn implements Column {
  readonly spans: readonly Span[];
  readonly #field: Field;
  readonly #file: ColumnFile;
  readonly #termCount: number;
  /** Whether some document has several terms. */
  readonly #hasLists: boolean;
  readonly #byDoc: Table;
  /** Blocks under the request's numbers. However many conditions use one, only the first passes over hidden documents. */
  readonly #renumbered = new Map<Numbered, Map<Holders, Holders>>();

  constructor(field: Field, file: ColumnFile) {
    this.spans = getOrInsert(knownSpans, file.table("terms"), spansOf);
    this.#field = field;
    this.#file = file;
    this.#termCount = (this.spans.at(-1) as Span).end - 1;
    this.#hasLists = file.table("lists").blocks.length > 0;
    this.#byDoc = file.table(this.#hasLists ? "lists" : "codes");
  }

  /** Where a document has one term at most, it is enough to read the smaller side of an exact test. */
  having(test: Test): Planned<Fill> {
    const others = { ...test, intervals: complement(test.intervals) };
    const [inside, outside] = [this.#spansIn(test.intervals).length, this.#spansIn(others.intervals).length];
    if (!test.exact || outside >= inside || (this.#hasLists && outside > 0)) return this.#setting(test, 1);
    return Planned.all([this.#states(STATE.usable), this.#setting(others, 0)]).map(
      ([setAll, clearOthers]) =>
        (target, numbered) =>
          setAll(target, numbered) + clearOthers(target, numbered),
    );
  }

  states(): Planned<Fill> {
    return this.#states(STATE.usable | STATE.unusable);
  }

  codes(docs?: Uint32Array): Planned<Codes> {
    const { blocks, firsts } = this.#byDoc;
    const needed = docs ? this.#blocksOfDocs(docs) : [...blocks.keys()];
    return Planned.all(needed.map((i) => this.#file.want(blocks[i] as Block, CODES))).map((loaded) => {
      const byDoc = new Uint32Array(firsts.at(-1) as number);
      const lists: List[] = [];
      for (const [i, { codes, lists: own }] of loaded.entries()) {
        const shifted =
          own.length > 0 ? codes.map((code) => (code > this.#termCount ? code + lists.length : code)) : codes;
        byDoc.set(shifted, firsts[needed[i] as number]);
        lists.push(...own);
      }
      return new Codes(this.#termCount, byDoc, lists);
    });
  }

  terms(isNeeded: (span: Span) => boolean = () => true): Planned<Terms> {
    return this.#terms([...this.spans.keys()].filter((i) => isNeeded(this.spans[i] as Span)));
  }

  /** Many documents are found sooner among the holders of the first terms, and a few sooner by their own codes. */
  firstCodes(docs: Uint32Array, { descending, counted }: ValueOrder, reach: Interval): Planned<Uint32Array> {
    const test = this.#hasLists ? counted : undefined;
    const selection = test && this.#termsFor(test).map((terms) => new Selection(terms, test));
    const walked = this.#spansIn(intersect([reach], counted?.intervals ?? [EVERYTHING]));
    const isWalked = bytesOf(this.#file.table("holders"), walked) < bytesOf(this.#byDoc, this.#blocksOfDocs(docs));
    if (!isWalked)
      return Planned.all([this.codes(docs), selection]).map(([codes, only]) => codes.firsts(docs, descending, only));

    return Planned.all([Planned.all(walked.map((i) => this.#holders(i))), selection]).map(([blocks, only]) => {
      const byDoc = new Uint32Array(this.#byDoc.firsts.at(-1) as number);
      for (const { codes, docs: holders } of blocks) {
        for (let at = 0; at < codes.length; at++) {
          const [code, doc] = [codes[at] as number, holders[at] as number];
          if ((descending || byDoc[doc] === 0) && (!only || only.has(code))) byDoc[doc] = code;
        }
      }
      return new Codes(this.#termCount, byDoc).firsts(docs, descending);
    });
  }

  /** Gives this flag to the holders of the terms that pass the test. */
  #setting(test: Test, flag: number): Planned<Fill> {
    const byInterval = test.intervals.map((each) => Planned.all(this.#spansIn([each]).map((i) => this.#holders(i))));
    return Planned.all([this.#termsFor(test), Planned.all(byInterval)]).map(([terms, blocks]) => (target, numbered) => {
      let values = 0;
      for (const [i, [first, end]] of terms.rangesOf(test).entries()) {
        for (const block of blocks[i] as Holders[]) {
          const { codes, docs } = this.#renumber(block, numbered);
          const startOf = (code: number): number => bisect(codes.length, (at) => (codes[at] as number) >= code);
          const [from, to] = [startOf(first), startOf(end)];
          let passes = true;
          for (let at = from; at < to; at++) {
            if (!test.exact && (at === from || codes[at] !== codes[at - 1]))
              passes = test.accepts(terms.termOf(codes[at] as number));
            if (passes) target[docs[at] as number] = flag;
          }
          values += to - from;
        }
      }
      return values;
    });
  }

  #renumber(block: Holders, numbered: Numbered): Holders {
    const known = getOrInsert(this.#renumbered, numbered, () => new Map());
    return getOrInsert(known, block, () => renumbered(block, numbered));
  }

  #states(bits: number): Planned<Fill> {
    const [block] = this.#file.table("states").blocks;
    return this.#file.want(block as Block, BYTES).map((states) => (target, { docs, start }) => {
      for (let i = 0; i < docs.length; i++) target[start + i] = (states[docs[i] as number] as number) & bits;
      return 0;
    });
  }

  /** Those that a `Selection` needs. An exact test needs none but the blocks in which its intervals end. */
  #termsFor({ intervals, exact }: Test): Planned<Terms> {
    if (!exact) return this.#terms(this.#spansIn(intervals));
    const ends = intervals.flatMap(({ from, to }) => [from, to]).filter((key) => key !== "" && key < TOP);
    return this.#terms(ends.map((key) => spanOfKey(this.spans, key)));
  }

  #terms(spans: readonly number[]): Planned<Terms> {
    const { blocks } = this.#file.table("terms");
    const bySpan: Planned<TermBlock>[] = [];
    for (const i of spans)
      bySpan[i] ??= this.#file.want(blocks[i] as Block, termCodec(this.#field, (this.spans[i] as Span).first));
    return Planned.all(bySpan).map((loaded) => new Terms(this.spans, loaded));
  }

  #holders(span: number): Planned<Holders> {
    const block = this.#file.table("holders").blocks[span] as Block;
    return this.#file.want(block, holderCodec((this.spans[span] as Span).first));
  }

  /** The numbers of the spans that overlap these ascending intervals. */
  #spansIn(intervals: readonly Interval[]): number[] {
    const found = new Set<number>();
    for (const { from, to } of intervals)
      for (let i = spanOfKey(this.spans, from); (this.spans[i]?.from ?? to) < to; i++) found.add(i);
    return [...found];
  }

  /** The numbers of the blocks that have the codes of these documents. */
  #blocksOfDocs(docs: Uint32Array): number[] {
    const cuts = this.#byDoc.firsts.map((first) => bisect(docs.length, (i) => (docs[i] as number) >= first));
    return [...this.#byDoc.blocks.keys()].filter((i) => cuts[i] !== cuts[i + 1]);
  }
}

function spansOf({ keys, firsts }: Table): Span[] {
  return keys.map((from, i) => ({
    from,
    to: keys[i + 1] ?? TOP,
    first: 1 + (firsts[i] as number),
    end: 1 + (firsts[i + 1] as number),
  }));
}

function bytesOf({ blocks }: Table, some: readonly number[]): number {
  return sum(some.map((i) => (blocks[i] as Block).bytes));
}

function renumbered({ codes, docs }: Holders, { successors }: Numbered): Holders {
  const kept = { codes: new Uint32Array(codes.length), docs: new Uint32Array(codes.length) };
  let length = 0;
  for (let at = 0; at < codes.length; at++) {
    const successor = successors[docs[at] as number] as number;
    if (successor === 0) continue;
    kept.codes[length] = codes[at] as number;
    kept.docs[length++] = successor - 1;
  }
  return { codes: kept.codes.subarray(0, length), docs: kept.docs.subarray(0, length) };
}
