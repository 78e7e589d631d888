import { DeleteItemCommand, DynamoDBClient, PutItemCommand, ScanCommand } from "@aws-sdk/client-dynamodb";
import { afterAll } from "vitest";
import { startLocal } from "../../../src/local/index.ts";
import { database } from "../../support/database.ts";
import { typed } from "../../support/test-stack.ts";

/** One local stack for all the tests of a file. */
export async function sharedStack(config, options = {}) {
  const local = await startLocal({ config, endpoint: database.endpoint, ...options });
  afterAll(local.stop);
  const client = new DynamoDBClient(local.clientConfig);
  return {
    ...local,
    /** Writes plain items, and returns once they are searchable. */
    async put(source, ...items) {
      const TableName = local.tableName(source);
      await Promise.all(items.map((item) => client.send(new PutItemCommand({ TableName, Item: typed(item) }))));
      await local.wait();
    },
    /** Deletes an item, and does not wait for the index. */
    async remove(source, key) {
      await client.send(new DeleteItemCommand({ TableName: local.tableName(source), Key: typed(key) }));
    },
    async rows(source, where = (_) => true) {
      return (await client.send(new ScanCommand({ TableName: local.tableName(source) }))).Items.filter(where);
    },
  };
}
