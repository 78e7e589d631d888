import { type Lease, readLeases } from "../../catalog/lease.ts";
import { type FanOut, nameOfFanOut, requestOfRow } from "../../format/join/requests.ts";
import type { Runtime } from "../../store/runtime.ts";
import { readFanOutRows } from "../../write/join/fan-out.ts";
import { roundOfRow } from "./round.ts";

/** A job starts within a watch's interval, and then moves every second or so. */
const STUCK_AFTER = 20 * 60_000;

/** A fan-out that a request still asks for, or whose round has left its row behind. */
export interface OpenFanOut extends FanOut {
  readonly lease: Lease;
  /** Epoch milliseconds: when a job last got further with it, or else when it was last requested. */
  readonly movedAt: number;
}

/** Of every index, or of the one named. Those that have waited longest come first. */
export async function readOpenFanOuts(runtime: Runtime, only?: string): Promise<OpenFanOut[]> {
  const leases = await readLeases(runtime, (each) => each.definition.joins !== undefined, only);
  return (await Promise.all(leases.map(readOpenFanOutsOf))).flat().sort((a, b) => a.movedAt - b.movedAt);
}

export async function readOpenFanOutsOf(lease: Lease): Promise<OpenFanOut[]> {
  const rows = await readFanOutRows(lease.runtime, lease.generation);
  const requests = rows
    .flatMap((row) => requestOfRow(row) ?? [])
    .map((request) => ({ ...request, movedAt: request.at }));
  const rounds = rows.flatMap((row) => roundOfRow(row) ?? []);
  const byName = new Map([...requests, ...rounds].map((each) => [nameOfFanOut(each), each]));
  return [...byName.values()].map(({ join, links, movedAt }) => ({ lease, join, links, movedAt }));
}

export function isStuckFanOut({ lease, movedAt }: OpenFanOut): boolean {
  return movedAt + STUCK_AFTER <= lease.runtime.now();
}
