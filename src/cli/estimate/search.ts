import { inflateRawSync } from "node:zlib";
import type { Field } from "../../core/definition/config.ts";
import type { Content } from "../../core/format/content.ts";
import { LATEST_FORMAT } from "../../core/format/layout.ts";
import { parseSearch } from "../../core/query/parse/from-parameters.ts";
import { Reader } from "../../core/query/reader.ts";
import { buildSegment } from "../../core/segment/build.ts";
import { directoryCodec, PAGE_BYTES } from "../../core/segment/file.ts";
import { fieldTable } from "../../core/segment/tables.ts";
import { readUnits, sum, WRITE_UNIT_BYTES } from "../../core/store/units.ts";
import type { Item } from "../../core/values/attribute.ts";
import { readMergeable } from "../../core/write/merge/merge.ts";
import { isFull } from "../../core/write/merge/policy.ts";
import type { MemoryIndex } from "./memory-index.ts";

// What grows with the size of a search index, worked out from a segment of the sample.

const FACETS = 2;
/** What counting all values of a field reads, of either kind of column. */
const COUNTED_TABLES = ["column", "terms", "codes", "lists"] as const;
/** A manifest with locations has about this many kilobytes. */
const LOCATING_UNITS = 3;
const PAGE_UNITS = readUnits(PAGE_BYTES, false);

/** Read units for a page of hits with its total and facets, while the pending rows are half full. */
export interface SearchEstimate {
  readonly facets: readonly string[];
  readonly asOneTenant: boolean;
  readonly warm: number;
  readonly cold: number;
}

export interface Growth {
  /** For each change: those of the merges and locations that the whole index needs, and the sample is too small for. */
  readonly mergeUnits: number;
  /** What a new reader of the whole index reads, beyond what one of the sample does. */
  readonly coldUnits: number;
}

/** `contents` are those of the sample, which is `times` smaller than the whole index. Changes come `batch` at a time. */
export function growthOf(index: MemoryIndex, contents: readonly Content[], times: number, batch: number): Growth {
  const { definition } = index;
  const { limits } = index.runtime.merging;
  const { largestWeight, pendingRows, locatedWeight, unlocatedRows } = limits;
  const documents = contents.map(({ projection }) => ({ projection, readings: [] }));
  const { data, directory, weight } = buildSegment({ definition, format: LATEST_FORMAT }, documents, limits);
  const { tables } = directoryCodec(directory).decode(inflateRawSync(data.subarray(0, directory.bytes)));
  const morePages = (table: string): number =>
    (sum(tables.get(table)?.blocks.map(({ bytes }) => bytes) ?? []) * (times - 1)) / PAGE_BYTES;

  // An item is rewritten about once each time its segment doubles, and its old pages are then deleted.
  const doublings = Math.log2(Math.max(1, Math.min(times, largestWeight / weight)));
  const largeSegments = doublings / 2 + (weight * (times - 1)) / largestWeight;
  const tablesOf = (field: Field): string[] => COUNTED_TABLES.map((table) => fieldTable(definition, field, table));
  const columns = sum(facetsOf(index).flatMap(tablesOf).map(morePages));
  const isLocated = (weight * times) / definition.shards >= locatedWeight;
  const savesPerChange = isLocated ? Math.min(definition.shards / batch, 1 / unlocatedRows) : 0;
  // Each pending row that no writer has located is looked up in each segment, which takes a page at most.
  const unlocated = isLocated ? unlocatedRows : pendingRows;
  const lookups = Math.min(morePages("ids"), (unlocated / 2) * Math.max(1, largeSegments / 2));
  const directories = (directory.bytes * (times - 1)) / PAGE_BYTES / 2;
  return {
    // Writing and deleting cost a unit a kilobyte each, but a large segment compresses about twice as well as the sample.
    mergeUnits: (doublings * data.length) / contents.length / WRITE_UNIT_BYTES + savesPerChange * LOCATING_UNITS,
    coldUnits: PAGE_UNITS * (columns + lookups + directories + 3 * largeSegments),
  };
}

/** Searches the sample itself, after writing its rows again until half as many are pending as a merge takes. */
export async function searchSample(
  index: MemoryIndex,
  rows: readonly Item[],
): Promise<Omit<SearchEstimate, "asOneTenant">> {
  const { limits } = index.runtime.merging;
  const half = { ...limits, pendingRows: limits.pendingRows / 2, pendingBytes: limits.pendingBytes / 2 };
  for (const row of rows) {
    if (isFull((await readMergeable(await index.lease(), "")).rows, half)) break;
    await index.delete([row]);
    await index.write([row]);
  }
  const facets = facetsOf(index).map(({ name }) => name);
  const query = parseSearch([["total", "true"], ...facets.map((name) => ["facets", name] as const)]);
  const reader = new Reader(index.runtime, index.stack);
  const search = async (): Promise<number> => (await reader.search(index.name, query)).cost.readUnits;
  return { facets, cold: await search(), warm: await search() };
}

/** The first in the configuration that are no key. */
function facetsOf({ stack, definition }: MemoryIndex): Field[] {
  const isKey = ({ name }: Field): boolean => definition.key.some((key) => key.name === name);
  const names = stack.config.indexes.flatMap(({ fields }) => fields.map(({ name }) => name));
  const fields = names.flatMap((name) => definition.fields.find((field) => field.name === name) ?? []);
  return fields.filter((field) => field.type !== "text" && field.type !== "geo" && !isKey(field)).slice(0, FACETS);
}
