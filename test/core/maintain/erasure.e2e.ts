import { expect, test } from "vitest";
import { readCatalogs } from "../../../src/core/catalog/catalog-table.ts";
import { recordGap } from "../../../src/core/catalog/gaps.ts";
import { SakuinError } from "../../../src/core/errors.ts";
import { startRebuild } from "../../../src/core/maintain/build/targets.ts";
import { purge } from "../../../src/core/maintain/merge/purge.ts";
import { Checkpoint } from "../../../src/core/maintain/verify/checkpoint.ts";
import { watch } from "../../../src/core/maintain/watch.ts";
import { createMerging, MERGE_LIMITS } from "../../../src/core/store/merging.ts";
import { Pacer, UNLIMITED } from "../../../src/core/store/pacer.ts";
import { condemnSegments } from "../../../src/core/write/merge/erasure.ts";
import { mergeLarge, mergePending } from "../../../src/core/write/merge/merge.ts";
import { HOUR, harness } from "../../aws/functions.ts";
import { leaseOf, MANY_SEGMENTS, NO_MERGES, scopesOf, withLimits } from "../../support/segments.ts";
import { storedWords } from "../../support/stored-values.ts";
import { testStack } from "../../support/test-stack.ts";

const WEEK = 7 * 24 * HOUR;
const notes = (index) => ({
  sources: { notes: { partitionKey: "id" } },
  indexes: { notes: { source: "notes", fields: { shop: "keyword", text: "text" }, ...index } },
});
const note = (n, text = `secret${n}x`) => ({ id: `n${n}`, shop: n < 8 ? "a" : "b", text });
const range = (count) => [...Array(count).keys()];
const paceOf = (runtime) => ({ pacer: new Pacer(runtime, UNLIMITED) });
const purgeNow = (runtime, options) => purge(runtime, "notes", { ...paceOf(runtime), ...options });

/** Sixteen notes, merged. Its runtime has AWS's timing, and a clock that only sleeps move. */
async function notesStack(document, limits = { pendingRows: 2 }) {
  const stack = await testStack(document);
  const writes = [];
  const noting = (real, ...input) => writes.push(input) && real(...input);
  const functions = harness(stack, { transact: noting, put: noting, remove: noting, putIf: noting, removeIf: noting });
  const { runtime, clock, queue, count, work } = functions;
  runtime.merging = createMerging({ ...MERGE_LIMITS, ...limits });
  stack.runtime = runtime;
  await stack.put("notes", ...range(16).map((n) => note(n)));
  await stack.drain();
  /** The stack left to itself, with a watch every six hours and at the end. */
  const pass = async (time) => {
    for (const end = clock.now + time; clock.now < end; ) {
      clock.now = Math.min(end, clock.now + 6 * HOUR);
      await watch(runtime, queue, count);
      await work();
    }
  };
  return { ...functions, stack, writes, pass };
}

const KINDS = {
  "a search index": {},
  "a search index with tenants": { require: ["shop"] },
  "a search index in shards": { shards: 3 },
  "a sorted index": { fields: { shop: "keyword", text: "keyword" } },
};

test.for(Object.keys(KINDS))("%s holds no old value after a week, and a quiet one writes nothing", async (kind) => {
  const { stack, writes, pass } = await notesStack(notes(KINDS[kind]));
  await pass(HOUR);
  writes.length = 0;
  await pass(WEEK);
  expect(writes).toEqual([]);

  await stack.delete("notes", { id: "n1" });
  await stack.put("notes", note(9, "fresh"));
  await stack.drain();
  const words = ["secret1x", "secret9x", "secret2x", "fresh"];
  if (kind !== "a sorted index") expect(await storedWords(stack, words)).toEqual(words);
  await pass(WEEK);
  expect(await storedWords(stack, words)).toEqual(["secret2x", "fresh"]);
  expect([await stack.count("notes", "shop.eq=a"), await stack.verify()]).toEqual([7, []]);

  writes.length = 0;
  await pass(WEEK);
  expect(writes).toEqual([]);
});

test("a writer that dies right after its change has already scheduled the erasure", async () => {
  const { stack, pass } = await notesStack(notes());
  await stack.delete("notes", { id: "n1" });
  const records = await stack.takeRecords("notes");
  let isDead = false;
  const dying = async (real, table, writes) => {
    if (isDead) throw new SakuinError("store.rejected", "dead");
    await real(table, writes);
    isDead = writes[0].row.expires !== undefined;
  };
  await stack.deliver(records, stack.withStore({ transact: dying }));
  await stack.deliver(records, withLimits(stack.runtime, {}));
  await pass(WEEK);
  expect(await storedWords(stack, ["secret1x", "secret2x"])).toEqual(["secret2x"]);
});

test("the progress of a check that was never resumed goes within a week", async () => {
  const { stack, runtime, pass } = await notesStack(notes());
  const checkpoint = new Checkpoint(runtime, "verify notes");
  await checkpoint.claim();
  await checkpoint.save({ after: "saved-key" }, { keepClaim: false });
  await pass(WEEK / 2);
  expect(await storedWords(stack, ["saved-key"])).toEqual(["saved-key"]);
  await pass(WEEK / 2);
  expect(await storedWords(stack, ["saved-key"])).toEqual([]);
});

test("a purge of one tenant rewrites no other's segments, and one of all finds every tenant", async () => {
  const { stack, runtime } = await notesStack(notes({ require: ["shop"], shards: 2 }), {
    ...MANY_SEGMENTS,
    pendingRows: 1,
  });
  await stack.put("notes", note(1, "fresh"), note(9, "fresh"), { ...note(2, "moved"), shop: "b" });
  await stack.drain();
  const words = ["secret1x", "secret2x", "secret3x", "secret9x"];
  await purgeNow(runtime, { tenant: new Map([["shop", "a"]]) });
  expect(await storedWords(stack, words)).toEqual(["secret3x", "secret9x"]);
  await purgeNow(runtime);
  expect(await storedWords(stack, words)).toEqual(["secret3x"]);
  expect([await stack.count("notes", "shop.eq=b"), await stack.verify()]).toEqual([9, []]);
});

test.for(Object.keys(KINDS))("a purge of %s sees to a build, a gap, the old generation and a check", async (kind) => {
  const { stack, runtime } = await notesStack(notes(KINDS[kind]));
  const checkpoint = new Checkpoint(runtime, "verify notes");
  await checkpoint.claim();
  await checkpoint.save({ after: "secret1x" }, { keepClaim: false });
  // The stream never brings these deletions.
  await stack.delete("notes", { id: "n1" });
  await startRebuild(runtime, "notes");
  await purgeNow(runtime);
  expect(await storedWords(stack, ["secret1x", "secret2x"])).toEqual(["secret2x"]);

  await stack.delete("notes", { id: "n2" });
  await recordGap(runtime, await readCatalogs(runtime), () => true, runtime.now());
  await purgeNow(runtime);
  expect(await storedWords(stack, ["secret2x", "secret3x"])).toEqual(["secret3x"]);
});

test("a purge erases a joined row from its copies, its links and the items that wait for its fan-out", async () => {
  const { stack, runtime } = await notesStack({
    sources: { notes: { partitionKey: "id" }, owners: { partitionKey: "id" } },
    indexes: {
      notes: {
        source: "notes",
        joins: { owner: { source: "owners", on: { shop: "{shop}" } } },
        fields: { text: "text", owners: { type: "text", from: "owner.name" } },
      },
    },
  });
  await stack.put("owners", { id: "owner-key", shop: "a", name: "hanako" });
  await stack.put("notes", { id: "note-key", shop: "a", text: "memo" });
  await stack.drain();
  await stack.delete("owners", { id: "owner-key" });
  await stack.delete("notes", { id: "note-key" });
  const words = ["hanako", "owner-key", "note-key", "secret1x"];
  expect(await storedWords(stack, words)).toEqual(words);
  await stack.drain({ ...runtime, smallFanOut: 1 });
  await purgeNow(runtime);
  expect(await storedWords(stack, words)).toEqual(["secret1x"]);
});

/** A runtime whose first transaction that `isDue` waits for `meanwhile`. */
function pausing(stack, limits, isDue, meanwhile) {
  let paused = false;
  const transact = async (real, table, writes) => {
    if (!paused && isDue(writes[0].row)) {
      paused = true;
      await meanwhile();
    }
    return real(table, writes);
  };
  return withLimits(stack.withStore({ transact }), limits);
}
const isDraft = (row) => row?.kind?.S === "draft";
const isSwap = (row) => row?.segments !== undefined;

test.for([
  ["small", "draft"],
  ["small", "swap"],
  ["large", "draft"],
  ["large", "swap"],
])("a %s merge that pauses before its %s brings back no purged value", async ([size, step]) => {
  const { stack, runtime } = await notesStack(notes(), size === "small" ? NO_MERGES : MANY_SEGMENTS);
  await stack.put("notes", ...range(16).map((n) => note(n + 16)));
  await stack.drain();
  const deleteAndPurge = async () => {
    await stack.delete("notes", { id: "n1" });
    await stack.drain();
    await purgeNow(runtime);
    expect(await storedWords(stack, ["secret1x"])).toEqual([]);
  };
  const slow = pausing(stack, { pendingRows: 1, smallWeight: 0 }, step === "draft" ? isDraft : isSwap, deleteAndPurge);
  const merge = size === "small" ? mergePending : mergeLarge;
  await merge(await leaseOf(slow, "notes"), "", paceOf(slow)).catch((error) =>
    expect(error.code).toBe("store.condition"),
  );
  expect([await storedWords(stack, ["secret1x"]), await stack.count("notes")]).toEqual([[], 31]);
});

test("a large merge that has copied a value which is then condemned hands that on", async () => {
  const { stack, runtime } = await notesStack(notes(), MANY_SEGMENTS);
  await stack.put("notes", ...range(16).map((n) => note(n + 16)));
  await stack.drain();
  const slow = pausing(stack, { smallWeight: 0 }, isSwap, async () => {
    await stack.delete("notes", { id: "n1" });
    await stack.drain();
    await condemnSegments(await leaseOf(runtime, "notes"), "", paceOf(runtime));
  });
  await mergeLarge(await leaseOf(slow, "notes"), "", paceOf(slow));
  const [{ segments }] = await scopesOf(stack, "notes");
  expect(segments.filter(({ condemned }) => condemned)).toMatchObject([{ size: 32, deleted: 1 }]);
});
