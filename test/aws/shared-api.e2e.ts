import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { PACKAGERS, projectWithoutCode } from "./project.ts";
import { expectValid } from "./soundness.ts";
import { MEMBERS, ofType, resolve, statementsOf } from "./templates.ts";

const CORS = { allowedOrigins: ["https://app.example"], allowCredentials: true };
const OPEN_ROUTES = ["GET /indexes/user_groups/search", "GET /me/indexes/mine/search"];

/** Packages an application that has one route, with Sakuin or without. */
async function packaged({ sakuin = true, httpApi, resources, events = [{ httpApi: "POST /orders" }] }) {
  const folder = projectWithoutCode(MEMBERS);
  const file = join(folder, "serverless.yml");
  const { plugins, functions, provider } = parse(readFileSync(file, "utf8"));
  writeFileSync(join(folder, "orders.js"), "exports.run = async () => {};");
  writeFileSync(join(folder, "orders.zip"), Buffer.from(`504b0506${"00".repeat(18)}`, "hex"));
  const orders = { handler: "orders.run", events, package: { artifact: "orders.zip" } };
  const own = { service: "shop", provider: { ...provider, httpApi }, functions: { orders }, resources };
  writeFileSync(file, stringify(sakuin ? { ...own, plugins, functions: { ...functions, orders } } : own));
  const result = await PACKAGERS.serverless(folder);
  if (sakuin) expectValid(result.file);
  return result.template;
}

function routeKeys(template, api) {
  const routes = ofType(template, "AWS::ApiGatewayV2::Route").filter(({ ApiId }) => ApiId.Ref === api);
  return routes.map(({ RouteKey }) => RouteKey);
}

/** Gives the template with Sakuin, once it is seen to leave the application's API as it is without. */
async function beside(application) {
  const [{ Resources: without }, template] = await Promise.all([
    packaged({ ...application, sakuin: false }),
    packaged(application),
  ]);
  const { HttpApiStage: stage, ...others } = without;
  for (const id of Object.keys(others).filter((each) => each.includes("HttpApi"))) {
    expect(template.Resources[id], id).toEqual(without[id]);
  }
  const { DependsOn, Properties } = template.Resources.HttpApiStage;
  const { RouteSettings, ...settings } = Properties;
  const { RouteSettings: ownSettings, ...before } = stage.Properties;
  expect([settings, RouteSettings["POST /orders"]]).toEqual([before, ownSettings?.["POST /orders"]]);

  // Sakuin's routes are at the URL where they have always been, and each has its limit.
  expect(routeKeys(template, "HttpApi")).toEqual(expect.arrayContaining(["GET /indexes", ...OPEN_ROUTES]));
  for (const key of OPEN_ROUTES) expect(RouteSettings[key].ThrottlingRateLimit).toBe(50);
  const awaited = DependsOn.map((id) => template.Resources[id].Properties.RouteKey);
  expect(awaited.sort()).toEqual(
    Object.keys(RouteSettings)
      .filter((key) => key !== "POST /orders")
      .sort(),
  );
  return template;
}

const invokable = (template) =>
  resolve(statementsOf(template.Resources.ApiPolicy)).flatMap(({ Resource }) =>
    Resource.map((arn) => arn.split(":").at(-1)),
  );

test("beside an application with CORS of its own, that of sakuin.yml goes to a second API", async () => {
  const template = await beside({ httpApi: { cors: CORS, disableDefaultEndpoint: true } });
  expect(template.Resources.SakuinHttpApi.Properties.DisableExecuteApiEndpoint).toBe(true);
  expect(template.Resources.SakuinHttpApi.Properties.CorsConfiguration.AllowOrigins).toEqual(MEMBERS.cors);
  expect(routeKeys(template, "SakuinHttpApi")).toEqual(expect.arrayContaining(OPEN_ROUTES));
  expect(resolve(template.Outputs.SakuinApiUrl.Value)).toMatch(/^https:\/\/SakuinHttpApi\./);
  const copies = Object.entries(template.Resources).filter(([id]) => id.startsWith("Sakuin"));
  expect(JSON.stringify(copies)).not.toMatch(/"(HttpApi|SignedInAuthorizer)\w*"/);
  expect(invokable(template)).toContain("SakuinHttpApi/*/GET/indexes/*");
});

test("beside an application without CORS, the query function takes the preflights of its own paths", async () => {
  const RouteSettings = { "POST /orders": { ThrottlingRateLimit: 7, ThrottlingBurstLimit: 7 } };
  const template = await beside({ resources: { extensions: { HttpApiStage: { Properties: { RouteSettings } } } } });
  expect(routeKeys(template, "HttpApi").filter((key) => key.startsWith("OPTIONS"))).toEqual([
    "OPTIONS /indexes",
    "OPTIONS /indexes/{index}/{action}",
    "OPTIONS /openapi.json",
    "OPTIONS /me/indexes/{index}/{action}",
  ]);
  expect(template.Outputs.SakuinApiUrl).toBeUndefined();
  expect(invokable(template)).toEqual(["indexes", "indexes/*", "openapi.json"].map((path) => `HttpApi/*/GET/${path}`));
});

test("a route that is written as a resource counts as the application's", async () => {
  const Orders = {
    Type: "AWS::ApiGatewayV2::Route",
    Properties: { ApiId: { Ref: "HttpApi" }, RouteKey: "POST /orders" },
  };
  const { HttpApi, HttpApiStage } = (await packaged({ events: [], resources: { Resources: { Orders } } })).Resources;
  expect(HttpApi.Properties.CorsConfiguration).toBeUndefined();
  expect(HttpApiStage.Properties.DefaultRouteSettings.ThrottlingRateLimit).toBeUndefined();
});

test("an API of another stack gets nothing of Sakuin's", async () => {
  const template = await packaged({ httpApi: { id: { "Fn::ImportValue": "Api" } } });
  expect(routeKeys(template, undefined)).toEqual(["POST /orders"]);
  expect(routeKeys(template, "HttpApi")).toEqual(expect.arrayContaining(["GET /indexes", ...OPEN_ROUTES]));
});

test.for(["GET /indexes", "ANY /indexes/{id}/{part}"])("the application's %s is not taken over", async (httpApi) => {
  await expect(packaged({ events: [{ httpApi }] })).rejects.toThrow(`the route ${httpApi} overlaps Sakuin's`);
});
