import { identityOf } from "../definition/definition.ts";
import { addressOf, keyOf, rowKey } from "../store/row-key.ts";
import type { Write } from "../store/store.ts";
import { fingerprint, type Item } from "../values/attribute.ts";
import { UNUSABLE } from "../values/value-type.ts";
import { type Content, fieldValuesIn } from "./content.ts";
import type { ItemId } from "./item-id.ts";
import { unusablePartition } from "./keys.ts";
import type { Layout } from "./layout.ts";
import { pick, projectionToAttributes, slotOf } from "./projection.ts";

/** The writes that turn one set of entries into another, the puts first. With `rewrite`, even an entry that is the same is put. */
export function entryWrites(from: readonly Item[], to: readonly Item[], rewrite: boolean): Write[] {
  const old = new Map(from.map((row) => [addressOf(row), row]));
  const puts: Write[] = [];
  for (const row of to) {
    const address = addressOf(row);
    const before = old.get(address);
    if (rewrite || !before || fingerprint(before) !== fingerprint(row)) puts.push({ kind: "put", row });
    old.delete(address);
  }
  return [...puts, ...[...old.values()].map((row): Write => ({ kind: "delete", key: keyOf(row) }))];
}

/** Lets `status` name the items whose values are unusable. */
export function unusableEntries(layout: Layout, id: ItemId, content: Content | undefined): Item[] {
  if (!content) return [];
  const { definition } = layout;
  const keySlots = identityOf(definition).map(({ name }) => slotOf(definition, [name]));
  return definition.fields
    .filter((field) => fieldValuesIn(definition, content, field).includes(UNUSABLE))
    .map((field) => ({
      ...rowKey(unusablePartition(layout, field), id),
      ...projectionToAttributes(pick(content.projection, keySlots)),
    }));
}
