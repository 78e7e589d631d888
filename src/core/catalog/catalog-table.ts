import { same } from "../definition/definition.ts";
import { getOne, queryAll } from "../store/batches.ts";
import { type RetryLimits, retry } from "../store/retry.ts";
import { rowKey, rowsIn, sortKeyOf } from "../store/row-key.ts";
import type { Runtime } from "../store/runtime.ts";
import { updateRow } from "../store/update-row.ts";
import type { Item } from "../values/attribute.ts";
import type { Catalog } from "./catalog.ts";

// All reads here are consistent. A writer that missed a new generation would skip a change that its backfill has passed.

const PARTITION = "catalog";

/** An index that was never deployed has a catalog with no generations. */
function catalogOfRow(index: string, row: Item | undefined): Catalog {
  return row?.catalog?.S ? JSON.parse(row.catalog.S) : { index, generations: [] };
}

export async function readCatalog(runtime: Runtime, index: string): Promise<Catalog> {
  return catalogOfRow(
    index,
    await retry(runtime, () => getOne(runtime, runtime.catalogTable, rowKey(PARTITION, index))),
  );
}

export async function readCatalogs(runtime: Runtime, limits?: RetryLimits): Promise<Catalog[]> {
  const rows = await queryAll(runtime, rowsIn(runtime.catalogTable, PARTITION), limits);
  return rows.map((row) => catalogOfRow(sortKeyOf(row), row));
}

export async function updateCatalog(
  runtime: Runtime,
  index: string,
  change: (catalog: Catalog) => Catalog,
): Promise<Catalog> {
  const saved = await updateRow(runtime, runtime.catalogTable, rowKey(PARTITION, index), async (row) => {
    const current = catalogOfRow(index, row);
    const next = change(current);
    if (same(next, current)) return undefined;
    return { attributes: next.generations.length > 0 ? { catalog: { S: JSON.stringify(next) } } : undefined };
  });
  return catalogOfRow(index, saved);
}
