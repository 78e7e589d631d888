import type { Field } from "../../definition/config.ts";
import type { Column } from "../../segment/column.ts";
import type { Matches } from "../search.ts";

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
  const totals = new Map<string, number>();
  for (const { column, counts } of talliesOf(matches, field)) {
    counts.forEach((count, code) => {
      if (count === 0) return;
      for (const bucket of bucketsOf(column, code, bucketOf)) totals.set(bucket, (totals.get(bucket) ?? 0) + count);
    });
  }
  return totals;
}

function bucketsOf(column: Column, code: number, bucketOf: BucketOf): readonly string[] {
  const buckets = column.termCodesOf(code).flatMap((termCode) => bucketOf(column, termCode) ?? []);
  return buckets.length > 1 ? [...new Set(buckets)] : buckets;
}
