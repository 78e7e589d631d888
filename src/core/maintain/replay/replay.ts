import pMap from "p-map";
import { liveOf, streamsOf } from "../../catalog/catalog.ts";
import { readCatalogs } from "../../catalog/catalog-table.ts";
import { messageOf, SakuinError } from "../../errors.ts";
import { chunks } from "../../store/batches.ts";
import { checkDeadline } from "../../store/deadline.ts";
import { type Pace, Pacer, UNLIMITED } from "../../store/pacer.ts";
import type { Runtime } from "../../store/runtime.ts";
import { listShards, readShard } from "../../store/shard-reader.ts";
import type { Shard, Streams } from "../../store/streams.ts";
import { itemToJson } from "../../values/attribute.ts";
import { applyRecords, itemOfRecord } from "../../write/apply-records.ts";
import { type ChangeRecord, parseStreamEvent } from "../../write/records.ts";
import type { Positions, Saved } from "./saved.ts";

const STREAM_RETENTION = 24 * 60 * 60_000;
const RECORDS_PER_SYNC = 1000;
const CONCURRENT_SHARDS = 4;
/** Items remembered so as not to sync them twice. Forgetting costs only a repeat. */
const MAX_REMEMBERED = 200_000;

/** Without a pacer it goes as the stream handler does: at full speed until it is throttled. */
export interface ReplayOptions extends Partial<Pace> {
  /** Takes every record as this table's, whatever its ARN says. */
  readonly table?: string;
}

/** Brings up to date the items that past records name. It never skips one, and never takes a value from a record. */
export class Replay {
  synced = 0;
  /** Whether some joined row has more items than were synced at once. */
  leftFanOuts = false;
  /** Each names a cause for which some records were not applied. */
  readonly errors = new Set<string>();
  readonly #runtime: Runtime;
  readonly #streams: Streams;
  readonly #options: ReplayOptions & Pace;
  /** Every record to replay was written before the replay began, so one sync of an item serves them all. */
  readonly #seen = new Set<string>();

  constructor(runtime: Runtime, streams: Streams, options: ReplayOptions = {}) {
    this.#runtime = runtime;
    this.#streams = streams;
    this.#options = { pacer: new Pacer(runtime, UNLIMITED), ...options };
  }

  /** Fails with `stream.trimmed` if it holds positions that the stream no longer has. */
  async saved(saved: readonly Saved[]): Promise<void> {
    await this.#apply(saved.flatMap((each) => ("records" in each ? each.records : [])));
    for (const each of saved) if ("positions" in each) await this.#positions(each.positions);
  }

  /** Replays what the streams of all deployed indexes hold from `since`, in epoch milliseconds, until now. */
  async since(since: number): Promise<void> {
    const runtime = this.#runtime;
    const until = runtime.now();
    const { clockSlack } = runtime.timing;
    if (until - since > STREAM_RETENTION + clockSlack) {
      throw new SakuinError(
        "stream.trimmed",
        'A stream keeps 24 hours. For a longer gap, run "sakuin verify --repair".',
      );
    }
    const { table } = this.#options;
    const generations = (await readCatalogs(runtime)).flatMap(liveOf);
    const followed = generations.flatMap((generation) => [...streamsOf(generation)]);
    const chosen = followed.filter(([name]) => table === undefined || name === table);
    if (chosen.length === 0) throw new SakuinError("index.undeployed", "No deployed index follows a stream to replay.");
    for (const streamArn of new Set(chosen.map(([, arn]) => arn))) {
      // Syncs do not depend on order, so a child shard need not wait for its parent.
      const shards = await listShards(runtime, this.#streams, streamArn);
      await pMap(shards, (shard) => this.#period(shard, since - clockSlack, until + clockSlack), {
        concurrency: CONCURRENT_SHARDS,
      });
    }
  }

  /** These times are by the clock of the stream. */
  async #period(shard: Shard, since: number, until: number): Promise<void> {
    let emptyPages = 0;
    for await (const page of readShard(this.#runtime, this.#streams, shard, { since })) {
      const times = page.map((record) => 1000 * (record.dynamodb?.ApproximateCreationDateTime ?? until / 1000));
      await this.#apply(parseStreamEvent({ Records: page.filter((_, i) => (times[i] ?? until) >= since) }));
      emptyPages = page.length === 0 ? emptyPages + 1 : 0;
      if (times.some((time) => time > until)) return;
      if (!shard.closed && emptyPages >= this.#runtime.timing.emptyPages) return;
    }
  }

  async #positions({ first, last, ...shard }: Positions): Promise<void> {
    let emptyPages = 0;
    for await (const page of readShard(this.#runtime, this.#streams, shard, { at: first })) {
      checkDeadline(this.#runtime.now(), this.#options.deadline);
      const records = parseStreamEvent({ Records: page });
      // Sequence numbers vary in length, so they compare as numbers.
      await this.#apply(records.filter((record) => BigInt(record.sequenceNumber) <= BigInt(last)));
      if (records.some((record) => BigInt(record.sequenceNumber) >= BigInt(last))) return;
      emptyPages = page.length === 0 ? emptyPages + 1 : 0;
      if (emptyPages >= this.#runtime.timing.emptyPages) break;
    }
    throw new SakuinError("stream.trimmed", `Stream ${shard.streamArn} does not hold record ${last}.`);
  }

  async #apply(given: readonly ChangeRecord[]): Promise<void> {
    const { table, ...pace } = this.#options;
    if (this.#seen.size > MAX_REMEMBERED) this.#seen.clear();
    const records = given
      .map((record) => ({ ...record, table: table ?? record.table }))
      .filter((record) => !this.#seen.has(itemOfRecord(record)) && this.#seen.add(itemOfRecord(record)));

    for (const batch of chunks(records, RECORDS_PER_SYNC)) {
      const result = await applyRecords(this.#runtime, batch, { ...pace, live: false });
      const { synced, unfinished, foreign, tables, leftFanOuts } = result;
      this.synced += synced;
      this.leftFanOuts ||= leftFanOuts;
      for (const { record, error } of unfinished) this.errors.add(`${itemToJson(record.keys)}: ${messageOf(error)}`);
      for (const record of foreign) this.errors.add(whyForeign(record, tables));
    }
  }
}

function whyForeign({ table, keys }: ChangeRecord, followed: readonly string[]): string {
  const fix = "To replay such records as a source's own, give --source NAME.";
  if (table === undefined) return `A record's eventSourceARN names no table. ${fix}`;
  if (!followed.includes(table)) return `No deployed index follows table "${table}". ${fix}`;
  const key = Object.entries(keys).map(([name, value]) => `${name} (${Object.keys(value).join()})`);
  return `A record has the key ${key.join(" + ")}, which is not the key of table "${table}".`;
}
