import { CreateTableCommand, DeleteTableCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/core/config/load.ts";
import { SakuinError } from "../../src/core/errors.ts";
import { listShards } from "../../src/core/store/shard-reader.ts";
import { tableProperties } from "../../src/core/store/tables.ts";
import { poller as pollerFor } from "../../src/local/poller.ts";
import { readPosition, savePosition } from "../../src/local/runner-state.ts";
import { waitUntilCurrent } from "../../src/local/wait.ts";
import { optionsFor } from "../support/cli.ts";
import { database } from "../support/database.ts";
import { indexes, proxyTo, REFUSED } from "../support/proxy.ts";
import { PRODUCTS, testStack } from "../support/test-stack.ts";
import { eventually, getJson, localStack, ownConfig, productIds, rawRequest, spawnLocal } from "./support.ts";

const numbered = (count) => Array.from({ length: count }, (_, n) => ({ product_id: `p${n}` }));

async function pollerOf(stack, handler, { streams = stack.streams, onGap } = {}) {
  const { streamArn } = await stack.runtime.store.describe(stack.table("products"));
  return { streamArn, poll: pollerFor(stack.runtime, streams, { streamArn, handler, onGap }) };
}

test("the poller gives batches of 100, and resumes at the first failure, also in another process", async () => {
  const stack = await testStack();
  await stack.put("products", ...numbered(130));
  const batches = [];
  const handler = async ({ Records }) => {
    const numbers = Records.map((record) => record.dynamodb.SequenceNumber);
    const failed = batches.push(numbers) === 1 ? [numbers[70], numbers[10]] : [];
    return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
  };

  const poller = await pollerOf(stack, handler);
  await expect(poller.poll()).rejects.toThrow("The stream handler failed at record");
  expect(await poller.poll()).toBe(100);
  expect(batches[1][0]).toBe(batches[0][10]);
  const successor = await pollerOf(stack, handler);
  expect([await successor.poll(), await successor.poll()]).toEqual([20, 0]);
});

test("a position that the stream has lost is reported as a gap, and reading starts again", async () => {
  const stack = await testStack();
  await stack.put("products", ...numbered(3));
  const iterator = (shard, start) =>
    start.after === "1"
      ? Promise.reject(new SakuinError("stream.trimmed", "gone"))
      : stack.streams.iterator(shard, start);
  let gaps = 0;
  const options = { streams: { ...stack.streams, iterator }, onGap: async () => gaps++ };
  const poller = await pollerOf(stack, async () => ({ batchItemFailures: [] }), options);
  const [shard] = await listShards(stack.runtime, stack.streams, poller.streamArn);
  await savePosition(stack.runtime, shard, "1");

  expect([await poller.poll(), gaps, await readPosition(stack.runtime, shard)]).toEqual([0, 1, "oldest"]);
  expect(await poller.poll()).toBe(3);
});

test("a write that fails to index is retried until it works, and wait does not return before", async () => {
  let failing = true;
  const endpoint = await proxyTo(database.endpoint, (call) => (failing && indexes(call, "p1") ? REFUSED : undefined));
  const local = await localStack(ownConfig(), { endpoint });
  await local.put("products", { product_id: "p1" });
  await local.put("products", { product_id: "p2" });
  await eventually(() => expect(local.logs.join()).toMatch(/Could not sync.*p1.*refused by the test/));
  await expect(local.wait({ timeout: 1 })).rejects.toThrow(/Gave up.*products has writes that are not indexed/);

  failing = false;
  await local.wait();
  expect(await productIds(local.api)).toEqual(["p1", "p2"]);
});

test("follows a source table that is made again, and makes its own tables again", async () => {
  const config = ownConfig();
  const local = await localStack(config);
  await local.put("products", { product_id: "old" });
  await local.wait();

  const name = local.tableName("products");
  const StreamSpecification = { StreamEnabled: true, StreamViewType: "KEYS_ONLY" };
  const table = tableProperties({ name, key: [{ name: "product_id", type: "string" }] });
  await local.client.send(new DeleteTableCommand({ TableName: name }));
  await local.client.send(new CreateTableCommand({ ...table, StreamSpecification }));
  await local.put("products", { product_id: "new" });
  await local.wait();
  expect(await productIds(local.api)).toEqual(["new"]);

  await local.client.send(new DeleteTableCommand({ TableName: `${config.service}-local-search-index` }));
  await local.put("products", { product_id: "newer" });
  await local.wait();
  expect(await productIds(local.api)).toEqual(["new", "newer"]);
});

test("while a build fails, it is reported, the API answers 503 and the ready line is held back", async () => {
  const stack = await testStack(PRODUCTS, { build: false });
  await stack.put("products", { product_id: "p1" });
  let failing = true;
  const endpoint = await proxyTo(stack.endpoint, ({ operation }) =>
    failing && operation === "Scan" ? REFUSED : undefined,
  );
  const { output, ready } = spawnLocal([...optionsFor(stack), "--endpoint", endpoint]);

  await eventually(() => expect(output.stderr).toMatch(/Building index "products" failed.*refused by the test/));
  const [api] = /http:\/\/[\d.]+:\d+/.exec(output.stderr);
  expect(await getJson(`${api}/indexes/products/search`)).toMatchObject({ status: 503 });
  expect(output.stdout).toBe("");
  const waiting = () => waitUntilCurrent(stack.runtime, stack.stack, stack.streams, { patience: 0 });
  await eventually(() => expect(waiting()).rejects.toThrow("refused by the test"));

  failing = false;
  expect(await ready).toEqual({ api, endpoint });
  expect(await productIds(api)).toEqual(["p1"]);
});

test("without a runner, wait returns if nothing is pending and fails otherwise; other stages ask only for readiness", async () => {
  const stack = await testStack();
  const wait = (given = stack.stack) => waitUntilCurrent(stack.runtime, given, stack.streams, { patience: 0 });
  await wait();
  await stack.put("products", { product_id: "p1" });
  await expect(wait()).rejects.toThrow(/not indexed yet. No "sakuin local" is running/);
  await expect(wait({ ...stack.stack, stage: "prod" })).rejects.toThrow(/^Index "products".*Deploy it first/);
});

test.for([{ pins: [{ q: "mug", items: [{ product_id: "p1" }] }] }, { synonyms: [["mug", "cup"]] }, { readBudget: 7 }])(
  "wait fails until %j is deployed, though it builds nothing",
  async (option) => {
    const stack = await testStack();
    const edited = { ...stack.document, indexes: { products: { ...stack.document.indexes.products, ...option } } };
    const declared = { config: parseConfig(edited), stage: "local" };
    const wait = () => waitUntilCurrent(stack.runtime, declared, stack.streams, { patience: 0 });
    await expect(wait()).rejects.toThrow('Start "sakuin local" with this file');
    await stack.deploy(edited);
    await wait();
  },
);

test("the API checks the Host, and lets in only the origins in cors", async () => {
  const { api } = await localStack({ ...ownConfig(), cors: ["https://shop.example", "http://*"] });
  const ask = (headers) => rawRequest(`${api}/indexes`, { headers });
  const allowed = async (origin) => (await ask({ origin })).headers["access-control-allow-origin"];
  expect((await ask({ host: "localhost:4700" })).status).toBe(200);
  expect((await ask({ host: "localhost.shop.example" })).status).toBe(403);
  expect(await allowed("https://shop.example")).toBe("https://shop.example");
  expect(await allowed("http://any.example")).toBe("http://any.example");
  expect(await allowed("https://other.example")).toBeUndefined();
});
