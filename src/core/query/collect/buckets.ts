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

export function countBands(field: Field, bands: FacetRequest["bands"], matches: Matches): Map<string, number> {
  const counts = countRanges(field, matches, (column, code) => {
    const place = bands.findLastIndex(({ from }) => from <= column.keyOf(code));
    return { name: bands[place]?.name, from: bands[place]?.from ?? "", to: bands[place + 1]?.from ?? TOP };
  });
  return new Map(bands.map(({ name }) => [name, counts.get(name) ?? 0]));
}

export function countDates(field: Field, unit: CalendarUnit, matches: Matches): Map<string, number> {
  return countRanges(field, matches, (column, code) => {
    const { firstDay, start, end } = spanAround(BigInt(column.termOf(code)), unit, field.timeZone ?? "UTC");
    return { name: firstDay, from: encodeNumber(`${start}`), to: encodeNumber(`${end}`) };
  });
}

export function countValues(field: Field, matches: Matches): Map<string, number> {
  const order = new BucketOrder(field);
  return order.sort(
    countByBucket(matches, field, (column, code) => order.add(column.termOf(code), column.keyOf(code))),
  );
}

/** Terms are in order, so a bucket is worked out for one of its terms, and its bounds give all the others. */
function countRanges(
  field: Field,
  matches: Matches,
  bucketAround: (column: Column, termCode: number) => Bucket,
): Map<string, number> {
  const order = new BucketOrder(field);
  const names: (string | undefined)[] = [];
  /** By term code: its bucket's place in `names`, from 1, or 0 if that is not known yet. */
  let places = new Uint32Array();
  let current: Column | undefined;
  const counts = countByBucket(matches, field, (column, code) => {
    if (column !== current) [current, places] = [column, new Uint32Array(column.terms.length + 1)];
    if (places[code] === 0) {
      const { name, from, to } = bucketAround(column, code);
      places.fill(names.push(name && order.add(name, from)), column.firstCodeFrom(from), column.firstCodeFrom(to));
    }
    return names[(places[code] as number) - 1];
  });
  return order.sort(counts);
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
