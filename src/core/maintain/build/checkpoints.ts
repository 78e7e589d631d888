import type { Generation } from "../../catalog/catalog.ts";
import type { ItemId } from "../../format/item-id.ts";
import { checkpointKey } from "../../format/keys.ts";
import { getEach } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { Item } from "../../values/attribute.ts";
import { type Coverage, NO_COVERAGE } from "../coverage.ts";

/** How far the backfill of one scan segment has come. Every row before `after` has been synced. */
export interface Checkpoint {
  readonly after?: Item;
  readonly done: boolean;
  readonly pages: number;
  readonly rows: number;
  /** Of those rows. Undefined if version 0.3, which did not count, has scanned some of them. */
  readonly coverage?: Coverage;
  /** The last item so far. Under `latestPerPartition`, its rows may go on in the next page. */
  readonly lastItem?: ItemId;
}

export function checkpointOfRow(row: Item | undefined): Checkpoint {
  const pages = Number(row?.pages?.N ?? 0);
  const coverage: Coverage | undefined = row?.coverage?.S === undefined ? undefined : JSON.parse(row.coverage.S);
  return {
    after: row?.after?.M,
    done: row?.done?.BOOL === true,
    pages,
    rows: Number(row?.rows?.N ?? 0),
    coverage: pages === 0 ? NO_COVERAGE : coverage,
    lastItem: row?.lastItem?.S,
  };
}

export function checkpointAttributes({ after, done, pages, rows, coverage, lastItem }: Checkpoint): Item {
  return {
    ...(after && { after: { M: after } }),
    done: { BOOL: done },
    pages: { N: `${pages}` },
    rows: { N: `${rows}` },
    ...(coverage && { coverage: { S: JSON.stringify(coverage) } }),
    ...(lastItem && !done && { lastItem: { S: lastItem } }),
  };
}

export function checkpointKeys(generation: Generation): Item[] {
  return Array.from({ length: generation.segments }, (_, part) => checkpointKey(generation, part));
}

/** By scan segment. */
export async function readCheckpoints(runtime: Runtime, generation: Generation): Promise<Checkpoint[]> {
  const request = { table: generation.definition.indexTable, keys: checkpointKeys(generation), consistent: true };
  return (await retry(runtime, () => getEach(runtime, request))).map(checkpointOfRow);
}

/** The numbers of the scan segments that are not done. */
export async function unfinishedScanSegments(runtime: Runtime, generation: Generation): Promise<number[]> {
  return (await readCheckpoints(runtime, generation)).flatMap(({ done }, part) => (done ? [] : [part]));
}
