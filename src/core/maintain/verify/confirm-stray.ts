import type { Lease } from "../../catalog/lease.ts";
import { SakuinError } from "../../errors.ts";
import type { ItemId } from "../../format/item-id.ts";
import { headKey } from "../../format/keys.ts";
import { retry } from "../../store/retry.ts";
import { REVISION, type Write } from "../../store/store.ts";
import { commit, type Transaction } from "../../write/commit.ts";
import { type HeadReading, readHeads } from "../../write/observe.ts";
import type { Finding, VerifyOptions } from "./finding.ts";
import { isUntouched, versionOf } from "./item-check.ts";

/** A row or document that its item's head seemed not to call for. */
export interface Suspect {
  readonly id: ItemId;
  isAccountedFor(head: HeadReading): boolean;
  /** Reads it again. Undefined if it has gone. */
  find(head: HeadReading): Promise<Pick<Finding, "what" | "key" | "row"> | undefined>;
  /** `unchanged` holds while the head is as it was read. */
  removal(head: HeadReading, unchanged: Write): Iterable<Transaction>;
}

/** A suspect is a stray if it exists between two equal readings of a head that does not account for it. */
export async function confirmStray(lease: Lease, suspect: Suspect, options: VerifyOptions): Promise<void> {
  const { runtime, index, generation } = lease;
  const { id } = suspect;
  let reported = false;

  await retry(runtime, async () => {
    const [before] = await readHeads(lease, [id]);
    if (!before || suspect.isAccountedFor(before)) return;
    const found = await suspect.find(before);
    if (!found) return;
    const [after] = await readHeads(lease, [id]);
    if (!after || !isUntouched(versionOf(before), after, runtime.now()))
      throw new SakuinError("sync.stale", "An item keeps changing.");

    await lease.confirm();
    if (!reported) options.report({ index, kind: "stray", ...found });
    reported = true;
    if (!options.repair) return;

    const unchanged: Write = {
      kind: "check",
      key: headKey(generation, id),
      guard: { revision: after.row?.[REVISION] },
    };
    for (const transaction of suspect.removal(after, unchanged))
      await commit(lease, before.readAt, transaction, options);
  });
}
