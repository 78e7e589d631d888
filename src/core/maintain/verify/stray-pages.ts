import { hash } from "node:crypto";
import type { Lease } from "../../catalog/lease.ts";
import { ID_BYTES, type ItemId } from "../../format/item-id.ts";
import { pageKey, scopeRowOf } from "../../format/keys.ts";
import { manifestOfRow } from "../../segment/manifest.ts";
import { chunks, getAll, removeAll } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import { keyOf, partitionOf } from "../../store/row-key.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import type { Item } from "../../values/attribute.ts";
import { fromBinary } from "../../values/bytes.ts";
import { readMergeRecords, recordOfRow } from "../../write/merge/records.ts";
import type { CheckContext } from "./finding.ts";
import type { Ledger } from "./ledger.ts";
import type { PagesProgress } from "./progress.ts";

/** One Scan deals with this many suspects at least, and twice as many at most. */
const PAGES_PER_SCAN = 10_000;

/**
 * Finds pages that nothing lists. A segment passes from a draft's record to a manifest, and from there to a record that
 * outlasts its pages. So a page is a stray if, in this order, it is seen, no record lists it, a whole Scan meets no
 * manifest that does, still no record does, and it is still there.
 */
export class StrayPages {
  readonly #lease: Lease;
  readonly #progress: PagesProgress;
  readonly #ledger: Ledger;
  readonly #context: CheckContext;

  constructor(lease: Lease, progress: PagesProgress, ledger: Ledger, context: CheckContext) {
    this.#lease = lease;
    this.#progress = progress;
    this.#ledger = ledger;
    this.#context = context;
  }

  /** In the first Scan, the pages that manifests and records list are weighed against those that exist. */
  tally(rows: readonly Item[]): void {
    for (const key of this.#pagesIn(rows)) this.#ledger.tally(this.#progress, ledgerId(key), key, "found");
    for (const key of this.#listedIn(rows)) this.#ledger.tally(this.#progress, ledgerId(key), key, "expected");
  }

  /** In each later Scan. */
  visit(rows: readonly Item[]): void {
    const progress = this.#progress;
    if (progress.unlisted.size > 0) for (const key of this.#listedIn(rows)) progress.unlisted.delete(partitionOf(key));
    for (const key of this.#pagesIn(rows)) {
      const name = partitionOf(key);
      const { after, upTo = name } = progress;
      if (after !== undefined && name > after && name <= upTo && this.#ledger.suspects(ledgerId(key)))
        progress.next.add(name);
    }
    if (progress.next.size < 2 * PAGES_PER_SCAN) return;
    const first = [...progress.next].sort().slice(0, PAGES_PER_SCAN);
    progress.next = new Set(first);
    progress.upTo = first.at(-1);
  }

  /** Before each Scan that follows the second. Says whether there is anything for it to do. */
  async begin(): Promise<boolean> {
    const progress = this.#progress;
    if (progress.unlisted.size === 0) {
      const unlisted = await this.#withoutRecord(progress.next);
      Object.assign(progress, { unlisted, next: new Set(), after: progress.upTo, upTo: undefined });
    }
    return progress.unlisted.size > 0 || progress.after !== undefined;
  }

  async end(): Promise<void> {
    const { runtime, index, generation } = this.#lease;
    const table = generation.definition.indexTable;
    const unlisted = await this.#withoutRecord(this.#progress.unlisted);
    this.#progress.unlisted = unlisted;
    for (const names of chunks([...unlisted], MAX_BATCH_GET)) {
      await this.#context.pause();
      const keys = names.map((S) => ({ ...pageKey(generation, "", 0), pk: { S } }));
      const strays = await retry(runtime, () => getAll(runtime, { table, keys, consistent: true }));
      // A sweep deletes manifests and pages in any order.
      await this.#lease.confirm();
      for (const row of strays)
        this.#context.report({ index, kind: "stray", what: "page", row: `${table} ${partitionOf(row)}` });
      if (this.#context.repair) await removeAll(runtime, table, strays.map(keyOf));
      for (const name of names) unlisted.delete(name);
    }
  }

  async #withoutRecord(names: ReadonlySet<string>): Promise<Set<string>> {
    const { runtime, generation } = this.#lease;
    const left = new Set(names);
    for (const record of left.size > 0 ? await readMergeRecords(runtime, generation) : []) {
      if (record.kind !== "request") for (const key of this.#keysOf(record)) left.delete(partitionOf(key));
    }
    return left;
  }

  #pagesIn(rows: readonly Item[]): Item[] {
    return rows.filter((row) => scopeRowOf(this.#lease.generation, row)?.kind === "page").map(keyOf);
  }

  *#listedIn(rows: readonly Item[]): Generator<Item> {
    for (const row of rows) {
      const kind = scopeRowOf(this.#lease.generation, row)?.kind;
      if (kind === "manifest") for (const segment of manifestOfRow(row)?.segments ?? []) yield* this.#keysOf(segment);
      const record = kind === "record" ? recordOfRow(row) : undefined;
      if (record && record.kind !== "request") yield* this.#keysOf(record);
    }
  }

  *#keysOf({ id, pages }: { id: string; pages: number }): Generator<Item> {
    for (let page = 0; page < pages; page++) yield pageKey(this.#lease.generation, id, page);
  }
}

/** Pages share the ledger's buckets with items. */
function ledgerId(key: Item): ItemId {
  return fromBinary(hash("sha256", partitionOf(key), "buffer").subarray(0, ID_BYTES));
}
