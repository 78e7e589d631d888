import { readCatalogs } from "../core/catalog/catalog-table.ts";
import { LOCAL_STAGE, type Stack } from "../core/definition/stack.ts";
import { hasCode, SakuinError } from "../core/errors.ts";
import { nameOfFanOut } from "../core/format/join/requests.ts";
import { isStuckFanOut, type OpenFanOut, readOpenFanOuts } from "../core/maintain/fan-out/open-fan-outs.ts";
import { readStatus } from "../core/maintain/status.ts";
import type { Runtime } from "../core/store/runtime.ts";
import type { Streams } from "../core/store/streams.ts";
import { earlierWrites } from "./backlog.ts";
import { readHeartbeat } from "./runner-state.ts";

/** Long enough for a `sakuin local` that was started a moment ago to show itself, or to get over a passing fault. */
const PATIENCE = 10_000;
const LOOK_STEP = 10;
const SLOWEST_LOOK = { local: 250, deployed: 2000 };

export interface WaitOptions {
  /** Milliseconds. By default there is no limit while the work goes on. */
  readonly timeout?: number;
  /** Milliseconds for which to bear something that keeps the work from going on. */
  readonly patience?: number;
}

/** Something to wait for. If it is `stuck`, waiting alone will not end it. */
interface Pending {
  readonly reason: string;
  readonly stuck?: boolean;
  readonly cause?: unknown;
}

/** Returns once every index is ready, its open fan-outs are done and, on stage local, every earlier write is searchable. It only reads. */
export async function waitUntilCurrent(
  runtime: Runtime,
  stack: Stack,
  streams: Streams,
  options: WaitOptions = {},
): Promise<void> {
  const unserved = earlierFanOuts(runtime);
  const unfinished = async (): Promise<Pending | undefined> => (await unbuilt(runtime, stack)) ?? unserved();
  if (stack.stage === LOCAL_STAGE) {
    const unindexed = earlierWrites(runtime, streams);
    // Indexes come last: a recreated table leaves the backlog by way of a new build.
    const look = withRunner(runtime, async () => (await unindexed()) ?? unfinished());
    await until(runtime, look, SLOWEST_LOOK.local, options);
  } else {
    await until(runtime, unfinished, SLOWEST_LOOK.deployed, options);
  }
  // A warm reader may still go by the generation before, which the stream no longer keeps up to date.
  if (await hasJustSwitched(runtime)) await runtime.sleep(runtime.timing.catalogCache);
}

/** It errs towards yes, since `retiredAt` is from before the switch, and from another clock. */
async function hasJustSwitched(runtime: Runtime): Promise<boolean> {
  const generations = (await readCatalogs(runtime)).flatMap((catalog) => catalog.generations);
  return generations.some(({ retiredAt = 0 }) => runtime.now() - retiredAt < runtime.timing.sweepAfter);
}

/** Returns once the local runner has indexed every earlier write, whatever the state of the builds. */
export function waitForStreams(runtime: Runtime, streams: Streams): Promise<void> {
  return until(runtime, withRunner(runtime, earlierWrites(runtime, streams)), SLOWEST_LOOK.local, {});
}

async function until(
  runtime: Runtime,
  look: () => Promise<Pending | undefined>,
  slowestLook: number,
  { timeout = Number.POSITIVE_INFINITY, patience = PATIENCE }: WaitOptions,
): Promise<void> {
  const deadline = runtime.now() + timeout;
  let stuckSince: number | undefined;
  for (let pause = LOOK_STEP; ; pause = Math.min(slowestLook, pause * 1.5)) {
    const pending = await look().catch(asPending);
    if (!pending) return;
    const { reason, stuck, cause } = pending;
    const now = runtime.now();
    stuckSince = stuck ? (stuckSince ?? now) : undefined;
    if (now - (stuckSince ?? now) > patience) throw new SakuinError("local.failed", reason, { cause });
    if (now >= deadline)
      throw new SakuinError("sync.deadline", `Gave up after ${timeout / 1000} s. ${reason}`, { cause });
    await runtime.sleep(pause);
  }
}

/** A database or table that is not there may be about to start. */
function asPending(error: unknown): Pending {
  if (!hasCode(error, "store.unavailable", "store.throttled", "store.no-table", "stream.trimmed")) throw error;
  return { reason: error.message, stuck: true, cause: error };
}

async function unbuilt(runtime: Runtime, stack: Stack): Promise<Pending | undefined> {
  const statuses = await readStatus(runtime, stack);
  const declared = statuses.filter(({ name }) => stack.config.indexes.some((index) => index.name === name));
  const outdated = declared.find(({ current }) => !current);
  if (outdated) {
    const fix = stack.stage === LOCAL_STAGE ? 'Start "sakuin local" with this file.' : "Deploy it first.";
    return { reason: `Index "${outdated.name}" is not deployed as the configuration declares it. ${fix}`, stuck: true };
  }
  const building = declared.find(({ state }) => state !== "ready");
  if (building) return { reason: `Index "${building.name}" is not built yet.` };
  const lacking = declared.find(({ repairing }) => repairing);
  return lacking && { reason: `Index "${lacking.name}" has missed some changes, and is not repaired yet.` };
}

/** Waits for the fan-outs that are open at the first look. Later ones stand for later writes. */
function earlierFanOuts(runtime: Runtime): () => Promise<Pending | undefined> {
  const nameOf = (fanOut: OpenFanOut): string => fanOut.lease.generation.id + nameOfFanOut(fanOut);
  let awaited: Set<string> | undefined;
  return async () => {
    const all = await readOpenFanOuts(runtime);
    const open = all.filter((fanOut) => awaited?.has(nameOf(fanOut)) ?? true);
    awaited = new Set(open.map(nameOf));
    const [first] = open;
    if (!first) return undefined;
    const reason = `Index "${first.lease.index}": a change to a row of join "${first.join}" has not reached all of its items yet.`;
    return { reason, stuck: isStuckFanOut(first) };
  };
}

/** Locally, whether work goes on depends on the runner. With nothing pending, it need not be there. */
function withRunner(runtime: Runtime, look: () => Promise<Pending | undefined>): () => Promise<Pending | undefined> {
  return async () => {
    const runner = await readHeartbeat(runtime);
    if (runner?.starting) return { reason: '"sakuin local" is still starting.' };
    const pending = await look();
    if (!pending || pending.stuck) return pending;
    if (!runner) return { reason: `${pending.reason} No "sakuin local" is running on this database.`, stuck: true };
    return runner.problem ? { reason: `${pending.reason}\n${runner.problem}`, stuck: true } : pending;
  };
}
