import fc from "fast-check";
import { expect, test } from "vitest";
import { MemoryTables } from "../../src/cli/estimate/memory-tables.ts";
import { rowKey, rowsIn, sortKeyOf } from "../../src/core/store/row-key.ts";

test("a partition of thousands of rows stays in order as it grows and empties", () => {
  const tables = new MemoryTables(new Map());
  const expected = new Set();
  const set = (number, isPut) => {
    const sortKey = `${number}`.padStart(4, "0");
    tables.set("t", rowKey("p", sortKey), isPut ? rowKey("p", sortKey) : undefined);
    expected[isPut ? "add" : "delete"](sortKey);
  };
  const paged = (read) => {
    const keys = [];
    for (let page = read(undefined); ; page = read(page.next)) {
      keys.push(...page.items.map(sortKeyOf));
      if (!page.next) return keys;
    }
  };
  const check = () => {
    const sorted = [...expected].sort();
    expect(paged((after) => tables.query({ ...rowsIn("t", "p"), limit: 300, after }))).toEqual(sorted);
    const between = { name: "sk", from: rowKey("p", "0100").sk, to: rowKey("p", "2900").sk };
    const backwards = { ...rowsIn("t", "p"), between, descending: true, limit: 300 };
    expect(paged((after) => tables.query({ ...backwards, after }))).toEqual(
      sorted.filter((key) => key >= "0100" && key <= "2900").reverse(),
    );
    expect(paged((after) => tables.scan({ table: "t", segment: 0, segments: 1, limit: 300, after }))).toEqual(sorted);
    expect(sorted.filter((sortKey) => tables.peek("t", rowKey("p", sortKey)))).toEqual(sorted);
  };

  for (const number of fc.sample(fc.noBias(fc.nat(2999)), { seed: 1, numRuns: 4000 })) set(number, true);
  expect(expected.size).toBeGreaterThan(2000);
  check();
  for (let number = 200; number < 2800; number++) set(number, false);
  check();
  for (let number = 0; number < 3000; number++) set(number, false);
  check();
});
