import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DynamoDBClient, ListTablesCommand, PutItemCommand } from "@aws-sdk/client-dynamodb";
import { describe, expect, onTestFinished, test } from "vitest";
import { isListening } from "../../src/local/emulator.ts";
import { listenOnLoopback } from "../../src/local/loopback.ts";
import { sakuin, scratchFolder, startSakuin } from "../support/cli.ts";
import { database } from "../support/database.ts";
import { typed } from "../support/test-stack.ts";
import {
  configFile,
  eventually,
  getJson,
  localStack,
  ownConfig,
  productIds,
  rawRequest,
  spawnLocal,
} from "./support.ts";

function clientOf(endpoint, accessKeyId = "local", region = "us-east-1") {
  return new DynamoDBClient({ endpoint, region, credentials: { accessKeyId, secretAccessKey: "x" } });
}

async function tablesAt(...args) {
  return (await clientOf(...args).send(new ListTablesCommand({}))).TableNames;
}

test("--sample on the shipped configuration answers every request that it suggests", async () => {
  const { child, output, result } = startSakuin(["local", "--sample", "--port", "0", "--db-port", "0"]);
  onTestFinished(() => child.kill("SIGKILL"));
  await eventually(() => expect(output.stdout).toContain("Try:"));

  const urls = [...output.stdout.matchAll(/curl '(.+)'/g)].map(([, url]) => url);
  const [aomori, mice, apples, recent, dormant, tasks, owned, workloads] = await Promise.all(urls.map(getJson));
  expect(Object.keys(aomori.facets.category.values)).toEqual(expect.arrayContaining(["果物", "飲料"]));
  expect([mice.corrected, mice.items[0].name]).toEqual([
    { wirless: "wireless" },
    expect.stringContaining("Wireless Mouse"),
  ]);
  expect(apples.items).toContainEqual(expect.objectContaining({ name: "リンゴ 小玉", registered_at: "2024-05-10" }));
  expect(recent.items.length).toBeGreaterThan(5);
  expect(dormant.items.map((user) => "last_login_at" in user).sort()).toEqual([false, true]);
  expect(tasks.items.length).toBeGreaterThan(2);
  expect(owned.items[0]).toMatchObject({
    owner: [{ name: expect.stringMatching(/^佐藤/) }],
    group: [{ group_name: expect.any(String) }],
  });
  expect(workloads.items[0].tasks).toHaveLength(workloads.items[0].open_tasks);
  expect(JSON.stringify([recent, dormant])).not.toContain("password");
  expect((await getJson(new URL("/indexes/products/count", urls[0]))).count).toBeGreaterThan(200);

  // curl sends the Japanese as raw bytes.
  const { origin } = new URL(urls[0]);
  const raw = await rawRequest(origin, { path: Buffer.from(urls[2].slice(origin.length)).toString("latin1") });
  expect(JSON.parse(raw.text).items).toEqual(apples.items);

  child.kill("SIGINT");
  expect(await result).toMatchObject({ status: 0, stderr: expect.not.stringContaining("none had a value") });
});

test("a field that no item has is named once the index is built", async () => {
  const config = ownConfig();
  const { put, stop } = await localStack(config);
  await put("products", { product_id: "p1", name: "mug", price: 900 });
  await stop();

  config.indexes.products.fields = { name: "text", price: { type: "number", from: "prise" } };
  const { ready, child, result } = spawnLocal(["--config", configFile(config), "--endpoint", database.endpoint]);
  await ready;
  child.kill();
  expect((await result).stderr).toContain('products: the build met 1 item, and none had a value for "price".');
});

test("--data is one database for any credentials, hidden from the emulator's port, and outlives a SIGKILL", async () => {
  const config = ownConfig();
  const data = join(scratchFolder(), "data");
  const args = ["--config", configFile(config), "--data", data];
  const first = spawnLocal(args);
  const { api, endpoint } = await first.ready;
  const emulatorPort = Number(readFileSync(join(data, "emulator-port"), "utf8"));
  const TableName = `${config.service}-local-products`;

  expect(await tablesAt(endpoint, "AKIAOTHER", "ap-northeast-1")).toContain(TableName);
  expect(await tablesAt(`http://127.0.0.1:${emulatorPort}`)).toEqual([]);
  for (const headers of [{ host: "shop.example" }, { origin: "https://shop.example" }]) {
    expect((await rawRequest(endpoint, { method: "POST", headers })).status).toBe(403);
  }

  const put = (id) =>
    clientOf(endpoint, "other").send(new PutItemCommand({ TableName, Item: typed({ product_id: id }) }));
  await put("mine");
  expect(await sakuin(["wait", args[0], args[1], "--endpoint", endpoint])).toMatchObject({ status: 0 });
  expect(await productIds(api)).toEqual(["mine"]);

  // Frozen, the runner cannot see this write before it dies.
  first.child.kill("SIGSTOP");
  const direct = clientOf(`http://127.0.0.1:${emulatorPort}`, readFileSync(join(data, "key-id"), "utf8"));
  await direct.send(new PutItemCommand({ TableName, Item: typed({ product_id: "unread" }) }));
  first.child.kill("SIGKILL");
  await eventually(async () => expect(await isListening(emulatorPort)).toBe(false));

  const second = spawnLocal([...args, "--sample"]);
  const ready = await second.ready;
  expect(await productIds(ready.api)).toEqual(["mine", "unread"]);
  const secondPort = Number(readFileSync(join(data, "emulator-port"), "utf8"));
  second.child.kill("SIGTERM");
  const { status, stdout, stderr } = await second.result;
  expect({ status, stdout }).toEqual({ status: 0, stdout: `${JSON.stringify(ready)}\n` });
  expect(stderr).toContain("already holds items");
  expect(stderr).toContain('no source "users" with the string key group_id + user_id');
  expect(await isListening(secondPort)).toBe(false);
});

describe("what cannot start says why", () => {
  const local = (args, options) => sakuin(["local", "--port", "0", "--db-port", "0", ...args], options);
  const failure = (status, message) => ({ status, stdout: "", stderr: expect.stringMatching(message) });

  test.each(["--port", "--db-port"])("%s in use", async (option) => {
    const taken = await listenOnLoopback(0, "");
    onTestFinished(taken.close);
    expect(await local([option, new URL(taken.url).port])).toEqual(failure(1, `is in use.* with ${option};`));
  });

  test("no Java", async () => {
    const env = { ...process.env, PATH: scratchFolder() };
    expect(await local([], { env })).toEqual(failure(1, "Java was not found.*--endpoint"));
  });

  test("nothing at the endpoint, for this command and for the others", async () => {
    const gone = await listenOnLoopback(0, "");
    await gone.close();
    const [runner, search] = await Promise.all([
      local(["--endpoint", gone.url]),
      sakuin(["search", "products", "--endpoint", gone.url]),
    ]);
    expect(runner).toEqual(failure(1, `DynamoDB does not answer at ${gone.url}`));
    expect(search).toEqual(failure(1, `Cannot connect to DynamoDB at ${gone.url}. Start "sakuin local"`));
  });

  test("wrong usage", async () => {
    expect(await local(["--stage", "prod"])).toEqual(failure(2, "only stage local"));
    expect(await local(["--data", scratchFolder(), "--endpoint", database.endpoint])).toEqual(failure(2, "not both"));
  });
});
