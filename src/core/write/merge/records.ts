import { crc32 } from "node:zlib";
import type { Lease } from "../../catalog/lease.ts";
import { mergeRecordsPartitions, type Shard } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import { queryAll } from "../../store/batches.ts";
import { claimedUntil } from "../../store/claim.ts";
import { rowKey, rowsIn, sortKeyOf } from "../../store/row-key.ts";
import { newRevision, type Runtime } from "../../store/runtime.ts";
import { REVISION } from "../../store/store.ts";
import { updateRow } from "../../store/update-row.ts";
import type { AttributeValue, Item } from "../../values/attribute.ts";
import { TOP } from "../../values/bytes.ts";

// Every page belongs to a segment that either a manifest or a record lists. A record is written before a segment's first
// page, and deleted after its last, so no crash leaves a page that nothing leads to.

export type MergeRecord = SegmentRecord | RequestRecord | TimedRecord;

interface Stamped {
  /** Epoch milliseconds, from before the record was written. */
  readonly at: number;
  readonly revision: AttributeValue | undefined;
}

/** A `draft` is being written by a merge. A `replaced` segment is in no manifest, and never will be again. */
export interface SegmentRecord extends Stamped, Pick<SegmentInfo, "id" | "pages"> {
  readonly kind: "draft" | "replaced";
}

/** A shard needs a merge that its writers cannot do. */
export interface RequestRecord extends Stamped {
  readonly kind: "request";
  readonly shard: Shard;
}

/**
 * With a `claim`, a writer is merging a shard's pending rows, or has died at it. With an `erasure`, a shard may hold
 * deleted or replaced values.
 */
export interface TimedRecord {
  readonly kind: "claim" | "erasure";
  readonly shard: Shard;
  /** Epoch milliseconds, when the claim runs out, or a job is to erase the values. */
  readonly at: number;
}

// Erasures sort last, and by their times, so one Query reads all other records and only those erasures that are due.
const CLAIM = "q";
const REQUEST = "r";
const SEGMENT = "s";
const ERASURE = "t";
const TIME_DIGITS = 15;

export function segmentRecord(
  runtime: Runtime,
  kind: SegmentRecord["kind"],
  { id, pages }: Pick<SegmentInfo, "id" | "pages">,
): SegmentRecord {
  return { kind, id, pages, at: runtime.now(), revision: newRevision(runtime) };
}

export function recordKey(layout: Layout, record: Pick<SegmentRecord, "id"> | Pick<RequestRecord, "shard">): Item {
  return spreadKey(layout, "shard" in record ? REQUEST + record.shard : SEGMENT + record.id);
}

export function claimKey(layout: Layout, shard: Shard): Item {
  return spreadKey(layout, CLAIM + shard);
}

/** The whole row, since its key says everything. */
export function erasureKey(layout: Layout, { shard, at }: Omit<TimedRecord, "kind">): Item {
  return spreadKey(layout, erasuresAt(at) + shard);
}

/** An index with more shards has more merges, so their records have as many partition keys. */
function spreadKey(layout: Layout, name: string): Item {
  const partitions = mergeRecordsPartitions(layout);
  return rowKey(partitions[crc32(name) % partitions.length] as string, name);
}

function erasuresAt(time: number): string {
  return ERASURE + `${Math.floor(time)}`.padStart(TIME_DIGITS, "0");
}

export function recordRow(layout: Layout, record: SegmentRecord | RequestRecord): Item {
  const { kind, at, revision } = record;
  return {
    ...recordKey(layout, record),
    ...(kind !== "request" && { kind: { S: kind }, pages: { N: `${record.pages}` } }),
    at: { N: `${Math.ceil(at)}` },
    ...(revision && { [REVISION]: revision }),
  };
}

/** It leaves out the erasures that are not due, unless `all` are asked for. */
export async function readMergeRecords(runtime: Runtime, layout: Layout, { all = false } = {}): Promise<MergeRecord[]> {
  const range = { from: CLAIM, to: (all ? ERASURE : erasuresAt(runtime.now())) + TOP };
  const read = (partition: string): Promise<Item[]> =>
    queryAll(runtime, rowsIn(layout.definition.indexTable, partition, range));
  return (await Promise.all(mergeRecordsPartitions(layout).map(read))).flat().map(recordOfRow);
}

export function recordOfRow(row: Item): MergeRecord {
  const name = sortKeyOf(row).slice(1);
  if (sortKeyOf(row).startsWith(ERASURE)) {
    return { kind: "erasure", shard: name.slice(TIME_DIGITS), at: Number(name.slice(0, TIME_DIGITS)) };
  }
  if (sortKeyOf(row).startsWith(CLAIM)) return { kind: "claim", shard: name, at: claimedUntil(row) };
  const stamp = { at: Number(row.at?.N ?? 0), revision: row[REVISION] };
  if (sortKeyOf(row).startsWith(REQUEST)) return { kind: "request", shard: name, ...stamp };
  return { kind: row.kind?.S === "draft" ? "draft" : "replaced", id: name, pages: Number(row.pages?.N ?? 0), ...stamp };
}

/** An earlier request keeps its time, which tells how long the shard has waited. */
export async function requestMerge(lease: Lease, shard: Shard): Promise<void> {
  const { runtime, generation } = lease;
  await updateRow(runtime, generation.definition.indexTable, recordKey(generation, { shard }), async (row) => {
    await lease.confirm();
    return row?.at ? undefined : { attributes: { at: { N: `${Math.ceil(runtime.now())}` } } };
  });
}
