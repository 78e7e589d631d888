import { expect, test } from "vitest";
import { SakuinError } from "../../src/core/errors.ts";
import { buildHandler } from "../../src/core/maintain/build/build-handler.ts";
import { readMergeStatus } from "../../src/core/maintain/merge/merge-status.ts";
import { watch } from "../../src/core/maintain/watch.ts";
import { readManifest } from "../../src/core/segment/manifest.ts";
import { createMerging, MERGE_LIMITS } from "../../src/core/store/merging.ts";
import { leaseOf } from "../support/segments.ts";
import { testStack } from "../support/test-stack.ts";
import { HOUR, harness, putLargeSegments, TINY_LIMITS } from "./functions.ts";

const MERGE = { kind: "merge" };
const isPage = ({ pk }) => pk.S[8] === "b";

/** A stack whose writers have left segments that only a job merges. */
async function waitingForMerge(storeOverrides, count = 2) {
  const stack = await testStack();
  await putLargeSegments(stack, count, (n) => ({ product_id: `p${n}`, name: `mug ${n}` }));
  const functions = harness(stack, storeOverrides);
  const { runtime, queue } = functions;
  const look = () => watch(runtime, queue, functions.count);
  const run = (job) =>
    buildHandler(
      runtime,
      stack.stack,
      queue,
      functions.count,
    )({ Records: [{ body: JSON.stringify(job) }] }, functions.lasting(120));
  return { ...functions, stack, look, run, status: () => readMergeStatus(runtime, "products") };
}

test("one job merges what writers asked for, and a later one deletes the pages that it replaced", async () => {
  const { stack, runtime, clock, jobs, counts, look, work, status } = await waitingForMerge();
  await look();
  await look();
  expect(jobs).toEqual([MERGE]);
  await work();
  expect(await status()).toMatchObject({ scope: { segments: 1 }, waitingScopes: 0, unusedSegments: 2 });
  await look();
  expect(jobs).toEqual([]);

  clock.now += runtime.timing.sweepAfter;
  await look();
  await work();
  expect((await stack.indexRows()).filter(isPage)).toHaveLength(1);
  expect([await stack.count("products", "q=mug"), counts]).toEqual([2, []]);
});

test("a busy queue gets the job once, and another job does its work when it is overdue", async () => {
  const { clock, jobs, look, run, status } = await waitingForMerge();
  const other = { kind: "repair" };
  jobs.push(other);
  await look();
  await run(other);
  expect(await status()).toMatchObject({ waitingScopes: 1 });

  clock.now += HOUR / 2;
  await look();
  await run(other);
  expect(await status()).toMatchObject({ waitingScopes: 0 });
  clock.now += HOUR / 2;
  await look();
  expect(jobs).toEqual([other, MERGE]);
});

test("a job that was lost is sent again, and work that waits for an hour feeds the alarm", async () => {
  const { clock, jobs, counts, look, work, status } = await waitingForMerge();
  await look();
  jobs.length = 0;
  clock.now += HOUR;
  await look();
  expect([jobs, counts, (await status()).stuck]).toEqual([[MERGE], [["StuckMerges", 1]], true]);

  // The two segments that the merge replaces are then not deleted in time either.
  await work();
  clock.now += 2 * HOUR;
  await look();
  await work();
  await look();
  expect(counts.slice(1)).toEqual([["StuckMerges", 2]]);
});

test("no merge starts late in a run: the job goes back to the queue", async () => {
  const slowPages = async (real, ...rest) => {
    clock.now += 40_000;
    return real(...rest);
  };
  const { runtime, clock, jobs, run, work, status } = await waitingForMerge({ put: slowPages }, 4);
  // Only two of the segments fit one merge.
  const [{ weight }] = (await readManifest(await leaseOf(runtime, "products"), "")).segments;
  runtime.merging = createMerging({ ...TINY_LIMITS, largestWeight: 2.1 * weight });
  await run(MERGE);
  expect([jobs, await status()]).toMatchObject([[MERGE], { scope: { segments: 3 }, waitingScopes: 1 }]);
  await work();
  expect(await status()).toMatchObject({ scope: { segments: 2 }, waitingScopes: 0 });
});

test("a writer that can neither merge nor ask for a merge says so, and loses no change", async () => {
  const stack = await testStack();
  await stack.put("products", { product_id: "p1", name: "mug" });
  let unrecorded = 0;
  const merging = { ...createMerging({ ...MERGE_LIMITS, pendingRows: 1 }), onUnrecorded: () => unrecorded++ };
  const refuseRecords = (real, table, writes) =>
    writes.some(({ row }) => row?.pk.S[8] === "w")
      ? Promise.reject(new SakuinError("store.rejected", "refused"))
      : real(table, writes);
  await stack.drain(stack.withStore({ transact: refuseRecords }, { merging }));
  expect([unrecorded, await stack.count("products", "q=mug")]).toEqual([1, 1]);
  expect(stack.logs).toContainEqual(expect.objectContaining({ message: "Could not ask for a merge" }));
});
