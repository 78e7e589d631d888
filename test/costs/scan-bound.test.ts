import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { generateCatalogue } from "../../bench/catalogue.ts";
import { readUnits } from "../../src/core/store/units.ts";
import { itemBytes } from "../../src/core/values/attribute.ts";
import { MemoryStore } from "../simulation/memory-store.ts";
import { TestStack, typed } from "../support/test-stack.ts";

// Units follow from the sizes of the rows read, so the in-memory store gives the same as DynamoDB Local. Nothing is cached.

const SEARCHES = Number(process.env.SEARCHES ?? 40);
const url = (n) => `https://example.com/p/${100_000 + n}/details/index.html`;
const TABLES = {
  urls: {
    rows: Array.from({ length: 1500 }, (_, n) =>
      typed({ product_id: `${n}`, name: url(n), price: n % 97, category: "page" }),
    ),
    hard: ["example.com/p/100700", url(700), "example.com/p/1007000", "html/example", "e t l"],
  },
  names: {
    rows: generateCatalogue(2000).products.map(({ row }) => row),
    hard: ["a e i o u q", "a e i o u", "r l a ex", "-", "zzzzzzzzzz aaaaarrrrr ririririri elelelelel"],
  },
};

describe.for(["urls", "names"])("on %s", (table) => {
  const { rows, hard } = TABLES[table];
  const scan = readUnits(
    rows.reduce((sum, row) => sum + itemBytes(row), 0),
    false,
  );
  const stack = new TestStack();
  beforeAll(async () => {
    const fields = { name: "text", category: "keyword", price: "number" };
    await stack.deploy(
      { sources: { s: { partitionKey: "product_id" } }, indexes: { s: { source: "s", fields } } },
      new MemoryStore(),
    );
    await stack.putTyped("s", rows);
    await stack.build();
  });

  test("no search costs over 3 times a Scan of the bare rows, plus 20 units", async () => {
    const part = fc
      .tuple(fc.constantFrom(...rows), fc.nat(30), fc.constantFrom(1, 1, 2, 3, 6, 40))
      .map(([row, from, length]) => row.name.S.substr(from % row.name.S.length, length));
    const words = fc.array(fc.oneof(part, part, fc.stringMatching(/^[a-z]{5,10}$/)), { minLength: 1, maxLength: 5 });
    const options = fc.subarray(
      ["price.gte=90", "price.lt=5000", "category.ne=x", "sort=-price", "limit=1000", "total=true", "facets=category"],
      { maxLength: 4 },
    );
    const drawn = fc.sample(
      fc.tuple(
        words.map((each) => each.join(" ")),
        options,
      ),
      { seed: 1, numRuns: SEARCHES, unbiased: true },
    );
    for (const [text, others] of [...hard.map((each) => [each, []]), ...drawn]) {
      for (const parameter of ["name.contains", "q"]) {
        const query = [`${parameter}=${encodeURIComponent(text)}`, ...others].join("&");
        const { body } = await stack.get("/indexes/s/search", query);
        expect(body.stopped, query).toBeUndefined();
        expect.soft(body.cost.readUnits, `${query}, with a Scan at ${scan}`).toBeLessThanOrEqual(3 * scan + 20);
      }
    }
  });

  if (table !== "urls") return;
  test("a long needle finds its one item for less than a Scan", async () => {
    for (const needle of hard.slice(0, 2)) {
      const { body } = await stack.get("/indexes/s/search", { "name.contains": needle });
      expect(body.items.length).toBe(1);
      expect(body.cost.readUnits).toBeLessThan(scan);
    }
  });
});
