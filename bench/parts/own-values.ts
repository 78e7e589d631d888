import { createHash } from "node:crypto";
import type { Item } from "../../src/core/values/attribute.ts";
import { Random } from "../random.ts";
import { FIELDS } from "../setups.ts";
import { type Settings, Shop } from "../shop.ts";
import { type Measured, newReader, PAGE_SIZE, play } from "../visit.ts";

// Requests on fields in which each item has a value of its own.

export const OWN_FIELDS = { created_at: "date", updated_at: "date", email: "keyword" };
const FIVE_YEARS = [Date.UTC(2022, 0), Date.UTC(2027, 0)] as const;
/** For a list of ids in each item, which is measured on a catalogue of its own. */
const LISTS = { items: 10_000, ids: 100 };

/** Each with the rows that it matches. */
const REQUESTS: Record<string, ((row: Item) => boolean) | undefined> = {
  "sort=-created_at": () => true,
  "created_at.eq=2024-05&total=true": (row) => isIn(row.created_at, "2024-05"),
  "q=ryzen&price.lt=150&created_at.eq=2024-05&total=true": undefined,
  "email.prefix=u1a": (row) => isIn(row.email, "u1a"),
  "created_at.gte=2026-01-01&sort=-updated_at": (row) => isIn(row.created_at, "2026"),
  "facets=created_at": () => true,
  "q=ryzen&facets=created_at:month": undefined,
  "facets=created_at:month": () => true,
};
/** What a new reader pays for any request. */
const NO_FIELD = "limit=20";

/** Read units on a new reader, the most on new readers after each of the next few changes, and on the first reader again. */
export type OwnValueFigures = Record<string, Record<"cold" | "most" | "warm", number>>;

export function withOwnValues(rows: readonly Item[]): Item[] {
  const random = new Random("own values");
  const time = (): { S: string } => ({ S: new Date(random.integer(FIVE_YEARS[0], FIVE_YEARS[1] - 1)).toISOString() });
  return rows.map((row, n) => ({
    ...row,
    created_at: time(),
    updated_at: time(),
    email: { S: `u${n.toString(36)}.${random.integer(0, 9999)}@example.com` },
  }));
}

/** On a shop that has `OWN_FIELDS`. */
export async function measureOwnValues(shop: Shop): Promise<OwnValueFigures> {
  const figures = await measure(shop, { [NO_FIELD]: () => true, ...REQUESTS });
  return { ...figures, ...(await measureLists(shop.rows, shop.settings)) };
}

async function measureLists(products: readonly Item[], settings: Settings): Promise<OwnValueFigures> {
  const idOf = (n: number, i: number): string => createHash("md5").update(`${n}/${i}`).digest("hex");
  const rows = products.slice(0, LISTS.items).map(({ product_id, name }, n) => ({
    ...(product_id && name && { product_id, name }),
    ids: { SS: Array.from({ length: LISTS.ids }, (_, i) => idOf(n, i)) },
  }));
  const fields = { ...FIELDS, ids: { type: "keyword", many: true } };
  const shop = await Shop.open(rows, { fields }, { ...settings, changes: Math.min(settings.changes, 100) });
  const [figure] = Object.values(await measure(shop, { [`ids.eq=${idOf(0, 0)}`]: (row) => row.ids === rows[0]?.ids }));
  return figure
    ? { [`ids.eq=…, with ${LISTS.ids} ids in each of ${rows.length.toLocaleString("en")} items`]: figure }
    : {};
}

async function measure(shop: Shop, requests: typeof REQUESTS): Promise<OwnValueFigures> {
  const random = new Random(`${shop.settings.seed}/own values`);
  const figures: OwnValueFigures = {};
  // What a new reader pays depends on how many changes have come since a writer saved locations.
  for (let changes = 0; changes < shop.runtime.merging.limits.unlocatedRows; changes++) {
    if (changes > 0) await shop.changeOne(random);
    for (const [request, matches] of Object.entries(requests)) {
      const asked = [...new URLSearchParams(request)];
      const [cold, warm] = (await play(newReader(shop), [asked, asked])) as [Measured, Measured];
      if (matches) check(request, cold, shop.rows.filter(matches));
      const first = figures[request] ?? { cold: cold.readUnits, most: 0, warm: warm.readUnits };
      figures[request] = { ...first, most: Math.max(first.most, cold.readUnits) };
    }
  }
  return figures;
}

function check(request: string, { answer: { items, total } }: Measured, matches: readonly Item[]): void {
  const sorted = /sort=-(\w+)/.exec(request)?.[1];
  const times = sorted ? matches.map((row) => row[sorted]?.S ?? "").sort() : [];
  const byId = new Map(matches.map((row) => [row.product_id?.S, row]));
  const isRight = items.every(({ product_id }, i) => {
    const row = byId.get(product_id);
    return row && (!sorted || row[sorted]?.S === times.at(-1 - i));
  });
  if (!isRight || items.length !== Math.min(PAGE_SIZE, matches.length) || (total && total.count !== matches.length))
    throw new Error(`${request} has a wrong answer.`);
}

function isIn(value: Item[string] | undefined, start: string): boolean {
  return value?.S?.startsWith(start) ?? false;
}
