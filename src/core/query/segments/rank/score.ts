import { Planned } from "../../../segment/planned.ts";
import { textLength } from "../../../segment/tables.ts";
import { hasUnspaced } from "../../../values/words.ts";
import type { Account } from "../../account.ts";
import type { Statistics } from "../../cursor.ts";
import { isStopWord } from "../../text/english.ts";
import { fieldOfQuality, gradeOfFlags, isFollowed } from "../match/occurrences.ts";
import type { FoundWord, WordFinder } from "../match/word-finder.ts";

// BM25F. A word's occurrences in all fields add up, each field's divided by how long its text is, and further ones add
// less and less. That is multiplied by the word's weight, which is higher the fewer items have it.

const K1 = 1.2;
const B = 0.75;
/** How many times the first of several fields counts. */
const FIRST_FIELD = 2;
/** What an occurrence counts for, by its `GRADE`. These are exact in binary, so the order of a sum makes no difference. */
const BY_GRADE = [1, 0.5, 0.125];
/** Two words of the query that follow one another in a text add this share of the lower weight. */
const PAIR = 0.25;
/** Between them may stand this many letters, as of "of the". */
const PAIR_SLACK = 5;
/** That of a stop word, and the least of any. */
const LEAST_WEIGHT = 0.001;
/** A field whose texts are longer than this on average holds prose. The others hold names. */
const LONGEST_NAME = 150;
/** What scoring one occurrence takes, in the account's measure. */
const OCCURRENCE_WORK = 30;

/** Of the searched fields' texts. */
export interface Lengths {
  /** See `packTextInfo`. */
  readonly textInfos: readonly ((doc: number) => number)[];
  readonly meanLengths: readonly number[];
}

export function planLengths({ corpus, text: { fields } }: WordFinder, fixed?: Statistics): Planned<Lengths> {
  return Planned.named({
    textInfos: Planned.all(fields.map((field) => corpus.textInfo(field))),
    meanLengths: fixed?.meanLengths ?? Planned.all(fields.map((field) => corpus.meanLength(field))),
  });
}

export function hasProse({ meanLengths }: Lengths): boolean {
  return meanLengths.some((mean) => mean > LONGEST_NAME);
}

/** The inverse document frequency. The art in "party" does not make that word commoner, but Japanese has no sure edges. */
export function weightOf({ word, found }: FoundWord): number {
  const count = hasUnspaced(word.name) ? found.frequency.all : found.frequency.starting;
  const weight = isStopWord(word.name) ? 0 : Math.log(1 + (found.size - count + 0.5) / (count + 0.5));
  return Math.max(LEAST_WEIGHT, rounded(weight));
}

/**
 * How much a document is about some words. It depends on nothing but that document, the weights and the mean lengths.
 * Where all fields hold names, it leaves lengths and pairs to the rules that follow it, which judge a name better.
 */
export class Score {
  readonly #words: readonly FoundWord[];
  readonly #weights: readonly number[];
  readonly #lengths: Lengths;
  readonly #account: Account;
  readonly #hasProse: boolean;
  readonly #isUnspaced: readonly boolean[];

  constructor(words: readonly FoundWord[], weights: readonly number[], lengths: Lengths, account: Account) {
    this.#words = words;
    this.#weights = weights;
    this.#lengths = lengths;
    this.#account = account;
    this.#hasProse = hasProse(lengths);
    this.#isUnspaced = words.map(({ word }) => hasUnspaced(word.name));
  }

  of(doc: number): number {
    let score = 0;
    for (let i = 0; i < this.#words.length; i++) {
      const { found } = this.#words[i] as FoundWord;
      if (!found.documents.has(doc)) continue;
      const weight = this.#weights[i] as number;
      const frequency = this.#frequency(i, doc);
      score += (weight * frequency * (K1 + 1)) / (frequency + K1);
      const before = this.#hasProse ? this.#words[i - 1]?.found : undefined;
      if (before && isFollowed(before, found, doc, PAIR_SLACK))
        score += PAIR * Math.min(weight, this.#weights[i - 1] as number);
    }
    return rounded(score);
  }

  /** Whether the best match of one of the words is in prose. */
  isInProse(doc: number): boolean {
    if (!this.#hasProse) return false;
    const isProse = (quality: number): boolean =>
      quality !== 0 && (this.#lengths.meanLengths[fieldOfQuality(quality)] as number) > LONGEST_NAME;
    return this.#words.some(({ found }) => isProse(found.quality(doc)));
  }

  #frequency(word: number, doc: number): number {
    const { textInfos, meanLengths } = this.#lengths;
    const counts = this.#countsByField(word, doc);
    let frequency = 0;
    for (let field = 0; field < counts.length; field++) {
      if (!counts[field]) continue;
      const length = this.#hasProse ? textLength(textInfos[field]?.(doc) ?? 0) / (meanLengths[field] || 1) : 1;
      const times = field === 0 && meanLengths.length > 1 ? FIRST_FIELD : 1;
      frequency += (times * (counts[field] as number)) / (1 - B + B * length);
    }
    return frequency;
  }

  /** Several spellings can match at one position, as shoe and shoes do. Only the best of them counts. */
  #countsByField(word: number, doc: number): (number | undefined)[] {
    const { found } = this.#words[word] as FoundWord;
    const counts: (number | undefined)[] = [];
    // Most documents have a word once, and need no map.
    const byPosition = found.next(found.first(doc)) === 0 ? undefined : new Map<number, number>();
    for (let each = found.first(doc); each !== 0; each = found.next(each)) {
      this.#account.overhead(OCCURRENCE_WORK);
      const count = this.#isUnspaced[word] ? 1 : (BY_GRADE[gradeOfFlags(found.flags(each))] as number);
      const counted = byPosition?.get(found.start(each)) ?? 0;
      if (count <= counted) continue;
      byPosition?.set(found.start(each), count);
      counts[found.field(each)] = (counts[found.field(each)] ?? 0) + count - counted;
    }
    return counts;
  }
}

function rounded(value: number): number {
  return Math.round(1000 * value) / 1000;
}
