// Writes the files of the current format that are missing: npx tsx test/format/save.ts

import { existsSync, writeFileSync } from "node:fs";
import { scopeOf, shardsOf } from "../../src/core/format/keys.ts";
import { LATEST_FORMAT } from "../../src/core/format/layout.ts";
import { scanAll } from "../../src/core/store/batches.ts";
import { Claim } from "../../src/core/store/claim.ts";
import { createMerging, MERGE_LIMITS } from "../../src/core/store/merging.ts";
import { ownedTables } from "../../src/core/store/tables.ts";
import { itemToWire } from "../../src/core/values/wire.ts";
import { claimKey } from "../../src/core/write/merge/records.ts";
import { startEmulator } from "../../src/local/emulator.ts";
import { Random } from "../simulation/random.ts";
import { openDatabase } from "../support/database.ts";
import { leaseOf } from "../support/segments.ts";
import { TestStack } from "../support/test-stack.ts";

const CONFIG = `
timeZone: Asia/Tokyo
sources:
  items: { partitionKey: { name: id, type: number } }
indexes:
  items:
    source: items
    where: { draft: { ne: true } }
    require: [shop]
    store: [note]
    rankBy: -price
    fields:
      shop: keyword
      name: { type: text, reading: kana.reading }
      about: { type: text, substrings: false }
      tags: { type: keyword, many: true }
      sku: { type: keyword, from: lines.sku, ignoreCase: true }
      price: number
      at: date
`;

/** A keyed and a copied join, in a sharded search index and in a sorted one. */
const JOINS_CONFIG = `
sources:
  items: { partitionKey: { name: id, type: number } }
  makers: { partitionKey: maker_id }
  reviews: { partitionKey: review_id }
indexes:
  items:
    source: items
    kind: search
    shards: 2
    joins:
      maker: { source: makers, on: { maker_id: "{maker_id}" } }
      reviews: { source: reviews, on: { item_id: "{id}" } }
    fields:
      country: { type: keyword, from: maker.country }
      stars: { type: number, sum: reviews.stars }
  sorted:
    source: items
    joins:
      maker: { source: makers, on: { maker_id: "{maker_id}" } }
      reviews: { source: reviews, on: { item_id: "{id}" } }
    fields:
      country: { type: keyword, from: maker.country }
      stars: { type: number, sum: reviews.stars }
`;

const FIRST = [
  {
    id: 1,
    shop: "a",
    name: "Café 林檎",
    kana: { reading: "ﾘﾝｺﾞ" },
    about: ["ヴァイオリンの音色", 42],
    tags: new Set(["red", "x\0"]),
    lines: [{ sku: "A1", secret: "x" }],
    price: 120.5,
    at: "2024/5/1",
  },
  { id: 2, shop: "a", name: "Wi-Fi keyboard C++ ｶﾞ", tags: ["red"], price: -3, note: new Uint8Array([0, 255]) },
  { id: 3, shop: "a", name: "deleted by a later segment" },
  { id: 4, shop: "a", name: "deleted by a pending row" },
  { id: 5, shop: "a", name: "draft", draft: true },
  { id: 6, shop: "a", name: "replaced by a pending row" },
  { id: 7, shop: "a", name: "moved", price: "ask" },
];

/** The file has segments of one page and of several, both kinds of column, deletions, located pending rows and tombstones. */
async function fill(stack) {
  const random = new Random(1);
  const filler = (from, count) =>
    Array.from({ length: count }, (_, i) => ({
      id: from + i,
      shop: "a",
      name: `filler ${from + i}`,
      tags: [`batch ${from + i}`, `lot ${from + i}`],
      at: 1_600_000_000 + 1000 * (from + i),
      note: random.bytes(150).toString("base64"),
    }));
  const merging = {
    ...stack.runtime,
    merging: createMerging({ ...MERGE_LIMITS, pendingRows: 3, columnBlockBytes: 100 }),
  };
  await stack.put("items", ...FIRST, ...filler(100, 60));
  await stack.drain(merging);
  await stack.delete("items", { id: 3 });
  await stack.put("items", ...filler(160, 2));
  await stack.drain(merging);
  await stack.delete("items", { id: 4 });
  await stack.put("items", { id: 6, shop: "a", name: "pear", price: 7 }, { ...FIRST[6], shop: "b" });
  await stack.drain({
    ...stack.runtime,
    merging: createMerging({ ...MERGE_LIMITS, unlocatedRows: 1, locatedWeight: 0 }),
  });
}

const SHARDS_CONFIG = `
sources:
  items: { partitionKey: { name: id, type: number } }
indexes:
  items: { source: items, kind: search, shards: 3, require: [shop], fields: { shop: keyword, tag: keyword } }
`;

/** Each shard has a segment and an erasure that is scheduled. Some have pending rows, and one the claim of a dead writer. */
async function fillShards(stack) {
  await stack.put(
    "items",
    ...Array.from({ length: 24 }, (_, id) => ({ id, shop: "a", tag: id < 12 ? "former" : "kept" })),
  );
  await stack.drain({ ...stack.runtime, merging: createMerging({ ...MERGE_LIMITS, pendingRows: 1 }) });
  await stack.put("items", ...Array.from({ length: 11 }, (_, id) => ({ id, shop: "a", tag: "fresh" })));
  await stack.delete("items", { id: 11 });
  await stack.drain();
  const { generation } = await leaseOf(stack.runtime, "items");
  const key = claimKey(generation, shardsOf(generation, scopeOf(["a"]))[0]);
  await new Claim(stack.runtime, generation.definition.indexTable, key).takeIf(() => true, stack.runtime.now());
}

/** The file has links, copies and a deleted copy, and segments and pending rows in both shards. */
async function fillJoins(stack) {
  await stack.put("makers", { maker_id: "m0", country: "JP" }, { maker_id: "m1", country: "FR" });
  await stack.put("items", ...Array.from({ length: 12 }, (_, id) => ({ id, maker_id: `m${id % 3}` })));
  await stack.put("reviews", ...[1, 1, 2, 3].map((item_id, n) => ({ review_id: `r${n}`, item_id, stars: n + 1 })));
  await stack.drain({ ...stack.runtime, merging: createMerging({ ...MERGE_LIMITS, pendingRows: 1 }) });
  await stack.delete("reviews", { review_id: "r3" });
  await stack.put("makers", { maker_id: "m1", country: "DE" });
  await stack.drain();
}

async function save(stack, suffix) {
  const lines = [{ ...stack.document, service: undefined }];
  for (const { name: table } of ownedTables(stack.stack)) {
    for await (const page of scanAll(stack.runtime, { table, consistent: true })) {
      lines.push(...page.map((row) => [table, itemToWire(row)]));
    }
  }
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(fileOf(suffix), text.replaceAll(stack.service, `format${LATEST_FORMAT}`));
}

function fileOf(suffix) {
  return new URL(`format-${LATEST_FORMAT}${suffix}.jsonl`, import.meta.url);
}

const emulator = await startEmulator();
const closeDatabase = await openDatabase(emulator.port);
try {
  for (const [config, write, suffix] of [
    [CONFIG, fill, ""],
    [JOINS_CONFIG, fillJoins, "-joins"],
    [SHARDS_CONFIG, fillShards, "-shards"],
  ]) {
    // A file that has been released must never change, so none is overwritten.
    if (existsSync(fileOf(suffix))) continue;
    const stack = await TestStack.create(config);
    await write(stack);
    await save(stack, suffix);
  }
} finally {
  await closeDatabase();
  await emulator.stop();
}
