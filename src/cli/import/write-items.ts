import { chunks, putAll } from "../../core/store/batches.ts";
import type { Pacer } from "../../core/store/pacer.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { MAX_BATCH_WRITE } from "../../core/store/store.ts";
import { putUnits } from "../../core/store/units.ts";
import type { Item } from "../../core/values/attribute.ts";

const GROUP_ITEMS = 8 * MAX_BATCH_WRITE;
/** Write units, so 1 MB at most. */
const GROUP_UNITS = 1024;

/** Writes items whose keys all differ, in groups, and reports how many are done after each. */
export async function writeItems(
  runtime: Runtime,
  table: string,
  pacer: Pacer,
  items: AsyncIterable<Item>,
  report: (written: number) => void,
): Promise<void> {
  const paced = pacer.paced(runtime);
  const group: Item[] = [];
  let units = 0;
  let count = 0;
  const flush = async (): Promise<void> => {
    const batches = chunks(group.splice(0), MAX_BATCH_WRITE);
    const results = await Promise.allSettled(batches.map((batch) => putAll(paced, table, batch)));
    for (const result of results) if (result.status === "rejected") throw result.reason;
    units = 0;
    report(count);
    await pacer.share(table);
  };

  await pacer.share(table);
  for await (const item of items) {
    group.push(item);
    units += putUnits([item]);
    count++;
    // A group is at most about a second's worth, so that a small table gets no burst.
    if (group.length === GROUP_ITEMS || units >= Math.min(GROUP_UNITS, pacer.rate(table, "write"))) await flush();
  }
  await flush();
}
