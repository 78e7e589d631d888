import type { Field } from "../../definition/config.ts";
import { CALENDAR_UNITS } from "../../values/calendar-units.ts";
import { refuse } from "../limits.ts";
import type { FacetRequest } from "./compiled.ts";

export function compileStats(fields: readonly Field[]): Field[] {
  for (const { name, type } of fields) {
    const advice = type === "date" ? ` For its first and last, use facets=${name}.` : "";
    if (type !== "number") refuse(`stats takes a number field, and ${name} is ${type}.${advice}`);
  }
  return [...new Set(fields)];
}

/** What `facets=at:day` or `facets=rating:values` counts by. Undefined if the bounds are those of bands. */
export function facetUnitOf({ name, type }: Field, bounds: readonly string[]): FacetRequest["unit"] {
  if (bounds.join() === "auto") return "auto";
  const unit = [...CALENDAR_UNITS, "values" as const].find((each) => bounds.length === 1 && bounds[0] === each);
  const wanted = unit === "values" ? "number" : "date";
  if (unit && type !== wanted) refuse(`facets=${name}:${unit} takes a ${wanted} field, and ${name} is ${type}.`);
  return unit;
}

/** The answer has one facet for each field, so it could not tell which of two it holds. */
export function checkFacetUnits(facets: readonly FacetRequest[]): void {
  for (const { field, unit } of facets) {
    if (facets.some((other) => other.field === field && other.unit !== unit))
      refuse(`facets names ${field.name} in two ways. Ask for one in each request.`);
  }
}
