import { getOrInsert } from "../../../values/maps.ts";
import { lettersOf } from "../../../values/words.ts";
import type { TextSearch } from "../../compile/compiled.ts";
import type { Interpretation, WordChoice } from "../../cursor.ts";
import { LIMITS } from "../../limits.ts";
import { plainWord, type Word, withSynonyms } from "../../text/query-words.ts";
import {
  isNoWordAlone,
  maySplit,
  partsOf,
  synonymsInside,
  withoutSmallParts,
  withSmallPartsJoined,
} from "../../text/split.ts";
import type { DocSet } from "../doc-set.ts";
import { GRADE } from "../match/occurrences.ts";
import type { WordFinder } from "../match/word-finder.ts";
import { Corrector } from "./correct.ts";
import { wordsToKeep } from "./drop.ts";
import { IndexSplitter } from "./split-by-index.ts";

// A query that finds too little is loosened, one step at a time. The steps see the words and the items that the caller
// may see, but no condition, so a facet's count is what choosing its value gives.

/** With this many hits, Japanese is not split, and no related items are added. */
export const ENOUGH_HITS = 10;

/**
 * The `odds` that a correction needs against a word that one item has. Two items with the correction reach that if a
 * letter was lost, and 25 if one was wrong. It grows with the square of the items, since a common word is no typo.
 */
const ODDS_AGAINST_AN_ITEM = 100;

/** A word or a part of one, and what is searched for instead if it was a typo. That may be two words. */
interface Attempt {
  readonly typed: WordChoice;
  readonly correction?: string;
}

function asTyped({ words }: TextSearch): Interpretation {
  return { words: words.words.map(({ name }) => ({ name })), corrected: [], dropped: [] };
}

/** An item that has a word as it was typed has each part of it, however well or badly it was split. */
function wordOf(text: TextSearch, { name, whole }: WordChoice): Word {
  if (whole !== undefined) {
    const [part, unsplit] = [wordOf(text, { name }), wordOf(text, { name: whole })];
    return { ...part, spellings: [...(isNoWordAlone(name) ? [] : part.spellings), ...unsplit.spellings] };
  }
  const typed = text.words.words.find((each) => each.name === name);
  if (typed) return typed;
  const [word, another] = withSynonyms(name, text.wording);
  return word && !another ? word : plainWord(name, text.wording);
}

export class Interpreter {
  readonly #finder: WordFinder;
  readonly #corrector: Corrector;
  readonly #splitter: IndexSplitter;
  readonly #words = new Map<string, Word>();

  constructor(finder: WordFinder) {
    this.#finder = finder;
    this.#corrector = new Corrector(finder);
    this.#splitter = new IndexSplitter(finder);
  }

  /** The same choice gives the same word, so it is looked up once. */
  wordOf(choice: WordChoice): Word {
    return getOrInsert(this.#words, keyOf(choice), () => wordOf(this.#finder.text, choice));
  }

  /** Splits Japanese; then, only if no item has every word, corrects words; and then drops some. */
  async interpret(typed = asTyped(this.#finder.text).words): Promise<Interpretation> {
    const split = await this.#split(typed);
    if (this.#finder.text.matchAll || (await this.#hasHits(split))) return { words: split, corrected: [], dropped: [] };

    const attempts = await this.#correct(typed, split);
    const words = distinct(attempts.flatMap(wordsOfAttempt));
    const corrected = attempts.flatMap(({ typed, correction }) =>
      correction ? [[typed.name, correction] as const] : [],
    );
    if (await this.#hasHits(words)) return { words, corrected, dropped: [] };

    const misspelt = await this.#misspeltByAnItem(words);
    if (misspelt) {
      const [typo, correction] = misspelt;
      const meant = words.flatMap((typed) => (typed.name === typo ? wordsOfAttempt({ typed, correction }) : typed));
      return { words: distinct(meant), corrected: [...corrected, misspelt], dropped: [] };
    }

    const choices = attempts.map((attempt) => ({
      word: this.wordOf(attempt.correction ? { name: attempt.correction } : attempt.typed),
      typed: this.wordOf(attempt.typed),
      whole: attempt.typed.whole,
    }));
    const keeps = await wordsToKeep(this.#finder, choices);
    if (!keeps) return { words, corrected, dropped: [] };
    // The rest is read afresh, so that the hits are exactly those of the query without the dropped words.
    const dropped = attempts.filter((_, i) => !keeps.includes(i)).map((attempt) => attempt.typed);
    const rest = attempts
      .filter((_, i) => keeps.includes(i))
      .map(({ typed: { name, whole } }) => (whole && !dropped.some((each) => each.whole === whole) ? whole : name));
    const read = await this.interpret(distinct(rest.map((name) => ({ name }))));
    return { ...read, dropped: [...new Set([...dropped.map(({ name }) => name), ...read.dropped])] };
  }

  #having(choices: readonly WordChoice[], directly = false): Promise<DocSet> {
    const words = choices.map((choice) => this.wordOf(choice));
    return this.#finder.having(words, directly);
  }

  async #hasHits(choices: readonly WordChoice[]): Promise<boolean> {
    return (await this.#having(choices)).size > 0;
  }

  /** Hits by a reading or a synonym must not stop a split, or they would take away those that it finds. */
  async #directHits(choices: readonly WordChoice[]): Promise<number> {
    return (await this.#having(choices, true)).size;
  }

  async #split(typed: readonly WordChoice[]): Promise<readonly WordChoice[]> {
    if (!typed.some(({ name }) => maySplit(name))) return typed;
    const { synonyms } = this.#finder.text.wording;
    const isEnough = (await this.#directHits(typed)) >= ENOUGH_HITS;
    const split: WordChoice[] = [];
    for (const choice of typed) {
      const { name } = choice;
      const splits = maySplit(name) && (!isEnough || synonymsInside(name, synonyms).length > 0);
      const parts = splits ? await this.#partsOf(name) : [];
      split.push(...(parts.length > 0 ? parts : [choice]));
    }
    return split.length <= LIMITS.searchWords ? split : typed;
  }

  /** Intl.Segmenter is asked first. It does not know every word, so if its parts find nothing, the index is asked. */
  async #partsOf(whole: string): Promise<WordChoice[]> {
    const { matchAll, wording } = this.#finder.text;
    const choicesOf = (all: readonly string[]): WordChoice[] => {
      const names = matchAll ? withSmallPartsJoined(all) : withoutSmallParts(all);
      const isUnsplit = names.length === 1 && lettersOf(names.join("")).length === lettersOf(whole).length;
      return isUnsplit ? [] : [...new Set(names)].map((name) => ({ name, whole }));
    };
    const parts = choicesOf(partsOf(whole, wording.synonyms));
    const willDo = parts.length > 0 ? await this.#hasHits(parts) : (await this.#directHits([{ name: whole }])) > 0;
    const held = willDo ? [] : await this.#splitter.partsOf(whole);
    return held.length > 0 ? choicesOf(held) : parts;
  }

  /** An item can have a typo too. So the rarest word is still corrected, if that gives a hit and is much the likelier. */
  async #misspeltByAnItem(choices: readonly WordChoice[]): Promise<Interpretation["corrected"][number] | undefined> {
    const words = await this.#finder.find(choices.map((choice) => this.wordOf(choice)));
    const counts = words.map(({ found }) => found.frequency.all);
    const count = Math.min(...counts);
    const rarest = words[counts.indexOf(count)]?.word;
    const wasTyped = rarest && this.#finder.text.words.words.includes(rarest);
    if (!wasTyped || count === 0 || rarest.isSynonym || !/^[a-z]+$/.test(rarest.name)) return undefined;
    const withOthers = await this.#having(choices.filter(({ name }) => name !== rarest.name));
    if (withOthers.size === 0) return undefined;
    const best = await this.#corrector.correctionOf(rarest.name, false, withOthers);
    const isLikelier = best?.fits && best.odds >= ODDS_AGAINST_AN_ITEM * count ** 2;
    return isLikelier ? [rarest.name, best.text] : undefined;
  }

  /** A typo can make Japanese split badly, so a word is first corrected as it was typed, and only then part by part. */
  async #correct(typed: readonly WordChoice[], split: readonly WordChoice[]): Promise<Attempt[]> {
    const finder = this.#finder;
    const isUnfinished = ({ name, whole }: WordChoice): boolean =>
      finder.text.isTyping && (name === typed.at(-1)?.name || (whole !== undefined && name === split.at(-1)?.name));
    const isKnown = async (choice: WordChoice): Promise<boolean> => {
      const { bestGrade } = await finder.occurrencesOf(this.wordOf(choice));
      return bestGrade === GRADE.whole || (bestGrade === GRADE.start && isUnfinished(choice));
    };
    const others: WordChoice[] = [];
    for (const choice of typed) if (await isKnown(choice)) others.push(choice);
    const attempt = async (choice: WordChoice): Promise<Attempt> => {
      const word = this.wordOf(choice);
      if (word.isSynonym || (await isKnown(choice))) return { typed: choice };
      const [occurrences, withOthers] = [await finder.occurrencesOf(word), await this.#having(others)];
      if (occurrences.documentCount(withOthers) > 0) return { typed: choice };
      const found = await this.#corrector.correctionOf(word.name, isUnfinished(choice), withOthers);
      // The mugg of "travel mugg" is inside Smuggler. Such a word is taken for a typo only if that leads to an item.
      if (!found || (occurrences.count > 0 && !found.fits)) return { typed: choice };
      const corrected = { typed: choice, correction: found.text };
      if (found.fits) others.push(...wordsOfAttempt(corrected));
      return corrected;
    };

    const attempts: Attempt[] = [];
    for (const choice of typed) {
      const parts = split.filter(({ whole }) => whole === choice.name);
      const whole = await attempt(choice);
      if (whole.correction || parts.length === 0) attempts.push(whole);
      else for (const part of parts) attempts.push(await attempt(part));
    }
    const fits = attempts.flatMap(wordsOfAttempt).length <= LIMITS.searchWords;
    return fits ? attempts : split.map((choice) => ({ typed: choice }));
  }
}

function wordsOfAttempt({ typed, correction }: Attempt): WordChoice[] {
  return correction?.split(" ").map((name) => ({ name })) ?? [typed];
}

function keyOf({ name, whole }: WordChoice): string {
  return whole === undefined ? name : `${name}\0${whole}`;
}

function distinct(choices: readonly WordChoice[]): WordChoice[] {
  return [...new Map(choices.map((choice) => [keyOf(choice), choice])).values()];
}
