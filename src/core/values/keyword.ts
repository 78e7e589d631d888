import { type AttributeValue, base64 } from "./attribute.ts";
import { type Bytes, encodeString, encodeStringPrefix, MAX_STRING_BYTES } from "./bytes.ts";
import { canonicalNumber } from "./decimal.ts";
import { foldCase } from "./fold.ts";
import { complement, EVERYTHING, startingWith } from "./interval.ts";
import { encodeNaturally } from "./natural-order.ts";
import type { FieldValue, ValueOptions, ValueType } from "./value-type.ts";

export function keywordOf(value: AttributeValue): FieldValue | undefined {
  return value.N === undefined ? (value.S ?? value.BOOL?.toString()) : canonicalNumber(value.N);
}

/** The same, and binary as base64. Undefined for null, a list, a set or a map. */
export function scalarText(value: AttributeValue): string | undefined {
  return value.B ? base64(value.B) : keywordOf(value);
}

function termOf(text: string, { ignoreCase }: ValueOptions): FieldValue {
  return ignoreCase ? foldCase(text).normalize("NFC") : text;
}

function encode(term: FieldValue, { naturalSort }: ValueOptions): Bytes {
  return naturalSort ? encodeNaturally(term) : encodeString(term);
}

export const keyword: ValueType = {
  operators: ["eq", "ne", "prefix"],
  expected: "a string, number or boolean",
  read(value, options) {
    const text = keywordOf(value);
    return text && termOf(text, options);
  },
  encode,
  tests(operator, given, options) {
    const operand = termOf(given, options);
    const equal = startingWith(encode(operand, options));
    // A keyword that fills its key shares that key with longer ones, which differ from it.
    const exact = equal.from.length <= MAX_STRING_BYTES && operand.isWellFormed();
    if (operator === "prefix") {
      const accepts = (term: FieldValue): boolean => term.startsWith(operand);
      // In natural order, the keywords with one prefix are not together.
      if (options.naturalSort) return [{ accepts, intervals: [EVERYTHING] }];
      return [{ accepts, intervals: [startingWith(encodeStringPrefix(operand))], exact }];
    }
    if (operator === "eq") return [{ accepts: (term) => term === operand, intervals: [equal], exact }];
    return [{ accepts: (term) => term !== operand, intervals: exact ? complement([equal]) : [EVERYTHING], exact }];
  },
};
