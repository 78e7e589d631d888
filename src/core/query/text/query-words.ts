import { fold, foldKeepingKatakana, toHiragana } from "../../values/fold.ts";
import { hasUnspaced, lettersOf, splitWords, withoutVu } from "../../values/words.ts";
import { type Spelling, spellingOf, spellingsOf, WRITTEN_FORMS } from "./spelling.ts";
import { type Synonyms, synonymsIn } from "./synonyms.ts";
import type { Typed } from "./syntax.ts";

/** A word or phrase of a query. An item has it if one of its texts has any of the spellings. */
export interface Word {
  /** As the answer shows it: folded, but with its katakana. */
  readonly name: string;
  readonly spellings: readonly Spelling[];
  /** Whether it is a plain word, which may be split or corrected. */
  readonly plain: boolean;
}

export interface QueryWords {
  /** In the order typed. Some may be corrected or dropped, if no item has them all. */
  readonly words: readonly Word[];
  /** Every hit has all of these. */
  readonly phrases: readonly Word[];
  readonly excluded: readonly Word[];
}

export function wordsOf(typed: Typed, synonyms: Synonyms): QueryWords {
  return {
    words: distinct(typed.plain.flatMap((text) => withSynonyms(foldKeepingKatakana(text), synonyms))),
    phrases: distinct(typed.phrases.map(phraseOf)),
    excluded: distinct(typed.excluded.map(exclusionOf)),
  };
}

export function plainWord(name: string): Word {
  // One or two Latin letters are inside nearly every text, and the L of "hoodie L" is a size.
  const starts = /^[a-z]{1,2}$/.test(lettersOf(name).join(""));
  return { name, spellings: spellingsOf(toHiragana(name), { starts }), plain: true };
}

function phraseOf(text: string): Word {
  const name = foldKeepingKatakana(text);
  const letters = lettersOf(name);
  // Quotes around Japanese ask for just these characters, wherever a dictionary would put the edges of words.
  const options = {
    starts: !hasUnspaced(letters[0] ?? ""),
    ends: !hasUnspaced(letters.at(-1) ?? ""),
    forms: WRITTEN_FORMS,
  };
  const typed = toHiragana(name);
  const respelled = typed === withoutVu(typed) ? [] : [spellingOf(withoutVu(typed), { ...options, kind: "same" })];
  return { name, spellings: [spellingOf(typed, options), ...respelled], plain: false };
}

/** A reading never removes a match, so it plays no part here. */
function exclusionOf(text: string): Word {
  const spellings = spellingsOf(fold(text), { starts: true, ends: true, forms: WRITTEN_FORMS });
  return { name: foldKeepingKatakana(text), spellings, plain: false };
}

/**
 * The words of a folded text. Each word of a synonym is also met by the other members of its group, so a synonym only
 * adds matches: "wireless mouse" still finds a wireless optical mouse.
 */
export function withSynonyms(name: string, synonyms: Synonyms): Word[] {
  const plainWords = (text: string): Word[] =>
    text
      .split(" ")
      .filter((word) => lettersOf(word).length > 0)
      .map(plainWord);
  const words: Word[] = [];
  let end = 0;
  for (const { from, to, spellings } of synonymsIn(splitWords(name), synonyms)) {
    const own = plainWords(name.slice(from, to)).map((word) => ({
      ...word,
      spellings: [...word.spellings, ...spellings],
      plain: false,
    }));
    words.push(...plainWords(name.slice(end, from)), ...own);
    end = to;
  }
  return [...words, ...plainWords(name.slice(end))];
}

/** Punctuation around a word changes nothing that it matches, so "e! e# e$" is one word. */
function distinct(words: readonly Word[]): Word[] {
  const keyOf = ({ spellings: [typed] }: Word): string =>
    typed?.letters.map((letter, place) => (place > 0 && typed.gaps[place] ? ` ${letter}` : letter)).join("") ?? "";
  const keys = words.map(keyOf);
  return words.filter((_, place) => keys.indexOf(keys[place] ?? "") === place);
}
