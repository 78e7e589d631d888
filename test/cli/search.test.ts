import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { optionsFor, sakuin } from "../support/cli.ts";
import { PRODUCTS, testStack } from "../support/test-stack.ts";

const LONG = "12345678901234567890.123456789";

async function searchIn(stack, ...args) {
  return sakuin(["search", "products", ...args, ...optionsFor(stack)]);
}

test("prints hits as an aligned table, as JSON and as CSV, with text kept as text", async () => {
  const stack = await testStack();
  await stack.putTyped("products", [
    { product_id: { S: "p1" }, name: { S: "緑茶 ﾊﾞ" }, price: { N: "-5" }, password: { S: "secret" } },
    { product_id: { S: "p2" }, name: { S: "=1+1\u001b[2J\n" }, category: { S: "-x;=2" }, price: { N: LONG } },
  ]);
  await stack.drain();
  const [table, json, csv] = await Promise.all(
    [[], ["--json"], ["--csv"]].map((format) => searchIn(stack, "sort=price", ...format)),
  );

  expect(table.stdout.split("\n")).toEqual([
    "product_id  name                 category                           price  registered_at",
    "----------  -------------------  --------  ------------------------------  -------------",
    "p1          緑茶 ﾊﾞ                                                    -5",
    `p2          =1+1\\u001b[2J\\u000a  -x;=2     ${LONG}`,
    "",
  ]);
  expect(json.stdout.trim()).toBe((await stack.get("/indexes/products/search", "sort=price")).text);
  expect(json.stdout).toContain(`"price":${LONG}`);
  expect(csv.stdout).toBe(
    `\ufeffproduct_id,name,category,price,registered_at\r\np1,緑茶 ﾊﾞ,,-5,\r\np2,"'=1+1\u001b[2J\n","'-x;=2",${LONG},\r\n`,
  );
});

test("a column of joined rows holds a list however many an item has, and one of a join by key holds a value", async () => {
  const stack = await testStack(`
sources:
  products: { partitionKey: product_id }
  reviews: { partitionKey: product_id, sortKey: review_id }
  brands: { partitionKey: brand_id }
indexes:
  products:
    source: products
    joins:
      reviews: { source: reviews, on: { product_id: "{product_id}" } }
      brand: { source: brands, on: { brand_id: "{brand_id}" } }
    fields: { price: number }
    store: [reviews.stars, brand.name]
`);
  await stack.put("brands", { brand_id: "b", name: "Acme" });
  await stack.put("products", ...[0, 1, 2].map((price) => ({ product_id: `p${price}`, price, brand_id: "b" })));
  await stack.put(
    "reviews",
    { product_id: "p1", review_id: "a", stars: 5 },
    { product_id: "p2", review_id: "a", stars: 3 },
    { product_id: "p2", review_id: "b", stars: 4 },
  );
  await stack.drain();
  const { stdout } = await searchIn(stack, "sort=price", "--csv");
  expect(parse(stdout, { bom: true })).toEqual([
    ["product_id", "price", "reviews.stars", "brand.name"],
    ["p0", "0", "", "Acme"],
    ["p1", "1", "[5]", "Acme"],
    ["p2", "2", "[3,4]", "Acme"],
  ]);
});

test("--count prints each group with its stats", async () => {
  const stack = await testStack();
  const products = [
    ["tea", 1],
    ["tea", 2],
    [undefined, 6],
  ];
  await stack.put("products", ...products.map(([category, price]) => ({ product_id: `p${price}`, category, price })));
  await stack.drain();
  const [table, json] = await Promise.all(
    [[], ["--json"]].map((format) => searchIn(stack, "--count", "by=category", "stats=price", ...format)),
  );
  expect(table.stdout.split("\n").toSpliced(1, 1)).toEqual([
    "category   count  price min  price max  price sum  price avg",
    "tea            2          1          2          3        1.5",
    "(missing)      1",
    "(all)          3          1          6          9          3",
    "",
  ]);
  expect(JSON.parse(json.stdout)).toMatchObject({ count: 3, missing: 1, groupStats: { tea: { price: { avg: 1.5 } } } });
});

test("a page that the budget ended says so, and --all goes on to the last match", async () => {
  const stack = await testStack(`${PRODUCTS.replace("name: text", "name: keyword")}    readBudget: 3\n`);
  const products = Array.from({ length: 60 }, (_, n) => ({ product_id: `p${n}`, category: "c".repeat(500), price: n }));
  await stack.put("products", ...products);
  await stack.drain();
  const [page, csv, json] = await Promise.all([
    searchIn(stack, "sort=price", "limit=100", "--csv"),
    searchIn(stack, "sort=price", "--all", "--csv"),
    searchIn(stack, "sort=price", "limit=7", "--all", "--json"),
  ]);

  expect(page.stderr).toMatch(/Incomplete: the read budget ran out.*\n.*Add --all/);
  expect(parse(csv.stdout, { bom: true, columns: true }).map(({ price }) => Number(price))).toEqual(
    products.map(({ price }) => price),
  );
  expect(csv.stderr).not.toContain("Incomplete");
  expect(JSON.parse(json.stdout)).toEqual({ items: products, cursor: null, cost: expect.anything() });
});

test("a wrong condition is wrong usage", async () => {
  const stack = await testStack();
  const [bare, unknown] = await Promise.all([searchIn(stack, "apple"), searchIn(stack, "colour.eq=red", "--json")]);
  expect(bare).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("field.condition=value") });
  expect(bare.stderr).toContain('q="some words"');
  expect(unknown).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining('Unknown field "colour"') });
});

test("an index that is only in the file asks for a restart of sakuin local", async () => {
  const stack = await testStack();
  stack.document.indexes.added = { source: "products", fields: { name: "text" } };
  const { stderr } = await sakuin(["search", "added", "q=mug", ...optionsFor(stack)]);
  expect(stderr).toContain('is not deployed. Start "sakuin local" with this file.');
});

test("an unset variable, or --all with a dropped word, is an error and gives no rows", async () => {
  const stack = await testStack();
  await stack.put("products", { product_id: "p1", name: "red lantern", price: 1 });
  await stack.drain();
  for (const [condition, reason] of [
    ["price.lt=", '"price.lt" is blank'],
    ["q=", '"q" is blank'],
    ['where={"category":{"eq":""}}', '"eq" in "category" is blank'],
    ["q=red lantern zebra", 'would lack "zebra"'],
  ]) {
    const result = await searchIn(stack, condition, "cursor=", "--all", "--csv");
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
  }
});

test("q prints its total, facets and corrections beside the hits, and --suggest its suggestions", async () => {
  const stack = await testStack();
  const lanterns = [1, 2, 3].map((price) => ({
    product_id: `p${price}`,
    name: `lantern ${price}`,
    category: "lamps",
    price,
  }));
  await stack.put("products", ...lanterns);
  await stack.drain();
  const search = (...args) => sakuin(["search", "products", ...args, ...optionsFor(stack)]);
  const asked = ["q=lanterm", "total=true", "facets=category", "facets=price", "highlight=true", "limit=2", "--all"];

  const [table, json, suggested, near] = await Promise.all([
    search(...asked),
    search(...asked, "--json"),
    search("q=lan 2", "--suggest"),
    search("q=lantern 2"),
  ]);
  expect(table.stderr).toContain(
    "Total: 3 items.\nFacet category: lamps (3)\nFacet price: 1 to 3\nCorrected: lanterm to lantern",
  );
  expect(JSON.parse(json.stdout)).toMatchObject({
    total: { count: 3 },
    facets: { price: { min: 1, max: 3 } },
    highlights: Array(3).fill({ name: [[0, 7]] }),
  });
  expect(suggested.stdout).toBe("lantern 2\n");
  expect(near.stderr).toMatch(/Related.*:\nproduct_id +name.*\n-+ .*\np1 +lantern 1 /);
});

test("lists a facet's commonest value first, even among values that look like whole numbers", async () => {
  const stack = await testStack();
  await stack.put(
    "products",
    ...["38", "42", "42", "42", "M", "M"].map((category, n) => ({ product_id: `p${n}`, category })),
  );
  await stack.drain();
  const { stdout, stderr } = await searchIn(stack, "facets=category", "category.eq=none");
  expect(stdout + stderr).toMatch(/\b42\W+3\W+M\W+2\W+38\W+1\b/);
});
