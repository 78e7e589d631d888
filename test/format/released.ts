import { amend, targetOf } from "../../src/core/catalog/catalog.ts";
import { updateCatalog } from "../../src/core/catalog/catalog-table.ts";

/** Turns a target that is not built yet into the one that version 0.2 would have set, with `carry` on its text fields. */
export function asVersion02({ runtime }, index, carry = undefined) {
  return updateCatalog(runtime, index, (catalog) => {
    const { id, definition } = targetOf(catalog);
    const fields = definition.fields.map((field) => (field.type === "text" ? { ...field, carry } : field));
    return amend(catalog, id, { format: 2, definition: { ...definition, fields } });
  });
}
