import type { Config } from "../../core/definition/config.ts";
import type { HttpEvent, QueryHandler } from "../api/query-handler.ts";

/** Those of a signed request. A JWT travels in the first. */
const HEADERS = ["authorization", "content-type", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token"];

/** As API Gateway takes it. */
export interface Cors {
  readonly AllowOrigins: readonly string[];
  readonly AllowMethods: readonly string[];
  readonly AllowHeaders: readonly string[];
  readonly MaxAge: number;
}

export function corsOf({ cors }: Config): Cors | undefined {
  if (cors.length === 0) return undefined;
  return { AllowOrigins: cors, AllowMethods: ["GET"], AllowHeaders: HEADERS, MaxAge: 3600 };
}

/**
 * Answers for CORS on an API that has no CORS settings, because its other routes are an application's. An API that has
 * them answers preflights itself, and ignores these headers.
 */
export function withCors(cors: Cors | undefined, handler: QueryHandler): QueryHandler {
  if (!cors) return handler;
  const preflight = {
    "access-control-allow-methods": cors.AllowMethods.join(),
    "access-control-allow-headers": cors.AllowHeaders.join(),
    "access-control-max-age": `${cors.MaxAge}`,
  };
  return async (event: HttpEvent & { readonly headers?: { readonly origin?: string } }) => {
    const response =
      event.requestContext.http.method === "OPTIONS"
        ? { statusCode: 204, headers: preflight, body: "" }
        : await handler(event);
    const origin = event.headers?.origin;
    const allowed = origin && allows(cors.AllowOrigins, origin) ? { "access-control-allow-origin": origin } : undefined;
    return { ...response, headers: { ...response.headers, vary: "origin", ...allowed } };
  };
}

/** A wildcard stands for the whole origin, or the whole host. */
export function allows(origins: readonly string[], origin: string): boolean {
  return origins.some((each) => (each.endsWith("*") ? origin.startsWith(each.slice(0, -1)) : each === origin));
}
