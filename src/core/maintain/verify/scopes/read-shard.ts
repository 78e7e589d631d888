import type { Lease } from "../../../catalog/lease.ts";
import { hasCode } from "../../../errors.ts";
import { manifestKey, pageKey, type Shard } from "../../../format/keys.ts";
import { readPageRow } from "../../../segment/file.ts";
import { DamagedSegment } from "../../../segment/loader.ts";
import { type Manifest, manifestOfRow, manifestRow, type SegmentInfo } from "../../../segment/manifest.ts";
import { EXPIRES, MAX_BATCH_GET } from "../../../store/store.ts";
import { fingerprint } from "../../../values/attribute.ts";
import { recordKey } from "../../../write/merge/records.ts";
import { type Audit, nameOfRow, patiently, reportBroken } from "../audit.ts";
import type { Finding } from "../finding.ts";
import type { ShardPosition } from "../progress.ts";
import { readSlice, type Slice } from "./slice.ts";

/** What looks like damage that no sync mends. */
export interface Breakage {
  readonly finding: Finding;
  /** It is damage for as long as the manifest lists this segment or, without one, is itself unsound. */
  readonly segment?: string;
}

type SliceVisitor = (slice: Slice) => Promise<Breakage | undefined>;

/** Goes through a shard in steps that can be saved: its manifest, every page of its segments, and then its documents. */
export async function readShard(audit: Audit, position: ShardPosition, visit: SliceVisitor): Promise<void> {
  for (;;) {
    await audit.pause();
    const outcome = await patiently(audit, () => step(audit.lease, position, visit));
    if (outcome === "done") return;
    if (outcome === "more") continue;
    const finding = await patiently(audit, () => confirm(audit.lease, position, outcome));
    if (finding) return reportBroken(audit, finding);
  }
}

/** A step that meets a breakage leaves the position as it was. */
async function step(lease: Lease, position: ShardPosition, visit: SliceVisitor): Promise<"more" | "done" | Breakage> {
  const { shard, unread } = position;
  if (!unread) {
    const manifest = await readSoundManifest(lease, shard);
    if (!manifest) return { finding: aboutManifest(lease, shard, "corrupt") };
    const replaced = await findReplaced(lease, manifest);
    if (replaced) return { finding: aboutManifest(lease, shard, "stale"), segment: replaced };
    position.unread = { segments: position.purpose === "tally" ? manifest.segments : [], page: 0 };
    return "more";
  }

  const [segment, ...rest] = unread.segments;
  if (segment) {
    const end = Math.min(unread.page + MAX_BATCH_GET, segment.pages);
    const breakage = await findBrokenPage(lease, segment, unread.page, end);
    if (!breakage) position.unread = end < segment.pages ? { ...unread, page: end } : { segments: rest, page: 0 };
    return breakage ?? "more";
  }

  try {
    const slice = await readSlice(lease, shard, position.from);
    const breakage = await visit(slice);
    if (breakage || slice.next === undefined) return breakage ?? "done";
    position.from = slice.next;
    return "more";
  } catch (error) {
    if (!hasCode(error, "index.damaged")) throw error;
    const finding = aboutManifest(lease, shard, "corrupt");
    return error instanceof DamagedSegment
      ? { finding: { ...finding, what: "page" }, segment: error.segment }
      : { finding };
  }
}

/** A segment that a merge has replaced meanwhile is rightly recorded and deleted, as is a generation that has retired. */
async function confirm(lease: Lease, position: ShardPosition, breakage: Breakage): Promise<Finding | undefined> {
  const manifest = await readSoundManifest(lease, position.shard);
  await lease.confirm();
  if (!manifest) return aboutManifest(lease, position.shard, "corrupt");
  if (manifest.segments.some(({ id }) => id === breakage.segment)) return breakage.finding;
  const [current, ...rest] = position.unread?.segments ?? [];
  if (current && current.id === breakage.segment) position.unread = { segments: rest, page: 0 };
  return undefined;
}

/** Undefined if the row is anything but what Sakuin writes. */
async function readSoundManifest(lease: Lease, shard: Shard): Promise<Manifest | undefined> {
  const [row] = await lease.read([manifestKey(lease.generation, shard)]);
  const manifest = manifestOfRow(row);
  if (!row || !manifest) return manifest;
  const { revision } = manifest;
  const written = revision && manifestRow(lease.generation, shard, { ...manifest, revision });
  return written && fingerprint(written) === fingerprint(row) ? manifest : undefined;
}

/** A listed segment has no record. If one has, the manifest was rolled back, and its pages are soon deleted. */
async function findReplaced(lease: Lease, { segments }: Manifest): Promise<string | undefined> {
  const records = await lease.read(segments.map(({ id }) => recordKey(lease.generation, { id })));
  return segments.find((_, i) => records[i])?.id;
}

/** It goes past any cache. */
async function findBrokenPage(
  lease: Lease,
  { id }: SegmentInfo,
  first: number,
  end: number,
): Promise<Breakage | undefined> {
  const keys = Array.from({ length: end - first }, (_, n) => pageKey(lease.generation, id, first + n));
  const rows = await lease.read(keys);
  for (const [n, key] of keys.entries()) {
    const row = rows[n];
    if (readPageRow(id, first + n, row) && !row?.[EXPIRES]) continue;
    return { finding: { kind: row ? "corrupt" : "missing", what: "page", row: nameOfRow(lease, key) }, segment: id };
  }
  return undefined;
}

function aboutManifest(lease: Lease, shard: Shard, kind: Finding["kind"]): Finding {
  return { kind, what: "manifest", row: nameOfRow(lease, manifestKey(lease.generation, shard)) };
}
