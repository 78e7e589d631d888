import { Planned } from "../../../segment/planned.ts";
import { compareBytes } from "../../../values/bytes.ts";
import { toHiragana, toKatakana } from "../../../values/fold.ts";
import { hasUnspaced, lettersOf, withoutVu } from "../../../values/words.ts";
import { kanaOfRomaji } from "../../text/japanese.ts";
import type { Word } from "../../text/query-words.ts";
import { loanwordsIn, soundAlikesIn, withoutHonorificIn } from "../../text/sounds.ts";
import { spellingOf } from "../../text/spelling.ts";
import { editsAllowed, hasWord, likelihoodOf, type Neighbour, neighboursIn, wordsStarting } from "../../text/typos.ts";
import type { DocSet } from "../doc-set.ts";
import type { WordFinder } from "../match/word-finder.ts";
import { mayCorrectTo } from "./listed.ts";

/** No word that the index lists is longer, and neither are two of them run together. */
const LONGEST_CORRECTED = 48;
const SHORTEST_HALF = 2;
/** The share of the items with a start that must have one word, for the start to be completed to it. */
const MOST = 2 / 3;
/** What comparing a word with one of the index takes, in the account's measure. */
const COMPARISON_WORK = 20;

export interface Correction {
  readonly text: string;
  /** Whether an item has it beside the other words of the query. */
  readonly fits: boolean;
  /** The items that have it, times the `likelihoodOf` the slip. */
  readonly odds: number;
}

type Candidate = Neighbour & { readonly word: Word; readonly likelihood: number };

/**
 * Finds what a typo was meant to be among the words that the segments list. Those lists still have the words of deleted
 * and hidden documents, so each candidate is counted before it is taken, and all of this is overhead to the account.
 */
export class Corrector {
  readonly #finder: WordFinder;
  readonly #candidates = new Map<string, Candidate[]>();

  constructor(finder: WordFinder) {
    this.#finder = finder;
  }

  /**
   * The fewest edits away, then one that goes with the other words, then the likeliest: a common word and a common slip.
   * `withOthers` holds the documents that have those others.
   */
  correctionOf(name: string, isUnfinished: boolean, withOthers: DocSet): Promise<Correction | undefined> {
    return this.#finder.corpus.account.asOverhead(() => this.#nearest(name, isUnfinished, withOthers));
  }

  async #nearest(name: string, isUnfinished: boolean, withOthers: DocSet): Promise<Correction | undefined> {
    const key = `${name} ${isUnfinished}`;
    const candidates = this.#candidates.get(key) ?? (await this.#candidatesOf(name, isUnfinished));
    this.#candidates.set(key, candidates);
    for (const edits of [...new Set(candidates.map((each) => each.edits))].sort((a, b) => a - b)) {
      const near = candidates.filter((each) => each.edits === edits);
      const best = await this.#likeliest(near, withOthers);
      if (best) return /[ァ-ヶ]/.test(name) && !/[ぁ-ゖ]/.test(name) ? { ...best, text: toKatakana(best.text) } : best;
    }
    return undefined;
  }

  async #candidatesOf(name: string, isUnfinished: boolean): Promise<Candidate[]> {
    const {
      corpus: { account },
      text,
    } = this.#finder;
    const typed = withoutVu(toHiragana(lettersOf(name).join("")));
    const most = editsAllowed(typed);
    const isKana = /^[ぁ-ゖー]{3,}$/.test(typed);
    if (typed.length > LONGEST_CORRECTED || (most === 0 && !isKana)) return [];
    const lists = await this.#lists();
    // Most words are passed over unseen, so this overstates what a large list of hidden words adds.
    if (!account.hidesItems)
      account.work(COMPARISON_WORK * Math.max(1, most) * lists.reduce((sum, list) => sum + list.length, 0));

    const spoken = isKana ? [typed] : text.wording.japanese ? kanaOfRomaji(typed) : [];
    const all = [
      ...lists.flatMap((list) => neighboursIn(list, typed, most, isUnfinished)).filter(({ edits }) => edits > 0),
      ...halvesOf(typed, lists, isUnfinished),
      ...spoken.flatMap((kana) => lists.flatMap((list) => soundAlikesIn(list, kana, { anyVoicing: isKana }))),
      ...(isKana && text.wording.japanese ? lists.flatMap((list) => loanwordsIn(list, typed)) : []),
      ...(isKana ? lists.flatMap((list) => withoutHonorificIn(list, typed)) : []),
    ];
    return [...new Map(all.map((each) => [`${each.text} ${each.whole}`, each])).values()].map((each) => ({
      ...each,
      likelihood: likelihoodOf(typed, each),
      word: { name: each.text, spellings: [spellingOf(each.text, { starts: true, ends: each.whole })] },
    }));
  }

  async #likeliest(candidates: readonly Candidate[], withOthers: DocSet): Promise<Correction | undefined> {
    const finder = this.#finder;
    const counted = (await finder.find(candidates.map(({ word }) => word)))
      .map(({ found }, i) => ({
        ...(candidates[i] as Candidate),
        odds: found.documentCount() * (candidates[i] as Candidate).likelihood,
        fits: found.documentCount(withOthers) > 0,
      }))
      .filter(({ odds }) => odds > 0);
    counted.sort(
      (a, b) =>
        Number(b.fits) - Number(a.fits) ||
        b.odds - a.odds ||
        b.text.length - a.text.length ||
        compareBytes(a.text, b.text),
    );
    for (const best of counted) {
      if (!(await mayCorrectTo(finder, best.word, best.whole))) continue;
      if (best.whole) return best;
      return { ...best, text: await this.#completed(best, best.fits ? withOthers : undefined) };
    }
    return undefined;
  }

  /** The word that most of the items with this start have: thermometer for thermom. Else the start itself. */
  async #completed(start: Candidate, among: DocSet | undefined): Promise<string> {
    const finder = this.#finder;
    const names = new Set((await this.#lists()).flatMap((list) => wordsStarting(list, start.text)));
    const words = [...names].map((name) => ({ name, spellings: [spellingOf(name, { starts: true, ends: true })] }));
    const counted = await finder.find(words);
    const most = MOST * (await finder.occurrencesOf(start.word)).documentCount(among);
    const usual = counted.filter(({ found }) => found.documentCount(among) > most).map(({ word }) => word);
    usual.sort(({ name: a }, { name: b }) => a.length - b.length || compareBytes(a, b));
    for (const word of usual) if (await mayCorrectTo(finder, word, true)) return word.name;
    return start.text;
  }

  #lists(): Promise<string[][]> {
    const { corpus, text } = this.#finder;
    const lists = corpus.segments.flatMap((segment) => text.fields.map((field) => segment.words(field)));
    return corpus.loader.load(Planned.all(lists));
  }
}

/** Two words typed as one lack a space, which is one edit. */
function halvesOf(typed: string, lists: readonly (readonly string[])[], isUnfinished: boolean): Neighbour[] {
  const isListed = (text: string, whole: boolean): boolean => lists.some((list) => hasWord(list, text, whole));
  const found: Neighbour[] = [];
  for (let cut = SHORTEST_HALF; cut <= typed.length - SHORTEST_HALF && !hasUnspaced(typed); cut++) {
    const [first, second] = [typed.slice(0, cut), typed.slice(cut)];
    for (const whole of isUnfinished ? [true, false] : [true]) {
      if (isListed(first, true) && isListed(second, whole)) found.push({ text: `${first} ${second}`, edits: 1, whole });
    }
  }
  return found;
}
