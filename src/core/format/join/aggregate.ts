import type { Aggregate, Field } from "../../definition/config.ts";
import { type AttributeValue, type Item, isMissing, membersOf } from "../../values/attribute.ts";
import { averageOf, sumOf } from "../../values/decimal.ts";
import { valuesAt } from "../../values/paths.ts";
import { VALUE_TYPES } from "../../values/types.ts";

/** A computed value is exact or unusable: one member that cannot be read is not passed over. */
export function aggregateOf(
  field: Field,
  { operator, path }: Aggregate,
  item: Item,
): AttributeValue | "unusable" | undefined {
  const members = valuesAt(item, path)
    .flatMap((value) => membersOf(value) ?? value)
    .filter((value) => !isMissing(value));
  if (operator === "count") return { N: `${members.length}` };
  if (members.length === 0) return undefined;

  const type = VALUE_TYPES[field.type];
  const values = members.flatMap((member) => type.read(member, field) || []);
  if (values.length < members.length) return "unusable";
  if (operator === "sum" || operator === "avg") {
    const N = operator === "sum" ? sumOf(values) : averageOf(values);
    return N === undefined ? "unusable" : { N };
  }

  const keys = values.map((value) => type.encode(value, field));
  const isMin = (operator satisfies "min" | "max") === "min";
  const extreme = keys.reduce((best, key) => ((isMin ? key < best : key > best) ? key : best));
  return members[keys.indexOf(extreme)];
}
