/** The number 0.digits × 10^exponent. Digits have no zero at either end; zero has none at all. */
export interface Decimal {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

export const ZERO: Decimal = { negative: false, digits: "", exponent: 0 };

// DynamoDB's own range: 38 digits, from 1E-130 to just under 1E+126.
const MAX_DIGITS = 38;
export const MIN_EXPONENT = -129;
const MAX_EXPONENT = 126;
const MAX_SPELLING = 256;

const AVERAGE_DIGITS = 15;
/** How much further than its sum an average is worked out, before it is rounded. */
const AVERAGE_DECIMALS = 48;

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

/** Reads a number exactly, or gives undefined if DynamoDB could not hold it. */
export function parseDecimal(text: string): Decimal | undefined {
  const match = text.length <= MAX_SPELLING && DECIMAL.exec(text);
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", power = "0"] = match;
  if (whole === "" && fraction === "") return undefined;

  const significant = (whole + fraction).replace(/^0+/, "");
  const digits = significant.replace(/0+$/, "");
  if (digits === "") return ZERO;
  const exponent = significant.length - fraction.length + Number(power);
  if (digits.length > MAX_DIGITS || exponent < MIN_EXPONENT || exponent > MAX_EXPONENT) return undefined;
  return { negative: sign === "-", digits, exponent };
}

/**
 * Counts a valid number's digits from the first that is not zero to the last. It is quicker than `parseDecimal`, which
 * matters because every number that is read or written is sized.
 */
export function countDigits(text: string): number {
  let count = 0;
  let sinceFirst = 0;
  for (const character of text) {
    if (character === "e" || character === "E") break;
    if (character >= "1" && character <= "9") count = ++sinceFirst;
    else if (character === "0" && count > 0) sinceFirst++;
  }
  return count;
}

/** Plain notation, so that equal numbers are equal strings. */
function formatDecimal({ negative, digits, exponent }: Decimal): string {
  const whole = exponent > 0 ? digits.slice(0, exponent).padEnd(exponent, "0") : "0";
  const fraction = exponent > 0 ? digits.slice(exponent) : "0".repeat(-exponent) + digits;
  return `${negative ? "-" : ""}${whole}${fraction && `.${fraction}`}`;
}

export function canonicalNumber(text: string): string | undefined {
  const decimal = parseDecimal(text);
  return decimal && formatDecimal(decimal);
}

/** An exact number of any size: `units` divided by 10 to the power of `places`. */
export interface FixedPoint {
  readonly units: bigint;
  readonly places: number;
}

/** Takes plain notation. */
export function fixedPoint(number: string): FixedPoint {
  const [whole, fraction = ""] = number.split(".");
  return { units: BigInt(whole + fraction), places: fraction.length };
}

export function plus(a: FixedPoint, b: FixedPoint): FixedPoint {
  if (a.places < b.places) return plus(b, a);
  return { units: a.units + b.units * 10n ** BigInt(a.places - b.places), places: a.places };
}

/** The exact sum of one or more canonical numbers. Undefined if DynamoDB could not hold it. */
export function sumOf(numbers: readonly string[]): string | undefined {
  const { units, places } = numbers.map(fixedPoint).reduce(plus);
  return canonicalNumber(`${units}e-${places}`);
}

/**
 * An average that does not come out even is rounded to 15 digits, which a JavaScript number holds exactly. It has as
 * many as its longest member if that is more, or it could lie outside the least and the greatest.
 */
export function averageOf(numbers: readonly string[]): string | undefined {
  const { units, places } = numbers.map(fixedPoint).reduce(plus);
  const count = BigInt(numbers.length);
  const scaled = units * 10n ** BigInt(AVERAGE_DECIMALS);
  const exponent = -places - AVERAGE_DECIMALS;
  const exact = scaled % count === 0n ? canonicalNumber(`${scaled / count}e${exponent}`) : undefined;
  const digits = numbers.reduce((most, number) => Math.max(most, countDigits(number)), AVERAGE_DIGITS);
  return exact ?? rounded(scaled / count, exponent, digits);
}

/** `units` times 10 to the power of `exponent`, to so many digits. A half goes away from zero. */
function rounded(units: bigint, exponent: number, digits: number): string | undefined {
  const sign = units < 0n ? -1n : 1n;
  const excess = Math.max(0, `${sign * units}`.length - digits);
  const step = 10n ** BigInt(excess);
  return canonicalNumber(`${(units + (sign * step) / 2n) / step}e${exponent + excess}`);
}
