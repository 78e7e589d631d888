import { textLength } from "../../../segment/tables.ts";
import { hasUnspaced } from "../../../values/words.ts";
import type { Account } from "../../account.ts";
import type { Reasons } from "../../answer.ts";
import { type DocList, DocSet } from "../doc-set.ts";
import {
  FIELD_SHIFT,
  FLAGS,
  fieldOfQuality,
  gradeOfQuality,
  isFollowed,
  isIndirectQuality,
  type Occurrences,
} from "../match/occurrences.ts";
import type { FoundWord } from "../match/word-finder.ts";
import { hasProse, type Lengths, Score } from "./score.ts";

/** What a document is ranked by. */
export interface RankedWords {
  readonly words: readonly FoundWord[];
  /** The words that were split, as they were typed. */
  readonly unsplit: readonly FoundWord[];
  /** The query with its small words, if it has any. */
  readonly verbatim: readonly FoundWord[];
  /** "For" and "with", if they count. */
  readonly accessory: readonly FoundWord[];
  /** By word. */
  readonly weights: readonly number[];
  readonly lengths: Lengths;
}

export type Measure = Exclude<keyof Relevance, "reasons" | "focusOn" | "constants">;

/** Above any score. */
const SCORE_OF_A_NAME = 1e6;

/**
 * How well documents fit the words of a query. Each measure is one of `Reasons`, and depends on nothing but the
 * document, the words and the `Statistics`. All of it comes from postings, so no document is read to rank it.
 */
export class Relevance {
  readonly #words: readonly FoundWord[];
  readonly #isUnspaced: readonly boolean[];
  readonly #unsplit: readonly DocSet[];
  readonly #verbatim: Occurrences | undefined;
  readonly #forOrWith: Occurrences | undefined;
  /** The query's last word before any "for" or "with". English puts the thing itself there; Japanese names do not. */
  readonly #noun: Occurrences | undefined;
  readonly #weights: readonly number[];
  readonly #score: Score;
  readonly #hasProse: boolean;
  readonly #textInfos: Lengths["textInfos"];

  constructor({ words, unsplit, verbatim, accessory, weights, lengths }: RankedWords, account: Account) {
    this.#forOrWith = accessory[0]?.found;
    const last = words.findLast(({ word }) => !word.describes);
    this.#noun = last && /[a-z]{2}$/.test(last.word.name) ? last.found : undefined;
    this.#verbatim = verbatim[0]?.found;
    this.#words = words;
    this.#isUnspaced = words.map(({ word }) => hasUnspaced(word.name));
    this.#unsplit = unsplit.map(({ found }) => found.documents);
    this.#weights = weights;
    this.#hasProse = hasProse(lengths);
    this.#score = new Score(words, weights, lengths, account);
    this.#textInfos = lengths.textInfos;
  }

  reasons(doc: number): Reasons {
    const lacking = this.#words
      .flatMap(({ word, found }, i) =>
        found.documents.has(doc) ? [] : { ...word, weight: this.#weights[i] as number },
      )
      .sort((a, b) => b.weight - a.weight);
    return {
      score: this.score(doc),
      words: this.#words.length - lacking.length,
      lacks: lacking.map(({ name }) => name),
      indirect: this.indirect(doc),
      split: this.split(doc) === 1,
      partial: this.partial(doc),
      field: this.field(doc),
      accessory: this.accessory(doc),
      endsName: this.endsName(doc) === 1,
      sideBySide: this.sideBySide(doc),
      punctuation: this.punctuation(doc),
      asTyped: this.asTyped(doc),
      wholeText: this.wholeText(doc) === 1,
      occurrences: this.occurrences(doc),
      length: this.length(doc) || null,
    };
  }

  /** Tells the words that no documents but these are about to be measured. */
  focusOn(lists: readonly DocList[]): void {
    const all = [...this.#words.map(({ found }) => found), this.#verbatim, this.#forOrWith];
    let focus: DocSet | undefined;
    for (const found of all) if (found) found.focus = () => (focus ??= new DocSet(found.size, lists));
  }

  /** The measures that are the same for every document, so that none need be looked at. */
  get constants(): Partial<Record<Measure, number>> {
    const flags = this.#words.reduce((any, { found }) => any | found.anyFlags, 0);
    return {
      ...(!(flags & FLAGS.indirect) && { indirect: 0 }),
      ...(this.#unsplit.length === 0 && { split: 0 }),
      ...(flags >> FIELD_SHIFT === 0 && { field: 0 }),
      ...(!this.#forOrWith?.count && { accessory: 0 }),
      ...(!this.#hasProse && { scoreInProse: SCORE_OF_A_NAME }),
      ...(!this.#noun && { endsName: 0 }),
      ...(this.#words.length < 2 && !this.#verbatim && { sideBySide: 0 }),
    };
  }

  score(doc: number): number {
    return this.#score.of(doc);
  }

  /** Hits that have all their words in names tie under this, and are left to the finer rules. */
  scoreInProse(doc: number): number {
    return this.#score.isInProse(doc) ? this.#score.of(doc) : SCORE_OF_A_NAME;
  }

  indirect(doc: number): number {
    return this.#sum(doc, oneIfIndirect);
  }

  split(doc: number): number {
    for (const documents of this.#unsplit) if (!documents.has(doc)) return 1;
    return 0;
  }

  partial(doc: number): number {
    return this.#sum(doc, gradeOfQuality);
  }

  field(doc: number): number {
    return this.#sum(doc, fieldOfQuality);
  }

  accessory(doc: number): number {
    const marker = this.#forOrWith ? firstInName(this.#forOrWith, doc) : undefined;
    // A name may start with the word, as "For Whom the Bell Tolls" does.
    if (!marker) return 0;
    return this.#words.filter(({ word, found }) => !word.describes && (firstInName(found, doc) ?? 0) > marker).length;
  }

  endsName(doc: number): number {
    // "Lord of the Rings" does not end with Lord, and must lose nothing by that.
    if (this.#noun && this.#verbatim?.first(doc)) return 1;
    const noun = this.#noun;
    const marker = noun && this.#forOrWith && firstInName(this.#forOrWith, doc);
    for (let each = noun?.first(doc) ?? 0; noun && each !== 0; each = noun.next(each)) {
      // Only as typed, or this would put a singular before the plural that was asked for.
      if (noun.field(each) !== 0 || !(noun.flags(each) & FLAGS.typed)) continue;
      const ends = noun.flags(each) & FLAGS.endsClause || marker === noun.to(each);
      if (ends && !this.#words.some((word) => describesAnother(word, doc, noun.from(each)))) return 1;
    }
    return 0;
  }

  sideBySide(doc: number): number {
    if (this.#verbatim?.first(doc)) return this.#words.length;
    let pairs = 0;
    for (let i = 1; i < this.#words.length; i++) {
      const [left, right] = [this.#found(i - 1), this.#found(i)];
      // Japanese words are still side by side with a particle between them.
      const slack = this.#isUnspaced[i - 1] && this.#isUnspaced[i] ? 1 : 0;
      pairs += Number(isFollowed(left, right, doc, slack));
    }
    return pairs;
  }

  punctuation(doc: number): number {
    return this.#wordsWith(doc, FLAGS.samePunctuation, 0);
  }

  asTyped(doc: number): number {
    return this.#wordsWith(doc, FLAGS.sameSeparators, FLAGS.typed);
  }

  wholeText(doc: number): number {
    const verbatim = this.#verbatim;
    for (let each = verbatim?.first(doc) ?? 0; verbatim && each !== 0; each = verbatim.next(each))
      if (verbatim.flags(each) & FLAGS.startsText && verbatim.flags(each) & FLAGS.endsText) return 1;
    let edges = 0;
    for (const { found } of this.#words)
      for (let each = found.first(doc); each !== 0; each = found.next(each)) edges |= found.flags(each);
    return edges & FLAGS.startsText && edges & FLAGS.endsText ? Number(this.#fillsText(doc)) : 0;
  }

  /** Whether a text is the query itself, once both are folded. */
  sameText(doc: number): number {
    const { length } = this.#words;
    const pairs = this.#verbatim ? length : length - 1;
    return Number(this.wholeText(doc) === 1 && this.sideBySide(doc) === pairs && this.asTyped(doc) === length);
  }

  occurrences(doc: number): number {
    let pairs = 0;
    for (const { found } of this.#words) {
      let fields = 0;
      for (let each = found.first(doc); each !== 0; each = found.next(each)) {
        const bit = 1 << found.field(each);
        if (!(fields & bit)) pairs++;
        fields |= bit;
      }
    }
    return pairs;
  }

  length(doc: number): number {
    let field = this.#textInfos.length;
    for (const { found } of this.#words) {
      const quality = found.quality(doc);
      if (quality !== 0) field = Math.min(field, fieldOfQuality(quality));
    }
    return textLength(this.#textInfos[field]?.(doc) ?? 0);
  }

  #found(i: number): Occurrences {
    return (this.#words[i] as FoundWord).found;
  }

  #sum(doc: number, measure: (quality: number) => number): number {
    let sum = 0;
    for (const { found } of this.#words) {
      const quality = found.quality(doc);
      if (quality !== 0) sum += measure(quality);
    }
    return sum;
  }

  /** Japanese is written with and without separators alike, so there only the letters have to be the same. */
  #wordsWith(doc: number, separators: number, flags: number): number {
    let count = 0;
    for (let i = 0; i < this.#words.length; i++) {
      const found = this.#found(i);
      const wanted = flags | (this.#isUnspaced[i] ? 0 : separators);
      let each = found.first(doc);
      while (each !== 0 && (found.flags(each) & wanted) !== wanted) each = found.next(each);
      count += Number(each !== 0);
    }
    return count;
  }

  /** Whether every word is in one text, and that text has no other letter. */
  #fillsText(doc: number): boolean {
    const spans: { from: number; to: number; flags: number; word: number }[] = [];
    for (const [word, { found }] of this.#words.entries()) {
      for (let each = found.first(doc); each !== 0; each = found.next(each)) {
        spans.push({ from: found.start(each), to: found.end(each), flags: found.flags(each), word });
      }
    }
    let run = { end: -1, flags: 0, words: new Set<number>() };
    for (const { from, to, flags, word } of spans.sort((a, b) => a.from - b.from)) {
      if (from > run.end) run = { end: to, flags: 0, words: new Set() };
      run.end = Math.max(run.end, to);
      run.flags |= flags;
      run.words.add(word);
      if (run.flags & FLAGS.startsText && run.flags & FLAGS.endsText && run.words.size === this.#words.length)
        return true;
    }
    return false;
  }
}

function oneIfIndirect(quality: number): number {
  return Number(isIndirectQuality(quality));
}

/** Where the word first stands in the first of the searched fields. */
function firstInName(found: Occurrences, doc: number): number | undefined {
  let first: number | undefined;
  for (let each = found.first(doc); each !== 0; each = found.next(each))
    if (found.field(each) === 0) first = Math.min(first ?? Number.POSITIVE_INFINITY, found.from(each));
  return first;
}

/** Whether the name has the word only after its noun, and before some other word: "Dog bed, baby blue" is no baby bed. */
function describesAnother({ word, found }: FoundWord, doc: number, nounAt: number): boolean {
  let isInName = false;
  for (let each = found.first(doc); each !== 0; each = found.next(each)) {
    if (found.field(each) !== 0) continue;
    if (found.from(each) <= nounAt || found.flags(each) & FLAGS.endsClause) return false;
    isInName = true;
  }
  return isInName && !word.describes;
}
