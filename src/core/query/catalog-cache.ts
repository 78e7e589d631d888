import type { Catalog } from "../catalog/catalog.ts";
import { readCatalog } from "../catalog/catalog-table.ts";
import { same } from "../definition/definition.ts";
import { hasCode, SakuinError } from "../errors.ts";
import type { Runtime } from "../store/runtime.ts";

export interface SeenCatalog {
  readonly catalog: Catalog;
  /** A time from before it was read. */
  readonly seenAt: number;
}

/** Keeps each index's catalog for a few seconds. Every search would otherwise read the same item of one partition. */
export class CatalogCache {
  readonly #seen = new Map<string, SeenCatalog>();

  /** A catalog that is a moment old may answer a request, but only the present one may refuse it. */
  async use<T>(runtime: Runtime, index: string, fresh: boolean, work: (seen: SeenCatalog) => Promise<T>): Promise<T> {
    const cached = this.#seen.get(index);
    const isRecent = cached && !fresh && runtime.now() - cached.seenAt < runtime.timing.catalogCache;
    if (!isRecent) return work(await this.#read(runtime, index));
    try {
      return await work(cached);
    } catch (error) {
      // Another read would only add to the load of a table that is throttled or failing.
      if (!(error instanceof SakuinError) || hasCode(error, "store.throttled", "store.unavailable")) throw error;
      const present = await this.#read(runtime, index);
      if (same(present.catalog, cached.catalog)) throw error;
      return work(present);
    }
  }

  async #read(runtime: Runtime, index: string): Promise<SeenCatalog> {
    const seenAt = runtime.now();
    const seen = { seenAt, catalog: await readCatalog(runtime, index) };
    // A name that is no index must not take up memory.
    if (seen.catalog.generations.length > 0) this.#seen.set(index, seen);
    else this.#seen.delete(index);
    return seen;
  }
}
