import { expect, test } from "vitest";
import { readCatalogue } from "../../bench/catalogue.ts";
import { Rig } from "../../bench/rig.ts";
import { readJudged, scoreSakuin } from "../../bench/search-box/relevance.ts";
import { measureSpellings } from "../../bench/search-box/spellings.ts";
import { testStack } from "../support/test-stack.ts";
import { csvRows, dataFile } from "./shared-data.ts";

test("the Ryzens of pc-parts.csv", async () => {
  const all = csvRows("pc-parts.csv").map(({ price, ...row }) => row);
  const rows = all.filter(({ name }, place) => /ryzen/i.test(name) || place % 100 === 0);
  const stack = await testStack();
  await stack.put("products", ...rows);
  await stack.drain();
  const names = async (q, limit = 100) =>
    (await stack.pages("products", "search", { q }, () => limit)).flatMap(({ items }) => items.map(({ name }) => name));
  const named = (pattern) => rows.flatMap(({ name }) => (pattern.test(name) ? name : [])).sort();
  const fives = named(/Ryzen 5 /);
  expect(named(/ryzen/i)).toHaveLength(113);
  expect(fives.length).toBeGreaterThan(20);

  for (const limit of [1, 7, 100]) {
    const found = await names("ryzen 5", limit);
    expect(found.slice(0, fives.length).sort()).toEqual(fives);
    expect(found.slice(fives.length)).toContainEqual(expect.stringMatching(/Ryzen [79] /));
  }
  const others = await names("ryzen -5");
  expect(others.filter((name) => fives.includes(name))).toEqual([]);
  expect(others).toContain("AMD Ryzen 7 7800X3D");
  expect((await names('"ryzen 5"')).sort()).toEqual(fives);
});

// These limits lie just below what the code scores today.
test("judged shop searches keep their relevance", async () => {
  const judged = readJudged(dataFile("shop-search"));
  const rig = await Rig.load(judged, "described");
  for (const [scope, least] of Object.entries({ names: 0.8, descriptions: 0.808 })) {
    const { ndcg, empty } = await scoreSakuin(rig, judged, scope);
    expect(ndcg, scope).toBeGreaterThanOrEqual(least);
    expect(empty, scope).toBeLessThanOrEqual(1);
  }
});

test("judged questions keep their relevance", async () => {
  const judged = readJudged(dataFile("cranfield"));
  const { ndcg } = await scoreSakuin(await Rig.load(judged, "described"), judged, "descriptions");
  expect(ndcg).toBeGreaterThanOrEqual(0.365);
});

test("a typo in a name of pc-parts.csv is put right", async () => {
  const { name, products } = readCatalogue(dataFile("pc-parts.csv"));
  const catalogue = { name, products: products.filter((_, place) => place % 10 === 0) };
  const { typo, unfinished } = await measureSpellings(await Rig.load(catalogue, "plain"), catalogue, "test", 300);
  expect(typo.found).toBeGreaterThanOrEqual(0.97);
  expect(unfinished.found).toBeGreaterThanOrEqual(0.88);
});
