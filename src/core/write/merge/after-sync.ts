import pMap from "p-map";
import type { Lease } from "../../catalog/lease.ts";
import { failureDetails, hasCode } from "../../errors.ts";
import type { Shard } from "../../format/keys.ts";
import { shardsOfItem } from "../../format/kinds.ts";
import type { Layout } from "../../format/layout.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import { Claim } from "../../store/claim.ts";
import { sleepWithin } from "../../store/deadline.ts";
import type { Pace } from "../../store/pacer.ts";
import { retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { Observation } from "../observe.ts";
import { saveLocations } from "./locate.ts";
import { mergePending, readMergeable } from "./merge.ts";
import { isFull, largeMerge } from "./policy.ts";
import { claimKey, requestMerge } from "./records.ts";

const CONCURRENT_SHARDS = 8;
/** At this many times full, writers wait for the one that merges. */
const OVERFULL = 3;
const LOOKS_PER_CLAIM = 50;
/** More would hold up the writer's own stream for as long as the others keep the rows coming. */
const MOST_MERGES_IN_A_ROW = 2;
/** For taking a claim, and deleting it. */
const CLAIM_UNITS = 4;

/**
 * The shards that may need a merge once this item is written. After a refresh, the writer of the stream's record merges.
 * But it cannot tell which shards the item has left, and with joins it may not find the item at all.
 */
export function shardsToMerge(layout: Layout, { id, head, content }: Observation, isRefresh: boolean): Shard[] {
  const current = new Set(shardsOfItem(layout, id, content));
  const left = shardsOfItem(layout, id, head.content).filter((shard) => !current.has(shard));
  return isRefresh && !layout.definition.joins ? left : [...left, ...current];
}

/**
 * Writers do the small merges of the shards that they have written to. Under a bulk load the stream then lags, and
 * searches stay cheap. This never fails: the changes are searchable already, so a merge that cannot be done is left to a job.
 * So is every merge of a refresh, whose caller is waiting.
 */
export async function mergeAfterSync(
  lease: Lease,
  shards: Iterable<Shard>,
  pace: Pace,
  isRefresh = false,
): Promise<void> {
  const { runtime, index } = lease;
  const needsJob = isRefresh ? isPendingFull : mergeIfFull;
  const requestIfNeeded = async (shard: Shard): Promise<void> => {
    const isNeeded = await needsJob(lease, shard, pace).catch((error: unknown) => {
      if (!hasCode(error, "sync.deadline", "generation.retired"))
        runtime.log.warn("Could not merge", { index, ...failureDetails(error) });
      return true;
    });
    if (!isNeeded) return;
    // If even this fails, the shard's next writer tries again.
    await requestMerge(lease, shard).catch((error: unknown) => {
      if (hasCode(error, "generation.retired")) return;
      runtime.log.warn("Could not ask for a merge", { index, ...failureDetails(error) });
      runtime.merging.onUnrecorded?.();
    });
  };
  await pMap(shards, requestIfNeeded, { concurrency: CONCURRENT_SHARDS });
}

/**
 * Merges the pending rows if they are full, and says whether that left work for a job. If another writer has the claim, the
 * rows are left to it, so whoever has merged looks at them again. Rows that stay pending get their locations saved.
 */
export async function mergeIfFull(lease: Lease, shard: Shard, pace: Pace): Promise<boolean> {
  const { runtime } = lease;
  const { limits } = runtime.merging;
  let needsJob = false;
  for (let merges = 0; ; ) {
    const { rows } = await retry(runtime, () => readMergeable(lease, shard), pace);
    if (!isFull(rows, limits)) {
      await saveLocations(lease, shard, rows, pace);
      return needsJob;
    }
    if (merges === MOST_MERGES_IN_A_ROW) return true;
    const isOverfull = isFull(rows, limits, OVERFULL);
    const segments = await mergeUnderClaim(lease, shard, pace, isOverfull);
    if (segments) {
      needsJob ||= largeMerge(segments, limits).length > 0;
      merges++;
    } else if (isOverfull) {
      await sleepWithin(runtime, claimTime(runtime) / LOOKS_PER_CLAIM, pace.deadline);
    } else return needsJob;
  }
}

/**
 * Gives the shard's segments, or undefined if another writer has the claim. The claim only spares racing writers the
 * cost of merging the same rows: the swap's condition keeps the index right without it.
 */
export async function mergeUnderClaim(
  lease: Lease,
  shard: Shard,
  pace: Pace,
  isAwaited = false,
): Promise<readonly SegmentInfo[] | undefined> {
  const { runtime, generation } = lease;
  const table = generation.definition.indexTable;
  const claim = new Claim(runtime, table, claimKey(generation, shard));
  const { isOwn } = await claim.update(async ({ isFree }) => {
    await lease.confirm();
    return isFree ? { until: runtime.now() + pace.pacer.delay + claimTime(runtime) } : undefined;
  });
  if (!isOwn) return undefined;
  // The throttles that slowed this writer came partly from the others, who now wait for it.
  if (isAwaited) pace.pacer.forgetThrottles(table);
  pace.pacer.spend(table, CLAIM_UNITS);
  try {
    for (;;) {
      const { segments, more } = await retry(runtime, () => mergePending(lease, shard, pace), pace);
      if (!more) return segments;
    }
  } finally {
    // If this fails the claim runs out, and a job deletes it.
    await claim.update((standing) => (standing.isOwn ? { until: "delete" } : undefined)).catch(() => {});
  }
}

/** A small merge takes a second or so, and other writers may have to wait for one that has died. */
function claimTime({ timing }: Runtime): number {
  return timing.claim / 6;
}

export async function isPendingFull(lease: Lease, shard: Shard, pace: Pace): Promise<boolean> {
  const { rows } = await retry(lease.runtime, () => readMergeable(lease, shard), pace);
  return isFull(rows, lease.runtime.merging.limits);
}
