import { rowKey } from "../../store/row-key.ts";
import type { Runtime } from "../../store/runtime.ts";
import { type RowCodec, updateRow } from "../../store/update-row.ts";
import type { WorkQueue } from "../jobs.ts";

// One merge job does all that is due, so a second would only repeat its work. A busy queue cannot say which jobs it
// holds, so a row in the catalog table says when the merge job was last sent. A wrong row costs time, and nothing else.

const KEY = rowKey("jobs", "merge");
/** A job that has not come round in this time is taken for lost. */
const LOST_AFTER = 30 * 60_000;

const SENT_AT: RowCodec<number | undefined> = {
  read: (row) => (row?.sentAt?.N === undefined ? undefined : Number(row.sentAt.N)),
  write: (sentAt) => (sentAt === undefined ? undefined : { sentAt: { N: `${sentAt}` } }),
};

/** Sends the merge job, unless the queue `mayHoldIt` and it was sent lately. */
export async function queueMerge(runtime: Runtime, queue: WorkQueue, mayHoldIt: boolean): Promise<void> {
  const now = Math.ceil(runtime.now());
  let isNeeded = false;
  await updateRow(runtime, runtime.catalogTable, KEY, SENT_AT, (sentAt) => {
    // After a lost answer this runs again, and finds the time that it has just written.
    isNeeded ||= !mayHoldIt || sentAt === undefined || sentAt + LOST_AFTER <= now;
    return isNeeded ? now : sentAt;
  });
  if (isNeeded) await queue.send([{ kind: "merge" }]);
}

export async function endMergeJob(runtime: Runtime): Promise<void> {
  await updateRow(runtime, runtime.catalogTable, KEY, SENT_AT, () => undefined);
}
