import type { Field } from "../../definition/config.ts";
import { type Codes, NO_VALUE } from "../../segment/column/codes.ts";
import type { ColumnPart } from "../../segment/column/column.ts";
import type { Span, Terms } from "../../segment/column/terms.ts";
import { Planned } from "../../segment/planned.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { Groups, Matches } from "../search.ts";

// In the account's measure: passing over one document or code, and adding to the count of one named bucket.
export const PASS_WORK = 4;
const BUCKET_WORK = 100;

/** How many matches of one segment have each code of a column. Its terms may not have been read. */
export interface Tally extends ColumnPart {
  readonly codes: Codes;
  readonly byCode: Uint32Array;
  /** A match with several values counts under each. */
  readonly byTerm: Uint32Array;
}

export interface NamedTally extends Tally {
  readonly terms: Terms;
}

export function talliesOf({ parts, loader, account }: Matches, field: Field): Promise<Tally[]> {
  const plans = parts(field).map(({ column, docs }) =>
    column.codes(docs).map((codes) => {
      account.work(PASS_WORK * docs.length);
      account.overhead(PASS_WORK * codes.count);
      const byCode = codes.tally(docs);
      for (let code = codes.termCount + 1; code < byCode.length; code++)
        account.work(PASS_WORK * codes.lengthOf(code) * (byCode[code] as number));
      return { column, docs, codes, byCode, byTerm: codes.byTerm(byCode) };
    }),
  );
  return loader.load(Planned.all(plans));
}

/** Reads the terms that the matches have; with `isNeeded`, only those in such spans. */
export function withTerms(
  { loader }: Matches,
  tallies: readonly Tally[],
  isNeeded: (span: Span) => boolean = () => true,
): Promise<NamedTally[]> {
  const plans = tallies.map((tally) =>
    tally.column
      .terms((span) => isNeeded(span) && tally.byTerm.subarray(span.first, span.end).some((count) => count > 0))
      .map((terms) => ({ ...tally, terms })),
  );
  return loader.load(Planned.all(plans));
}

/** For the terms of one segment: names the bucket of each, by its code, or gives undefined if it belongs in none. */
export type Buckets = (terms: Terms) => BucketOf;
type BucketOf = (termCode: number) => string | undefined;

/** The matches in each bucket. One with several values counts once in each of their buckets. */
export function countByBucket(matches: Matches, tallies: readonly NamedTally[], buckets: Buckets): Map<string, number> {
  if (matches.groups) return groupsByBucket(matches, matches.groups, tallies, buckets);
  const totals = new Map<string, number>();
  const add = (bucket: string | undefined, count: number): void => {
    if (bucket === undefined) return;
    matches.account.overhead(BUCKET_WORK);
    totals.set(bucket, (totals.get(bucket) ?? 0) + count);
  };
  for (const { codes, terms, byCode } of tallies) {
    const bucketOf = buckets(terms);
    // Terms are in order, so a bucket's terms are mostly a run, which is added at once.
    let run: { bucket?: string; count: number } = { count: 0 };
    for (let code = 1; code <= codes.termCount; code++) {
      if (byCode[code] === 0) continue;
      const bucket = bucketOf(code);
      if (bucket !== run.bucket) {
        add(run.bucket, run.count);
        run = { bucket, count: 0 };
      }
      run.count += byCode[code] as number;
    }
    add(run.bucket, run.count);
    for (let code = codes.termCount + 1; code < byCode.length; code++) {
      if (byCode[code] !== 0)
        for (const bucket of bucketsOf(codes, code, bucketOf)) add(bucket, byCode[code] as number);
    }
  }
  return totals;
}

/** Under `distinct`, a group counts once in each bucket that any of its matches is in. */
function groupsByBucket(
  { account }: Matches,
  groups: Groups,
  tallies: readonly NamedTally[],
  buckets: Buckets,
): Map<string, number> {
  const members = new Map<string, number[]>();
  const membersOf = (bucket: string): number[] => {
    if (!members.has(bucket)) account.work(2 * BUCKET_WORK);
    return getOrInsert(members, bucket, () => []);
  };
  for (const [segment, { docs, codes, terms, byCode }] of tallies.entries()) {
    const [bucketOf, groupOf] = [buckets(terms), groups.bySegment[segment] as (doc: number) => number];
    account.work(4 * PASS_WORK * byCode.reduce((values, count, code) => values + count * codes.lengthOf(code), 0));
    const byList = new Array<number[][] | undefined>(codes.count - codes.termCount);
    for (let at = 0; at < docs.length; at++) {
      const doc = docs[at] as number;
      const code = codes.of(doc);
      if (code > codes.termCount) {
        const lists = byList[code - codes.termCount] ?? bucketsOf(codes, code, bucketOf).map(membersOf);
        byList[code - codes.termCount] = lists;
        for (const list of lists) list.push(groupOf(doc));
        continue;
      }
      const bucket = code === NO_VALUE ? undefined : bucketOf(code);
      if (bucket !== undefined) membersOf(bucket).push(groupOf(doc));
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

/** Each once. The terms are in order, so those of one bucket come together. */
function bucketsOf(codes: Codes, code: number, bucketOf: BucketOf): readonly string[] {
  const buckets = codes.termCodesOf(code).map(bucketOf);
  return buckets.filter((bucket, i): bucket is string => bucket !== undefined && bucket !== buckets[i - 1]);
}
