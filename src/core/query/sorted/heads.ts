import type { Lease } from "../../catalog/lease.ts";
import { readHead, visibleContent } from "../../format/head.ts";
import type { ItemId } from "../../format/item-id.ts";
import { headKey } from "../../format/keys.ts";
import { retry } from "../../store/retry.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import { readUnits } from "../../store/units.ts";
import { itemBytes } from "../../values/attribute.ts";
import { LEAST_READ, READ_RETRIES } from "../account.ts";
import { type View, viewOfContent } from "./view.ts";

/** What a head is taken to cost until a dearer one is seen. Only an item with very long texts has one of over 64 KB. */
const LARGE_HEAD_UNITS = readUnits(64 * 1024, false);

/** The heads that one request has fetched. */
export class Heads {
  readUnits = 0;
  #largest = LARGE_HEAD_UNITS;
  readonly #lease: Lease;
  readonly #consistent: boolean;
  /** Null for an item that has gone. */
  readonly #views = new Map<ItemId, View | null>();

  constructor(lease: Lease, consistent: boolean) {
    this.#lease = lease;
    this.#consistent = consistent;
  }

  get count(): number {
    return this.#views.size;
  }

  /** What one more head is likely to cost. */
  get unitsEach(): number {
    return this.count === 0 ? LEAST_READ : this.readUnits / this.count;
  }

  /** Undefined if not fetched. */
  get(id: ItemId): View | null | undefined {
    return this.#views.get(id);
  }

  /**
   * Fetches as many of these distinct ids as `unitsLeft` covers, and at least one. A head's size shows only once it is
   * paid for, so batches shrink as the budget runs out.
   */
  async fetch(ids: readonly ItemId[], unitsLeft = 0): Promise<void> {
    const ceiling = this.readUnits + unitsLeft;
    let next = 0;
    do {
      const covered = Math.max(1, Math.min(MAX_BATCH_GET, Math.floor((ceiling - this.readUnits) / this.#largest)));
      await this.#fetchBatch(ids.slice(next, next + covered));
      next += covered;
    } while (next < ids.length && this.readUnits + this.unitsEach <= ceiling);
  }

  async #fetchBatch(ids: readonly ItemId[]): Promise<void> {
    const { runtime, generation } = this.#lease;
    const keys = ids.map((id) => headKey(generation, id));
    const rows = await retry(runtime, () => this.#lease.read(keys, { consistent: this.#consistent }), READ_RETRIES);
    for (const [i, id] of ids.entries()) {
      const row = rows[i];
      const content = visibleContent(readHead(generation, row));
      this.#views.set(id, content ? viewOfContent(generation, content) : null);
      const units = readUnits(row ? itemBytes(row) : 0, false);
      this.readUnits += units;
      this.#largest = Math.max(this.#largest, units);
    }
  }
}
