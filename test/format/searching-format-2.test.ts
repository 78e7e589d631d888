import { beforeAll, expect, onTestFinished, test } from "vitest";
import { FORMAT_2_LIMITS } from "../../src/core/query/format-2/items.ts";
import { MemoryStore } from "../simulation/memory-store.ts";
import { Random } from "../simulation/random.ts";
import { TestStack, typed } from "../support/test-stack.ts";
import { asVersion02 } from "./released.ts";

// A text index of version 0.2 must give the answers of its successor, in each of the ways in which it may be read.

const INDEX = {
  source: "rows",
  require: ["shop"],
  store: ["note"],
  synonyms: [["mouse", "pointing device"]],
  fields: {
    shop: "keyword",
    name: "text",
    about: { type: "text", substrings: false },
    category: "keyword",
    price: "number",
  },
};
const NAMES = ["plain", "carrying", "successor"];
const WORDS = [
  "case",
  "cases",
  "Wi-Fi",
  "wi fi",
  "RTX 4090",
  "ｶﾞﾝﾀﾞﾑ",
  "ヴァイオリン",
  "緑茶",
  "mouse",
  "mice",
  "C++",
  "L",
];
const QUERIES = [
  ...[
    "cases",
    "wi-fi",
    "wifi",
    "rtx4090",
    "バイオリン",
    "pointing device",
    "l",
    "ouse 緑",
    '"wi fi" -mouse',
    "末尾",
  ].map((q) => ({ q, match: "all" })),
  { q: "mouse", "category.eq": "x", "price.gte": "3", sort: "-price" },
  { "name.contains": "ｶ" },
  { "name.contains": "c++", "category.eq": "y" },
  { "name.prefix": "wi f", sort: "price" },
  // No word leads to these, so a large scope is walked, in an order of its own unless one is given.
  { q: "-case", sort: "price" },
  { "name.contains": "++", sort: "price" },
  { "name.eq": "mouse", "name.orMissing": "true", sort: "price" },
];
const WAYS = {
  whole: {},
  "by a word": { smallScope: 1 },
  "by a walk": { smallScope: 1, entries: 1, walkedItems: 15, characters: 12_000 },
};

const stack = new TestStack();

beforeAll(async () => {
  const random = new Random(1);
  const text = () => Array.from({ length: random.between(1, 3) }, () => random.pick(WORDS)).join(" ");
  const rows = Array.from({ length: 50 }, (_, id) => ({
    id: `${id}`,
    shop: id % 5 === 0 ? "b" : "a",
    name: id % 11 === 0 ? undefined : text(),
    about: text(),
    category: random.pick(["x", "y"]),
    price: id,
    note: id % 7 === 0 ? "n".repeat(1500) : undefined,
  }));
  rows[1].about = `${"★".repeat(11_000)} 末尾`;
  rows[2].name = "keyboard ワイヤレス 充電器";
  rows[5].name = "secret keyboards";

  const indexes = Object.fromEntries(NAMES.map((name) => [name, INDEX]));
  await stack.deploy({ sources: { rows: { partitionKey: "id" } }, indexes }, new MemoryStore());
  for (const row of rows) await stack.runtime.store.put(stack.table("rows"), [typed(row)]);
  await asVersion02(stack, "plain");
  await asVersion02(stack, "carrying", "all");
  await stack.build({ ...stack.runtime, sleep: async () => {} });
});

function readIn(way) {
  const usual = { ...FORMAT_2_LIMITS };
  Object.assign(FORMAT_2_LIMITS, WAYS[way]);
  onTestFinished(() => void Object.assign(FORMAT_2_LIMITS, usual));
}

async function answers(index, conditions) {
  const { sort, ...unsorted } = { "shop.eq": "a", ...conditions };
  const query = { ...unsorted, ...(sort && { sort }), highlight: "true", total: "true", facets: "category" };
  const pages = await stack.pages(index, "search", query, () => 9);
  const hits = pages.flatMap(({ items, highlights }) => items.map((item, place) => [item, highlights[place]]));
  const [{ total, facets }] = pages;
  return { hits, total, facets, count: await stack.count(index, unsorted) };
}

const cases = (...ways) => ways.flatMap((way) => ["plain", "carrying"].map((index) => [index, way]));

test.for(cases("whole", "by a word"))("the %s index, read %s, gives its successor's answers", async ([index, way]) => {
  readIn(way);
  for (const query of QUERIES) {
    const expected = await answers("successor", query);
    expect(expected.count, JSON.stringify(query)).toBeGreaterThan(0);
    expect(await answers(index, query), JSON.stringify(query)).toEqual(expected);
  }
});

test("distinct works without a word too", async () => {
  const query = { distinct: "category", sort: "price" };
  expect(await answers("plain", query)).toEqual({ ...(await answers("successor", query)), count: 2 });
});

test.for(cases("by a walk"))(
  "the %s index, read %s, leads to every match, and knows its totals are low",
  async ([index, way]) => {
    readIn(way);
    for (const query of QUERIES) {
      const [expected, { hits, total, count }] = [await answers("successor", query), await answers(index, query)];
      const inOrder = (list) => (query.sort ? list : list.toSorted(([a], [b]) => a.price - b.price));
      expect([inOrder(hits), count], JSON.stringify(query)).toEqual([inOrder(expected.hits), expected.count]);
      expect(total.exact ? total.count === count : total.count <= count).toBe(true);
    }
  },
);

test.for(cases("whole", "by a word"))(
  "the %s index, read %s, loosens q and suggests, within the tenant",
  async ([index, way]) => {
    readIn(way);
    const get = async (action, q) => (await stack.get(`/indexes/${index}/${action}`, { "shop.eq": "a", q })).body;
    const items = [{ id: "2" }];
    expect(await get("search", "keybaord")).toMatchObject({ items, corrected: { keybaord: "keyboard" } });
    expect(await get("search", "ワイヤレス緑茶充電器")).toMatchObject({ items, dropped: ["緑茶"] });
    expect(await get("search", "secret keyboard")).toMatchObject({ items, dropped: ["secret"] });
    expect((await get("search", "mouse keyboard")).related).toHaveLength(10);
    expect((await get("search", "secert")).items).toEqual([]);
    expect((await get("suggest", "keyb")).suggestions).toEqual(["keyboard ワイヤレス 充電器"]);
  },
);
