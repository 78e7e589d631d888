import { extract } from "../src/core/format/extract.ts";
import { headKey } from "../src/core/format/keys.ts";
import { scopesOf } from "../src/core/format/tenants.ts";
import { readManifest } from "../src/core/segment/manifest.ts";
import { partitionOf } from "../src/core/store/row-key.ts";
import { ROW_OVERHEAD_BYTES, sum, type Units } from "../src/core/store/units.ts";
import { type Item, itemBytes } from "../src/core/values/attribute.ts";
import { readMergeable } from "../src/core/write/merge/merge.ts";
import { largeMerge } from "../src/core/write/merge/policy.ts";
import { priceOf } from "./catalogue.ts";
import { PlainScan } from "./plain-scan.ts";
import { say } from "./progress.ts";
import { Random } from "./random.ts";
import { Rig } from "./rig.ts";
import type { Setup } from "./setups.ts";
import { drawVisit, type Step } from "./visit.ts";

/** Loading in large batches takes a third of the time. */
const BULK_BATCH = 5000;
const STREAM_BATCH = 10;

export interface Settings {
  readonly seed: string;
  /** New products, and then changes, that arrive through the stream before anything is searched. */
  readonly changes: number;
  /** Visits that warm a reader, and that are measured. */
  readonly visits: number;
}

export interface WriteFigures {
  readonly insert: Units;
  readonly change: Units;
  /** For each product. */
  readonly storedBytes: number;
}

/** By table, all rows that a reader or a merge may need. */
export type Dump = Map<string, Item[]>;

/** An index that has been in use: loaded, changed many times, and with its pending rows half full. */
export class Shop extends Rig {
  readonly setup: Setup;
  readonly settings: Settings;
  /** What the source holds now. */
  readonly rows: Item[];
  writes?: WriteFigures;
  /** As the index was just before the heaviest merge that a job did. */
  beforeLargestMerge?: { weight: number; dump: Dump };
  #jobUnits = 0;
  #scan?: PlainScan;

  private constructor(rows: readonly Item[], setup: Setup, settings: Settings) {
    super(setup);
    this.setup = setup;
    this.settings = settings;
    this.rows = [...rows];
  }

  static async open(rows: readonly Item[], setup: Setup, settings: Settings): Promise<Shop> {
    say(`Loading ${rows.length} products`);
    const shop = await new Shop(rows, setup, settings).deploy();
    await shop.#use();
    return shop;
  }

  get scan(): PlainScan {
    const texts = this.definition.fields.filter(({ type }) => type === "text");
    const fields = Object.fromEntries(texts.map(({ name, substrings }) => [name, substrings !== false]));
    this.#scan ??= new PlainScan(this.rows, fields, this.definition.language !== undefined);
    return this.#scan;
  }

  /** The same `purpose` gives the same visits. */
  visits(purpose: "warming" | "measured"): Step[][] {
    const random = new Random(`${this.settings.seed}/${purpose}`);
    return Array.from({ length: this.settings.visits }, () => drawVisit(this.rows, random));
  }

  async dump(): Promise<Dump> {
    const heads = partitionOf(headKey((await this.lease()).generation, ""));
    const dump: Dump = new Map();
    for (const table of [this.runtime.catalogTable, this.definition.indexTable]) {
      const rows: Item[] = [];
      for (const row of this.tables.rows(table)) if (!partitionOf(row).startsWith(heads)) rows.push(row);
      dump.set(table, rows);
    }
    return dump;
  }

  override async runJobs(): Promise<void> {
    const { segments } = await readManifest(await this.lease(), "");
    const weight = sum(largeMerge(segments, this.runtime.merging.limits).map((segment) => segment.weight));
    if (weight > (this.beforeLargestMerge?.weight ?? 0)) this.beforeLargestMerge = { weight, dump: await this.dump() };
    this.#jobUnits += (await this.tables.billed(() => super.runJobs())).writeUnits;
  }

  async changeOne(random: Random): Promise<void> {
    this.#scan = undefined;
    await this.write([this.#change(random)]);
  }

  async #use(): Promise<void> {
    const { rows, settings } = this;
    const loaded = rows.length - Math.min(settings.changes, rows.length >> 1);
    await this.feed(rows.slice(0, loaded), BULK_BATCH);
    const stream = async (written: readonly Item[]): Promise<Units> => {
      const before = this.#jobUnits;
      const { readUnits, writeUnits } = await this.tables.billed(() => this.feed(written, STREAM_BATCH, "change"));
      const byWriters = writeUnits - (this.#jobUnits - before);
      return { readUnits: readUnits / written.length, writeUnits: byWriters / written.length };
    };
    const random = new Random(`${settings.seed}/changes`);
    const insert = await stream(rows.slice(loaded));
    const change = await stream(Array.from({ length: settings.changes }, () => this.#change(random)));
    // A large merge is too rare to show fairly in a few thousand writes, so every write so far gets an equal share of the jobs.
    const share = this.#jobUnits / (rows.length + settings.changes);
    const withJobs = (units: Units): Units => ({ ...units, writeUnits: units.writeUnits + share });
    while (!(await this.#isHalfFull())) await this.changeOne(random);
    await this.runJobs();
    const stored = Array.from(
      this.tables.rows(this.definition.indexTable),
      (row) => itemBytes(row) + ROW_OVERHEAD_BYTES,
    );
    this.writes = {
      insert: withJobs(insert),
      change: withJobs(change),
      storedBytes: sum(stored) / rows.length,
    };
  }

  /** Gives a random product a new price. One in ten also gets another's name, and one in ten another's category. */
  #change(random: Random): Item {
    const place = random.integer(0, this.rows.length - 1);
    const taken = ["name", "category"][random.integer(0, 9)];
    const value = taken && random.pick(this.rows)[taken];
    const row = { ...this.rows[place], ...(value && { [taken]: value }), price: priceOf(1000 ** random.fraction()) };
    this.rows[place] = row;
    return row;
  }

  async #isHalfFull(): Promise<boolean> {
    const lease = await this.lease();
    const [scope = ""] = scopesOf(this.definition, extract(lease.generation, this.rows[0]).content);
    const { rows } = await readMergeable(lease, scope);
    const { pendingRows, pendingBytes } = this.runtime.merging.limits;
    const most = Math.min(pendingRows, this.rows.length);
    const fullness = Math.max(rows.length / most, sum(rows.map(itemBytes)) / pendingBytes);
    // So few products may never fill the pending rows, which then never empty.
    return fullness >= 0.5 && (fullness < 0.6 || this.rows.length < pendingRows);
  }
}
