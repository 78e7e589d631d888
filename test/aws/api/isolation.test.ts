import { expect, test } from "vitest";
import { queryHandler } from "../../../src/aws/api/query-handler.ts";
import { testStack } from "../../support/test-stack.ts";

const configWith = (options) => `
auth: { issuer: "https://issuer.example", audience: web }
sources: { notes: { partitionKey: id } }
indexes:
  notes:
    source: notes
    fields: { tenant: keyword, team: keyword, readers: { type: keyword, many: true }, title: text }
    ${options.join("\n    ")}
`;
const BY_TENANT = ["require: [tenant]", "signedIn: { tenant: tenant }"];
const BY_TEAM = ["require: [team]", "signedIn: { team: team }"];
const BY_BOTH = ["require: [tenant, team]", "signedIn: { tenant: tenant, team: team }"];
const CLAIMS = { tenant: "a", team: "x" };

const OWN = ["plan one", "plan two", "memo"].map((title, n) => ({ id: `a${n}`, tenant: "a", team: "x", title }));
const OTHERS = Array.from({ length: 12 }, (_, n) => ({
  id: `b${n}`,
  tenant: "b",
  team: "x",
  title: `merger plan ${n}`,
}));
const REQUESTS = [
  ["search", "title.prefix=mer&explain=true"],
  ["search", "title.contains=plan&sort=title&limit=1&total=true&facets=readers&explain=true"],
  ["search", "q=mergre&explain=true"],
  ["search", "q=plan&highlight=true&explain=true"],
  ["count", "title.prefix=mer&explain=true"],
  ["count", "by=tenant&explain=true"],
  ["suggest", "q=me"],
  ["item", "id=a0"],
  ["item", "id=b0"],
];

async function ask(handler, action, rawQueryString, claims = CLAIMS) {
  const rawPath = `/me/indexes/notes/${action}`;
  const requestContext = { http: { method: "GET" }, authorizer: { jwt: { claims } } };
  const { body, ...rest } = await handler({ routeKey: `GET ${rawPath}`, rawPath, rawQueryString, requestContext });
  // Each stack seals its cursors with a key of its own.
  const { cursor, ...answer } = JSON.parse(body);
  return { ...rest, ...answer, hasCursor: Boolean(cursor) };
}

function answersOf({ runtime, stack }) {
  return Promise.all(REQUESTS.map(([action, query]) => ask(queryHandler(runtime, stack), action, query)));
}

test.for([
  ["the first", [], BY_TENANT],
  ["a second", BY_TEAM, BY_BOTH],
])("no answer under /me depends on another tenant, while %s required field is added or after", async ([, from, to]) => {
  const [alone, shared] = await Promise.all(
    [OWN, [...OWN, ...OTHERS]].map(async (notes) => {
      const stack = await testStack(configWith(from), { build: false });
      await stack.put("notes", ...notes);
      await stack.build();
      await stack.deploy(configWith(to));
      const during = await answersOf(stack);
      // A back end, which may name any tenant, is served meanwhile.
      expect(await stack.count("notes", "tenant.eq=a&team.eq=x")).toBe(3);
      await stack.build();
      return { during, after: await answersOf(stack) };
    }),
  );
  expect(shared).toEqual(alone);
  expect(shared.after.map(({ statusCode }) => statusCode)).toEqual([...Array(8).fill(200), 404]);
});

test("the cost does not tell whether another tenant has just asked", async () => {
  const stack = await testStack(configWith(BY_TENANT));
  await stack.put("notes", ...OWN);
  await stack.drain();
  const unused = await answersOf(stack);
  const handler = queryHandler(stack.runtime, stack.stack);
  await ask(handler, "search", "", { tenant: "b" });
  expect(await Promise.all(REQUESTS.map(([action, query]) => ask(handler, action, query)))).toEqual(unused);
});

test("an answer with no hit names no corrected or dropped word", async () => {
  const stack = await testStack(configWith([]));
  await stack.put("notes", { id: "1", readers: ["u7"], title: "restructuring" }, { id: "2", readers: ["u1"] });
  await stack.drain();
  for (const action of ["search", "count"]) {
    const askAs = (reader) =>
      stack.get(`/indexes/notes/${action}`, `readers.eq=${reader}&q=restructurng+zzz&explain=true`);
    expect((await askAs("u7")).body).toMatchObject({ corrected: { restructurng: "restructuring" }, dropped: ["zzz"] });
    const { status, text } = await askAs("u1");
    expect([status, text]).toEqual([200, expect.not.stringMatching(/restructuring|corrected|dropped/)]);
  }
});
