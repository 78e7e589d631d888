import { SakuinError } from "../../src/core/errors.ts";

export const WRITES = ["transact", "put", "remove", "removeIf"];

const newest = (versions) => versions.at(-1).row;

/** Compares with `<` as DynamoDB orders key values. */
function rank(value) {
  if (value === undefined) return "";
  if (value.N !== undefined) return Number(value.N);
  if (value.S !== undefined && Buffer.byteLength(value.S) === value.S.length) return value.S;
  return (Buffer.isBuffer(value.B) ? value.B : Buffer.from(value.S ?? value.B)).toString("latin1");
}

const byRank = ([a], [b]) => (a < b ? -1 : 1);

function refuse(reason) {
  throw new SakuinError("store.rejected", reason);
}

function project(row, attributes) {
  return attributes ? Object.fromEntries(Object.entries(row).filter(([name]) => attributes.includes(name))) : row;
}

/**
 * `Store` in memory, held to DynamoDB Local by store-contract.test.ts. It remembers every version of a row, and a read
 * may be given a function that chooses among them.
 */
export class MemoryStore {
  #tables = new Map();
  #now;

  constructor(now = () => 0) {
    this.#now = now;
  }

  createTable(name, key) {
    if (!this.#tables.has(name)) this.#tables.set(name, { key, partitions: new Map() });
  }

  /** A row as it stands, for those who only watch. */
  current(table, key) {
    return newest(this.#versionsOfAll(table, [key], 1)[0]);
  }

  async describe(table) {
    const streamArn = `arn:aws:dynamodb:local:0:table/${table}/stream/1`;
    return { key: this.#table(table).key, streamArn, items: 0, bytes: 0 };
  }

  async get({ table, keys, attributes }, choose = newest) {
    const rows = this.#versionsOfAll(table, keys, 100).flatMap((versions) => choose(versions) ?? []);
    return { items: rows.reverse().map((row) => project(row, attributes)), unprocessed: [] };
  }

  async query(request, choose = newest) {
    const { table, partition, between, descending, after } = request;
    const [from, to] = between ? [rank(between.from), rank(between.to)] : [];
    if (from > to) refuse("The bounds are the wrong way round.");
    const start = after && this.#ranks(table, after)[1];
    const slots = [...(this.#table(table).partitions.get(rank(partition.value)) ?? [])]
      .filter(([sort]) => !between || (sort >= from && sort <= to))
      .filter(([sort]) => !after || (descending ? sort < start : sort > start))
      .sort(byRank);
    return this.#page(request, descending ? slots.reverse() : slots, choose);
  }

  /** Only two segments ever hold rows, so that even a tiny table has pages of several. */
  async scan(request, choose = newest) {
    const { table, segment, segments, after } = request;
    const [lastPartition, lastSort] = after ? this.#ranks(table, after) : [];
    const slots = [...this.#table(table).partitions]
      .filter(([partition]) => `${partition}`.charCodeAt(0) % Math.min(2, segments) === segment)
      .filter(([partition]) => !after || partition >= lastPartition)
      .sort(byRank)
      .flatMap(([partition, rows]) =>
        [...rows].filter(([sort]) => partition !== lastPartition || sort > lastSort).sort(byRank),
      );
    return this.#page(request, slots, choose);
  }

  async transact(table, writes) {
    const keys = writes.map((write) => write.row ?? write.key);
    const slots = this.#versionsOfAll(table, keys, 100);
    if (writes.some(({ guard }, place) => guard && guard.revision?.S !== newest(slots[place])?.r?.S)) {
      throw new SakuinError("store.condition", "The conditional request failed.");
    }
    for (const [place, { kind, row }] of writes.entries()) {
      if (kind !== "check") slots[place].push({ at: this.#now(), row });
    }
  }

  async put(table, items) {
    for (const [place, versions] of this.#versionsOfAll(table, items, 25).entries()) {
      versions.push({ at: this.#now(), row: items[place] });
    }
    return { unprocessed: [] };
  }

  async remove(table, keys) {
    for (const versions of this.#versionsOfAll(table, keys, 25)) versions.push({ at: this.#now() });
    return { unprocessed: [] };
  }

  removeIf(table, key, guard) {
    return this.transact(table, [{ kind: "delete", key, guard }]);
  }

  #table(name) {
    if (!this.#tables.has(name)) throw new SakuinError("store.no-table", `Table ${name}: there is no such table`);
    return this.#tables.get(name);
  }

  #ranks(table, row) {
    const [partition, sort] = this.#table(table).key;
    return [rank(row[partition.name]), rank(sort && row[sort.name])];
  }

  #versionsOfAll(table, keys, most) {
    const { partitions } = this.#table(table);
    const slots = keys.map((key) => {
      const [partition, sort] = this.#ranks(table, key);
      const rows = partitions.get(partition) ?? partitions.set(partition, new Map()).get(partition);
      return rows.get(sort) ?? rows.set(sort, [{ at: Number.NEGATIVE_INFINITY }]).get(sort);
    });
    if (keys.length < 1 || keys.length > most) refuse(`A request takes from 1 to ${most} keys.`);
    if (new Set(slots).size < slots.length) refuse("A request names a key twice.");
    return slots;
  }

  #page({ table, limit, attributes }, slots, choose) {
    if (limit < 1) refuse("A limit must be at least 1.");
    const rows = slots.flatMap(([, versions]) => choose(versions) ?? []).slice(0, limit);
    const keyNames = this.#table(table).key.map(({ name }) => name);
    const next = rows.length === limit ? project(rows.at(-1), keyNames) : undefined;
    return { items: rows.map((row) => project(row, attributes)), next };
  }
}
