import { actionPaths, IAM_PATHS, indexesFor, SIGNED_IN_PREFIX } from "../api/routes.ts";
import { stackName } from "../lambda/contract.ts";
import { corsOf } from "../lambda/cors.ts";
import { arn, getAtt, type Intrinsic, join, logicalId, type Resource, type Resources, ref } from "./cloudformation.ts";
import type { Deployment } from "./deployment.ts";
import { invokePermission } from "./functions.ts";
import { API, API_AUTHORIZER, API_INTEGRATION, API_PERMISSION, API_STAGE, functionId, iamRouteId } from "./ids.ts";

/** Requests a second, for each public or signed-in route: strangers can sign up too. */
export const OPEN_THROTTLE = { ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100 };
/** The account quota in the Regions where it is lowest. */
export const IAM_THROTTLE = { ThrottlingRateLimit: 2500, ThrottlingBurstLimit: 1250 };

export const API_URL: Intrinsic = join("", [
  "https://",
  ref(API),
  ".execute-api.",
  ref("AWS::Region"),
  ".",
  ref("AWS::URLSuffix"),
]);

/** The issuer whose tokens the signed-in routes take, if sakuin.yml or the adapter names one. */
export function authOf({ stack, auth }: Deployment): Deployment["auth"] {
  return auth ?? stack.config.auth?.find(({ stage = stack.stage }) => stage === stack.stage);
}

export function api(deployment: Deployment): Resources {
  const { config, stage } = deployment.stack;
  const CorsConfiguration = corsOf(config);
  // API Gateway prefers a route that matches in full, so these take over from the one that needs IAM.
  const open = actionPaths(config, "public").map((path) => [
    logicalId("PublicRoute", path),
    route(`/indexes/${path}`, { AuthorizationType: "NONE" }),
  ]);
  return {
    [API]: {
      Type: "AWS::ApiGatewayV2::Api",
      Properties: {
        Name: `${stage}-${config.service}`,
        ProtocolType: "HTTP",
        ...(CorsConfiguration && { CorsConfiguration }),
      },
    },
    [API_STAGE]: throttled({
      Type: "AWS::ApiGatewayV2::Stage",
      Properties: {
        ApiId: ref(API),
        StageName: "$default",
        AutoDeploy: true,
        DefaultRouteSettings: { DetailedMetricsEnabled: false },
      },
    }),
    [API_PERMISSION]: invokePermission("query", "apigateway", apiArn("/*")),
    [API_INTEGRATION]: {
      Type: "AWS::ApiGatewayV2::Integration",
      Properties: {
        ApiId: ref(API),
        IntegrationType: "AWS_PROXY",
        IntegrationUri: getAtt(functionId("query"), "Arn"),
        PayloadFormatVersion: "2.0",
        TimeoutInMillis: 30_000,
      },
    },
    ...Object.fromEntries(IAM_PATHS.map((path) => [iamRouteId(path), route(path, { AuthorizationType: "AWS_IAM" })])),
    ...Object.fromEntries(open),
    ...signedInRoutes(deployment),
  };
}

export function apiArn(path: string): Intrinsic {
  return arn("execute-api", ref(API), path);
}

/**
 * The low limit is the default, and the IAM routes are the exceptions. An open route is thus never unthrottled,
 * and the settings name only routes that stay: API Gateway refuses to update a stage that names a removed one.
 */
export function throttled(stage: Resource): Resource {
  const defaults = stage.Properties.DefaultRouteSettings as object;
  return {
    ...stage,
    DependsOn: [stage.DependsOn ?? [], IAM_PATHS.map(iamRouteId)].flat(),
    Properties: {
      ...stage.Properties,
      DefaultRouteSettings: { ...defaults, ...OPEN_THROTTLE },
      RouteSettings: Object.fromEntries(IAM_PATHS.map((path) => [`GET ${path}`, { ...defaults, ...IAM_THROTTLE }])),
    },
  };
}

function signedInRoutes(deployment: Deployment): Resources {
  const { stack } = deployment;
  const auth = authOf(deployment);
  if (!auth || indexesFor(stack.config, "signedIn").length === 0) return {};
  const routes = actionPaths(stack.config, "signedIn").map((path) => [
    logicalId("SignedInRoute", path),
    route(`${SIGNED_IN_PREFIX}/indexes/${path}`, { AuthorizationType: "JWT", AuthorizerId: ref(API_AUTHORIZER) }),
  ]);
  return {
    [API_AUTHORIZER]: {
      Type: "AWS::ApiGatewayV2::Authorizer",
      Properties: {
        ApiId: ref(API),
        Name: stackName(stack),
        AuthorizerType: "JWT",
        IdentitySource: ["$request.header.Authorization"],
        JwtConfiguration: { Issuer: auth.issuer, Audience: auth.audience },
      },
    },
    ...Object.fromEntries(routes),
  };
}

export function route(path: string, authorization: object, method = "GET"): Resource {
  const Target = join("/", ["integrations", ref(API_INTEGRATION)]);
  return {
    Type: "AWS::ApiGatewayV2::Route",
    Properties: { ApiId: ref(API), RouteKey: `${method} ${path}`, ...authorization, Target },
  };
}
