import { MIN_EXPONENT, parseDecimal, ZERO } from "./decimal.ts";

/**
 * Bytes held one to a character, so that `<` compares them as DynamoDB compares binary keys.
 *
 * Both encodings below keep order, and no encoded value is the beginning of another. Joined end to end, they
 * therefore sort as tuples do. None starts with TOP, so `bytes + TOP` is above all that can follow `bytes`.
 */
export type Bytes = string;

export const TOP: Bytes = "\xff";

export function toBinary(bytes: Bytes): Buffer {
  return Buffer.from(bytes, "latin1");
}

export function fromBinary(binary: Uint8Array): Bytes {
  const buffer = Buffer.isBuffer(binary) ? binary : Buffer.from(binary.buffer, binary.byteOffset, binary.byteLength);
  return buffer.toString("latin1");
}

/** Two strings of this size and an item id fit one 1,024-byte sort key. */
export const MAX_STRING_BYTES = 480;

/** What the encoding of every string that starts with `text` starts with. Byte 0 is kept free to end a string. */
export function encodeStringPrefix(text: string): Bytes {
  const utf8 = fromBinary(Buffer.from(text.slice(0, MAX_STRING_BYTES + 1)));
  return utf8.replaceAll("\x01", "\x01\x02").replaceAll("\0", "\x01\x01").slice(0, MAX_STRING_BYTES);
}

/** Code point order. Strings that agree on their first MAX_STRING_BYTES bytes tie. */
export function encodeString(text: string): Bytes {
  return `${encodeStringPrefix(text)}\0`;
}

/** A sign, an exponent, digits in pairs and an end mark; a negative number has all but its sign inverted. */
export function encodeNumber(text: string): Bytes {
  // Only a damaged row holds a term that is no number, and that must not stop a writer.
  const { negative, digits, exponent } = parseDecimal(text) ?? ZERO;
  if (digits === "") return "\x02";
  const pairs = (digits.match(/..?/g) ?? []).map((pair) => Number(pair.padEnd(2, "0")) + 1);
  const magnitude = [exponent - MIN_EXPONENT, ...pairs, 0];
  return String.fromCharCode(...(negative ? [1, ...magnitude.map((byte) => 255 - byte)] : [3, ...magnitude]));
}

export function compareBytes(a: Bytes, b: Bytes): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
