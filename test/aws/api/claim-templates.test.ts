import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { testStack } from "../../support/test-stack.ts";

const auth = { issuer: "https://issuer.example", audience: "web" };

function todosOf(stack, claims, action = "search", query = "") {
  const path = `/me/indexes/todos/${action}`;
  return stack.get(path, query, { routeKey: `GET ${path}`, claims });
}

test("the manual's Amplify example finds an owner's items, as Amplify stores them", async () => {
  const manual = readFileSync(new URL("../../../docs/cdk.md", import.meta.url), "utf8");
  const stack = await testStack({ ...parse(/# amplify\/sakuin\.yml\n(.*?)```/s.exec(manual)[1]), auth });
  await stack.put(
    "todos",
    { id: "1", owner: "s1::ann", content: "milk" },
    { id: "2", owner: "s2::bob", content: "milk" },
  );
  await stack.drain();
  const ann = { sub: "s1", "cognito:username": "ann" };
  expect((await todosOf(stack, ann, "search", "q=milk")).body.items).toMatchObject([{ id: "1" }]);
  expect((await todosOf(stack, ann, "item", "id=1")).status).toBe(200);
  expect((await todosOf(stack, ann, "item", "id=2")).status).toBe(404);
});

test("a template needs each of its claims, and gives no two users the same value", async () => {
  const stack = await testStack({
    auth,
    sources: { todos: { partitionKey: "id" } },
    indexes: {
      todos: {
        source: "todos",
        require: ["owner"],
        signedIn: { owner: "U#{org}::{user}" },
        fields: { owner: "keyword" },
      },
    },
  });
  const owners = ["U#a::b::c", "U#a:::b", "U#7::{org}$&"];
  await stack.put("todos", ...owners.map((owner) => ({ id: owner, owner })));
  await stack.drain();
  for (const [org, user] of [
    ["a", "b::c"],
    ["a", ":b"],
    [7, "{org}$&"],
  ]) {
    expect((await todosOf(stack, { org, user })).body.items).toMatchObject([{ id: `U#${org}::${user}` }]);
  }
  for (const [claims, named] of [
    [{ org: "a::b", user: "c" }, '"org"'],
    [{ org: "a:", user: "b" }, '"org"'],
    [{ org: "a" }, '"user"'],
    [{ org: "a", user: "[b c]" }, '"user"'],
  ]) {
    const { status, body } = await todosOf(stack, claims);
    expect([status, body.error?.message]).toEqual([403, expect.stringContaining(named)]);
  }
});
