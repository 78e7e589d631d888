import { type Cache, createCache } from "./cache.ts";
import { type Serial, serial } from "./serial.ts";

/** Weights are those of `BuiltSegment`: a product with a short name weighs about 250. */
export interface MergeLimits {
  /** A shard's pending rows are merged once they reach either of these. */
  readonly pendingRows: number;
  readonly pendingBytes: number;
  /** In a shard that weighs `locatedWeight` or more, a writer saves locations once this many pending rows lack them. */
  readonly unlocatedRows: number;
  readonly locatedWeight: number;
  /** Writers merge segments that weigh less than this, which takes them a second at most. */
  readonly smallWeight: number;
  /** The most that a job merges at once, so that it fits one Lambda run. That takes about 500 MB. */
  readonly largestWeight: number;
  /** A block of a column's terms, before compression. A column with more terms than fill a few is stored in blocks. */
  readonly columnBlockBytes: number;
}

/** What the writers of one process share. */
export interface Merging {
  readonly limits: MergeLimits;
  readonly cache: Cache;
  /** Segments are built one at a time, since each can take much of the memory. */
  readonly inTurn: Serial;
  /** Called when a writer could not record that a shard needs a merge, so that nothing in the table tells of it. */
  readonly onUnrecorded?: () => void;
}

export const MERGE_LIMITS: MergeLimits = {
  pendingRows: 100,
  pendingBytes: 24 * 1024,
  unlocatedRows: 4,
  locatedWeight: 25_000_000,
  smallWeight: 2_000_000,
  largestWeight: 44_000_000,
  columnBlockBytes: 16_000,
};

export function createMerging(limits: MergeLimits = MERGE_LIMITS): Merging {
  return { limits, cache: createCache(), inTurn: serial() };
}
