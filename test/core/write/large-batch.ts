// Runs the stream handler on one batch of large items, in a process of its own, against an index table that keeps nothing.
// It prints the rows that were written and the process's peak resident memory.

import { crc32 } from "node:zlib";
import { peakMegabytes } from "../../../bench/peak-memory.ts";
import { streamHandler } from "../../../src/core/write/stream.ts";
import { Random } from "../../simulation/random.ts";
import { insertEvent, timedStack } from "../../support/timed-store.ts";

const SOURCE = "timed-prod-things";
const [shape, hugeItems] = process.argv.slice(2);
const letters = (seed, count) => {
  const random = new Random(seed);
  return Array.from({ length: count }, () => String.fromCodePoint(random.between(0x4e00, 0x9000))).join("");
};
const SHAPES = {
  "many entries": (seed, place) => ({
    tenants: { SS: Array.from({ length: 40 }, (_, n) => `t${n}`) },
    tags: { SS: [...new Set(letters(seed, place < hugeItems ? 450 : 10))] },
  }),
  "many copies": (seed, place) => ({
    tenants: { SS: Array.from({ length: 40 }, (_, n) => `t${n}`) },
    text: { S: letters(seed, place < hugeItems ? 80_000 : 10) },
  }),
  "large rows": (seed) => ({
    tenants: { SS: ["t"] },
    text: { S: letters(seed, 10) },
    extra: { L: Array.from({ length: 100_000 }, (_, n) => ({ N: `${n % 10}` })) },
  }),
};

const many = { type: "keyword", many: true };
const index = {
  source: "things",
  require: ["tenants"],
  fields: { tenants: many, ...(shape === "many entries" ? { tags: many } : { text: "text" }) },
  store: ["extra"],
};
const { runtimeWith, run } = await timedStack({
  sources: { things: { partitionKey: "id" } },
  indexes: { things: index, twin: index },
});
let rows = 0;
const runtime = runtimeWith({
  get: (_, { table, keys }) => ({
    items: table === SOURCE ? keys.map((key) => ({ ...key, ...SHAPES[shape](crc32(key.id.S), Number(key.id.S)) })) : [],
    unprocessed: [],
  }),
  transact(_, __, writes) {
    rows += writes.length;
  },
});
runtime.timing = { ...runtime.timing, lease: Number.POSITIVE_INFINITY };
const keys = Array.from({ length: 100 }, (_, n) => ({ id: { S: `${n}` } }));
await run(async () => {
  const result = await streamHandler(runtime)(insertEvent(SOURCE, keys), { getRemainingTimeInMillis: () => 3_600_000 });
  console.log(JSON.stringify({ ...result, rows, megabytes: peakMegabytes() }));
});
