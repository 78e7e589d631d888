import type { Lease } from "../../catalog/lease.ts";
import type { Join } from "../../definition/joins.ts";
import { hasCode } from "../../errors.ts";
import { identify, itemId } from "../../format/item-id.ts";
import type { LinkId } from "../../format/join/join-values.ts";
import { itemKeyInLink } from "../../format/join/links.ts";
import { type FanOut, type FanOutRequest, requestKey, requestOfRow } from "../../format/join/requests.ts";
import { fanOutPartition, linkPartition } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import { getAll, queryAll } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import { retry } from "../../store/retry.ts";
import { addressOf, rowKey, rowsIn, sortKeyOf } from "../../store/row-key.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { Item } from "../../values/attribute.ts";
import type { Bytes } from "../../values/bytes.ts";
import { type SyncOptions, sync, throwIfFailed } from "../sync.ts";

// A request is served in three steps, whose order matters:
//   1. Read its revision.
//   2. Then list the links, and sync each item.
//   3. Delete it, on condition that its revision is unchanged.
// A change that the round may have missed came after step 1, so it has renewed the revision, and the request stays.

/** Where a listing of a fan-out's links goes on: at which of its join values, and after which item. */
export interface Position {
  readonly link: number;
  readonly after?: Bytes;
}

export const START: Position = { link: 0 };

/** The requests for those of these fan-outs that are still open. */
export async function readRequests(
  { runtime, generation }: Lease,
  fanOuts: readonly FanOut[],
): Promise<FanOutRequest[]> {
  const keys = new Map(fanOuts.map((fanOut) => requestKey(generation, fanOut)).map((key) => [addressOf(key), key]));
  const request = { table: generation.definition.indexTable, keys: [...keys.values()], consistent: true };
  return (await retry(runtime, () => getAll(runtime, request))).flatMap((row) => requestOfRow(row) ?? []);
}

/** A generation's open requests, and the rows of their rounds. */
export async function readFanOutRows(runtime: Runtime, layout: Layout): Promise<Item[]> {
  const { indexTable, joins, shards } = layout.definition;
  const partitions = Array.from({ length: joins ? shards : 0 }, (_, shard) => fanOutPartition(layout, shard));
  return (await Promise.all(partitions.map((partition) => queryAll(runtime, rowsIn(indexTable, partition))))).flat();
}

export async function readOpenRequests(runtime: Runtime, layout: Layout): Promise<FanOutRequest[]> {
  return (await readFanOutRows(runtime, layout)).flatMap((row) => requestOfRow(row) ?? []);
}

/** A page of the linked items' keys. The last has no `next`. */
export async function readLinks(
  lease: Lease,
  { links }: FanOut,
  { link, after }: Position,
  limit: number,
): Promise<{ keys: Item[]; next?: Position }> {
  const { runtime, generation } = lease;
  const { definition } = generation;
  const partition = linkPartition(generation, links[link] as LinkId);
  const request = {
    ...rowsIn(definition.indexTable, partition),
    after: after === undefined ? undefined : rowKey(partition, after),
    limit,
    consistent: true,
  };
  const { items, next } = await retry(runtime, () => runtime.store.query(request));
  const keys = items.map((row) => identify(definition, itemKeyInLink(row) ?? {})).filter((key) => key !== undefined);
  if (next) return { keys, next: { link, after: sortKeyOf(next) } };
  return { keys, next: link + 1 < links.length ? { link: link + 1 } : undefined };
}

/** Syncs a page of a fan-out's items, and gives the position of the first that is not done. */
export async function syncLinked(
  lease: Lease,
  fanOut: FanOut,
  from: Position,
  options: SyncOptions,
): Promise<Position | undefined> {
  const { keys, next } = await readLinks(lease, fanOut, from, lease.runtime.smallFanOut);
  const result = await sync(lease, keys, options);
  // A page of large items may not fit one run of a Lambda, so what is done of it counts.
  const failed = new Set(result.failures.map(({ key }) => key));
  const lastDone = keys[keys.findIndex((key) => failed.has(key)) - 1];
  if (lastDone) return { link: from.link, after: itemId(lease.generation.definition, lastDone) };
  throwIfFailed(lease.index, result);
  return next;
}

/** One whole round of each open request of these joins, whoever else is at it. Every earlier change has then reached its items. */
export async function serveRequests(lease: Lease, joins: readonly Join[], options: SyncOptions): Promise<void> {
  const open = joins.length > 0 ? await readOpenRequests(lease.runtime, lease.generation) : [];
  for (const request of open.filter(({ join }) => joins.some(({ name }) => name === join))) {
    for (let at: Position | undefined = START; at; ) {
      await options.pacer.wait(options);
      at = await syncLinked(lease, request, at, options);
    }
    await closeRequest(lease, request, options);
  }
}

/** After a whole round. Gives false if the request has been renewed since, or is gone. */
export async function closeRequest(
  { runtime, generation }: Lease,
  request: Omit<FanOutRequest, "at">,
  pace: Pace,
): Promise<boolean> {
  const table = generation.definition.indexTable;
  const send = (): Promise<boolean> =>
    runtime.store.removeIf(table, requestKey(generation, request), { revision: request.revision }).then(
      () => true,
      (error: unknown) => (hasCode(error, "store.condition") ? false : Promise.reject(error)),
    );
  return retry(runtime, () => pace.pacer.write(table, 1, send, pace.deadline), pace);
}
