import type { SpellingTable } from "./spelling-table.ts";
import { unknown, type Word } from "./tokens.ts";

const KATAKANA_WORD = /^[ァ-ヶー]{5,32}$/;
const CANNOT_START = /^[ァィゥェォッャュョヮンー]/;
/** A shorter word turns up inside others by chance, so it counts only beside another known word. */
const SURE_LENGTH = 5;

/** IPADIC takes a run of katakana that it does not know, such as スマートフォンケース, for one word. This finds its parts. */
export function splitCompound(table: SpellingTable, word: Word): Word[] {
  if (word.reading !== undefined || !KATAKANA_WORD.test(word.surface)) return [word];
  // If normalizing changed the length, as for ﾊﾞｯｸﾞ, each part stands for the whole.
  const isAligned = word.to - word.from === word.surface.length;
  let at = word.from;
  return partsOf(table, word.surface).map((part) => {
    at += part.length;
    return { ...unknown(part), from: isAligned ? at - part.length : word.from, to: isAligned ? at : word.to };
  });
}

/** Cuts where the most letters fall in known words, and then cuts each side again. */
function partsOf(table: SpellingTable, text: string): string[] {
  if (table.has(text)) return [text];
  const known = (part: string): number => (table.has(part) ? part.length : 0);
  let best = { cut: 0, letters: SURE_LENGTH - 1 };
  for (let cut = 2; cut <= text.length - 2; cut++) {
    const letters = known(text.slice(0, cut)) + known(text.slice(cut));
    if (letters > best.letters && !CANNOT_START.test(text.slice(cut))) best = { cut, letters };
  }
  return best.cut ? [text.slice(0, best.cut), text.slice(best.cut)].flatMap((part) => partsOf(table, part)) : [text];
}
