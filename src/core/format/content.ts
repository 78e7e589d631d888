import type { Field } from "../definition/config.ts";
import type { Definition } from "../definition/definition.ts";
import { type AttributeValue, fingerprint, isMissing } from "../values/attribute.ts";
import { pairUp } from "../values/geo.ts";
import { number } from "../values/number.ts";
import { valuesByPosition } from "../values/paths.ts";
import { type FieldValue, isUnusable, UNUSABLE } from "../values/value-type.ts";
import { fieldValuesOf, membersFor, type Report, type ReportField } from "./field-values.ts";
import { type Projection, projectionToAttributes, returnedPart, slotOf, slotsOf, valuesIn } from "./projection.ts";

/** All that an index knows of one item. */
export interface Content {
  /**
   * It may hold values that are too large for a hit. A search index keeps those that it searches. A sorted index keeps
   * those of its required fields, if two of them read one attribute.
   */
  readonly projection: Projection;
  /**
   * By field. Only a sorted index keeps them: its entries must be found again whatever Unicode or time-zone tables a
   * later runtime has.
   */
  readonly fieldValues?: readonly (readonly FieldValue[])[];
}

/** What a hit holds of an item. */
export function hitPart(definition: Definition, whole: Projection, report: ReportField): Projection {
  const returned = returnedPart(definition, whole);
  for (const slot of returned.omitted.filter((each) => whole.values[each]))
    report({ name: definition.copied[slot]?.join(".") ?? "" }, "too large to return");
  return returned;
}

/** None for a missing value, and UNUSABLE for one that cannot be read. */
export function fieldValuesIn(
  definition: Definition,
  { projection, fieldValues }: Content,
  field: Field,
  report?: Report,
): readonly FieldValue[] {
  if (fieldValues) return fieldValues[definition.fields.indexOf(field)] ?? [];
  const found = withRepeats(field, valuesOfField(definition, projection, field), report);
  const isLost = (slot: number): boolean => projection.omitted.includes(slot) && !projection.values[slot];
  if (projection.omitted.length === 0 || !slotsOf(definition, field).some(isLost)) return found;
  report?.("too large to search");
  return found.includes(UNUSABLE) ? found : [...found, UNUSABLE];
}

/** A number that an item holds twice is in a sum twice, so it is kept twice. */
function withRepeats(field: Field, values: readonly AttributeValue[], report: Report | undefined): FieldValue[] {
  const distinct = fieldValuesOf(field, values, report);
  if (field.type !== "number" || isUnusable(distinct)) return distinct;
  const members = membersFor(field, values);
  return members.length > distinct.length ? members.map((member) => number.read(member, field) ?? UNUSABLE) : distinct;
}

function valuesOfField(definition: Definition, projection: Projection, { type, from }: Field): AttributeValue[] {
  if (type !== "geo" || from.length === 1) return valuesIn(definition, projection, from);
  const [latitudes = new Map(), longitudes = new Map()] = from.map((path) => {
    const found = valuesByPosition(projection.values[slotOf(definition, path)], path.slice(1));
    return new Map(found.filter(([, value]) => !isMissing(value)));
  });
  return pairUp(latitudes, longitudes);
}

export function sameContent(a: Content | undefined, b: Content | undefined): boolean {
  if (!a || !b) return a === b;
  const describe = ({ projection, fieldValues }: Content): string =>
    JSON.stringify(fieldValues) + fingerprint(projectionToAttributes(projection));
  return describe(a) === describe(b);
}
