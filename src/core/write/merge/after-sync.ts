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
export async function mergeAfterSync(lease: Lease, scopes: Iterable<Scope>, pace: Pace): Promise<void> {
  const { runtime, index } = lease;
  const mergeOrRequest = async (scope: Scope): Promise<void> => {
    const needsJob = await mergeIfFull(lease, scope, pace).then(
      (segments) => largeMerge(segments, runtime.merging.limits).length > 0,
      (error: unknown) => {
        if (!hasCode(error, "sync.deadline", "generation.retired"))
          runtime.log.warn("Could not merge", { index, ...failureDetails(error) });
        return true;
      },
    );
    if (!needsJob) return;
    // If even this fails, the scope's next writer tries again.
    await requestMerge(lease, scope).catch((error: unknown) => {
      if (hasCode(error, "generation.retired")) return;
      runtime.log.warn("Could not ask for a merge", { index, ...failureDetails(error) });
      runtime.merging.onUnrecorded?.();
    });
  };
  await pMap(scopes, mergeOrRequest, { concurrency: CONCURRENT_SCOPES });
}

/** Gives the scope's segments if it had enough pending rows to look at them, and otherwise none. */
export async function mergeIfFull(lease: Lease, scope: Scope, pace: Pace): Promise<readonly SegmentInfo[]> {
  const { runtime } = lease;
  const { limits, inTurn } = runtime.merging;
  const { rows } = await retry(runtime, () => readMergeable(lease, scope), pace);
  if (!isFull(rows, limits)) return [];
  for (;;) {
    const { segments, more } = await retry(runtime, () => inTurn(() => mergePending(lease, scope, pace)), pace);
    if (!more) return segments;
  }
}
