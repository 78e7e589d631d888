import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseConfig } from "../../../src/core/config/load.ts";
import { attributesRead, defineIndex } from "../../../src/core/definition/definition.ts";
import { accessOf } from "../../../src/core/definition/joins.ts";
import { formatFor } from "../../../src/core/format/layout.ts";

function define(joins, fields = "x: { type: keyword, from: a.x }", rest = "") {
  const config = parseConfig(
    parse(`
sources:
  items: { partitionKey: id }
  app: { partitionKey: PK, sortKey: SK }
  numbered: { partitionKey: { name: id, type: number } }
indexes:
  items:
    source: items
    joins: { ${joins} }
    fields: { ${fields} }
    ${rest}
`),
  );
  return defineIndex({ config, stage: "local" }, config.indexes[0]);
}

const on = (conditions, source = "app", name = "a") => `${name}: { source: ${source}, on: { ${conditions} } }`;
const A = on('PK: "{id}"');

test.each([
  [[on('PK: "{id}"', "nowhere")], /joins.a.source: there is no source "nowhere"; use one of: items/],
  [[on("")], /joins.a.on: name an attribute/],
  [[on("PK: {id}")], /joins.a.on.PK: .* in quotes/],
  [[on("SK: { prefix: {id} }")], /joins.a.on.SK.prefix: .* in quotes/],
  [[on('PK: "A#{id"')], /joins.a.on.PK: put each path in one pair of braces/],
  [[on('PK: "{}"')], /one pair of braces/],
  [[on('PK: "{lines[0].id}"')], /leave out the position/],
  [[on('PK: "{id}", SK: { prefix: "A#{id}" }')], /joins.a.on.SK: end the prefix in fixed text/],
  [[on('PK: { prefix: "A#" }')], /joins.a.on.PK: only a sort key/],
  [[on('id: "A#{id}"', "numbered")], /this key is a number/],
  [[on('id: "1.0"', "numbered")], /joins.a.on.id: .* write it as 1$/],
  [[on('id: "0{id}"', "numbered")], /this key is a number/],
  [['a: { source: app, on: { PK: A }, where: { org: "{org}" } }'], /joins.a.where.org: a rule takes fixed text/],
  [[A, 'n: { type: number, count: "*" }'], /fields.n.count: .* no \* or arithmetic/],
  [[A, "n: { type: number, sum: a.price * a.units }"], /fields.n.sum: .* no \* or arithmetic/],
  [[A, "n: { type: number, max: a.price - a.cost }"], /fields.n.max: .* no \* or arithmetic/],
  [[`${on('PK: "{b.x}"')}, ${on('PK: "{id}"', "app", "b")}`], /move "b" before "a"/],
  [[`${A}, ${on('PK: "{a}"', "app", "b")}`], /joins.b.on.PK: "a" is a join/],
  [[on('PK: "{x}"', "app", "id")], /joins.id: .* rename the join/],
  [['a: { source: items, on: { x: "{x}" }, latest: 3 }'], /joins.a.latest: this goes by the sort key/],
  [[[..."abcdefghi"].map((name) => on('PK: "{id}"', "app", name)).join()], /at most 8 joins/],
  [[A, "a: keyword"], /fields.a: "a" is a join, .* as in a.name/],
  [[A, undefined, "store: [a]"], /store: "a" is a join/],
  [[A, undefined, "where: { a: gold }"], /where: "a" is a join/],
  [[A, "n: { type: number, sum: a }"], /fields.n: "a" is a join/],
  [[A, "n: { type: date, count: a }"], /fields.n.count: count gives a number/],
  [[A, "n: { type: number, count: a, from: b }"], /fields.n.from: .* remove from/],
  [[A, "n: { type: number, min: a.x, max: a.x }"], /fields.n.max: .* remove max/],
  [[A, "a: { type: number, count: a }, x: { type: text, from: a.x }"], /fields.a: .* rename the field/],
  [[A, "id: { type: number, count: a }"], /fields.id: .* rename the field/],
  [["a: { source: app, on: PK }"], /joins.a.on: write a map from/],
  [["a: { source: app, on: { PK: A }, type: inner }"], /joins.a.type: .* add a: \{ exists: true \}/],
  [[A, "n: { type: number, count: true }"], /fields.n.count: write a path/],
  [["a: { source: app, on: { PK: A }, where: { a.hidden: { ne: true } } }"], /joins.a.where.a.hidden: .* write hidden/],
  [[on('a.PK: "{id}"')], /joins.a.on.a.PK: .* write PK/],
  [[on("owner: owner")], /joins.a.on.owner: this is fixed text; .* "\{owner\}"/],
  [[on("PK: id")], /joins.a.on.PK: this is fixed text/],
  [[on(`PK: "$${"{id}"}"`)], /without "\$"/],
  [[on('PK: "{items.id}"')], /joins.a.on.PK: .* write "\{id\}"/],
  [[A, undefined, "where: { x: gold }"], /where.x: .* write a.x/],
  [[A, "x: { type: keyword, from: app.x }"], /joins.a: nothing reads this join; write "a" in place of "app"/],
  [[on('PK: "{id}"', "app", "orders"), "n: { type: number, count: order }"], /write "orders" in place of "order"/],
])("%j is refused with the fix", (parts, message) => {
  expect(() => define(...parts)).toThrow(message);
});

test.each([
  [on('id: "{id}00"', "numbered")],
  ['a: { source: app, on: { PK: A }, where: { org: "{C0FFEE00-1234}" } }'],
  [A, "n: { type: number, sum: a.unit-price }, m: { type: number, sum: a.cost \\/ unit }"],
])("%s is taken, though it is close to a mistake", (...parts) => {
  expect(define(...parts).joins).toHaveLength(1);
});

test.each([
  ['PK: "{id}", SK: PROFILE', "key"],
  ['PK: "{id}", SK: PROFILE, tenant: "{tenant}"', "key"],
  ["PK: PK, SK: settings", "key"],
  ['PK: "$shop#id_{id}"', "partition"],
  ['PK: "{id}"', "partition"],
  ['PK: "{id}", SK: { prefix: "A#" }, kind: note', "partition"],
  ['SK: "{id}"', "copies"],
  ['PK: "{tenant}", email: "{email}"', "copies"],
])("the rows of %s are read by %s", (conditions, access) => {
  expect(accessOf(define(on(conditions)).joins[0])).toBe(access);
});

test("neither the order of the file nor a join that nothing reads changes a definition", () => {
  const fields = "x: { type: keyword, from: a.x }, y: { type: keyword, from: b.y }";
  const B = on('SK: "{id}", PK: "{id}"', "app", "b");
  expect(define(`${B}, ${A}`, fields)).toEqual(define(`${A}, ${on('PK: "{id}", SK: "{id}"', "app", "b")}`, fields));
  expect(define(A, "x: keyword")).toEqual(define("", "x: keyword"));
  expect([define(A, "x: keyword"), define(A), define("", "n: { type: number, count: x }")].map(formatFor)).toEqual([
    2, 4, 4,
  ]);
});

test("only the attributes that an index uses are read, of either table", () => {
  const definition = define(
    `${on('PK: "{a}"')}, ${on('id: "{a.next}"', "items", "b")}`,
    "n: { type: number, sum: lines.cost }, x: { type: keyword, from: b.x.y }",
  );
  expect(attributesRead(definition).sort()).toEqual(["a", "id", "lines"]);
  expect(definition.joins.map(({ used }) => used.map((path) => path.join(".")))).toEqual([
    ["PK", "SK", "next"],
    ["id", "x.y"],
  ]);
});
