import type { Progress } from "../core/maintain/status.ts";

const BAR_WIDTH = 24;

/** Where the build stood when this process joined it, which is all that its speed can be told from. */
export interface Baseline {
  readonly rows: number;
  readonly millisecondsAgo: number;
}

export function describeProgress({ rows, rowsExpected, segments, segmentsDone }: Progress, since?: Baseline): string {
  // DynamoDB's count can be hours old. Once the build has passed it, only the scan segments say anything.
  const counted = rowsExpected > rows;
  const share = counted ? rows / rowsExpected : segmentsDone / segments;
  const parts = [
    `[${"#".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "-")}] ${Math.floor(100 * share)}%`,
    `${rows.toLocaleString("en-US")}${counted ? `/${rowsExpected.toLocaleString("en-US")}` : ""} rows`,
  ];
  if (counted && since && rows > since.rows) {
    parts.push(`${duration((since.millisecondsAgo * (rowsExpected - rows)) / (rows - since.rows))} left`);
  }
  return parts.join(", ");
}

export function duration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 100) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
