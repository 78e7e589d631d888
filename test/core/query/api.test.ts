import { Validator } from "@seriousme/openapi-schema-validator";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SakuinError } from "../../../src/core/errors.ts";
import { PRODUCTS, TestStack, testStack } from "../../support/test-stack.ts";

const CONFIG = `
sources:
  products: { partitionKey: product_id }
  notes: { partitionKey: id }
indexes:
  products:
    source: products
    public: true
    fields: { name: text, tags: { type: keyword, many: true }, price: number, at: date }
  notes:
    source: notes
    require: [tenant]
    fields: { tenant: keyword, title: text, state: keyword }
`;

let stack: TestStack;
beforeAll(async () => {
  stack = await TestStack.create(CONFIG);
  await stack.put("products", ...[1, 2, 3].map((price) => ({ product_id: `p${price}`, name: "mug", price })));
  const notes = (tenant, count) =>
    Array.from({ length: count }, (_, n) => ({ id: `${tenant}${n}`, tenant, title: `plan ${tenant}`, state: tenant }));
  await stack.put("notes", ...notes("a", 3), ...notes("ab", 5), { id: "nobody's", title: "plan" });
  await stack.drain();
});
afterAll(() => stack.drop());

test.for([
  ["search", "colour.eq=red", /Unknown field "colour".*name, tags, price, at/],
  ["search", "colour.eq=", /Unknown field/],
  ["search", "sort=price:desc", /Unknown field "price:desc".*put a minus before the name/],
  ["search", "price.contains=1", /number field takes eq, ne, lt/],
  ["search", "name=mug", /Unknown parameter "name".*as in "name\.eq"/],
  ["search", "price.lt=cheap", /price\.lt expects a number.*"cheap"/],
  ["search", "at.gte=2024-02-30", /at\.gte expects a date/],
  ["search", "at.gte=2024", /at\.gte expects a date such as 2024-05,/],
  ["search", "at.gte=202405", /at\.gte expects a date/],
  ["search", "price.exists=yes", /true or false/],
  ["search", "sort=tags", /holds many values/],
  ["search", "sort=price&sort=name", /only once/],
  ["search", "limit=0", /from 1 to 1000/],
  ["search", "limit=1001", /from 1 to 1000/],
  ["search", "cursor=abc", /cursor is not one/],
  ["search", "name.contains=%83%8A", /not percent-encoded UTF-8/],
  ["search", `name.contains=${"a".repeat(2049)}`, /over 2048 characters/],
  ["search", `name.contains=${[..."abcdefghijklmnopq"].join("+")}`, /at most 16 words/],
  ["search", Array(201).fill("facets=tags").join("&"), /at most 200 parameters/],
  ["search", Array(201).fill("tags.eq=a").join("&"), /at most 200 parameters/],
  ["search", "by=tags", /Unknown parameter "by"/],
  ["count", "by=price", /takes a keyword field/],
  ["item", "", /Give the key attribute product_id/],
  ["item", "product_id=p1&name=mug", /Unknown parameter "name"/],
])("a bad %s gets 400 with its cause (case %#)", async ([action, query, message]) => {
  const { status, body } = await stack.get(`/indexes/products/${action}`, query);
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
});

test.for(["/indexes/nothing/search", "/indexes/constructor/search", "/indexes/products/scan", "/"])(
  "%s is 404",
  async (path) => {
    expect((await stack.get(path)).status).toBe(404);
  },
);

test("item gives one record or 404", async () => {
  expect((await stack.get("/indexes/products/item", "product_id=p2")).body.item).toEqual({
    product_id: "p2",
    name: "mug",
    price: 2,
  });
  expect((await stack.get("/indexes/products/item", "product_id=p9")).status).toBe(404);
});

test("a cursor serves its own query only, at any page size and in any parameter order", async () => {
  const { cursor } = (await stack.get("/indexes/products/search", "name.contains=mug&price.gt=0&sort=price&limit=1"))
    .body;
  const next = (query, text = cursor) => stack.get("/indexes/products/search", `${query}&cursor=${text}`);
  expect((await next("sort=price&price.gt=0&name.contains=mug")).body.items.map(({ price }) => price)).toEqual([2, 3]);
  expect((await next("name.contains=mug&price.gt=1&sort=price")).status).toBe(400);
  expect((await next("name.contains=mug&price.gt=0&sort=-price")).status).toBe(400);
  expect((await next("name.contains=mug&price.gt=0&sort=price", cursor.replace(/\.\d/, ".9"))).status).toBe(400);
});

test("a query reads only the catalog and index tables, never by Scan, and is billed by AWS's rules", async () => {
  const tables = new Set();
  const note = (send, request) => tables.add(request.table) && send(request);
  const runtime = stack.withStore({ get: note, query: note, scan: () => Promise.reject(new Error("Scan")) });
  const { body } = await stack.get("/indexes/products/search", "name.contains=zzz&explain=true", { runtime });

  expect([...tables]).toEqual([`${stack.service}-local.catalog`, `${stack.service}-local-search-index`]);
  // Consistent gets of the catalog and of a manifest that is not there, which the emulator would call free, and one page.
  expect(body.cost).toEqual({ readUnits: 2.5, requests: 3 });
  expect(body.plan.ranges.filter(({ readUnits }) => readUnits > 0)).toMatchObject([
    { list: "pending", entries: 3, readUnits: 0.5 },
    { list: "manifest", entries: 0, readUnits: 1 },
  ]);
});

test("a failing database is 503, with no table name in the answer", async () => {
  const query = () => Promise.reject(new SakuinError("store.throttled", "Table secret-name: slow down"));
  const { status, text } = await stack.get("/indexes/products/search", "", { runtime: stack.withStore({ query }) });
  expect([status, text.includes("secret-name")]).toEqual([503, false]);
});

test("an index answers 503 until it is built, and then holds the items that were there before", async () => {
  const fresh = await testStack(PRODUCTS, { build: false });
  await fresh.put("products", { product_id: "p1" });
  const fields = { name: "text", category: "keyword", price: "number", registered_at: "date" };
  expect((await fresh.get("/indexes")).body).toEqual({ indexes: [{ name: "products", state: "building", fields }] });
  for (const [action, query] of [["search"], ["count"], ["item", "product_id=p1"]]) {
    expect((await fresh.get(`/indexes/products/${action}`, query)).status).toBe(503);
  }
  await fresh.build();
  expect((await fresh.get("/indexes")).body.indexes[0].state).toBe("ready");
  expect(await fresh.count("products")).toBe(1);
});

test.for([
  "",
  "tenant.eq=",
  "tenant.eq=%E3%80%80",
  "tenant.eq=a&tenant.eq=ab",
  "tenant.eq=a&tenant.eq=",
  "tenant.ne=a",
  "tenant.prefix=a",
  "tenant.exists=false",
  "tenant.eq=a&tenant.orMissing=true",
  "tenant.eq=a&tenant.prefix=a",
  "tenant=a&tenant.eq=ab",
])("require refuses %j on every action", async (query) => {
  for (const [action, key] of [
    ["search", ""],
    ["count", "&by=state"],
    ["item", "&id=a0"],
  ]) {
    expect((await stack.get(`/indexes/notes/${action}`, query + key)).status, action).toBe(400);
  }
});

test("a tenant sees its own items only, and pays for no other's", async () => {
  expect(await stack.find("notes", "tenant.eq=a&title.contains=plan", "id")).toEqual(["a0", "a1", "a2"]);
  expect((await stack.get("/indexes/notes/count", "tenant.eq=a&by=state")).body.groups).toEqual({ a: 3 });
  expect((await stack.get("/indexes/notes/item", "id=a0&tenant.eq=a")).status).toBe(200);
  const [others, absent] = await Promise.all(
    ["ab0", "zz"].map((id) => stack.get("/indexes/notes/item", `id=${id}&tenant=a`)),
  );
  expect([others.status, others.text]).toEqual([404, absent.text]);

  const { items, plan } = (await stack.get("/indexes/notes/search", "tenant.eq=a&title.contains=ab&explain=true")).body;
  expect([items, plan.ranges.find(({ list }) => list === "pending").entries]).toEqual([[], 3]);
});

test("another tenant's cursor is refused", async () => {
  const { cursor } = (await stack.get("/indexes/notes/search", "tenant.eq=ab&limit=1")).body;
  expect((await stack.get("/indexes/notes/search", `tenant.eq=ab&cursor=${cursor}`)).status).toBe(200);
  expect((await stack.get("/indexes/notes/search", `tenant.eq=a&cursor=${cursor}`)).status).toBe(400);
});

test("a cursor spells out no value", async () => {
  const { cursor } = (await stack.get("/indexes/notes/search", "tenant.eq=a&sort=title&limit=1")).body;
  expect(
    cursor
      .split(".")
      .map((part) => Buffer.from(part, "base64url").toString())
      .join(),
  ).not.toContain("plan");
});

test("a public route reveals nothing of other indexes, whatever path comes with it", async () => {
  const route = { routeKey: "GET /indexes/products/search" };
  expect((await stack.get("/indexes/products/search", "", route)).status).toBe(200);
  for (const path of ["/indexes/notes/search", "/indexes/%6eotes/search", "/indexes/products/../notes/search"]) {
    expect((await stack.get(path, "tenant.eq=a", route)).status, path).toBe(404);
  }
  for (const path of ["/indexes", "/openapi.json"])
    expect((await stack.get(path, "", route)).text).not.toContain("notes");
});

test("the OpenAPI document is valid, and the API takes every parameter that it lists", async () => {
  const { body } = await stack.get("/openapi.json");
  expect(await new Validator().validate(structuredClone(body))).toEqual({ valid: true });
  expect(body.paths["/indexes/products/search"].get.security).toEqual([]);
  expect(body.paths["/indexes/notes/search"].get.parameters[0]).toMatchObject({ name: "tenant.eq", required: true });

  for (const [path, { get }] of Object.entries(body.paths)) {
    const example = ({ name, schema }) => {
      const known = { cursor: "", facets: "", where: "{}", boost: "{}", product_id: "p1", id: "a0", "tenant.eq": "a" };
      const [key, text] = path.includes("notes") ? ["id", "title"] : ["product_id", "name"];
      const facetQuery = path.includes("notes") ? "state:a" : "tags:a";
      const value = { ...known, facetQuery, fields: key, snippet: `${text}:40` }[name];
      if (/^at\.(?!exists|orMissing)/.test(name)) return [name, "2024-05-01"];
      return [name, value ?? (schema.items ?? schema).enum?.[0] ?? (schema.type === "boolean" ? "true" : "1")];
    };
    const answer = await stack.get(path, get.parameters.map(example));
    const { required, properties } = get.responses[200].content["application/json"].schema;
    expect(Object.keys(answer.body), `${path}: ${answer.text}`).toEqual(expect.arrayContaining(required));
    expect(Object.keys(properties), path).toEqual(expect.arrayContaining(Object.keys(answer.body)));
  }
});
