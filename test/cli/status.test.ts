import { expect, test } from "vitest";
import { waitingSince } from "../../src/core/maintain/lag.ts";
import { watch } from "../../src/core/maintain/watch.ts";
import { harness, putLargeSegments } from "../aws/functions.ts";
import { optionsFor, sakuin } from "../support/cli.ts";
import { testStack } from "../support/test-stack.ts";

test("an index is behind while writes wait, and ready once they are searchable", async () => {
  const stack = await testStack();
  const status = async (...args) => (await sakuin(["status", ...args, ...optionsFor(stack)])).stdout;
  await stack.put("products", { product_id: "p1" });
  expect(await status()).toMatch(/products +behind +writes have been waiting for about \d+ s/);
  await stack.drain();
  expect(JSON.parse(await status("--json")).indexes).toMatchObject([{ state: "ready", lagSeconds: 0 }]);
});

test("with no position to go by, the lag is that of the oldest sampled write that is still waiting", async () => {
  const stack = await testStack();
  const [now, minute] = [Date.now(), 60_000];
  const records = [];
  const write = async (minutesAgo, item) => {
    await stack.put("products", item);
    const [record] = await stack.takeRecords("products");
    record.dynamodb.ApproximateCreationDateTime = (now - minutesAgo * minute) / 1000;
    return records.push(record) && record;
  };
  const streams = {
    shards: async (streamArn) => ({ shards: [{ streamArn, shardId: "only" }] }),
    iterator: async (_, { since }) => `${since}`,
    records: async (_, since) => ({
      records: records
        .filter(({ dynamodb }) => 1000 * dynamodb.ApproximateCreationDateTime >= Number(since))
        .slice(0, 1),
    }),
  };
  const lag = async () => (await waitingSince(stack.withStore({}, { now: () => now }), streams)).get("products");

  await stack.deliver([await write(200, { product_id: "busy", price: 1 })]);
  await write(0, { product_id: "busy", price: 2 });
  expect(await lag()).toBeUndefined();
  await write(40, { product_id: "stuck" });
  records.sort((a, b) => a.dynamodb.ApproximateCreationDateTime - b.dynamodb.ApproximateCreationDateTime);
  expect(await lag()).toBeCloseTo(now - 40 * minute, 0);
});

test("unusable values that a backfill met are shown by field, and feed the alarm until they are corrected", async () => {
  const id = "123456789012345678901234567890";
  const stack = await testStack(
    {
      sources: { books: { partitionKey: { name: "id", type: "number" } } },
      indexes: { books: { source: "books", fields: { price: "number", title: "text" } } },
    },
    { build: false },
  );
  await stack.putTyped("books", [{ id: { N: id }, price: { S: "ask" } }]);
  await stack.build();
  const [text, json] = await Promise.all(
    [[], ["--json"]].map((args) => sakuin(["status", ...args, ...optionsFor(stack)])),
  );
  expect(text.stdout).toMatch(new RegExp(`books +price +1 +\\{"id":${id}\\}`));
  expect(json.stdout).toContain(`"unusable":[{"field":"price","count":1,"exact":true,"examples":[{"id":${id}}]}]`);

  const { runtime, queue, count, counts } = harness(stack);
  await watch(runtime, queue, count);
  await stack.putTyped("books", [{ id: { N: id }, price: { N: "1" } }]);
  await stack.drain();
  await watch(runtime, queue, count);
  expect(counts).toEqual([["UnusableValues", 1]]);
});

test("a search index shows its segments and pending rows; with require, those of the tenant that is named", async () => {
  const fields = { name: "text", shop: "keyword" };
  const stack = await testStack({
    sources: { products: { partitionKey: "id" } },
    indexes: {
      all: { source: "products", fields },
      shops: { source: "products", fields, require: ["shop"] },
      sorted: { source: "products", fields: { shop: "keyword" } },
    },
  });
  const usual = { ...stack.runtime };
  await putLargeSegments(stack, 3, (n) => ({ id: `p${n}`, name: "mug", shop: n < 2 ? "a=b" : "c" }));
  await stack.put("products", { id: "new", name: "cup", shop: "a=b" });
  await stack.drain(usual);
  const [text, json, wrong] = await Promise.all(
    [[], ["--json", "--tenant", "shop=a=b"], ["--tenant", "name=mug"]].map((args) =>
      sakuin(["status", ...args, ...optionsFor(stack)]),
    ),
  );
  expect(text.stdout).toMatch(/all +ready +3 segments and 1 pending row; 1 scope has waited \d+ s for a merge\n/);
  expect(text.stdout).toMatch(/shops +ready +--tenant shows segments and pending rows; 1 scope has waited/);
  expect(JSON.parse(json.stdout).indexes.map(({ merging }) => merging)).toMatchObject([
    { scope: { segments: 3, pendingRows: 1, exact: true }, waitingScopes: 1, stuck: false },
    { scope: { segments: 2, pendingRows: 1, exact: true }, waitingScopes: 1, stuck: false },
    null,
  ]);
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining("Name shop.") });
});
