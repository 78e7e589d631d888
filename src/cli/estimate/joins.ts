import { Lease } from "../../core/catalog/lease.ts";
import type { Definition } from "../../core/definition/definition.ts";
import { accessOf, type Join } from "../../core/definition/joins.ts";
import { meetsWhere } from "../../core/definition/where.ts";
import { copyLayout } from "../../core/format/join/copies.ts";
import { linkIdsOfRow } from "../../core/format/join/join-values.ts";
import { linkPartition } from "../../core/format/keys.ts";
import { chunks } from "../../core/store/batches.ts";
import type { Pacer } from "../../core/store/pacer.ts";
import { rowsIn } from "../../core/store/row-key.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { MAX_BATCH_GET, type Store } from "../../core/store/store.ts";
import { sum, type Units } from "../../core/store/units.ts";
import type { Item } from "../../core/values/attribute.ts";
import { extractJoined } from "../../core/write/join/read-joined.ts";
import { MemoryIndex } from "./memory-index.ts";
import { type Sample, takeSample } from "./sample.ts";

/** A fan-out is priced on rows that have about this many items between them. */
const PRICED_LINKS = 1000;

/** The joined tables, of which an estimate reads a sample, and the rows that the sampled items join by key. */
export interface JoinedSamples {
  readonly store: Store;
  /** By join. */
  readonly samples: ReadonlyMap<string, Sample>;
}

/** What it costs to change one row of a joined table, on average. */
export interface JoinEstimate extends Units {
  readonly join: string;
  /** The items that join one row, on average. The units include a sync of each. */
  readonly fanOut: number;
  /** Set if the join is copied and only some of its rows were read, so that the items were priced without the rest. */
  readonly partial?: true;
}

export async function sampleJoins(
  runtime: Runtime,
  definition: Definition,
  size: number,
  pacer?: Pacer,
): Promise<JoinedSamples> {
  const samples = new Map<string, Sample>();
  for (const join of definition.joins ?? []) {
    samples.set(join.name, await takeSample(runtime, joinedRowsOf(definition, join), size, pacer));
  }
  return { store: (pacer?.paced(runtime) ?? runtime).store, samples };
}

/** Gives an index in memory the rows that these items join. Those that are copied come from the samples. */
export async function loadJoined(index: MemoryIndex, items: readonly Item[], joined: JoinedSamples): Promise<void> {
  const { tables, definition, runtime } = index;
  const joins = definition.joins ?? [];
  // Two joins may take different attributes of one row.
  const keep = (table: string, row: Item): Item => {
    const merged = { ...tables.peek(table, row), ...row };
    tables.set(table, row, merged);
    return merged;
  };
  for (const join of joins.filter((each) => accessOf(each) === "copies")) {
    const rows = joined.samples.get(join.name)?.rows ?? [];
    for (const batch of chunks(rows, MAX_BATCH_GET)) {
      await index.change(
        join.table,
        batch.map((row) => ({ newImage: keep(join.table, row) })),
      );
    }
  }

  const kept = <Answer extends { items: Item[] }>(table: string, answer: Answer): Answer => {
    for (const row of answer.items) keep(table, row);
    return answer;
  };
  const store: Store = {
    ...runtime.store,
    get: async (request) => kept(request.table, await joined.store.get(request)),
    query: async (request) =>
      request.table === definition.indexTable
        ? tables.query(request)
        : kept(request.table, await joined.store.query(request)),
  };
  const lease = new Lease({ ...runtime, store }, index.name, (await index.lease()).generation, runtime.now());
  await extractJoined(
    lease,
    items.map((row) => ({ row, linked: "any" })),
  );
}

/**
 * Deletes some joined rows and puts them back, one in each batch of the stream. The index holds a sample of the items,
 * each of which stands for `scale`. `perItem` adds what a sample is too small to show.
 */
export async function priceJoin(
  index: MemoryIndex,
  join: Join,
  sample: Sample,
  scale: number,
  perItem: (measured: Units) => Units,
): Promise<JoinEstimate | undefined> {
  const { tables, definition } = index;
  const { generation } = await index.lease();
  const linksTo = (row: Item): number =>
    linkIdsOfRow(join, row)
      .map((link) => rowsIn(definition.indexTable, linkPartition(generation, link)))
      .flatMap((request) => tables.query({ ...request, consistent: true }).items).length;
  const { where } = joinedRowsOf(definition, join);
  const rows = [...tables.rows(join.table)].filter((row) => meetsWhere(where, row));
  const linked = rows.map((row) => ({ row, links: linksTo(row) })).filter(({ links }) => links > 0);
  if (linked.length === 0) return undefined;

  const priced: Item[] = [];
  let links = 0;
  for (const each of linked) {
    if (links >= PRICED_LINKS) break;
    priced.push(each.row);
    links += each.links;
  }
  const changeEach = async (image: "oldImage" | "newImage"): Promise<void> => {
    for (const row of priced) await index.change(join.table, [{ [image]: row }]);
    await index.runJobs();
  };
  await changeEach("oldImage");
  const bill = await tables.billed(() => changeEach("newImage"));

  const isCopied = accessOf(join) === "copies";
  // Every row that the items join by key has been read, but of copied rows only the sample.
  const fanOut =
    (scale * sum(linked.map((each) => each.links))) / Math.max(rows.length, isCopied ? 0 : sample.items.likely);
  const alone = await priceUnlinked(index, join, priced);
  const share = (units: keyof Units): number => Math.max(0, bill[units] - priced.length * alone[units]) / links;
  const item = perItem({ writeUnits: share("writeUnits"), readUnits: share("readUnits") });
  return {
    join: join.name,
    fanOut,
    writeUnits: alone.writeUnits + fanOut * item.writeUnits,
    readUnits: alone.readUnits + fanOut * item.readUnits,
    partial: isCopied && !sample.complete ? true : undefined,
  };
}

/** What one of these rows costs in an index that has no items. */
async function priceUnlinked({ stack, name }: MemoryIndex, { table }: Join, rows: readonly Item[]): Promise<Units> {
  const empty = await new MemoryIndex(stack, name).deploy();
  const bill = await empty.tables.billed(async () => {
    for (const newImage of rows) await empty.change(table, [{ newImage }]);
  });
  return { writeUnits: bill.writeUnits / rows.length, readUnits: bill.readUnits / rows.length };
}

/** Says which rows of its table a join may take, and what it takes of them. */
function joinedRowsOf(definition: Definition, join: Join): Definition {
  return copyLayout({ id: "", format: 0, definition }, join).definition;
}
