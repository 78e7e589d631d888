import { expect, test } from "vitest";
import { restore } from "../../../format/restore.ts";

test("an index of version 0.2 takes where during its upgrade, and searches no text under visibleTo", async () => {
  const stack = await restore("format-2.jsonl");
  const where = JSON.stringify({ OR: [{ name: { contains: "リンゴ" } }, { NOT: { price: { exists: true } } }] });
  const find = (query) => stack.find("items", `shop.eq=a&${query}`, "id");
  const expected = [
    ...new Set([...(await find("name.contains=リンゴ")), ...(await find("price.exists=false"))]),
  ].sort();
  expect(expected).toContain(1);
  expect(await find(`where=${where}`)).toEqual(expected);

  await stack.deploy({ ...stack.document, indexes: { items: { ...stack.document.indexes.items, visibleTo: "tags" } } });
  expect(await find("tags.eq=red&sort=-price")).toEqual([1, 2]);
  for (const query of ["q=cafe", `where=${where}`])
    expect((await stack.get("/indexes/items/search", `shop.eq=a&tags.eq=red&${query}`)).status).toBe(503);
  await stack.build();
  expect(await find("tags.eq=red&q=cafe")).toEqual([1]);
});
