import type { Lease } from "../../catalog/lease.ts";
import { manifestKey, pageKey, type Scope } from "../../format/keys.ts";
import { readPageRow } from "../../segment/file.ts";
import { type Manifest, manifestOfRow, manifestRow, type SegmentInfo } from "../../segment/manifest.ts";
import { getAll, getOne } from "../../store/batches.ts";
import { addressOf, partitionOf } from "../../store/row-key.ts";
import { EXPIRES, MAX_BATCH_GET } from "../../store/store.ts";
import { fingerprint, type Item } from "../../values/attribute.ts";
import { recordKey } from "../../write/merge/records.ts";
import type { Finding } from "./finding.ts";

// Whether a scope's manifest and pages can be read at all. Nothing here goes through a cache.

export const PAGES_PER_READ = MAX_BATCH_GET;

/** What looks like damage that only a refill mends. A merge or another repair may have removed it since it was seen. */
export interface Breakage {
  readonly finding: Omit<Finding, "index">;
  /** It is damage for as long as the manifest lists this segment or, without one, is itself unsound. */
  readonly segment?: string;
}

/** Undefined if the row is anything but what a merge writes. */
export async function readSoundManifest({ runtime, generation }: Lease, scope: Scope): Promise<Manifest | undefined> {
  const row = await getOne(runtime, generation.definition.indexTable, manifestKey(generation, scope));
  const manifest = manifestOfRow(row);
  if (!row || !manifest) return manifest;
  const { revision } = manifest;
  const written = revision && manifestRow(generation, scope, { ...manifest, revision });
  return written && fingerprint(written) === fingerprint(row) ? manifest : undefined;
}

/** A listed segment has no record. If it has one, the manifest was rolled back, and the pages are soon deleted. */
export async function findReplaced(lease: Lease, scope: Scope, { segments }: Manifest): Promise<Breakage[]> {
  const { runtime, generation } = lease;
  const keys = segments.map((segment) => recordKey(generation, segment));
  const rows = await getAll(runtime, { table: generation.definition.indexTable, keys, consistent: true });
  const recorded = new Set(rows.map(addressOf));
  const finding = { kind: "stale", what: "manifest", row: nameOf(lease, manifestKey(generation, scope)) } as const;
  return segments
    .filter((segment) => recorded.has(addressOf(recordKey(generation, segment))))
    .map(({ id }) => ({ finding, segment: id }));
}

/** Reads PAGES_PER_READ pages of a segment. */
export async function findBrokenPages(lease: Lease, { id, pages }: SegmentInfo, first: number): Promise<Breakage[]> {
  const { runtime, generation } = lease;
  const length = Math.min(PAGES_PER_READ, pages - first);
  const keys = Array.from({ length }, (_, n) => pageKey(generation, id, first + n));
  const rows = await getAll(runtime, { table: generation.definition.indexTable, keys, consistent: true });
  const byPartition = new Map(rows.map((row) => [partitionOf(row), row]));
  return keys.flatMap((key, n): Breakage[] => {
    const row = byPartition.get(partitionOf(key));
    if (readPageRow(id, first + n, row) && !row?.[EXPIRES]) return [];
    return [{ finding: { kind: row ? "corrupt" : "missing", what: "page", row: nameOf(lease, key) }, segment: id }];
  });
}

export function nameOf({ generation }: Lease, key: Item): string {
  return `${generation.definition.indexTable} ${partitionOf(key)}`;
}
