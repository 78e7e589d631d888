import { attributesRead, type Definition } from "../../core/definition/definition.ts";
import { meetsWhere } from "../../core/definition/where.ts";
import type { Pacer } from "../../core/store/pacer.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { partitionOf, sampleTable } from "../../core/store/sample.ts";
import { sum } from "../../core/store/units.ts";
import { type Item, itemBytes } from "../../core/values/attribute.ts";
import { groupBy } from "../../core/values/maps.ts";
import { type ItemCount, scaleItems } from "./item-count.ts";

/** Counting an item is cheap, but indexing it is not. */
const MAX_PRICED = { items: 1000, bytes: 4 * 2 ** 20 };

export interface Sample {
  /** Rows that are items of the index, taken evenly from those read, with only the attributes that it reads. */
  readonly rows: readonly Item[];
  readonly rowsRead: number;
  /** Whether all of the table's rows were read. */
  readonly complete: boolean;
  /** Whether a partition was too long to read to its end. */
  readonly cutShort: boolean;
  readonly tableRows: number;
  /** How many items the index has for the whole table. */
  readonly items: ItemCount;
  /** The mean size of a whole row, by which reading one is billed. */
  readonly rowBytes: number;
}

export async function takeSample(
  runtime: Runtime,
  definition: Definition,
  size: number,
  pacer?: Pacer,
): Promise<Sample> {
  const request = { table: definition.sourceTable, attributes: attributesRead(definition) };
  await pacer?.share(request.table);
  const paced = pacer?.paced(runtime) ?? runtime;
  const { sample, complete, cutShort, ...described } = await sampleTable(paced, request, size, pacer);
  const byPartition = groupBy(sample, (row) => partitionOf(row, definition.key));
  const partitions = [...byPartition.values()].map((rows) => ({ rows, items: itemsAmong(rows, definition) }));
  const items = partitions.flatMap((partition) => partition.items);

  // The description can be hours old, and says 0 of a table that was filled since.
  const outdated = !complete && described.items <= sample.length;
  const tableRows = complete ? sample.length : Math.max(sample.length, described.items);
  const sizes = partitions.map((partition) => ({ rows: partition.rows.length, items: partition.items.length }));
  const sampledBytes = sum(sample.map(itemBytes)) / Math.max(1, sample.length);
  return {
    // An item needs all of its joined rows.
    rows: definition.copying ? items : thinned(items),
    rowsRead: sample.length,
    complete,
    cutShort,
    tableRows,
    items: outdated ? { likely: items.length, low: items.length } : scaleItems(sizes, tableRows, cutShort),
    rowBytes: Math.max(sampledBytes, described.bytes / Math.max(1, described.items)),
  };
}

function itemsAmong(partition: readonly Item[], { where, latestPerPartition }: Definition): Item[] {
  const selected = partition.filter((row) => meetsWhere(where, row));
  return latestPerPartition ? selected.slice(-1) : selected;
}

/** Steps of the golden ratio spread evenly. Taking every nth item could fall in step with the partitions. */
function thinned(items: readonly Item[]): Item[] {
  const step = (Math.sqrt(5) - 1) / 2;
  const share = Math.min(MAX_PRICED.items / items.length, MAX_PRICED.bytes / sum(items.map(itemBytes)));
  return items.filter((_, i) => (i * step) % 1 < share);
}
