import type { SourceConfig } from "../../core/definition/config.ts";
import { quote, refuseInput as refuse } from "../../core/errors.ts";
import { keyIn } from "../../core/format/item-id.ts";
import { fingerprint, type Item, itemToJson, valueAt } from "../../core/values/attribute.ts";
import { counted } from "../terminal.ts";
import { KeyTable } from "./key-table.ts";
import { type LocatedItem, MAX_MISTAKES } from "./read-items.ts";

const MAX_NAMES = 5;
const CHANGED = "The file has changed since it was checked.";

/** Which row is written, of those that share a key and differ. */
export type Keep = "first" | "last";

/** Chooses one row for each key while a file is checked, and picks out those rows when it is read again. */
export class Duplicates {
  readonly #source: SourceConfig;
  readonly #keep: Keep | undefined;
  readonly #table = new KeyTable();
  /** The numbers of the first few pairs of rows that share a key and differ. */
  readonly #pairs: [earlier: number, later: number][] = [];
  #rows = 0;
  #conflicts = 0;

  constructor(source: SourceConfig, keep: Keep | undefined) {
    this.#source = source;
    this.#keep = keep;
  }

  /** How many different keys there have been. */
  get items(): number {
    return this.#table.size;
  }

  /** Takes the next row of the file. */
  add(item: Item): void {
    const row = ++this.#rows;
    const earlier = this.#table.add(keyOf(item, this.#source), fingerprint(item), row, this.#keep === "last");
    if (earlier && !earlier.same && ++this.#conflicts <= MAX_MISTAKES) this.#pairs.push([earlier.row, row]);
  }

  /** Refuses different rows with one key, unless told which to keep. It reads them again, having only their hashes. */
  async check(read: () => AsyncIterable<LocatedItem>): Promise<void> {
    if (this.#keep || this.#conflicts === 0) return;
    const wanted = new Set(this.#pairs.flat());
    const found = new Map<number, LocatedItem>();
    let row = 0;
    for await (const located of read()) {
      if (wanted.has(++row)) found.set(row, located);
      if (found.size === wanted.size) break;
    }
    const rowAt = (number: number): LocatedItem => found.get(number) ?? refuse(CHANGED);
    refuse(
      [
        ...this.#pairs.map(([earlier, later]) => describe(rowAt(earlier), rowAt(later), this.#source)),
        `${counted(this.#conflicts, "row")} would overwrite a different row with the same key. The key of ${this.#source.name} may need another column.`,
        "To keep one row for each key and drop the others, give --duplicates first or --duplicates last.",
      ].join("\n"),
    );
  }

  /** The one item of each key. */
  async *kept(rows: AsyncIterable<LocatedItem>): AsyncGenerator<Item> {
    let row = 0;
    let count = 0;
    for await (const { item } of rows) {
      const entry = this.#table.get(keyOf(item, this.#source), fingerprint(item)) ?? refuse(CHANGED);
      if (entry.row !== ++row) continue;
      if (!entry.same) refuse(CHANGED);
      count++;
      yield item;
    }
    if (row !== this.#rows || count !== this.items) refuse(CHANGED);
  }
}

/** Equal exactly when DynamoDB holds two keys of a table equal: 1 and 1.0 are one number. */
export function keyOf(item: Item, { key }: SourceConfig): string {
  return itemToJson(keyIn(item, key));
}

function describe(earlier: LocatedItem, later: LocatedItem, source: SourceConfig): string {
  const written = ({ item }: LocatedItem, name: string): string | undefined => {
    const value = valueAt(item, [name]);
    return value && fingerprint({ value });
  };
  const names = [...new Set([...Object.keys(earlier.item), ...Object.keys(later.item)])].filter(
    (name) => written(earlier, name) !== written(later, name),
  );
  const listed = names.slice(0, MAX_NAMES).map(quote).join(", ") + (names.length > MAX_NAMES ? " and more" : "");
  const other = earlier.file === later.file ? earlier.location : `${earlier.location} of ${earlier.file}`;
  return `${later.file}: ${later.location}: the key ${keyOf(later.item, source)} is also on ${other}, and the rows differ in ${listed}.`;
}
