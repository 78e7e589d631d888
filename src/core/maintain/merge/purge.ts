import { readCatalog } from "../../catalog/catalog-table.ts";
import type { Lease } from "../../catalog/lease.ts";
import { hasCode, ignoring, SakuinError } from "../../errors.ts";
import { type Shard, shardsOf } from "../../format/keys.ts";
import { kindOf } from "../../format/kinds.ts";
import { WHOLE_COLUMNS_FORMAT } from "../../format/layout.ts";
import { readManifest } from "../../segment/manifest.ts";
import type { Pace } from "../../store/pacer.ts";
import { retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import { serveRequests } from "../../write/join/fan-out.ts";
import { condemnSegments } from "../../write/merge/erasure.ts";
import { mergeLarge } from "../../write/merge/merge.ts";
import { readMergeRecords, type SegmentRecord } from "../../write/merge/records.ts";
import { backfill, LOOKS_PER_CLAIM } from "../build/backfill.ts";
import { leaseTarget } from "../build/targets.ts";
import { repairGaps } from "../repair/repair.ts";
import { sweepGeneration, sweptFrom } from "../sweep/sweep.ts";
import { discardProgress } from "../verify/checkpoint.ts";
import { deleteSegment, isDue } from "./merge-job.ts";
import { scopeIn, type Tenant } from "./merge-status.ts";

/** What can keep a purge waiting. */
export type PurgeWait = "build" | "repair" | "segments" | "generation";

export interface PurgeOptions extends Pace {
  /** By default, all of them. */
  readonly tenant?: Tenant;
  /** May be called again and again. */
  readonly onWait?: (reason: PurgeWait) => void;
}

/**
 * Returns once no row holds a value that was deleted or replaced by a change which the stream has handled before the call.
 * It does what the jobs would do within the week, so it can be stopped at any point, and be run beside them.
 */
export async function purge(runtime: Runtime, index: string, options: PurgeOptions): Promise<void> {
  for (;;) {
    try {
      const lease = await leaseComplete(runtime, index, options);
      const { generation } = lease;
      // Until its fan-out, an item holds the old values of a joined row.
      await serveRequests(lease, generation.definition.joins ?? [], { ...options, reason: "change" });
      // A sorted index deletes an item's old rows as it writes the new ones.
      if (kindOf(generation).name === "search") await purgeSegments(lease, options);
      break;
    } catch (error) {
      if (!hasCode(error, "generation.retired")) throw error;
    }
  }

  for (const generation of (await readCatalog(runtime, index)).generations) {
    if (generation.state !== "retired") continue;
    options.onWait?.("generation");
    while (runtime.now() < sweptFrom(runtime, generation)) await pause(runtime, options);
    await sweepGeneration(runtime, index, generation, options);
  }
  await discardProgress(runtime, runtime.now() + runtime.timing.clockSlack);
}

/** The index's one live generation, once it lacks no change. */
async function leaseComplete(runtime: Runtime, index: string, options: PurgeOptions): Promise<Lease> {
  for (let look = 0; ; look++) {
    const lease = await leaseTarget(options.pacer.paced(runtime), index);
    const { state, gap } = lease.generation;
    if (state === "ready" && !gap) return lease;
    options.onWait?.(state === "ready" ? "repair" : "build");
    if (look > 0) await pause(runtime, options);
    await (state === "ready" ? repairGaps(runtime, options) : backfill(runtime, index, options));
  }
}

async function purgeSegments(lease: Lease, options: PurgeOptions): Promise<void> {
  const { runtime, generation } = lease;
  for (const shard of await shardsToPurge(lease, options.tenant)) {
    await options.pacer.wait(options);
    await condemnSegments(lease, shard, options);
    while ((await retry(runtime, () => readManifest(lease, shard))).segments.some(({ condemned }) => condemned)) {
      await mergeLarge(lease, shard, options);
      await options.pacer.wait(options);
    }
  }

  // Whatever still holds such a value has a record by now, since a merge records its draft only while its inputs are listed.
  const readUnused = async (): Promise<SegmentRecord[]> =>
    (await readMergeRecords(runtime, generation)).filter((record) => "pages" in record);
  for (let left = await readUnused(); left.length > 0; ) {
    for (const record of left.filter((each) => isDue(runtime, each))) {
      await retry(runtime, () => deleteSegment(lease, record, options).catch(ignoring("store.condition")), options);
    }
    if (left.some((record) => !isDue(runtime, record))) {
      options.onWait?.("segments");
      await pause(runtime, options);
    }
    const ids = new Set(left.map(({ id }) => id));
    left = (await readUnused()).filter(({ id }) => ids.has(id));
  }
}

/** Nothing lists an index's tenants, but each shard that may hold such a value has a record. */
async function shardsToPurge({ runtime, index, generation }: Lease, tenant: Tenant | undefined): Promise<Shard[]> {
  const only = scopeIn(generation, tenant);
  if (only !== undefined) return shardsOf(generation, only);
  if (generation.format === WHOLE_COLUMNS_FORMAT) {
    const message = `Index "${index}" was deployed by an earlier release, which does not note the tenants that change.`;
    throw new SakuinError("index.format", `${message} Name one tenant, or deploy this release first.`);
  }
  // A job turns an erasure into a request, which a Query may have passed. So it takes a second one.
  const first = await readMergeRecords(runtime, generation, { all: true });
  const records = [...first, ...(await readMergeRecords(runtime, generation))];
  return [...new Set(records.flatMap((record) => ("shard" in record ? record.shard : [])))];
}

async function pause(runtime: Runtime, { signal }: Pace): Promise<void> {
  await runtime.sleep(runtime.timing.claim / LOOKS_PER_CLAIM);
  signal?.throwIfAborted();
}
