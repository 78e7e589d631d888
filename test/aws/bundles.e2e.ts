import { createHash, randomBytes } from "node:crypto";
import { DynamoDB, paginateScan } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { createClient } from "../../src/client/client.ts";
import { parseConfig } from "../../src/core/config/load.ts";
import { MERGE_LIMITS } from "../../src/core/store/merging.ts";
import { recordOfRow } from "../../src/core/write/merge/records.ts";
import { typed } from "../support/test-stack.ts";
import { Cloud } from "./cloud.ts";
import { GONE_SHARD } from "./failure-record.ts";
import { PACKAGERS, userProject } from "./project.ts";
import { ofType } from "./templates.ts";

const MINUTE = 60_000;
const SEARCHABLE = { source: "products", public: true, fields: { name: "text" } };

/** 56 KB of words that all differ. Each suffix is a term, so this one text makes a segment that counts as large. */
function longText(seed) {
  const bytes = createHash("shake256", { outputLength: 56_000 }).update(seed).digest();
  return bytes.map((byte, place) => (place % 17 === 16 ? 32 : 97 + (byte % 26))).toString();
}

/**
 * One story, so that the last check can hold each role against all that its function has done. It uses CDK, which does the
 * most to the template. The other two tools are held to one stack by package.e2e.ts, and run by the test of an install.
 */
test("the functions do all their work, each within its role", async () => {
  const service = `t${randomBytes(5).toString("hex")}`;
  const [PRODUCTS, LOGINS, INDEXES] = [`${service}.products`, `${service}-prod-logins`, `${service}-prod-search-index`];
  const [CATALOG, TEAMS] = [`${service}-prod.catalog`, `${service}-prod-teams`];
  const sources = {
    products: { partitionKey: "id" },
    logins: { partitionKey: "user", sortKey: "at" },
    teams: { partitionKey: "id" },
  };
  const documentOf = (indexes) => ({ service, verify: "rate(1 day)", sources, indexes });
  const logins = {
    source: "logins",
    latestPerPartition: true,
    joins: { team: { source: "teams", on: { id: "{team_id}" } } },
    fields: { at: "date", plan: { type: "keyword", from: "team.plan" } },
  };
  const document = documentOf({ products: SEARCHABLE, logins });
  const first = await PACKAGERS.cdk(userProject(document));
  const priced = { ...SEARCHABLE, fields: { name: "text", price: "number" } };
  const second = await PACKAGERS.cdk(userProject(documentOf({ products: priced })));
  const cloud = await Cloud.start();
  const { dynamodb } = cloud;
  const put = (TableName, item) => dynamodb.putItem({ TableName, Item: typed({ password: "hunter2", ...item }) });
  const rows = async (TableName = INDEXES) => {
    const all = [];
    for await (const { Items } of paginateScan({ client: dynamodb }, { TableName })) all.push(...Items);
    return all;
  };
  const get = (...request) => cloud.get(...request);
  const deploy = (packaged) => cloud.deploy(packaged, { unnamed: PRODUCTS });
  const find = async (query) => (await get("/indexes/products/search", query)).items.map(({ id }) => id).sort();
  const count = async (query) => (await get("/indexes/products/count", query)).count;

  expect(await deploy(first)).toBeUndefined();
  for (let n = 0; n < 200; n++) await put(PRODUCTS, { id: `p${n}`, name: `teapot ${n}`, price: n });
  await put(LOGINS, { user: "ann", at: "2024-05-01" });

  // With a second for each invocation, some of the 16 segments need more than one.
  expect((await get("/indexes/products/search")).statusCode).toBe(503);
  expect(await cloud.work("Build", 1)).toBeGreaterThan(16);
  expect(await count("name.contains=teapot")).toBe(200);
  expect((await get("/indexes", "", "GET /indexes")).indexes.map(({ state }) => state)).toEqual(["ready", "ready"]);

  // A write, its stream event, a search.
  await put(PRODUCTS, { id: "p0", name: "緑茶" });
  await put(PRODUCTS, { id: "odd", name: { secret: "hunter2" } });
  await put(LOGINS, { user: "ann", at: "2024-06-01" });
  await cloud.pollStreams();
  expect([await find("name.contains=茶"), await count("name.contains=teapot")]).toEqual([["p0"], 199]);
  expect((await get("/indexes/logins/item", "user=ann")).item).toEqual({ user: "ann", at: "2024-06-01" });
  const publicRoute = "GET /indexes/products/search";
  expect((await get("/indexes/products/search", "", publicRoute)).statusCode).toBe(200);
  expect((await get("/indexes/logins/search", "", publicRoute)).statusCode).toBe(404);
  await cloud.invoke("Verify");

  // The application's own roles. A client that was generated from sakuin.yml does not know the table's name.
  const clientWith = (use) =>
    createClient(parseConfig(document), { stage: "prod", dynamodb: new DynamoDB(cloud.holding(use)) });
  await put(PRODUCTS, { id: "p0", name: "玄米茶" });
  await put(LOGINS, { user: "ann", at: "2024-06-02" });
  await clientWith("Refresh").refresh("products", { id: "p0" });
  await clientWith("Refresh").refresh("logins", { user: "ann", at: "2024-06-02" });
  for (const client of ["Read", "Refresh"].map(clientWith)) {
    const { items } = await client.search("products", { where: { name: { contains: "玄米" } }, consistent: true });
    expect([items, await client.item("logins", { user: "ann" })]).toMatchObject([[{ id: "p0" }], { at: "2024-06-02" }]);
  }
  await cloud.pollStreams();

  // A joined row reaches a few items in the stream function, or by a refresh.
  const onPlan = async (plan) => (await get("/indexes/logins/count", `plan.eq=${plan}`)).count;
  const setPlan = (id, plan) => put(TEAMS, { id, plan });
  for (let n = 0; n <= 101; n++) await put(LOGINS, { user: `u${n}`, at: "2024-01-01", team_id: n ? "large" : "small" });
  await setPlan("small", "free");
  await cloud.pollStreams();
  expect([await onPlan("free"), await cloud.work("Build")]).toEqual([1, 0]);
  await setPlan("small", "silver");
  await clientWith("Refresh").refresh("teams", { id: "small" });
  expect([await onPlan("free"), await onPlan("silver")]).toEqual([0, 1]);

  // It reaches many in the build function. If the job is lost, the watch function counts that and makes another.
  await setPlan("large", "gold");
  await cloud.pollStreams();
  expect([await onPlan("gold"), await cloud.loseJobs()]).toEqual([0, 1]);
  cloud.now += 21 * MINUTE;
  await cloud.invoke("Watch");
  expect([await cloud.work("Build"), await onPlan("gold")]).toEqual([1, 101]);

  // With no time to sync it, a record is reported as failed.
  await put(PRODUCTS, { id: "p0", name: "番茶" });
  await expect(cloud.pollStreams(0)).rejects.toThrow("1 record(s) failed");

  // A batch that Lambda gave up on is read from the stream again.
  await put(PRODUCTS, { id: "p0", name: "紅茶" });
  await put(LOGINS, { user: "ann", at: "2024-07-01" });
  await cloud.discardStreams();
  await expect(cloud.invoke("Verify")).rejects.toThrow("Found 2 difference(s)");
  expect(await cloud.work("Heal")).toBe(2);
  expect(await find("name.contains=紅茶")).toEqual(["p0"]);
  await cloud.invoke("Verify");

  // Writers merge pending rows into segments. Large segments wait for the build function, and an alarm tells if too long.
  const rowsOfKind = async (letter) => (await rows()).filter(({ pk }) => pk.S[8] === letter);
  const segments = async () => JSON.parse((await rowsOfKind("v"))[0].segments.S);
  const large = async () => (await segments()).filter(({ weight }) => weight >= MERGE_LIMITS.smallWeight).length;
  const findLong = (id) => find(`q=${longText(id).slice(0, 16)}`);
  await put(PRODUCTS, { id: "long1", name: longText("long1") });
  await cloud.pollStreams();
  await put(PRODUCTS, { id: "long2", name: longText("long2") });
  await cloud.discardStreams();
  await cloud.work("Heal");
  expect([await large(), await rowsOfKind("p")]).toEqual([2, []]);
  cloud.now += 61 * MINUTE;
  await cloud.invoke("Watch");
  await cloud.invoke("Watch");
  expect(await cloud.work("Build")).toBe(1);
  expect([await large(), await findLong("long1"), await findLong("long2")]).toEqual([1, ["long1"], ["long2"]]);

  // The pages of the segments that were replaced are deleted once no reader can hold them.
  const pagesInUse = (await segments()).reduce((sum, { pages }) => sum + pages, 0);
  expect((await rowsOfKind("b")).length).toBeGreaterThan(pagesInUse);
  cloud.now += 6 * MINUTE;
  await cloud.invoke("Watch");
  expect(await cloud.work("Build")).toBe(1);
  const records = (await rowsOfKind("w")).map((row) => recordOfRow(row).kind);
  expect([(await rowsOfKind("b")).length, records]).toEqual([pagesInUse, ["erasure"]]);
  await cloud.invoke("Verify");

  // If the stream has lost a batch, a repair puts that right, and whatever else is wrong.
  const loseDeletion = async (id) => {
    await dynamodb.deleteItem({ TableName: PRODUCTS, Key: typed({ id }) });
    await cloud.loseRecords();
  };
  await loseDeletion("p1");
  await put(INDEXES, { pk: "of no generation", sk: Buffer.from("x"), password: undefined });
  await put(PRODUCTS, { id: "p0", name: "麦茶" });
  await cloud.discardStreams({ shardId: GONE_SHARD });
  cloud.now += 24 * 60 * MINUTE;
  await cloud.work("Heal");
  expect(await find("name.contains=麦茶")).toEqual(["p0"]);
  expect([await count("name.contains=teapot"), await cloud.work("Build")]).toEqual([198, 0]);
  await cloud.invoke("Verify");

  // What the verify and heal functions have no time for, the build function finishes.
  await loseDeletion("p9");
  await put(PRODUCTS, { id: "p0", name: "抹茶" });
  await cloud.discardStreams({ shardId: GONE_SHARD });
  cloud.now += 24 * 60 * MINUTE;
  await cloud.invoke("Verify", {}, 20);
  await cloud.work("Heal", 20);
  expect(await find("name.contains=麦茶")).toEqual(["p0"]);
  expect(await cloud.work("Build")).toBe(2);
  expect(await find("name.contains=抹茶")).toEqual(["p0"]);

  // A generation in a later release's format holds up no batch, and is repaired once its format is known.
  const setFormat = async (change) => {
    const Item = (await rows(CATALOG)).find(({ catalog }) => catalog?.S.startsWith('{"index":"logins"'));
    Item.catalog.S = Item.catalog.S.replace(/"format":(\d+)/, (_, format) => `"format":${Number(format) + change}`);
    await dynamodb.putItem({ TableName: CATALOG, Item });
  };
  await setFormat(100);
  await put(LOGINS, { user: "ann", at: "2024-08-01" });
  await cloud.pollStreams();
  await setFormat(-100);
  cloud.now += 15 * MINUTE;
  await cloud.invoke("Watch");
  await cloud.work("Build");
  expect((await get("/indexes/logins/item", "user=ann")).item.at).toBe("2024-08-01");

  // A deploy that adds a field and drops an index is rolled back, late enough for any build to have finished.
  expect(await cloud.update(second)).toBeUndefined();
  await cloud.work("Build");
  expect(await cloud.rollBack(first)).toBeUndefined();
  expect(await find("name.contains=抹茶")).toEqual(["p0"]);
  expect((await get("/indexes/logins/item", "user=ann")).item.at).toBe("2024-08-01");
  expect(await cloud.work("Build")).toBe(0);

  // The same deploy then succeeds, but its cleanup never comes. The watch function finishes it once the stack has settled.
  const policies = ["Read", "Refresh"].map((use) => cloud.holding(use).credentials.accessKeyId);
  const holders = [...ofType(first.template, "AWS::IAM::Role").map(({ id }) => id), ...policies];
  const granted = Object.fromEntries(holders.map((id) => [id, cloud.grants(id)]));
  expect(await cloud.update(second)).toBeUndefined();
  expect(await cloud.work("Build")).toBe(0);
  cloud.controlPlane.stackStatus = "UPDATE_COMPLETE";
  await cloud.invoke("Watch");
  cloud.controlPlane.stackStatus = "UPDATE_IN_PROGRESS";

  // Its jobs are lost, and the watch function makes new ones.
  await cloud.loseJobs();
  expect((await get("/indexes/products/search", "price.lt=4")).statusCode).toBe(503);
  await cloud.invoke("Watch");
  await cloud.invoke("Watch");
  expect(await cloud.work("Build")).toBe(8);
  expect(await find("price.lt=4")).toEqual(["p2", "p3"]);

  // The old generations are swept.
  const generations = async () => new Set((await rows()).map(({ pk }) => pk.S.slice(0, 8))).size;
  expect(await generations()).toBe(3);
  cloud.now += 6 * MINUTE;
  await cloud.invoke("Watch");
  await cloud.work("Build");
  expect(await generations()).toBe(1);
  await cloud.invoke("Verify");

  // A cleanup that comes late changes nothing.
  expect([await deploy(second), await cloud.work("Build")]).toEqual([undefined, 0]);

  // The watch function sees a trigger that is disabled, and one that is gone.
  cloud.controlPlane.mappings[0].State = "Disabled";
  cloud.controlPlane.mappings.pop();
  await cloud.invoke("Watch");
  await expect.poll(() => cloud.output.match(/A trigger is not running/g), { timeout: MINUTE }).toHaveLength(2);

  // What searches read is counted, once it adds up.
  for (let n = 0; n < 100 && !cloud.output.includes("SearchReadUnits"); n++) await find("price.lt=4");

  // A search that fails is counted.
  await dynamodb.deleteTable({ TableName: INDEXES });
  expect((await get("/indexes/products/search")).statusCode).toBe(500);

  // A stream that is off stops a deploy, but not its rollback.
  await dynamodb.updateTable({ TableName: PRODUCTS, StreamSpecification: { StreamEnabled: false } });
  expect(await deploy(first)).toMatch(/has no stream|turned off/);
  cloud.controlPlane.stackStatus = "UPDATE_ROLLBACK_IN_PROGRESS";
  expect(await deploy(first)).toBeUndefined();

  // The alarms read metrics that the functions really send. Logs name keys, and no values.
  const metrics = ofType(first.template, "AWS::CloudWatch::Alarm")
    .flatMap((alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? alarm)
    .filter(({ Namespace }) => !Namespace.startsWith("AWS/"));
  expect(metrics).toHaveLength(10);
  for (const { Namespace, MetricName, Dimensions } of metrics) {
    const lines = () => cloud.output.split("\n").filter((line) => line.includes(`"Name":"${MetricName}"`));
    await expect.poll(() => lines().length, { timeout: MINUTE }).toBeGreaterThan(0);
    expect(JSON.parse(lines()[0])).toMatchObject({
      _aws: { CloudWatchMetrics: [{ Namespace, Dimensions: [Dimensions.map(({ Name }) => Name)] }] },
      [Dimensions[0].Name]: Dimensions[0].Value,
    });
  }
  expect(cloud.output).toMatch(/Left out of the index.*odd/);
  expect(cloud.output).not.toMatch(/hunter2|teapot|茶|silver/);

  // Each role allowed every call, and grants none that went unused but those of queues, logs and keys, and ListStreams,
  // which Lambda demands.
  const { calls } = cloud.gateway;
  expect(calls.filter(({ allowed }) => !allowed)).toEqual([]);
  const unused = Object.entries(granted).flatMap(([role, statements]) =>
    [...new Set(statements.flatMap(({ Action }) => Action))]
      .filter((action) => /^(dynamodb|lambda|cloudformation):/.test(action))
      .filter((action) => !calls.some((call) => call.caller === role && call.action === action))
      .map((action) => `${role} ${action}`),
  );
  expect(unused).toEqual([expect.stringMatching(/StreamRole\w* dynamodb:ListStreams/)]);
});
