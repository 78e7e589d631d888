import { hash } from "node:crypto";
import type { KeyAttribute, Match } from "../../definition/config.ts";
import { accessOf, type Join, MAX_JOIN_VALUES, matchOn, pathsInOn } from "../../definition/joins.ts";
import { fillTemplate, mayGive } from "../../definition/template.ts";
import { MAX_KEY_BYTES } from "../../store/store.ts";
import {
  type AttributeValue,
  type Item,
  isMissing,
  membersOf,
  type Path,
  valueAt,
  valueBytes,
} from "../../values/attribute.ts";
import { type Bytes, fromBinary, toBinary } from "../../values/bytes.ts";
import { canonicalNumber } from "../../values/decimal.ts";
import { scalarText } from "../../values/keyword.ts";
import { parseBase64 } from "../../values/wire.ts";

/** What `on` gives for an item: one text for each of its conditions. */
export type JoinValue = readonly string[];

/** A hash of a join value, under which an item and a joined row find each other. A collision only costs a sync. */
export type LinkId = Bytes;

const LINK_ID_BYTES = 8;

/** By path, as JSON, one text that the item has there. */
type Binding = Readonly<Record<string, string>>;

/** The distinct values under which an item joins rows. Undefined if there are too many. */
export function joinValuesOf(join: Join, item: Item): JoinValue[] | undefined {
  const bindings = bindingsOf({ M: item }, pathsInOn(join), 0);
  if (bindings.length > MAX_JOIN_VALUES) return undefined;
  const valueFor = (binding: Binding): JoinValue =>
    join.on.map(({ template }) => fillTemplate(template, (path) => binding[JSON.stringify(path)] ?? ""));
  // No row has a key that DynamoDB would refuse.
  const isPossible = (value: JoinValue): boolean =>
    join.key.every((attribute) => !matchOn(join, attribute) || keyValueIn(join, value, attribute));
  return bindings.map(valueFor).filter(isPossible);
}

/** Whether the join holds a list of rows for this item, and not one row. */
export function holdsList(join: Join, item: Item): boolean {
  const entersList = (path: Path): boolean =>
    path.some((_, last) => membersOf(valueAt(item, path.slice(0, last + 1)) ?? { NULL: true }));
  return accessOf(join) !== "key" || pathsInOn(join).some(entersList);
}

/**
 * The ways to take one text at each path, or at least one more than the limit. Paths through the same list take their
 * texts from the same member, as the columns of one row would.
 */
function bindingsOf(value: AttributeValue | undefined, paths: readonly Path[], depth: number): Binding[] {
  if (!value) return [];
  const members = membersOf(value);
  if (members) {
    const distinct = new Map<string, Binding>();
    for (const member of members) {
      for (const binding of bindingsOf(member, paths, depth)) distinct.set(JSON.stringify(binding), binding);
      if (distinct.size > MAX_JOIN_VALUES) break;
    }
    return [...distinct.values()];
  }

  if (paths.some((path) => path.length === depth)) {
    const text = textOf(value);
    return text !== undefined && paths.length === 1 ? [{ [JSON.stringify(paths[0])]: text }] : [];
  }

  let combined: Binding[] = [{}];
  for (const name of new Set(paths.map((path) => path[depth] ?? ""))) {
    const below = paths.filter((path) => path[depth] === name);
    const bindings = bindingsOf(valueAt(value.M ?? {}, [name]), below, depth + 1);
    const enough = combined.slice(0, Math.ceil((MAX_JOIN_VALUES + 1) / bindings.length));
    combined = enough.flatMap((earlier) => bindings.map((binding) => ({ ...earlier, ...binding })));
  }
  return combined;
}

/** A number equals its digits as a string, and binary its base64. */
function textOf(value: AttributeValue | undefined): string | undefined {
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
