import type { Field } from "../../definition/config.ts";
import { extremesOf } from "../../segment/column/order.ts";
import type { Values } from "../../segment/column/values.ts";
import { sum } from "../../store/units.ts";
import { compareBytes, encodeNumber } from "../../values/bytes.ts";
import type { FieldValue } from "../../values/value-type.ts";
import type { Stats } from "../answer.ts";
import type { Matches } from "../search.ts";
import { DecimalSum } from "./sum.ts";
import { PASS_WORK, talliesOf, withTerms } from "./tally.ts";

/** By field; undefined if there is none. */
export async function statsOfEach(
  fields: readonly Field[],
  matches: Matches,
): Promise<Record<string, Stats> | undefined> {
  const entries: [string, Stats][] = [];
  for (const field of fields) entries.push([field.name, await statsOf(field, matches)]);
  return fields.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Of the usable values that the matching items have in a number field. */
async function statsOf(field: Field, matches: Matches): Promise<Stats> {
  const total = new DecimalSum();
  for (const { terms, byTerm } of await withTerms(matches, await talliesOf(matches, field))) {
    for (const block of terms.blocks) {
      for (let code = block.first; code < block.end; code++)
        if (byTerm[code] !== 0) total.add(block, code, byTerm[code] as number);
    }
  }
  const [min, max] = await rangeOf(field, matches);
  return { ...total.totals, min, max, exact: matches.exact };
}

/** The least and the greatest value of the matches, if any has one. */
export function rangeOf(field: Field, matches: Matches): Promise<[FieldValue?, FieldValue?]> {
  const parts = matches.parts(field);
  matches.account.work(PASS_WORK * sum(parts.map(({ docs }) => docs.length)));
  return extremesOf(matches.loader, parts);
}

/** Stats that are put together from parts: a group's documents in each segment, or the pages of a count. */
export class StatsSum {
  readonly #total = new DecimalSum();
  /** The least and the greatest value of each part. */
  readonly #ends: FieldValue[] = [];

  addDocuments({ codes, terms }: Values, docs: readonly number[]): void {
    for (const doc of docs)
      for (const code of codes.termCodesOf(codes.of(doc))) this.#total.add(terms.blockOf(code), code);
    this.#ends.push(...codes.extremes(Uint32Array.from(docs)).map((code) => terms.termOf(code)));
  }

  addStats({ count, min, max, sum: partSum }: Stats): void {
    this.#total.addSum(partSum, count);
    if (min !== undefined && max !== undefined) this.#ends.push(min, max);
  }

  stats(exact: boolean): Stats {
    const ends = this.#ends
      .map((value) => ({ value, key: encodeNumber(value) }))
      .sort((a, b) => compareBytes(a.key, b.key));
    return { ...this.#total.totals, min: ends[0]?.value, max: ends.at(-1)?.value, exact };
  }
}
