import pMap from "p-map";
import { followsStream, liveJoinsOf, streamsOf } from "../catalog/catalog.ts";
import { Lease, readLeases } from "../catalog/lease.ts";
import { accessOf } from "../definition/joins.ts";
import { hasCode } from "../errors.ts";
import { sameContent } from "../format/content.ts";
import { mayDiffer } from "../format/extract.ts";
import { identify, itemId } from "../format/item-id.ts";
import { copyLayout } from "../format/join/copies.ts";
import { linkIdsOfRow } from "../format/join/join-values.ts";
import { chunks } from "../store/batches.ts";
import { retry } from "../store/retry.ts";
import type { Runtime } from "../store/runtime.ts";
import { listShards, readShard } from "../store/shard-reader.ts";
import type { Shard, ShardStart, Streams } from "../store/streams.ts";
import { readLinks, START } from "../write/join/fan-out.ts";
import { ITEMS_PER_READ, type Observation, observe } from "../write/observe.ts";
import { type ChangeRecord, parseRecord } from "../write/records.ts";

// Lambda's own iterator age says nothing while a trigger is off. So this samples the stream, and asks the index.

const MINUTE = 60_000;
const AGES = [24 * 60 * MINUTE, 4 * 60 * MINUTE, 60 * MINUTE, 15 * MINUTE, 3 * MINUTE, MINUTE / 2];
/** A trigger gathers records for a second, so a write this young is not waiting yet. */
const USUAL_DELAY = 5000;
const MOST_SHARDS = 16;
const CONCURRENT_SHARDS = 4;
const PAGES_PER_SAMPLE = 10;
const RECORDS_PER_END = 8;

interface Sampled extends ChangeRecord {
  /** Epoch milliseconds. */
  readonly writtenAt: number;
}

/**
 * By index, the time of the oldest write that was found not to be searchable yet. Older ones may have been missed.
 * `positionOf` says where a shard's unhandled records begin, if that is known.
 */
export async function waitingSince(
  runtime: Runtime,
  streams: Streams,
  positionOf?: (shard: Shard) => Promise<ShardStart>,
): Promise<Map<string, number>> {
  const now = runtime.now();
  const leases = await readLeases(runtime, (each) => each.state === "ready");
  const sampleShard = async (shard: Shard): Promise<Sampled[]> => {
    if (positionOf) return sample(runtime, streams, shard, await positionOf(shard));
    const records: Sampled[] = [];
    for (const age of AGES) records.push(...(await sample(runtime, streams, shard, { since: now - age })));
    return records.filter(({ writtenAt }) => writtenAt < now - USUAL_DELAY);
  };

  const times = new Map<string, number>();
  for (const streamArn of new Set(leases.flatMap(({ generation }) => [...streamsOf(generation).values()]))) {
    const newest = (await listShards(runtime, streams, streamArn)).slice(-MOST_SHARDS);
    const records = (await pMap(newest, sampleShard, { concurrency: CONCURRENT_SHARDS })).flat();
    records.sort((a, b) => a.writtenAt - b.writtenAt);
    for (const lease of leases.filter(({ generation }) => followsStream(generation, streamArn))) {
      const oldest = await firstWaiting(lease, records);
      if (oldest) times.set(lease.index, Math.min(oldest.writtenAt, times.get(lease.index) ?? now));
    }
  }
  return times;
}

/** The two ends of the first page that has records from `start` on. */
async function sample(runtime: Runtime, streams: Streams, shard: Shard, start: ShardStart): Promise<Sampled[]> {
  const since = start !== "oldest" && "since" in start ? start.since : 0;
  let pages = 0;
  try {
    for await (const page of readShard(runtime, streams, shard, start)) {
      const records = page
        .map((record) => ({ record, writtenAt: 1000 * (record.dynamodb?.ApproximateCreationDateTime ?? 0) }))
        .filter(({ writtenAt }) => writtenAt >= since)
        .filter((_, i, all) => i < RECORDS_PER_END || i >= all.length - RECORDS_PER_END)
        .map(({ record, writtenAt }) => ({ ...parseRecord(record, "A record"), writtenAt }));
      if (records.length > 0 || ++pages === PAGES_PER_SAMPLE) return records;
    }
  } catch (error) {
    if (!hasCode(error, "stream.trimmed")) throw error;
  }
  return [];
}

/** The records are of one table, and in the order of time. */
async function firstWaiting(lease: Lease, records: readonly Sampled[]): Promise<Sampled | undefined> {
  const { generation } = lease;
  const table = records[0]?.table;
  const found: (Sampled | undefined)[] = [];
  for (const own of [lease, ...lease.copies].filter((each) => each.generation.definition.sourceTable === table)) {
    found.push(await firstRecord(own, records, async (observation) => isBehind(observation)));
  }
  // A row that is joined by its key has no head, so one of the items that join it stands in.
  for (const join of liveJoinsOf(generation).filter((each) => each.table === table && accessOf(each) !== "copies")) {
    const rows = new Lease(lease.runtime, lease.index, copyLayout(generation, join), 0);
    const isWaiting = async ({ key }: Observation): Promise<boolean> => {
      const links = linkIdsOfRow(join, key).slice(-1);
      const keys = links.length > 0 ? (await readLinks(lease, { join: join.name, links }, START, 1)).keys : [];
      return (await retry(lease.runtime, () => observe(lease, keys))).some(isBehind);
    };
    found.push(await firstRecord(rows, records, isWaiting));
  }
  return records.find((record) => found.includes(record));
}

function isBehind({ head, content, lacksLink }: Observation): boolean {
  return lacksLink || !sameContent(head.content, content);
}

async function firstRecord(
  lease: Lease,
  records: readonly Sampled[],
  isWaiting: (observation: Observation) => Promise<boolean>,
): Promise<Sampled | undefined> {
  const { runtime, generation } = lease;
  const { definition } = generation;
  const observations = new Map<string, Observation>();
  for (const batch of chunks(records, ITEMS_PER_READ)) {
    const keys = new Map(batch.map(({ keys }) => [itemId(definition, keys), identify(definition, keys) ?? keys]));
    const unread = [...keys].filter(([id]) => !observations.has(id)).map(([, key]) => key);
    for (const each of await retry(runtime, () => observe(lease, unread))) observations.set(each.id, each);
    for (const record of batch) {
      const observation = observations.get(itemId(definition, record.keys)) as Observation;
      // If the row has changed again since, the index may only be waiting for that later record.
      const isCurrent = !record.newImage || !mayDiffer(definition, record.newImage, observation.source);
      if (isCurrent && (await isWaiting(observation))) return record;
    }
  }
  return undefined;
}
