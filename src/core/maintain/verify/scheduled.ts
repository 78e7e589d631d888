import type { Stack } from "../../definition/stack.ts";
import { ignoring } from "../../errors.ts";
import type { Pace } from "../../store/pacer.ts";
import type { Runtime } from "../../store/runtime.ts";
import { Checkpoint } from "./checkpoint.ts";
import { logDifferences } from "./finding.ts";
import { verify } from "./verify.ts";

/**
 * A slice of the check that `verify` in sakuin.yml asks for. Gives the number of differences once it is finished.
 * Only the schedule may `start` one, so a job that is delivered again after the end does nothing.
 */
export async function verifyOnSchedule(
  runtime: Runtime,
  stack: Stack,
  pace: Pace,
  { start = false } = {},
): Promise<number> {
  const checkpoint = new Checkpoint(runtime, "schedule");
  if (!start && !(await checkpoint.exists())) return 0;
  const indexes = stack.config.indexes.map(({ name }) => name);
  const options = { ...pace, repair: false, report: logDifferences(runtime.log), checkpoint };
  const summary = await verify(runtime, indexes, options).catch(ignoring("work.taken"));
  if (summary) runtime.log.info("Verified", { ...summary });
  return summary?.differences ?? 0;
}
