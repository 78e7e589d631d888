import pMap from "p-map";
import { amend, type Catalog, forget, type Generation } from "../../catalog/catalog.ts";
import { readCatalogs, updateCatalog } from "../../catalog/catalog-table.ts";
import { keepsIndexTable, type Stack } from "../../definition/stack.ts";
import { hasCode, ignoring } from "../../errors.ts";
import { generationOf } from "../../format/keys.ts";
import { chunks, removeAll } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import { MAX_BATCH_WRITE, ROW_KEY } from "../../store/store.ts";
import { itemFromWire, itemToWire } from "../../values/wire.ts";
import { SWEEP_SEGMENTS } from "../jobs.ts";

const CONCURRENT_DELETES = 4;
/** A page takes at most a second to delete, so that none runs far past a deadline. */
const LARGEST_PAGE = 1000;
/** Saving a position writes the catalog, which every query reads, so it is done seldom. */
const SAVE_EVERY = 30_000;

/**
 * Deletes the rows of each retired generation that nobody can still hold, in one scan segment or in all, and forgets
 * it once every segment is swept. Gives the milliseconds until the next one is due, or undefined if none is left.
 */
export async function sweep(runtime: Runtime, stack: Stack, pace: Pace, segment?: number): Promise<number | undefined> {
  const dueTimes: number[] = [];
  for (const { index, generations } of await readCatalogs(runtime)) {
    for (const generation of generations) {
      if (generation.state !== "retired") continue;
      const due = sweptFrom(runtime, generation);
      const hasTable = keepsIndexTable(stack, generation.definition.indexTable);
      if (due > runtime.now()) dueTimes.push(due);
      else await sweepGeneration(runtime, index, generation, pace, { segment, hasTable });
    }
  }
  return dueTimes.length > 0 ? Math.max(0, Math.min(...dueTimes) - runtime.now()) : undefined;
}

/** The time from which nobody can still hold a retired generation. */
export function sweptFrom({ timing }: Runtime, { retiredAt = Number.POSITIVE_INFINITY }: Generation): number {
  return retiredAt + timing.sweepAfter;
}

/** For a generation that is due. Without `hasTable`, its rows are left to go with their table. */
export async function sweepGeneration(
  runtime: Runtime,
  index: string,
  generation: Generation,
  pace: Pace,
  { segment, hasTable = true }: { segment?: number; hasTable?: boolean } = {},
): Promise<void> {
  for (const each of segment === undefined ? SWEEP_SEGMENTS : [segment]) {
    if (generation.swept?.[each] === true) continue;
    const save = (position: unknown): Promise<unknown> =>
      updateCatalog(runtime, index, (catalog) => withPosition(catalog, generation.id, each, position));
    if (hasTable)
      await deleteRows(pace.pacer.paced(runtime), generation, each, pace, save).catch(ignoring("store.no-table"));
    await save(true);
  }
}

function withPosition(catalog: Catalog, id: string, segment: number, position: unknown): Catalog {
  const before = catalog.generations.find((generation) => generation.id === id)?.swept;
  if (before?.[segment] === true) return catalog;
  const swept = { ...before, [segment]: position };
  return SWEEP_SEGMENTS.every((each) => swept[each] === true) ? forget(catalog, id) : amend(catalog, id, { swept });
}

async function deleteRows(
  runtime: Runtime,
  generation: Generation,
  segment: number,
  pace: Pace,
  save: (position: unknown) => Promise<unknown>,
): Promise<void> {
  const { pacer } = pace;
  const table = generation.definition.indexTable;
  const attributes = ROW_KEY.map(({ name }) => name);
  const request = { table, attributes, consistent: true, segment, segments: SWEEP_SEGMENTS.length };
  const limits = { attempts: BULK_ATTEMPTS, deadline: pace.deadline };
  const saved = generation.swept?.[segment];
  let after = saved ? itemFromWire(saved) : undefined;
  let savedAt = runtime.now();

  try {
    do {
      await pacer.wait(pace);
      const limit = Math.min(LARGEST_PAGE, Math.ceil(pacer.rate(table, "write")));
      const page = await retry(runtime, () => runtime.store.scan({ ...request, limit, after }), limits);
      const own = page.items.filter((key) => generationOf(key) === generation.id);
      await pMap(chunks(own, MAX_BATCH_WRITE), (batch) => removeAll(runtime, table, batch), {
        concurrency: CONCURRENT_DELETES,
      });
      after = page.next;
      if (after && runtime.now() - savedAt >= SAVE_EVERY) {
        await save(itemToWire(after));
        savedAt = runtime.now();
      }
    } while (after);
  } catch (error) {
    if (after && hasCode(error, "sync.deadline")) await save(itemToWire(after));
    throw error;
  }
}
