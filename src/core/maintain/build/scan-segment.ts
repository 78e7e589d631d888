import type { Lease } from "../../catalog/lease.ts";
import { attributesSelecting, type Definition } from "../../definition/definition.ts";
import { meetsWhere } from "../../definition/where.ts";
import { identify, itemId } from "../../format/item-id.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import { pageUnits } from "../../store/units.ts";
import type { Item } from "../../values/attribute.ts";
import { sync, throwIfFailed } from "../../write/sync.ts";
import { type Checkpoint, updateCheckpoint } from "./checkpoints.ts";

/** A page is sized to about this much of the rates, so that pacing is smooth. */
const PAGE_SECONDS = 0.25;
const TYPICAL_UNITS_PER_ROW = { read: 1, write: 50 };
const CHECKPOINT_UNITS = 2;

export interface ScanOptions extends Pace {
  readonly onPage?: (page: { segment: number; checkpoint: Checkpoint; problems: number }) => void;
}

/** Backfills one scan segment from its checkpoint, on a lease whose runtime is paced. Gives `taken` if another worker is at it. */
export async function backfillScanSegment(
  lease: Lease,
  segment: number,
  options: ScanOptions,
): Promise<"done" | "taken"> {
  const { runtime, generation } = lease;
  const { sourceTable, indexTable } = generation.definition;
  const { pacer, deadline } = options;
  const worker = runtime.randomBytes(9).toString("base64url");
  const claim = (): Pick<Checkpoint, "worker" | "claimedUntil"> => ({
    worker,
    claimedUntil: runtime.now() + pacer.delay + runtime.timing.claim,
  });

  let checkpoint = await updateCheckpoint(lease, segment, (current) =>
    current.done || current.claimedUntil > runtime.now() ? current : { ...current, ...claim() },
  );
  let unitsPerRow = TYPICAL_UNITS_PER_ROW;
  try {
    while (!checkpoint.done && checkpoint.worker === worker) {
      await pacer.share(sourceTable);
      await pacer.wait(options);

      const { after, pages, rows } = checkpoint;
      const rowsPerSecond = Math.min(
        pacer.rate(sourceTable, "read") / unitsPerRow.read,
        pacer.rate(indexTable, "write") / unitsPerRow.write,
      );
      const request = {
        table: sourceTable,
        attributes: attributesSelecting(generation.definition),
        consistent: true,
        segment,
        segments: generation.segments,
        limit: Math.max(1, Math.min(MAX_BATCH_GET, Math.floor(rowsPerSecond * PAGE_SECONDS))),
        after,
      };
      const page = await retry(runtime, () => runtime.store.scan(request), { attempts: BULK_ATTEMPTS, deadline });
      const keys = keysToIndex(generation.definition, page.items);
      const result = await sync(lease, keys, { reason: "backfill", pacer, deadline });
      throwIfFailed(lease.index, result);
      const scanned = Math.max(1, page.items.length);
      unitsPerRow = {
        read: (unitsPerRow.read + (pageUnits(request, page) + keys.length) / scanned) / 2,
        write: (unitsPerRow.write + result.writeUnits / scanned) / 2,
      };

      // Whoever finishes a page first moves the checkpoint, claim or no claim, so slow workers cannot starve each other.
      const moved = { after: page.next, done: !page.next, pages: pages + 1, rows: rows + page.items.length };
      checkpoint = await updateCheckpoint(lease, segment, (current) =>
        current.pages === pages ? { ...moved, ...claim() } : current,
      );
      pacer.spend(indexTable, CHECKPOINT_UNITS);
      options.onPage?.({ segment, checkpoint, problems: result.problems });
    }
  } catch (error) {
    // Spares the next worker a wait. If this fails too, the claim just runs out.
    await updateCheckpoint(lease, segment, (current) =>
      current.worker === worker ? { ...current, claimedUntil: 0 } : current,
    ).catch(() => undefined);
    throw error;
  }
  return checkpoint.done ? "done" : "taken";
}

/** Rows outside `where` need no sync: the generation is in the catalog, so the stream brings any that enter later. */
function keysToIndex(definition: Definition, rows: readonly Item[]): Item[] {
  const keys = rows
    .filter((row) => meetsWhere(definition.where, row))
    .map((row) => identify(definition, row))
    .filter((key) => key !== undefined);
  return [...new Map(keys.map((key) => [itemId(definition, key), key])).values()];
}
