import type { Config } from "../../core/definition/config.ts";
import type { HttpEvent, QueryHandler } from "../api/query-handler.ts";

/** Those of a signed request. A JWT travels in the first. */
const HEADERS = ["authorization", "content-type", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token"];
const MAX_AGE = 3600;

/** As API Gateway takes it. */
export function corsOf({ cors }: Config): object | undefined {
  if (cors.length === 0) return undefined;
  return { AllowOrigins: cors, AllowMethods: ["GET"], AllowHeaders: HEADERS, MaxAge: MAX_AGE };
}

/**
 * Answers for CORS on an API that has no CORS settings, because its other routes are an application's. An API that has
 * them answers preflights itself, and ignores these headers.
 */
export function withCors(origins: readonly string[], handler: QueryHandler): QueryHandler {
  if (origins.length === 0) return handler;
  const preflight = {
    "access-control-allow-methods": "GET",
    "access-control-allow-headers": HEADERS.join(),
    "access-control-max-age": `${MAX_AGE}`,
  };
  return async (event: HttpEvent & { readonly headers?: { readonly origin?: string } }) => {
    const response =
      event.requestContext.http.method === "OPTIONS"
        ? { statusCode: 204, headers: preflight, body: "" }
        : await handler(event);
    const origin = event.headers?.origin;
    const allowed = origin && allows(origins, origin) ? { "access-control-allow-origin": origin } : undefined;
    return { ...response, headers: { ...response.headers, vary: "origin", ...allowed } };
  };
}

/** A wildcard stands for the whole origin, or the whole host. */
export function allows(origins: readonly string[], origin: string): boolean {
  return origins.some((each) => (each.endsWith("*") ? origin.startsWith(each.slice(0, -1)) : each === origin));
}
