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
  type ScanRequest,
  type Store,
  type Write,
} from "../../core/store/store.ts";
import { readUnits, sum, TRANSACTION_FACTOR, WRITE_UNIT_BYTES } from "../../core/store/units.ts";
import { type AttributeValue, type Item, itemBytes } from "../../core/values/attribute.ts";
import { bisect } from "../../core/values/bisect.ts";
import { encodeNumber, fromBinary } from "../../core/values/bytes.ts";
import { getOrInsert } from "../../core/values/maps.ts";

const PAGE_BYTES = 2 ** 20;
const MOST_ROWS_IN_CHUNK = 500;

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

/** A partition's rows in order. They are in chunks, none of them empty, so that putting a row moves few others. */
type Partition = Row[][];

/** Where a row is, or would be. */
interface Place {
  readonly partitionKey: string;
  readonly sortKey: string;
  readonly chunks: Partition;
  readonly chunk: number;
  readonly position: number;
  readonly found?: Row;
}

/** Tables in this process, billed by AWS's rules. Strings in sort keys are ordered as JavaScript orders them. */
export class MemoryTables {
  readonly bill: Bill = { readUnits: 0, writeUnits: 0, rounds: 0 };
  readonly keyOf: (table: string) => readonly KeyAttribute[];
  /** By table and partition key. */
  readonly #tables = new Map<string, Map<string, Partition>>();
  /** By table, its partition keys in order, until one is added. */
  readonly #scanOrder = new Map<string, string[]>();
  #round: Promise<void> | undefined;

  /** A table that is not among `keys` has the key of an index table. */
  constructor(keys: ReadonlyMap<string, readonly KeyAttribute[]>) {
    this.keyOf = (table) => keys.get(table) ?? ROW_KEY;
  }

  readonly store: Store = {
    get: (request) => this.#inRound(() => this.get(request)),
    query: (request) => this.#inRound(() => this.query(request)),
    scan: (request) => this.#inRound(() => this.scan(request)),
    transact: async (table, writes) => this.#writeIf(table, writes, TRANSACTION_FACTOR),
    put: async (table, items) => this.#batch(items.map((item) => this.set(table, item, item))),
    remove: async (table, keys) => this.#batch(keys.map((key) => this.set(table, key, undefined))),
    putIf: async (table, row, guard) => this.#writeIf(table, [{ kind: "put", row, guard }], 1),
    removeIf: async (table, key, guard) => this.#writeIf(table, [{ kind: "delete", key, guard }], 1),
    describe: async (table) => ({ key: this.keyOf(table), streamArn: table, items: 0, bytes: 0 }),
  };

  /** Puts or deletes a row without billing it. Gives the write units, which go by the larger of the old row and the new. */
  set(table: string, key: Item, item: Item | undefined): number {
    const { partitionKey, sortKey, chunks, chunk, position, found } = this.#find(table, key);
    const added = item ? [{ sortKey, item, bytes: itemBytes(item) }] : [];
    const rows = (chunks[chunk] ?? []).toSpliced(position, found ? 1 : 0, ...added);
    const split = rows.length > MOST_ROWS_IN_CHUNK ? rows.splice(rows.length >> 1) : [];
    const changed = chunks.toSpliced(chunk, 1, ...[rows, split].filter(({ length }) => length > 0));
    if (chunks.length === 0) this.#scanOrder.delete(table);
    if (changed.length === 0) this.#table(table).delete(partitionKey);
    else this.#table(table).set(partitionKey, changed);
    return writeUnits(found, ...added);
  }

  /** A row as it stands, without billing it. */
  peek(table: string, key: Item): Item | undefined {
    return this.#find(table, key).found?.item;
  }

  *rows(table: string): Generator<Item> {
    for (const chunks of this.#table(table).values()) for (const { item } of chunks.flat()) yield item;
  }

  /** What is billed while `work` runs. */
  async billed(work: () => Promise<unknown>): Promise<Bill> {
    const before = { ...this.bill };
    await work();
    const since = (name: keyof Bill): number => this.bill[name] - before[name];
    return { readUnits: since("readUnits"), writeUnits: since("writeUnits"), rounds: since("rounds") };
  }

  get({ table, keys, consistent }: GetRequest): Batch {
    const rows = keys.map((key) => this.#find(table, key).found);
    this.bill.readUnits += sum(rows.map((row) => readUnits(row?.bytes ?? 0, consistent)));
    return { items: rows.filter((row) => row !== undefined).map((row) => row.item), unprocessed: [] };
  }

  query(request: QueryRequest): Page {
    return this.#page(request, this.#queried(request));
  }

  *#queried({ table, partition, between, descending, after }: QueryRequest): Generator<Row> {
    const last = after && this.#find(table, after).sortKey;
    const [from, to] = [textOf(between?.from), textOf(between?.to)];
    const overlaps = ({ sortKey: low }: Row, { sortKey: high }: Row): boolean =>
      (!between || (from <= high && low <= to)) && (last === undefined || (descending ? low < last : high > last));
    const directed = <T>(list: T[]): T[] => (descending ? list.toReversed() : list);
    for (const rows of directed(this.#table(table).get(textOf(partition.value)) ?? []))
      if (overlaps(rows[0] as Row, rows.at(-1) as Row)) yield* directed(rows.filter((row) => overlaps(row, row)));
  }

  scan(request: ScanRequest): Page {
    return this.#page(request, this.#scanned(request));
  }

  *#scanned({ table, segment, segments, after }: ScanRequest): Generator<Row> {
    const last = after && this.#find(table, after);
    const partitions = getOrInsert(this.#scanOrder, table, () => [...this.#table(table).keys()].sort());
    const first = last ? bisect(partitions.length, (i) => (partitions[i] as string) >= last.partitionKey) : 0;
    for (let i = first; i < partitions.length; i++) {
      const partition = partitions[i] as string;
      if (partition.charCodeAt(0) % segments !== segment) continue;
      const rows = this.#table(table).get(partition)?.flat() ?? [];
      yield* partition === last?.partitionKey ? rows.filter(({ sortKey }) => sortKey > last.sortKey) : rows;
    }
  }

  async #inRound<T>(read: () => T): Promise<T> {
    this.#round ??= setImmediate().then(() => {
      this.#round = undefined;
      this.bill.rounds++;
    });
    await this.#round;
    return read();
  }

  #page({ limit, consistent }: QueryRequest | ScanRequest, rows: Iterable<Row>): Page {
    const items: Item[] = [];
    let bytes = 0;
    const isFull = (): boolean => items.length === limit || bytes >= PAGE_BYTES;
    for (const row of rows) {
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

  #find(table: string, key: Item): Place {
    const [partitionKey = "", sortKey = ""] = this.keyOf(table).map(({ name }) => textOf(key[name]));
    const chunks = this.#table(table).get(partitionKey) ?? [];
    // The last chunk takes every row that is past the others.
    const chunk = bisect(Math.max(0, chunks.length - 1), (i) => (chunks[i]?.at(-1)?.sortKey ?? "") >= sortKey);
    const rows = chunks[chunk] ?? [];
    const position = bisect(rows.length, (i) => (rows[i] as Row).sortKey >= sortKey);
    const found = rows[position]?.sortKey === sortKey ? rows[position] : undefined;
    return { partitionKey, sortKey, chunks, chunk, position, found };
  }

  #table(name: string): Map<string, Partition> {
    return getOrInsert(this.#tables, name, () => new Map());
  }
}

function writeUnits(...versions: readonly (Row | undefined)[]): number {
  return Math.ceil(Math.max(1, ...versions.map((row) => row?.bytes ?? 0)) / WRITE_UNIT_BYTES);
}

function textOf(value: AttributeValue | undefined): string {
  if (value?.N !== undefined) return encodeNumber(value.N);
  return value?.S ?? (value?.B ? fromBinary(value.B) : "");
}
