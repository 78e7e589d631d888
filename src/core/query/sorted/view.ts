import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { type Content, termsIn } from "../../format/content.ts";
import { type Copy, copyFromAttributes, slotsOf } from "../../format/copy.ts";
import type { Layout } from "../../format/layout.ts";
import type { Item } from "../../values/attribute.ts";
import { isUnusable, type Term } from "../../values/value-type.ts";

/** What one row tells of one version of an item. */
export interface View {
  /** All that a hit returns; undefined if the row lacks some of it. */
  readonly copy?: Copy;
  /** Undefined if only the head can tell. */
  terms(field: Field): readonly Term[] | undefined;
}

export function viewOfContent({ definition }: Layout, content: Content): View {
  const { copy } = content;
  const terms = (field: Field): readonly Term[] => {
    const stored = termsIn(definition, content, field);
    // A head's terms have each number once, and only its values show which are repeated.
    const mayRepeat = field.type === "number" && !isUnusable(stored) && holds(definition, copy, field);
    return mayRepeat ? termsIn(definition, { copy }, field) : stored;
  };
  return { copy, terms };
}

/** Entries hold values but no terms, which keeps them small. A term is worked out when it is first needed. */
export function viewOfEntry({ definition }: Layout, row: Item): View {
  const copy = copyFromAttributes(definition, row);
  const known = new Map<Field, readonly Term[] | undefined>();
  const terms = (field: Field): readonly Term[] | undefined => {
    if (!known.has(field))
      known.set(field, holds(definition, copy, field) ? termsIn(definition, { copy }, field) : undefined);
    return known.get(field);
  };
  return { copy: copy.omitted.length === 0 ? copy : undefined, terms };
}

function holds(definition: Definition, { omitted }: Copy, field: Field): boolean {
  return !slotsOf(definition, field).some((slot) => omitted.includes(slot));
}
