import { encodeNumber } from "./bytes.ts";
import { complement, EVERYTHING, holds, type Interval } from "./interval.ts";
import type { Operator, Test } from "./value-type.ts";

export const COMPARISONS: readonly Operator[] = ["eq", "ne", "lt", "lte", "gt", "gte"];

/** The term that was encoded last. A request tests one term many times in a row, and encoding is the slow part. */
let last = { term: "0", key: encodeNumber("0") };

/** Compares numeric terms with an operand that covers `span`: one number, one instant or a whole day. */
export function comparison(operator: Operator, span: Interval): Test {
  const intervals = intervalsOf(operator, span);
  return {
    intervals,
    exact: true,
    accepts(term) {
      if (last.term !== term) last = { term, key: encodeNumber(term) };
      return intervals.some((interval) => holds(interval, last.key));
    },
  };
}

function intervalsOf(operator: Operator, span: Interval): Interval[] {
  switch (operator) {
    case "lt":
      return [{ ...EVERYTHING, to: span.from }];
    case "lte":
      return [{ ...EVERYTHING, to: span.to }];
    case "gt":
      return [{ ...EVERYTHING, from: span.to }];
    case "gte":
      return [{ ...EVERYTHING, from: span.from }];
    case "ne":
      return complement([span]);
    default:
      return [span];
  }
}

/** Trims, and turns the full-width digits and signs of a Japanese keyboard into ASCII. NFKC would also make 10² 102. */
export function narrow(text: string): string {
  return text.trim().replace(/[！-～\u3000]/g, (wide) => wide.normalize("NFKC"));
}
