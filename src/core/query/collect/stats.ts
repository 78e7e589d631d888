import type { Field } from "../../definition/config.ts";
import type { Stats } from "../answer.ts";
import type { Matches } from "../search.ts";
import { DecimalSum } from "./sum.ts";
import { extremesOf, termTalliesOf } from "./tally.ts";

/** Of the usable values that the matching items have in a number field. */
export function statsOf(field: Field, matches: Matches): Stats {
  const tallies = termTalliesOf(matches, field);
  const total = new DecimalSum();
  for (const { column, counts } of tallies) total.add(column, counts);
  const [min, max] = extremesOf(tallies);
  return { count: total.count, min, max, sum: total.sum, avg: total.average, exact: matches.exact };
}
