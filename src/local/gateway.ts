import type { IncomingMessage } from "node:http";
import { unescape as decodeLeniently } from "node:querystring";
import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { parseClaims } from "../aws/api/claims.ts";
import { type HttpEvent, queryHandler } from "../aws/api/query-handler.ts";
import { SIGNED_IN_PREFIX } from "../aws/api/routes.ts";
import { allows } from "../aws/lambda/cors.ts";
import type { Stack } from "../core/definition/stack.ts";
import type { Runtime } from "../core/store/runtime.ts";
import { encodeRawBytes } from "./loopback.ts";

const CLAIMS_HEADER = "x-sakuin-claims";
const NOT_SIGNED_IN = {
  code: "auth.missing",
  message: `Locally, a JSON object stands in for the JWT. Send a header such as ${CLAIMS_HEADER}: {"sub":"u1"}`,
};

/** What API Gateway does for the query handler. It checks no signature: only this machine can get here. */
export function gateway(runtime: Runtime, stack: Stack): Hono<{ Bindings: HttpBindings }> {
  const handler = queryHandler(runtime, stack);
  const origins = stack.config.cors;
  const app = new Hono<{ Bindings: HttpBindings }>();
  const origin = origins.includes("*")
    ? "*"
    : (asking: string): string | null => (allows(origins, asking) ? asking : null);
  if (origins.length > 0) app.use(cors({ origin, allowMethods: ["GET"] }));
  return app.all("*", async ({ env, json }) => {
    const event = toEvent(env.incoming);
    if (!event) return json({ error: NOT_SIGNED_IN }, 401);
    const { statusCode, headers, body } = await handler(event);
    return new Response(body, { status: statusCode, headers });
  });
}

/** Undefined if the JWT authorizer would have turned the request away. */
function toEvent({ url = "/", method = "GET", headers }: IncomingMessage): HttpEvent | undefined {
  const [path = "/", ...query] = encodeRawBytes(url).split("?");
  const request = { rawPath: decodeLeniently(path), rawQueryString: query.join("?") };
  const http = { method };
  if (!request.rawPath.startsWith(`${SIGNED_IN_PREFIX}/`)) {
    return { ...request, routeKey: "$default", requestContext: { http } };
  }
  const claims = parseClaims(Buffer.from(`${headers[CLAIMS_HEADER]}`, "latin1"));
  const routeKey = `GET ${SIGNED_IN_PREFIX}/{proxy+}`;
  // The handler reads a claim in square brackets from the token itself.
  const authorization = `local.${Buffer.from(JSON.stringify(claims ?? {})).toString("base64url")}.unsigned`;
  return (
    claims && {
      ...request,
      routeKey,
      headers: { authorization },
      requestContext: { http, authorizer: { jwt: { claims } } },
    }
  );
}
