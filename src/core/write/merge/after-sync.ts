import pMap from "p-map";
import type { Lease } from "../../catalog/lease.ts";
import { failureDetails, hasCode } from "../../errors.ts";
import type { Scope } from "../../format/keys.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import type { Pace } from "../../store/pacer.ts";
import { retry } from "../../store/retry.ts";
import { mergePending, readMergeable } from "./merge.ts";
import { isFull, largeMerge } from "./policy.ts";
import { requestMerge } from "./records.ts";

const CONCURRENT_SCOPES = 8;

/**
 * Writers do the small merges of the scopes that they have written to. Under a bulk load the stream then lags, and
 * searches stay cheap. This never fails: the changes are searchable already, so a merge that cannot be done is left to a job.
 */
export function mergeAfterSync(lease: Lease, scopes: Iterable<Scope>, pace: Pace): Promise<void> {
  const { limits } = lease.runtime.merging;
  return requestMerges(
    lease,
    scopes,
    async (scope) => largeMerge(await mergeIfFull(lease, scope, pace), limits).length > 0,
  );
}

/** For a writer that must not wait for a merge. */
export function requestIfFull(lease: Lease, scopes: Iterable<Scope>, pace: Pace): Promise<void> {
  return requestMerges(lease, scopes, (scope) => isPendingFull(lease, scope, pace));
}

/** Asks for a job for each scope that `needsJob`, or for which that fails. */
async function requestMerges(
  lease: Lease,
  scopes: Iterable<Scope>,
  needsJob: (scope: Scope) => Promise<boolean>,
): Promise<void> {
  const { runtime, index } = lease;
  const requestIfNeeded = async (scope: Scope): Promise<void> => {
    const isNeeded = await needsJob(scope).catch((error: unknown) => {
      if (!hasCode(error, "sync.deadline", "generation.retired"))
        runtime.log.warn("Could not merge", { index, ...failureDetails(error) });
      return true;
    });
    if (!isNeeded) return;
    // If even this fails, the scope's next writer tries again.
    await requestMerge(lease, scope).catch((error: unknown) => {
      if (hasCode(error, "generation.retired")) return;
      runtime.log.warn("Could not ask for a merge", { index, ...failureDetails(error) });
      runtime.merging.onUnrecorded?.();
    });
  };
  await pMap(scopes, requestIfNeeded, { concurrency: CONCURRENT_SCOPES });
}

/** Gives the scope's segments if it had enough pending rows to look at them, and otherwise none. */
export async function mergeIfFull(lease: Lease, scope: Scope, pace: Pace): Promise<readonly SegmentInfo[]> {
  const { runtime } = lease;
  const { inTurn } = runtime.merging;
  if (!(await isPendingFull(lease, scope, pace))) return [];
  for (;;) {
    const { segments, more } = await retry(runtime, () => inTurn(() => mergePending(lease, scope, pace)), pace);
    if (!more) return segments;
  }
}

export async function isPendingFull(lease: Lease, scope: Scope, pace: Pace): Promise<boolean> {
  const { rows } = await retry(lease.runtime, () => readMergeable(lease, scope), pace);
  return isFull(rows, lease.runtime.merging.limits);
}
