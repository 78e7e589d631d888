import type { Runtime } from "../store/runtime.ts";
import type { Store } from "../store/store.ts";
import { getUnits, pageUnits, readUnits } from "../store/units.ts";

export interface Cost {
  readUnits: number;
  requests: number;
}

/** A runtime for one request, which adds what its gets and queries cost by AWS's rules to `cost`. */
export function metered(runtime: Runtime, cost: Cost): Runtime {
  const store: Store = {
    ...runtime.store,
    async get(request) {
      cost.requests++;
      const batch = await runtime.store.get(request);
      cost.readUnits += getUnits(request, batch);
      return batch;
    },
    async query(request) {
      cost.requests++;
      const page = await runtime.store.query(request);
      cost.readUnits += pageUnits(request, page);
      return page;
    },
  };
  return { ...runtime, store };
}

/** What the smallest eventually consistent read costs. */
export const LEAST_READ = readUnits(0, false);

/** Whatever `readBudget` says, a request must fit a Lambda's memory and API Gateway's 30 seconds. */
export const MAX_READ_UNITS = 5000;

/** A step that cannot stop half way, such as finding a search index's matches, may pass `readBudget` by this many units. */
export const MAX_UNITS_PAST_BUDGET = 1000;

/** A caller is waiting, so a reader gives up sooner than a writer. */
export const READ_RETRIES = { attempts: 5 } as const;
