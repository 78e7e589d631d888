import type { Field, IndexConfig } from "../../definition/config.ts";
import { quote } from "../../errors.ts";
import { CALENDAR_UNITS } from "../../values/calendar-units.ts";
import { fold } from "../../values/fold.ts";
import { VALUE_TYPES } from "../../values/types.ts";
import { LIMITS, refuse } from "../limits.ts";
import { splitAtColon } from "../parse/nodes.ts";
import type { FacetKey, SearchQuery } from "../query.ts";
import type { FacetRequest } from "./compiled.ts";
import { requireField, requireListedField } from "./fields.ts";

export function compileStats(fields: readonly Field[]): Field[] {
  for (const { name, type } of fields) {
    const advice = type === "date" ? ` For its first and last, use facets=${name}.` : "";
    if (type !== "number") refuse(`stats takes a number field, and ${name} is ${type}.${advice}`);
  }
  return [...new Set(fields)];
}

/** A `facetQuery` asks for its facet, if `facets` does not. */
export function compileFacets(
  index: IndexConfig,
  { facets: keys = [], facetQueries = [] }: Pick<SearchQuery, "facets" | "facetQueries">,
  now: number,
): FacetRequest[] {
  const wordStarts = new Map(facetQueries.map((query) => wordStartsOf(index, query)));
  if (wordStarts.size < facetQueries.length) refuse("Give facetQuery only once for each field.");
  const implied = [...wordStarts.keys()].filter((field) => !keys.some((key) => key.field === field));
  const facets = [...keys, ...implied.map((field) => ({ field, bounds: [] }))].map((key) => ({
    ...compileFacet(index, key, now),
    wordStarts: wordStarts.get(key.field),
  }));
  checkFacetUnits(facets);
  return facets;
}

function wordStartsOf(index: IndexConfig, query: string): [field: string, words: string[]] {
  const [name, typed] = splitAtColon(query);
  if (typed === undefined) refuse(`facetQuery takes a field and a text, as in brand:cor, not ${quote(query)}.`);
  const { type } = requireField(index, name);
  if (type !== "keyword") refuse(`facetQuery takes a keyword field, and ${name} is ${type}.`);
  if (typed.length > LIMITS.searchCharacters) refuse(`facetQuery is over ${LIMITS.searchCharacters} characters.`);
  const words = [...new Set(fold(typed).split(" "))].filter((word) => word !== "");
  return words.length > LIMITS.words ? refuse(`facetQuery takes at most ${LIMITS.words} words.`) : [name, words];
}

function compileFacet(index: IndexConfig, { field: name, bounds }: FacetKey, now: number): FacetRequest {
  const field = requireListedField(index, name);
  if (field.type === "text" || field.type === "geo")
    refuse(`facets takes a keyword, number or date field, and ${name} is ${field.type}.`);
  // A facet ignores its own field's condition, which here would count other tenants' items.
  if (index.require.includes(name)) refuse(`${name} is required, so it has one value and no facet.`);
  const unit = facetUnitOf(field, bounds);
  if (unit) return { field, unit, bands: [] };
  if (bounds.length > 0 && field.type === "keyword")
    refuse(`Only a number or date has bands, and ${name} is a keyword.`);
  if (bounds.length > LIMITS.bands) refuse(`A facet takes at most ${LIMITS.bands} bands.`);

  const type = VALUE_TYPES[field.type];
  const units = field.type === "date" ? `${name}:day, :week or :month` : `${name}:values`;
  const bands = bounds.map((bound) => {
    const from = type.tests("gte", bound, field, now)?.[0]?.intervals[0]?.from;
    return {
      name: bound.trim(),
      from:
        from ??
        refuse(
          `A band of ${name} expects ${type.expected}, not ${quote(bound)}. For counts without bands, write ${units}.`,
        ),
    };
  });
  if (bands.some(({ from }, i) => i > 0 && from <= (bands[i - 1]?.from ?? ""))) {
    refuse(`Give the bands of ${name} in ascending order.`);
  }
  return { field, bands };
}

/** What `facets=at:day` or `facets=rating:values` counts by. Undefined if the bounds are those of bands. */
function facetUnitOf({ name, type }: Field, bounds: readonly string[]): FacetRequest["unit"] {
  if (bounds.join() === "auto") return "auto";
  const unit = [...CALENDAR_UNITS, "values" as const].find((each) => bounds.length === 1 && bounds[0] === each);
  const wanted = unit === "values" ? "number" : "date";
  if (unit && type !== wanted) refuse(`facets=${name}:${unit} takes a ${wanted} field, and ${name} is ${type}.`);
  return unit;
}

/** The answer has one facet for each field, so it could not tell which of two it holds. */
function checkFacetUnits(facets: readonly FacetRequest[]): void {
  for (const { field, unit } of facets) {
    if (facets.some((other) => other.field === field && other.unit !== unit))
      refuse(`facets names ${field.name} in two ways. Ask for one in each request.`);
  }
}
