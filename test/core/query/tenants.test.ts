import { describe, expect, test } from "vitest";
import { amend, readyOf, targetOf } from "../../../src/core/catalog/catalog.ts";
import { readCatalog, updateCatalog } from "../../../src/core/catalog/catalog-table.ts";
import { testStack } from "../../support/test-stack.ts";

const JOIN = 'joins: { grants: { source: grants, on: { note: "{id}" } } }';

const configWith = (title, { joins = "", fields = "", require = "org, team", team = "grants.team" } = {}) => `
sources:
  notes: { partitionKey: id }
  grants: { partitionKey: note, sortKey: n }
  teams: { partitionKey: id }
indexes:
  notes:
    source: notes
    require: [${require}]
    store: [${names("extra", 11)}]
    ${joins}
    fields:
      title: ${title}
      org: { type: keyword, from: grants.org }
      team: { type: keyword, from: ${team} }
      ${fields}
`;

const grantsOf = (...pairs) => pairs.map((pair) => ({ org: pair[0], team: pair[1] }));
const names = (start, length) => Array.from({ length }, (_, n) => start + n);
const note = (grants, rest = {}) => ({ id: "n1", title: "plan", grants, ...rest });

/** The tenants that find the note. A search and a look-up must agree. */
async function tenantsFinding(stack, more = "") {
  const found = [];
  for (const pair of ["ax", "ay", "bx", "by"]) {
    const tenant = `org.eq=${pair[0]}&team.eq=${pair[1]}${more}`;
    const hits = await stack.search("notes", tenant);
    const { status } = await stack.get("/indexes/notes/item", `id=n1&${tenant}`);
    expect([pair, status]).toEqual([pair, hits.length > 0 ? 200 : 404]);
    if (hits.length > 0) found.push(pair);
  }
  return found;
}

describe.for(["text", "keyword"])("required fields that read one list, beside a %s", (title) => {
  test("take their values from the same member, whatever the list was before", async () => {
    const stack = await testStack(configWith(title));
    const cases = [
      [grantsOf("ax", "by"), ["ax", "by"]],
      // Each field keeps its values here, and only their pairing changes.
      [grantsOf("ay", "bx"), ["ay", "bx"]],
      [grantsOf("ax", "ay", "ax"), ["ax", "ay"]],
      [[{ org: "a", team: "x" }, { org: "b" }, { team: "y" }], ["ax"]],
      [[{ org: "a", team: { odd: 1 } }, ...grantsOf("by")], ["by"]],
      // A list is unusable in a field without `many`, though another member has its text.
      [[{ org: "a", team: ["x"] }, ...grantsOf("bx")], ["bx"]],
      [[{ org: names("o", 150), team: names("t", 150) }, ...grantsOf("by")], ["by"]],
      [{ org: "b", team: "x" }, ["bx"]],
      [[], []],
    ];
    for (const [grants, tenants] of cases) {
      await stack.put("notes", note(grants));
      await stack.drain();
      expect(await tenantsFinding(stack)).toEqual(tenants);
      expect((await stack.verify()).filter(({ kind }) => kind !== "unusable")).toEqual([]);
    }
  });

  test("take their values from the same joined row", async () => {
    const stack = await testStack(configWith(title, { joins: JOIN }));
    await stack.put("notes", note(undefined));
    await stack.put("grants", ...grantsOf("ax", "by").map((grant, n) => ({ note: "n1", n: `${n}`, ...grant })));
    await stack.drain();
    expect(await tenantsFinding(stack)).toEqual(["ax", "by"]);
    await stack.delete("grants", { note: "n1", n: "0" });
    await stack.drain();
    expect(await tenantsFinding(stack)).toEqual(["by"]);
    expect(await stack.verify()).toEqual([]);
  });

  test("leave out an item whose members lead to several rows of another join, and no other item", async () => {
    const joins = 'joins: { teams: { source: teams, on: { id: "{grants.team}" } } }';
    const stack = await testStack(configWith(title, { joins, team: "teams.name" }));
    await stack.put("teams", { id: "1", name: "x" }, { id: "2", name: "y" });
    const cases = [
      [grantsOf("a1"), ["ax"]],
      [{ org: "b", team: ["1", "2"] }, ["bx", "by"]],
      [[grantsOf("a1", "b2")], []],
      [grantsOf("a1", "b2"), []],
    ];
    for (const [grants, tenants] of cases) {
      await stack.put("notes", note(grants));
      await stack.drain();
      expect(await tenantsFinding(stack)).toEqual(tenants);
    }
    expect(await stack.verify()).toMatchObject([
      { kind: "unusable", field: "teams", reason: "shares a list with another required field" },
    ]);
  });

  test("are paired even if a hit has no room for them", async () => {
    const stack = await testStack(configWith(title));
    const extras = Object.fromEntries(names("extra", 11).map((name) => [name, "e".repeat(2900)]));
    const others = names("o".repeat(100), 40).map((org) => [org, "t"]);
    await stack.put("notes", note(grantsOf(...others, "ax", "by"), extras));
    await stack.drain();
    expect(await tenantsFinding(stack)).toEqual(["ax", "by"]);
    const [hit] = await stack.search("notes", "org.eq=a&team.eq=x");
    expect(hit.grants.some(({ org }) => org)).toBe(false);
    expect((await stack.verify()).map(({ reason }) => reason)).toEqual(["too large to return"]);
  });

  test("still go with every value of a required field that reads another list", async () => {
    const options = { fields: "region: { type: keyword, many: true }", require: "region, org, team" };
    const stack = await testStack(configWith(title, options));
    await stack.put("notes", note(grantsOf("ax", "by"), { region: ["east", "west"] }));
    await stack.drain();
    for (const region of ["east", "west"])
      expect(await tenantsFinding(stack, `&region.eq=${region}`)).toEqual(["ax", "by"]);
    expect(await tenantsFinding(stack, "&region.eq=north")).toEqual([]);
  });

  test("count as many tenants as there are members, and not as their square", async () => {
    const stack = await testStack(configWith(title));
    const others = Array.from({ length: 150 }, (_, n) => [`o${n}`, `t${n}`]);
    await stack.put("notes", note(grantsOf(...others, "bx")));
    await stack.drain();
    expect(await tenantsFinding(stack)).toEqual(["bx"]);
  });

  test("are paired once a deployment has rebuilt a generation that combined them", async () => {
    const stack = await testStack(configWith(title));
    await updateCatalog(stack.runtime, "notes", (catalog) => {
      const { id, definition } = targetOf(catalog);
      const format = title === "text" ? 3 : 2;
      return amend(catalog, id, { format, definition: { ...definition, requiresByMember: undefined } });
    });
    await stack.put("notes", note(grantsOf("ax", "by")));
    await stack.drain();
    expect(await tenantsFinding(stack)).toEqual(["ax", "ay", "bx", "by"]);
    await stack.deploy(configWith(title));
    await stack.build();
    expect(await tenantsFinding(stack)).toEqual(["ax", "by"]);
    // Version 0.3 would go on with a sorted index of format 2, and combine them again.
    expect(readyOf(await readCatalog(stack.runtime, "notes")).format).toBe(4);
  });
});

test("in a sorted index, a list that is too large to keep makes its required fields unusable", async () => {
  const stack = await testStack(configWith("keyword"));
  const others = Array.from({ length: 100 }, (_, n) => [`${n}`.repeat(400), "x"]);
  await stack.put("notes", note(grantsOf(...others, "by")));
  await stack.drain();
  expect(await tenantsFinding(stack)).toEqual([]);
  expect(await stack.verify()).toContainEqual(
    expect.objectContaining({ kind: "unusable", field: "org", reason: "too large to search" }),
  );
});
