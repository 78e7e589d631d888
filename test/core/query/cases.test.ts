import { expect, test } from "vitest";
import { PRODUCTS, testStack } from "../../support/test-stack.ts";

async function shop(items, yaml = PRODUCTS) {
  const stack = await testStack(yaml, { build: false });
  await stack.put(
    "products",
    ...items.map((item, n) => ({ product_id: `p${n}`, ...(typeof item === "string" ? { name: item } : item) })),
  );
  await stack.build();
  return { stack, names: (query) => stack.find("products", query, "name") };
}

test("a price and a date range combine, and the last day is whole", async () => {
  const { names } = await shop([
    { name: "りんご", price: 100, registered_at: "2024-05-01" },
    { name: "いちご", price: 80, registered_at: "2024-05-10" },
    { name: "ぶどう", price: 300, registered_at: "2024-06-01" },
    { name: "みかん", price: 110, registered_at: "2024-06-30T23:59:59+09:00" },
    { name: "すいか", price: 250, registered_at: "2024-07-01" },
  ]);
  const form = "price.lt=150&registered_at.gte=2024-05-01&registered_at.lte=2024-06-30&category.eq=&sort=registered_at";
  expect(await names(form)).toEqual(["りんご", "いちご", "みかん"]);
  expect(await names("registered_at.gt=2024-06-30")).toEqual(["すいか"]);
  expect(await names("registered_at.eq=2024-05&sort=-price")).toEqual(["りんご", "いちご"]);
  expect(await names("name.contains=リンゴ")).toEqual(["りんご"]);
});

test("a rare match among many near misses is on the first page", async () => {
  const { stack } = await shop([...Array(300).fill({ name: "mug", price: 100 }), { name: "mug", price: 900 }]);
  for (const sort of ["", "name", "price", "-price"]) {
    const { body } = await stack.get("/indexes/products/search", `name.contains=mug&price.eq=900&limit=1&sort=${sort}`);
    expect(body.items).toEqual([{ product_id: "p300", name: "mug", price: 900 }]);
  }
});

test.for([
  [["USB-C Cable", "USB Hub C"], { "usb-c": [0], "usb c": [0, 1], "c hub": [1] }],
  [["東京バナナ", "東京 ポテチ", "京都の東京土産"], { 東: [0, 1, 2], 東京: [0, 1, 2], 京バ: [0], 東京都: [] }],
  [["ﾊﾞﾅﾅ ５００ｍｌ"], { バナナ: [0], ばなな: [0], "500ML": [0], "ハ\u3099ナナ": [0], ハナナ: [] }],
  [["パン", "バン", "ハンカチ"], { パン: [0], バン: [1], ハン: [2] }],
  [["100% Café", "a_b", "a*b", "ΟΔΟΣ"], { "%": [0], CAFE: [0], _: [1], "*": [2], ".": [], σ: [3] }],
  [["abcdefghijklmnop", "abcdefghijklmnoq"], { abcdefghijklmnop: [0], bcdefghijklm: [0, 1] }],
])("contains, among %j", async ([stored, expected]) => {
  const { names } = await shop(stored);
  for (const [needle, places] of Object.entries(expected)) {
    expect(await names({ "name.contains": needle }), needle).toEqual(places.map((place) => stored[place]).sort());
  }
});

test("prefix and eq look at the whole text", async () => {
  const { names } = await shop(["東京バナナ", "東京 ポテチ", "京都の東京土産"]);
  expect(await names("name.prefix=東京")).toEqual(["東京 ポテチ", "東京バナナ"]);
  expect(await names("name.eq=東京\u3000\u3000ぽてち")).toEqual(["東京 ポテチ"]);
});

test("one search box covers several attributes, but no match spans two", async () => {
  const { names } = await shop(
    [{ name: "林檎", kana: "リンゴ" }],
    PRODUCTS.replace("name: text", "name: { type: text, from: [name, kana] }"),
  );
  for (const query of ["contains=りん", "contains=林 ゴ", "prefix=りん", "eq=りんご"])
    expect(await names(`name.${query}`)).toEqual(["林檎"]);
  for (const query of ["contains=檎り", "eq=林檎 りんご", "prefix=林檎 り"])
    expect(await names(`name.${query}`)).toEqual([]);
});

test("now is fixed at the first page", async () => {
  const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
  const { stack } = await shop([1, 23, 25].map((hours) => ({ price: hours, registered_at: hoursAgo(hours) })));
  const query = "registered_at.gte=now-1d&sort=-registered_at&limit=1";
  const first = await stack.get("/indexes/products/search", query);
  const runtime = stack.withStore({}, { now: () => Date.now() + 86_400_000 });
  const second = await stack.get("/indexes/products/search", `${query}&cursor=${first.body.cursor}`, { runtime });
  expect([...first.body.items, ...second.body.items].map(({ price }) => price)).toEqual([1, 23]);
  expect(second.body.cursor).toBeNull();
});

test("a page of a sorted index that runs out of budget says so, keeps within it, and moves on", async () => {
  const items = Array.from({ length: 200 }, (_, n) => ({
    name: n % 2 === 1 ? "a" : "b",
    price: n,
    registered_at: n % 2 === 0 || n === 199 ? "2024-05-01" : "2024-06-01",
    category: "c".repeat(300),
  }));
  const { stack } = await shop(items, `${PRODUCTS.replace("name: text", "name: keyword")}    readBudget: 4\n`);
  const pages = await stack.pages("products", "search", "name.eq=a&registered_at.eq=2024-05&sort=price");

  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ items }) => items.map(({ price }) => price))).toEqual([199]);
  expect(pages.slice(0, -1).filter(({ stopped }) => stopped !== "budget")).toEqual([]);
  expect(new Set(pages.map(({ cursor }) => cursor)).size).toBe(pages.length);
  expect(Math.max(...pages.map(({ cost }) => cost.readUnits))).toBeLessThanOrEqual(4);
  expect(await stack.count("products", "price.gte=10")).toBe(190);
});

test("counts by a keyword keep any value as a plain name", async () => {
  const { stack } = await shop([
    { category: "__proto__" },
    { category: "constructor" },
    { category: "constructor" },
    {},
  ]);
  const { body } = await stack.get("/indexes/products/count", "by=category");
  expect([body.count, Object.entries(body.groups).sort()]).toEqual([
    4,
    [
      ["__proto__", 1],
      ["constructor", 2],
    ],
  ]);
});
