import { same } from "../definition/definition.ts";
import { SakuinError } from "../errors.ts";
import { isKnownFormat } from "../format/layout.ts";
import { getEach } from "../store/batches.ts";
import type { Runtime } from "../store/runtime.ts";
import type { Item } from "../values/attribute.ts";
import { checkFormat, copiesOf, type Generation, liveOf } from "./catalog.ts";
import { readCatalog, readCatalogs } from "./catalog-table.ts";

/**
 * The right to use a generation. A generation is swept only well after it retires, so whoever saw it live
 * a moment ago neither reads half-swept lists nor writes rows that the sweep has passed.
 */
export class Lease {
  readonly runtime: Runtime;
  readonly index: string;
  readonly generation: Generation;
  #seenAt: number;

  /** `seenAt` is a time from before the catalog was read. */
  constructor(runtime: Runtime, index: string, generation: Generation, seenAt: number) {
    checkFormat(index, generation);
    this.runtime = runtime;
    this.index = index;
    this.generation = generation;
    this.#seenAt = seenAt;
  }

  /** The same right to the copies of each join that has some. Their rows are the generation's. */
  get copies(): Lease[] {
    return copiesOf(this.generation).map((copies) => new Lease(this.runtime, this.index, copies, this.#seenAt));
  }

  /** For each of these distinct keys, its row in the generation's table if it has one. */
  read(keys: readonly Item[], { consistent = true } = {}): Promise<(Item | undefined)[]> {
    return getEach(this.runtime, { table: this.generation.definition.indexTable, keys, consistent });
  }

  /** Call before each write, and after a query's last read. Free unless the lease has run out. */
  async confirm(): Promise<void> {
    while (this.runtime.now() - this.#seenAt > this.runtime.timing.lease) await this.renew();
  }

  /**
   * Proves that the generation had not retired before this call, which a lease that is still running does not. Gives it
   * as the catalog has it now.
   */
  async renew(): Promise<Generation> {
    const askedAt = this.runtime.now();
    const current = liveOf(await readCatalog(this.runtime, this.index)).find(({ id }) => id === this.generation.id);
    if (!current) throw replaced(this.index);
    this.#seenAt = Math.max(this.#seenAt, askedAt);
    return current;
  }

  /** Proves that the streams still brought every change before this call. They leave out a retired generation, and a lost join. */
  async confirmFollowed(): Promise<void> {
    const { lostJoins } = await this.renew();
    if (!same(lostJoins, this.generation.lostJoins)) throw replaced(this.index);
  }
}

function replaced(index: string): SakuinError {
  return new SakuinError("generation.retired", `Index "${index}" was replaced meanwhile. Try again.`);
}

/**
 * A lease on each live generation that is `wanted`, of every index or of the one named, as the catalog has them now.
 * One in an unknown format is passed over, so that it holds up no other.
 */
export async function readLeases(
  runtime: Runtime,
  wanted: (generation: Generation) => boolean,
  only?: string,
): Promise<Lease[]> {
  const seenAt = runtime.now();
  const catalogs = (await readCatalogs(runtime)).filter(({ index }) => index === (only ?? index));
  return catalogs.flatMap((catalog) =>
    liveOf(catalog)
      .filter((generation) => isKnownFormat(generation) && wanted(generation))
      .map((generation) => new Lease(runtime, catalog.index, generation, seenAt)),
  );
}
