import { LRUCache } from "lru-cache";
import { encodeNumber } from "./bytes.ts";
import { COMPARISONS, comparison } from "./comparison.ts";
import { parseDate, parseRelativeDate } from "./date-parser.ts";
import type { ValueType } from "./value-type.ts";

/** By zone and text. Many items share a day, every merge reads it again, and asking a zone for its offset is slow. */
const instants = new LRUCache<string, string>({ maxSize: 400_000, sizeCalculation: (_, key) => key.length });

export const date: ValueType = {
  operators: COMPARISONS,
  expected:
    "a date such as 2024-05, 2024-05-01 or 2024-05-01T09:30:00+09:00, or one such as now-3d, with the units s, m, h, d, w, M and y",
  read: (value, { timeZone = "UTC" }) => instantOf(value.S ?? value.N ?? "", timeZone),
  encode: encodeNumber,
  tests(operator, operand, { timeZone = "UTC" }, now) {
    const period = parseRelativeDate(operand, now, timeZone) ?? parseDate(operand, timeZone);
    if (!period) return undefined;
    return [comparison(operator, { from: encodeNumber(`${period.start}`), to: encodeNumber(`${period.end()}`) })];
  },
};

function instantOf(text: string, timeZone: string): string | undefined {
  const key = `${timeZone} ${text}`;
  const known = instants.get(key);
  if (known !== undefined) return known;
  const instant = parseDate(text, timeZone)?.start.toString();
  if (instant !== undefined) instants.set(key, instant);
  return instant;
}
