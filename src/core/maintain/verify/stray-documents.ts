import type { Lease } from "../../catalog/lease.ts";
import { SakuinError } from "../../errors.ts";
import { scopesOf } from "../../format/content.ts";
import { headKey, pendingPartition, type Scope } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import { chunks } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import { rowKey } from "../../store/row-key.ts";
import { newRevision } from "../../store/runtime.ts";
import { REVISION, type Write } from "../../store/store.ts";
import { commit } from "../../write/commit.ts";
import { mergeAfterSync } from "../../write/merge/after-sync.ts";
import { type HeadReading, ITEMS_PER_READ, readHeads } from "../../write/observe.ts";
import { type Held, lookUp } from "./documents.ts";
import type { CheckContext } from "./finding.ts";
import { isUntouched, versionOf } from "./item-check.ts";

/** Finds those of these documents that are in a scope where their head does not put them. */
export async function checkStrayDocuments(
  lease: Lease,
  documents: readonly Held[],
  context: CheckContext,
): Promise<void> {
  for (const batch of chunks(documents, ITEMS_PER_READ)) {
    await context.pause();
    const ids = [...new Set(batch.map(({ id }) => id))];
    const heads = await retry(lease.runtime, () => readHeads(lease, ids));
    const strays = batch.filter(({ id, scope }) =>
      heads.some((head) => head.id === id && !accountsFor(lease.generation, head, scope)),
    );
    for (const stray of strays) await checkStray(lease, stray, context);
    if (context.repair) await mergeAfterSync(lease, new Set(strays.map(({ scope }) => scope)), context);
  }
}

/** A document is a stray if it exists between two equal readings of a head that does not account for it. */
async function checkStray(lease: Lease, { id, scope }: Held, context: CheckContext): Promise<void> {
  const { runtime, index, generation } = lease;
  const partition = pendingPartition(generation, scope);
  let reported = false;

  await retry(runtime, async () => {
    const [before] = await readHeads(lease, [id]);
    if (!before || accountsFor(generation, before, scope)) return;
    const [held] = (await lookUp(lease, scope, id)) ?? [];
    if (!held) return;
    const [after] = await readHeads(lease, [id]);
    if (!after || !isUntouched(versionOf(before), after, runtime.now()))
      throw new SakuinError("sync.stale", "An item keeps changing.");

    await lease.confirm();
    const place = held.key ? { key: held.key } : { row: `${generation.definition.indexTable} ${partition}` };
    if (!reported) context.report({ index, kind: "stray", what: "document", ...place });
    reported = true;
    if (!context.repair) return;

    const unchanged: Write = {
      kind: "check",
      key: headKey(generation, id),
      guard: { revision: after.row?.[REVISION] },
    };
    const removal: Write = { kind: "put", row: { ...rowKey(partition, id), [REVISION]: newRevision(runtime) } };
    await commit(lease, before.readAt, [unchanged, removal], context);
  });
}

function accountsFor({ definition }: Layout, { head }: HeadReading, scope: Scope): boolean {
  return [...scopesOf(definition, head.content), ...(head.unwritten ?? [])].includes(scope);
}
