import { hash } from "node:crypto";
import type { MemoryIndex } from "../src/cli/estimate/memory-index.ts";
import { SakuinError } from "../src/core/errors.ts";
import { generationOf } from "../src/core/format/keys.ts";
import { createMerging } from "../src/core/store/merging.ts";
import { partitionOf } from "../src/core/store/row-key.ts";
import type { Runtime } from "../src/core/store/runtime.ts";
import type { Store, Write } from "../src/core/store/store.ts";
import { putUnits, TRANSACTION_FACTOR } from "../src/core/store/units.ts";
import type { Item } from "../src/core/values/attribute.ts";
import { bisect } from "../src/core/values/bisect.ts";

const PARTITIONS = 32;
const PARTITION_UNITS = 1000;
const REQUEST_MILLISECONDS = 10;

/**
 * An index's tables with what they lack in memory: requests that take time, and partitions that throttle. The clock is
 * simulated, so computing takes no time.
 */
export class PartitionedTable {
  readonly #index: MemoryIndex;
  readonly #seed: string;
  /** In the order of their times. */
  readonly #sleepers: { readonly until: number; readonly wake: () => void }[] = [];
  /** Each holds up to a second's worth of write units. */
  readonly #partitions = Array.from({ length: PARTITIONS }, () => ({ units: 0, at: 0 }));

  /** The seed decides which keys share a partition. */
  constructor(index: MemoryIndex, seed: string) {
    this.#index = index;
    this.#seed = seed;
  }

  /** The runtime of one more process. */
  newProcess(): Runtime {
    const { runtime, tables } = this.#index;
    const { store } = tables;
    const delayed =
      <Input extends unknown[], T>(send: (...input: Input) => T | Promise<T>) =>
      async (...input: Input): Promise<T> => {
        await this.sleep(REQUEST_MILLISECONDS);
        return send(...input);
      };
    const batch = (kind: "put" | "remove") => async (table: string, rows: readonly Item[]) => {
      const writeOf = (row: Item): Write => (kind === "put" ? { kind, row } : { kind: "delete", key: row });
      const admitted = rows.filter((row) => this.#admits(table, [writeOf(row)], 1));
      await store[kind](table, admitted);
      return { unprocessed: rows.filter((row) => !admitted.includes(row)) };
    };
    const timed: Store = {
      get: delayed((request) => tables.get(request)),
      query: delayed((request) => tables.query(request)),
      scan: delayed((request) => tables.scan(request)),
      describe: delayed(store.describe),
      put: delayed(batch("put")),
      remove: delayed(batch("remove")),
      transact: delayed((table, writes) =>
        this.#admits(table, writes, TRANSACTION_FACTOR) ? store.transact(table, writes) : throttled(),
      ),
      putIf: delayed((table, row, guard) =>
        this.#admits(table, [{ kind: "put", row }], 1) ? store.putIf(table, row, guard) : throttled(),
      ),
      removeIf: delayed((table, key, guard) =>
        this.#admits(table, [{ kind: "delete", key }], 1) ? store.removeIf(table, key, guard) : throttled(),
      ),
    };
    return { ...runtime, store: timed, merging: createMerging(), sleep: (delay) => this.sleep(delay) };
  }

  sleep(milliseconds: number): Promise<void> {
    const until = this.#index.runtime.now() + milliseconds;
    const after = bisect(this.#sleepers.length, (i) => (this.#sleepers[i]?.until ?? 0) > until);
    return new Promise((wake) => this.#sleepers.splice(after, 0, { until, wake }));
  }

  /** Moves the clock until the work is done, and gives the simulated seconds that it took. */
  async run(work: () => Promise<unknown>): Promise<number> {
    const { now } = this.#index.runtime;
    const startedAt = now();
    let endedAt: number | undefined;
    const done = work().finally(() => (endedAt = now()));
    done.catch(() => {});
    do {
      const next = this.#sleepers.shift();
      if (next) this.#index.pass(next.until - now());
      next?.wake();
      // All that it woke has then run, and is waiting again.
      await new Promise(setImmediate);
    } while (endedAt === undefined || this.#sleepers.length > 0);
    await done;
    return (endedAt - startedAt) / 1000;
  }

  /** Takes the units of all these writes or of none, whether or not their conditions then hold. */
  #admits(table: string, writes: readonly Write[], factor: number): boolean {
    const { runtime, tables, definition } = this.#index;
    if (table !== definition.indexTable) return true;
    const needs = new Map<{ units: number; at: number }, number>();
    for (const write of writes) {
      const row = write.kind === "put" ? write.row : write.key;
      const name = this.#seed + partitionOf(row).slice(generationOf(row).length);
      const partition = this.#partitions[hash("sha256", name, "buffer").readUInt8() % PARTITIONS];
      if (!partition) continue;
      const units = Math.max(putUnits([row]), putUnits([tables.peek(table, row) ?? row]));
      needs.set(partition, (needs.get(partition) ?? 0) + factor * units);
      const regained = (PARTITION_UNITS * (runtime.now() - partition.at)) / 1000;
      Object.assign(partition, { units: Math.min(PARTITION_UNITS, partition.units + regained), at: runtime.now() });
    }
    if ([...needs].some(([partition, units]) => units > partition.units)) return false;
    for (const [partition, units] of needs) partition.units -= units;
    return true;
  }
}

function throttled(): never {
  throw new SakuinError("store.throttled", "A partition has no write units left.");
}
