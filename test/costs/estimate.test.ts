import { BatchWriteItemCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { generateCatalogue } from "../../bench/catalogue.ts";
import { tapped } from "../../bench/changes.ts";
import { estimate } from "../../src/cli/estimate/estimate.ts";
import { takeSample } from "../../src/cli/estimate/sample.ts";
import { defineIndex } from "../../src/core/definition/definition.ts";
import { sweep } from "../../src/core/maintain/sweep/sweep.ts";
import { chunks } from "../../src/core/store/batches.ts";
import { Pacer, UNLIMITED } from "../../src/core/store/pacer.ts";
import { sum, transactionUnits } from "../../src/core/store/units.ts";
import { optionsFor, sakuin } from "../support/cli.ts";
import { PRODUCTS, testStack } from "../support/test-stack.ts";

const rows = generateCatalogue(300).products.map(({ row }) => row);
const definitionOf = ({ stack }) => defineIndex(stack, stack.config.indexes[0]);

test("the command foretells, before the index is built, what the backfill then writes", async () => {
  const stack = await testStack(PRODUCTS, { build: false });
  await stack.putTyped("products", rows.slice(0, 60));
  const [json, text, wrong] = await Promise.all(
    [["--json", "--write-price", "2", "--read-price", "0"], ["products"], ["nothing"]].map((args) =>
      sakuin(["estimate", ...args, ...optionsFor(stack)]),
    ),
  );
  expect(await stack.indexRows()).toEqual([]);

  const { runtime, transactions } = tapped(stack.runtime);
  await stack.build(runtime);
  const written = sum(transactions.filter((writes) => writes.length > 1).map(transactionUnits));
  const [report] = JSON.parse(json.stdout).indexes;
  expect(report).toMatchObject({ items: 60, backfill: { writeUnits: written, dollars: (2 * written) / 1e6 } });
  expect(text.stdout).toMatch(/update of price +12 +2 +\$7\.75/);
  expect(text.stdout).toMatch(/Sweep, once it is replaced: [\d,]+ write units.*carry on name +none \(now\) +all/s);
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
  const [guessed, exact] = [part, whole].map((sample) => estimate(definition, sample).backfill.writeUnits);
  expect(guessed / exact).toBeCloseTo(1, 0.7);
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
  const current = async () => estimate(definition, await takeSample(stack.runtime, definition, 100));
  expect(await current()).toEqual({
    items: 0,
    changes: [],
    carry: [],
    backfill: { writeUnits: 0, readUnits: 0 },
    sweep: { writeUnits: 0, readUnits: 0 },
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
 * A runtime whose index writes are billed by DynamoDB Local, and not by Sakuin's own arithmetic. Its figures are right
 * only for plain writes, so a transaction is sent as those, and counted twice.
 */
function billed(stack, overrides = {}) {
  let units = 0;
  const send = async (table, requests, times) => {
    for (const batch of chunks(requests, 25)) {
      const input = { RequestItems: { [table]: batch }, ReturnConsumedCapacity: "TOTAL" };
      const { ConsumedCapacity } = await stack.client.send(new BatchWriteItemCommand(input));
      units += times * ConsumedCapacity[0].CapacityUnits;
    }
    return { unprocessed: [] };
  };
  const requestOf = ({ row, key }) => (row ? { PutRequest: { Item: row } } : { DeleteRequest: { Key: key } });
  const runtime = stack.withStore(
    {
      transact: (real, table, writes) =>
        writes.length > 1 ? send(table, writes.map(requestOf), 2) : real(table, writes),
      remove: (_, table, keys) =>
        send(
          table,
          keys.map((key) => requestOf({ key })),
          1,
        ),
    },
    overrides,
  );
  return { runtime, units: () => units };
}

test("what a real run is billed and what its searches read agree with the estimate, with and without carry", async () => {
  const items = Array.from({ length: 24 }, (_, n) => ({
    id: `p${n}`,
    name: `Mug ${n}`,
    about: `A cup of size ${n}, ${"glazed ".repeat(n % 4 === 0 ? 200 : 1)}`,
    tags: [`a${n}`, `B${n % 3}`],
    price: 100 + n,
  }));
  const config = (carry) => ({
    sources: { products: { partitionKey: "id" } },
    indexes: {
      products: {
        source: "products",
        fields: {
          name: { type: "text", carry },
          about: { type: "text", substrings: false },
          tags: { type: "keyword", many: true, ignoreCase: true },
          price: "number",
        },
      },
    },
  });
  const stack = await testStack(config(undefined), { build: false });
  await stack.put("products", ...items);
  await stack.takeRecords("products");
  const definition = definitionOf(stack);
  const foretold = estimate(definition, await takeSample(stack.runtime, definition, 100));
  const unitsOf = async (work, overrides) => {
    const bill = billed(stack, overrides);
    await work(bill.runtime);
    return bill.units();
  };
  const later = { now: () => Date.now() + 3_600_000 };

  for (const [round, choice] of foretold.carry.filter(({ field }) => field === "name").entries()) {
    await stack.deploy(config(choice.carry === "all" ? "all" : undefined));
    const built = await unitsOf((runtime) => stack.build(runtime));
    if (round === 0) expect(built).toBe(foretold.backfill.writeUnits);
    const { cost } = (await stack.get("/indexes/products/search", "name.contains=mug")).body;
    // A cold reader also reads the catalog, and sizes up its plans.
    expect(cost.readUnits - choice.pageUnits, choice.carry).toBeGreaterThanOrEqual(-1);
    expect(cost.readUnits - choice.pageUnits, choice.carry).toBeLessThanOrEqual(3);

    await stack.put("products", ...items.map((item) => ({ ...item, price: item.price + 100 * (round + 1) })));
    const repriced = await unitsOf((runtime) => stack.drain(runtime));
    expect(repriced / items.length, choice.carry).toBeCloseTo(choice.writeUnits.price);
  }
  const swept = await unitsOf(
    (runtime) => sweep(runtime, stack.stack, { pacer: new Pacer(runtime, UNLIMITED) }),
    later,
  );
  const checkpoints = 8;
  expect(swept - checkpoints).toBe(foretold.sweep.writeUnits);
});
