import fc from "fast-check";
import { expect, test } from "vitest";
import { compareBytes, encodeNumber, encodeString, encodeStringPrefix, TOP } from "../../../src/core/values/bytes.ts";
import { canonicalNumber, countDigits, parseDecimal } from "../../../src/core/values/decimal.ts";
import { fold } from "../../../src/core/values/fold.ts";
import { holds, intersect, unite } from "../../../src/core/values/interval.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 2000 });
const compare = (a, b) => Number(a > b) - Number(a < b);
const byUtf8 = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

const string = fc.oneof(
  fc.string({ unit: fc.constantFrom("\0", "\x01", "\x02", "a", "\xff", "\uffff", "𠮷"), maxLength: 4 }),
  fc.string({ unit: "binary", maxLength: 20 }),
);

/** A number as text, and the same number times 10^130 as an integer. */
const number = fc
  .tuple(
    fc.oneof(fc.bigInt(-120n, 120n), fc.bigInt(1n - 10n ** 38n, 10n ** 38n - 1n)),
    fc.oneof(fc.integer({ min: -2, max: 2 }), fc.integer({ min: -130, max: 88 })),
  )
  .map(([digits, power]) => ({ text: `${digits}e${power}`, exact: digits * 10n ** BigInt(power + 130) }));

test("numbers keep their order, over DynamoDB's whole range", () => {
  check(
    number,
    number,
    (a, b) => compareBytes(encodeNumber(a.text), encodeNumber(b.text)) === compare(a.exact, b.exact),
  );
});

test("numbers are equal exactly when their canonical forms are", () => {
  check(number, number, (a, b) => (canonicalNumber(a.text) === canonicalNumber(b.text)) === (a.exact === b.exact));
  check(number, ({ text }) => encodeNumber(canonicalNumber(text)) === encodeNumber(text));
});

test("a number's digits are counted as they are parsed, however it is spelled", () => {
  const spelling = fc.stringMatching(/^[+-]?[019]{1,6}(\.[019]{0,6})?([eE]-?[019]{1,2})?$/);
  check(spelling, (text) => countDigits(text) === parseDecimal(text).digits.length);
});

test("strings keep code point order", () => {
  check(string, string, (a, b) => compareBytes(encodeString(a), encodeString(b)) === byUtf8(a, b));
});

test("a string starts with another exactly when its encoding does", () => {
  check(string, string, (a, b) => encodeString(a).startsWith(encodeStringPrefix(b)) === a.startsWith(b));
});

test("joined encodings sort as tuples, whatever separators the values hold", () => {
  const tuple = fc.tuple(string, number, string);
  const encode = ([a, n, b]) => encodeString(a) + encodeNumber(n.text) + encodeString(b);
  check(tuple, tuple, (x, y) => {
    const expected = byUtf8(x[0], y[0]) || compare(x[1].exact, y[1].exact) || byUtf8(x[2], y[2]);
    return compareBytes(encode(x), encode(y)) === expected && encode(x) < TOP;
  });
});

test("strings too long for a key may tie, but never swap", () => {
  check(fc.integer({ min: 470, max: 482 }), string, string, (length, a, b) => {
    const [x, y] = [a, b].map((tail) => encodeString("k".repeat(length) + tail));
    return x.length <= 481 && [0, byUtf8(a, b)].includes(compareBytes(x, y));
  });
});

test("intervals unite and intersect as sets of keys", () => {
  const key = fc.constantFrom(..."abcdef");
  const intervals = fc.array(fc.record({ from: key, to: key }), { maxLength: 4 });
  const has = (list, at) => list.some((interval) => holds(interval, at));
  check(
    intervals,
    intervals,
    key,
    (a, b, at) => has(unite(a), at) === has(a, at) && has(intersect(a, b), at) === (has(a, at) && has(b, at)),
  );
});

test.for([
  ["  Crème\u3000\n BRÛLÉE ", "creme brulee"],
  ["ｶﾞｰﾃﾞﾝ", "がーでん"],
  ["ヴァイオリン ヽヾ", "ゔぁいおりん ゝゞ"],
  ["㍿①", "株式会社1"],
  ["İstanbul", "istanbul"],
  ["한국 Йод", "한국 йод"],
])("%j folds to %j", ([text, folded]) => {
  expect(fold(text)).toBe(folded);
});

test("no character folds differently beside one that rules out the shortcuts for plain texts", () => {
  const characters = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((each) => `${fold(`か${each}a`)}e` !== fold(`か${each}aé`))).toEqual([]);
  expect(characters.filter((each) => `${fold(`A${each}a`)}e` !== fold(`A${each}aé`))).toEqual([]);
});
