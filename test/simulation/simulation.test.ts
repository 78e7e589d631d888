import { randomBytes } from "node:crypto";
import { DeleteTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { expect, onTestFinished, test } from "vitest";
import { AGGREGATES } from "../../src/core/definition/config.ts";
import { dynamoStore } from "../../src/core/store/dynamo-store.ts";
import { ownedTables } from "../../src/core/store/tables.ts";
import { createTables } from "../../src/local/create-tables.ts";
import { database } from "../support/database.ts";
import { bundledSimulation } from "./bundle.ts";
import { FAULT_RATES } from "./faults.ts";
import { JOIN_SHAPES } from "./join-plans.ts";
import { MERGE_STEPS } from "./merges.ts";
import { planOf } from "./plan.ts";
import { explain, shrink } from "./shrink.ts";
import { simulate } from "./simulate.ts";

const { runSeeds } = await bundledSimulation();
const SCHEDULES = 600;
const seeds = (count) => Array.from({ length: count }, (_, n) => n + 1);

const FEATURES = [
  "index with text",
  "index without text",
  "kind: search",
  "big change",
  "big change of tenants",
  "latestPerPartition",
  "latestPerPartition with where",
  "generation change",
  "rollback",
  "shared backfill",
  "packed transaction",
  "batch given up and replayed",
  "heal function",
  "build function: segment",
  "build function: sweep",
  "build function: repair",
  "build function: merge",
  "stream trimmed",
  "gap recorded",
  "check saved",
  "several shards",
  "require",
  "clock skew",
  "refresh",
  "warm reader",
  "merge: small, of pending rows alone",
  "merge: small, with segments",
  "merge: started by bytes",
  "merge: locations come after a swap",
  "merge: in one of several shards",
  "merge: a claim is taken over",
  "merge: large",
  "merge: large, with late deletions",
  "merge: a segment of several pages",
  "merge: a pending row has changed",
  "merge: a swap loses a race",
  "merge: a swap finds its draft taken",
  "merge: a draft is renewed",
  "merge: a draft is abandoned",
  "merge: an item leaves a tenant",
  "merge: old pages are deleted",
  ...MERGE_STEPS.flatMap((step) => [`merge: crash after ${step}`, `merge: pause after ${step}`]),
  "erasure: purge",
  "erasure: a segment is condemned",
  "erasure: a live secret is read from a page",
  "cursor across a merge",
  "stale read: pending row",
  "stale read: page",
  "facets",
  "suggestions",
  "distinct",
  "visibleTo",
  "cursor refused",
  "word dropped",
  "related items",
  "search refused for damage",
  "broken generation replaced",
  "damage repaired",
  "paged query",
  "tombstone expired",
  ...Object.keys(JOIN_SHAPES).map((shape) => `join: ${shape}`),
  ...["chained", "where", "latest", ...AGGREGATES].map((part) => `join: ${part}`),
  ...["where", "require", "visibleTo"].map((rule) => `join: under ${rule}`),
  "join: in a search index",
  "join: in a sorted index",
  "join: a hit has joined rows",
  "join: a request is renewed",
  "join: a round takes several pages",
  "join: a gap in a joined stream",
  "join: refresh of a joined row",
  "build function: fan-out",
  "KEYS_ONLY",
  "NEW_IMAGE",
  "OLD_IMAGE",
  "NEW_AND_OLD_IMAGES",
];

/** For the features that the first schedules may lack by chance: the kind of plan in which each is common. */
const COMMON_IN = {
  "big change of tenants": { big: "group" },
  "merge: large, with late deletions": { theme: "mergeLarge" },
  "merge: a swap finds its draft taken": { aim: { step: "writing pages", fault: "hibernation" } },
  "join: a gap in a joined stream": { theme: "outage" },
  "join: refresh of a joined row": { theme: "refreshes" },
  "cursor refused": { theme: "takeover" },
  suggestions: { theme: "searches", spec: { text: true } },
  "related items": { theme: "searches", spec: { text: true } },
  "word dropped": { theme: "searches", spec: { text: true } },
  "search refused for damage": { onlyBroken: true },
  "broken generation replaced": { onlyBroken: true },
};
for (const step of MERGE_STEPS) {
  COMMON_IN[`merge: crash after ${step}`] = { aim: { step, fault: "crashAfter" } };
  COMMON_IN[`merge: pause after ${step}`] = { aim: { step, fault: "pause" } };
}

function localDatabase() {
  const client = new DynamoDBClient(database.connection);
  const tables = new Set();
  onTestFinished(async () => {
    for (const TableName of tables) await client.send(new DeleteTableCommand({ TableName }));
  });
  return {
    service: `s${randomBytes(5).toString("hex")}`,
    store: dynamoStore(client),
    createTables(stack) {
      for (const { name } of ownedTables(stack)) tables.add(name);
      return createTables(client, stack);
    },
  };
}

/** The first schedules, which several tests go by, run once. */
let firstRun = null;
const firstSchedules = () => (firstRun ??= runSeeds(1, SCHEDULES));

async function expectToPass({ failure }) {
  if (failure) expect.fail(await explain(planOf(failure.seed)));
}

/** Undefined if neither the first schedules nor as many of the likeliest kind have it. */
async function seedWith(feature) {
  const seed = (await firstSchedules()).firstSeeds[feature];
  if (seed || !COMMON_IN[feature]) return seed;
  const run = await runSeeds(SCHEDULES + 1, SCHEDULES, { only: COMMON_IN[feature], until: feature });
  await expectToPass(run);
  return run.firstSeeds[feature];
}

test(`${SCHEDULES} schedules keep every promise, and with a few more meet every fault and feature`, async () => {
  await expectToPass(await firstSchedules());
  for (const name of [...FEATURES, ...Object.keys(FAULT_RATES)]) expect(await seedWith(name), name).toBeDefined();
});

test.for([
  "big change",
  "latestPerPartition with where",
  "rollback",
  "gap recorded",
  "broken generation replaced",
  "tombstone expired",
  "merge: large, with late deletions",
  "join: by prefix",
  "join: by copies, with a prefix",
  "join: a round takes several pages",
])("the first schedule with %s passes on DynamoDB Local too", async (feature) => {
  const seed = await seedWith(feature);
  const { violation, seen } = await simulate(planOf(seed), { database: localDatabase() });
  expect(violation, `seed ${seed}`).toBeUndefined();
  expect(seen).toContain(feature);
});

test("a seed gives the same requests at the same times, every time", async () => {
  const story = async (seed) => {
    const lines = [];
    await simulate(planOf(seed), { lines });
    return lines;
  };
  for (const seed of seeds(20)) expect(await story(seed)).toEqual(await story(seed));
  expect(await story(1)).not.toEqual(await story(2));
});

test("a failure shrinks to what causes it", async () => {
  // A damaged index must fail its check once the repair is taken out of the plan.
  const unrepaired = seeds(400)
    .map(planOf)
    .filter(({ damage, spec }) => damage.length > 0 && !spec.text && !spec.searchKind)
    .map((plan) => ({ ...plan, actions: plan.actions.filter(({ kind }) => kind === "write" || kind === "search") }));
  const results = [];
  for (const plan of unrepaired) results.push({ plan, ...(await simulate(plan)) });
  const { plan, violation } = results.find((result) => result.violation && result.struck.length > 10);

  const shrunk = await shrink(plan);
  const again = await simulate(shrunk);
  expect(again.violation.rule).toBe(violation.rule);
  expect(shrunk.actions.length).toBeLessThan(Math.min(3, plan.actions.length));
  expect(again.struck.length).toBeLessThan(3);
});
