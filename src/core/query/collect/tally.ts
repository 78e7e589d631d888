import type { Field } from "../../definition/config.ts";
import type { Column } from "../../segment/column.ts";
import type { Groups, Matches } from "../search.ts";

/** How many matches of one segment have each code of a column. */
export interface Tally {
  readonly column: Column;
  readonly counts: Uint32Array;
}

export function talliesOf({ parts }: Matches, field: Field): Tally[] {
  return parts.map((part) => {
    const column = part.column(field);
    const { codes } = column;
    const { docs } = part;
    const counts = new Uint32Array(column.codeCount);
    for (let place = 0; place < docs.length; place++) (counts[codes[docs[place] as number] as number] as number)++;
    return { column, counts };
  });
}

/** Names the bucket of a term, by its code; undefined if it belongs in none. */
export type BucketOf = (column: Column, termCode: number) => string | undefined;

/** The matches in each bucket. One with several values counts once in each of their buckets. */
export function countByBucket(matches: Matches, field: Field, bucketOf: BucketOf): Map<string, number> {
  if (matches.groups) return groupsByBucket(matches, matches.groups, field, bucketOf);
  const totals = new Map<string, number>();
  for (const { column, counts } of talliesOf(matches, field)) {
    counts.forEach((count, code) => {
      if (count === 0) return;
      for (const bucket of bucketsOf(column, code, bucketOf)) totals.set(bucket, (totals.get(bucket) ?? 0) + count);
    });
  }
  return totals;
}

/** Under `distinct`, a group counts once in each bucket that any of its matches is in. */
function groupsByBucket({ parts }: Matches, groups: Groups, field: Field, bucketOf: BucketOf): Map<string, number> {
  const members = new Map<string, number[]>();
  const membersOf = (bucket: string): number[] =>
    members.get(bucket) ?? (members.set(bucket, []).get(bucket) as number[]);
  for (const [place, { docs, column: columnOf }] of parts.entries()) {
    const [column, groupOf] = [columnOf(field), groups.bySegment[place] as (doc: number) => number];
    const byCode = new Array<number[][] | undefined>(column.codeCount);
    for (let at = 0; at < docs.length; at++) {
      const doc = docs[at] as number;
      const code = column.codes[doc] as number;
      const lists = byCode[code] ?? bucketsOf(column, code, bucketOf).map(membersOf);
      byCode[code] = lists;
      for (const list of lists) list.push(groupOf(doc));
    }
  }
  /** By group: the number of the last bucket in which it was counted, from 1. */
  const countedIn = new Uint32Array(groups.count);
  const totals = new Map<string, number>();
  for (const [bucket, list] of members) {
    const number = totals.size + 1;
    let count = 0;
    for (const group of list) {
      count += Number(countedIn[group] !== number);
      countedIn[group] = number;
    }
    totals.set(bucket, count);
  }
  return totals;
}

function bucketsOf(column: Column, code: number, bucketOf: BucketOf): readonly string[] {
  const buckets = column.termCodesOf(code).flatMap((termCode) => bucketOf(column, termCode) ?? []);
  return buckets.length > 1 ? [...new Set(buckets)] : buckets;
}
