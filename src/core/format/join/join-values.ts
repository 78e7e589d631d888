import { hash } from "node:crypto";
import type { KeyAttribute, Match } from "../../definition/config.ts";
import { accessOf, type Join, matchOn } from "../../definition/joins.ts";
import { mayGive } from "../../definition/template.ts";
import { MAX_KEY_BYTES } from "../../store/store.ts";
import { type AttributeValue, type Item, isMissing, valueAt, valueBytes } from "../../values/attribute.ts";
import { type Bytes, fromBinary, toBinary } from "../../values/bytes.ts";
import { canonicalNumber } from "../../values/decimal.ts";
import { scalarText } from "../../values/keyword.ts";
import { parseBase64 } from "../../values/wire.ts";

/** What `on` gives for an item: one text for each of its conditions. */
export type JoinValue = readonly string[];

/** A hash of a join value, under which an item and a joined row find each other. A collision only costs a sync. */
export type LinkId = Bytes;

const LINK_ID_BYTES = 8;

/** A number equals its digits as a string, and binary its base64. */
export function textOf(value: AttributeValue | undefined): string | undefined {
  return value && !isMissing(value) ? scalarText(value) : undefined;
}

/** What the value asks of one of the joined table's key attributes. Undefined if no key can hold that. */
export function keyValueIn(join: Join, value: JoinValue, attribute: KeyAttribute): AttributeValue | undefined {
  const text = value[join.on.indexOf(matchOn(join, attribute) as Match)] ?? "";
  if (attribute.type === "number") return canonicalNumber(text) === text ? { N: text } : undefined;
  const B = attribute.type === "binary" ? (parseBase64(text) ?? new Uint8Array()) : undefined;
  const keyValue = B ? { B } : { S: text };
  const bytes = valueBytes(keyValue);
  return bytes > 0 && bytes <= (MAX_KEY_BYTES[join.key.indexOf(attribute)] ?? 0) ? keyValue : undefined;
}

export function hasJoinValue({ on }: Join, row: Item, value: JoinValue): boolean {
  return on.every(({ path, prefix }, i) => {
    const text = textOf(valueAt(row, path));
    return prefix ? text?.startsWith(value[i] as string) : text === value[i];
  });
}

/** The join value that a row has in the attributes of `on`. */
export function ownJoinValue({ on }: Join, row: Item): JoinValue {
  return on.map(({ path }) => textOf(valueAt(row, path)) ?? "");
}

export function linkIdOf(join: Join, value: JoinValue): LinkId {
  return hashTexts([join.name, ...linkedMatches(join).map((match) => value[join.on.indexOf(match)] as string)]);
}

/** The links that an item which joins this row may have. Unless the join reads copies, the row's key is enough. */
export function linkIdsOfRow(join: Join, row: Item): LinkId[] {
  let candidates = [[join.name]];
  for (const match of linkedMatches(join)) {
    candidates = textsMatching(match, row).flatMap((text) => candidates.map((earlier) => [...earlier, text]));
  }
  return candidates.map(hashTexts);
}

/** A stream record may hold nothing but a key, so a row that is read from its table is linked by that alone. */
function linkedMatches(join: Join): readonly Match[] {
  return accessOf(join) === "copies" ? join.on : join.key.flatMap((attribute) => matchOn(join, attribute) ?? []);
}

/** The texts that an item could ask for and get this row: its value, or under `prefix`, some beginnings of it. */
function textsMatching({ path, template, prefix }: Match, row: Item): string[] {
  const text = textOf(valueAt(row, path));
  if (text === undefined) return [];
  const texts = prefix ? Array.from({ length: text.length }, (_, last) => text.slice(0, last + 1)) : [text];
  return texts.filter((each) => mayGive(template, each));
}

export function hashTexts(texts: readonly string[]): Bytes {
  return fromBinary(hash("sha256", JSON.stringify(texts), "buffer").subarray(0, LINK_ID_BYTES));
}

export function packLinkIds(ids: readonly LinkId[]): AttributeValue {
  return { B: toBinary(ids.join("")) };
}

export function unpackLinkIds(packed: AttributeValue | undefined): LinkId[] {
  const bytes = packed?.B ? fromBinary(packed.B) : "";
  const length = Math.floor(bytes.length / LINK_ID_BYTES);
  return Array.from({ length }, (_, n) => bytes.slice(n * LINK_ID_BYTES, (n + 1) * LINK_ID_BYTES));
}
