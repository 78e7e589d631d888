import { SakuinError } from "../errors.ts";
import type { Item } from "../values/attribute.ts";
import { backoff, type RetryLimits, retry } from "./retry.ts";
import { addressOf } from "./row-key.ts";
import type { Runtime } from "./runtime.ts";
import {
  type GetRequest,
  MAX_BATCH_GET,
  MAX_BATCH_WRITE,
  type Page,
  type PageRequest,
  type QueryRequest,
} from "./store.ts";

const FRUITLESS_READS = 3;
/** Requests in a row that write nothing, before giving up: about 15 seconds of backoff. */
const WRITE_ATTEMPTS = 20;
const SCAN_PAGE_ITEMS = 1000;

export function chunks<T>(list: readonly T[], size: number): T[][] {
  const parts: T[][] = [];
  for (let start = 0; start < list.length; start += size) parts.push(list.slice(start, start + size));
  return parts;
}

/** Reads any number of distinct keys. A key that is not in the result is absent from the table, never just unread. */
export async function getAll(runtime: Runtime, request: GetRequest): Promise<Item[]> {
  const found: Item[] = [];
  for (let keys of chunks(request.keys, MAX_BATCH_GET)) {
    for (let fruitless = 0; keys.length > 0; ) {
      const { items, unprocessed } = await runtime.store.get({ ...request, keys });
      found.push(...items);
      fruitless = unprocessed.length < keys.length ? 0 : fruitless + 1;
      if (fruitless === FRUITLESS_READS) throw leftUnprocessed(request.table, keys);
      keys = unprocessed;
      if (keys.length > 0) await runtime.sleep(backoff(runtime, fruitless));
    }
  }
  return found;
}

/** For each of these distinct keys in one of Sakuin's own tables, its row if it has one. */
export async function getEach(runtime: Runtime, request: GetRequest): Promise<(Item | undefined)[]> {
  const found = new Map((await getAll(runtime, request)).map((row) => [addressOf(row), row]));
  return request.keys.map((key) => found.get(addressOf(key)));
}

export async function getOne(runtime: Runtime, table: string, key: Item): Promise<Item | undefined> {
  return (await getAll(runtime, { table, keys: [key], consistent: true }))[0];
}

export function removeAll(runtime: Runtime, table: string, keys: readonly Item[]): Promise<void> {
  return writeAll(runtime, table, keys, (batch) => runtime.store.remove(table, batch));
}

/** Puts any number of items with distinct keys. */
export function putAll(runtime: Runtime, table: string, items: readonly Item[]): Promise<void> {
  return writeAll(runtime, table, items, (batch) => runtime.store.put(table, batch));
}

/** Sends only what is left each time, so that a table with little capacity is slow to fill but does fill. */
async function writeAll(
  runtime: Runtime,
  table: string,
  rows: readonly Item[],
  send: (batch: readonly Item[]) => Promise<{ unprocessed: Item[] }>,
): Promise<void> {
  for (let left of chunks(rows, MAX_BATCH_WRITE)) {
    const writeSome = async (): Promise<Item[]> => {
      const { unprocessed } = await send(left);
      if (unprocessed.length < left.length) return unprocessed;
      throw leftUnprocessed(table, left);
    };
    for (let round = 0; left.length > 0; round++) {
      if (round > 0) await runtime.sleep(backoff(runtime, round));
      left = await retry(runtime, writeSome, { attempts: WRITE_ATTEMPTS });
    }
  }
}

/** A whole table in key order within each partition, one page in memory at a time. */
export function scanAll(runtime: Runtime, request: Omit<PageRequest, "after">): AsyncGenerator<Item[]> {
  const whole = { limit: SCAN_PAGE_ITEMS, ...request, segment: 0, segments: 1 };
  return pages((after) => retry(runtime, () => runtime.store.scan({ ...whole, after })));
}

/** The rows of a Query or Scan, a page at a time. */
export async function* pages(read: (after: Item | undefined) => Promise<Page>): AsyncGenerator<Item[]> {
  let after: Item | undefined;
  do {
    const page = await read(after);
    yield page.items;
    after = page.next;
  } while (after);
}

/** Every row that a Query finds, read consistently. */
export async function queryAll(
  runtime: Runtime,
  request: Omit<QueryRequest, "consistent">,
  limits?: RetryLimits,
): Promise<Item[]> {
  const read = (after?: Item): Promise<Page> =>
    retry(runtime, () => runtime.store.query({ ...request, after, consistent: true }), limits);
  const rows: Item[] = [];
  for await (const page of pages(read)) rows.push(...page);
  return rows;
}

function leftUnprocessed(table: string, left: readonly Item[]): SakuinError {
  return new SakuinError(
    "store.throttled",
    `Table ${table}: ${left.length} items are left unprocessed again and again`,
  );
}
