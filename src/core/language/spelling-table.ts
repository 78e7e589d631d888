import { SakuinError } from "../errors.ts";
import { toHiragana } from "../values/fold.ts";
import { groupBy } from "../values/maps.ts";
import { KANJI, type Tokenize } from "./tokens.ts";

// Derives, from Sudachi's groups of synonyms, the other ways to write each word. Mere synonyms are left out.

/** The other spellings of a word, by its `keyOf` or `unitKeyOf`. */
export type SpellingTable = ReadonlyMap<string, readonly string[]>;

/** One headword, under the names that the package gives its columns. */
interface Entry {
  readonly midashi: string;
  /** 0 is usual. 1 marks a word that has other meanings too, and 2 a word that was withdrawn. */
  readonly expandControl: 0 | 1 | 2;
  /** Entries of a group that share this are one word. */
  readonly vocabularyNumber?: number;
  /** Among others, 旧称 for a former name and 別称 for a nickname. */
  readonly gokeiSyubetsu: string;
  /** 代表語形 unless it is a short form. 略語・略称/アルファベット marks initials, such as PC. */
  readonly ryakusyou: string;
  /** 代表表記 starts a form of the word. The entries after it spell the same form in other ways. */
  readonly hyoukiYure: string;
  /** Subjects, such as 色 for colours and 単位 for units. */
  readonly bunya: readonly string[];
}

/** One meaning of a headword. */
interface Sense {
  readonly entry: Entry;
  /** The spellings that are said as it is said. */
  readonly form: readonly Entry[];
  /** Those, and its short, long and translated forms. */
  readonly word: readonly Entry[];
}

const MAX_SPELLINGS = 6;
/** Sudachi lacks kg, g and cm, so the symbols and names of these come from Unicode's data in Intl. */
const UNITS = ["gram", "kilogram", "millimeter", "centimeter", "meter", "milliliter", "liter"];
/** One or two Latin letters or hiragana may be almost anything. */
const TOO_SHORT = /^(?:[ -~]{0,2}|\p{Script=Hiragana}{1,2})$/u;

export function keyOf(word: string): string {
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** For a word that follows a number. */
export function unitKeyOf(word: string): string {
  return `#${keyOf(word)}`;
}

export function deriveSpellings(groups: readonly { items: readonly Entry[] }[], tokenize: Tokenize): SpellingTable {
  const every = groups.flatMap(({ items }) => sensesIn(items, tokenize));
  const senses = groupBy(every, ({ entry }) => keyOf(entry.midashi));
  const hasOneSense = ({ midashi }: Entry): boolean => senses.get(keyOf(midashi))?.length === 1;

  const table = new Map<string, string[]>();
  for (const [key, all] of senses) {
    if (TOO_SHORT.test(key) || /^\d+$/.test(key)) continue;
    const others = distinct(key, spellingsFor(all, hasOneSense));
    // A word with no other spelling is listed too if it is in katakana, to split compounds by.
    if (others.length > 0 || /^[ァ-ー]+$/.test(key)) table.set(key, others.slice(0, MAX_SPELLINGS));
  }
  const isUnit = (word: string): boolean =>
    senses.get(word)?.some(({ entry }) => entry.bunya.includes("単位")) ?? false;
  for (const [word, other] of unitSpellings(isUnit))
    table.set(unitKeyOf(word), [...(table.get(unitKeyOf(word)) ?? []), other]);
  return table;
}

function sensesIn(items: readonly Entry[], tokenize: Tokenize): Sense[] {
  const entries = items.filter(
    ({ expandControl, gokeiSyubetsu }) => expandControl !== 2 && !["旧称", "別称"].includes(gokeiSyubetsu),
  );
  // ホワイト and 白 are two words to Sudachi, but one colour to a shop.
  if (entries.some(isColour)) {
    const all = [...entries, ...entries.flatMap((entry) => adjectiveOf(entry, tokenize))];
    return all.map((entry) => ({ entry, form: all, word: all }));
  }
  const forms: Entry[][] = [];
  for (const entry of entries) {
    const last = forms.at(-1);
    if (last?.[0] && entry.hyoukiYure !== "代表表記" && isSameWord(entry, last[0])) last.push(entry);
    else forms.push([entry]);
  }
  return forms.flatMap((form) =>
    form.map((entry) => ({ entry, form, word: entries.filter((other) => isSameWord(entry, other)) })),
  );
}

function isSameWord(a: Entry, b: Entry): boolean {
  return a === b || (typeof a.vocabularyNumber === "number" && a.vocabularyNumber === b.vocabularyNumber);
}

function isColour({ bunya }: Entry): boolean {
  return bunya.includes("色");
}

/** 白い for 白, if IPADIC has such an adjective. */
function adjectiveOf(entry: Entry, tokenize: Tokenize): Entry[] {
  const midashi = `${entry.midashi}い`;
  const [first] = KANJI.test(midashi) ? tokenize(midashi) : [];
  return first?.surface === midashi && first.partOfSpeech === "形容詞" ? [{ ...entry, midashi }] : [];
}

function spellingsFor(senses: readonly Sense[], hasOneSense: (entry: Entry) => boolean): string[] {
  const colour = senses.find(({ entry }) => isColour(entry));
  if (colour) return colour.word.map(({ midashi }) => midashi);

  const usual = senses.filter(({ entry }) => entry.expandControl === 0);
  const [only] = usual;
  if (!only || usual.length > 1) return sharedSpellings(only ? usual : senses);
  const isClear = (other: Entry): boolean =>
    ["代表語形", "略語・略称/アルファベット"].includes(other.ryakusyou) ||
    other.expandControl === 0 ||
    (hasOneSense(other) && other.midashi.length > 2);
  // The shortest come first, because people type those.
  const otherForms = only.word.filter(isClear).sort((a, b) => a.midashi.length - b.midashi.length);
  return [...only.form, ...otherForms].map(({ midashi }) => midashi);
}

/** For a word of several meanings, only the spellings that hold for each, and a brand's: ライト is not "right". */
function sharedSpellings(senses: readonly Sense[]): string[] {
  const isShared = (key: string): boolean =>
    senses.every(({ form }) => form.some((each) => keyOf(each.midashi) === key));
  return senses
    .flatMap(({ form }) => form)
    .filter(({ midashi, bunya }) => bunya.includes("企業名") || isShared(keyOf(midashi)))
    .map(({ midashi }) => midashi);
}

/** Pairs such as kg and キログラム, and kg and キロ, each way round. */
function unitSpellings(isUnit: (word: string) => boolean): [string, string][] {
  if (Intl.NumberFormat.supportedLocalesOf("ja").length === 0) {
    const fix = "Use a build from nodejs.org, or install nodejs-full-i18n.";
    throw new SakuinError("runtime.unsupported", `"language: ja" needs a Node.js with full ICU. ${fix}`);
  }
  return UNITS.flatMap((unit) => {
    const [symbol = "", name = ""] = (["short", "long"] as const).map((unitDisplay) => {
      const parts = new Intl.NumberFormat("ja", { style: "unit", unit, unitDisplay }).formatToParts(1);
      return parts.find(({ type }) => type === "unit")?.value;
    });
    const shortNames = [...name].map((_, length) => name.slice(0, length)).filter(isUnit);
    return [...shortNames, name].flatMap((each): [string, string][] => [
      [symbol.toLowerCase(), each],
      [each, symbol.toLowerCase()],
    ]);
  });
}

/**
 * Leaves out repeats, full names such as カシオ計算機, and the word's own beginnings: a search for チョコ finds
 * チョコレート as it is.
 */
function distinct(key: string, spellings: readonly string[]): string[] {
  const word = toHiragana(key);
  const seen = new Set<string>();
  return spellings.filter((spelling) => {
    const folded = toHiragana(keyOf(spelling));
    const isFullName = folded.startsWith(word) && folded.length > word.length + 2;
    return !word.startsWith(folded) && !isFullName && !seen.has(folded) && seen.add(folded);
  });
}
