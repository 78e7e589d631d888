import { expect, onTestFinished, test, vi } from "vitest";
import { parseSearch } from "../../../src/core/query/parse/from-parameters.ts";
import { Reader } from "../../../src/core/query/reader.ts";
import { Budget } from "../../../src/core/query/segments/budget.ts";
import { SegmentSearch } from "../../../src/core/query/segments/search.ts";
import { createCache } from "../../../src/core/store/cache.ts";
import { memoryIndex } from "../../support/segments.ts";

test.for([
  [1000, 1800],
  [5000, 200],
  [5000, 4000],
])(
  "with a budget of %i, of which finding took %i, a page and its related items stay within the limit",
  ([readBudget, found]) => {
    const budget = new Budget(readBudget);
    budget.rows("pending", 0, found);
    for (const _ of ["page", "related"]) budget.rows("documents", 0, Math.max(1, budget.unitsForHits));
    expect(() => budget.round()).not.toThrow();
  },
);

test("a tenant's cost is the same whichever blocks others have pushed out of the cache", async () => {
  const rows = Array.from({ length: 120 }, (_, n) => ({ tenant: "a", name: `mug ${n}`, price: n }));
  const stack = await memoryIndex(
    { require: ["tenant"], fields: { tenant: "keyword", name: "text", price: "number" } },
    rows,
  );
  const cache = createCache();
  const reader = new Reader(stack.runtime, stack.stack, undefined, { isolateTenants: true, cache });
  const query = parseSearch([...new URLSearchParams("tenant.eq=a&q=mug&sort=price")]);
  const cold = await reader.search("s", query);
  // The directory stays, and the page that it shares with the first columns goes.
  for (const name of [...cache.keys()]) if (!name.endsWith(" block 0")) cache.delete(name);
  expect((await reader.search("s", query)).cost).toEqual(cold.cost);
});

test("a facet that is named many times is counted once", async () => {
  const stack = await memoryIndex({ fields: { name: "text", price: "number" } }, [{ name: "mug", price: 5 }]);
  const matches = vi.spyOn(SegmentSearch.prototype, "matches");
  onTestFinished(() => matches.mockRestore());
  const { body } = await stack.get("/indexes/s/search", `price.gt=9${"&facets=price:0".repeat(50)}&facets=price:1,9`);
  expect(body.facets.price.values).toEqual({ 1: 1, 9: 0 });
  expect(matches).toHaveBeenCalledOnce();
});
