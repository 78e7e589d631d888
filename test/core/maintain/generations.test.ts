import { DeleteTableCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { amend } from "../../../src/core/catalog/catalog.ts";
import { readCatalog, updateCatalog } from "../../../src/core/catalog/catalog-table.ts";
import { generationOf } from "../../../src/core/format/keys.ts";
import { repairGaps } from "../../../src/core/maintain/repair/repair.ts";
import { readStatus } from "../../../src/core/maintain/status.ts";
import { sweep } from "../../../src/core/maintain/sweep/sweep.ts";
import { Pacer, UNLIMITED } from "../../../src/core/store/pacer.ts";
import { runMergeJob } from "../../support/segments.ts";
import { testStack } from "../../support/test-stack.ts";
import { gate, slowWriter } from "../write/fixture.ts";

const sources = { products: { partitionKey: "id" } };
const config = (fields, options = {}) => ({
  sources,
  indexes: { products: { source: "products", fields, ...options } },
});
const BY_NAME = config({ name: "text" });
const WITH_PRICE = config({ name: "text", price: "number" });

const status = async (stack, query) => (await stack.get("/indexes/products/search", query)).status;
const ids = (stack, query = "") => stack.find("products", query, "id");
const states = async (stack) => (await readCatalog(stack.runtime, "products")).generations.map(({ state }) => state);
const later = (stack) => stack.withStore({}, { now: () => Date.now() + 2 * stack.runtime.timing.sweepAfter });
const sweepWith = (stack, runtime) => sweep(runtime, stack.stack, { pacer: new Pacer(runtime, UNLIMITED) });

async function serving(document) {
  const stack = await testStack(document);
  await stack.put(
    "products",
    { id: "a", name: "mug", price: "9", kind: "x" },
    { id: "b", name: "cup", price: "10", kind: "y" },
  );
  await stack.drain();
  return stack;
}

async function expectOnlyTargetRemains(stack) {
  await sweepWith(stack, later(stack));
  const { target, generations } = await readCatalog(stack.runtime, "products");
  expect(generations.map(({ id }) => id)).toEqual([target]);
  expect([...new Set((await stack.indexRows()).map(generationOf))]).toEqual([target]);
  expect(await stack.verify()).toEqual([]);
}

test("a field is added while a writer and a reader keep going", async () => {
  const stack = await testStack(BY_NAME);
  const still = Array.from({ length: 60 }, (_, n) => ({ id: `still${n}`, name: "mug", price: n }));
  await stack.put("products", ...still);
  await stack.drain();

  let running = true;
  const seen = { reads: 0, writes: 0, newField: [] };
  const writer = async () => {
    for (; running; seen.writes++) {
      const id = `busy${seen.writes % 5}`;
      if (seen.writes % 3 === 2) await stack.delete("products", { id });
      else await stack.put("products", { id, name: `mug ${seen.writes}`, price: 1000 + seen.writes });
      await stack.drain();
    }
  };
  const reader = async () => {
    for (; running; seen.reads++) {
      const old = await stack.get("/indexes/products/search", "name.contains=mug&limit=100");
      expect(old.body.items.filter(({ id }) => id.startsWith("still"))).toHaveLength(still.length);
      const { status, body } = await stack.get("/indexes/products/search", "price.lt=3&sort=price");
      if (status === 200) expect(body.items).toEqual(still.slice(0, 3));
      if (seen.newField.at(-1) !== status) seen.newField.push(status);
    }
  };
  const bothGoOn = async () => {
    const { reads, writes } = seen;
    await expect.poll(() => seen.reads > reads + 1 && seen.writes > writes + 1, { timeout: 60_000 }).toBe(true);
  };
  const change = async () => {
    await bothGoOn();
    await stack.deploy(WITH_PRICE);
    await bothGoOn();
    await stack.build();
    await bothGoOn();
    await sweepWith(stack, later(stack));
    await bothGoOn();
  };
  await Promise.all([writer(), reader(), change().finally(() => (running = false))]);

  expect(seen.newField).toEqual([400, 503, 200]);
  await expectOnlyTargetRemains(stack);
});

test("a removed attribute stops being returned at once", async () => {
  const stack = await serving(config({ name: "text", price: "number" }, { store: ["kind"] }));
  await stack.deploy(BY_NAME);
  expect(await stack.search("products", "name.contains=mug")).toEqual([{ id: "a", name: "mug" }]);
  expect((await stack.get("/indexes/products/item", "id=a")).body.item).toEqual({ id: "a", name: "mug" });
  expect(await status(stack, "price.lt=10")).toBe(400);
  await stack.build();
  await expectOnlyTargetRemains(stack);
});

test("a retyped field answers 503 rather than by its old type, and an old cursor is refused after the switch", async () => {
  const stack = await serving(config({ name: "text", price: "keyword" }));
  expect(await ids(stack, "sort=price")).toEqual(["b", "a"]);
  await stack.deploy(WITH_PRICE);
  expect(await status(stack, "sort=price")).toBe(503);
  const { cursor } = (await stack.get("/indexes/products/search", "sort=name&limit=1")).body;
  await stack.build();
  expect(await ids(stack, "sort=price")).toEqual(["a", "b"]);
  expect(await status(stack, `sort=name&cursor=${cursor}`)).toBe(400);
});

test("a new time zone rebuilds date fields, and no index without them", async () => {
  const document = config({ name: "text", at: "date" });
  const stack = await serving(document);
  await stack.deploy({ ...document, timeZone: "Asia/Tokyo" });
  expect([await status(stack, "at.gte=2024-05-01"), await status(stack, "name.contains=mug")]).toEqual([503, 200]);

  const dateless = await serving(BY_NAME);
  await dateless.deploy({ ...BY_NAME, timeZone: "Asia/Tokyo" });
  expect(await states(dateless)).toEqual(["ready"]);
});

test("an index whose where changed is not served by the old generation", async () => {
  const stack = await serving(BY_NAME);
  await stack.deploy(config({ name: "text" }, { where: { kind: "x" } }));
  expect(await status(stack, "")).toBe(503);
  await stack.build();
  expect(await ids(stack)).toEqual(["a"]);
});

test("require holds from the moment it is declared, and a generation built with it never serves across tenants", async () => {
  const open = config({ name: "text", kind: "keyword" });
  const stack = await serving(open);
  await stack.deploy(config({ name: "text", kind: "keyword" }, { require: ["kind"] }));
  expect([await status(stack, ""), await ids(stack, "kind.eq=x")]).toEqual([400, ["a"]]);
  await stack.build();

  await stack.deploy(open);
  expect([await status(stack, ""), await status(stack, "kind.eq=x&kind.eq=y"), await ids(stack, "kind.eq=y")]).toEqual([
    503,
    503,
    ["b"],
  ]);
  await stack.build();
  expect(await ids(stack)).toEqual(["a", "b"]);
});

test("a change rolled back in mid-build needs no build, and has missed no write", async () => {
  const stack = await serving(BY_NAME);
  await stack.deploy(WITH_PRICE);
  await stack.put("products", { id: "c", name: "pot" });
  await stack.drain();
  await stack.deploy(BY_NAME);
  expect(await states(stack)).toEqual(["ready", "retired"]);
  expect(await ids(stack)).toEqual(["a", "b", "c"]);
  await expectOnlyTargetRemains(stack);
});

test("a build whose target changes under it never serves, and the backfill turns to the new target", async () => {
  const stack = await serving(BY_NAME);
  await stack.deploy(WITH_PRICE);
  const { reached, open, pass } = gate();
  const build = stack.build(stack.withStore({ scan: (send, request) => pass().then(() => send(request)) }));
  await reached;
  await stack.deploy(config({ name: "text", kind: "keyword" }));
  open();
  await build;
  expect(await states(stack)).toEqual(["retired", "retired", "ready"]);
  expect(await ids(stack, "kind.eq=y")).toEqual(["b"]);
  await expectOnlyTargetRemains(stack);
});

test("a removed index is swept, but not while anyone may hold it, and its neighbour in the table stays", async () => {
  const stack = await serving({ sources, indexes: { ...BY_NAME.indexes, extra: WITH_PRICE.indexes.products } });
  await stack.deploy(BY_NAME);
  const rows = (await stack.indexRows()).length;
  const { generations } = await readCatalog(stack.runtime, "extra");
  const wait = await sweepWith(stack, stack.withStore({}, { now: () => generations[0].retiredAt + 1 }));
  expect([wait, (await stack.indexRows()).length]).toEqual([stack.runtime.timing.sweepAfter - 1, rows]);
  expect((await readStatus(stack.runtime, stack.stack)).map(({ state }) => state)).toEqual(["ready", "removed"]);

  await expectOnlyTargetRemains(stack);
  expect((await readStatus(stack.runtime, stack.stack)).map(({ name }) => name)).toEqual(["products"]);
});

test("a writer that comes back after the sweep leaves nothing in the old generation", async () => {
  const stack = await serving(BY_NAME);
  await stack.put("products", { id: "c", name: "pot" });
  const { reached, open, pass } = gate();
  let late = 0;
  const get = (send, request) => pass().then(() => send(request));
  const delivery = stack.deliver(
    await stack.takeRecords("products"),
    stack.withStore({ get }, { now: () => Date.now() + late }),
  );
  await reached;
  await stack.deploy(WITH_PRICE);
  await stack.build();
  await sweepWith(stack, later(stack));
  late = 2 * stack.runtime.timing.sweepAfter;
  open();

  expect(await delivery).toEqual({ batchItemFailures: [] });
  await expectOnlyTargetRemains(stack);
});

test("a write in flight when a generation is added reaches it through the backfill", async () => {
  const stack = await serving(BY_NAME);
  await stack.put("products", { id: "c", price: 1 });
  const finish = await slowWriter(stack, await stack.takeRecords("products"));
  await stack.deploy(WITH_PRICE);
  await stack.build();
  await finish();
  expect(await ids(stack, "price.eq=1")).toEqual(["c"]);
});

test.for(["products", "search-index"])("a recreated %s table is indexed afresh", async (table) => {
  const stack = await serving(BY_NAME);
  await stack.client.send(new DeleteTableCommand({ TableName: `${stack.service}-local-${table}` }));
  await stack.deploy(BY_NAME);
  expect(await status(stack, "")).toBe(503);
  await stack.build();
  expect(await ids(stack)).toEqual(table === "products" ? [] : ["a", "b"]);
  await expectOnlyTargetRemains(stack);
});

test("a source whose key differs from the file stops the deployment before anything changes", async () => {
  const stack = await serving(BY_NAME);
  const wrong = { ...WITH_PRICE, sources: { products: { partitionKey: "sku" } } };
  await expect(stack.deploy(wrong)).rejects.toThrow(
    /has the key id \(string\), but sakuin.yml declares sku \(string\)/,
  );
  expect(await states(stack)).toEqual(["ready"]);
});

test("a generation in an unknown format is neither read nor written, stops no other, and is repaired later", async () => {
  const stack = await serving({ sources, indexes: { ...BY_NAME.indexes, other: BY_NAME.indexes.products } });
  const setFormat = (format) =>
    updateCatalog(stack.runtime, "products", (catalog) => amend(catalog, catalog.target, { format }));
  const [{ format }] = (await readCatalog(stack.runtime, "products")).generations;
  await setFormat(99);
  expect((await stack.get("/indexes/products/search")).body.error.message).toMatch(/format 99.*Upgrade/);
  await stack.put("products", { id: "c" });
  await stack.drain();
  expect(await stack.find("other", "", "id")).toEqual(["a", "b", "c"]);
  await expect(runMergeJob(stack.runtime)).resolves.toBe(true);
  await expect(stack.verify()).rejects.toThrow("Not built: products");

  await setFormat(format);
  expect(await ids(stack)).toEqual(["a", "b"]);
  const runtime = stack.withStore({}, { now: () => Date.now() + 3 * stack.runtime.timing.clockSlack });
  await repairGaps(runtime, { pacer: new Pacer(runtime, UNLIMITED), catchUp: async () => {} });
  expect(await ids(stack)).toEqual(["a", "b", "c"]);
});
