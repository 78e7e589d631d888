import { pMapIterable } from "p-map";
import type { Lease } from "../../catalog/lease.ts";
import type { KeyAttribute } from "../../definition/config.ts";
import { accessOf, type Join, MAX_JOINED_ROWS } from "../../definition/joins.ts";
import { meetsWhere } from "../../definition/where.ts";
import { keyIn } from "../../format/item-id.ts";
import { copyLayout, partitionOfCopies, readCopy } from "../../format/join/copies.ts";
import { hasJoinValue, type JoinValue, keyValueIn } from "../../format/join/join-values.ts";
import { type JoinedRow, JoinedRows, joinedRowOf } from "../../format/join/joined-rows.ts";
import { chunks, getAll } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import { rowsIn } from "../../store/row-key.ts";
import { MAX_BATCH_GET, type QueryRequest } from "../../store/store.ts";
import { type AttributeValue, fingerprint, type Item } from "../../values/attribute.ts";
import { encodeStringPrefix } from "../../values/bytes.ts";
import { startingWith } from "../../values/interval.ts";

// Every read here is consistent, so it sees each change whose writer did not find the item's link.

const CONCURRENT_QUERIES = 8;

/** One way to query for the rows of a join value. `read` gives undefined for a row that the join's `where` leaves out. */
interface RowQuery {
  readonly request: Pick<QueryRequest, "table" | "partition" | "between" | "attributes">;
  read(row: Item): JoinedRow | undefined;
}

/** The rows under each of these distinct values, a few values in memory at a time. */
export function rowsByValue(
  lease: Lease,
  join: Join,
  values: Iterable<JoinValue>,
): AsyncIterable<readonly [JoinValue, JoinedRow[]]> {
  if (accessOf(join) === "key") return getRows(lease, join, [...values]);
  const read = async (value: JoinValue): Promise<[JoinValue, JoinedRow[]]> => [
    value,
    await queryRows(lease, join, value),
  ];
  return pMapIterable(values, read, { concurrency: CONCURRENT_QUERIES });
}

async function* getRows(
  { runtime }: Lease,
  join: Join,
  values: readonly JoinValue[],
): AsyncGenerator<[JoinValue, JoinedRow[]]> {
  const keyOf = (value: JoinValue): Item =>
    Object.fromEntries(join.key.map((part) => [part.name, keyValueIn(join, value, part) as AttributeValue]));
  for (const batch of chunks(values, MAX_BATCH_GET)) {
    const keys = [...new Map(batch.map(keyOf).map((key) => [fingerprint(key), key])).values()];
    const request = { table: join.table, keys, attributes: attributesOf(join), consistent: true };
    const rows = await retry(runtime, () => getAll(runtime, request));
    const byKey = new Map(rows.map((row) => [fingerprint(keyIn(row, join.key)), row]));
    for (const value of batch) {
      const row = byKey.get(fingerprint(keyOf(value)));
      const isJoined = row && meetsWhere(join.where, row) && hasJoinValue(join, row, value);
      yield [value, isJoined ? [joinedRowOf(join, row)] : []];
    }
  }
}

/** Reads from the greatest sort key down, and stops at `latest` or past a limit. */
async function queryRows(lease: Lease, join: Join, value: JoinValue): Promise<JoinedRow[]> {
  const { runtime } = lease;
  const { request, read } = accessOf(join) === "copies" ? queryOfCopies(lease, join, value) : queryOfTable(join, value);
  const found = new JoinedRows(join);
  let after: Item | undefined;
  for (let limit = join.latest; ; limit &&= Math.min(4 * limit, MAX_JOINED_ROWS)) {
    const next = { ...request, limit, after, descending: true, consistent: true };
    const page = await retry(runtime, () => runtime.store.query(next));
    found.add(page.items.flatMap((row) => read(row) ?? []).filter(({ item }) => hasJoinValue(join, item, value)));
    if (found.isFull || !page.next) return found.rows;
    after = page.next;
  }
}

function queryOfTable(join: Join, value: JoinValue): RowQuery {
  const [partitionKey, sortKey] = join.key as [KeyAttribute, KeyAttribute];
  const prefix = prefixIn(join, value);
  return {
    request: {
      table: join.table,
      partition: { name: partitionKey.name, value: keyValueIn(join, value, partitionKey) as AttributeValue },
      between:
        prefix === undefined ? undefined : { name: sortKey.name, from: { S: prefix }, to: { S: textAbove(prefix) } },
      attributes: attributesOf(join),
    },
    read: (row) => (meetsWhere(join.where, row) ? joinedRowOf(join, row) : undefined),
  };
}

function queryOfCopies({ generation }: Lease, join: Join, value: JoinValue): RowQuery {
  const layout = copyLayout(generation, join);
  const prefix = prefixIn(join, value);
  const range = prefix ? startingWith(encodeStringPrefix(prefix)) : undefined;
  const request = rowsIn(layout.definition.indexTable, partitionOfCopies(layout, value), range);
  return { request, read: (row) => readCopy(layout, row) };
}

function prefixIn({ on }: Join, value: JoinValue): string | undefined {
  return value.find((_, i) => on[i]?.prefix);
}

/** A text that follows every text which starts with `prefix`. */
function textAbove(prefix: string): string {
  return prefix.replace(/.$/su, (last) => String.fromCodePoint((last.codePointAt(0) ?? 0) + 1));
}

function attributesOf({ used, where }: Join): string[] {
  return [...new Set([...used, ...where.map(({ path }) => path)].flatMap((path) => path.slice(0, 1)))];
}
