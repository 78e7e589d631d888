import { expect, test } from "vitest";
import { manifestKey } from "../../../src/core/format/keys.ts";
import { locationsIn } from "../../../src/core/segment/locations.ts";
import { readManifest } from "../../../src/core/segment/manifest.ts";
import { requestMerge } from "../../../src/core/write/merge/records.ts";
import { leaseOf, NO_MERGES, runMergeJob, withLimits } from "../../support/segments.ts";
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
  await write(products("old", 0, 1, 2, 3, 4), { pendingRows: 4, smallWeight: 0 });
  await write(products("mid", 4, 5, 6, 7), { pendingRows: 4, smallWeight: 0 });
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

test("a small shard saves none", async () => {
  const { write, located } = await twoSegments();
  await write(products("new", 1, 2, 3, 4, 5), NO_MERGES);
  expect(await located()).toBe(0);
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
