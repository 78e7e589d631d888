import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { serialize } from "node:v8";
import { ROOT } from "../rig.ts";
import type { Setup } from "../setups.ts";
import type { Dump, Shop } from "../shop.ts";
import type { Step } from "../visit.ts";

/** Peak resident megabytes. A small index never needs a job, and so has no `merge`. */
export interface MemoryFigures {
  readonly reader: number;
  readonly merge?: number;
}

/** Requests to answer; or else, if there are none, the merges that are due. */
export interface Task {
  readonly setup: Setup;
  readonly dump: Dump;
  readonly steps?: readonly Step[];
}

export async function measureMemory(shop: Shop): Promise<MemoryFigures> {
  const { setup, beforeLargestMerge } = shop;
  const steps = [...shop.visits("warming"), ...shop.visits("measured")].flat();
  return {
    reader: peakOf({ setup, dump: await shop.dump(), steps }),
    merge: beforeLargestMerge && peakOf({ setup, dump: beforeLargestMerge.dump }),
  };
}

function peakOf(task: Task): number {
  // Node.js would otherwise size its heap by this machine's memory, and not by that of a function of 1 GB.
  const args = ["--max-old-space-size=900", "--import", "tsx", resolve(import.meta.dirname, "memory-task.ts")];
  return Number(execFileSync(process.execPath, args, { cwd: ROOT, input: serialize(task), encoding: "utf8" }));
}
