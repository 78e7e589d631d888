import { randomBytes } from "node:crypto";
import { DynamoDB, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBStreamsClient } from "@aws-sdk/client-dynamodb-streams";
import { marshall } from "@aws-sdk/util-dynamodb";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { queryHandler } from "../../src/aws/api/query-handler.ts";
import { amend, targetOf } from "../../src/core/catalog/catalog.ts";
import { updateCatalog } from "../../src/core/catalog/catalog-table.ts";
import { parseConfig } from "../../src/core/config/load.ts";
import { findSource } from "../../src/core/definition/config.ts";
import { indexTableNames, sourceTableName } from "../../src/core/definition/stack.ts";
import { backfill } from "../../src/core/maintain/build/backfill.ts";
import { setTargets } from "../../src/core/maintain/build/targets.ts";
import { runFanOuts } from "../../src/core/maintain/fan-out/fan-out-job.ts";
import { verify } from "../../src/core/maintain/verify/verify.ts";
import { chunks, scanAll } from "../../src/core/store/batches.ts";
import { localIdentity } from "../../src/core/store/connection.ts";
import { dynamoStore } from "../../src/core/store/dynamo-store.ts";
import { Pacer, UNLIMITED } from "../../src/core/store/pacer.ts";
import { createRuntime } from "../../src/core/store/runtime.ts";
import { listShards, readShard } from "../../src/core/store/shard-reader.ts";
import { dynamoStreams } from "../../src/core/store/streams.ts";
import { ownedTables } from "../../src/core/store/tables.ts";
import { streamHandler } from "../../src/core/write/stream.ts";
import { createTables } from "../../src/local/create-tables.ts";
import { database } from "./database.ts";

export const PRODUCTS = `
timeZone: Asia/Tokyo
sources:
  products: { partitionKey: product_id }
indexes:
  products:
    source: products
    fields: { name: text, category: keyword, price: number, registered_at: date }
`;

export const A_MINUTE_LEFT = { getRemainingTimeInMillis: () => 60_000 };

export function typed(item) {
  return marshall(item, { removeUndefinedValues: true });
}

/** A stack with tables of its own, deployed and built, that is dropped when the current test ends. */
export async function testStack(yaml = PRODUCTS, options = {}) {
  const stack = await TestStack.create(yaml, options);
  onTestFinished(() => stack.drop());
  return stack;
}

/** The real handlers on DynamoDB Local. Nothing runs by itself: a test says when the stream is delivered. */
export class TestStack {
  endpoint = database.endpoint;
  service = `t${randomBytes(5).toString("hex")}`;
  client = new DynamoDB(database.connection);
  streams = dynamoStreams(new DynamoDBStreamsClient(database.connection));
  logs = [];
  document;
  stack;
  runtime;
  /** Unless a test sets one, each request gets a new handler, which has nothing cached. */
  handler;
  #shards = new Map();

  /** A client as an application makes it. A DocumentClient refuses the stack's own, which caches its middleware. */
  plainClient() {
    return new DynamoDBClient({ endpoint: this.endpoint, ...localIdentity() });
  }

  static async create(yaml, { build = true } = {}) {
    const stack = new TestStack();
    await stack.deploy(yaml);
    if (build) await stack.#buildEmpty();
    return stack;
  }

  /** Takes sakuin.yml as text or as an object. A `memory` store stands in for DynamoDB Local. */
  async deploy(yaml, memory = undefined) {
    this.document = { ...(typeof yaml === "string" ? parse(yaml) : yaml), service: this.service };
    this.stack = { config: parseConfig(this.document), stage: "local" };
    const record = (message, details) => this.logs.push({ message, ...details });
    this.runtime ??= createRuntime(this.stack, memory ?? dynamoStore(this.client), { info: record, warn: record });
    if (memory) for (const { name, key } of ownedTables(this.stack)) memory.createTable(name, key);
    else await createTables(this.client, this.stack);
    await setTargets(this.runtime, this.stack);
  }

  async build(runtime = this.runtime, options = {}) {
    const pacer = new Pacer(runtime, UNLIMITED);
    for (const { name } of this.stack.config.indexes) await backfill(runtime, name, { pacer, ...options });
  }

  /** One scan segment does for empty sources. The usual eight would be most of the requests of many a test. */
  async #buildEmpty() {
    for (const { name } of this.stack.config.indexes)
      await updateCatalog(this.runtime, name, (catalog) => amend(catalog, targetOf(catalog).id, { segments: 1 }));
    await this.build();
  }

  async drop() {
    for (const { name } of ownedTables(this.stack)) await this.client.deleteTable({ TableName: name });
  }

  /** The same runtime with some store methods replaced. Each gets the real method first, then its own arguments. */
  withStore(overrides, rest = {}) {
    const { store } = this.runtime;
    const wrapped = Object.entries(overrides).map(([name, call]) => [name, (...args) => call(store[name], ...args)]);
    return { ...this.runtime, store: { ...store, ...Object.fromEntries(wrapped) }, ...rest };
  }

  table(source) {
    return sourceTableName(this.stack, findSource(this.stack.config, source));
  }

  /** Writes plain objects, with distinct keys, as the application would. */
  put(source, ...items) {
    return this.putTyped(source, items.map(typed));
  }

  async putTyped(source, rows) {
    for (const batch of chunks(rows, 25)) {
      const { unprocessed } = await this.runtime.store.put(this.table(source), batch);
      if (unprocessed.length > 0) throw new Error(`${unprocessed.length} rows were not written.`);
    }
  }

  async delete(source, key) {
    await this.runtime.store.remove(this.table(source), [typed(key)]);
  }

  /** The next records of a source's real stream, as Lambda would deliver them. */
  async takeRecords(source) {
    const { streamArn } = await this.runtime.store.describe(this.table(source));
    if (!this.#shards.has(streamArn)) {
      const [shard] = await listShards(this.runtime, this.streams, streamArn);
      this.#shards.set(streamArn, readShard(this.runtime, this.streams, shard, "oldest"));
    }
    return (await this.#shards.get(streamArn).next()).value;
  }

  deliver(Records, runtime = this.runtime, invocation = A_MINUTE_LEFT) {
    return streamHandler(runtime)(JSON.parse(JSON.stringify({ Records })), invocation);
  }

  /** Delivers all that the streams hold. */
  async drain(runtime = this.runtime) {
    for (const { name } of this.stack.config.sources) {
      for (let records = await this.takeRecords(name); records.length > 0; records = await this.takeRecords(name)) {
        for (const batch of chunks(records, 100)) {
          const { batchItemFailures } = await this.deliver(batch, runtime);
          if (batchItemFailures.length > 0) throw new Error(`A batch failed: ${JSON.stringify(this.logs.at(-1))}`);
        }
      }
    }
    if (this.stack.config.indexes.some(({ joins }) => joins)) await this.fanOut(runtime);
  }

  /** Does the work of the job that serves large fan-outs. */
  fanOut(runtime = this.runtime, pace = {}) {
    return runFanOuts(runtime, { pacer: new Pacer(runtime, UNLIMITED), ...pace });
  }

  /** `query` is a raw query string, or anything that URLSearchParams takes. */
  async get(rawPath, query = "", options = {}) {
    const { runtime = this.runtime, routeKey = "GET /indexes/{index}/{action}", claims } = options;
    const { handler = this.handler ?? queryHandler(runtime, this.stack) } = options;
    const rawQueryString = typeof query === "string" ? query : new URLSearchParams(query).toString();
    const requestContext = { http: { method: "GET" }, authorizer: claims && { jwt: { claims } } };
    const event = { routeKey, rawPath, rawQueryString, requestContext };
    const { statusCode, body } = await handler(event);
    return { status: statusCode, text: body, body: JSON.parse(body) };
  }

  /** Every page of a search or count. */
  async pages(index, action, query = "", limit = () => "") {
    const pages = [];
    do {
      const parameters = new URLSearchParams(query);
      if (action === "search") parameters.append("limit", limit());
      parameters.append("cursor", pages.at(-1)?.cursor ?? "");
      const { status, body, text } = await this.get(`/indexes/${index}/${action}`, parameters);
      if (status !== 200) throw new Error(`${status} ${text}`);
      pages.push(body);
    } while (pages.at(-1).cursor !== null);
    return pages;
  }

  async search(index, query = "") {
    return (await this.pages(index, "search", query)).flatMap((page) => page.items);
  }

  /** One attribute of each hit; sorted here if the query asks for no order. */
  async find(index, query, attribute) {
    const values = (await this.search(index, query)).map((item) => item[attribute]);
    return new URLSearchParams(query).has("sort") ? values : values.sort();
  }

  async count(index, query = "") {
    return (await this.pages(index, "count", query)).reduce((sum, page) => sum + page.count, 0);
  }

  async indexRows() {
    const rows = [];
    for (const table of indexTableNames(this.stack)) {
      for await (const page of scanAll(this.runtime, { table, consistent: true })) rows.push(...page);
    }
    return rows;
  }

  /** Gives the findings. The stream counts as caught up, unless `catchUp` says otherwise. */
  async verify({ runtime = this.runtime, ...options } = {}) {
    const findings = [];
    const names = this.stack.config.indexes.map(({ name }) => name);
    const report = (finding) => findings.push(finding);
    const { unbuilt } = await verify(runtime, names, {
      repair: false,
      pacer: new Pacer(runtime, UNLIMITED),
      catchUp: async () => {},
      report,
      ...options,
    });
    if (unbuilt.length > 0) throw new Error(`Not built: ${unbuilt}`);
    return findings;
  }
}
