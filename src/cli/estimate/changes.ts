import { identityOf } from "../../core/definition/definition.ts";
import { type Content, extract, sameContent } from "../../core/format/content.ts";
import { copyOf, copyToItem } from "../../core/format/copy.ts";
import { type Head, headRow } from "../../core/format/head.ts";
import type { ItemId } from "../../core/format/item-id.ts";
import type { Layout } from "../../core/format/layout.ts";
import { stepsTo } from "../../core/format/steps.ts";
import { REVISION } from "../../core/store/store.ts";
import { sum, transactionUnits } from "../../core/store/units.ts";
import type { Item } from "../../core/values/attribute.ts";

/** Only its length matters here. */
const A_REVISION = { S: "r".repeat(16) };
/** How many other items to try for a value that differs. */
const DONORS = 50;

export interface SampledItem {
  readonly id: ItemId;
  readonly row: Item;
  readonly content: Content;
}

export interface Change {
  readonly id: ItemId;
  readonly from?: Content;
  readonly to?: Content;
}

/** By attribute, changes to it alone. There are none for an attribute whose value is the same throughout. */
export function updatesOf(layout: Layout, items: readonly SampledItem[]): Map<string, Change[]> {
  const { copied } = layout.definition;
  const unfiltered = { ...layout, definition: { ...layout.definition, where: [] } };
  const slots = items.map(({ row }) => copyOf(layout.definition, row).values);

  // Each item is given another's value, so that new values are as real as old ones.
  const changesOf = (slot: number): Change[] => {
    const donors = slots.flatMap((values) => values[slot] ?? []);
    return items.flatMap(({ id, content: from }, place): Change[] => {
      for (let tries = 1; tries <= Math.min(DONORS, donors.length); tries++) {
        const value = donors[(place + tries * Math.ceil(donors.length / DONORS)) % donors.length];
        const row = copyToItem(layout.definition, { values: slots[place]?.with(slot, value) ?? [], omitted: [] });
        const to = extract(unfiltered, row).content;
        if (to && !sameContent(from, to)) return [{ id, from, to }];
      }
      return [];
    });
  };
  const identity = identityOf(layout.definition).map(({ name }) => name);
  const updates = copied.map(
    (path, slot) => [path.join("."), identity.includes(path[0] ?? "") ? [] : changesOf(slot)] as const,
  );
  return new Map(updates.filter(([, changes]) => changes.length > 0));
}

/** Of the very transactions that `sync` would send. A head is billed by the larger of itself and the one that it replaces. */
export function writeUnitsOf(layout: Layout, { id, from, to }: Change): number {
  const steps = stepsTo(layout, id, { content: from }, to);
  const heads = [{ content: from }, ...steps.map(({ head }) => head)].map((head) =>
    transactionUnits([{ kind: "put", row: headOf(layout, id, head) }]),
  );
  return sum(steps.map(({ writes }, step) => transactionUnits(writes) + Math.max(...heads.slice(step, step + 2))));
}

export function headOf(layout: Layout, id: ItemId, head: Head): Item {
  return { ...headRow(layout, id, head, 0), [REVISION]: A_REVISION };
}

export function mean(values: readonly number[]): number {
  return sum(values) / Math.max(1, values.length);
}
