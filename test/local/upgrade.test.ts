import { expect, test } from "vitest";
import { startRebuild } from "../../src/core/maintain/build/targets.ts";
import { parseSearch } from "../../src/core/query/parse/from-parameters.ts";
import { Reader } from "../../src/core/query/reader.ts";
import { savePosition } from "../../src/local/runner-state.ts";
import { waitUntilCurrent } from "../../src/local/wait.ts";
import { harness } from "../aws/functions.ts";
import { asVersion02 } from "../format/released.ts";
import { generations, restore } from "../format/restore.ts";
import { PRODUCTS, testStack } from "../support/test-stack.ts";
import { localStack } from "./support.ts";

async function storedByVersion02(yaml = PRODUCTS) {
  const stack = await testStack(yaml, { build: false });
  await stack.put("products", { product_id: "p1", name: "浜﨑" }, { product_id: "p2" });
  await asVersion02(stack, "products");
  await stack.build();
  return stack;
}

test.for([1, 2])("sakuin local upgrades an index of format %i by itself", async (format) => {
  const stack = await restore(`format-${format}.jsonl`);
  const local = await localStack(stack.document, { endpoint: stack.endpoint });
  await local.wait();
  expect(await generations(stack)).toEqual([`${format} retired`, "3 ready"]);
  expect(await stack.find("items", "shop.eq=a&q=りんご", "id")).toEqual([1]);
});

test("an index without text is not rebuilt, and its cursors go on", async () => {
  const stack = await storedByVersion02(PRODUCTS.replace("name: text", "name: keyword"));
  const first = (await stack.get("/indexes/products/search", "sort=name&limit=1")).body;
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["2 ready"]);
  const second = (await stack.get("/indexes/products/search", { sort: "name", cursor: first.cursor })).body;
  expect([...first.items, ...second.items].map(({ product_id }) => product_id)).toEqual(["p1", "p2"]);
});

test("a later release's rebuild keeps the format that the deployed functions know", async () => {
  const stack = await storedByVersion02();
  await startRebuild(stack.runtime, "products");
  expect(await generations(stack)).toEqual(["2 ready", "2 building"]);
});

test("after wait, a warm reader has left the generation before", async () => {
  const stack = await storedByVersion02();
  const { runtime } = harness(stack);
  const reader = new Reader(runtime, stack.stack);
  const answeredBy = async () => (await reader.search("products", parseSearch([["explain", "true"]]))).plan.answeredBy;
  await answeredBy();
  await stack.deploy(PRODUCTS);
  await stack.build();
  const { eventSourceARN, dynamodb } = (await stack.takeRecords("products")).at(-1);
  const [shard] = (await stack.streams.shards(eventSourceARN)).shards;
  await savePosition(runtime, shard, dynamodb.SequenceNumber);
  expect(await answeredBy()).toBe("walk");
  await waitUntilCurrent(runtime, stack.stack, stack.streams);
  expect(await answeredBy()).toBe("segments");
});
