import { type Catalog, targetOf } from "../catalog/catalog.ts";
import type { Invocation } from "../store/deadline.ts";
import type { Runtime } from "../store/runtime.ts";
import { unfinishedScanSegments } from "./build/checkpoints.ts";

/** Builds that run at once. Each takes an equal part of the read and write rates. */
export const BUILD_CONCURRENCY = 4;

/** A sweep has a scan segment for each, so that it deletes at the rate at which a build writes. */
export const SWEEP_SEGMENTS: readonly number[] = [...Array(BUILD_CONCURRENCY).keys()];

/** A job only points at work. The catalog and the checkpoints say what is left, so jobs may be repeated or lost. */
export type Job =
  | BackfillJob
  | { readonly kind: "sweep"; readonly segment: number }
  | { readonly kind: "repair" | "verify" | "merge" | "fan-out" };

/** In every job, `segment` is the number of a scan segment. */
export interface BackfillJob {
  readonly kind: "segment";
  readonly index: string;
  readonly generation: string;
  readonly segment: number;
}

export interface WorkQueue {
  send(jobs: readonly Job[]): Promise<void>;
  /** No job is waiting or running, as far as SQS's approximate counts tell. */
  isIdle(): Promise<boolean>;
}

/** Fails to have SQS deliver the message again. Its mapping delivers one at a time. */
export type QueueHandler = (event: { Records: readonly { body: string }[] }, invocation: Invocation) => Promise<void>;

/** A job for each unfinished scan segment of each target that is being built. */
export async function buildJobs(runtime: Runtime, catalogs: readonly Catalog[]): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const catalog of catalogs) {
    const target = targetOf(catalog);
    if (target?.state !== "building") continue;
    const unfinished = await unfinishedScanSegments(runtime, target);
    // If every one is done, a crash came before queries were switched over. Any of their jobs does that switch.
    for (const segment of unfinished.length > 0 ? unfinished : [0]) {
      jobs.push({ kind: "segment", index: catalog.index, generation: target.id, segment });
    }
  }
  return jobs;
}
