import { romajiOfKana } from "./japanese.ts";
import { hasWord, type Neighbour, wordsStarting } from "./typos.ts";

/** ー, and the vowel that only lengthens the one before, as in しょう. */
const LENGTH =
  /ー|(?<=[うくぐすずつづぬふぶぷむゆゅるおこごそぞとどのほぼぽもよょろ])う|(?<=[おこごそぞとどのほぼぽもよょろ])お/g;
const SMALL = /[ぁぃぅぇぉゃゅょゎ]/g;

const FEWEST_CONSONANTS = 3;
/** Less sure than the same sound in kana, and surer than any other letter. */
const EDITS_OF_LOANWORD = 0.5;
/** A word's first letter in romaji, and then the others with which its original may start. */
const INITIALS = ["kcq", "sct", "rl", "bv", "fp", "aiu", "ie", "ea", "oa", "uw"];

/**
 * The words of a sorted list that differ from these kana only in long vowels, which romaji leaves out: shoyu is しょうゆ.
 * With `anyVoicing`, also in voicing marks, っ and the size of kana, which are the usual slips: ベット is ベッド.
 */
export function soundAlikesIn(sorted: readonly string[], kana: string, options: { anyVoicing: boolean }): Neighbour[] {
  const soundOf = (word: string): string => (options.anyVoicing ? unvoiced(word) : word).replace(LENGTH, "");
  const sound = soundOf(kana);
  // The voiced forms of a kana come straight after it.
  return wordsStarting(sorted, sound.charAt(0), String.fromCharCode(sound.charCodeAt(0) + 3))
    .filter((word) => Math.abs(word.length - kana.length) <= 3 && word !== kana && soundOf(word) === sound)
    .map((text) => ({ text, edits: 0, whole: true }));
}

/** はし for おはし, if a sorted list has it. This is a correction and no spelling, because おはら is not はら. */
export function withoutHonorificIn(sorted: readonly string[], kana: string): Neighbour[] {
  const text = kana.slice(1);
  return kana.startsWith("お") && hasWord(sorted, text, true) ? [{ text, edits: 1, whole: true }] : [];
}

/** The words in Latin letters that these kana may be the Japanese for, as ダイソン is for Dyson. */
export function loanwordsIn(sorted: readonly string[], kana: string): Neighbour[] {
  const romaji = romajiOfKana(kana.replaceAll("ー", ""));
  const consonants = consonantsOf(romaji);
  if (consonants.length < FEWEST_CONSONANTS) return [];
  return [...(INITIALS.find((group) => group.startsWith(romaji.charAt(0))) ?? romaji.charAt(0))]
    .flatMap((initial) => wordsStarting(sorted, initial))
    .filter((word) => Math.abs(word.length - romaji.length) <= 3 && consonantsOf(word) === consonants)
    .map((text) => ({ text, edits: EDITS_OF_LOANWORD, whole: true }));
}

/** As Japanese hears them. It adds vowels and changes them, so those tell little. */
function consonantsOf(latin: string): string {
  return latin
    .replace(/r(?![aiueoy])/g, "")
    .replace(/t?ch|ts/g, "t")
    .replace(/th|z|c(?=[eiy])/g, "s")
    .replace(/ph|[cqlvx]/g, (letters) => ({ ph: "f", l: "r", v: "b", x: "ks" })[letters] ?? "k")
    .replace(/(.)\1/g, "$1")
    .replace(/[aiueoywh']/g, "");
}

function unvoiced(kana: string): string {
  return kana
    .normalize("NFD")
    .replace(/[\u3099\u309a]|っ/g, "")
    .replace(SMALL, (small) => String.fromCharCode(small.charCodeAt(0) + 1));
}
