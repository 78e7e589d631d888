import { type Item, itemBytes } from "../values/attribute.ts";
import type { Batch, GetRequest, ReadRequest, Rows, Store, Write } from "./store.ts";

// AWS's billing rules. DynamoDB Local's own figures are wrong for transactions, missing items and empty pages.
export const READ_UNIT_BYTES = 4096;
export const WRITE_UNIT_BYTES = 1024;
/** A write in a transaction costs this many times as much. */
export const TRANSACTION_FACTOR = 2;
/** What DynamoDB adds to each row when it bills storage. */
export const ROW_OVERHEAD_BYTES = 100;

/** For one Query or Scan page, or one key of a get. Reading nothing costs as much as reading a little. */
export function readUnits(bytes: number, consistent: boolean): number {
  return Math.max(1, Math.ceil(bytes / READ_UNIT_BYTES)) * (consistent ? 1 : 0.5);
}

/** A page is billed by the sum of its rows. */
export function pageUnits({ consistent }: ReadRequest, { items, units = 0 }: Rows): number {
  return Math.max(units, readUnits(sum(items.map(itemBytes)), consistent));
}

/** A BatchGetItem is billed key by key, absent ones included. */
export function getUnits({ keys, consistent }: GetRequest, { items, unprocessed, units = 0 }: Batch): number {
  const absent = keys.length - items.length - unprocessed.length;
  const found = sum(items.map((item) => readUnits(itemBytes(item), consistent)));
  return Math.max(units, found + absent * readUnits(0, consistent));
}

/** The same store, which tells of each get and query as it is sent, and of its units once it is answered. */
export function metered(store: Store, onUnits: (units: number) => void, onSent?: () => void): Store {
  const bill = async <T>(response: Promise<T>, unitsOf: (result: T) => number): Promise<T> => {
    onSent?.();
    const result = await response;
    onUnits(unitsOf(result));
    return result;
  };
  return {
    ...store,
    get: (request) => bill(store.get(request), (batch) => getUnits(request, batch)),
    query: (request) => bill(store.query(request), (page) => pageUnits(request, page)),
  };
}

/** For putting or deleting these rows, outside a transaction. */
export function putUnits(rows: readonly Item[]): number {
  return sum(rows.map((row) => Math.ceil(itemBytes(row) / WRITE_UNIT_BYTES)));
}

/** Takes a deleted row to be an entry, and a replaced row to be no larger than its replacement. */
export function transactionUnits(writes: readonly Write[]): number {
  return TRANSACTION_FACTOR * sum(writes.map((write) => (write.kind === "put" ? putUnits([write.row]) : 1)));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export interface Units {
  readonly writeUnits: number;
  readonly readUnits: number;
}
