import pMap, { type Options } from "p-map";
import { promote, readyOf } from "../../catalog/catalog.ts";
import { updateCatalog } from "../../catalog/catalog-table.ts";
import type { Lease } from "../../catalog/lease.ts";
import { hasCode, SakuinError } from "../../errors.ts";
import { checkDeadline } from "../../store/deadline.ts";
import type { Pace } from "../../store/pacer.ts";
import type { Runtime } from "../../store/runtime.ts";
import { serveFanOuts } from "../fan-out/fan-out-job.ts";
import { readOpenFanOutsOf } from "../fan-out/open-fan-outs.ts";
import { runMerges } from "../merge/merge-job.ts";
import { repairGaps } from "../repair/repair.ts";
import { unfinishedScanSegments } from "./checkpoints.ts";
import { backfillScanSegment, type ScanOptions } from "./scan-segment.ts";
import { leaseTarget } from "./targets.ts";

const SIDE_BY_SIDE: Options = { concurrency: 4, stopOnError: false };
/** How often, within the life of one claim, to look again at scan segments that others hold. */
export const LOOKS_PER_CLAIM = 10;

/** Builds an index's target, together with any other processes at it. Returns only once the index is ready. */
export async function backfill(runtime: Runtime, index: string, options: ScanOptions): Promise<void> {
  for (;;) {
    const lease = await leaseTarget(options.pacer.paced(runtime), index);
    if (lease.generation.state === "ready") return;
    try {
      // Items are joined to copies, so those are made first.
      const isScanned = await scanAll([...lease.copies, lease], options, SIDE_BY_SIDE);
      if (lease.generation.gap) await repairGaps(runtime, { ...options, onPage: undefined });
      await runMerges(runtime, options, index);
      const switched = isScanned && (await finishBuild(lease, options));
      if (!switched) await runtime.sleep(runtime.timing.claim / LOOKS_PER_CLAIM);
    } catch (error) {
      const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
      // A generation that retired in mid-build has a successor to turn to.
      if (!errors.some((each) => hasCode(each, "generation.retired"))) throw combine(errors);
    }
    options.signal?.throwIfAborted();
    checkDeadline(runtime.now(), options.deadline);
  }
}

/** Backfills each of these in turn. Gives false if another worker is at some scan segment. */
async function scanAll(leases: readonly Lease[], options: ScanOptions, manner: Options): Promise<boolean> {
  for (const lease of leases) {
    const parts = await unfinishedScanSegments(lease.runtime, lease.generation);
    const outcomes = await pMap(parts, (part) => backfillScanSegment(lease, part, options), manner);
    if (outcomes.includes("taken")) return false;
  }
  return true;
}

/**
 * A job's share of a build: one scan segment of the items. Items need the copies, so it first makes any that are missing,
 * and gives `early` if another worker is making some. If it only waited, a lost job would never be sent again, because
 * that happens only when the queue is idle.
 */
export async function backfillPart(
  lease: Lease,
  part: number,
  options: ScanOptions,
): Promise<"done" | "taken" | "early"> {
  const hasCopies = await scanAll(lease.copies, options, { concurrency: 1 });
  return hasCopies ? backfillScanSegment(lease, part, options) : "early";
}

/** Switches queries to the generation, if every scan segment is done, it has no gap and it is still the target. */
export async function finishBuild(lease: Lease, pace: Pace): Promise<boolean> {
  const { runtime, index, generation } = lease;
  if ((await unfinishedScanSegments(runtime, generation)).length > 0) return false;
  // The build or a repair may have left requests. One whole round serves each, however often it is renewed meanwhile.
  const outcomes = await serveFanOuts(await readOpenFanOutsOf(lease), pace);
  if (outcomes.includes("unserved")) return false;
  await runtime.sleep(runtime.timing.settle);
  const catalog = await updateCatalog(runtime, index, (current) => promote(current, generation.id, runtime.now()));
  return readyOf(catalog)?.id === generation.id;
}

function combine(errors: readonly unknown[]): unknown {
  const failures = errors.filter((error) => hasCode(error, "sync.failed"));
  return failures.length > 1
    ? new SakuinError("sync.failed", failures.map(({ message }) => message).join("\n"))
    : (failures[0] ?? errors[0]);
}
