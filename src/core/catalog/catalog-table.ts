import { same } from "../definition/definition.ts";
import { getOne, readPartition } from "../store/batches.ts";
import { type RetryLimits, retry } from "../store/retry.ts";
import { rowKey, sortKeyOf } from "../store/row-key.ts";
import type { Runtime } from "../store/runtime.ts";
import { type RowCodec, updateRow } from "../store/update-row.ts";
import type { Catalog } from "./catalog.ts";

// All reads here are consistent. A writer that missed a new generation would skip a change that its backfill has passed.

const PARTITION = "catalog";

function codec(index: string): RowCodec<Catalog> {
  return {
    read: (row) => (row?.catalog?.S ? JSON.parse(row.catalog.S) : { index, generations: [] }),
    write: (catalog) => (catalog.generations.length > 0 ? { catalog: { S: JSON.stringify(catalog) } } : undefined),
  };
}

/** An index that was never deployed has a catalog with no generations. */
export async function readCatalog(runtime: Runtime, index: string): Promise<Catalog> {
  return codec(index).read(await retry(runtime, () => getOne(runtime, runtime.catalogTable, rowKey(PARTITION, index))));
}

export async function readCatalogs(runtime: Runtime, limits?: RetryLimits): Promise<Catalog[]> {
  const rows = await readPartition(runtime, runtime.catalogTable, PARTITION, limits);
  return rows.map((row) => codec(sortKeyOf(row)).read(row));
}

export function updateCatalog(
  runtime: Runtime,
  index: string,
  change: (catalog: Catalog) => Catalog,
): Promise<Catalog> {
  return updateRow(runtime, runtime.catalogTable, rowKey(PARTITION, index), codec(index), (current) => {
    const next = change(current);
    return same(next, current) ? current : next;
  });
}
