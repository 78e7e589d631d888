import { DynamoDBDocumentClient } from "@aws-sdk/lib-dynamodb";
import { Entity } from "electrodb";
import { expect, test } from "vitest";
import { testStack } from "../../support/test-stack.ts";

const CONFIG = `
sources:
  app: { partitionKey: pk, sortKey: sk }
indexes:
  articles:
    source: app
    where: { __edb_e__: article, draft: { ne: true } }
    fields: { title: text, tags: { type: keyword, many: true } }
  comments:
    source: app
    where: { sk: { prefix: $comment } }
    fields: { title: text, articleId: keyword }
`;

function entity(stack, name, attributes, composite) {
  const primary = { pk: { field: "pk", composite: ["articleId"] }, sk: { field: "sk", composite } };
  return new Entity(
    {
      model: { entity: name, version: "1", service: "blog" },
      attributes: { articleId: { type: "string" }, title: { type: "string" }, ...attributes },
      indexes: { primary },
    },
    { table: stack.table("app"), client: DynamoDBDocumentClient.from(stack.plainClient()) },
  );
}

test("a single table written with ElectroDB keeps its entity types apart and its drafts out", async () => {
  const stack = await testStack(CONFIG, { build: false });
  const articles = entity(stack, "article", { draft: { type: "boolean" }, tags: { type: "set", items: "string" } }, []);
  const comments = entity(stack, "comment", { commentId: { type: "string" } }, ["commentId"]);
  const titles = async (index, query = "title.contains=tea") => {
    await stack.drain();
    return stack.find(index, query, "title");
  };

  await articles.create({ articleId: "1", title: "Green tea", tags: ["drink", "japan"] }).go();
  await articles.create({ articleId: "2", title: "Secret tea", draft: true }).go();
  await stack.build();
  await comments.create({ articleId: "1", commentId: "1", title: "More tea" }).go();
  expect([await titles("articles"), await titles("comments")]).toEqual([["Green tea"], ["More tea"]]);
  expect(await titles("articles", "tags.eq=japan&tags.eq=drink")).toEqual(["Green tea"]);
  expect(JSON.stringify(await stack.indexRows())).not.toContain("Secret");

  await articles.patch({ articleId: "2" }).set({ draft: false }).go();
  await articles.patch({ articleId: "1" }).set({ draft: true }).go();
  await comments.delete({ articleId: "1", commentId: "1" }).go();
  expect([await titles("articles"), await titles("comments")]).toEqual([["Secret tea"], []]);
  expect(await stack.verify()).toEqual([]);
});
