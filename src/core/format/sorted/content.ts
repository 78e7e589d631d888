import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { sum } from "../../store/units.ts";
import { valueBytes } from "../../values/attribute.ts";
import { type FieldValue, UNUSABLE, usable } from "../../values/value-type.ts";
import { type Content, hitPart } from "../content.ts";
import { fieldValuesOf, type Reason, type ReportField } from "../field-values.ts";
import { overflow, type Projection, pick, slotsOf, valuesIn } from "../projection.ts";
import { countTenants, requiredFields } from "../tenants.ts";

const MAX_ENTRIES = 20_000;
/** A head in the middle of a change holds this and a projection twice, and must stay below DynamoDB's 400 KB. */
const MAX_VALUE_BYTES = 128 * 1024;

/** Past a limit, the largest fields become unusable, each as a whole. */
export function sortedContent(definition: Definition, whole: Projection, report: ReportField): Content {
  const fieldValues = definition.fields.map((field) =>
    slotsOf(definition, field).some((slot) => whole.omitted.includes(slot))
      ? [UNUSABLE]
      : fieldValuesOf(field, valuesIn(definition, whole, field.from), (reason) => report(field, reason)),
  );
  const drop = (i: number, reason: Reason): void => {
    fieldValues[i] = [UNUSABLE];
    report(definition.fields[i] as Field, reason);
  };

  // Only the projection tells which required values are of one member, so the head keeps them even if no hit does.
  const hit = hitPart(definition, whole, report);
  const paired = definition.requiresByMember ? requiredFields(definition) : [];
  const extraSlots = definition.fields.map((field) =>
    paired.includes(field) ? slotsOf(definition, field).filter((slot) => !hit.values[slot]) : [],
  );
  const sizes = fieldValues.map((list, i) => bytesInHead(list, pick(whole, extraSlots[i] ?? [])));
  const tooLarge = overflow(sizes, MAX_VALUE_BYTES);
  for (const i of tooLarge) drop(i, "too large to search");
  const kept = extraSlots.filter((_, i) => !tooLarge.includes(i)).flat();
  const values = hit.values.map((value, slot) => (kept.includes(slot) ? whole.values[slot] : value));

  const content = { projection: { ...hit, values }, fieldValues };
  const largest = (): number | undefined => fieldOverLimit(definition, fieldValues, countTenants(definition, content));
  for (let i = largest(); i !== undefined; i = largest()) drop(i, "too many entries");
  return content;
}

/** What a field adds to a head: its values, and the part of the projection that is kept only for its sake. */
function bytesInHead(values: readonly FieldValue[], extra: Projection): number {
  const extraBytes = sum(extra.values.map((value) => (value ? valueBytes(value) : 0)));
  return extraBytes + (values.length > 0 ? Buffer.byteLength(JSON.stringify(values)) : 0);
}

/** The number of the field with the most entries, if the item has too many. */
function fieldOverLimit(
  { fields, require }: Definition,
  fieldValues: readonly (readonly FieldValue[])[],
  scopes: number,
): number | undefined {
  const countOf = (name: string | undefined): number =>
    usable(fieldValues[fields.findIndex((field) => field.name === name)] ?? []).length;
  const entries = fields.map(({ name, orderBy }) => {
    const values = require.includes(name) ? 1 : Math.max(1, countOf(name));
    return values * Math.max(1, countOf(orderBy));
  });
  if (scopes * sum(entries) <= MAX_ENTRIES) return undefined;
  const costly = entries.map((count, i) => (require.includes(fields[i]?.name ?? "") || count === 1 ? 0 : count));
  if (costly.some((count) => count > 0)) return costly.indexOf(Math.max(...costly));
  // No field has entries to spare, so there are too many scopes. The item then cannot be found at all.
  return fields.findIndex(({ name }) => require.includes(name) && countOf(name) > 1);
}
