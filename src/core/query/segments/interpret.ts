import { hasUnspaced } from "../../values/words.ts";
import type { TextSearch } from "../compile/compiled.ts";
import type { Interpretation, WordChoice } from "../cursor.ts";
import { LIMITS } from "../limits.ts";
import { plainWord, type Word, withSynonyms } from "../text/query-words.ts";
import { partsOf } from "../text/split.ts";
import { correctionOf } from "./correct.ts";
import { sizeOf } from "./doc-sets.ts";
import type { WordFinder } from "./word-finder.ts";

// A query that finds too little is loosened, one step at a time. The steps see the words and the items that the caller
// may see, but no condition, so a facet's count is what choosing its value gives.

/** With this many hits, Japanese is not split, and no related items are added. */
export const ENOUGH_HITS = 10;

export function asTyped({ words }: TextSearch): Interpretation {
  return { words: words.words.map(({ name }) => ({ name })), corrected: [], dropped: [] };
}

/** An item that has a word as it was typed has each part of it, however well or badly it was split. */
export function wordOf(text: TextSearch, { name, whole }: WordChoice): Word {
  if (whole !== undefined) {
    const [part, unsplit] = [wordOf(text, { name }), wordOf(text, { name: whole })];
    return { ...part, spellings: [...part.spellings, ...unsplit.spellings] };
  }
  const typed = text.words.words.find((each) => each.name === name);
  if (typed) return typed;
  const [word, another] = withSynonyms(name, text.synonyms);
  return word && !another ? word : plainWord(name);
}

export class Interpreter {
  readonly #finder: WordFinder;
  readonly #words = new Map<string, Word>();

  constructor(finder: WordFinder) {
    this.#finder = finder;
  }

  /** The same choice gives the same word, so it is looked up once. */
  wordOf(choice: WordChoice): Word {
    const word = this.#words.get(keyOf(choice)) ?? wordOf(this.#finder.text, choice);
    this.#words.set(keyOf(choice), word);
    return word;
  }

  /** Splits Japanese; then, only if no item has every word, corrects words; and then drops some. */
  async interpret(): Promise<Interpretation> {
    const typed = asTyped(this.#finder.text);
    const split = await this.#splitIfFew(typed.words);
    if (this.#finder.text.matchAll || (await this.#hits(split)) > 0) return { ...typed, words: split };

    const { words, corrected } = await this.#correct(split);
    if ((await this.#hits(words)) > 0) return { words, corrected, dropped: [] };

    const kept = this.#mostWithHits(words);
    if (!kept) return { words, corrected, dropped: [] };
    // The hits are those of the query without the dropped words, in which a word that is left whole may need no splitting.
    const isIntact = ({ whole }: WordChoice): boolean =>
      whole !== undefined && words.every((each) => each.whole !== whole || kept.includes(each));
    const rest = distinct(kept.map((choice) => ({ name: (isIntact(choice) && choice.whole) || choice.name })));
    const dropped = words.filter((choice) => !kept.includes(choice)).map(({ name }) => name);
    // A word that was corrected and then dropped is named as it was typed.
    const isLost = (correction: string): boolean => correction.split(" ").every((name) => dropped.includes(name));
    const lost = corrected.filter(([, correction]) => isLost(correction));
    return {
      words: await this.#splitIfFew(rest),
      corrected: corrected.filter((each) => !lost.includes(each)),
      dropped: [
        ...new Set(
          dropped.map((name) => lost.find(([, correction]) => correction.split(" ").includes(name))?.[0] ?? name),
        ),
      ],
    };
  }

  async #hits(choices: readonly WordChoice[]): Promise<number> {
    const words = choices.map((choice) => this.wordOf(choice));
    await this.#finder.load(words);
    return sizeOf(this.#finder.having(words));
  }

  async #splitIfFew(choices: readonly WordChoice[]): Promise<readonly WordChoice[]> {
    const split = choices.flatMap((choice): WordChoice[] => {
      const parts = this.wordOf(choice).plain && hasUnspaced(choice.name) ? partsOf(choice.name) : [];
      return parts.length > 0 ? parts.map((name) => ({ name, whole: choice.name })) : [choice];
    });
    const canSplit = split.some(({ whole }) => whole !== undefined) && split.length <= LIMITS.searchWords;
    return canSplit && (await this.#hits(choices)) < ENOUGH_HITS ? split : choices;
  }

  /** A typo can make Japanese split badly, so a word is first corrected as it was typed, and only then part by part. */
  async #correct(split: readonly WordChoice[]): Promise<Pick<Interpretation, "words" | "corrected">> {
    const finder = this.#finder;
    const occurs = (choice: WordChoice): boolean => finder.countAmong(this.wordOf(choice), finder.visible()) > 0;
    const typed = asTyped(this.#finder.text).words;
    const company = finder.having(typed.filter(occurs).map((choice) => this.wordOf(choice)));
    const corrected: [string, string][] = [];
    const correct = async (choice: WordChoice, isLast: boolean): Promise<WordChoice[] | undefined> => {
      if (occurs(choice)) return undefined;
      const correction = await correctionOf(finder, this.wordOf(choice), isLast && finder.text.isTyping, company);
      if (correction) corrected.push([choice.name, correction]);
      return correction?.split(" ").map((name) => ({ name }));
    };

    const words: WordChoice[] = [];
    for (const choice of typed) {
      const parts = split.filter(({ whole }) => whole === choice.name);
      const whole = await correct(choice, choice === typed.at(-1));
      if (whole || parts.length === 0) words.push(...(whole ?? [choice]));
      else for (const part of parts) words.push(...((await correct(part, part === split.at(-1))) ?? [part]));
    }
    return words.length > LIMITS.searchWords ? { words: split, corrected: [] } : { words: distinct(words), corrected };
  }

  /**
   * The most words that some item has together; undefined if none will do. Among as many, the later words stay: in
   * English and in Japanese, the noun follows what describes it.
   */
  #mostWithHits(choices: readonly WordChoice[]): WordChoice[] | undefined {
    const finder = this.#finder;
    const byWord = choices.map((choice) => finder.occurrences(this.wordOf(choice)));
    // A set of words is a number, in which a later word is a higher bit.
    let best = { size: finder.text.words.phrases.length > 0 ? -1 : 0, set: -1 };
    for (const [place, candidates] of finder.candidates.entries()) {
      finder.snapshot.budget.work(candidates.length * (5 + choices.length));
      const [sets, sizes] = [new Uint32Array(candidates.length), new Uint8Array(candidates.length)];
      for (const [bit, found] of byWord.entries()) {
        found[place]?.best.forEach((quality, doc) => {
          if (quality === 0) return;
          (sets[doc] as number) |= 1 << bit;
          (sizes[doc] as number)++;
        });
      }
      candidates.forEach((isCandidate, doc) => {
        const [size, set] = [sizes[doc] as number, sets[doc] as number];
        if (isCandidate && (size > best.size || (size > 0 && size === best.size && set > best.set)))
          best = { size, set };
      });
    }
    return best.set < 0 ? undefined : choices.filter((_, bit) => (best.set >>> bit) & 1);
  }
}

function keyOf({ name, whole }: WordChoice): string {
  return whole === undefined ? name : `${name}\0${whole}`;
}

function distinct(choices: readonly WordChoice[]): WordChoice[] {
  return [...new Map(choices.map((choice) => [keyOf(choice), choice])).values()];
}
