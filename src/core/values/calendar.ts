import { DateTime, FixedOffsetZone, type Zone } from "luxon";

// Dates that start with their year.

/** The time that a date covers, in epoch nanoseconds. `end` is worked out on demand, since stored dates need none. */
export interface Period {
  readonly start: bigint;
  end(): bigint;
}

export type Parts = Partial<Record<string, string>>;

export const NANOS_PER_MS = 1_000_000n;

const DAYS = [
  /^(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<day>\d\d?)(?<time>[T ].+)?$/i,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?<time>[T ].+)?$/i,
  // As epoch milliseconds, these fourteen digits would be some 600 years away.
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?<time>\d{6})$/,
  /^(?<year>\d{4})年 ?(?<month>\d\d?)月(?: ?(?<day>\d\d?)日(?<time>.+)?)?$/,
  /^(?<year>\d{4})[-/](?<month>\d\d?)$/,
];
const TIMES = [
  /^(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?(?<offset>[ Z+-].*)?$/i,
  /^(?<hour>\d\d)(?:(?<minute>\d\d)(?:(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?(?<offset>[Z+-].*)?$/i,
  /^(?<hour>\d\d?)時(?:(?<minute>\d\d?)分(?:(?<second>\d\d?)秒)?)?$/,
];
// A space may stand for "+", which is what an unescaped query string makes of it.
const OFFSET = /^ ?(?:Z|UTC|(?:(?<sign>[ +-])(?<hours>[01]\d|2[0-3])(?::?(?<minutes>[0-5]\d))?))$/i;

export function calendarPeriod(text: string, timeZone: string | Zone): Period | undefined {
  const parts = firstMatch(DAYS, text);
  if (!parts) return undefined;
  const day = { year: Number(parts.year), month: Number(parts.month), day: Number(parts.day ?? 1) };
  if (parts.time === undefined) {
    const first = DateTime.fromObject(day, { zone: timeZone });
    if (!first.isValid) return undefined;
    const end = (): bigint => {
      // Stepping in UTC keeps a day that starts late, at a clock change, from ending late too.
      const next = DateTime.fromObject(day, { zone: "utc" }).plus(parts.day ? { days: 1 } : { months: 1 });
      return firstOccurrence(next.setZone(timeZone, { keepLocalTime: true }));
    };
    return { start: firstOccurrence(first), end };
  }

  const time = firstMatch(TIMES, parts.time.replace(/^T/i, "").trim());
  const zone = time?.offset === undefined ? timeZone : offsetZone(time.offset);
  if (!time || !zone) return undefined;
  const clock = { hour: Number(time.hour), minute: Number(time.minute ?? 0), second: Number(time.second ?? 0) };
  const moment = DateTime.fromObject({ ...day, ...clock }, { zone });
  if (!moment.isValid) return undefined;
  return instant(firstOccurrence(moment) + BigInt((time.fraction ?? "").slice(0, 9).padEnd(9, "0")));
}

/** When the clocks go back an hour comes twice, and Luxon would choose between the two by today's offset. */
export function firstOccurrence(local: DateTime): bigint {
  return nanos(Math.min(...local.getPossibleOffsets().map((each) => each.toMillis())));
}

function offsetZone(text: string): Zone | undefined {
  const parts: Parts | undefined = OFFSET.exec(text)?.groups;
  if (!parts) return undefined;
  const minutes = Number(parts.hours ?? 0) * 60 + Number(parts.minutes ?? 0);
  return FixedOffsetZone.instance(parts.sign === "-" ? -minutes : minutes);
}

export function firstMatch(patterns: readonly RegExp[], text: string): Parts | undefined {
  return patterns.find((pattern) => pattern.test(text))?.exec(text)?.groups;
}

export function instant(start: bigint): Period {
  return { start, end: () => start + 1n };
}

export function nanos(milliseconds: number): bigint {
  return BigInt(Math.round(milliseconds)) * NANOS_PER_MS;
}
