import { expect, test } from "vitest";
import { EXPIRES } from "../../../src/core/store/store.ts";
import { PRODUCTS, testStack } from "../../support/test-stack.ts";
import { gate, NO_FAILURES, slowWriter } from "./fixture.ts";

// Each of the first four tests is a schedule on which a tempting simplification of sync gives a wrong index.

const names = (stack, query = "") => stack.find("products", query, "name");

async function rename(stack, name) {
  await stack.put("products", { product_id: "p1", name });
  return stack.takeRecords("products");
}

test("the source is read after the head, so an older value cannot overwrite a newer one", async () => {
  const stack = await testStack();
  const { reached, open, pass } = gate();
  const get = async (send, request) => {
    const result = await send(request);
    if (request.table === stack.table("products")) await pass();
    return result;
  };
  const slow = stack.deliver(await rename(stack, "old"), stack.withStore({ get }));
  await reached;
  await stack.deliver(await rename(stack, "new"));
  open();

  expect(await slow).toEqual(NO_FAILURES);
  expect(await names(stack)).toEqual(["new"]);
});

test("a sync that finds nothing to change still renews the revision, so A, B, A ends at A", async () => {
  const stack = await testStack();
  await stack.deliver(await rename(stack, "A"));
  const finish = await slowWriter(stack, await rename(stack, "B"));
  await stack.deliver(await rename(stack, "A"));
  await finish();
  expect(await names(stack)).toEqual(["A"]);
});

test("an item that was never indexed still leaves a tombstone, so a slow writer cannot bring it back", async () => {
  const stack = await testStack();
  const finish = await slowWriter(stack, await rename(stack, "A"));
  await stack.delete("products", { product_id: "p1" });
  await stack.drain();
  await finish();
  expect(await names(stack)).toEqual([]);
});

test.for([1, 2, 3, 4, 5])(
  "a big change to a sorted index, cut off after %i transactions, is finished by the next sync",
  async (allowed) => {
    const stack = await testStack(PRODUCTS.replace("name: text", "name: { type: keyword, many: true }"));
    const [before, after] = ["a", "b"].map((letter) => Array.from({ length: 260 }, (_, n) => `${letter}${n}`));
    await stack.deliver(await rename(stack, before));
    let made = 0;
    const transact = (send, ...args) => (made++ < allowed ? send(...args) : Promise.reject(new Error("Crashed")));
    const { batchItemFailures } = await stack.deliver(await rename(stack, after), stack.withStore({ transact }));
    expect(batchItemFailures).toHaveLength(1);

    // Meanwhile one of the two lists is found by its every value.
    const byValues = async (list) => [
      ...(await names(stack, { "name.eq": list[0] })),
      ...(await names(stack, { "name.eq": list.at(-1) })),
    ];
    expect([
      [before, before],
      [after, after],
    ]).toContainEqual([...(await byValues(before)), ...(await byValues(after))]);

    await stack.deliver(await rename(stack, "short"));
    expect(await names(stack)).toEqual(["short"]);
    expect(await stack.verify()).toEqual([]);
  },
);

test("a tombstone expires after a week, and a revived item does not", async () => {
  const stack = await testStack();
  const expiries = async () => (await stack.indexRows()).flatMap((row) => row[EXPIRES]?.N ?? []).map(Number);
  await stack.deliver(await rename(stack, "A"));
  await stack.delete("products", { product_id: "p1" });
  await stack.drain();
  expect((await expiries()).map((seconds) => Math.round((seconds - Date.now() / 1000) / 86_400))).toEqual([7]);

  await stack.deliver(await rename(stack, "A"));
  expect(await expiries()).toEqual([]);
});

test("a writer whose reads are minutes old reads again", async () => {
  const stack = await testStack();
  let late = 0;
  const get = async (send, request) => {
    const result = await send(request);
    if (request.table === stack.table("products") && late === 0) {
      late = 5 * 60_000;
      await rename(stack, "new");
    }
    return result;
  };
  const runtime = stack.withStore({ get }, { now: () => Date.now() + late });
  await stack.deliver(await rename(stack, "old"), runtime, { getRemainingTimeInMillis: () => 900_000 });
  expect(await names(stack)).toEqual(["new"]);
});
