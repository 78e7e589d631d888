import { SakuinError } from "../../core/errors.ts";
import { backfill } from "../../core/maintain/build/backfill.ts";
import type { ScanOptions } from "../../core/maintain/build/scan-segment.ts";
import { leaseTarget, startRebuild } from "../../core/maintain/build/targets.ts";
import type { Coverage } from "../../core/maintain/coverage.ts";
import {
  type IndexStatus,
  type Progress,
  readBuildCoverage,
  readProgress,
  readStatus,
} from "../../core/maintain/status.ts";
import { sweep } from "../../core/maintain/sweep/sweep.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { type CommonOptions, command, openSession, type Session } from "../command.ts";
import { chooseIndexes } from "../deployed.ts";
import { describeCoverage } from "../describe-coverage.ts";
import { describeProgress } from "../progress.ts";
import { paceOf, type RateOptions, rateOption } from "../rates.ts";
import { counted, printableLines, printJson } from "../terminal.ts";

/** A terminal redraws one line. A log gets a new line each time, so it gets fewer. */
const DRAW_EVERY = { terminal: 1000, log: 5000 };

interface BackfillOptions extends CommonOptions, RateOptions {
  readonly rebuild?: boolean;
}

interface Outcome {
  readonly name: string;
  readonly state: IndexStatus["state"];
  /** Source rows that the build scanned, in all processes. Undefined if there was nothing to build. */
  readonly rows?: number;
  readonly coverage?: Coverage | null;
  readonly error?: string;
}

export const backfillCommand = command("backfill", "Build what is not built yet. It resumes where it stopped.", [
  "sakuin backfill --stage prod --max-write-units 500",
  "sakuin backfill products --rebuild",
])
  .argument("[index]", "one index (default: all)")
  .addOption(rateOption("read"))
  .addOption(rateOption("write"))
  .option("--rebuild", "build a ready index afresh, while the old one serves")
  .action(run);

async function run(name: string | undefined, options: BackfillOptions): Promise<void> {
  const session = await openSession(options);
  const { runtime } = session;
  const work = paceOf(session, options, 'Stopped. Run "sakuin backfill" again to resume.');

  const outcomes: Outcome[] = [];
  for (const status of await chooseIndexes(session, name)) {
    const outcome = await build(runtime, status, options.rebuild === true, work);
    outcomes.push(outcome);
    if (outcome.error) console.error(printableLines(outcome.error));
    else if (!options.json) console.log(describe(outcome));
    if (work.signal.aborted) break;
  }
  if (options.json) printJson({ indexes: outcomes });
  if (outcomes.some(({ error }) => error)) process.exitCode = 1;
  else await sweepIfCurrent(session, work);
}

async function build(
  runtime: Runtime,
  { name, state }: IndexStatus,
  rebuild: boolean,
  work: ScanOptions,
): Promise<Outcome> {
  if (state === "ready" && !rebuild) return { name, state, coverage: await readBuildCoverage(runtime, name) };
  let reached = state;
  try {
    // A build that is under way is resumed, so that running the same command again loses nothing.
    if (state === "ready") {
      await startRebuild(runtime, name);
      reached = "building";
    }
    const { rows } = await buildWithProgress(runtime, name, work);
    return { name, state: "ready", rows, coverage: await readBuildCoverage(runtime, name) };
  } catch (error) {
    if (!(error instanceof SakuinError)) throw error;
    return { name, state: reached, error: error.message };
  }
}

/** Builds an index's target, and shows on standard error how that is going. It reads checkpoints, so other workers count too. */
export async function buildWithProgress(runtime: Runtime, name: string, work: ScanOptions): Promise<Progress> {
  const read = async (): Promise<Progress> => readProgress(runtime, (await leaseTarget(runtime, name)).generation);
  const terminal = process.stderr.isTTY;
  const startedAt = Date.now();
  const first = await read();
  let running = true;
  const draw = (progress: Progress): void => {
    const line = `${name} ${describeProgress(progress, { rows: first.rows, millisecondsAgo: Date.now() - startedAt })}`;
    // The cursor goes back to the start of the line, so that a warning replaces the bar.
    if (running) process.stderr.write(terminal ? `\x1b[K${line.slice(0, process.stderr.columns - 1)}\r` : `${line}\n`);
  };

  draw(first);
  const timer = setInterval(() => read().then(draw, () => {}), DRAW_EVERY[terminal ? "terminal" : "log"]);
  try {
    await backfill(runtime, name, work);
  } finally {
    running = false;
    clearInterval(timer);
    if (terminal) process.stderr.write("\x1b[K");
  }
  return read();
}

function describe({ name, rows, coverage = null }: Outcome): string {
  const work = rows === undefined ? "nothing to build" : `${counted(rows, "row")} scanned`;
  return [`${name} is ready; ${work}.`, ...describeCoverage(name, "build", coverage)].join("\n");
}

/** The sweep takes an index table that the file does not name to be deleted, so an outdated file must not drive it. */
async function sweepIfCurrent({ runtime, stack }: Session, work: ScanOptions): Promise<void> {
  const statuses = await readStatus(runtime, stack);
  if (!statuses.some(({ generations }) => generations.some(({ state }) => state === "retired"))) return;
  if (!statuses.every(({ current }) => current)) return;
  const dueIn = await sweep(runtime, stack, work);
  const later = `A replaced generation can be swept in ${Math.ceil((dueIn ?? 0) / 1000)} s, by the stack or the next backfill.`;
  console.error(dueIn === undefined ? "Swept what was replaced." : later);
}
