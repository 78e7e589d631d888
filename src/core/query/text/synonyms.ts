import { fold, toHiragana } from "../../values/fold.ts";
import { getOrInsert } from "../../values/maps.ts";
import { kindOf, type Text } from "../../values/words.ts";
import { type Spelling, spellingOf, spellingsOf } from "./spelling.ts";

export type Synonyms = readonly (readonly string[])[];

export const NO_SYNONYMS: Synonyms = [];

/** A part of a query that is a synonym, and how the members of its groups can stand in a text. */
export interface SynonymUse {
  readonly from: number;
  readonly to: number;
  readonly spellings: readonly Spelling[];
}

/** A synonym has at most 64 characters, and its plural a few more. */
const LONGEST_SYNONYM = 70;

/** Fewer letters start too many words, and more groups than this would take too many look-ups. */
const SHORTEST_START = 3;
const MOST_GROUPS = 3;

const prepared = new WeakMap<Synonyms, Map<string, Set<readonly Spelling[]>>>();

/** In order. Where two overlap, the longer is taken. */
export function synonymsIn(query: Text, synonyms: Synonyms): SynonymUse[] {
  if (synonyms.length === 0) return [];
  const words = wordSpans(query);
  const found = words.flatMap(([from], first) =>
    words.slice(first).flatMap(([, to]): SynonymUse[] => {
      const spellings = to - from <= LONGEST_SYNONYM ? synonymsOf(query.folded.slice(from, to), synonyms) : [];
      return spellings.length > 0 ? [{ from, to, spellings }] : [];
    }),
  );
  const uses: SynonymUse[] = [];
  for (const use of found.toSorted((a, b) => b.to - b.from - (a.to - a.from))) {
    if (!uses.some(({ from, to }) => from < use.to && use.from < to)) uses.push(use);
  }
  return uses.sort((a, b) => a.from - b.from);
}

/** How the members of this word's groups can stand in a text. */
export function synonymsOf(name: string, synonyms: Synonyms): Spelling[] {
  const key = keyOf(spellingOf(toHiragana(name)), isSpace);
  return [...(getOrInsert(prepared, synonyms, groupsByKey).get(key) ?? [])].flat();
}

/** The synonyms of the single words that start with these letters, if those are few. */
export function synonymsStarting(name: string, synonyms: Synonyms): Spelling[] {
  const start = toHiragana(name);
  if (start.length < SHORTEST_START || synonyms.length === 0) return [];
  const isStarted = ({ letters, separators }: Spelling): boolean =>
    !separators.some(isSpace) && letters.join("").startsWith(start);
  const groups = [...getOrInsert(prepared, synonyms, groupsByKey)].flatMap(([key, own]) =>
    key.startsWith(start) ? [...own] : [],
  );
  const started = [...new Set(groups)].filter((spellings) => spellings.some(isStarted));
  return started.length <= MOST_GROUPS ? started.flat().filter((each) => !isStarted(each)) : [];
}

/** Where each word of a text is. One ends wherever the kind of character changes, as in RTX|4090. */
export function wordSpans({ folded, breaks }: Text): [from: number, to: number][] {
  const spans: [number, number][] = [];
  let before = "separator";
  for (const { 0: character, index } of folded.matchAll(/./gsu)) {
    const kind = kindOf(character);
    const last = spans.at(-1);
    if (last && kind !== "separator" && kind === before && !breaks.has(index)) last[1] += character.length;
    else if (kind !== "separator") spans.push([index, index + character.length]);
    before = kind;
  }
  return spans;
}

/** The spellings of each group, under each way in which one of its members can be typed. */
function groupsByKey(synonyms: Synonyms): Map<string, Set<readonly Spelling[]>> {
  const groups = new Map<string, Set<readonly Spelling[]>>();
  for (const group of synonyms) {
    const spellings = group.flatMap((member) =>
      spellingsOf(fold(member), { starts: true, ends: true, kind: "indirect" }),
    );
    for (const key of spellings.flatMap((each) => [
      keyOf(each, () => false),
      keyOf(each, isSpace),
      keyOf(each, Boolean),
    ])) {
      groups.set(key, (groups.get(key) ?? new Set()).add(spellings));
    }
  }
  return groups;
}

/** The letters, with a space for each separator between two spaced letters that `parts` them. */
function keyOf({ letters, separators }: Spelling, parts: (separator: string) => boolean): string {
  const isSpaced = (i: number): boolean => kindOf(letters[i] ?? " ") === "letter";
  return letters
    .map((letter, i) => (isSpaced(i - 1) && isSpaced(i) && parts(separators[i] ?? "") ? ` ${letter}` : letter))
    .join("");
}

function isSpace(separator: string): boolean {
  return separator.includes(" ");
}
