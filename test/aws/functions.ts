import { buildHandler } from "../../src/core/maintain/build/build-handler.ts";
import { createMerging, MERGE_LIMITS } from "../../src/core/store/merging.ts";
import { AWS_TIMING } from "../../src/core/store/runtime.ts";

export const HOUR = 3_600_000;
/** Each change becomes a segment, and each segment counts as large. */
export const TINY_LIMITS = { ...MERGE_LIMITS, pendingRows: 1, smallWeight: 1 };

/** Makes a segment of each of `count` products, so that the writers ask for a large merge. */
export async function putLargeSegments(stack, count, itemOf) {
  stack.runtime.merging = createMerging(TINY_LIMITS);
  for (let n = 0; n < count; n++) {
    await stack.put("products", itemOf(n));
    await stack.drain();
  }
}

/** Runs the functions' logic on a TestStack, with AWS's timing, a clock that only sleeps move, and a list for a queue. */
export function harness(stack, storeOverrides = {}) {
  const clock = { now: Date.now() + 1 };
  const sleep = async (milliseconds) => {
    clock.now += milliseconds;
  };
  const runtime = stack.withStore(storeOverrides, { timing: AWS_TIMING, now: () => clock.now, sleep });
  const jobs = [];
  const queue = { send: async (sent) => void jobs.push(...sent), isIdle: async () => jobs.length === 0 };
  const counts = [];
  const count = (name, value) => counts.push([name, value]);
  const lasting = (seconds) => ({ getRemainingTimeInMillis: () => 1000 * seconds });

  /** Works off the queue as one instance of the build function. */
  const work = async (seconds = 120) => {
    const build = buildHandler(runtime, stack.stack, queue, count);
    while (jobs.length > 0) {
      await build({ Records: [{ body: JSON.stringify(jobs.shift()) }] }, lasting(seconds));
      clock.now += 100;
    }
  };
  return { clock, runtime, jobs, queue, counts, count, lasting, work };
}
