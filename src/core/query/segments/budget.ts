import type { LoadObserver, Purpose } from "../../segment/loader.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import type { ReadReport } from "../answer.ts";
import { refuseOverBudget } from "../limits.ts";
import { type Cost, LEAST_READ, MAX_READ_UNITS, MAX_UNITS_PAST_BUDGET } from "../meter.ts";

/** The hits of a page may always take this share of `readBudget`, whatever finding them took. */
const LEAST_SHARE_FOR_HITS = 1 / 4;
/** A page ends this far from the limit, which leaves enough to find its related items and to read the first of them. */
const UNITS_KEPT_BACK = 100;
/** The blocks around these hits cost up to three times as much, which must stay within MAX_READ_UNITS. */
const MAX_UNITS_FOR_VISIBLE_HITS = 1000;
/** Work is counted in bytes of memory that are filled or passed over. This much takes about a second. */
const MAX_WORK = 400_000_000;

type Range = ReadReport["ranges"][number];

/** What a request to a search index may spend. It counts as if nothing were cached, so no answer depends on the cache. */
export class Budget implements LoadObserver {
  readonly #readBudget: number;
  readonly #billed: Cost | undefined;
  readonly #ranges = new Map<string, { -readonly [Name in keyof Range]: Range[Name] }>();
  #units = 0;
  #work = 0;
  #hidesItems = false;
  #round = { pages: 0, cached: 0 };

  /** Pages that come from the cache are added to `billed`, if it is given, as if they had been read. */
  constructor(readBudget: number, billed?: Cost) {
    this.#readBudget = Math.min(readBudget, MAX_READ_UNITS);
    this.#billed = billed;
  }

  /** The read units that a page's documents may take. */
  get unitsForHits(): number {
    const share = Math.max(this.#readBudget - this.#units, LEAST_SHARE_FOR_HITS * this.#readBudget);
    return Math.min(share, this.#mostUnits - this.#units - UNITS_KEPT_BACK);
  }

  /**
   * Blocks hold hidden items too, so what they cost must not show in the answer. From now on, only the limits that keep
   * a request within a Lambda's means can refuse it.
   */
  hideItems(): void {
    this.#hidesItems = true;
  }

  /** Where items are hidden: the read units of a page's hits, if each were read by itself. */
  get unitsForVisibleHits(): number | undefined {
    return this.#hidesItems ? Math.min(this.#readBudget, MAX_UNITS_FOR_VISIBLE_HITS) : undefined;
  }

  get ranges(): Range[] {
    return [...this.#ranges.values()];
  }

  /** Call before the work is done, so that too much of it is refused quickly. */
  work(bytes: number): void {
    this.#work += bytes;
    if (this.#work > MAX_WORK) refuseOverBudget("takes more work than one request may");
  }

  rows(list: Range["list"], entries: number, readUnits: number): void {
    this.#units += readUnits;
    this.#report({ list }, entries, readUnits);
  }

  block(purpose: Purpose, decodedBytes: number): void {
    this.work(decodedBytes);
    this.#report(purpose, 1, 0);
  }

  page(purpose: Purpose, cached: boolean): void {
    this.#units += LEAST_READ;
    this.#round.pages++;
    this.#round.cached += Number(cached);
    this.#report(purpose, 0, cached && !this.#billed ? 0 : LEAST_READ);
  }

  evicted(purpose: Purpose): void {
    this.#round.cached--;
    this.#report(purpose, 0, this.#billed ? 0 : LEAST_READ);
  }

  round(): void {
    const most = this.#mostUnits;
    if (this.#units > most)
      refuseOverBudget(`needs more than ${most} read units, the most that this index's readBudget allows`);
    const { pages, cached } = this.#round;
    this.#round = { pages: 0, cached: 0 };
    if (!this.#billed) return;
    this.#billed.readUnits += cached * LEAST_READ;
    this.#billed.requests += Math.ceil(pages / MAX_BATCH_GET) - Math.ceil((pages - cached) / MAX_BATCH_GET);
  }

  /** Past this, the request is refused. */
  get #mostUnits(): number {
    return this.#hidesItems ? MAX_READ_UNITS : Math.min(MAX_READ_UNITS, this.#readBudget + MAX_UNITS_PAST_BUDGET);
  }

  #report(
    { list, field = "" }: Pick<Range, "list"> & Partial<Pick<Range, "field">>,
    entries: number,
    readUnits: number,
  ): void {
    const range = this.#ranges.get(`${list} ${field}`) ?? { list, field, entries: 0, complete: true, readUnits: 0 };
    range.entries += entries;
    range.readUnits += readUnits;
    this.#ranges.set(`${list} ${field}`, range);
  }
}
