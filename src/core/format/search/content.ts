import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { type AttributeValue, membersOf } from "../../values/attribute.ts";
import { escapeHtml, visibleText } from "../../values/html.ts";
import { usable } from "../../values/value-type.ts";
import { type Content, fieldValuesIn, hitPart } from "../content.ts";
import type { ReportField } from "../field-values.ts";
import { fitProjection, omit, type Projection, pick, slotOf, slotsOf } from "../projection.ts";
import { countTenants, MAX_TENANTS, requiredFields } from "../tenants.ts";

const MAX_SEARCHED_BYTES = 256 * 1024;
/** Each scope of an item has a copy of it. */
const MAX_SEARCHED_BYTES_IN_ALL_SCOPES = 20 * 1024 * 1024;
/** An item's links take up to 64 KB of the room that its head has for scopes. */
const MAX_TENANTS_WITH_JOINS = 16_000;

/** Keeps each value that a hit returns, or that can be searched within the limit. */
export function searchContent(definition: Definition, whole: Projection, report: ReportField): Content {
  const returned = hitPart(definition, whole, report);
  const paths = definition.fields.flatMap(({ from, reading }) => (reading ? [...from, reading] : from));
  const slots = paths.map((path) => slotOf(definition, path));
  const scopes = countTenants(definition, { projection: whole });
  const lean = withoutMarkup(definition, whole, returned.omitted);
  const searched = fitProjection(
    pick(lean, slots),
    Math.min(MAX_SEARCHED_BYTES, MAX_SEARCHED_BYTES_IN_ALL_SCOPES / Math.max(1, scopes)),
  );
  const unsearched = returned.omitted.filter((slot) => !searched.values[slot]);
  // Without one of its required fields, an item is in no scope.
  const mostScopes = definition.joins ? MAX_TENANTS_WITH_JOINS : MAX_TENANTS;
  const tooWide = scopes > mostScopes ? widestRequired(definition, whole) : undefined;
  const content = { projection: omit(lean, [...unsearched, ...(tooWide ? slotsOf(definition, tooWide) : [])]) };
  for (const field of definition.fields) {
    if (field === tooWide) report(field, "too many tenants");
    else fieldValuesIn(definition, content, field, (reason) => report(field, reason));
  }
  return content;
}

/** The required field with the most values. */
function widestRequired(definition: Definition, projection: Projection): Field | undefined {
  const countOf = (field: Field): number => usable(fieldValuesIn(definition, { projection }, field)).length;
  return requiredFields(definition).sort((a, b) => countOf(b) - countOf(a))[0];
}

/** Of HTML that no hit returns, only the visible text is kept, so an inline image costs nothing and passes no limit. */
function withoutMarkup(definition: Definition, whole: Projection, unreturned: readonly number[]): Projection {
  const isMarkup = (slot: number): boolean => {
    const readers = definition.fields.filter((field) => slotsOf(definition, field).includes(slot));
    return readers.length > 0 && readers.every(({ html }) => html);
  };
  const stripped = (value: AttributeValue): AttributeValue => {
    if (value.M)
      return { M: Object.fromEntries(Object.entries(value.M).map(([name, inner]) => [name, stripped(inner)])) };
    const members = membersOf(value);
    if (members) return { L: members.map(stripped) };
    const visible = value.S && visibleText(value.S);
    return visible ? { S: escapeHtml(visible.text) } : value;
  };
  const omitted = unreturned.filter((slot) => !whole.values[slot] || isMarkup(slot));
  return {
    values: whole.values.map((value, slot) => (value && omitted.includes(slot) ? stripped(value) : value)),
    omitted,
  };
}
