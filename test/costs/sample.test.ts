import { expect, test } from "vitest";
import { scaleItems } from "../../src/cli/estimate/item-count.ts";
import { takeSample } from "../../src/cli/estimate/sample.ts";
import { defineIndex } from "../../src/core/definition/definition.ts";
import { putAll } from "../../src/core/store/batches.ts";
import { optionsFor, sakuin } from "../support/cli.ts";
import { testStack, typed } from "../support/test-stack.ts";

const CONFIG = {
  sources: { app: { partitionKey: "pk", sortKey: "sk" } },
  indexes: {
    tickets: { source: "app", where: { kind: "ticket" }, fields: { sk: "keyword" } },
    latest: { source: "app", latestPerPartition: true, fields: { sk: "keyword" } },
  },
};

/** In each tenant's partition, the comments sort before the tickets. */
async function singleTable(tenants, comments, tickets) {
  const stack = await testStack(CONFIG, { build: false });
  const kinds = [...Array(comments).fill("comment"), ...Array(tickets).fill("ticket")];
  const rows = Array.from({ length: tenants }, (_, tenant) =>
    kinds.map((kind, n) => typed({ pk: `tenant#${tenant}`, sk: `${kind}#${n}`, kind })),
  );
  await putAll(stack.runtime, stack.table("app"), rows.flat());
  const [ticketIndex, latestIndex] = stack.stack.config.indexes.map((index) => defineIndex(stack.stack, index));
  return { stack, ticketIndex, latestIndex };
}

test("a sample stands for rows at the ends of partitions, and the command gives its range", async () => {
  const { stack, ticketIndex, latestIndex } = await singleTable(40, 17, 3);
  const sample = await takeSample(stack.runtime, ticketIndex, 200);
  expect(sample.items.likely).toBe(120);
  expect(sample).toMatchObject({ complete: false, cutShort: false, tableRows: 800 });

  const latest = await takeSample(stack.runtime, latestIndex, 200);
  expect(latest.items.likely).toBe(40);
  expect(new Set(latest.rows.map(({ sk }) => sk.S))).toEqual(new Set(["ticket#19"]));

  const { low, high } = sample.items;
  expect([low < 120, high > 120]).toEqual([true, true]);
  const { stdout } = await sakuin(["estimate", "tickets", "--sample", "200", ...optionsFor(stack)]);
  expect(stdout).toContain("tickets: about 120 items");
  expect(stdout).toContain(`The table may have from ${low} to ${high} items`);
});

test("a partition too long to finish, or an outdated count, leaves only what is certain", async () => {
  const { stack, ticketIndex } = await singleTable(1, 240, 10);
  expect(await takeSample(stack.runtime, ticketIndex, 20)).toMatchObject({
    rowsRead: 200,
    cutShort: true,
    items: { low: 0, high: 50 },
  });
  expect(await takeSample(stack.runtime, ticketIndex, 30)).toMatchObject({
    complete: true,
    items: { likely: 10, low: 10, high: 10 },
  });
  const outdated = stack.withStore({ describe: async (real, table) => ({ ...(await real(table)), items: 0 }) });
  expect((await takeSample(outdated, ticketIndex, 20)).items).toEqual({ likely: 0, low: 0 });
});

test("the range holds the true count in 19 of 20 samples of uneven partitions, and is of use", () => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const table = Array.from({ length: 2000 }, () => {
    const rows = Math.ceil(100 * random() ** 3);
    return { rows, items: Math.round(rows * random() ** 2) };
  });
  const [rows, items] = ["rows", "items"].map((name) => table.reduce((sum, partition) => sum + partition[name], 0));
  const ranges = Array.from({ length: 200 }, () =>
    scaleItems(
      table.filter(() => random() < 0.1),
      rows,
      false,
    ),
  );
  expect(ranges.filter(({ low, high }) => low <= items && items <= high).length).toBeGreaterThanOrEqual(190);
  expect(Math.max(...ranges.map(({ low, high }) => high / low))).toBeLessThan(2);
});
