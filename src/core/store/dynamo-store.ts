import {
  BatchGetItemCommand,
  BatchWriteItemCommand,
  DeleteItemCommand,
  DescribeTableCommand,
  type DynamoDBClient,
  type KeysAndAttributes,
  PutItemCommand,
  QueryCommand,
  ScanCommand,
  type ScanInput,
  type ScanOutput,
  type TableDescription,
  type TransactWriteItem,
  TransactWriteItemsCommand,
  type WriteRequest,
} from "@aws-sdk/client-dynamodb";
import type { KeyAttribute } from "../definition/config.ts";
import type { Item } from "../values/attribute.ts";
import { withStoreFaults } from "./faults.ts";
import {
  type Capacity,
  type Guard,
  type Page,
  type PageRequest,
  REVISION,
  type ReadRequest,
  type Store,
  type Write,
} from "./store.ts";

/** A DocumentClient converts values only for its own commands, so it sends these as a plain client would. */
export type Sender = Pick<DynamoDBClient, "send">;

export function dynamoStore(client: Sender): Store {
  const writeBatch = async (table: string, requests: WriteRequest[]): Promise<{ unprocessed: Item[] }> => {
    const command = new BatchWriteItemCommand({ RequestItems: { [table]: requests } });
    const left = (await withStoreFaults(table, client.send(command))).UnprocessedItems?.[table] ?? [];
    const rows = left.map(({ PutRequest, DeleteRequest }) => PutRequest?.Item ?? DeleteRequest?.Key);
    return { unprocessed: rows.filter((row) => row !== undefined) };
  };

  return {
    async get(request) {
      const { table, keys } = request;
      const command = new BatchGetItemCommand({
        RequestItems: { [table]: { ...readInput(request), Keys: [...keys] } },
        ReturnConsumedCapacity: request.attributes && "TOTAL",
      });
      const output = await withStoreFaults(table, client.send(command));
      return {
        items: output.Responses?.[table] ?? [],
        unprocessed: output.UnprocessedKeys?.[table]?.Keys ?? [],
        units: output.ConsumedCapacity?.[0]?.CapacityUnits,
      };
    },

    async query(request) {
      const { partition, between, descending } = request;
      const input = pageInput(request);
      const command = new QueryCommand({
        ...input,
        KeyConditionExpression: between ? "#p = :p AND #s BETWEEN :from AND :to" : "#p = :p",
        ExpressionAttributeNames: {
          ...input.ExpressionAttributeNames,
          "#p": partition.name,
          ...(between && { "#s": between.name }),
        },
        ExpressionAttributeValues: {
          ":p": partition.value,
          ...(between && { ":from": between.from, ":to": between.to }),
        },
        ScanIndexForward: !descending,
      });
      return pageOf(await withStoreFaults(request.table, client.send(command)));
    },

    async scan(request) {
      const { table, segment, segments } = request;
      const command = new ScanCommand({ ...pageInput(request), Segment: segment, TotalSegments: segments });
      return pageOf(await withStoreFaults(table, client.send(command)));
    },

    async transact(table, writes) {
      const command = new TransactWriteItemsCommand({ TransactItems: writes.map((write) => action(table, write)) });
      await withStoreFaults(table, client.send(command));
    },

    put(table, items) {
      const requests = items.map((Item) => ({ PutRequest: { Item } }));
      return writeBatch(table, requests);
    },

    remove(table, keys) {
      const requests = keys.map((Key) => ({ DeleteRequest: { Key } }));
      return writeBatch(table, requests);
    },

    async putIf(table, row, guard) {
      const command = new PutItemCommand({ TableName: table, Item: row, ...condition(guard) });
      await withStoreFaults(table, client.send(command));
    },

    async removeIf(table, key, guard) {
      const command = new DeleteItemCommand({ TableName: table, Key: key, ...condition(guard) });
      await withStoreFaults(table, client.send(command));
    },

    async describe(table) {
      const { Table } = await withStoreFaults(table, client.send(new DescribeTableCommand({ TableName: table })));
      const key = (Table?.KeySchema ?? []).map(({ AttributeName: name = "" }): KeyAttribute => {
        const type = Table?.AttributeDefinitions?.find((attribute) => attribute.AttributeName === name)?.AttributeType;
        return { name, type: type === "N" ? "number" : type === "B" ? "binary" : "string" };
      });
      return {
        key,
        streamArn: Table?.StreamSpecification?.StreamEnabled ? Table.LatestStreamArn : undefined,
        items: Table?.ItemCount ?? 0,
        bytes: Table?.TableSizeBytes ?? 0,
        capacity: capacityOf(Table),
        global: (Table?.Replicas ?? []).length > 0,
        creating: Table?.TableStatus === "CREATING",
      };
    },
  };
}

/** An on-demand table gives 0 as its provisioned capacity, and -1 for a maximum that was removed. */
function capacityOf({ ProvisionedThroughput: fixed, OnDemandThroughput: most }: TableDescription = {}): Capacity {
  const limit = (...units: (number | undefined)[]): number | undefined => units.find((each = 0) => each > 0);
  return {
    read: limit(fixed?.ReadCapacityUnits, most?.MaxReadRequestUnits),
    write: limit(fixed?.WriteCapacityUnits, most?.MaxWriteRequestUnits),
  };
}

function pageOf({ Items = [], LastEvaluatedKey, ConsumedCapacity }: ScanOutput): Page {
  return { items: Items, next: LastEvaluatedKey, units: ConsumedCapacity?.CapacityUnits };
}

/** Users' attribute names reach an expression only as placeholders. */
function readInput({ consistent, attributes }: ReadRequest): Partial<KeysAndAttributes> {
  if (!attributes) return { ConsistentRead: consistent };
  const names = Object.fromEntries(attributes.map((name, i) => [`#a${i}`, name]));
  return {
    ConsistentRead: consistent,
    ProjectionExpression: Object.keys(names).join(),
    ExpressionAttributeNames: names,
  };
}

function pageInput(request: PageRequest): ScanInput {
  return {
    ...readInput(request),
    ReturnConsumedCapacity: request.attributes && "TOTAL",
    TableName: request.table,
    Limit: request.limit,
    ExclusiveStartKey: request.after,
  };
}

function action(TableName: string, write: Write): TransactWriteItem {
  switch (write.kind) {
    case "put":
      return { Put: { TableName, Item: write.row, ...(write.guard && condition(write.guard)) } };
    case "delete":
      return { Delete: { TableName, Key: write.key, ...(write.guard && condition(write.guard)) } };
    case "check":
      return { ConditionCheck: { TableName, Key: write.key, ...condition(write.guard) } };
  }
}

function condition({ revision }: Guard): { ConditionExpression: string; ExpressionAttributeValues?: Item } {
  if (!revision) return { ConditionExpression: `attribute_not_exists(${REVISION})` };
  return { ConditionExpression: `${REVISION} = :revision`, ExpressionAttributeValues: { ":revision": revision } };
}
