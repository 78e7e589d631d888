import { LRUCache } from "lru-cache";
import { DateTime } from "luxon";
import { firstOccurrence, NANOS_PER_MS } from "./calendar.ts";
import { getOrInsert } from "./maps.ts";

export const CALENDAR_UNITS = ["day", "week", "month"] as const;
export type CalendarUnit = (typeof CALENDAR_UNITS)[number];

/** A day, a week from Monday or a month in some time zone. Its bounds are epoch nanoseconds, and `end` is excluded. */
export interface CalendarSpan {
  /** As 2024-05-01. */
  readonly firstDay: string;
  readonly start: bigint;
  readonly end: bigint;
}

const DAY_MILLISECONDS = 86_400_000;
/** Looking up a zone's offset takes far longer than counting a day's items. */
const starts = new LRUCache<string, bigint>({ max: 20_000 });

/** Days start where they do for a condition, so a count for a day is what `eq` with that day finds. */
export function spanAround(instant: bigint, unit: CalendarUnit, timeZone: string): CalendarSpan {
  // Days are numbered from 1970-01-01, and no zone is a whole day ahead of UTC.
  let day = Math.floor(Number(instant / NANOS_PER_MS) / DAY_MILLISECONDS) + 1;
  while (startOf(day, timeZone) > instant) day--;
  const first = DateTime.fromMillis(day * DAY_MILLISECONDS, { zone: "utc" }).startOf(unit);
  const startOfDate = (date: DateTime): bigint => startOf(date.toMillis() / DAY_MILLISECONDS, timeZone);
  return {
    firstDay: first.toISODate() as string,
    start: startOfDate(first),
    end: startOfDate(first.plus({ [unit]: 1 })),
  };
}

/** When a day starts in a time zone. */
function startOf(days: number, zone: string): bigint {
  return getOrInsert(starts, `${days} ${zone}`, () => {
    const { year, month, day } = DateTime.fromMillis(days * DAY_MILLISECONDS, { zone: "utc" });
    return firstOccurrence(DateTime.fromObject({ year, month, day }, { zone }));
  });
}
