import { MemoryTables } from "../../src/cli/estimate/memory-tables.ts";
import { SakuinError } from "../../src/core/errors.ts";
import { fromBinary } from "../../src/core/values/bytes.ts";

export const WRITES = ["transact", "put", "remove", "putIf", "removeIf"];

function refuse(reason) {
  throw new SakuinError("store.rejected", reason);
}

function project(row, attributes) {
  if (!attributes) return row;
  const projected = {};
  for (const name in row) if (attributes.includes(name)) projected[name] = row[name];
  return projected;
}

/**
 * The product's tables in memory, as a `Store` that is as strict as DynamoDB: it refuses bad requests, and gives no
 * attribute that was not asked for. store-contract.test.ts holds it to DynamoDB Local.
 */
export class MemoryStore extends MemoryTables {
  #keys;

  constructor() {
    const keys = new Map();
    super(keys);
    this.#keys = keys;
  }

  createTable(name, key) {
    this.#keys.set(name, key);
  }

  /** A row's key as one string. */
  addressOf(table, row) {
    let address = "";
    for (const { name } of this.#keyOf(table)) {
      const { S, N, B } = row[name];
      const text = S ?? N ?? fromBinary(B);
      address += `${text.length}:${text}`;
    }
    return address;
  }

  async describe(table) {
    this.#keyOf(table);
    return { ...(await this.store.describe(table)), streamArn: `arn:aws:dynamodb:local:0:table/${table}/stream/1` };
  }

  async get(request) {
    this.#checkKeys(request.table, request.keys, 100);
    const { items } = super.get(request);
    return { items: items.reverse().map((row) => project(row, request.attributes)), unprocessed: [] };
  }

  async query(request) {
    const { from, to } = request.between ?? {};
    const isReversed = from?.B ? Buffer.compare(from.B, to.B) > 0 : from?.N ? +from.N > +to.N : from?.S > to?.S;
    if (isReversed) refuse("The bounds are the wrong way round.");
    return this.#checkedPage(request, super.query(request));
  }

  /** Only two scan segments ever hold rows, so that even a tiny table has pages of several. */
  async scan(request) {
    return this.#checkedPage(request, super.scan({ ...request, segments: Math.min(2, request.segments) }));
  }

  async transact(table, writes) {
    const keys = writes.map((write) => write.row ?? write.key);
    this.#checkKeys(table, keys, 100);
    return this.store.transact(table, writes);
  }

  async put(table, items) {
    this.#checkKeys(table, items, 25);
    return this.store.put(table, items);
  }

  async remove(table, keys) {
    this.#checkKeys(table, keys, 25);
    return this.store.remove(table, keys);
  }

  putIf(table, row, guard) {
    return this.transact(table, [{ kind: "put", row, guard }]);
  }

  removeIf(table, key, guard) {
    return this.transact(table, [{ kind: "delete", key, guard }]);
  }

  #keyOf(table) {
    if (!this.#keys.has(table)) throw new SakuinError("store.no-table", `Table ${table}: there is no such table`);
    return this.#keys.get(table);
  }

  #checkKeys(table, keys, most) {
    if (keys.length < 1 || keys.length > most) refuse(`A request takes from 1 to ${most} keys.`);
    const addresses = keys.map((key) => this.addressOf(table, key));
    if (keys.length > 1 && new Set(addresses).size < keys.length) refuse("A request names a key twice.");
  }

  #checkedPage({ table, limit, attributes }, { items, next }) {
    const keyNames = this.#keyOf(table).map(({ name }) => name);
    if (limit < 1) refuse("A limit must be at least 1.");
    return { items: items.map((row) => project(row, attributes)), next: next && project(next, keyNames) };
  }
}
