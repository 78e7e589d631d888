import { storeFault } from "../../src/core/store/faults.ts";
import { kindOf } from "./rows.ts";
import { LONGEST_FLIGHT, NEXT_WEEK, TIMING } from "./time.ts";

/** The chance of each fault on a request that it can befall, before a plan scales it. */
export const FAULT_RATES = {
  slowRequest: 0.12,
  slowWrite: 0.15,
  slowAnswer: 0.12,
  pause: 0.015,
  hibernation: 0.015,
  crashBefore: 0.015,
  crashAfter: 0.025,
  lostAnswer: 0.05,
  lateLanding: 0.05,
  throttling: 0.03,
  cancellation: 0.05,
  unprocessed: 0.1,
  shortPage: 0.2,
  emptyPage: 0.08,
  staleRead: 0.33,
  lostJob: 0.05,
  repeatedJob: 0.05,
};

const REASONS = {
  TransactionConflict: 5,
  ThrottlingError: 2,
  ProvisionedThroughputExceeded: 1,
  ConditionalCheckFailed: 1,
  ItemCollectionSizeLimitExceeded: 0.5,
  ValidationError: 0.5,
};
/** The continuation key of an empty first page. */
const BEGINNING = { beginning: { BOOL: true } };
/** A fan-out keeps only the sort key of such a key, so there it has to be a real one. */
const LEAST_SORT_KEY = { B: Uint8Array.of(0) };

/** Shaped as the SDK throws it, so that the product's own sorting of errors takes part. */
function sdkError(name, httpStatusCode, details = {}) {
  return storeFault({ name, message: name, $metadata: { httpStatusCode }, ...details }, "simulated");
}

export const timeout = () => sdkError("TimeoutError");

/** How long a request takes to land, and its answer to be acted on. Only the second has no bound. */
export function delaysOf({ random, strikes }, writes, now) {
  const slow = strikes("slowRequest") || (writes && strikes("slowWrite"));
  const flight = slow ? random.between(10, LONGEST_FLIGHT) : random.between(1, 4);
  if (now < NEXT_WEEK && strikes("hibernation")) return { flight, answer: NEXT_WEEK - now + random.between(0, 100) };
  if (strikes("pause"))
    return { flight, answer: random.between(TIMING.lease, random.pick([TIMING.readAge, 2 * TIMING.sweepAfter])) };
  return { flight, answer: strikes("slowAnswer") ? random.between(10, 120) : random.between(1, 4) };
}

/** The error with which DynamoDB turns a request away unapplied, if it does. */
export function refusalOf({ random, strikes }, method) {
  if (strikes("throttling")) {
    const name = random.pick(["ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded"]);
    return sdkError(name, 400);
  }
  if (["putIf", "removeIf"].includes(method) && strikes("cancellation"))
    return sdkError("TransactionConflictException", 400);
  if (method !== "transact" || !strikes("cancellation")) return undefined;
  const CancellationReasons = [{ Code: "None" }, { Code: random.weighted(REASONS) }];
  return sdkError("TransactionCanceledException", 400, { CancellationReasons });
}

/** Each `Store` method, with the liberties that DynamoDB may take in an answer that succeeds. */
export const UNHELPFUL = {
  async get(world, fate, request) {
    const [keys, unprocessed] = split(fate, request.keys);
    const { items } = keys.length > 0 ? await read(world, fate, "get", { ...request, keys }) : { items: [] };
    return { items, unprocessed };
  },
  query: (world, fate, request) => page(world, fate, "query", request),
  scan: (world, fate, request) => page(world, fate, "scan", request),
  transact: (world, _fate, table, writes) => world.transact(table, writes),
  put: (world, fate, table, rows) => batchWrite(world, fate, "put", table, rows),
  remove: (world, fate, table, keys) => batchWrite(world, fate, "remove", table, keys),
  putIf: ({ store }, _fate, ...input) => store.putIf(...input),
  removeIf: ({ store }, _fate, ...input) => store.removeIf(...input),
  describe: async (world, _fate, table) => ({ ...(await world.store.describe(table)), global: world.plan.global }),
};

async function batchWrite({ store }, fate, method, table, all) {
  const [rows, unprocessed] = split(fate, all);
  if (rows.length > 0) await store[method](table, rows);
  return { unprocessed };
}

function split({ random, strikes }, keys) {
  const left = strikes("unprocessed") ? keys.filter(() => random.chance(0.6)) : [];
  return [keys.filter((key) => !left.includes(key)), left];
}

function page(world, fate, method, request) {
  const { between, partition, descending, limit = Number.POSITIVE_INFINITY } = request;
  if (fate.strikes("emptyPage")) {
    const bound = between && { [partition.name]: partition.value, [between.name]: between[descending ? "to" : "from"] };
    const least = partition?.name === "pk" && !descending ? { pk: partition.value, sk: LEAST_SORT_KEY } : BEGINNING;
    return { items: [], next: request.after ?? bound ?? least };
  }
  const after = request.after?.beginning ? undefined : request.after;
  const most = method === "scan" && world.indexTables.includes(request.table) ? 40 : 3;
  const cut = fate.strikes("shortPage") ? Math.min(limit, fate.random.between(1, most)) : request.limit;
  return read(world, fate, method, { ...request, after, limit: cut });
}

function read({ store, memory, seen }, { random, strikes }, method, request) {
  if (request.consistent || !strikes("staleRead")) return store[method](request);
  const ageOfRow = () => random.pick([TIMING.settle, TIMING.settle, random.between(0, TIMING.settle)]);
  return memory.readStale(method, request, ageOfRow, (key) => kindOf(key) && seen.add(`stale read: ${kindOf(key)}`));
}
