import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DynamoDBClient, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { startLocal } from "../../src/local/index.ts";
import { scratchFolder, startSakuin } from "../support/cli.ts";
import { database } from "../support/database.ts";
import { PRODUCTS, typed } from "../support/test-stack.ts";

/** Awaits a condition. The limit only ends a hang. */
export function eventually(check) {
  return vi.waitFor(check, { timeout: 300_000, interval: 100 });
}

/** A configuration whose tables no other test has. */
export function ownConfig(yaml = PRODUCTS) {
  return { ...parse(yaml), service: `t${randomBytes(5).toString("hex")}` };
}

export function configFile(config) {
  const file = join(scratchFolder(), "sakuin.yml");
  writeFileSync(file, stringify(config));
  return file;
}

/** The local stack in this process, on the shared emulator unless told otherwise, until the current test ends. */
export async function localStack(config = ownConfig(), options = {}) {
  const logs = [];
  const record = (message, details) => logs.push(`${message} ${JSON.stringify(details)}`);
  const log = { info: record, warn: record };
  const local = await startLocal({ config, endpoint: database.endpoint, log, ...options });
  onTestFinished(local.stop);
  const client = new DynamoDBClient(local.clientConfig);
  const put = (source, item) =>
    client.send(new PutItemCommand({ TableName: local.tableName(source), Item: typed(item) }));
  return { ...local, client, logs, put };
}

/** Starts the built `sakuin local --json` on free ports. `ready` gives its one line. */
export function spawnLocal(args, options = {}) {
  const started = startSakuin(["local", "--json", "--port", "0", "--db-port", "0", ...args], options);
  onTestFinished(async () => {
    started.child.kill("SIGKILL");
    await started.result;
  });
  const ended = started.result.then(({ stderr }) => Promise.reject(new Error(`It ended: ${stderr}`)));
  const ready = Promise.race([once(started.child.stdout, "data").then(([line]) => JSON.parse(line)), ended]);
  ready.catch(() => {});
  return { ...started, ready };
}

export async function getJson(url) {
  const response = await fetch(url);
  return { status: response.status, ...(await response.json()) };
}

/** The sorted ids of the products that a query finds. */
export async function productIds(api, query = "") {
  const { items } = await getJson(`${api}/indexes/products/search?limit=1000&${query}`);
  return items?.map(({ product_id }) => product_id).sort();
}

/** Unlike fetch, sends any header and path as given. */
export async function rawRequest(url, { body, ...options }) {
  const [response] = await once(request(url, { ...options, agent: false }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}
