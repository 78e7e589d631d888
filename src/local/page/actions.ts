import type { IndexConfig } from "../../core/definition/config.ts";
import { attributesRead, type Definition, defineIndex } from "../../core/definition/definition.ts";
import { meetsWhere } from "../../core/definition/where.ts";
import { keyIn } from "../../core/format/item-id.ts";
import { getOne, removeAll } from "../../core/store/batches.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { fingerprint, type Item, itemBytes, valueAt } from "../../core/values/attribute.ts";
import { encodeNumber } from "../../core/values/bytes.ts";
import { readLatest } from "../../core/write/observe.ts";
import type { RunnerParts } from "../runner.ts";
import { type Draft, type Edit, type ItemRequest, refuse, type Written } from "./changes.ts";
import { draftOf, edited, keyFrom, type Surroundings } from "./edits.ts";
import { type Column, pageIndex } from "./model.ts";
import { addItem, updateItem } from "./source-writer.ts";

const MAX_ITEM_BYTES = 400 * 1024;
const ROWS_CONSULTED = 1000;

export interface PageParts extends Omit<RunnerParts, "streams"> {
  /** Returns once every earlier write is indexed. */
  readonly catchUp: () => Promise<void>;
}

/** A source item holds attributes that the page must not see, so only drafts of the named ones leave this function. */
export async function act(parts: PageParts, index: IndexConfig, request: ItemRequest): Promise<Draft[] | Written> {
  const { stack, runtime, client, catchUp } = parts;
  const { columns, login, version } = pageIndex(stack.config, index);
  if (request.version !== version) refuse("stale");
  const { action, edits } = request;
  const definition = defineIndex(stack, index);
  const table = definition.sourceTable;

  const isNew = action === "add" || (action === "open" && request.key.length === 0);
  const before = isNew ? {} : await getOne(runtime, table, keyFrom(columns, request.key));
  if (!before) {
    // The page now searches again, and should not find the item. It is gone even if the index cannot follow.
    await catchUp().catch(() => {});
    refuse("gone");
  }
  const around = await surroundings(runtime, definition);
  if (action === "open") {
    return columns.filter(({ returned }) => returned || isNew).map((column) => draftOf(before, column, around));
  }

  let after = before;
  if (action === "delete") await removeAll(runtime, table, [keyIn(before, definition.key)]);
  else {
    const clock =
      action === "login" ? (columns.find(({ title }) => title === login) ?? refuse("malformed")) : undefined;
    const setClock = clock && [{ column: clock.title, before: draftOf(before, clock, around).text, after: "now" }];
    after = edited(before, columns, setClock ?? (isNew ? withRequired(columns, edits) : edits), around);
    if (itemBytes(after) > MAX_ITEM_BYTES) refuse("tooLarge");
    const sameKey = fingerprint(keyIn(before, definition.key)) === fingerprint(keyIn(after, definition.key));
    if (!sameKey && action === "edit") refuse("malformed");
    if (clock?.key) {
      // The index shows the row with the greatest sort key, so a login in any other row would never be seen.
      const order = compareSortKeys(definition, after, (await readLatest(runtime, definition, before)) ?? before);
      if (order < 0) refuse("sortsLower");
      if (order === 0) return { milliseconds: 0, note: "sameTime" };
    }
    if (!sameKey) await addItem(client, definition, after);
    else if (!(await updateItem(client, definition, before, after)))
      return { milliseconds: 0, note: clock ? "sameTime" : "unchanged" };
  }

  const writtenAt = runtime.now();
  await catchUp().catch(() => refuse("notFollowed"));
  const milliseconds = runtime.now() - writtenAt;
  return { milliseconds, note: await noteOn(runtime, definition, after, action === "delete") };
}

/** A required column that was left untouched counts as blank. */
function withRequired(columns: readonly Column[], edits: readonly Edit[]): Edit[] {
  const lacking = columns.filter(({ required, title }) => required && !edits.some(({ column }) => column === title));
  return [...lacking.map(({ title }) => ({ column: title, before: "", after: "" })), ...edits];
}

async function surroundings(runtime: Runtime, definition: Definition): Promise<Surroundings> {
  const { sourceTable: table, where } = definition;
  const request = { table, attributes: attributesRead(definition), limit: ROWS_CONSULTED, consistent: true };
  const { items } = await runtime.store.scan({ ...request, segment: 0, segments: 1 });
  // In a single-table design, another entity type may use the same attribute differently.
  const own = items.filter((row) => meetsWhere(where, row));
  return { rows: own.length > 0 ? own : items, now: runtime.now() };
}

async function noteOn(runtime: Runtime, definition: Definition, row: Item, deleted: boolean): Promise<Written["note"]> {
  if (!deleted && !meetsWhere(definition.where, row)) return "excluded";
  if (!definition.latestPerPartition) return undefined;
  const latest = await readLatest(runtime, definition, row);
  if (!latest || compareSortKeys(definition, latest, row) === 0) return undefined;
  return deleted ? "earlierRow" : "laterRow";
}

/** In DynamoDB's order: numbers by value, strings and binary by their bytes. */
function compareSortKeys({ key }: Definition, a: Item, b: Item): number {
  const bytesOf = (row: Item): Buffer => {
    const { S = "", N, B } = valueAt(row, [key[1]?.name ?? ""]) ?? {};
    return N === undefined ? Buffer.from(B ?? S) : Buffer.from(encodeNumber(N), "latin1");
  };
  return Buffer.compare(bytesOf(a), bytesOf(b));
}
