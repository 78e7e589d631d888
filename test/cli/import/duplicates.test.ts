import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KeyTable } from "../../../src/cli/import/key-table.ts";
import { typed } from "../../support/test-stack.ts";
import { check, fileOf } from "./files.ts";

async function kept(checked) {
  const items = [];
  for await (const item of checked.read()) items.push(item);
  return items;
}

test("names the key, both lines and what differs", async () => {
  const file = fileOf("a.csv", 'product_id,name,price\np1,"Two\nlines",1\np2,Mug,1\np1 ,,2\n');
  await expect(check(file)).rejects.toThrow(
    `${file}: line 5: the key {"product_id":"p1"} is also on line 2, and the rows differ in "name", "price".\n` +
      "1 row would overwrite a different row with the same key. The key of products may need another column.",
  );
});

test("lists ten of the rows and counts them all", async () => {
  const rows = Array.from({ length: 31 }, (_, n) => `p1,${n}\n`).join("");
  const { message } = await check(fileOf("a.csv", `product_id,price\n${rows}`)).catch((error) => error);
  expect(message.match(/is also on line 2,/g)).toHaveLength(10);
  expect(message).toContain("30 rows would overwrite");
});

test.each([
  ["1 and 1.0", "a.csv", "Id,hash,a\n1,AA==,x\n1.0,AA==,y\n", "books"],
  ["0 and -0", "a.json", '[{"Id":0,"hash":"AA==","a":1},{"Id":-0,"hash":"AA==","a":2}]', "books"],
  ["100 and 1e2", "a.jsonl", '{"Id":100,"hash":"AA=="}\n{"Id":{"N":"1e2"},"hash":{"B":"AA=="},"a":{"N":"1"}}', "books"],
  ['7 and "7"', "a.jsonl", '{"product_id":7,"a":1}\n{"product_id":"7","a":"1"}', "products"],
])("takes %s for one key", async (_, name, content, source) => {
  await expect(check(fileOf(name, content), { source })).rejects.toThrow('the rows differ in "a"');
});

test.each([
  ["strings", "product_id\n1\n1.0\na\nA\n", "products"],
  ["long numbers and sort keys", `Id,hash\n1,AA==\n1,AQ==\n${"9".repeat(38)},AA==\n${"9".repeat(37)}8,AA==\n`, "books"],
])("tells apart %s that DynamoDB does", async (_, content, source) => {
  expect(await check(fileOf("a.csv", content), { source })).toMatchObject({ rows: 4, items: 4 });
});

test("writes equal rows once, however they are spelled", async () => {
  const lines = [
    '{"product_id":{"S":"p1"},"price":{"N":"1"},"tags":{"SS":["a","b"]}}',
    '{"tags":{"SS":["b","a"]},"price":{"N":"1.00"},"product_id":{"S":"p1"}}',
  ];
  const checked = await check(fileOf("a.jsonl", lines.join("\n")));
  expect(checked).toMatchObject({ rows: 2, items: 1, units: 1 });
  expect(await kept(checked)).toHaveLength(1);
});

test.each([
  ["first", { p1: 1, p2: 2, p3: 5 }],
  ["last", { p2: 2, p3: 5, p1: 6 }],
])("--duplicates %s gives only that row of each key", async (duplicates, prices) => {
  const file = fileOf("a.csv", "product_id,price\np1,1\np2,2\np1,3\np1,1\np3,5\np1,6\n");
  expect(await kept(await check(file, { duplicates }))).toEqual(
    Object.entries(prices).map(([product_id, price]) => typed({ product_id, price })),
  );
});

test.each(["p1,1\n", "p1,1\np2,3\n", "p1,1\np3,2\n", "p2,2\np1,1\n", "p1,1\np2,2\np2,3\n"])(
  "fails if the file becomes %j after its check",
  async (rows) => {
    const file = fileOf("a.csv", "product_id,price\np1,1\np2,2\n");
    const checked = await check(file);
    writeFileSync(file, `product_id,price\n${rows}`);
    await expect(kept(checked)).rejects.toThrow("has changed since it was checked");
  },
);

test("the table of keys loses none as it grows", () => {
  const table = new KeyTable();
  const rows = Array.from({ length: 5000 }, (_, n) => n + 1);
  expect(rows.filter((row) => table.add(`k${row}`, `v${row}`, row, false))).toEqual([]);
  expect(table.size).toBe(rows.length);
  expect(rows.map((row) => table.get(`k${row}`, "v7"))).toEqual(rows.map((row) => ({ row, same: row === 7 })));
});
