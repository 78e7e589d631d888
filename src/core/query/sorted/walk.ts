import type { ItemId } from "../../format/item-id.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import type { Bytes } from "../../values/bytes.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Entry } from "./partition-reader.ts";
import { positionOf, repeats } from "./range.ts";
import type { RangeReader, Read } from "./range-reader.ts";

const FIRST_COUNT_ENTRIES = 100;

/** The plan that always works: go through one range in order, and keep the items that match. */
export class Walk {
  readonly reader: RangeReader;
  readonly hits: Entry[] = [];
  readonly #evaluator: Evaluator;
  readonly #found = new Set<ItemId>();
  /** The first entry that is not dealt with. */
  #next = 0;
  /** How much of the reader's sample is evaluated, and how much of that may match. */
  #sampled = 0;
  #sampleMatches = 0;
  #headUnits = 0;
  #headsFetched = 0;

  constructor(reader: RangeReader, evaluator: Evaluator) {
    this.reader = reader;
    this.#evaluator = evaluator;
  }

  get readUnits(): number {
    return this.reader.readUnits + this.#headUnits;
  }

  get needed(): number {
    return this.#evaluator.selection.limit - this.hits.length;
  }

  get exhausted(): boolean {
    return this.reader.complete && !this.blocked;
  }

  /** Where another request can take over. Undefined if it would have to start where this one did. */
  get reached(): Bytes | undefined {
    const position = this.blocked ? this.reader.entries[this.#next - 1]?.position : this.reader.frontier;
    return position === this.reader.start ? undefined : position;
  }

  /** Deals with entries until one needs a read. A full page still passes over misses, to learn whether it is the last. */
  advance(): void {
    const { entries, sample } = this.reader;
    this.#sampleMatches += sample.slice(this.#sampled).filter((entry) => this.#verdict(entry) !== "miss").length;
    this.#sampled = sample.length;
    for (let entry = entries[this.#next]; entry; entry = entries[++this.#next]) {
      const verdict = this.#verdict(entry);
      if (verdict === "miss") continue;
      if (verdict === "unknown" || this.needed === 0) return;
      this.hits.push(verdict);
      this.#found.add(entry.id);
    }
  }

  /** Fetches the heads that hold the walk up, or else reads more entries. */
  get nextRead(): Read {
    if (!this.blocked) return this.reader.next(this.#entriesWanted);
    const { heads } = this.#evaluator.reads;
    const ids = this.#headsWanted();
    return {
      least: heads.unitsEach,
      likely: heads.unitsEach * ids.length,
      make: async (unitsLeft) => {
        const { readUnits, count } = heads;
        await heads.fetch(ids, unitsLeft);
        this.#headUnits += heads.readUnits - readUnits;
        this.#headsFetched += heads.count - count;
      },
    };
  }

  /** Whether an entry waits for its head. */
  get blocked(): boolean {
    return this.#next < this.reader.entries.length;
  }

  /** Whether heads are most of its cost. One large item among many small ones does not make them so. */
  get paysForHeads(): boolean {
    return this.blocked && this.#headUnits > this.reader.readUnits;
  }

  /** About how many hits there would be if every shard were read as far as the first. */
  get expectedHits(): number {
    const { entriesBehind, sample } = this.reader;
    return this.hits.length + (entriesBehind * this.#sampleMatches) / Math.max(1, sample.length);
  }

  /** Once the first shard has been sampled, the others are read as far as its match rate says that the page needs. */
  get #entriesWanted(): number {
    const { entries, entriesBehind, sample } = this.reader;
    if (entriesBehind <= entries.length) return this.#batchSize(entries.length);
    return Math.min(entriesBehind, (this.needed * sample.length) / (this.#sampleMatches + 1));
  }

  /** What the match rate so far says will fill the page, but at most half as much again as has been `tried`. */
  #batchSize(tried: number): number {
    const { needed } = this;
    if (!Number.isFinite(needed)) return Math.max(FIRST_COUNT_ENTRIES, Math.ceil(tried / 2));
    const expected = (needed * (tried + 1)) / (this.hits.length + 1);
    return Math.ceil(Math.max(needed, Math.min(expected, tried / 2)));
  }

  /** The next entries that only their heads can settle. */
  #headsWanted(): ItemId[] {
    const { entries } = this.reader;
    const ids = new Set<ItemId>();
    let room = Math.min(MAX_BATCH_GET, this.#batchSize(this.#headsFetched));
    for (let i = this.#next, entry = entries[i]; entry && room > 0; entry = entries[++i]) {
      const verdict = ids.has(entry.id) ? "miss" : this.#verdict(entry);
      if (verdict === "unknown") ids.add(entry.id);
      if (verdict === "unknown" || (verdict !== "miss" && Number.isFinite(this.needed))) room--;
    }
    return [...ids];
  }

  #verdict({ id, position, view: own }: Entry): Entry | "miss" | "unknown" {
    const evaluator = this.#evaluator;
    const { layout } = evaluator.reads;
    const { range } = this.reader;
    const view = this.#found.has(id) ? null : evaluator.viewOf(id, own);
    const matches = view ? evaluator.matches(id, view) : false;
    if (!view || matches === false) return "miss";

    // An item counts at its first entry only. An entry that disagrees with a newer view is where the item was before.
    const first = view === own && !repeats(layout, range) ? position : positionOf(layout, range, id, view);
    if (first !== undefined && first !== position) return "miss";
    return matches && first && evaluator.suffices(view) ? { id, position, view } : "unknown";
  }
}
