import { hash } from "node:crypto";
import { type KeyAttribute, SCALAR_TYPES } from "../definition/config.ts";
import { type Definition, identityOf } from "../definition/definition.ts";
import { type Item, toJson, valueAt } from "../values/attribute.ts";
import { type Bytes, fromBinary } from "../values/bytes.ts";

/** A hash of an item's key. Keys can take 3 KB and hold any byte; ids have one small size and spread evenly. */
export type ItemId = Bytes;

export const ID_BYTES = 16;

/** The attributes of a source row that name its indexed item; undefined if the row has some other key. */
export function identify(definition: Definition, row: Item): Item | undefined {
  const pairs = identityOf(definition).flatMap(({ name, type }) => {
    const value = valueAt(row, [name]);
    return value?.[SCALAR_TYPES[type]] === undefined ? [] : [[name, value] as const];
  });
  return pairs.length === identityOf(definition).length ? Object.fromEntries(pairs) : undefined;
}

/** A row's key in its own table. */
export function keyIn(row: Item, key: readonly KeyAttribute[]): Item {
  return Object.fromEntries(key.map(({ name }) => [name, row[name] ?? { NULL: true }]));
}

export function itemId(definition: Pick<Definition, "key" | "latestPerPartition">, key: Item): ItemId {
  const parts = identityOf(definition).map(({ name }) => toJson(key[name] ?? { NULL: true }));
  const digest = hash("sha256", parts.join(), "buffer");
  // An id follows a value in a sort key, so it must not begin with TOP.
  digest.writeUInt8(digest.readUInt8() >> 1);
  return fromBinary(digest.subarray(0, ID_BYTES));
}

/** The keys of the items that these source rows name, each once. */
export function distinctKeys(definition: Definition, rows: readonly Item[]): Item[] {
  const keys = rows.map((row) => identify(definition, row)).filter((key) => key !== undefined);
  return [...new Map(keys.map((key) => [itemId(definition, key), key])).values()];
}

/** Spreads ids evenly over `count` buckets. */
export function bucketOf(id: ItemId, count: number): number {
  return ((id.charCodeAt(1) << 16) | (id.charCodeAt(2) << 8) | id.charCodeAt(3)) % count;
}
