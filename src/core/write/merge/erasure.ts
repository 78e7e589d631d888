import { crc32 } from "node:zlib";
import type { Lease } from "../../catalog/lease.ts";
import { sameContent } from "../../format/content.ts";
import { type Shard, shardOf } from "../../format/keys.ts";
import { shardsOfItem } from "../../format/kinds.ts";
import { type Layout, WHOLE_COLUMNS_FORMAT } from "../../format/layout.ts";
import { readManifest } from "../../segment/manifest.ts";
import { chunks } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { addressOf } from "../../store/row-key.ts";
import { newRevision } from "../../store/runtime.ts";
import { MAX_TRANSACTION_WRITES, type Write } from "../../store/store.ts";
import { commit } from "../commit.ts";
import type { Observation } from "../observe.ts";
import { mergePending, swap } from "./merge.ts";
import { erasureKey } from "./records.ts";

// A deleted or replaced value stays in its segment until that is merged, which in a quiet shard might be never. So before a
// writer replaces a value, it sees that a record schedules the shard's erasure. When that is due, a job condemns the segments
// that have deleted documents, and merges rewrite those. A shard in which nothing was replaced has no record.

/** An erasure is scheduled at least this many times `sweepAfter` ahead, so that it follows the writer's last transaction. */
const NOTICE = 10;
const CACHED_KEY_BYTES = 200;

/** The shards in which writing this item may delete or replace a value. A repair does not trust the head to tell. */
export function shardsOverwritten(layout: Layout, { id, head, content }: Observation, isRepair: boolean): Shard[] {
  return [
    ...(head.unwritten ?? []).map((scope) => shardOf(layout, scope, id)),
    ...(sameContent(head.content, content) ? [] : shardsOfItem(layout, id, head.content)),
    ...(isRepair ? shardsOfItem(layout, id, content) : []),
  ];
}

/** Call before the change is written: after a crash, its retry could no longer tell that a value was replaced. */
export async function scheduleErasure(lease: Lease, shards: Iterable<Shard>, pace: Pace): Promise<void> {
  const { runtime, generation } = lease;
  const { cache } = runtime.merging;
  // Such a generation is being replaced, and after a rollback its own release could not read these records.
  if (generation.format === WHOLE_COLUMNS_FORMAT) return;
  const keys = [...new Set(shards)].map((shard) => erasureKey(generation, { shard, at: nextErasure(lease, shard) }));
  // A record stays until it is due, so one that was ever seen is still there.
  const unknown = keys.filter((key) => !cache.get(addressOf(key)));
  for (const batch of chunks(unknown, MAX_TRANSACTION_WRITES)) {
    const putMissing = async (): Promise<void> => {
      const found = await lease.read(batch, { consistent: false });
      const puts = batch.filter((_, i) => !found[i]).map((row): Write => ({ kind: "put", row }));
      if (puts.length > 0) await commit(lease, runtime.now(), puts, pace);
    };
    await retry(runtime, putMissing, pace);
    for (const key of batch) cache.set(addressOf(key), {}, { size: CACHED_KEY_BYTES });
  }
}

/** Each shard has fixed times, so all of its writers name the same record. Those of different shards are days apart. */
function nextErasure({ runtime, generation }: Lease, shard: Shard): number {
  const { eraseEvery, sweepAfter } = runtime.timing;
  const origin = Math.floor(generation.createdAt - (crc32(shard) % (eraseEvery / 2)));
  return origin + eraseEvery * Math.ceil((runtime.now() + NOTICE * sweepAfter - origin) / eraseEvery);
}

/**
 * Condemns every segment that holds a value which has been deleted or replaced by now, and says whether there is one. Pending
 * rows are merged first. That also defeats any slow merge which has read an earlier version of one.
 */
export async function condemnSegments(lease: Lease, shard: Shard, pace: Pace): Promise<boolean> {
  const { runtime } = lease;
  const patiently = <T>(work: () => Promise<T>): Promise<T> =>
    retry(runtime, work, { attempts: BULK_ATTEMPTS, deadline: pace.deadline });
  const merge = (): ReturnType<typeof mergePending> => mergePending(lease, shard, pace, (rows) => rows.length > 0);
  while ((await patiently(merge)).more) await pace.pacer.wait(pace);

  return patiently(async () => {
    const manifest = await readManifest(lease, shard);
    if (!manifest.segments.some(({ deleted }) => deleted > 0)) return false;
    const condemned = newRevision(runtime).S;
    const segments = manifest.segments.map((info) => (info.deleted > 0 ? { ...info, condemned } : info));
    await swap(lease, shard, manifest, segments, [], pace);
    return true;
  });
}
