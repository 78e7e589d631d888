import { toKana, toRomaji } from "wanakana";
import { withoutVu } from "../../values/words.ts";
import { type Spelling, type SpellingOptions, spellingOf, spellingsOf } from "./spelling.ts";
import { isParticle } from "./split.ts";

// What `language: ja` adds to a word of a query. The readings that these find were stored when the item was written.

const NUMERALS = "〇一二三四五六七八九";
const KANA_ONLY = /^[ぁ-ゖー]+$/;
/** Fewer kana than this start too many words, and many an English word reads as so few. */
const SURE_KANA = 3;
const SHORT_VOWEL = /(?<![ou])[ou](?![ou])/g;
const MOST_VOWELS = 4;

export function japaneseSpellingsOf(folded: string): Spelling[] {
  return [
    ...fromRomaji(folded),
    ...withLongVowels(folded),
    ...inRomaji(folded),
    ...halfConverted(folded),
    ...withOtherNumerals(folded),
    ...withoutAffix(folded),
  ];
}

/** The kana of a word in romaji. In books ん is n, or m before b and p, and っち is tchi. At a keyboard ん is nn. */
export function kanaOfRomaji(folded: string): string[] {
  if (!/^[a-z][a-z'-]{2,}$/.test(folded)) return [];
  const inBooks = folded.replace(/m(?=[bmp])/g, "n").replaceAll("tch", "cch");
  // A doubled vowel may stand for ー, as in koohii.
  const ways = [inBooks, inBooks.replace(/([aiueo])\1/g, "$1-"), folded.replaceAll("nn", "n'")];
  return [...new Set(ways.map((romaji) => withoutVu(toKana(romaji))))];
}

/** The "no" of "shingeki no kyojin". */
export function isParticleInRomaji(name: string): boolean {
  return name === "wa" || isParticle(toKana(name));
}

function fromRomaji(folded: string): Spelling[] {
  return kanaOfRomaji(folded).flatMap((kana) =>
    KANA_ONLY.test(kana)
      ? spellingsOf(kana, { kind: "indirect", starts: true, ends: kana.length < SURE_KANA })
      : halfConverted(kana, { starts: true }).filter(({ letters }) => letters.length >= SURE_KANA),
  );
}

/** Romaji leaves out the length of o and u. One of them is tried long, or all: toshiba is とうしば. */
function withLongVowels(folded: string): Spelling[] {
  const places = [...folded.matchAll(SHORT_VOWEL)].map(({ index }) => index + 1);
  if (places.length === 0 || places.length > MOST_VOWELS) return [];
  const ways = [
    folded.replace(SHORT_VOWEL, "$&u"),
    ...places.map((at) => `${folded.slice(0, at)}u${folded.slice(at)}`),
  ];
  return [...new Set(ways.flatMap(kanaOfRomaji))]
    .filter((kana) => KANA_ONLY.test(kana) && kana.length >= SURE_KANA)
    .map((kana) => spellingOf(kana, { kind: "indirect", starts: true, ends: true }));
}

/** A name in Latin letters seldom marks its long vowels: とうしば is TOSHIBA. */
function inRomaji(folded: string): Spelling[] {
  if (!KANA_ONLY.test(folded) || folded.length < SURE_KANA) return [];
  const romaji = toRomaji(folded.replaceAll("ー", "")).replaceAll("'", "");
  return [...new Set([romaji, romaji.replace(/(?<=o)[ou]|(?<=u)u/g, "")])]
    .filter((each) => /^[a-z]{4,}$/.test(each))
    .map((each) => spellingOf(each, { kind: "indirect", starts: true, ends: true }));
}

/** An IME shows みそしr until the vowel is typed. That stands for みそしら, みそしり and so on. */
function halfConverted(folded: string, options: SpellingOptions = {}): Spelling[] {
  const [, kana, consonants = ""] = /^([ぁ-ゖー]+)([b-df-hj-np-tv-z]{1,3})$/.exec(folded) ?? [];
  if (!kana) return [];
  // A doubled consonant is っ, and ch is ち.
  const next = [..."aiueo", `${consonants.at(-1)}a`, "hi"].map((keys) => toKana(consonants + keys));
  const firsts = next.filter((each) => KANA_ONLY.test(each)).map((each) => withoutVu(each).charAt(0));
  return [...new Set(firsts)].map((first) => spellingOf(kana + first, { ...options, kind: "indirect" }));
}

/** 単三 and 単3. */
function withOtherNumerals(folded: string): Spelling[] {
  if (folded.length < 2 || !/\p{Script=Han}/u.test(folded)) return [];
  const other = folded.replace(
    /(?<![\d〇一二三四五六七八九十])[\d〇一二三四五六七八九](?![\d〇一二三四五六七八九十])/g,
    (numeral) => (NUMERALS.includes(numeral) ? `${NUMERALS.indexOf(numeral)}` : NUMERALS.charAt(Number(numeral))),
  );
  return other === folded ? [] : [spellingOf(other, { kind: "indirect", starts: true })];
}

/** A name says 丸皿 for 丸い皿, 犬 for 犬用, and 箸 for おはし. */
function withoutAffix(folded: string): Spelling[] {
  const [, stem] =
    /^(\p{Script=Han})い$/u.exec(folded) ?? /^(.+)(?:用|向け)$/u.exec(folded) ?? /^お([ぁ-ん]{2,})$/.exec(folded) ?? [];
  return stem ? [spellingOf(stem, { kind: "indirect", starts: true, ends: !folded.endsWith("い") })] : [];
}
