import type { Spread } from "./statistics.ts";

export type Cell = string | number | undefined;

/** Leaves out a row with no figure, and is empty if no row is left. */
export function markdown(header: readonly string[], all: readonly (readonly Cell[])[]): string {
  const rows = all.filter((cells) => cells.slice(1).some((cell) => cell !== undefined));
  const line = (cells: readonly Cell[]): string =>
    `| ${cells.map((cell) => (typeof cell === "number" ? format(cell) : (cell ?? "–"))).join(" | ")} |`;
  return rows.length === 0 ? "" : [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

export function format(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 });
}

/** The mean, with the 95th percentile in brackets. */
export function spread(units: Spread | undefined): Cell {
  return units && `${format(units.mean)} (${format(units.p95)})`;
}

export function percent(share: number): string {
  return `${format(100 * share)}%`;
}

export function kilobytes(bytes: number): string {
  return (bytes / 1024).toFixed(2);
}
