import type { Definition } from "../definition/definition.ts";
import { type Content, fieldValuesIn } from "../format/content.ts";
import { scopesOf } from "../format/tenants.ts";
import { number } from "../values/number.ts";

/** What a Scan of the source shows of how well a definition fits it. A mistake there breaks nothing, and finds nothing. */
export interface Coverage {
  /** Source items that belong in the index. */
  readonly items: number;
  /** The fields for which none of them has a value, or a count above 0, as when `from` is misspelt. Empty if there are no items. */
  readonly emptyFields: readonly string[];
  /** The items that no request can find, because they have no usable value for a field of `require`. */
  readonly unreachable: number;
}

export const NO_COVERAGE: Coverage = { items: 0, emptyFields: [], unreachable: 0 };

/** Of one item, to be added to the coverage `soFar`. It does not read the fields that earlier items are known to have. */
export function coverageOf(definition: Definition, content: Content, soFar: Coverage): Coverage {
  const unseen = definition.fields.filter(({ name }) => soFar.items === 0 || soFar.emptyFields.includes(name));
  const empty = unseen.filter((field) => {
    const values = fieldValuesIn(definition, content, field);
    return field.aggregate?.operator === "count" ? values[0] === number.read({ N: "0" }, field) : values.length === 0;
  });
  const unreachable = scopesOf(definition, content).length === 0 ? 1 : 0;
  return { items: 1, emptyFields: empty.map(({ name }) => name), unreachable };
}

export function addCoverage(a: Coverage, b: Coverage): Coverage {
  if (a.items === 0) return b;
  if (b.items === 0) return a;
  return {
    items: a.items + b.items,
    emptyFields: a.emptyFields.filter((name) => b.emptyFields.includes(name)),
    unreachable: a.unreachable + b.unreachable,
  };
}
