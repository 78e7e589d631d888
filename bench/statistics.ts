import { sum } from "../src/core/store/units.ts";

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** By nearest rank. */
export function percentile(values: readonly number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * values.length) - 1] ?? Number.NaN;
}

/** Milliseconds of CPU time, on all threads of the process. */
export async function cpuTime(job: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await job();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The mean and the 95th percentile. */
export interface Spread {
  readonly mean: number;
  readonly p95: number;
}

export function spreadOf(values: readonly number[]): Spread {
  return { mean: mean(values), p95: percentile(values, 95) };
}

export function shareOf(outcomes: readonly boolean[]): number {
  return mean(outcomes.map(Number));
}
