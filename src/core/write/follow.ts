import pMap from "p-map";
import { liveJoinsOf } from "../catalog/catalog.ts";
import type { Lease } from "../catalog/lease.ts";
import type { Definition } from "../definition/definition.ts";
import { accessOf } from "../definition/joins.ts";
import { failureDetails, hasCode, messageOf } from "../errors.ts";
import { mayDiffer } from "../format/extract.ts";
import { type ItemId, identify, itemId } from "../format/item-id.ts";
import { copyLayout } from "../format/join/copies.ts";
import { linkIdsOfRow } from "../format/join/join-values.ts";
import type { FanOut, FanOutRequest } from "../format/join/requests.ts";
import { checkDeadline } from "../store/deadline.ts";
import { retry } from "../store/retry.ts";
import { type Item, itemToJson } from "../values/attribute.ts";
import { getOrInsert } from "../values/maps.ts";
import { commit, requestWrite } from "./commit.ts";
import { closeRequest, type Position, readLinks, readRequests, START } from "./join/fan-out.ts";
import type { ChangeRecord } from "./records.ts";
import { type SyncOptions, sync } from "./sync.ts";

const CONCURRENT_FAN_OUTS = 8;
/** Beyond one small fan-out, a batch syncs this many linked items for each record. More would hold up its stream. */
const LINKED_ITEMS_PER_RECORD = 4;

export interface FollowOptions extends SyncOptions {
  /** Only the live stream may skip a record: it is sure to bring every change that does matter. */
  readonly live: boolean;
}

/** What came of some records. Several generations can add to one. */
export class Outcome {
  /** The records whose table and key some generation follows. */
  readonly followed = new Set<ChangeRecord>();
  /** Those of them that were not skipped. */
  readonly handled = new Set<ChangeRecord>();
  readonly errors = new Map<ChangeRecord, unknown>();
  /** Whether a request was left open, which a job must serve. */
  leftFanOuts = false;
  writeUnits = 0;
  cancelled = 0;
}

/** One row of a table, and the records that name it. */
interface Changed {
  readonly key: Item;
  readonly records: readonly ChangeRecord[];
}

/** A fan-out and what calls for it: the records of rows that are read by key, or else a request. */
interface Cause {
  readonly fanOut: FanOut;
  readonly records: ChangeRecord[];
  readonly request?: FanOutRequest;
}

/** Brings one generation up to date with the rows that these records name, be they its items or joined rows. */
export class Follower {
  readonly #lease: Lease;
  readonly #records: readonly ChangeRecord[];
  readonly #options: FollowOptions;
  readonly #outcome: Outcome;
  #linkedItemsLeft: number;

  constructor(lease: Lease, records: readonly ChangeRecord[], options: FollowOptions, outcome: Outcome) {
    this.#lease = lease;
    this.#records = records;
    this.#options = options;
    this.#outcome = outcome;
    this.#linkedItemsLeft = lease.runtime.smallFanOut + LINKED_ITEMS_PER_RECORD * records.length;
  }

  async run(): Promise<void> {
    const lease = this.#lease;
    const causes = [...this.#changesByKey(), ...(await this.#syncCopies())];
    const linked = await pMap(causes, (cause) => this.#takeOrLeave(cause), { concurrency: CONCURRENT_FAN_OUTS });
    const linkedItems = causes.flatMap(({ records }, i) => (linked[i] ?? []).map((key) => ({ key, records })));
    const { failed } = await this.#sync(lease, [...this.#changedRows(lease.generation.definition), ...linkedItems]);

    const close = async ({ request }: Cause, i: number): Promise<void> => {
      const keys = linked[i];
      if (!request || !keys) return;
      const isServed = !keys.some((key) => failed.has(itemId(lease.generation.definition, key)));
      const isClosed = isServed && (await closeRequest(lease, request, this.#options).catch(() => false));
      if (!isClosed) this.#outcome.leftFanOuts = true;
    };
    await pMap(causes, close, { concurrency: CONCURRENT_FAN_OUTS });
  }

  /** The rows of a definition's table that need a sync, once for each record that says so. */
  #changedRows(definition: Definition): Changed[] {
    const { followed, handled } = this.#outcome;
    return this.#records.flatMap((record) => {
      const key = record.table === definition.sourceTable && identify(definition, record.keys);
      if (!key) return [];
      followed.add(record);
      if (this.#options.live && !matters(definition, record)) return [];
      handled.add(record);
      return [{ key, records: [record] }];
    });
  }

  /** A row that is read from its own table has no copy, but what a copy would take from it tells whether a record matters. */
  #changesByKey(): Cause[] {
    const { generation } = this.#lease;
    const causes = new Map<string, Cause>();
    for (const join of liveJoinsOf(generation).filter((each) => accessOf(each) !== "copies")) {
      for (const { key, records } of this.#changedRows(copyLayout(generation, join).definition)) {
        for (const link of linkIdsOfRow(join, key)) {
          const cause = getOrInsert(causes, link, () => ({ fanOut: { join: join.name, links: [link] }, records: [] }));
          cause.records.push(...records);
        }
      }
    }
    return [...causes.values()];
  }

  /** A copy's record is done with once the copy is written, because its request then stands for the rest. */
  async #syncCopies(): Promise<Cause[]> {
    const fanOuts: FanOut[] = [];
    for (const copies of this.#lease.copies) {
      fanOuts.push(...(await this.#sync(copies, this.#changedRows(copies.generation.definition))).requests);
    }
    try {
      return (await readRequests(this.#lease, fanOuts)).map((request) => ({ fanOut: request, records: [], request }));
    } catch (error) {
      this.#leave(error);
      return [];
    }
  }

  /** Gives the keys of the linked items if they are few. Otherwise it sees to it that a request is open, for a job. */
  async #takeOrLeave({ fanOut, records, request }: Cause): Promise<Item[] | undefined> {
    const lease = this.#lease;
    const { runtime } = lease;
    try {
      const keys = await this.#fewLinked(fanOut);
      if (keys) return keys;
      this.#outcome.leftFanOuts = true;
      if (request) return undefined;
      const write = (): Promise<void> => commit(lease, runtime.now(), [requestWrite(lease, fanOut)], this.#options);
      await retry(runtime, write, this.#options);
    } catch (error) {
      if (hasCode(error, "generation.retired")) return undefined;
      for (const record of records) this.#outcome.errors.set(record, error);
      this.#leave(error);
    }
    return undefined;
  }

  async #fewLinked(fanOut: FanOut): Promise<Item[] | undefined> {
    const { runtime } = this.#lease;
    const keys: Item[] = [];
    for (let position: Position | undefined = START; position; ) {
      checkDeadline(runtime.now(), this.#options.deadline);
      const page = await readLinks(this.#lease, fanOut, position, runtime.smallFanOut + 1);
      keys.push(...page.keys);
      if (keys.length > Math.min(runtime.smallFanOut, this.#linkedItemsLeft)) return undefined;
      position = page.next;
    }
    this.#linkedItemsLeft -= keys.length;
    return keys;
  }

  #leave(error: unknown): void {
    const { runtime, index } = this.#lease;
    this.#outcome.leftFanOuts = true;
    runtime.log.warn("Could not fan out", { index, ...failureDetails(error) });
  }

  /** Syncs each row once. The earliest records come first, so a batch that runs out of time still gets further. */
  async #sync(lease: Lease, changes: readonly Changed[]): Promise<{ failed: Set<ItemId>; requests: FanOut[] }> {
    const { runtime, index, generation } = lease;
    const order = new Map(this.#records.map((record, i) => [record, i]));
    const rank = ({ records: [first] }: Changed): number => (first && order.get(first)) ?? order.size;
    const rows = new Map<ItemId, { key: Item; records: ChangeRecord[] }>();
    for (const { key, records } of changes.toSorted((a, b) => rank(a) - rank(b))) {
      const row = getOrInsert(rows, itemId(generation.definition, key), () => ({ key, records: [] }));
      row.records.push(...records);
    }
    const failed = new Set<ItemId>();
    if (rows.size === 0) return { failed, requests: [] };

    const result = await sync(
      lease,
      [...rows.values()].map(({ key }) => key),
      this.#options,
    );
    for (const name of ["writeUnits", "cancelled"] as const) this.#outcome[name] += result[name];
    for (const { key, error } of result.failures) {
      const id = itemId(generation.definition, key);
      failed.add(id);
      for (const record of rows.get(id)?.records ?? []) this.#outcome.errors.set(record, error);
      runtime.log.warn("Could not sync", { index, key: itemToJson(key), reason: messageOf(error) });
    }
    return { failed, requests: result.requests };
  }
}

/** False only if the record proves that what the index takes from the row is the same before and after. */
function matters(definition: Definition, { eventName, oldImage, newImage }: ChangeRecord): boolean {
  if (eventName === "INSERT" && newImage) return mayDiffer(definition, undefined, newImage);
  if (eventName === "REMOVE" && oldImage) return mayDiffer(definition, oldImage, undefined);
  return eventName !== "MODIFY" || !oldImage || !newImage || mayDiffer(definition, oldImage, newImage);
}
