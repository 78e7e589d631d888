import type { Config } from "../../core/definition/config.ts";
import { SakuinError } from "../../core/errors.ts";
import { IAM_PATHS, indexesFor, SIGNED_IN_PREFIX } from "../api/routes.ts";
import { stackName } from "../lambda/contract.ts";
import { corsOf } from "../lambda/cors.ts";
import { API_URL, api, IAM_THROTTLE, OPEN_THROTTLE, route, throttled } from "../template/api.ts";
import { logicalId, type Resource, type Resources } from "../template/cloudformation.ts";
import type { Deployment } from "../template/deployment.ts";
import { API, API_POLICY, API_STAGE } from "../template/ids.ts";
import { callerPolicies } from "../template/roles.ts";
import type { Template } from "../template/template.ts";
import type { DeclaredFunction, Serverless } from "./framework.ts";

// A service has one HTTP API, and Sakuin's routes are always on it, so that adding a route never moves them. CORS and the
// default rate are settings of a whole API, so Sakuin sets them only while it has that API to itself.

type Service = Serverless["service"];

/** With `external`, the application's routes are on an API of another stack, and the framework makes none. */
export type ApiUse = "alone" | "shared" | "external";

const ROUTE = "AWS::ApiGatewayV2::Route";
const SECOND_API_PREFIX = "Sakuin";

/** Call this and `routeEvents` before Sakuin's events are added. */
export function apiUseOf(service: Service, config: Config): ApiUse {
  if (service.provider.httpApi?.id) return "external";
  const hasRoutes = hasRouteEvents(service) || handwrittenRoutes(service).length > 0;
  return hasRoutes || (hasCors(service) && corsOf(config)) ? "shared" : "alone";
}

/**
 * Events that have the framework make the API, with the provider's tags and logs. Beside events of the application's
 * there is no need, and they would add GET to the methods that its CORS allows.
 */
export function routeEvents(service: Service): DeclaredFunction["events"] {
  if (service.provider.httpApi?.id || hasRouteEvents(service)) return [];
  return IAM_PATHS.map((path) => ({ httpApi: { method: "GET", path, authorizer: { type: "aws_iam" } } }));
}

/** What takes the place of the framework's or the template's resources, or comes beside them. */
export function completeApi(service: Service, deployment: Deployment, use: ApiUse): Template {
  if (use === "external") return { Resources: {}, Outputs: {} };
  const compiled = service.provider.compiledCloudFormationTemplate.Resources;
  const [gateway, stage] = [compiled[API], compiled[API_STAGE]] as [Resource, Resource];
  const cors = corsOf(deployment.stack.config);
  const Properties = { ...gateway.Properties, ...(cors && { CorsConfiguration: cors }) };
  const dedicated = { [API]: { ...gateway, Properties }, [API_STAGE]: throttled(stage) };
  if (use === "alone") return { Resources: dedicated, Outputs: {} };

  const preflights = cors && !hasCors(service) ? preflightRoutes(deployment) : {};
  const routes = routesIn({ ...api(deployment), ...preflights });
  checkRoutes([...Object.values(routesIn(compiled)), ...handwrittenRoutes(service)], routes);
  const second = cors && hasCors(service) ? secondApi(deployment, { ...api(deployment), ...dedicated }) : undefined;
  return {
    Resources: { ...preflights, [API_STAGE]: throttledByRoute(service, stage, routes), ...second?.Resources },
    Outputs: { ...second?.Outputs },
  };
}

function hasRouteEvents({ functions }: Service): boolean {
  return Object.values(functions).some(({ events }) => events.some(({ httpApi }) => httpApi));
}

function handwrittenRoutes({ resources }: Service): Resource[] {
  return Object.values(resources?.Resources ?? {}).filter(
    (each): each is Resource => each?.Type === ROUTE && JSON.stringify(each.Properties?.ApiId)?.includes(API) === true,
  );
}

function hasCors({ provider, resources }: Service): boolean {
  const changes = [resources?.Resources?.[API], resources?.extensions?.[API]];
  return Boolean(provider.httpApi?.cors) || changes.some((each) => each?.Properties?.CorsConfiguration);
}

function routesIn(resources: Resources): Resources {
  return Object.fromEntries(Object.entries(resources).filter(([, { Type }]) => Type === ROUTE));
}

/** The query function answers these. */
function preflightRoutes({ stack }: Deployment): Resources {
  const signedIn = indexesFor(stack.config, "signedIn").length > 0;
  const paths = [...IAM_PATHS, ...(signedIn ? [`${SIGNED_IN_PREFIX}/indexes/{index}/{action}`] : [])];
  return Object.fromEntries(
    paths.map((path) => [logicalId("PreflightRoute", path), route(path, { AuthorizationType: "NONE" }, "OPTIONS")]),
  );
}

/** Refuses a route of the application's whose requests one of Sakuin's would take. */
function checkRoutes(all: readonly Resource[], ours: Resources): void {
  const shapeOf = ({ Properties }: Resource): string => `${Properties.RouteKey}`.replace(/\{\w+\}/g, "{}");
  const targetOf = ({ Properties }: Resource): string => JSON.stringify(Properties.Target);
  for (const mine of Object.values(ours)) {
    const shapes = [shapeOf(mine), shapeOf(mine).replace(/^\w+/, "ANY")];
    const rival = all.find((each) => targetOf(each) !== targetOf(mine) && shapes.includes(shapeOf(each)));
    if (!rival) continue;
    const message = `serverless.yml: the route ${rival.Properties.RouteKey} overlaps Sakuin's ${mine.Properties.RouteKey}.`;
    throw new SakuinError(
      "config.invalid",
      `${message} Give it another path, or deploy Sakuin as a service of its own.`,
    );
  }
}

/** Limits each of Sakuin's routes by name. A stage can name a route only once that exists. */
function throttledByRoute({ resources }: Service, stage: Resource, routes: Resources): Resource {
  const defaults = stage.Properties.DefaultRouteSettings as object;
  const RouteSettings = Object.fromEntries(
    Object.values(routes).map(({ Properties: { RouteKey, AuthorizationType } }) => [
      RouteKey,
      { ...defaults, ...(AuthorizationType === "AWS_IAM" ? IAM_THROTTLE : OPEN_THROTTLE) },
    ]),
  );
  // The application's own RouteSettings would replace these, and leave the open routes with no limit.
  const extension = resources?.extensions?.[API_STAGE]?.Properties;
  if (extension?.RouteSettings) {
    Object.assign(extension, { RouteSettings: { ...RouteSettings, ...extension.RouteSettings } });
  }
  return {
    ...stage,
    DependsOn: [stage.DependsOn ?? [], Object.keys(routes)].flat(),
    Properties: { ...stage.Properties, RouteSettings },
  };
}

/**
 * API Gateway puts the application's CORS on every route of its API, so that of sakuin.yml needs another: the `original`
 * that Sakuin would have alone, under other logical ids.
 */
function secondApi(deployment: Deployment, original: Resources): Template {
  const idOf = (id: string): string => (Object.hasOwn(original, id) ? SECOND_API_PREFIX + id : id);
  const renamed = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value), (key, each) => {
      if (key === "DependsOn") return each.map(idOf);
      return key === "Ref" ? idOf(each) : each;
    });
  const copies = Object.entries(original).map(([id, resource]) => [idOf(id), renamed(resource)]);
  const Resources: Resources = Object.fromEntries(copies);
  Object.assign(Resources[idOf(API)]?.Properties ?? {}, {
    Name: `${stackName(deployment.stack)}-sakuin`,
  });

  const policy = callerPolicies(deployment)[API_POLICY] as Resource;
  const { Statement } = policy.Properties.PolicyDocument as { Statement: object[] };
  Statement.push(...renamed(Statement));
  return {
    Resources: { ...Resources, [API_POLICY]: policy },
    Outputs: { SakuinApiUrl: { Description: "URL of the API with the CORS of sakuin.yml", Value: renamed(API_URL) } },
  };
}
