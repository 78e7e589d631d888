import type { Span } from "../../../analysis/passages.ts";
import type { Numbered } from "../../../segment/column/codes.ts";
import type { Account } from "../../account.ts";
import { DocSet } from "../doc-set.ts";
import type { Numbering } from "../numbering.ts";
import type { Run } from "./runs.ts";

/** What is known of one occurrence, as bits. */
export const FLAGS = {
  startsWord: 1,
  endsWord: 2,
  startsText: 4,
  endsText: 8,
  /** The text has the spelling's very separators; or at least its punctuation, whatever the spaces. */
  sameSeparators: 16,
  samePunctuation: 32,
  /** The spelling is the word as it was typed. */
  typed: 64,
  /** It stands in a reading, or the spelling is another word. */
  indirect: 128,
  /** The text ends after it, or goes on only after a comma, a dash, a bracket or the like. */
  endsClause: 256,
} as const;

/** The bits above the flags hold the number of the field among those that are searched. */
export const FIELD_SHIFT = 9;

// A quality is lower if it is better: direct before indirect, then whole words, starts and insides, then the earlier field.
const FIELDS = 32;
const GRADES = 3;

/** Positions of different fields are kept apart by this much. */
const POSITIONS_PER_FIELD = 2 ** 24;

const STRIDE = 4;

export function fieldOfQuality(quality: number): number {
  return (quality - 1) % FIELDS;
}

/** How much of a word of the text a match is. */
export const GRADE = { whole: 0, start: 1, inside: 2 } as const;

export function gradeOfFlags(flags: number): number {
  return flags & FLAGS.startsWord ? (flags & FLAGS.endsWord ? GRADE.whole : GRADE.start) : GRADE.inside;
}

export function gradeOfQuality(quality: number): number {
  return Math.floor((quality - 1) / FIELDS) % GRADES;
}

export function isIndirectQuality(quality: number): boolean {
  return quality > FIELDS * GRADES;
}

interface Frequency {
  readonly starting: number;
  readonly all: number;
}

interface Summary {
  readonly documents: DocSet;
  readonly frequency: Frequency;
}

/**
 * Where a word stands in the documents of a corpus. A common word has a million occurrences, of which ranking looks at
 * few. So they stay in their runs, and only those of the documents in `focus` are listed by document, when one is asked for.
 */
export class Occurrences {
  /** The corpus's. */
  readonly size: number;
  /** Includes some in deleted documents, but is 0 if there are no others. */
  count = 0;
  /** Each flag that any occurrence has. */
  anyFlags = 0;
  /** Gives the documents that are about to be asked for. It changes no answer. */
  focus: (() => DocSet) | undefined;
  readonly #all: DocSet;
  readonly #parts: readonly Numbered[];
  readonly #account: Account;
  readonly #runs: Run[] = [];
  #summed?: Summary;
  /** By a document's index in `documents`. */
  #qualities?: Uint8Array;
  #listed?: DocSet;
  /** By a document's index in `#listed`: the number of its first occurrence. */
  #firsts = new Int32Array(0);
  /** By occurrence: its start, its end, its flags, and the number of the next one in its document. */
  #numbers = new Int32Array(0);

  constructor({ size, all, parts }: Numbering, account: Account) {
    this.size = size;
    this.#all = all;
    this.#parts = parts;
    this.#account = account;
  }

  /** Only before anything is asked. */
  add(runs: readonly Run[]): void {
    for (const run of runs) {
      this.#runs.push(run);
      this.count += run.count;
      this.anyFlags |= run.flags;
    }
  }

  /** The number of a document's first occurrence, or 0 if it has none. It holds until another document is asked for. */
  first(doc: number): number {
    if (this.count === 0) return 0;
    const index = this.#listed?.indexOf(doc) ?? -1;
    if (index >= 0) return this.#firsts[index] as number;
    const focus = this.focus?.();
    this.#list(focus?.has(doc) ? focus : this.#all);
    return this.first(doc);
  }

  /** The next one in the same document, in no order, or 0. */
  next(occurrence: number): number {
    return this.#numbers[occurrence * STRIDE + 3] ?? 0;
  }

  from(occurrence: number): number {
    return this.#numbers[occurrence * STRIDE] as number;
  }

  /** The position just after its last letter. */
  to(occurrence: number): number {
    return this.#numbers[occurrence * STRIDE + 1] as number;
  }

  flags(occurrence: number): number {
    return this.#numbers[occurrence * STRIDE + 2] as number;
  }

  field(occurrence: number): number {
    return this.flags(occurrence) >> FIELD_SHIFT;
  }

  /** As `from` and `to`, but no two fields share a position. */
  start(occurrence: number): number {
    return this.field(occurrence) * POSITIONS_PER_FIELD + this.from(occurrence);
  }

  end(occurrence: number): number {
    return this.field(occurrence) * POSITIONS_PER_FIELD + this.to(occurrence);
  }

  spansIn(doc: number, field: number): Span[] {
    const spans: Span[] = [];
    for (let each = this.first(doc); each !== 0; each = this.next(each))
      if (this.field(each) === field) spans.push([this.from(each), this.to(each)]);
    return spans;
  }

  /** Visits each occurrence. */
  forEach(visit: (doc: number, flags: number) => void): void {
    for (const { numbers, start, count, segment, flags } of this.#runs) {
      const { successors } = this.#parts[segment] as Numbered;
      for (let at = start; at < start + count; at++) {
        const successor = successors[numbers[at] as number] as number;
        if (successor !== 0) visit(successor - 1, flags);
      }
    }
  }

  /** The quality of a document's best occurrence, or 0 if it has none. */
  quality(doc: number): number {
    const index = this.documents.indexOf(doc);
    if (index < 0) return 0;
    this.#qualities ??= this.#bestQualities();
    return this.#qualities[index] as number;
  }

  get documents(): DocSet {
    return this.#summary.documents;
  }

  /** Those that have it otherwise than by a reading, a word form or a synonym. */
  get directDocuments(): DocSet {
    return this.#addDocuments(new DocSet(this.size), FLAGS.indirect, 0);
  }

  /** How many documents have an occurrence that starts a word, and how many have any. */
  get frequency(): Frequency {
    return this.#summary.frequency;
  }

  /** How many documents have an occurrence; with `among`, how many of those. */
  documentCount(among?: DocSet): number {
    if (this.count === 0) return 0;
    this.#account.work(this.size >>> 3);
    return this.#addDocuments(new DocSet(this.size), 0, 0).intersection(among ? [among] : []).size;
  }

  /** The best `GRADE` of any occurrence; undefined if there is none. */
  get bestGrade(): number | undefined {
    if (this.count === 0) return undefined;
    return this.#runs.reduce<number>((best, { flags }) => Math.min(best, gradeOfFlags(flags)), GRADE.inside);
  }

  get #summary(): Summary {
    if (this.#summed) return this.#summed;
    this.#account.work(2 * this.size);
    const documents = new DocSet(this.size);
    const starting = this.#addDocuments(documents, FLAGS.startsWord, FLAGS.startsWord).size;
    const all = this.#addDocuments(documents, FLAGS.startsWord, 0).size;
    this.#summed = { documents, frequency: { starting, all } };
    return this.#summed;
  }

  /** Adds the documents of the occurrences whose flags under this mask are as wanted. */
  #addDocuments(set: DocSet, mask: number, wanted: number): DocSet {
    for (const { numbers, start, count, segment, flags } of this.#runs) {
      if ((flags & mask) !== wanted) continue;
      const { successors } = this.#parts[segment] as Numbered;
      for (let at = start; at < start + count; at++) {
        const successor = successors[numbers[at] as number] as number;
        if (successor !== 0) set.add(successor - 1);
      }
    }
    return set;
  }

  #bestQualities(): Uint8Array {
    const { documents, frequency } = this.#summary;
    // Most occurrences of a short word are of its worst quality, and need no pass.
    const worst = this.#runs.reduce((highest, { flags }) => Math.max(highest, qualityOf(flags)), 0);
    const best = new Uint8Array(frequency.all).fill(worst);
    for (const { numbers, start, count, segment, flags } of this.#runs) {
      const quality = qualityOf(flags);
      if (quality === worst) continue;
      const { successors } = this.#parts[segment] as Numbered;
      for (let at = start; at < start + count; at++) {
        const successor = successors[numbers[at] as number] as number;
        if (successor === 0) continue;
        const index = documents.indexOf(successor - 1);
        if (quality < (best[index] as number)) best[index] = quality;
      }
    }
    return best;
  }

  #list(docs: DocSet): void {
    if (!this.#listed) this.#account.work(4 * this.size);
    const firsts = new Int32Array(docs.size);
    let listed = new Int32Array(STRIDE * (1 + Math.min(this.count, firsts.length)));
    let end = STRIDE;
    for (const { numbers, start, count, segment, length, flags } of this.#runs) {
      const { successors } = this.#parts[segment] as Numbered;
      for (let at = start; at < start + count; at++) {
        const doc = (successors[numbers[at] as number] as number) - 1;
        const index = doc < 0 ? -1 : docs.indexOf(doc);
        if (index < 0) continue;
        if (end === listed.length) listed = doubled(listed);
        listed[end] = numbers[at + count] as number;
        listed[end + 1] = (numbers[at + count] as number) + length;
        listed[end + 2] = flags;
        listed[end + 3] = firsts[index] as number;
        firsts[index] = end / STRIDE;
        end += STRIDE;
      }
    }
    [this.#listed, this.#firsts, this.#numbers] = [docs, firsts, listed];
  }
}

function qualityOf(flags: number): number {
  return 1 + (flags >> FIELD_SHIFT) + FIELDS * (gradeOfFlags(flags) + (flags & FLAGS.indirect ? GRADES : 0));
}

function doubled(numbers: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * numbers.length);
  larger.set(numbers);
  return larger;
}

/** Whether `right` starts at most `slack` letters after `left` ends, somewhere in the document. */
export function isFollowed(left: Occurrences, right: Occurrences, doc: number, slack: number): boolean {
  const first = left.first(doc);
  if (first === 0) return false;
  // Most documents have a word once, and need no set.
  const ends = left.next(first) === 0 ? undefined : new Set<number>();
  for (let each = first; ends && each !== 0; each = left.next(each)) ends.add(left.end(each));
  for (let each = right.first(doc); each !== 0; each = right.next(each)) {
    for (let between = 0; between <= slack; between++) {
      const end = right.start(each) - between;
      if (ends ? ends.has(end) : end === left.end(first)) return true;
    }
  }
  return false;
}
