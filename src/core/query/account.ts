import type { LoadObserver, Purpose } from "../segment/loader.ts";
import type { Runtime } from "../store/runtime.ts";
import { MAX_BATCH_GET } from "../store/store.ts";
import { metered, readUnits } from "../store/units.ts";
import type { Cost, ReadReport } from "./answer.ts";
import { refuseOverBudget } from "./limits.ts";

/** What the smallest eventually consistent read costs. */
export const LEAST_READ = readUnits(0, false);
/** Whatever `readBudget` says, a request must fit a Lambda's memory and time. */
export const MAX_READ_UNITS = 5000;
/** A step that cannot stop half way, such as finding a search index's matches, may pass `readBudget` by this many units. */
export const MAX_UNITS_PAST_BUDGET = 1000;
/** A caller is waiting, so a reader gives up sooner than a writer. */
export const READ_RETRIES = { attempts: 5 } as const;

/** Work is counted in bytes of memory that are filled or passed over. This much takes about a second. */
const MAX_WORK = 400_000_000;
/** A walk through a sorted list stops after this long, to fit the query function's timeout of 10 seconds. */
const MAX_MILLISECONDS = 7000;
/** The catalog counts against a walk's budget even if it was cached. */
const CATALOG_UNITS = 1;
/** The hits of a page may always take this share of `readBudget`, whatever finding them took. */
const LEAST_SHARE_FOR_HITS = 1 / 4;
/** A page ends this far from the limit, which leaves enough to find its related items and to read the first of them. */
const UNITS_KEPT_BACK = 100;
/** The blocks around these hits usually cost up to three times as much, which must stay within MAX_READ_UNITS. */
const MAX_UNITS_FOR_VISIBLE_HITS = 1000;
const TOO_MUCH_WORK = "takes more work than one request may";

type Range = ReadReport["ranges"][number];

export interface Allowance {
  readonly readBudget: number;
  /** Set under `visibleTo`. */
  readonly hidesItems: boolean;
}

/**
 * What one request to either kind of index has spent, and may still spend. Its limits count as if nothing were cached,
 * so no answer depends on the cache.
 *
 * A caller can tune a request to a limit, and then learn from a refusal whether a guess added to it. So where items are
 * hidden, the limits count only what follows from the request and the visible items. The blocks that hold those, and
 * all other `overhead`, must merely fit the Lambda. That ceiling is drawn at random for each request, so that none can
 * be tuned to it.
 */
export class Account implements LoadObserver {
  readonly cost: Cost = { readUnits: 0, requests: 0 };
  /** Its gets and queries are added to `cost`, by AWS's rules. */
  readonly runtime: Runtime;
  readonly #billsCached: boolean;
  readonly #startedAt: number;
  #allowance: Allowance = { readBudget: 0, hidesItems: false };
  #spent = nothingSpent();
  /** From 1 to 1.5. */
  #ceilingFactor = 1;
  #isAllOverhead = false;

  /** With `billsCached`, pages from the cache are added to `cost` as if they had been read. */
  constructor(runtime: Runtime, billsCached = false) {
    const bill = (units: number): void => {
      this.cost.readUnits += units;
      this.#spent.units += units;
    };
    this.runtime = { ...runtime, store: metered(runtime.store, bill, () => this.cost.requests++) };
    this.#billsCached = billsCached;
    this.#startedAt = runtime.now();
  }

  /** Starts an attempt to answer. What earlier ones cost stays in `cost`, but counts towards no limit. */
  begin({ readBudget, hidesItems }: Allowance = this.#allowance): void {
    this.#allowance = { readBudget: Math.min(readBudget, MAX_READ_UNITS), hidesItems };
    this.#spent = nothingSpent();
    if (hidesItems) this.#ceilingFactor = 1 + this.runtime.randomBytes(4).readUInt32BE() / 2 ** 33;
  }

  get hidesItems(): boolean {
    return this.#allowance.hidesItems;
  }

  /** For a walk, which can end its page between two reads. It leaves half of the work for the items of the last one. */
  get unitsLeft(): number {
    const mustStop = this.#spent.work > MAX_WORK / 2 || this.runtime.now() - this.#startedAt > MAX_MILLISECONDS;
    return mustStop ? Number.NEGATIVE_INFINITY : this.#allowance.readBudget - CATALOG_UNITS - this.#spent.units;
  }

  /** The read units of a page's documents. Where items are hidden, each counts as if it were read by itself. */
  get unitsForHits(): number {
    const { readBudget, hidesItems } = this.#allowance;
    if (hidesItems) return Math.min(readBudget, MAX_UNITS_FOR_VISIBLE_HITS);
    const share = Math.max(readBudget - this.#spent.units, LEAST_SHARE_FOR_HITS * readBudget);
    return Math.min(share, this.#mostUnits - this.#spent.units - UNITS_KEPT_BACK);
  }

  /** Finding where words stand in a hit means analysing its texts again. A page ends when this has grown too large. */
  get markedBytes(): number {
    return this.#spent.markedBytes;
  }

  get ranges(): Range[] {
    return [...this.#spent.ranges.values()];
  }

  /** Call before the work is done. The amount must not depend on hidden items, nor on how items fall into segments. */
  work(bytes: number): void {
    this.#spent[this.#isAllOverhead ? "overhead" : "work"] += bytes;
    this.#checkWork();
  }

  /** The same for work that does depend on those. */
  overhead(bytes: number): void {
    this.#spent.overhead += bytes;
    this.#checkWork();
  }

  /** Counts all the work of a step as overhead. Nothing else may run meanwhile. */
  async asOverhead<T>(step: () => Promise<T>): Promise<T> {
    this.#isAllOverhead = true;
    return step().finally(() => {
      this.#isAllOverhead = false;
    });
  }

  mark(bytes: number): void {
    this.#spent.markedBytes += bytes;
  }

  block(purpose: Purpose, decodedBytes: number): void {
    this.overhead(decodedBytes);
    this.report(purpose, 1, 0);
  }

  round(asked: readonly Purpose[], unread: readonly Purpose[]): void {
    if (this.#spent.units + LEAST_READ * asked.length > this.#mostUnits) {
      const reason = `needs more than ${this.#mostUnits} read units, the most that this index's readBudget allows`;
      refuseOverBudget(this.hidesItems ? TOO_MUCH_WORK : reason);
    }
    const cachedUnits = LEAST_READ * (asked.length - unread.length);
    this.#spent.units += cachedUnits;
    for (const purpose of this.#billsCached ? asked : unread) this.report(purpose, 0, LEAST_READ);
    if (!this.#billsCached) return;
    this.cost.readUnits += cachedUnits;
    this.cost.requests += Math.ceil(asked.length / MAX_BATCH_GET) - Math.ceil(unread.length / MAX_BATCH_GET);
  }

  /** Adds to what `explain` shows. */
  report({ list, field = "" }: { list: Range["list"]; field?: string }, entries: number, readUnits: number): void {
    const known = this.#spent.ranges.get(`${list} ${field}`) ?? { entries: 0, readUnits: 0 };
    const sums = { entries: known.entries + entries, complete: true, readUnits: known.readUnits + readUnits };
    this.#spent.ranges.set(`${list} ${field}`, { list, field, ...sums });
  }

  /** Past this, the request is refused. */
  get #mostUnits(): number {
    if (this.hidesItems) return this.#ceilingFactor * MAX_READ_UNITS;
    // Pending rows are no fault of the request.
    const pending = this.#spent.ranges.get("pending ")?.readUnits ?? 0;
    return Math.min(MAX_READ_UNITS, this.#allowance.readBudget + MAX_UNITS_PAST_BUDGET + pending);
  }

  #checkWork(): void {
    const { work, overhead } = this.#spent;
    const isTooMuch = this.hidesItems
      ? work > MAX_WORK || overhead > this.#ceilingFactor * MAX_WORK
      : work + overhead > MAX_WORK;
    if (isTooMuch) refuseOverBudget(TOO_MUCH_WORK);
  }
}

function nothingSpent() {
  return { units: 0, work: 0, overhead: 0, markedBytes: 0, ranges: new Map<string, Range>() };
}
