import type { Stack } from "../../definition/stack.ts";
import { hasCode } from "../../errors.ts";
import { deadlineOf, sleepWithin } from "../../store/deadline.ts";
import { Pacer } from "../../store/pacer.ts";
import type { Runtime } from "../../store/runtime.ts";
import { runFanOuts } from "../fan-out/fan-out-job.ts";
import type { BackfillJob, Job, QueueHandler, WorkQueue } from "../jobs.ts";
import { BUILD_CONCURRENCY } from "../jobs.ts";
import { runMerges } from "../merge/merge-job.ts";
import { beginMergeJob, endMergeJob, takeOverdueMerge } from "../merge/queued.ts";
import type { Count } from "../metrics.ts";
import { repairGaps } from "../repair/repair.ts";
import { readBuildCoverage } from "../status.ts";
import { sweep } from "../sweep/sweep.ts";
import { verifyOnSchedule } from "../verify/scheduled.ts";
import { backfillPart, finishBuild, LOOKS_PER_CLAIM } from "./backfill.ts";
import type { ScanOptions } from "./scan-segment.ts";
import { leaseTarget } from "./targets.ts";

/** Works on a job until time runs out, then puts it at the back of the queue. */
export function buildHandler(runtime: Runtime, stack: Stack, queue: WorkQueue, count: Count): QueueHandler {
  // A pacer outlives an invocation, and with it what it has learnt from throttling.
  // Checks, merges and fan-outs have one worker at a time, which takes the whole rate: 13 seconds for a segment of 25 MB.
  const pacers = {
    scans: new Pacer(runtime, { processes: BUILD_CONCURRENCY }),
    checks: new Pacer(runtime),
    merges: new Pacer(runtime),
    fanOuts: new Pacer(runtime),
  };

  const run = async (job: Job, deadline: number, onPage: () => void): Promise<void> => {
    const merge = (): Promise<boolean> => runMerges(runtime, { pacer: pacers.merges, deadline });
    if (job.kind !== "merge" && (await takeOverdueMerge(runtime))) await merge();
    // A fan-out's own job can be hours behind those of a large build, so they all serve the fan-outs first.
    if (job.kind !== "merge" && !(await runFanOuts(runtime, { pacer: pacers.fanOuts, deadline })))
      await queue.send([{ kind: "fan-out" }]);
    switch (job.kind) {
      case "fan-out":
        return;
      case "segment":
        return runBackfillJob(runtime, job, queue, { pacer: pacers.scans, deadline, onPage });
      case "sweep":
        return void (await sweep(runtime, stack, { pacer: pacers.scans, deadline }, job.segment));
      case "merge": {
        await beginMergeJob(runtime);
        const finished = await merge();
        return void (await (finished ? endMergeJob(runtime) : queue.send([job])));
      }
      case "repair":
        return repairGaps(runtime, { pacer: pacers.checks, deadline, onPage });
      case "verify": {
        const differences = await verifyOnSchedule(runtime, stack, { pacer: pacers.checks, deadline });
        if (differences > 0) count("Differences", differences);
      }
    }
  };

  return async ({ Records }, invocation) => {
    const deadline = deadlineOf(runtime, invocation);
    for (const { body } of Records) {
      const job: Job = JSON.parse(body);
      let pages = 0;
      try {
        await run(job, deadline, () => pages++);
      } catch (error) {
        // A job whose generation has retired finds that out when it comes round again.
        if (hasCode(error, "sync.deadline", "generation.retired")) await queue.send([job]);
        else if (!hasCode(error, "index.undeployed")) throw error;
      } finally {
        if (pages > 0) count("BuildPages", pages);
      }
    }
  };
}

async function runBackfillJob(
  runtime: Runtime,
  job: BackfillJob,
  queue: WorkQueue,
  options: ScanOptions,
): Promise<void> {
  const lease = await leaseTarget(options.pacer.paced(runtime), job.index);
  if (lease.generation.id !== job.generation || lease.generation.state !== "building") return;
  const outcome = await backfillPart(lease, job.segment, options);
  // A scan segment that is taken has another job, or another process, behind it. Dropping this one thins out duplicates.
  if (outcome === "taken") return;
  if (outcome === "early") {
    await sleepWithin(runtime, runtime.timing.claim / LOOKS_PER_CLAIM, options.deadline);
    return queue.send([job]);
  }
  if (!(await finishBuild(lease, options))) return;
  const coverage = await readBuildCoverage(runtime, job.index);
  runtime.log.info("Index is ready", { index: job.index, generation: job.generation, ...coverage });
}
