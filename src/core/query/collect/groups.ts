import type { Field } from "../../definition/config.ts";
import { type Values, valuesOf } from "../../segment/column/values.ts";
import { sum } from "../../store/units.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { Stats } from "../answer.ts";
import type { Matches } from "../search.ts";
import { StatsSum } from "./stats.ts";
import { PASS_WORK, talliesOf } from "./tally.ts";

// What `count?by=` gives beside each value's count.

// In the account's measure: adding one number to one group, and writing out the stats of one group.
const NUMBER_WORK = 40;
const STATS_WORK = 4000;

/** The matches that are in no group, because their value is missing or unusable. */
export async function countMissing(by: Field, matches: Matches): Promise<number> {
  const tallies = await talliesOf(matches, by);
  const { groups, account } = matches;
  const byCodes = tallies.map(({ codes, byCode }) => byCode.map((count, code) => (codes.hasTerm(code) ? 0 : count)));
  if (!groups) return sum(byCodes.map((counts) => counts.reduce((a, b) => a + b, 0)));
  const isCounted = new Uint8Array(groups.count);
  for (const [segment, { docs, codes }] of tallies.entries()) {
    const groupOf = groups.bySegment[segment] as (doc: number) => number;
    account.work(PASS_WORK * docs.length);
    for (const doc of docs) if (!codes.hasTerm(codes.of(doc))) isCounted[groupOf(doc)] = 1;
  }
  return isCounted.reduce((a, b) => a + b, 0);
}

/** For each of these values of `by`, the stats of each field. An item counts under each of its values. */
export async function statsByGroup(
  by: Field,
  names: readonly string[],
  fields: readonly Field[],
  matches: Matches,
): Promise<Record<string, Record<string, Stats>>> {
  const { loader, account, exact } = matches;
  account.work(STATS_WORK * names.length * fields.length);
  const keywords = await valuesOf(loader, matches.parts(by));
  const byField: [string, Map<string, StatsSum>][] = [];
  for (const field of fields) {
    const sums = new Map(names.map((name) => [name, new StatsSum()]));
    const numbers = await valuesOf(loader, matches.parts(field));
    for (const [segment, each] of keywords.entries()) addSegment(each, numbers[segment] as Values, sums, matches);
    byField.push([field.name, sums]);
  }
  const statsOf = (name: string): Record<string, Stats> =>
    Object.fromEntries(byField.map(([field, sums]) => [field, (sums.get(name) as StatsSum).stats(exact)]));
  return Object.fromEntries(names.map((name) => [name, statsOf(name)]));
}

function addSegment(
  keywords: Values,
  numbers: Values,
  sums: ReadonlyMap<string, StatsSum>,
  { account }: Matches,
): void {
  const { docs } = keywords;
  const lengthIn = ({ codes }: Values, doc: number): number => codes.lengthOf(codes.of(doc));
  account.work(
    NUMBER_WORK * docs.reduce((pairs, doc) => pairs + lengthIn(keywords, doc) * (1 + lengthIn(numbers, doc)), 0),
  );

  const members = new Map<number, number[]>();
  for (const doc of docs) {
    for (const code of keywords.codes.termCodesOf(keywords.codes.of(doc)))
      getOrInsert(members, code, () => []).push(doc);
  }
  for (const [code, own] of members) sums.get(keywords.terms.termOf(code))?.addDocuments(numbers, own);
}
