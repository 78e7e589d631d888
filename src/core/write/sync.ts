import pMap from "p-map";
import type { Lease } from "../catalog/lease.ts";
import { MAX_JOINS } from "../definition/joins.ts";
import { failureDetails, hasCode, messageOf, SakuinError } from "../errors.ts";
import { sameContent } from "../format/content.ts";
import { isUnfinished, type Step } from "../format/head.ts";
import type { FanOut } from "../format/join/requests.ts";
import type { Shard } from "../format/keys.ts";
import { shardsOfItem } from "../format/kinds.ts";
import { type Dictionary, loadDictionary } from "../language/dictionary.ts";
import { chunks } from "../store/batches.ts";
import { checkDeadline } from "../store/deadline.ts";
import type { Pace } from "../store/pacer.ts";
import { retry } from "../store/retry.ts";
import { type Serial, serial } from "../store/serial.ts";
import { MAX_BATCH_GET, MAX_TRANSACTION_WRITES, type Write } from "../store/store.ts";
import { transactionUnits } from "../store/units.ts";
import { type Item, itemBytes, itemToJson } from "../values/attribute.ts";
import { commit, planSteps, type Transaction, transactionsFor } from "./commit.ts";
import { mergeAfterSync, shardsToMerge } from "./merge/after-sync.ts";
import { scheduleErasure, shardsOverwritten } from "./merge/erasure.ts";
import { ITEMS_PER_READ, type Observation, observe } from "./observe.ts";

const CONCURRENT_WRITES = 8;
/** An item that takes more transactions than this is large: it is planned and written while no other such item is. */
const LARGE_ITEM_STEPS = 8;
/** An item whose pending row has more bytes than this is large too, and is merged before the next such one is written. */
const LARGE_ITEM_BYTES = 64 * 1024;
/** 2 MB, half of what a transaction may hold. */
const MAX_PACK_UNITS = 4096;
/** Every search reads all pending rows, so a long batch, or one of large items, does not leave merging to its end. */
const UNITS_BETWEEN_MERGES = 400;

export interface SyncOptions extends Pace {
  /**
   * - `change`: the key may have changed. The revision is renewed even if head and source agree: the source may have
   *   gone A, B, A, and a slow writer that read B has to fail.
   * - `backfill`: an item that agrees is left alone, and several items share a transaction.
   * - `repair`: the head is not trusted, so every entry and pending row is put.
   * - `refresh`: a change whose stream record is still to come. It asks a job for merges, and waits for none.
   */
  readonly reason: "change" | "backfill" | "repair" | "refresh";
  /** Syncs that run side by side share one, so that only one of them at a time holds anything large in memory. */
  readonly oneAtATime?: Serial;
  /** Hears of each item that is read, and again if it is read again. */
  readonly onRead?: (observation: Observation) => void;
}

export interface SyncResult {
  /** Each holds the very key object that was passed in. Every other key is up to date. */
  readonly failures: { readonly key: Item; readonly error: unknown }[];
  /** Of every transaction that was sent: DynamoDB bills cancelled ones too. */
  writeUnits: number;
  cancelled: number;
  /** Of copies: the fan-outs that were requested, or may have been. The caller serves them, or a job does. */
  readonly requests: FanOut[];
}

/** Items of a backfill that share a transaction. */
interface Pack {
  readonly observations: Observation[];
  readonly writes: Write[];
  units: number;
}

/** Items that are written together. */
interface Job {
  readonly observations: readonly Observation[];
  write(): Promise<void>;
}

/**
 * The one write path: makes a generation's rows for these distinct keys follow from what the source holds now.
 * No event or scanned row is ever the value, so their order, age and number cannot matter.
 */
export async function sync(lease: Lease, keys: readonly Item[], options: SyncOptions): Promise<SyncResult> {
  const { generation } = lease;
  const run = new SyncRun(
    lease,
    options,
    generation.definition.language && !generation.lacksReadings ? await loadDictionary() : undefined,
  );
  const merge = async (): Promise<void> => {
    await run.merge(run.shards);
    run.shards.clear();
  };
  let mergedAt = 0;
  // A backfill's keys come from one page of a Scan, which bounds the size of their rows.
  for (const batch of chunks(keys, options.reason === "backfill" ? MAX_BATCH_GET : ITEMS_PER_READ)) {
    await pMap(await run.tryTogether(batch), (key) => run.alone(key), { concurrency: CONCURRENT_WRITES });
    if (run.result.writeUnits - mergedAt < UNITS_BETWEEN_MERGES) continue;
    mergedAt = run.result.writeUnits;
    await merge();
  }
  await merge();
  return run.result;
}

/** For callers that cannot go on without every key. */
export function throwIfFailed(index: string, { failures }: Pick<SyncResult, "failures">): void {
  const [first] = failures;
  if (!first) return;
  if (failures.every(({ error }) => hasCode(error, "sync.deadline"))) throw first.error;
  const lines = failures.slice(0, 10).map(({ key, error }) => `  ${itemToJson(key)}: ${messageOf(error)}`);
  throw new SakuinError("sync.failed", `Index "${index}": ${failures.length} item(s) failed:\n${lines.join("\n")}`);
}

class SyncRun {
  readonly result: SyncResult = { failures: [], writeUnits: 0, cancelled: 0, requests: [] };
  /** Those that may need a merge. */
  readonly shards = new Set<Shard>();
  readonly #lease: Lease;
  readonly #dictionary: Dictionary | undefined;
  readonly #options: SyncOptions;
  readonly #oneAtATime: Serial;
  /** The keys for which this run has put links. */
  readonly #linked = new Set<Item>();

  constructor(lease: Lease, options: SyncOptions, dictionary: Dictionary | undefined) {
    this.#lease = lease;
    this.#dictionary = dictionary;
    this.#options = options;
    this.#oneAtATime = options.oneAtATime ?? serial();
  }

  /** One attempt with batched reads. Gives the keys that it did not finish, so that one bad key fails no other. */
  async tryTogether(keys: readonly Item[]): Promise<readonly Item[]> {
    const unfinished = new Set(keys);
    try {
      await this.#attempt(unfinished, (left) => this.#oneAtATime(() => this.#read(left)));
    } catch {
      // A failure that lasts shows again, and is reported, when its key is tried alone.
    }
    return [...unfinished];
  }

  /** Every retry starts again from the head, so a transaction whose answer was lost does no harm. */
  async alone(key: Item): Promise<void> {
    const { runtime, index } = this.#lease;
    const { pacer, deadline } = this.#options;
    const attempt = async (): Promise<void> => {
      await pacer.wait({ deadline });
      await this.#attempt(new Set([key]), (left) => this.#read(left)).catch((error: unknown) => {
        throw error instanceof AggregateError ? error.errors[0] : error;
      });
    };
    try {
      await retry(runtime, attempt, { deadline });
    } catch (error) {
      if (hasCode(error, "generation.retired")) return;
      this.result.failures.push({ key, error });
      if (!(error instanceof SakuinError))
        runtime.log.warn("Unexpected error", { index, key: itemToJson(key), ...failureDetails(error) });
    }
  }

  async merge(shards: Iterable<Shard>): Promise<void> {
    await mergeAfterSync(this.#lease, shards, this.#options, this.#options.reason === "refresh");
  }

  /** Takes each key out of the set once it is up to date. An item that lacks links gets them, and starts again. */
  async #attempt(unfinished: Set<Item>, read: (keys: readonly Item[]) => Promise<Observation[]>): Promise<void> {
    const { runtime, index } = this.#lease;
    const finish = async ({ observations, write }: Job): Promise<void> => {
      await write();
      for (const { key, lacksLink, problems } of observations) {
        for (const problem of problems)
          runtime.log.warn("Left out of the index", { index, key: itemToJson(key), ...problem });
        if (lacksLink) this.#linked.add(key);
        else unfinished.delete(key);
      }
    };
    for (let pass = 0; unfinished.size > 0; pass++) {
      if (pass > MAX_JOINS + 1) throw new SakuinError("sync.stale", "The values that an item joins by keep changing.");
      const due = await read([...unfinished]);
      const dueKeys = new Set(due.map(({ key }) => key));
      for (const key of unfinished) if (!dueKeys.has(key)) unfinished.delete(key);
      await pMap(this.#jobs(due), finish, { concurrency: CONCURRENT_WRITES, stopOnError: false });
    }
  }

  /** The items that need a write. */
  async #read(keys: readonly Item[]): Promise<Observation[]> {
    const { reason, deadline } = this.#options;
    const { runtime, generation } = this.#lease;
    checkDeadline(runtime.now(), deadline);
    const observations = await observe(this.#lease, keys);
    for (const observation of observations) {
      this.#options.onRead?.(observation);
      for (const shard of shardsToMerge(generation, observation, reason === "refresh")) this.shards.add(shard);
    }
    const overwritten = observations.flatMap((each) => shardsOverwritten(generation, each, reason === "repair"));
    await scheduleErasure(this.#lease, overwritten, this.#options);
    if (reason === "repair") return observations.map((observation) => this.#distrustLinks(observation));
    // A backfill's first copies request no fan-out, so a slow writer that missed one of them has to fail.
    const leavesAlone = reason === "backfill" && !generation.definition.joins;
    return observations.filter((observation) => !leavesAlone || !agrees(observation));
  }

  /** A link that a head lists may have been lost. What was read under it counts only once it has been put again. */
  #distrustLinks(observation: Observation): Observation {
    const { key, links } = observation;
    return links && !this.#linked.has(key) ? { ...observation, lacksLink: true, problems: [] } : observation;
  }

  /** An item is planned only when a writer is free for it, so memory does not grow with the number of items. */
  *#jobs(observations: readonly Observation[]): Generator<Job> {
    const emptyPack = (): Pack => ({ observations: [], writes: [], units: 0 });
    const packed = ({ observations, writes }: Pack): Job => ({
      observations,
      write: () => this.#send(observations, [writes]),
    });
    let pack = emptyPack();
    for (const observation of observations) {
      const plan = this.#planSmall(observation);
      // Two copies can request the same fan-out, and a transaction writes no row twice.
      const [only] =
        plan?.length === 1 && this.#options.reason === "backfill" && !plan[0]?.requests?.length
          ? transactionsFor(this.#lease, observation, plan)
          : [];
      if (!only) {
        yield { observations: [observation], write: () => this.#writeItem(observation, plan) };
        continue;
      }
      const units = transactionUnits(only);
      const full = pack.writes.length + only.length > MAX_TRANSACTION_WRITES || pack.units + units > MAX_PACK_UNITS;
      if (full && pack.writes.length > 0) yield packed(pack);
      if (full) pack = emptyPack();
      pack.observations.push(observation);
      pack.writes.push(...only);
      pack.units += units;
    }
    if (pack.writes.length > 0) yield packed(pack);
  }

  /** Undefined for a large item, whose plan is dropped rather than held while it waits for its turn. */
  #planSmall(observation: Observation): Step[] | undefined {
    const steps = this.#plan(observation);
    return steps.length > LARGE_ITEM_STEPS || hasLargeRows(steps) ? undefined : steps;
  }

  #plan(observation: Observation): Step[] {
    checkDeadline(this.#lease.runtime.now(), this.#options.deadline);
    const { reason } = this.#options;
    const options = { rewrite: reason === "repair", isBackfill: reason === "backfill", dictionary: this.#dictionary };
    const steps = planSteps(this.#lease, observation, observation, options);
    this.result.requests.push(...steps.flatMap(({ requests = [] }) => requests));
    return steps;
  }

  #writeItem(observation: Observation, plan: readonly Step[] | undefined): Promise<void> {
    const send = (steps: readonly Step[]): Promise<void> =>
      this.#send([observation], transactionsFor(this.#lease, observation, steps));
    if (plan) return send(plan);
    return this.#oneAtATime(async () => {
      const steps = this.#plan(observation);
      await send(steps);
      if (hasLargeRows(steps))
        await this.merge(shardsOfItem(this.#lease.generation, observation.id, observation.content));
    });
  }

  async #send(observations: readonly Observation[], transactions: Iterable<Transaction>): Promise<void> {
    let readAt = Math.min(...observations.map((observation) => observation.readAt));
    for (const transaction of transactions) {
      try {
        await commit(this.#lease, readAt, transaction, this.#options);
      } catch (error) {
        if (!hasCode(error, "store.throttled", "store.conflict", "store.condition")) throw error;
        this.result.cancelled++;
        this.result.writeUnits += transactionUnits(transaction);
        throw error;
      }
      this.result.writeUnits += transactionUnits(transaction);
      // The next transaction rests on the revision that this one wrote, which is as good as a new reading.
      readAt = this.#lease.runtime.now();
    }
  }
}

function hasLargeRows(steps: readonly Step[]): boolean {
  const row = steps.at(-1)?.pending?.at(-1);
  return row !== undefined && itemBytes(row) > LARGE_ITEM_BYTES;
}

function agrees({ head, content }: Observation): boolean {
  return !isUnfinished(head) && sameContent(head.content, content);
}
