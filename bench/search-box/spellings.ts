import { parseSearch } from "../../src/core/query/parse/from-parameters.ts";
import { type Catalogue, type Product, productOf } from "../catalogue.ts";
import { Random } from "../random.ts";
import type { Rig } from "../rig.ts";
import { type Spread, shareOf, spreadOf } from "../statistics.ts";
import {
  drawTitles,
  drawTypos,
  drawUnfinishedTypos,
  inOtherKana,
  longWordsOf,
  nameOf,
  type Typed,
  type Typo,
  withoutSeparators,
} from "./typed.ts";

const TOP = 10;

/** A kind that the catalogue has no names for is left out. */
export type SpellingFigures = Partial<Record<"typo" | "unfinished" | "separators" | "kana", Found>>;

interface Found extends Spread {
  /** The share of searches that found what was meant. */
  readonly found: number;
  /** The first few that did not. */
  readonly missed: readonly string[];
}

/** How often a search that is spelled otherwise than a name finds it. */
export async function measureSpellings(
  rig: Rig,
  { products }: Catalogue,
  seed: string,
  size: number,
): Promise<SpellingFigures> {
  const reader = await rig.warmReader();
  async function measure<T extends Typed>(
    queries: readonly T[],
    isFound: (typed: T, hits: readonly Product[]) => boolean,
  ): Promise<Found | undefined> {
    const answers: { q: string; units: number; found: boolean }[] = [];
    for (const typed of queries) {
      const { q } = typed;
      const { items, cost } = await reader.search("products", parseSearch(Object.entries({ q, limit: `${TOP}` })));
      answers.push({ q, units: cost.readUnits, found: isFound(typed, items.map(productOf)) });
    }
    if (answers.length === 0) return undefined;
    return {
      ...spreadOf(answers.map(({ units }) => units)),
      found: shareOf(answers.map(({ found }) => found)),
      missed: answers.flatMap(({ q, found }) => (found ? [] : q)).slice(0, TOP),
    };
  }

  const random = new Random(`${seed}/spellings`);
  const comesFirst = ({ product }: Typed, [first]: readonly Product[]): boolean => first?.name === product.name;
  const hasWord = ({ word }: Typo, hits: readonly Product[]): boolean =>
    hits.some((hit) => longWordsOf(nameOf(hit)).includes(word));
  return {
    typo: await measure(drawTypos(products, random, size), hasWord),
    unfinished: await measure(drawUnfinishedTypos(products, random, size), hasWord),
    separators: await measure(drawTitles(products, random, size, withoutSeparators), comesFirst),
    kana: await measure(drawTitles(products, random, size, inOtherKana), comesFirst),
  };
}
