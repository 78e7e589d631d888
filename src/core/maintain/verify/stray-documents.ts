import type { Lease } from "../../catalog/lease.ts";
import { scopesOf } from "../../format/content.ts";
import { pendingPartition, type Scope } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import { chunks } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import { rowKey } from "../../store/row-key.ts";
import { newRevision } from "../../store/runtime.ts";
import { REVISION } from "../../store/store.ts";
import { mergeAfterSync } from "../../write/merge/after-sync.ts";
import { type HeadReading, ITEMS_PER_READ, readHeads } from "../../write/observe.ts";
import { confirmStray, type Suspect } from "./confirm-stray.ts";
import { type Held, lookUp } from "./documents.ts";
import type { CheckContext } from "./finding.ts";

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

function checkStray(lease: Lease, { id, scope }: Held, context: CheckContext): Promise<void> {
  const { runtime, generation } = lease;
  const partition = pendingPartition(generation, scope);
  const suspect: Suspect = {
    id,
    isAccountedFor: (head) => accountsFor(generation, head, scope),
    async find() {
      const [held] = (await lookUp(lease, scope, id)) ?? [];
      const place = held?.key ? { key: held.key } : { row: `${generation.definition.indexTable} ${partition}` };
      return held && { what: "document", ...place };
    },
    removal: (_, unchanged) => [
      [unchanged, { kind: "put", row: { ...rowKey(partition, id), [REVISION]: newRevision(runtime) } }],
    ],
  };
  return confirmStray(lease, suspect, context);
}

function accountsFor({ definition }: Layout, { head }: HeadReading, scope: Scope): boolean {
  return [...scopesOf(definition, head.content), ...(head.unwritten ?? [])].includes(scope);
}
