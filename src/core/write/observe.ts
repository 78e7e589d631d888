import type { Lease } from "../catalog/lease.ts";
import type { KeyAttribute } from "../definition/config.ts";
import { attributesRead, type Definition } from "../definition/definition.ts";
import { meetsWhere } from "../definition/where.ts";
import { type Head, readHead } from "../format/head.ts";
import { type ItemId, itemId } from "../format/item-id.ts";
import { headKey } from "../format/keys.ts";
import { getAll } from "../store/batches.ts";
import type { Runtime } from "../store/runtime.ts";
import type { AttributeValue, Item } from "../values/attribute.ts";
import { extractJoined, type JoinedExtract } from "./join/read-joined.ts";

/** A head and a source row can take 400 KB each, and many times that as objects. This many fit in memory. */
export const ITEMS_PER_READ = 8;
const LARGEST_LATEST_PAGE = 1024;

/** A head as it was at one moment. Writes that follow from it are guarded by its revision. */
export interface HeadReading {
  readonly id: ItemId;
  readonly row?: Item;
  readonly head: Head;
  /** A time from before the read. */
  readonly readAt: number;
}

/** An item's head, and what the source held at some later moment. */
export interface Observation extends HeadReading, JoinedExtract {
  readonly key: Item;
  readonly source?: Item;
}

export async function readHeads(lease: Lease, ids: readonly ItemId[]): Promise<HeadReading[]> {
  const { runtime, generation } = lease;
  const readAt = runtime.now();
  const rows = await lease.read(ids.map((id) => headKey(generation, id)));
  return ids.map((id, i) => ({ id, row: rows[i], head: readHead(generation, rows[i]), readAt }));
}

/**
 * Heads first, then sources, then joined rows. If a write then finds the revision unchanged, nobody has written since before the source
 * was read, so nobody can have written a newer value. Keys must be distinct.
 */
export async function observe(lease: Lease, keys: readonly Item[]): Promise<Observation[]> {
  const { definition } = lease.generation;
  const ids = keys.map((key) => itemId(definition, key));
  const heads = await readHeads(lease, ids);
  const rows = await readSources(lease.runtime, definition, keys);
  const byId = new Map(rows.map((row) => [itemId(definition, row), row]));
  const items = heads.map(({ id, head }) => ({ row: byId.get(id), linked: new Set(head.links?.ids) }));
  const extracts = await extractJoined(lease, items);
  return heads.map((head, i) => ({
    ...head,
    ...(extracts[i] as JoinedExtract),
    key: keys[i] as Item,
    source: byId.get(head.id),
  }));
}

async function readSources(runtime: Runtime, definition: Definition, keys: readonly Item[]): Promise<Item[]> {
  if (!definition.latestPerPartition) {
    const attributes = attributesRead(definition);
    return getAll(runtime, { table: definition.sourceTable, keys, attributes, consistent: true });
  }
  return (await Promise.all(keys.map((key) => readLatest(runtime, definition, key)))).filter(
    (row) => row !== undefined,
  );
}

/** The last row that meets `where`, in the partition of this key or row. */
export async function readLatest(runtime: Runtime, definition: Definition, key: Item): Promise<Item | undefined> {
  const { name } = definition.key[0] as KeyAttribute;
  const request = {
    table: definition.sourceTable,
    partition: { name, value: key[name] as AttributeValue },
    attributes: attributesRead(definition),
    descending: true,
  };
  let after: Item | undefined;
  for (let limit = 1; ; limit = Math.min(4 * limit, LARGEST_LATEST_PAGE)) {
    const page = await runtime.store.query({ ...request, limit, after, consistent: true });
    const latest = page.items.find((row) => meetsWhere(definition.where, row));
    if (latest || !page.next) return latest;
    after = page.next;
  }
}
