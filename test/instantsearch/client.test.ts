import { NumberValueImpl } from "@aws-sdk/util-dynamodb";
import instantsearch from "instantsearch.js";
import {
  connectConfigure,
  connectGeoSearch,
  connectHierarchicalMenu,
  connectMenu,
  connectRatingMenu,
  connectRefinementList,
} from "instantsearch.js/es/connectors/index.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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
      about: text
      family: keyword
      rating: number
      tags: { type: keyword, many: true }
      shelf: keyword
      row: keyword
      place: geo
  mine:
    source: products
    require: [brand]
    signedIn: { brand: "custom:brand" }
    fields: { name: text, brand: keyword }
  shared:
    source: products
    visibleTo: tags
    signedIn: { tags: [sub] }
    fields: { name: text, tags: { type: keyword, many: true } }
`),
);
const ABOUT = `${"Plain words. ".repeat(9)}Keeps <tea> warm. ${"More words. ".repeat(9)}`;
const MUG = { family: "mug", shelf: "cups" };
await local.put(
  "products",
  {
    id: 1,
    name: "<b>Red</b> & mug",
    brand: "a:b",
    price: 10,
    added: "2024-05-01T00:00:00.500Z",
    ...MUG,
    row: "cups > small",
    rating: 4.5,
    place: { lat: 35, lon: 139 },
    tags: ["new", "sale"],
  },
  {
    id: 2,
    name: "Blue mug",
    brand: "-x",
    price: 20,
    added: "2024-05-03T00:00:00.500Z",
    ...MUG,
    row: "cups > large",
    rating: 3,
    tags: ["new", "gift"],
    place: { lat: -17, lng: 179 },
  },
  {
    id: 3,
    name: "Green mug",
    brand: "-x",
    price: 30,
    ...MUG,
    row: "cups > large",
    rating: 3,
    tags: ["sale"],
    place: { type: "Point", coordinates: [-172, -14] },
    about: "<mark>x</mark> __ais-highlight__",
  },
  {
    id: NumberValueImpl.from(LONG_ID),
    name: "Teapot",
    brand: "c",
    shelf: "pots",
    about: ABOUT,
    lines: [{ sku: "A1" }, { sku: "KX-4071" }],
  },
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
  expect(first.facets).toEqual({ brand: { "-x": 2, "a:b": 1 }, price: { 10: 1, 20: 1, 30: 1 } });
  expect(first.facets_stats).toEqual({ price: { min: 10, max: 30 } });
  expect(ids(await search({ ...params, page: 1 }, { indexName }))).toEqual([1]);
  expect(ids(await search({ numericFilters: ["price>10", "price!=30"] }))).toEqual([2]);
  expect(ids(await search({ facetFilters: ["brand:-c"], numericFilters: [["price=10", "price=99"]] }))).toEqual([1]);
  expect(ids(await search({}, { parameters: { "price.gte": "30" } }))).toEqual([3]);
});

test("a request for a count alone gets its own total, beside a search with another filter on the same facet", async () => {
  const request = (params) => ({ indexName: "products", params: { facets: ["brand"], ...params } });
  const { results } = await createSearchClient({ url: local.api }).search([
    request({ facetFilters: [["brand:a:b"]] }),
    request({ hitsPerPage: 0, facetFilters: [["brand:\\-x"]], analytics: false }),
    request({ hitsPerPage: 0 }),
  ]);
  expect(results.map(({ nbHits }) => nbHits)).toEqual([1, 2, (await search({})).nbHits]);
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

/** Runs InstantSearch with widgets that only note their items. Gives these as "label count", the ids, and the URLs asked. */
async function shop(uiState, ...widgets) {
  const { asked, fetch } = recorder();
  const searchClient = createSearchClient({ url: local.api, fetch });
  const future = { preserveSharedStateOnUnmount: true };
  const started = instantsearch({ indexName: "products", searchClient, initialUiState: { products: uiState }, future });
  const lines = (items) => (items ?? []).flatMap(({ label, count, data }) => [`${label} ${count}`, ...lines(data)]);
  const shown = [];
  const connected = widgets.map(([connect, options], place) =>
    connect(({ items }) => {
      shown[place] = lines(items);
    })(options),
  );
  started.addWidgets(connected).start();
  await eventually(() =>
    expect([started.status, ids(started.mainIndex.getResults())[0]]).toEqual(["idle", expect.anything()]),
  );
  return { shown, ids: ids(started.mainIndex.getResults()).sort(), asked };
}

function recorder() {
  const asked = [];
  return { asked, fetch: (url, init) => asked.push(decodeURIComponent(url)) && fetch(url, init) };
}

test("a menu keeps its other values, with their counts, once one is chosen", async () => {
  expect(await shop({ menu: { brand: "c" } }, [connectMenu, { attribute: "brand" }])).toMatchObject({
    shown: [["c 1", "-x 2", "a:b 1"]],
    ids: [LONG_ID],
  });
});

test("a hierarchical menu shows the siblings at each level", async () => {
  const menu = [connectHierarchicalMenu, { attributes: ["shelf", "row"] }];
  expect(await shop({ hierarchicalMenu: { shelf: ["cups", "small"] } }, menu)).toMatchObject({
    shown: [["cups 3", "large 2", "small 1", "pots 1"]],
    ids: [1],
  });
});

test("a rating menu and a refinement list count the values of a number", async () => {
  const stars = [connectRatingMenu, { attribute: "rating" }];
  const short = [connectRefinementList, { attribute: "brand", limit: 1 }];
  expect(await shop({ ratingMenu: { rating: 4 } }, stars, short)).toMatchObject({
    shown: [["4 1", "3 3", "2 3", "1 3"], ["a:b 1"]],
    ids: [1],
  });
  expect(
    await shop({ refinementList: { rating: ["3"] } }, [connectRefinementList, { attribute: "rating" }]),
  ).toMatchObject({
    shown: [["3 2", "4.5 1"]],
    ids: [2, 3],
  });
});

/** Runs InstantSearch with one widget. Gives what that last rendered, and the errors that were emitted. */
function mount(connect, widgetOptions, { indexName = "products", ...options } = {}) {
  const searchClient = createSearchClient({ url: local.api, ...options });
  const started = instantsearch({ indexName, searchClient, future: { preserveSharedStateOnUnmount: true } });
  const mounted = { errors: [] };
  started.on("error", ({ message }) => mounted.errors.push(message));
  started.addWidgets([connect((state) => Object.assign(mounted, state))(widgetOptions)]).start();
  return mounted;
}

test.for([
  ["row", "LAR", ["cups &gt; <mark>lar</mark>ge 2"]],
  ["rating", "4", ["<mark>4</mark>.5 1"]],
  ["brand", "(", []],
])("a searchable list of %s finds %s", async ([attribute, typed, expected]) => {
  const list = mount(connectRefinementList, { attribute }, { onListError: expect.unreachable });
  await eventually(() => expect(list.items.length).toBeGreaterThan(1));
  list.searchForItems(typed);
  await eventually(() =>
    expect(list.items.map(({ highlighted, count }) => `${highlighted} ${count}`)).toEqual(expected),
  );
});

test("a failed search within a list empties it and is reported, with no unhandled rejection", async () => {
  const onListError = vi.fn();
  const list = mount(connectRefinementList, { attribute: "brand" }, { onListError });
  await eventually(() => expect(list.items).toHaveLength(3));
  list.searchForItems("x".repeat(600));
  await eventually(() => expect(list.items).toEqual([]));
  expect(onListError.mock.calls).toMatchObject([[{ status: 400, message: expect.stringContaining("facetQuery") }]]);
});

test("optional filters put their hits first, the highest score before the others, and remove none", async () => {
  const order = async (...optionalFilters) => ids(await search({ query: "mug", optionalFilters }));
  expect(await order("tags:sale", "brand:\\-x")).toEqual([3, 1, 2]);
  expect(await order("tags:sale", "brand:\\-x<score=2>")).toEqual([3, 2, 1]);
  expect(await order(["tags:gift", "brand:a:b"], "tags:-gift")).toEqual([1, 2, 3]);
});

test("a map shows the hits in its view, also across the date line and once round the globe", async () => {
  const map = mount(connectGeoSearch, {}, { attributeForGeo: "place" });
  const shows = (expected) => eventually(() => expect(map.items.map(({ _geoloc }) => _geoloc.lng)).toEqual(expected));
  await shows([139, 179, -172]);
  for (const [west, east, expected] of [
    [170, -170, [179, -172]],
    [-200, -175, [179]],
    [-300, 300, [139, 179, -172]],
    [100, 150, [139]],
  ]) {
    map.refine({ northEast: { lat: 50, lng: east }, southWest: { lat: -50, lng: west } });
    await shows(expected);
  }
  const around = async (params) =>
    ids(await search({ aroundLatLng: "-14, -171", ...params }, { attributeForGeo: "place" }));
  expect([await around({}), await around({ aroundRadius: 200_000 })]).toEqual([[3, 2, 1], [3]]);
});

test("a search with facets of every type is sent once", async () => {
  const { asked, fetch } = recorder();
  const { facets, facets_stats } = await search({ query: "mug", facets: ["rating", "shelf", "added"] }, { fetch });
  expect([facets, Object.keys(facets_stats), asked.length]).toEqual([
    { rating: { 3: 2, 4.5: 1 }, shelf: { cups: 3 }, added: {} },
    ["rating", "added"],
    1,
  ]);
});

test("an exclusion keeps the items that lack the attribute, and a widget's sort replaces a fixed one", async () => {
  expect(ids(await search({ facetFilters: ["family:-mug"] }))).toContain(LONG_ID);
  const options = { indexName: "products:price:desc", parameters: { sort: "price" } };
  expect(ids(await search({ query: "mug" }, options))).toEqual([3, 2, 1]);
});

test('an "and" list narrows its own counts, in the one request that serves the other lists too', async () => {
  const lists = [
    [connectRefinementList, { attribute: "tags", operator: "and" }],
    [connectRefinementList, { attribute: "brand" }],
  ];
  expect(await shop({ refinementList: { tags: ["new"], brand: ["\\-x"] } }, ...lists)).toMatchObject({
    shown: [
      ["new 1", "gift 1"],
      ["-x 1", "a:b 1"],
    ],
    ids: [2],
    asked: { length: 1 },
  });
  expect((await shop({ refinementList: { tags: ["new", "sale"] } }, ...lists)).ids).toEqual([1]);
});

test('"or" may join ranges and attributes, within a fixed where', async () => {
  const found = async (...request) => ids(await search(...request)).sort();
  const ends = { numericFilters: [["price<15", "price>25"]] };
  expect(await found(ends)).toEqual([1, 3]);
  expect(await found(ends, { parameters: { where: '{"rating":{"lt":4}}' } })).toEqual([3]);
  expect(await found({ facetFilters: [["brand:a:b", "tags:gift"]] })).toEqual([1, 2]);
  expect(await found({ facetFilters: ["tags:new", "tags:sale"] })).toEqual([1]);
});

test("distinct gives one hit for each value, unless a search turns it off", async () => {
  const options = { indexName: "products:price:desc", attributeForDistinct: "family" };
  const one = await search({ facets: ["shelf"] }, options);
  expect([ids(one), one.nbHits, one.facets.shelf]).toEqual([[3, LONG_ID], 2, { cups: 1, pots: 1 }]);
  expect((await search({ distinct: false }, options)).nbHits).toBe(4);
});

test("a snippet is marked and escaped, and has an ellipsis where the text goes on", async () => {
  const snippet = async (params) =>
    (await search({ attributesToSnippet: ["about:4"], ...params })).hits[0]._snippetResult.about.value;
  expect(await snippet({ query: "warm" })).toMatch(/^….*&lt;tea&gt; <mark>warm<\/mark>.{1,12}…$/);
  expect(await snippet({ query: "teapot", snippetEllipsisText: "" })).toMatch(/^Plain words[^…]{1,13}$/);
});

test("related hits have their own marks and are HTML already, and stored tags never become InstantSearch's", async () => {
  const placeholders = { highlightPreTag: "__ais-highlight__", highlightPostTag: "__/ais-highlight__" };
  const { hits, sakuin } = await search({ query: "green mug", ...placeholders });
  expect(hits[0]._highlightResult.about.value).toBe("<\u2060mark>x<\u2060/mark> _\u2060_ais-highlight__");
  expect(sakuin.related.map(({ _highlightResult }) => _highlightResult.name.value).sort()).toEqual([
    "&lt;b&gt;Red&lt;/b&gt; &amp; <mark>mug</mark>",
    "Blue <mark>mug</mark>",
  ]);
});

test("a page beyond the first 1,000 hits is empty, and tells how many there are", async () => {
  expect(await search({ page: 98 })).toMatchObject({ hits: [], page: 98, nbHits: 4, nbPages: 1 });
});

test("suggests within the fixed conditions", async () => {
  const client = createSearchClient({ url: local.api, parameters: { "price.gte": "25", match: "all" } });
  expect([await client.suggest("products", "mu"), await client.suggest("products", " ")]).toEqual([["Green mug"], []]);
  expect(await client.suggest("products", "mu", 8, { facetFilters: [["tags:new"]] })).toEqual([]);
});

describe("the cache", () => {
  const find = async (client, query, indexName = "products") =>
    (await client.search([{ indexName, params: { query } }])).results[0];

  test("answers a repeated search until a minute has passed or it is cleared", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const { asked, fetch } = recorder();
    const client = createSearchClient({ url: local.api, fetch });
    for (const query of ["tea", "teap", "tea"]) expect(ids(await find(client, query))).toEqual([LONG_ID]);
    expect(asked).toHaveLength(2);
    vi.setSystemTime(Date.now() + 60_000);
    await find(client, "tea");
    client.clearCache();
    await find(client, "tea");
    expect(asked).toHaveLength(4);
    const uncached = createSearchClient({ url: local.api, fetch, cacheSeconds: 0 });
    for (const _ of [1, 2]) await find(uncached, "tea");
    expect(asked).toHaveLength(6);
  });

  test("keeps no error", async () => {
    const faults = [new Response("{}", { status: 503 }), new Response("<html>")];
    const client = createSearchClient({ url: local.api, fetch: async (url) => faults.shift() ?? fetch(url) });
    for (const status of [503, 200]) await expect(find(client, "tea")).rejects.toMatchObject({ status });
    expect(ids(await find(client, "tea"))).toEqual([LONG_ID]);
  });

  test("keeps no request that hangs, and that one fails in time", async () => {
    const sends = [() => new Promise(() => {}), fetch];
    const client = createSearchClient({ url: local.api, fetch: (url) => sends.shift()(url) });
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const hung = find(client, "tea").catch((error) => error);
    vi.advanceTimersByTime(10_000);
    vi.useRealTimers();
    expect(await hung).toMatchObject({ status: 0, message: expect.stringContaining("within 10 seconds") });
    expect(ids(await find(client, "tea"))).toEqual([LONG_ID]);
  });

  test.for(["headers", "fetch"])("shares nothing between users whose token comes from %s", async (option) => {
    let sub = "gift";
    const headers = () => ({ "x-sakuin-claims": JSON.stringify({ sub }) });
    const signIn = { headers, fetch: (url) => fetch(url, { headers: headers() }) }[option];
    const client = createSearchClient({ url: local.api, signedIn: true, [option]: signIn });
    expect(ids(await find(client, "mug", "shared"))).toEqual([2]);
    sub = "sale";
    const other = await find(client, "mug", "shared");
    expect([ids(other).sort(), other.sakuin.cost]).toEqual([[1, 3], undefined]);
  });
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

describe("refuses by name, before any request, in an error event", () => {
  test.for([
    [{ filters: "price > 1" }, '"filters"'],
    [{ aroundLatLng: "1,2" }, "attributeForGeo"],
    [{ insideBoundingBox: "1,2,3" }, '"1,2,3"', { attributeForGeo: "place" }],
    [{ insidePolygon: [[1, 2, 3, 4, 5, 6]] }, '"insidePolygon"'],
    [{ optionalFilters: ["brand"] }, '"brand"'],
    [{ attributesToSnippet: ["*:5"] }, 'the snippet "*:5"'],
    [{ distinct: true }, "attributeForDistinct"],
    [{ distinct: 2 }, "distinct: 2", { attributeForDistinct: "family" }],
    [{ facets: ["*"] }, '["*"]'],
    [{ facetFilters: ["brand: "] }, '"brand: "'],
    [{ numericFilters: ["price:1 TO 5"] }, '"price:1 TO 5"'],
    [{}, 'the sort "price"', { indexName: "products:price" }],
    [{ facetFilters: [["brand:b"]] }, '"brand.eq"', { parameters: { "brand.eq": "a" } }],
  ])("%j", async ([params, named, options]) => {
    const { errors } = mount(
      connectConfigure,
      { searchParameters: params },
      { ...options, fetch: () => expect.unreachable() },
    );
    await eventually(() => expect(errors).toEqual([expect.stringContaining(named)]));
  });
});
