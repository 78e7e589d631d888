import { bisect } from "../../values/bisect.ts";

/** A word, or the start of one, that some letters may be a typo of. */
export interface Neighbour {
  readonly text: string;
  /** Less than 1 if it sounds the same. */
  readonly edits: number;
  readonly whole: boolean;
}

/** A shorter start of a word is one edit from far too much. */
const SHORTEST_UNFINISHED = 5;
/** A letter can be left out in one way, but replaced or added in as many ways as there are keys near it. */
const ODDS_OF_SLIP = 15;
const ODDS_OF_WHOLE_WORD = 4;

/** How likely these letters are to be typed for a neighbour, compared with others as many edits away. */
export function likelihoodOf(typed: string, { text, whole }: Neighbour): number {
  const sorted = (letters: string): string => [...letters].sort().join("");
  const isLostOrSwapped = text.length > typed.length || sorted(text) === sorted(typed);
  const isDoubled = [...typed.matchAll(/(.)(?=\1)/g)].some(
    ({ index }) => typed.slice(0, index) + typed.slice(index + 1) === text,
  );
  return (isLostOrSwapped || isDoubled ? ODDS_OF_SLIP : 1) * (whole ? ODDS_OF_WHOLE_WORD : 1);
}

/** How many edits may turn these letters into the word that was meant. A wrong model number is worse than none, and a kanji is a word by itself. */
export function editsAllowed(letters: string): number {
  if (/[\d\p{Script=Han}]/u.test(letters)) return 0;
  return letters.length >= 9 ? 2 : letters.length >= 4 ? 1 : 0;
}

/**
 * The words of a sorted list that are at most `most` edits from `typed`, and with `starts` their beginnings too. An edit
 * adds, removes or replaces a letter, or swaps two. Row n of the table holds the distances to a word's first n letters,
 * so words that begin alike share rows, and all that share a hopeless beginning are passed over at once.
 */
export function neighboursIn(sorted: readonly string[], typed: string, most: number, starts: boolean): Neighbour[] {
  const found: Neighbour[] = [];
  const rows = [Array.from({ length: typed.length + 1 }, (_, i) => i)];
  let previous = "";
  for (let i = 0; i < sorted.length; ) {
    const word = sorted[i] as string;
    let depth = 0;
    while (depth < rows.length - 1 && word[depth] === previous[depth]) depth++;
    rows.length = depth + 1;
    previous = word;
    let hopeless = false;
    while (depth < word.length && !hopeless) {
      const row = nextRow(rows, typed, word, ++depth);
      rows.push(row);
      const edits = row[typed.length] as number;
      if (starts && edits <= most && Math.max(depth, typed.length) >= SHORTEST_UNFINISHED)
        found.push({ text: word.slice(0, depth), edits, whole: false });
      hopeless = Math.min(...row) > most;
    }
    const edits = rows[word.length]?.[typed.length] ?? most + 1;
    if (edits <= most) found.push({ text: word, edits, whole: true });
    const beginning = word.slice(0, depth);
    const isPast = (other: string): boolean => other > beginning && !other.startsWith(beginning);
    i = hopeless ? bisect(sorted.length, (each) => isPast(sorted[each] as string)) : i + 1;
  }
  return found;
}

function nextRow(rows: readonly (readonly number[])[], typed: string, word: string, depth: number): number[] {
  const above = rows[depth - 1] as readonly number[];
  const row = [depth];
  for (let at = 1; at <= typed.length; at++) {
    const replaced = (above[at - 1] as number) + Number(typed[at - 1] !== word[depth - 1]);
    const isSwap = at > 1 && depth > 1 && typed[at - 1] === word[depth - 2] && typed[at - 2] === word[depth - 1];
    const swapped = isSwap ? (rows[depth - 2]?.[at - 2] as number) + 1 : replaced;
    row.push(Math.min(replaced, swapped, (above[at] as number) + 1, (row[at - 1] as number) + 1));
  }
  return row;
}

/** The words of a sorted list that begin with these letters, or with any from there up to `end`. */
export function wordsStarting(sorted: readonly string[], text: string, end = `${text}\uffff`): readonly string[] {
  const [from, to] = [text, end].map((edge) => bisect(sorted.length, (at) => (sorted[at] as string) >= edge));
  return sorted.slice(from, to);
}

/** Whether a sorted list has this word or, unless it must be `whole`, one that begins with it. */
export function hasWord(sorted: readonly string[], text: string, whole: boolean): boolean {
  const next = sorted[bisect(sorted.length, (i) => (sorted[i] as string) >= text)];
  return whole ? next === text : (next?.startsWith(text) ?? false);
}
