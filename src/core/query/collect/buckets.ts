import type { Field } from "../../definition/config.ts";
import type { Column } from "../../segment/column.ts";
import { type Bytes, compareBytes, encodeNumber, TOP } from "../../values/bytes.ts";
import { type CalendarUnit, spanAround } from "../../values/calendar-units.ts";
import type { FacetRequest } from "../compile/compiled.ts";
import { LIMITS, refuse } from "../limits.ts";
import type { Matches } from "../search.ts";
import { countByBucket } from "./tally.ts";

// Counts of a number or date, in ascending order: for each band, each value, or each day, week or month.

/** The terms whose keys are from `from` to just below `to`. Those in a bucket without a name are not counted. */
interface Bucket {
  readonly name?: string;
  readonly from: Bytes;
  readonly to: Bytes;
}

/** A column never changes, so its days, weeks and months are worked out once for as long as it is cached. */
const calendars = new WeakMap<Column, Partial<Record<CalendarUnit, ColumnBuckets>>>();

export function countBands(field: Field, bands: FacetRequest["bands"], matches: Matches): Map<string, number> {
  const bandAround = (key: Bytes): Bucket => {
    const place = bands.findLastIndex(({ from }) => from <= key);
    return { name: bands[place]?.name, from: bands[place]?.from ?? "", to: bands[place + 1]?.from ?? TOP };
  };
  const counts = countRanges(
    field,
    matches,
    (column) => new ColumnBuckets(column, (code) => bandAround(column.keyOf(code))),
  );
  return new Map(bands.map(({ name }) => [name, counts.get(name) ?? 0]));
}

export function countDates(field: Field, unit: CalendarUnit, matches: Matches): Map<string, number> {
  return countRanges(field, matches, (column) => {
    const known = calendars.get(column) ?? {};
    calendars.set(column, known);
    known[unit] ??= calendarOf(column, unit);
    return known[unit];
  });
}

function calendarOf(column: Column, unit: CalendarUnit): ColumnBuckets {
  return new ColumnBuckets(column, (code) => {
    const { firstDay, start, end } = spanAround(BigInt(column.termOf(code)), unit, column.field.timeZone ?? "UTC");
    return { name: firstDay, from: encodeNumber(`${start}`), to: encodeNumber(`${end}`) };
  });
}

export function countValues(field: Field, matches: Matches): Map<string, number> {
  const order = new BucketOrder(field);
  return order.sort(
    countByBucket(matches, field, (column, code) => order.add(column.termOf(code), column.keyOf(code))),
  );
}

function countRanges(
  field: Field,
  matches: Matches,
  bucketsOf: (column: Column) => ColumnBuckets,
): Map<string, number> {
  const order = new BucketOrder(field);
  let buckets: ColumnBuckets | undefined;
  let last: Bucket | undefined;
  const counts = countByBucket(matches, field, (column, code) => {
    if (buckets?.column !== column) buckets = bucketsOf(column);
    const bucket = buckets.of(code);
    if (bucket !== last && bucket.name !== undefined) order.add(bucket.name, bucket.from);
    last = bucket;
    return bucket.name;
  });
  return order.sort(counts);
}

/** Terms are in order, so a bucket is worked out for one of its terms, and its bounds give all the others. */
class ColumnBuckets {
  readonly column: Column;
  readonly #around: (termCode: number) => Bucket;
  readonly #known: Bucket[] = [];
  /** By term code: its bucket's place among the known ones, from 1, or else 0. */
  readonly #places: Uint32Array;

  constructor(column: Column, around: (termCode: number) => Bucket) {
    this.column = column;
    this.#around = around;
    this.#places = new Uint32Array(column.terms.length + 1);
  }

  of(termCode: number): Bucket {
    if (this.#places[termCode] === 0) {
      const bucket = this.#around(termCode);
      this.#places.fill(
        this.#known.push(bucket),
        this.column.firstCodeFrom(bucket.from),
        this.column.firstCodeFrom(bucket.to),
      );
    }
    return this.#known[(this.#places[termCode] as number) - 1] as Bucket;
  }
}

/** The buckets seen so far. Too many are refused as soon as they show, before the rest are worked out. */
class BucketOrder {
  readonly #field: Field;
  readonly #keys = new Map<string, Bytes>();

  constructor(field: Field) {
    this.#field = field;
  }

  add(name: string, key: Bytes): string {
    if (this.#keys.set(name, key).size <= LIMITS.buckets) return name;
    return refuse(
      `The facet of ${this.#field.name} has over ${LIMITS.buckets} values. Narrow the search, or use bands.`,
    );
  }

  sort(counts: ReadonlyMap<string, number>): Map<string, number> {
    const keyOf = (name: string): Bytes => this.#keys.get(name) ?? "";
    return new Map([...counts].sort(([a], [b]) => compareBytes(keyOf(a), keyOf(b))));
  }
}
