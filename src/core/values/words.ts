import { SakuinError } from "../errors.ts";
import { toHiragana } from "./fold.ts";

// Where the words of a folded text are. The classes of characters are fixed ranges and not Unicode properties, because
// the keys of stored entries follow from them and must not change with the runtime.

/** Punctuation, symbols and the space, as the contents of a character class. */
export const SEPARATORS = String.raw`\0-\/:-@\[-\x60\{-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965\u2000-\u2bff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\u3030\u303d\u30a0\u30fb\ufffd`;
/** Scripts that put no space between words: kana, kanji, Thai, Lao, Myanmar and Khmer; and emoji. */
const UNSPACED = String.raw`\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\u{1f000}-\u{3ffff}`;

const SEPARATOR = new RegExp(`[${SEPARATORS}]`, "u");
const ANY_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const UNSPACED_STRETCH = new RegExp(`[${UNSPACED}]{2,}`, "gu");

export const NO_BREAKS: ReadonlySet<number> = new Set();

/**
 * A Node.js with small ICU constructs a segmenter, and then dies at its first use with nothing to catch. Such a build
 * knows only English, unless it was given the full data at its start.
 */
export const CAN_SEGMENT: boolean = Intl.Segmenter.supportedLocalesOf("ja").length > 0;
const segmenter = new Intl.Segmenter("ja", { granularity: "word" });

export type CharacterKind = "separator" | "digit" | "letter" | "unspaced";

export interface Text {
  readonly folded: string;
  /** The offsets at which one word of an unspaced script ends and the next begins. If unknown, any may be one. */
  readonly breaks?: ReadonlySet<number>;
}

export function kindOf(character: string): CharacterKind {
  if (character >= "a" && character <= "z") return "letter";
  if (character >= "0" && character <= "9") return "digit";
  if (character === " ") return "separator";
  return SEPARATOR.test(character) ? "separator" : ANY_UNSPACED.test(character) ? "unspaced" : "letter";
}

export function hasUnspaced(text: string): boolean {
  return ANY_UNSPACED.test(text);
}

/** The characters that are no separators. */
export function lettersOf(folded: string): string[] {
  return [...folded].filter((character) => kindOf(character) !== "separator");
}

/** Takes a text whose katakana is not folded yet: ワイヤレスマウス is split well, and the same in hiragana badly. */
export function splitWords(keepingKatakana: string): Required<Text> {
  if (!hasUnspaced(keepingKatakana)) return { folded: keepingKatakana, breaks: NO_BREAKS };
  const breaks = new Set<number>();
  for (const stretch of keepingKatakana.matchAll(UNSPACED_STRETCH)) {
    for (const { index } of segment(stretch[0])) if (index > 0) breaks.add(stretch.index + index);
  }
  return { folded: toHiragana(keepingKatakana), breaks };
}

function segment(text: string): Intl.Segments {
  if (CAN_SEGMENT) return segmenter.segment(text);
  throw new SakuinError(
    "runtime.unsupported",
    "This Node.js has small ICU, so it cannot find the words of Japanese and other unspaced text. " +
      "Use a build with full ICU, such as those of nodejs.org, or install your system's nodejs-full-i18n package.",
  );
}

/** Whether a word starts or ends at this offset. One does wherever the kind of character changes, as in RTX|4090. */
export function isBoundary({ folded, breaks }: Text, at: number): boolean {
  if (at === 0 || at === folded.length || breaks?.has(at)) return true;
  const before = folded.codePointAt(at - 2) ?? 0;
  const kindAt = (offset: number): CharacterKind => kindOf(String.fromCodePoint(folded.codePointAt(offset) ?? 0));
  return kindAt(before > 0xffff ? at - 2 : at - 1) !== kindAt(at) || (!breaks && kindAt(at) === "unspaced");
}

export interface Letter {
  readonly character: string;
  readonly kind: CharacterKind;
  /** Its offset in the text. */
  readonly at: number;
}

/**
 * A text without its separators, in runs. Only a space between two letters of a spaced script ends a run, so
 * "RTX 4090" and "遊★戯★王" are one run each, and "air gear" is two. A word of a query lies within a run.
 */
export function runsOf(folded: string): Letter[][] {
  const runs: Letter[][] = [];
  let at = 0;
  let spaced = false;
  for (const character of folded) {
    const kind = kindOf(character);
    if (kind === "separator") spaced ||= character === " ";
    else {
      const run = runs.at(-1);
      const ends = spaced && kind === "letter" && run?.at(-1)?.kind === "letter";
      if (!run || ends) runs.push([{ character, kind, at }]);
      else run.push({ character, kind, at });
      spaced = false;
    }
    at += character.length;
  }
  return runs;
}

/** ヴァ as バ, and so on: the spelling in which `q` compares them. */
export function withoutVu(folded: string): string {
  return folded.replace(
    /ゔ[ぁぃぇぉゅ]?/g,
    (vu) => ({ ゔぁ: "ば", ゔぃ: "び", ゔぇ: "べ", ゔぉ: "ぼ", ゔゅ: "びゅ" })[vu] ?? "ぶ",
  );
}
