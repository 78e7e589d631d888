import { setImmediate as breathe } from "node:timers/promises";
import { planOf } from "./plan.ts";
import { simulate } from "./simulate.ts";

/** Bounds the search for plans of a kind that does not exist. */
const MOST_SEEDS_PER_SCHEDULE = 1000;

/** Whether a plan has all that `pattern` has. */
export function matches(plan, pattern) {
  if (typeof pattern !== "object") return plan === pattern;
  return Object.entries(pattern).every(([name, part]) => matches(plan?.[name], part));
}

/** Most errors here are faults that were asked for, and their stacks are dear. `explain` runs a failure again with them. */
function withoutStacks(work) {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  return work().finally(() => {
    Error.stackTraceLimit = stackTraceLimit;
  });
}

/**
 * Runs `count` schedules in the order of their seeds, until one fails. `tally` gives, for each feature and fault, how
 * many schedules had it, and `firstSeeds` the first that did. It passes over the plans that do not match `only`, and
 * stops early once it has met the feature `until`.
 */
export async function runSeeds(first, count, { only = {}, until, onProgress = () => {} } = {}) {
  const tally = {};
  const firstSeeds = {};
  let passed = 0;
  for (let seed = first; passed < count && !tally[until] && seed < first + count * MOST_SEEDS_PER_SCHEDULE; seed++) {
    const plan = planOf(seed);
    if (!matches(plan, only)) continue;
    const { struck, seen, violation } = await withoutStacks(() => simulate(plan));
    if (violation) return { passed, tally, firstSeeds, failure: { seed, violation } };

    for (const name of new Set([...seen, ...struck.map(({ fault }) => fault)])) {
      tally[name] = (tally[name] ?? 0) + 1;
      firstSeeds[name] ??= seed;
    }
    onProgress(++passed);
    await breathe();
  }
  return { passed, tally, firstSeeds };
}
