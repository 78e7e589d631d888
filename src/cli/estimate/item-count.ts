import { sum } from "../../core/store/units.ts";

/** Fewer partitions than this say too little of how partitions differ. */
const MIN_PARTITIONS = 10;

/** What one partition of a sample holds. */
export interface Partition {
  readonly rows: number;
  /** Those that belong in the index. */
  readonly items: number;
}

export interface ItemCount {
  readonly likely: number;
  readonly low: number;
  /** Undefined if the size of the table is not known. */
  readonly high?: number;
}

/** Scales the items of a sample to a table of `tableRows`, with a range that holds the true count about 19 times in 20. */
export function scaleItems(partitions: readonly Partition[], tableRows: number, cutShort: boolean): ItemCount {
  const rows = sum(partitions.map((partition) => partition.rows));
  const items = sum(partitions.map((partition) => partition.items));
  const unread = tableRows - rows;
  const share = items / Math.max(1, rows);
  const likely = Math.round(share * tableRows);
  // All that is certain is that each unread row is an item or is not.
  const certain = { likely, low: items, high: items + unread };
  const count = partitions.length;
  if (cutShort || count < MIN_PARTITIONS) return certain;

  // The standard error of a ratio estimate from a cluster sample: partitions were drawn, not rows.
  const squares = sum(partitions.map((partition) => (partition.items - share * partition.rows) ** 2));
  const error = (tableRows / rows) * Math.sqrt((((unread / tableRows) * count) / (count - 1)) * squares);
  // The rule of three: up to 3 in `count` partitions may be of a kind that the sample never met.
  const margin = 2 * error + (3 / count) * unread;
  return {
    likely,
    low: Math.max(certain.low, Math.floor(likely - margin)),
    high: Math.min(certain.high, Math.ceil(likely + margin)),
  };
}
