import { LOCAL_STAGE, type Stack } from "../definition/stack.ts";
import { hasCode } from "../errors.ts";
import { getOrInsert } from "../values/maps.ts";
import { sleepWithin } from "./deadline.ts";
import { Rate } from "./rate.ts";
import { retry } from "./retry.ts";
import type { Runtime } from "./runtime.ts";
import { serial } from "./serial.ts";
import type { Capacity, Page, PageRequest, Store } from "./store.ts";
import { getUnits, pageUnits, putUnits } from "./units.ts";

/** Half of the writes that a new on-demand table takes, and a sixth of the reads that one partition does. */
export const DEFAULT_RATES: Required<Capacity> = { read: 500, write: 2000 };
export const UNLIMITED: Limits = { read: Number.POSITIVE_INFINITY, write: Number.POSITIVE_INFINITY };

/** Auto scaling aims at 70% in use, so this much is usually free. */
const SHARE_OF_CAPACITY = 0.25;
/** Auto scaling also changes the capacity, so it is looked up again. */
const DESCRIBE_EVERY = 60_000;
/** A BatchGetItem leaves keys unprocessed, without any throttling, once it has read 1 MB. */
const FULL_GET_UNITS = 128;

type Kind = keyof Capacity;

/** Units a second for each table. One that is not given is the default, or less for a table that is `share`d. */
export interface Limits extends Capacity {
  /** How many processes divide the defaults between them. */
  readonly processes?: number;
}

/** How fast work may go, and when it must stop. */
export interface Pace {
  readonly pacer: Pacer;
  /** Epoch milliseconds. Past it, the work stops with `sync.deadline`. */
  readonly deadline?: number;
  readonly signal?: AbortSignal;
}

/** A command's pacer. An emulator has no capacity to spare, so stage local has no default limits. */
export function pacerFor(runtime: Runtime, { stage }: Pick<Stack, "stage">, { read, write }: Capacity = {}): Pacer {
  const defaults = stage === LOCAL_STAGE ? UNLIMITED : {};
  return new Pacer(runtime, { read: read ?? defaults.read, write: write ?? defaults.write });
}

/** Holds a process to a rate of read and write units on each table, and to less while DynamoDB throttles it. */
export class Pacer {
  readonly #runtime: Runtime;
  readonly #limits: Limits;
  readonly #rates = new Map<string, Record<Kind, Rate>>();
  readonly #describedAt = new Map<string, number>();
  readonly #inTurn = serial();

  constructor(runtime: Runtime, limits: Limits = {}) {
    this.#runtime = runtime;
    this.#limits = limits;
  }

  /** Keeps to a share of the capacity of a table that the application uses too. It is cheap enough for every page. */
  async share(table: string): Promise<void> {
    const runtime = this.#runtime;
    if (this.#limits.read !== undefined && this.#limits.write !== undefined) return;
    if (runtime.now() - (this.#describedAt.get(table) ?? 0) < DESCRIBE_EVERY) return;
    const { capacity } = await retry(runtime, () => runtime.store.describe(table));
    for (const kind of ["read", "write"] as const) this.#rateOf(table, kind).ceiling = this.#ceiling(kind, capacity);
    this.#describedAt.set(table, runtime.now());
  }

  /** Units a second, at present. */
  rate(table: string, kind: Kind): number {
    return this.#rateOf(table, kind).current;
  }

  /** Milliseconds until all that has been spent is paid for. */
  get delay(): number {
    return Math.max(0, ...[...this.#rates.values()].flatMap(({ read, write }) => [read.delay, write.delay]));
  }

  /** Call before each page of work. What a read costs is known only afterwards, so it is waited for here. */
  async wait({ deadline, signal }: Omit<Pace, "pacer"> = {}): Promise<void> {
    await sleepWithin(this.#runtime, this.delay, deadline);
    signal?.throwIfAborted();
  }

  /** Lets writes start at full speed again. */
  forgetThrottles(table: string): void {
    this.#rateOf(table, "write").reset();
  }

  /** Counts a small write that must not wait. */
  spend(table: string, units: number): void {
    this.#rateOf(table, "write").spend(this.#runtime.now(), units);
  }

  /** Sends a write in its turn. It is counted even if it fails, since DynamoDB bills a cancelled transaction too. */
  async write<T>(table: string, units: number, send: () => Promise<T>, deadline?: number): Promise<T> {
    const rate = this.#rateOf(table, "write");
    await this.#inTurn(async () => {
      await sleepWithin(this.#runtime, rate.delay, deadline);
      rate.spend(this.#runtime.now(), units);
    });
    return this.#watched(rate, send);
  }

  /**
   * The same runtime, with its reads counted and its batch writes sent in turn. Conditional writes are left to the
   * caller's `write`, because a lease must be confirmed after the wait and not before.
   */
  paced(runtime: Runtime): Runtime {
    const { store } = runtime;
    const page = <R extends PageRequest>(request: R, send: (request: R) => Promise<Page>): Promise<Page> => {
      const rate = this.#rateOf(request.table, "read");
      return this.#watched(rate, async (sentAt) => {
        const result = await send(request);
        rate.spend(sentAt, pageUnits(request, result));
        return result;
      });
    };
    const batch = (table: string, units: number, send: () => ReturnType<Store["put"]>): ReturnType<Store["put"]> =>
      this.write(table, units, async () => {
        const sentAt = runtime.now();
        const result = await send();
        if (result.unprocessed.length > 0) this.#rateOf(table, "write").throttled(sentAt);
        return result;
      });
    const paced: Store = {
      get: (request) => {
        const rate = this.#rateOf(request.table, "read");
        return this.#watched(rate, async (sentAt) => {
          const result = await store.get(request);
          const units = getUnits(request, result);
          if (result.unprocessed.length > 0 && units < FULL_GET_UNITS) rate.throttled(sentAt);
          rate.spend(sentAt, units);
          return result;
        });
      },
      query: (request) => page(request, (same) => store.query(same)),
      scan: (request) => page(request, (same) => store.scan(same)),
      put: (table, items) => batch(table, putUnits(items), () => store.put(table, items)),
      remove: (table, keys) => batch(table, keys.length, () => store.remove(table, keys)),
      transact: (table, writes) => store.transact(table, writes),
      putIf: (table, row, guard) => store.putIf(table, row, guard),
      removeIf: (table, key, guard) => store.removeIf(table, key, guard),
      describe: (table) => store.describe(table),
    };
    return { ...runtime, store: paced };
  }

  async #watched<T>(rate: Rate, send: (sentAt: number) => Promise<T>): Promise<T> {
    const sentAt = this.#runtime.now();
    try {
      return await send(sentAt);
    } catch (error) {
      if (hasCode(error, "store.throttled")) rate.throttled(sentAt);
      throw error;
    }
  }

  #rateOf(table: string, kind: Kind): Rate {
    const rates = getOrInsert(this.#rates, table, () => ({
      read: new Rate(this.#runtime, this.#ceiling("read")),
      write: new Rate(this.#runtime, this.#ceiling("write")),
    }));
    return rates[kind];
  }

  #ceiling(kind: Kind, capacity?: Capacity): number {
    const share = SHARE_OF_CAPACITY * (capacity?.[kind] ?? Number.POSITIVE_INFINITY);
    return this.#limits[kind] ?? Math.min(DEFAULT_RATES[kind], share) / (this.#limits.processes ?? 1);
  }
}
