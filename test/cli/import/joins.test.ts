import { expect, test } from "vitest";
import { parse } from "yaml";
import { firstPass } from "../../../src/cli/import/first-pass.ts";
import { parseConfig } from "../../../src/core/config/load.ts";
import { findSource } from "../../../src/core/definition/config.ts";
import { typed } from "../../support/test-stack.ts";
import { fileOf } from "./files.ts";

const config = parseConfig(
  parse(`
sources:
  orders: { partitionKey: id }
  customers: { partitionKey: id }
  notes: { partitionKey: id }
indexes:
  orders:
    source: orders
    where: { customer.banned: { ne: true } }
    joins:
      customer: { source: customers, on: { id: "{customer}" } }
      notes: { source: notes, on: { order_id: "{id}" }, where: { hidden: { ne: true } } }
    fields:
      credit: { type: number, from: customer.credit }
      authors: { type: keyword, from: notes.author, many: true }
      minutes: { type: number, sum: notes.minutes }
      parcels: { type: number, count: boxes }
      best: { type: number, max: bids }
`),
);

test.for([
  [
    "orders",
    'id,Customer,minutes,boxes,bids\no1,7 ,some,"[{""kg"":1}]","[1,2]"',
    { id: "o1", customer: "7", minutes: "some", boxes: [{ kg: 1 }], bids: [1, 2] },
  ],
  ["customers", 'id,Credit,banned\n7,"1,200",TRUE', { id: "7", credit: 1200, banned: true }],
  [
    "notes",
    'id,Order ID,author,minutes,hidden\nn1,o1 ,"Ito, Mika",5,FALSE',
    { id: "n1", order_id: "o1", author: "Ito, Mika", minutes: 5, hidden: false },
  ],
])("a joined path types the cells of the source that holds it, and no others: %s", async ([source, content, item]) => {
  const input = { file: fileOf("rows.csv", content), map: new Map() };
  const checked = await firstPass(input, { config, stage: "local" }, findSource(config, source), () => {});
  const items = [];
  for await (const each of checked.read()) items.push(each);
  expect([items, checked.warnings]).toEqual([[typed(item)], []]);
});

test.for([
  ["orders", "id,client,bids\no1,7,[1]", "customer"],
  ["notes", "id,order,author,minutes\nn1,o1,Ito,5", "order_id"],
])("a file of %s without the attribute that a join goes by is warned of", async ([source, content, name]) => {
  const input = { file: fileOf("rows.csv", content), map: new Map() };
  const { warnings } = await firstPass(input, { config, stage: "local" }, findSource(config, source), () => {});
  expect(warnings).toEqual([`No row has ${name}. If the file has another name for it, give --map.`]);
});
