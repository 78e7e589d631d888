import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { readCatalog } from "../../src/core/catalog/catalog-table.ts";
import { LATEST_FORMAT } from "../../src/core/format/layout.ts";
import { purge } from "../../src/core/maintain/merge/purge.ts";
import { sweep } from "../../src/core/maintain/sweep/sweep.ts";
import { newFilterBlocks } from "../../src/core/segment/id-filter.ts";
import { createMerging, MERGE_LIMITS } from "../../src/core/store/merging.ts";
import { Pacer, UNLIMITED } from "../../src/core/store/pacer.ts";
import { runMergeJob, withLimits } from "../support/segments.ts";
import { storedWords } from "../support/stored-values.ts";
import { generations, restore } from "./restore.ts";

// Each file holds a configuration and every row that a release stored for it. Never edit one that has been released:
// users have such rows. A new format adds a file, which save.ts writes.

const found = (stack, query) => stack.find("items", `shop.eq=a&${query}`, "id");
const get = async (stack, action, query) => (await stack.get(`/indexes/items/${action}`, `shop.eq=a&${query}`)).body;
const differences = async (stack) => (await stack.verify()).filter(({ kind }) => kind !== "unusable");

async function expectOnlySuccessorAfterSweep(stack) {
  const later = { ...stack.runtime, now: () => Date.now() + stack.runtime.timing.sweepAfter };
  await sweep(later, stack.stack, { pacer: new Pacer(later, UNLIMITED) });
  expect(await generations(stack)).toEqual([`${LATEST_FORMAT} ready`]);
  const { target } = await readCatalog(stack.runtime, "items");
  expect((await stack.indexRows()).filter(({ pk }) => !pk.S.startsWith(target))).toEqual([]);
  expect(await differences(stack)).toEqual([]);
}

test("the current format has its file", () => {
  expect(existsSync(new URL(`format-${LATEST_FORMAT}.jsonl`, import.meta.url))).toBe(true);
});

test.for([1, 2])("text in format %i answers 503, is rebuilt from its source, and is swept", async (format) => {
  const stack = await restore(`format-${format}.jsonl`);
  const refusal = { status: 503, body: { error: { code: "index.building" } } };
  expect(await stack.get("/indexes/items/search", "shop.eq=a")).toMatchObject(refusal);

  // Until the deployment retires it, a rollback could bring back a release that needs these changes.
  await stack.put("items", { id: 6, shop: "a", name: "浜﨑" });
  const records = await stack.takeRecords("items");
  expect((await stack.deliver(records)).batchItemFailures).toHaveLength(records.length);

  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual([`${format} retired`, "4 building"]);
  expect((await stack.deliver(records)).batchItemFailures).toEqual([]);
  expect(await stack.get("/indexes/items/search", "shop.eq=a")).toMatchObject(refusal);

  await stack.build();
  expect(await found(stack, "name.contains=リンゴ&price.lt=150&at.eq=2024-05-01")).toEqual([1]);
  expect(await found(stack, "q=浜崎")).toEqual([6]);
  await expectOnlySuccessorAfterSweep(stack);
});

test("a sorted index of format 2 is not rebuilt, and a change that was cut off is finished", async () => {
  const stack = await restore("format-2-sorted.jsonl");
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["2 ready"]);
  expect(await found(stack, "sku.eq=a1&sort=-at")).toEqual([1, 44]);
  // Items 44 and 47 have sample rows. 47 is on its way from shop b, and its count of writes includes such a row.
  expect((await differences(stack)).map(({ kind, key }) => [kind, key.id.N])).toEqual([["stale", "47"]]);

  await stack.put("items", { id: 47, shop: "a", sizes: [7] });
  await stack.delete("items", { id: 44 });
  await stack.drain();
  expect(await found(stack, "sizes.eq=7")).toEqual([1, 47]);
  expect(await stack.search("items", "shop.eq=b&sizes.gte=0")).toEqual([]);
  expect(await differences(stack)).toEqual([]);
});

async function expectAnswers(stack) {
  for (const [query, ids] of [
    ["q=りんご&price.lt=150&at.eq=2024-05-01&sku.eq=a1", [1]],
    ["q=バイオリン 42&in=about&match=all", [1]],
    ["q=wifi keybaord", [2]],
    ["name.contains=%2B%2B&name.contains=ｶ", [2]],
    ["name.contains=eyboar", [2]],
    ["name.eq=filler 161", [161]],
    ["q=deleted", []],
    ["q=replaced", []],
    ["q=moved", []],
    ["price.exists=true&sort=price", [2, 6, 1]],
    ["q=-filler&sort=-name", [2, 6, 1]],
  ]) {
    expect(await found(stack, query), query).toEqual(ids);
  }
  expect(await stack.search("items", "shop.eq=b")).toEqual([{ id: 7, shop: "b", name: "moved", price: "ask" }]);
  expect(await get(stack, "search", "q=林檎&highlight=true")).toMatchObject({
    items: [{ id: 1, name: "Café 林檎", about: ["ヴァイオリンの音色", 42], lines: [{ sku: "A1" }], price: 120.5 }],
    highlights: [{ name: [[5, 7]] }],
  });
  expect(await get(stack, "search", "total=true&facets=tags&limit=2")).toMatchObject({
    items: [{ id: 1 }, { id: 6 }],
    total: { count: 65, exact: true },
    facets: { tags: { values: { red: 2, "x\0": 1 } } },
  });
  expect((await get(stack, "item", "id=2")).item).toMatchObject({ note: "AP8=" });
  expect(await differences(stack)).toEqual([]);
}

async function expectAnswersBeforeAndAfterMerge(stack) {
  const { plan } = await get(stack, "search", "explain=true");
  expect(plan).toMatchObject({
    segments: 2,
    ranges: expect.arrayContaining([expect.objectContaining({ list: "pending", entries: 3 })]),
  });
  await expectAnswers(stack);

  await stack.put("items", { id: 100, shop: "a", name: "filler 梨" });
  const merging = createMerging({ ...MERGE_LIMITS, pendingRows: 1, columnBlockBytes: 1 });
  await stack.drain({ ...stack.runtime, merging });
  expect(await found(stack, "q=梨")).toEqual([100]);
  await expectAnswers(stack);
}

/** How many blocks of a column a request for all of its values reads, beyond one for each segment and the pending rows. */
async function furtherBlocks(stack, field) {
  const { plan } = await get(stack, "search", `explain=true&facets=${field}`);
  return plan.ranges.find((range) => range.field === field).entries - plan.segments - 1;
}

test("format 3 is searched, changed and merged as it is while it is rebuilt, and is then swept", async () => {
  const stack = await restore("format-3.jsonl");
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["3 ready", "4 building"]);
  await expectAnswersBeforeAndAfterMerge(stack);
  // After a rollback, the earlier release must be able to read what this one has merged.
  expect(await furtherBlocks(stack, "price")).toBe(0);

  await stack.build();
  await expectAnswers(stack);
  await expectOnlySuccessorAfterSweep(stack);
});

test("format 3 gets no record that its own release cannot read, so a purge of it must name the tenant", async () => {
  const stack = await restore("format-3.jsonl");
  await stack.delete("items", { id: 2 });
  await stack.drain(withLimits(stack.runtime, { unlocatedRows: 1, locatedWeight: 0 }));
  const rows = await stack.indexRows();
  expect(rows.filter(({ pk, kind, locations }) => (pk.S[8] === "w" && !kind) || locations)).toEqual([]);

  const runtime = { ...stack.runtime, timing: { ...stack.runtime.timing, sweepAfter: 0 } };
  const pacer = new Pacer(runtime, UNLIMITED);
  await expect(purge(runtime, "items", { pacer })).rejects.toMatchObject({ code: "index.format" });
  await purge(runtime, "items", { pacer, tenant: new Map([["shop", "a"]]) });
  expect(await storedWords(stack, ["deleted by", "replaced by", "Wi-Fi", "pear"])).toEqual(["pear"]);
});

test("each format keeps the shape of its filters, which a reader works out from a segment's size", () => {
  const ids = Array.from({ length: 7000 }, (_, n) => `${n}`.padStart(16, "0"));
  const sizesIn = (format) => newFilterBlocks(ids, format).map(({ raw }) => raw.length);
  expect(sizesIn(3)).toEqual([4375, 4375]);
  expect(sizesIn(4)).toEqual([3500, 3500, 3500]);
});

test("format 4 is searched, and then changed and merged, with no rebuild", async () => {
  const stack = await restore("format-4.jsonl");
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["4 ready"]);
  expect(await furtherBlocks(stack, "tags")).toBeGreaterThan(5);
  expect(await found(stack, "tags.eq=lot 120&tags.eq=batch 159&sort=-at")).toEqual([159, 120]);
  expect(await found(stack, "at.lt=1600102000&sort=at")).toEqual([100, 101]);
  await expectAnswersBeforeAndAfterMerge(stack);
});

test("the links and copies of format 4 carry a change of a joined row to its items, with no rebuild", async () => {
  const stack = await restore("format-4-joins.jsonl");
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["4 ready", "4 ready"]);
  const expectFound = async (query, ids) => {
    for (const index of ["items", "sorted"])
      expect(
        (await stack.find(index, query, "id")).sort((a, b) => a - b),
        `${index} ${query}`,
      ).toEqual(ids);
  };
  await expectFound("country.eq=DE", [1, 4, 7, 10]);
  await expectFound("stars.gte=3", [1, 2]);

  await stack.put("makers", { maker_id: "m2", country: "DE" });
  await stack.put("reviews", { review_id: "r4", item_id: 1, stars: 5 }, { review_id: "r2", item_id: 3, stars: 3 });
  await stack.drain();
  await expectFound("country.eq=DE", [1, 2, 4, 5, 7, 8, 10, 11]);
  await expectFound("stars.eq=8&stars.eq=3", [1, 3]);
  expect(await differences(stack)).toEqual([]);
});

test("format 4 in shards is searched and changed, and a job serves its records", async () => {
  const stack = await restore("format-4-shards.jsonl");
  await stack.deploy(stack.document);
  expect(await generations(stack)).toEqual(["4 ready"]);
  await stack.delete("items", { id: 23 });
  await stack.drain();
  const counts = { count: 22, groups: { fresh: 11, kept: 11 } };
  expect([await get(stack, "count", "by=tag"), await differences(stack)]).toMatchObject([counts, []]);

  // The file may have been saved under a clock that was ahead of this one.
  const [{ createdAt }] = (await readCatalog(stack.runtime, "items")).generations;
  const { eraseEvery } = stack.runtime.timing;
  for (const weeks of [2, 3]) {
    await runMergeJob({ ...stack.runtime, now: () => Math.max(createdAt, Date.now()) + weeks * eraseEvery });
  }
  expect((await stack.indexRows()).filter(({ pk }) => pk.S[8] === "w")).toEqual([]);
  expect(await storedWords(stack, ["former", "fresh"])).toEqual(["fresh"]);
  expect([await get(stack, "count", "by=tag"), await differences(stack)]).toMatchObject([counts, []]);
});
