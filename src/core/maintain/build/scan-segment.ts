import { streamsOf } from "../../catalog/catalog.ts";
import type { Lease } from "../../catalog/lease.ts";
import { attributesSelecting } from "../../definition/definition.ts";
import { meetsWhere } from "../../definition/where.ts";
import { distinctKeys, type ItemId, itemId } from "../../format/item-id.ts";
import { checkpointKey } from "../../format/keys.ts";
import { Claim, type Standing } from "../../store/claim.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import { pageUnits } from "../../store/units.ts";
import type { Item } from "../../values/attribute.ts";
import type { Observation } from "../../write/observe.ts";
import { sync, throwIfFailed } from "../../write/sync.ts";
import { addCoverage, type Coverage, coverageOf, NO_COVERAGE } from "../coverage.ts";
import { type Checkpoint, checkpointAttributes, checkpointOfRow } from "./checkpoints.ts";

/** A page is sized to about this much of the rates, so that pacing is smooth. */
const PAGE_SECONDS = 0.25;
const TYPICAL_UNITS_PER_ROW = { read: 1, write: 50 };
const CHECKPOINT_UNITS = 2;

export interface ScanOptions extends Pace {
  readonly onPage?: () => void;
}

/** Backfills one scan segment from its checkpoint, on a lease whose runtime is paced. Gives `taken` if another worker is at it. */
export async function backfillScanSegment(
  lease: Lease,
  scanSegment: number,
  options: ScanOptions,
): Promise<"done" | "taken"> {
  const { runtime, generation } = lease;
  const { sourceTable, indexTable } = generation.definition;
  const { pacer, deadline } = options;
  // The claim only keeps workers from doing the same page twice. Nothing goes wrong if they do.
  const claim = new Claim(runtime, indexTable, checkpointKey(generation, scanSegment));
  const saveIf = (isDue: (standing: Standing) => boolean, checkpoint?: Checkpoint): Promise<Standing> =>
    claim.update(async (standing) => {
      await lease.confirm();
      const until = runtime.now() + pacer.delay + runtime.timing.claim;
      return isDue(standing) ? { until, progress: checkpoint && checkpointAttributes(checkpoint) } : undefined;
    });

  let standing = await saveIf(({ row, isFree }) => isFree && !checkpointOfRow(row).done);
  let unitsPerRow = TYPICAL_UNITS_PER_ROW;
  try {
    for (;;) {
      const checkpoint = checkpointOfRow(standing.row);
      const { after, done, pages, rows } = checkpoint;
      if (done || !standing.isOwn) return done ? "done" : "taken";
      for (const table of streamsOf(generation).keys()) await pacer.share(table);
      await pacer.wait(options);

      const rowsPerSecond = Math.min(
        pacer.rate(sourceTable, "read") / unitsPerRow.read,
        pacer.rate(indexTable, "write") / unitsPerRow.write,
      );
      const request = {
        table: sourceTable,
        attributes: attributesSelecting(generation.definition),
        consistent: true,
        segment: scanSegment,
        segments: generation.segments,
        limit: Math.max(1, Math.min(MAX_BATCH_GET, Math.floor(rowsPerSecond * PAGE_SECONDS))),
        after,
      };
      const page = await retry(runtime, () => runtime.store.scan(request), { attempts: BULK_ATTEMPTS, deadline });
      // Rows outside `where` need no sync: the generation is in the catalog, so the stream brings any that enter later.
      const selected = page.items.filter((row) => meetsWhere(generation.definition.where, row));
      const keys = distinctKeys(generation.definition, selected);
      const { writeUnits, ...counts } = await syncAndCount(lease, keys, checkpoint, options);
      const scanned = Math.max(1, page.items.length);
      unitsPerRow = {
        read: (unitsPerRow.read + (pageUnits(request, page) + keys.length) / scanned) / 2,
        write: (unitsPerRow.write + writeUnits / scanned) / 2,
      };

      // Whoever finishes a page first moves the checkpoint, claim or no claim, so slow workers cannot starve each other.
      const moved = { after: page.next, done: !page.next, pages: pages + 1, rows: rows + page.items.length, ...counts };
      standing = await saveIf(({ row }) => checkpointOfRow(row).pages === pages, moved);
      pacer.spend(indexTable, CHECKPOINT_UNITS);
      options.onPage?.();
    }
  } catch (error) {
    await claim.release();
    throw error;
  }
}

/** Counts what the sync itself reads, since the Scan leaves out the values of fields. */
async function syncAndCount(
  lease: Lease,
  keys: readonly Item[],
  { coverage, lastItem }: Checkpoint,
  { pacer, deadline }: Pace,
): Promise<Pick<Checkpoint, "coverage" | "lastItem"> & { writeUnits: number }> {
  const { definition } = lease.generation;
  const byItem = new Map<ItemId, Coverage>();
  const onRead = ({ id, content }: Observation): void => {
    if (coverage && id !== lastItem) byItem.set(id, content ? coverageOf(definition, content, coverage) : NO_COVERAGE);
  };
  const result = await sync(lease, keys, { reason: "backfill", pacer, deadline, onRead });
  throwIfFailed(lease.index, result);
  const lastKey = keys.at(-1);
  return {
    coverage: coverage && [...byItem.values()].reduce(addCoverage, coverage),
    lastItem: lastKey ? itemId(definition, lastKey) : lastItem,
    writeUnits: result.writeUnits,
  };
}
