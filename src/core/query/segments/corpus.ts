import type { TermTable } from "../../analysis/tokens.ts";
import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import type { Document } from "../../format/search/document.ts";
import type { Numbered } from "../../segment/column/codes.ts";
import type { Column, ColumnPart } from "../../segment/column/column.ts";
import type { Numbers } from "../../segment/encoding.ts";
import type { Loader } from "../../segment/loader.ts";
import { Planned } from "../../segment/planned.ts";
import type { Postings } from "../../segment/postings.ts";
import type { Segment } from "../../segment/segment.ts";
import { textLength } from "../../segment/tables.ts";
import { sum } from "../../store/units.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { Account } from "../account.ts";
import type { Filter } from "../compile/filter.ts";
import { testOf } from "./match/value-tests.ts";
import { Numbering } from "./numbering.ts";
import type { Snapshot } from "./snapshot.ts";

/** What passing over one posting takes, in the account's measure. */
const POSTING_WORK = 8;

/** Where a term stands. */
export interface TermPostings extends Pick<Postings, "form" | "term"> {
  /** Each has a numbered document. Under `visibleTo` it has no other, and otherwise it may have deleted ones. */
  readonly parts: { readonly postings: Postings; readonly segment: number }[];
  count: number;
}

/** By a numbering and a text field. They last as long as the numbering is cached. */
const meanLengths = new WeakMap<Numbering, Map<string, number>>();

/**
 * The items that a request may see, as if they were one segment. Every later stage reads through this, and gets
 * nothing of a hidden item. Only a segment's list of words cannot be filtered; see `Corrector`.
 */
export class Corpus {
  readonly definition: Definition;
  readonly segments: readonly Segment[];
  readonly loader: Loader;
  readonly account: Account;
  readonly numbering: Planned<Numbering>;
  readonly #columns = new Map<Field, Column[]>();
  readonly #postings = new Map<string, Planned<TermPostings[]>>();

  constructor({ definition, segments, loader, account, live }: Snapshot, visibility: Filter | undefined) {
    this.definition = definition;
    this.segments = segments;
    this.loader = loader;
    this.account = account;
    const test = visibility && testOf(visibility.clauses, account);
    const readers = test && Planned.all(this.columns(visibility.field).map((column) => column.having(test)));
    this.numbering = Planned.all([live, readers]).map(([liveFlags, fills]) => {
      // The same segments have the same live documents.
      const ids = segments.map(({ file }) => file.id);
      const all = loader.keep(`${ids[0]} numbering`, ids.join(), () => new Numbering(liveFlags()));
      if (!fills) return all;
      const visible = new Uint8Array(all.size);
      for (const [segment, fill] of fills.entries()) account.overhead(fill(visible, all.parts[segment] as Numbered));
      return all.only(visible);
    });
  }

  /** By segment. A column goes by local numbers and has hidden items too, so ask it about numbered documents only. */
  columns(field: Field): Column[] {
    return getOrInsert(this.#columns, field, () => this.segments.map((segment) => segment.column(field)));
  }

  /** Takes the local numbers of some documents, by segment. */
  parts(field: Field, locals: readonly Uint32Array[]): ColumnPart[] {
    return this.columns(field).map((column, segment) => ({ column, docs: locals[segment] as Uint32Array }));
  }

  /** See `packTextInfo`. */
  textInfo(field: Field): Planned<(doc: number) => number> {
    return this.#ofEachSegment((segment) => segment.textInfo(field)).map(([numbering, infos]) => {
      return (doc) => (infos[numbering.segmentOf(doc)] as Numbers)[numbering.locals[doc] as number] as number;
    });
  }

  /** In whole characters, over the documents that have the text. */
  meanLength(field: Field): Planned<number> {
    return this.#ofEachSegment((segment) => segment.textInfo(field)).map(([numbering, infos]) => {
      this.account.work(numbering.size);
      const known = getOrInsert(meanLengths, numbering, () => new Map());
      return getOrInsert(known, field.name, () => meanLengthOf(infos, numbering));
    });
  }

  /** The terms whose letters are from `from` to `to`, both included. Each comes once, and some document has it. */
  postings(field: Field, table: TermTable, from: string, to: string): Planned<TermPostings[]> {
    return getOrInsert(this.#postings, JSON.stringify([field.name, table, from, to]), () =>
      this.#ofEachSegment((segment) => segment.postings(field, table, from, to)).map(([numbering, bySegment]) =>
        postingsByTerm(bySegment, numbering, this.account),
      ),
    );
  }

  /** The segment that holds a document, and its local number. */
  locate(numbering: Numbering, doc: number): [Segment, number] {
    return [this.segments[numbering.segmentOf(doc)] as Segment, numbering.locals[doc] as number];
  }

  async readDocuments(docs: readonly number[]): Promise<Document[]> {
    const numbering = await this.loader.load(this.numbering);
    const located = docs.map((doc) => this.locate(numbering, doc));
    return this.loader.load(Planned.all(located.map(([segment, local]) => segment.document(local))));
  }

  #ofEachSegment<T>(plan: (segment: Segment) => Planned<T>): Planned<[Numbering, T[]]> {
    return Planned.all([this.numbering, Planned.all(this.segments.map(plan))]);
  }
}

function meanLengthOf(infos: readonly Numbers[], { parts }: Numbering): number {
  let [total, count] = [0, 0];
  for (const [segment, { docs }] of parts.entries()) {
    const info = infos[segment] as Numbers;
    for (let i = 0; i < docs.length; i++) {
      const length = textLength(info[docs[i] as number] as number);
      total += length;
      count += Number(length > 0);
    }
  }
  return Math.round(total / Math.max(1, count));
}

/** Brings together each term's postings from all segments. */
function postingsByTerm(bySegment: readonly Postings[][], numbering: Numbering, account: Account): TermPostings[] {
  const byTerm = new Map<string, TermPostings>();
  for (const [segment, terms] of bySegment.entries()) {
    const { successors } = numbering.parts[segment] as Numbered;
    if (account.hidesItems) account.overhead(POSTING_WORK * sum(terms.map(({ count }) => count)));
    for (const stored of terms) {
      if (!hasNumbered(stored, successors)) continue;
      const postings = account.hidesItems ? onlyNumbered(stored, successors) : stored;
      const { form, term, name, count } = postings;
      const known = getOrInsert(byTerm, name, () => ({ form, term, parts: [], count: 0 }));
      known.parts.push({ postings, segment });
      known.count += count;
    }
  }
  return [...byTerm.values()];
}

function hasNumbered({ numbers, start, count }: Postings, successors: Uint32Array): boolean {
  for (let at = start; at < start + count; at++) if (successors[numbers[at] as number] !== 0) return true;
  return false;
}

function onlyNumbered(postings: Postings, successors: Uint32Array): Postings {
  const { numbers, start, count } = postings;
  const [docs, positions]: [number[], number[]] = [[], []];
  for (let at = start; at < start + count; at++) {
    if (successors[numbers[at] as number] === 0) continue;
    docs.push(numbers[at] as number);
    positions.push(numbers[at + count] as number);
  }
  return { ...postings, numbers: new Uint32Array(docs.concat(positions)), start: 0, count: docs.length };
}
