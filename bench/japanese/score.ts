import { parseSearch } from "../../src/core/query/parse/from-parameters.ts";
import { Rig } from "../rig.ts";
import { loadJapaneseShop } from "./shop.ts";

const TOP = 3;

export interface Tally {
  readonly searches: number;
  /** Those with no right item among the first three of `items`. */
  readonly missed: readonly string[];
}

export type JapaneseFigures = Record<"tuned" | "heldOut", Tally>;

/** Runs the 100 searches of the made-up shop, on an index with `language: ja`. */
export async function scoreJapaneseShop(): Promise<JapaneseFigures> {
  const { items, searches } = loadJapaneseShop();
  const rig = await new Rig("japanese").deploy();
  await rig.feed(items.map((item) => Object.fromEntries(Object.entries(item).map(([name, S]) => [name, { S }]))));
  const reader = await rig.warmReader();
  const tally = async (heldOut: boolean): Promise<Tally> => {
    const own = searches.filter((search) => search.heldOut === heldOut);
    const missed: string[] = [];
    for (const { q, right } of own) {
      const page = await reader.search("products", parseSearch(Object.entries({ q, limit: `${TOP}` })));
      if (!page.items.some(({ product_id }) => right.has(product_id?.S ?? ""))) missed.push(q);
    }
    return { searches: own.length, missed };
  };
  return { tuned: await tally(false), heldOut: await tally(true) };
}
