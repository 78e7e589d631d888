import { convertToAttr, convertToNative } from "@aws-sdk/util-dynamodb";
import { type AttributeValue, isBlank } from "../../core/values/attribute.ts";
import { scalarText } from "../../core/values/keyword.ts";
import type { Edit } from "./changes.ts";

// A list or set is edited as lines. A member whose line is still there stays exactly as it is.

/** Undefined for a member that no line can stand for, such as a map. The editor neither shows nor changes it. */
export function lineOf(member: AttributeValue): string | undefined {
  const text = scalarText(member);
  return text === undefined || isBlank(text) || /[\r\n]/.test(text) ? undefined : text;
}

export function linesOf(members: readonly AttributeValue[]): string[] {
  return members.flatMap((member) => lineOf(member) ?? []);
}

/** Applies the edit to the members as they are now, so that what someone else added or removed meanwhile stands. */
export function editedMembers(
  members: readonly AttributeValue[],
  edit: Edit,
  create: (line: string) => AttributeValue,
): AttributeValue[] {
  const [before = [], after = []] = [edit.before, edit.after].map((text) =>
    text.split(/\r?\n/).filter((line) => !isBlank(line)),
  );
  const present = linesOf(members);
  const removedMeanwhile = without(before, present);
  const addedMeanwhile = without(present, before);
  const lines = [...without(after, removedMeanwhile), ...without(addedMeanwhile, without(after, before))];

  const unused = [...members];
  const result = lines.map((line) => {
    const found = unused.findIndex((member) => lineOf(member) === line);
    return (found >= 0 && unused.splice(found, 1)[0]) || create(line);
  });
  for (const [i, member] of members.entries()) if (lineOf(member) === undefined) result.splice(i, 0, member);
  return result;
}

/** Undefined if there are no members, since DynamoDB has no empty set. */
export function setOf(members: readonly AttributeValue[]): AttributeValue | undefined {
  const distinct = [...new Map(members.map((member) => [scalarText(member), member])).values()];
  const plain = distinct.map((member) => convertToNative(member, { wrapNumbers: true }));
  return plain.length > 0 ? convertToAttr(new Set(plain)) : undefined;
}

/** Each of `others` takes away one equal line. */
function without(lines: readonly string[], others: readonly string[]): string[] {
  const left = [...lines];
  for (const other of others) if (left.includes(other)) left.splice(left.lastIndexOf(other), 1);
  return left;
}
