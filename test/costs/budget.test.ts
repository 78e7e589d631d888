import { expect, test } from "vitest";
import { testStack } from "../support/test-stack.ts";

const READ_BUDGET = 20;

test("a request to a sorted index overruns its budget by one head at most, though heads grow as it reads on", async () => {
  const stack = await testStack({
    sources: { notes: { partitionKey: "id" } },
    indexes: {
      notes: {
        source: "notes",
        fields: { title: "keyword", rank: "number" },
        store: ["body"],
        readBudget: READ_BUDGET,
      },
    },
  });
  // In the order of both lists, small items come first and promise that the rest are as cheap.
  const notes = Array.from({ length: 40 }, (_, rank) => ({
    id: `${rank}`,
    title: rank < 5 ? "xa" : "xb",
    rank,
    body: "-".repeat(rank < 5 ? 1 : 15_000),
  }));
  await stack.put("notes", ...notes);
  await stack.drain();
  // A lease that ran out on a slow machine would add a read of the catalog.
  stack.runtime = { ...stack.runtime, timing: { ...stack.runtime.timing, lease: 600_000 } };

  const largeHeadUnits = 2;
  for (const query of ["title.prefix=x", "sort=rank", "title.prefix=x&rank.gte=0&sort=-rank"]) {
    const pages = await stack.pages("notes", "search", query, () => 100);
    expect(new Set(pages.flatMap(({ items }) => items.map(({ id }) => id))).size, query).toBe(40);
    for (const { cost } of pages) expect(cost.readUnits, query).toBeLessThan(READ_BUDGET + largeHeadUnits);
    for (const { cost } of pages.slice(0, -1)) expect(cost.readUnits, query).toBeGreaterThan(READ_BUDGET / 2);
  }
});

test("a count does not go through every value of a field that holds many", async () => {
  const stack = await testStack({
    sources: { posts: { partitionKey: "id" } },
    indexes: { posts: { source: "posts", fields: { tags: { type: "keyword", many: true }, rank: "number" } } },
  });
  const tags = Array.from({ length: 40 }, (_, number) => `tag-${number}`);
  await stack.put("posts", ...Array.from({ length: 40 }, (_, rank) => ({ id: `${rank}`, rank, tags })));
  await stack.drain();

  const { body } = await stack.get("/indexes/posts/count", "tags.prefix=tag");
  expect(body.count).toBe(40);
  // The list of tags is over 60 units long.
  expect(body.cost.readUnits).toBeLessThan(10);
});

test("one item that needs its head does not make a count go through each of its ranges", async () => {
  const stack = await testStack({
    sources: { rows: { partitionKey: "id" } },
    indexes: { rows: { source: "rows", fields: { a: "number", b: "number", label: "keyword" }, store: ["filler"] } },
  });
  const filler = "-".repeat(800);
  const rows = Array.from({ length: 400 }, (_, n) => ({ id: `${n}`, a: n, b: n, label: "short", filler }));
  await stack.put("rows", ...rows, { id: "large", a: 100, b: 100, label: "long".repeat(300) });
  await stack.drain();

  const unitsOf = async (query) => (await stack.get("/indexes/rows/count", `${query}&by=label`)).body.cost.readUnits;
  expect(await unitsOf("a.gte=0&a.orMissing=true&b.gte=0&b.orMissing=true")).toBeLessThan(
    1.5 * (await unitsOf("a.gte=0")),
  );
});
