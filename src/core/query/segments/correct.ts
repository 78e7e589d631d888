import { compareBytes } from "../../values/bytes.ts";
import { toHiragana, toKatakana } from "../../values/fold.ts";
import { hasUnspaced, lettersOf, withoutVu } from "../../values/words.ts";
import type { Word } from "../text/query-words.ts";
import { spellingOf, WRITTEN_FORMS } from "../text/spelling.ts";
import { editsAllowed, hasWord, type Neighbour, neighboursIn, SHORTEST_UNFINISHED } from "../text/typos.ts";
import type { DocSet } from "./snapshot.ts";
import type { WordFinder } from "./word-finder.ts";

/** No word that the index lists is longer, and neither are two of them run together. */
const LONGEST_CORRECTED = 48;
const SHORTEST_HALF = 2;
/** What comparing a word with one of the index takes, in the budget's measure. */
const COMPARISON_WORK = 20;

/**
 * What was most likely meant by a word that occurs nowhere: the fewest edits away, then one that goes with the other
 * words, then the commonest. `company` holds the documents that have those others.
 *
 * A segment's list of words still has those of deleted and hidden documents, so each candidate is counted before it is taken.
 */
export async function correctionOf(
  finder: WordFinder,
  word: Word,
  isUnfinished: boolean,
  company: DocSet,
): Promise<string | undefined> {
  const typed = withoutVu(toHiragana(lettersOf(word.name).join("")));
  const most = word.plain && typed.length <= LONGEST_CORRECTED ? editsAllowed(typed) : 0;
  if (most === 0) return undefined;
  const { segments, loader, budget } = finder.snapshot;
  const wanted = segments.flatMap((segment) => finder.text.fields.map((field) => segment.words(field)));
  await loader.load();
  const lists = wanted.map((later) => later());
  budget.work(COMPARISON_WORK * most * lists.reduce((sum, list) => sum + list.length, 0));

  const starts = isUnfinished && typed.length >= SHORTEST_UNFINISHED;
  const all = [
    ...lists.flatMap((list) => neighboursIn(list, typed, most, starts)),
    ...halvesOf(typed, lists, isUnfinished),
  ];
  const neighbours = [...new Map(all.map((each) => [`${each.text} ${each.whole}`, each])).values()];
  for (let edits = 1; edits <= most; edits++) {
    const best = await likeliest(
      finder,
      neighbours.filter((each) => each.edits === edits),
      company,
    );
    if (best) return /[ァ-ヶ]/.test(word.name) && !/[ぁ-ゖ]/.test(word.name) ? toKatakana(best) : best;
  }
  return undefined;
}

/** Two words typed as one lack a space, which is one edit. */
function halvesOf(typed: string, lists: readonly (readonly string[])[], isUnfinished: boolean): Neighbour[] {
  const isListed = (text: string, whole: boolean): boolean => lists.some((list) => hasWord(list, text, whole));
  const found: Neighbour[] = [];
  for (let cut = SHORTEST_HALF; cut <= typed.length - SHORTEST_HALF && !hasUnspaced(typed); cut++) {
    const [first, second] = [typed.slice(0, cut), typed.slice(cut)];
    for (const whole of isUnfinished ? [true, false] : [true]) {
      if (isListed(first, true) && isListed(second, whole)) found.push({ text: `${first} ${second}`, edits: 1, whole });
    }
  }
  return found;
}

async function likeliest(
  finder: WordFinder,
  neighbours: readonly Neighbour[],
  company: DocSet,
): Promise<string | undefined> {
  const wordOf = ({ text, whole }: Neighbour): Word => ({
    name: text,
    spellings: [spellingOf(text, { starts: true, ends: whole, forms: WRITTEN_FORMS })],
    plain: false,
  });
  const candidates = neighbours.map((neighbour) => ({ ...neighbour, word: wordOf(neighbour) }));
  await finder.load(candidates.map(({ word }) => word));
  const counted = candidates
    .map((each) => ({
      ...each,
      count: finder.countAmong(each.word, finder.visible()),
      fits: finder.countAmong(each.word, company) > 0,
    }))
    .filter(({ count }) => count > 0);
  counted.sort(
    (a, b) =>
      Number(b.fits) - Number(a.fits) ||
      Number(b.whole) - Number(a.whole) ||
      b.count - a.count ||
      b.text.length - a.text.length ||
      compareBytes(a.text, b.text),
  );
  return counted[0]?.text;
}
