import type { Count } from "../../core/maintain/metrics.ts";
import type { Store } from "../../core/store/store.ts";
import { metered } from "../../core/store/units.ts";

/** A count is a line in the log, which would cost as much as a small search's reads. */
const UNITS_PER_COUNT = 100;

/** Counts what searches read, those that end in a refusal too. A table's own metric would include builds and merges. */
export function countingReads(store: Store, count: Count): Store {
  let uncounted = 0;
  return metered(store, (units) => {
    uncounted += units;
    if (uncounted < UNITS_PER_COUNT) return;
    count("SearchReadUnits", uncounted);
    uncounted = 0;
  });
}
