import { type Catalog, type Generation, liveOf } from "../../catalog/catalog.ts";
import { readCatalogs } from "../../catalog/catalog-table.ts";
import { Lease } from "../../catalog/lease.ts";
import { failureDetails, hasCode } from "../../errors.ts";
import { pageKey } from "../../format/keys.ts";
import { hasSegments } from "../../format/layout.ts";
import { chunks, removeAll } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import type { Runtime } from "../../store/runtime.ts";
import { MAX_BATCH_WRITE } from "../../store/store.ts";
import { commit } from "../../write/commit.ts";
import { mergeIfFull } from "../../write/merge/after-sync.ts";
import { mergeLarge } from "../../write/merge/merge.ts";
import {
  type MergeRecord,
  type RequestRecord,
  readMergeRecords,
  recordKey,
  recordRow,
  type SegmentRecord,
  segmentRecord,
} from "../../write/merge/records.ts";

export function searchGenerations(catalog: Catalog): Generation[] {
  return liveOf(catalog).filter(hasSegments);
}

/** A segment's pages are deleted only when no reader or writer can still hold them. */
export function isDue({ now, timing }: Runtime, { kind, at }: MergeRecord): boolean {
  return kind === "request" || at + timing.sweepAfter <= now();
}

/**
 * Does the merges that writers have asked for, and deletes the segments that are no longer used, in every search index
 * or in the one named. A scope that fails holds up no other; its request stays, and grows old enough for the alarm.
 */
export async function runMerges(unpaced: Runtime, pace: Pace, only?: string): Promise<void> {
  const runtime = pace.pacer.paced(unpaced);
  const seenAt = runtime.now();
  for (const catalog of await readCatalogs(runtime)) {
    if (only !== undefined && catalog.index !== only) continue;
    for (const generation of searchGenerations(catalog)) {
      const lease = new Lease(runtime, catalog.index, generation, seenAt);
      for (const record of await readMergeRecords(runtime, generation)) {
        if (!isDue(runtime, record)) continue;
        await pace.pacer.wait(pace);
        try {
          await (record.kind === "request" ? mergeScope(lease, record, pace) : deleteSegment(lease, record, pace));
        } catch (error) {
          if (hasCode(error, "sync.deadline") || pace.signal?.aborted) throw error;
          if (hasCode(error, "generation.retired")) break;
          // A failed condition means that somebody else has dealt with the record.
          if (!hasCode(error, "store.condition"))
            runtime.log.warn("Could not merge", { index: catalog.index, ...failureDetails(error) });
        }
      }
    }
  }
}

async function mergeScope(lease: Lease, request: RequestRecord, pace: Pace): Promise<void> {
  const { runtime, generation } = lease;
  await mergeIfFull(lease, request.scope, pace);
  while (await mergeLarge(lease, request.scope, pace)) await pace.pacer.wait(pace);
  const key = recordKey(generation, request);
  await commit(lease, runtime.now(), [{ kind: "delete", key, guard: { revision: request.revision } }], pace);
}

async function deleteSegment(lease: Lease, record: SegmentRecord, pace: Pace): Promise<void> {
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
  }
  await removeAll(runtime, table, [recordKey(generation, record)]);
}
