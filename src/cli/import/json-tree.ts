import { getManyValues, none } from "stream-chain/core";
import { jsonParser, type Token } from "stream-json/core/parser.js";
import { hasCode, messageOf, refuseInput as refuse } from "../../core/errors.ts";
import type { AttributeValue, Item } from "../../core/values/attribute.ts";
import { itemFromWire } from "../../core/values/wire.ts";
import { MAX_DEPTH, MAX_JSON_SIZE, TOO_LARGE } from "./limits.ts";

/** The most levels that a file puts around an item. A facet of a NoSQL Workbench model has 6. */
const WRAPPER_DEPTH = 6;
/** DynamoDB JSON takes two levels for each of an item's. */
const MAX_JSON_DEPTH = WRAPPER_DEPTH + 2 * (MAX_DEPTH + 1);
const SLICE_CHARACTERS = 64 * 1024;

export const TYPE_TAGS = ["S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS"] as const;
export type TypeTag = (typeof TYPE_TAGS)[number];

/** An object or array that has begun and not ended. */
export interface Branch {
  readonly value: AttributeValue;
  /** Where it starts. */
  readonly line: number;
  /** In an object, the name of the member that is being read. */
  name?: string;
}

/** Builds DynamoDB values from JSON text as it arrives. JSON.parse would round their numbers to 17 digits. */
export class JsonTree {
  /** From the outermost inwards. */
  readonly open: Branch[] = [];
  /** Of all that has been read: one for each value, and one for each character of an attribute's name. */
  size = 0;
  /** The line on which each object starts that is near enough to the top to be an item. */
  readonly startLines = new WeakMap<AttributeValue, number>();
  readonly #tokenize = jsonParser({ streamValues: false, jsonStreaming: true, maxDepth: MAX_JSON_DEPTH });

  /** Gives the outermost values that end within this text. */
  read(text: string, line = 1): AttributeValue[] {
    const ended: AttributeValue[] = [];
    for (const token of this.#tokens(text)) {
      const value = this.#take(token, line);
      if (!value) continue;
      this.size++;
      const parent = this.open.at(-1);
      if (parent?.value.M) setMember(parent.value.M, parent.name ?? "", value);
      else (parent?.value.L ?? ended).push(value);
    }
    return ended;
  }

  /** Refuses text that stops in the middle of a value. */
  end(): void {
    if (this.#tokens(none).length > 0) refuse("expected an object.");
  }

  #begin(value: AttributeValue, line: number): undefined {
    this.open.push({ value, line });
    if (value.M && this.open.length <= WRAPPER_DEPTH + 1) this.startLines.set(value, line);
  }

  #tokens(text: string | typeof none): Token[] {
    try {
      // `none` ends the text. The types allow it only as a result.
      const tokens = this.#tokenize(text as string);
      return tokens === none ? [] : getManyValues(tokens);
    } catch (error) {
      if (error instanceof RangeError) refuse(`this value is nested more than ${MAX_DEPTH} deep.`);
      return refuse(`this is not JSON (${messageOf(error).replace(/^parser( cannot parse input:| has|:)? /i, "")}).`);
    }
  }

  #take(token: Token, line: number): AttributeValue | undefined {
    switch (token.name) {
      case "startObject":
        return this.#begin({ M: {} }, line);
      case "startArray":
        return this.#begin({ L: [] }, line);
      case "keyValue":
        (this.open.at(-1) as Branch).name = token.value;
        if (!TYPE_TAGS.some((tag) => tag === token.value)) this.size += token.value.length;
        return undefined;
      case "endObject":
      case "endArray":
        return this.open.pop()?.value;
      case "stringValue":
        return { S: token.value };
      case "numberValue":
        return { N: token.value };
      case "trueValue":
      case "falseValue":
        return { BOOL: token.value };
      default:
        return { NULL: true };
    }
  }
}

function setMember(object: Item, name: string, value: AttributeValue): void {
  // Assigning to __proto__ would set the prototype instead.
  if (name === "__proto__") Object.defineProperty(object, name, { value, enumerable: true, configurable: true });
  else object[name] = value;
}

/** Undefined unless the text is one whole object or array. */
export function parseJson(text: string): AttributeValue | undefined {
  if (!/^[[{]/.test(text) || !/[\]}]/.test(text.slice(-1))) return undefined;
  const tree = new JsonTree();
  const values: AttributeValue[] = [];
  for (let start = 0; start < text.length; start += SLICE_CHARACTERS) {
    try {
      values.push(...tree.read(text.slice(start, start + SLICE_CHARACTERS)).slice(0, 2));
      if (start + SLICE_CHARACTERS >= text.length) tree.end();
    } catch (error) {
      if (hasCode(error, "input.invalid")) return undefined;
      throw error;
    }
    if (tree.size > MAX_JSON_SIZE) refuse(TOO_LARGE);
  }
  return values.length === 1 ? values[0] : undefined;
}

/** The item that an object spells in DynamoDB JSON. */
export function fromTyped(object: Item): Item {
  return itemFromWire(plain({ M: object }));
}

/** What JSON.parse would have given. DynamoDB JSON has its numbers in strings, so no digit is lost. */
function plain(value: AttributeValue): unknown {
  if (value.M) return Object.fromEntries(Object.entries(value.M).map(([name, inner]) => [name, plain(inner)]));
  return value.L?.map(plain) ?? value.S ?? value.BOOL ?? (value.N === undefined ? null : Number(value.N));
}
