import { manifestKey, pendingPartition, type Shard, scopeRowOf, shardOf } from "../../../format/keys.ts";
import { shardsOfItem } from "../../../format/kinds.ts";
import type { Layout } from "../../../format/layout.ts";
import { scopesOf } from "../../../format/tenants.ts";
import { chunks } from "../../../store/batches.ts";
import { retry } from "../../../store/retry.ts";
import { rowKey } from "../../../store/row-key.ts";
import { newRevision } from "../../../store/runtime.ts";
import { REVISION } from "../../../store/store.ts";
import type { Item } from "../../../values/attribute.ts";
import { mergeAfterSync } from "../../../write/merge/after-sync.ts";
import { scheduleErasure } from "../../../write/merge/erasure.ts";
import { type HeadReading, ITEMS_PER_READ, readHeads } from "../../../write/observe.ts";
import { type Audit, nameOfRow, patiently, type RowCheck } from "../audit.ts";
import { confirmStray } from "../items/strays.ts";
import type { ShardPosition } from "../progress.ts";
import { type DocumentDigest, digestOfRow, hashOf, lookUp } from "./documents.ts";
import { type Breakage, readShard } from "./read-shard.ts";
import type { Slice } from "./slice.ts";

/** A repair checks every document of a further shard against its head, which costs more but is as sure. */
const MAX_TALLIED_SHARDS = 20_000;

/**
 * An item's document in each of its scopes. A shard is read whole, pending rows included, when a Scan meets its manifest.
 * The documents of a shard that has no manifest are the pending rows that the Scan meets.
 */
export const documentCheck: RowCheck = {
  expect(audit, id, { content }) {
    if (!content) return;
    const hash = hashOf(content.projection);
    for (const shard of shardsOfItem(audit.lease.generation, id, content))
      tally(audit, { shard, id, hash }, "expected");
  },

  tally: {
    async visit(audit, page) {
      const { talliedShards } = audit.progress;
      const unmerged = await unmergedIn(audit, page);
      const shards = manifestsIn(audit, page);
      return () => {
        for (const document of unmerged) tally(audit, document, "found");
        for (const shard of shards)
          if (audit.repair && talliedShards.size < MAX_TALLIED_SHARDS) talliedShards.add(shard);
        readLater(audit, shards, "tally");
      };
    },
  },

  inspect: {
    isNeeded: ({ progress }) => progress.balance !== 0,
    async visit(audit, page) {
      const suspects = (await unmergedIn(audit, page)).filter(({ id }) => audit.ledger.suspects(id));
      await checkStrayDocuments(audit, suspects);
      return () => readLater(audit, manifestsIn(audit, page), "suspects");
    },
  },

  // A shard's first merge can move a stray from a pending row that a Scan has yet to reach into a manifest that it has
  // passed. A repair cannot risk that, so it ends by checking each shard whose manifest is new.
  recheck: {
    isNeeded: ({ repair }) => repair,
    async visit(audit, page) {
      const untallied = manifestsIn(audit, page).filter((shard) => !audit.progress.talliedShards.has(shard));
      return () => readLater(audit, untallied, "all");
    },
  },

  async work(audit) {
    const { progress } = audit;
    while (progress.unreadShards[0] && !progress.broken) {
      const position = progress.unreadShards[0];
      await readShard(audit, position, (slice) => checkSlice(audit, slice, position.purpose));
      progress.unreadShards.shift();
    }
  },
};

function tally({ ledger, progress }: Audit, { shard, id, hash }: DocumentDigest, as: "expected" | "found"): void {
  ledger.tally(progress, id, { shard: { S: shard }, hash: { S: hash } }, as);
}

function readLater({ progress }: Audit, shards: readonly Shard[], purpose: ShardPosition["purpose"]): void {
  progress.unreadShards.push(...shards.map((shard) => ({ shard, purpose, from: "" })));
}

function manifestsIn({ lease }: Audit, rows: readonly Item[]): Shard[] {
  return rows.flatMap((row) => {
    const kind = scopeRowOf(lease.generation, row);
    return kind?.kind === "manifest" ? [kind.shard] : [];
  });
}

/** The documents in the pending rows of shards that have no manifest. */
async function unmergedIn(audit: Audit, rows: readonly Item[]): Promise<DocumentDigest[]> {
  const { generation } = audit.lease;
  const pending = rows.flatMap((row) => {
    const kind = scopeRowOf(generation, row);
    return (kind?.kind === "pending" && digestOfRow(generation, kind.shard, row)) || [];
  });
  const shards = [...new Set(pending.map(({ shard }) => shard))];
  const manifests = await patiently(audit, () =>
    audit.lease.read(shards.map((shard) => manifestKey(generation, shard))),
  );
  const merged = new Set(shards.filter((_, i) => manifests[i]));
  return pending.filter(({ shard }) => !merged.has(shard));
}

async function checkSlice(
  audit: Audit,
  slice: Slice,
  purpose: ShardPosition["purpose"],
): Promise<Breakage | undefined> {
  if (purpose === "tally") {
    for (const document of slice.documents) tally(audit, document, "found");
    return undefined;
  }
  const isSuspect = ({ id }: DocumentDigest): boolean => purpose === "all" || audit.ledger.suspects(id);
  // A pending row would not mend a double that a merge has put into one segment.
  const double = await slice.findDouble(isSuspect);
  if (double) {
    const { digest, segment } = double;
    return { finding: { kind: "stray", what: "document", key: digest.key, reason: "held twice" }, segment };
  }
  await checkStrayDocuments(audit, slice.documents.filter(isSuspect));
  return undefined;
}

/** Finds those of these documents that are in a shard where their head does not put them. */
async function checkStrayDocuments(audit: Audit, documents: readonly DocumentDigest[]): Promise<void> {
  const { lease } = audit;
  for (const batch of chunks(documents, ITEMS_PER_READ)) {
    await audit.pause();
    const ids = [...new Set(batch.map(({ id }) => id))];
    const heads = await retry(lease.runtime, () => readHeads(lease, ids));
    const strays = batch.filter(({ id, shard }) =>
      heads.some((head) => head.id === id && !accountsFor(lease.generation, head, shard)),
    );
    const mended = new Set(audit.repair ? strays.map(({ shard }) => shard) : []);
    await scheduleErasure(lease, mended, audit);
    for (const stray of strays) await checkStrayDocument(audit, stray);
    await mergeAfterSync(lease, mended, audit);
  }
}

function checkStrayDocument(audit: Audit, { id, shard }: DocumentDigest): Promise<void> {
  const { lease } = audit;
  const { runtime, generation } = lease;
  const pendingKey = rowKey(pendingPartition(generation, shard), id);
  return confirmStray(audit, {
    id,
    isAccountedFor: (head) => accountsFor(generation, head, shard),
    async find() {
      const [found] = (await lookUp(lease, shard, id)) ?? [];
      const name = found?.key ? { key: found.key } : { row: nameOfRow(lease, pendingKey) };
      return found && { what: "document", ...name };
    },
    removal: (_, unchanged) => [[unchanged, { kind: "put", row: { ...pendingKey, [REVISION]: newRevision(runtime) } }]],
  });
}

function accountsFor(layout: Layout, { id, head }: HeadReading, shard: Shard): boolean {
  const scopes = [...scopesOf(layout.definition, head.content), ...(head.unwritten ?? [])];
  return scopes.some((scope) => shardOf(layout, scope, id) === shard);
}
