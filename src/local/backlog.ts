import { liveOf, streamsOf } from "../core/catalog/catalog.ts";
import { readCatalogs } from "../core/catalog/catalog-table.ts";
import { hasCode } from "../core/errors.ts";
import { retry } from "../core/store/retry.ts";
import type { Runtime } from "../core/store/runtime.ts";
import { listShards, readShard } from "../core/store/shard-reader.ts";
import type { Shard, ShardStart, Streams } from "../core/store/streams.ts";
import { readPosition, savePosition } from "./runner-state.ts";

/** The last record of a shard. */
interface End {
  readonly shard: Shard;
  readonly sequenceNumber: string;
}

/**
 * The writes that the local runner had yet to index when they were first looked for. Later ones do not add to it.
 * Each call of the result names a source table that still has such writes.
 */
export function earlierWrites(runtime: Runtime, streams: Streams): () => Promise<{ reason: string } | undefined> {
  const endsByStream = new Map<string, End[]>();
  const isIndexed = async (table: string, streamArn: string): Promise<boolean> => {
    if (!endsByStream.has(streamArn)) {
      // The table was dropped and made again, and the runner has not noticed yet.
      if ((await retry(runtime, () => runtime.store.describe(table))).streamArn !== streamArn) return false;
      endsByStream.set(streamArn, await unreadEnds(runtime, streams, streamArn));
    }
    for (const { shard, sequenceNumber } of endsByStream.get(streamArn) ?? []) {
      const position = await readPosition(runtime, shard);
      if (position === "oldest" || BigInt(position.after) < BigInt(sequenceNumber)) return false;
    }
    return true;
  };
  return async () => {
    const followed = [...(await followedStreams(runtime))];
    const indexed = await Promise.all(followed.map(([streamArn, table]) => isIndexed(table, streamArn)));
    const [, table] = followed[indexed.indexOf(false)] ?? [];
    return table === undefined ? undefined : { reason: `Table ${table} has writes that are not indexed yet.` };
  };
}

/**
 * Passes over the records of a stream that no generation follows yet, which spares indexing each item twice.
 * The catalog is read after the stream, so the Scan of any later generation sees every write that was passed over.
 */
export async function skipUnfollowed(runtime: Runtime, streams: Streams, streamArn: string): Promise<void> {
  const ends = await unreadEnds(runtime, streams, streamArn);
  if ((await followedStreams(runtime)).has(streamArn)) return;
  for (const { shard, sequenceNumber } of ends) await savePosition(runtime, shard, sequenceNumber);
}

/** Source tables by stream ARN. */
async function followedStreams(runtime: Runtime): Promise<Map<string, string>> {
  const generations = (await readCatalogs(runtime)).flatMap(liveOf);
  return new Map(generations.flatMap((each) => [...streamsOf(each)]).map(([table, streamArn]) => [streamArn, table]));
}

/** The ends of the shards that have records past their saved positions. */
async function unreadEnds(runtime: Runtime, streams: Streams, streamArn: string): Promise<End[]> {
  const ends: End[] = [];
  for (const shard of await listShards(runtime, streams, streamArn)) {
    const position = await readPosition(runtime, shard);
    const sequenceNumber = await lastRecord(runtime, streams, shard, position).catch((error: unknown) => {
      // A table that nobody has written for a day has a position that its stream no longer holds.
      if (hasCode(error, "stream.trimmed")) return lastRecord(runtime, streams, shard, "oldest");
      throw error;
    });
    if (sequenceNumber) ends.push({ shard, sequenceNumber });
  }
  return ends;
}

/**
 * An emulator, unlike AWS, gives an empty page only at the end of a shard. A busy writer can keep that page from
 * ever coming, so a record from after the call ends the search as well.
 */
async function lastRecord(
  runtime: Runtime,
  streams: Streams,
  shard: Shard,
  start: ShardStart,
): Promise<string | undefined> {
  const calledAt = runtime.now();
  let last: string | undefined;
  for await (const page of readShard(runtime, streams, shard, start)) {
    const record = page.at(-1)?.dynamodb;
    last = record?.SequenceNumber ?? last;
    if (!record || 1000 * (record.ApproximateCreationDateTime ?? 0) > calledAt) break;
  }
  return last;
}
