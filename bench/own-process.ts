import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { serialize } from "node:v8";
import { ROOT } from "./rig.ts";
import type { Setup } from "./setups.ts";
import type { Dump } from "./shop.ts";
import type { Measured, Parameters } from "./visit.ts";

export interface Task {
  readonly setup: Setup;
  readonly dump: Dump;
  /** For each new reader, its requests. Without these, the task is to do the merges that are due. */
  readonly readers?: readonly (readonly Parameters[])[];
  /** Whether a limit may refuse a request. */
  readonly mayRefuse?: boolean;
}

export interface Outcome {
  /** Resident megabytes. */
  readonly peak: number;
  /** By reader, and then by request. */
  readonly played: Measured[][];
}

/**
 * Runs a task in a process that holds only the index. This one also holds the source, and at a million items,
 * collecting garbage among so many objects takes several times as long as a request does.
 */
export function inOwnProcess(task: Task): Outcome {
  // Node.js would otherwise size its heap by this machine's memory, and not by that of a function of 1 GB.
  const args = ["--max-old-space-size=900", "--import", "tsx", resolve(import.meta.dirname, "own-process-main.ts")];
  const options = { cwd: ROOT, input: serialize(task), encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY } as const;
  return JSON.parse(execFileSync(process.execPath, args, options));
}
