import { toHiragana } from "../values/fold.ts";
import { USUAL_KANJI } from "../values/variant-kanji.ts";

/** What Lindera says of a word. It has no reading or base form for a word that IPADIC lacks. */
export interface Token {
  readonly surface: string;
  readonly partOfSpeech: string;
  readonly reading?: string;
  readonly baseForm?: string;
}

export type Tokenize = (text: string) => readonly Token[];

/** A token of letters or digits, in NFKC, with the span of the text that it came from. */
export interface Word extends Token {
  readonly from: number;
  readonly to: number;
}

export const KANJI = /\p{Script=Han}/u;
export const JAPANESE_LETTER = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
export const NUMBER = /^\d+(?:[.,]\d+)*$/;

/** The tokenizer's time grows with the square of a run of like characters, so it gets a sentence or less at a time. */
const PIECE = /[^\n。、]{1,200}(?=[\s。、]|$)|[^\n。、]{1,200}/gu;
const CHARACTER_WITH_MARKS = /.[\p{M}ﾞﾟ]{0,4}/gsu;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** The tokenizer would split 5.5 in three, and join some symbols to the letters beside them. */
const NUMBER_OR_LETTERS = /\d+(?:[.,]\d+)*|(?:(?!\d)[\p{L}\p{N}\p{M}])+/gu;

/** The words of a text, in order. Only the pieces that `wanted` accepts are looked at. */
export function* wordsOf(tokenize: Tokenize, text: string, wanted: (piece: string) => boolean): Generator<Word> {
  for (const piece of text.matchAll(PIECE)) {
    const { normal, starts, ends } = normalize(tokenize, piece[0], piece.index);
    if (!wanted(normal)) continue;
    for (const { 0: run, index } of normal.matchAll(NUMBER_OR_LETTERS)) {
      let at = 0;
      for (const token of tokensOf(tokenize, run, /\d/.test(normal.charAt(index - 1)))) {
        const { surface, partOfSpeech, reading, baseForm } = token;
        const start = run.indexOf(surface, at);
        at = start + surface.length;
        const [from = 0, to = 0] = [starts[index + start], ends[index + at - 1]];
        yield { surface, partOfSpeech, reading, baseForm, from, to };
      }
    }
  }
}

/**
 * IPADIC was made from newspaper sentences, and takes a bare 米 for America. So a run that ends in a kanji is read as
 * the object of a verb. After a number 畳 is じょう, and any full-width digit tells IPADIC that there is one.
 */
function tokensOf(tokenize: Tokenize, run: string, followsNumber: boolean): readonly Token[] {
  if (!JAPANESE_LETTER.test(run)) return [unknown(run)];
  const after = KANJI.test(run.slice(-1)) ? "を" : "";
  const before = followsNumber ? "０" : "";
  const framed = tokenize(before + run + after);
  const inside = framed.slice(before ? 1 : 0, after ? -1 : undefined);
  return inside.map(({ surface }) => surface).join("") === run ? inside : tokenize(run);
}

export function unknown(surface: string): Token {
  return { surface, partOfSpeech: "UNK" };
}

/** A word without its kanji. Undefined if the dictionary cannot read them. */
export function kanaOf({ surface, reading }: Token): string | undefined {
  if (!KANJI.test(surface)) return surface;
  return reading && !KANJI.test(reading) && reading !== "*" ? toHiragana(reading) : undefined;
}

/** IPADIC knows neither ｺｰﾋｰ nor variant kanji such as 髙. Each unit of the result keeps the span of its source. */
function normalize(
  tokenize: Tokenize,
  piece: string,
  offset: number,
): { normal: string; starts: number[]; ends: number[] } {
  let normal = "";
  const starts: number[] = [];
  const ends: number[] = [];
  for (const { 0: character, index } of piece.matchAll(CHARACTER_WITH_MARKS)) {
    const plain = character.toWellFormed().replace(INVISIBLE, "").normalize("NFKC");
    const usual = USUAL_KANJI.get(plain);
    normal += usual && !tokenize(plain)[0]?.reading ? usual : plain;
    while (starts.length < normal.length) {
      starts.push(offset + index);
      ends.push(offset + index + character.length);
    }
  }
  return { normal, starts, ends };
}
