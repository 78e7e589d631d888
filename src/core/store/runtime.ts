import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { catalogTableName, LOCAL_STAGE, type Stack } from "../definition/stack.ts";
import { createMerging, type Merging } from "./merging.ts";
import type { Store } from "./store.ts";

/** Everything outside the program. Indexing and searching touch nothing else, so a simulation can replace it all. */
export interface Runtime extends System {
  readonly store: Store;
  readonly catalogTable: string;
  readonly timing: Timing;
  readonly merging: Merging;
  /** A writer syncs up to this many linked items itself. A job syncs more, this many at a time. */
  readonly smallFanOut: number;
  readonly log: Log;
}

/** The clock and the source of randomness. */
export interface System {
  /** Epoch milliseconds. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  randomBytes(count: number): Buffer;
}

/** Details may hold keys, field names and counts, but never an item's other values. */
export interface Log {
  info(message: string, details: Record<string, unknown>): void;
  warn(message: string, details: Record<string, unknown>): void;
}

/** Times are in milliseconds. */
export interface Timing {
  /** How long one look at the catalog entitles a reader or writer to use a generation. */
  readonly lease: number;
  /** How old a writer lets its reads grow. An older one that found no head could miss a tombstone that has expired. */
  readonly readAge: number;
  /** How long a warm reader goes by one look at the catalog. Shorter than a lease. */
  readonly catalogCache: number;
  /**
   * How long until every earlier writer is gone: its lease or `readAge`, plus a request in flight and clock skew. A sweep
   * waits for this, and so do the repair of a gap and the deletion of an unused segment.
   */
  readonly sweepAfter: number;
  /** How often a shard that changes is rid of deleted values. With the jobs' delays, none then lasts 7 days. */
  readonly eraseEvery: number;
  /** How long a finished build waits before it serves, so that eventually consistent reads see all of it. */
  readonly settle: number;
  /** How long others stay away from a scan segment whose worker has gone quiet. */
  readonly claim: number;
  /** How long `verify` gives the stream to catch up before it calls a difference real. */
  readonly streamLag: number;
  /** How far a record's time can be from a process's clock: it is rounded down by up to a minute, and clocks differ. */
  readonly clockSlack: number;
  /** An open shard never says that it has been read out. Replay takes this many empty pages in a row to mean so. */
  readonly emptyPages: number;
}

export const AWS_TIMING: Timing = {
  lease: 60_000,
  readAge: 120_000,
  catalogCache: 3000,
  sweepAfter: 300_000,
  eraseEvery: 6.5 * 24 * 60 * 60_000,
  settle: 5000,
  claim: 60_000,
  streamLag: 30_000,
  clockSlack: 180_000,
  emptyPages: 1000,
};
const LOCAL_TIMING: Timing = {
  lease: 3000,
  readAge: 120_000,
  catalogCache: 1000,
  sweepAfter: 6000,
  eraseEvery: AWS_TIMING.eraseEvery,
  settle: 0,
  claim: 5000,
  streamLag: 3000,
  clockSlack: 60_000,
  emptyPages: 20,
};

export const SYSTEM: System = { now: Date.now, sleep, randomBytes };
export const SILENT: Log = { info() {}, warn() {} };

export function createRuntime(stack: Stack, store: Store, log: Log = SILENT): Runtime {
  return {
    store,
    catalogTable: catalogTableName(stack),
    timing: stack.stage === LOCAL_STAGE ? LOCAL_TIMING : AWS_TIMING,
    merging: createMerging(),
    smallFanOut: 100,
    log,
    ...SYSTEM,
  };
}

export function newRevision(runtime: Runtime): { S: string } {
  return { S: runtime.randomBytes(12).toString("base64url") };
}
