import { expect, test } from "vitest";
import { readyOf } from "../../../src/core/catalog/catalog.ts";
import { readCatalog } from "../../../src/core/catalog/catalog-table.ts";
import { readUnusable } from "../../../src/core/format/unusable.ts";
import { testStack } from "../../support/test-stack.ts";

const ids = (stack, query) => stack.find("things", query, "id");
const things = (index, source = { partitionKey: "id" }) =>
  testStack({ sources: { things: source }, indexes: { things: { source: "things", ...index } } });
const problems = (stack) =>
  stack.logs.map(({ key, field, reason }) => `${JSON.parse(key).id} ${field}: ${reason}`).sort();

test("a bad value meets no condition, is logged without its value, and hides nothing else", async () => {
  const stack = await things({ fields: { name: "text", price: "number", at: "date", kind: "keyword" } });
  await stack.put(
    "things",
    { id: "a", name: "Mug", price: "ask me", at: "2024-02-30", kind: { nested: "secret" } },
    { id: "b", name: "\u3000", price: "", at: null },
    { id: "c", name: true, price: 0 },
  );
  await stack.drain();

  expect(await ids(stack, "name.contains=mug")).toEqual(["a"]);
  expect(await ids(stack, "price.exists=false")).toEqual(["b"]);
  expect(await ids(stack, "price.exists=true")).toEqual(["c"]);
  expect(await ids(stack, "price.ne=1&price.orMissing=true")).toEqual(["b", "c"]);
  expect((await ids(stack, "sort=-price"))[0]).toBe("c");
  expect(await ids(stack, "price.eq=0")).toEqual(["c"]);
  expect(await ids(stack, "name.exists=false")).toEqual(["b"]);
  expect(problems(stack)).toEqual(["a at", "a kind", "a price", "c name"].map((text) => `${text}: unusable value`));
  expect(JSON.stringify(stack.logs)).not.toMatch(/ask me|secret/);

  const unusable = async () => readUnusable(stack.runtime, readyOf(await readCatalog(stack.runtime, "things")));
  expect((await unusable()).map(({ field, count, examples }) => [field, count, examples[0].id.S])).toEqual([
    ["at", 1, "a"],
    ["kind", 1, "a"],
    ["name", 1, "c"],
    ["price", 1, "a"],
  ]);
  await stack.put("things", { id: "a" }, { id: "c" });
  await stack.drain();
  expect(await unusable()).toEqual([]);
});

test("a value past a limit is unusable as a whole, and one just within it is searched to its end", async () => {
  const stack = await things({
    fields: { name: "text", tags: { type: "keyword", many: true } },
    store: ["blob", "note"],
  });
  // An item may have 256 KB of searched values, however they are spread over its fields.
  const textOf = (kilobytes) => `${"𠮷 abc ".repeat((kilobytes * 1024) / 9)}end`;
  const tags = Array.from({ length: 1000 }, (_, n) => `t${n}`);
  await stack.put(
    "things",
    { id: "a", name: textOf(248), tags, blob: "x".repeat(100_000), note: "kept" },
    { id: "b", name: textOf(257), tags: [...tags, "more"] },
  );
  await stack.drain();

  expect(await stack.search("things", "name.contains=end&tags.eq=t999")).toEqual([{ id: "a", tags, note: "kept" }]);
  for (const query of ["name.contains=𠮷", "q=end", "tags.eq=t0", "tags.ne=other", "tags.exists=true"]) {
    expect(await ids(stack, query), query).toEqual(["a"]);
  }
  expect(await ids(stack, "name.exists=false")).toEqual([]);
  const expected = ["a blob", "a name", "b name"]
    .map((text) => `${text}: too large to return`)
    .concat("b name: too large to search", "b tags: too many values")
    .sort();
  expect(problems(stack)).toEqual(expected);
  expect((await stack.verify()).map(({ key, field, reason }) => `${key.id.S} ${field}: ${reason}`).sort()).toEqual(
    expected,
  );
});

test("an item that would have over 20,000 entries in a sorted index loses its largest field, for every plan alike", async () => {
  const many = { type: "keyword", many: true };
  const stack = await things({ require: ["shops"], fields: { shops: many, tags: many, price: "number" } });
  const names = (count) => Array.from({ length: count }, (_, n) => `s${n}`);
  await stack.put("things", { id: "a", shops: names(25), tags: names(900), price: 1 });
  await stack.drain();

  expect(problems(stack)).toEqual(["a tags: too many entries"]);
  expect(await ids(stack, "shops.eq=s7&price.eq=1")).toEqual(["a"]);
  for (const query of ["tags.eq=s1", "tags.eq=s1&price.eq=1&sort=price", "tags.exists=false"]) {
    expect(await ids(stack, `shops.eq=s7&${query}`), query).toEqual([]);
  }
});

test("halves of surrogate pairs, which all become one character in a key, do not block the stream", async () => {
  const stack = await things({
    require: ["shops"],
    fields: {
      shops: { type: "keyword", many: true },
      name: "text",
      words: { type: "text", from: "name", substrings: false },
      tags: { type: "keyword", many: true, orderBy: "name" },
    },
  });
  const halves = ["a\ud83d", "a\ud83c", "\ude00", "\ude01"];
  await stack.put("things", { id: "a", shops: ["s", ...halves], name: "ok\ud83d ok\ud83c", tags: halves });
  await stack.drain();
  expect(await ids(stack, "shops.eq=s&name.contains=ok")).toEqual(["a"]);
  expect(await stack.verify()).toEqual([]);
});

test.for([
  ["text", 300_000],
  ["keyword", 140_000],
])("values too large for any key or head do not block the stream, beside a %s", async ([type, length]) => {
  const stack = await things({ fields: { name: type, code: "keyword", price: "number" } });
  await stack.put(
    "things",
    { id: "a", name: "mug", code: "\u0001".repeat(length), price: 1 },
    { id: "b", code: `${"k".repeat(1000)}b` },
    { id: "c", code: `${"k".repeat(1000)}c` },
  );
  await stack.drain();

  expect(await stack.search("things", "price.eq=1&name.eq=mug")).toEqual([{ id: "a", name: "mug", price: 1 }]);
  expect(problems(stack).filter((text) => text.endsWith("to search"))).toEqual(["a code: too large to search"]);
  expect(await ids(stack, `code.eq=${"k".repeat(1000)}b`)).toEqual(["b"]);
  expect(await ids(stack, `code.ne=${"k".repeat(1000)}b`)).toEqual(["c"]);
});

test("string keys of the greatest length, and keys that hold separators, stay apart", async () => {
  const stack = await things({ fields: { id: "keyword" } }, { partitionKey: "id", sortKey: "part" });
  const rows = [
    { id: "x".repeat(2048), part: `${"y".repeat(1023)}1` },
    { id: "x".repeat(2048), part: `${"y".repeat(1023)}2` },
    { id: 'a","b', part: "c" },
    { id: "a", part: 'b","c' },
    { id: "a\0", part: " " },
  ];
  await stack.put("things", ...rows);
  await stack.drain();

  expect(await stack.count("things")).toBe(rows.length);
  for (const row of rows) expect((await stack.get("/indexes/things/item", row)).body.item).toEqual(row);
});

test("number and binary keys work, and every digit comes back", async () => {
  const source = { partitionKey: { name: "id", type: "number" }, sortKey: { name: "hash", type: "binary" } };
  const stack = await things({ fields: { size: "number" }, store: ["extra"] }, source);
  const big = "12345678901234567890123456789012345678";
  const extra = { M: { constructor: { S: "x" }, set: { NS: ["2", "1"] }, bytes: { BS: [Buffer.from([0])] } } };
  await stack.putTyped("things", [
    { id: { N: big }, hash: { B: Buffer.from([0xfb, 0xff]) }, size: { N: `0.${big}` }, extra },
    { id: { N: "1.50" }, hash: { B: Buffer.alloc(1024, 0xff) }, size: { S: `0.${big.slice(0, -1)}7` } },
  ]);
  await stack.drain();

  const hit = `{"id":${big},"hash":"+/8=","size":0.${big},"extra":`;
  const { text, body } = await stack.get("/indexes/things/search", `size.gt=0.${big.slice(0, -1)}7`);
  expect(text).toContain(`"items":[${hit}`);
  expect(body.items.map((item) => item.extra)).toEqual([{ constructor: "x", set: [1, 2], bytes: ["AA=="] }]);
  expect((await stack.get("/indexes/things/item", { id: big, hash: "+/8=" })).text).toContain(hit);
  const other = { id: "15e-1", hash: Buffer.alloc(1024, 0xff).toString("base64") };
  expect((await stack.get("/indexes/things/item", other)).status).toBe(200);
});

test("of a map, only the named path leaves the source", async () => {
  const stack = await things({
    fields: { city: { type: "text", from: "profile.city" }, dotted: { type: "number", from: "a\\.b" } },
  });
  await stack.put(
    "things",
    { id: "a", profile: { city: "京都", token: "hunter2" }, "a.b": 1 },
    { id: "b", profile: "none" },
  );
  await stack.drain();

  expect(await stack.search("things", "dotted.eq=1")).toEqual([{ id: "a", profile: { city: "京都" }, "a.b": 1 }]);
  expect(await ids(stack, "city.exists=false")).toEqual(["b"]);
  expect(JSON.stringify(await stack.indexRows())).not.toContain("hunter2");
});

test.for(["text", "keyword"])("a page never outgrows what Lambda can return, beside a %s", async (name) => {
  const stack = await things({ fields: { n: "number", name }, store: ["quotes"], readBudget: 5000 });
  await stack.put(
    "things",
    ...Array.from({ length: 32 }, (_, n) => ({ id: `${n}`, n, quotes: "\u0001".repeat(30_000) })),
  );
  await stack.drain();

  const pages = await stack.pages("things", "search", "sort=n", () => 1000);
  expect(pages.map(({ stopped }) => stopped)).toEqual(["budget", undefined]);
  expect(Buffer.byteLength(JSON.stringify(JSON.stringify(pages[0])))).toBeLessThan(6_000_000);
  expect(pages.flatMap(({ items }) => items.map(({ n }) => n))).toEqual([...Array(32).keys()]);
});
