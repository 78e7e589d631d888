import { expect, test } from "vitest";
import { SakuinError } from "../../../src/core/errors.ts";
import { manifestKey } from "../../../src/core/format/keys.ts";
import { locationsIn } from "../../../src/core/segment/locations.ts";
import { readManifest } from "../../../src/core/segment/manifest.ts";
import { readMergeRecords, requestMerge } from "../../../src/core/write/merge/records.ts";
import { leaseOf, MANY_SEGMENTS, NO_MERGES, runMergeJob, withLimits } from "../../support/segments.ts";
import { testStack } from "../../support/test-stack.ts";

const LOCATING = { ...NO_MERGES, unlocatedRows: 3, locatedWeight: 0 };
const products = (name, ...numbers) => numbers.map((n) => ({ product_id: `p${n}`, name }));

/** Two segments, of p0 to p4 and of p4 to p7, and no pending row. */
async function twoSegments() {
  const stack = await testStack();
  const write = async (rows, limits = LOCATING, runtime = stack.runtime) => {
    await stack.put("products", ...rows);
    await stack.drain(withLimits(runtime, limits));
  };
  await write(products("old", 0, 1, 2, 3, 4), MANY_SEGMENTS);
  await write(products("mid", 4, 5, 6, 7), MANY_SEGMENTS);
  const lease = await leaseOf(stack.runtime, "products");
  const located = async () => locationsIn(await readManifest(lease, "")).size;
  /** What a new reader answers, and whether it had to look for the pending rows' items. */
  const search = async () => {
    const { items, total, plan } = (await stack.get("/indexes/products/search", "total=true&explain=true")).body;
    expect(total.count).toBe(items.length);
    const hits = items.map(({ product_id, name }) => `${product_id} ${name}`).sort();
    return { hits: hits.join(", "), readsIds: plan.ranges.some(({ list }) => list === "ids") };
  };
  return { stack, lease, write, located, search };
}

test("a new reader takes the locations of changed, new and deleted items from the manifest", async () => {
  const { stack, write, located, search } = await twoSegments();
  await write(products("new", 4, 8));
  expect(await located()).toBe(0);
  await stack.delete("products", { product_id: "p1" });
  await write([]);
  expect(await search()).toEqual({
    hits: "p0 old, p2 old, p3 old, p4 new, p5 mid, p6 mid, p7 mid, p8 new",
    readsIds: false,
  });

  await write(products("new", 5));
  expect(await located()).toBe(3);
  expect(await search()).toEqual({
    hits: "p0 old, p2 old, p3 old, p4 new, p5 new, p6 mid, p7 mid, p8 new",
    readsIds: true,
  });
  expect(await stack.verify()).toEqual([]);
});

test("a small shard saves none, and its writer does not read the manifest for every batch", async () => {
  const { stack, located } = await twoSegments();
  let reads = 0;
  const get = (real, request) => {
    reads += request.keys.filter(({ pk }) => pk?.S === manifestKey(generation, "").pk.S).length;
    return real(request);
  };
  const { generation } = await leaseOf(stack.runtime, "products");
  const now = Date.now();
  const writer = withLimits(stack.withStore({ get }, { now: () => now }), NO_MERGES);
  for (const name of ["new", "newer"]) {
    await stack.put("products", ...products(name, 1, 2, 3, 4, 5));
    await stack.drain(writer);
  }
  expect([await located(), reads]).toEqual([0, 1]);
});

test("a save that fails asks for no job, and the next change makes up for it", async () => {
  const { stack, lease, write, located } = await twoSegments();
  const putIf = () => Promise.reject(new SakuinError("store.unavailable", "down"));
  await write(products("new", 1, 4, 7), LOCATING, stack.withStore({ putIf }));
  expect(await readMergeRecords(stack.runtime, lease.generation)).toEqual([]);
  await write(products("new", 2));
  expect(await located()).toBe(4);
});

test("a job that merges the segments locates the pending rows in the new one", async () => {
  const { stack, lease, write, search } = await twoSegments();
  await write(products("new", 1, 4, 7));
  await requestMerge(lease, "");
  await runMergeJob(withLimits(stack.runtime, { ...LOCATING, smallWeight: 0 }));
  expect((await readManifest(lease, "")).segments).toHaveLength(1);
  expect(await search()).toEqual({
    hits: "p0 old, p1 new, p2 old, p3 old, p4 new, p5 mid, p6 mid, p7 new",
    readsIds: false,
  });
});

test("a slow writer's locations do not undo a merge", async () => {
  const { stack, write, located, search } = await twoSegments();
  const putIf = async (real, ...input) => {
    await write(products("new", 2), { pendingRows: 1 });
    return real(...input);
  };
  await write(products("new", 1, 4, 7), LOCATING, stack.withStore({ putIf }));
  expect(await located()).toBe(0);
  expect((await search()).hits).toBe("p0 old, p1 new, p2 new, p3 old, p4 new, p5 mid, p6 mid, p7 new");
});

test("corrupt locations give an error, and verify finds them", async () => {
  const { stack, lease, write } = await twoSegments();
  await write(products("new", 1, 4, 7));
  const [row] = await lease.read([manifestKey(lease.generation, "")]);
  row.locations.B[5] ^= 1;
  await stack.runtime.store.put(lease.generation.definition.indexTable, [row]);
  expect((await stack.get("/indexes/products/search")).body.error.code).toBe("index.damaged");
  expect(await stack.verify()).toContainEqual(expect.objectContaining({ kind: "corrupt", what: "manifest" }));
});
