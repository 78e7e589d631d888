import type { IndexConfig } from "../../core/definition/config.ts";
import { defineIndex, isSearchIndex } from "../../core/definition/definition.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { prefixOf } from "../../core/format/keys.ts";
import { scopesOf } from "../../core/format/tenants.ts";
import { chunks } from "../../core/store/batches.ts";
import { partitionOf } from "../../core/store/row-key.ts";
import {
  putUnits,
  READ_UNIT_BYTES,
  ROW_OVERHEAD_BYTES,
  readUnits,
  sum,
  TRANSACTION_FACTOR,
  type Units,
} from "../../core/store/units.ts";
import { itemBytes } from "../../core/values/attribute.ts";
import { extractJoined } from "../../core/write/join/read-joined.ts";
import { updatablePaths, updatesOf } from "./changes.ts";
import { type JoinEstimate, type JoinedSamples, loadJoined, priceJoin } from "./joins.ts";
import { MemoryIndex } from "./memory-index.ts";
import { changesPerShard, estimateShards, pacedSeconds, type ShardEstimate } from "./pace.ts";
import type { Sample } from "./sample.ts";
import { growthOf, type SearchEstimate, searchSample } from "./search.ts";

/** Records in a batch of the stream. */
const STREAM_BATCH = 20;
const NONE: Units = { writeUnits: 0, readUnits: 0 };

type Stored = Record<"rows" | "bytes" | "units", number>;

export interface ChangeEstimate extends Units {
  readonly change: "insert" | "update" | "delete";
  /** The one attribute that an update changes. */
  readonly attribute?: string;
}

export interface BulkEstimate extends Units {
  readonly seconds: number;
}

export interface Estimate {
  /** Source items that belong in the index. */
  readonly items: number;
  /** Means for one change, merges included. There is no update of an attribute whose value is the same throughout. */
  readonly changes: readonly ChangeEstimate[];
  /** Of each join that gives some sampled item a row. */
  readonly joins?: readonly JoinEstimate[];
  readonly backfill: BulkEstimate;
  /** Deleting the index once a successor of the same size has replaced it, in a table that holds just the two. */
  readonly sweep: BulkEstimate;
  readonly storageBytes: number;
  /** Of a search index. */
  readonly search?: SearchEstimate;
  readonly shards?: ShardEstimate;
}

/** Builds the index from the sample in memory, changes every item in every way, and scales what that is billed. */
export async function estimate(
  stack: Stack,
  config: IndexConfig,
  sample: Sample,
  joined?: JoinedSamples,
  peakChanges?: number,
): Promise<Estimate> {
  const items = sample.items.likely;
  const scanUnits = scanUnitsOf(sample);
  const rows = [...sample.rows];
  if (rows.length === 0) {
    return {
      items,
      changes: [],
      backfill: inBulk({ ...NONE, readUnits: scanUnits }),
      sweep: inBulk(NONE),
      storageBytes: 0,
    };
  }
  const definition = defineIndex(stack, config);
  const isSearch = isSearchIndex(definition);
  // A sample has too few items of each tenant for a merge, so it is indexed as one shard of one tenant, once for
  // each tenant that an item has.
  const asOneTenant = isSearch && config.require.length > 0;
  const open = { ...config, ...(isSearch && { require: [], visibleTo: undefined, shards: 1 }) };
  const index = await new MemoryIndex({ ...stack, config: { ...stack.config, indexes: [open] } }, config.name).deploy();
  if (joined) await loadJoined(index, rows, joined);
  const extracts = await extractJoined(
    await index.lease(),
    rows.map((row) => ({ row, linked: "any" })),
  );
  const contents = extracts.flatMap(({ content }) => content ?? []);
  const tenants = asOneTenant
    ? Math.max(1, mean(extracts.map(({ content }) => scopesOf(definition, content).length)))
    : 1;
  const scale = items / rows.length;

  const growth =
    isSearch && contents.length > 0
      ? growthOf(index, contents, Math.max(1, scale), STREAM_BATCH)
      : { mergeUnits: 0, coldUnits: 0 };
  // The sample has only the attributes that the index reads, but a read is billed for the whole row.
  const unsampled = readUnits(sample.rowBytes, true) - readUnits(mean(rows.map(itemBytes)), true);
  const perItem = ({ writeUnits, readUnits }: Units): Units => ({
    writeUnits: tenants * (writeUnits + growth.mergeUnits),
    readUnits: readUnits + Math.max(0, unsampled),
  });
  const meanOf = async (count: number, work: () => Promise<void>): Promise<Units> => {
    const bill = await index.tables.billed(work);
    return perItem({ writeUnits: bill.writeUnits / count, readUnits: bill.readUnits / count });
  };

  const copies = await scaleCopies(index, joined);
  const empty = storedIn(index);
  const built = await meanOf(rows.length, () => index.feed(rows));
  const full = storedIn(index);
  const total = (name: keyof typeof full): number => tenants * scale * (full[name] - empty[name]) + copies[name];
  const search = isSearch ? await searchSample(index, rows) : undefined;

  const joins: JoinEstimate[] = [];
  for (const join of definition.joins ?? []) {
    const joinedRows = joined?.samples.get(join.name);
    const priced = joinedRows && (await priceJoin(index, join, joinedRows, scale, perItem));
    if (priced) joins.push(priced);
  }

  const updates: ChangeEstimate[] = [];
  for (const path of updatablePaths(definition)) {
    const changed = updatesOf(definition, rows, path);
    if (changed.size === 0) continue;
    for (const [i, row] of changed) {
      // With latestPerPartition, the new row may have an earlier sort key than the one that it is to replace.
      index.tables.set(definition.sourceTable, rows[i] ?? row, undefined);
      rows[i] = row;
    }
    const units = await meanOf(changed.size, () => index.feed([...changed.values()], STREAM_BATCH, "change"));
    updates.push({ change: "update", attribute: path.join("."), ...units });
  }
  const deleted = await meanOf(rows.length, async () => {
    for (const batch of chunks(rows, STREAM_BATCH)) await index.delete(batch);
    await index.runJobs();
  });
  const inserted = await meanOf(rows.length, () => index.feed(rows, STREAM_BATCH, "change"));

  const backfill = inBulk(
    {
      writeUnits: items * built.writeUnits + TRANSACTION_FACTOR * copies.units,
      readUnits: items * built.readUnits + scanUnits + copies.readUnits,
    },
    scanUnits + items * readUnits(sample.rowBytes, true),
  );
  // A Scan meets the items of many tenants side by side, so no one tenant's shards hold it up.
  const queued = { items: asOneTenant ? 0 : items, seconds: backfill.seconds };
  const perShard = isSearch && contents.length > 0 && changesPerShard((await index.lease()).generation, contents);
  const shards = perShard ? estimateShards(config.shards, perShard, queued, peakChanges) : undefined;
  const throughShards = shards ? Math.ceil(queued.items / Math.max(1, shards.changesPerSecond)) : 0;

  return {
    items,
    changes: [{ change: "insert", ...inserted }, ...updates, { change: "delete", ...deleted }],
    joins: definition.joins && joins,
    backfill: { ...backfill, seconds: Math.max(backfill.seconds, throughShards) },
    sweep: inBulk({ writeUnits: total("units"), readUnits: (2 * total("bytes")) / READ_UNIT_BYTES }),
    storageBytes: Math.round(total("bytes") + total("rows") * ROW_OVERHEAD_BYTES),
    search: search && {
      ...search,
      asOneTenant,
      warm: config.shards * search.warm,
      cold: config.shards * search.cold + growth.coldUnits,
    },
    shards,
  };
}

function inBulk(units: Units, sourceReads?: number): BulkEstimate {
  const seconds = Math.ceil(pacedSeconds(units, sourceReads));
  return { writeUnits: Math.round(units.writeUnits), readUnits: Math.round(units.readUnits), seconds };
}

/** What the copies of the joined tables take when they are whole, and the read units for making them. */
async function scaleCopies(index: MemoryIndex, joined?: JoinedSamples): Promise<Stored & { readUnits: number }> {
  const total = { rows: 0, bytes: 0, units: 0, readUnits: 0 };
  for (const { generation } of (await index.lease()).copies) {
    const sample = joined?.samples.get(generation.definition.copying?.name ?? "");
    if (!sample?.rows.length) continue;
    const stored = storedIn(index, prefixOf(generation));
    for (const name of ["rows", "bytes", "units"] as const)
      total[name] += (stored[name] * sample.items.likely) / sample.rows.length;
    // The Scan, and then a head and a row for each copy.
    total.readUnits += scanUnitsOf(sample) + sample.items.likely * (1 + readUnits(sample.rowBytes, true));
  }
  return total;
}

function scanUnitsOf({ tableRows, rowBytes }: Sample): number {
  return (tableRows * rowBytes) / READ_UNIT_BYTES;
}

function storedIn({ tables, definition }: MemoryIndex, prefix = ""): Stored {
  const rows = [...tables.rows(definition.indexTable)].filter((row) => partitionOf(row).startsWith(prefix));
  return { rows: rows.length, bytes: sum(rows.map(itemBytes)), units: putUnits(rows) };
}

function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}
