import { Settings } from "luxon";
import { describe, expect, onTestFinished, test } from "vitest";
import { isoDate } from "../../../src/cli/import/dates.ts";
import { optionsFor, sakuin } from "../../support/cli.ts";
import { testStack, typed } from "../../support/test-stack.ts";
import { check, fileOf, quoted, read } from "./files.ts";

const row = (column, text, options) => read("a.csv", quoted(["product_id", column], ["p1", text]), options);
const dayFirst = { dateFormat: "d/M/yyyy" };
const RFC_2822 = "Fri, 10 May 2024 09:15:02 +0900";

describe("cells with several values", () => {
  test.each([
    ["sizes", "24; ２５．５;1,200;", [24, 25.5, 1200], { split: ";" }],
    ["sizes", "24,5|26", [24.5, 26], { split: "|", decimalMark: "," }],
    ["sizes", "24,5", [24.5], { decimalMark: "," }],
    ["sizes", '[24, "1,200"]', [24, 1200]],
    ["sizes", "24", [24]],
    ["tags", "a\r\nb\rc\nd", ["a", "b", "c", "d"], { split: "\n" }],
    ["tags", "a\nb", ["a", "b"], { split: "\r\n" }],
    ["sold_on", "2024-05-01, 2024年5月2日", ["2024-05-01", "2024年5月2日"], { split: "," }],
    ["sold_on", "1/2/2024;2024-05-01", ["2024-02-01", "2024-05-01"], { split: ";", ...dayFirst }],
    ["sold_on", '["1/2/2024"]', ["2024-02-01"], dayFirst],
    ["sold_on", RFC_2822, [RFC_2822]],
    ["name", '["outdoor", "waterproof"]', ["outdoor", "waterproof"]],
    ["name", "[2024]", "[2024]"],
    ["name", "a;b", "a;b", { split: ";" }],
    ["lines", '[{"sku":"A1"},{"shipped_at":"1/2/2024"}]', [{ sku: "A1" }, { shipped_at: "2024-02-01" }], dayFirst],
  ])("reads in the column %s the cell %s", async (column, text, value, options) => {
    expect(await row(column, text, options)).toEqual([typed({ product_id: "p1", [column]: value })]);
  });

  test.each([
    ["sizes", "1,200", "one value or several"],
    ["sizes", "100 200", "one value or several"],
    ["sizes", "24;big", '"big" is not a number', { split: ";" }],
    ["sizes", "[24, true]", '"true" is not a number'],
    ["sold_on", "2024-05-01;2024-05-02", "one value or several"],
    ["sold_on", "2024-05-01;202405", '"202405" is not a date', { split: ";" }],
    ["sold_on", "[202405]", '"202405" is not a date'],
  ])("refuses in the column %s the cell %s", async (column, text, message, options) => {
    await expect(row(column, text, options)).rejects.toThrow(message);
  });
});

test("--date-format takes a repeated hour for its first occurrence, in any season", () => {
  onTestFinished(() => {
    Settings.now = Date.now;
  });
  for (const today of ["2025-01-15", "2025-07-15"]) {
    Settings.now = () => Date.parse(today);
    Settings.resetCaches();
    expect(isoDate("3/11/2024 1:30", "d/M/yyyy H:mm", "America/New_York")).toBe("2024-11-03T01:30:00-04:00");
  }
});

describe("warnings", () => {
  async function warningsOf(item) {
    return (await check(fileOf("a.json", JSON.stringify({ product_id: "p1", ...item })))).warnings.join("\n");
  }

  test("follow a path through a list", async () => {
    const warnings = await warningsOf({ lines: [{ sku: "A1" }, { shipped_at: "202405" }] });
    expect(warnings).toContain("Field shipped_at: unusable value in 1 of the rows");
    expect(warnings).not.toContain("sku");
    expect(await warningsOf({ lines: [{ SKU: "A1" }] })).toMatch(/No row has .*lines\.sku/);
  });

  test("name a --split that matched no cell of a many field", async () => {
    const file = fileOf("a.csv", quoted(["product_id", "name", "tags"], ["p1", "a;b", "c|d"], ["p2", "", '["e;f"]']));
    expect((await check(file, { split: ";" })).warnings).toContain(
      '--split ";" matched no cell. It divides only the cells of tags, sizes, sold_on, lines.sku, lines.shipped_at.',
    );
    expect((await check(file, { split: "|" })).warnings.join()).not.toContain("--split");
    const { warnings } = await check(fileOf("a.csv", "Id,hash\n1,AA==\n"), { source: "books", split: ";" });
    expect(warnings).toEqual([expect.stringContaining("many: true, and books has none")]);
  });

  test("say what the index will: lists and numbers are text, and a limit makes a value unusable", async () => {
    expect(await warningsOf({ name: ["outdoor", 7], code: 7, sizes: [1, 2] })).not.toContain("Field");
    const sizes = Array.from({ length: 1001 }, (_, n) => n);
    expect(await warningsOf({ sizes })).toContain("Field sizes: too many values");
  });
});

test.each([
  ["\\n", "a, b\r\nc"],
  ["\\t", "a, b\tc"],
])("--split understands %s as a shell passes it", async (separator, cell) => {
  const stack = await testStack(
    {
      sources: { products: { partitionKey: "id" } },
      indexes: { products: { source: "products", fields: { tags: { type: "keyword", many: true } } } },
    },
    { build: false },
  );
  const file = fileOf("a.csv", quoted(["id", "tags"], ["p1", cell]));
  const result = await sakuin(["import", "products", file, "--split", separator, ...optionsFor(stack)]);
  expect(result.status, result.stderr).toBe(0);
  expect(result.stderr).not.toContain("Warning");
  const request = { table: stack.table("products"), consistent: true, segment: 0, segments: 1 };
  expect((await stack.runtime.store.scan(request)).items).toEqual([typed({ id: "p1", tags: ["a, b", "c"] })]);
});

test("the index finds each imported value of a list", async () => {
  const stack = await testStack(`
sources:
  products: { partitionKey: product_id }
indexes:
  products:
    source: products
    fields:
      name: text
      sizes: { type: number, many: true }
      sold_on: { type: date, many: true }
      sku: { type: keyword, many: true, from: lines.sku }
`);
  const content = quoted(
    ["product_id", "name", "sizes", "sold_on", "lines"],
    ["p1", '["outdoor","waterproof"]', "24;26", "1/2/2024;3/4/2024", '[{"M":{"sku":{"S":"B2"}}}]'],
    ["p2", "mug", "25", "2/1/2024", '[{"sku":"A1"}]'],
  );
  const options = ["--split", ";", "--date-format", "d/M/yyyy", ...optionsFor(stack)];
  const result = await sakuin(["import", "products", fileOf("a.csv", content), ...options]);
  expect(result.status, result.stderr).toBe(0);
  expect(result.stderr).not.toContain("Warning");
  await stack.drain();
  for (const query of ["name.contains=door", "sizes.gt=25", "sold_on.eq=2024-04-03", "sku.eq=B2"]) {
    expect(
      (await stack.search("products", query)).map((hit) => hit.product_id),
      query,
    ).toEqual(["p1"]);
  }
});
