import { createHash } from "node:crypto";
import type { Lease } from "../../../catalog/lease.ts";
import { hasCode, unless } from "../../../errors.ts";
import type { Content } from "../../../format/content.ts";
import type { ItemId } from "../../../format/item-id.ts";
import { pendingPartition, type Shard } from "../../../format/keys.ts";
import { shardsOfItem } from "../../../format/kinds.ts";
import type { Layout } from "../../../format/layout.ts";
import { projectedAttributesIn, readPendingRow } from "../../../format/pending.ts";
import { type Projection, projectionToAttributes } from "../../../format/projection.ts";
import { type Document, idOfDocument, keyOfDocument } from "../../../format/search/document.ts";
import { DamagedSegment, type Loader } from "../../../segment/loader.ts";
import { type Manifest, readManifest } from "../../../segment/manifest.ts";
import { Planned } from "../../../segment/planned.ts";
import { liveDocuments, openSegments, type Segment } from "../../../segment/segment.ts";
import { BULK_ATTEMPTS, retry } from "../../../store/retry.ts";
import { rowKey, sortKeyOf } from "../../../store/row-key.ts";
import { fingerprint, type Item } from "../../../values/attribute.ts";

// What a shard holds of an item is its pending row, or else its live document in a segment. Only the projection is compared:
// the readings come from the dictionary, which a check does not load.

const CORRUPT = "corrupt";

/** What is compared of an item's document in one shard. */
export interface DocumentDigest {
  readonly shard: Shard;
  readonly id: ItemId;
  /** Of its projection. */
  readonly hash: string;
  /** Undefined if the row is corrupt. */
  readonly key?: Item;
}

export interface OpenShard {
  readonly loader: Loader;
  readonly segments: readonly Segment[];
  /** By segment, a 1 for each live document. */
  readonly live: readonly Uint8Array[];
}

export function hashOf(projection: Projection): string {
  return hashOfAttributes(projectionToAttributes(projection));
}

function hashOfAttributes(attributes: Item): string {
  return createHash("sha256").update(fingerprint(attributes)).digest("base64");
}

export function digestOf({ definition }: Layout, shard: Shard, document: Document): DocumentDigest {
  const key = keyOfDocument(definition, document);
  return { shard, id: idOfDocument(definition, document), hash: hashOf(document.projection), key };
}

/** Undefined if the row says that its item has left the shard. */
export function digestOfRow(layout: Layout, shard: Shard, row: Item): DocumentDigest | undefined {
  const attributes = projectedAttributesIn(row);
  if (Object.keys(attributes).length === 0) return undefined;
  const id = sortKeyOf(row);
  const document = documentInRow(layout, row);
  const digest = document && digestOf(layout, shard, document);
  return digest?.hash === hashOfAttributes(attributes) ? digest : { shard, id, hash: CORRUPT };
}

/** Undefined for a removal, and for a row that cannot be read. */
export function documentInRow(layout: Layout, row: Item): Document | undefined {
  return unless("index.damaged", () => readPendingRow(layout, row).document);
}

export async function openShard(lease: Lease, manifest: Manifest): Promise<OpenShard> {
  const { loader, segments } = await openSegments(lease, manifest.segments, { attempts: BULK_ATTEMPTS });
  return { loader, segments, live: liveDocuments(segments) };
}

/** How the item's documents differ from its content, in the scopes that it belongs to. */
export async function documentDifferences(
  lease: Lease,
  id: ItemId,
  content: Content,
): Promise<("missing" | "stale" | "corrupt")[]> {
  const expected = hashOf(content.projection);
  const kinds = new Set<"missing" | "stale" | "corrupt">();
  for (const shard of shardsOfItem(lease.generation, id, content)) {
    const found = await lookUp(lease, shard, id);
    if (found?.length === 0) kinds.add("missing");
    for (const { hash } of found ?? []) if (hash !== expected) kinds.add(hash === CORRUPT ? "corrupt" : "stale");
  }
  return [...kinds];
}

/**
 * What a request would find of one item now: the pending row is read first, and the manifest after. Undefined if the
 * shard is broken.
 */
export async function lookUp(lease: Lease, shard: Shard, id: ItemId): Promise<DocumentDigest[] | undefined> {
  const { runtime, generation } = lease;
  const key = rowKey(pendingPartition(generation, shard), id);
  const [row] = await retry(runtime, () => lease.read([key]));
  if (row) return [digestOfRow(generation, shard, row) ?? []].flat();

  let lost: string | undefined;
  for (;;) {
    try {
      const manifest = await retry(runtime, () => readManifest(lease, shard));
      // A lost segment that is no longer listed was merely replaced.
      if (manifest.segments.some((segment) => segment.id === lost)) return undefined;
      const documents = await liveDocumentsOf(await openShard(lease, manifest), id);
      return documents.map((each) => digestOf(generation, shard, each));
    } catch (error) {
      if (!hasCode(error, "index.damaged")) throw error;
      if (!(error instanceof DamagedSegment)) return undefined;
      lost = error.segment;
    }
  }
}

async function liveDocumentsOf({ loader, segments, live }: OpenShard, id: ItemId): Promise<Document[]> {
  const found = await loader.load(Planned.all(segments.map((segment) => segment.find(id))));
  const documents = segments.flatMap((segment, i) => {
    const doc = found[i];
    return doc !== undefined && live[i]?.[doc] ? [segment.document(doc)] : [];
  });
  return loader.load(Planned.all(documents));
}
