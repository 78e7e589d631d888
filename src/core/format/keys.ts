import { createHash } from "node:crypto";
import type { Field } from "../definition/config.ts";
import { partitionOf, rowKey, sortKeyOf } from "../store/row-key.ts";
import type { Item } from "../values/attribute.ts";
import { fromBinary, toBinary } from "../values/bytes.ts";
import { type Term, usable } from "../values/value-type.ts";
import { ID_BYTES, type ItemId } from "./item-id.ts";
import type { Layout } from "./layout.ts";

// A partition key is a generation's id, one of these letters, and what tells that kind of partition apart.
const HEAD = "h";
const SORTED = "s";
const SUFFIXES = "t";
const SEVERAL_TEXTS = "m";
const SAMPLE = "n";
const UNUSABLE = "u";
const CHECKPOINTS = "c";
const PENDING = "p";
const MANIFEST = "v";
const PAGE = "b";
const MERGE_RECORDS = "w";

const GENERATION_CHARACTERS = 8;
export const GENERATION_BYTES = (GENERATION_CHARACTERS * 3) / 4;

/** Stands for the values of an index's required fields. Lists and segments never mix scopes, so no query reads another tenant's rows. */
export type Scope = string;

export function scopeOf(required: readonly Term[]): Scope {
  if (required.length === 0) return "";
  return createHash("sha256").update(JSON.stringify(required)).digest("base64url").slice(0, 16);
}

/** Every way to take one value of each required field. An item that lacks one has none, so no query can reach it. */
export function tenantsOf([first, ...rest]: readonly (readonly Term[])[]): Term[][] {
  return first ? tenantsOf(rest).flatMap((tail) => usable(first).map((term) => [term, ...tail])) : [[]];
}

export function sortedPartition(layout: Layout, field: Field, scope: Scope, shard: number): string {
  return listPrefix(layout, SORTED, field) + scope + shard;
}

export function suffixPartition(layout: Layout, field: Field, scope: Scope, section: string): string {
  return listPrefix(layout, SUFFIXES, field) + scope + section;
}

export function severalPartition(layout: Layout, field: Field, scope: Scope): string {
  return listPrefix(layout, SEVERAL_TEXTS, field) + scope;
}

export function samplePartition(layout: Layout, scope: Scope): string {
  return layout.id + SAMPLE + scope;
}

export function unusablePartition(layout: Layout, field: Field): string {
  return listPrefix(layout, UNUSABLE, field);
}

function listPrefix({ id, definition }: Layout, kind: string, field: Field): string {
  return id + kind + definition.fields.indexOf(field).toString(36);
}

export function headKey(layout: Layout, id: ItemId): Item {
  return rowKey(layout.id + HEAD + toBinary(id).toString("base64url"), HEAD);
}

export function checkpointKey(layout: Layout, segment: number): Item {
  return rowKey(layout.id + CHECKPOINTS + segment, CHECKPOINTS);
}

export function pendingPartition(layout: Layout, scope: Scope): string {
  return layout.id + PENDING + scope;
}

export function manifestKey(layout: Layout, scope: Scope): Item {
  return rowKey(layout.id + MANIFEST + scope, MANIFEST);
}

/** Each page of a segment has a partition key of its own, so that no segment is a hot key. */
export function pageKey(layout: Layout, segment: string, page: number): Item {
  return rowKey(layout.id + PAGE + segment + page.toString(36), PAGE);
}

/** Holds a row for each segment that no manifest lists, and for each scope that waits for a merge. */
export function mergeRecordsPartition(layout: Layout): string {
  return layout.id + MERGE_RECORDS;
}

export function generationOf(row: Item): string {
  return partitionOf(row).slice(0, GENERATION_CHARACTERS);
}

/** Whether a row is a pending row, a manifest, a page or a merge record. Unlike an entry, it does not follow from one head. */
export function isScopeRow(row: Item): boolean {
  return [PENDING, MANIFEST, PAGE, MERGE_RECORDS].includes(partitionOf(row).charAt(GENERATION_CHARACTERS));
}

/** The item that a head or entry belongs to. Any other row gets some id, under which nothing expects it. */
export function ownerOf(row: Item): ItemId {
  const rest = partitionOf(row).slice(GENERATION_CHARACTERS);
  const id = rest.startsWith(HEAD) ? fromBinary(Buffer.from(rest.slice(1), "base64url")) : sortKeyOf(row);
  return id.slice(-ID_BYTES).padStart(ID_BYTES, "\0");
}
