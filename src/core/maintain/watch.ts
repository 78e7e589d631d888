import { type Generation, liveOf, streamsOf, targetOf } from "../catalog/catalog.ts";
import { readCatalogs } from "../catalog/catalog-table.ts";
import { SakuinError } from "../errors.ts";
import { isKnownFormat } from "../format/layout.ts";
import { readUnusable } from "../format/unusable.ts";
import { retry } from "../store/retry.ts";
import type { Runtime } from "../store/runtime.ts";
import { isStuckFanOut, readOpenFanOuts } from "./fan-out/open-fan-outs.ts";
import { buildJobs, type Job, SWEEP_SEGMENTS, type WorkQueue } from "./jobs.ts";
import { isStuck, readDueWork } from "./merge/merge-job.ts";
import { queueMerge } from "./merge/queued.ts";
import type { Count } from "./metrics.ts";
import { needsRepair } from "./repair/repair.ts";
import { sweptFrom } from "./sweep/sweep.ts";
import { hasProgress } from "./verify/checkpoint.ts";

/**
 * Runs every few minutes. Work that the catalog calls for and no job stands for gets its jobs here: sweeps and
 * merges always start this way, and builds, repairs and fan-outs after a lost message.
 */
export async function watch(runtime: Runtime, queue: WorkQueue, count: Count): Promise<void> {
  const catalogs = await readCatalogs(runtime);
  const targets = catalogs.flatMap((catalog) => targetOf(catalog) ?? []);
  // A repair that does not move is as bad as a build that does not, and has the same alarm.
  const unfinished = ({ state, gap }: Generation): boolean => state === "building" || gap !== undefined;
  const building = catalogs.filter((catalog) => liveOf(catalog).some(unfinished)).length;
  if (building > 0) {
    count("BuildingIndexes", building);
    // The alarm on a stuck build needs a zero to see, not a gap.
    count("BuildPages", 0);
  }

  const generations = catalogs.flatMap((catalog) => catalog.generations);
  const isSweepDue = generations.some((each) => sweptFrom(runtime, each) <= runtime.now());
  const sweeps = isSweepDue ? SWEEP_SEGMENTS.map((segment): Job => ({ kind: "sweep", segment })) : [];
  const merges = await readDueWork(runtime);
  const stuck = merges.filter(({ record }) => isStuck(runtime, record)).length;
  if (stuck > 0) count("StuckMerges", stuck);

  const needsMergeJob = merges.length > 0 || (await hasProgress(runtime, runtime.now() - runtime.timing.eraseEvery));
  const idle = (needsMergeJob || building + sweeps.length > 0) && (await queue.isIdle());
  // Merges do not wait for an idle queue, since a build keeps it busy for hours and needs them itself.
  if (needsMergeJob) await queueMerge(runtime, queue, idle);
  if (building + sweeps.length > 0 && idle) {
    const repairs: Job[] = (await needsRepair(runtime, catalogs)) ? [{ kind: "repair" }] : [];
    const jobs = [...repairs, ...(await buildJobs(runtime, catalogs)), ...sweeps];
    await queue.send(jobs);
    runtime.log.info("Queued work", { jobs: jobs.length });
  }

  const fanOuts = await readOpenFanOuts(runtime);
  if (fanOuts.length > 0) await queue.send([{ kind: "fan-out" }]);
  if (fanOuts.some(isStuckFanOut)) count("StuckFanOuts", fanOuts.filter(isStuckFanOut).length);

  // Read from the index, so that it covers what a backfill met, and ends when the items are corrected.
  for (const target of targets.filter(isKnownFormat)) {
    for (const { count: values } of await readUnusable(runtime, target)) count("UnusableValues", values);
  }

  // A stream that was turned off makes no errors and no lag. Its indexes would just stop changing.
  for (const [table, followed] of new Map(targets.flatMap((each) => [...streamsOf(each)]))) {
    const { streamArn } = await retry(runtime, () => runtime.store.describe(table));
    if (streamArn === followed) continue;
    const message = `The stream of table ${table} was turned off or replaced, so its indexes no longer change.`;
    throw new SakuinError("source.invalid", `${message} See that it is on, and deploy again.`);
  }
}
