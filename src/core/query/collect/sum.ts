import type { TermBlock } from "../../segment/column/terms.ts";
import { type FixedPoint, fixedPoint, plus } from "../../values/decimal.ts";
import { getOrInsert } from "../../values/maps.ts";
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
  #large = fixedPoint("0");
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
      const exact = BigInt(times) * fixedPoint(block.termOf(code)).units;
      this.#large = plus(this.#large, { units: BigInt(sofar) + exact, places: place });
      this.#small[place] = 0;
    }
  }

  /** Adds the sum of so many other numbers. */
  addSum(sum: string, count: number): void {
    this.#large = plus(this.#large, fixedPoint(sum));
    this.#count += count;
  }

  /** There is no average if nothing was added. */
  get totals(): Pick<Stats, "count" | "sum" | "avg"> {
    const parts = this.#small.map((value, places) => ({ units: BigInt(value), places }));
    const sum = plainNotation(parts.reduce(plus, this.#large));
    if (this.#count === 0) return { count: 0, sum, avg: undefined };
    // Its text has no needless place, so the average does not depend on the order of adding.
    const { units, places } = fixedPoint(sum);
    const count = BigInt(this.#count);
    const twice = 2n * units * 10n ** BigInt(AVERAGE_PLACES);
    const average = (twice + (units < 0n ? -count : count)) / (2n * count);
    return { count: this.#count, sum, avg: plainNotation({ units: average, places: places + AVERAGE_PLACES }) };
  }
}

function parsedOf(block: TermBlock): Parsed {
  const length = block.end - block.first;
  const parsed = { digits: new Float64Array(length), places: new Uint8Array(length) };
  for (let i = 0; i < length; i++) {
    const term = block.termOf(block.first + i);
    const point = term.indexOf(".");
    parsed.digits[i] = Number(term.replace(".", ""));
    parsed.places[i] = point < 0 ? 0 : term.length - point - 1;
  }
  return parsed;
}

function plainNotation({ units, places }: FixedPoint): string {
  const text = `${units < 0n ? -units : units}`.padStart(places + 1, "0");
  const point = text.length - places;
  const fraction = text.slice(point).replace(/0+$/, "");
  return `${units < 0n ? "-" : ""}${text.slice(0, point)}${fraction && `.${fraction}`}`;
}
