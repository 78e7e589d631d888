import { BatchWriteItemCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { generateCatalogue } from "../../bench/catalogue.ts";
import { stackOf } from "../../bench/setups.ts";
import { Shop } from "../../bench/shop.ts";
import { newReader, parametersOf } from "../../bench/visit.ts";
import { estimate } from "../../src/cli/estimate/estimate.ts";
import { takeSample } from "../../src/cli/estimate/sample.ts";
import { defineIndex } from "../../src/core/definition/definition.ts";
import { runMerges } from "../../src/core/maintain/merge/merge-job.ts";
import { chunks } from "../../src/core/store/batches.ts";
import { Pacer, UNLIMITED } from "../../src/core/store/pacer.ts";
import { optionsFor, sakuin } from "../support/cli.ts";
import { PRODUCTS, testStack } from "../support/test-stack.ts";

const rowsOf = (count) => generateCatalogue(count).products.map(({ row }) => row);
const rows = rowsOf(300);
const definitionOf = ({ stack }) => defineIndex(stack, stack.config.indexes[0]);
const estimateOf = ({ stack }, sample) => estimate(stack, stack.config.indexes[0], sample);
const sampleOf = (some, items) => ({ rows: some, items: { likely: items }, tableRows: items, rowBytes: 100 });

function expectNear(what, foretold, real, share) {
  expect.soft(Math.abs(foretold / real - 1), `${what}: ${foretold} for ${real}`).toBeLessThanOrEqual(share);
}

test("the command prices changes and searches, and writes nothing", async () => {
  const stack = await testStack(PRODUCTS, { build: false });
  await stack.putTyped("products", rows.slice(0, 60));
  const [json, text, wrong] = await Promise.all(
    [["--json", "--write-price", "2", "--read-price", "0"], ["products"], ["nothing"]].map((args) =>
      sakuin(["estimate", ...args, ...optionsFor(stack)]),
    ),
  );
  expect(await stack.indexRows()).toEqual([]);
  // So few items are never merged: each is a head and a pending row, in a transaction.
  const [report] = JSON.parse(json.stdout).indexes;
  expect(report).toMatchObject({ items: 60, backfill: { writeUnits: 240, dollars: 480 / 1e6 } });
  expect(text.stdout).toMatch(/update of price +4 /);
  expect(text.stdout).toMatch(
    /facets on category and price:\n +on a warm reader: about 2 read units.*\n +on a new reader/,
  );
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('no index "nothing"') });
});

test("a sample is scaled to the table, and holds only what the index reads", async () => {
  const stack = await testStack(PRODUCTS, { build: false });
  await stack.putTyped(
    "products",
    rows.map((row) => ({ ...row, password: { S: "hunter2" } })),
  );
  const definition = definitionOf(stack);
  const [part, whole] = await Promise.all([100, 1000].map((size) => takeSample(stack.runtime, definition, size)));

  expect(part).toMatchObject({ complete: false, tableRows: 300 });
  expect(part.rowsRead).toBeLessThan(120);
  expect(whole).toMatchObject({ complete: true, tableRows: 300 });
  expect(JSON.stringify(whole)).not.toContain("hunter2");
  const [guessed, exact] = await Promise.all([part, whole].map((sample) => estimateOf(stack, sample)));
  expect(guessed.storageBytes / exact.storageBytes).toBeCloseTo(1, 0.3);
});

test("only the items that the index holds count, and an empty source costs nothing", async () => {
  const stack = await testStack(
    {
      sources: { logins: { partitionKey: "user", sortKey: "at" } },
      indexes: { last: { source: "logins", latestPerPartition: true, where: { ok: true }, fields: { at: "date" } } },
    },
    { build: false },
  );
  const definition = definitionOf(stack);
  const current = async () => estimateOf(stack, await takeSample(stack.runtime, definition, 100));
  expect(await current()).toEqual({
    items: 0,
    changes: [],
    backfill: { writeUnits: 0, readUnits: 0, seconds: 0 },
    sweep: { writeUnits: 0, readUnits: 0, seconds: 0 },
    storageBytes: 0,
  });

  await stack.put(
    "logins",
    { user: "a", at: "2024-01-01", ok: true },
    { user: "a", at: "2024-01-02", ok: true },
    { user: "b", at: "2024-01-03", ok: true },
    { user: "c", at: "2024-01-04", ok: false },
  );
  expect(await current()).toMatchObject({
    items: 2,
    changes: [
      { change: "insert", writeUnits: 4 },
      { change: "update", attribute: "at", writeUnits: 6 },
      { change: "delete", writeUnits: 4 },
    ],
  });
});

/**
 * A runtime whose writes are billed by DynamoDB Local, and not by Sakuin's own arithmetic. Its figures are right only for
 * plain writes, so a transaction is sent as those, and counted twice.
 */
function billed(stack, overrides) {
  const bill = { units: 0 };
  const send = async (table, writes, times) => {
    const requests = writes.map(({ row, key }) =>
      row ? { PutRequest: { Item: row } } : { DeleteRequest: { Key: key } },
    );
    for (const batch of chunks(requests, 25)) {
      const input = { RequestItems: { [table]: batch }, ReturnConsumedCapacity: "TOTAL" };
      const { ConsumedCapacity } = await stack.client.send(new BatchWriteItemCommand(input));
      bill.units += times * ConsumedCapacity[0].CapacityUnits;
    }
    return { unprocessed: [] };
  };
  const store = {
    transact: (_, table, writes) =>
      send(
        table,
        writes.filter(({ kind }) => kind !== "check"),
        2,
      ),
    put: (_, table, items) =>
      send(
        table,
        items.map((row) => ({ row })),
        1,
      ),
    putIf: (_, table, row) => send(table, [{ row }], 1),
    removeIf: (_, table, key) => send(table, [{ key }], 1),
    remove: (_, table, keys) =>
      send(
        table,
        keys.map((key) => ({ key })),
        1,
      ),
  };
  return { runtime: stack.withStore(store, overrides), bill };
}

test("the estimate agrees with what DynamoDB Local bills for the stream and its merges, and with a search", async () => {
  const stack = await testStack();
  await stack.putTyped("products", rows);
  const { changes, search } = await estimateOf(stack, await takeSample(stack.runtime, definitionOf(stack), 1000));

  const stream = billed(stack);
  await stack.drain(stream.runtime);
  const job = billed(stack, { now: () => Date.now() + 3_600_000 });
  await runMerges(job.runtime, { pacer: new Pacer(job.runtime, UNLIMITED) });
  expect(job.bill.units).toBeGreaterThan(0);
  expectNear("insert", changes[0].writeUnits, (stream.bill.units + job.bill.units) / rows.length, 0.1);

  const query = "total=true&facets=category&facets=price";
  const units = async () => (await stack.get("/indexes/products/search", query)).body.cost.readUnits;
  expect(Math.abs(search.cold - (await units()))).toBeLessThanOrEqual(2);
  expect(Math.abs(search.warm - (await units()))).toBeLessThanOrEqual(1.5);
});

test("a small sample foretells an index ten times its size", async () => {
  const all = rowsOf(5000);
  const { changes, search, storageBytes } = await estimateOf(
    { stack: stackOf("plain") },
    sampleOf(all.slice(0, 500), 5000),
  );
  const shop = await Shop.open(all, "plain", { seed: "estimate", changes: 500, visits: 1 });
  const ask = newReader(shop);
  expectNear("insert", changes[0].writeUnits, shop.writes.insert.writeUnits, 0.2);
  expectNear("storage", storageBytes, 5000 * shop.writes.storedBytes, 0.35);
  expectNear("cold", search.cold, (await ask(parametersOf({}))).readUnits, 0.5);
  expectNear("warm", search.warm, (await ask(parametersOf({}))).readUnits, 0.5);
});

test("the items of many small tenants are priced with merges", async () => {
  const stack = stackOf({ fields: { name: "text", product_id: "keyword" }, require: ["product_id"] });
  const { changes, search } = await estimateOf({ stack }, sampleOf(rows, 300));
  expect(search.asOneTenant).toBe(true);
  // A head and a pending row take four, and deleting the merged row a fifth.
  expect(changes[0].writeUnits).toBeGreaterThan(5);
});

test("shards shorten a backfill up to its pacing, and are proposed for that or for a peak", async () => {
  const estimateWith = (shards, items, peak) => {
    const stack = stackOf({ fields: { name: "text", price: "number" }, shards });
    return estimate(stack, stack.config.indexes[0], sampleOf(rows.slice(0, 120), items), undefined, peak);
  };
  const [one, eight] = [await estimateWith(1, 10_000_000), await estimateWith(8, 10_000_000)];
  expect(one).toMatchObject({ backfill: { seconds: 40_000 }, shards: { changesPerSecond: 250, proposed: 2 } });
  expect(eight.backfill.seconds).toBeCloseTo(eight.backfill.writeUnits / 2000, -1);
  expect([eight.backfill.seconds < 40_000, eight.search.warm]).toEqual([true, 8 * one.search.warm]);
  expect((await estimateWith(1, 10_000)).shards.proposed).toBe(1);
  expect((await estimateWith(1, 10_000, 1200)).shards.proposed).toBe(5);
});
