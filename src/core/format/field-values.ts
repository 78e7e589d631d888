import type { Field } from "../definition/config.ts";
import { type AttributeValue, isMissing, membersOf } from "../values/attribute.ts";
import { VALUE_TYPES } from "../values/types.ts";
import { type FieldValue, UNUSABLE } from "../values/value-type.ts";

const MAX_VALUES = 1000;

/** Why something was left out of the index. */
export type Reason =
  | "unusable value"
  | "too many values"
  | "too many entries"
  | "too many tenants"
  | "too much to join"
  | "shares a list with another required field"
  | "too large to search"
  | "too large to return";

export type Report = (reason: Reason) => void;
export type ReportField = (field: Pick<Field, "name">, reason: Reason) => void;

/** The values of a field one by one: a text or `many` field takes the members of a list or set. */
export function membersFor(field: Field, values: readonly AttributeValue[]): AttributeValue[] {
  const takesMembers = field.many || field.type === "text";
  const members =
    takesMembers && values.some(membersOf) ? values.flatMap((value) => membersOf(value) ?? value) : values;
  return members.filter((value) => !isMissing(value));
}

/** A value that cannot be read leaves UNUSABLE among the terms, and costs the field's other values nothing. */
export function fieldValuesOf(
  field: Field,
  values: readonly AttributeValue[],
  report: Report = () => {},
): FieldValue[] {
  const terms = new Set<FieldValue>();
  for (const value of membersFor(field, values)) {
    const term = VALUE_TYPES[field.type].read(value, field);
    if (term === undefined && !terms.has(UNUSABLE)) report("unusable value");
    if (term !== "") terms.add(term ?? UNUSABLE);
    if (terms.size <= MAX_VALUES) continue;
    report("too many values");
    return [UNUSABLE];
  }
  return [...terms];
}
