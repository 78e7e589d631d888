import { LRUCache } from "lru-cache";
import { NANOS_PER_MS, startOfDay } from "./calendar.ts";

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
/** 1970-01-01 was a Thursday. */
const FIRST_MONDAY = 4;

/** Looking up a zone's offset takes far longer than counting a day's items. */
const starts = new LRUCache<string, bigint>({ max: 20_000 });

/** Days start where they do for a condition, so a count for a day is what `eq` with that day finds. */
export function spanAround(instant: bigint, unit: CalendarUnit, timeZone: string): CalendarSpan {
  // Days are numbered from 1970-01-01, and no zone is a whole day ahead of UTC.
  let day = Math.floor(Number(instant / NANOS_PER_MS) / DAY_MILLISECONDS) + 1;
  while (startOf(day, timeZone) > instant) day--;
  const [first, next] = daysAround(day, unit);
  const firstDay = new Date(first * DAY_MILLISECONDS).toISOString().split("T")[0] as string;
  return { firstDay, start: startOf(first, timeZone), end: startOf(next, timeZone) };
}

function daysAround(day: number, unit: CalendarUnit): [first: number, next: number] {
  if (unit === "day") return [day, day + 1];
  if (unit === "week") {
    const monday = FIRST_MONDAY + 7 * Math.floor((day - FIRST_MONDAY) / 7);
    return [monday, monday + 7];
  }
  const date = new Date(day * DAY_MILLISECONDS);
  return [date.setUTCDate(1) / DAY_MILLISECONDS, date.setUTCMonth(date.getUTCMonth() + 1) / DAY_MILLISECONDS];
}

function startOf(day: number, timeZone: string): bigint {
  const key = `${day} ${timeZone}`;
  const known = starts.get(key);
  if (known !== undefined) return known;
  const start = startOfDay(day * DAY_MILLISECONDS, timeZone);
  starts.set(key, start);
  return start;
}
