import { retry } from "../store/retry.ts";
import { rowsIn } from "../store/row-key.ts";
import type { Runtime } from "../store/runtime.ts";
import type { Item } from "../values/attribute.ts";
import { unusablePartition } from "./keys.ts";
import type { Layout } from "./layout.ts";
import { projectionFromAttributes, projectionToItem } from "./projection.ts";

const MOST_COUNTED = 1000;
const EXAMPLES = 3;

export interface UnusableValues {
  readonly field: string;
  /** The items whose value is unusable now. */
  readonly count: number;
  /** False if there are more than `count`. */
  readonly exact: boolean;
  /** The keys of a few of them. */
  readonly examples: readonly Item[];
}

/** The fields that have unusable values. It costs half a read unit for each field that has none. */
export async function readUnusable(runtime: Runtime, layout: Layout): Promise<UnusableValues[]> {
  const { definition } = layout;
  const found: UnusableValues[] = [];
  for (const field of definition.fields) {
    const request = {
      ...rowsIn(definition.indexTable, unusablePartition(layout, field)),
      limit: MOST_COUNTED,
      consistent: false,
    };
    const { items, next } = await retry(runtime, () => runtime.store.query(request));
    const examples = items
      .slice(0, EXAMPLES)
      .map((row) => projectionToItem(definition, projectionFromAttributes(definition, row)));
    if (items.length > 0) found.push({ field: field.name, count: items.length, exact: !next, examples });
  }
  return found;
}
