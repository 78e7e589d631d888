import type { Item } from "../values/attribute.ts";
import { type Bytes, fromBinary, toBinary } from "../values/bytes.ts";
import type { Interval } from "../values/interval.ts";
import type { QueryRequest } from "./store.ts";

// Index tables and the catalog table share one key schema, whatever format their rows have.

export function rowKey(partition: string, sortKey: Bytes): Item {
  return { pk: { S: partition }, sk: { B: toBinary(sortKey) } };
}

/** The part of a Query that names a partition, or only its rows with sort keys in a range. Both bounds are included. */
export function rowsIn(table: string, partition: string, range?: Interval): Omit<QueryRequest, "consistent"> {
  const between = range && { name: "sk", from: { B: toBinary(range.from) }, to: { B: toBinary(range.to) } };
  return { table, partition: { name: "pk", value: { S: partition } }, between };
}

export function partitionOf(row: Item): string {
  return row.pk?.S ?? "";
}

export function sortKeyOf(row: Item): Bytes {
  return row.sk?.B ? fromBinary(row.sk.B) : "";
}

export function keyOf(row: Item): Item {
  return rowKey(partitionOf(row), sortKeyOf(row));
}

/** A row's key as one string, for maps and sets. */
export function addressOf(row: Item): string {
  const partition = partitionOf(row);
  return `${partition.length}:${partition}${sortKeyOf(row)}`;
}
