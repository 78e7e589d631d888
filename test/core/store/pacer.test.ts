import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { SakuinError } from "../../../src/core/errors.ts";
import { backfill } from "../../../src/core/maintain/build/backfill.ts";
import { verify } from "../../../src/core/maintain/verify/verify.ts";
import { connectionFor } from "../../../src/core/store/connection.ts";
import { dynamoStore } from "../../../src/core/store/dynamo-store.ts";
import { DEFAULT_RATES, Pacer } from "../../../src/core/store/pacer.ts";
import { database } from "../../support/database.ts";
import { proxyTo } from "../../support/proxy.ts";
import { testStack } from "../../support/test-stack.ts";
import { timedStack } from "../../support/timed-store.ts";

const SOURCE = "timed-prod-logs";
const ROWS = 3000;

/** Reads a table of rows that cost a unit each, of which the index takes none. Gives the units a second. */
async function readRate(job, { capacity, limits, throttledAbove = Number.POSITIVE_INFINITY }) {
  const { memory, scheduler, runtimeWith, run } = await timedStack(
    {
      sources: { logs: { partitionKey: "id" } },
      indexes: { errors: { source: "logs", where: { level: "error" }, fields: { at: "date" } } },
    },
    { build: job === "verify" },
  );
  for (let n = 0; n < ROWS; n++) await memory.put(SOURCE, [{ id: { S: `${n}` } }]);
  const times = [];
  let [freeAt, throttles] = [0, 0];
  const runtime = runtimeWith({
    describe: async (real, table) => ({ ...(await real(table)), capacity }),
    async scan(real, request) {
      if (request.table !== SOURCE) return real(request);
      if (scheduler.now < freeAt - 1000 && ++throttles) throw new SakuinError("store.throttled", "Slow down");
      const page = await real(request);
      freeAt = Math.max(freeAt, scheduler.now) + (1000 * page.items.length) / throttledAbove;
      times.push(scheduler.now);
      return { ...page, units: page.items.length };
    },
  });
  const pacer = new Pacer(runtime, limits);
  await run(() => (job === "verify" ? verify(runtime, ["errors"], { pacer }) : backfill(runtime, "errors", { pacer })));
  return { rate: ROWS / ((times.at(-1) - times[0]) / 1000), throttles };
}

test.for(["backfill", "verify"])("%s keeps to its read rate, and to a quarter of what is provisioned", async (job) => {
  const share = async (expected, options) => (await readRate(job, options)).rate / expected;
  expect(await share(DEFAULT_RATES.read, {})).toBeCloseTo(1, 0.6);
  expect(await share(100, { capacity: { read: 400 } })).toBeCloseTo(1, 0.6);
  expect(await share(25, { capacity: { read: 400 }, limits: { processes: 4 } })).toBeCloseTo(1, 0.6);
  expect(await share(300, { capacity: { read: 400 }, limits: { read: 300 } })).toBeCloseTo(1, 0.6);
});

test.for(["backfill", "verify"])("%s slows down when its reads are throttled", async (job) => {
  expect((await readRate(job, { throttledAbove: 100 })).throttles).toBeLessThan(25);
});

test("the store tells a table's capacity, and what a read of some attributes really cost", async () => {
  const stack = await testStack();
  const { store } = stack.runtime;
  const table = stack.table("products");
  expect(await store.describe(table)).toMatchObject({ capacity: { read: undefined, write: undefined }, global: false });
  const ProvisionedThroughput = { ReadCapacityUnits: 40, WriteCapacityUnits: 8 };
  await stack.client.updateTable({ TableName: table, BillingMode: "PROVISIONED", ProvisionedThroughput });
  expect((await store.describe(table)).capacity).toEqual({ read: 40, write: 8 });

  await stack.put("products", { product_id: "p1", manual: "x".repeat(40_000) });
  const request = { table, attributes: ["product_id"], consistent: true };
  expect((await store.scan({ ...request, segment: 0, segments: 1 })).units).toBe(10);
  expect((await store.get({ ...request, keys: [{ product_id: { S: "p1" } }] })).units).toBe(10);
});

test.for([
  [400, "ProvisionedThroughputExceededException", "store.throttled", 1],
  [500, "InternalServerError", "store.unavailable", 2],
])("after a %i %s, the SDK leaves a throttle to the pacer", async ([status, name, code, attempts]) => {
  let requests = 0;
  const endpoint = await proxyTo(database.endpoint, () => ++requests && { status, body: { __type: name } });
  const store = dynamoStore(new DynamoDBClient(connectionFor("local", endpoint)));
  await expect(store.describe("any")).rejects.toMatchObject({ code });
  expect(requests).toBe(attempts);
});
