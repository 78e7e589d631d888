import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { PACKAGERS, projectWithoutCode, REPOSITORY, serverless, userProject } from "./project.ts";
import { expectSound } from "./soundness.ts";
import { defaultsOf, MEMBERS, ofType, resolve, routesOf, SHOP } from "./templates.ts";

/** Of each resource that release 0.1 made for SHOP, its names and the properties that cannot change in place. */
const RELEASED = readFileSync(join(import.meta.dirname, "released/resources.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const RELEASED_OUTPUTS = [
  "HttpApiId",
  "HttpApiUrl",
  "ReadPolicyArn",
  "ApiPolicyArn",
  "AlarmTopicArn",
  "DeadLetterQueueArn",
];
const OPTIONAL_NAMES = ["QueueName", "RoleName", "ManagedPolicyName", "TopicName", "Name", "Path"];

test("the shipped configuration packages offline, with IAM on every route", async () => {
  const result = await PACKAGERS.serverless(REPOSITORY);
  await expectSound(result, { language: true });
  expect(Object.values(routesOf(result.template))).toEqual(["AWS_IAM", "AWS_IAM", "AWS_IAM"]);
  expect(result.template.Resources.HttpApi.Properties.CorsConfiguration).toBeUndefined();
  expect(Object.keys(result.zips)).not.toContain("verify.zip");
});

test("a project of release 0.1 updates in place, and Serverless and sakuin package make one stack of it", async () => {
  const folder = userProject(MEMBERS);
  cpSync(join(import.meta.dirname, "released/serverless.yml"), join(folder, "serverless.yml"));
  // The one step that the changelog asks for.
  const file = join(folder, "serverless.yml");
  writeFileSync(file, readFileSync(file, "utf8").replace("timeout: 29", "timeout: 10"));
  const packages = [await PACKAGERS.serverless(folder), await PACKAGERS.standalone(folder)];
  for (const each of packages) await expectSound(each);
  const [framework, standalone] = packages.map(({ template }) => resolve(template.Resources, defaultsOf(template)));

  for (const { id, ...released } of RELEASED) {
    expect(framework[id], id).toMatchObject(resolve(released));
    const namesOf = ({ Properties }) => OPTIONAL_NAMES.filter((name) => name in Properties);
    expect(namesOf(framework[id]), id).toEqual(namesOf(released));
  }
  for (const name of RELEASED_OUTPUTS) {
    expect(packages[0].template.Outputs[name].Export.Name).toBe(`sls-shop-prod-${name}`);
  }

  // They differ in where the code is, and in that table names are parameters of one.
  const comparable = ({
    DependsOn,
    Properties: { Code, Environment, Tables, DestinationConfig, ...Properties },
    ...rest
  }) => {
    const { SAKUIN_TABLES, ...variables } = Environment?.Variables ?? {};
    const { Stack, Release, ...others } = Properties;
    return { ...rest, ...others, variables, onFailure: DestinationConfig?.OnFailure };
  };
  const { ServerlessDeploymentBucket, ServerlessDeploymentBucketPolicy, ...common } = framework;
  expect(Object.keys(standalone).sort()).toEqual(Object.keys(common).sort());
  for (const id of Object.keys(common)) expect(comparable(standalone[id]), id).toEqual(comparable(common[id]));
});

test("sakuin package leaves to parameters what sakuin.yml does not say of the stage", async () => {
  const orders = { partitionKey: "id", existing: {} };
  const sources = { ...MEMBERS.sources, orders, user_groups: orders, "user-groups": orders, unindexed: orders };
  const result = await PACKAGERS.standalone(userProject({ ...MEMBERS, auth: {}, sources }));
  await expectSound(result);
  const required = Object.entries(result.template.Parameters).filter(([, { Default }]) => Default === undefined);
  expect(required.map(([name]) => name)).toEqual([
    "BundleBucket",
    "OrdersTableName",
    "UserGroupsTableName",
    expect.stringMatching(/^TableNameUserGroups/),
    "AuthIssuer",
    "AuthAudience",
  ]);
});

test("a function of the user's own is bundled alone, unless serverless.yml says how to package it", async () => {
  const folder = projectWithoutCode(SHOP);
  const files = {
    "app/greet.js": 'const { word } = require("./word.js"); exports.run = async () => word + typeof __dirname;',
    "app/word.js": 'exports.word = "hello ";',
    "app/report.py": "def run(event, context): pass",
    ".env": "SECRET=hunter2",
  };
  mkdirSync(join(folder, "app"));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const functions = {
    greet: { handler: "app/greet.run" },
    report: { handler: "app/report.run", runtime: "python3.13" },
    plain: { handler: "app/greet.run", package: { individually: true, patterns: ["!**", "app/*.js"] } },
  };
  const lines = Object.entries(functions).map(([name, each]) => `  ${name}: ${JSON.stringify(each)}\n`);
  appendFileSync(join(folder, "serverless.yml"), lines.join(""));
  // The framework would follow this link through all of the repository before it applies any pattern.
  linkBuildOnly(folder);

  const { zips } = await PACKAGERS.serverless(folder);
  expect(zips["shop.zip"]).toBeUndefined();
  expect(Object.keys(zips["greet.zip"])).toEqual(["app/greet.mjs"]);
  expect(Object.keys(zips["report.zip"])).toEqual(["app/greet.js", "app/report.py", "app/word.js"]);
  expect(Object.keys(zips["plain.zip"])).toEqual(["app/greet.js", "app/word.js"]);
  const bundle = join(scratchFolder(), "greet.mjs");
  writeFileSync(bundle, zips["greet.zip"]["app/greet.mjs"]);
  expect(await (await import(pathToFileURL(bundle).href)).run()).toBe("hello string");
});

function linkBuildOnly(folder) {
  const linked = join(folder, "node_modules/sakuin");
  rmSync(linked);
  mkdirSync(linked);
  for (const name of ["package.json", "dist"]) symlinkSync(join(REPOSITORY, name), join(linked, name));
}

test("a deploy uploads every bundle and hands over the template, with the changes that serverless.yml makes", async () => {
  const folder = projectWithoutCode(SHOP);
  const settings = { ThrottlingRateLimit: 200, ThrottlingBurstLimit: 400 };
  const resources = { extensions: { HttpApiStage: { Properties: { DefaultRouteSettings: settings } } } };
  appendFileSync(join(folder, "serverless.yml"), `resources: ${JSON.stringify(resources)}\n`);

  // Just enough of a stack that exists, and of its bucket, to get as far as the change set.
  const results = {
    GetCallerIdentity: "<Account>000000000000</Account><Arn>arn:aws:iam::000000000000:root</Arn>",
    DescribeStacks: "<Stacks><member><StackStatus>UPDATE_COMPLETE</StackStatus></member></Stacks>",
    DescribeStackResource: "<StackResourceDetail><PhysicalResourceId>bucket</PhysicalResourceId></StackResourceDetail>",
  };
  const refusal = "Unable to find Route by key GET /me/indexes/gone/count within the provided RouteSettings";
  const uploads = new Map();
  let changeSet = new URLSearchParams();
  const { output } = await serverless(folder, ["deploy", "--stage", "prod"], async (request, response) => {
    const body = await text(request);
    const action = request.method === "POST" && new URLSearchParams(body).get("Action");
    if (request.method === "PUT") uploads.set(decodeURIComponent(request.url.split("?")[0]), body);
    if (!action) return response.end();
    if (action === "CreateChangeSet") {
      changeSet = new URLSearchParams(body);
      return response
        .writeHead(400)
        .end(`<ErrorResponse><Error><Code>End</Code><Message>${refusal}</Message></Error></ErrorResponse>`);
    }
    response.end(`<${action}Response><${action}Result>${results[action] ?? ""}</${action}Result></${action}Response>`);
  });

  // The refusal that a removed index can cause on a shared API comes with its remedy, for each of the index's routes.
  expect(output).toContain(refusal);
  expect([...output.matchAll(/delete-route-settings .* --route-key '(.*)'/g)].map(([, key]) => key)).toEqual(
    ["search", "count", "item", "suggest"].map((action) => `GET /me/indexes/gone/${action}`),
  );
  const template = JSON.parse([...uploads].find(([path]) => path.endsWith("template.json"))[1]);
  const keys = ofType(template, "AWS::Lambda::Function").map(({ Code }) => `/bucket/${Code.S3Key}`);
  expect([...uploads.keys()].filter((path) => path.endsWith(".zip")).sort()).toEqual(keys.sort());
  expect(template.Resources.HttpApiStage.Properties.DefaultRouteSettings).toEqual(settings);
  // So the deploy looks at the streams again, though the template is the same as before.
  expect(template.Resources.Targets.Properties.Revision.Ref).toBe(changeSet.get("Parameters.member.1.ParameterKey"));
  expect(Date.parse(changeSet.get("Parameters.member.1.ParameterValue"))).toBeGreaterThan(0);
});

test.each([
  ["deploy --stage local", SHOP, 'Stage "local" belongs to "sakuin local"'],
  ["deploy --stage qa", SHOP, 'Add "qa: <table name>"'],
  ["deploy --stage prod", { ...SHOP, verfy: "rate(1 day)" }, "sakuin.yml: verfy: unknown key"],
  ["deploy function --function query --stage prod", SHOP, 'Run "serverless deploy"'],
])("serverless %s is refused, with the reason", async (command, document, message) => {
  const { status, output, requests } = await serverless(userProject(document), command.split(" "));
  expect(output).toContain(message);
  expect(output).not.toContain("    at ");
  expect({ status, requests }).toEqual({ status: 1, requests: 0 });
});
