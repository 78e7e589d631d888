import type { TermBlock } from "../../segment/column/terms.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { FieldValue } from "../../values/value-type.ts";
import type { Stats } from "../answer.ts";

/** An average has this many more decimal places than the values have, the last of them rounded. */
const AVERAGE_PLACES = 20;

/** For each term of a block: 12.5 has the digits 125 and 1 place. Digits that are too many for a double are only roughly right. */
interface Parsed {
  readonly digits: Float64Array;
  readonly places: Uint8Array;
}

/** A block never changes, so its terms are parsed once for as long as it is cached. */
const parsedBlocks = new WeakMap<TermBlock, Parsed>();

/** An exact sum of decimals. It adds whole numbers, apart for each count of places, in doubles while those are exact. */
export class DecimalSum {
  #count = 0;
  /** By count of places. Each group of a count has a sum, so this is only as long as it has to be. */
  readonly #small: number[] = [];
  readonly #large = new Map<number, bigint>();
  #latest?: { readonly block: TermBlock; readonly parsed: Parsed };

  /** Adds the number that has this code, so many times. */
  add(block: TermBlock, code: number, times = 1): void {
    if (this.#latest?.block !== block) this.#latest = { block, parsed: getOrInsert(parsedBlocks, block, parsedOf) };
    const { digits, places } = this.#latest.parsed;
    const place = places[code - block.first] as number;
    const product = times * (digits[code - block.first] as number);
    const sofar = this.#small[place] ?? 0;
    this.#count += times;
    if (Math.abs(sofar) + Math.abs(product) <= Number.MAX_SAFE_INTEGER) this.#small[place] = sofar + product;
    else {
      const exact = BigInt(times) * BigInt(digitsOf(block.termOf(code)));
      this.#large.set(place, (this.#large.get(place) ?? 0n) + BigInt(sofar) + exact);
      this.#small[place] = 0;
    }
  }

  /** Adds the sum of so many other numbers. */
  addSum(sum: string, count: number): void {
    const place = sum.split(".")[1]?.length ?? 0;
    this.#large.set(place, (this.#large.get(place) ?? 0n) + BigInt(digitsOf(sum)));
    this.#count += count;
  }

  /** There is no average if nothing was added. */
  get totals(): Pick<Stats, "count" | "sum" | "avg"> {
    const { digits, places } = this.#total();
    const totals = { count: this.#count, sum: decimalOf(digits, places), avg: undefined };
    if (this.#count === 0) return totals;
    const count = BigInt(this.#count);
    const twice = 2n * digits * 10n ** BigInt(AVERAGE_PLACES);
    const average = (twice + (digits < 0n ? -count : count)) / (2n * count);
    return { ...totals, avg: decimalOf(average, places + AVERAGE_PLACES) };
  }

  /** With no needless place, so that it does not depend on the order of adding. */
  #total(): { digits: bigint; places: number } {
    const parts = [...this.#large];
    for (const [place, value] of this.#small.entries()) if (value) parts.push([place, BigInt(value)]);
    let places = Math.max(0, ...parts.map(([place]) => place));
    let digits = parts.reduce((sum, [place, value]) => sum + value * 10n ** BigInt(places - place), 0n);
    for (; places > 0 && digits % 10n === 0n; places--) digits /= 10n;
    return { digits, places };
  }
}

function parsedOf(block: TermBlock): Parsed {
  const length = block.end - block.first;
  const parsed = { digits: new Float64Array(length), places: new Uint8Array(length) };
  for (let i = 0; i < length; i++) {
    const term = block.termOf(block.first + i);
    const point = term.indexOf(".");
    parsed.digits[i] = Number(digitsOf(term));
    parsed.places[i] = point < 0 ? 0 : term.length - point - 1;
  }
  return parsed;
}

/** A number's term is in plain notation. */
function digitsOf(term: FieldValue): string {
  return term.replace(".", "");
}

function decimalOf(digits: bigint, places: number): string {
  const text = `${digits < 0n ? -digits : digits}`.padStart(places + 1, "0");
  const point = text.length - places;
  const fraction = text.slice(point).replace(/0+$/, "");
  return `${digits < 0n ? "-" : ""}${text.slice(0, point)}${fraction && `.${fraction}`}`;
}
