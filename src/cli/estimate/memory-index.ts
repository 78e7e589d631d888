import type { Lease } from "../../core/catalog/lease.ts";
import { findIndex } from "../../core/definition/config.ts";
import { type Definition, defineIndex } from "../../core/definition/definition.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { distinctKeys, keyIn } from "../../core/format/item-id.ts";
import { backfill } from "../../core/maintain/build/backfill.ts";
import { leaseTarget, setTargets } from "../../core/maintain/build/targets.ts";
import { runFanOuts } from "../../core/maintain/fan-out/fan-out-job.ts";
import { runMerges } from "../../core/maintain/merge/merge-job.ts";
import { chunks } from "../../core/store/batches.ts";
import { type Pace, Pacer, UNLIMITED } from "../../core/store/pacer.ts";
import { AWS_TIMING, createRuntime, type Runtime } from "../../core/store/runtime.ts";
import { MAX_BATCH_GET } from "../../core/store/store.ts";
import type { Item } from "../../core/values/attribute.ts";
import { applyRecords } from "../../core/write/apply-records.ts";
import type { ChangeRecord } from "../../core/write/records.ts";
import { sync, throwIfFailed } from "../../core/write/sync.ts";
import { MemoryTables } from "./memory-tables.ts";

const ROWS_PER_JOB = 5000;

export type Change = Pick<ChangeRecord, "oldImage" | "newImage">;

/**
 * One index and its sources in this process, kept up by the code that a deployment runs. Its clock moves only when it
 * is told to, so no figure depends on the speed of the machine.
 */
export class MemoryIndex {
  readonly name: string;
  readonly stack: Stack;
  readonly definition: Definition;
  readonly tables: MemoryTables;
  readonly runtime: Runtime;
  readonly #pace: Pace;
  #now = Date.now();

  constructor(stack: Stack, name: string) {
    const index = findIndex(stack.config, name);
    this.name = name;
    this.stack = { ...stack, config: { ...stack.config, indexes: [index] } };
    this.definition = defineIndex(stack, index);
    const { sourceTable, key, joins = [] } = this.definition;
    this.tables = new MemoryTables(
      new Map([[sourceTable, key], ...joins.map((join) => [join.table, join.key] as const)]),
    );
    this.runtime = {
      ...createRuntime(stack, this.tables.store),
      timing: AWS_TIMING,
      now: () => this.#now,
      sleep: async (milliseconds) => this.pass(milliseconds),
    };
    this.#pace = { pacer: new Pacer(this.runtime, UNLIMITED) };
  }

  pass(milliseconds: number): void {
    this.#now += milliseconds;
  }

  /** Makes the index ready, and empty. */
  async deploy(): Promise<this> {
    await setTargets(this.runtime, this.stack);
    await backfill(this.runtime, this.name, this.#pace);
    return this;
  }

  lease(): Promise<Lease> {
    return leaseTarget(this.runtime, this.name);
  }

  /** Puts rows in the source and indexes them, as one batch of the stream or one page of a backfill. */
  write(rows: readonly Item[], reason: "change" | "backfill" = "change"): Promise<void> {
    for (const row of rows) this.tables.set(this.definition.sourceTable, row, row);
    return this.#sync(rows, reason);
  }

  /** Writes rows in batches, with the jobs that follow from them. */
  async feed(rows: readonly Item[], batch = MAX_BATCH_GET, reason: "change" | "backfill" = "backfill"): Promise<void> {
    for (const part of chunks(rows, ROWS_PER_JOB)) {
      for (const some of chunks(part, batch)) await this.write(some, reason);
      await this.runJobs();
    }
  }

  delete(rows: readonly Item[]): Promise<void> {
    for (const row of rows) this.tables.set(this.definition.sourceTable, row, undefined);
    return this.#sync(rows, "change");
  }

  /** Puts or deletes rows of any table, and handles their records as one batch of a stream with both images. */
  async change(table: string, changes: readonly Change[]): Promise<void> {
    const records = changes.map(({ oldImage, newImage }, i): ChangeRecord => {
      const row = (newImage ?? oldImage) as Item;
      this.tables.set(table, row, newImage);
      const keys = keyIn(row, this.tables.keyOf(table));
      const eventName = newImage ? (oldImage ? "MODIFY" : "INSERT") : "REMOVE";
      return { table, sequenceNumber: `${i}`, eventName, keys, oldImage, newImage };
    });
    const { unfinished } = await applyRecords(this.runtime, records, { live: true, ...this.#pace });
    throwIfFailed(this.name, { failures: unfinished.map(({ record, error }) => ({ key: record.keys, error })) });
  }

  /** Does the large fan-outs and merges that writers have asked for, and then deletes every segment that has been replaced. */
  async runJobs(): Promise<void> {
    if (this.definition.joins) await runFanOuts(this.runtime, this.#pace);
    await runMerges(this.runtime, this.#pace);
    this.pass(this.runtime.timing.sweepAfter);
    await runMerges(this.runtime, this.#pace);
  }

  async #sync(rows: readonly Item[], reason: "change" | "backfill"): Promise<void> {
    const keys = distinctKeys(this.definition, rows);
    throwIfFailed(this.name, await sync(await this.lease(), keys, { reason, ...this.#pace }));
  }
}
