import type { Field, IndexConfig } from "../../definition/config.ts";
import { fieldNamed } from "../../definition/definition.ts";
import { isBlank } from "../../values/attribute.ts";
import { MAX_STRING_BYTES } from "../../values/bytes.ts";
import { LIMITS, refuse } from "../limits.ts";
import type { Condition } from "../query.ts";
import { compileFilter, type Filter } from "./filter.ts";

/** The filter of the index's `visibleTo` field, from the conditions on that field. It never fails open. */
export function compileVisibility(index: IndexConfig, conditions: readonly Condition[]): Filter | undefined {
  const name = index.visibleTo;
  if (name === undefined) return undefined;
  if (conditions.length > LIMITS.readers) refuse(`A request takes at most ${LIMITS.readers} values of ${name}.`);
  const filled = conditions.filter((each) => each.kind !== "compare" || !isBlank(each.operand.S ?? "-"));
  const areAllEq = filled.every((each) => each.kind === "compare" && each.operator === "eq");
  const filter = areAllEq ? compileFilter(fieldNamed(index.fields, name) as Field, filled, 0) : undefined;
  if (!filter) refuse(`This index requires one or more ${name}.eq, and takes no other condition on ${name}.`);
  // A longer value shares its place in a sorted list with other readers' items.
  if (filter.clauses.some(({ tests }) => tests.some(({ exact }) => !exact)))
    refuse(`A value of ${name} must be valid text of less than ${MAX_STRING_BYTES} bytes.`);
  return { ...filter, isVisibility: true };
}

export function visibilityOf(filters: readonly Filter[]): Filter | undefined {
  return filters.find(({ isVisibility }) => isVisibility);
}
