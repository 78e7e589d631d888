import { quote } from "../../errors.ts";
import { type AttributeValue, isBlank, toJson } from "../../values/attribute.ts";
import { keywordOf } from "../../values/keyword.ts";
import { OPERATORS } from "../../values/value-type.ts";
import { refuse } from "../limits.ts";
import type { Condition, FacetKey, SortKey, TextQuery } from "../query.ts";

// Parts of a query that every front end spells alike.

/** `price`, `lt` and 150 give "price is below 150". A blank flag, as an untouched form field sends, gives nothing. */
export function conditionOf(field: string, name: string, operand: AttributeValue): Condition[] {
  if (name === "exists" || name === "orMissing") {
    const value = booleanOf(`${field}.${name}`, keywordOf(operand) ?? toJson(operand));
    return value === undefined ? [] : [{ kind: name, field, value }];
  }
  const operator = OPERATORS.find((each) => each === name);
  if (operator) return [{ kind: "compare", field, operator, operand }];
  const known = [...OPERATORS, "exists", "orMissing"].join(", ");
  const advice = name.includes(".") ? ' A request names a field, and not the path in its "from".' : "";
  return refuse(`Unknown condition ${quote(`${field}.${name}`)}. The conditions are ${known}.${advice}`);
}

export function booleanOf(name: string, text: string | undefined): boolean | undefined {
  if (text === undefined || isBlank(text)) return undefined;
  return text === "true" || (text !== "false" && refuse(`${name} must be true or false, not ${quote(text)}.`));
}

/** `price`, or `category,-price`. */
export function sortKeysOf(text: string): SortKey[] {
  return text
    .split(",")
    .map((key) => ({ field: key.trim().replace(/^-/, ""), descending: key.trim().startsWith("-") }));
}

/** `category`, or `price:0,1000,5000`. */
export function facetKeyOf(text: string): FacetKey {
  const [field, bounds] = splitAtColon(text);
  return { field, bounds: bounds?.split(",") ?? [] };
}

/** A field, and what follows it, as in `brand:cor` and `body:120`. */
export function splitAtColon(text: string): [field: string, rest?: string] {
  const at = text.indexOf(":");
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** Anything but digits becomes NaN, which the compiler refuses with the range that it allows. */
export function wholeNumberOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : /^\d+$/.test(text) ? Number(text) : Number.NaN;
}

export function textQueryOf(q: string | undefined, fields: readonly string[], match: string | undefined): TextQuery {
  if (match !== undefined && match !== "all") refuse(`match takes only all, not ${quote(match)}.`);
  return { q: q ?? "", in: fields, matchAll: match === "all" };
}
