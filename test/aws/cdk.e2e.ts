import { App, CustomResource, NestedStack, Stack, Tags } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { UserPool } from "aws-cdk-lib/aws-cognito";
import { AttributeType, StreamViewType, Table, TableV2 } from "aws-cdk-lib/aws-dynamodb";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { expect, test } from "vitest";
import { Sakuin } from "../../src/aws/cdk/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { ofType, resolve, statementsOf } from "./templates.ts";

const partitionKey = { name: "id", type: AttributeType.STRING };
const stream = StreamViewType.NEW_AND_OLD_IMAGES;
const indexOn = (source, options = {}) => ({ source, fields: { name: "text" }, ...options });
const configOf = (...names) => ({
  sources: Object.fromEntries(names.map((name) => [name, { partitionKey: "id" }])),
  indexes: Object.fromEntries(names.map((name) => [name, indexOn(name)])),
});
const newApp = () => new App({ outdir: scratchFolder() });
const templateOf = (stack) => Template.fromStack(stack).toJSON();

test("takes tables of every kind from another stack, and grants to that stack's roles without a cycle", () => {
  const app = newApp();
  const [data, stack] = [new Stack(app, "Data"), new Stack(app, "Search")];
  const shared = new TableV2(data, "Shared", { partitionKey, dynamoStream: stream });
  const tables = { a: shared, b: shared, named: Table.fromTableName(stack, "Named", "legacy") };
  const pool = new UserPool(data, "Users");
  const auth = { issuer: pool.userPoolProviderUrl, audience: pool.addClient("Web").userPoolClientId };
  const config = { ...configOf("a", "b", "named", "owned"), auth: {} };
  config.indexes.mine = indexOn("a", { signedIn: true });
  const search = new Sakuin(stack, "Search", {
    config,
    stage: "prod",
    tables,
    auth,
    functions: { build: { timeout: 600 } },
  });

  const role = (scope, id) => new Role(scope, id, { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  search.grantRefresh(role(data, "Writer")).assertSuccess();
  search.grantApi(role(stack, "Caller"));
  search.alarmTopic.addSubscription(new EmailSubscription("ops@example.com"));
  search.resource("HttpApiStage").addPropertyOverride("DefaultRouteSettings.ThrottlingRateLimit", 200);
  Tags.of(app).add("team", "shop");

  const template = templateOf(stack);
  const streams = ofType(template, "AWS::Lambda::EventSourceMapping").filter((each) => each.StartingPosition);
  const lookups = ofType(template, "Custom::FindStream");
  expect(streams.map(({ EventSourceArn }) => EventSourceArn)).toEqual([
    ...lookups.map(({ id }) => ({ Ref: id })),
    { "Fn::GetAtt": [expect.any(String), "StreamArn"] },
  ]);
  const imported = { "Fn::ImportValue": expect.any(String) };
  expect(lookups.map(({ Table, DeclaredStream }) => [Table, DeclaredStream])).toEqual([
    [{ "Fn::Join": ["", [imported]] }, "NEW_AND_OLD_IMAGES"],
    ["legacy", undefined],
  ]);
  const names = ofType(template, "AWS::DynamoDB::Table").map(({ TableName }) => TableName);
  expect(names).toEqual(["sakuin-prod-owned", "sakuin-prod-search-index", "sakuin-prod.catalog"]);
  expect(ofType(template, "AWS::DynamoDB::Table")[0].DeletionPolicy).toBe("RetainExceptOnCreate");
  expect(ofType(template, "AWS::ApiGatewayV2::Authorizer")[0].JwtConfiguration).toEqual({
    Issuer: { "Fn::ImportValue": expect.any(String) },
    Audience: [{ "Fn::ImportValue": expect.any(String) }],
  });
  expect(ofType(template, "AWS::SQS::Queue").find(({ id }) => id.includes("Work")).VisibilityTimeout).toBeGreaterThan(
    600,
  );
  expect(ofType(template, "AWS::SNS::Subscription")[0].TopicArn.Ref).toBe(ofType(template, "AWS::SNS::Topic")[0].id);
  expect(ofType(template, "AWS::ApiGatewayV2::Stage")[0].DefaultRouteSettings.ThrottlingRateLimit).toBe(200);
  expect(ofType(template, "AWS::Lambda::Function")[0].Tags).toEqual([{ Key: "team", Value: "shop" }]);
  expect(JSON.stringify(template)).not.toContain("${Token");

  const dataTemplate = templateOf(data);
  expect(JSON.stringify(dataTemplate.Outputs)).not.toContain("StreamArn");
  const [policy] = ofType(dataTemplate, "AWS::IAM::Policy");
  const [{ id }] = ofType(dataTemplate, "AWS::DynamoDB::GlobalTable");
  expect(resolve(statementsOf(policy)).flatMap(({ Resource }) => Resource)).toContain(
    `arn:AWS::Partition:dynamodb:AWS::Region:AWS::AccountId:table/${id}`,
  );
});

test("fits the shape of an Amplify backend: nested stacks, and a table imported by its ARN", () => {
  const root = new Stack(newApp(), "Backend");
  const [data, nested] = [new NestedStack(root, "data"), new NestedStack(root, "search")];
  const managed = new CustomResource(data, "TodoTable", {
    serviceToken: "arn:aws:lambda:us-east-1:000000000000:function:f",
  });
  const attributes = {
    tableArn: managed.getAttString("TableArn"),
    tableStreamArn: managed.getAttString("TableStreamArn"),
  };
  const tables = { todos: Table.fromTableAttributes(data, "Todo", attributes) };
  new Sakuin(nested, "Search", { config: configOf("todos"), stage: "main", tables });

  const template = templateOf(nested);
  const [{ EventSourceArn }] = ofType(template, "AWS::Lambda::EventSourceMapping").filter(
    (each) => each.StartingPosition,
  );
  // Amplify's attribute can name a stream that has been replaced, so it only prompts a lookup.
  const [lookup] = ofType(template, "Custom::FindStream");
  expect(EventSourceArn).toEqual({ Ref: lookup.id });
  expect(Object.keys(template.Parameters)).toContain(lookup.DeclaredStream.Ref);
  expect(JSON.stringify(ofType(template, "Custom::SetTargets")[0].Tables)).toMatch(/Fn::Select.*TableArn/);
});

test.for([
  ["a table without a stream", (stack) => ({ a: new Table(stack, "T", { partitionKey }) }), /Shop\/T has no stream/],
  ["a TableV2 without one", (stack) => ({ a: new TableV2(stack, "T", { partitionKey }) }), /dynamoStream/],
  [
    "another key",
    (stack) => ({ a: new Table(stack, "T", { partitionKey, sortKey: { name: "at", type: "N" }, stream }) }),
    /has the key id \(S\) \+ at \(N\), but sources\.a declares id \(S\)/,
  ],
  ["an unknown source", (stack) => ({ b: new Table(stack, "T", { partitionKey, stream }) }), /no source "b".*are: a/],
  ["no table", () => ({ a: undefined }), /tables\.a must be a DynamoDB table/],
])("%s is refused at synthesis", ([, tablesIn, message]) => {
  const stack = new Stack(newApp(), "Shop");
  const tables = tablesIn(stack);
  expect(() => new Sakuin(stack, "Search", { config: configOf("a"), stage: "prod", tables })).toThrow(message);
});

test("a stage that only the deploy knows is refused", () => {
  const stack = new Stack(newApp(), "Shop");
  expect(() => new Sakuin(stack, "Search", { config: configOf("a"), stage: stack.region })).toThrow("known before");
});
