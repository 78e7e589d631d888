import pMap from "p-map";
import type { Lease } from "../../catalog/lease.ts";
import { ignoring } from "../../errors.ts";
import type { ItemId } from "../../format/item-id.ts";
import { manifestKey, type Shard } from "../../format/keys.ts";
import type { PendingChange } from "../../format/pending.ts";
import { type Document, idOfDocument } from "../../format/search/document.ts";
import { type BuiltSegment, buildSegment } from "../../segment/build.ts";
import { docsIn, planLookup } from "../../segment/locations.ts";
import { type Manifest, manifestRow, pendingPages, readManifest, type SegmentInfo } from "../../segment/manifest.ts";
import { Planned } from "../../segment/planned.ts";
import { liveDocuments, openSegments, type Segment } from "../../segment/segment.ts";
import type { MergeLimits } from "../../store/merging.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { keyOf } from "../../store/row-key.ts";
import { newRevision } from "../../store/runtime.ts";
import { REVISION, type Write } from "../../store/store.ts";
import { putUnits } from "../../store/units.ts";
import { type Item, itemBytes } from "../../values/attribute.ts";
import { commit } from "../commit.ts";
import { Draft } from "./draft.ts";
import { changesThatFit, isFull, largeMerge, smallMerge } from "./policy.ts";
import { recordRow, segmentRecord } from "./records.ts";

/** The most pending rows that one merge reads, by their size. */
const MAX_MERGED_BYTES = 900 * 1024;
/** A transaction takes 100 writes: the manifest, the new segments' records, and one for each segment that is replaced. */
const MAX_INPUTS = 90;
const CONCURRENT_DELETES = 25;

/** The pending rows, or as many as one merge takes. Any subset of them may be merged. */
export async function readMergeable(lease: Lease, shard: Shard): Promise<{ rows: Item[]; more: boolean }> {
  const rows: Item[] = [];
  let bytes = 0;
  for await (const page of pendingPages(lease, shard, true)) {
    for (const row of page) {
      rows.push(row);
      bytes += itemBytes(row);
      if (bytes >= MAX_MERGED_BYTES) return { rows, more: true };
    }
  }
  return { rows, more: false };
}

type IsEnough = (rows: readonly Item[], limits: MergeLimits) => boolean;

interface SmallMerge {
  readonly segments: readonly SegmentInfo[];
  /** Pending rows. */
  readonly merged: readonly Item[];
  /** Whether it left rows that did not fit. */
  readonly more: boolean;
}

/** One attempt to merge a shard's pending rows, if there are enough, together with its smallest segments. */
export async function mergePending(
  lease: Lease,
  shard: Shard,
  pace: Pace,
  isEnough: IsEnough = isFull,
): Promise<SmallMerge> {
  const merge = await lease.runtime.merging.inTurn(() => swapInPending(lease, shard, pace, isEnough));
  await deleteMerged(lease, merge.merged, pace);
  return merge;
}

/** `sync` one level up: the manifest is read first, so if the swap finds it unchanged, no newer change has been merged meanwhile. */
async function swapInPending(lease: Lease, shard: Shard, pace: Pace, isEnough: IsEnough): Promise<SmallMerge> {
  const { runtime, generation } = lease;
  const { limits } = runtime.merging;
  const manifest = await readManifest(lease, shard);
  const { rows, more } = await readMergeable(lease, shard);
  if (!isEnough(rows, limits)) return { segments: manifest.segments, merged: [], more: false };

  const changes = changesThatFit(generation, rows);
  const merged = rows.slice(0, changes.length);
  const inputs = smallMerge(manifest.segments, merged, limits).slice(0, MAX_INPUTS);
  const { documents, deletions, remaining } = await combine(lease, manifest, inputs, changes, pace);
  const built = build(lease, documents, deletions);
  const drafts = built ? [await Draft.write(lease, built, pace, [unchanged(lease, shard, manifest)])] : [];
  const segments = [...remaining, ...drafts.map(({ info }) => info)];
  await swap(lease, shard, manifest, segments, drafts, pace);
  return { segments, merged, more: more || merged.length < rows.length };
}

/**
 * Merges large segments, if any are due, and says whether it did. That takes long, and writers replace the manifest many
 * times meanwhile. So it swaps against the manifest as it is by then, with the deletions that it has missed.
 */
export async function mergeLarge(lease: Lease, shard: Shard, pace: Pace): Promise<boolean> {
  const { runtime } = lease;
  const { deadline } = pace;
  const first = await retry(runtime, () => readManifest(lease, shard), { deadline });
  const inputs = largeMerge(first.segments, runtime.merging.limits).slice(0, MAX_INPUTS);
  if (inputs.length === 0) return false;
  const { documents, deletions, live } = await combine(lease, first, inputs, [], pace);
  const built = build(lease, documents, deletions);
  const isInput = ({ id }: SegmentInfo): boolean => inputs.some((input) => input.id === id);
  /** Gives undefined if another merge has taken an input, or this one's swap landed though its answer was lost. */
  const whileInputsStay = <T>(work: (manifest: Manifest) => Promise<T>): Promise<T | undefined> => {
    const attempt = async (): Promise<T | undefined> => {
      const manifest = await readManifest(lease, shard);
      return manifest.segments.filter(isInput).length === inputs.length ? work(manifest) : undefined;
    };
    return retry(runtime, attempt, { attempts: BULK_ATTEMPTS, deadline });
  };

  const draft =
    built &&
    (await whileInputsStay((manifest) => Draft.write(lease, built, pace, [unchanged(lease, shard, manifest)])));
  if (built && !draft) return true;
  await whileInputsStay(async (manifest) => {
    const segments = manifest.segments.filter((segment) => !isInput(segment));
    if (!draft) return swap(lease, shard, manifest, segments, [], pace);
    const late = await lateDeletions(lease, manifest, live, draft.info, pace);
    const lateBuilt = build(lease, [], new Map(late.length > 0 ? [[draft.info.id, late]] : []));
    const extra = lateBuilt ? [await Draft.write(lease, lateBuilt, pace)] : [];
    const condemned = late.length > 0 ? condemnedSince(inputs, manifest) : undefined;
    segments.push({ ...draft.info, deleted: late.length, condemned }, ...extra.map(({ info }) => info));
    await swap(lease, shard, manifest, segments, [draft, ...extra], pace);
  });
  return true;
}

/** An erasure that has condemned an input since it was read may be about the very documents that the merge has copied. */
function condemnedSince(inputs: readonly SegmentInfo[], { segments }: Manifest): string | undefined {
  return segments.find((now) => inputs.some(({ id, condemned }) => id === now.id && condemned !== now.condemned))
    ?.condemned;
}

/** A merge that has lost the race then writes no page, which would cost units and could bring back erased values. */
function unchanged({ generation }: Lease, shard: Shard, { revision }: Manifest): Write {
  return { kind: "check", key: manifestKey(generation, shard), guard: { revision } };
}

interface Combined {
  readonly documents: Document[];
  readonly deletions: Map<string, number[]>;
  /** The segments that stay, with their new counts. */
  readonly remaining: SegmentInfo[];
  /** By the id of each input: which of its documents were taken. */
  readonly live: Map<string, Uint8Array>;
}

/** What a segment must hold to take the place of the inputs and the changes. */
async function combine(
  lease: Lease,
  manifest: Manifest,
  inputs: readonly SegmentInfo[],
  changes: readonly PendingChange[],
  pace: Pace,
): Promise<Combined> {
  const { loader, segments } = await openSegments(lease, manifest.segments, pace);
  const ids = changes.map(({ id }) => id);
  const lookup = await loader.load(planLookup(loader, manifest, ids));
  const plannedLocations = lookup(segments);
  const allLive = liveDocuments(segments);
  const plans = manifest.segments.map((info, i) => {
    const segment = segments[i] as Segment;
    const isInput = inputs.includes(info);
    const live = allLive[i] as Uint8Array;
    const copies = plannedLocations.map((locations) => docsIn(locations, i));
    const docs = isInput ? [...live.keys()].filter((doc) => live[doc]) : [];
    const documents = Planned.all(docs.map((doc) => segment.document(doc)));
    return Planned.named({ info, segment, live, isInput, copies, docs, documents });
  });
  const parts = await loader.load(Planned.all(plans));
  const taken = parts.filter(({ isInput }) => isInput);

  const combined: Combined = {
    documents: changes.flatMap(({ document }) => document ?? []),
    deletions: new Map(),
    remaining: [],
    live: new Map(),
  };
  for (const { info, live, isInput, copies, docs, documents } of parts) {
    const overridden = copies.filter((doc) => live[doc]);
    for (const doc of overridden) live[doc] = 0;
    if (isInput) {
      for (const [i, document] of documents.entries()) if (live[docs[i] as number]) combined.documents.push(document);
      combined.live.set(info.id, live);
      continue;
    }
    const deleted = [...overridden, ...taken.flatMap((input) => input.segment.deletions.get(info.id) ?? [])];
    if (deleted.length > 0) combined.deletions.set(info.id, deleted);
    combined.remaining.push({ ...info, deleted: info.deleted + overridden.length });
  }
  return combined;
}

/** The documents of the merged segment whose originals have been replaced or removed since they were `taken`. */
async function lateDeletions(
  lease: Lease,
  manifest: Manifest,
  taken: Combined["live"],
  merged: SegmentInfo,
  pace: Pace,
): Promise<number[]> {
  const { loader, segments } = await openSegments(lease, [...manifest.segments, merged], pace);
  const live = liveDocuments(segments.slice(0, -1));
  const documents = segments.flatMap((segment, i) => {
    const gone: number[] = [];
    taken.get(segment.file.id)?.forEach((wasLive, doc) => void (wasLive && !live[i]?.[doc] && gone.push(doc)));
    return gone.map((doc) => segment.document(doc));
  });
  const originals = await loader.load(Planned.all(documents));
  const ids: ItemId[] = originals.map((document) => idOfDocument(lease.generation.definition, document));
  const copies = await loader.load(Planned.all(ids.map((id) => (segments.at(-1) as Segment).find(id))));
  return copies.flatMap((doc) => doc ?? []);
}

/** Undefined if there is nothing to hold. */
function build(
  { runtime, generation }: Lease,
  documents: readonly Document[],
  deletions: Combined["deletions"],
): BuiltSegment | undefined {
  if (documents.length + deletions.size === 0) return undefined;
  return buildSegment(generation, documents, runtime.merging.limits, deletions);
}

/** Replaces the manifest, on condition that it is still the one that was read, and records the segments that leave it. */
export function swap(
  lease: Lease,
  shard: Shard,
  manifest: Manifest,
  segments: readonly SegmentInfo[],
  drafts: readonly Draft[],
  pace: Pace,
): Promise<void> {
  const { runtime, generation } = lease;
  const row = manifestRow(generation, shard, { revision: newRevision(runtime), segments });
  const replaced = manifest.segments
    .filter(({ id }) => !segments.some((segment) => segment.id === id))
    .map((info): Write => ({ kind: "put", row: recordRow(generation, segmentRecord(runtime, "replaced", info)) }));
  const put: Write = { kind: "put", row, guard: { revision: manifest.revision } };
  return commit(lease, runtime.now(), [put, ...drafts.map(({ adoption }) => adoption), ...replaced], pace);
}

/**
 * A row that has been written again since it was merged stays. The lease is not confirmed, because a deletion does no
 * harm to a generation that has retired.
 */
async function deleteMerged({ runtime, generation }: Lease, rows: readonly Item[], pace: Pace): Promise<void> {
  const table = generation.definition.indexTable;
  const remove = (row: Item): Promise<void> => {
    const send = (): Promise<void> =>
      runtime.store.removeIf(table, keyOf(row), { revision: row[REVISION] }).catch(ignoring("store.condition"));
    return retry(runtime, () => pace.pacer.write(table, putUnits([row]), send, pace.deadline), pace);
  };
  await pMap(rows, remove, { concurrency: CONCURRENT_DELETES });
}
