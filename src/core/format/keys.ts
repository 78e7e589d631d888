import { hash } from "node:crypto";
import type { Field } from "../definition/config.ts";
import { isSearchIndex } from "../definition/definition.ts";
import { addressOf, partitionOf, rowKey, sortKeyOf } from "../store/row-key.ts";
import type { Item } from "../values/attribute.ts";
import { type Bytes, fromBinary, toBinary } from "../values/bytes.ts";
import type { FieldValue } from "../values/value-type.ts";
import { ID_BYTES, type ItemId } from "./item-id.ts";
import type { Layout } from "./layout.ts";

// A partition key is a generation's id, one of these letters, and what tells that kind of partition apart.
const HEAD = "h";
const SORTED = "s";
const SAMPLE = "n";
const UNUSABLE = "u";
const CHECKPOINTS = "c";
const PENDING = "p";
const MANIFEST = "v";
const PAGE = "b";
const MERGE_RECORDS = "w";
const LINKS = "l";
const FAN_OUTS = "f";
const COPIES = "o";
/** The rows of a join's copies have this letter, the join's name and a dot before their own letter. */
const JOIN = "j";

const GENERATION_CHARACTERS = 8;
export const GENERATION_BYTES = (GENERATION_CHARACTERS * 3) / 4;
const SEGMENT_CHARACTERS = 12;
export const SEGMENT_ID_BYTES = (SEGMENT_CHARACTERS * 3) / 4;
const SCOPE_CHARACTERS = 16;

/** Stands for the values of an index's required fields. Lists and segments never mix scopes, so no query reads another tenant's rows. */
export type Scope = string;

export function scopeOf(required: readonly FieldValue[]): Scope {
  if (required.length === 0) return "";
  return hash("sha256", JSON.stringify(required), "base64url").slice(0, SCOPE_CHARACTERS);
}

/**
 * A part of a scope in a search index, with its own pending rows, manifest and segments. An item never changes its
 * shard. The only shard of a scope has the scope's own name.
 */
export type Shard = string;

export function shardOf(layout: Layout, scope: Scope, id: ItemId): Shard {
  // These bytes of the id play no part in a segment's tables, which so stay evenly filled.
  return scope + shardSuffix(layout, ((id.charCodeAt(5) << 8) | id.charCodeAt(6)) % layout.definition.shards);
}

export function shardsOf(layout: Layout, scope: Scope): Shard[] {
  return Array.from({ length: layout.definition.shards }, (_, n) => scope + shardSuffix(layout, n));
}

function shardSuffix({ definition }: Layout, n: number): string {
  return definition.shards > 1 ? n.toString(36) : "";
}

export function sortedPartition(layout: Layout, field: Field, scope: Scope, shard: number): string {
  return listPrefix(layout, SORTED, field) + scope + shard;
}

/** Earlier releases listed one in 32 of a sorted index's items here. Nothing reads, writes or deletes such a row now. */
export function isSampleRow(layout: Layout, row: Item): boolean {
  return !isSearchIndex(layout.definition) && partitionOf(row).startsWith(layout.id + SAMPLE);
}

export function unusablePartition(layout: Layout, field: Field): string {
  return listPrefix(layout, UNUSABLE, field);
}

function listPrefix({ id, definition }: Layout, kind: string, field: Field): string {
  return id + kind + definition.fields.indexOf(field).toString(36);
}

export function headKey(layout: Layout, id: ItemId): Item {
  return rowKey(prefixOf(layout) + HEAD + inBase64(id), HEAD);
}

export function checkpointKey(layout: Layout, segment: number): Item {
  return rowKey(prefixOf(layout) + CHECKPOINTS + segment, CHECKPOINTS);
}

export function pendingPartition(layout: Layout, shard: Shard): string {
  return layout.id + PENDING + shard;
}

export function manifestKey(layout: Layout, shard: Shard): Item {
  return rowKey(layout.id + MANIFEST + shard, MANIFEST);
}

/** Each page of a segment has a partition key of its own, so that no segment is a hot key. */
export function pageKey(layout: Layout, segment: string, page: number): Item {
  return rowKey(layout.id + PAGE + segment + page.toString(36), PAGE);
}

/** They hold a row for each segment that no manifest lists, and for each shard that is being merged or waits for a job. */
export function mergeRecordsPartitions(layout: Layout): string[] {
  return shardsOf(layout, "").map((suffix) => layout.id + MERGE_RECORDS + suffix);
}

/** Holds a row for each item that uses one join value. */
export function linkPartition(layout: Layout, link: Bytes): string {
  return layout.id + LINKS + inBase64(link);
}

/** Holds the copies of the joined rows that have one join value. */
export function copyPartition(layout: Layout, value: Bytes): string {
  return prefixOf(layout) + COPIES + inBase64(value);
}

/** Holds requests for fan-outs, and how far each has come. */
export function fanOutPartition(layout: Layout, shard: number): string {
  return layout.id + FAN_OUTS + shard;
}

export function isFanOutRow(layout: Layout, row: Item): boolean {
  return layout.definition.joins !== undefined && partitionOf(row).startsWith(layout.id + FAN_OUTS);
}

function inBase64(bytes: Bytes): string {
  return toBinary(bytes).toString("base64url");
}

/** What sets the rows of a generation's items, and those of each join's copies, apart from all others. */
export function prefixOf({ id, definition: { copying } }: Layout): string {
  return copying ? `${id}${JOIN}${copying.name}.` : id;
}

export function prefixOfRow(row: Item): string {
  const partition = partitionOf(row);
  const dot = partition[GENERATION_CHARACTERS] === JOIN ? partition.indexOf(".") : -1;
  return partition.slice(0, dot < 0 ? GENERATION_CHARACTERS : dot + 1);
}

export function generationOf(row: Item): string {
  return partitionOf(row).slice(0, GENERATION_CHARACTERS);
}

/** The rows of a search index that, unlike entries, follow from no single head. */
export type ScopeRow =
  | { readonly kind: "pending" | "manifest"; readonly shard: Shard }
  | { readonly kind: "page"; readonly segment: string; readonly page: number }
  | { readonly kind: "record" };

/** What a row of this generation is, by its key. Undefined for any other row, and for a key that no writer makes. */
export function scopeRowOf(layout: Layout, row: Item): ScopeRow | undefined {
  if (!isSearchIndex(layout.definition) || generationOf(row) !== layout.id) return undefined;
  const name = partitionOf(row).slice(GENERATION_CHARACTERS + 1);
  const hasKey = (key: Item): boolean => addressOf(key) === addressOf(row);
  const scopeLength = layout.definition.require.length > 0 ? SCOPE_CHARACTERS : 0;
  if (mergeRecordsPartitions(layout).includes(partitionOf(row))) return { kind: "record" };
  if (name.length >= scopeLength && shardsOf(layout, "").includes(name.slice(scopeLength))) {
    if (hasKey(manifestKey(layout, name))) return { kind: "manifest", shard: name };
    if (partitionOf(row) === pendingPartition(layout, name) && sortKeyOf(row).length === ID_BYTES)
      return { kind: "pending", shard: name };
  }
  const [segment, page] = [name.slice(0, SEGMENT_CHARACTERS), Number.parseInt(name.slice(SEGMENT_CHARACTERS), 36)];
  return page >= 0 && hasKey(pageKey(layout, segment, page)) ? { kind: "page", segment, page } : undefined;
}

/** The item that a head or entry belongs to. Any other row gets some id, under which nothing expects it. */
export function ownerOf(row: Item): ItemId {
  const rest = partitionOf(row).slice(prefixOfRow(row).length);
  const id = rest.startsWith(HEAD) ? fromBinary(Buffer.from(rest.slice(1), "base64url")) : sortKeyOf(row);
  return id.slice(-ID_BYTES).padStart(ID_BYTES, "\0");
}
