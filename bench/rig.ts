import { resolve } from "node:path";
import { MemoryIndex } from "../src/cli/estimate/memory-index.ts";
import { parseSearch } from "../src/core/query/parse/from-parameters.ts";
import { Reader } from "../src/core/query/reader.ts";
import type { Catalogue } from "./catalogue.ts";
import { type Setup, stackOf } from "./setups.ts";

export const ROOT = resolve(import.meta.dirname, "..");

/** An index named `products` in this process, written by the real `sync` and merges. */
export class Rig extends MemoryIndex {
  constructor(setup: Setup) {
    super(stackOf(setup), "products");
  }

  /** `setup` is the name of one in setups.ts, or an index as `sakuin.yml` would have it. */
  static async load({ products }: Catalogue, setup: Setup): Promise<Rig> {
    const rig = await new Rig(setup).deploy();
    await rig.feed(products.map(({ row }) => row));
    return rig;
  }

  /** A reader that has looked at the catalog already. */
  async warmReader(): Promise<Reader> {
    const reader = new Reader(this.runtime, this.stack);
    await reader.search(this.name, parseSearch([["limit", "1"]]));
    return reader;
  }
}
