import fc from "fast-check";
import { queryHandler } from "../../../../src/aws/api/query-handler.ts";
import { liveOf } from "../../../../src/core/catalog/catalog.ts";
import { readCatalogs } from "../../../../src/core/catalog/catalog-table.ts";
import { Lease } from "../../../../src/core/catalog/lease.ts";
import { chunks } from "../../../../src/core/store/batches.ts";
import { createMerging, MERGE_LIMITS } from "../../../../src/core/store/merging.ts";
import { Pacer, UNLIMITED } from "../../../../src/core/store/pacer.ts";
import { sync, throwIfFailed } from "../../../../src/core/write/sync.ts";
import { MemoryStore } from "../../../simulation/memory-store.ts";
import { TestStack, typed } from "../../../support/test-stack.ts";

// Random tickets and requests, and an index in memory that has many small segments.

export const ZONE = "America/New_York";
export const SORTED_FIELDS = {
  readers: { type: "keyword", many: true },
  status: "keyword",
  product: "keyword",
  tags: { type: "keyword", many: true },
  price: "number",
  sizes: { type: "number", many: true },
  qty: { type: "number", from: "lines.qty" },
  at: "date",
};
export const SEARCH_FIELDS = { title: "text", ...SORTED_FIELDS };

export function configOf(index, timeZone = ZONE) {
  return {
    timeZone,
    auth: { issuer: "https://issuer.example", audience: "web" },
    sources: { items: { partitionKey: "id" } },
    indexes: { items: { source: "items", ...index } },
  };
}

/** Nearly every column of a segment is stored in blocks, each of one term. */
export const BLOCKED_COLUMNS = { pendingRows: 6, smallWeight: 4000, columnBlockBytes: 1 };

/** The clock stands still, so that equal pages have equal cursors. */
export async function memoryIndex(config, limits = { pendingRows: 6, smallWeight: 4000 }) {
  const stack = new TestStack();
  const store = new MemoryStore();
  await stack.deploy(config, store);
  const now = Date.now();
  const runtime = {
    ...stack.runtime,
    now: () => now,
    timing: { ...stack.runtime.timing, sweepAfter: 0, catalogCache: 0 },
    merging: createMerging({ ...MERGE_LIMITS, unlocatedRows: 2, locatedWeight: 0, ...limits }),
  };
  stack.runtime = runtime;
  await stack.build();
  let handler = queryHandler(runtime, stack.stack);

  return {
    stack,
    store,
    async deploy(next) {
      await stack.deploy(next, store);
      handler = queryHandler(runtime, stack.stack);
    },
    async write(items, batchSize = 7) {
      const pacer = new Pacer(runtime, UNLIMITED);
      const generations = (await readCatalogs(runtime)).flatMap(liveOf);
      for (const batch of chunks(items, batchSize)) {
        await stack.put("items", ...batch);
        const keys = batch.map(({ id }) => typed({ id }));
        for (const generation of generations) {
          const lease = new Lease(runtime, "items", generation, now);
          throwIfFailed("items", await sync(lease, keys, { reason: "backfill", pacer }));
        }
      }
    },
    /** With claims, it asks under /me. */
    async get(action, parameters, claims = undefined, headers = undefined) {
      const rawPath = `${claims ? "/me" : ""}/indexes/items/${action}`;
      const { statusCode, body } = await handler({
        routeKey: claims ? `GET ${rawPath}` : "GET /indexes/{index}/{action}",
        rawPath,
        rawQueryString: new URLSearchParams(parameters).toString(),
        headers,
        requestContext: { http: { method: "GET" }, authorizer: claims && { jwt: { claims } } },
      });
      return { status: statusCode, text: body, body: JSON.parse(body) };
    },
    async pages(action, parameters, claims = undefined) {
      const pages = [await this.get(action, parameters, claims)];
      while (pages.at(-1).body.cursor) {
        const next = new URLSearchParams(parameters);
        next.delete("page");
        next.set("cursor", pages.at(-1).body.cursor);
        pages.push(await this.get(action, next, claims));
      }
      return pages;
    },
  };
}

const one = (values) => fc.constantFrom(...values);
const some = (values, maxLength = 3, minLength = 1) => fc.uniqueArray(one(values), { minLength, maxLength });
const maybe = (arbitrary, freq = 4) => fc.option(arbitrary, { nil: undefined, freq });
const seldom = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);

/** None is a part of another. */
export const WORDS = ["refund", "login", "printer", "invoice", "crash", "upgrade"];
const KEYWORDS = ["new", "newer", "open", "done"];
const NUMBERS = [-2.5, 0, 0.1, 0.2, 3, 19.99, 1000];
const DAYS = ["2024-02-29", "2024-03-10", "2024-03-11", "2024-11-03", "2024-11-04"];
/** On both sides of midnight in ZONE, as its clocks go forward and back and as a week and a month end. */
const TIMES = [
  ...["03-01T04:59", "03-01T05:00", "03-10T04:59", "03-10T05:00", "03-11T03:59", "03-11T04:00"],
  ...["11-03T03:59", "11-03T04:00", "11-03T05:30", "11-03T06:30", "11-04T04:59", "11-04T05:00"],
].map((time) => `2024-${time}:00.000Z`);
export const READERS = ["u1", "u2", "u10", "sales", "sales team"];
/** No type of field can read a map. */
const UNUSABLE = { a: 1 };

const item = fc.record({
  title: maybe(
    fc.oneof(
      { arbitrary: some(WORDS).map((words) => words.join(" ")), weight: 8 },
      one([UNUSABLE, ["crash", UNUSABLE]]),
    ),
    8,
  ),
  readers: maybe(some(READERS, 2), 8),
  status: maybe(one([...KEYWORDS, UNUSABLE])),
  product: maybe(one([..."abcdefgh"])),
  tags: maybe(some([...KEYWORDS, UNUSABLE], 3, 0)),
  price: maybe(one([...NUMBERS, UNUSABLE])),
  sizes: maybe(some([...NUMBERS, UNUSABLE])),
  lines: maybe(some([...NUMBERS, UNUSABLE]).map((list) => list.map((qty) => ({ qty })))),
  at: maybe(one([...TIMES, UNUSABLE])),
});

export function randomItems(seed, count, prefix = "i") {
  return fc.sample(item, { seed, numRuns: count, unbiased: true }).map((each, n) => ({ id: `${prefix}${n}`, ...each }));
}

function conditionsOf(operators) {
  const all = { ...operators, exists: fc.boolean(), orMissing: fc.constant(true) };
  const pair = fc.oneof(...Object.entries(all).map(([name, operand]) => operand.map((value) => [name, value])));
  return fc
    .array(pair, { minLength: 1, maxLength: 2 })
    .map(Object.fromEntries)
    .filter((conditions) => Object.keys(conditions).join() !== "orMissing");
}

const keyword = conditionsOf({ eq: some(KEYWORDS, 2), ne: some(KEYWORDS, 2), prefix: one(["ne", "o"]) });
const compared = (values) =>
  conditionsOf({
    eq: some(values, 2),
    ne: some(values, 2),
    lt: one(values),
    lte: one(values),
    gt: one(values),
    gte: one(values),
  });
const number = compared(NUMBERS);
const CONDITIONS = { status: keyword, tags: keyword, price: number, sizes: number, qty: number, at: compared(DAYS) };
const TEXT_CONDITIONS = { title: conditionsOf({ contains: one(WORDS), prefix: one(WORDS), eq: some(WORDS, 2) }) };

export function randomRequests(seed, count, hasText) {
  const fields = Object.entries({ ...CONDITIONS, ...(hasText && TEXT_CONDITIONS) });
  const leaf = fc.oneof(...fields.map(([name, conditions]) => conditions.map((each) => ({ [name]: each }))));
  const tree = (depth) => {
    if (depth === 0) return leaf;
    const inner = tree(depth - 1);
    const list = fc.array(inner, { minLength: 1, maxLength: 3 });
    const joined = fc.tuple(leaf, inner).map(([a, b]) => ({ ...a, ...b }));
    return fc.oneof(
      leaf,
      joined,
      fc.record({ OR: list }),
      fc.record({ AND: list }),
      fc.record({ NOT: inner }),
      fc.record({ NOT: inner }),
    );
  };
  const facet = one([
    "status",
    "tags",
    "readers",
    "at:day",
    "at:week",
    "at:month",
    "price:values",
    "sizes:values",
    "sizes:0,3",
  ]);
  const request = fc.record({
    readers: some(READERS),
    plain: seldom(leaf),
    where: maybe(tree(3), 6),
    q: hasText ? seldom(some(WORDS, 2)) : fc.constant(undefined),
    distinct: hasText ? seldom(fc.constant("product")) : fc.constant(undefined),
    sort: one([[], ["price"], ["-at"], ["status", "-price"]]),
    limit: one([2, 5, 30]),
    facets: fc.uniqueArray(facet, { maxLength: 3, selector: (each) => each.split(":")[0] }),
    stats: some(["price", "sizes"], 2, 0),
    fields: seldom(some(["price", "tags", "at"])),
  });
  return fc.sample(request, { seed, numRuns: count, unbiased: true });
}

/** The parameters that choose the items, without the readers. */
export function conditionParameters({ plain = {}, where, q, distinct }) {
  return [
    ...Object.entries(plain).flatMap(([field, conditions]) =>
      Object.entries(conditions).flatMap(([name, value]) => [value].flat().map((each) => [`${field}.${name}`, each])),
    ),
    ["where", where ? JSON.stringify(where) : ""],
    ["q", q?.join(" ") ?? ""],
    ["match", "all"],
    ["distinct", distinct ?? ""],
  ];
}

export function searchParameters(request) {
  const repeated = (name) => (request[name] ?? []).map((value) => [name, value]);
  return [
    ...conditionParameters(request),
    ...["facets", "stats", "fields"].flatMap(repeated),
    ["sort", request.sort.join()],
    ["limit", request.limit],
    ["total", true],
  ];
}
