import { randomBytes } from "node:crypto";
import { CreateTableCommand, DeleteTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectionFor } from "../../src/core/store/connection.ts";
import { dynamoStore } from "../../src/core/store/dynamo-store.ts";
import { ROW_KEY } from "../../src/core/store/store.ts";
import { tableProperties } from "../../src/core/store/tables.ts";
import { database } from "../support/database.ts";
import { MemoryStore } from "./memory-store.ts";

const NUMBERED = [
  { name: "pk", type: "string" },
  { name: "sk", type: "number" },
];

const OPENERS = {
  async memory(table, key) {
    const store = new MemoryStore();
    store.createTable(table, key);
    return store;
  },
  async "DynamoDB Local"(table, key) {
    const client = new DynamoDBClient(connectionFor("local", database.endpoint));
    await client.send(new CreateTableCommand(tableProperties({ name: table, key })));
    onTestFinished(() => client.send(new DeleteTableCommand({ TableName: table })));
    return dynamoStore(client);
  },
};

const binary = (hex) => ({ B: new Uint8Array(Buffer.from(hex, "hex")) });
const row = (pk, hex, attributes = {}) => ({ pk: { S: pk }, sk: binary(hex), ...attributes });
const many = (count) => Array.from({ length: count }, (_, n) => row(`p${n}`, "01"));
const put = (each) => ({ kind: "put", row: each });
const sortKeys = (rows) => rows.map(({ sk }) => sk.N ?? Buffer.from(sk.B).toString("hex"));
const partition = { name: "pk", value: { S: "a" } };

async function everyPage(send) {
  const pages = [await send(undefined)];
  while (pages.at(-1).next) pages.push(await send(pages.at(-1).next));
  return pages.map(({ items }) => items);
}

describe.for(Object.keys(OPENERS))("the store in %s", (name) => {
  async function holding(rows, key = ROW_KEY) {
    const table = `contract-${randomBytes(5).toString("hex")}`;
    const store = await OPENERS[name](table, key);
    expect(await store.put(table, rows)).toEqual({ unprocessed: [] });
    const read = { table, consistent: true };
    const all = async () => (await store.scan({ ...read, segment: 0, segments: 1 })).items;
    return { store, table, read, all };
  }

  test("gets the rows that exist, whole or in part", async () => {
    const full = row("a", "01", { x: { N: "1" }, y: { L: [{ S: "z" }] } });
    const { store, read } = await holding([full, row("a", "02")]);
    const keys = [row("a", "01"), row("b", "01")];
    expect(await store.get({ ...read, keys })).toEqual({ items: [full], unprocessed: [] });
    expect((await store.get({ ...read, keys, attributes: ["x", "absent"] })).items).toEqual([{ x: { N: "1" } }]);
  });

  test("queries one partition in unsigned byte order, within bounds that are included", async () => {
    const ascending = ["00", "0000", "01", "7f", "80", "80ff", "ff"];
    const { store, read } = await holding([...ascending.toReversed().map((hex) => row("a", hex)), row("b", "01")]);
    const query = async (request) => sortKeys((await store.query({ ...read, partition, ...request })).items);
    const between = { name: "sk", from: binary("0000"), to: binary("80") };
    expect(await query({})).toEqual(ascending);
    expect(await query({ between })).toEqual(["0000", "01", "7f", "80"]);
    expect(await query({ between, descending: true, limit: 2 })).toEqual(["80", "7f"]);
  });

  test.for([false, true])(
    "pages through numbers by value, even past a deleted row; descending: %s",
    async (descending) => {
      const numbers = ["-1", "2", "9", "10", "100"];
      const rows = numbers.map((N) => ({ pk: { S: "a" }, sk: { N } }));
      const { store, table, read } = await holding(rows, NUMBERED);
      const pages = await everyPage(async (after) => {
        if (after) await store.remove(table, [after]);
        return store.query({ ...read, partition, descending, limit: 2, after });
      });
      expect(pages.map((page) => page.length)).toEqual([2, 2, 1]);
      expect(sortKeys(pages.flat())).toEqual(descending ? numbers.toReversed() : numbers);
    },
  );

  test.for([1, 3])("scans each row once in %i segments, a partition's rows together and in order", async (segments) => {
    const names = ["a", "b", "c", "d"];
    const { store, read } = await holding(names.flatMap((pk) => ["03", "01", "02"].map((hex) => row(pk, hex))));
    const rows = [];
    for (let segment = 0; segment < segments; segment++) {
      rows.push(...(await everyPage((after) => store.scan({ ...read, segment, segments, limit: 2, after }))).flat());
    }
    expect(sortKeys(rows)).toEqual(names.flatMap(() => ["01", "02", "03"]));
    const runs = rows
      .map(({ pk }) => pk.S)
      .join("")
      .match(/.../g);
    expect(runs.sort()).toEqual(["aaa", "bbb", "ccc", "ddd"]);
  });

  test("a put replaces the whole row, and deleting an absent row is no error", async () => {
    const { store, table, all } = await holding([row("a", "01", { x: { S: "old" } }), row("a", "02"), row("a", "03")]);
    await store.transact(table, [
      put(row("a", "01")),
      ...["02", "09"].map((hex) => ({ kind: "delete", key: row("a", hex) })),
    ]);
    expect(await store.remove(table, [row("a", "03"), row("a", "08")])).toEqual({ unprocessed: [] });
    expect(await all()).toEqual([row("a", "01")]);
  });

  test("a transaction is applied whole if its guard holds, and otherwise not at all", async () => {
    const rows = { one: row("a", "01", { r: { S: "one" } }), none: row("a", "02") };
    const keys = { one: row("a", "01"), none: row("a", "02"), absent: row("a", "03") };
    const { store, table, read } = await holding(Object.values(rows));
    const witness = row("w", "01");
    for (const kind of ["put", "delete", "check"]) {
      for (const [state, key] of Object.entries(keys)) {
        for (const revision of [{ S: "one" }, { S: "other" }, undefined]) {
          await store.put(table, Object.values(rows));
          await store.remove(table, [witness, keys.absent]);
          const write = { kind, guard: { revision }, [kind === "put" ? "row" : "key"]: key };
          const code = await store.transact(table, [put(witness), write]).catch((error) => error.code);
          const holds = revision ? revision.S === state : state !== "one";
          const { items } = await store.get({ ...read, keys: [witness] });
          expect([code, items], `${kind} ${state} ${revision?.S}`).toEqual(
            holds ? [undefined, [witness]] : ["store.condition", []],
          );
        }
      }
    }
  });

  test("a row is put only if its guard holds", async () => {
    const [one, two] = [row("a", "01", { r: { S: "one" } }), row("a", "02", { r: { S: "two" } })];
    const { store, table, all } = await holding([one, two]);
    const next = (hex) => row("a", hex, { r: one.r, more: { S: "new" } });
    const put = (hex) => store.putIf(table, next(hex), { revision: one.r }).catch((error) => error.code);
    expect(await Promise.all(["01", "02", "03"].map(put))).toEqual([undefined, "store.condition", "store.condition"]);
    expect(await all()).toEqual([next("01"), two]);
  });

  test("a row is removed only if its guard holds", async () => {
    const [one, two] = [row("a", "01", { r: { S: "one" } }), row("a", "02", { r: { S: "two" } })];
    const { store, table, all } = await holding([one, two]);
    const remove = (hex) => store.removeIf(table, row("a", hex), { revision: one.r }).catch((error) => error.code);
    expect(await Promise.all(["01", "02", "03"].map(remove))).toEqual([
      undefined,
      "store.condition",
      "store.condition",
    ]);
    expect(await all()).toEqual([two]);
  });

  test("refuses what DynamoDB refuses", async () => {
    const { store, table, read } = await holding([row("a", "01")]);
    const twice = [row("a", "01"), row("a", "01")];
    const refused = [
      ...[[], twice, many(101)].map((keys) => () => store.get({ ...read, keys })),
      ...[[], twice, many(101)].map((rows) => () => store.transact(table, rows.map(put))),
      ...[twice, many(26)].map((keys) => () => store.remove(table, keys)),
      () => store.query({ ...read, partition, between: { name: "sk", from: binary("02"), to: binary("01") } }),
      () => store.query({ ...read, partition, limit: 0 }),
    ];
    for (const send of refused) await expect(send()).rejects.toMatchObject({ code: "store.rejected" });
    await store.transact(table, many(100).map(put));
    expect((await store.get({ ...read, keys: many(100) })).items).toHaveLength(100);
  });

  test("describes its key, and names a table that it lacks", async () => {
    const { store, table } = await holding([row("a", "01")]);
    expect((await store.describe(table)).key).toEqual(ROW_KEY);
    await expect(store.describe("no-such-table")).rejects.toMatchObject({ code: "store.no-table" });
  });
});
