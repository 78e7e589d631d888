import { randomBytes } from "node:crypto";
import { DynamoDB, paginateScan } from "@aws-sdk/client-dynamodb";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../../src/core/config/load.ts";
import { findSource } from "../../../src/core/definition/config.ts";
import { connectionFor } from "../../../src/core/store/connection.ts";
import { tableProperties } from "../../../src/core/store/tables.ts";
import { dataFile } from "../../data/shared-data.ts";
import { optionsFor, sakuin } from "../../support/cli.ts";
import { database } from "../../support/database.ts";
import { PRODUCTS } from "../../support/test-stack.ts";

/** The table has no stream, which would only slow DynamoDB Local down. */
async function imported(declared, source, file, ...options) {
  const endpoint = database.endpoint;
  const client = new DynamoDB(connectionFor("local", endpoint));
  const document = { ...declared, service: `t${randomBytes(5).toString("hex")}` };
  const TableName = `${document.service}-local-${source}`;
  await client.createTable(tableProperties({ name: TableName, key: findSource(parseConfig(document), source).key }));
  onTestFinished(() => client.deleteTable({ TableName }));

  const result = await sakuin(["import", source, dataFile(file), ...options, ...optionsFor({ document, endpoint })]);
  expect(result.status, result.stderr).toBe(0);
  const items = [];
  for await (const page of paginateScan({ client }, { TableName })) items.push(...page.Items);
  return items;
}

const logins = (key) => ({
  sources: { users: key },
  indexes: { users: { source: "users", fields: { last_login_at: "date" } } },
});

test("imports media-titles.csv", async () => {
  const items = await imported(parse(PRODUCTS), "products", "media-titles.csv");
  const having = (name, type) => items.filter((item) => item[name]?.[type]).length;
  expect([items.length, having("price", "N"), having("registered_at", "S")]).toEqual([14_274, 2736, 6958]);
});

test("imports logins.csv by user, leaving each one's last login", async () => {
  const items = await imported(logins({ partitionKey: "user_id" }), "users", "logins.csv", "--duplicates", "last");
  expect(items).toHaveLength(23_570);
  expect(items.filter((item) => item.last_login_at.S < "1998-04-01")).toHaveLength(20_253);
});

test("imports logins.csv as a history", async () => {
  const items = await imported(logins({ partitionKey: "user_id", sortKey: "last_login_at" }), "users", "logins.csv");
  expect(items).toHaveLength(67_591);
});

test.each([
  ["ProductCatalog", 8, { partitionKey: { name: "Id", type: "number" } }],
  ["Forum", 2, { partitionKey: "Name" }],
  ["Thread", 3, { partitionKey: "ForumName", sortKey: "Subject" }],
  ["Reply", 4, { partitionKey: "Id", sortKey: "ReplyDateTime" }],
])("imports AWS's sample table %s", async (name, count, key) => {
  const items = await imported({ sources: { sample: key }, indexes: {} }, "sample", `aws-samples/${name}.json`);
  expect(items).toHaveLength(count);
});
