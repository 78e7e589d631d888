import { rowKey } from "../../store/row-key.ts";
import type { Runtime } from "../../store/runtime.ts";
import { type RowCodec, updateRow } from "../../store/update-row.ts";
import type { WorkQueue } from "../jobs.ts";

// One merge job does all that is due, so a second would only repeat its work. A busy queue cannot say which jobs it
// holds, so a row in the catalog table stands for the merge job from when it is sent until it ends. The row holds the
// time when the job was sent or its work was last begun. A wrong row costs time, and nothing else.

const KEY = rowKey("jobs", "merge");
/** Longer than a run of the build function, so that the work is not begun while another run is at it. */
const OVERDUE_AFTER = 3 * 60_000;

const TIME: RowCodec<number | undefined> = {
  read: (row) => (row?.at?.N === undefined ? undefined : Number(row.at.N)),
  write: (at) => (at === undefined ? undefined : { at: { N: `${at}` } }),
};

/** Sends the merge job, unless it is in the queue already. If the queue is `idle`, a job that was sent has been lost. */
export async function queueMerge(runtime: Runtime, queue: WorkQueue, idle: boolean): Promise<void> {
  if (await stampIf(runtime, (at) => idle || at === undefined)) await queue.send([{ kind: "merge" }]);
}

export async function beginMergeJob(runtime: Runtime): Promise<void> {
  await stampIf(runtime, () => true);
}

export async function endMergeJob(runtime: Runtime): Promise<void> {
  await updateRow(runtime, runtime.catalogTable, KEY, TIME, () => undefined);
}

/** Whether the caller should do the merge job's work. Behind the jobs of a large build, its turn can be hours away. */
export function takeOverdueMerge(runtime: Runtime): Promise<boolean> {
  return stampIf(runtime, (at) => at !== undefined && at + OVERDUE_AFTER <= runtime.now());
}

/** Sets the row's time to now if `holds`, and says whether it did. After a lost answer it may wrongly say no. */
async function stampIf(runtime: Runtime, holds: (at: number | undefined) => boolean): Promise<boolean> {
  let held = false;
  await updateRow(runtime, runtime.catalogTable, KEY, TIME, (at) => {
    held = holds(at);
    return held ? Math.ceil(runtime.now()) : at;
  });
  return held;
}
