import type { Runtime } from "../store/runtime.ts";
import { amend, type Catalog, type Generation, liveOf } from "./catalog.ts";
import { updateCatalog } from "./catalog-table.ts";

// A gap is recorded against each generation that may have it, and stays there until that very generation is repaired
// or retired. So no deployment, in any order, can bring back a generation as if it were whole. Recording a gap is
// the stream handler's only write to the catalog.

/**
 * Whether a generation may lack a change that was made before this time, by every clock, and that no writer brought.
 * Its backfill has seen all changes from before it was created.
 */
export function mayLack({ createdAt, repairedUpTo = 0 }: Generation, before: number): boolean {
  return Math.max(createdAt, repairedUpTo) < before;
}

/** Records a gap against those live generations of these catalogs that are `affected` and may lack its changes. */
export async function recordGap(
  runtime: Runtime,
  catalogs: readonly Catalog[],
  affected: (generation: Generation) => boolean,
  before: number,
): Promise<void> {
  const lacking = (catalog: Catalog): Generation[] =>
    liveOf(catalog).filter((each) => affected(each) && mayLack(each, before) && (each.gap?.before ?? 0) < before);
  for (const { index } of catalogs.filter((catalog) => lacking(catalog).length > 0)) {
    await updateCatalog(runtime, index, (catalog) =>
      lacking(catalog).reduce(
        (next, { id, gap }) => amend(next, id, { gap: { before, first: gap?.first ?? before } }),
        catalog,
      ),
    );
  }
}

/**
 * The time before which a repair that begins at `startedAt` brings every change. It leaves alone an item that agrees,
 * so the writers from before a change must be gone: the source may have gone A, B, A, and one of them may hold B.
 */
export function reachOfRepair({ timing }: Runtime, startedAt: number): number {
  return startedAt - timing.sweepAfter;
}

/** After a repair of the generation. What is left of its gap waits for the next one. */
export function closeGap(catalog: Catalog, id: string, reach: number): Catalog {
  const { gap, repairedUpTo = 0 } = catalog.generations.find((generation) => generation.id === id) ?? {};
  const left = gap && gap.before > reach ? { before: gap.before, first: gap.before } : undefined;
  return amend(catalog, id, { gap: left, repairedUpTo: Math.max(repairedUpTo, reach) });
}
