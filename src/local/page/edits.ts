import { MAX_KEY_BYTES } from "../../core/store/store.ts";
import {
  type AttributeValue,
  type Item,
  isBlank,
  isMissing,
  membersOf,
  type Path,
  valueAt,
  valueBytes,
} from "../../core/values/attribute.ts";
import { geo } from "../../core/values/geo.ts";
import { scalarText } from "../../core/values/keyword.ts";
import { type Draft, type Edit, refuse } from "./changes.ts";
import { editedMembers, linesOf, setOf } from "./lists.ts";
import type { Column } from "./model.ts";
import { mapFieldOf, placeFrom } from "./places.ts";
import { checked, isModel, isUsable, parseAs, scalarFrom } from "./scalars.ts";

const LOOKS_BLANK = /^[\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]*$/u;
/** With one of these at either end, a value looks like another one. */
const PADDED = /^[\s\p{Cc}\p{Cf}\u2800]|[\s\p{Cc}\p{Cf}\u2800]$/u;

export interface Surroundings {
  /** Other rows of the table. An attribute that is new to an item is written as they write it. */
  readonly rows: readonly Item[];
  readonly now: number;
}

export function keyFrom(columns: readonly Column[], texts: readonly string[]): Item {
  const parts = columns.flatMap((column, i) =>
    column.key ? [[column.path[0], parseAs(column.key, texts[i] || refuse("malformed"), column)]] : [],
  );
  return Object.fromEntries(parts);
}

export function draftOf(item: Item, column: Column, { rows }: Surroundings): Draft {
  const { title, path, fields } = column;
  const locked: Draft = { column: title, form: "locked", text: "" };
  if (column.origin) return locked;
  for (let depth = 1; depth < path.length; depth++) {
    const [above] = heldOrUsual(item, path.slice(0, depth), rows);
    if (above && !above.M) return locked;
  }
  const value = valueAt(item, path);
  const mapField = mapFieldOf(column);
  if (value?.M && mapField) return { column: title, form: "value", text: geo.read(value, mapField) ?? "" };
  const members = value ? (membersOf(value) ?? [value]) : [];
  const lines = linesOf(members);
  if (lines.length === 0 && members.some((member) => member.M ?? member.L)) return locked;

  const [usual] = heldOrUsual(item, path, rows);
  const list = !column.key && (fields.some(({ many }) => many) || (usual && membersOf(usual)));
  if (list) return { column: title, form: "list", text: lines.join("\n") };
  return { column: title, form: "value", text: (value && scalarText(value)) ?? "" };
}

/** The item with these columns changed, and all else as it was. */
export function edited(item: Item, columns: readonly Column[], edits: readonly Edit[], around: Surroundings): Item {
  return edits.reduce((result, edit) => {
    const column = columns.find(({ title }) => title === edit.column) ?? refuse("stale");
    if (column.required && LOOKS_BLANK.test(edit.after)) refuse("blank", column.title);
    const value = valueFrom(result, column, edit, around);
    const limit = column.key && MAX_KEY_BYTES[columns.indexOf(column)];
    if (value && limit && valueBytes(value) > limit) refuse("keyTooLong", column.title);
    return withValue(result, column.path, value);
  }, item);
}

/** Undefined removes the attribute. */
function valueFrom(item: Item, column: Column, edit: Edit, around: Surroundings): AttributeValue | undefined {
  const { form, text } = draftOf(item, column, around);
  if (form === "locked") refuse("locked", column.title);
  const held = valueAt(item, column.path);
  const models = { own: modelsIn(item, column), others: around.rows.flatMap((row) => modelsIn(row, column)) };
  const isExact = column.required || column.fields.some(({ type }) => type === "keyword");
  const create = (line: string): AttributeValue => {
    const value = scalarFrom(column, line, models, around.now);
    return isExact && PADDED.test(value.S ?? "") ? refuse("padded", column.title) : value;
  };

  if (form === "value") {
    if (text !== edit.before) refuse("changed", column.title);
    // A browser gives every line break as LF.
    const after = text.includes("\r\n") ? edit.after.replace(/\r?\n/g, "\r\n") : edit.after;
    if (isBlank(after)) return undefined;
    const [usual] = heldOrUsual(item, column.path, around.rows);
    return mapFieldOf(column) ? placeFrom(column, after, held, usual) : create(after);
  }

  const members = editedMembers(held && !isMissing(held) ? (membersOf(held) ?? [held]) : [], edit, create);
  // A list that the index could not use before may still be edited, as in order to correct it.
  const check = (list: AttributeValue): AttributeValue =>
    held && !isUsable(column, held) ? list : checked(column, list);
  if (held?.L) return check({ L: members });
  if (held && !isMissing(held) && !membersOf(held) && members.length === 1) return members[0];
  const usual = [held, ...around.rows.map((row) => valueAt(row, column.path))].find((each) => each && membersOf(each));
  const fitsSet = ["S", "N", "B"].some((type) => members.every((member) => type in member));
  const value = members.length > 0 && (usual?.L || !fitsSet) ? { L: members } : setOf(members);
  return value && check(value);
}

function modelsIn(item: Item, column: Column): AttributeValue[] {
  const value = valueAt(item, column.path);
  return (value ? (membersOf(value) ?? [value]) : []).filter((member) => isModel(column, member));
}

/** The item's own value first, then those of the other rows. */
function heldOrUsual(item: Item, path: Path, rows: readonly Item[]): AttributeValue[] {
  return [item, ...rows].flatMap((row) => valueAt(row, path) ?? []).filter((value) => !isMissing(value));
}

function withValue(item: Item, [name = "", ...below]: Path, value: AttributeValue | undefined): Item {
  const map = valueAt(item, [name])?.M;
  if (below.length > 0 && !map && !value) return item;
  const next = below.length > 0 ? { M: withValue(map ?? {}, below, value) } : value;
  const others = Object.entries(item).filter(([other]) => other !== name);
  return Object.fromEntries(next ? [...others, [name, next]] : others);
}
