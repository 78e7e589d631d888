import { expect, test } from "vitest";
import { extract } from "../../../src/core/format/extract.ts";
import { headRow } from "../../../src/core/format/head.ts";
import { itemId } from "../../../src/core/format/item-id.ts";
import { pageKey } from "../../../src/core/format/keys.ts";
import { pendingSteps, readPendingRow } from "../../../src/core/format/pending.ts";
import { chunks } from "../../../src/core/store/batches.ts";
import { MERGE_LIMITS } from "../../../src/core/store/merging.ts";
import { Pacer, UNLIMITED } from "../../../src/core/store/pacer.ts";
import { itemBytes } from "../../../src/core/values/attribute.ts";
import { readMergeable } from "../../../src/core/write/merge/merge.ts";
import { changesThatFit, largeMerge, smallMerge } from "../../../src/core/write/merge/policy.ts";
import { readMergeRecords, requestMerge } from "../../../src/core/write/merge/records.ts";
import { sync } from "../../../src/core/write/sync.ts";
import { Random } from "../../simulation/random.ts";
import {
  leaseOf,
  MANY_SEGMENTS,
  memoryIndex,
  mergeAll,
  NO_MERGES,
  runMergeJob,
  scopesOf,
  withLimits,
} from "../../support/segments.ts";
import { testStack, typed } from "../../support/test-stack.ts";
import { NO_FAILURES, NO_WAITING } from "./fixture.ts";

const products = (name, ...numbers) => numbers.map((n) => ({ product_id: `p${n}`, name: `${name} ${n}` }));
const names = (stack) => stack.find("products", "", "name");
const namesOf = (rows) => rows.map(({ name }) => name).sort();

const isPage = (generation, { pk }) => pk.S.startsWith(pageKey(generation, "", 0).pk.S.slice(0, -1));

/** A runtime whose process dies after this many writes: no later one is made. */
function dyingAfter(stack, allowed) {
  const process = { writes: 0, died: false };
  const write = (send, ...args) => {
    process.died ||= process.writes++ >= allowed;
    return process.died ? Promise.reject(new Error("Crashed")) : send(...args);
  };
  return {
    process,
    runtime: stack.withStore({ transact: write, put: write, remove: write, putIf: write, removeIf: write }, NO_WAITING),
  };
}

/** Once every lease has run out, a job leaves the pages of the listed segments, and nothing else. */
async function expectNoOrphans(stack) {
  await runMergeJob({ ...stack.runtime, now: () => Date.now() + 2 * stack.runtime.timing.sweepAfter });
  const { generation } = await leaseOf(stack.runtime, "products");
  const listed = (await scopesOf(stack, "products"))
    .flatMap(({ segments }) => segments)
    .flatMap(({ id, pages }) => Array.from({ length: pages }, (_, page) => pageKey(generation, id, page).pk.S));
  const stored = (await stack.indexRows()).filter((row) => isPage(generation, row));
  expect(stored.map(({ pk }) => pk.S).sort()).toEqual(listed.sort());
  expect(await readMergeRecords(stack.runtime, generation)).toEqual([]);
}

test("a writer that crashes after any write of a merge changes no answer, and leaves no orphan", async () => {
  const stack = await testStack();
  const limits = { pendingRows: 2 };
  // Replacing these schedules the erasure, so that no later writer has to.
  await stack.put("products", ...products("first", 1, 2));
  await stack.drain();
  for (let allowed = 2, died = true; died; allowed++) {
    await stack.put("products", ...products("old", 1, 2));
    await stack.drain(withLimits(stack.runtime, limits));
    const rows = products(`new${allowed}`, 1, 2);
    await stack.put("products", ...rows);
    const { process, runtime } = dyingAfter(stack, allowed);
    // The first two writes are the changes themselves.
    expect(await stack.deliver(await stack.takeRecords("products"), withLimits(runtime, limits))).toEqual(NO_FAILURES);
    expect(await names(stack), `after ${allowed} writes`).toEqual(namesOf(rows));
    await expectNoOrphans(stack);
    expect(await names(stack), `after ${allowed} writes`).toEqual(namesOf(rows));
    died = process.died;
    // A merge writes its record, its pages and the manifest, and deletes the pending rows.
    if (!died) expect(allowed).toBeGreaterThanOrEqual(2 + 4);
  }
  expect(await stack.verify()).toEqual([]);
});

test("a job that crashes after any write changes no answer, and the next one finishes its work", async () => {
  const stack = await testStack();
  stack.runtime = withLimits(stack.runtime, { pendingRows: 2, smallWeight: 0 });
  for (let allowed = 0, died = true; died; allowed++) {
    const rows = products(`v${allowed}`, 1, 2, 3, 4);
    for (const pair of chunks(rows, 2)) {
      await stack.put("products", ...pair);
      await stack.drain();
    }
    const { process, runtime } = dyingAfter(stack, allowed);
    // The second job finds the replaced segments due, and deletes them.
    for (const later of [0, 2 * runtime.timing.sweepAfter]) {
      await runMergeJob({ ...runtime, now: () => Date.now() + later }).catch((error) =>
        expect(process.died, error).toBe(true),
      );
    }
    expect(await names(stack), `after ${allowed} writes`).toEqual(namesOf(rows));
    await runMergeJob(stack.runtime);
    await expectNoOrphans(stack);
    expect(await scopesOf(stack, "products")).toMatchObject([{ pending: 0, segments: [{ size: 4, deleted: 0 }] }]);
    died = process.died;
    if (!died) expect(allowed).toBeGreaterThanOrEqual(6);
  }
  expect(await stack.verify()).toEqual([]);
});

test("a page that an eventually consistent read misses is read again consistently, and a lost one is an error", async () => {
  const stack = await testStack();
  await stack.put("products", ...products("mug", 1, 2, 3, 4));
  await stack.drain(withLimits(stack.runtime, MANY_SEGMENTS));
  const { generation } = await leaseOf(stack.runtime, "products");
  const searchWithout = (isMissed) => {
    const get = (send, request) =>
      request.keys[0].pk && isPage(generation, request.keys[0]) && isMissed(request)
        ? { items: [], unprocessed: [] }
        : send(request);
    return stack.get("/indexes/products/search", "q=mug", { runtime: stack.withStore({ get }) });
  };
  expect((await searchWithout(({ consistent }) => !consistent)).body.items).toEqual(products("mug", 1, 2, 3, 4));
  expect(await searchWithout(() => true)).toMatchObject({ status: 500, body: { error: { code: "index.damaged" } } });
});

const SHARED = {
  sources: { notes: { partitionKey: "id" } },
  indexes: {
    notes: { source: "notes", require: ["users"], fields: { users: { type: "keyword", many: true }, text: "text" } },
  },
};
const users = (from, count) => Array.from({ length: count }, (_, n) => `u${from + n}`);
const seenBy = (stack, word, ...numbers) =>
  Promise.all(numbers.map((n) => stack.count("notes", `users.eq=u${n}&text.contains=${word}`)));

test("a change to an item in 1,000 scopes that is cut off is finished by the next sync, even of another change", async () => {
  const stack = await testStack(SHARED);
  await stack.put("notes", { id: "a", users: users(0, 1000), text: "first" });
  const cutOff = await stack.deliver(await stack.takeRecords("notes"), dyingAfter(stack, 2).runtime);
  expect(cutOff.batchItemFailures).toHaveLength(1);
  expect(await seenBy(stack, "first", 0, 999)).toEqual([1, 0]);

  await stack.put("notes", { id: "a", users: users(1, 1000), text: "second" });
  await stack.drain();
  expect(await seenBy(stack, "first", 0, 1)).toEqual([0, 0]);
  expect(await seenBy(stack, "second", 0, 1, 500, 999, 1000)).toEqual([0, 1, 1, 1, 1]);
});

const PAIRS = {
  require: ["shop", "user"],
  fields: { shop: { type: "keyword", from: "lines.shop" }, user: { type: "keyword", many: true }, text: "text" },
};
const inPairs = (from, shops, count) => ({
  lines: users(from, shops).map((shop) => ({ shop })),
  user: users(from, count),
  text: "mug",
});

test.for([160, 1000])("an item with %i values of each of two required fields is unusable", async (count) => {
  const stack = await memoryIndex(PAIRS, [inPairs(0, count, count), inPairs(0, 2, 2)]);
  expect(await stack.find("s", "shop.eq=u1&user.eq=u1", "id")).toEqual(["1"]);
  expect(await stack.verify()).toMatchObject([{ kind: "unusable", field: "shop", reason: "too many tenants" }]);
});

test("no change between items with the most scopes needs a head over 400 KB, and one that is cut off goes on", async () => {
  const { generation } = await leaseOf((await memoryIndex(PAIRS, [])).runtime, "s");
  const contentOf = (row) => extract(generation, typed({ id: "a", ...row })).content;
  const id = itemId(generation.definition, typed({ id: "a" }));
  const stepsTo = (head, content) => pendingSteps(generation, id, head, content, {});
  const first = stepsTo({}, contentOf(inPairs(0, 100, 200)));
  const { head } = first[9];
  expect(stepsTo(head, head.content)).toEqual(first.slice(10));

  const long = contentOf({ ...inPairs(500, 1, 1), text: "mug ".repeat(60_000) });
  for (const content of [contentOf(inPairs(500, 100, 200)), long]) {
    const steps = [...first.slice(0, 10), ...stepsTo(head, content)];
    expect(Math.max(...steps.map((step) => itemBytes(headRow(generation, id, step.head, 0))))).toBeLessThan(400_000);
    const lastRows = new Map(steps.flatMap(({ pending }) => pending).map((row) => [row.pk.S, row]));
    const holding = [...lastRows.values()].filter((row) => readPendingRow(generation, row).document);
    expect(holding).toHaveLength(content === long ? 1 : 20_000);
  }
});

test("the largest item in many scopes takes several transactions, each within DynamoDB's 4 MB", async () => {
  const stack = await testStack(SHARED);
  const sizes = [];
  const transact = (send, table, writes) => {
    sizes.push(writes.reduce((sum, { row, key }) => sum + itemBytes(row ?? key), 0));
    return send(table, writes);
  };
  await stack.put("notes", { id: "a", users: users(0, 18), text: `${"-".repeat(250 * 1024)} end` });
  await stack.drain(stack.withStore({ transact }));
  expect(sizes.filter((bytes) => bytes > 1024 * 1024)).toHaveLength(2);
  expect(Math.max(...sizes)).toBeLessThan(4 * 1024 * 1024);
  expect(await seenBy(stack, "end", 0, 17, 18)).toEqual([1, 1, 0]);

  await stack.delete("notes", { id: "a" });
  await stack.drain();
  await mergeAll(stack, "notes");
  const holdsAny = ({ pending, segments }) => pending > 0 || segments.some(({ size }) => size > 0);
  expect((await scopesOf(stack, "notes")).filter(holdsAny)).toEqual([]);
});

test.for([
  [10_000, 8, 8],
  [1_000_000, 18, 14],
])(
  "while %i items arrive, the policy keeps at most %i segments, and writes an item at most %i times",
  ([items, mostSegments, mostWrites]) => {
    const ITEM_WEIGHT = 200;
    const random = new Random(1);
    let [segments, written, most] = [[], 0, 0];
    const merge = (inputs, added) => {
      const size = inputs.reduce((sum, input) => sum + input.size, added);
      segments = [
        ...segments.filter((each) => !inputs.includes(each)),
        { size, deleted: 0, weight: size * ITEM_WEIGHT },
      ];
      written += size;
    };
    for (let arrived = 0; arrived < items; ) {
      const added = random.between(100, 200);
      merge(smallMerge(segments, [{ v: { S: "x".repeat(100 * added) } }], MERGE_LIMITS), added);
      for (let due = largeMerge(segments, MERGE_LIMITS); due.length > 0; due = largeMerge(segments, MERGE_LIMITS))
        merge(due, 0);
      arrived += added;
      most = Math.max(most, segments.length);
    }
    expect(most).toBeLessThanOrEqual(mostSegments);
    expect(written / items).toBeLessThanOrEqual(mostWrites);
    expect(Math.max(...segments.map(({ weight }) => weight))).toBeLessThanOrEqual(MERGE_LIMITS.largestWeight);
  },
);

test("full batches of items that are mostly not searched leave few small segments", () => {
  const batch = [{ v: { S: "x".repeat(900 * 1024) } }];
  let segments = [];
  for (let count = 0; count < 50; count++) {
    const inputs = smallMerge(segments, batch, MERGE_LIMITS);
    const weight = inputs.reduce((sum, input) => sum + input.weight, 700_000);
    segments = [...segments.filter((each) => !inputs.includes(each)), { size: 1, deleted: 0, weight }];
  }
  expect(segments.filter(({ weight }) => weight < MERGE_LIMITS.smallWeight).length).toBeLessThanOrEqual(2);
});

const NAMES = { fields: { name: "text" } };

/** Puts `transact` in front of the in-memory store's own, as `withStore` does on DynamoDB Local. */
function intercept({ runtime: { store } }, transact) {
  const send = store.transact.bind(store);
  store.transact = (...args) => transact(send, ...args);
}

async function change(stack, runtime, rows) {
  await stack.put("s", ...rows);
  const keys = rows.map(({ id }) => ({ id: { S: id } }));
  const result = await sync(await leaseOf(runtime, "s"), keys, {
    reason: "change",
    pacer: new Pacer(runtime, UNLIMITED),
  });
  expect(result.failures).toEqual([]);
}

test("a merge that a writer asks for just as a job finishes is not forgotten", async () => {
  const stack = await memoryIndex(NAMES, []);
  const limits = { pendingRows: 1, smallWeight: 0 };
  const writer = withLimits(stack.runtime, limits);
  await change(stack, writer, [{ id: "a", name: "mug" }]);
  await requestMerge(await leaseOf(writer, "s"), (await scopesOf(stack, "s"))[0].scope);
  // The scope is in order, so the job's first write deletes the request.
  let writes = 0;
  intercept(stack, async (send, ...args) => {
    if (writes++ === 0) await change(stack, writer, [{ id: "b", name: "cup" }]);
    return send(...args);
  });
  await runMergeJob(writer);
  await runMergeJob(writer);
  expect(await scopesOf(stack, "s")).toMatchObject([{ segments: [{ size: 2 }] }]);
});

test("each long text of a batch is merged before the next, so that readers never meet them all in pending rows", async () => {
  const stack = await memoryIndex(NAMES, []);
  let most = 0;
  intercept(stack, async (send, ...args) => {
    await send(...args);
    most = Math.max(most, (await scopesOf(stack, "s"))[0]?.pending ?? 0);
  });
  const rows = Array.from({ length: 10 }, (_, n) => ({ id: `${n}`, name: `${"-".repeat(200 * 1024)} end` }));
  await change(stack, stack.runtime, rows);
  expect(most).toBe(1);
  expect(await stack.count("s", "q=end")).toBe(10);
});

test("texts of half a million terms each fail no search while they wait, and a merge takes one at a time", async () => {
  const stack = await memoryIndex(NAMES, [{ name: "travel mug" }]);
  const random = new Random(1);
  const letter = () => (random.between(0, 99) < 3 ? "ä" : String.fromCharCode(random.between(97, 122)));
  const rows = ["a", "b", "c", "d"].map((id) => ({ id, name: Array.from({ length: 245_000 }, letter).join("") }));
  await change(stack, withLimits(stack.runtime, NO_MERGES), rows);
  expect(await stack.find("s", "q=travel", "id")).toEqual(["0"]);
  expect(await stack.find("s", { "name.contains": rows[2].name.slice(100_000, 100_030) }, "id")).toEqual(["c"]);

  const lease = await leaseOf(stack.runtime, "s");
  const { rows: pending } = await readMergeable(lease, "");
  const long = pending.filter((row) => itemBytes(row) > 1000);
  expect(long).toHaveLength(4);
  expect(changesThatFit(lease.generation, long)).toHaveLength(1);
});

test("a deleted item's word is no correction, before its merge or after", async () => {
  const stack = await memoryIndex(NAMES, [{ name: "S.H.I.E.L.D. badge" }, { name: "shield" }]);
  await mergeAll(stack, "s");
  const corrected = async () => (await stack.get("/indexes/s/search", "q=sheild")).body.corrected;
  expect(await corrected()).toBeDefined();
  await stack.delete("s", { id: "1" });
  await sync(await leaseOf(stack.runtime, "s"), [{ id: { S: "1" } }], {
    reason: "change",
    pacer: new Pacer(stack.runtime, UNLIMITED),
  });
  const before = await corrected();
  await mergeAll(stack, "s");
  expect(await corrected()).toEqual(before);
});
