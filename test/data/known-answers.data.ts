import { readFileSync } from "node:fs";
import { NumberValue } from "@aws-sdk/lib-dynamodb";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { itemFromWire } from "../../src/core/values/wire.ts";
import { SHIPPED } from "../core/write/fixture.ts";
import { testStack } from "../support/test-stack.ts";
import { csvRows, dataFile, keepIndexInMemory, putBeforeStream, timed } from "./shared-data.ts";

/** The others are indexed in memory first, which spares DynamoDB Local 30,000 requests. */
const STREAMED = 500;

test("media-titles.csv, indexed by a backfill and then through the stream", async () => {
  const { sources, indexes, ...shipped } = parse(SHIPPED);
  const document = { ...shipped, sources: { products: sources.products }, indexes: { products: indexes.products } };
  const stack = await testStack(document, { build: false });
  const rows = csvRows("media-titles.csv").map((row) => ({ ...row, price: row.price && NumberValue.from(row.price) }));
  await timed("media-titles.csv written", () => putBeforeStream(stack, "products", rows.slice(STREAMED)));
  const moveIndex = keepIndexInMemory(stack);
  await timed("media-titles.csv backfilled", () => stack.build());
  await moveIndex();
  await stack.put("products", ...rows.slice(0, STREAMED));
  await stack.drain();

  const galaxies = rows.filter(({ name }) => name?.includes("銀河")).map(({ product_id }) => product_id);
  expect(galaxies).toHaveLength(112);
  expect(await stack.find("products", "name.contains=銀河", "product_id")).toEqual(galaxies.sort());
  const counts = ["", "price.exists=true", "registered_at.exists=true"].map((query) => stack.count("products", query));
  expect(await Promise.all(counts)).toEqual([14_274, 2736, 6958]);

  const { body } = await stack.get("/indexes/products/search", { q: "機動戦士ガンダム" });
  expect(body.items[0].name).toBe("機動戦士ガンダム");
});

test("AWS's sample tables", async () => {
  const stack = await testStack(`
    sources:
      ProductCatalog: { partitionKey: { name: Id, type: number } }
      Forum: { partitionKey: Name }
      Thread: { partitionKey: ForumName, sortKey: Subject }
      Reply: { partitionKey: Id, sortKey: ReplyDateTime }
    indexes:
      bicycles:
        source: ProductCatalog
        where: { ProductCategory: Bicycle }
        fields: { Title: text, Price: number, Color: { type: keyword, many: true } }
      books:
        source: ProductCatalog
        where: { ProductCategory: Book }
        fields: { InPublication: keyword, Authors: { type: keyword, many: true } }
      forums: { source: Forum, fields: { Name: text, Views: number } }
      threads: { source: Thread, fields: { Subject: text, Tags: { type: keyword, many: true }, LastPostedDateTime: date } }
      replies: { source: Reply, latestPerPartition: true, fields: { ReplyDateTime: date, Message: text } }
  `);
  const rows = {};
  for (const { name } of stack.stack.config.sources) {
    rows[name] = JSON.parse(readFileSync(dataFile(`aws-samples/${name}.json`), "utf8"))[name].map(
      (each) => each.PutRequest.Item,
    );
    await stack.putTyped(name, rows[name].map(itemFromWire));
  }
  await stack.drain();

  const has = (list, value) => list?.L.some(({ S }) => S === value);
  const redBicycles = rows.ProductCatalog.filter(({ Color, Price }) => has(Color, "Red") && Number(Price.N) > 100);
  expect(redBicycles.length).toBeGreaterThan(1);
  expect(await stack.find("bicycles", "Color.eq=Red&Price.gt=100", "Id")).toEqual(
    redBicycles.map(({ Id }) => Number(Id.N)),
  );
  expect(await stack.find("books", "InPublication.eq=false&Authors.eq=Author2", "Id")).toEqual([103]);
  expect(await stack.find("forums", "Views.exists=false", "Name")).toEqual(["Amazon S3"]);
  expect(await stack.count("threads", "Tags.eq=index")).toBe(
    rows.Thread.filter(({ Tags }) => has(Tags, "index")).length,
  );
  expect(await stack.find("replies", "", "Message")).toEqual([
    "DynamoDB Thread 1 Reply 2 text",
    "DynamoDB Thread 2 Reply 2 text",
  ]);
  expect((await stack.get("/indexes/books/item", "Id=101")).body.item).toEqual({
    Id: 101,
    InPublication: true,
    Authors: ["Author1"],
  });
  expect(await stack.verify()).toEqual([]);
});
