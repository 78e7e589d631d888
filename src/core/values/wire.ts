import { refuseInput } from "../errors.ts";
import { type AttributeValue, base64, type Item } from "./attribute.ts";
import { parseDecimal } from "./decimal.ts";

// DynamoDB JSON, as Lambda events and exports hold it. It differs from the SDK's form in that binary is base64.

const MAX_DEPTH = 32;

export function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

export function parseBase64(text: string): Buffer | undefined {
  return /^[\w+/-]*={0,2}$/.test(text) ? Buffer.from(text, "base64") : undefined;
}

/** Messages name the attribute at fault, never its value. */
export function itemFromWire(json: unknown): Item {
  if (!isObject(json)) refuseInput("expected an object of typed attributes");
  return Object.fromEntries(Object.entries(json).map(([name, value]) => [name, valueFromWire(value, name, 0)]));
}

function valueFromWire(json: unknown, name: string, depth: number): AttributeValue {
  const refuse = (reason: string): never => refuseInput(`attribute "${name}" ${reason}`);
  if (depth > MAX_DEPTH) refuse(`is nested more than ${MAX_DEPTH} deep`);
  const untyped = (): never => refuse('is not DynamoDB JSON such as {"S": "text"} or {"N": "1"}');
  const string = (value: unknown): string => (typeof value === "string" ? value : untyped());
  const number = (value: unknown): string => (parseDecimal(string(value)) ? string(value) : refuse("is not a number"));
  const binary = (value: unknown): Buffer => parseBase64(string(value)) ?? refuse("is not base64");
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : untyped());
  const inner = (value: unknown): AttributeValue => valueFromWire(value, name, depth + 1);

  const [first, second] = isObject(json) ? Object.entries(json) : [];
  const [type, value] = first && !second ? first : untyped();
  switch (type) {
    case "S":
      return { S: string(value) };
    case "N":
      return { N: number(value) };
    case "B":
      return { B: binary(value) };
    case "SS":
      return { SS: list(value).map(string) };
    case "NS":
      return { NS: list(value).map(number) };
    case "BS":
      return { BS: list(value).map(binary) };
    case "L":
      return { L: list(value).map(inner) };
    case "M":
      return { M: mapValues(isObject(value) ? value : untyped(), inner) };
    case "BOOL":
      return { BOOL: typeof value === "boolean" ? value : untyped() };
    case "NULL":
      return { NULL: true };
    default:
      return untyped();
  }
}

export function itemToWire(item: Item): Record<string, unknown> {
  return mapValues(item, valueToWire);
}

function valueToWire(value: AttributeValue): unknown {
  if (value.B) return { B: base64(value.B) };
  if (value.BS) return { BS: value.BS.map(base64) };
  if (value.L) return { L: value.L.map(valueToWire) };
  return value.M ? { M: itemToWire(value.M) } : value;
}

function mapValues<A, B>(object: Record<string, A>, map: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));
}
