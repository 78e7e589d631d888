import { liveJoinsOf } from "../../catalog/catalog.ts";
import type { Lease } from "../../catalog/lease.ts";
import { depthOf, type Join, joinsReadBy } from "../../definition/joins.ts";
import { meetsWhere } from "../../definition/where.ts";
import { type Extract, extract } from "../../format/extract.ts";
import type { Links } from "../../format/head.ts";
import { identify } from "../../format/item-id.ts";
import { holdsList, joinValuesOf } from "../../format/join/bindings.ts";
import { type Joined, NOTHING_JOINED, without } from "../../format/join/derive.ts";
import { type JoinValue, type LinkId, linkIdOf } from "../../format/join/join-values.ts";
import { JoinedRows } from "../../format/join/joined-rows.ts";
import { linksOf } from "../../format/join/links.ts";
import { chunks } from "../../store/batches.ts";
import type { Item } from "../../values/attribute.ts";
import { rowsByValue } from "./read-rows.ts";

/** Each item may join megabytes, so only this many are joined at once. They share the rows that they have in common. */
const ITEMS_PER_JOIN = 8;

export interface Joinable {
  /** Undefined if the source has no such item. */
  readonly row: Item | undefined;
  /** The links under which rows may be read. A check, which writes nothing that follows from them, may read under any. */
  readonly linked: ReadonlySet<LinkId> | "any";
}

export interface JoinedExtract extends Extract {
  /** The links that the item needs, as far as they can be known. */
  readonly links?: Links;
  /** Set if one of them does not exist yet. The content is then unknown. */
  readonly lacksLink?: true;
}

/** An item while its joins are read. */
interface Joining {
  readonly row: Item;
  readonly linked: Joinable["linked"];
  readonly links: LinkId[];
  joined: Joined;
}

/** What the index takes from each of these source rows, once its joined rows are read. */
export async function extractJoined(lease: Lease, items: readonly Joinable[]): Promise<JoinedExtract[]> {
  const { generation } = lease;
  const { definition } = generation;
  if (!definition.joins) return items.map(({ row }) => extract(generation, row));

  const extracts: JoinedExtract[] = [];
  for (const batch of chunks(items, ITEMS_PER_JOIN)) {
    const joinings = batch.map(({ row, linked }): Joining | undefined =>
      row && meetsWhere(definition.where, row) ? { row, linked, links: [], joined: NOTHING_JOINED } : undefined,
    );
    await readJoins(
      lease,
      liveJoinsOf(generation),
      joinings.flatMap((each) => each ?? []),
    );
    for (const joining of joinings) {
      const links = joining && linksOf(identify(definition, joining.row) as Item, joining.links);
      if (joining && !isLinked(joining)) extracts.push({ links, lacksLink: true, problems: [] });
      else extracts.push({ links, ...extract(generation, joining?.row, joining?.joined) });
    }
  }
  return extracts;
}

function isLinked({ links, linked }: Joining): boolean {
  return linked === "any" || links.every((link) => linked.has(link));
}

/** Reads the joins that wait for no other, then those that wait for these, and so on. An item that lacks a link stops. */
async function readJoins(lease: Lease, joins: readonly Join[], items: readonly Joining[]): Promise<void> {
  const depths = joins.map((join) => depthOf(joins, join));
  let going = items;
  for (const depth of new Set(depths)) {
    const due = joins.filter((_, i) => depths[i] === depth);
    const asks = due.map((join) => going.map((item) => askOf(joins, join, item)));
    going = going.filter(isLinked);
    for (const [i, join] of due.entries()) {
      await readJoin(lease, join, asks[i]?.filter(({ item }) => going.includes(item)) ?? []);
    }
  }
}

/** What one item asks of one join. */
interface Ask {
  readonly item: Joining;
  /** Undefined if they are too many, or rest on a join that passed a limit. */
  readonly values: JoinValue[] | undefined;
  readonly isList: boolean;
  readonly found: JoinedRows;
}

/** It also notes the links that the values need. */
function askOf(joins: readonly Join[], join: Join, item: Joining): Ask {
  const { rows, overLimit } = item.joined;
  const earlier = joinsReadBy(joins, join);
  const visible = { ...without(item.row, earlier), ...rows };
  const isKnown = earlier.every(({ name }) => !overLimit.includes(name));
  const values = isKnown ? joinValuesOf(join, earlier, item.row, rows) : undefined;
  for (const value of values ?? []) item.links.push(linkIdOf(join, value));
  return { item, values, isList: holdsList(join, visible), found: new JoinedRows(join) };
}

async function readJoin(lease: Lease, join: Join, asks: readonly Ask[]): Promise<void> {
  const askers = new Map<string, { value: JoinValue; lists: JoinedRows[] }>();
  for (const { values = [], found } of asks) {
    for (const value of values) {
      const name = JSON.stringify(value);
      askers.set(name, { value, lists: [...(askers.get(name)?.lists ?? []), found] });
    }
  }
  function* stillWanted(): Generator<JoinValue> {
    for (const { value, lists } of askers.values()) if (lists.some((list) => list.canChange)) yield value;
  }
  for await (const [value, rows] of rowsByValue(lease, join, stillWanted())) {
    for (const list of askers.get(JSON.stringify(value))?.lists ?? []) list.add(rows);
  }
  for (const ask of asks) ask.item.joined = withJoin(ask.item.joined, join, ask);
}

function withJoin({ rows, overLimit }: Joined, { name }: Join, { values, isList, found }: Ask): Joined {
  if (!values || found.isOverLimit) return { rows, overLimit: [...overLimit, name] };
  const members = found.rows.map(({ item }) => ({ M: item }));
  const [first] = members;
  return { rows: first ? { ...rows, [name]: isList ? { L: members } : first } : rows, overLimit };
}
