import { type Generation, liveOf, targetOf } from "../../catalog/catalog.ts";
import { readCatalog } from "../../catalog/catalog-table.ts";
import { Lease } from "../../catalog/lease.ts";
import { isSearchIndex } from "../../definition/definition.ts";
import { ignoring } from "../../errors.ts";
import { type Scope, type Shard, scopeOf, shardsOf } from "../../format/keys.ts";
import { pendingPages, readManifests } from "../../segment/manifest.ts";
import { retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import { sum } from "../../store/units.ts";
import { itemBytes } from "../../values/attribute.ts";
import { keyword } from "../../values/keyword.ts";
import { readMergeRecords } from "../../write/merge/records.ts";
import { isStuck } from "./merge-job.ts";

/** Counting pending rows means reading them, so it stops after about this many bytes. */
const MOST_COUNTED_BYTES = 4 * 1024 * 1024;

/** By the name of each required field, its value. */
export type Tenant = ReadonlyMap<string, string>;

export interface MergeStatus {
  /** The target's only scope, or the tenant's. Null for an index with `require` otherwise: nothing lists its scopes. */
  readonly scope: ScopeStatus | null;
  /** These four cover every scope, of every generation that follows the stream. */
  readonly waitingScopes: number;
  readonly longestWaitSeconds: number;
  /** Replaced, or still being written. */
  readonly unusedSegments: number;
  readonly stuck: boolean;
}

export interface ScopeStatus {
  /** The other figures are sums over these. */
  readonly shards: number;
  /** Null if a manifest is damaged. */
  readonly segments: number | null;
  readonly pendingRows: number;
  readonly pendingBytes: number;
  /** False if there may be more pending rows than were counted. */
  readonly exact: boolean;
}

/** Null unless the index's target is a search index. */
export async function readMergeStatus(runtime: Runtime, index: string, tenant?: Tenant): Promise<MergeStatus | null> {
  const seenAt = runtime.now();
  const catalog = await readCatalog(runtime, index);
  const target = targetOf(catalog);
  if (!target || !isSearchIndex(target.definition)) return null;
  const scope = scopeIn(target, tenant);
  const generations = liveOf(catalog).filter(({ definition }) => isSearchIndex(definition));
  const records = (await Promise.all(generations.map((each) => readMergeRecords(runtime, each)))).flat();
  const requests = records.filter(({ kind }) => kind === "request");
  const longestWait = requests.reduce((longest, { at }) => Math.max(longest, runtime.now() - at), 0);
  return {
    scope: scope === undefined ? null : await readScope(new Lease(runtime, index, target, seenAt), scope),
    waitingScopes: requests.length,
    longestWaitSeconds: Math.ceil(longestWait / 1000),
    unusedSegments: records.filter((record) => "pages" in record).length,
    stuck: records.some((record) => isStuck(runtime, record)),
  };
}

/** Undefined unless the tenant has a value for each required field. */
export function scopeIn({ definition }: Generation, tenant: Tenant = new Map()): Scope | undefined {
  const terms = definition.require.flatMap((name) => keyword.read({ S: tenant.get(name) ?? "" }, {}) || []);
  return terms.length === definition.require.length ? scopeOf(terms) : undefined;
}

async function readScope(lease: Lease, scope: Scope): Promise<ScopeStatus> {
  const shards = shardsOf(lease.generation, scope);
  const manifests = await retry(lease.runtime, () => readManifests(lease, shards)).catch(ignoring("index.damaged"));
  const pending = await retry(lease.runtime, () => countPending(lease, shards));
  return { shards: shards.length, segments: manifests?.flatMap(({ segments }) => segments).length ?? null, ...pending };
}

async function countPending(lease: Lease, shards: readonly Shard[]): Promise<Omit<ScopeStatus, "shards" | "segments">> {
  let [pendingRows, pendingBytes] = [0, 0];
  for (const shard of shards) {
    for await (const page of pendingPages(lease, shard, false)) {
      pendingRows += page.length;
      pendingBytes += sum(page.map(itemBytes));
      if (pendingBytes >= MOST_COUNTED_BYTES) return { pendingRows, pendingBytes, exact: false };
    }
  }
  return { pendingRows, pendingBytes, exact: true };
}
