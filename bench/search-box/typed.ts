import type { Product } from "../catalogue.ts";
import type { Random } from "../random.ts";

// What people type into a search box, drawn from real names. None of it uses the product's own idea of a word.

const JAPANESE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];
const SHORTEST_WORD = 5;
const KANA_DISTANCE = 0x60;

export interface Typed {
  readonly q: string;
  /** The product whose name it was drawn from. */
  readonly product: Product;
}

export interface Typo extends Typed {
  readonly word: string;
}

/** Makes something of random products' names, among those of which anything can be made. */
function draw<T extends { q: string }>(
  products: readonly Product[],
  random: Random,
  size: number,
  isUsable: (name: string) => boolean,
  make: (name: string) => T,
): (T & Typed)[] {
  const usable = products.filter((product) => isUsable(nameOf(product)));
  return Array.from({ length: usable.length > 0 ? size : 0 }, () => {
    const product = random.pick(usable);
    return { ...make(nameOf(product)), product };
  });
}

/** A word of five or more Latin letters, with one letter added, lost or replaced, or two swapped. */
export function drawTypos(products: readonly Product[], random: Random, size: number): Typo[] {
  return drawMistyped(products, random, size, SHORTEST_WORD, (word) => word);
}

/** The same in the first five or more letters of a longer word, which is still being typed. */
export function drawUnfinishedTypos(products: readonly Product[], random: Random, size: number): Typo[] {
  const cut = (word: string): string => word.slice(0, random.integer(SHORTEST_WORD, word.length - 1));
  return drawMistyped(products, random, size, SHORTEST_WORD + 1, cut);
}

function drawMistyped(
  products: readonly Product[],
  random: Random,
  size: number,
  shortest: number,
  cut: (word: string) => string,
): Typo[] {
  const wordsIn = (name: string): string[] => longWordsOf(name).filter(({ length }) => length >= shortest);
  const mistype = (word: string): string => {
    const at = random.integer(0, word.length);
    const [before, here, after] = [word.slice(0, at), word.charAt(at), word.slice(at + 1)];
    const letter = random.pick(ALPHABET);
    const typo = random.pick([
      before + letter + here + after,
      before + after,
      here ? before + letter + after : word,
      before + after.charAt(0) + here + after.slice(1),
    ]);
    return typo === word ? mistype(word) : typo;
  };
  const make = (name: string): { q: string; word: string } => {
    const word = random.pick(wordsIn(name));
    return { q: mistype(cut(word)), word };
  };
  return draw(products, random, size, (name) => wordsIn(name).length > 0, make);
}

export function longWordsOf(name: string): string[] {
  return name.toLowerCase().match(/(?<![\p{Script=Latin}\d])[a-z]{5,}(?![\p{Script=Latin}\d])/gu) ?? [];
}

/** Japanese titles that `respell` changes. */
export function drawTitles(
  products: readonly Product[],
  random: Random,
  size: number,
  respell: (title: string) => string,
): Typed[] {
  const isUsable = (name: string): boolean => JAPANESE.test(name) && respell(name) !== name;
  return draw(products, random, size, isUsable, (name) => ({ q: respell(name) }));
}

/** Without punctuation, and with spaces only between two letters that are not Japanese. */
export function withoutSeparators(title: string): string {
  const isSpaced = (character: string): boolean => /(?!ー)\p{L}/u.test(character) && !JAPANESE.test(character);
  return title
    .replace(/[\p{P}\p{S}]/gu, "")
    .replace(/\s+/g, (spaces, at, text) =>
      isSpaced(text.charAt(at - 1)) && isSpaced(text.charAt(at + spaces.length)) ? " " : "",
    );
}

export function inOtherKana(title: string): string {
  return title.replace(/[ぁ-ゖァ-ヶ]/g, (kana) =>
    String.fromCharCode(kana.charCodeAt(0) + (kana < "ァ" ? KANA_DISTANCE : -KANA_DISTANCE)),
  );
}

export function nameOf({ row }: Product): string {
  return row.name?.S?.normalize("NFKC") ?? "";
}
