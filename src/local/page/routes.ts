import { readFile } from "node:fs/promises";
import { type Context, Hono, type Next } from "hono";
import { bodyLimit } from "hono/body-limit";
import { act, type PageParts } from "./actions.ts";
import { type Reason, Refusal, refuse, requestSchema } from "./changes.ts";
import { pageIndex } from "./model.ts";

/** The same place from src/local/page and from dist/local/page. */
const BUILT = new URL("../../../dist/local/page/browser/", import.meta.url);
const FILES = {
  "/": ["index.html", "text/html"],
  "/page/main.js": ["main.js", "text/javascript"],
  "/page/style.css": ["style.css", "text/css"],
  "/page/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;
const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    ...["base-uri", "form-action", "frame-ancestors"].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; "),
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};
/** An edit holds a value as it was and as it is to be, and DynamoDB lets each have 400 KB. */
const MAX_BODY_BYTES = 2 * 1024 * 1024;
const STATUSES: Partial<Record<Reason, 403 | 409 | 413>> = { foreign: 403, stale: 409, changed: 409, tooLarge: 413 };

/** The search page and the routes by which it writes. It searches through the API, like any other client. */
export function pageRoutes(parts: PageParts): Hono {
  const { config } = parts.stack;
  const app = new Hono();
  for (const [route, [file, type]] of Object.entries(FILES)) {
    const headers = { ...HEADERS, "content-type": `${type}; charset=utf-8` };
    app.get(route, async () => new Response(await readFile(new URL(file, BUILT), "utf8"), { headers }));
  }
  const indexes = config.indexes.map((index) => pageIndex(config, index));
  app.get("/page/indexes", (context) => context.json(indexes, 200, HEADERS));

  const limit = bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => refuse("tooLarge") });
  app.post("/page/indexes/:index", ownPageOnly, limit, async (context) => {
    const index = config.indexes.find(({ name }) => name === context.req.param("index")) ?? refuse("stale");
    const request = requestSchema.safeParse(await context.req.json().catch(() => undefined)).data;
    return context.json(await act(parts, index, request ?? refuse("malformed")));
  });
  return app.onError((error, context) => {
    if (!(error instanceof Refusal))
      return context.json({ error: { code: "page.failed", message: error.message } }, 500);
    const { reason, column } = error;
    return context.json({ error: { code: "page.refused", reason, column } }, STATUSES[reason] ?? 400);
  });
}

/** Browsers put the true Origin on every POST, and the server has checked that Host is this machine. */
async function ownPageOnly(context: Context, next: Next): Promise<void> {
  if (context.req.header("origin") !== `http://${context.req.header("host")}`) refuse("foreign");
  await next();
}
