import { hasUnspaced, lettersOf, splitWords } from "../../values/words.ts";
import { wordSpans } from "./synonyms.ts";

const PARTICLES = "のをにはがとで";
/** Intl.Segmenter cuts ガンダム into ガン and ダム. Pieces of kana this short are seldom words. */
const SHORT_KANA = 2;
const LONGEST_UNIT = 4;
const KANA = [/^[ァ-ヺー]+$/, /^[ぁ-ゖー]+$/];

/** Not ほk, as an IME shows it in mid-word: nothing would be left but the k. */
export function maySplit(name: string): boolean {
  return hasUnspaced(name) && !/^[ぁ-ゖ][a-z]{1,3}$/.test(name);
}

/** The d of ほっかいd, which an IME has yet to turn into kana. No kana starts with the hdd of 外付けhdd. */
export function isUnconverted(part: string, whole: string): boolean {
  return /[ぁ-ゖー]([b-df-hj-np-tv-z]y?|[cs]h|ts)$/.exec(whole)?.[1] === part;
}

export function isParticle(name: string): boolean {
  return name.length === 1 && PARTICLES.includes(name);
}

/**
 * The words of Japanese that was typed without spaces, or none if that changes nothing. It leaves out particles and the
 * お of お茶, and joins pieces that are too short to be words, such as the 王 of 遊戯王, to the one before.
 */
export function partsOf(name: string): string[] {
  const parts: string[] = [];
  /** The piece just before this one, unless it was left out. */
  let before = "";
  let end = 0;
  for (const [from, to] of wordSpans(splitWords(name))) {
    const piece = name.slice(from, to);
    // The segmenter also cuts off the first kana of a word, as in の|ど and が|ー|でん. That is no particle.
    const startsKana = /^.[ぁぃぅぇぉっゃゅょんー]/.test(name.slice(from)) || (from === 0 && /^.[ぁ-ゖ]/.test(name));
    const isWord = !isParticle(piece) || startsKana;
    const word = isWord && from === end && belongsTo(before, piece) ? parts.pop() + piece : piece;
    if (isWord) parts.push(word);
    before = isWord ? word : "";
    end = to;
  }
  const kept = parts
    .filter((part) => !/^[ぁ-ゖー]$/.test(part))
    .map((part) => part.replace(/^[おご](?=\p{Script=Han})/u, ""));
  return kept.length === 1 && lettersOf(kept.join()).length === lettersOf(name).length ? [] : [...new Set(kept)];
}

function belongsTo(before: string, piece: string): boolean {
  // A number keeps its unit, or 2リットル would find 1リットル 12本.
  if (/^\d+$/.test(before)) return hasUnspaced(piece) && piece.length <= LONGEST_UNIT;
  if (KANA.some((kana) => kana.test(before) && kana.test(piece)))
    return Math.min(before.length, piece.length) <= SHORT_KANA;
  return /\p{Script=Han}$/u.test(before) && /^\p{Script=Han}$/u.test(piece);
}
