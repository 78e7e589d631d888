import { create, insertMultiple, search } from "@orama/orama";
import MiniSearch from "minisearch";
import type { Shop } from "../shop.ts";
import { cpuTime, type Spread, spreadOf } from "../statistics.ts";
import { newReader, PAGE_SIZE, parametersOf, play, type Step } from "../visit.ts";

// The same visits, answered by two libraries that hold the catalogue in memory. They match only the starts of words.

export type LibraryFigures = Record<"Sakuin" | "MiniSearch" | "Orama", Spread>;

interface Product {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly category?: string;
  readonly price?: number;
}

/** Makes the page as JSON, and gives its total. */
type Engine = (step: Step) => Promise<{ total: number; json: string }>;

/** Milliseconds of CPU time for a warm request. */
export async function measureLibraries(shop: Shop): Promise<LibraryFigures> {
  const products = shop.rows.map(({ product_id, name, description, category, price }) => ({
    id: product_id?.S ?? "",
    name: name?.S ?? "",
    description: description?.S ?? "",
    category: category?.S,
    price: price && Number(price.N),
  }));
  const [warming, steps] = [shop.visits("warming"), shop.visits("measured").flat()];
  const ask = newReader(shop);
  await play(ask, warming.flat().map(parametersOf));
  const own = [];
  for (const step of steps) own.push(await ask(parametersOf(step)));
  const totals = own.map(({ answer }) => answer.total.count);

  const time = async (engine: Engine): Promise<Spread> => {
    // A library has no cache to fill, so a few visits are enough for the compiler.
    for (const step of warming.slice(0, 3).flat()) await engine(step);
    const times: number[] = [];
    for (const [place, step] of steps.entries()) {
      const answer = async (): Promise<void> => {
        const { total } = await engine(step);
        if (!step.q && total !== totals[place])
          throw new Error(`A library counts ${total} for ${JSON.stringify(step)}`);
      };
      times.push(await cpuTime(answer));
    }
    return spreadOf(times);
  };
  return {
    Sakuin: spreadOf(own.map(({ cpu }) => cpu)),
    MiniSearch: await time(miniSearch(products)),
    Orama: await time(await orama(products)),
  };
}

/** It has no facets or sorts, so they are plain loops over its matches. With no `q` it is not even asked. */
function miniSearch(products: readonly Product[]): Engine {
  const index = new MiniSearch<Product>({ fields: ["name", "description"] });
  index.addAll(products);
  const byId = new Map(products.map((product) => [product.id, product]));
  const find = (q: string): Product[] =>
    index.search(q, { prefix: true, combineWith: "AND" }).map(({ id }) => byId.get(id) as Product);
  return async ({ q, category, sort }) => {
    const found = q ? find(q) : products;
    const counts: Record<string, number> = {};
    for (const each of found) if (each.category) counts[each.category] = (counts[each.category] ?? 0) + 1;
    const hits = category ? found.filter((each) => each.category === category) : found;
    let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const { price } of hits) if (price !== undefined) [min, max] = [Math.min(min, price), Math.max(max, price)];
    const priceOf = ({ price = Number.MAX_VALUE }: Product): number => price;
    const page = (sort ? hits.toSorted((a, b) => priceOf(a) - priceOf(b)) : hits).slice(0, PAGE_SIZE);
    return { total: hits.length, json: JSON.stringify([page, counts, min, max]) };
  };
}

/** Its facets heed the condition on their own field, and it is spared the second search that would undo that. */
async function orama(products: Product[]): Promise<Engine> {
  const schema = { name: "string", description: "string", category: "enum", price: "number" } as const;
  const index = create({ schema, sort: { unsortableProperties: ["name", "description"] } });
  await insertMultiple(index, products);
  return async ({ q, category, sort }) => {
    const { count, hits, facets } = await search(index, {
      term: q?.trim(),
      properties: ["name", "description"],
      threshold: 0,
      limit: PAGE_SIZE,
      facets: { category: {}, price: { ranges: [{ from: 0, to: Number.MAX_VALUE }] } },
      ...(category && { where: { category: { eq: category } } }),
      ...(sort && { sortBy: { property: sort } }),
    });
    return { total: count, json: JSON.stringify([hits, facets]) };
  };
}
