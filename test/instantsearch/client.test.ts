import { NumberValueImpl } from "@aws-sdk/util-dynamodb";
import instantsearch from "instantsearch.js";
import { connectMenu } from "instantsearch.js/es/connectors/index.js";
import { describe, expect, test } from "vitest";
import { createSearchClient } from "../../src/instantsearch/index.ts";
import { sharedStack } from "../local/page/shared-stack.ts";
import { eventually, ownConfig } from "../local/support.ts";

const LONG_ID = "123456789012345678901234567891";
const local = await sharedStack(
  ownConfig(`
auth: { issuer: "https://issuer.example", audience: shop }
sources:
  products: { partitionKey: { name: id, type: number } }
indexes:
  products:
    source: products
    fields:
      name: text
      sku: { type: text, from: lines.sku }
      brand: keyword
      price: number
      added: date
  mine:
    source: products
    require: [brand]
    signedIn: { brand: "custom:brand" }
    fields: { name: text, brand: keyword }
`),
);
await local.put(
  "products",
  { id: 1, name: "<b>Red</b> & mug", brand: "a:b", price: 10, added: "2024-05-01T00:00:00.500Z" },
  { id: 2, name: "Blue mug", brand: "-x", price: 20, added: "2024-05-03T00:00:00.500Z" },
  { id: 3, name: "Green mug", brand: "-x", price: 30 },
  { id: NumberValueImpl.from(LONG_ID), name: "Teapot", brand: "c", lines: [{ sku: "A1" }, { sku: "KX-4071" }] },
);

async function search(params, { indexName = "products", ...options } = {}) {
  const { results } = await createSearchClient({ url: `${local.api}/`, ...options }).search([{ indexName, params }]);
  return results[0];
}
const ids = ({ hits }) => hits.map(({ id }) => id);

test("filters, sorts and pages as InstantSearch spells them", async () => {
  const indexName = "products:brand:asc,price:desc";
  const facetFilters = [["brand:a:b", "brand:\\-x"]];
  const params = { query: "mug", facetFilters, facets: ["brand", "price"], hitsPerPage: 2, tagFilters: "" };
  const first = await search(params, { indexName });
  expect(ids(first)).toEqual([3, 2]);
  expect(first).toMatchObject({ index: indexName, nbHits: 3, nbPages: 2, page: 0, exhaustiveNbHits: true });
  expect(first.facets).toEqual({ brand: { "-x": 2, "a:b": 1 }, price: {} });
  expect(first.facets_stats).toEqual({ price: { min: 10, max: 30 } });
  expect(ids(await search({ ...params, page: 1 }, { indexName }))).toEqual([1]);
  expect(ids(await search({ numericFilters: ["price>10", "price!=30"] }))).toEqual([2]);
  expect(ids(await search({ facetFilters: ["brand:-c"], numericFilters: [["price=10", "price=99"]] }))).toEqual([1]);
  expect(ids(await search({}, { parameters: { "price.gte": "30" } }))).toEqual([3]);
});

test("a date's bounds are epoch seconds that, given back as a range, include both ends", async () => {
  const { min, max } = (await search({ facets: ["added"] })).facets_stats.added;
  expect([min, max]).toEqual([1714521600, 1714694401]);
  expect((await search({ numericFilters: [`added>=${min}`, `added<=${max}`] })).nbHits).toBe(2);
});

test("marks matches, also inside lists, and escapes text exactly when InstantSearch will not", async () => {
  const [teapot] = (await search({ query: "4071" }, { objectID: ({ id }) => id })).hits;
  expect(teapot.objectID).toBe(LONG_ID);
  expect(teapot._highlightResult.lines.map(({ sku }) => sku.value)).toEqual(["A1", "KX-<mark>4071</mark>"]);

  const name = async (tags) => (await search({ query: "red", ...tags })).hits[0]._highlightResult.name.value;
  expect(await name({})).toBe("&lt;b&gt;<mark>Red</mark>&lt;/b&gt; &amp; mug");
  const placeholders = { highlightPreTag: "__ais-highlight__", highlightPostTag: "__/ais-highlight__" };
  expect(await name(placeholders)).toBe("<b>__ais-highlight__Red__/ais-highlight__</b> & mug");
});

test("searches under /me through the caller's fetch, with headers made for each request", async () => {
  const brands = ["c", "a:b"];
  const paths = [];
  const options = {
    indexName: "mine",
    signedIn: true,
    headers: async () => ({ "x-sakuin-claims": JSON.stringify({ "custom:brand": brands.shift() }) }),
    fetch: (url, init) => {
      paths.push(new URL(url).pathname);
      return fetch(url, init);
    },
  };
  expect(ids(await search({}, options))).toEqual([LONG_ID]);
  expect(ids(await search({}, options))).toEqual([1]);
  expect(paths).toEqual(["/me/indexes/mine/search", "/me/indexes/mine/search"]);
  await expect(search({}, { ...options, headers: {} })).rejects.toMatchObject({ name: "SearchError", status: 401 });
});

test("a menu keeps its other values, with their counts, once one is chosen", async () => {
  const searchClient = createSearchClient({ url: local.api });
  const initialUiState = { products: { menu: { brand: "c" } } };
  const future = { preserveSharedStateOnUnmount: true };
  const shop = instantsearch({ indexName: "products", searchClient, initialUiState, future });
  let shown = [];
  const menu = connectMenu(({ items }) => {
    shown = items.map(({ label, count }) => `${label} ${count}`);
  });
  shop.addWidgets([menu({ attribute: "brand" })]).start();
  await eventually(() => expect(shown).toEqual(["c 1", "-x 2", "a:b 1"]));
  expect(ids(shop.mainIndex.getResults())).toEqual([LONG_ID]);
});

test("passes on the API's refusal", async () => {
  const refusal = { status: 400, code: "query.invalid", message: expect.stringContaining("colour") };
  await expect(search({ facets: ["colour"] })).rejects.toMatchObject(refusal);
});

test("names the likely causes when the browser lets it read no answer", async () => {
  const cause = new TypeError("Failed to fetch");
  const cutShort = new Response(new ReadableStream({ pull: (controller) => controller.error(cause) }));
  const message = expect.stringMatching(/products\/search.*Failed to fetch.*401.*429.*cors.*network/);
  for (const fetch of [() => Promise.reject(cause), async () => cutShort]) {
    await expect(search({}, { fetch })).rejects.toMatchObject({ name: "SearchError", status: 0, message, cause });
  }
});

test("passes on an error of the caller's own functions as it is", async () => {
  const [bug, abort] = [new TypeError("user is undefined"), new DOMException("Stopped", "AbortError")];
  await expect(search({}, { headers: () => Promise.reject(bug) })).rejects.toBe(bug);
  await expect(search({}, { fetch: () => Promise.reject(abort) })).rejects.toBe(abort);
});

describe("refuses by name, before any request", () => {
  test.for([
    [{ filters: "price > 1" }, '"filters"'],
    [{ aroundLatLng: "1,2" }, '"aroundLatLng"'],
    [{ attributesToSnippet: ["name:5"] }, '"attributesToSnippet"'],
    [{ facetQuery: "", facetName: "brand" }, "searchable"],
    [{ facets: ["*"] }, '["*"]'],
    [{ facets: ["brand"], facetFilters: ["brand:a"] }, 'operator: "and"'],
    [{ facetFilters: ["brand:a", "brand:b"] }, '"and" between values of "brand"'],
    [{ facetFilters: [["brand:a", "name:b"]] }, '"or" between'],
    [{ facetFilters: ["brand: "] }, '"brand: "'],
    [{ numericFilters: [["price<1", "price>5"]] }, '"or" between'],
    [{ numericFilters: ["price:1 TO 5"] }, '"price:1 TO 5"'],
    [{}, 'the sort "price"', { indexName: "products:price" }],
    [{ facetFilters: [["brand:b"]] }, '"brand.eq"', { parameters: { "brand.eq": "a" } }],
  ])("%j", async ([params, named, options]) => {
    await expect(search(params, { ...options, fetch: () => expect.unreachable() })).rejects.toThrow(named);
  });
});
