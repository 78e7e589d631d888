import { parseConfig } from "../../src/core/config/load.ts";
import { backfill } from "../../src/core/maintain/build/backfill.ts";
import { setTargets } from "../../src/core/maintain/build/targets.ts";
import { Pacer, UNLIMITED } from "../../src/core/store/pacer.ts";
import { createRuntime } from "../../src/core/store/runtime.ts";
import { ownedTables } from "../../src/core/store/tables.ts";
import { MemoryStore } from "../simulation/memory-store.ts";
import { Random } from "../simulation/random.ts";
import { Scheduler } from "../simulation/scheduler.ts";

const LATENCY = 10;
const METHODS = ["get", "query", "scan", "transact", "put", "remove", "putIf", "removeIf", "describe"];

/**
 * A deployed stack in memory and on a simulated clock, for what DynamoDB Local lacks: capacity, and requests that take
 * time. Each of `overrides` gets the real method first, as in `TestStack.withStore`.
 */
export async function timedStack(document, { build = true } = {}) {
  const stack = { config: parseConfig({ service: "timed", ...document }), stage: "prod" };
  const scheduler = new Scheduler(Number.POSITIVE_INFINITY);
  const memory = new MemoryStore();
  for (const { name, key } of ownedTables(stack)) memory.createTable(name, key);
  const random = new Random(1);

  const runtimeWith = (overrides = {}) => {
    const method =
      (name) =>
      async (...input) => {
        await scheduler.sleep(LATENCY);
        const real = (...same) => memory[name](...same);
        return overrides[name] ? overrides[name](real, ...input) : real(...input);
      };
    return {
      ...createRuntime(stack, Object.fromEntries(METHODS.map((name) => [name, method(name)]))),
      now: () => scheduler.now,
      sleep: (delay) => scheduler.sleep(delay),
      randomBytes: (count) => random.bytes(count),
    };
  };
  /** Runs these side by side, and gives the simulated seconds that they took. */
  const run = async (...tasks) => {
    const startedAt = scheduler.now;
    for (const task of tasks) scheduler.after(0, () => void scheduler.start(task));
    await scheduler.run();
    return (scheduler.now - startedAt) / 1000;
  };

  const runtime = runtimeWith();
  await run(async () => {
    await setTargets(runtime, stack);
    for (const { name } of build ? stack.config.indexes : []) {
      await backfill(runtime, name, { pacer: new Pacer(runtime, UNLIMITED) });
    }
  });
  return { stack, memory, scheduler, runtimeWith, run };
}

/** The event that a stream of keys only gives for these new items. */
export function insertEvent(table, keys) {
  const record = (Keys, place) => ({
    eventName: "INSERT",
    eventSourceARN: `arn:aws:dynamodb:local:0:table/${table}/stream/1`,
    dynamodb: { Keys, SequenceNumber: `${place}` },
  });
  return { Records: keys.map(record) };
}
