import { hash } from "node:crypto";
import type { Lease } from "../../catalog/lease.ts";
import type { Definition } from "../../definition/definition.ts";
import { hasCode, SakuinError } from "../../errors.ts";
import { type Scope, type Shard, shardsOf } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import { readPendingRow } from "../../format/pending.ts";
import { buildPendingSegment } from "../../segment/build.ts";
import { DamagedSegment, Loader } from "../../segment/loader.ts";
import { docsIn, type Lookup, planLookup } from "../../segment/locations.ts";
import { type Manifest, pendingPages, readManifests } from "../../segment/manifest.ts";
import { Planned } from "../../segment/planned.ts";
import { liveDocuments, Segment } from "../../segment/segment.ts";
import type { Cache } from "../../store/cache.ts";
import { retry } from "../../store/retry.ts";
import { sortKeyOf } from "../../store/row-key.ts";
import { REVISION } from "../../store/store.ts";
import { readUnits, sum } from "../../store/units.ts";
import { type Item, itemBytes } from "../../values/attribute.ts";
import { type Account, READ_RETRIES } from "../account.ts";

/** A request builds a segment of the pending rows, which for more than this would take too long. */
const MAX_PENDING_BYTES = 8 * 1024 * 1024;
/** About the memory that the segment of the pending rows takes once it is searched, for each byte of them. */
const PENDING_EXPANSION = 20;

/** A scope as one request sees it. The pending rows of each shard are one more segment, so there is one evaluator. */
export interface Snapshot {
  readonly definition: Definition;
  readonly segments: readonly Segment[];
  readonly loader: Loader;
  readonly account: Account;
  /** Gives, by segment, a 1 for each item's one current document. */
  readonly live: Planned<() => Uint8Array[]>;
}

export interface SnapshotOptions {
  readonly cache: Cache;
  readonly consistent: boolean;
  readonly account: Account;
}

/** A reader that was held up may find a replaced segment deleted. That is no damage, and it starts again. */
export async function withSnapshot<T>(
  lease: Lease,
  scope: Scope,
  options: SnapshotOptions,
  work: (snapshot: Snapshot) => Promise<T>,
): Promise<T> {
  const shards = shardsOf(lease.generation, scope);
  for (;;) {
    try {
      return await work(await readSnapshot(lease, shards, options));
    } catch (error) {
      if (!hasCode(error, "index.damaged")) throw error;
      const manifests = await retry(lease.runtime, () => readManifests(lease, shards), READ_RETRIES);
      const segments = manifests.flatMap((manifest) => manifest.segments);
      await lease.renew();
      options.account.begin();
      if (!(error instanceof DamagedSegment) || segments.some(({ id }) => id === error.segment)) throw error;
    }
  }
}

/**
 * Pending rows first, and the manifests after. A row that is gone has been merged, so a manifest read later has its change.
 * An item is in one shard only, so the shards need not be read at the same moment.
 */
async function readSnapshot(
  lease: Lease,
  shards: readonly Shard[],
  { cache, consistent, account }: SnapshotOptions,
): Promise<Snapshot> {
  const { runtime, generation } = lease;
  const rows = await readPending(lease, shards, consistent, account);
  const manifests = await retry(runtime, () => readManifests(lease, shards), READ_RETRIES);
  for (const { segments, locations } of manifests) {
    const bytes = JSON.stringify(segments).length + (locations?.length ?? 0);
    account.report({ list: "manifest" }, segments.length, readUnits(bytes, true));
  }

  const loader = new Loader(lease, cache, READ_RETRIES, account);
  const parts = await loader.load(
    Planned.all(
      shards.map((shard, i) => openShard(generation, loader, shard, rows[i] ?? [], manifests[i] as Manifest)),
    ),
  );
  return {
    definition: generation.definition,
    segments: parts.flatMap(({ segments }) => segments),
    loader,
    account,
    live: Planned.all(parts.map(liveIn)).map((byShard) => () => byShard.flatMap((live) => live())),
  };
}

interface OpenShard {
  /** The last is that of the pending rows. */
  readonly segments: readonly Segment[];
  /** Finds the documents that the pending rows override. */
  readonly lookup: Lookup;
}

function openShard(
  layout: Layout,
  loader: Loader,
  shard: Shard,
  rows: readonly Item[],
  manifest: Manifest,
): Planned<OpenShard> {
  return Planned.all([
    Planned.all(manifest.segments.map((info) => Segment.stored(loader, layout.definition, info))),
    planLookup(loader, manifest, rows.map(sortKeyOf)),
    pendingSegment(layout, loader, shard, rows),
  ]).map(([stored, lookup, pending]) => ({ segments: [...stored, pending], lookup }));
}

function liveIn({ segments, lookup }: OpenShard): Snapshot["live"] {
  return lookup(segments).map(
    (overridden) => () =>
      liveDocuments(segments).map((flags, i) => {
        for (const doc of docsIn(overridden, i)) flags[doc] = 0;
        return flags;
      }),
  );
}

/** By shard. */
function readPending(lease: Lease, shards: readonly Shard[], consistent: boolean, account: Account): Promise<Item[][]> {
  const bytesByShard = shards.map(() => 0);
  const read = async (shard: Shard, i: number): Promise<Item[]> => {
    const rows: Item[] = [];
    let total = 0;
    for await (const page of pendingPages(lease, shard, consistent)) {
      const bytes = sum(page.map(itemBytes));
      account.report({ list: "pending" }, page.length, readUnits(bytes, consistent));
      rows.push(...page);
      total += bytes;
      bytesByShard[i] = total;
      if (sum(bytesByShard) > MAX_PENDING_BYTES) refuseUnmerged(lease);
    }
    return rows;
  };
  return Promise.all(shards.map((shard, i) => retry(lease.runtime, () => read(shard, i), READ_RETRIES)));
}

/** Every write of a row renews its revision, so the same rows give the same segment, which is built once. */
function pendingSegment(layout: Layout, loader: Loader, shard: Shard, rows: readonly Item[]): Planned<Segment> {
  const versions = rows.map((row) => [sortKeyOf(row), row[REVISION]?.S]);
  const id = hash("sha256", JSON.stringify([layout.id, shard, versions]), "base64url");
  const built = loader.keep(id, id, () => {
    const documents = rows.flatMap((row) => readPendingRow(layout, row).document ?? []);
    const segment = buildPendingSegment(layout.definition, documents);
    return { ...segment, bytes: segment.data.length + PENDING_EXPANSION * sum(rows.map(itemBytes)) };
  });
  return Segment.open(loader, layout.definition, { id, data: built.data }, built);
}

function refuseUnmerged({ index }: Lease): never {
  throw new SakuinError("index.unmerged", `Index "${index}" has too many changes that wait for a merge.`);
}
