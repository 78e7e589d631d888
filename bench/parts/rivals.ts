import { readUnits, sum } from "../../src/core/store/units.ts";
import { type Item, itemBytes } from "../../src/core/values/attribute.ts";
import { Random } from "../random.ts";
import type { Shop } from "../shop.ts";
import { mean } from "../statistics.ts";
import { newReader, PAGE_SIZE, type Parameters, parametersOf, play } from "../visit.ts";

// What DynamoDB can do by itself, billed for just the rows that it must read: a Scan, and a GSI that projects the hit.

/** Mean read units. A GSI cannot answer every kind of search. */
export type RivalFigures = Record<
  "page" | "word" | "range",
  { warm: number; cold: number; scan: number; gsi?: number }
>;

interface Search {
  readonly parameters: Parameters;
  /** The rows that each rival reads. */
  readonly scan: readonly Item[];
  readonly gsi?: readonly Item[];
  /** The hits of the page. */
  readonly hits: number;
}

export async function measureRivals(shop: Shop): Promise<RivalFigures> {
  const { rows, settings } = shop;
  const random = new Random(`${settings.seed}/rivals`);
  const ask = newReader(shop);
  await play(ask, shop.visits("warming").flat().map(parametersOf));
  const unitsOf = (read: readonly Item[]): number => readUnits(sum(read.map(itemBytes)), false);

  const measure = async (draw: () => Search): Promise<RivalFigures["page"]> => {
    const all: RivalFigures["page"][] = [];
    while (all.length < settings.visits) {
      const { parameters, scan, gsi, hits } = draw();
      const [warm, cold] = [await ask(parameters), await newReader(shop)(parameters)];
      if (warm.answer.items.length < hits) throw new Error(`Too few hits for ${JSON.stringify(parameters)}`);
      all.push({ warm: warm.readUnits, cold: cold.readUnits, scan: unitsOf(scan), gsi: gsi && unitsOf(gsi) });
    }
    const of = (name: keyof RivalFigures["page"]): number => mean(all.map((each) => each[name] ?? 0));
    return { warm: of("warm"), cold: of("cold"), scan: of("scan"), gsi: of("gsi") || undefined };
  };

  const names = rows.map((row) => row.name?.S?.toLowerCase() ?? "");
  const words = names.flatMap((name) => name.match(/[\p{L}\p{N}]{3,}/gu) ?? []);
  const priced = rows.filter((row) => row.price).sort((a, b) => Number(a.price?.N) - Number(b.price?.N));
  return {
    page: await measure(() => ({ parameters: parametersOf({}), scan: rows, hits: Math.min(PAGE_SIZE, rows.length) })),
    word: await measure(() => {
      const word = random.pick(words);
      const matches = names.filter((name) => name.includes(word)).length;
      // A Scan returns rows in the order of their keys' hashes, so the matches are spread evenly through it.
      const scan = rows.slice(0, (rows.length * PAGE_SIZE) / matches);
      return { parameters: [["name.contains", word]], scan, hits: Math.min(PAGE_SIZE, matches) };
    }),
    range: await measure(() => {
      const page = priced.slice(random.integer(0, priced.length - 1)).slice(0, PAGE_SIZE);
      const parameters = Object.entries({ "price.gte": page[0]?.price?.N ?? "0", sort: "price" });
      return { parameters, scan: rows, gsi: page, hits: page.length };
    }),
  };
}
