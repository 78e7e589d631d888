import { describe, expect, test } from "vitest";
import { writeItems } from "../../../src/cli/import/write-items.ts";
import { SakuinError } from "../../../src/core/errors.ts";
import { scanAll } from "../../../src/core/store/batches.ts";
import { pacerFor } from "../../../src/core/store/pacer.ts";
import { optionsFor, sakuin } from "../../support/cli.ts";
import { PRODUCTS, testStack, typed } from "../../support/test-stack.ts";
import { fileOf, itemsIn } from "./files.ts";

const rows = (count) => `product_id,price\n${Array.from({ length: count }, (_, n) => `p${n},${n}\n`).join("")}`;

async function stored(stack) {
  const items = [];
  for await (const page of scanAll(stack.runtime, { table: stack.table("products"), consistent: true }))
    items.push(...page);
  return items;
}

/** Writes on a clock that only sleeping moves, and gives the second at which each item was sent. */
async function write(stack, items, put = (real, ...args) => real(...args), { stage = "local", ...limits } = {}) {
  const start = Date.now();
  let now = start;
  const seconds = [];
  const timed = (real, table, batch) => {
    seconds.push(...batch.map(() => (now - start) / 1000));
    return put(real, table, batch);
  };
  const sleep = async (delay) => {
    now += delay;
  };
  const runtime = stack.withStore({ put: timed }, { now: () => now, sleep });
  const pacer = pacerFor(runtime, { stage }, limits);
  await writeItems(runtime, stack.table("products"), pacer, items, () => {});
  return seconds;
}

describe("writing", () => {
  const emptyStack = () => testStack(PRODUCTS, { build: false });

  test("writes files of 0, 24, 25, 26, 50 and 401 rows whole", async () => {
    const stack = await emptyStack();
    for (const count of [0, 24, 25, 26, 50, 401]) {
      await write(stack, itemsIn("a.csv", rows(count)));
      expect(await stored(stack)).toHaveLength(count);
    }
  });

  test("fills a table that takes one item at a time and throttles in between", async () => {
    const stack = await emptyStack();
    let calls = 0;
    await write(stack, itemsIn("a.csv", rows(25)), async (real, table, [first, ...unprocessed]) => {
      if (calls++ % 2 === 0) throw new SakuinError("store.throttled", "slow down");
      await real(table, [first]);
      return { unprocessed };
    });
    expect(await stored(stack)).toHaveLength(25);
  });

  test("gives up on a table that takes nothing", async () => {
    const writing = write(await emptyStack(), itemsIn("a.csv", rows(3)), (_, __, unprocessed) => ({ unprocessed }));
    await expect(writing).rejects.toThrow("3 items are left unprocessed");
  });

  test("writes items that stand at each of DynamoDB's limits", async () => {
    const stack = await emptyStack();
    const file = [
      `{"product_id":"${"k".repeat(2048)}"}`,
      `{"product_id":"p1","a":"${"x".repeat(409_587)}"}`,
      `{"product_id":"p2","a":${"[".repeat(31)}1${"]".repeat(31)}}`,
      `{"product_id":"p3","a":[9.${"9".repeat(37)}e125,1e-130,-0,0e999,1.${"0".repeat(50)}]}`,
      `{"product_id":"p4","__proto__":{"constructor":1}}`,
    ];
    await write(stack, itemsIn("a.jsonl", file.join("\n")));
    expect(await stored(stack)).toHaveLength(file.length);
  });
});

describe("pace", () => {
  const file = (count) => itemsIn("a.csv", rows(count));
  const provision = (stack, units) =>
    stack.client.updateTable({
      TableName: stack.table("products"),
      BillingMode: "PROVISIONED",
      ProvisionedThroughput: { ReadCapacityUnits: 5, WriteCapacityUnits: units },
    });

  test("keeps to a quarter of a provisioned table in every second, unless it is told a rate or is local", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    await provision(stack, 40);
    const evenly = (rate) => Array.from({ length: 60 }, (_, n) => Math.floor(n / rate));
    expect(await write(stack, file(60), undefined, { stage: "prod" })).toEqual(evenly(10));
    expect(await write(stack, file(60), undefined, { stage: "prod", write: 20 })).toEqual(evenly(20));
    expect(await write(stack, file(60))).toEqual(evenly(60));
  });

  test("follows a change of capacity", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    await provision(stack, 4);
    const put = async (real, ...args) => {
      if (args[1][0].product_id.S === "p0") await provision(stack, 400);
      return real(...args);
    };
    const seconds = await write(stack, file(300), put, { stage: "prod" });
    expect(seconds[59]).toBe(59);
    expect(seconds.at(-1)).toBeLessThan(65);
  });

  test("stays slower for a while after it has been throttled", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    let refusals = 40;
    const put = async (real, ...args) => {
      if (refusals-- > 0) throw new SakuinError("store.throttled", "slow down");
      return real(...args);
    };
    const seconds = await write(stack, file(600), put, { stage: "prod" });
    expect(await stored(stack)).toHaveLength(600);
    // The last 400 rows met no throttle, and would take 0.2 s at the full rate.
    expect(seconds.at(-1) - seconds.at(-400)).toBeGreaterThan(1);
  });
});

describe("sakuin import", () => {
  test("writes a file that the index then finds", async () => {
    const stack = await testStack();
    const file = fileOf("a.csv", '\ufeff番号,Name,price\r\n00001,"緑茶, 500ml","¥1,200"\r\n');
    const result = await sakuin([
      "import",
      "products",
      file,
      "--map",
      "番号=product_id",
      "--json",
      ...optionsFor(stack),
    ]);
    expect(JSON.parse(result.stdout)).toEqual({
      source: "products",
      table: stack.table("products"),
      imported: 1,
      items: 1,
    });
    expect(result.stderr).toContain("No row has category, registered_at.");
    await stack.drain();
    expect(await stack.search("products", "price.gte=1200")).toEqual([
      { product_id: "00001", name: "緑茶, 500ml", price: 1200 },
    ]);
  });

  test("writes a typed value that an index cannot use, and warns of it", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    const file = fileOf("a.jsonl", '{"product_id":"p1","price":"ask"}');
    const { stderr } = await sakuin(["import", "products", file, ...optionsFor(stack)]);
    expect(stderr).toContain('Field price: unusable value in 1 of the rows, first at the key {"product_id":"p1"}');
    expect(await stored(stack)).toEqual([typed({ product_id: "p1", price: "ask" })]);
  });

  test("writes nothing of a file whose last row is bad", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    const result = await sakuin(["import", "products", fileOf("a.csv", `${rows(500)}x,ask\n`), ...optionsFor(stack)]);
    expect(result).toMatchObject({ status: 1, stdout: "" });
    expect(result.stderr).toMatch(/a\.csv: line 502: column "price": "ask".*\nNothing was written\./);
    expect(await stored(stack)).toEqual([]);
  });

  test("refuses rows that share a key and differ, until --duplicates says which to keep", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    const file = fileOf("a.csv", "product_id,name,price\nshirt,Shirt,10\nmug,Mug,5\nshirt,,12\n");
    const run = (...options) => sakuin(["import", "products", file, ...options, ...optionsFor(stack)]);

    const refused = await run();
    expect(refused).toMatchObject({ status: 1, stdout: "" });
    expect(refused.stderr).toMatch(/line 4: the key {"product_id":"shirt"} is also on line 2.*Nothing was written/s);
    expect(await stored(stack)).toEqual([]);

    const { stdout } = await run("--duplicates", "first");
    expect(stdout).toBe(`Imported 3 rows into ${stack.table("products")} as 2 items.\n`);
    expect(await stored(stack)).toContainEqual(typed({ product_id: "shirt", name: "Shirt", price: 10 }));
  });

  test("writes to another stage only with --yes, when there is no terminal", async () => {
    const stack = await testStack(PRODUCTS, { build: false });
    stack.document.sources.products.existing = { dev: stack.table("products") };
    const args = ["import", "products", fileOf("a.csv", rows(1)), "--stage", "dev", ...optionsFor(stack)];
    const env = {
      ...process.env,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: "local",
      AWS_SECRET_ACCESS_KEY: "local",
      AWS_PROFILE: undefined,
    };

    expect(await sakuin(args, { env, input: "y\n" })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--yes"),
    });
    expect(await stored(stack)).toEqual([]);
    expect(await sakuin([...args, "--yes", "--max-write-units", "0.01"], { env })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("At 0.01 write units a second this takes about 2 minutes."),
    });
    expect(await stored(stack)).toEqual([typed({ product_id: "p0", price: 0 })]);
  });
});
