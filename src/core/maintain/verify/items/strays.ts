import { readCatalogs } from "../../../catalog/catalog-table.ts";
import { SakuinError } from "../../../errors.ts";
import { type Head, isTombstone } from "../../../format/head.ts";
import { type ItemId, identify, itemId } from "../../../format/item-id.ts";
import { fanOutsOfCopy } from "../../../format/join/copies.ts";
import { generationOf, headKey, ownerOf } from "../../../format/keys.ts";
import { rowsOfHead } from "../../../format/kinds.ts";
import type { Layout } from "../../../format/layout.ts";
import { projectionFromAttributes, projectionToItem } from "../../../format/projection.ts";
import { chunks, getAll, removeAll } from "../../../store/batches.ts";
import { checkDeadline } from "../../../store/deadline.ts";
import { retry } from "../../../store/retry.ts";
import { addressOf, keyOf, partitionOf } from "../../../store/row-key.ts";
import type { Runtime } from "../../../store/runtime.ts";
import { REVISION, type Write } from "../../../store/store.ts";
import type { Item } from "../../../values/attribute.ts";
import { groupBy } from "../../../values/maps.ts";
import { commit, planSteps, requestWrite, type Transaction, transactionsFor } from "../../../write/commit.ts";
import { type HeadReading, ITEMS_PER_READ, readHeads } from "../../../write/observe.ts";
import { type Audit, nameOfRow, type VerifyOptions } from "../audit.ts";
import type { Finding } from "../finding.ts";
import { isUntouched, versionOf } from "./suspects.ts";

export function isHeadRow(layout: Layout, row: Item): boolean {
  return addressOf(row) === addressOf(headKey(layout, ownerOf(row)));
}

/** The source key that a head holds, provided that it is the key of this very head. */
export function keyInHead(layout: Layout, id: ItemId, { content, change, links }: Head): Item | undefined {
  const { definition } = layout;
  const projection = (content ?? change?.to)?.projection;
  const key = identify(definition, projection ? projectionToItem(definition, projection) : (links?.key ?? {}));
  return key && itemId(definition, key) === id ? key : undefined;
}

/** Finds, among rows of a generation, the entries that their head does not call for and the heads that name no item. */
export async function checkStrays(audit: Audit, rows: readonly Item[]): Promise<void> {
  const { lease } = audit;
  const { runtime, generation } = lease;
  const byOwner = groupBy(rows, ownerOf);

  for (const batch of chunks([...byOwner.keys()], ITEMS_PER_READ)) {
    // One item at a time, since the addresses of each can take megabytes.
    for (const reading of await retry(runtime, () => readHeads(lease, batch))) {
      const accounted = accountedFor(generation, reading);
      const strays = (byOwner.get(reading.id) ?? []).filter((row) => !accounted.has(addressOf(row)));
      for (const row of strays) await checkStray(audit, row);
    }
  }
}

function checkStray(audit: Audit, row: Item): Promise<void> {
  const { lease } = audit;
  const { runtime, generation } = lease;
  checkDeadline(runtime.now(), audit.deadline);
  const isHead = isHeadRow(generation, row);
  // Items may have joined a stray copy.
  const { definition } = generation;
  const fanOuts = definition.copying ? fanOutsOfCopy(generation, projectionFromAttributes(definition, row)) : [];
  return confirmStray(audit, {
    id: ownerOf(row),
    isAccountedFor: (reading) => accountedFor(generation, reading).has(addressOf(row)),
    async find({ id, head }) {
      if (!(await lease.read([keyOf(row)]))[0]) return undefined;
      const key = keyInHead(generation, id, head);
      return { what: isHead ? "head" : "entry", ...(key ? { key } : { row: nameOfRow(lease, row) }) };
    },
    removal: (reading, unchanged) =>
      isHead
        ? transactionsFor(lease, reading, planSteps(lease, reading, {}))
        : [[unchanged, { kind: "delete", key: keyOf(row) }, ...fanOuts.map((each) => requestWrite(lease, each))]],
  });
}

/** The addresses of the rows that may exist while the head is as read. */
function accountedFor(layout: Layout, { id, row, head }: HeadReading): Set<string> {
  const entries = [head, { content: head.change?.to }].flatMap((each) => rowsOfHead(layout, id, each));
  const sound = row && (isTombstone(row) || keyInHead(layout, id, head));
  return new Set([...entries, ...(sound ? [row] : [])].map(addressOf));
}

/** A row or document that its item's head seemed not to call for. */
interface Suspect {
  readonly id: ItemId;
  isAccountedFor(head: HeadReading): boolean;
  /** Reads it again. Undefined if it has gone. */
  find(head: HeadReading): Promise<Pick<Finding, "what" | "key" | "row"> | undefined>;
  /** `unchanged` holds while the head is as it was read. */
  removal(head: HeadReading, unchanged: Write): Iterable<Transaction>;
}

/** A suspect is a stray if it exists between two equal readings of a head that does not account for it. */
export async function confirmStray(audit: Audit, suspect: Suspect): Promise<void> {
  const { lease } = audit;
  const { runtime, index, generation } = lease;
  const { id } = suspect;
  let reported = false;

  await retry(runtime, async () => {
    const [before] = await readHeads(lease, [id]);
    if (!before || suspect.isAccountedFor(before)) return;
    const found = await suspect.find(before);
    if (!found) return;
    const [after] = await readHeads(lease, [id]);
    if (!after || !isUntouched(versionOf(before), after, runtime.now()))
      throw new SakuinError("sync.stale", "An item keeps changing.");

    await lease.confirm();
    if (!reported) audit.report({ index, kind: "stray", ...found });
    reported = true;
    if (!audit.repair) return;

    const unchanged: Write = {
      kind: "check",
      key: headKey(generation, id),
      guard: { revision: after.row?.[REVISION] },
    };
    for (const transaction of suspect.removal(after, unchanged)) await commit(lease, before.readAt, transaction, audit);
  });
}

/**
 * Finds rows of no generation at all. A generation enters the catalog before its first row and leaves after its last,
 * so a row that was seen before the catalog was read, and is still there after, is a stray.
 */
export async function checkOrphans(
  runtime: Runtime,
  table: string,
  rows: readonly Item[],
  options: VerifyOptions,
): Promise<void> {
  if (rows.length === 0) return;
  const known = (await readCatalogs(runtime)).flatMap(({ generations }) => generations.map(({ id }) => id));
  const keys = rows.filter((row) => !known.includes(generationOf(row))).map(keyOf);
  const orphans = await retry(runtime, () => getAll(runtime, { table, keys, consistent: true }));
  for (const row of orphans) options.report({ kind: "stray", what: "row", row: `${table} ${partitionOf(row)}` });
  if (options.repair) await removeAll(runtime, table, orphans.map(keyOf));
}
