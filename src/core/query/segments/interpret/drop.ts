import { sum } from "../../../store/units.ts";
import { isDetail, type Word } from "../../text/query-words.ts";
import type { FoundWord, WordFinder } from "../match/word-finder.ts";
import { planLengths, Score, weightOf } from "../rank/score.ts";

/** A word of the query that may be dropped. */
export interface Droppable {
  readonly typed: Word;
  /** What is searched for: itself, or its correction. */
  readonly word: Word;
  /** The word without spaces that it is a part of. */
  readonly whole?: string;
}

/** Some words that an item has, by their indexes, and the best score of such an item. */
interface Subset {
  readonly words: readonly number[];
  readonly score: number;
  readonly isInProse: boolean;
}

/** The indexes of the words that stay: those of the item with the best score. Undefined if no choice finds an item. */
export async function wordsToKeep(
  finder: WordFinder,
  choices: readonly Droppable[],
): Promise<readonly number[] | undefined> {
  const words = await finder.find(choices.map(({ word }) => word));
  const own = words.map(weightOf);
  const isMain = choices.map(({ typed, whole = "" }) => !isDetail(typed) && !/^\d/.test(whole));
  // The noun that ends a Japanese phrase outweighs all that describes it.
  const weights = choices.map(({ whole }, i) => {
    const isNoun = whole !== undefined && choices[i + 1]?.whole !== whole && isMain[i];
    return sum(own.filter((_, other) => other === i || (isNoun && choices[other]?.whole === whole)));
  });
  const subsets = await subsetsOf(finder, words, weights);
  const [best] = subsets;
  if (!best || best.isInProse || finder.text.words.isSentence) return best?.words;
  // English ends with the noun, but Japanese keywords between spaces come in any order.
  const last = isMain.lastIndexOf(true);
  const noun = /[a-z]$/.test(choices[last]?.typed.name ?? "") ? last : undefined;
  const mainWeights = weights.map((weight, i) => (isMain[i] ? weight : 0));
  return bestForName(subsets, mainWeights, noun).words;
}

/**
 * A shopper who finds no purple sofa wants other sofas, and not all that is purple, however rare that is. So the weightiest
 * words stay, unless as many can stay with the noun among them. Details weigh nothing, and only their score breaks ties.
 */
function bestForName(subsets: readonly Subset[], weights: readonly number[], noun: number | undefined): Subset {
  const weightIn = ({ words }: Subset): number => sum(words.map((i) => weights[i] as number));
  const countIn = ({ words }: Subset): number => words.filter((i) => weights[i] !== 0).length;
  const byWeight = subsets.toSorted((a, b) => weightIn(b) - weightIn(a));
  const weightiest = byWeight[0] as Subset;
  const longest = byWeight.reduce((most, each) => Math.max(most, countIn(each)), 0);
  if (noun === undefined || countIn(weightiest) < longest) return weightiest;
  return byWeight.find((each) => countIn(each) === longest && each.words.includes(noun)) ?? weightiest;
}

/** Each set of words that is all that some item has, the best score first. */
async function subsetsOf(
  finder: WordFinder,
  words: readonly FoundWord[],
  weights: readonly number[],
): Promise<Subset[]> {
  const { loader, account } = finder.corpus;
  const score = new Score(words, weights, await loader.load(planLengths(finder)), account);
  const candidates = await finder.havingAny(words.map(({ word }) => word));
  account.work(6 * candidates.capacity);
  const holders = words.map(({ found }) => found.documents);

  const best = new Map<number, Omit<Subset, "words">>();
  for (const doc of candidates.list) {
    // A set is a number, with a bit for each word.
    const set = holders.reduce((bits, holder, bit) => (holder.has(doc) ? bits + 2 ** bit : bits), 0);
    const [own, known] = [score.of(doc), best.get(set)];
    // No tie may go by the documents' order, which a merge changes.
    if (!known || own > known.score || (own === known.score && known.isInProse))
      best.set(set, { score: own, isInProse: score.isInProse(doc) });
  }
  return [...best]
    .sort(([a, ofA], [b, ofB]) => ofB.score - ofA.score || b - a)
    .map(([set, subset]) => ({ ...subset, words: [...words.keys()].filter((bit) => (set >>> bit) & 1) }));
}
