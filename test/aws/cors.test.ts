import { expect, test } from "vitest";
import { withCors } from "../../src/aws/lambda/cors.ts";

const answer = async () => ({ statusCode: 404, headers: { "content-type": "application/json" }, body: "{}" });
const ask = (cors, method, origin) =>
  withCors(cors, answer)({ requestContext: { http: { method } }, headers: { origin } });

test.for([
  [["https://shop.example"], "https://shop.example", true],
  [["https://shop.example"], "https://shop.example.org", false],
  [["https://*"], "https://any.example", true],
  [["https://*"], "http://any.example", false],
  [["*"], "http://any.example", true],
  [["*"], undefined, false],
  [[], "https://shop.example", false],
])("with cors %j, the origin %s is allowed: %s", async ([cors, origin, allowed]) => {
  for (const method of ["GET", "OPTIONS"]) {
    const { headers } = await ask(cors, method, origin);
    expect(headers["access-control-allow-origin"]).toBe(allowed ? origin : undefined);
  }
});

test("a preflight is answered without a search, and any other answer is kept", async () => {
  const headers = { "access-control-allow-headers": expect.stringContaining("authorization"), vary: "origin" };
  expect(await ask(["*"], "OPTIONS", "https://a.example")).toMatchObject({ statusCode: 204, headers, body: "" });
  expect(await ask(["*"], "GET", "https://a.example")).toMatchObject(await answer());
});
