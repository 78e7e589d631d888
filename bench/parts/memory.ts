import { inOwnProcess } from "../own-process.ts";
import type { Shop } from "../shop.ts";
import { parametersOf } from "../visit.ts";

/** Peak resident megabytes. A small index never needs a job, and so has no `merge`. */
export interface MemoryFigures {
  readonly reader: number;
  readonly merge?: number;
}

export async function measureMemory(shop: Shop): Promise<MemoryFigures> {
  const { setup, beforeLargestMerge } = shop;
  const requests = [...shop.visits("warming"), ...shop.visits("measured")].flat().map(parametersOf);
  return {
    reader: inOwnProcess({ setup, dump: await shop.dump(), readers: [requests] }).peak,
    merge: beforeLargestMerge && inOwnProcess({ setup, dump: beforeLargestMerge.dump }).peak,
  };
}
