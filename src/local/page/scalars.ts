import { fieldValuesOf } from "../../core/format/field-values.ts";
import { type AttributeValue, isMissing, membersOf } from "../../core/values/attribute.ts";
import { narrow } from "../../core/values/comparison.ts";
import { canonicalNumber } from "../../core/values/decimal.ts";
import { scalarText } from "../../core/values/keyword.ts";
import { parseBase64 } from "../../core/values/wire.ts";
import { refuse } from "./changes.ts";
import type { Column } from "./model.ts";
import { ungrouped } from "./numbers.ts";
import { isCoordinate } from "./places.ts";
import { isStrayNumber, relativeTimeOf, timeOf, writtenLike, zoneOf } from "./times.ts";

// A form holds only text. These turn one value into text and back, into the DynamoDB type that the application expects.

export type Scalar = "string" | "number" | "binary" | "boolean";

export function parseAs(type: Scalar, text: string, { title }: Column): AttributeValue {
  switch (type) {
    case "number":
      return { N: canonicalNumber(narrow(text)) ?? refuse("number", title) };
    case "binary":
      return { B: parseBase64(text) ?? refuse("base64", title) };
    case "boolean":
      return { BOOL: text.trim() === "true" || (text.trim() !== "false" && refuse("boolean", title)) };
    case "string":
      return { S: text };
  }
}

/** Whether a value can show how the column's values are written: the index can use it. */
export function isModel(column: Column, value: AttributeValue): boolean {
  return scalarText(value) !== undefined && !isMissing(value) && isUsable(column, value);
}

export function isUsable(column: Column, value: AttributeValue): boolean {
  return unusableFor(column, value) === undefined;
}

/** Usable values of a column: the item's own, and those of other rows. */
export interface Models {
  readonly own: readonly AttributeValue[];
  readonly others: readonly AttributeValue[];
}

/** The value that `text` stands for, of the type of the nearest models. Without any it goes by the configuration. */
export function scalarFrom(column: Column, text: string, { own, others }: Models, now: number): AttributeValue {
  const types = new Set((own.length > 0 ? own : others).map(typeOf));
  const type = column.key ?? (types.size === 1 ? [...types][0] : undefined) ?? likeliestType(column, text, types);
  // Zero, which programs write for "never", does not tell the unit of an epoch time.
  const model = [...own, ...others].find((each) => typeOf(each) === type && scalarText(each) !== "0");
  const numeric = type === "number" || column.fields.some((field) => field.type === "number");
  const plain = numeric ? ungrouped(text) : text;
  return checked(column, parseAs(type, withTime(column, plain, type, model && scalarText(model), now), column));
}

/** A typing mistake is better refused than stored, and left out of the index. */
export function checked(column: Column, value: AttributeValue): AttributeValue {
  const type = unusableFor(column, value);
  if (type === "geo") refuse("degrees", column.title);
  const single = scalarText(value) !== undefined;
  return type ? refuse(single && (type === "number" || type === "date") ? type : "unusable", column.title) : value;
}

function unusableFor(column: Column, value: AttributeValue): string | undefined {
  return column.fields.find((field) => {
    if (field.type === "geo" && field.from.length === 2)
      return (membersOf(value) ?? [value]).some((member) => !isCoordinate(column, field, scalarText(member) ?? ""));
    let reported = false;
    fieldValuesOf(field, [value], () => {
      reported = true;
    });
    return reported;
  })?.type;
}

function typeOf(value: AttributeValue): Scalar {
  if (value.N !== undefined) return "number";
  if (value.BOOL !== undefined) return "boolean";
  return value.B ? "binary" : "string";
}

/** Text that looks like a number or a boolean is one only where something says that the column holds such. */
function likeliestType({ fields, rules }: Column, text: string, seen: ReadonlySet<Scalar>): Scalar {
  if (fields.some(({ type }) => type === "number" || type === "geo")) return "number";
  const looksLike = (each: string): Scalar =>
    /^(true|false)$/.test(each) ? "boolean" : canonicalNumber(each) === each ? "number" : "string";
  const compared = rules.flatMap(({ operator, values }) => (operator === "eq" || operator === "ne" ? values : []));
  const type = looksLike(text);
  return seen.has(type) || compared.map(looksLike).includes(type) ? type : "string";
}

/** In a date column, `now` becomes a time, and a calendar date becomes a number if numbers are what it holds. */
function withTime(
  { fields, title }: Column,
  text: string,
  type: Scalar,
  model: string | undefined,
  now: number,
): string {
  const zone = zoneOf(fields);
  if (zone === undefined) return text;
  if (isStrayNumber(text, zone)) refuse("date", title);
  const relative = relativeTimeOf(text, now, zone);
  const time = relative ?? timeOf(text, zone) ?? refuse("date", title);
  if (relative === undefined && (type !== "number" || canonicalNumber(narrow(text)))) return text;
  const plain = type === "number" ? `${Math.floor(time / 1000)}` : new Date(time).toISOString();
  return writtenLike(model ?? "", time, zone) ?? plain;
}
