import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { expect, test, vi } from "vitest";
import { createClient } from "../../src/client/client.ts";
import { parseConfig } from "../../src/core/config/load.ts";
import { leaseTarget } from "../../src/core/maintain/build/targets.ts";
import { dynamoStore } from "../../src/core/store/dynamo-store.ts";
import { createRuntime } from "../../src/core/store/runtime.ts";
import { tableProperties } from "../../src/core/store/tables.ts";
import { requestWrite } from "../../src/core/write/commit.ts";
import { recordKey } from "../../src/core/write/merge/records.ts";
import { Cloud } from "../aws/cloud.ts";
import { PACKAGERS, REPOSITORY, userProject } from "../aws/project.ts";
import { sakuin } from "../support/cli.ts";
import { typed } from "../support/test-stack.ts";

const POLICY = JSON.parse(/```json\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs/runbook.md"), "utf8"))[1]);

const matching = (status, ...patterns) => [status, ...patterns.map((each) => expect.stringMatching(each))];

/** Runs commands in a project, under the policy that the manual lists. */
function doctorOf(cloud, cwd) {
  cloud.callers.Doctor = [{ ...POLICY, Resource: [POLICY.Resource] }];
  const env = {
    AWS_ENDPOINT_URL: cloud.gateway.url,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "Doctor",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const run = (...args) => sakuin([...args, "--stage", "prod"], { cwd, env });
  /** The exit status, then each finding that is not ok. */
  const faults = async () => {
    const { status, stdout, stderr } = await run("doctor", "--json");
    expect(stderr).toBe("");
    const found = JSON.parse(stdout).findings.filter((finding) => finding.status !== "ok");
    return [status, ...found.map(({ status, check, message, fix }) => `${status} ${check}: ${message} ${fix}`)];
  };
  return { run, faults };
}

test("doctor finds each fault of a deployed stack and gives its fix, with the policy that the manual lists", async () => {
  const service = `t${randomBytes(5).toString("hex")}`;
  const TableName = `${service}.notes`;
  const cwd = userProject({
    service,
    sources: { notes: { partitionKey: "id", existing: {} } },
    indexes: {
      notes: {
        source: "notes",
        require: ["tenant"],
        visibleTo: "owner",
        fields: { tenant: "keyword", owner: "keyword", title: "text" },
      },
    },
  });
  const cloud = await Cloud.start();
  const { dynamodb, controlPlane } = cloud;
  const { run, faults } = doctorOf(cloud, cwd);

  expect(await run("doctor")).toMatchObject({ status: 1, stderr: expect.stringContaining("Is stage prod deployed") });

  const StreamSpecification = { StreamEnabled: true, StreamViewType: "NEW_AND_OLD_IMAGES" };
  await dynamodb.createTable({
    TableName,
    BillingMode: "PAY_PER_REQUEST",
    KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
    StreamSpecification,
  });
  await dynamodb.putItem({ TableName, Item: typed({ id: "n1", tenant: "a", owner: "u", title: "plan" }) });
  const packaged = await PACKAGERS.standalone(cwd);
  await cloud.deploy(packaged, { NotesTableName: TableName });
  controlPlane.subscriptions = ["PendingConfirmation"];
  controlPlane.metrics = {};
  expect(await faults()).toEqual(
    matching(
      1,
      /^warning indexes: .*being built/,
      /^warning watch/,
      /^problem alarms: Nobody.*Confirm/,
      /^warning searches: .*503/,
    ),
  );

  await cloud.work("Build");
  controlPlane.subscriptions = ["arn:aws:sns:::topic:1"];
  controlPlane.metrics = { Invocations: 1, IteratorAge: 900 };
  expect(await run("doctor")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /no merge is waiting.*1 second behind.*A search of notes works.*Japanese q works.*0 problems and 0 warnings/s,
    ),
  });
  // A function whose Node.js has small ICU fails only when it has to split words.
  const invoke = vi.spyOn(cloud, "invoke").mockImplementation(async (_, { rawQueryString }) => {
    const japanese = /\p{Script=Han}{2}/u.test(decodeURIComponent(rawQueryString));
    return japanese ? { statusCode: 500, body: '{"error":{"message":"small ICU"}}' } : { statusCode: 200, body: "{}" };
  });
  expect(await faults()).toEqual(matching(1, /^problem searches: .*Japanese q gave 500: small ICU/));
  invoke.mockRestore();
  // The other commands, too, find a table that sakuin.yml does not name.
  const { items } = JSON.parse((await run("search", "notes", "tenant.eq=a", "owner.eq=u", "--json")).stdout);
  expect(items.map(({ id }) => id)).toEqual(["n1"]);

  // A scope has asked for a merge two hours ago.
  const indexTable = `${service}-prod-search-index`;
  const generation = (await dynamodb.scan({ TableName: indexTable })).Items[0].pk.S.slice(0, 8);
  const layout = { id: generation, definition: { shards: 1 } };
  const request = { ...recordKey(layout, { shard: "x" }), at: { N: `${Date.now() - 2 * 3_600_000}` } };
  await dynamodb.putItem({ TableName: indexTable, Item: request });
  expect(await faults()).toEqual(matching(1, /^problem merges: Merging is stuck.*1 scope has waited 2 h.*logs tail/));

  const [stream] = controlPlane.mappings;
  stream.State = "Disabled";
  controlPlane.mappings.push(...[1, 2, 3].map((n) => ({ ...stream, State: "Enabled", FunctionArn: `other${n}` })));
  controlPlane.mappings[1].LastProcessingResult = "PROBLEM: Function call failed";
  controlPlane.metrics.IteratorAge = 3_600_000;
  controlPlane.subscriptions = [];
  controlPlane.alarms[0].StateValue = "ALARM";
  controlPlane.alarms[1].ActionsEnabled = false;
  controlPlane.alarms.pop();
  for (const queue of ["FailureQueue", "DeadLetterQueue"]) await cloud.send(queue);
  await dynamodb.updateTable({ TableName, StreamSpecification: { StreamEnabled: false } });
  await dynamodb.deleteTable({ TableName: indexTable });
  expect(await faults()).toEqual(
    matching(
      1,
      /^problem merges: This could not be checked/,
      /^problem streams: .* is off.*update-table/,
      /^problem triggers: .* is disabled.*update-event-source-mapping --uuid StreamTrigger\w+ --enabled/,
      /^warning triggers: 3 functions/,
      /^problem triggers: .*-build says: PROBLEM/,
      /^problem lag: .*3,600 seconds/,
      /^warning queues: .*1 record/,
      /^problem queues: .*1 message.*start-message-move-task --source-arn arn:.*DeadLetterQueue/s,
      /^warning alarms: There is no alarm/,
      /^problem alarms: .*stream-behind is firing/,
      /^problem alarms: .* is muted/,
      /^problem alarms: Nobody.*sns subscribe/,
      /^problem searches: .*500.*logs tail/,
    ),
  );

  // The policy allowed every call, holds no action that went unused, and none that writes.
  const calls = cloud.gateway.calls.filter(({ caller }) => caller === "Doctor");
  expect(new Set(calls.map(({ action }) => action))).toEqual(new Set(POLICY.Action));
  expect(POLICY.Action.filter((action) => !/:(Batch)?(Get|List|Describe|Query)/.test(action))).toEqual([
    "lambda:InvokeFunction",
  ]);

  // A check that is denied says so, and the others go on.
  await dynamodb.updateTable({ TableName, StreamSpecification });
  controlPlane.mappings = [];
  cloud.callers.Doctor[0].Action = POLICY.Action.filter((action) => !action.startsWith("cloudwatch:"));
  expect(await faults()).toEqual(
    expect.arrayContaining(
      matching(
        1,
        /new stream.*Deploy again/,
        /trigger on .* is gone/,
        /^problem lag: .*needs cloudwatch:GetMetricData/,
        /^problem searches/,
      ),
    ),
  );

  // A new revision is all that the same template needs to follow the new stream.
  await dynamodb.createTable({ ...packaged.template.Resources[indexTableOf(packaged)].Properties });
  expect(await cloud.deploy(packaged, { NotesTableName: TableName, Revision: "1" })).toBeUndefined();
  await cloud.work("Build");
  expect((await faults()).join()).not.toMatch(/streams|triggers|searches/);
});

test("doctor and refresh find a joined table that only the deploy named, and doctor knows its trigger and fan-outs", async () => {
  const service = `t${randomBytes(5).toString("hex")}`;
  const TableName = `${service}.people`;
  const joins = { owner: { source: "people", on: { name: "{owner_name}" } } };
  const document = {
    service,
    sources: { notes: { partitionKey: "id" }, people: { partitionKey: "id", existing: {} } },
    indexes: {
      notes: { source: "notes", joins, fields: { team: { type: "keyword", from: "owner.team", many: true } } },
    },
  };
  const cwd = userProject(document);
  const cloud = await Cloud.start();
  const { dynamodb, controlPlane } = cloud;
  const StreamSpecification = { StreamEnabled: true, StreamViewType: "KEYS_ONLY" };
  await dynamodb.createTable({
    ...tableProperties({ name: TableName, key: [{ name: "id", type: "string" }] }),
    StreamSpecification,
  });
  expect(await cloud.deploy(await PACKAGERS.standalone(cwd), { PeopleTableName: TableName })).toBeUndefined();
  await dynamodb.putItem({ TableName: `${service}-prod-notes`, Item: typed({ id: "n1", owner_name: "ann" }) });
  await cloud.work("Build");
  controlPlane.subscriptions = ["arn:aws:sns:::topic:1"];
  controlPlane.metrics = { Invocations: 1 };
  const { faults } = doctorOf(cloud, cwd);
  expect(await faults()).toEqual([0]);

  const client = createClient(parseConfig(document), {
    stage: "prod",
    dynamodb: new DynamoDB(cloud.holding("Refresh")),
  });
  const setTeam = (team) => dynamodb.putItem({ TableName, Item: typed({ id: "p1", name: "ann", team }) });
  await setTeam("red");
  await client.refresh("people", { id: "p1" });
  expect(await client.item("notes", { id: "n1" })).toEqual({ id: "n1", owner: [{ team: "red" }] });
  await setTeam("blue");
  await cloud.pollStreams();
  expect(await client.item("notes", { id: "n1" })).toEqual({ id: "n1", owner: [{ team: "blue" }] });

  const runtime = createRuntime({ config: parseConfig(document), stage: "prod" }, dynamoStore(dynamodb));
  const requestAt = async (time) => {
    const lease = await leaseTarget({ ...runtime, now: () => time }, "notes");
    await runtime.store.transact(`${service}-prod-search-index`, [
      requestWrite(lease, { join: "owner", links: ["x"] }),
    ]);
  };
  await requestAt(Date.now());
  expect(await faults()).toEqual(matching(0, /^warning indexes: .*1 open fan-out for owner/));
  await requestAt(Date.now() - 3_600_000);
  controlPlane.mappings.find(({ EventSourceArn }) => EventSourceArn.includes(TableName)).State = "Disabled";
  await dynamodb.updateTable({ TableName, StreamSpecification: { StreamEnabled: false } });
  expect(await faults()).toEqual(
    matching(
      1,
      /^problem indexes: A fan-out is stuck.*logs tail/,
      /^problem streams: .*people is off/,
      /^problem triggers: .*people is disabled/,
    ),
  );
});

function indexTableOf({ template }) {
  return Object.keys(template.Resources).find((id) => id.startsWith("IndexTable"));
}

test("doctor is for a deployed stage", async () => {
  expect(await sakuin(["doctor"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--stage") });
});
