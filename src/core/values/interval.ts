import { type Bytes, compareBytes, TOP } from "./bytes.ts";

/** The keys between two bounds. A bound lies between keys and never is one, so it needs no "inclusive" flag. */
export interface Interval {
  readonly from: Bytes;
  readonly to: Bytes;
}

export const EVERYTHING: Interval = { from: "", to: TOP };

export function startingWith(prefix: Bytes): Interval {
  return { from: prefix, to: prefix + TOP };
}

export function under(prefix: Bytes, { from, to }: Interval): Interval {
  return { from: prefix + from, to: prefix + to };
}

export function holds({ from, to }: Interval, key: Bytes): boolean {
  return from <= key && key < to;
}

/** The same keys, as ascending intervals that do not touch. */
export function unite(intervals: readonly Interval[]): Interval[] {
  const united: Interval[] = [];
  for (const next of intervals.toSorted((a, b) => compareBytes(a.from, b.from))) {
    if (next.from >= next.to) continue;
    const last = united.at(-1);
    if (!last || next.from > last.to) united.push(next);
    else if (next.to > last.to) united[united.length - 1] = { from: last.from, to: next.to };
  }
  return united;
}

export function intersect(left: readonly Interval[], right: readonly Interval[]): Interval[] {
  return unite(left.flatMap((a) => right.map((b) => overlap(a, b))));
}

function overlap(a: Interval, b: Interval): Interval {
  return { from: (a.from > b.from ? a : b).from, to: (a.to < b.to ? a : b).to };
}

/** All other keys. Takes ascending intervals that do not touch. */
export function complement(intervals: readonly Interval[]): Interval[] {
  const gaps = [...intervals, { from: TOP }].map(({ from }, i) => ({ from: intervals[i - 1]?.to ?? "", to: from }));
  return gaps.filter(({ from, to }) => from < to);
}

export function overlaps(a: Interval, b: Interval): boolean {
  return a.from < b.to && b.from < a.to;
}
