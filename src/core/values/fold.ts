import deburr from "lodash.deburr";
import { USUAL_KANJI } from "./variant-kanji.ts";

// Folding removes the differences that a person searching does not mean. Voicing marks stay: パン is not バン.

const KATAKANA_TO_HIRAGANA = -0x60;
const PLAIN_ASCII = /^[ -_a-~]*$/;
/** Plain ASCII with common kana and kanji. In such a text, only capital letters and variant kanji change. */
const PLAIN_JAPANESE = /^[ -_a-~、。ぁ-ゔァ-ヴ・ー々\u4e00-\u9fff]*$/;
const INVISIBLE = /(?!\p{White_Space})[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;
/** Normalizing Hangul's stand-alone letters would join ㅋ and ㅠ into the syllable 큐. */
const NORMALIZED = /[^\u3131-\u318e\uffa1-\uffdc]+/g;
/** Normalizing sorts a run of marks in quadratic time. No script needs nearly this many, and the rest are ignored. */
const ENDLESS_MARKS = /([\p{M}゛゜ﾞﾟ]{100})[\p{M}゛゜ﾞﾟ]+/gu;
const JOINS_THE_CHARACTER_BEFORE = /[\p{M}\u1160-\u11ff゛゜ﾞﾟ]/u;
const VARIANT_KANJI = new RegExp(`[${[...USUAL_KANJI.keys()].join("")}]`, "gu");

export function fold(text: string): string {
  return toHiragana(foldKeepingKatakana(text));
}

/** All of folding but its last step, which keeps every offset. Japanese is split into words better before that step. */
export function foldKeepingKatakana(text: string): string {
  return foldCharacters(text).replace(/ {2,}/g, " ").trim();
}

/** Leaves the number of spaces as it is, so that the parts of a text can be folded one by one. */
export function foldCharacters(text: string): string {
  if (PLAIN_ASCII.test(text)) return text.toLowerCase();
  if (PLAIN_JAPANESE.test(text)) return withUsualKanji(text.toLowerCase());
  // Case is folded on both sides of NFKD: before, because ᾳ has a mark that becomes a letter, and after, for the likes of ㎒.
  const decomposed = foldCase(text.toWellFormed())
    .replace(INVISIBLE, "")
    .replace(ENDLESS_MARKS, "$1")
    // NFKD would put a space before each of these marks, and make two apostrophes of ″.
    .replace(/[´゛゜″]/g, (mark) => ({ ゛: "\u3099", ゜: "\u309a", "″": '"' })[mark] ?? "'")
    .replace(NORMALIZED, (part) => part.normalize("NFKD"));
  const folded = foldCase(decomposed)
    .replace(/(?<=\p{Script=Latin})\p{M}+/gu, (marks) => marks.replace(/[\u0300-\u036f]/g, ""))
    .replace(/[\u00e0-\u017f]/g, (letter) => deburr(letter).toLowerCase())
    .replace(/[`‘’‚‛′‵ʹʻʼʽ‹›]/g, "'")
    .replace(/(?!')\p{Quotation_Mark}/gu, '"')
    .replace(/[〜〰∼⁓]/g, "~")
    .replace(/\p{Dash}/gu, "-")
    .replace(/\p{White_Space}/gu, " ")
    .replace(/[ヶゖヵゕ]/g, (small) => ("ヶゖ".includes(small) ? "ケ" : "カ"));
  return withUsualKanji(folded).normalize("NFC");
}

function withUsualKanji(text: string): string {
  return text.replace(VARIANT_KANJI, (kanji) => USUAL_KANJI.get(kanji) ?? kanji);
}

/** Whether folding makes one character of several, as it makes が of ｶﾞ. */
export function joinsCharacters(text: string): boolean {
  if (!JOINS_THE_CHARACTER_BEFORE.test(text)) return false;
  const characters = [...text];
  const folded = new Map([...new Set(characters)].map((character) => [character, foldCharacters(character)]));
  return foldCharacters(text) !== characters.map((character) => folded.get(character)).join("");
}

/** Going through upper case makes ss of ß and i of ı. Lower-casing picks ς at a word's end, where a part of it has σ. */
export function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
}

/** Tuer for Tür, as German is written where there are no umlauts. */
export function spellOutUmlauts(text: string): string {
  return text.replace(/[äöü]|[aou]\u0308/giu, (umlaut) => `${umlaut.normalize("NFD").charAt(0)}e`);
}

export function toHiragana(text: string): string {
  return text.replace(/[ァ-ヶヽヾ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + KATAKANA_TO_HIRAGANA));
}

export function toKatakana(text: string): string {
  return text.replace(/[ぁ-ゖゝゞ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - KATAKANA_TO_HIRAGANA));
}
