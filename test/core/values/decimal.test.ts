import fc from "fast-check";
import { expect, test } from "vitest";
import { averageOf, canonicalNumber } from "../../../src/core/values/decimal.ts";

test.each([
  [["1", "2"], "1.5"],
  [["0", "0", "1"], "0.333333333333333"],
  [["0", "-1", "-1"], "-0.666666666666667"],
  [["-1", "1", "0"], "0"],
  [["1700000000000000001", "1700000000000000002", "1700000000000000002"], "1700000000000000002"],
  [["9".repeat(38), `${"9".repeat(37)}8`], "9".repeat(38)],
  [["1e125", "1e-130"], "5e124"],
])("the average of %j is %s", (numbers, average) => {
  expect(averageOf(numbers.map(canonicalNumber))).toBe(canonicalNumber(average));
});

test("an average is never outside its least and its greatest member", () => {
  const offsets = fc.array(fc.bigInt(0n, 5n), { minLength: 1, maxLength: 9 });
  const property = fc.property(fc.bigInt(-(10n ** 37n), 10n ** 37n), offsets, (base, added) => {
    const numbers = added.map((offset) => base + offset);
    const [whole, fraction = ""] = averageOf(numbers.map(String)).split(".");
    const [units, scale] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
    return numbers.some((n) => n * scale <= units) && numbers.some((n) => n * scale >= units);
  });
  fc.assert(property, { seed: 1 });
});
