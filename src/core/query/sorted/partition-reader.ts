import type { Lease } from "../../catalog/lease.ts";
import { ID_BYTES, type ItemId } from "../../format/item-id.ts";
import { retry } from "../../store/retry.ts";
import { rowsIn, sortKeyOf } from "../../store/row-key.ts";
import { itemBytes } from "../../values/attribute.ts";
import type { Bytes } from "../../values/bytes.ts";
import { type Interval, under } from "../../values/interval.ts";
import { READ_RETRIES } from "../account.ts";
import { comparePositions, type Range } from "./range.ts";
import { type View, viewOfEntry } from "./view.ts";

export interface Source {
  readonly lease: Lease;
  readonly consistent: boolean;
}

export interface Entry {
  readonly id: ItemId;
  readonly position: Bytes;
  readonly view: View;
}

/** An interval in reading order. */
interface Stretch {
  start: Bytes;
  readonly end: Bytes;
}

/** Reads one prefix of one partition of a range, a page at a time. */
export class PartitionReader {
  /** Entries that are read, but wait for slower partitions. */
  readonly buffer: Entry[] = [];
  readonly #source: Source;
  readonly #range: Range;
  readonly #partition: string;
  readonly #prefix: Bytes;
  readonly #stretches: Stretch[];

  constructor(source: Source, range: Range, partition: string, prefix: Bytes, after: Bytes | undefined) {
    this.#source = source;
    this.#range = range;
    this.#partition = partition;
    this.#prefix = prefix;
    const later = (position: Bytes): boolean => after === undefined || comparePositions(range, position, after) > 0;
    const stretchOf = ({ from, to }: Interval): Stretch =>
      range.descending ? { start: to, end: from } : { start: from, end: to };
    this.#stretches = range.intervals
      .map(stretchOf)
      .filter(({ end }) => later(end))
      .map(({ start, end }) => ({ start: later(start) || after === undefined ? start : after, end }))
      .sort((a, b) => comparePositions(range, a.start, b.start));
  }

  /** Every entry up to this position has been read. Undefined once all have. */
  get reached(): Bytes | undefined {
    return this.#stretches[0]?.start;
  }

  /** One request. Gives the new entries, and the number and total size of the rows that it read. */
  async read(rows: number): Promise<{ entries: Entry[]; rows: number; bytes: number }> {
    const [stretch] = this.#stretches;
    if (!stretch) return { entries: [], rows: 0, bytes: 0 };
    const { runtime, generation } = this.#source.lease;
    const { descending } = this.#range;
    const { start, end } = stretch;
    const keys = under(this.#prefix, descending ? { from: end, to: start } : { from: start, to: end });

    // Moving the bound, not passing a start key, lets any position resume any partition. The row at the bound comes again.
    const request = {
      ...rowsIn(generation.definition.indexTable, this.#partition, keys),
      descending,
      limit: Math.max(2, rows),
      consistent: this.#source.consistent,
    };
    const page = await retry(runtime, () => runtime.store.query(request), READ_RETRIES);

    const entries: Entry[] = [];
    let bytes = 0;
    for (const row of page.items) {
      bytes += itemBytes(row);
      const position = sortKeyOf(row).slice(this.#prefix.length);
      if (position === start) continue;
      const view = viewOfEntry(generation, row);
      entries.push({ id: position.slice(-ID_BYTES), position, view });
    }
    this.buffer.push(...entries);
    if (page.next) stretch.start = sortKeyOf(page.next).slice(this.#prefix.length);
    else this.#stretches.shift();
    return { entries, rows: page.items.length, bytes };
  }
}
