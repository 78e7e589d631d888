import type { Field } from "../../definition/config.ts";
import { rowKey } from "../../store/row-key.ts";
import { WRITE_UNIT_BYTES } from "../../store/units.ts";
import { type Item, itemBytes } from "../../values/attribute.ts";
import { type FieldValue, isUnusable } from "../../values/value-type.ts";
import { type Content, fieldValuesIn } from "../content.ts";
import { unusableEntries } from "../entries.ts";
import { bucketOf, type ItemId } from "../item-id.ts";
import { scopeOf, sortedPartition } from "../keys.ts";
import type { Layout } from "../layout.ts";
import { fitProjection, omit, omittedBytes, projectionToAttributes, slotsOf } from "../projection.ts";
import { type TenantValues, tenantsOf } from "../tenants.ts";
import { sortedKeys } from "./lists.ts";

export function sortedEntries(layout: Layout, id: ItemId, content: Content | undefined): Item[] {
  return content ? [...listEntries(layout, id, content), ...unusableEntries(layout, id, content)] : [];
}

/** A row is billed at 1 KB anyway, so each entry holds as much of the item as fits that. */
function listEntries(layout: Layout, id: ItemId, content: Content): Item[] {
  const { definition } = layout;
  const { fields, require } = definition;
  const valuesOf = (field: Field): readonly FieldValue[] => fieldValuesIn(definition, content, field);
  // Readers work out field values from an entry's attributes, which cannot show that the item as a whole passed a limit.
  const dropped = fields.filter((field) => isUnusable(valuesOf(field)));
  const projection = omit(
    content.projection,
    dropped.flatMap((field) => slotsOf(definition, field)),
  );
  const room = WRITE_UNIT_BYTES - omittedBytes(projection);
  const fitted = new Map<number, Item>();
  const sortedEntry = (partition: string, position: string): Item => {
    const key = rowKey(partition, position + id);
    const bytes = room - itemBytes(key);
    if (!fitted.has(bytes)) fitted.set(bytes, projectionToAttributes(fitProjection(projection, bytes)));
    return { ...key, ...fitted.get(bytes) };
  };

  const entriesIn = (tenant: TenantValues): Item[] => {
    const scope = scopeOf(tenant);
    const listed = (field: Field): readonly FieldValue[] => {
      const own = tenant[require.indexOf(field.name)];
      return own === undefined ? valuesOf(field) : [own];
    };
    return fields.flatMap((field) => {
      const partition = sortedPartition(layout, field, scope, bucketOf(id, definition.shards));
      return sortedKeys(definition, field, listed).map((key) => sortedEntry(partition, key));
    });
  };
  return tenantsOf(definition, content).flatMap(entriesIn);
}
