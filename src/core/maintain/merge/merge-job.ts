import { type Lease, readLeases } from "../../catalog/lease.ts";
import { isSearchIndex } from "../../definition/definition.ts";
import { failureDetails, hasCode } from "../../errors.ts";
import { pageKey, type Shard } from "../../format/keys.ts";
import { readManifest } from "../../segment/manifest.ts";
import { chunks, removeAll } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import { retry } from "../../store/retry.ts";
import { newRevision, type Runtime } from "../../store/runtime.ts";
import { MAX_BATCH_WRITE, type Write } from "../../store/store.ts";
import { commit } from "../../write/commit.ts";
import { isPendingFull, mergeIfFull, mergeUnderClaim } from "../../write/merge/after-sync.ts";
import { condemnSegments } from "../../write/merge/erasure.ts";
import { mergeLarge } from "../../write/merge/merge.ts";
import { largeMerge } from "../../write/merge/policy.ts";
import {
  erasureKey,
  type MergeRecord,
  type RequestRecord,
  readMergeRecords,
  recordKey,
  recordRow,
  requestMerge,
  type SegmentRecord,
  segmentRecord,
  type TimedRecord,
} from "../../write/merge/records.ts";
import { discardProgress } from "../verify/checkpoint.ts";

/**
 * The largest merge takes about 45 seconds to read, build and write, and all of that is lost if time runs out. So merges
 * start only in this first part of a run, and the rest of it goes to deleting.
 */
const STARTING_PART = 1 / 3;
/** Drafts go first, so that a merge which runs out of time again and again does not fill the table with them. */
const ORDER: readonly MergeRecord["kind"][] = ["draft", "claim", "request", "erasure", "replaced"];
/** Work that has been due for this long is stuck. It is usually done within ten minutes. */
const STUCK_AFTER = 60 * 60_000;
const PAGE_UNITS = 4;

export interface DueWork {
  readonly lease: Lease;
  readonly record: MergeRecord;
}

/** A segment's pages are deleted only when no reader or writer can still hold them. */
function dueAt({ timing }: Runtime, record: MergeRecord): number {
  return record.at + ("pages" in record ? timing.sweepAfter : 0);
}

export function isDue(runtime: Runtime, record: MergeRecord): boolean {
  return record.kind === "request" || dueAt(runtime, record) <= runtime.now();
}

export function isStuck(runtime: Runtime, record: MergeRecord): boolean {
  return dueAt(runtime, record) + STUCK_AFTER <= runtime.now();
}

/** The records that call for a job, in every search index or in the one named, in the order in which a job takes them. */
export async function readDueWork(runtime: Runtime, only?: string): Promise<DueWork[]> {
  const due: DueWork[] = [];
  for (const lease of await readLeases(runtime, ({ definition }) => isSearchIndex(definition), only)) {
    for (const record of await readMergeRecords(runtime, lease.generation)) {
      if (isDue(runtime, record)) due.push({ lease, record });
    }
  }
  return ORDER.flatMap((kind) => due.filter(({ record }) => record.kind === kind));
}

/**
 * Does the merges and erasures that are due, and deletes the segments that are no longer used, in every search index
 * or in the one named. A shard that fails holds up no other; its request stays, and grows old enough for the alarm.
 * The saved progress of a check holds values too, so an old one is discarded. Gives false if it left a merge for a run that has more time.
 */
export async function runMerges(unpaced: Runtime, pace: Pace, only?: string): Promise<boolean> {
  const runtime = pace.pacer.paced(unpaced);
  if (only === undefined) await discardProgress(runtime, runtime.now() - runtime.timing.eraseEvery);
  const due = await readDueWork(runtime, only);
  const startedAt = runtime.now();
  const latestStart = startedAt + STARTING_PART * ((pace.deadline ?? Number.POSITIVE_INFINITY) - startedAt);
  const retired = new Set<Lease>();
  let finished = true;
  for (const { lease, record } of due) {
    if (retired.has(lease)) continue;
    await pace.pacer.wait(pace);
    try {
      if ("pages" in record) await deleteSegment(lease, record, pace);
      else if (runtime.now() > latestStart) finished = false;
      else if (record.kind === "claim") await finishMerge(lease, record.shard, pace);
      else {
        const request = record.kind === "request" ? record : await startErasure(lease, record, pace);
        if (request && !(await mergeShard(lease, request, pace, latestStart))) finished = false;
      }
    } catch (error) {
      if (hasCode(error, "sync.deadline") || pace.signal?.aborted) throw error;
      if (hasCode(error, "generation.retired")) retired.add(lease);
      // A failed condition means that somebody else has dealt with the record.
      else if (!hasCode(error, "store.condition"))
        runtime.log.warn("Could not merge", { index: lease.index, ...failureDetails(error) });
    }
  }
  return finished;
}

/** Other writers have left their pending rows to one that then died. */
async function finishMerge(lease: Lease, shard: Shard, pace: Pace): Promise<void> {
  await mergeUnderClaim(lease, shard, pace);
  if (await needsMerge(lease, shard, pace)) await requestMerge(lease, shard);
}

/** Gives the request that takes the record's place, if there are segments to rewrite. */
async function startErasure(lease: Lease, erasure: TimedRecord, pace: Pace): Promise<RequestRecord | undefined> {
  const { runtime, generation } = lease;
  const { shard } = erasure;
  const isNeeded = await condemnSegments(lease, shard, pace);
  // It has a new revision, so a job that is about to close an earlier request fails to.
  const request: RequestRecord = { kind: "request", shard, at: runtime.now(), revision: newRevision(runtime) };
  const writes: Write[] = [{ kind: "delete", key: erasureKey(generation, erasure) }];
  if (isNeeded) writes.push({ kind: "put", row: recordRow(generation, request) });
  await commit(lease, request.at, writes, pace);
  return isNeeded ? request : undefined;
}

/** Gives false, and leaves the request, if `latestStart` passes before the shard is known to be in order. */
async function mergeShard(lease: Lease, request: RequestRecord, pace: Pace, latestStart: number): Promise<boolean> {
  const { runtime, generation } = lease;
  await mergeIfFull(lease, request.shard, pace);
  while (await mergeLarge(lease, request.shard, pace)) {
    if (runtime.now() > latestStart) return false;
    await pace.pacer.wait(pace);
  }
  // A swap drops the locations of the pending rows, and in a quiet shard no writer would save them again.
  await mergeIfFull(lease, request.shard, pace);
  const key = recordKey(generation, request);
  await commit(lease, runtime.now(), [{ kind: "delete", key, guard: { revision: request.revision } }], pace);
  // A writer that asked just now found the request still there, and left it at that.
  if (await needsMerge(lease, request.shard, pace)) await requestMerge(lease, request.shard);
  return true;
}

async function needsMerge(lease: Lease, shard: Shard, pace: Pace): Promise<boolean> {
  const { runtime } = lease;
  if (await isPendingFull(lease, shard, pace)) return true;
  const { segments } = await retry(runtime, () => readManifest(lease, shard), pace);
  return largeMerge(segments, runtime.merging.limits).length > 0;
}

export async function deleteSegment(lease: Lease, record: SegmentRecord, pace: Pace): Promise<void> {
  const { runtime, generation } = lease;
  const table = generation.definition.indexTable;
  if (record.kind === "draft") {
    // This takes the draft from its writer, whose swap fails from now on. It keeps its time, and so stays due.
    const row = recordRow(generation, { ...segmentRecord(runtime, "replaced", record), at: record.at });
    await commit(lease, runtime.now(), [{ kind: "put", row, guard: { revision: record.revision } }], pace);
  }
  const pages = Array.from({ length: record.pages }, (_, page) => pageKey(generation, record.id, page));
  for (const batch of chunks(pages, MAX_BATCH_WRITE)) {
    await pace.pacer.wait(pace);
    await removeAll(runtime, table, batch);
    // A deletion is billed by the size of its row, and the pacer has counted one unit for each.
    pace.pacer.spend(table, (PAGE_UNITS - 1) * batch.length);
  }
  await removeAll(runtime, table, [recordKey(generation, record)]);
}
