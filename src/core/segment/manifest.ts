import { crc32 } from "node:zlib";
import type { Lease } from "../catalog/lease.ts";
import { SakuinError } from "../errors.ts";
import { manifestKey, pendingPartition, type Shard } from "../format/keys.ts";
import type { Layout } from "../format/layout.ts";
import { pages } from "../store/batches.ts";
import { rowsIn } from "../store/row-key.ts";
import { REVISION } from "../store/store.ts";
import type { AttributeValue, Item } from "../values/attribute.ts";
import type { Block } from "./file.ts";

// A shard is its manifest, which lists its segments, and its pending rows, which override them.

export interface SegmentInfo {
  readonly id: string;
  /** The number of its documents, and how many of those later segments have replaced or removed. */
  readonly size: number;
  readonly deleted: number;
  readonly weight: number;
  readonly pages: number;
  /** The size of its directory, compressed and not. */
  readonly directory: readonly [bytes: number, rawBytes: number];
  /** Set if its deleted documents must be erased, by rewriting it. Each erasure sets a value of its own. */
  readonly condemned?: string;
}

export function directoryOf({ directory: [bytes, rawBytes] }: SegmentInfo): Block {
  return { offset: 0, bytes, rawBytes };
}

export interface Manifest {
  /** Undefined until the shard's first merge. */
  readonly revision?: AttributeValue;
  readonly segments: readonly SegmentInfo[];
  /** Of some pending rows' items, in just these segments; see locations.ts. */
  readonly locations?: Uint8Array;
}

/** Always consistent. An older manifest may lack the very changes whose pending rows have just been deleted. */
export async function readManifests(lease: Lease, shards: readonly Shard[]): Promise<Manifest[]> {
  const { index, generation } = lease;
  const rows = await lease.read(shards.map((shard) => manifestKey(generation, shard)));
  return rows.map((row) => {
    const manifest = manifestOfRow(row);
    if (manifest) return manifest;
    throw new SakuinError("index.damaged", `A manifest of index "${index}" is corrupt. Run sakuin verify --repair.`);
  });
}

export async function readManifest(lease: Lease, shard: Shard): Promise<Manifest> {
  return (await readManifests(lease, [shard]))[0] as Manifest;
}

/**
 * Undefined if the row is corrupt. So is the manifest of a shard that version 0.3 emptied and never filled again: its
 * checksum covers a mark as well, which keeps every request and merge from trusting it.
 */
export function manifestOfRow(row: Item | undefined): Manifest | undefined {
  if (!row) return { segments: [] };
  const [json, locations] = [row.segments?.S, row.locations?.B];
  if (json === undefined || row.checksum?.N !== checksumOf(json, locations)) return undefined;
  return { revision: row[REVISION], segments: JSON.parse(json), locations };
}

export function manifestRow(
  layout: Layout,
  shard: Shard,
  { revision, segments, locations }: Manifest & { readonly revision: AttributeValue },
): Item {
  const json = JSON.stringify(segments);
  return {
    ...manifestKey(layout, shard),
    segments: { S: json },
    ...(locations && { locations: { B: locations } }),
    checksum: { N: checksumOf(json, locations) },
    [REVISION]: revision,
  };
}

function checksumOf(json: string, locations: Uint8Array | undefined): string {
  return `${crc32(json, locations && crc32(locations))}`;
}

/** A shard's pending rows, a page at a time. */
export function pendingPages(
  { runtime, generation }: Lease,
  shard: Shard,
  consistent: boolean,
): AsyncGenerator<Item[]> {
  const rows = rowsIn(generation.definition.indexTable, pendingPartition(generation, shard));
  return pages((after) => runtime.store.query({ ...rows, consistent, after }));
}
