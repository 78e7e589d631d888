import { expect, test } from "vitest";
import { readCatalog } from "../../../src/core/catalog/catalog-table.ts";
import { readBuildCoverage } from "../../../src/core/maintain/status.ts";
import { testStack } from "../../support/test-stack.ts";

const HELP_DESK = `
sources:
  app: { partitionKey: PK, sortKey: SK }
  teams: { partitionKey: { name: id, type: number } }
  comments: { partitionKey: comment_id, sortKey: at }
indexes:
  tickets:
    source: app
    where: { SK: { prefix: "TICKET#" }, customer.status: { ne: banned } }
    joins:
      customer: { source: app, on: { PK: "{PK}", SK: "CUSTOMER#{customer_id}" } }
      team: { source: teams, on: { id: "{customer.team_id}" } }
      comments: { source: comments, on: { ticket_id: "{ticket_id}" }, where: { hidden: { ne: true } }, latest: 2 }
    fields:
      title: text
      thread: { type: text, from: comments.body, substrings: false }
      plan: { type: keyword, from: customer.plan }
      replies: { type: number, count: comments }
      last_reply: { type: date, max: comments.at }
    store: [team.name]
`;

const ticket = (id, rest = {}) => ({ PK: "A", SK: `TICKET#${id}`, ticket_id: id, title: `Ticket ${id}`, ...rest });
const customer = (id, rest = {}) => ({ PK: "A", SK: `CUSTOMER#${id}`, plan: "gold", password: "hunter2", ...rest });
const comment = (id, ticket_id, day, rest = {}) => ({ comment_id: id, at: `2024-05-0${day}`, ticket_id, ...rest });

async function settled(stack) {
  await stack.drain();
  expect(await stack.verify()).toEqual([]);
}

const kindsOfRow = async (stack) => [...new Set((await stack.indexRows()).map(({ pk }) => pk.S[8]))].sort().join("");

test.each(["stream", "backfill"])("a hit holds the joined values that the index names: by %s", async (way) => {
  const stack = await testStack(HELP_DESK, { build: way === "stream" });
  await stack.put("app", ticket(1, { customer_id: 7, comments: "the item's own", replies: 99 }), ticket(2));
  await stack.put("app", customer(7, { team_id: "3" }));
  await stack.put("teams", { id: 3, name: "Billing", budget: 5 });
  await stack.put(
    "comments",
    comment("c", "1", 1, { body: "oldest" }),
    comment("b", 1, 2, { body: "printer jam", author: "mika" }),
    comment("a", 1, 3, { body: "thanks" }),
    comment("d", 1, 4, { body: "internal", hidden: true }),
  );
  await (way === "stream" ? stack.drain() : stack.build());

  expect(await stack.search("tickets")).toEqual([
    {
      PK: "A",
      SK: "TICKET#1",
      title: "Ticket 1",
      customer: { plan: "gold" },
      team: { name: "Billing" },
      comments: [{ body: "thanks" }, { body: "printer jam" }],
      replies: 2,
      last_reply: "2024-05-03",
    },
    { PK: "A", SK: "TICKET#2", title: "Ticket 2", replies: 0 },
  ]);
  expect(await stack.find("tickets", "q=printer&plan.eq=gold&replies.gte=2", "SK")).toEqual(["TICKET#1"]);
  expect(JSON.stringify(await stack.indexRows())).not.toMatch(/hunter2|mika|budget|internal/);
  expect(await stack.verify()).toEqual([]);
});

test("a change to any row along a chain reaches the item, and a deleted item leaves no link", async () => {
  const stack = await testStack(HELP_DESK);
  const team = async () => (await stack.search("tickets"))[0].team?.name;
  await stack.put("app", ticket(1, { customer_id: 7 }), customer(7, { team_id: 3 }));
  await stack.put("teams", { id: 4, name: "Sales" });
  await settled(stack);
  expect(await team()).toBeUndefined();

  await stack.put("teams", { id: 3, name: "Billing" });
  await stack.drain();
  expect(await team()).toBe("Billing");
  await stack.put("app", customer(7, { team_id: 4 }));
  await settled(stack);
  expect(await team()).toBe("Sales");
  await stack.delete("app", { PK: "A", SK: "CUSTOMER#7" });
  await stack.drain();
  expect(await team()).toBeUndefined();

  expect(await kindsOfRow(stack)).toContain("l");
  await stack.delete("app", { PK: "A", SK: "TICKET#1" });
  await settled(stack);
  expect(await kindsOfRow(stack)).not.toContain("l");
});

test("a row that moves to another join value leaves one item and enters the other", async () => {
  const stack = await testStack(HELP_DESK);
  await stack.put("app", ticket(1), ticket(2));
  await stack.put("comments", comment("a", 1, 1, { body: "printer" }));
  await stack.drain();
  await stack.put("comments", comment("a", 2, 1, { body: "printer" }));
  await settled(stack);
  expect(await stack.find("tickets", "q=printer", "SK")).toEqual(["TICKET#2"]);
  expect(await kindsOfRow(stack)).not.toContain("f");
});

test("an item that a joined value keeps out has a head that does not expire, and returns with that value", async () => {
  const stack = await testStack(HELP_DESK);
  await stack.put("app", ticket(1, { customer_id: 7 }), customer(7, { status: "banned" }));
  await settled(stack);
  expect(await stack.search("tickets")).toEqual([]);
  expect((await stack.get("/indexes/tickets/item", "PK=A&SK=TICKET%231")).status).toBe(404);
  expect((await stack.indexRows()).filter((row) => row.expires)).toEqual([]);

  await stack.put("app", customer(7));
  await settled(stack);
  expect(await stack.find("tickets", "", "SK")).toEqual(["TICKET#1"]);
});

test("a change to an attribute that no join uses costs nothing but the look at the catalog", async () => {
  const stack = await testStack(HELP_DESK);
  await stack.put("app", ticket(1, { customer_id: 7 }), customer(7));
  await stack.put("comments", comment("a", 1, 1, { body: "printer" }));
  await stack.drain();
  await stack.put("app", customer(7, { password: "changed" }), { PK: "A", SK: "INVOICE#7" });
  await stack.put("comments", comment("a", 1, 1, { body: "printer", likes: 1 }));

  const tables = new Set();
  const note = (real, request, ...rest) => tables.add(request.table ?? request) && real(request, ...rest);
  const runtime = stack.withStore({ get: note, query: note, transact: note });
  await stack.deliver([...(await stack.takeRecords("app")), ...(await stack.takeRecords("comments"))], runtime);
  expect([...tables]).toEqual([stack.runtime.catalogTable]);
});

test("a count that is 0 for every item is reported like a field that none has", async () => {
  const stack = await testStack(HELP_DESK, { build: false });
  await stack.put("app", ticket(1, { customer_id: 7 }), customer(7));
  await stack.build();
  const { emptyFields } = await readBuildCoverage(stack.runtime, "tickets");
  expect(emptyFields.toSorted()).toEqual(["last_reply", "replies", "thread"]);
});

const ORDERS = `
sources:
  app: { partitionKey: PK, sortKey: SK }
indexes:
  orders:
    source: app
    where: { SK: { prefix: "ORDER#" } }
    joins:
      variants: { source: app, on: { PK: "PRODUCT#{lines.product}", SK: "VARIANT#{lines.variant}" } }
      payments: { source: app, on: { PK: "{PK}", SK: { prefix: "PAYMENT#{id}#" } } }
      notes: { source: app, on: { SK: { prefix: "NOTE#{id}#" } } }
    fields:
      colour: { type: keyword, from: variants.colour }
      payments: { type: number, count: payments }
      paid: { type: number, sum: payments.amount }
      mean: { type: number, avg: payments.amount }
      least: { type: number, min: lines.quantity }
    store: [notes.text]
`;

test("joins through a list and by a prefix, in a sorted index", async () => {
  const stack = await testStack(ORDERS);
  const variant = (product, name, colour) => ({ PK: `PRODUCT#${product}`, SK: `VARIANT#${name}`, colour });
  const lines = [
    { product: 2, variant: "a", quantity: 10 },
    { product: 1, variant: "b", quantity: 9 },
    { product: 2, variant: "a" },
    { product: 1 },
  ];
  await stack.put("app", { PK: "C", SK: "ORDER#1", id: 1, lines }, { PK: "C", SK: "ORDER#1#x", id: "1#x" });
  await stack.drain();
  await stack.put("app", variant(1, "a", "red"), variant(1, "b", "green"), variant(2, "a", "blue"));
  await stack.put(
    "app",
    { PK: "C", SK: "PAYMENT#1#a", amount: 0.1 },
    { PK: "C", SK: "PAYMENT#1#x#b", amount: 0.2 },
    { PK: "C", SK: "PAYMENT#1#😀", amount: "0.7" },
    { PK: "C", SK: "PAYMENT#1$", amount: 5 },
    { PK: "C", SK: "PAYMENT#10#a", amount: 5 },
    { PK: "elsewhere", SK: "NOTE#1#x#1", text: "fragile" },
    { PK: "elsewhere", SK: "NOTE#10#1", text: "urgent" },
  );
  await settled(stack);

  const notes = [{ text: "fragile" }];
  expect(await stack.search("orders", "sort=-paid")).toEqual([
    {
      PK: "C",
      SK: "ORDER#1",
      variants: [{ colour: "green" }, { colour: "blue" }],
      payments: 3,
      paid: 1,
      mean: 0.333333333333333,
      least: 9,
      notes,
    },
    { PK: "C", SK: "ORDER#1#x", payments: 1, paid: 0.2, mean: 0.2, notes },
  ]);
  expect(await stack.find("orders", "colour.eq=blue", "SK")).toEqual(["ORDER#1"]);
});

test("a sum with a member that is no number is unusable, and not the sum of the rest", async () => {
  const stack = await testStack(ORDERS);
  await stack.put("app", { PK: "C", SK: "ORDER#1", id: 1 }, { PK: "C", SK: "PAYMENT#1#a", amount: 5 });
  await stack.put("app", { PK: "C", SK: "PAYMENT#1#b", amount: "five" });
  await stack.drain();
  expect(await stack.search("orders")).toEqual([{ PK: "C", SK: "ORDER#1", payments: 2 }]);
  expect(await stack.count("orders", "paid.gte=0")).toBe(0);
  expect(await stack.verify()).toMatchObject([
    { kind: "unusable", field: "mean", reason: "unusable value" },
    { kind: "unusable", field: "paid", reason: "unusable value" },
  ]);
});

const LISTS = (fields, rest = "") => `
sources:
  lists: { partitionKey: id }
  parts: { partitionKey: { name: id, type: number } }
indexes:
  lists:
    source: lists
    joins:
      parts: { source: parts, on: { id: "{parts}" } }
    fields: { ${fields}, size: { type: number, count: parts } }
    ${rest}
`;

test.each(["name: text", "name: keyword"])(
  "past 1,000 values a join is unusable, never cut short: %s",
  async (name) => {
    const stack = await testStack(LISTS(name));
    const numbers = (length) => Array.from({ length }, (_, n) => n);
    await stack.put("parts", { id: 1 }, { id: 149 });
    await stack.put("lists", { id: "a", name: "A", parts: new Set(numbers(150)) });
    await settled(stack);
    expect(await stack.search("lists")).toEqual([{ id: "a", name: "A", size: 2 }]);

    await stack.put("lists", { id: "a", name: "A", parts: numbers(1001) });
    await stack.drain();
    expect(await stack.search("lists")).toEqual([{ id: "a", name: "A" }]);
    expect(await stack.count("lists", "size.gte=0")).toBe(0);
    expect(await stack.verify()).toMatchObject([
      { kind: "unusable", field: "parts", reason: "too much to join" },
      { kind: "unusable", field: "size", reason: "too much to join" },
    ]);
    expect(await kindsOfRow(stack)).not.toContain("l");
  },
);

test("an item whose where rests on a join that is too large is left out", async () => {
  const stack = await testStack(LISTS("name: text", "where: { parts.note: { ne: recalled } }"));
  const ids = Array.from({ length: 11 }, (_, n) => n);
  for (const id of ids) await stack.put("parts", { id, note: "x".repeat(390 * 1024) });
  await stack.put("lists", { id: "large", parts: ids }, { id: "small", parts: ids.slice(1) });
  await stack.drain();
  expect(await stack.find("lists", "", "id")).toEqual(["small"]);
});

const DOCUMENTS = (members, fields = "") => `
sources:
  documents: { partitionKey: id }
  projects: { partitionKey: id }
  memberships: { partitionKey: user, sortKey: project }
indexes:
  documents:
    source: documents
    joins:
      project: { source: projects, on: { id: "{project}" } }
      members: { source: memberships, on: { project: "{project.id}" }, where: ${members} }
    fields:
      title: text
      org: { type: keyword, from: project.org }
      readers: { type: keyword, from: members.user }
      ${fields}
    require: [org]
    visibleTo: readers
`;

test("require and visibleTo follow joined rows, and a changed rule serves nothing until it is built", async () => {
  const stack = await testStack(DOCUMENTS("{}"));
  const seenBy = (user, org = "acme") => stack.find("documents", `org.eq=${org}&readers.eq=${user}`, "id");
  await stack.put("documents", { id: "d", title: "Plan", project: "p" });
  await stack.put("projects", { id: "p", org: "acme" });
  await stack.put("memberships", { user: "aya", project: "p" }, { user: "ben", project: "p" });
  await stack.put("memberships", { user: "guest", project: "p", role: "guest" });
  await settled(stack);
  expect([await seenBy("aya"), await seenBy("cho")]).toEqual([["d"], []]);

  await stack.delete("memberships", { user: "aya", project: "p" });
  await stack.put("projects", { id: "p", org: "umbrella" });
  await settled(stack);
  expect([await seenBy("ben"), await seenBy("aya", "umbrella"), await seenBy("ben", "umbrella")]).toEqual([
    [],
    [],
    ["d"],
  ]);

  await stack.deploy(DOCUMENTS("{ role: { ne: guest } }"));
  expect((await stack.get("/indexes/documents/search", "org.eq=umbrella&readers.eq=guest")).status).toBe(503);
  await stack.build();
  expect([await seenBy("guest", "umbrella"), await seenBy("ben", "umbrella")]).toEqual([[], ["d"]]);
});

const PRODUCTS = (joined) => `
sources:
  products: { partitionKey: id }
  stock: { partitionKey: id }
indexes:
  products:
    source: products
    ${joined ? 'joins: { stock: { source: stock, on: { id: "{id}" } } }' : ""}
    fields: { name: text, units: { type: number, from: stock.units } }
`;

test("adding or removing a join builds beside the old generation, which serves its other fields", async () => {
  const stack = await testStack(PRODUCTS(false));
  const unitsStatus = async () => (await stack.get("/indexes/products/search", "units.gt=0")).status;
  await stack.put("products", { id: "p", name: "Mug", stock: { units: 1 } });
  await stack.put("stock", { id: "p", units: 5 });
  await stack.drain();

  await stack.deploy(PRODUCTS(true));
  expect([await stack.search("products"), await unitsStatus()]).toEqual([[{ id: "p", name: "Mug" }], 503]);
  await stack.build();
  expect(await stack.search("products")).toEqual([{ id: "p", name: "Mug", stock: { units: 5 } }]);

  // The joined table's trigger and permissions go with the join.
  await stack.deploy(PRODUCTS(false));
  await stack.put("products", { id: "p", name: "Cup" });
  await stack.put("stock", { id: "p", units: 4 });
  const get = (real, request) => (request.table === stack.table("stock") ? Promise.reject(new Error()) : real(request));
  await stack.drain(stack.withStore({ get }));
  expect(await stack.search("products")).toEqual([{ id: "p", name: "Cup" }]);

  await stack.deploy(PRODUCTS(true));
  const { target, generations } = await readCatalog(stack.runtime, "products");
  expect([generations.find(({ id }) => id === target).state, await unitsStatus()]).toEqual(["building", 503]);
  await stack.build();
  expect(await stack.search("products")).toEqual([{ id: "p", name: "Cup", stock: { units: 4 } }]);
});

test("a check during which its index loses a join stops, and reports nothing that the stream no longer brings", async () => {
  const stack = await testStack(PRODUCTS(true));
  await stack.put("products", { id: "p", name: "Mug" });
  await stack.drain();
  await stack.put("stock", { id: "p", units: 5 });

  const findings = [];
  const catchUp = async () => {
    await stack.deploy(PRODUCTS(false));
    await stack.drain();
  };
  const check = stack.verify({ catchUp, report: (finding) => findings.push(finding) });
  await expect(check).rejects.toMatchObject({ code: "generation.retired" });
  expect(findings).toEqual([]);
});

const CHAIN = (on) => `
sources:
  orders: { partitionKey: id }
  products: { partitionKey: id }
  parts: { partitionKey: product, sortKey: name }
  stock: { partitionKey: sku, sortKey: site }
indexes:
  orders:
    source: orders
    joins:
      products: { source: products, on: { id: "{lines.product}" } }
      parts: { source: parts, on: { product: "{products.id}", name: { prefix: "{lines.site}#" } } }
      stock: { source: stock, on: ${on} }
    fields: { units: { type: number, sum: stock.units } }
`;

test.each([
  ["a join and the list that it came from", '{ sku: "{products.sku}", site: "{lines.site}" }', 1001],
  ["a join and the join that it came from", '{ sku: "{products.sku}", site: "{parts.site}" }', 110],
  ["a join and a list that it does not come from", '{ sku: "{products.sku}", site: "{sites}" }', 1111],
])("an on that reads %s pairs their values as SQL does", async (_, on, units) => {
  const stack = await testStack(CHAIN(on));
  await stack.put("products", { id: "p", sku: "P" }, { id: "q", sku: "Q" });
  await stack.put(
    "parts",
    { product: "p", name: "east#1", site: "west" },
    { product: "p", name: "west#1", site: "east" },
    { product: "q", name: "west#1", site: "east" },
  );
  await stack.put(
    "stock",
    { sku: "P", site: "east", units: 1 },
    { sku: "P", site: "west", units: 10 },
    { sku: "Q", site: "east", units: 100 },
    { sku: "Q", site: "west", units: 1000 },
  );
  const lines = [{ product: "p", site: "east" }, { product: "q", site: "west" }, { product: "p" }, { site: "west" }];
  await stack.put("orders", { id: "o", lines, sites: ["east", "west"] });
  await settled(stack);
  expect(await stack.search("orders")).toEqual([{ id: "o", units }]);
});

test("the limit on values counts the pairs that belong together, and not every combination", async () => {
  const stack = await testStack(CHAIN('{ sku: "{products.sku}", site: "{lines.site}" }'));
  const lines = Array.from({ length: 40 }, (_, n) => ({ product: `p${n}`, site: `s${n}` }));
  await stack.put("products", ...lines.map(({ product }) => ({ id: product, sku: product })));
  await stack.put("stock", { sku: "p39", site: "s39", units: 2 }, { sku: "p39", site: "s0", units: 5 });
  await stack.put("orders", { id: "o", lines });
  await settled(stack);
  expect(await stack.search("orders")).toEqual([{ id: "o", units: 2 }]);
});

test("a list that only a later join reads is not multiplied by the values that led to no row", async () => {
  const stack = await testStack(CHAIN('{ sku: "{products.sku}", site: "{sites}" }'));
  const lines = Array.from({ length: 40 }, (_, n) => ({ product: `p${n}` }));
  await stack.put("products", { id: "p7", sku: "P" });
  await stack.put("stock", { sku: "P", site: "s39", units: 2 });
  await stack.put("orders", { id: "o", lines, sites: lines.map((_, n) => `s${n}`) });
  await settled(stack);
  expect(await stack.search("orders")).toEqual([{ id: "o", units: 2 }]);
});

test("a place takes its latitude and its longitude from one row", async () => {
  const stack = await testStack(`
sources:
  chains: { partitionKey: id }
  shops: { partitionKey: chain, sortKey: name }
indexes:
  chains:
    source: chains
    joins: { shops: { source: shops, on: { chain: "{id}" } } }
    fields: { place: { type: geo, from: [shops.lat, shops.lng] } }
`);
  await stack.put("chains", { id: "halves" }, { id: "whole" });
  await stack.put("shops", { chain: "halves", name: "a", lat: 35 }, { chain: "halves", name: "b", lng: 139 });
  await stack.put("shops", { chain: "whole", name: "a", lat: 10 }, { chain: "whole", name: "b", lat: 35, lng: 139 });
  await stack.drain();
  expect(await stack.find("chains", "place.box=34,138,36,140", "id")).toEqual(["whole"]);
  expect(await stack.verify()).toMatchObject([{ reason: "unusable value" }, { reason: "unusable value" }]);
});

test("with latestPerPartition, a rule on a joined value is tested on the latest row alone", async () => {
  const stack = await testStack(`
sources:
  logins: { partitionKey: user, sortKey: at }
  devices: { partitionKey: id }
indexes:
  logins:
    source: logins
    latestPerPartition: true
    joins: { device: { source: devices, on: { id: "{device}" } } }
    where: { device.trusted: true }
    fields: { at: date }
`);
  await stack.put("devices", { id: "desk", trusted: true }, { id: "cafe", trusted: false });
  await stack.put("logins", { user: "aya", at: "2024-05-01", device: "desk" });
  await stack.put("logins", { user: "aya", at: "2024-05-02", device: "cafe" });
  await stack.put("logins", { user: "ben", at: "2024-05-01", device: "cafe" });
  await stack.put("logins", { user: "ben", at: "2024-05-02", device: "desk" });
  await settled(stack);
  expect(await stack.find("logins", "", "user")).toEqual(["ben"]);
});
