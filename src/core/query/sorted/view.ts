import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { type Content, fieldValuesIn } from "../../format/content.ts";
import type { Layout } from "../../format/layout.ts";
import { type Projection, projectionFromAttributes, slotsOf } from "../../format/projection.ts";
import type { Item } from "../../values/attribute.ts";
import { type FieldValue, isUnusable } from "../../values/value-type.ts";

/** What one row tells of one version of an item. */
export interface View {
  /** All that a hit returns; undefined if the row lacks some of it. */
  readonly projection?: Projection;
  /** Undefined if only the head can tell. */
  values(field: Field): readonly FieldValue[] | undefined;
}

export function viewOfContent({ definition }: Layout, content: Content): View {
  const { projection } = content;
  const values = (field: Field): readonly FieldValue[] => {
    const stored = fieldValuesIn(definition, content, field);
    // A head's field values have each number once, and only its projection shows which are repeated.
    const mayRepeat = field.type === "number" && !isUnusable(stored) && holds(definition, projection, field);
    return mayRepeat ? fieldValuesIn(definition, { projection }, field) : stored;
  };
  return { projection, values };
}

/** An entry holds only a projection, which keeps it small. A field's values are worked out when they are first needed. */
export function viewOfEntry({ definition }: Layout, row: Item): View {
  const projection = projectionFromAttributes(definition, row);
  const known = new Map<Field, readonly FieldValue[]>();
  const values = (field: Field): readonly FieldValue[] | undefined => {
    if (!known.has(field) && holds(definition, projection, field))
      known.set(field, fieldValuesIn(definition, { projection }, field));
    return known.get(field);
  };
  return { projection: projection.omitted.length === 0 ? projection : undefined, values };
}

function holds(definition: Definition, { omitted }: Projection, field: Field): boolean {
  return !slotsOf(definition, field).some((slot) => omitted.includes(slot));
}
