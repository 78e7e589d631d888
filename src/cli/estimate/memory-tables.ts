import { setImmediate } from "node:timers/promises";
import type { KeyAttribute } from "../../core/definition/config.ts";
import { SakuinError } from "../../core/errors.ts";
import {
  type Batch,
  type GetRequest,
  type Page,
  type QueryRequest,
  REVISION,
  ROW_KEY,
  type Store,
  type Write,
} from "../../core/store/store.ts";
import { readUnits, sum, TRANSACTION_FACTOR, WRITE_UNIT_BYTES } from "../../core/store/units.ts";
import { type AttributeValue, type Item, itemBytes } from "../../core/values/attribute.ts";
import { fromBinary } from "../../core/values/bytes.ts";

/** What DynamoDB adds to each row when it bills storage. */
export const ROW_OVERHEAD_BYTES = 100;
const PAGE_BYTES = 2 ** 20;

export interface Bill {
  readUnits: number;
  writeUnits: number;
  /** Reads that are sent together are one round, so this is the longest chain of reads that waited for each other. */
  rounds: number;
}

interface Row {
  readonly sortKey: string;
  readonly item: Item;
  readonly bytes: number;
}

/** Tables in this process, billed by AWS's rules. Sort keys are ordered as bytes or text, even if they are numbers. */
export class MemoryTables {
  readonly bill: Bill = { readUnits: 0, writeUnits: 0, rounds: 0 };
  readonly #keys: ReadonlyMap<string, readonly KeyAttribute[]>;
  /** By table and partition key, the rows in order. */
  readonly #tables = new Map<string, Map<string, Row[]>>();
  #round: Promise<void> | undefined;

  /** A table that is not among `keys` has the key of an index table. */
  constructor(keys: ReadonlyMap<string, readonly KeyAttribute[]>) {
    this.#keys = keys;
  }

  /** Its Scan finds nothing, so a backfill only makes an index ready, and `sync` fills it. */
  readonly store: Store = {
    get: (request) => this.#inRound(() => this.#get(request)),
    query: (request) => this.#inRound(() => this.#query(request)),
    scan: async () => ({ items: [] }),
    transact: async (table, writes) => this.#writeIf(table, writes, TRANSACTION_FACTOR),
    put: async (table, items) => this.#batch(items.map((item) => this.set(table, item, item))),
    remove: async (table, keys) => this.#batch(keys.map((key) => this.set(table, key, undefined))),
    removeIf: async (table, key, guard) => this.#writeIf(table, [{ kind: "delete", key, guard }], 1),
    describe: async (table) => ({ key: this.#keyOf(table), streamArn: table, items: 0, bytes: 0 }),
  };

  /** Puts or deletes a row without billing it. Gives the write units, which go by the larger of the old row and the new. */
  set(table: string, key: Item, item: Item | undefined): number {
    const { partition, sortKey, rows, place, found } = this.#find(table, key);
    const added = item ? [{ sortKey, item, bytes: itemBytes(item) }] : [];
    if (rows.length === 0) this.#table(table).set(partition, added);
    else rows.splice(place, found ? 1 : 0, ...added);
    if (rows.length + added.length === 0) this.#table(table).delete(partition);
    return writeUnits(found, ...added);
  }

  *rows(table: string): Generator<Item> {
    for (const rows of this.#table(table).values()) for (const { item } of rows) yield item;
  }

  storedBytes(table: string): number {
    let total = 0;
    for (const rows of this.#table(table).values()) for (const { bytes } of rows) total += bytes + ROW_OVERHEAD_BYTES;
    return total;
  }

  /** What is billed while `work` runs. */
  async billed(work: () => Promise<unknown>): Promise<Bill> {
    const before = { ...this.bill };
    await work();
    const since = (name: keyof Bill): number => this.bill[name] - before[name];
    return { readUnits: since("readUnits"), writeUnits: since("writeUnits"), rounds: since("rounds") };
  }

  async #inRound<T>(read: () => T): Promise<T> {
    this.#round ??= setImmediate().then(() => {
      this.#round = undefined;
      this.bill.rounds++;
    });
    await this.#round;
    return read();
  }

  #get({ table, keys, consistent }: GetRequest): Batch {
    const rows = keys.map((key) => this.#find(table, key).found);
    this.bill.readUnits += sum(rows.map((row) => readUnits(row?.bytes ?? 0, consistent)));
    return { items: rows.flatMap((row) => (row ? [row.item] : [])), unprocessed: [] };
  }

  #query({ table, partition, between, descending, limit, after, consistent }: QueryRequest): Page {
    const last = after && this.#find(table, after).sortKey;
    const [from, to] = [textOf(between?.from), textOf(between?.to)];
    const rows = (this.#table(table).get(textOf(partition.value)) ?? []).filter(
      ({ sortKey }) =>
        (!between || (from <= sortKey && sortKey <= to)) &&
        (last === undefined || (descending ? sortKey < last : sortKey > last)),
    );
    const items: Item[] = [];
    let bytes = 0;
    const isFull = (): boolean => items.length === limit || bytes >= PAGE_BYTES;
    for (const row of descending ? rows.reverse() : rows) {
      if (isFull()) break;
      items.push(row.item);
      bytes += row.bytes;
    }
    this.bill.readUnits += readUnits(bytes, consistent);
    return { items, next: isFull() ? items.at(-1) : undefined };
  }

  #writeIf(table: string, writes: readonly Write[], factor: number): void {
    const rowOf = (write: Write): Row | undefined =>
      this.#find(table, write.kind === "put" ? write.row : write.key).found;
    if (writes.some((write) => write.guard && write.guard.revision?.S !== rowOf(write)?.item[REVISION]?.S)) {
      this.bill.writeUnits += factor * sum(writes.map((write) => writeUnits(rowOf(write))));
      throw new SakuinError("store.condition", `Table ${table}: a condition failed`);
    }
    for (const write of writes) {
      if (write.kind === "put") this.bill.writeUnits += factor * this.set(table, write.row, write.row);
      else if (write.kind === "delete") this.bill.writeUnits += factor * this.set(table, write.key, undefined);
      else this.bill.writeUnits += factor * writeUnits(rowOf(write));
    }
  }

  #batch(units: readonly number[]): { unprocessed: Item[] } {
    this.bill.writeUnits += sum(units);
    return { unprocessed: [] };
  }

  /** `place` is where the row is, or would be. */
  #find(table: string, key: Item): { partition: string; sortKey: string; rows: Row[]; place: number; found?: Row } {
    const [partition = "", sortKey = ""] = this.#keyOf(table).map(({ name }) => textOf(key[name]));
    const rows = this.#table(table).get(partition) ?? [];
    let [place, end] = [0, rows.length];
    while (place < end) {
      const middle = (place + end) >> 1;
      if ((rows[middle] as Row).sortKey < sortKey) place = middle + 1;
      else end = middle;
    }
    return { partition, sortKey, rows, place, found: rows[place]?.sortKey === sortKey ? rows[place] : undefined };
  }

  #keyOf(table: string): readonly KeyAttribute[] {
    return this.#keys.get(table) ?? ROW_KEY;
  }

  #table(name: string): Map<string, Row[]> {
    const table = this.#tables.get(name) ?? new Map<string, Row[]>();
    this.#tables.set(name, table);
    return table;
  }
}

function writeUnits(...versions: readonly (Row | undefined)[]): number {
  return Math.ceil(Math.max(1, ...versions.map((row) => row?.bytes ?? 0)) / WRITE_UNIT_BYTES);
}

function textOf(value: AttributeValue | undefined): string {
  return value?.S ?? value?.N ?? (value?.B ? fromBinary(value.B) : "");
}
