import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { DynamoDBDocumentClient } from "@aws-sdk/lib-dynamodb";
import { expect, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { SHIPPED } from "../core/write/fixture.ts";
import { optionsFor, sakuin, scratchFolder } from "../support/cli.ts";
import { testStack } from "../support/test-stack.ts";

const ROOT = resolve(import.meta.dirname, "../..");
const CONFIG = `
sources:
  notes: { partitionKey: { name: id, type: number } }
indexes:
  notes:
    source: notes
    require: [tenant]
    readBudget: 2
    shards: 1
    fields:
      tenant: keyword
      size: number
      at: date
      tags: { type: keyword, many: true }
      'odd "name"': { type: text, from: profile.city }
`;

async function notes(config = CONFIG) {
  const stack = await testStack(config);
  const rows = Array.from({ length: 30 }, (_, id) => ({
    id,
    tenant: "a",
    size: id,
    at: `2024-05-${id + 1}`,
    tags: new Set([id % 2]),
  }));
  await stack.put("notes", ...rows, { id: 99, tenant: "b", size: 12345678901234567891n });
  await stack.drain();
  return createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });
}

/** A user's project, holding what `sakuin types` writes and one program that uses it. */
async function project(stack, program) {
  const folder = scratchFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/sakuin"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "main.ts"), program);
  expect((await sakuin(["types", ...optionsFor(stack)], { cwd: folder })).status).toBe(0);

  const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
  const options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023", ...types];
  const compiler = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [...options, "main.ts"], {
    cwd: folder,
    encoding: "utf8",
  });
  expect([compiler.status, compiler.stdout]).toEqual([0, ""]);
  return folder;
}

test("count names the words that it dropped, and what would silently match too much is refused", async () => {
  const stack = await testStack();
  await stack.put("products", { product_id: "p1", name: "mug" });
  await stack.drain();
  const client = createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });
  expect(await client.count("products", { q: "mug zzzzqq" })).toMatchObject({ count: 1, dropped: ["zzzzqq"] });
  await expect(client.search("products", { fields: [] })).rejects.toThrow("name a key attribute");
  await expect(client.searchAll("products", { q: "mug zzzzqq" }).next()).rejects.toThrow('would lack "zzzzqq"');
  const where = { OR: [{ category: { eq: undefined } }, { price: { lt: 1 } }] };
  await expect(client.search("products", { where })).rejects.toThrow('"eq" in "category" is blank');
});

test("the iterator and count go through every page, however small the read budget", async () => {
  const client = await notes(CONFIG.replace("type: text", "type: keyword"));
  const where = { tenant: { eq: "a" }, at: { gte: new Date("2024-05-03"), lt: undefined } };
  expect((await client.search("notes", { where, sort: "-size" })).stopped).toBe("budget");

  const sizes = [];
  for await (const { size } of client.searchAll("notes", { where, sort: "-size" })) sizes.push(size);
  expect(sizes).toEqual(Array.from({ length: 28 }, (_, n) => 29 - n));
  expect(await client.count("notes", { where, by: "tags", stats: "size" })).toMatchObject({
    count: 28,
    groups: { 0: 14, 1: 14 },
    missing: 0,
    groupStats: { 1: { size: { count: 14, min: 3, max: 29, sum: 224, avg: 16, exact: true } } },
  });
});

test("takes boosts and a facetQuery", async () => {
  const client = await notes();
  const boost = [{ size: { gte: 28 } }, { NOT: { tags: { eq: 0 } } }];
  const { items, facets } = await client.search("notes", {
    where: { tenant: { eq: "a" } },
    boost,
    facetQuery: "tags:1",
    limit: 2,
  });
  expect([items.map(({ id }) => id), facets.tags.values]).toEqual([[29, 28], { 1: 15 }]);
});

test("cacheBytes bounds the blocks that a client keeps, and changes no answer", async () => {
  const stack = await testStack(CONFIG.replace("readBudget: 2", "readBudget: 100"), { build: false });
  await stack.put("notes", ...Array.from({ length: 120 }, (_, id) => ({ id, tenant: "a", size: id })));
  await stack.build();
  const connect = (cacheBytes) =>
    createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint, cacheBytes });
  const secondSearch = async (cacheBytes) => {
    const client = connect(cacheBytes);
    const request = { where: { tenant: { eq: "a" } }, sort: "-size", limit: 2, explain: true };
    await client.search("notes", request);
    const { items, plan } = await client.search("notes", request);
    const blocks = plan.ranges.filter(({ list }) => list !== "pending" && list !== "manifest");
    return { sizes: items.map(({ size }) => size), readsBlocks: blocks.some(({ readUnits }) => readUnits > 0) };
  };
  expect(await secondSearch(undefined)).toEqual({ sizes: [119, 118], readsBlocks: false });
  for (const bytes of [0, 100]) expect(await secondSearch(bytes)).toEqual({ sizes: [119, 118], readsBlocks: true });
  for (const bytes of [-1, Number.NaN, "48 MB"]) expect(() => connect(bytes)).toThrow("cacheBytes must be a number");
});

test("item keeps to its tenant, and rounds no number", async () => {
  const client = await notes();
  const item = await client.item("notes", { id: 99, tenant: "b" });
  expect(JSON.stringify(item)).toBe('{"id":99,"tenant":"b","size":"12345678901234567891"}');
  expect(BigInt(`${item.size}`)).toBe(12345678901234567891n);
  for (const compute of [() => item.size + 1, () => item.size * 2, () => Number(item.size)]) {
    expect(compute).toThrow(/No JavaScript number is exactly "12345678901234567891"/);
  }
  expect(await client.item("notes", { id: 99, tenant: "a" })).toBeUndefined();
});

test("the application's own DocumentClient serves, and rounds no number", async () => {
  const stack = await testStack(CONFIG);
  await stack.put("notes", { id: 1, tenant: "a", size: 12345678901234567891n });
  await stack.drain();
  const dynamodb = DynamoDBDocumentClient.from(stack.plainClient());
  const { items } = await createClient(stack.stack.config, { stage: "local", dynamodb }).search("notes", {
    where: { tenant: { eq: "a" }, size: { gt: 12345678901234567890n } },
  });
  expect(items.map(({ size }) => `${size}`)).toEqual(["12345678901234567891"]);
});

const clientOf = (stack) => createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });

test("a number field holds a number, also where the source has a string", async () => {
  const stack = await testStack();
  await stack.put("products", { product_id: "a", price: "１５０" }, { product_id: "b", price: "ask" });
  await stack.drain();
  const { items, facets } = await clientOf(stack).search("products", {
    sort: ["price", "-name"],
    facets: [{ field: "price", bands: [0, 200] }, undefined],
  });
  expect(items[0].price + 1).toBe(151);
  expect(() => items[1].price + 1).toThrow(/"ask"/);
  expect(facets).toEqual({ price: { min: 150, max: 150, values: { 0: 1, 200: 0 }, exact: true } });
});

test("OR, readers, stats and fields reach the client", async () => {
  const fields = { readers: { type: "keyword", many: true }, size: "number", OR: "keyword" };
  const stack = await testStack({
    sources: { notes: { partitionKey: "id" } },
    indexes: { notes: { source: "notes", visibleTo: "readers", fields } },
  });
  const sizes = [0.1, 0.2, 5, 10n ** 20n + 1n];
  await stack.put("notes", ...sizes.map((size, n) => ({ id: `${n}`, size, readers: [`u${n % 3}`], OR: `${n}` })));
  await stack.drain();
  const client = createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });
  const readers = { eq: ["u0", "u1"] };
  const where = { readers, NOT: { OR: [{ size: { gt: 5 } }, { size: { lt: 0 } }] } };
  const { items, stats } = await client.search("notes", { where, sort: "size", stats: "size", fields: "id" });
  expect(items).toEqual([{ id: "0" }, { id: "1" }]);
  expect(stats).toEqual({ size: { count: 2, min: 0.1, max: 0.2, sum: 0.3, avg: 0.15, exact: true } });
  const all = await client.search("notes", { where: { readers }, stats: ["size"] });
  expect(`${all.stats.size.sum}`).toBe("100000000000000000001.3");
  // A field may have the name of an operator.
  expect((await client.count("notes", { where: { readers, OR: { eq: "1" } } })).count).toBe(1);
  expect(await client.item("notes", { id: "1", readers: readers.eq })).toMatchObject({ size: 0.2 });
  expect(await client.item("notes", { id: "2", readers: readers.eq })).toBeUndefined();
});

test("a client goes by what is deployed, however old its own configuration is", async () => {
  const withIndex = (options) => ({
    sources: { notes: { partitionKey: "id" } },
    indexes: { notes: { source: "notes", fields: { tenant: "keyword", title: "text" }, store: ["body"], ...options } },
  });
  const stack = await testStack(withIndex({}));
  const note = (id, tenant, state) => ({ id, tenant, state, title: "sofa", body: "text" });
  await stack.put("notes", note("1", "a", "live"), note("2", "a", "draft"), note("3", "b", "live"));
  await stack.drain();
  const { config } = stack.stack;
  const search = (request) =>
    createClient(config, { stage: "local", endpoint: stack.endpoint }).search("notes", request);
  const where = { tenant: { eq: "a" } };

  await stack.deploy(withIndex({ require: ["tenant"], store: [] }));
  await expect(search({})).rejects.toThrow(/requires tenant.eq/);
  expect((await search({ where })).items).toEqual(Array(2).fill(expect.not.objectContaining({ body: "text" })));

  await stack.deploy(withIndex({ require: ["tenant"], where: { state: "live" }, synonyms: [["sofa", "couch"]] }));
  await expect(search({ where })).rejects.toMatchObject({ code: "index.building" });
  await stack.build();
  expect((await search({ where, q: "couch" })).items.map(({ id }) => id)).toEqual(["1"]);
});

test("refresh shows a write to a consistent search before the stream has brought it", async () => {
  const stack = await testStack(CONFIG.replace("readBudget: 2", ""));
  const client = createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });
  const request = { where: { tenant: { eq: "a" } }, q: "京都", consistent: true };
  await stack.put("notes", { id: 7, tenant: "a", profile: { city: "京都市" } });
  expect((await client.search("notes", request)).items).toEqual([]);

  await client.refresh("notes", { id: "7" });
  expect((await client.search("notes", request)).items.map(({ id }) => id)).toEqual([7]);
  expect((await client.suggest("notes", request)).suggestions).toEqual(["京都市"]);
  await expect(client.refresh("notes", { tenant: "a" })).rejects.toThrow(/is id \(number\) and nothing else/);
});

test("what slips past the compiler is refused, never taken as no condition", async () => {
  const client = await notes();
  const tenant = { eq: "a" };
  const wrong = [
    undefined,
    { tenant: { eq: undefined } },
    { tenant: { eq: ["a", "b"] } },
    { tenant: { eq: { ne: "a" } } },
  ];
  for (const where of [
    ...wrong,
    { tenant, size: 1 },
    { tenant, size: { eq: [] } },
    { tenant, size: { lt: Number.NaN } },
  ]) {
    await expect(client.search("notes", { where }), JSON.stringify(where)).rejects.toMatchObject({
      code: "query.invalid",
    });
  }
});

test("the compiler checks index names, fields, conditions and results", async () => {
  const mistakes = [
    'client.search("nothing", { where: { tenant } })',
    'client.search("notes", {})',
    'client.search("notes", { where: { tenant: { prefix: "a" } } })',
    'client.search("notes", { where: { tenant, colour: { eq: "red" } } })',
    'client.search("notes", { where: { tenant, size: { contains: "1" } } })',
    'client.search("notes", { where: { tenant, size: { lt: "cheap" } } })',
    'client.search("notes", { where: { tenant }, sort: "tags" })',
    'client.count("notes", { where: { tenant }, by: "size" })',
    'client.search("notes", { where: { tenant }, q: "x", in: "tags" })',
    'client.search("notes", { where: { tenant }, facets: ["tenant"] })',
    'client.refresh("notes", { tenant: "a" })',
    'client.item("notes", { id: 1 })',
    'client.search("notes", { where: { tenant, OR: [{ tenant }] } })',
    'client.search("notes", { where: { tenant, NOT: { AND: [{ size: { contains: "1" } }] } } })',
    'client.search("notes", { where: { tenant }, stats: "tags" })',
    'client.search("notes", { where: { tenant }, fields: "password" })',
    'client.search("notes", { where: { tenant }, boost: { tenant } })',
    'client.search("notes", { where: { tenant }, facetQuery: "size:1" })',
    "page.items[0]?.password",
  ];
  const program = `
    import { connect } from "./sakuin.generated.js";
    import type { DynamoDBDocumentClient } from "${ROOT}/node_modules/@aws-sdk/lib-dynamodb/dist-types/index.js";
    declare const dynamodb: DynamoDBDocumentClient;
    const client = connect({ stage: "local", dynamodb });
    const tenant = { eq: "a" };
    const page = await client.search("notes", { where: { tenant, 'odd "name"': { contains: "x" } }, sort: "-at" });
    export const city: string | null | undefined = page.items[0]?.profile?.city;
    export const twice: number = 2 * (page.items[0]?.size ?? 0);
    await client.search("notes", { where: { tenant }, q: "x", sort: ["size", "-at"], facets: ["tags", "size:0,10"] });
    const either = { tenant, OR: [{ size: { lt: 1 } }, { NOT: { tags: { eq: "x" } } }] };
    const { stats } = await client.search("notes", { where: either, stats: "size", fields: ["profile.city"], facets: "at:week" });
    export const sum: number | undefined = stats?.size?.sum;
    await client.search("notes", { where: { tenant }, boost: [{ size: { gt: 0 } }, { NOT: { tags: { eq: "x" } } }], facetQuery: "tags:a" });
    const { groupStats } = await client.count("notes", { where: { tenant }, by: "tags", stats: "size" });
    export const least: number | null | undefined = groupStats?.x?.size?.min;
    ${mistakes.map((line) => `// @ts-expect-error\n${line};`).join("\n")}`;
  await project(await testStack(CONFIG), program);
});

test("joined and computed values have the shape that the generated types and OpenAPI give them", async () => {
  const stack = await testStack(`
sources:
  posts: { partitionKey: id }
  users: { partitionKey: id }
  votes: { partitionKey: post, sortKey: user }
indexes:
  posts:
    source: posts
    joins:
      author: { source: users, on: { id: "{author_id}" } }
      votes: { source: votes, on: { post: "{id}" } }
    fields:
      name: { type: text, from: author.name }
      stars: { type: number, from: votes.stars, many: true }
      voters: { type: number, count: votes }
`);
  await stack.put("users", { id: "u", name: "Ann", password: "x" });
  await stack.put("votes", { post: "p", user: "u", stars: "4" });
  await stack.put("posts", { id: "p", author_id: "u" });
  await stack.drain();
  const hit = { id: "p", author: { name: "Ann" }, votes: [{ stars: 4 }], voters: 1 };
  const client = createClient(stack.stack.config, { stage: "local", endpoint: stack.endpoint });
  expect(await client.item("posts", { id: "p" })).toEqual(hit);

  const { properties } = (await stack.get("/openapi.json")).body.components.schemas.postsItem;
  expect(properties).toMatchObject({
    author: { properties: { name: { type: expect.arrayContaining(["string"]) } } },
    votes: { type: "array", items: { properties: { stars: { type: expect.arrayContaining(["number"]) } } } },
    voters: { type: expect.arrayContaining(["number"]) },
  });
  await project(
    stack,
    `import { connect, type Indexes } from "./sakuin.generated.js";
    const hit: Indexes["posts"]["item"] = ${JSON.stringify(hit)};
    export const stars = hit.votes?.map((vote) => vote.stars);
    const client = connect({ stage: "local" });
    await client.search("posts", { where: { voters: { gt: 0 }, name: { prefix: "a" } }, sort: "-voters" });
    await client.refresh("votes", { post: "p", user: "u" });
    // @ts-expect-error
    hit.author?.password;
    // @ts-expect-error
    hit.votes?.stars;`,
  );
});

test("the manual's example compiles and runs", async () => {
  const stack = await testStack(SHIPPED);
  await stack.put("products", { product_id: "p1", name: "青りんご", category: "果物", price: 120 });
  await stack.put("users", { group_id: "sales", user_id: "u1", last_login_at: new Date().toISOString() });
  await stack.drain();

  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/client.md"), "utf8"));
  const folder = await project(stack, example.replace("connect({", `connect({ endpoint: "${stack.endpoint}",`));
  const { stdout } = await promisify(execFile)(process.execPath, ["main.js"], {
    cwd: folder,
    env: { ...process.env, STAGE: "local" },
  });
  expect(stdout.split("\n")).toEqual(["青りんご 120", "u1", '{"果物":1}', "青りんご", ""]);
});
