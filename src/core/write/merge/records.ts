import type { Lease } from "../../catalog/lease.ts";
import { mergeRecordsPartition, type Scope } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import { readPartition } from "../../store/batches.ts";
import { rowKey, sortKeyOf } from "../../store/row-key.ts";
import { newRevision, type Runtime } from "../../store/runtime.ts";
import { REVISION } from "../../store/store.ts";
import { updateRow } from "../../store/update-row.ts";
import type { AttributeValue, Item } from "../../values/attribute.ts";

// Every page belongs to a segment that either a manifest or a record lists. A record is written before a segment's first
// page, and deleted after its last, so no crash leaves a page that nothing leads to.

export type MergeRecord = SegmentRecord | RequestRecord;

interface Stamped {
  /** Epoch milliseconds, from before the record was written. */
  readonly at: number;
  readonly revision: AttributeValue | undefined;
}

/** A `draft` is being written by a merge. A `replaced` segment is in no manifest, and never will be again. */
export interface SegmentRecord extends Stamped, Pick<SegmentInfo, "id" | "pages"> {
  readonly kind: "draft" | "replaced";
}

/** A scope needs a merge that its writers cannot do. */
export interface RequestRecord extends Stamped {
  readonly kind: "request";
  readonly scope: Scope;
}

const SEGMENT = "s";
const REQUEST = "r";

export function segmentRecord(
  runtime: Runtime,
  kind: SegmentRecord["kind"],
  { id, pages }: Pick<SegmentInfo, "id" | "pages">,
): SegmentRecord {
  return { kind, id, pages, at: runtime.now(), revision: newRevision(runtime) };
}

export function recordKey(layout: Layout, record: Pick<SegmentRecord, "id"> | Pick<RequestRecord, "scope">): Item {
  return rowKey(mergeRecordsPartition(layout), "scope" in record ? REQUEST + record.scope : SEGMENT + record.id);
}

export function recordRow(layout: Layout, record: SegmentRecord): Item {
  const { kind, pages, at, revision } = record;
  const attributes = { kind: { S: kind }, pages: { N: `${pages}` }, at: { N: `${Math.ceil(at)}` } };
  return { ...recordKey(layout, record), ...attributes, ...(revision && { [REVISION]: revision }) };
}

export async function readMergeRecords(runtime: Runtime, layout: Layout): Promise<MergeRecord[]> {
  return (await readPartition(runtime, layout.definition.indexTable, mergeRecordsPartition(layout))).map(recordOfRow);
}

export function recordOfRow(row: Item): MergeRecord {
  const name = sortKeyOf(row).slice(1);
  const stamp = { at: Number(row.at?.N ?? 0), revision: row[REVISION] };
  if (sortKeyOf(row).startsWith(REQUEST)) return { kind: "request", scope: name, ...stamp };
  return { kind: row.kind?.S === "draft" ? "draft" : "replaced", id: name, pages: Number(row.pages?.N ?? 0), ...stamp };
}

/** An earlier request keeps its time, which tells how long the scope has waited. */
export async function requestMerge(lease: Lease, scope: Scope): Promise<void> {
  const { runtime, generation } = lease;
  const codec = { read: (row?: Item) => row?.at?.N, write: (at?: string) => ({ at: { N: at ?? "0" } }) };
  await updateRow(runtime, generation.definition.indexTable, recordKey(generation, { scope }), codec, async (at) => {
    await lease.confirm();
    return at ?? `${Math.ceil(runtime.now())}`;
  });
}
