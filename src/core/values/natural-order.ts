import { type Bytes, encodeString } from "./bytes.ts";

/** A longer run of digits is compared by its first digits. */
const MOST_DIGITS = 70;

/**
 * Bytes in which "Ticket 2" is before "Ticket 10": each run of digits loses its leading zeros, and follows its length.
 * Strings that differ only in such zeros are told apart at the end.
 */
export function encodeNaturally(text: string): Bytes {
  const counted = text.replace(
    /0*(\d+)/g,
    (_, digits: string) => `0${String.fromCharCode(48 + Math.min(MOST_DIGITS, digits.length))}${digits}`,
  );
  return encodeString(counted) + (/(?<!\d)0\d/.test(text) ? `\x01${encodeString(text)}` : "\0");
}
