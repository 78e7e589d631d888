import type { AttributeValue } from "@aws-sdk/client-dynamodb";
import { canonicalNumber, countDigits } from "./decimal.ts";

// Values keep DynamoDB's typed form from the source to the answer: plain JavaScript numbers would lose digits.
export type { AttributeValue };
export type Item = Record<string, AttributeValue>;

/** An attribute's name, then the names that lead into its maps. */
export type Path = readonly string[];

/** Each path once, where it first stands. */
export function distinctPaths(paths: readonly Path[]): Path[] {
  return [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];
}

export function valueAt(item: Item, path: Path): AttributeValue | undefined {
  let value: AttributeValue | undefined = { M: item };
  for (const name of path) value = value?.M && Object.hasOwn(value.M, name) ? value.M[name] : undefined;
  return value;
}

/** What an untouched form field or an empty cell holds. */
export function isBlank(text: string): boolean {
  return text.trim() === "";
}

export function isMissing(value: AttributeValue): boolean {
  return value.NULL !== undefined || (value.S !== undefined && isBlank(value.S));
}

/** The members of a set or list; undefined for any other value. */
export function membersOf(value: AttributeValue): AttributeValue[] | undefined {
  return (
    value.L ??
    value.SS?.toSorted().map((S) => ({ S })) ??
    value.NS?.toSorted().map((N) => ({ N })) ??
    value.BS?.toSorted(Buffer.compare).map((B) => ({ B }))
  );
}

export function base64(binary: Uint8Array): string {
  return Buffer.from(binary).toString("base64");
}

/** JSON as the API gives it: numbers digit for digit, sets as arrays, binary as base64. */
export function toJson(value: AttributeValue): string {
  if (value.N !== undefined) return canonicalNumber(value.N) ?? "null";
  if (value.M) return itemToJson(value.M);
  const members = membersOf(value);
  if (members) return `[${members.map(toJson).join(",")}]`;
  return JSON.stringify(value.B ? base64(value.B) : (value.S ?? value.BOOL ?? null));
}

export function itemToJson(item: Item): string {
  return objectToJson(Object.entries(item), toJson);
}

export function itemsToJson(items: readonly Item[]): string {
  return `[${items.map(itemToJson).join(",")}]`;
}

/** As JSON.stringify, except for the members that are given as JSON already: it would round their numbers. */
export function jsonWith(object: object, written: Readonly<Record<string, string | undefined>>): string {
  const members = Object.entries(object).filter(([, value]) => value !== undefined);
  return objectToJson(members, (value, name) => written[name] ?? JSON.stringify(value));
}

export function objectToJson<T>(members: Iterable<[string, T]>, write: (value: T, name: string) => string): string {
  return `{${Array.from(members, ([name, value]) => `${JSON.stringify(name)}:${write(value, name)}`).join(",")}}`;
}

/** Equal exactly when DynamoDB holds the items equal, whatever the order of names and of set members. */
export function fingerprint(item: Item): string {
  const pairs = Object.entries(item).map(([name, value]) => JSON.stringify(name) + valueFingerprint(value));
  return `{${pairs.sort().join(",")}}`;
}

function valueFingerprint(value: AttributeValue): string {
  if (value.M) return fingerprint(value.M);
  if (value.L) return `[${value.L.map(valueFingerprint).join(",")}]`;
  const members = membersOf(value);
  if (members) return `<${members.map(valueFingerprint).sort().join(",")}>`;
  return (value.B ? "b" : "") + toJson(value);
}

/** The size by which DynamoDB bills and limits an item. */
export function itemBytes(item: Item): number {
  let bytes = 0;
  for (const name of Object.keys(item)) bytes += Buffer.byteLength(name) + valueBytes(item[name] as AttributeValue);
  return bytes;
}

export function valueBytes(value: AttributeValue): number {
  if (value.S !== undefined) return Buffer.byteLength(value.S);
  if (value.N !== undefined) return Math.ceil(countDigits(value.N) / 2) + 1;
  if (value.B) return value.B.byteLength;
  if (value.M) return 3 + Object.keys(value.M).length + itemBytes(value.M);
  if (value.L) return value.L.reduce((sum, member) => sum + 1 + valueBytes(member), 3);
  if (value.SS) return value.SS.reduce((sum, member) => sum + Buffer.byteLength(member), 0);
  return membersOf(value)?.reduce((sum, member) => sum + valueBytes(member), 0) ?? 1;
}
