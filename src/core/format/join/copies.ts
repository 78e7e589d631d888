import type { Rule } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { type Join, matchOn } from "../../definition/joins.ts";
import { rowKey } from "../../store/row-key.ts";
import type { Item } from "../../values/attribute.ts";
import type { Content } from "../content.ts";
import { entryWrites } from "../entries.ts";
import type { Head, Step, StepOptions } from "../head.ts";
import type { ItemId } from "../item-id.ts";
import { copyPartition } from "../keys.ts";
import type { Layout } from "../layout.ts";
import {
  fitProjection,
  type Projection,
  projectionFromAttributes,
  projectionToAttributes,
  projectionToItem,
} from "../projection.ts";
import { hashTexts, type JoinValue, linkIdsOfRow, ownJoinValue } from "./join-values.ts";
import { type JoinedRow, joinedRowOf } from "./joined-rows.ts";
import { type FanOut, nameOfFanOut } from "./requests.ts";

// The copies of a join are a small index of the joined table, inside the generation. Each joined row has a head, and one
// entry under its join value, which is the copy. So they are synced, backfilled and verified like any other items.

/** Leaves room in DynamoDB's 400 KB for the keys. */
const MAX_COPY_BYTES = 390 * 1024;

export function copyLayout<L extends Layout>(layout: L, join: Join): L {
  const { indexTable, shards } = layout.definition;
  const definition: Definition = {
    sourceTable: join.table,
    indexTable,
    key: join.key,
    latestPerPartition: false,
    where: [...join.where, ...rulesImpliedByOn(join)],
    fields: [],
    copied: join.used,
    require: [],
    shards,
    copying: join,
  };
  return { ...layout, definition };
}

/** They spare the copies of rows that no item can join, such as the other kinds of row in a single table. */
function rulesImpliedByOn(join: Join): Rule[] {
  return join.on.map((match) => {
    const { path, template } = match;
    const [first] = template;
    const isBinary = join.key.some((part) => part.type === "binary" && matchOn(join, part) === match);
    if (typeof first !== "string" || isBinary) return { path, operator: "exists", values: ["true"] };
    return { path, operator: template.length > 1 || match.prefix ? "prefix" : "eq", values: [first] };
  });
}

export function copyContent({ key, copied }: Definition, whole: Projection): Content {
  const isKey = (slot: number): boolean => key.some(({ name }) => name === copied[slot]?.[0]);
  return { projection: fitProjection(whole, MAX_COPY_BYTES, isKey) };
}

/** Copies are in the order of their rows' sort keys, so `latest` and `prefix` read a range of them. */
export function copyEntries(layout: Layout, _: ItemId, content: Content | undefined): Item[] {
  if (!content) return [];
  const join = layout.definition.copying as Join;
  const row = projectionToItem(layout.definition, content.projection);
  const key = rowKey(partitionOfCopies(layout, ownJoinValue(join, row)), joinedRowOf(join, row).latestOrder);
  return [{ ...key, ...projectionToAttributes(content.projection) }];
}

export function partitionOfCopies(layout: Layout, value: JoinValue): string {
  const { on } = layout.definition.copying as Join;
  return copyPartition(layout, hashTexts(value.filter((_, i) => !on[i]?.prefix)));
}

export function readCopy({ definition }: Layout, row: Item): JoinedRow {
  const projection = projectionFromAttributes(definition, row);
  const joined = joinedRowOf(definition.copying as Join, projectionToItem(definition, projection));
  return projection.omitted.length > 0 ? { ...joined, bytes: Number.POSITIVE_INFINITY } : joined;
}

/** The transaction that moves a copy also requests the fan-outs of both its values, so no crash can lose either. */
export function copySteps(
  layout: Layout,
  id: ItemId,
  head: Head,
  content: Content | undefined,
  { rewrite = false, isBackfill = false }: StepOptions,
): Step[] {
  const writes = entryWrites(copyEntries(layout, id, head.content), copyEntries(layout, id, content), rewrite);
  // A first copy that a backfill makes needs none: either the items are backfilled after it, or its record is to come.
  const changed = isBackfill && !head.content ? [] : [head.content, content];
  const requests = changed.flatMap((each) => (each ? fanOutsOfCopy(layout, each.projection) : []));
  const distinct = new Map(requests.map((request) => [nameOfFanOut(request), request]));
  return [{ writes, requests: [...distinct.values()], head: { content } }];
}

export function fanOutsOfCopy({ definition }: Layout, projection: Projection): FanOut[] {
  const join = definition.copying as Join;
  const links = linkIdsOfRow(join, projectionToItem(definition, projection));
  return links.length > 0 ? [{ join: join.name, links }] : [];
}
