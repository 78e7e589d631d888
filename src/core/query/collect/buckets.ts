import type { Field } from "../../definition/config.ts";
import type { TermBlock } from "../../segment/column/terms.ts";
import { bisect } from "../../values/bisect.ts";
import { type Bytes, compareBytes, encodeNumber } from "../../values/bytes.ts";
import { type CalendarUnit, spanAround } from "../../values/calendar-units.ts";
import { holds, type Interval } from "../../values/interval.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { FieldValue } from "../../values/value-type.ts";
import type { FacetRequest } from "../compile/compiled.ts";
import { LIMITS, refuse } from "../limits.ts";
import type { Matches } from "../search.ts";
import { countByBucket, talliesOf, withTerms } from "./tally.ts";

// Counts of a number or date, in ascending order: for each band, each value, or each day, week or month.

/** A day, week or month, with the keys of its terms. */
interface Period extends Interval {
  readonly name: string;
}

/** A block never changes, so its days, weeks and months are worked out once for as long as it is cached. */
const calendars = new WeakMap<TermBlock, Partial<Record<CalendarUnit, Calendar>>>();

/** Only the terms around the bands' bounds are read. */
export async function countBands(
  field: Field,
  bands: FacetRequest["bands"],
  matches: Matches,
): Promise<Map<string, number>> {
  const hasBound = (span: Interval): boolean => bands.some(({ from }) => holds(span, from));
  const tallies = await withTerms(matches, await talliesOf(matches, field), hasBound);
  const counts = countByBucket(matches, tallies, (terms) => {
    const firsts = bands.map(({ from }) => terms.firstCodeFrom(from));
    return (code) => bands[bisect(firsts.length, (i) => (firsts[i] as number) > code) - 1]?.name;
  });
  return new Map(bands.map(({ name }) => [name, counts.get(name) ?? 0]));
}

export async function countDates(field: Field, unit: CalendarUnit, matches: Matches): Promise<Map<string, number>> {
  const order = new BucketOrder(field);
  let calendar: Calendar | undefined;
  let last: Period | undefined;
  const counts = countByBucket(
    matches,
    await withTerms(matches, await talliesOf(matches, field)),
    (terms) => (code) => {
      const block = terms.blockOf(code);
      if (calendar?.block !== block) calendar = calendarOf(block, unit);
      const period = calendar.periodOf(code);
      if (period !== last) order.add(period.name, period.from);
      last = period;
      return period.name;
    },
  );
  return order.sort(counts);
}

function calendarOf(block: TermBlock, unit: CalendarUnit): Calendar {
  const known = getOrInsert(calendars, block, () => ({}));
  known[unit] ??= new Calendar(block, unit);
  return known[unit];
}

/** If there are over `most` values, it gives nothing. Without `most`, too many are refused. */
export async function countValues(
  field: Field,
  matches: Matches,
  most?: number,
): Promise<Map<string, number> | undefined> {
  const limit = most ?? LIMITS.buckets;
  const tooMany = (): undefined => (most === undefined ? refuseBuckets(field) : undefined);
  const tallies = await talliesOf(matches, field);
  // One segment's codes often tell that there are too many, with no term read.
  if (tallies.some(({ byTerm }) => byTerm.reduce((terms, count) => terms + Math.sign(count), 0) > limit))
    return tooMany();
  const named = await withTerms(matches, tallies);
  const values = new Set<FieldValue>();
  const isTooMany = named.some(({ terms, byTerm }) =>
    byTerm.some((count, code) => count > 0 && values.add(terms.termOf(code)).size > limit),
  );
  if (isTooMany) return tooMany();
  const order = new BucketOrder(field);
  return order.sort(
    countByBucket(matches, named, (terms) => (code) => order.add(terms.termOf(code), terms.keyOf(code))),
  );
}

/** Terms are in order, so a period is worked out for one of its terms, and its bounds give all the others. */
class Calendar {
  readonly block: TermBlock;
  readonly #unit: CalendarUnit;
  readonly #known: Period[] = [];
  /** For each term: the number of its period among the known ones, from 1, or else 0. */
  readonly #numbers: Uint32Array;

  constructor(block: TermBlock, unit: CalendarUnit) {
    this.block = block;
    this.#unit = unit;
    this.#numbers = new Uint32Array(block.end - block.first);
  }

  periodOf(code: number): Period {
    const { block } = this;
    if (this.#numbers[code - block.first] === 0) {
      const { firstDay, start, end } = spanAround(
        BigInt(block.termOf(code)),
        this.#unit,
        block.field.timeZone ?? "UTC",
      );
      const period = { name: firstDay, from: encodeNumber(`${start}`), to: encodeNumber(`${end}`) };
      const [from, to] = [period.from, period.to].map((key) => block.firstCodeFrom(key) - block.first);
      this.#numbers.fill(this.#known.push(period), from, to);
    }
    return this.#known[(this.#numbers[code - block.first] as number) - 1] as Period;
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
    return this.#keys.set(name, key).size <= LIMITS.buckets ? name : refuseBuckets(this.#field);
  }

  sort(counts: ReadonlyMap<string, number>): Map<string, number> {
    const keyOf = (name: string): Bytes => this.#keys.get(name) ?? "";
    return new Map([...counts].sort(([a], [b]) => compareBytes(keyOf(a), keyOf(b))));
  }
}

function refuseBuckets({ name }: Field): never {
  return refuse(`The facet of ${name} has over ${LIMITS.buckets} values. Narrow the search, or use bands.`);
}
