import type { Field } from "../../definition/config.ts";
import type { AttributeValue } from "../../values/attribute.ts";
import { compareBytes } from "../../values/bytes.ts";
import type { Term } from "../../values/value-type.ts";
import type { Facet, Total } from "../answer.ts";
import type { CompiledQuery, FacetRequest } from "../compile/compiled.ts";
import type { Filter } from "../compile/filter.ts";
import type { Matches, Search } from "../search.ts";
import { countByBucket, talliesOf } from "./tally.ts";

/**
 * A facet leaves out its own field's conditions, unless they say what the caller may see. Those that leave out none
 * share the matches of the total.
 */
export async function countAll(
  search: Search,
  { filters, facets, total }: CompiledQuery,
): Promise<{ total?: Total; facets?: Record<string, Facet> }> {
  const keptBy = ({ field }: FacetRequest): Filter[] =>
    filters.filter((filter) => filter.field !== field || filter.isVisibility);
  const shared = facets.filter((facet) => keptBy(facet).length === filters.length);
  const needs = shared.map(({ field }) => field);
  const all = total || shared.length > 0 ? await search.matches(filters, needs) : undefined;
  const counted: [string, Facet][] = [];
  for (const facet of facets) {
    const matches = (shared.includes(facet) && all) || (await search.matches(keptBy(facet), [facet.field]));
    counted.push([facet.field.name, { ...facetOf(facet, matches), exact: matches.exact }]);
  }
  return {
    total: total && all ? { count: all.count, exact: all.exact } : undefined,
    facets: facets.length > 0 ? Object.fromEntries(counted) : undefined,
  };
}

/** Each value's count, the commonest first. An item counts once under each of its values. */
export function groupsOf(field: Field, matches: Matches): Map<string, number> {
  const counts = countByBucket(matches, field, (column, code) => column.termOf(code));
  return new Map([...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareBytes(a, b)));
}

function facetOf({ field, bands }: FacetRequest, matches: Matches): Omit<Facet, "exact"> {
  if (field.type === "keyword") return { values: groupsOf(field, matches) };
  const [min, max] = extremesOf(field, matches);
  const range = { min: shown(field, min), max: shown(field, max) };
  if (bands.length === 0) return range;
  const counts = countByBucket(
    matches,
    field,
    (column, code) => bands.findLast(({ from }) => from <= column.keyOf(code))?.name,
  );
  return { ...range, values: new Map(bands.map(({ name }) => [name, counts.get(name) ?? 0])) };
}

/** The least and the greatest value, if any match has one. */
function extremesOf(field: Field, matches: Matches): [Term?, Term?] {
  const ends = talliesOf(matches, field).flatMap(({ column, counts }) => {
    // Terms are in order, so the codes of single terms need no look but at their two ends.
    const singles = counts.subarray(0, column.terms.length + 1);
    const isUsed = (count: number, code: number): boolean => count > 0 && code > 0;
    let [least, greatest] = [singles.findIndex(isUsed), singles.findLastIndex(isUsed)];
    for (let code = singles.length; code < counts.length; code++) {
      for (const termCode of counts[code] ? column.termCodesOf(code) : []) {
        least = least < 0 ? termCode : Math.min(least, termCode);
        greatest = Math.max(greatest, termCode);
      }
    }
    return least < 0 ? [] : [least, greatest].map((code) => ({ term: column.termOf(code), key: column.keyOf(code) }));
  });
  ends.sort((a, b) => compareBytes(a.key, b.key));
  return [ends[0]?.term, ends.at(-1)?.term];
}

/** A date is shown in UTC, with as many digits as it has, so that a condition on it includes its item. */
function shown({ type }: Field, term: Term | undefined): AttributeValue {
  if (term === undefined) return { NULL: true };
  if (type === "number") return { N: term };
  const finer = ((BigInt(term) % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const iso = new Date(Number((BigInt(term) - finer) / 1_000_000n)).toISOString();
  return { S: finer === 0n ? iso : iso.replace("Z", `${`${finer}`.padStart(6, "0")}Z`) };
}
