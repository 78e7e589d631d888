import { quote, refuseInput as refuse, unless } from "../../core/errors.ts";
import type { AttributeValue } from "../../core/values/attribute.ts";
import { narrow } from "../../core/values/comparison.ts";
import { fromTyped, parseJson, TYPE_TAGS, type TypeTag } from "./json-tree.ts";

// The DynamoDB console's CSV has a list as [{"S":"a"}], a map as {"a":{"S":"b"}} and a set as {"a","b"}.
// Its older form also ends each column's name with the type, as in "tags (SS)".

const EXAMPLES = { L: '[{"S":"a"}]', M: '{"a":{"S":"b"}}', SS: '{"a","b"}', NS: "{1,2}", BS: '{"AP8="}' };

/** Divides "tags (SS)" into its name and its type. */
export function splitTag(column: string): { name: string; tag?: TypeTag } {
  const trimmed = column.trim();
  const tag = TYPE_TAGS.find((each) => narrow(trimmed.slice(-each.length - 2)).toUpperCase() === `(${each})`);
  return tag ? { name: trimmed.slice(0, -tag.length - 2).trim(), tag } : { name: trimmed };
}

/** The list, map or set that a cell spells in the console's way, if it does. */
export function parseCollection(cell: string): AttributeValue | undefined {
  return collection("L", cell) ?? collection("M", cell) ?? set(cell);
}

/** Whether only the console would have written this. `[]`, `{}` and `{1,2}` may as well be text. */
export function isDistinctive({ L, M, SS }: AttributeValue): boolean {
  return Object.keys(L ?? M ?? SS ?? []).length > 0;
}

/** Reads a cell whose column's name says that it is a list, map or set. */
export function readCollection(tag: keyof typeof EXAMPLES, cell: string): AttributeValue {
  return collection(tag, cell) ?? refuse(`${quote(cell)} is not of type ${tag}, which is written as ${EXAMPLES[tag]}.`);
}

function collection(tag: keyof typeof EXAMPLES, cell: string): AttributeValue | undefined {
  if (tag === "L" || tag === "M") {
    const json = cell.startsWith(tag === "L" ? "[" : "{") ? parseJson(cell) : undefined;
    return json && typedAs(tag, json);
  }
  const members = setMembers(cell) ?? parseJson(cell)?.L;
  return members && typedAs(tag, { L: members.map((member) => (member.N ? { S: member.N } : member)) });
}

function set(cell: string): AttributeValue | undefined {
  const members = setMembers(cell) ?? [];
  const strings = members.flatMap(({ S }) => S ?? []);
  const numbers = members.flatMap(({ N }) => N ?? []);
  if (members.length === 0) return undefined;
  if (strings.length === members.length) return { SS: strings };
  return numbers.length === members.length ? { NS: numbers } : undefined;
}

function setMembers(cell: string): AttributeValue[] | undefined {
  return cell.startsWith("{") && cell.endsWith("}") ? parseJson(`[${cell.slice(1, -1)}]`)?.L : undefined;
}

function typedAs(tag: TypeTag, json: AttributeValue): AttributeValue | undefined {
  return unless("input.invalid", () => fromTyped({ cell: { M: { [tag]: json } } }).cell);
}
