// ../../work/typing/bench/rig.ts
import { resolve as resolve2 } from "node:path";

// ../../work/typing/src/core/errors.ts
var SakuinError = class extends Error {
  name = "SakuinError";
  code;
  constructor(code, message, options) {
    super(message, options);
    this.code = code;
  }
};
function hasCode(error, ...codes) {
  return error instanceof SakuinError && codes.includes(error.code);
}
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
function quote(text2) {
  return JSON.stringify(text2.length > 60 ? `${text2.slice(0, 60)}\u2026` : text2);
}
function failureDetails(error) {
  const unforeseen = error instanceof Error && !(error instanceof SakuinError);
  return { reason: messageOf(error), ...unforeseen && { stack: error.stack } };
}

// ../../work/typing/src/core/definition/config.ts
var SCALAR_TYPES = { string: "S", number: "N", binary: "B" };
function findIndex(config, name2) {
  const index2 = config.indexes.find((candidate) => candidate.name === name2);
  if (index2) return index2;
  const known = config.indexes.map((candidate) => candidate.name).join(", ");
  throw new SakuinError("index.unknown", `There is no index ${quote(name2)}. The indexes are: ${known}.`);
}
function findSource(config, name2) {
  const source2 = config.sources.find((candidate) => candidate.name === name2);
  if (source2) return source2;
  const known = config.sources.map((candidate) => candidate.name).join(", ");
  throw new SakuinError("usage.invalid", `There is no source ${quote(name2)}. The sources are: ${known}.`);
}

// ../../work/typing/src/core/language/versions.ts
var READINGS_PACKAGE = "lindera-wasm-nodejs-ipadic";
var SPELLINGS_PACKAGE = "sudachi-synonyms-dictionary";
var DICTIONARY_VERSIONS = {
  [READINGS_PACKAGE]: "2.0.0",
  [SPELLINGS_PACKAGE]: "18.0.0"
};
var DICTIONARY_SPECS = Object.entries(DICTIONARY_VERSIONS).map((pair) => pair.join("@"));
var RULES_VERSION = 1;
var JAPANESE = ["ja", ...DICTIONARY_SPECS, `rules@${RULES_VERSION}`].join(" ");

// ../../work/typing/src/core/values/decimal.ts
var ZERO = { negative: false, digits: "", exponent: 0 };
var MAX_DIGITS = 38;
var MIN_EXPONENT = -129;
var MAX_EXPONENT = 126;
var MAX_SPELLING = 256;
var DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;
function parseDecimal(text2) {
  const match = text2.length <= MAX_SPELLING && DECIMAL.exec(text2);
  if (!match) return void 0;
  const [, sign, whole = "", fraction = "", power = "0"] = match;
  if (whole === "" && fraction === "") return void 0;
  const significant = (whole + fraction).replace(/^0+/, "");
  const digits = significant.replace(/0+$/, "");
  if (digits === "") return ZERO;
  const exponent = significant.length - fraction.length + Number(power);
  if (digits.length > MAX_DIGITS || exponent < MIN_EXPONENT || exponent > MAX_EXPONENT) return void 0;
  return { negative: sign === "-", digits, exponent };
}
function formatDecimal({ negative, digits, exponent }) {
  const whole = exponent > 0 ? digits.slice(0, exponent).padEnd(exponent, "0") : "0";
  const fraction = exponent > 0 ? digits.slice(exponent) : "0".repeat(-exponent) + digits;
  return `${negative ? "-" : ""}${whole}${fraction && `.${fraction}`}`;
}
function canonicalNumber(text2) {
  const decimal = parseDecimal(text2);
  return decimal && formatDecimal(decimal);
}

// ../../work/typing/src/core/values/bytes.ts
var TOP = "\xFF";
function toBinary(bytes) {
  return Buffer.from(bytes, "latin1");
}
function fromBinary(binary) {
  return Buffer.from(binary.buffer, binary.byteOffset, binary.byteLength).toString("latin1");
}
var MAX_STRING_BYTES = 480;
function encodeStringPrefix(text2) {
  const utf8 = fromBinary(Buffer.from(text2.slice(0, MAX_STRING_BYTES + 1)));
  return utf8.replaceAll("", "").replaceAll("\0", "").slice(0, MAX_STRING_BYTES);
}
function encodeString(text2) {
  return `${encodeStringPrefix(text2)}\0`;
}
function encodeNumber(text2) {
  const { negative, digits, exponent } = parseDecimal(text2) ?? ZERO;
  if (digits === "") return "";
  const pairs = (digits.match(/..?/g) ?? []).map((pair) => Number(pair.padEnd(2, "0")) + 1);
  const magnitude = [exponent - MIN_EXPONENT, ...pairs, 0];
  return String.fromCharCode(...negative ? [1, ...magnitude.map((byte) => 255 - byte)] : [3, ...magnitude]);
}
function compareBytes(a, b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

// ../../work/typing/src/core/definition/stack.ts
var LOCAL_STAGE = "local";
function tableName({ config, stage }, name2) {
  return `${config.service}-${stage}-${name2}`;
}
function catalogTableName({ config, stage }) {
  return `${config.service}-${stage}.catalog`;
}
function indexTableNames(stack) {
  return [...new Set(stack.config.indexes.map((index2) => tableName(stack, index2.table)))];
}
function keepsIndexTable(stack, table) {
  return stack.stage === LOCAL_STAGE || indexTableNames(stack).includes(table);
}
function sourceTableName(stack, source2) {
  if (!source2.existing || stack.stage === LOCAL_STAGE) return tableName(stack, source2.name);
  const table = Object.entries(source2.existing).find(([stage]) => stage === stack.stage)?.[1];
  if (table) return table;
  throw new SakuinError(
    "config.invalid",
    `sources.${source2.name}.existing lists no table for stage ${quote(stack.stage)}. Add "${stack.stage}: <table name>" to it.`
  );
}

// ../../work/typing/src/core/definition/definition.ts
function defineIndex(stack, index2) {
  const source2 = findSource(stack.config, index2.source);
  const readings = index2.fields.flatMap(({ reading }) => reading ? [reading] : []);
  return {
    sourceTable: sourceTableName(stack, source2),
    indexTable: tableName(stack, index2.table),
    key: source2.key,
    latestPerPartition: index2.latestPerPartition,
    where: sorted(index2.where),
    fields: sorted(index2.fields),
    copied: sorted(distinct([...returnedPaths(source2.key, index2), ...readings])),
    require: sorted(index2.require),
    shards: index2.shards,
    language: index2.language && JAPANESE
  };
}
function returnedPaths(key, index2) {
  return distinct([...key.map(({ name: name2 }) => [name2]), ...index2.fields.flatMap((field2) => field2.from), ...index2.store]);
}
function distinct(paths) {
  return [...new Map(paths.map((path2) => [JSON.stringify(path2), path2])).values()];
}
function identityOf({
  key,
  latestPerPartition
}) {
  return latestPerPartition ? key.slice(0, 1) : key;
}
function attributesSelecting({ key, where }) {
  return [.../* @__PURE__ */ new Set([...key.map(({ name: name2 }) => name2), ...where.flatMap(({ path: path2 }) => path2.slice(0, 1))])];
}
function attributesRead(definition) {
  return [.../* @__PURE__ */ new Set([...attributesSelecting(definition), ...definition.copied.flatMap((path2) => path2.slice(0, 1))])];
}
function isSearchIndex({ fields }) {
  return fields.some(({ type }) => type === "text" || type === "geo");
}
function fieldNamed(fields, name2) {
  return fields.find((field2) => field2.name === name2);
}
function same(a, b) {
  if (!isContainer(a) || !isContainer(b)) return a === b;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  return Object.keys({ ...a, ...b }).every((name2) => same(a[name2], b[name2]));
}
function isContainer(value) {
  return typeof value === "object" && value !== null;
}
function sorted(list) {
  return list.toSorted((a, b) => compareBytes(JSON.stringify(a), JSON.stringify(b)));
}

// ../../work/typing/src/core/format/item-id.ts
import { hash } from "node:crypto";

// ../../work/typing/src/core/values/attribute.ts
function valueAt(item, path2) {
  let value = { M: item };
  for (const name2 of path2) value = value?.M && Object.hasOwn(value.M, name2) ? value.M[name2] : void 0;
  return value;
}
function itemOf(values) {
  const names = new Set(values.flatMap(([path2]) => path2.slice(0, 1)));
  return Object.fromEntries(
    [...names].map((name2) => {
      const below = values.filter(([path2]) => path2[0] === name2).map(([path2, value]) => [path2.slice(1), value]);
      return [name2, below.find(([path2]) => path2.length === 0)?.[1] ?? { M: itemOf(below) }];
    })
  );
}
function isBlank(text2) {
  return text2.trim() === "";
}
function isMissing(value) {
  return value.NULL !== void 0 || value.S !== void 0 && isBlank(value.S);
}
function membersOf(value) {
  return value.L ?? value.SS?.toSorted().map((S) => ({ S })) ?? value.NS?.toSorted().map((N) => ({ N })) ?? value.BS?.toSorted(Buffer.compare).map((B) => ({ B }));
}
function base64(binary) {
  return Buffer.from(binary).toString("base64");
}
function toJson(value) {
  if (value.N !== void 0) return canonicalNumber(value.N) ?? "null";
  if (value.M) return itemToJson(value.M);
  const members = membersOf(value);
  if (members) return `[${members.map(toJson).join(",")}]`;
  return JSON.stringify(value.B ? base64(value.B) : value.S ?? value.BOOL ?? null);
}
function itemToJson(item) {
  const pairs = Object.entries(item).map(([name2, value]) => `${JSON.stringify(name2)}:${toJson(value)}`);
  return `{${pairs.join(",")}}`;
}
function fingerprint(item) {
  const pairs = Object.entries(item).map(([name2, value]) => JSON.stringify(name2) + valueFingerprint(value));
  return `{${pairs.sort().join(",")}}`;
}
function valueFingerprint(value) {
  if (value.M) return fingerprint(value.M);
  if (value.L) return `[${value.L.map(valueFingerprint).join(",")}]`;
  const members = membersOf(value);
  if (members) return `<${members.map(valueFingerprint).sort().join(",")}>`;
  return (value.B ? "b" : "") + toJson(value);
}
function itemBytes(item) {
  let bytes = 0;
  for (const [name2, value] of Object.entries(item)) bytes += Buffer.byteLength(name2) + valueBytes(value);
  return bytes;
}
function valueBytes(value) {
  if (value.S !== void 0) return Buffer.byteLength(value.S);
  if (value.N !== void 0) return Math.ceil((parseDecimal(value.N)?.digits.length ?? 0) / 2) + 1;
  if (value.B) return value.B.byteLength;
  if (value.M) return 3 + Object.keys(value.M).length + itemBytes(value.M);
  const overhead = value.L ? 3 + value.L.length : 0;
  return membersOf(value)?.reduce((sum2, member) => sum2 + valueBytes(member), overhead) ?? 1;
}

// ../../work/typing/src/core/format/item-id.ts
var ID_BYTES = 16;
function identify(definition, row) {
  const pairs = identityOf(definition).flatMap(({ name: name2, type }) => {
    const value = valueAt(row, [name2]);
    return value?.[SCALAR_TYPES[type]] === void 0 ? [] : [[name2, value]];
  });
  return pairs.length === identityOf(definition).length ? Object.fromEntries(pairs) : void 0;
}
function itemId(definition, key) {
  const parts = identityOf(definition).map(({ name: name2 }) => toJson(key[name2] ?? { NULL: true }));
  const digest2 = hash("sha256", parts.join(), "buffer");
  digest2.writeUInt8(digest2.readUInt8() >> 1);
  return fromBinary(digest2.subarray(0, ID_BYTES));
}
function bucketOf(id, count) {
  return (id.charCodeAt(1) << 16 | id.charCodeAt(2) << 8 | id.charCodeAt(3)) % count;
}
var SAMPLE_RATIO = 32;
function isSampled(id) {
  return id.charCodeAt(4) % SAMPLE_RATIO === 0;
}

// ../../work/typing/src/core/maintain/build/backfill.ts
import pMap6 from "p-map";

// ../../work/typing/src/core/format/layout.ts
var SORTED_FORMAT = 2;
var SEGMENT_FORMAT = 3;
function formatFor(definition) {
  return isSearchIndex(definition) ? SEGMENT_FORMAT : SORTED_FORMAT;
}
function isKnownFormat({ format }) {
  return format === SORTED_FORMAT || format === SEGMENT_FORMAT;
}
function isObsoleteFormat({ format }) {
  return format < SORTED_FORMAT;
}
function hasSegments({ format }) {
  return format === SEGMENT_FORMAT;
}

// ../../work/typing/src/core/catalog/catalog.ts
function targetOf({ target, generations }) {
  return generations.find(({ id }) => id === target);
}
function readyOf({ generations }) {
  return generations.find(({ state }) => state === "ready");
}
function liveOf({ generations }) {
  return generations.filter(({ state }) => state !== "retired");
}
function checkFormat(index2, generation) {
  if (isKnownFormat(generation)) return;
  if (isObsoleteFormat(generation)) {
    const message2 = `Index "${index2}" is stored in a format that this release no longer reads. A deployment rebuilds it.`;
    throw new SakuinError("index.building", message2);
  }
  const message = `Index "${index2}" is stored in format ${generation.format}, and this release knows formats up to ${SEGMENT_FORMAT}. Upgrade Sakuin.`;
  throw new SakuinError("index.format", message);
}
function setTarget(catalog, fresh, intact, now) {
  const usable2 = liveOf(catalog).filter(
    (live) => live.streamArn === fresh.streamArn && !isObsoleteFormat(live) && intact(live)
  );
  const target = usable2.findLast((live) => same(live.definition, fresh.definition) && live.format === fresh.format);
  return retarget(
    catalog,
    target ?? fresh,
    usable2.find(({ state }) => state === "ready"),
    now
  );
}
function promote(catalog, id, now) {
  const target = targetOf(catalog);
  return target?.id === id && !target.gap ? retarget(amend(catalog, id, { state: "ready" }), target, void 0, now) : catalog;
}
function withdraw(catalog, now) {
  return retarget(catalog, void 0, void 0, now);
}
function amend(catalog, id, changes) {
  return {
    ...catalog,
    generations: catalog.generations.map((each) => each.id === id ? { ...each, ...changes } : each)
  };
}
function retarget(catalog, target, serving, now) {
  const generations = catalog.generations.map((each) => {
    const stays = each.state === "retired" || each.id === target?.id || each.id === serving?.id;
    return stays ? each : { ...each, state: "retired", retiredAt: now };
  });
  if (target && !generations.some(({ id }) => id === target.id)) generations.push(target);
  return { ...catalog, target: target?.id, generations };
}

// ../../work/typing/src/core/store/retry.ts
var DEFAULT_ATTEMPTS = 8;
var FIRST_DELAY = 25;
var LONGEST_DELAY = 2e3;
var BULK_ATTEMPTS = 35;
function isTransient(error) {
  return hasCode(error, "store.condition", "store.conflict", "store.throttled", "store.unavailable", "sync.stale");
}
function backoff(runtime, attempt) {
  return Math.ceil(Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** attempt) * runtime.randomBytes(1).readUInt8() / 255);
}
async function retry(runtime, work, limits = {}) {
  const { attempts = DEFAULT_ATTEMPTS, deadline = Number.POSITIVE_INFINITY } = limits;
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const delay = backoff(runtime, attempt);
      if (!isTransient(error) || attempt >= attempts || runtime.now() + delay >= deadline) throw error;
      await runtime.sleep(delay);
    }
  }
}

// ../../work/typing/src/core/store/store.ts
var MAX_BATCH_GET = 100;
var MAX_BATCH_WRITE = 25;
var MAX_TRANSACTION_WRITES = 100;
var ROW_KEY = [
  { name: "pk", type: "string" },
  { name: "sk", type: "binary" }
];
var REVISION = "r";
var EXPIRES = "expires";

// ../../work/typing/src/core/store/batches.ts
var FRUITLESS_READS = 3;
var WRITE_ATTEMPTS = 20;
function chunks(list, size) {
  return Array.from({ length: Math.ceil(list.length / size) }, (_, n) => list.slice(n * size, (n + 1) * size));
}
async function getAll(runtime, request) {
  const found = [];
  for (let keys of chunks(request.keys, MAX_BATCH_GET)) {
    for (let fruitless = 0; keys.length > 0; ) {
      const { items, unprocessed } = await runtime.store.get({ ...request, keys });
      found.push(...items);
      fruitless = unprocessed.length < keys.length ? 0 : fruitless + 1;
      if (fruitless === FRUITLESS_READS) throw leftUnprocessed(request.table, keys);
      keys = unprocessed;
      if (keys.length > 0) await runtime.sleep(backoff(runtime, fruitless));
    }
  }
  return found;
}
async function getOne(runtime, table, key) {
  return (await getAll(runtime, { table, keys: [key], consistent: true }))[0];
}
function removeAll(runtime, table, keys) {
  return writeAll(runtime, table, keys, (batch) => runtime.store.remove(table, batch));
}
async function writeAll(runtime, table, rows, send) {
  for (let left of chunks(rows, MAX_BATCH_WRITE)) {
    const writeSome = async () => {
      const { unprocessed } = await send(left);
      if (unprocessed.length < left.length) return unprocessed;
      throw leftUnprocessed(table, left);
    };
    for (let round = 0; left.length > 0; round++) {
      if (round > 0) await runtime.sleep(backoff(runtime, round));
      left = await retry(runtime, writeSome, { attempts: WRITE_ATTEMPTS });
    }
  }
}
function leftUnprocessed(table, left) {
  return new SakuinError(
    "store.throttled",
    `Table ${table}: ${left.length} items are left unprocessed again and again`
  );
}

// ../../work/typing/src/core/store/row-key.ts
function rowKey(partition, sortKey) {
  return { pk: { S: partition }, sk: { B: toBinary(sortKey) } };
}
function partitionOf(row) {
  return row.pk?.S ?? "";
}
function sortKeyOf(row) {
  return row.sk?.B ? fromBinary(row.sk.B) : "";
}
function keyOf(row) {
  return rowKey(partitionOf(row), sortKeyOf(row));
}
function addressOf(row) {
  const partition = partitionOf(row);
  return `${partition.length}:${partition}${sortKeyOf(row)}`;
}

// ../../work/typing/src/core/store/runtime.ts
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

// ../../work/typing/src/core/store/cache.ts
import { LRUCache } from "lru-cache";
var DEFAULT_CACHE_BYTES = 48 * 1024 * 1024;
function createCache(bytes = DEFAULT_CACHE_BYTES) {
  return new LRUCache({ maxSize: Math.max(1, Math.floor(bytes)) });
}

// ../../work/typing/src/core/store/serial.ts
function serial() {
  let last = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {
    });
    return result;
  };
}

// ../../work/typing/src/core/store/merging.ts
var MERGE_LIMITS = {
  pendingRows: 100,
  pendingBytes: 32 * 1024,
  smallWeight: 2e6,
  largestWeight: 56e6
};
function createMerging(limits = MERGE_LIMITS) {
  return { limits, cache: createCache(), inTurn: serial() };
}

// ../../work/typing/src/core/store/runtime.ts
var AWS_TIMING = {
  lease: 6e4,
  readAge: 12e4,
  catalogCache: 3e3,
  sweepAfter: 3e5,
  settle: 5e3,
  claim: 6e4,
  streamLag: 3e4,
  clockSlack: 18e4,
  emptyPages: 1e3
};
var LOCAL_TIMING = {
  lease: 3e3,
  readAge: 12e4,
  catalogCache: 1e3,
  sweepAfter: 6e3,
  settle: 0,
  claim: 5e3,
  streamLag: 3e3,
  clockSlack: 6e4,
  emptyPages: 20
};
var SYSTEM = { now: Date.now, sleep, randomBytes };
var SILENT = { info() {
}, warn() {
} };
function createRuntime(stack, store, log = SILENT) {
  return {
    store,
    catalogTable: catalogTableName(stack),
    timing: stack.stage === LOCAL_STAGE ? LOCAL_TIMING : AWS_TIMING,
    merging: createMerging(),
    log,
    ...SYSTEM
  };
}
function newRevision(runtime) {
  return { S: runtime.randomBytes(12).toString("base64url") };
}

// ../../work/typing/src/core/store/update-row.ts
function updateRow(runtime, table, key, codec3, change) {
  return retry(runtime, async () => {
    const row = await getOne(runtime, table, key);
    const current = codec3.read(row);
    const next = await change(current);
    if (next === current) return current;
    const guard = { revision: row?.[REVISION] };
    const attributes = codec3.write(next);
    await runtime.store.transact(table, [
      attributes ? { kind: "put", row: { ...attributes, ...key, [REVISION]: newRevision(runtime) }, guard } : { kind: "delete", key, guard }
    ]);
    return next;
  });
}

// ../../work/typing/src/core/catalog/catalog-table.ts
var PARTITION = "catalog";
function codec(index2) {
  return {
    read: (row) => row?.catalog?.S ? JSON.parse(row.catalog.S) : { index: index2, generations: [] },
    write: (catalog) => catalog.generations.length > 0 ? { catalog: { S: JSON.stringify(catalog) } } : void 0
  };
}
async function readCatalog(runtime, index2) {
  return codec(index2).read(await retry(runtime, () => getOne(runtime, runtime.catalogTable, rowKey(PARTITION, index2))));
}
async function readCatalogs(runtime, limits) {
  const request = { table: runtime.catalogTable, partition: { name: "pk", value: { S: PARTITION } }, consistent: true };
  const rows = [];
  let after;
  do {
    const page = await retry(runtime, () => runtime.store.query({ ...request, after }), limits);
    rows.push(...page.items);
    after = page.next;
  } while (after);
  return rows.map((row) => codec(sortKeyOf(row)).read(row));
}
function updateCatalog(runtime, index2, change) {
  return updateRow(runtime, runtime.catalogTable, rowKey(PARTITION, index2), codec(index2), (current) => {
    const next = change(current);
    return same(next, current) ? current : next;
  });
}

// ../../work/typing/src/core/catalog/lease.ts
var Lease = class {
  runtime;
  index;
  generation;
  #seenAt;
  /** `seenAt` is a time from before the catalog was read. */
  constructor(runtime, index2, generation, seenAt) {
    checkFormat(index2, generation);
    this.runtime = runtime;
    this.index = index2;
    this.generation = generation;
    this.#seenAt = seenAt;
  }
  /** Call before each write, and after a query's last read. Free unless the lease has run out. */
  async confirm() {
    while (this.runtime.now() - this.#seenAt > this.runtime.timing.lease) await this.renew();
  }
  /** Proves that the generation had not retired before this call, which a lease that is still running does not. */
  async renew() {
    const askedAt = this.runtime.now();
    const catalog = await readCatalog(this.runtime, this.index);
    if (!liveOf(catalog).some(({ id }) => id === this.generation.id)) {
      throw new SakuinError("generation.retired", `Index "${this.index}" was replaced meanwhile. Try again.`);
    }
    this.#seenAt = Math.max(this.#seenAt, askedAt);
  }
};

// ../../work/typing/src/core/store/deadline.ts
function checkDeadline(now, deadline) {
  if (deadline !== void 0 && now >= deadline) throw new SakuinError("sync.deadline", "Time ran out.");
}
async function sleepWithin(runtime, delay, deadline = Number.POSITIVE_INFINITY) {
  const now = runtime.now();
  if (delay > 0 && now < deadline) await runtime.sleep(Math.min(delay, deadline - now));
  checkDeadline(now + Math.max(0, delay), deadline);
}

// ../../work/typing/src/core/format/keys.ts
import { createHash } from "node:crypto";

// ../../work/typing/src/core/values/value-type.ts
var OPERATORS = ["contains", "prefix", "eq", "ne", "lt", "lte", "gt", "gte", "near", "within"];
var UNUSABLE = "";
function isUnusable(terms) {
  return terms.length === 1 && terms[0] === UNUSABLE;
}
function usable(terms) {
  return terms.includes(UNUSABLE) ? terms.filter((term) => term !== UNUSABLE) : terms;
}

// ../../work/typing/src/core/format/keys.ts
var HEAD = "h";
var SORTED = "s";
var SUFFIXES = "t";
var SEVERAL_TEXTS = "m";
var SAMPLE = "n";
var UNUSABLE2 = "u";
var CHECKPOINTS = "c";
var PENDING = "p";
var MANIFEST = "v";
var PAGE = "b";
var MERGE_RECORDS = "w";
var GENERATION_CHARACTERS = 8;
var GENERATION_BYTES = GENERATION_CHARACTERS * 3 / 4;
var SEGMENT_CHARACTERS = 12;
var SEGMENT_ID_BYTES = SEGMENT_CHARACTERS * 3 / 4;
var SCOPE_CHARACTERS = 16;
function scopeOf(required) {
  if (required.length === 0) return "";
  return createHash("sha256").update(JSON.stringify(required)).digest("base64url").slice(0, SCOPE_CHARACTERS);
}
function tenantsOf([first, ...rest]) {
  return first ? tenantsOf(rest).flatMap((tail) => usable(first).map((term) => [term, ...tail])) : [[]];
}
function sortedPartition(layout, field2, scope, shard) {
  return listPrefix(layout, SORTED, field2) + scope + shard;
}
function suffixPartition(layout, field2, scope, section) {
  return listPrefix(layout, SUFFIXES, field2) + scope + section;
}
function severalPartition(layout, field2, scope) {
  return listPrefix(layout, SEVERAL_TEXTS, field2) + scope;
}
function samplePartition(layout, scope) {
  return layout.id + SAMPLE + scope;
}
function unusablePartition(layout, field2) {
  return listPrefix(layout, UNUSABLE2, field2);
}
function listPrefix({ id, definition }, kind, field2) {
  return id + kind + definition.fields.indexOf(field2).toString(36);
}
function headKey(layout, id) {
  return rowKey(layout.id + HEAD + toBinary(id).toString("base64url"), HEAD);
}
function checkpointKey(layout, segment2) {
  return rowKey(layout.id + CHECKPOINTS + segment2, CHECKPOINTS);
}
function pendingPartition(layout, scope) {
  return layout.id + PENDING + scope;
}
function manifestKey(layout, scope) {
  return rowKey(layout.id + MANIFEST + scope, MANIFEST);
}
function pageKey(layout, segment2, page) {
  return rowKey(layout.id + PAGE + segment2 + page.toString(36), PAGE);
}
function mergeRecordsPartition(layout) {
  return layout.id + MERGE_RECORDS;
}
function generationOf(row) {
  return partitionOf(row).slice(0, GENERATION_CHARACTERS);
}
function scopeRowOf(layout, row) {
  if (!hasSegments(layout) || generationOf(row) !== layout.id) return void 0;
  const name2 = partitionOf(row).slice(GENERATION_CHARACTERS + 1);
  const hasKey = (key) => addressOf(key) === addressOf(row);
  if (partitionOf(row) === mergeRecordsPartition(layout)) return { kind: "record" };
  if (name2.length === (layout.definition.require.length > 0 ? SCOPE_CHARACTERS : 0)) {
    if (hasKey(manifestKey(layout, name2))) return { kind: "manifest", scope: name2 };
    if (partitionOf(row) === pendingPartition(layout, name2) && sortKeyOf(row).length === ID_BYTES)
      return { kind: "pending", scope: name2 };
  }
  const [segment2, page] = [name2.slice(0, SEGMENT_CHARACTERS), Number.parseInt(name2.slice(SEGMENT_CHARACTERS), 36)];
  return page >= 0 && hasKey(pageKey(layout, segment2, page)) ? { kind: "page", segment: segment2, page } : void 0;
}
function ownerOf(row) {
  const rest = partitionOf(row).slice(GENERATION_CHARACTERS);
  const id = rest.startsWith(HEAD) ? fromBinary(Buffer.from(rest.slice(1), "base64url")) : sortKeyOf(row);
  return id.slice(-ID_BYTES).padStart(ID_BYTES, "\0");
}

// ../../work/typing/src/core/values/fold.ts
import deburr from "lodash.deburr";

// ../../work/typing/src/core/values/variant-kanji.ts
var TRADITIONAL = `
  \u4E9E\u4E9C \u60E1\u60AA \u58D3\u5727 \u570D\u56F2 \u7232\u70BA \u91AB\u533B \u58F9\u58F1 \u7A3B\u7A32 \u69AE\u6804 \u885E\u885B \u9A5B\u99C5 \u5713\u5186 \u7DE3\u7E01 \u9E7D\u5869 \u5967\u5965 \u61C9\u5FDC \u6A6B\u6A2A \u6AFB\u685C \u6EAB\u6E29 \u5047\u4EEE \u50F9\u4FA1 \u756B\u753B
  \u6703\u4F1A \u7E6A\u7D75 \u89BA\u899A \u5B78\u5B66 \u5DBD\u5CB3 \u6A02\u697D \u5BEC\u5BDB \u95DC\u95A2 \u89C0\u89B3 \u5DD6\u5DCC \u6C23\u6C17 \u9F9C\u4E80 \u820A\u65E7 \u5CFD\u5CE1 \u66C9\u6681 \u5340\u533A \u52F3\u52F2 \u85B0\u85AB \u60E0\u6075 \u6EAA\u6E13 \u7D93\u7D4C \u7E7C\u7D99
  \u85DD\u82B8 \u528D\u5263 \u6B0A\u6A29 \u7E23\u770C \u986F\u9855 \u56B4\u53B3 \u5EE3\u5E83 \u6046\u6052 \u9EC3\u9EC4 \u570B\u56FD \u9ED1\u9ED2 \u6FDF\u6E08 \u9F4B\u658E \u9F4A\u6589 \u53C3\u53C2 \u5152\u5150 \u5BE6\u5B9F \u58FD\u5BFF \u6536\u53CE \u5F9E\u5F93 \u6F81\u6E0B \u7DD6\u7DD2
  \u5C07\u5C06 \u71D2\u713C \u689D\u6761 \u6DE8\u6D44 \u4E58\u4E57 \u758A\u7573 \u8B93\u8B72 \u771E\u771F \u613C\u614E \u5716\u56F3 \u7A57\u7A42 \u7028\u702C \u975C\u9759 \u651D\u6442 \u6DFA\u6D45 \u79AA\u7985 \u66FE\u66FD \u58EF\u58EE \u838A\u8358 \u7E3D\u7DCF \u8070\u8061 \u589E\u5897
  \u85CF\u8535 \u7E8C\u7D9A \u5C0D\u5BFE \u5E36\u5E2F \u81FA\u53F0 \u7027\u6EDD \u6FA4\u6CA2 \u5718\u56E3 \u665D\u663C \u5EF3\u5E81 \u9435\u9244 \u8F49\u8EE2 \u50B3\u4F1D \u71C8\u706F \u7576\u5F53 \u5FB7\u5FB3 \u7368\u72EC \u8B80\u8AAD \u8CB3\u5F10 \u62DC\u62DD \u8CE3\u58F2 \u9EA5\u9EA6
  \u767C\u767A \u6FF1\u6D5C \u62C2\u6255 \u4F5B\u4ECF \u908A\u8FBA \u6B65\u6B69 \u5BF6\u5B9D \u8C50\u8C4A \u842C\u4E07 \u6EFF\u6E80 \u5F4C\u5F25 \u85E5\u85AC \u85EA\u85AE \u8207\u4E0E \u8B7D\u8A89 \u6A23\u69D8 \u8B20\u8B21 \u4F86\u6765 \u8CF4\u983C \u9F8D\u7ADC \u5169\u4E21 \u7DA0\u7DD1
  \u79AE\u793C \u9748\u970A \u52DE\u52B4 \u9304\u9332 \u7063\u6E7E \u6A9C\u6867 \u69C7\u69D9 \u4E99\u4E98 \u582F\u5C2D \u9059\u9065 \u79B0\u7962 \u9DD7\u9D0E \u7C60\u7BED`;
var OTHERS = `
  \u9AD9\u9AD8 \uFA11\u5D0E \u5D5C\u5D0E \u7895\u5D0E \u{20BB7}\u5409 \u9089\u8FBA \u6FF5\u6D5C \u5D8B\u5CF6 \u5D8C\u5CF6 \u51A8\u5BCC \u5CEF\u5CF0 \u8218\u9928 \u6801\u67F3 \u6852\u6851 \u69D7\u6A4B \u{2363A}\u6A4B \u6DF8\u6E05 \u9751\u9752 \u90DE\u90CE \u6E15\u6DF5 \u6E0A\u6DF5 \u8597\u5712
  \u51DC\u51DB \u5721\u571F \u{2123D}\u571F \u57DC\u91CE \u90A8\u6751 \u83B5\u83DF \u5154\u514E \u66FB\u6607 \u663B\u6602 \u7006\u6D9C \uFA14\u6B05 \u5167\u5185 \u6236\u6238 \u5433\u5449 \u59EC\u59EB \u5F65\u5F66 \u6085\u60A6 \u7522\u7523 \u6B72\u6B73`;
var USUAL_KANJI = new Map(
  (TRADITIONAL + OTHERS).trim().split(/\s+/).map((pair) => [...pair])
);

// ../../work/typing/src/core/values/fold.ts
var KATAKANA_TO_HIRAGANA = -96;
var PLAIN_ASCII = /^[ -_a-~]*$/;
var INVISIBLE = /(?!\p{White_Space})[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;
var NORMALIZED = /[^\u3131-\u318e\uffa1-\uffdc]+/g;
var ENDLESS_MARKS = /([\p{M}゛゜ﾞﾟ]{100})[\p{M}゛゜ﾞﾟ]+/gu;
var JOINS_THE_CHARACTER_BEFORE = /[\p{M}\u1160-\u11ff゛゜ﾞﾟ]/u;
var VARIANT_KANJI = new RegExp(`[${[...USUAL_KANJI.keys()].join("")}]`, "gu");
function fold(text2) {
  return toHiragana(foldKeepingKatakana(text2));
}
function foldKeepingKatakana(text2) {
  return foldCharacters(text2).replace(/ {2,}/g, " ").trim();
}
function foldCharacters(text2) {
  if (PLAIN_ASCII.test(text2)) return text2.toLowerCase();
  const decomposed = foldCase(text2.toWellFormed()).replace(INVISIBLE, "").replace(ENDLESS_MARKS, "$1").replace(/[´゛゜″]/g, (mark) => ({ "\u309B": "\u3099", "\u309C": "\u309A", "\u2033": '"' })[mark] ?? "'").replace(NORMALIZED, (part) => part.normalize("NFKD"));
  return foldCase(decomposed).replace(/(?<=\p{Script=Latin})\p{M}+/gu, (marks) => marks.replace(/[\u0300-\u036f]/g, "")).replace(/[\u00e0-\u017f]/g, (letter) => deburr(letter).toLowerCase()).replace(/[`‘’‚‛′‵ʹʻʼʽ‹›]/g, "'").replace(/(?!')\p{Quotation_Mark}/gu, '"').replace(/[〜〰∼⁓]/g, "~").replace(/\p{Dash}/gu, "-").replace(/\p{White_Space}/gu, " ").replace(/[ヶゖヵゕ]/g, (small) => "\u30F6\u3096".includes(small) ? "\u30B1" : "\u30AB").replace(VARIANT_KANJI, (kanji) => USUAL_KANJI.get(kanji) ?? kanji).normalize("NFC");
}
function joinsCharacters(text2) {
  if (!JOINS_THE_CHARACTER_BEFORE.test(text2)) return false;
  const characters = [...text2];
  const folded = new Map([...new Set(characters)].map((character) => [character, foldCharacters(character)]));
  return foldCharacters(text2) !== characters.map((character) => folded.get(character)).join("");
}
function foldCase(text2) {
  return text2.toLowerCase().toUpperCase().toLowerCase().replaceAll("\u03C2", "\u03C3");
}
function spellOutUmlauts(text2) {
  return text2.replace(/[äöü]|[aou]\u0308/giu, (umlaut) => `${umlaut.normalize("NFD").charAt(0)}e`);
}
function toHiragana(text2) {
  return text2.replace(/[ァ-ヶヽヾ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + KATAKANA_TO_HIRAGANA));
}
function toKatakana(text2) {
  return text2.replace(/[ぁ-ゖゝゞ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - KATAKANA_TO_HIRAGANA));
}

// ../../work/typing/src/core/values/interval.ts
var EVERYTHING = { from: "", to: TOP };
function startingWith(prefix) {
  return { from: prefix, to: prefix + TOP };
}
function under(prefix, { from, to }) {
  return { from: prefix + from, to: prefix + to };
}
function holds({ from, to }, key) {
  return from <= key && key < to;
}
function unite(intervals) {
  const united = [];
  for (const next of intervals.toSorted((a, b) => compareBytes(a.from, b.from))) {
    if (next.from >= next.to) continue;
    const last = united.at(-1);
    if (!last || next.from > last.to) united.push(next);
    else if (next.to > last.to) united[united.length - 1] = { from: last.from, to: next.to };
  }
  return united;
}
function intersect(left, right) {
  return unite(left.flatMap((a) => right.map((b) => overlap(a, b))));
}
function overlap(a, b) {
  return { from: (a.from > b.from ? a : b).from, to: (a.to < b.to ? a : b).to };
}
function outside({ from, to }) {
  return [
    { from: EVERYTHING.from, to: from },
    { from: to, to: EVERYTHING.to }
  ];
}

// ../../work/typing/src/core/values/natural-order.ts
var MOST_DIGITS = 70;
function encodeNaturally(text2) {
  const counted = text2.replace(
    /0*(\d+)/g,
    (_, digits) => `0${String.fromCharCode(48 + Math.min(MOST_DIGITS, digits.length))}${digits}`
  );
  return encodeString(counted) + (/(?<!\d)0\d/.test(text2) ? `${encodeString(text2)}` : "\0");
}

// ../../work/typing/src/core/values/keyword.ts
function keywordOf(value) {
  return value.N === void 0 ? value.S ?? value.BOOL?.toString() : canonicalNumber(value.N);
}
function termOf(text2, { ignoreCase }) {
  return ignoreCase ? foldCase(text2).normalize("NFC") : text2;
}
function encode(term, { naturalSort }) {
  return naturalSort ? encodeNaturally(term) : encodeString(term);
}
var keyword = {
  operators: ["eq", "ne", "prefix"],
  expected: "a string, number or boolean",
  read(value, options) {
    const text2 = keywordOf(value);
    return text2 && termOf(text2, options);
  },
  encode,
  tests(operator, given, options) {
    const operand = termOf(given, options);
    const equal = startingWith(encode(operand, options));
    const exact = equal.from.length <= MAX_STRING_BYTES && operand.isWellFormed();
    if (operator === "prefix") {
      const accepts2 = (term) => term.startsWith(operand);
      if (options.naturalSort) return [{ accepts: accepts2, intervals: [EVERYTHING] }];
      return [{ accepts: accepts2, intervals: [startingWith(encodeStringPrefix(operand))], exact }];
    }
    if (operator === "eq") return [{ accepts: (term) => term === operand, intervals: [equal], exact }];
    return [{ accepts: (term) => term !== operand, intervals: exact ? outside(equal) : [EVERYTHING], exact }];
  }
};

// ../../work/typing/src/core/definition/where.ts
function meetsWhere(rules, row) {
  return rules.every((rule2) => meets(rule2, row));
}
function meets({ path: path2, operator, values }, row) {
  const value = valueAt(row, path2);
  const term = value && keywordOf(value);
  switch (operator) {
    case "exists":
      return values.includes(String(value !== void 0 && !isMissing(value)));
    case "prefix":
      return values.some((prefix) => term?.startsWith(prefix));
    case "eq":
      return values.some((wanted) => wanted === term);
    case "ne":
      return values.every((unwanted) => unwanted !== term);
  }
}

// ../../work/typing/src/core/values/comparison.ts
var COMPARISONS = ["eq", "ne", "lt", "lte", "gt", "gte"];
function comparison(operator, span) {
  const intervals = intervalsOf(operator, span);
  return {
    intervals,
    exact: true,
    accepts(term) {
      const key = encodeNumber(term);
      return intervals.some((interval) => holds(interval, key));
    }
  };
}
function intervalsOf(operator, span) {
  switch (operator) {
    case "lt":
      return [{ ...EVERYTHING, to: span.from }];
    case "lte":
      return [{ ...EVERYTHING, to: span.to }];
    case "gt":
      return [{ ...EVERYTHING, from: span.to }];
    case "gte":
      return [{ ...EVERYTHING, from: span.from }];
    case "ne":
      return outside(span);
    default:
      return [span];
  }
}
function narrow(text2) {
  return text2.trim().replace(/[！-～\u3000]/g, (wide) => wide.normalize("NFKC"));
}

// ../../work/typing/src/core/values/geo.ts
var EARTH_METRES = 63710088e-1;
var RADIANS = Math.PI / 180;
var DECIMALS = 9;
function termOf2(latitude, longitude) {
  const [lat = Number.NaN, lon = Number.NaN] = [latitude, longitude].map(
    (text2) => Number(canonicalNumber(narrow(text2 ?? "")))
  );
  return Math.abs(lat) <= 90 && Math.abs(lon) <= 180 ? `${degreesOf(lat)},${degreesOf(lon)}` : void 0;
}
function degreesOf(degrees) {
  return canonicalNumber(degrees.toFixed(DECIMALS)) ?? "0";
}
function parsePlace(text2) {
  const [latitude, longitude, more] = narrow(text2).split(",");
  return more === void 0 ? termOf2(latitude, longitude) : void 0;
}
function pointOf(term) {
  const [lat = 0, lon = 0] = term.split(",").map((degrees) => Number(degrees) * RADIANS);
  return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
}
function squaredChord([x, y, z2], otherX, otherY, otherZ) {
  return (x - otherX) ** 2 + (y - otherY) ** 2 + (z2 - otherZ) ** 2;
}
function metresBetween(origin, term) {
  return 2 * EARTH_METRES * Math.asin(Math.min(1, Math.sqrt(squaredChord(origin, ...pointOf(term))) / 2));
}
function withinTest(centre, metres) {
  const origin = pointOf(centre);
  const latitude = Number.parseFloat(centre);
  const degrees = metres / EARTH_METRES / RADIANS + 10 ** -DECIMALS;
  const [from = "", to = ""] = [Math.max(-90, latitude - degrees), Math.min(90, latitude + degrees)].map(degreesOf).map(encodeNumber);
  return { accepts: (term) => metresBetween(origin, term) <= metres, intervals: [{ from, to: to + TOP }] };
}
function pairUp(latitudes, longitudes) {
  if (latitudes.length !== longitudes.length) return [{ M: {} }];
  return latitudes.map((lat, place) => ({ M: { lat, lon: longitudes[place] } }));
}
var geo = {
  operators: ["near", "within"],
  expected: "a latitude from -90 to 90 and a longitude from -180 to 180, such as 35.68,139.76",
  read({ M = {} }) {
    const [lat, lon, lng] = ["lat", "lon", "lng"].map((name2) => valueAt(M, [name2])).map((value) => value?.N ?? value?.S);
    return termOf2(lat, lon ?? lng);
  },
  encode: (term) => term.split(",").map(encodeNumber).join(""),
  // `near` and `within` make one test together: see `withinTest`.
  tests: () => []
};

// ../../work/typing/src/core/values/html.ts
import { Parser } from "htmlparser2";

// ../../work/typing/src/core/values/bisect.ts
function bisect(length, holds2) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = low + high >>> 1;
    if (holds2(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// ../../work/typing/src/core/values/html.ts
var MAX_DEPTH = 512;
var UNSEEN = /* @__PURE__ */ new Set(["script", "style", "template", "title", "noscript", "svg", "iframe", "object", "datalist"]);
var INLINE = new Set(
  "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp small span strike strong sub sup time tt u var wbr".split(
    " "
  )
);
var HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;
function visibleText(html) {
  const runs = [];
  const open2 = [];
  let [text2, isApart, isTooDeep] = ["", false, false];
  const passTag = (name2) => {
    isApart ||= !INLINE.has(name2) && !open2.at(-1);
  };
  const parser = new Parser({
    onopentag(name2, { hidden, style = "" }) {
      passTag(name2);
      open2.push(open2.at(-1) === true || UNSEEN.has(name2) || hidden !== void 0 || HIDING_STYLE.test(style));
      isTooDeep ||= open2.length > MAX_DEPTH;
      if (isTooDeep) parser.pause();
    },
    onclosetag(name2) {
      open2.pop();
      passTag(name2);
    },
    ontext(chunk) {
      if (open2.at(-1)) return;
      const [start, end] = [parser.startIndex, parser.endIndex + 1];
      const isEntity = end - start !== chunk.length;
      for (const { 0: piece, 1: word, index: index2 } of chunk.matchAll(/(\S+)|\s+/g)) {
        if (word) {
          if (isApart && text2 !== "") text2 += " ";
          const [from, to] = isEntity ? [start, end] : [start + index2, start + index2 + piece.length];
          runs.push({ at: text2.length, length: word.length, from, to });
          text2 += word;
        }
        isApart = !word;
      }
    }
  });
  parser.end(html);
  return isTooDeep ? void 0 : { text: text2, runs };
}
function spansInHtml({ runs }, from, to) {
  const spans = [];
  for (let place = bisect(runs.length, (each) => endOf(runs[each]) > from); (runs[place]?.at ?? to) < to; place++) {
    const run = runs[place];
    const isEntity = run.to - run.from !== run.length;
    spans.push(
      isEntity ? [run.from, run.to] : [run.from + Math.max(0, from - run.at), run.to - Math.max(0, endOf(run) - to)]
    );
  }
  return spans;
}
function endOf({ at, length }) {
  return at + length;
}
function escapeHtml(text2) {
  return text2.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

// ../../work/typing/src/core/values/paths.ts
function parsePath(path2) {
  return (path2.match(/(?:[^.\\]|\\.)+/g) ?? []).map((name2) => name2.replace(/\\(.)/g, "$1"));
}
function valuesAt(item, path2) {
  return valuesBelow({ M: item }, path2);
}
function valuesBelow(value, path2) {
  const [name2, ...rest] = path2;
  if (!value || name2 === void 0) return value ? [value] : [];
  return value.L ? value.L.flatMap((member) => valuesBelow(member, path2)) : valuesBelow(memberOf(value, name2), rest);
}
function project(item, paths) {
  return projectValue({ M: item }, paths)?.M ?? {};
}
function projectValue(value, paths) {
  if (!value || paths.some((path2) => path2.length === 0)) return value;
  if (value.L) {
    const members = value.L.map((member) => projectValue(member, paths));
    return members.some(Boolean) ? { L: members.map((member) => member ?? { M: {} }) } : void 0;
  }
  const pairs = [...new Set(paths.map(([name2 = ""]) => name2))].flatMap((name2) => {
    const below = paths.filter((path2) => path2[0] === name2).map((path2) => path2.slice(1));
    const inner = projectValue(memberOf(value, name2), below);
    return inner ? [[name2, inner]] : [];
  });
  return pairs.length > 0 ? { M: Object.fromEntries(pairs) } : void 0;
}
function merge(a, b) {
  const joined = Object.entries(b).map(([name2, value]) => [name2, mergeValues(memberOf({ M: a }, name2), value)]);
  return { ...a, ...Object.fromEntries(joined) };
}
function mergeValues(a, b) {
  if (a?.M && b.M) return { M: merge(a.M, b.M) };
  if (a?.L && b.L) return { L: b.L.map((member, place) => mergeValues(a.L[place], member)) };
  return a && b.M ? a : b;
}
function memberOf({ M }, name2) {
  return M && Object.hasOwn(M, name2) ? M[name2] : void 0;
}

// ../../work/typing/src/core/format/copy.ts
var OMITTED = "o";
var MAX_HIT_BYTES = 32 * 1024;
function copyOf({ copied }, row) {
  return { values: copied.map((path2) => Object.values(project(row, [path2]))[0]), omitted: [] };
}
function copyToItem({ copied }, { values }) {
  return copied.map(([name2 = ""], slot) => values[slot] ? { [name2]: values[slot] } : {}).reduce(merge, {});
}
function valuesIn(definition, { values }, paths) {
  const found = [];
  for (const path2 of paths) {
    const value = values[slotOf(definition, path2)];
    if (value && path2.length === 1) found.push(value);
    else if (value) for (const inner of valuesAt({ [path2[0] ?? ""]: value }, path2)) found.push(inner);
  }
  return found;
}
function returnedPart({ key, copied }, copy) {
  const whole = {
    ...copy,
    values: copy.values.map((value, slot) => copy.omitted.includes(slot) ? void 0 : value)
  };
  return fitCopy(whole, MAX_HIT_BYTES, (slot) => key.some(({ name: name2 }) => name2 === copied[slot]?.[0]));
}
function fitCopy(copy, bytes, keep = () => false) {
  const sizes = copy.values.map((value, slot) => value && !keep(slot) ? `${slot}`.length + valueBytes(value) : 0);
  return omit(copy, overflow(sizes, bytes));
}
function overflow(sizes, capacity) {
  let total = 0;
  const ascending = [...sizes.entries()].sort(([, a], [, b]) => a - b);
  return ascending.flatMap(([place, size]) => {
    total += size;
    return size > 0 && total > capacity ? [place] : [];
  });
}
function omittedBytes(copy) {
  return OMITTED.length + [...copy.values.keys()].join().length;
}
function copyToAttributes({ values, omitted }, prefix = "") {
  const attributes = {};
  values.forEach((value, slot) => {
    if (value) attributes[prefix + slot] = value;
  });
  if (omitted.length > 0) attributes[prefix + OMITTED] = { S: omitted.join() };
  return attributes;
}
function copyFromAttributes({ copied }, row, prefix = "") {
  return {
    values: copied.map((_, slot) => row[prefix + slot]),
    omitted: row[prefix + OMITTED]?.S?.split(",").map(Number) ?? []
  };
}
function pick({ values, omitted }, slots) {
  return {
    values: values.map((value, slot) => slots.includes(slot) ? value : void 0),
    omitted: omitted.filter((slot) => slots.includes(slot))
  };
}
function omit(copy, slots) {
  const dropped = [...new Set(slots)].filter((slot) => copy.values[slot]);
  if (dropped.length === 0) return copy;
  return {
    values: copy.values.map((value, slot) => dropped.includes(slot) ? void 0 : value),
    omitted: [.../* @__PURE__ */ new Set([...copy.omitted, ...dropped])].sort((a, b) => a - b)
  };
}
function slotsOf(definition, field2) {
  return field2.from.map((path2) => slotOf(definition, path2));
}
function slotOf({ copied }, path2) {
  return copied.findIndex((other) => other.length === path2.length && other.every((name2, n) => name2 === path2[n]));
}

// ../../work/typing/src/core/values/text.ts
var SORTED_CHARACTERS = 100;
function firstCharacters(text2, count) {
  return text2.length <= count ? text2 : [...text2.slice(0, 2 * count)].slice(0, count).join("");
}
function stringOf(value) {
  return value.N === void 0 ? value.S : canonicalNumber(value.N);
}
var text = {
  operators: ["contains", "prefix", "eq"],
  expected: "a string or number",
  read(value, { html }) {
    const stored = stringOf(value);
    const written = html && stored ? visibleText(stored)?.text : stored;
    return written && fold(written);
  },
  // Folding leaves no NUL. What follows one in a term that version 0.2 stored is no part of the text.
  encode: (term, { naturalSort }) => (naturalSort ? encodeNaturally : encodeString)(firstCharacters(term.split("\0", 1)[0] ?? "", SORTED_CHARACTERS)),
  // Conditions on a text are answered from its postings, and not term by term.
  tests: () => []
};

// ../../work/typing/src/core/values/words.ts
var SEPARATORS = String.raw`\0-\/:-@\[-\x60\{-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965\u2000-\u2bff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\u3030\u303d\u30a0\u30fb\ufffd`;
var UNSPACED = String.raw`\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff\u{1f000}-\u{3ffff}`;
var SEPARATOR = new RegExp(`[${SEPARATORS}]`, "u");
var EVERY_SEPARATOR = new RegExp(`[${SEPARATORS}]+`, "gu");
var ANY_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
var UNSPACED_STRETCH = new RegExp(`[${UNSPACED}]{2,}`, "gu");
var NO_BREAKS = /* @__PURE__ */ new Set();
var CAN_SEGMENT = Intl.Segmenter.supportedLocalesOf("ja").length > 0;
var segmenter = new Intl.Segmenter("ja", { granularity: "word" });
function kindOf(character) {
  if (character >= "a" && character <= "z") return "letter";
  if (character >= "0" && character <= "9") return "digit";
  if (character === " ") return "separator";
  return SEPARATOR.test(character) ? "separator" : ANY_UNSPACED.test(character) ? "unspaced" : "letter";
}
function hasUnspaced(text2) {
  return ANY_UNSPACED.test(text2);
}
function withoutSeparators(folded) {
  return folded.replace(EVERY_SEPARATOR, "");
}
function lettersOf(folded) {
  return [...folded].filter((character) => kindOf(character) !== "separator");
}
function splitWords(keepingKatakana, longestPart = 1e3) {
  if (!hasUnspaced(keepingKatakana)) return { folded: keepingKatakana, breaks: NO_BREAKS };
  const breaks = /* @__PURE__ */ new Set();
  for (const stretch of keepingKatakana.matchAll(UNSPACED_STRETCH)) {
    for (let from = 0; from < stretch[0].length; from += longestPart) {
      for (const { index: index2 } of segment(stretch[0].slice(from, from + longestPart))) {
        if (from + index2 > 0) breaks.add(stretch.index + from + index2);
      }
    }
  }
  return { folded: toHiragana(keepingKatakana), breaks };
}
function segment(text2) {
  if (CAN_SEGMENT) return segmenter.segment(text2);
  throw new SakuinError(
    "runtime.unsupported",
    "This Node.js has small ICU, so it cannot find the words of Japanese and other unspaced text. Use a build with full ICU, such as those of nodejs.org, or install your system's nodejs-full-i18n package."
  );
}
function withoutVu(folded) {
  return folded.replace(
    /ゔ[ぁぃぇぉゅ]?/g,
    (vu) => ({ \u3094\u3041: "\u3070", \u3094\u3043: "\u3073", \u3094\u3047: "\u3079", \u3094\u3049: "\u307C", \u3094\u3085: "\u3073\u3085" })[vu] ?? "\u3076"
  );
}

// ../../work/typing/src/core/format/sorted/text-entries.ts
var MAX_TEXT_CHARACTERS = 2e4;
var SHORT_TEXT_BYTES = 400;
var SUFFIX_CHARACTERS = 12;
var STARTS = "^";
var INSIDES = "-";
function readText(value, { substrings }) {
  const written = stringOf(value)?.trim();
  if (written === void 0 || firstCharacters(written, MAX_TEXT_CHARACTERS) !== written) return void 0;
  if (substrings !== false) return joinsCharacters(written) ? `${fold(written)}\0\0${written}` : fold(written);
  const { folded, breaks } = splitWords(foldKeepingKatakana(written), Number.POSITIVE_INFINITY);
  const distances = [...breaks].map((at, place, all) => at - (all[place - 1] ?? 0));
  return distances.length > 0 ? `${folded}\0${distances.join()}` : folded;
}
function textOfTerm(term, { substrings }) {
  const [folded = "", distances] = term.split("\0", 2);
  if (!distances) return { folded, breaks: substrings === false ? NO_BREAKS : void 0 };
  let at = 0;
  const offsets = distances.split(",").map((distance) => {
    at += Number(distance);
    return at;
  });
  return { folded, breaks: new Set(offsets) };
}
function carriedBy(definition, field2) {
  if (field2.carry === "all") return [...definition.copied.keys()];
  const others = (field2.carry ?? []).flatMap((name2) => fieldNamed(definition.fields, name2) ?? []);
  return [field2, ...others].flatMap((each) => slotsOf(definition, each));
}
function carriedCopy(definition, copy, field2, room) {
  const carried = pick(copy, carriedBy(definition, field2));
  const own = slotsOf(definition, field2);
  const textBytes = own.reduce((sum2, slot) => sum2 + (copy.values[slot] ? valueBytes(copy.values[slot]) : 0), 0);
  const isShort = textBytes <= SHORT_TEXT_BYTES && !own.some((slot) => copy.omitted.includes(slot));
  if (!isShort) return fitCopy(field2.carry === "all" ? carried : omit(carried, own), room);
  return fitCopy(carried, room - itemBytes(copyToAttributes(pick(copy, own))), (slot) => own.includes(slot));
}
function suffixesOf(field2, terms) {
  const starts2 = /* @__PURE__ */ new Set();
  const insides = /* @__PURE__ */ new Set();
  for (const text2 of usable(terms).map((term) => textOfTerm(term, field2))) {
    for (const run of runsOf(text2.folded)) {
      const characters = run.map(({ character }) => character);
      for (const [place, { kind, at }] of run.entries()) {
        if (field2.substrings === false && !isBoundary(text2, at)) continue;
        const section = kind === "unspaced" || isBoundary(text2, at) ? starts2 : insides;
        const rest = characters.slice(place, place + 2 * SUFFIX_CHARACTERS).join("");
        section.add(cut(rest));
        if (rest.includes("\u3094")) section.add(cut(withoutVu(rest)));
      }
    }
  }
  const inSection = (section) => (text2) => ({ section: section + firstCharacters(text2, 1), text: text2 });
  return [
    ...longest(starts2).map(inSection(STARTS)),
    ...longest([...starts2, ...insides]).filter((text2) => !starts2.has(text2)).map(inSection(INSIDES))
  ];
}
function longest(suffixes) {
  return [...suffixes].sort().filter((suffix, place, all) => !all[place + 1]?.startsWith(suffix));
}
function cut(letters) {
  const decomposed = letters.replace(/[\xc0-\ud7a3]/g, (character) => character.normalize("NFD"));
  return firstCharacters(decomposed, SUFFIX_CHARACTERS);
}
function lookupOf(field2, letters, wordStartsOnly) {
  const prefix = cut(letters);
  const first = firstCharacters(prefix, 1);
  const hasInsides = !wordStartsOnly && field2.substrings !== false && kindOf(first) !== "unspaced";
  return { sections: hasInsides ? [STARTS + first, INSIDES + first] : [STARTS + first], prefix };
}
function isBoundary({ folded, breaks }, at) {
  if (at === 0 || breaks?.has(at)) return true;
  const before = folded.codePointAt(at - 2) ?? 0;
  const kindAt = (offset) => kindOf(String.fromCodePoint(folded.codePointAt(offset) ?? 0));
  return kindAt(before > 65535 ? at - 2 : at - 1) !== kindAt(at) || !breaks && kindAt(at) === "unspaced";
}
function runsOf(folded) {
  const runs = [];
  let at = 0;
  let spaced = false;
  for (const character of folded) {
    const kind = kindOf(character);
    if (kind === "separator") spaced ||= character === " ";
    else {
      const run = runs.at(-1);
      const ends = spaced && kind === "letter" && run?.at(-1)?.kind === "letter";
      if (!run || ends) runs.push([{ character, kind, at }]);
      else run.push({ character, kind, at });
      spaced = false;
    }
    at += character.length;
  }
  return runs;
}

// ../../work/typing/src/core/format/sorted/entry-limits.ts
var MAX_ENTRIES = 2e4;
var MAX_TERM_BYTES = 128 * 1024;
function fitTerms(definition, given, report) {
  const terms = [...given];
  const drop = (place, reason) => {
    terms[place] = [UNUSABLE];
    report(definition.fields[place], reason);
  };
  const sizes = terms.map((list) => list.length > 0 ? Buffer.byteLength(JSON.stringify(list)) : 0);
  for (const place of overflow(sizes, MAX_TERM_BYTES)) drop(place, "too large to search");
  const mostSuffixes = (_, list) => 2 * list.join("").length;
  const suffixes = (field2, list) => suffixesOf(field2, list).length;
  const largest = () => fieldOverLimit(definition, terms, mostSuffixes) === void 0 ? void 0 : fieldOverLimit(definition, terms, suffixes);
  for (let place = largest(); place !== void 0; place = largest()) drop(place, "too many entries");
  return terms;
}
function fieldOverLimit({ fields, require: require2 }, terms, suffixes) {
  const termsNamed = (name2) => usable(terms[fields.findIndex((field2) => field2.name === name2)] ?? []);
  const scopes = require2.reduce((product, name2) => product * termsNamed(name2).length, 1);
  const entries = fields.map((field2) => {
    const own = termsNamed(field2.name);
    if (field2.type === "text") return Math.min(2, Math.max(1, own.length)) + suffixes(field2, own);
    const values = require2.includes(field2.name) ? 1 : Math.max(1, own.length);
    return values * Math.max(1, termsNamed(field2.orderBy).length);
  });
  if (scopes * entries.reduce((sum2, count) => sum2 + count, 0) <= MAX_ENTRIES) return void 0;
  const costly = entries.map(
    (count, place) => require2.includes(fields[place]?.name ?? "") || count === 1 ? 0 : count
  );
  if (costly.some((count) => count > 0)) return costly.indexOf(Math.max(...costly));
  return fields.findIndex(({ name: name2 }) => require2.includes(name2) && termsNamed(name2).length > 1);
}

// ../../work/typing/src/core/values/calendar.ts
import { DateTime, FixedOffsetZone } from "luxon";
var NANOS_PER_MS = 1000000n;
var DAYS = [
  /^(?<year>\d{4})(?<mark>[-/.])(?<month>\d\d?)\k<mark>(?<day>\d\d?)(?<time>[T ].+)?$/i,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?<time>[T ].+)?$/i,
  // As epoch milliseconds, these fourteen digits would be some 600 years away.
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?<time>\d{6})$/,
  /^(?<year>\d{4})年 ?(?<month>\d\d?)月(?: ?(?<day>\d\d?)日(?<time>.+)?)?$/,
  /^(?<year>\d{4})[-/](?<month>\d\d?)$/
];
var TIMES = [
  /^(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?(?<offset>[ Z+-].*)?$/i,
  /^(?<hour>\d\d)(?:(?<minute>\d\d)(?:(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?(?<offset>[Z+-].*)?$/i,
  /^(?<hour>\d\d?)時(?:(?<minute>\d\d?)分(?:(?<second>\d\d?)秒)?)?$/
];
var OFFSET = /^ ?(?:Z|UTC|(?:(?<sign>[ +-])(?<hours>[01]\d|2[0-3])(?::?(?<minutes>[0-5]\d))?))$/i;
function calendarPeriod(text2, timeZone) {
  const parts = firstMatch(DAYS, text2);
  if (!parts) return void 0;
  const day = { year: Number(parts.year), month: Number(parts.month), day: Number(parts.day ?? 1) };
  if (parts.time === void 0) {
    const first = DateTime.fromObject(day, { zone: timeZone });
    if (!first.isValid) return void 0;
    const end = () => {
      const next = DateTime.fromObject(day, { zone: "utc" }).plus(parts.day ? { days: 1 } : { months: 1 });
      return firstOccurrence(next.setZone(timeZone, { keepLocalTime: true }));
    };
    return { start: firstOccurrence(first), end };
  }
  const time = firstMatch(TIMES, parts.time.replace(/^T/i, "").trim());
  const zone = time?.offset === void 0 ? timeZone : offsetZone(time.offset);
  if (!time || !zone) return void 0;
  const clock = { hour: Number(time.hour), minute: Number(time.minute ?? 0), second: Number(time.second ?? 0) };
  const moment = DateTime.fromObject({ ...day, ...clock }, { zone });
  if (!moment.isValid) return void 0;
  return instant(firstOccurrence(moment) + BigInt((time.fraction ?? "").slice(0, 9).padEnd(9, "0")));
}
function startOfDay(utcMidnight, timeZone) {
  const { year, month, day } = DateTime.fromMillis(utcMidnight, { zone: "utc" });
  return firstOccurrence(DateTime.fromObject({ year, month, day }, { zone: timeZone }));
}
function firstOccurrence(local) {
  return nanos(Math.min(...local.getPossibleOffsets().map((each) => each.toMillis())));
}
function offsetZone(text2) {
  const parts = OFFSET.exec(text2)?.groups;
  if (!parts) return void 0;
  const minutes = Number(parts.hours ?? 0) * 60 + Number(parts.minutes ?? 0);
  return FixedOffsetZone.instance(parts.sign === "-" ? -minutes : minutes);
}
function firstMatch(patterns, text2) {
  return patterns.find((pattern) => pattern.test(text2))?.exec(text2)?.groups;
}
function instant(start) {
  return { start, end: () => start + 1n };
}
function nanos(milliseconds) {
  return BigInt(Math.round(milliseconds)) * NANOS_PER_MS;
}

// ../../work/typing/src/core/values/printed-date.ts
import { DateTime as DateTime2, FixedOffsetZone as FixedOffsetZone2, IANAZone, Info } from "luxon";
var DECORATION = / m=[+-][\d.]+$|(?<=[+-]\d\d:?\d\d) \(.*\)$|(?:^| ?\()(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[,)]?|\([月火水木金土日]\)|\(?[月火水木金土日]曜日?\)?/gi;
var WITH_MONTH_NAME = [
  // JavaScript and Gson.
  /^(?<month>[a-z]{3,9}) +(?<day>\d\d?),? (?<year>\d{4})(?:,?(?: at)? (?<time>.+))?$/i,
  // RFC 2822 and web servers' logs.
  /^(?<day>\d\d?)[ /-](?<month>[a-z]{3,9})[ /-](?<year>\d{4})(?:,?[ :](?<time>.+))?$/i,
  // Java, and C's asctime.
  /^(?<month>[a-z]{3}) +(?<day>\d\d?) (?<time>.+) (?<year>\d{4})$/i
];
var TWELVE_HOURS = [
  /(?<![\d:])(?<hour>0?[1-9]|1[0-2])(?<rest>:[\d:.]+)\s?(?<half>[ap]m)\b/i,
  /(?<half>午前|午後) ?(?<hour>0?\d|1[0-2])(?<rest>[:時])/
];
var OFFSET2 = /^(?<local>.+:[\d.,]+) ?(?:GMT|UTC)?(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?|Z)(?: [\w+-]+|\[.+\])?$/;
var ZONE_NAME = /^(?<local>.+\d) ?[[(]?(?<name>[A-Z][A-Za-z]+(?:\/[\w+-]+)*)[\])]?$/;
var ABBREVIATIONS = [
  [-10, "HST"],
  [-9, "AKST"],
  [-8, "PST AKDT"],
  [-7, "MST PDT"],
  [-6, "CST MDT"],
  [-5, "EST CDT"],
  [-4, "EDT"],
  [-3, "BRT"],
  [0, "UT UTC GMT WET"],
  [1, "CET WEST BST IST"],
  [2, "CEST EET SAST IST"],
  [3, "EEST MSK"],
  [5.5, "IST"],
  [6, "BST"],
  [7, "ICT WIB"],
  [8, "CST HKT SGT AWST"],
  [9, "JST KST"],
  [10, "AEST"],
  [11, "AEDT"],
  [12, "NZST"],
  [13, "NZDT"]
];
function printedPeriod(text2, timeZone) {
  const rfc2822 = DateTime2.fromRFC2822(text2);
  if (rfc2822.isValid) return instant(nanos(rfc2822.toMillis()));
  return inItsZone(on24HourClock(yearFirst(text2.replace(DECORATION, " ").trim())), timeZone);
}
function yearFirst(text2) {
  const { year, month, day, time } = firstMatch(WITH_MONTH_NAME, text2) ?? {};
  if (!month) return text2;
  const names = Info.months("long", { locale: "en-US" });
  const number3 = 1 + names.findIndex((name2) => name2.toLowerCase().startsWith(month.toLowerCase()));
  return `${year}-${number3}-${day} ${time ?? ""}`.trim();
}
function on24HourClock(text2) {
  const pattern = TWELVE_HOURS.find((each) => each.test(text2));
  const { hour, rest, half = "" } = pattern?.exec(text2)?.groups ?? {};
  return pattern ? text2.replace(pattern, `${Number(hour) % 12 + (/pm|午後/i.test(half) ? 12 : 0)}${rest}`) : text2;
}
function inItsZone(text2, timeZone) {
  const { local, name: name2, sign = "+", hours = "0", minutes = "00" } = firstMatch([OFFSET2, ZONE_NAME], text2) ?? {};
  if (!local) return calendarPeriod(text2, timeZone);
  if (!name2) return calendarPeriod(`${local}${sign}${hours.padStart(2, "0")}:${minutes}`, timeZone);
  if (name2.includes("/")) return IANAZone.isValidZone(name2) ? calendarPeriod(local, name2) : void 0;
  const meanings = ABBREVIATIONS.filter(([, names]) => names.split(" ").includes(name2)).map(([offset]) => 60 * offset);
  const isOwnOffset = (period, offset) => period !== void 0 && IANAZone.create(timeZone).offset(Number(period.start / nanos(1))) === offset;
  return meanings.flatMap((offset) => {
    const period = calendarPeriod(local, FixedOffsetZone2.instance(offset));
    return meanings.length === 1 || isOwnOffset(period, offset) ? [period] : [];
  })[0];
}

// ../../work/typing/src/core/values/date-parser.ts
var MAX_SPELLING2 = 128;
var COMPACT = /^((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(\d{4}|\d{6}(?=\d{3}))(\d{3})?$/;
var NO_EPOCH = [
  // 2024, 202405, 2024.05 and a spreadsheet's day number. Zero is an epoch time: programs write it for "never".
  /^(?:[1-9]\d{0,5}|0\d+)(?:\.\d*)?$/,
  // -5 and -1, which programs write for "unknown", are no times in the last hours of 1969.
  /^-\d{1,4}$/,
  // 2024122, 20240230 and 20240501253000.
  /^(?:19|20)(?:\d{5,6}|\d{12})(?:\.\d*)?$/,
  // 31122024 and 12312024.
  /^[1-3]\d[0-3]\d(?:19|20)\d\d$/,
  // 2024050109 is an hour of 2024, or a second of 2034.
  /^(?:19[7-9]|20[0-3])\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:[01]\d|2[0-3])$/
];
var RELATIVE = /^now(?:(?<sign>[ +-])(?<amount>\d{1,6})(?<unit>[smhdw]))?$/;
var UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };
function parseDate(text2, timeZone) {
  const spelling = narrow(text2);
  if (spelling.length > MAX_SPELLING2) return void 0;
  const [, day, time, fraction] = COMPACT.exec(spelling) ?? [];
  if (day) return calendarPeriod(`${day}T${time}${fraction ? `.${fraction}` : ""}`, timeZone);
  const period = calendarPeriod(spelling, timeZone);
  if (period || NO_EPOCH.some((pattern) => pattern.test(spelling))) return period;
  return epochPeriod(spelling) ?? printedPeriod(spelling, timeZone);
}
function parseRelativeDate(text2, now) {
  const parts = RELATIVE.exec(narrow(text2))?.groups;
  if (!parts) return void 0;
  const shift = Number(parts.amount ?? 0) * (UNIT_SECONDS[parts.unit ?? ""] ?? 0) * 1e3;
  return instant(nanos(parts.sign === "-" ? now - shift : now + shift));
}
function epochPeriod(text2, mostDigits = 19) {
  const decimal = parseDecimal(text2);
  if (!decimal || decimal.exponent > mostDigits || [17, 18].includes(decimal.exponent)) return void 0;
  const { exponent, digits, negative } = decimal;
  const length = Math.max(0, exponent + (exponent <= 11 ? 9 : exponent <= 15 ? 6 : 19 - exponent));
  const magnitude = BigInt(digits.slice(0, length).padEnd(length, "0"));
  return instant(negative ? -magnitude : magnitude);
}

// ../../work/typing/src/core/values/date.ts
function dateType(parse2) {
  return {
    operators: COMPARISONS,
    expected: "a date such as 2024-05, 2024-05-01 or 2024-05-01T09:30:00+09:00",
    read: (value, { timeZone = "UTC" }) => parse2(value.S ?? value.N ?? "", timeZone)?.start.toString(),
    encode: encodeNumber,
    tests(operator, operand, { timeZone = "UTC" }, now) {
      const period = parseRelativeDate(operand, now) ?? parseDate(operand, timeZone);
      if (!period) return void 0;
      return [comparison(operator, { from: encodeNumber(`${period.start}`), to: encodeNumber(`${period.end()}`) })];
    }
  };
}
var date = dateType(parseDate);

// ../../work/typing/src/core/values/number.ts
var number = {
  operators: COMPARISONS,
  expected: "a number of at most 38 digits, such as 150 or -0.5",
  read: (value) => canonicalNumber(narrow(value.N ?? value.S ?? "")),
  encode: encodeNumber,
  tests(operator, operand) {
    const term = canonicalNumber(narrow(operand));
    return term === void 0 ? void 0 : [comparison(operator, startingWith(encodeNumber(term)))];
  }
};

// ../../work/typing/src/core/values/types.ts
var VALUE_TYPES = { text, keyword, number, date, geo };

// ../../work/typing/src/core/format/terms.ts
var MAX_VALUES = 1e3;
function membersFor(field2, values) {
  const takesMembers = field2.many || field2.type === "text";
  const members = takesMembers && values.some(membersOf) ? values.flatMap((value) => membersOf(value) ?? value) : values;
  return members.filter((value) => !isMissing(value));
}
function termsOf(field2, values, report = () => {
}, read = VALUE_TYPES[field2.type].read) {
  const terms = /* @__PURE__ */ new Set();
  for (const value of membersFor(field2, values)) {
    const term = read(value, field2);
    if (term === void 0 && !terms.has(UNUSABLE))
      report(field2.type === "text" && !field2.html && stringOf(value) ? "text too long" : "unusable value");
    if (term !== "") terms.add(term ?? UNUSABLE);
    if (terms.size <= MAX_VALUES) continue;
    report("too many values");
    return [UNUSABLE];
  }
  return [...terms];
}

// ../../work/typing/src/core/format/content.ts
var MAX_SEARCHED_BYTES = 256 * 1024;
var MAX_SEARCHED_BYTES_IN_ALL_SCOPES = 20 * 1024 * 1024;
function extract(layout, row) {
  const { definition } = layout;
  if (!row || !meetsWhere(definition.where, row)) return { problems: [] };
  const problems = [];
  const report = (field2, reason) => void problems.push({ field: field2.name, reason });
  const whole = copyOf(definition, row);
  const returned = returnedPart(definition, whole);
  const content = hasSegments(layout) ? searchContent(definition, whole, returned, report) : { copy: returned, terms: sortedTerms(definition, whole, report) };
  for (const slot of returned.omitted)
    problems.push({ field: definition.copied[slot]?.join(".") ?? "", reason: "too large to return" });
  return { content, problems };
}
function searchContent(definition, whole, returned, report) {
  const paths = definition.fields.flatMap(({ from, reading }) => reading ? [...from, reading] : from);
  const slots = paths.map((path2) => slotOf(definition, path2));
  const scopes = Math.max(1, scopesOf(definition, { copy: whole }).length);
  const lean = withoutMarkup(definition, whole, returned.omitted);
  const searched = fitCopy(pick(lean, slots), Math.min(MAX_SEARCHED_BYTES, MAX_SEARCHED_BYTES_IN_ALL_SCOPES / scopes));
  const content = {
    copy: omit(
      lean,
      returned.omitted.filter((slot) => !searched.values[slot])
    )
  };
  for (const field2 of definition.fields) termsIn(definition, content, field2, (reason) => report(field2, reason));
  return content;
}
function withoutMarkup(definition, whole, unreturned) {
  const isMarkup = (slot) => {
    const readers = definition.fields.filter((field2) => slotsOf(definition, field2).includes(slot));
    return readers.length > 0 && readers.every(({ html }) => html);
  };
  const stripped = (value) => {
    if (value.M)
      return { M: Object.fromEntries(Object.entries(value.M).map(([name2, inner]) => [name2, stripped(inner)])) };
    const members = membersOf(value);
    if (members) return { L: members.map(stripped) };
    const visible = value.S && visibleText(value.S);
    return visible ? { S: escapeHtml(visible.text) } : value;
  };
  const omitted = unreturned.filter(isMarkup);
  return {
    values: whole.values.map((value, slot) => value && omitted.includes(slot) ? stripped(value) : value),
    omitted
  };
}
function sortedTerms(definition, whole, report) {
  const read = (field2) => {
    const values = valuesIn(definition, whole, field2.from);
    return termsOf(field2, values, (reason) => report(field2, reason), field2.type === "text" ? readText : void 0);
  };
  return fitTerms(definition, definition.fields.map(read), report);
}
function termsIn(definition, { copy, terms }, field2, report) {
  if (terms) return terms[definition.fields.indexOf(field2)] ?? [];
  const held = termsOf(field2, valuesOfField(definition, copy, field2), report);
  const isLost = (slot) => copy.omitted.includes(slot) && !copy.values[slot];
  if (copy.omitted.length === 0 || !slotsOf(definition, field2).some(isLost)) return held;
  report?.("too large to search");
  return [.../* @__PURE__ */ new Set([...held, UNUSABLE])];
}
function valuesOfField(definition, copy, { type, from }) {
  if (type !== "geo" || from.length === 1) return valuesIn(definition, copy, from);
  const [latitudes = [], longitudes = []] = from.map(
    (path2) => valuesIn(definition, copy, [path2]).filter((value) => !isMissing(value))
  );
  return pairUp(latitudes, longitudes);
}
function scopesOf(definition, content) {
  if (!content) return [];
  const required = definition.require.flatMap((name2) => fieldNamed(definition.fields, name2) ?? []);
  return tenantsOf(required.map((field2) => termsIn(definition, content, field2))).map(scopeOf);
}
function sameContent(a, b) {
  if (!a || !b) return a === b;
  const describe = ({ copy, terms }) => JSON.stringify(terms) + fingerprint(copyToAttributes(copy));
  return describe(a) === describe(b);
}

// ../../work/typing/src/core/format/head.ts
var TOMBSTONE_SECONDS = 7 * 24 * 60 * 60;
var TERMS = "t";
var CHANGE = "change";
var NEXT = "n";
var UNWRITTEN = "unwritten";
var TOMBSTONE_ATTRIBUTES = [...ROW_KEY.map(({ name: name2 }) => name2), REVISION, EXPIRES];
function isUnfinished({ change, unwritten }) {
  return change !== void 0 || unwritten !== void 0;
}
function visibleContent({ content, change }) {
  return change?.added ? change.to : content;
}
function headRow(layout, id, { content, change, unwritten }, now) {
  const row = { ...headKey(layout, id), ...contentToAttributes(content, "") };
  if (unwritten) return { ...row, [UNWRITTEN]: { S: unwritten.join() } };
  if (change) {
    const { to, done, rewrite, added: added2 } = change;
    const progress = { done: { N: `${done}` }, rewrite: { BOOL: rewrite }, added: { BOOL: added2 } };
    return { ...row, ...contentToAttributes(to, NEXT), [CHANGE]: { M: progress } };
  }
  return content ? row : { ...row, [EXPIRES]: { N: `${Math.floor(now / 1e3) + TOMBSTONE_SECONDS}` } };
}
function readHead(layout, row) {
  if (!row) return {};
  if (hasSegments(layout)) {
    const copy = copyFromAttributes(layout.definition, row);
    return { content: copy.values.some(Boolean) ? { copy } : void 0, unwritten: row[UNWRITTEN]?.S?.split(",") };
  }
  const progress = row[CHANGE]?.M;
  return {
    content: contentFromAttributes(layout, row, ""),
    change: progress && {
      to: contentFromAttributes(layout, row, NEXT),
      done: Number(progress.done?.N ?? 0),
      rewrite: progress.rewrite?.BOOL === true,
      added: progress.added?.BOOL === true
    }
  };
}
function isTombstone(row) {
  return row[EXPIRES] !== void 0 && Object.keys(row).every((name2) => TOMBSTONE_ATTRIBUTES.includes(name2));
}
function contentToAttributes(content, prefix) {
  if (!content) return {};
  const { copy, terms } = content;
  return { ...copyToAttributes(copy, prefix), ...terms && { [prefix + TERMS]: { S: JSON.stringify(terms) } } };
}
function contentFromAttributes({ definition }, row, prefix) {
  const json = row[prefix + TERMS]?.S;
  const terms = json === void 0 ? void 0 : parseTerms(json);
  return terms && { terms, copy: copyFromAttributes(definition, row, prefix) };
}
function parseTerms(json) {
  try {
    const terms = JSON.parse(json);
    return terms.every((list) => list.every((term) => typeof term === "string")) ? terms : void 0;
  } catch {
    return void 0;
  }
}

// ../../work/typing/src/core/format/pending.ts
import { deflateRawSync, inflateRawSync } from "node:zlib";

// ../../work/typing/src/core/analysis/document.ts
function keyOfDocument(definition, { copy }) {
  const key = {};
  for (const { name: name2 } of identityOf(definition)) key[name2] = copy.values[slotOf(definition, [name2])] ?? { NULL: true };
  return key;
}
function idOfDocument(definition, document) {
  return itemId(definition, keyOfDocument(definition, document));
}
function textsOf(definition, copy, { from, html }) {
  const texts = textsAt(definition, copy, from);
  if (!html) return texts;
  return texts.map(({ path: path2, text: text2 }) => {
    const visible = visibleText(text2);
    return { path: path2, text: visible?.text ?? "", visible };
  });
}
function textsAt(definition, { values }, paths) {
  return paths.flatMap((path2) => textsBelow(values[slotOf(definition, path2)], path2.slice(1), path2[0] ?? ""));
}
function textsBelow(value, rest, path2) {
  if (!value) return [];
  const [name2] = rest;
  if (name2 === void 0) {
    const members = membersOf(value);
    return members ? members.flatMap((member, place) => textOf(member, `${path2}.${place}`)) : textOf(value, path2);
  }
  if (value.L) return value.L.flatMap((member, place) => textsBelow(member, rest, `${path2}.${place}`));
  return textsBelow(valueAt(value.M ?? {}, [name2]), rest.slice(1), `${path2}.${name2}`);
}
function textOf(value, path2) {
  const text2 = stringOf(value);
  return text2 ? [{ path: path2, text: text2 }] : [];
}
function readingsFor(definition, copy, dictionary) {
  const isLong = (field2) => field2.substrings === false;
  return definition.fields.filter(({ type }) => type === "text").sort((a, b) => Number(isLong(a)) - Number(isLong(b))).flatMap(
    (field2) => textsOf(definition, copy, field2).flatMap(
      ({ text: text2 }, place) => dictionary.readingsOf(text2, { spellings: !isLong(field2) }).map((reading) => [definition.fields.indexOf(field2), place, reading])
    )
  );
}

// ../../work/typing/src/core/store/units.ts
var READ_UNIT_BYTES = 4096;
var WRITE_UNIT_BYTES = 1024;
function readUnits(bytes, consistent) {
  return Math.max(1, Math.ceil(bytes / READ_UNIT_BYTES)) * (consistent ? 1 : 0.5);
}
function pageUnits({ consistent }, { items, units = 0 }) {
  return Math.max(units, readUnits(sum(items.map(itemBytes)), consistent));
}
function getUnits({ keys, consistent }, { items, unprocessed, units = 0 }) {
  const absent = keys.length - items.length - unprocessed.length;
  const found = sum(items.map((item) => readUnits(itemBytes(item), consistent)));
  return Math.max(units, found + absent * readUnits(0, consistent));
}
function putUnits(rows) {
  return sum(rows.map((row) => Math.ceil(itemBytes(row) / WRITE_UNIT_BYTES)));
}
function transactionUnits(writes) {
  return 2 * sum(writes.map((write) => write.kind === "put" ? putUnits([write.row]) : 1));
}
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

// ../../work/typing/src/core/format/sorted/lists.ts
var PRESENT = "";
var MISSING = "";
function sortedBy({ fields }, field2) {
  const orderBy = fieldNamed(fields, field2.orderBy);
  return orderBy ? [field2, orderBy] : [field2];
}
function listsSeveral({ type, many, from }) {
  return many || type !== "text" && from.some((path2) => path2.length > 1);
}
function valueKeys(field2, terms) {
  const listed = field2.type === "text" ? usable(terms).slice(0, 1) : usable(terms);
  return listed.length === 0 ? [MISSING] : [...new Set(listed.map((term) => PRESENT + VALUE_TYPES[field2.type].encode(term, field2)))];
}
function sortedKeys(definition, field2, termsOf2) {
  const [own = [], tails = [""]] = sortedBy(definition, field2).map((part) => valueKeys(part, termsOf2(part)));
  return own.flatMap((key) => tails.map((tail) => key + tail));
}

// ../../work/typing/src/core/format/sorted/entries.ts
var SUFFIX_KEY_BYTES = 104;
function listEntries(layout, id, content) {
  const { definition } = layout;
  const { fields, require: require2 } = definition;
  const termsOf2 = (field2) => field2 ? termsIn(definition, content, field2) : [];
  const dropped = fields.filter((field2) => isUnusable(termsOf2(field2)));
  const copy = omit(
    content.copy,
    dropped.flatMap((field2) => slotsOf(definition, field2))
  );
  const room = WRITE_UNIT_BYTES - omittedBytes(copy);
  const fitted = /* @__PURE__ */ new Map();
  const sortedEntry = (partition, position) => {
    const key = rowKey(partition, position + id);
    const bytes = room - itemBytes(key);
    if (!fitted.has(bytes)) fitted.set(bytes, copyToAttributes(fitCopy(copy, bytes)));
    return { ...key, ...fitted.get(bytes) };
  };
  const suffixEntries = (field2, scope) => {
    const carried = copyToAttributes(carriedCopy(definition, copy, field2, room - SUFFIX_KEY_BYTES));
    return suffixesOf(field2, termsOf2(field2)).map(({ section, text: text2 }) => ({
      ...rowKey(suffixPartition(layout, field2, scope, section), encodeString(text2) + id),
      ...carried
    }));
  };
  const entriesIn = (tenant) => {
    const scope = scopeOf(tenant);
    const listed = (field2) => {
      const own = tenant[require2.indexOf(field2.name)];
      return own === void 0 ? termsOf2(field2) : [own];
    };
    return fields.flatMap((field2) => {
      const partition = sortedPartition(layout, field2, scope, bucketOf(id, definition.shards));
      const sorted2 = sortedKeys(definition, field2, listed).map((key) => sortedEntry(partition, key));
      return field2.type === "text" ? [...sorted2, ...suffixEntries(field2, scope)] : sorted2;
    });
  };
  const furtherEntriesIn = (scope) => [
    ...fields.filter((field2) => field2.type === "text" && field2.from.length === 1 && usable(termsOf2(field2)).length > 1).flatMap(
      (field2) => sortedKeys(definition, field2, termsOf2).map((key) => sortedEntry(severalPartition(layout, field2, scope), key))
    ),
    ...isSampled(id) ? [rowKey(samplePartition(layout, scope), id)] : []
  ];
  const tenants = tenantsOf(require2.map((name2) => termsOf2(fieldNamed(fields, name2))));
  return [...tenants.flatMap(entriesIn), ...tenants.map(scopeOf).flatMap(furtherEntriesIn)];
}

// ../../work/typing/src/core/format/entries.ts
function entriesOf(layout, id, content) {
  if (!content) return [];
  return [...hasSegments(layout) ? [] : listEntries(layout, id, content), ...unusableEntries(layout, id, content)];
}
function entryWrites(from, to, rewrite) {
  const old = new Map(from.map((row) => [addressOf(row), row]));
  const puts = [];
  for (const row of to) {
    const address = addressOf(row);
    const before = old.get(address);
    if (rewrite || !before || fingerprint(before) !== fingerprint(row)) puts.push({ kind: "put", row });
    old.delete(address);
  }
  return { puts, deletes: [...old.values()].map((row) => ({ kind: "delete", key: keyOf(row) })) };
}
function unusableEntries(layout, id, content) {
  const { definition } = layout;
  const keySlots = identityOf(definition).map(({ name: name2 }) => slotOf(definition, [name2]));
  return definition.fields.filter((field2) => termsIn(definition, content, field2).includes(UNUSABLE)).map((field2) => ({
    ...rowKey(unusablePartition(layout, field2), id),
    ...copyToAttributes(pick(content.copy, keySlots))
  }));
}

// ../../work/typing/src/core/format/pending.ts
var READINGS = "k";
var MAX_READINGS_BYTES = 100 * 1024;
var MAX_STEP_BYTES = 3 * 1024 * 1024;
function pendingSteps(layout, id, head, content, rewrite, dictionary) {
  const { definition } = layout;
  if (!rewrite && !head.unwritten && sameContent(head.content, content)) return [{ writes: [], head: { content } }];
  const scopes = new Set(scopesOf(definition, content));
  const left = [...head.unwritten ?? [], ...scopesOf(definition, head.content)].filter((scope) => !scopes.has(scope));
  const values = content ? attributesOf(layout, content, dictionary) : {};
  const due = [.../* @__PURE__ */ new Set([...left, ...scopes])];
  const { puts, deletes } = entryWrites(entriesOf(layout, id, head.content), entriesOf(layout, id, content), rewrite);
  const entries = [...puts, ...deletes];
  const rowsPerStep = Math.min(
    MAX_TRANSACTION_WRITES - 1 - entries.length,
    Math.floor(MAX_STEP_BYTES / itemBytes(values))
  );
  const steps = [];
  do {
    const pending = due.splice(0, rowsPerStep).map((scope) => ({ ...rowKey(pendingPartition(layout, scope), id), ...scopes.has(scope) && values }));
    const unwritten = due.length > 0 ? [...due] : void 0;
    steps.push({ writes: steps.length === 0 ? entries : [], pending, head: { content, unwritten } });
  } while (due.length > 0);
  return steps;
}
function attributesOf({ definition }, { copy }, dictionary) {
  const attributes = copyToAttributes(copy);
  let readings = dictionary ? readingsFor(definition, copy, dictionary) : [];
  for (; readings.length > 0; readings = readings.slice(0, readings.length >> 1)) {
    const packed = deflateRawSync(JSON.stringify(readings));
    if (packed.length <= MAX_READINGS_BYTES) return { ...attributes, [READINGS]: { B: packed } };
  }
  return attributes;
}
function copyAttributesIn(row) {
  const others = [...ROW_KEY.map(({ name: name2 }) => name2), REVISION, READINGS];
  return Object.fromEntries(Object.entries(row).filter(([name2]) => !others.includes(name2)));
}
function readPendingRow({ definition }, row) {
  const id = sortKeyOf(row);
  const copy = copyFromAttributes(definition, row);
  if (!copy.values.some(Boolean)) return { id };
  if (idOfDocument(definition, { copy, readings: [] }) !== id) throw corruptRow();
  try {
    const packed = row[READINGS]?.B;
    return { id, document: { copy, readings: packed ? JSON.parse(inflateRawSync(packed).toString()) : [] } };
  } catch (cause) {
    throw corruptRow(cause);
  }
}
function corruptRow(cause) {
  return new SakuinError("index.damaged", "A pending row is corrupt. Run sakuin verify --repair.", { cause });
}

// ../../work/typing/src/core/format/sorted/steps.ts
var WRITES_PER_STEP = MAX_TRANSACTION_WRITES - 1;
function sortedSteps(layout, id, head, content, rewrite) {
  const { change } = head;
  const unfinished = change ? remainingSteps(layout, id, head.content, change) : [];
  const from = change ? change.to : head.content;
  return [...unfinished, ...remainingSteps(layout, id, from, { to: content, rewrite, done: 0, added: false })];
}
function remainingSteps(layout, id, from, change) {
  const { puts, deletes } = entryWrites(entriesOf(layout, id, from), entriesOf(layout, id, change.to), change.rewrite);
  const writes = [...puts, ...deletes];
  const steps = [];
  let start = change.done;
  for (let done = start + WRITES_PER_STEP; done < writes.length; start = done, done += WRITES_PER_STEP) {
    const head = { content: from, change: { ...change, done, added: done >= puts.length } };
    steps.push({ writes: writes.slice(start, done), head });
  }
  return [...steps, { writes: writes.slice(start), head: { content: change.to } }];
}

// ../../work/typing/src/core/format/steps.ts
function stepsTo(layout, id, head, content, { rewrite = false, dictionary } = {}) {
  return hasSegments(layout) ? pendingSteps(layout, id, head, content, rewrite, dictionary) : sortedSteps(layout, id, head, content, rewrite);
}

// ../../work/typing/src/core/write/commit.ts
function planSteps({ generation }, { id, head }, content, options) {
  return stepsTo(generation, id, head, content, options);
}
function* transactionsFor({ runtime, generation }, { id, row }, steps) {
  let revision = row?.[REVISION];
  for (const step of steps) {
    const guard = { revision };
    revision = newRevision(runtime);
    const next = { ...headRow(generation, id, withoutIdleChange(step.head), runtime.now()), [REVISION]: revision };
    const stamp = { [REVISION]: revision };
    const pending = (step.pending ?? []).map((each) => ({ kind: "put", row: { ...each, ...stamp } }));
    yield [{ kind: "put", row: next, guard }, ...step.writes, ...pending];
  }
}
function withoutIdleChange(head) {
  return head.change && sameContent(head.content, head.change.to) ? { content: head.content } : head;
}
function commit(lease, readAt, transaction, { pacer, deadline }) {
  const { runtime, generation } = lease;
  const table = generation.definition.indexTable;
  const send = async () => {
    await lease.confirm();
    if (runtime.now() - readAt > runtime.timing.readAge)
      throw new SakuinError("sync.stale", "The item was read too long ago.");
    await runtime.store.transact(table, transaction);
  };
  return pacer.write(table, transactionUnits(transaction), send, deadline);
}

// ../../work/typing/src/core/write/merge/after-sync.ts
import pMap4 from "p-map";

// ../../work/typing/src/core/write/merge/merge.ts
import pMap3 from "p-map";

// ../../work/typing/src/core/analysis/passages.ts
var FORMS = {
  /** A stored text, folded. */
  folded: "f",
  /** The same with バ for ヴァ, if that differs. */
  respelled: "v",
  /** From the dictionary, from the field's `reading`, or a word with its umlauts spelled out. */
  reading: "r",
  /** A stored text as it is, if folding joins characters of it: ｶ is a substring of ｶﾞ, though か is not one of が. */
  unfolded: "u"
};
var PASSAGE_GAP = 2;
var PIECE = /([ -~]+)(?![^ -~])|.[\p{M}\p{Default_Ignorable_Code_Point}\u1160-\u11ff゛゜ﾞﾟ]*/gsu;
var VU = /[ゔヴ][ぁぃぇぉゅァィェォュ]?/g;
function passagesOf(definition, { copy, readings }, field2) {
  const sources = textsOf(definition, copy, field2);
  const passages = sources.flatMap((source2) => passagesOfText(source2, field2));
  const place = definition.fields.indexOf(field2);
  for (const [owner, text2, reading] of readings) {
    const source2 = owner === place && sources[text2];
    if (source2) passages.push(passageOfReading(source2, reading));
  }
  const [first] = sources;
  if (!first || !field2.reading) return passages;
  const given = textsAt(definition, copy, [field2.reading]).map(({ text: text2 }) => {
    const words2 = splitWords(respell(foldKeepingKatakana(text2)));
    const origins = () => lettersOf(words2.folded).map(() => [0, first.text.length]);
    return { form: FORMS.reading, text: words2, source: first, origins };
  });
  return [...passages, ...given];
}
function passagesOfText(source2, { substrings }) {
  const kept = foldKeepingKatakana(source2.text);
  if (kept === "") return [];
  const text2 = splitWords(kept);
  const origins = () => letterOrigins(foldWithOrigins(source2.text));
  const passages = [{ form: FORMS.folded, text: text2, source: source2, origins }];
  if (text2.folded.includes("\u3094")) {
    const respelledOrigins = () => originsWithoutVu(foldWithOrigins(source2.text));
    passages.push({ form: FORMS.respelled, text: splitWords(respell(kept)), source: source2, origins: respelledOrigins });
  }
  if (substrings !== false && joinsCharacters(source2.text)) {
    passages.push({
      form: FORMS.unfolded,
      text: { folded: unfolded(source2.text), breaks: NO_BREAKS },
      source: source2,
      origins: () => []
    });
  }
  return [...passages, ...passagesOfUmlauts(source2)];
}
function passagesOfUmlauts(source2) {
  if (spellOutUmlauts(source2.text) === source2.text) return [];
  return [...source2.text.matchAll(/[\p{Script=Latin}\p{M}]+/gu)].flatMap(({ 0: word, index: index2 }) => {
    const spelled = spellOutUmlauts(word);
    return spelled === word ? [] : passageOfReading(source2, [[spelled, index2, index2 + word.length]]);
  });
}
function unfolded(text2) {
  return text2.replace(/[\s\p{Cc}]+/gu, " ");
}
function respell(keepingKatakana) {
  return keepingKatakana.replace(VU, (vu) => toKatakana(withoutVu(toHiragana(vu))));
}
function passageOfReading(source2, reading) {
  const words2 = reading.map(([word, from, to]) => ({ folded: withoutVu(fold(word)), span: [from, to] }));
  const breaks = /* @__PURE__ */ new Set();
  let folded = "";
  for (const word of words2) {
    breaks.add(folded.length);
    folded += word.folded;
  }
  const origins = () => words2.flatMap((word) => lettersOf(word.folded).map(() => word.span));
  return { form: FORMS.reading, text: { folded, breaks }, source: source2, origins };
}
function foldWithOrigins(stored) {
  const origins = [];
  const known = /* @__PURE__ */ new Map();
  let folded = "";
  for (const { 0: piece, 1: ascii, index: index2 } of stored.matchAll(PIECE)) {
    if (!known.has(piece)) known.set(piece, foldCharacters(piece));
    folded += known.get(piece);
    if (ascii) for (let at = index2; at < index2 + piece.length; at++) origins.push([at, at + 1]);
    while (origins.length < folded.length) origins.push([index2, index2 + piece.length]);
  }
  return { folded: toHiragana(folded), origins };
}
function letterOrigins({ folded, origins }) {
  const letters = [];
  let at = 0;
  for (const character of folded) {
    if (kindOf(character) !== "separator") letters.push(origins[at] ?? [0, 0]);
    at += character.length;
  }
  return letters;
}
function originsWithoutVu({ folded, origins }) {
  const widened = [...origins];
  const blanked = folded.replace(/ゔ[ぁぃぇぉ]/g, (_, at) => {
    widened[at] = [origins[at]?.[0] ?? 0, origins[at + 1]?.[1] ?? 0];
    return "\u3094 ";
  });
  return letterOrigins({ folded: blanked, origins: widened });
}

// ../../work/typing/src/core/segment/encoding.ts
var LENGTH_BYTES = 4;
var BlockWriter = class {
  #bytes = Buffer.allocUnsafe(256);
  length = 0;
  /** Takes a number from 0 to 2^31. */
  write(value) {
    if (this.length + 5 > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
    let rest = value;
    for (; rest > 127; rest >>>= 7) this.#bytes[this.length++] = rest & 127 | 128;
    this.#bytes[this.length++] = rest;
  }
  finish(json) {
    const text2 = Buffer.from(JSON.stringify(json));
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(text2.length);
    return Buffer.concat([length, text2, this.#bytes.subarray(0, this.length)]);
  }
};
var BlockReader = class {
  json;
  #raw;
  #at;
  constructor(raw) {
    this.#raw = raw;
    this.#at = LENGTH_BYTES + raw.readUInt32BE();
    this.json = JSON.parse(raw.toString("utf8", LENGTH_BYTES, this.#at));
  }
  read() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.#raw[this.#at++] ?? 0;
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }
  readMany(count) {
    const values = new Uint32Array(count);
    for (let place = 0; place < count; place++) values[place] = this.read();
    return values;
  }
};
var NUMBERS = {
  encode(values) {
    const writer = new BlockWriter();
    for (const value of values) writer.write(value);
    return writer.finish(values.length);
  },
  decode(raw) {
    const reader = new BlockReader(raw);
    return reader.readMany(reader.json);
  },
  expansion: 4
};
var LINES = {
  encode: (lines) => Buffer.from(lines.join("\n")),
  decode: (raw) => raw.toString().split("\n"),
  expansion: 4
};

// ../../work/typing/src/core/segment/column.ts
var NO_VALUE = 0;
var UNUSABLE_CODE = 0;
function sortKeyOfTerm(field2, term) {
  return VALUE_TYPES[field2.type].encode(term, field2);
}
var Column = class _Column {
  field;
  terms;
  lists;
  codes;
  #keys;
  constructor(field2, terms, lists, codes) {
    this.field = field2;
    this.terms = terms;
    this.lists = lists;
    this.codes = codes;
    this.#keys = new Array(terms.length);
  }
  static of(field2, byDocument) {
    const distinct5 = /* @__PURE__ */ new Set();
    for (const terms of byDocument) for (const term of terms) distinct5.add(term);
    distinct5.delete(UNUSABLE);
    const sorted2 = [...distinct5].map((term) => ({ term, key: sortKeyOfTerm(field2, term) })).sort((a, b) => compareBytes(a.key, b.key) || compareBytes(a.term, b.term)).map(({ term }) => term);
    const codeOfTerm = new Map(sorted2.map((term, place) => [term, place + 1]));
    const lists = [];
    const codeOfList = /* @__PURE__ */ new Map();
    const codeOf = (terms) => {
      const single = terms.length === 0 ? NO_VALUE : terms.length === 1 ? codeOfTerm.get(terms[0] ?? "") : void 0;
      if (single !== void 0) return single;
      const list = terms.map((term) => codeOfTerm.get(term) ?? UNUSABLE_CODE).sort((a, b) => a - b);
      const name2 = list.join();
      const code = codeOfList.get(name2) ?? sorted2.length + lists.push(list);
      codeOfList.set(name2, code);
      return code;
    };
    return new _Column(field2, sorted2, lists, Uint32Array.from(byDocument, codeOf));
  }
  static codec(field2) {
    const decode = (raw) => {
      const reader = new BlockReader(raw);
      const [size, terms, lists] = reader.json;
      return new _Column(field2, terms, lists, reader.readMany(size));
    };
    return { decode, expansion: 5 };
  }
  encode() {
    const writer = new BlockWriter();
    for (const code of this.codes) writer.write(code);
    return writer.finish([this.codes.length, this.terms, this.lists]);
  }
  get codeCount() {
    return 1 + this.terms.length + this.lists.length;
  }
  /** The codes of the usable terms that a code stands for, ascending. */
  termCodesOf(code) {
    if (code <= this.terms.length) return code === NO_VALUE ? [] : [code];
    return this.#listOf(code).filter((each) => each !== UNUSABLE_CODE);
  }
  termsOf(code) {
    const codes = code <= this.terms.length ? this.termCodesOf(code) : this.#listOf(code);
    return codes.map((each) => this.termOf(each));
  }
  termOf(termCode) {
    return this.terms[termCode - 1] ?? UNUSABLE;
  }
  keyOf(termCode) {
    const key = this.#keys[termCode - 1] ?? sortKeyOfTerm(this.field, this.termOf(termCode));
    this.#keys[termCode - 1] = key;
    return key;
  }
  /** The code of the first term whose key is not below this one, or one more than the last term's. */
  firstCodeFrom(key) {
    return 1 + bisect(this.terms.length, (place) => this.keyOf(place + 1) >= key);
  }
  #listOf(code) {
    return this.lists[code - this.terms.length - 1] ?? [];
  }
};

// ../../work/typing/src/core/values/wire.ts
var MAX_DEPTH2 = 32;
function isObject(json) {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}
function parseBase64(text2) {
  return /^[\w+/-]*={0,2}$/.test(text2) ? Buffer.from(text2, "base64") : void 0;
}
function itemFromWire(json) {
  if (!isObject(json)) throw new SakuinError("input.invalid", "expected an object of typed attributes");
  return Object.fromEntries(Object.entries(json).map(([name2, value]) => [name2, valueFromWire(value, name2, 0)]));
}
function valueFromWire(json, name2, depth) {
  const refuse4 = (reason) => {
    throw new SakuinError("input.invalid", `attribute "${name2}" ${reason}`);
  };
  if (depth > MAX_DEPTH2) refuse4(`is nested more than ${MAX_DEPTH2} deep`);
  const untyped = () => refuse4('is not DynamoDB JSON such as {"S": "text"} or {"N": "1"}');
  const string2 = (value2) => typeof value2 === "string" ? value2 : untyped();
  const number3 = (value2) => parseDecimal(string2(value2)) ? string2(value2) : refuse4("is not a number");
  const binary = (value2) => parseBase64(string2(value2)) ?? refuse4("is not base64");
  const list = (value2) => Array.isArray(value2) ? value2 : untyped();
  const inner = (value2) => valueFromWire(value2, name2, depth + 1);
  const [first, second] = isObject(json) ? Object.entries(json) : [];
  const [type, value] = first && !second ? first : untyped();
  switch (type) {
    case "S":
      return { S: string2(value) };
    case "N":
      return { N: number3(value) };
    case "B":
      return { B: binary(value) };
    case "SS":
      return { SS: list(value).map(string2) };
    case "NS":
      return { NS: list(value).map(number3) };
    case "BS":
      return { BS: list(value).map(binary) };
    case "L":
      return { L: list(value).map(inner) };
    case "M":
      return { M: mapValues(isObject(value) ? value : untyped(), inner) };
    case "BOOL":
      return { BOOL: typeof value === "boolean" ? value : untyped() };
    case "NULL":
      return { NULL: true };
    default:
      return untyped();
  }
}
function itemToWire(item) {
  return mapValues(item, valueToWire);
}
function valueToWire(value) {
  if (value.B) return { B: base64(value.B) };
  if (value.BS) return { BS: value.BS.map(base64) };
  if (value.L) return { L: value.L.map(valueToWire) };
  return value.M ? { M: itemToWire(value.M) } : value;
}
function mapValues(object, map) {
  return Object.fromEntries(Object.entries(object).map(([name2, value]) => [name2, map(value)]));
}

// ../../work/typing/src/core/segment/documents.ts
var ABSENT = 0;
function orderField({ fields }) {
  const texts = fields.filter(({ type }) => type === "text");
  return texts.find(({ substrings }) => substrings !== false) ?? texts[0];
}
function orderKeyOf(definition, document, id) {
  const field2 = orderField(definition);
  const [first] = field2 ? usable(termsIn(definition, document, field2)) : [];
  return (field2 && first !== void 0 ? PRESENT + sortKeyOfTerm(field2, first) : MISSING) + id;
}
function documentToLine({ copy, readings }) {
  const values = copy.values.map((value) => {
    if (!value) return ABSENT;
    return value.S ?? (value.N === void 0 ? itemToWire({ v: value }) : [value.N]);
  });
  return JSON.stringify([...values, ...copy.omitted, ...readings]);
}
function documentFromLine({ copied }, line) {
  const stored = JSON.parse(line);
  const rest = stored.splice(copied.length);
  const values = stored.map((value) => {
    if (value === ABSENT) return void 0;
    return typeof value === "string" ? { S: value } : Array.isArray(value) ? { N: value[0] } : itemFromWire(value).v;
  });
  const omitted = rest.filter((each) => typeof each === "number");
  return { copy: { values, omitted }, readings: rest.filter((each) => typeof each !== "number") };
}

// ../../work/typing/src/core/segment/file.ts
import { crc32, deflateRawSync as deflateRawSync2 } from "node:zlib";
var PAGE_BYTES = 4048;
var CHECKSUM_BYTES = 4;
var DATA = "d";
var FileWriter = class {
  #tables = [];
  #blocks = [];
  #rawBytes = 0;
  /** Each block is compressed as it comes, so only one is ever held raw. */
  addTable(name2, blocks) {
    const table = [name2, [], [], [], []];
    const [, bytes, rawBytes, keys, counts] = table;
    for (const { raw, key, count } of blocks) {
      const packed = Buffer.from(deflateRawSync2(raw));
      this.#blocks.push(packed);
      this.#rawBytes += raw.length;
      bytes.push(packed.length);
      rawBytes.push(raw.length);
      if (key !== void 0) keys.push(key);
      if (count !== void 0) counts.push(count);
    }
    this.#tables.push(table);
  }
  finish(deletions) {
    const distances = (docs) => docs.toSorted((a, b) => a - b).map((doc, place, sorted2) => doc - (sorted2[place - 1] ?? 0));
    const stored = [this.#tables, [...deletions].map(([id, docs]) => [id, distances(docs)])];
    const raw = Buffer.from(JSON.stringify(stored));
    const directory = deflateRawSync2(raw);
    const parts = [directory];
    let end = directory.length;
    for (const block of this.#blocks) {
      const offset = offsetAfter(end, block.length);
      parts.push(Buffer.alloc(offset - end), block);
      end = offset + block.length;
    }
    return {
      data: Buffer.concat(parts),
      directory: { offset: 0, bytes: directory.length, rawBytes: raw.length },
      rawBytes: this.#rawBytes + raw.length
    };
  }
};
function offsetAfter(end, bytes) {
  const room = PAGE_BYTES - end % PAGE_BYTES;
  return bytes > room && bytes <= PAGE_BYTES ? end + room : end;
}
function directoryCodec(directory) {
  const decode = (raw) => {
    const [tables, deletions] = JSON.parse(raw.toString());
    let end = directory.bytes;
    const tableOf = ([name2, sizes, rawSizes, keys, counts]) => {
      const blocks = sizes.map((bytes, place) => {
        const offset = offsetAfter(end, bytes);
        end = offset + bytes;
        return { offset, bytes, rawBytes: rawSizes[place] ?? 0 };
      });
      return [name2, { blocks, keys, firsts: runningSums([0, ...counts]) }];
    };
    return {
      tables: new Map(tables.map(tableOf)),
      deletions: new Map(deletions.map(([id, distances]) => [id, runningSums(distances)]))
    };
  };
  return { decode, expansion: 5 };
}
function runningSums(values) {
  let sum2 = 0;
  return values.map((value) => {
    sum2 += value;
    return sum2;
  });
}
function keyBetween(before, first) {
  if (before === void 0) return "";
  let shared = 0;
  while (shared < first.length && before[shared] === first[shared]) shared++;
  return first.slice(0, shared + 1);
}
function pagesOf({ offset, bytes }) {
  const first = Math.floor(offset / PAGE_BYTES);
  return Array.from({ length: Math.ceil((offset + bytes) / PAGE_BYTES) - first }, (_, page) => first + page);
}
function pageRow(layout, segment2, file, page) {
  const data = file.subarray(page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
  return { ...pageKey(layout, segment2, page), [DATA]: { B: Buffer.concat([checksum(segment2, page, data), data]) } };
}
function readPageRow(segment2, page, row) {
  const stored = Buffer.from(row?.[DATA]?.B ?? []);
  const data = stored.subarray(CHECKSUM_BYTES);
  return stored.subarray(0, CHECKSUM_BYTES).equals(checksum(segment2, page, data)) ? data : void 0;
}
function checksum(segment2, page, data) {
  const bytes = Buffer.alloc(CHECKSUM_BYTES);
  bytes.writeUInt32BE(crc32(data, crc32(`${segment2}/${page}`)));
  return bytes;
}

// ../../work/typing/src/core/segment/ids.ts
var DOC_BYTES = 3;
var RECORD_BYTES = ID_BYTES + DOC_BYTES;
var RECORDS_PER_BLOCK = 212;
var IDS = { decode: (raw) => Buffer.from(raw), expansion: 1 };
function* idBlocks(ids) {
  const idOf = (doc) => ids[doc ?? -1] ?? "";
  const docs = [...ids.keys()].sort((a, b) => compareBytes(idOf(a), idOf(b)));
  for (let start = 0; start < docs.length; start += RECORDS_PER_BLOCK) {
    const held = docs.slice(start, start + RECORDS_PER_BLOCK);
    const raw = Buffer.alloc(held.length * RECORD_BYTES);
    for (const [place, doc] of held.entries()) {
      raw.write(idOf(doc), place * RECORD_BYTES, "latin1");
      raw.writeUIntBE(doc, place * RECORD_BYTES + ID_BYTES, DOC_BYTES);
    }
    yield { raw, key: keyBetween(start > 0 ? idOf(docs[start - 1]) : void 0, idOf(held[0])) };
  }
}
function findInBlock(block, id) {
  const idAt = (place2) => block.toString("latin1", place2 * RECORD_BYTES, place2 * RECORD_BYTES + ID_BYTES);
  const place = bisect(block.length / RECORD_BYTES, (each) => idAt(each) >= id);
  return idAt(place) === id ? block.readUIntBE(place * RECORD_BYTES + ID_BYTES, DOC_BYTES) : void 0;
}
var PREFIXES_PER_BLOCK = 2e3;
function prefixOfId(id) {
  return id.charCodeAt(0) << 8 | id.charCodeAt(1);
}
function* prefixBlocks(ids) {
  for (let start = 0; start < ids.length; start += PREFIXES_PER_BLOCK) {
    const held = ids.slice(start, start + PREFIXES_PER_BLOCK);
    yield { raw: Buffer.from(held.map((id) => id.slice(0, 2)).join(""), "latin1"), count: held.length };
  }
}

// ../../work/typing/src/core/analysis/tokens.ts
var BREAK = "";
var TEXT_START = "";
var TEXT_END = "";
var TERM_LETTERS = {
  letter: 12,
  digit: 12,
  unspaced: 2,
  separator: 0
};
var LONGEST_WORD = { letter: 24, kana: 12 };
var MOST_RUN_TOGETHER = 4;
var KANA = /^[ぁ-んー]$/;
function tokensOf({ folded, breaks }) {
  const tokens = [];
  let [token, gap, at] = ["", TEXT_START, 0];
  let last;
  for (const character of folded) {
    const kind = kindOf(character);
    if (kind === "separator") gap += character;
    else {
      if (gap === "" && (kind !== last || breaks.has(at))) gap = BREAK;
      if (last && (kind !== last || kind === "letter" && gap.includes(" "))) {
        tokens.push(token + gap);
        token = "";
      }
      token += gap + character;
      gap = "";
      last = kind;
    }
    at += character.length;
  }
  tokens.push(token + gap + TEXT_END);
  return tokens;
}
function lettersAndGaps(text2) {
  const letters = [];
  const gaps = [""];
  for (const character of text2) {
    if (kindOf(character) === "separator") gaps[letters.length] += character;
    else gaps[letters.push(character)] = "";
  }
  return { letters, gaps };
}
function termsOfToken({ letters, gaps }, substrings) {
  const kind = kindOf(letters[0] ?? " ");
  const length = TERM_LETTERS[kind];
  const terms = [];
  const listed = [];
  for (let offset = 0; offset < letters.length; offset++) {
    const starts2 = gaps[offset] !== "" || kind === "unspaced";
    listed[offset] = starts2 || substrings || listed[offset - length] === true;
    if (!listed[offset]) continue;
    let term = gaps[offset] ?? "";
    for (let at = offset; at < Math.min(letters.length, offset + length); at++) term += `${letters[at]}${gaps[at + 1]}`;
    terms.push({ table: starts2 ? "starts" : "insides", term, offset });
  }
  for (const [offset, gap] of gaps.entries()) {
    const isOwn = offset < letters.length || gap.endsWith(TEXT_END);
    const isSought = substrings || gap.startsWith(TEXT_START);
    if (isOwn && isSought && /[!-\uffff]/.test(gap)) terms.push({ table: "gaps", term: gap, offset });
  }
  return terms;
}
function wordsOfToken({ letters, gaps }) {
  const isSpaced = kindOf(letters[0] ?? " ") === "letter";
  const longest2 = isSpaced ? LONGEST_WORD.letter : LONGEST_WORD.kana;
  const words2 = [];
  for (let from = 0; from < letters.length; from++) {
    if (gaps[from] === "") continue;
    let [word, parts] = ["", 0];
    for (let to = from + 1; to <= Math.min(letters.length, from + longest2); to++) {
      const letter = letters[to - 1] ?? "";
      if (!isSpaced && !KANA.test(letter)) break;
      word += letter;
      if (gaps[to] === "") continue;
      if (to - from > 1) words2.push(word);
      if (isSpaced && ++parts === MOST_RUN_TOGETHER) break;
    }
  }
  return words2;
}

// ../../work/typing/src/core/segment/postings.ts
var BLOCK_BYTES = 2500;
var POSTINGS = {
  decode(raw) {
    const reader = new BlockReader(raw);
    const counts = reader.readMany(reader.json.length);
    const numbers = new Uint32Array(2 * counts.reduce((sum2, count) => sum2 + count, 0));
    let at = 0;
    return reader.json.map((stored, place) => {
      const [start, count] = [at, counts[place] ?? 0];
      for (let doc = 0; at < start + count; numbers[at++] = doc) doc += reader.read();
      while (at < start + 2 * count) numbers[at++] = reader.read();
      const term = stored.slice(1);
      return { form: stored[0], term, key: withoutSeparators(term), numbers, start, count };
    });
  },
  expansion: 7
};
var PostingsWriter = class {
  words = /* @__PURE__ */ new Set();
  #substrings;
  #terms = { starts: /* @__PURE__ */ new Map(), insides: /* @__PURE__ */ new Map(), gaps: /* @__PURE__ */ new Map() };
  #tokens = /* @__PURE__ */ new Map();
  /** Of each token that was added, in order. */
  #added = { tokens: [], docs: [], positions: [] };
  constructor(substrings) {
    this.#substrings = substrings;
  }
  get termCount() {
    return Object.values(this.#terms).reduce((sum2, terms) => sum2 + terms.size, 0);
  }
  /** Documents must come in order. */
  add(doc, passages) {
    const { tokens, docs, positions } = this.#added;
    let position = 0;
    for (const { form, text: text2 } of passages) {
      for (const written of tokensOf(text2)) {
        const token = this.#tokens.get(form + written) ?? this.#analyse(form, written);
        for (const term of token.terms) term.count++;
        tokens.push(token);
        docs.push(doc);
        positions.push(position);
        position += token.letters;
      }
      position += PASSAGE_GAP;
    }
  }
  /** Call once, after the last document. */
  tables() {
    let total = 0;
    for (const terms of Object.values(this.#terms)) {
      for (const term of terms.values()) [term.next, total] = [total, total + term.count];
    }
    const [docs, positions] = [new Uint32Array(total), new Uint32Array(total)];
    const added2 = this.#added;
    added2.tokens.forEach(({ terms, offsets }, place) => {
      for (let at = 0; at < terms.length; at++) {
        const slot = terms[at].next++;
        docs[slot] = added2.docs[place];
        positions[slot] = added2.positions[place] + offsets[at];
      }
    });
    return Object.entries(this.#terms).map(([table, terms]) => [
      table,
      blocksOf(terms.values(), docs, positions)
    ]);
  }
  #analyse(form, written) {
    const parts = lettersAndGaps(written);
    const found = termsOfToken(parts, this.#substrings);
    const terms = found.map(({ table, term }) => {
      const stored = form + term;
      const known = this.#terms[table].get(stored) ?? { stored, count: 0, next: 0 };
      this.#terms[table].set(stored, known);
      return known;
    });
    if (form !== FORMS.unfolded) for (const word of wordsOfToken(parts)) this.words.add(word);
    const token = { terms, offsets: found.map(({ offset }) => offset), letters: parts.letters.length };
    this.#tokens.set(form + written, token);
    return token;
  }
};
function* blocksOf(terms, docs, positions) {
  const byKey = /* @__PURE__ */ new Map();
  for (const term of terms) {
    const key = withoutSeparators(term.stored.slice(1));
    const same2 = byKey.get(key);
    if (same2) same2.push(term);
    else byKey.set(key, [term]);
  }
  const encode2 = (held) => {
    const writer = new BlockWriter();
    for (const { count } of held) writer.write(count);
    for (const { count, next: end } of held) {
      for (let at = end - count, before = 0; at < end; before = docs[at++])
        writer.write(docs[at] - before);
      for (let at = end - count; at < end; at++) writer.write(positions[at]);
    }
    return writer.finish(held.map(({ stored }) => stored));
  };
  let block = { key: "", terms: [], bytes: 0 };
  let last;
  for (const key of [...byKey.keys()].sort(compareBytes)) {
    const group = byKey.get(key) ?? [];
    const bytes = group.reduce((sum2, { stored, count }) => sum2 + stored.length + 4 + 2 * count, 0);
    if (block.bytes > 0 && block.bytes + bytes > BLOCK_BYTES) {
      yield { key: block.key, raw: encode2(block.terms) };
      const followsLarge = block.bytes > BLOCK_BYTES;
      const isLarge = bytes > BLOCK_BYTES;
      if (followsLarge && isLarge) yield { key: `${last}\0`, raw: encode2([]) };
      block = { key: isLarge ? key : followsLarge ? `${last}\0` : keyBetween(last, key), terms: [], bytes: 0 };
    }
    for (const term of group) block.terms.push(term);
    block.bytes += bytes;
    last = key;
  }
  if (block.bytes > 0) yield { key: block.key, raw: encode2(block.terms) };
  if (block.bytes > BLOCK_BYTES) yield { key: `${last}\0`, raw: encode2([]) };
}

// ../../work/typing/src/core/segment/tables.ts
function fieldTable({ fields }, field2, table) {
  return `${fields.indexOf(field2)} ${table}`;
}
function packTextInfo(length, hasUnusable) {
  return 2 * length + Number(hasUnusable);
}
function textLength(info) {
  return info >>> 1;
}
function hasUnusableText(info) {
  return (info & 1) === 1;
}

// ../../work/typing/src/core/segment/build.ts
var DOCUMENT_BLOCK_BYTES = 6e3;
var TERM_WEIGHT = 30;
function buildSegment(definition, documents, deletions = /* @__PURE__ */ new Map()) {
  const sorted2 = documents.map((document) => {
    const id = idOfDocument(definition, document);
    return { document, id, key: orderKeyOf(definition, document, id) };
  }).sort((a, b) => compareBytes(a.key, b.key));
  const ids = sorted2.map(({ id }) => id);
  const file = new FileWriter();
  let termCount = 0;
  for (const field2 of definition.fields.filter(({ type }) => type !== "text")) {
    const terms = sorted2.map(({ document }) => termsIn(definition, document, field2));
    file.addTable(fieldTable(definition, field2, "column"), [{ raw: Column.of(field2, terms).encode() }]);
  }
  for (const field2 of definition.fields.filter(({ type }) => type === "text")) {
    termCount += addText(file, definition, field2, sorted2);
  }
  file.addTable("documents", documentBlocks(sorted2));
  file.addTable("id prefixes", prefixBlocks(ids));
  file.addTable("ids", idBlocks(ids));
  const built = file.finish(deletions);
  return { ...built, size: sorted2.length, weight: built.rawBytes + TERM_WEIGHT * termCount };
}
function addText(file, definition, field2, sorted2) {
  const postings = new PostingsWriter(field2.substrings !== false);
  const info = new Uint32Array(sorted2.length);
  const sortTerms = sorted2.map(({ document }, doc) => {
    const terms = termsIn(definition, document, field2);
    const [first] = usable(terms);
    info[doc] = packTextInfo(first?.length ?? 0, terms.includes(UNUSABLE));
    if (first === void 0) return [];
    postings.add(doc, passagesOf(definition, document, field2));
    return [firstCharacters(first, SORTED_CHARACTERS)];
  });
  file.addTable(fieldTable(definition, field2, "info"), [{ raw: NUMBERS.encode(info) }]);
  for (const [table, blocks] of postings.tables()) file.addTable(fieldTable(definition, field2, table), blocks);
  file.addTable(fieldTable(definition, field2, "words"), [{ raw: LINES.encode([...postings.words].sort()) }]);
  file.addTable(fieldTable(definition, field2, "column"), [{ raw: Column.of(field2, sortTerms).encode() }]);
  return postings.termCount;
}
function* documentBlocks(sorted2) {
  let lines = [];
  let bytes = 0;
  for (const [doc, { document }] of sorted2.entries()) {
    const line = documentToLine(document);
    bytes += Buffer.byteLength(line);
    lines.push(line);
    if (bytes < DOCUMENT_BLOCK_BYTES && doc < sorted2.length - 1) continue;
    const first = doc + 1 - lines.length;
    const key = keyBetween(sorted2[first - 1]?.key, sorted2[first]?.key ?? "");
    yield { raw: LINES.encode(lines), key, count: lines.length };
    [lines, bytes] = [[], 0];
  }
}

// ../../work/typing/src/core/segment/loader.ts
import { inflateRawSync as inflateRawSync2 } from "node:zlib";
import pMap from "p-map";
var CONCURRENT_READS = 16;
var ENTRY_BYTES = 200;
var DamagedSegment = class extends SakuinError {
  segment;
  constructor(index2, segment2) {
    super("index.damaged", `A block of index "${index2}" is missing or corrupt. Run sakuin verify --repair.`);
    this.segment = segment2;
  }
};
var Loader = class {
  #lease;
  #cache;
  #retries;
  #observer;
  #blocks = /* @__PURE__ */ new Map();
  #pages = /* @__PURE__ */ new Map();
  #unread = /* @__PURE__ */ new Set();
  constructor(lease, cache, retries, observer) {
    this.#lease = lease;
    this.#cache = cache;
    this.#retries = retries;
    this.#observer = observer;
  }
  want(file, block, codec3, purpose) {
    const name2 = `${file.id} block ${block.offset}`;
    const known = this.#blocks.get(name2);
    if (known) return known;
    const size = block.rawBytes * codec3.expansion + ENTRY_BYTES;
    this.#observer?.block(purpose, size);
    let value = this.#cache.get(name2);
    const pages = file.data ? [] : pagesOf(block).map((number3) => this.#page(file.id, number3, purpose, !value));
    const later = () => {
      if (value) return value;
      const start = file.data ? block.offset : block.offset % PAGE_BYTES;
      const data = file.data ?? Buffer.concat(pages.map((page) => page.data));
      value = codec3.decode(inflateRawSync2(data.subarray(start, start + block.bytes)));
      this.#cache.set(name2, value, { size });
      return value;
    };
    this.#blocks.set(name2, later);
    return later;
  }
  /** How many pages these blocks would add to those that have been asked for. */
  newPages(blocks) {
    const names = blocks.flatMap(
      ([{ id, data }, block]) => data ? [] : pagesOf(block).map((page) => pageName(id, page))
    );
    return [...new Set(names)].filter((name2) => !this.#pages.has(name2)).length;
  }
  async load() {
    this.#observer?.round();
    const pages = [...this.#unread];
    this.#unread = /* @__PURE__ */ new Set();
    await this.#read(pages, false);
    await this.#read(
      pages.filter(({ data }) => !data),
      true
    );
    const lost = pages.find(({ data }) => !data);
    if (lost) throw new DamagedSegment(this.#lease.index, lost.segment);
  }
  #page(segment2, number3, purpose, needsData) {
    const name2 = pageName(segment2, number3);
    const known = this.#pages.get(name2);
    const page = known ?? { segment: segment2, number: number3 };
    if (needsData) page.data ??= this.#cache.get(name2);
    const isUnread = needsData && !page.data && !this.#unread.has(page);
    if (isUnread) this.#unread.add(page);
    if (!known) this.#observer?.page(purpose, !isUnread);
    this.#pages.set(name2, page);
    return page;
  }
  async #read(pages, consistent) {
    const { runtime, generation } = this.#lease;
    const readBatch = async (batch) => {
      const keys = batch.map(({ segment: segment2, number: number3 }) => pageKey(generation, segment2, number3));
      const request = { table: generation.definition.indexTable, keys, consistent };
      const rows = await retry(runtime, () => getAll(runtime, request), this.#retries);
      const byPartition = new Map(rows.map((row) => [partitionOf(row), row]));
      for (const [place, page] of batch.entries()) {
        page.data = readPageRow(page.segment, page.number, byPartition.get(partitionOf(keys[place] ?? {})));
        if (page.data)
          this.#cache.set(pageName(page.segment, page.number), page.data, { size: PAGE_BYTES + ENTRY_BYTES });
      }
    };
    await pMap(chunks(pages, MAX_BATCH_GET), readBatch, { concurrency: CONCURRENT_READS });
  }
};
function pageName(segment2, page) {
  return `${segment2} page ${page}`;
}

// ../../work/typing/src/core/segment/manifest.ts
import { crc32 as crc322 } from "node:zlib";
async function readManifest({ runtime, index: index2, generation }, scope) {
  const row = await getOne(runtime, generation.definition.indexTable, manifestKey(generation, scope));
  const manifest = manifestOfRow(row);
  if (manifest) return manifest;
  throw new SakuinError("index.damaged", `A manifest of index "${index2}" is corrupt. Run sakuin verify --repair.`);
}
function manifestOfRow(row) {
  if (!row) return { segments: [] };
  const [json, refill] = [row.segments?.S, row.refill?.S];
  if (json === void 0 || row.checksum?.N !== checksumOf(json, refill)) return void 0;
  return { revision: row[REVISION], segments: JSON.parse(json), ...refill && { refill } };
}
function manifestRow(layout, scope, { revision, segments, refill }) {
  const json = JSON.stringify(segments);
  return {
    ...manifestKey(layout, scope),
    segments: { S: json },
    ...refill && { refill: { S: refill } },
    checksum: { N: checksumOf(json, refill) },
    [REVISION]: revision
  };
}
function checksumOf(json, refill = "") {
  return `${crc322(json + refill)}`;
}
async function* pendingPages({ runtime, generation }, scope, consistent) {
  const partition = { name: "pk", value: { S: pendingPartition(generation, scope) } };
  let after;
  do {
    const page = await runtime.store.query({ table: generation.definition.indexTable, partition, consistent, after });
    yield page.items;
    after = page.next;
  } while (after);
}

// ../../work/typing/src/core/segment/segment.ts
var NO_TABLE = { blocks: [], keys: [], firsts: [0] };
var Segment = class _Segment {
  file;
  /** Its documents are numbered from 0 to just below this. */
  size;
  definition;
  #loader;
  #directory;
  constructor(loader, definition, file, size, directory) {
    this.file = file;
    this.size = size;
    this.definition = definition;
    this.#loader = loader;
    this.#directory = loader.want(file, directory, directoryCodec(directory), { list: "directory" });
  }
  /** Usable after the loader's next `load`. */
  static stored(loader, definition, { id, size, directory: [bytes, rawBytes] }) {
    return new _Segment(loader, definition, { id }, size, { offset: 0, bytes, rawBytes });
  }
  /** The id names its blocks in the cache, so it must differ whenever the contents do. */
  static inMemory(loader, definition, id, { data, size, directory }) {
    return new _Segment(loader, definition, { id, data }, size, directory);
  }
  get deletions() {
    return this.#directory().deletions;
  }
  column(field2) {
    return this.#whole(field2, "column", Column.codec(field2), "column");
  }
  /** By document; see `packTextInfo`. */
  textInfo(field2) {
    return this.#whole(field2, "info", NUMBERS, "column");
  }
  words(field2) {
    return this.#whole(field2, "words", LINES, "terms");
  }
  /** The terms whose letters are from `from` to `to`, both included. */
  postings(field2, kind, from, to) {
    const table = this.#table(fieldTable(this.definition, field2, kind));
    const blocks = table.blocks.slice(Math.max(0, placeOfKey(table, from)), placeOfKey(table, to) + 1).map((block) => this.#loader.want(this.file, block, POSTINGS, { list: "terms", field: field2.name }));
    return () => blocks.flatMap((later) => {
      const terms = later();
      const firstWhere = (holds2) => bisect(terms.length, (place) => holds2(terms[place]?.key ?? ""));
      return terms.slice(
        firstWhere((key) => key >= from),
        firstWhere((key) => key > to)
      );
    });
  }
  /** The number of an item's document, live or not. */
  find(id) {
    const table = this.#table("ids");
    const block = table.blocks[placeOfKey(table, id)];
    const records = block && this.#loader.want(this.file, block, IDS, { list: "ids" });
    return () => records && findInBlock(records(), id);
  }
  /** For these documents, given in order; see `prefixOfId`. */
  idPrefixes(docs) {
    const table = this.#table("id prefixes");
    const blocks = [];
    for (const doc of docs) {
      const place = placeOfDoc(table, doc);
      blocks[place] ??= this.#loader.want(this.file, table.blocks[place], IDS, { list: "ids" });
    }
    return () => (doc) => {
      const place = placeOfDoc(table, doc);
      return blocks[place]().readUInt16BE(2 * (doc - table.firsts[place]));
    };
  }
  document(doc) {
    const { block, first } = this.documentBlock(doc);
    const lines = this.#loader.want(this.file, block, LINES, { list: "documents" });
    return () => documentFromLine(this.definition, lines()[doc - first]);
  }
  /** The block that holds a document. The order keys in it are not below `from`, and are below `to`. */
  documentBlock(doc) {
    const table = this.#table("documents");
    const place = placeOfDoc(table, doc);
    const { blocks, firsts, keys } = table;
    return {
      block: blocks[place],
      first: firsts[place],
      from: keys[place] ?? "",
      to: keys[place + 1] ?? TOP
    };
  }
  /** The documents of the block in which this order key would be. All earlier ones are below it, and all later ones above. */
  documentsAround(key) {
    const table = this.#table("documents");
    const place = placeOfKey(table, key);
    return { first: table.firsts[place] ?? 0, end: table.firsts[place + 1] ?? 0 };
  }
  #table(name2) {
    return this.#directory().tables.get(name2) ?? NO_TABLE;
  }
  #whole(field2, table, codec3, list) {
    const [block] = this.#table(fieldTable(this.definition, field2, table)).blocks;
    return this.#loader.want(this.file, block, codec3, { list, field: field2.name });
  }
};
function placeOfKey({ keys }, key) {
  return bisect(keys.length, (place) => keys[place] > key) - 1;
}
function placeOfDoc({ firsts }, doc) {
  return bisect(firsts.length, (place) => firsts[place] > doc) - 1;
}
function liveDocuments(segments) {
  const live = new Map(segments.map(({ file, size }) => [file.id, new Uint8Array(size).fill(1)]));
  for (const { deletions } of segments) {
    for (const [id, docs] of deletions) {
      const flags = live.get(id);
      if (flags) for (const doc of docs) flags[doc] = 0;
    }
  }
  return [...live.values()];
}

// ../../work/typing/src/core/write/merge/draft.ts
import pMap2 from "p-map";

// ../../work/typing/src/core/write/merge/records.ts
var SEGMENT = "s";
var REQUEST = "r";
function segmentRecord(runtime, kind, { id, pages }) {
  return { kind, id, pages, at: runtime.now(), revision: newRevision(runtime) };
}
function recordKey(layout, record2) {
  return rowKey(mergeRecordsPartition(layout), "scope" in record2 ? REQUEST + record2.scope : SEGMENT + record2.id);
}
function recordRow(layout, record2) {
  const { kind, pages, at, revision } = record2;
  const attributes = { kind: { S: kind }, pages: { N: `${pages}` }, at: { N: `${Math.ceil(at)}` } };
  return { ...recordKey(layout, record2), ...attributes, ...revision && { [REVISION]: revision } };
}
async function readMergeRecords(runtime, layout) {
  const partition = { name: "pk", value: { S: mergeRecordsPartition(layout) } };
  const request = { table: layout.definition.indexTable, partition, consistent: true };
  const records = [];
  let after;
  do {
    const page = await retry(runtime, () => runtime.store.query({ ...request, after }));
    records.push(...page.items.map(recordOfRow));
    after = page.next;
  } while (after);
  return records;
}
function recordOfRow(row) {
  const name2 = sortKeyOf(row).slice(1);
  const stamp = { at: Number(row.at?.N ?? 0), revision: row[REVISION] };
  if (sortKeyOf(row).startsWith(REQUEST)) return { kind: "request", scope: name2, ...stamp };
  return { kind: row.kind?.S === "draft" ? "draft" : "replaced", id: name2, pages: Number(row.pages?.N ?? 0), ...stamp };
}
async function requestMerge(lease, scope) {
  const { runtime, generation } = lease;
  const codec3 = { read: (row) => row?.at?.N, write: (at) => ({ at: { N: at ?? "0" } }) };
  await updateRow(runtime, generation.definition.indexTable, recordKey(generation, { scope }), codec3, async (at) => {
    await lease.confirm();
    return at ?? `${Math.ceil(runtime.now())}`;
  });
}

// ../../work/typing/src/core/write/merge/draft.ts
var CONCURRENT_BATCHES = 4;
var Draft = class _Draft {
  info;
  #lease;
  #pace;
  #inTurn = serial();
  #record;
  /** `checks` must hold, or nothing is written. */
  static async write(lease, built, pace, checks = []) {
    const draft2 = new _Draft(lease, built, pace);
    await commit(
      lease,
      draft2.#record.at,
      [{ kind: "put", row: recordRow(lease.generation, draft2.#record) }, ...checks],
      pace
    );
    const { id } = draft2.info;
    const writeBatch = (pages) => draft2.#put(pages.map((page) => pageRow(lease.generation, id, built.data, page)));
    const batches = chunks(pagesOf({ offset: 0, bytes: built.data.length }), MAX_BATCH_WRITE);
    await pMap2(batches, writeBatch, { concurrency: CONCURRENT_BATCHES });
    return draft2;
  }
  constructor(lease, { size, weight, data, directory }, pace) {
    const id = lease.runtime.randomBytes(SEGMENT_ID_BYTES).toString("base64url");
    const pages = pagesOf({ offset: 0, bytes: data.length }).length;
    this.info = { id, size, deleted: 0, weight, pages, directory: [directory.bytes, directory.rawBytes] };
    this.#lease = lease;
    this.#pace = pace;
    this.#record = segmentRecord(lease.runtime, "draft", this.info);
  }
  /** Belongs in the transaction that puts the segment in a manifest. */
  get adoption() {
    return {
      kind: "delete",
      key: recordKey(this.#lease.generation, this.#record),
      guard: { revision: this.#record.revision }
    };
  }
  /** Both leases are confirmed after each wait, so no page lands once its generation or draft is being deleted. */
  async #put(rows) {
    const { runtime, generation } = this.#lease;
    const { pacer, deadline } = this.#pace;
    const table = generation.definition.indexTable;
    let left = rows;
    const send = async () => {
      await pacer.wait(this.#pace);
      do {
        await this.#inTurn(() => this.#renew());
        await this.#lease.confirm();
      } while (this.#isExpired);
      left = (await runtime.store.put(table, left)).unprocessed;
      if (left.length > 0) throw new SakuinError("store.throttled", `Table ${table}: pages are left unprocessed`);
    };
    await retry(runtime, send, { attempts: BULK_ATTEMPTS, deadline });
  }
  get #isExpired() {
    const { runtime } = this.#lease;
    return runtime.now() - this.#record.at > runtime.timing.lease;
  }
  async #renew() {
    if (!this.#isExpired) return;
    const { runtime, generation } = this.#lease;
    const next = segmentRecord(runtime, "draft", this.info);
    const guard = { revision: this.#record.revision };
    await commit(this.#lease, next.at, [{ kind: "put", row: recordRow(generation, next), guard }], this.#pace).catch(
      (cause) => {
        throw new SakuinError("work.taken", "A merge could not keep its hold on the segment that it was writing.", {
          cause
        });
      }
    );
    this.#record = next;
  }
};

// ../../work/typing/src/core/write/merge/policy.ts
var SIZE_RATIO = 1.25;
var MOST_DELETED = 1 / 3;
var WEIGHT_PER_PENDING_BYTE = 3;
function isFull(pending, { pendingRows, pendingBytes }) {
  return pending.length >= pendingRows || sum(pending.map(itemBytes)) >= pendingBytes;
}
function smallMerge(segments, pending, { smallWeight }) {
  const small = segments.filter(({ weight }) => weight < smallWeight);
  return smallest(small, WEIGHT_PER_PENDING_BYTE * sum(pending.map(itemBytes)), 2 * smallWeight);
}
function largeMerge(segments, { smallWeight, largestWeight }) {
  const large = segments.filter(({ weight }) => weight >= smallWeight);
  const chosen = smallest(large, 0, largestWeight);
  return chosen.length > 0 ? chosen : large.filter(isWasteful).slice(0, 1);
}
function smallest(segments, incoming, most) {
  const ascending = segments.toSorted((a, b) => liveWeight(a) - liveWeight(b));
  let [total, count] = [incoming, 0];
  for (const [place, segment2] of ascending.entries()) {
    if (total + liveWeight(segment2) > most) break;
    if (liveWeight(segment2) <= SIZE_RATIO * total || isWasteful(segment2)) count = place + 1;
    total += liveWeight(segment2);
  }
  return ascending.slice(0, count);
}
function liveWeight({ weight, size, deleted }) {
  return size === 0 ? weight : weight * (1 - deleted / size);
}
function isWasteful({ size, deleted }) {
  return deleted > 0 && deleted >= MOST_DELETED * size;
}

// ../../work/typing/src/core/write/merge/merge.ts
var MAX_MERGED_BYTES = 900 * 1024;
var MAX_INPUTS = 90;
var DELETES_PER_TRANSACTION = 25;
var CONCURRENT_DELETES = 4;
async function readMergeable(lease, scope) {
  const rows = [];
  let bytes = 0;
  for await (const page of pendingPages(lease, scope, true)) {
    for (const row of page) {
      rows.push(row);
      bytes += itemBytes(row);
      if (bytes >= MAX_MERGED_BYTES) return { rows, more: true };
    }
  }
  return { rows, more: false };
}
async function mergePending(lease, scope, pace) {
  const { runtime, generation } = lease;
  const { limits } = runtime.merging;
  const manifest = await readManifest(lease, scope);
  const { rows, more } = await readMergeable(lease, scope);
  if (!isFull(rows, limits)) return { segments: manifest.segments, more: false };
  const inputs = smallMerge(manifest.segments, rows, limits).slice(0, MAX_INPUTS);
  const changes = rows.map((row) => readPendingRow(generation, row));
  const { documents, deletions, remaining } = await combine(lease, manifest, inputs, changes, pace);
  const unchanged = {
    kind: "check",
    key: manifestKey(generation, scope),
    guard: { revision: manifest.revision }
  };
  const drafts = await writeSegment(lease, documents, deletions, pace, [unchanged]);
  const segments = [...remaining, ...drafts.map(({ info }) => info)];
  await swap(lease, scope, manifest, segments, drafts, pace);
  await deleteMerged(lease, rows, pace);
  return { segments, more };
}
async function mergeLarge(lease, scope, pace) {
  const { runtime } = lease;
  const { deadline } = pace;
  const first = await retry(runtime, () => readManifest(lease, scope), { deadline });
  const inputs = largeMerge(first.segments, runtime.merging.limits).slice(0, MAX_INPUTS);
  if (inputs.length === 0) return false;
  const { documents, deletions, live } = await combine(lease, first, inputs, [], pace);
  const [draft2] = await retry(runtime, () => writeSegment(lease, documents, deletions, pace), { deadline });
  const isInput = ({ id }) => inputs.some((input) => input.id === id);
  const catchUpAndSwap = async () => {
    const manifest = await readManifest(lease, scope);
    if (manifest.segments.filter(isInput).length < inputs.length) return;
    const segments = manifest.segments.filter((segment2) => !isInput(segment2));
    if (!draft2) return swap(lease, scope, manifest, segments, [], pace);
    const late = await lateDeletions(lease, manifest, live, draft2.info, pace);
    const extra = await writeSegment(lease, [], new Map(late.length > 0 ? [[draft2.info.id, late]] : []), pace);
    segments.push({ ...draft2.info, deleted: late.length }, ...extra.map(({ info }) => info));
    await swap(lease, scope, manifest, segments, [draft2, ...extra], pace);
  };
  await retry(runtime, catchUpAndSwap, { attempts: BULK_ATTEMPTS, deadline });
  return true;
}
async function combine(lease, manifest, inputs, changes, pace) {
  const { loader, segments } = await open(lease, manifest.segments, pace);
  const allLive = liveDocuments(segments);
  const parts = manifest.segments.map((info, place) => {
    const segment2 = segments[place];
    const isInput = inputs.includes(info);
    const live = allLive[place];
    return { info, segment: segment2, live, isInput, copies: changes.map(({ id }) => segment2.find(id)) };
  });
  const taken2 = parts.filter(({ isInput }) => isInput);
  for (const { segment: segment2, live } of taken2) for (const doc of live.keys()) if (live[doc]) segment2.document(doc);
  await loader.load();
  const combined = {
    documents: changes.flatMap(({ document }) => document ?? []),
    deletions: /* @__PURE__ */ new Map(),
    remaining: [],
    live: /* @__PURE__ */ new Map()
  };
  for (const { info, segment: segment2, live, isInput, copies } of parts) {
    const overridden = copies.flatMap((find) => find() ?? []).filter((doc) => live[doc]);
    for (const doc of overridden) live[doc] = 0;
    if (isInput) {
      for (const doc of live.keys()) if (live[doc]) combined.documents.push(segment2.document(doc)());
      combined.live.set(info.id, live);
      continue;
    }
    const deleted = [...overridden, ...taken2.flatMap((input) => input.segment.deletions.get(info.id) ?? [])];
    if (deleted.length > 0) combined.deletions.set(info.id, deleted);
    combined.remaining.push({ ...info, deleted: info.deleted + overridden.length });
  }
  return combined;
}
async function lateDeletions(lease, manifest, taken2, merged, pace) {
  const { loader, segments } = await open(lease, [...manifest.segments, merged], pace);
  const live = liveDocuments(segments.slice(0, -1));
  const documents = segments.flatMap((segment2, place) => {
    const gone = [];
    taken2.get(segment2.file.id)?.forEach((wasLive, doc) => void (wasLive && !live[place]?.[doc] && gone.push(doc)));
    return gone.map((doc) => segment2.document(doc));
  });
  await loader.load();
  const ids = documents.map((document) => idOfDocument(lease.generation.definition, document()));
  const copies = ids.map((id) => segments.at(-1).find(id));
  await loader.load();
  return copies.flatMap((find) => find() ?? []);
}
async function open(lease, infos, { deadline }) {
  const { runtime, generation } = lease;
  checkDeadline(runtime.now(), deadline);
  const loader = new Loader(lease, runtime.merging.cache, { deadline });
  const segments = infos.map((info) => Segment.stored(loader, generation.definition, info));
  await loader.load();
  return { loader, segments };
}
async function writeSegment(lease, documents, deletions, pace, checks = []) {
  if (documents.length === 0 && deletions.size === 0) return [];
  return [await Draft.write(lease, buildSegment(lease.generation.definition, documents, deletions), pace, checks)];
}
function swap(lease, scope, manifest, segments, drafts, pace) {
  const { runtime, generation } = lease;
  const row = manifestRow(generation, scope, { ...manifest, revision: newRevision(runtime), segments });
  const replaced = manifest.segments.filter(({ id }) => !segments.some((segment2) => segment2.id === id)).map((info) => ({ kind: "put", row: recordRow(generation, segmentRecord(runtime, "replaced", info)) }));
  const put = { kind: "put", row, guard: { revision: manifest.revision } };
  return commit(lease, runtime.now(), [put, ...drafts.map(({ adoption }) => adoption), ...replaced], pace);
}
async function deleteMerged(lease, rows, pace) {
  const { runtime } = lease;
  const remove = async (batch) => {
    const writes = batch.map((row) => ({ kind: "delete", key: keyOf(row), guard: { revision: row[REVISION] } }));
    const send = () => commit(lease, runtime.now(), writes, pace).then(
      () => true,
      (error) => hasCode(error, "store.condition") ? false : Promise.reject(error)
    );
    if (await retry(runtime, send, pace) || batch.length === 1) return;
    for (const half of chunks(batch, Math.ceil(batch.length / 2))) await remove(half);
  };
  await pMap3(chunks(rows, DELETES_PER_TRANSACTION), remove, { concurrency: CONCURRENT_DELETES });
}

// ../../work/typing/src/core/write/merge/after-sync.ts
var CONCURRENT_SCOPES = 8;
async function mergeAfterSync(lease, scopes, pace) {
  const { runtime, index: index2 } = lease;
  const mergeOrRequest = async (scope) => {
    const needsJob = await mergeIfFull(lease, scope, pace).then(
      (segments) => largeMerge(segments, runtime.merging.limits).length > 0,
      (error) => {
        if (!hasCode(error, "sync.deadline", "generation.retired"))
          runtime.log.warn("Could not merge", { index: index2, ...failureDetails(error) });
        return true;
      }
    );
    if (!needsJob) return;
    await requestMerge(lease, scope).catch((error) => {
      if (hasCode(error, "generation.retired")) return;
      runtime.log.warn("Could not ask for a merge", { index: index2, ...failureDetails(error) });
      runtime.merging.onUnrecorded?.();
    });
  };
  await pMap4(scopes, mergeOrRequest, { concurrency: CONCURRENT_SCOPES });
}
async function mergeIfFull(lease, scope, pace) {
  const { runtime } = lease;
  const { limits, inTurn } = runtime.merging;
  const { rows } = await retry(runtime, () => readMergeable(lease, scope), pace);
  if (!isFull(rows, limits)) return [];
  for (; ; ) {
    const { segments, more } = await retry(runtime, () => inTurn(() => mergePending(lease, scope, pace)), pace);
    if (!more) return segments;
  }
}

// ../../work/typing/src/core/maintain/merge/merge-job.ts
var STARTING_PART = 1 / 3;
var ORDER = ["draft", "request", "replaced"];
var STUCK_AFTER = 60 * 6e4;
var PAGE_UNITS = 4;
function searchGenerations(catalog) {
  return liveOf(catalog).filter(hasSegments);
}
function isDue({ now, timing }, { kind, at }) {
  return kind === "request" || at + timing.sweepAfter <= now();
}
async function readDueWork(runtime, only) {
  const seenAt = runtime.now();
  const due = [];
  for (const catalog of await readCatalogs(runtime)) {
    if (only !== void 0 && catalog.index !== only) continue;
    for (const generation of searchGenerations(catalog)) {
      const lease = new Lease(runtime, catalog.index, generation, seenAt);
      for (const record2 of await readMergeRecords(runtime, generation)) {
        if (isDue(runtime, record2)) due.push({ lease, record: record2 });
      }
    }
  }
  return ORDER.flatMap((kind) => due.filter(({ record: record2 }) => record2.kind === kind));
}
async function runMerges(unpaced, pace, only) {
  const runtime = pace.pacer.paced(unpaced);
  const due = await readDueWork(runtime, only);
  const startedAt = runtime.now();
  const latestStart = startedAt + STARTING_PART * ((pace.deadline ?? Number.POSITIVE_INFINITY) - startedAt);
  const retired = /* @__PURE__ */ new Set();
  let finished = true;
  for (const { lease, record: record2 } of due) {
    if (retired.has(lease)) continue;
    await pace.pacer.wait(pace);
    try {
      if (record2.kind !== "request") await deleteSegment(lease, record2, pace);
      else if (!await mergeScope(lease, record2, pace, latestStart)) finished = false;
    } catch (error) {
      if (hasCode(error, "sync.deadline") || pace.signal?.aborted) throw error;
      if (hasCode(error, "generation.retired")) retired.add(lease);
      else if (!hasCode(error, "store.condition"))
        runtime.log.warn("Could not merge", { index: lease.index, ...failureDetails(error) });
    }
  }
  return finished;
}
async function mergeScope(lease, request, pace, latestStart) {
  const { runtime, generation } = lease;
  if (runtime.now() > latestStart) return false;
  await mergeIfFull(lease, request.scope, pace);
  while (await mergeLarge(lease, request.scope, pace)) {
    if (runtime.now() > latestStart) return false;
    await pace.pacer.wait(pace);
  }
  const key = recordKey(generation, request);
  await commit(lease, runtime.now(), [{ kind: "delete", key, guard: { revision: request.revision } }], pace);
  return true;
}
async function deleteSegment(lease, record2, pace) {
  const { runtime, generation } = lease;
  const table = generation.definition.indexTable;
  if (record2.kind === "draft") {
    const row = recordRow(generation, { ...segmentRecord(runtime, "replaced", record2), at: record2.at });
    await commit(lease, runtime.now(), [{ kind: "put", row, guard: { revision: record2.revision } }], pace);
  }
  const pages = Array.from({ length: record2.pages }, (_, page) => pageKey(generation, record2.id, page));
  for (const batch of chunks(pages, MAX_BATCH_WRITE)) {
    await pace.pacer.wait(pace);
    await removeAll(runtime, table, batch);
    pace.pacer.spend(table, (PAGE_UNITS - 1) * batch.length);
  }
  await removeAll(runtime, table, [recordKey(generation, record2)]);
}

// ../../work/typing/src/core/catalog/gaps.ts
function reachOfRepair({ timing }, startedAt) {
  return startedAt - timing.sweepAfter;
}
function closeGap(catalog, id, reach) {
  const { gap, repairedUpTo = 0 } = catalog.generations.find((generation) => generation.id === id) ?? {};
  const left = gap && gap.before > reach ? { before: gap.before, first: gap.before } : void 0;
  return amend(catalog, id, { gap: left, repairedUpTo: Math.max(repairedUpTo, reach) });
}

// ../../work/typing/src/core/maintain/build/checkpoints.ts
var codec2 = {
  read: (row) => ({
    after: row?.after?.M,
    done: row?.done?.BOOL === true,
    pages: Number(row?.pages?.N ?? 0),
    rows: Number(row?.rows?.N ?? 0),
    worker: row?.worker?.S ?? "",
    claimedUntil: Number(row?.claimedUntil?.N ?? 0)
  }),
  write: ({ after, done, pages, rows, worker, claimedUntil }) => ({
    ...after && { after: { M: after } },
    done: { BOOL: done },
    pages: { N: `${pages}` },
    rows: { N: `${rows}` },
    worker: { S: worker },
    claimedUntil: { N: `${Math.ceil(claimedUntil)}` }
  })
};
function checkpointKeys(generation) {
  return Array.from({ length: generation.segments }, (_, segment2) => checkpointKey(generation, segment2));
}
async function readCheckpoints(runtime, generation) {
  const keys = checkpointKeys(generation);
  const table = generation.definition.indexTable;
  const rows = await retry(runtime, () => getAll(runtime, { table, keys, consistent: true }));
  const byPartition = new Map(rows.map((row) => [partitionOf(row), row]));
  return keys.map((key) => codec2.read(byPartition.get(partitionOf(key))));
}
function updateCheckpoint(lease, segment2, change) {
  const { runtime, generation } = lease;
  return updateRow(
    runtime,
    generation.definition.indexTable,
    checkpointKey(generation, segment2),
    codec2,
    async (current) => {
      await lease.confirm();
      return change(current);
    }
  );
}

// ../../work/typing/src/core/maintain/verify/checkpoint.ts
import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
var PART_BYTES = 300 * 1024;
var Checkpoint = class {
  #runtime;
  #name;
  #worker;
  #claimedAt = 0;
  constructor(runtime, name2) {
    this.#runtime = runtime;
    this.#name = name2;
    this.#worker = newRevision(runtime).S;
  }
  async exists() {
    return await retry(this.#runtime, () => this.#readClaim()) !== void 0;
  }
  /** Gives the state that was saved, if any. Fails with `work.taken` while another worker is at it. */
  async claim() {
    const runtime = this.#runtime;
    const parts = await retry(runtime, async () => {
      const row = await this.#readClaim();
      if (row?.worker?.S !== this.#worker && Number(row?.claimedUntil?.N) > runtime.now()) throw taken();
      await runtime.store.transact(runtime.catalogTable, [this.#putClaim(row, partsOf(row), true)]);
      return partsOf(row);
    });
    const keys = Array.from({ length: parts }, (_, part) => this.#partKey(part));
    const rows = await retry(runtime, () => getAll(runtime, { table: runtime.catalogTable, keys, consistent: true }));
    const bytes = new Map(rows.map((row) => [partitionOf(row), row.bytes?.B]));
    try {
      return deserialize(gunzipSync(Buffer.concat(keys.flatMap((key) => bytes.get(partitionOf(key)) ?? []))));
    } catch {
      return void 0;
    }
  }
  /** Whether half of the claim's time has gone, so that it should be renewed by a `save`. */
  get due() {
    return this.#runtime.now() - this.#claimedAt >= this.#runtime.timing.claim;
  }
  save(state, { keepClaim }) {
    const bytes = gzipSync(serialize(state));
    const puts = Array.from({ length: Math.ceil(bytes.length / PART_BYTES) }, (_, part) => {
      const B = bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
      return { kind: "put", row: { ...this.#partKey(part), bytes: { B } } };
    });
    return this.#replace(puts, (row) => this.#putClaim(row, puts.length, keepClaim));
  }
  async discard() {
    const remove = (row) => ({ kind: "delete", key: this.#claimKey, guard: { revision: row[REVISION] } });
    await this.#replace([], remove).catch((error) => {
      if (!hasCode(error, "work.taken")) throw error;
    });
  }
  #replace(parts, claim) {
    const runtime = this.#runtime;
    return retry(runtime, async () => {
      const row = await this.#readClaim();
      if (row?.worker?.S !== this.#worker) throw taken();
      const old = Array.from(
        { length: partsOf(row) },
        (_, part) => ({ kind: "delete", key: this.#partKey(part) })
      );
      await runtime.store.transact(runtime.catalogTable, [claim(row), ...parts, ...old.slice(parts.length)]);
    });
  }
  #readClaim() {
    return getOne(this.#runtime, this.#runtime.catalogTable, this.#claimKey);
  }
  #putClaim(before, parts, claimed) {
    const runtime = this.#runtime;
    this.#claimedAt = runtime.now();
    const row = {
      ...this.#claimKey,
      worker: { S: this.#worker },
      claimedUntil: { N: `${claimed ? Math.ceil(this.#claimedAt + 2 * runtime.timing.claim) : 0}` },
      parts: { N: `${parts}` },
      [REVISION]: newRevision(runtime)
    };
    return { kind: "put", row, guard: { revision: before?.[REVISION] } };
  }
  get #claimKey() {
    return rowKey("checks", this.#name);
  }
  /** Each part has a partition key of its own, so that a save does not fall on one partition. */
  #partKey(part) {
    return rowKey(`checks ${part}`, this.#name);
  }
};
function partsOf(claim) {
  return Number(claim?.parts?.N ?? 0);
}
function taken() {
  return new SakuinError("work.taken", "Another process is at this check, or stopped less than two minutes ago.");
}

// ../../work/typing/src/core/maintain/verify/log-differences.ts
var MAX_LOGGED = 100;
function logDifferences(log) {
  let logged = 0;
  return ({ key, ...finding }) => {
    if (finding.kind === "unusable" || logged++ >= MAX_LOGGED) return;
    log.warn("Index and source differ", { ...finding, key: key && itemToJson(key) });
  };
}

// ../../work/typing/src/core/write/observe.ts
var ITEMS_PER_READ = 8;
var LARGEST_LATEST_PAGE = 1024;
async function readHeads({ runtime, generation }, ids) {
  const readAt = runtime.now();
  const keys = ids.map((id) => headKey(generation, id));
  const rows = await getAll(runtime, { table: generation.definition.indexTable, keys, consistent: true });
  const byId = new Map(rows.map((row) => [ownerOf(row), row]));
  return ids.map((id) => ({ id, row: byId.get(id), head: readHead(generation, byId.get(id)), readAt }));
}
async function observe(lease, keys) {
  const { definition } = lease.generation;
  const ids = keys.map((key) => itemId(definition, key));
  const heads = await readHeads(lease, ids);
  const rows = await readSources(lease.runtime, definition, keys);
  const byId = new Map(rows.map((row) => [itemId(definition, row), row]));
  return heads.map((head, place) => ({
    ...head,
    ...extract(lease.generation, byId.get(head.id)),
    key: keys[place]
  }));
}
async function readSources(runtime, definition, keys) {
  if (!definition.latestPerPartition) {
    const attributes = attributesRead(definition);
    return getAll(runtime, { table: definition.sourceTable, keys, attributes, consistent: true });
  }
  return (await Promise.all(keys.map((key) => readLatest(runtime, definition, key)))).filter(
    (row) => row !== void 0
  );
}
async function readLatest(runtime, definition, key) {
  const [partition] = Object.entries(key).map(([name2, value]) => ({ name: name2, value }));
  if (!partition) return void 0;
  const request = {
    table: definition.sourceTable,
    partition,
    attributes: attributesRead(definition),
    descending: true
  };
  let after;
  for (let limit = 1; ; limit = Math.min(4 * limit, LARGEST_LATEST_PAGE)) {
    const page = await runtime.store.query({ ...request, limit, after, consistent: true });
    const latest = page.items.find((row) => meetsWhere(definition.where, row));
    if (latest || !page.next) return latest;
    after = page.next;
  }
}

// ../../work/typing/src/core/write/sync.ts
import pMap5 from "p-map";

// ../../work/typing/src/core/language/dictionary.ts
import { readFileSync as readFileSync2 } from "node:fs";
import { fileURLToPath } from "node:url";

// ../../work/typing/src/core/language/packages.ts
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

// ../../work/typing/src/core/language/tokens.ts
var KANJI = /\p{Script=Han}/u;
var JAPANESE_LETTER = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
var NUMBER = /^\d+(?:[.,]\d+)*$/;
var PIECE2 = /[^\n。、]{1,200}(?=[\s。、]|$)|[^\n。、]{1,200}/gu;
var CHARACTER_WITH_MARKS = /.[\p{M}ﾞﾟ]{0,4}/gsu;
var INVISIBLE2 = /\p{Default_Ignorable_Code_Point}/gu;
var NUMBER_OR_LETTERS = /\d+(?:[.,]\d+)*|(?:(?!\d)[\p{L}\p{N}\p{M}])+/gu;
function* wordsOf(tokenize, text2, wanted) {
  for (const piece of text2.matchAll(PIECE2)) {
    const { normal, starts: starts2, ends } = normalize(tokenize, piece[0], piece.index);
    if (!wanted(normal)) continue;
    for (const { 0: run, index: index2 } of normal.matchAll(NUMBER_OR_LETTERS)) {
      let at = 0;
      for (const token of tokensOf2(tokenize, run, /\d/.test(normal.charAt(index2 - 1)))) {
        const { surface, partOfSpeech, reading, baseForm } = token;
        const start = run.indexOf(surface, at);
        at = start + surface.length;
        const [from = 0, to = 0] = [starts2[index2 + start], ends[index2 + at - 1]];
        yield { surface, partOfSpeech, reading, baseForm, from, to };
      }
    }
  }
}
function tokensOf2(tokenize, run, followsNumber) {
  if (!JAPANESE_LETTER.test(run)) return [unknown(run)];
  const after = KANJI.test(run.slice(-1)) ? "\u3092" : "";
  const before = followsNumber ? "\uFF10" : "";
  const framed = tokenize(before + run + after);
  const inside = framed.slice(before ? 1 : 0, after ? -1 : void 0);
  return inside.map(({ surface }) => surface).join("") === run ? inside : tokenize(run);
}
function unknown(surface) {
  return { surface, partOfSpeech: "UNK" };
}
function kanaOf({ surface, reading }) {
  if (!KANJI.test(surface)) return surface;
  return reading && !KANJI.test(reading) && reading !== "*" ? toHiragana(reading) : void 0;
}
function normalize(tokenize, piece, offset) {
  let normal = "";
  const starts2 = [];
  const ends = [];
  for (const { 0: character, index: index2 } of piece.matchAll(CHARACTER_WITH_MARKS)) {
    const plain2 = character.toWellFormed().replace(INVISIBLE2, "").normalize("NFKC");
    const usual = USUAL_KANJI.get(plain2);
    normal += usual && !tokenize(plain2)[0]?.reading ? usual : plain2;
    while (starts2.length < normal.length) {
      starts2.push(offset + index2);
      ends.push(offset + index2 + character.length);
    }
  }
  return { normal, starts: starts2, ends };
}

// ../../work/typing/src/core/language/spelling-table.ts
var MAX_SPELLINGS = 6;
var UNITS = ["gram", "kilogram", "millimeter", "centimeter", "meter", "milliliter", "liter"];
var TOO_SHORT = /^(?:[ -~]{0,2}|\p{Script=Hiragana}{1,2})$/u;
function keyOf2(word) {
  return word.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
function unitKeyOf(word) {
  return `#${keyOf2(word)}`;
}
function deriveSpellings(groups, tokenize) {
  const senses = /* @__PURE__ */ new Map();
  for (const sense of groups.flatMap(({ items }) => sensesIn(items, tokenize))) {
    append(senses, keyOf2(sense.entry.midashi), sense);
  }
  const hasOneSense = ({ midashi }) => senses.get(keyOf2(midashi))?.length === 1;
  const table = /* @__PURE__ */ new Map();
  for (const [key, all] of senses) {
    if (TOO_SHORT.test(key) || /^\d+$/.test(key)) continue;
    const others = distinct2(key, spellingsFor(all, hasOneSense));
    if (others.length > 0 || /^[ァ-ー]+$/.test(key)) table.set(key, others.slice(0, MAX_SPELLINGS));
  }
  const isUnit = (word) => senses.get(word)?.some(({ entry }) => entry.bunya.includes("\u5358\u4F4D")) ?? false;
  for (const [word, other] of unitSpellings(isUnit)) append(table, unitKeyOf(word), other);
  return table;
}
function sensesIn(items, tokenize) {
  const entries = items.filter(
    ({ expandControl, gokeiSyubetsu }) => expandControl !== 2 && !["\u65E7\u79F0", "\u5225\u79F0"].includes(gokeiSyubetsu)
  );
  if (entries.some(isColour)) {
    const all = [...entries, ...entries.flatMap((entry) => adjectiveOf(entry, tokenize))];
    return all.map((entry) => ({ entry, form: all, word: all }));
  }
  const forms = [];
  for (const entry of entries) {
    const last = forms.at(-1);
    if (last?.[0] && entry.hyoukiYure !== "\u4EE3\u8868\u8868\u8A18" && isSameWord(entry, last[0])) last.push(entry);
    else forms.push([entry]);
  }
  return forms.flatMap(
    (form) => form.map((entry) => ({ entry, form, word: entries.filter((other) => isSameWord(entry, other)) }))
  );
}
function isSameWord(a, b) {
  return a === b || typeof a.vocabularyNumber === "number" && a.vocabularyNumber === b.vocabularyNumber;
}
function isColour({ bunya }) {
  return bunya.includes("\u8272");
}
function adjectiveOf(entry, tokenize) {
  const midashi = `${entry.midashi}\u3044`;
  const [first] = KANJI.test(midashi) ? tokenize(midashi) : [];
  return first?.surface === midashi && first.partOfSpeech === "\u5F62\u5BB9\u8A5E" ? [{ ...entry, midashi }] : [];
}
function spellingsFor(senses, hasOneSense) {
  const colour = senses.find(({ entry }) => isColour(entry));
  if (colour) return colour.word.map(({ midashi }) => midashi);
  const usual = senses.filter(({ entry }) => entry.expandControl === 0);
  const [only] = usual;
  if (!only || usual.length > 1) return sharedSpellings(only ? usual : senses);
  const isClear = (other) => ["\u4EE3\u8868\u8A9E\u5F62", "\u7565\u8A9E\u30FB\u7565\u79F0/\u30A2\u30EB\u30D5\u30A1\u30D9\u30C3\u30C8"].includes(other.ryakusyou) || other.expandControl === 0 || hasOneSense(other) && other.midashi.length > 2;
  const otherForms = only.word.filter(isClear).sort((a, b) => a.midashi.length - b.midashi.length);
  return [...only.form, ...otherForms].map(({ midashi }) => midashi);
}
function sharedSpellings(senses) {
  const isShared = (key) => senses.every(({ form }) => form.some((each) => keyOf2(each.midashi) === key));
  return senses.flatMap(({ form }) => form).filter(({ midashi, bunya }) => bunya.includes("\u4F01\u696D\u540D") || isShared(keyOf2(midashi))).map(({ midashi }) => midashi);
}
function unitSpellings(isUnit) {
  if (Intl.NumberFormat.supportedLocalesOf("ja").length === 0) {
    const fix = "Use a build from nodejs.org, or install nodejs-full-i18n.";
    throw new SakuinError("runtime.unsupported", `"language: ja" needs a Node.js with full ICU. ${fix}`);
  }
  return UNITS.flatMap((unit) => {
    const [symbol = "", name2 = ""] = ["short", "long"].map((unitDisplay) => {
      const parts = new Intl.NumberFormat("ja", { style: "unit", unit, unitDisplay }).formatToParts(1);
      return parts.find(({ type }) => type === "unit")?.value;
    });
    const shortNames = [...name2].map((_, length) => name2.slice(0, length)).filter(isUnit);
    return [...shortNames, name2].flatMap((each) => [
      [symbol.toLowerCase(), each],
      [each, symbol.toLowerCase()]
    ]);
  });
}
function distinct2(key, spellings) {
  const word = toHiragana(key);
  const seen = /* @__PURE__ */ new Set();
  return spellings.filter((spelling) => {
    const folded = toHiragana(keyOf2(spelling));
    const isFullName = folded.startsWith(word) && folded.length > word.length + 2;
    return !word.startsWith(folded) && !isFullName && !seen.has(folded) && seen.add(folded);
  });
}
function append(lists, key, value) {
  lists.set(key, [...lists.get(key) ?? [], value]);
}

// ../../work/typing/src/core/language/packages.ts
function packageFolder(name2) {
  const installed = [ownUrl(), resolve("package.json")].flatMap((from) => from && createRequire(from).resolve.paths(name2) || []).map((folder) => join(folder, name2)).filter((folder) => existsSync(join(folder, "package.json"))).map((folder) => ({ folder, version: JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version }));
  const wanted = DICTIONARY_VERSIONS[name2];
  const right = installed.find(({ version }) => version === wanted);
  if (right) return right.folder;
  const found = installed[0] ? `but ${installed[0].version} is installed` : "which is not installed";
  const line = `npm install --save-exact ${DICTIONARY_SPECS.join(" ")}`;
  throw new SakuinError("runtime.unsupported", `"language: ja" needs ${name2} ${wanted}, ${found}. Run:
  ${line}`);
}
function ownUrl() {
  try {
    return import.meta.url;
  } catch {
    return void 0;
  }
}
function installedScript() {
  return join(packageFolder(READINGS_PACKAGE), "lindera_wasm.js");
}
function loadTokenizer(script) {
  const { TokenizerBuilder } = createRequire(script)(script);
  const builder = new TokenizerBuilder();
  builder.setDictionary("embedded://ipadic");
  builder.setMode("normal");
  const tokenizer = builder.build();
  return (text2) => tokenizer.tokenize(text2);
}
function installedSpellings(tokenize) {
  const file = join(packageFolder(SPELLINGS_PACKAGE), `${SPELLINGS_PACKAGE}.json`);
  return deriveSpellings(JSON.parse(readFileSync(file, "utf8")), tokenize);
}

// ../../work/typing/src/core/language/compounds.ts
var KATAKANA_WORD = /^[ァ-ヶー]{5,32}$/;
var CANNOT_START = /^[ァィゥェォッャュョヮンー]/;
var SURE_LENGTH = 5;
function splitCompound(table, word) {
  if (word.reading !== void 0 || !KATAKANA_WORD.test(word.surface)) return [word];
  const isAligned = word.to - word.from === word.surface.length;
  let at = word.from;
  return partsOf2(table, word.surface).map((part) => {
    at += part.length;
    return { ...unknown(part), from: isAligned ? at - part.length : word.from, to: isAligned ? at : word.to };
  });
}
function partsOf2(table, text2) {
  if (table.has(text2)) return [text2];
  const known = (part) => table.has(part) ? part.length : 0;
  let best = { cut: 0, letters: SURE_LENGTH - 1 };
  for (let cut2 = 2; cut2 <= text2.length - 2; cut2++) {
    const letters = known(text2.slice(0, cut2)) + known(text2.slice(cut2));
    if (letters > best.letters && !CANNOT_START.test(text2.slice(cut2))) best = { cut: cut2, letters };
  }
  return best.cut ? [text2.slice(0, best.cut), text2.slice(best.cut)].flatMap((part) => partsOf2(table, part)) : [text2];
}

// ../../work/typing/src/core/language/okurigana.ts
var ENDINGS = "\u3044\u304D\u304E\u3057\u3061\u3073\u307F\u308A\u3048\u3051\u3052\u305B\u3066\u306D\u3079\u3081\u308C";
var ONE_KANJI = /^\p{Script=Han}$/u;
var LONG_WAY = new RegExp(`^(\\p{Script=Han})[${ENDINGS}](\\p{Script=Han}[${ENDINGS}]?)$`, "u");
function withoutOkurigana({ surface }) {
  return LONG_WAY.exec(surface)?.slice(1).join("");
}
function withOkurigana(tokenize, first, second) {
  const pair = [first, second];
  if (first.to !== second.from || !pair.every(({ surface }) => ONE_KANJI.test(surface))) return void 0;
  if (!pair.some(({ partOfSpeech }) => partOfSpeech === "\u52D5\u8A5E")) return void 0;
  const inner = kanaOf(first)?.at(-1);
  if (!inner || !ENDINGS.includes(inner)) return void 0;
  return [...ENDINGS].map((ending) => first.surface + inner + second.surface + ending).find((word) => tokenize(word).length === 1);
}

// ../../work/typing/src/core/language/readings.ts
var MAX_PHRASE = 4;
var MAX_EXTRAS = 200;
var GRAMMAR = ["\u52A9\u8A5E", "\u52A9\u52D5\u8A5E"];
function readingsOf(lexicon, text2, withSpellings) {
  const found = wordsOf(lexicon.tokenize, text2, (piece) => withSpellings || KANJI.test(piece));
  const words2 = [...found].flatMap((word) => splitCompound(lexicon.spellings, word));
  const seen = new Set(words2.map(({ surface }) => plain(surface)));
  const readings = [];
  const add = (reading) => {
    const parts = reading.map(([word]) => plain(word));
    const letters = parts.join("");
    if (letters === "" || seen.has(letters)) return;
    for (const each of [letters, ...parts]) seen.add(each);
    readings.push(reading);
  };
  const stretches = stretchesOf(words2);
  for (const stretch of stretches) add(stretch.map(kanaPart));
  const limit = readings.length + MAX_EXTRAS;
  for (const reading of extrasOf(lexicon, words2, stretches, withSpellings)) {
    if (readings.length === limit) break;
    add(reading);
  }
  return readings;
}
function plain(text2) {
  return fold(text2).replace(/[ ・]/g, "");
}
function kanaPart(word) {
  return [kanaOf(word) ?? word.surface, word.from, word.to];
}
function stretchesOf(words2) {
  const stretches = [];
  let previous;
  for (const word of words2) {
    const belongs = NUMBER.test(word.surface) || JAPANESE_LETTER.test(word.surface) && kanaOf(word) !== void 0;
    if (belongs && previous && word.from <= previous.to) stretches.at(-1)?.push(word);
    else if (belongs) stretches.push([word]);
    previous = belongs ? word : void 0;
  }
  return stretches.filter((stretch) => stretch.some(({ surface }) => KANJI.test(surface)));
}
function* extrasOf(lexicon, words2, stretches, withSpellings) {
  for (const { surface, baseForm = surface, from, to } of words2) {
    if (baseForm !== surface && surface.length > 1 && KANJI.test(baseForm)) yield [[baseForm, from, to]];
  }
  if (!withSpellings) return;
  const done = /* @__PURE__ */ new Set();
  const isFirst = (key) => !done.has(key) && Boolean(done.add(key));
  for (const stretch of stretches) {
    const written = stretch.map(({ surface }) => surface).join("");
    if (stretch.length <= MAX_PHRASE && isFirst(`\u3053\u306E${written}`)) yield asCommonNoun(lexicon, stretch, written);
  }
  for (const [place, word] of words2.entries()) {
    const [previous, next] = [words2[place - 1], words2[place + 1]];
    if (previous && NUMBER.test(previous.surface) && word.from - previous.to <= 1) {
      for (const unit of lexicon.spellings.get(unitKeyOf(word.surface)) ?? []) {
        yield [kanaPart(previous), [unit, word.from, word.to]];
      }
    }
    for (const { key, to } of phrasesAt(words2, place).reverse()) {
      const spellings = lexicon.spellings.get(key);
      if (!spellings || !isFirst(key)) continue;
      for (const spelling of spellings) {
        yield spelling.split(/[ ・]+/).map((part) => [part, word.from, to]);
        if (KANJI.test(key) || spelling.endsWith("\u8272")) continue;
        yield* inKana(lexicon, spelling, word.from, to).filter(([part]) => plain(part?.[0] ?? "") !== plain(key));
      }
    }
    const short = withoutOkurigana(word);
    if (short) yield [[short, word.from, word.to]];
    const long = next && isFirst(`${word.surface} ${next.surface}`) && withOkurigana(lexicon.tokenize, word, next);
    if (long) yield* [[[long, word.from, next.to]], ...inKana(lexicon, long, word.from, next.to)];
  }
}
function asCommonNoun({ tokenize }, stretch, written) {
  const [first, last] = [stretch[0], stretch.at(-1)];
  const [before, ...tokens] = tokenize(`\u3053\u306E${written}\u3092`);
  if (!first || !last || /\d/.test(written) || before?.surface !== "\u3053\u306E" || tokens.pop()?.surface !== "\u3092") return [];
  const kana = tokens.map(kanaOf);
  return kana.includes(void 0) ? [] : [[kana.join(""), first.from, last.to]];
}
function phrasesAt(words2, place) {
  const phrases = [];
  let key = "";
  let end;
  for (const { surface, partOfSpeech, from, to } of words2.slice(place, place + MAX_PHRASE)) {
    const isGrammar = GRAMMAR.includes(partOfSpeech);
    if (end === void 0 ? isGrammar : from - end > (KANJI.test(key + surface) ? 0 : 1)) break;
    key += keyOf2(surface);
    end = to;
    if (!isGrammar && (key.length > 1 || standsAlone(words2, place))) phrases.push({ key, to });
  }
  return phrases;
}
function standsAlone(words2, place) {
  const [before, word, after] = [words2[place - 1], words2[place], words2[place + 1]];
  const joinedBefore = before && before.to === word?.from && !GRAMMAR.includes(before.partOfSpeech);
  const joinedAfter = after && after.from === word?.to && KANJI.test(after.surface.charAt(0));
  return !joinedBefore && !joinedAfter;
}
function inKana({ tokenize }, spelling, from, to) {
  const [only, ...more] = KANJI.test(spelling) ? tokenize(spelling) : [];
  const kana = only && more.length === 0 && kanaOf(only);
  return kana ? [[[kana, from, to]]] : [];
}

// ../../work/typing/src/core/language/dictionary.ts
var loaded;
async function loadDictionary() {
  if (!loaded) {
    const lexicon = loadLexicon();
    loaded = { readingsOf: (text2, { spellings }) => readingsOf(lexicon, text2, spellings) };
  }
  return loaded;
}
function loadLexicon() {
  if (typeof SAKUIN_DICTIONARY === "undefined") {
    const tokenize = loadTokenizer(installedScript());
    return { tokenize, spellings: installedSpellings(tokenize) };
  }
  if (SAKUIN_DICTIONARY === null) {
    throw new SakuinError(
      "runtime.unsupported",
      'This function cannot write to an index with "language: ja", because its bundle has no dictionary. Only the stream, build, heal and verify functions of a stack with such an index carry one.'
    );
  }
  const beside = (file) => fileURLToPath(new URL(file, ownUrl()));
  return {
    tokenize: loadTokenizer(beside(SAKUIN_DICTIONARY.script)),
    spellings: new Map(JSON.parse(readFileSync2(beside(SAKUIN_DICTIONARY.spellings), "utf8")))
  };
}

// ../../work/typing/src/core/write/sync.ts
var CONCURRENT_WRITES = 8;
var LARGE_ITEM_STEPS = 8;
var MAX_PACK_UNITS = 4096;
async function sync(lease, keys, options) {
  const { generation } = lease;
  const run = new SyncRun(
    lease,
    options,
    generation.definition.language && !options.withoutReadings ? await loadDictionary() : void 0
  );
  for (const batch of chunks(keys, options.reason === "backfill" ? MAX_BATCH_GET : ITEMS_PER_READ)) {
    await pMap5(await run.tryTogether(batch), (key) => run.alone(key), { concurrency: CONCURRENT_WRITES });
  }
  if (hasSegments(generation) && options.reason !== "refresh") await mergeAfterSync(lease, run.scopes, options);
  return run.result;
}
function throwIfFailed(index2, { failures }) {
  const [first] = failures;
  if (!first) return;
  if (failures.every(({ error }) => hasCode(error, "sync.deadline"))) throw first.error;
  const lines = failures.slice(0, 10).map(({ key, error }) => `  ${itemToJson(key)}: ${messageOf(error)}`);
  throw new SakuinError("sync.failed", `Index "${index2}": ${failures.length} item(s) failed:
${lines.join("\n")}`);
}
var SyncRun = class {
  result = { failures: [], problems: 0, writeUnits: 0, cancelled: 0 };
  /** Those that the items are in, or were in. */
  scopes = /* @__PURE__ */ new Set();
  #lease;
  #dictionary;
  #options;
  #oneAtATime;
  constructor(lease, options, dictionary) {
    this.#lease = lease;
    this.#dictionary = dictionary;
    this.#options = options;
    this.#oneAtATime = options.oneAtATime ?? serial();
  }
  /** One attempt with batched reads. Gives the keys that it did not finish, so that one bad key fails no other. */
  async tryTogether(keys) {
    const unfinished = new Set(keys);
    const attempt = async (job) => {
      await this.#run(job);
      for (const { key } of job.observations) unfinished.delete(key);
    };
    try {
      const due = await this.#oneAtATime(() => this.#read(keys));
      for (const key of keys) if (!due.some((observation) => observation.key === key)) unfinished.delete(key);
      await pMap5(this.#jobs(due), attempt, { concurrency: CONCURRENT_WRITES, stopOnError: false });
    } catch {
    }
    return [...unfinished];
  }
  /** Every retry starts again from the head, so a transaction whose answer was lost does no harm. */
  async alone(key) {
    const { runtime, index: index2 } = this.#lease;
    const { pacer, deadline } = this.#options;
    const attempt = async () => {
      await pacer.wait({ deadline });
      for (const job of this.#jobs(await this.#read([key]))) await this.#run(job);
    };
    try {
      await retry(runtime, attempt, { deadline });
    } catch (error) {
      if (hasCode(error, "generation.retired")) return;
      this.result.failures.push({ key, error });
      if (!(error instanceof SakuinError))
        runtime.log.warn("Unexpected error", { index: index2, key: itemToJson(key), ...failureDetails(error) });
    }
  }
  /** The items that need a write. */
  async #read(keys) {
    const { reason, deadline } = this.#options;
    checkDeadline(this.#lease.runtime.now(), deadline);
    const observations = await observe(this.#lease, keys);
    const { definition } = this.#lease.generation;
    for (const { head, content } of observations) {
      for (const scope of [...scopesOf(definition, head.content), ...scopesOf(definition, content)])
        this.scopes.add(scope);
    }
    return observations.filter((observation) => reason !== "backfill" || !agrees(observation));
  }
  /** An item is planned only when a writer is free for it, so memory does not grow with the number of items. */
  *#jobs(observations) {
    const emptyPack = () => ({ observations: [], writes: [], units: 0 });
    const packed = ({ observations: observations2, writes }) => ({
      observations: observations2,
      write: () => this.#send(observations2, [writes])
    });
    let pack = emptyPack();
    for (const observation of observations) {
      const plan = this.#planSmall(observation);
      const [only] = plan?.length === 1 && this.#options.reason === "backfill" ? transactionsFor(this.#lease, observation, plan) : [];
      if (!only) {
        yield { observations: [observation], write: () => this.#writeItem(observation, plan) };
        continue;
      }
      const units = transactionUnits(only);
      const full = pack.writes.length + only.length > MAX_TRANSACTION_WRITES || pack.units + units > MAX_PACK_UNITS;
      if (full && pack.writes.length > 0) yield packed(pack);
      if (full) pack = emptyPack();
      pack.observations.push(observation);
      pack.writes.push(...only);
      pack.units += units;
    }
    if (pack.writes.length > 0) yield packed(pack);
  }
  /** Undefined for a large item, whose plan is dropped rather than held while it waits for its turn. */
  #planSmall(observation) {
    const steps = this.#plan(observation);
    return steps.length > LARGE_ITEM_STEPS ? void 0 : steps;
  }
  #plan(observation) {
    checkDeadline(this.#lease.runtime.now(), this.#options.deadline);
    const options = { rewrite: this.#options.reason === "repair", dictionary: this.#dictionary };
    return planSteps(this.#lease, observation, observation.content, options);
  }
  #writeItem(observation, plan) {
    const send = (steps) => this.#send([observation], transactionsFor(this.#lease, observation, steps));
    return plan ? send(plan) : this.#oneAtATime(() => send(this.#plan(observation)));
  }
  async #send(observations, transactions) {
    let readAt = Math.min(...observations.map((observation) => observation.readAt));
    for (const transaction of transactions) {
      try {
        await commit(this.#lease, readAt, transaction, this.#options);
      } catch (error) {
        if (!hasCode(error, "store.throttled", "store.conflict", "store.condition")) throw error;
        this.result.cancelled++;
        this.result.writeUnits += transactionUnits(transaction);
        throw error;
      }
      this.result.writeUnits += transactionUnits(transaction);
      readAt = this.#lease.runtime.now();
    }
  }
  async #run({ observations, write }) {
    await write();
    const { runtime, index: index2 } = this.#lease;
    for (const { key, problems } of observations) {
      this.result.problems += problems.length;
      for (const problem of problems)
        runtime.log.warn("Left out of the index", { index: index2, key: itemToJson(key), ...problem });
    }
  }
};
function agrees({ head, content }) {
  return !isUnfinished(head) && sameContent(head.content, content);
}

// ../../work/typing/src/core/maintain/verify/documents.ts
import { createHash as createHash2 } from "node:crypto";
var CORRUPT = "corrupt";
function valuesOf(copy) {
  return digestOf(copyToAttributes(copy));
}
function digestOf(attributes) {
  return createHash2("sha256").update(fingerprint(attributes)).digest("base64");
}
function heldAs({ definition }, scope, document) {
  const key = keyOfDocument(definition, document);
  return { scope, id: idOfDocument(definition, document), values: valuesOf(document.copy), key };
}
function heldInRow(layout, scope, row) {
  const attributes = copyAttributesIn(row);
  if (Object.keys(attributes).length === 0) return void 0;
  const id = sortKeyOf(row);
  const document = documentInRow(layout, row);
  const held = document && heldAs(layout, scope, document);
  return held?.values === digestOf(attributes) ? held : { scope, id, values: CORRUPT };
}
function documentInRow(layout, row) {
  try {
    return readPendingRow(layout, row).document;
  } catch (error) {
    if (hasCode(error, "index.damaged")) return void 0;
    throw error;
  }
}
async function openScope(lease, manifest) {
  const loader = new Loader(lease, lease.runtime.merging.cache, { attempts: BULK_ATTEMPTS });
  const segments = manifest.segments.map((info) => Segment.stored(loader, lease.generation.definition, info));
  await loader.load();
  return { loader, segments, live: liveDocuments(segments) };
}
async function documentDifferences(lease, id, content) {
  const expected = valuesOf(content.copy);
  const kinds = /* @__PURE__ */ new Set();
  for (const scope of scopesOf(lease.generation.definition, content)) {
    const found = await lookUp(lease, scope, id);
    if (found?.length === 0) kinds.add("missing");
    for (const { values } of found ?? []) if (values !== expected) kinds.add(values === CORRUPT ? "corrupt" : "stale");
  }
  return [...kinds];
}
async function lookUp(lease, scope, id) {
  const { runtime, generation } = lease;
  const key = rowKey(pendingPartition(generation, scope), id);
  const row = await retry(runtime, () => getOne(runtime, generation.definition.indexTable, key));
  if (row) return [heldInRow(generation, scope, row) ?? []].flat();
  let lost;
  for (; ; ) {
    try {
      const manifest = await retry(runtime, () => readManifest(lease, scope));
      if (manifest.segments.some((segment2) => segment2.id === lost)) return void 0;
      const copies = await liveCopies(await openScope(lease, manifest), id);
      return manifest.refill && copies.length === 0 ? void 0 : copies.map((each) => heldAs(generation, scope, each));
    } catch (error) {
      if (!hasCode(error, "index.damaged")) throw error;
      if (!(error instanceof DamagedSegment)) return void 0;
      lost = error.segment;
    }
  }
}
async function liveCopies({ loader, segments, live }, id) {
  const found = segments.map((segment2) => segment2.find(id));
  await loader.load();
  const documents = segments.flatMap((segment2, place) => {
    const doc = found[place]?.();
    return doc !== void 0 && live[place]?.[doc] ? [segment2.document(doc)] : [];
  });
  await loader.load();
  return documents.map((document) => document());
}

// ../../work/typing/src/core/maintain/verify/ledger.ts
import { createHash as createHash3 } from "node:crypto";
var BUCKETS = 2 ** 18;
var BUCKET_BYTES = 3;
var SUM_BYTES = 5;
var MODULUS = 256 ** SUM_BYTES;
function rowFingerprint(row) {
  return fingerprint(row[REVISION] ? { ...row, [REVISION]: { NULL: true } } : row);
}
function amountOf(row, as) {
  const hash2 = createHash3("sha256").update(rowFingerprint(row)).digest().readUIntBE(0, SUM_BYTES);
  return as === "expected" ? hash2 : MODULUS - hash2;
}
function added(sum2, amount) {
  return (sum2 + amount) % MODULUS;
}
var Ledger = class {
  #sums = /* @__PURE__ */ new Map();
  constructor(saved = Buffer.alloc(0)) {
    for (let at = 0; at < saved.length; at += BUCKET_BYTES + SUM_BYTES) {
      this.#sums.set(saved.readUIntBE(at, BUCKET_BYTES), saved.readUIntBE(at + BUCKET_BYTES, SUM_BYTES));
    }
  }
  add(id, amount) {
    const bucket = bucketOf(id, BUCKETS);
    const sum2 = added(this.#sums.get(bucket) ?? 0, amount);
    if (sum2 === 0) this.#sums.delete(bucket);
    else this.#sums.set(bucket, sum2);
  }
  suspects(id) {
    return this.#sums.has(bucketOf(id, BUCKETS));
  }
  clear() {
    this.#sums.clear();
  }
  toBytes() {
    const bytes = Buffer.alloc(this.#sums.size * (BUCKET_BYTES + SUM_BYTES));
    let at = 0;
    for (const [bucket, sum2] of this.#sums) {
      at = bytes.writeUIntBE(sum2, bytes.writeUIntBE(bucket, at, BUCKET_BYTES), SUM_BYTES);
    }
    return bytes;
  }
};

// ../../work/typing/src/core/maintain/verify/item-check.ts
var MAX_DOUBT_BYTES = 5e5;
var DOUBT_OVERHEAD_BYTES = 60;
var LOOKS_AT_A_BUSY_ITEM = 3;
function expectedHead(layout, id, content) {
  return { ...headRow(layout, id, { content }, 0), [REVISION]: { NULL: true } };
}
function versionOf({ row, readAt }) {
  return { revision: row && fingerprint(row[REVISION] ? { [REVISION]: row[REVISION] } : {}), readAt };
}
function isUntouched({ revision, readAt }, later, now) {
  const provable = revision !== void 0 || now - readAt < 1e3 * TOMBSTONE_SECONDS;
  return provable && revision === versionOf(later).revision;
}
var ItemCheck = class {
  #lease;
  #progress;
  #context;
  constructor(lease, progress, context) {
    this.#lease = lease;
    this.#progress = progress;
    this.#context = context;
  }
  /** A suspect leaves the list only once it is dealt with, so a check that stops here resumes at the same one. */
  async checkSuspects() {
    const { suspects, doubts } = this.#progress;
    while (suspects.length > 0) {
      if (bytesOf(doubts) >= MAX_DOUBT_BYTES) await this.settle();
      for (const observation of await this.#observe(suspects.slice(0, ITEMS_PER_READ))) {
        if (!(suspects[0]?.ifAbsent && observation.content)) await this.#look(observation);
        suspects.shift();
      }
    }
  }
  /** Every change renews its head's revision, so a head that the stream has left untouched is really wrong. */
  async settle() {
    const { doubts } = this.#progress;
    while (doubts.size > 0) {
      const waiting = [...doubts.values()];
      await (this.#context.catchUp?.() ?? this.#waitForStream(waiting));
      await this.#lease.renew();
      for (const batch of chunks(waiting, ITEMS_PER_READ)) {
        const observations = await this.#observe(batch);
        for (const [place, doubt] of batch.entries()) await this.#lookAgain(doubt, observations[place]);
      }
    }
  }
  /** Time counts from the last doubt, so the wait can be spread over several runs. */
  async #waitForStream(doubts) {
    const { runtime } = this.#lease;
    const until = Math.max(...doubts.map(({ seenAt }) => seenAt)) + runtime.timing.streamLag;
    await sleepWithin(runtime, until - runtime.now(), this.#context.deadline);
  }
  async #look(observation) {
    if (this.#headDifference(observation)) this.#doubt(observation);
    else await this.#conclude(observation.key, await this.#entryDifferences(observation));
  }
  async #lookAgain({ version }, observation) {
    const { key, row } = observation;
    const difference2 = this.#headDifference(observation);
    const confirmed = difference2 && isUntouched(version, observation, this.#lease.runtime.now());
    if (difference2 && !confirmed && !row) return this.#doubt(observation);
    await this.#conclude(key, confirmed ? [difference2] : await this.#entryDifferences(observation));
    this.#progress.doubts.delete(fingerprint(key));
  }
  #doubt(observation) {
    const { key } = observation;
    const seenAt = this.#lease.runtime.now();
    this.#progress.doubts.set(fingerprint(key), { key, version: versionOf(observation), seenAt });
  }
  async #observe(items) {
    const keys = items.map(({ key }) => key);
    await this.#context.pause();
    return retry(this.#lease.runtime, () => observe(this.#lease, keys), {
      attempts: BULK_ATTEMPTS,
      deadline: this.#context.deadline
    });
  }
  #headDifference({ id, row, content }) {
    if (!row || isTombstone(row)) return content && { kind: "missing", what: "head" };
    if (!content) return { kind: "stray", what: "head" };
    const agrees2 = rowFingerprint(row) === rowFingerprint(expectedHead(this.#lease.generation, id, content));
    return agrees2 ? void 0 : { kind: "stale", what: "head" };
  }
  /**
   * Entries and documents change only together with their head, so what is read between two equal heads is how things stand.
   * Undefined if the item changes too fast to tell.
   */
  async #entryDifferences(first) {
    const { runtime } = this.#lease;
    checkDeadline(runtime.now(), this.#context.deadline);
    let reading = first;
    for (let look = 0; look < LOOKS_AT_A_BUSY_ITEM && reading && !isUnfinished(reading.head); look++) {
      const differences = await this.#compareWith(reading);
      if (differences.length === 0) return [];
      const version = versionOf(reading);
      [reading] = await retry(runtime, () => readHeads(this.#lease, [first.id]));
      if (reading && isUntouched(version, reading, runtime.now())) return differences;
    }
    return void 0;
  }
  async #compareWith({ id, head: { content } }) {
    const { runtime, generation } = this.#lease;
    const expected = entriesOf(generation, id, content);
    const request = { table: generation.definition.indexTable, keys: expected.map(keyOf), consistent: true };
    const rows = await retry(runtime, () => getAll(runtime, request));
    const found = new Map(rows.map((row) => [addressOf(row), row]));
    const differences = expected.flatMap((entry) => {
      const row = found.get(addressOf(entry));
      return row && fingerprint(row) === fingerprint(entry) ? [] : [{ kind: row ? "stale" : "missing", what: "entry" }];
    });
    if (!content || !hasSegments(generation)) return differences;
    const kinds = await documentDifferences(this.#lease, id, content);
    return [...differences, ...kinds.map((kind) => ({ kind, what: "document" }))];
  }
  /** An item that could not be judged is repaired unreported: the stream writes only the entries that a change alters. */
  async #conclude(key, differences) {
    if (differences?.length === 0) return;
    const { index: index2 } = this.#lease;
    const { report, repair, pacer, deadline } = this.#context;
    await this.#lease.confirm();
    for (const difference2 of differences ?? []) report({ index: index2, ...difference2, key });
    if (repair)
      throwIfFailed(
        index2,
        await sync(this.#lease, [key], {
          reason: "repair",
          deadline,
          pacer
        })
      );
  }
};
function bytesOf(doubts) {
  return [...doubts.keys()].reduce((sum2, key) => sum2 + key.length + DOUBT_OVERHEAD_BYTES, 0);
}

// ../../work/typing/src/core/maintain/verify/strays.ts
function isHeadRow(layout, row) {
  return addressOf(row) === addressOf(headKey(layout, ownerOf(row)));
}
function keyInHead(layout, id, { content, change }) {
  const { definition } = layout;
  const copy = (content ?? change?.to)?.copy;
  const key = copy && identify(definition, copyToItem(definition, copy));
  return key && itemId(definition, key) === id ? key : void 0;
}
async function checkStrays(lease, rows, options) {
  const { runtime, generation } = lease;
  const byOwner = /* @__PURE__ */ new Map();
  for (const row of rows) byOwner.set(ownerOf(row), [...byOwner.get(ownerOf(row)) ?? [], row]);
  for (const batch of chunks([...byOwner.keys()], ITEMS_PER_READ)) {
    for (const reading of await retry(runtime, () => readHeads(lease, batch))) {
      const accounted = accountedFor(generation, reading);
      const strays = (byOwner.get(reading.id) ?? []).filter((row) => !accounted.has(addressOf(row)));
      for (const row of strays) await checkStray(lease, row, options);
    }
  }
}
async function checkStray(lease, row, options) {
  const { report, repair, deadline } = options;
  checkDeadline(lease.runtime.now(), deadline);
  const { runtime, index: index2, generation } = lease;
  const table = generation.definition.indexTable;
  const id = ownerOf(row);
  const isHead = isHeadRow(generation, row);
  let reported = false;
  await retry(runtime, async () => {
    const [before] = await readHeads(lease, [id]);
    if (!before || accountedFor(generation, before).has(addressOf(row))) return;
    if (!await getOne(runtime, table, keyOf(row))) return;
    const [after] = await readHeads(lease, [id]);
    if (!after || !isUntouched(versionOf(before), after, runtime.now()))
      throw new SakuinError("sync.stale", "An item keeps changing.");
    await lease.confirm();
    const key = keyInHead(generation, id, after.head);
    const place = key ? { key } : { row: `${table} ${partitionOf(row)}` };
    if (!reported) report({ index: index2, kind: "stray", what: isHead ? "head" : "entry", ...place });
    reported = true;
    if (!repair) return;
    const unchanged = {
      kind: "check",
      key: headKey(generation, id),
      guard: { revision: after.row?.[REVISION] }
    };
    const transactions = isHead ? transactionsFor(lease, after, planSteps(lease, after, void 0)) : [[unchanged, { kind: "delete", key: keyOf(row) }]];
    for (const transaction of transactions) await commit(lease, before.readAt, transaction, options);
  });
}
function accountedFor(layout, { id, row, head }) {
  const entries = [head.content, head.change?.to].flatMap((content) => entriesOf(layout, id, content));
  const sound = row && (isTombstone(row) || keyInHead(layout, id, head));
  return new Set([...entries, ...sound ? [row] : []].map(addressOf));
}
async function checkOrphans(runtime, table, rows, options) {
  if (rows.length === 0) return;
  const known = (await readCatalogs(runtime)).flatMap(({ generations }) => generations.map(({ id }) => id));
  const keys = rows.filter((row) => !known.includes(generationOf(row))).map(keyOf);
  const orphans = await retry(runtime, () => getAll(runtime, { table, keys, consistent: true }));
  for (const row of orphans) options.report({ kind: "stray", what: "row", row: `${table} ${partitionOf(row)}` });
  if (options.repair) await removeAll(runtime, table, orphans.map(keyOf));
}

// ../../work/typing/src/core/maintain/verify/refill.ts
var SCOPES_PER_SCAN = 5e3;
var ITEMS_PER_SYNC = 32;
var Refill = class {
  #lease;
  #progress;
  #context;
  constructor(lease, progress, context) {
    this.#lease = lease;
    this.#progress = progress;
    this.#context = context;
  }
  async empty(scope) {
    const { runtime, generation } = this.#lease;
    const refill = newRevision(runtime).S;
    await this.#persist(async () => {
      const row = await getOne(runtime, generation.definition.indexTable, manifestKey(generation, scope));
      const records = (manifestOfRow(row)?.segments ?? []).map(
        (info) => ({ kind: "put", row: recordRow(generation, segmentRecord(runtime, "replaced", info)) })
      );
      const writes = [this.#put(scope, row?.[REVISION], { segments: [], refill }), ...records];
      for (const transaction of chunks(writes, MAX_TRANSACTION_WRITES))
        await commit(this.#lease, runtime.now(), transaction, this.#context);
    });
    this.note(scope, refill);
  }
  /** Leaves a marked scope to the next Scan, unless it is in hand. */
  note(scope, refill) {
    const { current, next, filled } = this.#progress;
    if (current.get(scope) === refill || filled.get(scope) === refill) return;
    if (next.size < SCOPES_PER_SCAN || next.has(scope)) next.set(scope, refill);
  }
  /** Before a Scan, or before going on with one. Says whether there is anything for it to do. */
  begin() {
    const progress = this.#progress;
    if (progress.current.size === 0) [progress.current, progress.next] = [progress.next, /* @__PURE__ */ new Map()];
    return progress.current.size > 0;
  }
  /**
   * Gives the documents that will be put back. An item that enters the scope after the mark has a pending row from its
   * writer, so the Scan may miss it.
   */
  visit(rows) {
    const { generation } = this.#lease;
    const { current, keys } = this.#progress;
    return rows.flatMap((row) => {
      const kind = scopeRowOf(generation, row);
      const refill = kind?.kind === "manifest" && manifestOfRow(row)?.refill;
      if (refill) this.note(kind.scope, refill);
      if (current.size === 0 || !isHeadRow(generation, row)) return [];
      const [id, head] = [ownerOf(row), readHead(generation, row)];
      const { content } = head;
      const scopes = scopesOf(generation.definition, content).filter((scope) => current.has(scope));
      const key = scopes.length > 0 && keyInHead(generation, id, head);
      if (!content || !key) return [];
      keys.push(key);
      return scopes.map((scope) => ({ scope, id, values: valuesOf(content.copy) }));
    });
  }
  /** Even an item that has a pending row is synced: a merge from before the mark may be about to delete that row. */
  async work() {
    const { keys } = this.#progress;
    const { pacer, deadline } = this.#context;
    while (keys.length > 0) {
      await this.#context.pause();
      const result = await sync(this.#lease, keys.slice(0, ITEMS_PER_SYNC), { reason: "repair", pacer, deadline });
      throwIfFailed(this.#lease.index, result);
      keys.splice(0, ITEMS_PER_SYNC);
    }
  }
  /** After the Scan. */
  end() {
    const { current, filled } = this.#progress;
    for (const [scope, refill] of current) filled.set(scope, refill);
    current.clear();
  }
  /** Lets the refilled scopes answer again. Their heads and pending rows must have been mended by now. */
  async reopen() {
    for (const [scope, refill] of this.#progress.filled) {
      await this.#context.pause();
      await this.#mergeAll(scope);
      await this.#persist(() => this.#unmark(scope, refill));
      this.#progress.filled.delete(scope);
    }
  }
  /** A request that read the pending rows during the refill may read the manifest after it, which must then lack nothing. */
  async #mergeAll(scope) {
    const { runtime, index: index2, generation } = this.#lease;
    const limits = { ...runtime.merging.limits, pendingRows: 1 };
    const eager = new Lease({ ...runtime, merging: { ...runtime.merging, limits } }, index2, generation, 0);
    const segments = await this.#persist(() => mergeIfFull(eager, scope, this.#context));
    if (largeMerge(segments, limits).length > 0) await requestMerge(this.#lease, scope);
  }
  async #unmark(scope, refill) {
    const { revision, segments, refill: mark } = await readManifest(this.#lease, scope);
    if (mark === void 0) return;
    if (mark !== refill) return this.note(scope, mark);
    await commit(this.#lease, this.#lease.runtime.now(), [this.#put(scope, revision, { segments })], this.#context);
  }
  #put(scope, revision, manifest) {
    const { runtime, generation } = this.#lease;
    const row = manifestRow(generation, scope, { ...manifest, revision: newRevision(runtime) });
    return { kind: "put", row, guard: { revision } };
  }
  /** Writers replace the manifest all the time. */
  #persist(work) {
    return retry(this.#lease.runtime, work, { attempts: BULK_ATTEMPTS, deadline: this.#context.deadline });
  }
};

// ../../work/typing/src/core/maintain/verify/stray-documents.ts
async function checkStrayDocuments(lease, documents, context) {
  for (const batch of chunks(documents, ITEMS_PER_READ)) {
    await context.pause();
    const ids = [...new Set(batch.map(({ id }) => id))];
    const heads = await retry(lease.runtime, () => readHeads(lease, ids));
    const strays = batch.filter(
      ({ id, scope }) => heads.some((head) => head.id === id && !accountsFor(lease.generation, head, scope))
    );
    for (const stray of strays) await checkStray2(lease, stray, context);
    if (context.repair) await mergeAfterSync(lease, new Set(strays.map(({ scope }) => scope)), context);
  }
}
async function checkStray2(lease, { id, scope }, context) {
  const { runtime, index: index2, generation } = lease;
  const partition = pendingPartition(generation, scope);
  let reported = false;
  await retry(runtime, async () => {
    const [before] = await readHeads(lease, [id]);
    if (!before || accountsFor(generation, before, scope)) return;
    const [held] = await lookUp(lease, scope, id) ?? [];
    if (!held) return;
    const [after] = await readHeads(lease, [id]);
    if (!after || !isUntouched(versionOf(before), after, runtime.now()))
      throw new SakuinError("sync.stale", "An item keeps changing.");
    await lease.confirm();
    const place = held.key ? { key: held.key } : { row: `${generation.definition.indexTable} ${partition}` };
    if (!reported) context.report({ index: index2, kind: "stray", what: "document", ...place });
    reported = true;
    if (!context.repair) return;
    const unchanged = {
      kind: "check",
      key: headKey(generation, id),
      guard: { revision: after.row?.[REVISION] }
    };
    const removal = { kind: "put", row: { ...rowKey(partition, id), [REVISION]: newRevision(runtime) } };
    await commit(lease, before.readAt, [unchanged, removal], context);
  });
}
function accountsFor({ definition }, { head }, scope) {
  return [...scopesOf(definition, head.content), ...head.unwritten ?? []].includes(scope);
}

// ../../work/typing/src/core/maintain/verify/stray-pages.ts
import { createHash as createHash4 } from "node:crypto";
var PAGES_PER_SCAN = 1e4;
var StrayPages = class {
  #lease;
  #progress;
  #ledger;
  #context;
  constructor(lease, progress, ledger, context) {
    this.#lease = lease;
    this.#progress = progress;
    this.#ledger = ledger;
    this.#context = context;
  }
  /** In the first Scan, the pages that manifests and records list are weighed against those that exist. */
  tally(rows) {
    const tally = (key, as) => {
      const amount = amountOf(key, as);
      this.#ledger.add(ledgerId(key), amount);
      this.#progress.balance = added(this.#progress.balance, amount);
    };
    for (const key of this.#pagesIn(rows)) tally(key, "found");
    for (const key of this.#listedIn(rows)) tally(key, "expected");
  }
  /** In each later Scan. */
  visit(rows) {
    const progress = this.#progress;
    if (progress.unlisted.size > 0) for (const key of this.#listedIn(rows)) progress.unlisted.delete(partitionOf(key));
    for (const key of this.#pagesIn(rows)) {
      const name2 = partitionOf(key);
      const { after, upTo = name2 } = progress;
      if (after !== void 0 && name2 > after && name2 <= upTo && this.#ledger.suspects(ledgerId(key)))
        progress.next.add(name2);
    }
    if (progress.next.size < 2 * PAGES_PER_SCAN) return;
    const first = [...progress.next].sort().slice(0, PAGES_PER_SCAN);
    progress.next = new Set(first);
    progress.upTo = first.at(-1);
  }
  /** Before each Scan that follows the second. Says whether there is anything for it to do. */
  async begin() {
    const progress = this.#progress;
    if (progress.unlisted.size === 0) {
      const unlisted = await this.#withoutRecord(progress.next);
      Object.assign(progress, { unlisted, next: /* @__PURE__ */ new Set(), after: progress.upTo, upTo: void 0 });
    }
    return progress.unlisted.size > 0 || progress.after !== void 0;
  }
  async end() {
    const { runtime, index: index2, generation } = this.#lease;
    const table = generation.definition.indexTable;
    const unlisted = await this.#withoutRecord(this.#progress.unlisted);
    this.#progress.unlisted = unlisted;
    for (const names of chunks([...unlisted], MAX_BATCH_GET)) {
      await this.#context.pause();
      const keys = names.map((S) => ({ ...pageKey(generation, "", 0), pk: { S } }));
      const strays = await retry(runtime, () => getAll(runtime, { table, keys, consistent: true }));
      await this.#lease.confirm();
      for (const row of strays)
        this.#context.report({ index: index2, kind: "stray", what: "page", row: `${table} ${partitionOf(row)}` });
      if (this.#context.repair) await removeAll(runtime, table, strays.map(keyOf));
      for (const name2 of names) unlisted.delete(name2);
    }
  }
  async #withoutRecord(names) {
    const { runtime, generation } = this.#lease;
    const left = new Set(names);
    for (const record2 of left.size > 0 ? await readMergeRecords(runtime, generation) : []) {
      if (record2.kind !== "request") for (const key of this.#keysOf(record2)) left.delete(partitionOf(key));
    }
    return left;
  }
  #pagesIn(rows) {
    return rows.filter((row) => scopeRowOf(this.#lease.generation, row)?.kind === "page").map(keyOf);
  }
  *#listedIn(rows) {
    for (const row of rows) {
      const kind = scopeRowOf(this.#lease.generation, row)?.kind;
      if (kind === "manifest") for (const segment2 of manifestOfRow(row)?.segments ?? []) yield* this.#keysOf(segment2);
      const record2 = kind === "record" ? recordOfRow(row) : void 0;
      if (record2 && record2.kind !== "request") yield* this.#keysOf(record2);
    }
  }
  *#keysOf({ id, pages }) {
    for (let page = 0; page < pages; page++) yield pageKey(this.#lease.generation, id, page);
  }
};
function ledgerId(key) {
  return fromBinary(createHash4("sha256").update(partitionOf(key)).digest().subarray(0, ID_BYTES));
}

// ../../work/typing/src/core/maintain/verify/slice.ts
var SLICE_BYTES = 256 * 1024;
async function readSlice(lease, scope, from) {
  const { generation } = lease;
  const { definition } = generation;
  const overriding = [];
  const pending = [];
  for await (const page of pendingPages(lease, scope, true)) {
    for (const row of page) {
      overriding.push(sortKeyOf(row));
      const held = heldInRow(generation, scope, row);
      const document = held?.key && documentInRow(generation, row);
      if (held) pending.push({ held, order: document ? orderKeyOf(definition, document, held.id) : "" });
    }
  }
  const open2 = await openScope(lease, await readManifest(lease, scope));
  const { loader, segments, live } = open2;
  const [to = TOP] = segments.map((segment2) => endOfSlice(segment2, from)).sort(compareBytes);
  const isInside = ({ order }) => order >= from && order < to;
  const overridden = segments.map((segment2) => overriding.map((id) => segment2.find(id)));
  const wanted = segments.flatMap((segment2, place) => {
    const first = segment2.documentsAround(from).first;
    const docs = Array.from({ length: segment2.documentsAround(to).end - first }, (_, n) => first + n);
    return docs.filter((doc) => live[place]?.[doc]).map((doc) => ({ place, doc, later: segment2.document(doc) }));
  });
  await loader.load();
  for (const [place, copies] of overridden.entries()) {
    for (const doc of copies.flatMap((find) => find() ?? [])) live[place][doc] = 0;
  }
  const stored = wanted.filter(({ place, doc }) => live[place]?.[doc]).map(({ place, doc, later }) => {
    const document = later();
    const held = heldAs(generation, scope, document);
    return { place, doc, held, order: orderKeyOf(definition, document, held.id) };
  }).filter(isInside);
  return {
    documents: [...pending.filter(isInside), ...stored].map(({ held }) => held),
    next: to === TOP ? void 0 : to,
    findDouble: (suspected) => findDouble(
      open2,
      stored.filter(({ held }) => suspected(held.id))
    )
  };
}
function endOfSlice(segment2, from) {
  if (segment2.size === 0) return TOP;
  let to = from;
  for (let bytes = 0; bytes < SLICE_BYTES && to !== TOP; ) {
    const next = segment2.documentBlock(segment2.documentsAround(to).first);
    bytes += next.block.rawBytes;
    to = next.to;
  }
  return to;
}
async function findDouble({ loader, segments, live }, stored) {
  const found = stored.map(({ held }) => segments.map((segment2) => segment2.find(held.id)));
  await loader.load();
  return stored.find(
    (own, n) => found[n]?.some((find, place) => place === own.place ? find() !== own.doc : live[place]?.[find() ?? -1])
  )?.held;
}

// ../../work/typing/src/core/maintain/verify/soundness.ts
var PAGES_PER_READ = MAX_BATCH_GET;
async function readSoundManifest({ runtime, generation }, scope) {
  const row = await getOne(runtime, generation.definition.indexTable, manifestKey(generation, scope));
  const manifest = manifestOfRow(row);
  if (!row || !manifest) return manifest;
  const { revision } = manifest;
  const written = revision && manifestRow(generation, scope, { ...manifest, revision });
  return written && fingerprint(written) === fingerprint(row) ? manifest : void 0;
}
async function findReplaced(lease, scope, { segments }) {
  const { runtime, generation } = lease;
  const keys = segments.map((segment2) => recordKey(generation, segment2));
  const rows = await getAll(runtime, { table: generation.definition.indexTable, keys, consistent: true });
  const recorded = new Set(rows.map(addressOf));
  const finding = { kind: "stale", what: "manifest", row: nameOf(lease, manifestKey(generation, scope)) };
  return segments.filter((segment2) => recorded.has(addressOf(recordKey(generation, segment2)))).map(({ id }) => ({ finding, segment: id }));
}
async function findBrokenPages(lease, { id, pages }, first) {
  const { runtime, generation } = lease;
  const length = Math.min(PAGES_PER_READ, pages - first);
  const keys = Array.from({ length }, (_, n) => pageKey(generation, id, first + n));
  const rows = await getAll(runtime, { table: generation.definition.indexTable, keys, consistent: true });
  const byPartition = new Map(rows.map((row) => [partitionOf(row), row]));
  return keys.flatMap((key, n) => {
    const row = byPartition.get(partitionOf(key));
    if (readPageRow(id, first + n, row) && !row?.[EXPIRES]) return [];
    return [{ finding: { kind: row ? "corrupt" : "missing", what: "page", row: nameOf(lease, key) }, segment: id }];
  });
}
function nameOf({ generation }, key) {
  return `${generation.definition.indexTable} ${partitionOf(key)}`;
}

// ../../work/typing/src/core/maintain/verify/walker.ts
var Walker = class {
  #lease;
  #ledger;
  #refill;
  #context;
  constructor(lease, ledger, refill, context) {
    this.#lease = lease;
    this.#ledger = ledger;
    this.#refill = refill;
    this.#context = context;
  }
  async finish(walk) {
    const { repair, deadline } = this.#context;
    const persist = (work) => retry(this.#lease.runtime, work, { attempts: BULK_ATTEMPTS, deadline });
    for (; ; ) {
      await this.#context.pause();
      const outcome = await persist(() => this.#step(walk));
      if (outcome === "done") return;
      if (outcome === "more") continue;
      const confirmed = await persist(() => this.#confirm(walk, outcome));
      if (confirmed.length === 0) continue;
      const news = confirmed.filter(({ finding }) => repair || walk.purpose === "tally" || finding.what === "document");
      for (const { finding } of news) this.#context.report({ index: this.#lease.index, ...finding });
      if (!repair) return;
      await this.#refill.empty(walk.scope);
      walk.unread = { segments: [], page: 0 };
    }
  }
  async #step(walk) {
    if (!walk.unread) return this.#begin(walk);
    const { segments, page } = walk.unread;
    const [segment2, ...rest] = segments;
    if (!segment2) return this.#slice(walk).catch((error) => this.#breakageOf(walk, error));
    const broken = await findBrokenPages(this.#lease, segment2, page);
    if (broken.length > 0) return broken;
    const next = page + PAGES_PER_READ;
    walk.unread = next < segment2.pages ? { segments, page: next } : { segments: rest, page: 0 };
    return "more";
  }
  async #begin(walk) {
    const { scope } = walk;
    const manifest = await readSoundManifest(this.#lease, scope);
    if (!manifest) return [this.#corruptManifest(scope)];
    const replaced = await findReplaced(this.#lease, scope, manifest);
    if (replaced.length > 0) return replaced;
    if (manifest.refill && walk.purpose === "tally") {
      const { finding } = this.#corruptManifest(scope);
      const reason = "a repair has not finished";
      this.#context.report({ index: this.#lease.index, ...finding, kind: "stale", reason });
    }
    if (manifest.refill && this.#context.repair) this.#refill.note(scope, manifest.refill);
    walk.unread = { segments: walk.purpose === "suspects" ? [] : manifest.segments, page: 0 };
    return "more";
  }
  async #slice(walk) {
    const { documents, next, findDouble: findDouble2 } = await readSlice(this.#lease, walk.scope, walk.from);
    if (walk.purpose === "tally") {
      for (const document of documents) this.#ledger.found(document);
    } else {
      const suspected = (id) => walk.purpose === "all" || this.#ledger.suspects(id);
      const double = await findDouble2(suspected);
      if (double) return [{ finding: { kind: "stray", what: "document", key: double.key, reason: "held twice" } }];
      const suspects = documents.filter(({ id }) => suspected(id));
      await checkStrayDocuments(this.#lease, suspects, this.#context);
    }
    if (next === void 0) return "done";
    walk.from = next;
    return "more";
  }
  #breakageOf({ scope }, error) {
    if (!hasCode(error, "index.damaged")) throw error;
    const { finding } = this.#corruptManifest(scope);
    if (!(error instanceof DamagedSegment)) return [{ finding }];
    return [{ finding: { ...finding, what: "page" }, segment: error.segment }];
  }
  /** A segment that a merge has replaced meanwhile is rightly recorded and deleted, as is a generation that has retired. */
  async #confirm(walk, breakages) {
    const manifest = await readSoundManifest(this.#lease, walk.scope);
    await this.#lease.confirm();
    if (!manifest) return [this.#corruptManifest(walk.scope)];
    const isListed = (segment2) => manifest.segments.some(({ id }) => id === segment2);
    const [reading, ...rest] = walk.unread?.segments ?? [];
    if (reading && !isListed(reading.id)) walk.unread = { segments: rest, page: 0 };
    const confirmed = breakages.filter(({ segment: segment2 }) => segment2 === void 0 || isListed(segment2));
    return confirmed.filter(({ finding }, place) => finding !== confirmed[place - 1]?.finding);
  }
  #corruptManifest(scope) {
    const row = nameOf(this.#lease, manifestKey(this.#lease.generation, scope));
    return { finding: { kind: "corrupt", what: "manifest", row } };
  }
};

// ../../work/typing/src/core/maintain/verify/search-audit.ts
var MAX_TALLIED_SCOPES = 2e4;
var SearchAudit = class {
  #lease;
  #progress;
  #ledger;
  #context;
  #pages;
  #refill;
  #walker;
  constructor(lease, progress, ledger, context) {
    this.#lease = lease;
    this.#progress = progress;
    this.#ledger = ledger;
    this.#context = context;
    this.#pages = new StrayPages(lease, progress.pages, ledger, context);
    this.#refill = new Refill(lease, progress.refills, context);
    const found = (document) => this.#tally(document, "found");
    this.#walker = new Walker(lease, { found, suspects: (id) => ledger.suspects(id) }, this.#refill, context);
  }
  /** For each item in the source. */
  expect(id, content) {
    const values = valuesOf(content.copy);
    for (const scope of scopesOf(this.#lease.generation.definition, content))
      this.#tally({ scope, id, values }, "expected");
  }
  async sort(rows) {
    const { runtime, generation } = this.#lease;
    const pending = rows.flatMap((row) => {
      const kind = scopeRowOf(generation, row);
      return kind?.kind === "pending" && heldInRow(generation, kind.scope, row) || [];
    });
    const keys = [...new Set(pending.map(({ scope }) => scope))].map((scope) => manifestKey(generation, scope));
    const request = { table: generation.definition.indexTable, keys, consistent: true };
    const limits = { attempts: BULK_ATTEMPTS, deadline: this.#context.deadline };
    const walked = new Set(this.#manifestsIn(await retry(runtime, () => getAll(runtime, request), limits)));
    return { rows, merged: this.#manifestsIn(rows), unmerged: pending.filter(({ scope }) => !walked.has(scope)) };
  }
  /** In the first Scan. */
  tally({ rows, merged, unmerged }) {
    const { tallied } = this.#progress;
    for (const document of unmerged) this.#tally(document, "found");
    for (const scope of merged) if (this.#context.repair && tallied.size < MAX_TALLIED_SCOPES) tallied.add(scope);
    this.#queue(merged, "tally");
    this.#pages.tally(rows);
  }
  /**
   * Refills the scopes that the first Scan emptied. What it puts back counts as found, or else each of their items would
   * be a suspect, and be checked one by one while the scope gives no answers.
   */
  async refill(scan) {
    if (!this.#refill.begin()) return;
    await scan((rows) => {
      for (const document of this.#refill.visit(rows)) this.#tally(document, "found");
    });
    this.#refill.end();
  }
  get hasSuspectPages() {
    return this.#progress.pages.balance !== 0;
  }
  /** In the second Scan. */
  checkPending(documents) {
    const suspects = documents.filter(({ id }) => this.#ledger.suspects(id));
    return checkStrayDocuments(this.#lease, suspects, this.#context);
  }
  /** In the second Scan. */
  findSuspects({ rows, merged }) {
    if (this.#progress.balance !== 0) this.#queue(merged, "suspects");
    this.#pages.visit(rows);
  }
  /** Does what the last page has left to do. */
  async work() {
    const { walks } = this.#progress;
    for (; walks[0]; walks.shift()) await this.#walker.finish(walks[0]);
    await this.#refill.work();
  }
  /** Says whether a further Scan is needed. A repair always takes one; see `followUp`. */
  async beginFollowUp() {
    const progress = this.#progress;
    if (progress.inFollowUp) return true;
    const needs = [await this.#pages.begin(), this.#refill.begin(), this.#context.repair && progress.followUps === 0];
    progress.inFollowUp = needs.includes(true);
    return progress.inFollowUp;
  }
  /**
   * A scope's first merge can move a stray from a pending row that a Scan has yet to reach into a manifest that it has
   * passed. A repair cannot risk that, so it ends by checking each scope whose manifest is new.
   */
  followUp(rows) {
    const { followUps, tallied } = this.#progress;
    this.#pages.visit(rows);
    if (!this.#context.repair) return;
    this.#refill.visit(rows);
    const untallied = this.#manifestsIn(rows).filter((scope) => !tallied.has(scope));
    if (followUps === 0) this.#queue(untallied, "all");
  }
  async endFollowUp() {
    this.#refill.end();
    await this.#refill.reopen();
    await this.#pages.end();
    this.#progress.followUps++;
    this.#progress.inFollowUp = false;
  }
  #queue(scopes, purpose) {
    this.#progress.walks.push(...scopes.map((scope) => ({ scope, purpose, from: "" })));
  }
  #manifestsIn(rows) {
    return rows.flatMap((row) => {
      const kind = scopeRowOf(this.#lease.generation, row);
      return kind?.kind === "manifest" ? [kind.scope] : [];
    });
  }
  #tally({ scope, id, values }, as) {
    const amount = amountOf({ scope: { S: scope }, values: { S: values } }, as);
    this.#ledger.add(id, amount);
    this.#progress.balance = added(this.#progress.balance, amount);
  }
};

// ../../work/typing/src/core/maintain/verify/audit.ts
var Audit = class {
  lease;
  progress;
  itemCheck;
  /** Of a search index. */
  search;
  #ledger;
  #context;
  #checkpoints;
  constructor(lease, progress, ledger, context) {
    this.lease = lease;
    this.progress = progress;
    this.itemCheck = new ItemCheck(lease, progress, context);
    if (hasSegments(lease.generation)) this.search = new SearchAudit(lease, progress, ledger, context);
    this.#ledger = ledger;
    this.#context = context;
    this.#checkpoints = new Set(checkpointKeys(lease.generation).map(addressOf));
  }
  tallySource(page, isLast) {
    const { index: index2, generation } = this.lease;
    const { definition } = generation;
    for (const row of this.#indexedRows(page, isLast)) {
      const { content, problems } = extract(generation, row);
      if (!content) continue;
      const id = itemId(definition, row);
      this.progress.items++;
      this.#tally(id, amountOf(expectedHead(generation, id, content), "expected"));
      for (const entry of entriesOf(generation, id, content)) this.#tally(id, amountOf(entry, "expected"));
      this.search?.expect(id, content);
      for (const problem of problems) {
        this.#context.report({ index: index2, kind: "unusable", what: "value", key: identify(definition, row), ...problem });
      }
    }
  }
  tallyIndex(page) {
    for (const row of this.#headsAndEntries(page)) this.#tally(ownerOf(row), amountOf(row, "found"));
  }
  get balanced() {
    return this.progress.balance === 0;
  }
  findSourceSuspects(page, isLast) {
    const { definition } = this.lease.generation;
    for (const row of this.#indexedRows(page, isLast)) {
      const key = this.#ledger.suspects(itemId(definition, row)) && identify(definition, row);
      if (key) this.progress.suspects.push({ key, ifAbsent: false });
    }
  }
  checkStrays(page) {
    return checkStrays(this.lease, this.#suspectRows(page), this.#context);
  }
  findIndexSuspects(page) {
    const { generation } = this.lease;
    for (const row of this.#suspectRows(page)) {
      const key = isHeadRow(generation, row) && keyInHead(generation, ownerOf(row), readHead(generation, row));
      if (key) this.progress.suspects.push({ key, ifAbsent: !this.#context.repair });
    }
  }
  #tally(id, amount) {
    this.#ledger.add(id, amount);
    this.progress.balance = added(this.progress.balance, amount);
  }
  #suspectRows(page) {
    return this.#headsAndEntries(page).filter((row) => this.#ledger.suspects(ownerOf(row)));
  }
  #headsAndEntries(rows) {
    const { generation } = this.lease;
    return rows.filter(
      (row) => generationOf(row) === generation.id && !scopeRowOf(generation, row) && !this.#checkpoints.has(addressOf(row)) && !(isTombstone(row) && isHeadRow(generation, row))
    );
  }
  /** The row behind each indexed item. A Scan gives a partition's rows together and in order, so the latest is the last. */
  #indexedRows(page, isLast) {
    const { definition } = this.lease.generation;
    const { held } = this.progress;
    const rows = [...held ? [held] : [], ...page.filter((row) => meetsWhere(definition.where, row))];
    const latest = [...new Map(rows.map((row) => [itemId(definition, row), row])).values()];
    this.progress.held = definition.latestPerPartition && !isLast ? latest.pop() : void 0;
    return latest;
  }
};

// ../../work/typing/src/core/maintain/verify/comparison.ts
var ITEMS_PER_SEGMENT = 500;
var MOST_SEGMENTS = 1e4;
var LARGEST_PAGE = 1e3;
var Comparison = class {
  #runtime;
  #progress;
  #options;
  #context;
  #ledger;
  #audits;
  #knownGenerations;
  constructor(runtime, leases, knownGenerations, progress, options) {
    this.#runtime = runtime;
    this.#progress = progress;
    this.#options = options;
    this.#knownGenerations = knownGenerations;
    this.#ledger = new Ledger(progress.ledger);
    this.#context = {
      ...options,
      pause: () => this.#pause(),
      report(finding) {
        progress[finding.kind === "unusable" ? "unusable" : "differences"]++;
        options.report(finding);
      }
    };
    this.#audits = leases.map(
      (lease) => new Audit(lease, progress.audits.get(lease.generation.id), this.#ledger, this.#context)
    );
  }
  async run() {
    const progress = this.#progress;
    const tables = new Set(this.#audits.map(({ lease }) => lease.generation.definition.indexTable));
    try {
      for (const stage of [...tables].flatMap((table) => this.#stagesOf(table)).slice(progress.stage)) {
        await stage();
        progress.stage++;
        progress.position = { segment: 0 };
      }
    } catch (error) {
      await this.#save(false).catch(() => {
      });
      throw error;
    }
  }
  /** Indexes that share a table share its Scans. Heads are repaired first, because entries are checked against them. */
  #stagesOf(table) {
    const audits = this.#audits.filter(({ lease }) => lease.generation.definition.indexTable === table);
    return [
      ...audits.map((audit) => () => this.#tallySource(audit)),
      () => this.#tallyIndex(table, audits),
      ...audits.map((audit) => async () => audit.search?.refill((visit2) => this.#scanIndex(table, [audit], visit2))),
      ...audits.map((audit) => () => this.#checkSource(audit)),
      () => this.#checkIndex(table, audits),
      ...audits.map((audit) => () => this.#followUp(table, audit)),
      async () => this.#ledger.clear()
    ];
  }
  #tallySource(audit) {
    const attributes = attributesRead(audit.lease.generation.definition);
    return this.#scanSource(audit, attributes, (page, isLast) => audit.tallySource(page, isLast));
  }
  #tallyIndex(table, audits) {
    return this.#scanIndex(table, audits, async (page) => {
      const unknown2 = page.filter((row) => !this.#knownGenerations.includes(generationOf(row)));
      await checkOrphans(this.#runtime, table, unknown2, this.#context);
      const sorted2 = await Promise.all(audits.map(async ({ search }) => search?.sort(page)));
      for (const [place, audit] of audits.entries()) {
        audit.tallyIndex(page);
        const rows = sorted2[place];
        if (rows) audit.search?.tally(rows);
      }
    });
  }
  async #checkSource(audit) {
    if (audit.balanced) return;
    const attributes = attributesSelecting(audit.lease.generation.definition);
    await this.#scanSource(audit, attributes, (page, isLast) => audit.findSourceSuspects(page, isLast));
    await audit.itemCheck.settle();
  }
  async #checkIndex(table, audits) {
    const unbalanced = audits.filter((audit) => !audit.balanced || audit.search?.hasSuspectPages);
    if (unbalanced.length === 0) return;
    await this.#scanIndex(table, audits, async (page) => {
      for (const audit of unbalanced) await audit.checkStrays(page);
      const sorted2 = await Promise.all(unbalanced.map(async ({ search }) => search?.sort(page)));
      for (const [place, { search }] of unbalanced.entries()) await search?.checkPending(sorted2[place]?.unmerged ?? []);
      for (const [place, audit] of unbalanced.entries()) {
        audit.findIndexSuspects(page);
        const rows = sorted2[place];
        if (rows) audit.search?.findSuspects(rows);
      }
    });
    for (const { itemCheck, lease } of unbalanced) {
      await itemCheck.settle();
      await lease.confirm();
    }
  }
  /** Further Scans of a search index, for as long as each leaves work for another. */
  async #followUp(table, audit) {
    const { search } = audit;
    while (search && await search.beginFollowUp()) {
      await this.#scanIndex(table, [audit], (page) => search.followUp(page));
      await search.endFollowUp();
      this.#progress.position = { segment: 0 };
    }
  }
  #scanSource({ lease }, attributes, visit2) {
    return this.#scan({ table: lease.generation.definition.sourceTable, attributes }, 1, visit2);
  }
  #scanIndex(table, audits, visit2) {
    const items = audits.reduce((sum2, { progress }) => sum2 + progress.items, 0);
    return this.#scan({ table }, Math.min(MOST_SEGMENTS, 1 + Math.floor(items / ITEMS_PER_SEGMENT)), visit2);
  }
  /** The suspects of each page are checked before the next is read. */
  async #scan(request, segments, visit2) {
    const runtime = this.#runtime;
    const progress = this.#progress;
    for (; ; ) {
      for (const { itemCheck, search } of this.#audits) {
        await itemCheck.checkSuspects();
        await search?.work();
      }
      const { segment: segment2, after } = progress.position;
      if (segment2 >= segments) return;
      await this.#pause();
      const limit = Math.min(LARGEST_PAGE, Math.ceil(this.#options.pacer.rate(request.table, "read")));
      const page = await retry(
        runtime,
        () => runtime.store.scan({ ...request, consistent: true, segment: segment2, segments, limit, after }),
        { attempts: BULK_ATTEMPTS, deadline: this.#options.deadline }
      );
      await visit2(page.items, !page.next && segment2 === segments - 1);
      progress.position = page.next ? { segment: segment2, after: page.next } : { segment: segment2 + 1 };
      this.#options.onPage?.();
    }
  }
  async #pause() {
    const { pacer, checkpoint } = this.#options;
    for (const { lease } of this.#audits) await pacer.share(lease.generation.definition.sourceTable);
    await pacer.wait(this.#options);
    if (checkpoint?.due) await this.#save(true);
  }
  async #save(keepClaim) {
    await this.#options.checkpoint?.save({ ...this.#progress, ledger: this.#ledger.toBytes() }, { keepClaim });
  }
};

// ../../work/typing/src/core/maintain/verify/progress.ts
var PROGRESS_VERSION = 2;
function progressFor(generations, saved, now) {
  const earlier = saved;
  if (earlier?.version === PROGRESS_VERSION && [...earlier.audits.keys()].join() === generations.join()) return earlier;
  return {
    version: PROGRESS_VERSION,
    startedAt: now,
    audits: new Map(generations.map((id) => [id, newAudit()])),
    differences: 0,
    unusable: 0,
    stage: 0,
    position: { segment: 0 }
  };
}
function newAudit() {
  return {
    items: 0,
    balance: 0,
    suspects: [],
    doubts: /* @__PURE__ */ new Map(),
    walks: [],
    tallied: /* @__PURE__ */ new Set(),
    followUps: 0,
    inFollowUp: false,
    pages: { balance: 0, unlisted: /* @__PURE__ */ new Set(), next: /* @__PURE__ */ new Set(), after: "" },
    refills: { current: /* @__PURE__ */ new Map(), next: /* @__PURE__ */ new Map(), filled: /* @__PURE__ */ new Map(), keys: [] }
  };
}

// ../../work/typing/src/core/maintain/verify/verify.ts
async function compare(unpaced, choose, options) {
  const runtime = options.pacer.paced(unpaced);
  const saved = await options.checkpoint?.claim();
  const seenAt = runtime.now();
  const catalogs = await readCatalogs(runtime);
  const leases = [];
  for (const catalog of catalogs) {
    for (const generation of await choose(catalog)) leases.push(new Lease(runtime, catalog.index, generation, seenAt));
  }
  const progress = progressFor(
    leases.map(({ generation }) => generation.id),
    saved,
    runtime.now()
  );
  const known = catalogs.flatMap(({ generations }) => generations.map(({ id }) => id));
  await new Comparison(runtime, leases, known, progress, options).run();
  return { leases, progress };
}

// ../../work/typing/src/core/maintain/repair/repair.ts
async function repairGaps(runtime, options) {
  while (await needsRepair(runtime, await readCatalogs(runtime))) {
    const checkpoint = new Checkpoint(runtime, "repair");
    const repair = { ...options, repair: true, report: logDifferences(runtime.log), checkpoint };
    try {
      const { leases, progress } = await compare(runtime, (catalog) => repairable(runtime, catalog), repair);
      const reach = reachOfRepair(runtime, progress.startedAt);
      for (const { index: index2, generation } of leases) {
        await updateCatalog(runtime, index2, (catalog) => closeGap(catalog, generation.id, reach));
      }
      await checkpoint.discard();
      runtime.log.info("Repaired", { indexes: leases.map(({ index: index2 }) => index2), differences: progress.differences });
    } catch (error) {
      if (hasCode(error, "work.taken")) return;
      if (!hasCode(error, "generation.retired")) throw error;
    }
  }
}
async function needsRepair(runtime, catalogs) {
  for (const catalog of catalogs) if ((await repairable(runtime, catalog)).length > 0) return true;
  return false;
}
async function repairable(runtime, catalog) {
  const reach = reachOfRepair(runtime, runtime.now());
  const due = [];
  for (const generation of liveOf(catalog)) {
    if (!generation.gap || generation.gap.first > reach || !isKnownFormat(generation)) continue;
    const built = generation.state === "ready" || (await readCheckpoints(runtime, generation)).every(({ done }) => done);
    if (built) due.push(generation);
  }
  return due;
}

// ../../work/typing/src/core/maintain/build/segment.ts
var PAGE_SECONDS = 0.25;
var TYPICAL_UNITS_PER_ROW = { read: 1, write: 50 };
var CHECKPOINT_UNITS = 2;
async function backfillSegment(lease, segment2, options) {
  const { runtime, generation } = lease;
  const { sourceTable, indexTable } = generation.definition;
  const { pacer, deadline } = options;
  const worker = runtime.randomBytes(9).toString("base64url");
  const claim = () => ({
    worker,
    claimedUntil: runtime.now() + pacer.delay + runtime.timing.claim
  });
  let checkpoint = await updateCheckpoint(
    lease,
    segment2,
    (current) => current.done || current.claimedUntil > runtime.now() ? current : { ...current, ...claim() }
  );
  let unitsPerRow = TYPICAL_UNITS_PER_ROW;
  try {
    while (!checkpoint.done && checkpoint.worker === worker) {
      await pacer.share(sourceTable);
      await pacer.wait(options);
      const { after, pages, rows } = checkpoint;
      const rowsPerSecond = Math.min(
        pacer.rate(sourceTable, "read") / unitsPerRow.read,
        pacer.rate(indexTable, "write") / unitsPerRow.write
      );
      const request = {
        table: sourceTable,
        attributes: attributesSelecting(generation.definition),
        consistent: true,
        segment: segment2,
        segments: generation.segments,
        limit: Math.max(1, Math.min(MAX_BATCH_GET, Math.floor(rowsPerSecond * PAGE_SECONDS))),
        after
      };
      const page = await retry(runtime, () => runtime.store.scan(request), { attempts: BULK_ATTEMPTS, deadline });
      const keys = keysToIndex(generation.definition, page.items);
      const result = await sync(lease, keys, { reason: "backfill", pacer, deadline });
      throwIfFailed(lease.index, result);
      const scanned = Math.max(1, page.items.length);
      unitsPerRow = {
        read: (unitsPerRow.read + (pageUnits(request, page) + keys.length) / scanned) / 2,
        write: (unitsPerRow.write + result.writeUnits / scanned) / 2
      };
      const moved = { after: page.next, done: !page.next, pages: pages + 1, rows: rows + page.items.length };
      checkpoint = await updateCheckpoint(
        lease,
        segment2,
        (current) => current.pages === pages ? { ...moved, ...claim() } : current
      );
      pacer.spend(indexTable, CHECKPOINT_UNITS);
      options.onPage?.({ segment: segment2, checkpoint, problems: result.problems });
    }
  } catch (error) {
    await updateCheckpoint(
      lease,
      segment2,
      (current) => current.worker === worker ? { ...current, claimedUntil: 0 } : current
    ).catch(() => void 0);
    throw error;
  }
  return checkpoint.done ? "done" : "taken";
}
function keysToIndex(definition, rows) {
  const keys = rows.filter((row) => meetsWhere(definition.where, row)).map((row) => identify(definition, row)).filter((key) => key !== void 0);
  return [...new Map(keys.map((key) => [itemId(definition, key), key])).values()];
}

// ../../work/typing/src/core/maintain/build/backfill.ts
var CONCURRENT_SEGMENTS = 4;
var LOOKS_PER_CLAIM = 10;
async function leaseTarget(runtime, index2) {
  const seenAt = runtime.now();
  const target = targetOf(await readCatalog(runtime, index2));
  if (target) return new Lease(runtime, index2, target, seenAt);
  throw new SakuinError("index.undeployed", `Index "${index2}" is not deployed. Deploy first, or start "sakuin local".`);
}
async function backfill(runtime, index2, options) {
  for (; ; ) {
    const lease = await leaseTarget(options.pacer.paced(runtime), index2);
    if (lease.generation.state === "ready") return;
    try {
      const outcomes = await pMap6(
        await unfinishedSegments(lease),
        (segment2) => backfillSegment(lease, segment2, options),
        {
          concurrency: CONCURRENT_SEGMENTS,
          stopOnError: false
        }
      );
      if (lease.generation.gap) await repairGaps(runtime, { ...options, onPage: void 0 });
      await runMerges(runtime, options, index2);
      const switched = !outcomes.includes("taken") && await finishBuild(lease);
      if (!switched) await runtime.sleep(runtime.timing.claim / LOOKS_PER_CLAIM);
    } catch (error) {
      const errors = error instanceof AggregateError ? error.errors : [error];
      if (!errors.some((each) => hasCode(each, "generation.retired"))) throw combine2(errors);
    }
    options.signal?.throwIfAborted();
    checkDeadline(runtime.now(), options.deadline);
  }
}
async function unfinishedSegments({ runtime, generation }) {
  return (await readCheckpoints(runtime, generation)).flatMap(({ done }, segment2) => done ? [] : [segment2]);
}
async function finishBuild(lease) {
  const { runtime, index: index2, generation } = lease;
  if ((await unfinishedSegments(lease)).length > 0) return false;
  await runtime.sleep(runtime.timing.settle);
  const catalog = await updateCatalog(runtime, index2, (current) => promote(current, generation.id, runtime.now()));
  return readyOf(catalog)?.id === generation.id;
}
function combine2(errors) {
  const failures = errors.filter((error) => hasCode(error, "sync.failed"));
  return failures.length > 1 ? new SakuinError("sync.failed", failures.map(({ message }) => message).join("\n")) : failures[0] ?? errors[0];
}

// ../../work/typing/src/core/maintain/build/targets.ts
var SECRET_BYTES = 16;
var ITEMS_PER_SEGMENT2 = 1e5;
var FEWEST_SEGMENTS = 8;
var MOST_SEGMENTS2 = 256;
async function setTargets(runtime, stack) {
  const drafts = await draftAll(runtime, stack);
  const catalogs = await readCatalogs(runtime);
  for (const [index2, fresh] of drafts) {
    const lost = await lostGenerations(
      runtime,
      stack,
      catalogs.find((catalog) => catalog.index === index2)
    );
    await updateCatalog(
      runtime,
      index2,
      (catalog) => setTarget(
        { ...catalog, declared: findIndex(stack.config, index2) },
        withNewId(runtime, fresh),
        ({ id }) => !lost.includes(id),
        runtime.now()
      )
    );
  }
  for (const { index: index2 } of catalogs.filter((catalog) => !drafts.has(catalog.index))) {
    await updateCatalog(runtime, index2, (catalog) => withdraw(catalog, runtime.now()));
  }
}
function checkSource(table, declared, actual) {
  checkKey(table, declared, actual);
  if (actual.streamArn) return actual.streamArn;
  throw new SakuinError(
    "source.invalid",
    `Table ${table} has no stream. Turn it on: aws dynamodb update-table --table-name ${table} --stream-specification StreamEnabled=true,StreamViewType=NEW_AND_OLD_IMAGES`
  );
}
function checkKey(table, declared, actual) {
  const describe = (key) => key.map(({ name: name2, type }) => `${name2} (${type})`).join(" + ");
  if (describe(declared) !== describe(actual.key)) {
    throw new SakuinError(
      "source.invalid",
      `Table ${table} has the key ${describe(actual.key)}, but sakuin.yml declares ${describe(declared)}. Correct partitionKey and sortKey there. A table's key cannot change: for another key, use a new table.`
    );
  }
}
function withNewId(runtime, fresh) {
  return { id: runtime.randomBytes(GENERATION_BYTES).toString("base64url"), ...fresh };
}
async function draftAll(runtime, stack) {
  const drafts = /* @__PURE__ */ new Map();
  for (const index2 of stack.config.indexes) drafts.set(index2.name, await draft(runtime, defineIndex(stack, index2)));
  return drafts;
}
async function draft(runtime, definition) {
  const source2 = await retry(runtime, () => runtime.store.describe(definition.sourceTable));
  return {
    format: formatFor(definition),
    secret: runtime.randomBytes(SECRET_BYTES).toString("base64url"),
    state: "building",
    definition,
    streamArn: checkSource(definition.sourceTable, definition.key, source2),
    segments: Math.min(MOST_SEGMENTS2, Math.max(FEWEST_SEGMENTS, Math.ceil(source2.items / ITEMS_PER_SEGMENT2))),
    createdAt: runtime.now()
  };
}
async function lostGenerations(runtime, stack, catalog) {
  const lost = [];
  for (const generation of catalog ? liveOf(catalog) : []) {
    const kept = keepsIndexTable(stack, generation.definition.indexTable);
    if (!kept || !await hasRows(runtime, generation)) lost.push(generation.id);
  }
  return lost;
}
async function hasRows(runtime, generation) {
  try {
    return (await readCheckpoints(runtime, generation)).some(({ done }) => done || generation.state === "building");
  } catch (error) {
    if (hasCode(error, "store.no-table")) return false;
    throw error;
  }
}

// ../../work/typing/src/core/store/rate.ts
var FASTEST_AFTER_THROTTLE = 1e3;
var SLOWEST = 25;
var DOUBLES_EVERY = 1e4;
var Rate = class {
  ceiling;
  #system;
  #throttle;
  /** When all that has been spent is paid for. */
  #paidAt = 0;
  constructor(system, ceiling) {
    this.#system = system;
    this.ceiling = ceiling;
  }
  get current() {
    if (!this.#throttle) return this.ceiling;
    const { at, rate } = this.#throttle;
    return Math.min(this.ceiling, rate * 2 ** ((this.#system.now() - at) / DOUBLES_EVERY));
  }
  /** Milliseconds until the next request may start. */
  get delay() {
    return Math.max(0, Math.floor(this.#paidAt - this.#system.now()));
  }
  spend(sentAt, units) {
    this.#paidAt = Math.max(this.#paidAt, sentAt) + 1e3 * units / this.current;
  }
  /** A request that was already on its way at the last throttle says nothing about the rate since. */
  throttled(sentAt) {
    if (this.#throttle && sentAt <= this.#throttle.at) return;
    const rate = Math.max(Math.min(SLOWEST, this.ceiling / 8), Math.min(FASTEST_AFTER_THROTTLE, this.current / 2));
    this.#throttle = { at: this.#system.now(), rate };
  }
};

// ../../work/typing/src/core/store/pacer.ts
var DEFAULT_RATES = { read: 500, write: 2e3 };
var UNLIMITED = { read: Number.POSITIVE_INFINITY, write: Number.POSITIVE_INFINITY };
var SHARE_OF_CAPACITY = 0.25;
var DESCRIBE_EVERY = 6e4;
var FULL_GET_UNITS = 128;
var Pacer = class {
  #runtime;
  #limits;
  #rates = /* @__PURE__ */ new Map();
  #describedAt = /* @__PURE__ */ new Map();
  #inTurn = serial();
  constructor(runtime, limits = {}) {
    this.#runtime = runtime;
    this.#limits = limits;
  }
  /** Keeps to a share of the capacity of a table that the application uses too. It is cheap enough for every page. */
  async share(table) {
    const runtime = this.#runtime;
    if (this.#limits.read !== void 0 && this.#limits.write !== void 0) return;
    if (runtime.now() - (this.#describedAt.get(table) ?? 0) < DESCRIBE_EVERY) return;
    const { capacity } = await retry(runtime, () => runtime.store.describe(table));
    for (const kind of ["read", "write"]) this.#rateOf(table, kind).ceiling = this.#ceiling(kind, capacity);
    this.#describedAt.set(table, runtime.now());
  }
  /** Units a second, at present. */
  rate(table, kind) {
    return this.#rateOf(table, kind).current;
  }
  /** Milliseconds until all that has been spent is paid for. */
  get delay() {
    return Math.max(0, ...[...this.#rates.values()].flatMap(({ read, write }) => [read.delay, write.delay]));
  }
  /** Call before each page of work. What a read costs is known only afterwards, so it is waited for here. */
  async wait({ deadline, signal } = {}) {
    await sleepWithin(this.#runtime, this.delay, deadline);
    signal?.throwIfAborted();
  }
  /** Counts a small write that must not wait. */
  spend(table, units) {
    this.#rateOf(table, "write").spend(this.#runtime.now(), units);
  }
  /** Sends a write in its turn. It is counted even if it fails, since DynamoDB bills a cancelled transaction too. */
  async write(table, units, send, deadline) {
    const rate = this.#rateOf(table, "write");
    await this.#inTurn(async () => {
      await sleepWithin(this.#runtime, rate.delay, deadline);
      rate.spend(this.#runtime.now(), units);
    });
    return this.#watched(rate, send);
  }
  /**
   * The same runtime, with its reads counted and its batch writes sent in turn. Transactions are left to the caller's
   * `write`, because a lease must be confirmed after the wait and not before.
   */
  paced(runtime) {
    const { store } = runtime;
    const page = (request, send) => {
      const rate = this.#rateOf(request.table, "read");
      return this.#watched(rate, async (sentAt) => {
        const result = await send(request);
        rate.spend(sentAt, pageUnits(request, result));
        return result;
      });
    };
    const batch = (table, units, send) => this.write(table, units, async () => {
      const sentAt = runtime.now();
      const result = await send();
      if (result.unprocessed.length > 0) this.#rateOf(table, "write").throttled(sentAt);
      return result;
    });
    const paced = {
      get: (request) => {
        const rate = this.#rateOf(request.table, "read");
        return this.#watched(rate, async (sentAt) => {
          const result = await store.get(request);
          const units = getUnits(request, result);
          if (result.unprocessed.length > 0 && units < FULL_GET_UNITS) rate.throttled(sentAt);
          rate.spend(sentAt, units);
          return result;
        });
      },
      query: (request) => page(request, (same2) => store.query(same2)),
      scan: (request) => page(request, (same2) => store.scan(same2)),
      put: (table, items) => batch(table, putUnits(items), () => store.put(table, items)),
      remove: (table, keys) => batch(table, keys.length, () => store.remove(table, keys)),
      transact: (table, writes) => store.transact(table, writes),
      describe: (table) => store.describe(table)
    };
    return { ...runtime, store: paced };
  }
  async #watched(rate, send) {
    const sentAt = this.#runtime.now();
    try {
      return await send(sentAt);
    } catch (error) {
      if (hasCode(error, "store.throttled")) rate.throttled(sentAt);
      throw error;
    }
  }
  #rateOf(table, kind) {
    const rates = this.#rates.get(table) ?? {
      read: new Rate(this.#runtime, this.#ceiling("read")),
      write: new Rate(this.#runtime, this.#ceiling("write"))
    };
    this.#rates.set(table, rates);
    return rates[kind];
  }
  #ceiling(kind, capacity) {
    const share = SHARE_OF_CAPACITY * (capacity?.[kind] ?? Number.POSITIVE_INFINITY);
    return this.#limits[kind] ?? Math.min(DEFAULT_RATES[kind], share) / (this.#limits.processes ?? 1);
  }
};

// ../../work/typing/src/cli/estimate/memory-tables.ts
import { setImmediate } from "node:timers/promises";
var ROW_OVERHEAD_BYTES = 100;
var PAGE_BYTES2 = 2 ** 20;
var MemoryTables = class {
  bill = { readUnits: 0, writeUnits: 0, rounds: 0 };
  #keys;
  /** By table and partition key, the rows in order. */
  #tables = /* @__PURE__ */ new Map();
  #round;
  /** A table that is not among `keys` has the key of an index table. */
  constructor(keys) {
    this.#keys = keys;
  }
  /** Its Scan finds nothing, so a backfill only makes an index ready, and `sync` fills it. */
  store = {
    get: (request) => this.#inRound(() => this.#get(request)),
    query: (request) => this.#inRound(() => this.#query(request)),
    scan: async () => ({ items: [] }),
    transact: async (table, writes) => this.#transact(table, writes),
    put: async (table, items) => this.#batch(items.map((item) => this.set(table, item, item))),
    remove: async (table, keys) => this.#batch(keys.map((key) => this.set(table, key, void 0))),
    describe: async (table) => ({ key: this.#keyOf(table), streamArn: table, items: 0, bytes: 0 })
  };
  /** Puts or deletes a row without billing it. Gives the write units, which go by the larger of the old row and the new. */
  set(table, key, item) {
    const { partition, sortKey, rows, place, found } = this.#find(table, key);
    const added2 = item ? [{ sortKey, item, bytes: itemBytes(item) }] : [];
    if (rows.length === 0) this.#table(table).set(partition, added2);
    else rows.splice(place, found ? 1 : 0, ...added2);
    if (rows.length + added2.length === 0) this.#table(table).delete(partition);
    return writeUnits(found, ...added2);
  }
  *rows(table) {
    for (const rows of this.#table(table).values()) for (const { item } of rows) yield item;
  }
  storedBytes(table) {
    let total = 0;
    for (const rows of this.#table(table).values()) for (const { bytes } of rows) total += bytes + ROW_OVERHEAD_BYTES;
    return total;
  }
  /** What is billed while `work` runs. */
  async billed(work) {
    const before = { ...this.bill };
    await work();
    const since = (name2) => this.bill[name2] - before[name2];
    return { readUnits: since("readUnits"), writeUnits: since("writeUnits"), rounds: since("rounds") };
  }
  async #inRound(read) {
    this.#round ??= setImmediate().then(() => {
      this.#round = void 0;
      this.bill.rounds++;
    });
    await this.#round;
    return read();
  }
  #get({ table, keys, consistent }) {
    const rows = keys.map((key) => this.#find(table, key).found);
    this.bill.readUnits += sum(rows.map((row) => readUnits(row?.bytes ?? 0, consistent)));
    return { items: rows.flatMap((row) => row ? [row.item] : []), unprocessed: [] };
  }
  #query({ table, partition, between, descending, limit, after, consistent }) {
    const last = after && this.#find(table, after).sortKey;
    const [from, to] = [textOf2(between?.from), textOf2(between?.to)];
    const rows = (this.#table(table).get(textOf2(partition.value)) ?? []).filter(
      ({ sortKey }) => (!between || from <= sortKey && sortKey <= to) && (last === void 0 || (descending ? sortKey < last : sortKey > last))
    );
    const items = [];
    let bytes = 0;
    const isFull2 = () => items.length === limit || bytes >= PAGE_BYTES2;
    for (const row of descending ? rows.reverse() : rows) {
      if (isFull2()) break;
      items.push(row.item);
      bytes += row.bytes;
    }
    this.bill.readUnits += readUnits(bytes, consistent);
    return { items, next: isFull2() ? items.at(-1) : void 0 };
  }
  #transact(table, writes) {
    const rowOf2 = (write) => this.#find(table, write.kind === "put" ? write.row : write.key).found;
    if (writes.some((write) => write.guard && write.guard.revision?.S !== rowOf2(write)?.item[REVISION]?.S)) {
      this.bill.writeUnits += 2 * sum(writes.map((write) => writeUnits(rowOf2(write))));
      throw new SakuinError("store.condition", `Table ${table}: a condition failed`);
    }
    for (const write of writes) {
      if (write.kind === "put") this.bill.writeUnits += 2 * this.set(table, write.row, write.row);
      else if (write.kind === "delete") this.bill.writeUnits += 2 * this.set(table, write.key, void 0);
      else this.bill.writeUnits += 2 * writeUnits(rowOf2(write));
    }
  }
  #batch(units) {
    this.bill.writeUnits += sum(units);
    return { unprocessed: [] };
  }
  /** `place` is where the row is, or would be. */
  #find(table, key) {
    const [partition = "", sortKey = ""] = this.#keyOf(table).map(({ name: name2 }) => textOf2(key[name2]));
    const rows = this.#table(table).get(partition) ?? [];
    let [place, end] = [0, rows.length];
    while (place < end) {
      const middle = place + end >> 1;
      if (rows[middle].sortKey < sortKey) place = middle + 1;
      else end = middle;
    }
    return { partition, sortKey, rows, place, found: rows[place]?.sortKey === sortKey ? rows[place] : void 0 };
  }
  #keyOf(table) {
    return this.#keys.get(table) ?? ROW_KEY;
  }
  #table(name2) {
    const table = this.#tables.get(name2) ?? /* @__PURE__ */ new Map();
    this.#tables.set(name2, table);
    return table;
  }
};
function writeUnits(...versions) {
  return Math.ceil(Math.max(1, ...versions.map((row) => row?.bytes ?? 0)) / WRITE_UNIT_BYTES);
}
function textOf2(value) {
  return value?.S ?? value?.N ?? (value?.B ? fromBinary(value.B) : "");
}

// ../../work/typing/src/cli/estimate/memory-index.ts
var MemoryIndex = class {
  name;
  stack;
  definition;
  tables;
  runtime;
  #pace;
  #now = Date.now();
  constructor(stack, name2) {
    const index2 = findIndex(stack.config, name2);
    this.name = name2;
    this.stack = { ...stack, config: { ...stack.config, indexes: [index2] } };
    this.definition = defineIndex(stack, index2);
    this.tables = new MemoryTables(/* @__PURE__ */ new Map([[this.definition.sourceTable, this.definition.key]]));
    this.runtime = {
      ...createRuntime(stack, this.tables.store),
      timing: AWS_TIMING,
      now: () => this.#now,
      sleep: async (milliseconds) => this.pass(milliseconds)
    };
    this.#pace = { pacer: new Pacer(this.runtime, UNLIMITED) };
  }
  pass(milliseconds) {
    this.#now += milliseconds;
  }
  /** Makes the index ready, and empty. */
  async deploy() {
    await setTargets(this.runtime, this.stack);
    await backfill(this.runtime, this.name, this.#pace);
    return this;
  }
  lease() {
    return leaseTarget(this.runtime, this.name);
  }
  /** Puts rows in the source and indexes them, as one batch of the stream or one page of a backfill. */
  write(rows, reason = "change") {
    for (const row of rows) this.tables.set(this.definition.sourceTable, row, row);
    return this.#sync(rows, reason);
  }
  delete(rows) {
    for (const row of rows) this.tables.set(this.definition.sourceTable, row, void 0);
    return this.#sync(rows, "change");
  }
  /** Does the large merges that writers have asked for, and then deletes every segment that has been replaced. */
  async runJobs() {
    await runMerges(this.runtime, this.#pace);
    this.pass(this.runtime.timing.sweepAfter);
    await runMerges(this.runtime, this.#pace);
  }
  async #sync(rows, reason) {
    const keys = rows.map((row) => identify(this.definition, row)).filter((key) => key !== void 0);
    const distinct5 = [...new Map(keys.map((key) => [itemId(this.definition, key), key])).values()];
    throwIfFailed(this.name, await sync(await this.lease(), distinct5, { reason, ...this.#pace }));
  }
};

// ../../work/typing/src/core/query/limits.ts
var LIMITS = {
  queryStringCharacters: 32768,
  parameters: 200,
  valueCharacters: 2048,
  cursorCharacters: 8192,
  /** Words of all `contains` conditions together. */
  words: 16,
  /** Of `q`, with its phrases and exclusions. */
  searchWords: 32,
  searchCharacters: 512,
  pageItems: 1e3,
  /** How far numbered pages go. */
  numberedItems: 1e3,
  suggestions: 100,
  sortKeys: 3,
  bands: 50,
  /** Of a facet by day, week, month or number. */
  buckets: 1e4,
  /** Of `where`: how deep OR, AND and NOT may be nested, and its values in all. */
  whereLevels: 8,
  whereValues: 1e3,
  /** Values of the `visibleTo` field in one request. */
  readers: 1e3,
  snippetCharacters: 1e3
};
var DEFAULT_LIMIT = 20;
var DEFAULT_SUGGESTIONS = 8;
function refuse(message) {
  throw new SakuinError("query.invalid", message);
}

// ../../work/typing/src/core/query/parse/nodes.ts
function conditionOf(field2, name2, operand) {
  if (name2 === "exists" || name2 === "orMissing") {
    const value = booleanOf(`${field2}.${name2}`, keywordOf(operand) ?? toJson(operand));
    return value === void 0 ? [] : [{ kind: name2, field: field2, value }];
  }
  const operator = OPERATORS.find((each) => each === name2);
  if (operator) return [{ kind: "compare", field: field2, operator, operand }];
  const known = [...OPERATORS, "exists", "orMissing"].join(", ");
  return refuse(`Unknown condition ${quote(`${field2}.${name2}`)}. The conditions are ${known}.`);
}
function booleanOf(name2, text2) {
  if (text2 === void 0 || isBlank(text2)) return void 0;
  return text2 === "true" || text2 !== "false" && refuse(`${name2} must be true or false, not ${quote(text2)}.`);
}
function sortKeysOf(text2) {
  return text2.split(",").map((key) => ({ field: key.trim().replace(/^-/, ""), descending: key.trim().startsWith("-") }));
}
function facetKeyOf(text2) {
  const [field2 = "", ...rest] = text2.split(":");
  return { field: field2, bounds: rest.length > 0 ? rest.join(":").split(",") : [] };
}
function snippetKeyOf(text2) {
  const [field2 = "", ...rest] = text2.split(":");
  const length = rest.join(":");
  return { field: field2, length: rest.length === 0 ? void 0 : /^\d+$/.test(length) ? Number(length) : Number.NaN };
}
function textQueryOf(q, fields, match) {
  if (match !== void 0 && match !== "all") refuse(`match takes only all, not ${quote(match)}.`);
  return { q: q ?? "", in: fields, matchAll: match === "all" };
}

// ../../work/typing/src/core/query/parse/expression.ts
var CONDITION_NAMES = [...OPERATORS, "exists", "orMissing"];
var STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;
function parseWhere(json) {
  if (json.length > LIMITS.queryStringCharacters) refuse(`where is over ${LIMITS.queryStringCharacters} characters.`);
  try {
    JSON.parse(json);
  } catch {
    refuse(`where must be JSON, as in {"OR":[{"price":{"lt":150}},{"sale":{"eq":true}}]}, not ${quote(json)}.`);
  }
  const exact = json.replace(
    STRING_OR_NUMBER,
    (token, number3) => number3 === void 0 ? token : `"${canonicalNumber(number3) ?? number3}"`
  );
  return expressionOf(JSON.parse(exact), operandOfJson);
}
function operandOfJson(name2, value) {
  const scalar = (each) => typeof each === "string" || typeof each === "boolean" ? { S: `${each}` } : refuse(`${name2} must be a string, number or boolean.`);
  if (!isObject(value) || !name2.endsWith(".near")) return scalar(value);
  return { M: Object.fromEntries(Object.entries(value).map(([part, degrees]) => [part, scalar(degrees)])) };
}
function expressionOf(where, operandOf2) {
  let values = 0;
  const count = (more) => {
    values += more;
    if (values > LIMITS.whereValues) refuse(`where takes at most ${LIMITS.whereValues} values.`);
  };
  const read = (object, name2, level) => {
    if (level > LIMITS.whereLevels) refuse(`where takes at most ${LIMITS.whereLevels} levels of OR, AND and NOT.`);
    const members = membersOf2(object, name2).map(([key, value]) => {
      if (!isLogical(key, value)) {
        const conditions = conditionsOfField(key, value, operandOf2);
        count(Math.max(1, conditions.length));
        return { kind: "field", field: key, conditions };
      }
      if (key === "NOT") return { kind: "not", member: read(value, "NOT", level + 1) };
      if (!Array.isArray(value)) refuse(`${key} must be a list, as in ${key}: [{ price: { lt: 150 } }, \u2026].`);
      if (key === "OR" && value.length === 0) refuse("OR is an empty list, which nothing can match.");
      const list = Array.from(value, (each) => read(each, `Each member of ${key}`, level + 1));
      return { kind: key === "OR" ? "or" : "and", members: list };
    });
    if (members.length === 0) count(1);
    return { kind: "and", members };
  };
  return read(where, "where", 0);
}
function isLogical(name2, value) {
  if (!["OR", "AND", "NOT"].includes(name2)) return false;
  const isCondition = ([key, operand]) => CONDITION_NAMES.includes(key) && !(isObject(operand) && operand.constructor === Object);
  return !(isObject(value) && Object.entries(value).some(isCondition));
}
function conditionsOfField(field2, conditions, operandOf2) {
  return membersOf2(conditions, `where.${field2}`).flatMap(([condition, value]) => {
    const name2 = `${field2}.${condition}`;
    const operands = Array.isArray(value) ? value : [value];
    if (operands.length === 0 && condition === "eq") refuse(`${name2} is an empty list, which nothing can match.`);
    return operands.flatMap((operand) => conditionOf(field2, condition, operandOf2(name2, operand)));
  });
}
function membersOf2(object, name2) {
  if (object === void 0) return [];
  if (!isObject(object) || object instanceof Date)
    refuse(`${name2} must be an object, as in where: { price: { lt: 150 } }.`);
  return Object.entries(object).filter(([, value]) => value !== void 0 && value !== null);
}

// ../../work/typing/src/core/query/parse/parameters.ts
function valuesOf2(parameters, name2) {
  return parameters.filter(([other]) => other === name2).map(([, value]) => value);
}
function filledValues(parameters, name2) {
  return valuesOf2(parameters, name2).filter((value) => !isBlank(value));
}
function singleValue(parameters, name2) {
  const [value, another] = filledValues(parameters, name2);
  return another === void 0 ? value : refuse(`Give ${name2} only once.`);
}

// ../../work/typing/src/core/query/parse/from-parameters.ts
var SHARED = ["q", "where", "in", "match", "distinct", "cursor", "explain", "consistent"];
var OPTIONS = {
  search: [...SHARED, "sort", "limit", "page", "total", "facets", "stats", "fields", "highlight", "snippet"],
  count: [...SHARED, "by"],
  suggest: ["q", "where", "limit", "consistent"]
};
function parseSearch(parameters) {
  const sort = singleValue(parameters, "sort");
  return {
    kind: "search",
    ...sharedParts(parameters, "search"),
    sort: sort === void 0 ? void 0 : sortKeysOf(sort),
    limit: wholeNumber(parameters, "limit"),
    page: wholeNumber(parameters, "page"),
    total: flag(parameters, "total"),
    facets: filledValues(parameters, "facets").map(facetKeyOf),
    stats: filledValues(parameters, "stats"),
    fields: filledValues(parameters, "fields"),
    highlight: flag(parameters, "highlight"),
    snippets: filledValues(parameters, "snippet").map(snippetKeyOf)
  };
}
function sharedParts(parameters, kind) {
  return {
    where: conditionsIn(parameters, kind),
    expression: expressionIn(parameters),
    text: textQueryOf(singleValue(parameters, "q"), filledValues(parameters, "in"), singleValue(parameters, "match")),
    distinct: singleValue(parameters, "distinct"),
    cursor: singleValue(parameters, "cursor"),
    explain: flag(parameters, "explain"),
    consistent: flag(parameters, "consistent")
  };
}
function conditionsIn(parameters, kind) {
  checkCount(parameters);
  return parameters.flatMap(([name2, value]) => {
    if (OPTIONS[kind].includes(name2)) return [];
    const [field2 = "", ...rest] = name2.split(".");
    if (rest.length > 0) return conditionOf(field2, rest.join("."), { S: value });
    return refuse(
      `Unknown parameter ${quote(name2)}. A ${kind} takes field.condition=value, and ${OPTIONS[kind].join(", ")}.`
    );
  });
}
function expressionIn(parameters) {
  const json = singleValue(parameters, "where");
  return json === void 0 ? void 0 : parseWhere(json);
}
function checkCount(parameters) {
  if (parameters.length > LIMITS.parameters) refuse(`A request takes at most ${LIMITS.parameters} parameters.`);
}
function flag(parameters, name2) {
  return booleanOf(name2, singleValue(parameters, name2));
}
function wholeNumber(parameters, name2) {
  const text2 = singleValue(parameters, name2);
  return text2 === void 0 ? void 0 : /^\d+$/.test(text2) ? Number(text2) : Number.NaN;
}

// ../../work/typing/src/core/query/catalog-cache.ts
var CatalogCache = class {
  #seen = /* @__PURE__ */ new Map();
  /** A catalog that is a moment old may answer a request, but only the present one may refuse it. */
  async use(runtime, index2, fresh, work) {
    const cached = this.#seen.get(index2);
    if (cached && !fresh && runtime.now() - cached.seenAt < runtime.timing.catalogCache) {
      try {
        return await work(cached);
      } catch (error) {
        const mayBeOutdated = error instanceof SakuinError && !["store.throttled", "store.unavailable"].includes(error.code);
        if (!mayBeOutdated) throw error;
      }
    }
    const seenAt = runtime.now();
    const seen = { seenAt, catalog: await readCatalog(runtime, index2) };
    if (seen.catalog.generations.length > 0) this.#seen.set(index2, seen);
    else this.#seen.delete(index2);
    return work(seen);
  }
};

// ../../work/typing/src/core/query/cursor.ts
import { createCipheriv, createHmac, timingSafeEqual } from "node:crypto";
import { deflateRawSync as deflateRawSync3, inflateRawSync as inflateRawSync3 } from "node:zlib";
var FORM = /^([\w-]{8})\.(\d{1,15})\.([\w-]{22,})$/;
var SEAL_BYTES = 16;
function sealCursor(generation, { now, ...place }, query) {
  const plain2 = deflateRawSync3(JSON.stringify(place));
  const seal = sealOf(generation, now, plain2, query);
  return [generation.id, now, Buffer.concat([seal, crypt(generation, seal, plain2)]).toString("base64url")].join(".");
}
function parseCursor(text2) {
  const [, generation, now, encoded = ""] = text2.length <= LIMITS.cursorCharacters && FORM.exec(text2) || [];
  const body = Buffer.from(encoded, "base64url");
  if (!generation || body.toString("base64url") !== encoded) refuseCursor("is not one that this API gave out");
  return { generation, now: Number(now), seal: body.subarray(0, SEAL_BYTES), encrypted: body.subarray(SEAL_BYTES) };
}
function openCursor(generation, sealed, query) {
  const { now, seal, encrypted } = sealed;
  if (sealed.generation !== generation.id) refuseCursor("is from another index, or from before this one was rebuilt");
  const plain2 = crypt(generation, seal, encrypted);
  if (!timingSafeEqual(sealOf(generation, now, plain2, query), seal))
    refuseCursor("belongs to another query, or was altered");
  return { now, ...JSON.parse(inflateRawSync3(plain2).toString()) };
}
function refuseCursor(reason) {
  throw new SakuinError("query.cursor", `The cursor ${reason}. Start again from the first page.`);
}
function sealOf({ secret }, now, plain2, query) {
  return digest(secret, [now, plain2.toString("base64"), query]).subarray(0, SEAL_BYTES);
}
function crypt({ secret }, seal, bytes) {
  return createCipheriv("aes-256-ctr", digest(secret, "key"), seal).update(bytes);
}
function digest(secret, value) {
  return createHmac("sha256", secret).update(JSON.stringify(value)).digest();
}

// ../../work/typing/src/core/query/text/english.ts
import { stemmer } from "stemmer";

// ../../work/typing/src/core/query/text/spelling.ts
import pluralize from "pluralize";
var WRITTEN_FORMS = [FORMS.folded, FORMS.respelled];
var ALL_FORMS = [...WRITTEN_FORMS, FORMS.reading];
var LONG_VOWEL = /(?<=.{3})ー$/u;
var MAY_TAKE_LONG_VOWEL = /.{2}[ぁ-を]$/u;
function spellingOf(folded, options = {}) {
  return { ...lettersAndGaps(folded), starts: false, ends: false, forms: ALL_FORMS, kind: "typed", ...options };
}
function spellingsOf(folded, options = {}) {
  const same2 = { ...options, kind: options.kind ?? "same" };
  const plain2 = withoutVu(folded).replace(LONG_VOWEL, "");
  const variants = /* @__PURE__ */ new Set([withoutVu(folded), plain2, ...MAY_TAKE_LONG_VOWEL.test(plain2) ? [`${plain2}\u30FC`] : []]);
  variants.delete(folded);
  const [, before = "", last = ""] = /^(.*?)([a-z]{3,})$/.exec(plain2) ?? [];
  const numbers = new Set(last ? [pluralize.singular(last), pluralize.plural(last)] : []);
  return [
    spellingOf(folded, options),
    ...[...variants].map((variant) => spellingOf(variant, same2)),
    ...[...numbers].filter((form) => form !== last && form.length >= 3).map((form) => spellingOf(before + form, { ...same2, ends: true }))
  ];
}
function withOtherDecimals(folded) {
  const [, number3, zeros, unit = ""] = /^(\d+)(\.0+)?([^\d.,]*)$/.exec(folded) ?? [];
  if (!number3 || !(zeros || unit)) return [];
  const other = zeros ? number3 : `${number3}.0`;
  const options = { kind: "same", literal: true, starts: true, ends: unit === "" };
  return [.../* @__PURE__ */ new Set([other + unit, `${other} ${unit}`.trim()])].map((text2) => spellingOf(text2, options));
}
function edgesInReading({ letters, starts: starts2, ends }) {
  const text2 = letters.join("");
  return {
    starts: starts2 || /^(?:.{1,2}|[a-z]{3})$/u.test(text2),
    ends: ends || /^(?:[a-z]{1,2}|\p{Script=Han})$/u.test(text2)
  };
}
function spellingsOfCondition(operator, operand) {
  const literal2 = (text2, form) => spellingOf(text2, { literal: true, forms: [form] });
  const folded = fold(operand);
  if (operator !== "contains")
    return [[literal2(TEXT_START + folded + (operator === "eq" ? TEXT_END : ""), FORMS.folded)]];
  const whole = literal2(unfolded(operand), FORMS.unfolded);
  return [...new Set(folded.split(" "))].map((needle) => [literal2(needle, FORMS.folded), whole]);
}

// ../../work/typing/src/core/query/text/english.ts
var PREPOSITIONS = /* @__PURE__ */ new Set(["at", "by", "for", "from", "in", "of", "on", "to", "with"]);
var SMALL_WORDS = /* @__PURE__ */ new Set([...PREPOSITIONS, "an", "and", "or", "the"]);
var NOUNS_IN_ING = /^(?:earring|evening|herring|inning|outing)s?$/;
var VERB = /^(?:.{4,}|..[ey]|[^aeiou][aeiou][^aeiou])$/;
function isPreposition(name2) {
  return PREPOSITIONS.has(name2);
}
function isSmallWord(name2, before) {
  return SMALL_WORDS.has(name2) || name2 === "a" && before !== void 0 && SMALL_WORDS.has(before);
}
function wordFormsOf(folded) {
  if (!/^[a-z]{3,}$/.test(folded) || NOUNS_IN_ING.test(folded)) return [];
  const stem = stemmer(folded);
  const isForm = (form) => VERB.test(form) && stemmer(form) === stem;
  const root = folded.replace(/(?:ing|ed|e|es|s)$/, "");
  const isInflected = /(?:ing|ed)$/.test(folded) && stem !== folded;
  const plain2 = root.endsWith("i") ? `${root.slice(0, -1)}y` : /(.)\1$/.test(root) || stem === `${root}e` ? stem : root;
  const doubled = /^[^aeiou]*[aeiou][bdgmnpt]$/.test(root) ? [root + root.slice(-1)] : [];
  const forms = [
    ...[root, ...doubled].flatMap((each) => [`${each}ing`, `${each}ed`]),
    ...isInflected ? [plain2, `${plain2}s`, `${plain2}e`, `${plain2}es`] : []
  ];
  return [...new Set(forms)].filter((form) => isForm(form) && !form.startsWith(folded)).map((form) => spellingOf(form, { kind: "indirect", starts: true, ends: true, literal: true }));
}

// ../../work/typing/src/core/query/text/hangul.ts
var FIRST_SYLLABLE = 44032;
var INITIALS = "\u3131\u3132\u3134\u3137\u3138\u3139\u3141\u3142\u3143\u3145\u3146\u3147\u3148\u3149\u314A\u314B\u314C\u314D\u314E";
var VOWELS = "\u314F,\u3150,\u3151,\u3152,\u3153,\u3154,\u3155,\u3156,\u3157,\u3157\u314F,\u3157\u3150,\u3157\u3163,\u315B,\u315C,\u315C\u3153,\u315C\u3154,\u315C\u3163,\u3160,\u3161,\u3161\u3163,\u3163".split(",");
var FINALS = ",\u3131,\u3132,\u3131\u3145,\u3134,\u3134\u3148,\u3134\u314E,\u3137,\u3139,\u3139\u3131,\u3139\u3141,\u3139\u3142,\u3139\u3145,\u3139\u314C,\u3139\u314D,\u3139\u314E,\u3141,\u3142,\u3142\u3145,\u3145,\u3146,\u3147,\u3148,\u314A,\u314B,\u314C,\u314D,\u314E".split(",");
var PER_INITIAL = VOWELS.length * FINALS.length;
function completionsOf(folded) {
  const [before, last] = [folded.slice(0, -1), folded.slice(-1)];
  if (last !== "" && INITIALS.includes(last)) return [withInitial(before, last)];
  if (!/[가-힣]/.test(last)) return [];
  const number3 = last.charCodeAt(0) - FIRST_SYLLABLE;
  const place = number3 % FINALS.length;
  const final = FINALS[place];
  if (final === "") {
    const vowel = VOWELS[number3 % PER_INITIAL / FINALS.length];
    return [range(before, number3, FINALS.length * VOWELS.filter((each) => each.startsWith(vowel)).length)];
  }
  const kept = syllable(number3 - place + FINALS.indexOf(final.slice(0, -1)));
  const longer = FINALS.flatMap((each, at) => each !== final && each.startsWith(final) ? number3 - place + at : []);
  return [withInitial(before + kept, final.slice(-1)), ...longer.map((each) => range(before, each, 1))];
}
function withAnySpacing(folded) {
  return /^[가-힣]{3,10}$/.test(folded) ? [spellingOf([...folded].join(" "), { kind: "same" })] : [];
}
function withInitial(before, initial) {
  return range(before, INITIALS.indexOf(initial) * PER_INITIAL, PER_INITIAL);
}
function range(before, first, count) {
  const lastUpTo = syllable(first + count - 1);
  return spellingOf(before + syllable(first), { kind: "indirect", starts: before === "", lastUpTo });
}
function syllable(number3) {
  return String.fromCharCode(FIRST_SYLLABLE + number3);
}

// ../../work/typing/src/core/query/text/japanese.ts
import { toKana, toRomaji } from "wanakana";
var NUMERALS = "\u3007\u4E00\u4E8C\u4E09\u56DB\u4E94\u516D\u4E03\u516B\u4E5D";
var KANA_ONLY = /^[ぁ-ゖー]+$/;
var SURE_KANA = 3;
function japaneseSpellingsOf(folded) {
  return [
    ...fromRomaji(folded),
    ...inRomaji(folded),
    ...halfConverted(folded),
    ...withOtherNumerals(folded),
    ...withoutEnding(folded)
  ];
}
function kanaOfRomaji(folded) {
  if (!/^[a-z][a-z'-]{2,}$/.test(folded)) return [];
  const ways = [folded.replace(/m(?=[bmp])/g, "n"), folded.replaceAll("nn", "n'")];
  return [...new Set(ways.map((romaji) => withoutVu(toKana(romaji))))];
}
function fromRomaji(folded) {
  return kanaOfRomaji(folded).flatMap(
    (kana) => KANA_ONLY.test(kana) ? spellingsOf(kana, { kind: "indirect", starts: true, ends: kana.length < SURE_KANA }) : halfConverted(kana, { starts: true }).filter(({ letters }) => letters.length >= SURE_KANA)
  );
}
function inRomaji(folded) {
  if (!KANA_ONLY.test(folded) || folded.length < SURE_KANA) return [];
  const romaji = toRomaji(folded.replaceAll("\u30FC", "")).replaceAll("'", "");
  return [.../* @__PURE__ */ new Set([romaji, romaji.replace(/(?<=o)[ou]|(?<=u)u/g, "")])].filter((each) => /^[a-z]{4,}$/.test(each)).map((each) => spellingOf(each, { kind: "indirect", starts: true, ends: true }));
}
function halfConverted(folded, options = {}) {
  const [, kana, consonants = ""] = /^([ぁ-ゖー]+)([b-df-hj-np-tv-z]{1,3})$/.exec(folded) ?? [];
  if (!kana) return [];
  const next = [..."aiueo", `${consonants.at(-1)}a`, "hi"].map((keys) => toKana(consonants + keys));
  const firsts = next.filter((each) => KANA_ONLY.test(each)).map((each) => withoutVu(each).charAt(0));
  return [...new Set(firsts)].map((first) => spellingOf(kana + first, { ...options, kind: "indirect" }));
}
function withOtherNumerals(folded) {
  if (folded.length < 2 || !/\p{Script=Han}/u.test(folded)) return [];
  const other = folded.replace(
    /(?<![\d〇一二三四五六七八九十])[\d〇一二三四五六七八九](?![\d〇一二三四五六七八九十])/g,
    (numeral) => NUMERALS.includes(numeral) ? `${NUMERALS.indexOf(numeral)}` : NUMERALS.charAt(Number(numeral))
  );
  return other === folded ? [] : [spellingOf(other, { kind: "indirect", starts: true })];
}
function withoutEnding(folded) {
  const [, stem] = /^(\p{Script=Han})い$/u.exec(folded) ?? /^(.+)(?:用|向け)$/u.exec(folded) ?? [];
  return stem ? [spellingOf(stem, { kind: "indirect", starts: true, ends: !folded.endsWith("\u3044") })] : [];
}

// ../../work/typing/src/core/query/text/synonyms.ts
var NO_SYNONYMS = [];
var LONGEST_SYNONYM = 70;
var prepared = /* @__PURE__ */ new WeakMap();
function synonymsIn(query, synonyms) {
  if (synonyms.length === 0) return [];
  const groups = groupsByKey(synonyms);
  const words2 = wordSpans(query);
  const found = words2.flatMap(
    ([from], first) => words2.slice(first).flatMap(([, to]) => {
      const hit = to - from <= LONGEST_SYNONYM && groups.get(keyOf3(spellingOf(query.folded.slice(from, to)), isSpace));
      return hit ? [{ from, to, spellings: [...hit].flat() }] : [];
    })
  );
  const uses = [];
  for (const use of found.toSorted((a, b) => b.to - b.from - (a.to - a.from))) {
    if (!uses.some(({ from, to }) => from < use.to && use.from < to)) uses.push(use);
  }
  return uses.sort((a, b) => a.from - b.from);
}
function wordSpans({ folded, breaks }) {
  const spans = [];
  let before = "separator";
  for (const { 0: character, index: index2 } of folded.matchAll(/./gsu)) {
    const kind = kindOf(character);
    const last = spans.at(-1);
    if (last && kind !== "separator" && kind === before && !breaks.has(index2)) last[1] += character.length;
    else if (kind !== "separator") spans.push([index2, index2 + character.length]);
    before = kind;
  }
  return spans;
}
function groupsByKey(synonyms) {
  const known = prepared.get(synonyms);
  if (known) return known;
  const groups = /* @__PURE__ */ new Map();
  for (const group of synonyms) {
    const spellings = group.flatMap(
      (member) => spellingsOf(fold(member), { starts: true, ends: true, kind: "indirect" })
    );
    for (const key of spellings.flatMap((each) => [
      keyOf3(each, () => false),
      keyOf3(each, isSpace),
      keyOf3(each, Boolean)
    ])) {
      groups.set(key, (groups.get(key) ?? /* @__PURE__ */ new Set()).add(spellings));
    }
  }
  prepared.set(synonyms, groups);
  return groups;
}
function keyOf3({ letters, gaps }, parts) {
  const isSpaced = (place) => kindOf(letters[place] ?? " ") === "letter";
  return letters.map(
    (letter, place) => isSpaced(place - 1) && isSpaced(place) && parts(gaps[place] ?? "") ? ` ${letter}` : letter
  ).join("");
}
function isSpace(gap) {
  return gap.includes(" ");
}

// ../../work/typing/src/core/query/text/split.ts
var PARTICLES = "\u306E\u3092\u306B\u306F\u304C\u3068\u3067";
var SHORT_KANA = 2;
var KANA2 = [/^[ァ-ヺー]+$/, /^[ぁ-ゖー]+$/];
function maySplit(name2) {
  return hasUnspaced(name2) && !/^[ぁ-ゖ][a-z]{1,3}$/.test(name2);
}
function isParticle(name2) {
  return name2.length === 1 && PARTICLES.includes(name2);
}
function partsOf3(name2) {
  const parts = [];
  let before = "";
  let end = 0;
  for (const [from, to] of wordSpans(splitWords(name2))) {
    const piece = name2.slice(from, to);
    const startsKana = /^.[ぁぃぅぇぉっゃゅょんー]/.test(name2.slice(from)) || from === 0 && /^.[ぁ-ゖ]/.test(name2);
    const isWord = !isParticle(piece) || startsKana;
    const word = isWord && from === end && belongsTo(before, piece) ? parts.pop() + piece : piece;
    if (isWord) parts.push(word);
    before = isWord ? word : "";
    end = to;
  }
  const kept = parts.filter((part) => !/^[ぁ-ゖー]$/.test(part)).map((part) => part.replace(/^[おご](?=\p{Script=Han})/u, ""));
  return kept.length === 1 && lettersOf(kept.join()).length === lettersOf(name2).length ? [] : [...new Set(kept)];
}
function belongsTo(before, piece) {
  if (KANA2.some((kana) => kana.test(before) && kana.test(piece)))
    return Math.min(before.length, piece.length) <= SHORT_KANA;
  return /\p{Script=Han}$/u.test(before) && /^\p{Script=Han}$/u.test(piece);
}

// ../../work/typing/src/core/query/text/query-words.ts
var FOR_OR_WITH = {
  name: "for",
  spellings: ["for", "with"].map((each) => spellingOf(each, { starts: true, ends: true, forms: WRITTEN_FORMS })),
  inFirstField: true
};
function wordsOf2(typed, wording, { isTyping, keepsSmall }) {
  const umlauts = umlautsIn(typed.plain);
  const all = typed.plain.flatMap((text2) => withSynonyms(foldKeepingKatakana(text2), wording));
  const names = all.map(({ name: name2 }) => name2);
  const kept = all.flatMap((word, place) => {
    const isUnfinished2 = isTyping && place === all.length - 1;
    const isSmall = isSmallWord(word.name, names[place - 1]) || isParticle(word.name);
    if (isSmall && keepsSmall !== "all" && !(keepsSmall === "last" && isUnfinished2)) return [];
    const further = [...umlauts.get(word.name) ?? [], ...isUnfinished2 ? completionsOf(toHiragana(word.name)) : []];
    const describes = names.slice(1, place).some(isPreposition);
    return [{ ...word, spellings: [...word.spellings, ...further], describes }];
  });
  const words2 = kept.length > 0 ? kept : all;
  return {
    words: distinct3(words2),
    phrases: distinct3(typed.phrases.map(phraseOf)),
    excluded: distinct3(typed.excluded.map(exclusionOf)),
    verbatim: words2.length < all.length ? [phraseOf(names.join(" "))] : [],
    accessory: words2.some(({ name: name2 }) => /[a-z]{2}/.test(name2)) ? [FOR_OR_WITH] : []
  };
}
function plainWord(name2, { japanese }) {
  const folded = toHiragana(name2);
  const starts2 = /^[a-z]{1,2}$/.test(lettersOf(name2).join(""));
  const spellings = [
    ...spellingsOf(folded, { starts: starts2 }),
    ...withOtherDecimals(folded),
    ...wordFormsOf(folded),
    ...withAnySpacing(folded),
    ...japanese ? japaneseSpellingsOf(folded) : []
  ];
  return { name: name2, spellings };
}
function umlautsIn(texts) {
  const words2 = texts.flatMap((text2) => text2.split(/\s+/)).filter((word) => spellOutUmlauts(word) !== word);
  return new Map(
    words2.map((word) => [foldKeepingKatakana(word), [spellingOf(fold(spellOutUmlauts(word)), { kind: "same" })]])
  );
}
function phraseOf(text2) {
  const name2 = foldKeepingKatakana(text2);
  const letters = lettersOf(name2);
  const options = {
    starts: !hasUnspaced(letters[0] ?? ""),
    ends: !hasUnspaced(letters.at(-1) ?? ""),
    forms: WRITTEN_FORMS
  };
  const typed = toHiragana(name2);
  const respelled = typed === withoutVu(typed) ? [] : [spellingOf(withoutVu(typed), { ...options, kind: "same" })];
  return { name: name2, spellings: [spellingOf(typed, options), ...respelled] };
}
function exclusionOf(text2) {
  const spellings = spellingsOf(fold(text2), { starts: true, ends: true, forms: WRITTEN_FORMS });
  return { name: foldKeepingKatakana(text2), spellings };
}
function withSynonyms(name2, wording) {
  const plainWords = (text2) => text2.split(" ").filter((word) => lettersOf(word).length > 0).map((word) => plainWord(word, wording));
  const words2 = [];
  let end = 0;
  for (const { from, to, spellings } of synonymsIn(splitWords(name2), wording.synonyms)) {
    const own = plainWords(name2.slice(from, to)).map((word) => ({
      ...word,
      spellings: [...word.spellings, ...spellings],
      isSynonym: true
    }));
    words2.push(...plainWords(name2.slice(end, from)), ...own);
    end = to;
  }
  return [...words2, ...plainWords(name2.slice(end))];
}
function distinct3(words2) {
  const keyOf5 = ({ spellings: [typed] }) => typed?.letters.map((letter, place) => place > 0 && typed.gaps[place] ? ` ${letter}` : letter).join("") ?? "";
  const keys = words2.map(keyOf5);
  return words2.filter((_, place) => keys.indexOf(keys[place] ?? "") === place);
}

// ../../work/typing/src/core/query/text/syntax.ts
var OPERATOR = /(?<=^|\s)(?:(?<minus>[-－−])?["“”＂](?<phrase>[^"“”＂]*)["“”＂]|[-－−](?<word>[^\s\-－−](?:\S*[^\s\-－−])?)(?=\s|$)(?![^\-－−]*[^\s\-－−][-－−](?:\s|$)))/gu;
function parseTyped(q) {
  const [plain2, phrases, excluded] = [[], [], []];
  let end = 0;
  for (const match of q.matchAll(OPERATOR)) {
    const { minus, phrase, word = "" } = match.groups ?? {};
    plain2.push(q.slice(end, match.index));
    (phrase !== void 0 && !minus ? phrases : excluded).push(phrase ?? word);
    end = match.index + match[0].length;
  }
  plain2.push(q.slice(end));
  const hasLetters = (text2) => lettersOf(fold(text2)).length > 0;
  return {
    plain: plain2.filter(hasLetters),
    phrases: phrases.filter(hasLetters),
    excluded: excluded.filter(hasLetters)
  };
}

// ../../work/typing/src/core/values/calendar-units.ts
import { LRUCache as LRUCache2 } from "lru-cache";
var CALENDAR_UNITS = ["day", "week", "month"];
var DAY_MILLISECONDS = 864e5;
var FIRST_MONDAY = 4;
var starts = new LRUCache2({ max: 2e4 });
function spanAround(instant2, unit, timeZone) {
  let day = Math.floor(Number(instant2 / 1000000n) / DAY_MILLISECONDS) + 1;
  while (startOf(day, timeZone) > instant2) day--;
  const [first, next] = daysAround(day, unit);
  const firstDay = new Date(first * DAY_MILLISECONDS).toISOString().split("T")[0];
  return { firstDay, start: startOf(first, timeZone), end: startOf(next, timeZone) };
}
function daysAround(day, unit) {
  if (unit === "day") return [day, day + 1];
  if (unit === "week") {
    const monday = FIRST_MONDAY + 7 * Math.floor((day - FIRST_MONDAY) / 7);
    return [monday, monday + 7];
  }
  const date2 = new Date(day * DAY_MILLISECONDS);
  return [date2.setUTCDate(1) / DAY_MILLISECONDS, date2.setUTCMonth(date2.getUTCMonth() + 1) / DAY_MILLISECONDS];
}
function startOf(day, timeZone) {
  const key = `${day} ${timeZone}`;
  const known = starts.get(key);
  if (known !== void 0) return known;
  const start = startOfDay(day * DAY_MILLISECONDS, timeZone);
  starts.set(key, start);
  return start;
}

// ../../work/typing/src/core/query/compile/aggregates.ts
function compileStats(fields) {
  for (const { name: name2, type } of fields) {
    const advice = type === "date" ? ` For its first and last, use facets=${name2}.` : "";
    if (type !== "number") refuse(`stats takes a number field, and ${name2} is ${type}.${advice}`);
  }
  return [...new Set(fields)];
}
function facetUnitOf({ name: name2, type }, bounds) {
  const unit = [...CALENDAR_UNITS, "values"].find((each) => bounds.length === 1 && bounds[0] === each);
  const wanted = unit === "values" ? "number" : "date";
  if (unit && type !== wanted) refuse(`facets=${name2}:${unit} takes a ${wanted} field, and ${name2} is ${type}.`);
  return unit;
}
function checkFacetUnits(facets) {
  for (const { field: field2, unit } of facets) {
    if (facets.some((other) => other.field === field2 && other.unit !== unit))
      refuse(`facets names ${field2.name} in two ways. Ask for one in each request.`);
  }
}

// ../../work/typing/src/core/query/compile/fields.ts
function requireField({ fields }, name2) {
  const known = fields.map((field2) => field2.name).join(", ");
  return fieldNamed(fields, name2) ?? refuse(`Unknown field ${quote(name2)}. The fields are: ${known}.`);
}

// ../../work/typing/src/core/query/compile/place.ts
function centreOf(field2, conditions) {
  const operand = operandOf(field2, "near", conditions);
  if (!operand) return void 0;
  const centre = operand.M ? geo.read(operand, field2) : parsePlace(operand.S ?? "");
  return centre ?? refuse(`${field2.name}.near expects ${geo.expected}, not ${quote(operand.S ?? toJson(operand))}.`);
}
function circleOf(field2, conditions) {
  const centre = centreOf(field2, conditions);
  const radius = operandOf(field2, "within", conditions);
  if (!radius) return void 0;
  if (centre === void 0) refuse(`${field2.name}.within needs ${field2.name}.near, the centre of the circle.`);
  const metres = Number(number.read(radius, field2));
  if (!(metres >= 0))
    refuse(`${field2.name}.within expects metres, such as 2000, not ${quote(keywordOf(radius) ?? toJson(radius))}.`);
  return { operands: [`${centre} ${metres}`], tests: [withinTest(centre, metres)] };
}
function operandOf(field2, operator, conditions) {
  const [operand, another] = conditions.flatMap(
    (each) => each.kind === "compare" && each.field === field2.name && each.operator === operator ? [each.operand] : []
  ).filter(({ S }) => S === void 0 || !isBlank(S));
  return another === void 0 ? operand : refuse(`Give ${field2.name}.${operator} only once.`);
}

// ../../work/typing/src/core/query/compile/filter.ts
var ANY_TERM = { accepts: () => true, intervals: [EVERYTHING], exact: true };
function conditionsOf(field2) {
  return [...VALUE_TYPES[field2.type].operators, "exists", "orMissing"].filter(
    (name2) => name2 !== "contains" || field2.substrings !== false
  );
}
function textOf3(name2, operand) {
  const text2 = operand.B ? base64(operand.B) : keywordOf(operand);
  if (text2 === void 0) refuse(`${name2} must be a string, number, boolean or valid Date.`);
  if (text2.length > LIMITS.valueCharacters) refuse(`${quote(name2)} is over ${LIMITS.valueCharacters} characters.`);
  return text2;
}
function compileFilter(field2, conditions, now) {
  const type = VALUE_TYPES[field2.type];
  const comparisons = conditions.filter((condition) => condition.kind === "compare");
  for (const { operator } of comparisons) {
    if (type.operators.includes(operator)) continue;
    const name2 = quote(`${field2.name}.${operator}`);
    refuse(`Unknown condition ${name2}. A ${field2.type} field takes ${conditionsOf(field2).join(", ")}.`);
  }
  const flag2 = (kind) => {
    const [value, another] = conditions.flatMap((condition) => condition.kind === kind ? condition.value : []);
    return another === void 0 ? value : refuse(`Give ${field2.name}.${kind} only once.`);
  };
  const clauses = type.operators.flatMap((operator) => {
    if (operator === "near") return [];
    if (operator === "within")
      return [circleOf(field2, conditions) ?? []].flat().map((circle) => ({ operator, ...circle }));
    const name2 = `${field2.name}.${operator}`;
    const texts = comparisons.flatMap((each2) => each2.operator === operator ? textOf3(name2, each2.operand) : []);
    const operands = [...new Set(texts)].filter((text2) => !isBlank(text2)).sort();
    if (operator === "contains" && operands.length > 0 && field2.substrings === false)
      refuse(`${field2.name} has substrings: false, so it takes no contains. Search it with q=\u2026 and in=${field2.name}.`);
    const testsOf = (operand) => type.tests(operator, operand, field2, now) ?? refuse(`${name2} expects ${type.expected}, not ${quote(operand)}.`);
    if (operator === "eq" && operands.length > 0) return [{ operator, operands, tests: operands.flatMap(testsOf) }];
    const each = operator === "contains" ? new Set(operands.flatMap((operand) => operand.trim().split(/\s+/))) : operands;
    return [...each].map((operand) => ({ operator, operands: [operand], tests: testsOf(operand) }));
  });
  const exists = flag2("exists");
  const acceptsMissing = flag2("orMissing") || exists === false && clauses.length === 0;
  if (exists !== void 0)
    clauses.push({ operator: "exists", operands: [`${exists}`], tests: exists ? [ANY_TERM] : [] });
  return clauses.length > 0 ? { field: field2, clauses, acceptsMissing } : void 0;
}
function isMetByScope({ require: require2 }, { field: field2, clauses }) {
  return require2.includes(field2.name) && clauses.every(({ operator }) => operator === "eq");
}
function accepts(filter, terms) {
  if (terms.length === 0) return filter.acceptsMissing;
  return meetsClauses(filter, terms, (term, clause) => termMeets(term, filter.clauses[clause]));
}
function rejects(filter, terms) {
  if (terms.length === 0) return rejectsMissing(filter);
  const meets2 = (term, clause) => termMeets(term, filter.clauses[clause]);
  return failsClauses(filter, terms, UNUSABLE, meets2);
}
function rejectsMissing({ clauses, acceptsMissing }) {
  return !acceptsMissing && clauses.some((clause) => isExists(clause, true));
}
function isExists({ operator, operands }, wanted) {
  return operator === "exists" && operands[0] === `${wanted}`;
}
function failsClauses(filter, values, unusable, meets2) {
  if (!values.includes(unusable)) return !meetsClauses(filter, values, meets2);
  return filter.clauses.some(
    (clause, place) => (clause.operator === "ne" || isExists(clause, false)) && values.some((value) => value !== unusable && !meets2(value, place))
  );
}
function termMeets(term, { tests }) {
  return term !== UNUSABLE && tests.some((test) => test.accepts(term));
}
function meetsClauses({ field: field2, clauses }, values, meets2) {
  if (clauses.some(({ operator }, clause) => operator === "ne" && !values.every((value) => meets2(value, clause))))
    return false;
  return field2.many ? clauses.every((_, clause) => values.some((value) => meets2(value, clause))) : values.some((value) => clauses.every((_, clause) => meets2(value, clause)));
}

// ../../work/typing/src/core/query/compile/predicate.ts
function compilePredicate(index2, expression, fieldOf, now) {
  const compileNode = (node, negated) => {
    if (node.kind === "not") return compileNode(node.member, !negated);
    if (node.kind === "field") {
      if (index2.require.includes(node.field) || node.field === index2.visibleTo)
        refuse(`${node.field} decides which items a request may see, so it cannot be in where, OR, AND or NOT.`);
      const field2 = fieldOf(node.field);
      const filter = compileFilter(field2, node.conditions, now);
      if (centreOf(field2, node.conditions) && !filter?.clauses.some(({ operator }) => operator === "within"))
        refuse(`In where, ${field2.name}.near needs within. For distances, give it as a plain condition.`);
      return filter && { kind: "leaf", filter, negated };
    }
    const members = node.members.flatMap((member) => compileNode(member, negated) ?? []);
    return members.length > 1 ? { kind: node.kind === "and" !== negated ? "and" : "or", members } : members[0];
  };
  return compileNode(expression, false);
}
function leavesOf(predicate) {
  if (!predicate) return [];
  return predicate.kind === "leaf" ? [predicate] : predicate.members.flatMap(leavesOf);
}
function necessaryFilters(predicate) {
  if (predicate?.kind === "and") return predicate.members.flatMap(necessaryFilters);
  return predicate?.kind === "leaf" && !predicate.negated ? [predicate.filter] : [];
}
function mapFilters(predicate, change) {
  return predicate.kind === "leaf" ? { ...predicate, filter: change(predicate.filter) } : { ...predicate, members: predicate.members.map((member) => mapFilters(member, change)) };
}

// ../../work/typing/src/core/query/compile/presentation.ts
var DEFAULT_SNIPPET = 120;
function compileDistinct(index2, name2) {
  if (name2 === void 0) return void 0;
  const field2 = requireField(index2, name2);
  if (!isSearchIndex(index2))
    refuse(`distinct needs a search index, and index "${index2.name}" has no text or geo field.`);
  if (field2.type !== "keyword") refuse(`distinct takes a keyword field, and ${name2} is ${field2.type}.`);
  return field2.many ? refuse(`distinct needs one value for each item, and ${name2} holds many.`) : field2;
}
function compileSnippets(index2, keys) {
  return keys.map(({ field: name2, length = DEFAULT_SNIPPET }, place) => {
    const field2 = requireField(index2, name2);
    if (field2.type !== "text") refuse(`snippet takes a text field, and ${name2} is ${field2.type}.`);
    if (keys.slice(0, place).some((key) => key.field === name2)) refuse(`snippet names ${name2} twice.`);
    if (!Number.isInteger(length) || length < 1 || length > LIMITS.snippetCharacters) {
      refuse(
        `A snippet's length must be a whole number from 1 to ${LIMITS.snippetCharacters}, as in snippet=${name2}:120.`
      );
    }
    return { field: field2, length };
  });
}
function compileOrigin({ fields }, conditions) {
  const [origin, another] = fields.flatMap((field2) => {
    const centre = field2.type === "geo" ? centreOf(field2, conditions) : void 0;
    return centre === void 0 ? [] : { field: field2, centre };
  });
  return another ? refuse("A hit has one distance, so give near for only one field. Put the other circle in where.") : origin;
}
function pinnedFor({ pins = [] }, q) {
  const folded = fold(q);
  return pins.flatMap((pin2) => pin2.q === folded ? pin2.items : []);
}

// ../../work/typing/src/core/query/compile/visibility.ts
function compileVisibility(index2, conditions) {
  const name2 = index2.visibleTo;
  if (name2 === void 0) return void 0;
  if (conditions.length > LIMITS.readers) refuse(`A request takes at most ${LIMITS.readers} values of ${name2}.`);
  const filled = conditions.filter((each) => each.kind !== "compare" || !isBlank(each.operand.S ?? "-"));
  const areAllEq = filled.every((each) => each.kind === "compare" && each.operator === "eq");
  const filter = areAllEq ? compileFilter(fieldNamed(index2.fields, name2), filled, 0) : void 0;
  if (!filter) refuse(`This index requires one or more ${name2}.eq, and takes no other condition on ${name2}.`);
  if (filter.clauses.some(({ tests }) => tests.some(({ exact }) => !exact)))
    refuse(`A value of ${name2} must be valid text of less than ${MAX_STRING_BYTES} bytes.`);
  return { ...filter, isVisibility: true };
}
function visibilityOf(filters) {
  return filters.find(({ isVisibility }) => isVisibility);
}

// ../../work/typing/src/core/query/compile/compile.ts
function compile(index2, query, clock) {
  const { kind } = query;
  const where = query.where.filter(({ field: field2 }) => field2 !== index2.visibleTo);
  if (where.length > LIMITS.parameters) refuse(`A request takes at most ${LIMITS.parameters} parameters.`);
  for (const { field: field2 } of where) requireField(index2, field2);
  for (const name2 of index2.require) checkRequired(name2, where);
  const visibility = compileVisibility(
    index2,
    query.where.filter(({ field: field2 }) => field2 === index2.visibleTo)
  );
  const asked = query;
  const cursor = asked.cursor === void 0 ? void 0 : parseCursor(asked.cursor);
  const now = cursor?.now ?? Math.floor(clock);
  const filters = index2.fields.toSorted((a, b) => a.name < b.name ? -1 : 1).flatMap((field2) => compileFilter(field2, conditionsOn(field2.name, where), now) ?? []).concat(visibility ?? []);
  const predicate = query.expression && compilePredicate(index2, query.expression, (name2) => requireField(index2, name2), now);
  const words2 = [...filters, ...leavesOf(predicate).map(({ filter }) => filter)].flatMap(
    ({ clauses }) => clauses.filter(({ operator }) => operator === "contains")
  );
  if (words2.length > LIMITS.words) refuse(`A request takes at most ${LIMITS.words} words in its contains conditions.`);
  const text2 = compileText(index2, kind === "suggest" ? suggestionText(index2, query.q) : query.text, kind);
  const [rankBy] = index2.rankBy ? compileSort(index2, sortKeysOf(index2.rankBy)) : [];
  const origin = compileOrigin(index2, where);
  const sort = compileSort(index2, asked.sort ?? [], origin);
  const pinned = asked.text && sort.length === 0 ? pinnedFor(index2, asked.text.q) : [];
  const distinct5 = compileDistinct(index2, asked.distinct);
  const by = compileBy(index2, asked.by);
  const facets = (asked.facets ?? []).map((key) => compileFacet(index2, key, now));
  checkFacetUnits(facets);
  const conditions = filters.map(({ field: field2, clauses, acceptsMissing }) => [
    field2.name,
    acceptsMissing,
    clauses.map(({ operator, operands }) => [operator, operands])
  ]);
  const ranking = text2 ? [asked.text, index2.rankBy, index2.synonyms, text2.fields.map(({ name: name2 }) => name2)] : index2.rankBy;
  const shaping = [
    predicate && query.expression,
    origin && [origin.field.name, origin.centre],
    asked.distinct,
    ...pinned
  ].filter(Boolean);
  const identity = JSON.stringify([index2.name, kind, conditions, asked.sort ?? [], asked.by, ranking, ...shaping]);
  const [usual, most] = kind === "suggest" ? [DEFAULT_SUGGESTIONS, LIMITS.suggestions] : [DEFAULT_LIMIT, LIMITS.pageItems];
  const limit = wholeNumber2("limit", asked.limit ?? usual, most);
  if (asked.page !== void 0 && cursor) refuse("Give page or cursor, not both.");
  const lastPage = Math.ceil(LIMITS.numberedItems / limit);
  const page = wholeNumber2(`With limit=${limit}, page`, asked.page ?? 1, lastPage, " Go further with cursor.");
  return {
    filters,
    predicate,
    text: text2,
    sort,
    rankBy,
    origin,
    pinned,
    distinct: distinct5,
    snippets: compileSnippets(index2, asked.snippets ?? []),
    by,
    limit,
    skip: (page - 1) * limit,
    total: asked.total ?? false,
    facets,
    stats: compileStats((asked.stats ?? []).map((name2) => requireField(index2, name2))),
    cursor,
    now,
    identity
  };
}
function conditionsOn(name2, where) {
  return where.filter(({ field: field2 }) => field2 === name2);
}
function checkRequired(name2, where) {
  const isEq = (each) => each.kind === "compare" && each.operator === "eq";
  const isEmpty = (each) => each.kind === "compare" && isBlank(each.operand.S ?? "-");
  const [only, another] = conditionsOn(name2, where).filter((each) => isEq(each) || !isEmpty(each));
  if (!only || another || !isEq(only) || isEmpty(only)) {
    refuse(`This index requires ${name2}.eq exactly once, with a value, and takes no other condition on ${name2}.`);
  }
}
function suggestionText({ fields }, q) {
  return {
    q,
    in: fields.filter(({ type }) => type === "text").slice(0, 1).map(({ name: name2 }) => name2),
    matchAll: false
  };
}
function compileText(index2, text2, kind) {
  for (const { name: name2, type } of text2?.in.map((each) => requireField(index2, each)) ?? []) {
    if (type !== "text") refuse(`in takes a text field, and ${name2} is ${type}.`);
  }
  if (!text2 || isBlank(text2.q)) return void 0;
  const chosen = text2.in.length > 0;
  const fields = index2.fields.filter(({ name: name2, type }) => type === "text" && (!chosen || text2.in.includes(name2)));
  if (fields.length === 0) refuse(`q searches text fields, and index "${index2.name}" has none.`);
  if (text2.q.length > LIMITS.searchCharacters) refuse(`q is over ${LIMITS.searchCharacters} characters.`);
  const wording = { synonyms: index2.synonyms ?? NO_SYNONYMS, japanese: index2.language !== void 0 };
  const typed = parseTyped(text2.q);
  const isTyping = /[^\s"“”＂]$/.test(text2.q) && text2.q.endsWith(typed.plain.at(-1) ?? " ");
  const keepsSmall = text2.matchAll ? "all" : kind === "suggest" ? "last" : "none";
  const words2 = wordsOf2(typed, wording, { isTyping, keepsSmall });
  if (words2.words.length + words2.phrases.length + words2.excluded.length > LIMITS.searchWords)
    refuse(`q takes at most ${LIMITS.searchWords} words.`);
  return { fields, chosen, words: words2, wording, isTyping, matchAll: text2.matchAll, wordStartsOnly: kind === "suggest" };
}
function compileSort(index2, keys, origin) {
  if (keys.length > LIMITS.sortKeys) refuse(`sort takes at most ${LIMITS.sortKeys} keys.`);
  return keys.map(({ field: name2, descending }, place) => {
    const field2 = requireField(index2, name2);
    if (keys.slice(0, place).some((key) => key.field === name2)) refuse(`sort names ${name2} twice.`);
    if (field2 === origin?.field) return { field: field2, descending };
    if (field2.type === "geo") refuse(`Sorting by ${name2} needs ${name2}.near, the place to measure from.`);
    return field2.many ? refuse(`Cannot sort by ${name2}, which holds many values.`) : { field: field2, descending };
  });
}
function compileFacet(index2, { field: name2, bounds }, now) {
  const field2 = requireField(index2, name2);
  if (field2.type === "text" || field2.type === "geo")
    refuse(`facets takes a keyword, number or date field, and ${name2} is ${field2.type}.`);
  if (index2.require.includes(name2)) refuse(`${name2} is required, so it has one value and no facet.`);
  const unit = facetUnitOf(field2, bounds);
  if (unit) return { field: field2, unit, bands: [] };
  if (bounds.length > 0 && field2.type === "keyword")
    refuse(`Only a number or date has bands, and ${name2} is a keyword.`);
  if (bounds.length > LIMITS.bands) refuse(`A facet takes at most ${LIMITS.bands} bands.`);
  const type = VALUE_TYPES[field2.type];
  const bands = bounds.map((bound) => {
    const from = type.tests("gte", bound, field2, now)?.[0]?.intervals[0]?.from;
    return {
      name: bound.trim(),
      from: from ?? refuse(`A band of ${name2} expects ${type.expected}, not ${quote(bound)}.`)
    };
  });
  if (bands.some(({ from }, place) => place > 0 && from <= (bands[place - 1]?.from ?? ""))) {
    refuse(`Give the bands of ${name2} in ascending order.`);
  }
  return { field: field2, bands };
}
function compileBy(index2, name2) {
  const field2 = name2 === void 0 ? void 0 : requireField(index2, name2);
  return !field2 || field2.type === "keyword" ? field2 : refuse(`by takes a keyword field, and ${field2.name} is ${field2.type}.`);
}
function wholeNumber2(name2, value, most, advice = "") {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  return refuse(`${name2} must be a whole number from 1 to ${most}.${advice}`);
}

// ../../work/typing/src/core/query/compile/item-lookup.ts
function compileItemLookup(index2, identity, { values }) {
  const keyNames = identity.map(({ name: name2 }) => name2);
  const { visibleTo } = index2;
  const namesReaders = (name2) => visibleTo !== void 0 && [visibleTo, `${visibleTo}.eq`].includes(name2) && !keyNames.includes(name2);
  const given = /* @__PURE__ */ new Map();
  const readers = [];
  for (const [name2, value] of Object.entries(values)) {
    if (namesReaders(name2)) readers.push(...(value.L ?? [value]).flatMap((each) => conditionOf(name2, "eq", each)));
    else given.set(name2, value.L ? refuse(`Give ${name2} only once.`) : textOf3(name2, value));
  }
  const known = [...keyNames, "consistent", ...index2.require.flatMap((name2) => [name2, `${name2}.eq`])];
  for (const name2 of given.keys()) {
    if (!known.includes(name2))
      refuse(`Unknown parameter ${quote(name2)}. An item is looked up by ${keyNames.join(" and ")}.`);
  }
  const key = Object.fromEntries(identity.map((part) => [part.name, keyValue(part, given.get(part.name))]));
  const required = index2.fields.filter(({ name: name2 }) => index2.require.includes(name2)).map((field2) => {
    const bareCounts = !keyNames.includes(field2.name) || same(field2.from, [[field2.name]]);
    const names = bareCounts ? [field2.name, `${field2.name}.eq`] : [`${field2.name}.eq`];
    const [value = "", another] = new Set(names.flatMap((name2) => given.get(name2) ?? []));
    if (isBlank(value) || another !== void 0)
      refuse(`This index requires exactly one value for ${field2.name}.eq.`);
    return { field: field2, value };
  });
  if (!keyNames.includes("consistent")) booleanOf("consistent", given.get("consistent"));
  return { key, required, visibility: compileVisibility(index2, readers) };
}
function keyValue({ name: name2, type }, text2) {
  if (!text2) refuse(`Give the key attribute ${name2}.`);
  if (type === "string") return { S: text2 };
  if (type === "number") return { N: canonicalNumber(text2) ?? refuse(`${name2} expects a number, not ${quote(text2)}.`) };
  return { B: parseBase64(text2.replaceAll(" ", "+")) ?? refuse(`${name2} expects base64, not ${quote(text2)}.`) };
}

// ../../work/typing/src/core/query/compile/shown.ts
function shownPaths(key, index2, fields = []) {
  const returned = returnedPaths(key, index2);
  if (fields.length === 0) return returned;
  if (fields.length > LIMITS.parameters) refuse(`fields takes at most ${LIMITS.parameters} names.`);
  const paths = [...key.map(({ name: name2 }) => [name2]), ...fields.flatMap((name2) => pathsNamed(index2, returned, name2))];
  return [...new Map(paths.map((path2) => [JSON.stringify(path2), path2])).values()];
}
function pathsNamed({ fields }, returned, name2) {
  const asked = name2.length <= LIMITS.valueCharacters ? parsePath(name2) : [];
  const found = returned.flatMap((path2) => startsWith(path2, asked) ? [path2] : startsWith(asked, path2) ? [asked] : []);
  if (asked.length > 0 && found.length > 0) return found;
  const known = returned.map((path2) => path2.join(".")).join(", ");
  return fieldNamed(fields, name2)?.from ?? refuse(`A hit has no attribute ${quote(name2)}. Repeat fields for each that you want of: ${known}.`);
}
function startsWith(path2, start) {
  return start.every((name2, place) => path2[place] === name2);
}

// ../../work/typing/src/core/query/declaration.ts
function asConfigured(stack) {
  return ({ index: name2 }) => {
    const index2 = findIndex(stack.config, name2);
    return { index: index2, definition: defineIndex(stack, index2) };
  };
}

// ../../work/typing/src/core/query/text/sounds.ts
import { toRomaji as toRomaji2 } from "wanakana";
var LENGTH = /ー|(?<=[うくぐすずつづぬふぶぷむゆゅるおこごそぞとどのほぼぽもよょろ])う|(?<=[おこごそぞとどのほぼぽもよょろ])お/g;
var SMALL = /[ぁぃぅぇぉゃゅょゎ]/g;
var FEWEST_CONSONANTS = 3;
var EDITS_OF_LOANWORD = 0.5;
var INITIALS2 = ["kcq", "sct", "rl", "bv", "fp", "aiu", "ie", "ea", "oa", "uw"];
function soundAlikesIn(sorted2, kana, options) {
  const soundOf = (word) => (options.anyVoicing ? unvoiced(word) : word).replace(LENGTH, "");
  const sound = soundOf(kana);
  return startingWith2(sorted2, sound.charAt(0), 3).filter((word) => Math.abs(word.length - kana.length) <= 3 && word !== kana && soundOf(word) === sound).map((text2) => ({ text: text2, edits: 0, whole: true }));
}
function loanwordsIn(sorted2, kana) {
  const romaji = toRomaji2(kana.replaceAll("\u30FC", ""));
  const consonants = consonantsOf(romaji);
  if (consonants.length < FEWEST_CONSONANTS) return [];
  return [...INITIALS2.find((group) => group.startsWith(romaji.charAt(0))) ?? romaji.charAt(0)].flatMap((initial) => startingWith2(sorted2, initial, 1)).filter((word) => Math.abs(word.length - romaji.length) <= 3 && consonantsOf(word) === consonants).map((text2) => ({ text: text2, edits: EDITS_OF_LOANWORD, whole: true }));
}
function consonantsOf(latin) {
  return latin.replace(/r(?![aiueoy])/g, "").replace(/t?ch|ts/g, "t").replace(/th|c(?=[eiy])/g, "s").replace(/ph|[cqlvx]/g, (letters) => ({ ph: "f", l: "r", v: "b", x: "ks" })[letters] ?? "k").replace(/(.)\1/g, "$1").replace(/[aiueoywh']/g, "");
}
function startingWith2(sorted2, letter, letters) {
  const edges = [letter, String.fromCharCode(letter.charCodeAt(0) + letters)];
  const [from, to] = edges.map((edge) => bisect(sorted2.length, (at) => sorted2[at] >= edge));
  return sorted2.slice(from, to);
}
function unvoiced(kana) {
  return kana.normalize("NFD").replace(/[\u3099\u309a]|っ/g, "").replace(SMALL, (small) => String.fromCharCode(small.charCodeAt(0) + 1));
}

// ../../work/typing/src/core/query/text/typos.ts
var SHORTEST_UNFINISHED = 5;
var ODDS_OF_SLIP = 15;
var ODDS_OF_WHOLE_WORD = 4;
function likelihoodOf(typed, { text: text2, whole }) {
  const sorted2 = (letters) => [...letters].sort().join("");
  const isLostOrSwapped = text2.length > typed.length || sorted2(text2) === sorted2(typed);
  const isDoubled = [...typed.matchAll(/(.)(?=\1)/g)].some(
    ({ index: index2 }) => typed.slice(0, index2) + typed.slice(index2 + 1) === text2
  );
  return (isLostOrSwapped || isDoubled ? ODDS_OF_SLIP : 1) * (whole ? ODDS_OF_WHOLE_WORD : 1);
}
function editsAllowed(letters) {
  if (/[\d\p{Script=Han}]/u.test(letters)) return 0;
  return letters.length >= 9 ? 2 : letters.length >= 4 ? 1 : 0;
}
function neighboursIn(sorted2, typed, most, starts2) {
  const found = [];
  const rows = [Array.from({ length: typed.length + 1 }, (_, place) => place)];
  let previous = "";
  for (let place = 0; place < sorted2.length; ) {
    const word = sorted2[place];
    let depth = 0;
    while (depth < rows.length - 1 && word[depth] === previous[depth]) depth++;
    rows.length = depth + 1;
    previous = word;
    let hopeless = false;
    while (depth < word.length && !hopeless) {
      const row = nextRow(rows, typed, word, ++depth);
      rows.push(row);
      const edits2 = row[typed.length];
      if (starts2 && edits2 <= most && Math.max(depth, typed.length) >= SHORTEST_UNFINISHED)
        found.push({ text: word.slice(0, depth), edits: edits2, whole: false });
      hopeless = Math.min(...row) > most;
    }
    const edits = rows[word.length]?.[typed.length] ?? most + 1;
    if (edits <= most) found.push({ text: word, edits, whole: true });
    const beginning = word.slice(0, depth);
    const isPast = (other) => other > beginning && !other.startsWith(beginning);
    place = hopeless ? bisect(sorted2.length, (each) => isPast(sorted2[each])) : place + 1;
  }
  return found;
}
function nextRow(rows, typed, word, depth) {
  const above = rows[depth - 1];
  const row = [depth];
  for (let at = 1; at <= typed.length; at++) {
    const replaced = above[at - 1] + Number(typed[at - 1] !== word[depth - 1]);
    const isSwap = at > 1 && depth > 1 && typed[at - 1] === word[depth - 2] && typed[at - 2] === word[depth - 1];
    const swapped = isSwap ? rows[depth - 2]?.[at - 2] + 1 : replaced;
    row.push(Math.min(replaced, swapped, above[at] + 1, row[at - 1] + 1));
  }
  return row;
}
function wordsStarting(sorted2, text2) {
  const [from, to] = [text2, `${text2}\uFFFF`].map(
    (edge) => bisect(sorted2.length, (at) => sorted2[at] >= edge)
  );
  return sorted2.slice(from, to);
}
function hasWord(sorted2, text2, whole) {
  const next = sorted2[bisect(sorted2.length, (place) => sorted2[place] >= text2)];
  return whole ? next === text2 : next?.startsWith(text2) ?? false;
}

// ../../work/typing/src/core/query/segments/correct.ts
var LONGEST_CORRECTED = 48;
var SHORTEST_HALF = 2;
var MOST = 2 / 3;
var COMPARISON_WORK = 20;
var Corrector = class {
  #finder;
  #candidates = /* @__PURE__ */ new Map();
  constructor(finder) {
    this.#finder = finder;
  }
  /**
   * The fewest edits away, then one that goes with the other words, then the likeliest: a common word and a common slip.
   * `company` holds the documents that have those others.
   */
  async correctionOf(name2, isUnfinished2, company) {
    const key = `${name2} ${isUnfinished2}`;
    const candidates = this.#candidates.get(key) ?? await this.#candidatesOf(name2, isUnfinished2);
    this.#candidates.set(key, candidates);
    for (const edits of [...new Set(candidates.map((each) => each.edits))].sort((a, b) => a - b)) {
      const near = candidates.filter((each) => each.edits === edits);
      const best = await this.#likeliest(near, company);
      if (best) return /[ァ-ヶ]/.test(name2) && !/[ぁ-ゖ]/.test(name2) ? { ...best, text: toKatakana(best.text) } : best;
    }
    return void 0;
  }
  async #candidatesOf(name2, isUnfinished2) {
    const { snapshot, text: text2 } = this.#finder;
    const typed = withoutVu(toHiragana(lettersOf(name2).join("")));
    const most = editsAllowed(typed);
    const isKana = /^[ぁ-ゖー]{3,}$/.test(typed);
    if (typed.length > LONGEST_CORRECTED || most === 0 && !isKana) return [];
    const lists = await this.#lists();
    snapshot.budget.work(COMPARISON_WORK * Math.max(1, most) * lists.reduce((sum2, list) => sum2 + list.length, 0));
    const spoken = isKana ? [typed] : text2.wording.japanese ? kanaOfRomaji(typed) : [];
    const all = [
      ...lists.flatMap((list) => neighboursIn(list, typed, most, isUnfinished2)).filter(({ edits }) => edits > 0),
      ...halvesOf(typed, lists, isUnfinished2),
      ...spoken.flatMap((kana) => lists.flatMap((list) => soundAlikesIn(list, kana, { anyVoicing: isKana }))),
      ...isKana && text2.wording.japanese ? lists.flatMap((list) => loanwordsIn(list, typed)) : []
    ];
    return [...new Map(all.map((each) => [`${each.text} ${each.whole}`, each])).values()].map((each) => ({
      ...each,
      likelihood: likelihoodOf(typed, each),
      word: { name: each.text, spellings: [spellingOf(each.text, { starts: true, ends: each.whole })] }
    }));
  }
  async #likeliest(candidates, company) {
    const finder = this.#finder;
    await finder.load(candidates.map(({ word }) => word));
    const counted = candidates.map((each) => ({
      ...each,
      count: finder.countAmong(each.word, finder.visible()),
      fits: finder.countAmong(each.word, company) > 0
    })).filter(({ count }) => count > 0);
    counted.sort(
      (a, b) => Number(b.fits) - Number(a.fits) || b.count * b.likelihood - a.count * a.likelihood || b.text.length - a.text.length || compareBytes(a.text, b.text)
    );
    const [best] = counted;
    if (!best || best.whole) return best;
    return { fits: best.fits, text: await this.#completed(best, best.fits ? company : finder.visible()) };
  }
  /** The word that most of the items with this start have: thermometer for thermom. Else the start itself. */
  async #completed(start, among) {
    const finder = this.#finder;
    const names = new Set((await this.#lists()).flatMap((list) => wordsStarting(list, start.text)));
    const words2 = [...names].map((name2) => ({ name: name2, spellings: [spellingOf(name2, { starts: true, ends: true })] }));
    await finder.load(words2);
    const most = MOST * finder.countAmong(start.word, among);
    const usual = words2.filter((word) => finder.countAmong(word, among) > most).map(({ name: name2 }) => name2);
    return usual.sort((a, b) => a.length - b.length || compareBytes(a, b))[0] ?? start.text;
  }
  async #lists() {
    const { snapshot, text: text2 } = this.#finder;
    const wanted = snapshot.segments.flatMap((segment2) => text2.fields.map((field2) => segment2.words(field2)));
    await snapshot.loader.load();
    return wanted.map((later) => later());
  }
};
function halvesOf(typed, lists, isUnfinished2) {
  const isListed = (text2, whole) => lists.some((list) => hasWord(list, text2, whole));
  const found = [];
  for (let cut2 = SHORTEST_HALF; cut2 <= typed.length - SHORTEST_HALF && !hasUnspaced(typed); cut2++) {
    const [first, second] = [typed.slice(0, cut2), typed.slice(cut2)];
    for (const whole of isUnfinished2 ? [true, false] : [true]) {
      if (isListed(first, true) && isListed(second, whole)) found.push({ text: `${first} ${second}`, edits: 1, whole });
    }
  }
  return found;
}

// ../../work/typing/src/core/query/segments/doc-sets.ts
function intersection(first, others) {
  return others.length === 0 ? first : keepWhere(first, others, false);
}
function difference(first, others) {
  return others.length === 0 ? first : keepWhere(first, others, true);
}
function keepWhere(first, others, absent) {
  return first.map((flags, place) => {
    const kept = flags.slice();
    for (const other of others) {
      const members = other[place];
      for (let doc = 0; doc < kept.length; doc++) if (members[doc] === 0 !== absent) kept[doc] = 0;
    }
    return kept;
  });
}
function sizeOf(set) {
  let size = 0;
  for (const flags of set) for (let doc = 0; doc < flags.length; doc++) size += flags[doc];
  return size;
}
function listsOf(set) {
  return set.map((flags) => {
    const docs = new Uint32Array(sizeOf([flags]));
    for (let doc = 0, found = 0; found < docs.length; doc++) if (flags[doc]) docs[found++] = doc;
    return docs;
  });
}
function lengthOf(lists) {
  return lists.reduce((sum2, docs) => sum2 + docs.length, 0);
}

// ../../work/typing/src/core/query/segments/drop.ts
function isDetail({ name: name2, describes }) {
  return describes === true || /^(?:\d.*|[a-z]{1,2}|x+[sl])$/.test(name2);
}
function wordsToKeep(finder, choices) {
  const all = choices.map((choice, place) => {
    const documents = finder.having(choice.words);
    const isNoun = choice.whole !== void 0 && choices[place + 1]?.whole !== choice.whole && !isDetail(choice.typed);
    return { ...choice, place, documents, isNoun, count: sizeOf(documents) };
  });
  const byRarity = all.every(({ typed, whole }) => whole === void 0 && hasUnspaced(typed.name));
  const leastTellingFirst = all.toSorted(
    (a, b) => Number(isDetail(b.typed)) - Number(isDetail(a.typed)) || (byRarity ? b.count - a.count : 0)
  );
  let best = { weight: finder.text.words.phrases.length > 0 ? -1 : 0, set: -1 };
  for (const [place, candidates] of finder.candidates.entries()) {
    finder.snapshot.budget.work(candidates.length * (6 + choices.length));
    const [sets, weights] = [new Uint32Array(candidates.length), new Uint16Array(candidates.length)];
    for (const [bit, { documents, isNoun, count }] of leastTellingFirst.entries()) {
      const flags = documents[place];
      const weight = isNoun ? choices.length : 1;
      for (let doc = 0; count > 0 && doc < flags.length; doc++) {
        if (flags[doc] === 0) continue;
        sets[doc] |= 1 << bit;
        weights[doc] += weight;
      }
    }
    for (let doc = 0; doc < candidates.length; doc++) {
      const [weight, set] = [weights[doc], sets[doc]];
      if (candidates[doc] && (weight > best.weight || weight > 0 && weight === best.weight && set > best.set))
        best = { weight, set };
    }
  }
  return best.set < 0 ? void 0 : all.map((each) => (best.set >>> leastTellingFirst.indexOf(each) & 1) === 1);
}

// ../../work/typing/src/core/query/segments/occurrences.ts
var FLAGS = {
  startsWord: 1,
  endsWord: 2,
  startsText: 4,
  endsText: 8,
  /** The text has the spelling's very gaps; or at least its punctuation, whatever the spaces. */
  sameGaps: 16,
  samePunctuation: 32,
  /** The spelling is the word as it was typed. */
  typed: 64,
  /** It stands in a reading, or the spelling is another word. */
  indirect: 128,
  /** The text ends after it, or goes on only after a comma, a dash, a bracket or the like. */
  endsClause: 256
};
var FIELD_SHIFT = 9;
var FIELDS = 32;
var GRADES = 3;
var STRIDE = 4;
var BYTES_EACH = 40;
function fieldOfQuality(quality) {
  return (quality - 1) % FIELDS;
}
var GRADE = { whole: 0, start: 1, inside: 2 };
function gradeOfFlags(flags) {
  return flags & FLAGS.startsWord ? flags & FLAGS.endsWord ? GRADE.whole : GRADE.start : GRADE.inside;
}
function gradeOfQuality(quality) {
  return Math.floor((quality - 1) / FIELDS) % GRADES;
}
function isIndirectQuality(quality) {
  return quality > FIELDS * GRADES;
}
var Occurrences = class {
  count = 0;
  #size;
  #budget;
  #numbers = new Int32Array(0);
  #links;
  #best;
  /** `size` is the segment's. */
  constructor(size, budget) {
    this.#size = size;
    this.#budget = budget;
  }
  /** Call before adding this many. */
  reserve(more) {
    this.#budget.work(more * BYTES_EACH);
    const needed = (this.count + 1 + more) * STRIDE;
    if (needed <= this.#numbers.length) return;
    const numbers = new Int32Array(Math.max(needed, 2 * this.#numbers.length));
    numbers.set(this.#numbers);
    this.#numbers = numbers;
  }
  /** `to` is the position just after its last letter. */
  add(doc, from, to, flags) {
    const at = ++this.count * STRIDE;
    const numbers = this.#numbers;
    numbers[at] = doc;
    numbers[at + 1] = from;
    numbers[at + 2] = to;
    numbers[at + 3] = flags;
  }
  doc(occurrence) {
    return this.#numbers[occurrence * STRIDE];
  }
  from(occurrence) {
    return this.#numbers[occurrence * STRIDE + 1];
  }
  to(occurrence) {
    return this.#numbers[occurrence * STRIDE + 2];
  }
  flags(occurrence) {
    return this.#numbers[occurrence * STRIDE + 3];
  }
  field(occurrence) {
    return this.flags(occurrence) >> FIELD_SHIFT;
  }
  /** A document's first occurrence, or 0 if it has none. Nothing may be added afterwards. */
  first(doc) {
    return this.count === 0 ? 0 : (this.#links ?? this.#link()).first[doc];
  }
  /** The next one in the same document, or 0. */
  next(occurrence) {
    return this.#links?.next[occurrence] ?? 0;
  }
  /** By document: the quality of its best occurrence, or 0 if it has none. */
  get best() {
    if (this.#best) return this.#best;
    this.#budget.work(2 * this.#size);
    const best = new Uint8Array(this.#size);
    for (let each = 1; each <= this.count; each++) {
      const flags = this.flags(each);
      const grade = gradeOfFlags(flags);
      const quality = 1 + (flags >> FIELD_SHIFT) + FIELDS * (grade + (flags & FLAGS.indirect ? GRADES : 0));
      const doc = this.doc(each);
      if (best[doc] === 0 || quality < best[doc]) best[doc] = quality;
    }
    this.#best = best;
    return best;
  }
  /** How many of the flagged documents have an occurrence. */
  documentsAmong(flagged) {
    const docs = /* @__PURE__ */ new Set();
    for (let each = 1; each <= this.count; each++) if (flagged[this.doc(each)]) docs.add(this.doc(each));
    return docs.size;
  }
  #link() {
    this.#budget.work(4 * this.#size);
    const [first, next] = [new Int32Array(this.#size), new Int32Array(this.count + 1)];
    for (let each = 1; each <= this.count; each++) {
      next[each] = first[this.doc(each)];
      first[this.doc(each)] = each;
    }
    this.#links = { first, next };
    return this.#links;
  }
};

// ../../work/typing/src/core/query/segments/split-by-index.ts
var MOST_LETTERS = 40;
var COST = { part: 2, particle: 0.5, unknownKana: 1, unknownKanji: 1.5 };
var KANJI2 = /\p{Script=Han}/u;
var IndexSplitter = class {
  #finder;
  #known = /* @__PURE__ */ new Map();
  #letters = 0;
  constructor(finder) {
    this.#finder = finder;
  }
  /** None if the word is best left whole. What no item has stays as a part, to be corrected or dropped. */
  async partsOf(name2) {
    const known = this.#known.get(name2);
    if (known) return known;
    const letters = lettersOf(name2);
    if (this.#letters + letters.length > MOST_LETTERS) return [];
    this.#letters += letters.length;
    const parts = await this.#split(letters);
    this.#known.set(name2, parts.length === 1 && parts[0] === letters.join("") ? [] : parts);
    return this.partsOf(name2);
  }
  async #split(letters) {
    await this.#finder.load(letters.map((_, from) => wordAt(letters.slice(from, from + 2).join(""), true)));
    const runs = runsOf2(letters);
    const best = [{ cost: 0, parts: [] }];
    for (const [from, first] of letters.entries()) {
      const before = best[from];
      const offer = (to, cost, parts) => {
        if (before.cost + cost < (best[to]?.cost ?? Number.POSITIVE_INFINITY))
          best[to] = { cost: before.cost + cost, parts: [...before.parts, ...parts] };
      };
      if (from > 0 && isParticle(first)) offer(from + 1, COST.particle, []);
      let [mayOccur, unknown2] = [true, 0];
      for (let to = from + 1; to <= letters.length; to++) {
        const part = letters.slice(from, to).join("");
        unknown2 += KANJI2.test(letters[to - 1]) ? COST.unknownKanji : COST.unknownKana;
        const isLoneKana = /^[ぁ-ヿ]$/.test(part);
        const isRun = runs.get(from) === to;
        const grade = (mayOccur || isRun) && !isLoneKana ? await this.#gradeOf(wordAt(part, !isRun)) : void 0;
        mayOccur = grade !== void 0 || to - from < 3;
        const isWord = grade !== void 0 && (grade === GRADE.whole || isRun || to === letters.length);
        offer(to, COST.part + (isWord ? 0 : unknown2), isLoneKana ? [] : [part]);
      }
    }
    return [...new Set(best[letters.length]?.parts)];
  }
  async #gradeOf(word) {
    await this.#finder.load([word]);
    return this.#finder.bestGrade(word);
  }
};
function wordAt(name2, starts2) {
  return { name: name2, spellings: spellingsOf(toHiragana(name2), { starts: starts2 }) };
}
function runsOf2(letters) {
  const runs = /* @__PURE__ */ new Map();
  let from = 0;
  for (const [run] of letters.join("").matchAll(/\p{Script=Han}+|[ぁ-ゖ][ぁ-ゖー]*|[ァ-ヺー]+|[a-z]+|\d+|./gu)) {
    runs.set(from, from + [...run].length);
    from += [...run].length;
  }
  return runs;
}

// ../../work/typing/src/core/query/segments/interpret.ts
var ENOUGH_HITS = 10;
function asTyped({ words: words2 }) {
  return { words: words2.words.map(({ name: name2 }) => ({ name: name2 })), corrected: [], dropped: [] };
}
function wordOf(text2, { name: name2, whole }) {
  if (whole !== void 0) {
    const [part, unsplit] = [wordOf(text2, { name: name2 }), wordOf(text2, { name: whole })];
    return { ...part, spellings: [...part.spellings, ...unsplit.spellings] };
  }
  const typed = text2.words.words.find((each) => each.name === name2);
  if (typed) return typed;
  const [word, another] = withSynonyms(name2, text2.wording);
  return word && !another ? word : plainWord(name2, text2.wording);
}
var Interpreter = class {
  #finder;
  #corrector;
  #splitter;
  #words = /* @__PURE__ */ new Map();
  constructor(finder) {
    this.#finder = finder;
    this.#corrector = new Corrector(finder);
    this.#splitter = new IndexSplitter(finder);
  }
  /** The same choice gives the same word, so it is looked up once. */
  wordOf(choice) {
    const word = this.#words.get(keyOf4(choice)) ?? wordOf(this.#finder.text, choice);
    this.#words.set(keyOf4(choice), word);
    return word;
  }
  /** Splits Japanese; then, only if no item has every word, corrects words; and then drops some. */
  async interpret(typed = asTyped(this.#finder.text).words) {
    const split2 = await this.#split(typed);
    if (this.#finder.text.matchAll || await this.#hasHits(split2)) return { words: split2, corrected: [], dropped: [] };
    const attempts = await this.#correct(typed, split2);
    const words2 = distinct4(attempts.flatMap(wordsOfAttempt));
    const corrected = attempts.flatMap(
      ({ typed: typed2, correction }) => correction ? [[typed2.name, correction]] : []
    );
    if (await this.#hasHits(words2)) return { words: words2, corrected, dropped: [] };
    const choices = attempts.map((attempt) => ({
      words: wordsOfAttempt(attempt).map((choice) => this.wordOf(choice)),
      typed: this.wordOf(attempt.typed),
      whole: attempt.typed.whole
    }));
    const keeps = wordsToKeep(this.#finder, choices);
    if (!keeps) return { words: words2, corrected, dropped: [] };
    const dropped = attempts.filter((_, place) => !keeps[place]).map((attempt) => attempt.typed);
    const rest = attempts.filter((_, place) => keeps[place]).map(({ typed: { name: name2, whole } }) => whole && !dropped.some((each) => each.whole === whole) ? whole : name2);
    const read = await this.interpret(distinct4(rest.map((name2) => ({ name: name2 }))));
    return { ...read, dropped: [.../* @__PURE__ */ new Set([...dropped.map(({ name: name2 }) => name2), ...read.dropped])] };
  }
  async #load(choices) {
    const words2 = choices.map((choice) => this.wordOf(choice));
    await this.#finder.load(words2);
    return words2;
  }
  async #hasHits(choices) {
    return sizeOf(this.#finder.having(await this.#load(choices))) > 0;
  }
  /** Intl.Segmenter is asked first. It does not know every word, so if its parts find nothing, the index is asked. */
  async #split(typed) {
    if (!typed.some(({ name: name2 }) => maySplit(name2))) return typed;
    if (sizeOf(this.#finder.havingDirectly(await this.#load(typed))) >= ENOUGH_HITS) return typed;
    const split2 = [];
    for (const choice of typed) {
      const choicesOf = (parts2) => parts2.map((name2) => ({ name: name2, whole: choice.name }));
      let parts = maySplit(choice.name) ? choicesOf(partsOf3(choice.name)) : [];
      if (maySplit(choice.name) && !await this.#hasHits(parts.length > 0 ? parts : [choice])) {
        const held = await this.#splitter.partsOf(choice.name);
        if (held.length > 0) parts = choicesOf(held);
      }
      split2.push(...parts.length > 0 ? parts : [choice]);
    }
    return split2.length <= LIMITS.searchWords ? split2 : typed;
  }
  /** A typo can make Japanese split badly, so a word is first corrected as it was typed, and only then part by part. */
  async #correct(typed, split2) {
    const finder = this.#finder;
    const isUnfinished2 = ({ name: name2, whole }) => finder.text.isTyping && (name2 === typed.at(-1)?.name || whole !== void 0 && name2 === split2.at(-1)?.name);
    const gradeOf = (choice) => finder.bestGrade(this.wordOf(choice));
    const isKnown = (choice) => gradeOf(choice) === GRADE.whole || gradeOf(choice) === GRADE.start && isUnfinished2(choice);
    const others = typed.filter(isKnown).map((choice) => this.wordOf(choice));
    const attempt = async (choice) => {
      const word = this.wordOf(choice);
      if (word.isSynonym || isKnown(choice)) return { typed: choice };
      const company = finder.having(others);
      if (finder.countAmong(word, company) > 0) return { typed: choice };
      const found = await this.#corrector.correctionOf(word.name, isUnfinished2(choice), company);
      if (!found || gradeOf(choice) !== void 0 && !found.fits) return { typed: choice };
      const corrected = { typed: choice, correction: found.text };
      if (found.fits) others.push(...await this.#load(wordsOfAttempt(corrected)));
      return corrected;
    };
    const attempts = [];
    for (const choice of typed) {
      const parts = split2.filter(({ whole: whole2 }) => whole2 === choice.name);
      const whole = await attempt(choice);
      if (whole.correction || parts.length === 0) attempts.push(whole);
      else for (const part of parts) attempts.push(await attempt(part));
    }
    const fits = attempts.flatMap(wordsOfAttempt).length <= LIMITS.searchWords;
    return fits ? attempts : split2.map((choice) => ({ typed: choice }));
  }
};
function wordsOfAttempt({ typed, correction }) {
  return correction?.split(" ").map((name2) => ({ name: name2 })) ?? [typed];
}
function keyOf4({ name: name2, whole }) {
  return whole === void 0 ? name2 : `${name2}\0${whole}`;
}
function distinct4(choices) {
  return [...new Map(choices.map((choice) => [keyOf4(choice), choice])).values()];
}

// ../../work/typing/src/core/query/meter.ts
function metered(runtime, cost) {
  const store = {
    ...runtime.store,
    async get(request) {
      cost.requests++;
      const batch = await runtime.store.get(request);
      cost.readUnits += getUnits(request, batch);
      return batch;
    },
    async query(request) {
      cost.requests++;
      const page = await runtime.store.query(request);
      cost.readUnits += pageUnits(request, page);
      return page;
    }
  };
  return { ...runtime, store };
}
var LEAST_READ = readUnits(0, false);
var MAX_READ_UNITS = 5e3;
var MAX_UNITS_PAST_BUDGET = 1e3;
var READ_RETRIES = { attempts: 5 };

// ../../work/typing/src/core/query/segments/budget.ts
var LEAST_SHARE_FOR_HITS = 1 / 4;
var MAX_UNITS_FOR_VISIBLE_HITS = 1e3;
var MAX_WORK = 4e8;
var Budget = class {
  #readBudget;
  #billed;
  #ranges = /* @__PURE__ */ new Map();
  #units = 0;
  #work = 0;
  #hidesItems = false;
  #round = { pages: 0, cached: 0 };
  /** Pages that come from the cache are added to `billed`, if it is given, as if they had been read. */
  constructor(readBudget, billed) {
    this.#readBudget = Math.min(readBudget, MAX_READ_UNITS);
    this.#billed = billed;
  }
  /** The read units that a page's documents may take. */
  get unitsForHits() {
    return Math.max(this.#readBudget - this.#units, LEAST_SHARE_FOR_HITS * this.#readBudget);
  }
  /**
   * Blocks hold hidden items too, so what they cost must not show in the answer. From now on, only the limits that keep
   * a request within a Lambda's means can refuse it.
   */
  hideItems() {
    this.#hidesItems = true;
  }
  /** Where items are hidden: the read units of a page's hits, if each were read by itself. */
  get unitsForVisibleHits() {
    return this.#hidesItems ? Math.min(this.#readBudget, MAX_UNITS_FOR_VISIBLE_HITS) : void 0;
  }
  get ranges() {
    return [...this.#ranges.values()];
  }
  /** Call before the work is done, so that too much of it is refused quickly. */
  work(bytes) {
    this.#work += bytes;
    if (this.#work > MAX_WORK) refuse2("takes more work than one request may");
  }
  rows(list, entries, readUnits2) {
    this.#units += readUnits2;
    this.#report({ list }, entries, readUnits2);
  }
  block(purpose, decodedBytes) {
    this.work(decodedBytes);
    this.#report(purpose, 1, 0);
  }
  page(purpose, cached) {
    this.#units += LEAST_READ;
    this.#round.pages++;
    this.#round.cached += Number(cached);
    this.#report(purpose, 0, cached && !this.#billed ? 0 : LEAST_READ);
  }
  round() {
    const most = Math.min(MAX_READ_UNITS, this.#hidesItems ? MAX_READ_UNITS : this.#readBudget + MAX_UNITS_PAST_BUDGET);
    if (this.#units > most) refuse2(`needs more than ${most} read units, the most that this index's readBudget allows`);
    const { pages, cached } = this.#round;
    this.#round = { pages: 0, cached: 0 };
    if (!this.#billed) return;
    this.#billed.readUnits += cached * LEAST_READ;
    this.#billed.requests += Math.ceil(pages / MAX_BATCH_GET) - Math.ceil((pages - cached) / MAX_BATCH_GET);
  }
  #report({ list, field: field2 = "" }, entries, readUnits2) {
    const range2 = this.#ranges.get(`${list} ${field2}`) ?? { list, field: field2, entries: 0, complete: true, readUnits: 0 };
    range2.entries += entries;
    range2.readUnits += readUnits2;
    this.#ranges.set(`${list} ${field2}`, range2);
  }
};
function refuse2(reason) {
  throw new SakuinError(
    "query.budget",
    `This search ${reason}. Use fewer or longer words, or fewer conditions, sorts and facets.`
  );
}

// ../../work/typing/src/core/query/text/highlight.ts
function markPositions(definition, document, field2, byWord) {
  if (byWord.every(({ length }) => length === 0)) return [];
  const passages = passagesOf(definition, document, field2);
  const starts2 = [0];
  for (const { text: text2 } of passages) starts2.push(starts2.at(-1) + lettersOf(text2.folded).length + PASSAGE_GAP);
  const origins = [];
  const marked = /* @__PURE__ */ new Map();
  for (const [word, positions] of byWord.entries()) {
    for (const [from, to] of positions) {
      const place = bisect(starts2.length, (each) => starts2[each] > from) - 1;
      const [passage, start = 0] = [passages[place], starts2[place]];
      if (!passage) continue;
      origins[place] ??= passage.origins();
      const own = marked.get(passage.source) ?? { spans: [], words: /* @__PURE__ */ new Set() };
      own.spans.push(...markOf(origins[place], from - start, to - start, word));
      own.words.add(word);
      marked.set(passage.source, own);
    }
  }
  return [...marked].map(([source2, { spans, words: words2 }]) => ({
    field: field2,
    source: source2,
    spans,
    hasEveryWord: words2.size === byWord.length
  }));
}
function markContains(definition, { copy }, { field: field2, clauses }) {
  const operands = clauses.flatMap((clause) => clause.operator === "contains" ? clause.operands : []);
  const needles = new Set(operands.flatMap((operand) => fold(operand).split(" ")).filter(Boolean));
  if (needles.size === 0) return [];
  return textsOf(definition, copy, field2).flatMap((source2) => {
    const { folded, origins } = foldWithOrigins(source2.text);
    const spans = [];
    for (const [place, needle] of [...needles].entries()) {
      for (let at = folded.indexOf(needle); at >= 0; at = folded.indexOf(needle, at + 1))
        spans.push(...markOf(origins, at, at + needle.length, -1 - place));
    }
    return spans.length > 0 ? { field: field2, source: source2, spans, hasEveryWord: false } : [];
  });
}
function markOf(origins, from, to, word) {
  const [first, last] = [origins[from], origins[to - 1]];
  return first && last ? [{ span: [first[0], last[1]], word }] : [];
}
function storedSpans({ source: { visible }, spans }) {
  const own = joinSpans(spans.map(({ span }) => span));
  return visible ? own.flatMap(([from, to]) => spansInHtml(visible, from, to)) : own;
}
function joinSpans(spans) {
  const result = [];
  for (const [from, to] of spans.toSorted(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && from <= last[1]) result[result.length - 1] = [last[0], Math.max(last[1], to)];
    else result.push([from, to]);
  }
  return result;
}

// ../../work/typing/src/core/query/segments/column-filter.ts
var TEST_WORK = 100;
var LIST_WORK = 20;
function codesMeeting(column, filter, budget, negated) {
  const { terms, lists } = column;
  budget.work(filter.clauses.length * (2 * terms.length + LIST_WORK * lists.length));
  const byClause = filter.clauses.map((clause) => termsMeeting(column, clause, budget));
  const met = new Uint8Array(column.codeCount).fill(1);
  met[NO_VALUE] = Number(negated ? rejectsMissing(filter) : filter.acceptsMissing);
  for (const flags of byClause) {
    for (let code = 1; code < flags.length; code++) met[code] &= flags[code];
  }
  if (negated) for (let code = 1; code <= terms.length; code++) met[code] ^= 1;
  const meets2 = (code, clause) => byClause[clause]?.[code] === 1;
  for (const [place, list] of lists.entries())
    met[terms.length + 1 + place] = Number(
      negated ? failsClauses(filter, list, UNUSABLE_CODE, meets2) : meetsClauses(filter, list, meets2)
    );
  return met;
}
function termsMeeting(column, { tests }, budget) {
  const flags = new Uint8Array(column.terms.length + 1);
  for (const { intervals, exact, accepts: accepts2 } of tests) {
    for (const { from, to } of intervals) {
      const [first, end] = [column.firstCodeFrom(from), column.firstCodeFrom(to)];
      budget.work(TEST_WORK * (exact ? 2 : 2 + end - first));
      if (exact) flags.fill(1, first, end);
      else for (let code = first; code < end; code++) if (accepts2(column.termOf(code))) flags[code] = 1;
    }
  }
  return flags;
}

// ../../work/typing/src/core/query/segments/find-spelling.ts
var HIGHEST = "\uFFFF";
var TERM_WORK = 300;
var LETTER_WORK = 300;
var CLAUSE_END = new RegExp(`[,(;:|${TEXT_END}]| -`);
var START_FLAGS = FLAGS.startsWord | FLAGS.startsText;
var GAP_FLAGS = FLAGS.sameGaps | FLAGS.samePunctuation;
function findSpelling(segment2, field2, spelling, budget) {
  const { letters } = spelling;
  if (letters.length === 0) return findGap(segment2, field2, spelling, budget);
  budget.work(LETTER_WORK * letters.length);
  const lookups = piecesOf(spelling, field2).map((piece) => {
    const key = letters.slice(piece.from, piece.to).join("");
    const last = spelling.lastUpTo ? key.slice(0, -1) + spelling.lastUpTo : key;
    const highest = piece.to === letters.length ? last + HIGHEST : key;
    return { piece, terms: piece.tables.map((table) => segment2.postings(field2, table, key, highest)) };
  });
  return (found, flags) => {
    const reached = /* @__PURE__ */ new Map([[letters.length, found]]);
    for (const { piece, terms } of lookups) {
      const before = reached.get(piece.after);
      if (piece.after > 0 && !before?.count) continue;
      const target = reached.get(piece.to) ?? new Occurrences(segment2.size, budget);
      reached.set(piece.to, target);
      const own = before ? new Occurrences(segment2.size, budget) : target;
      addPostings(
        own,
        terms,
        (postings) => flagsOf(spelling, field2, piece, postings, flags),
        piece.to - piece.from,
        budget,
        before
      );
      if (before) join2(before, own, piece.after - piece.from, target, budget);
    }
  };
}
function piecesOf({ letters, gaps, starts: starts2, literal: literal2 }, { substrings }) {
  const kinds = letters.map(kindOf);
  const isSpaceable = (at) => kinds[at - 1] === "letter" && kinds[at] === "letter" && gaps[at] !== "";
  const mustEnd = (at) => kinds[at] !== kinds[at - 1] || literal2 === true && isSpaceable(at) && hasSpace(gaps[at]);
  const pieces = [];
  const reachable = /* @__PURE__ */ new Set([0]);
  for (const [after, kind] of kinds.entries()) {
    if (!reachable.has(after)) continue;
    const longest2 = TERM_LETTERS[kind];
    const goesOn = after > 0 && !mustEnd(after);
    const mayBeInside = after === 0 ? !starts2 && substrings !== false && !gaps[0]?.startsWith(TEXT_START) : goesOn && after >= longest2;
    const tables = mayBeInside && kind !== "unspaced" ? ["starts", "insides"] : ["starts"];
    const from = kind === "unspaced" && goesOn && after === letters.length - 1 ? after - 1 : after;
    for (let to = after + 1; to <= letters.length; to++) {
      const ends = to - after === longest2 || mustEnd(to);
      if (ends || !literal2 && isSpaceable(to)) {
        pieces.push({ after, from, to, tables });
        reachable.add(to);
      }
      if (ends) break;
    }
  }
  return pieces;
}
function flagsOf(spelling, field2, { from, to }, { form, term }, further) {
  if (!spelling.forms.includes(form)) return void 0;
  const { letters, gaps: wanted, literal: literal2 } = spelling;
  const { gaps } = lettersAndGaps(term);
  let flags = further | GAP_FLAGS;
  const compare2 = (at, fits) => {
    const gap = gaps[at - from] === BREAK ? "" : gaps[at - from];
    const typed = wanted[at];
    if (fits(gap, typed)) return;
    flags &= fits(gap.replaceAll(" ", ""), typed.replaceAll(" ", "")) ? ~FLAGS.sameGaps : ~GAP_FLAGS;
  };
  for (let at = from + 1; at <= Math.min(to, letters.length - 1); at++) compare2(at, (gap, typed) => gap === typed);
  const [before = "", after = ""] = [gaps[0], gaps[to - from]];
  const isText = form !== FORMS.reading;
  const { starts: starts2, ends } = isText ? spelling : edgesInReading(spelling);
  if (from === 0) {
    if (before === "" && (starts2 || field2.substrings === false)) return void 0;
    if (before !== "") flags |= FLAGS.startsWord;
    if (isText && before.startsWith(TEXT_START)) flags |= FLAGS.startsText;
    compare2(0, (gap, typed) => gap.endsWith(typed));
  }
  if (to === letters.length) {
    if (after === "" && ends) return void 0;
    if (after !== "") flags |= FLAGS.endsWord;
    if (isText && after.endsWith(TEXT_END)) flags |= FLAGS.endsText;
    if (isText && CLAUSE_END.test(after)) flags |= FLAGS.endsClause;
    compare2(to, (gap, typed) => gap.startsWith(typed));
  } else if (wanted[to] === "" && hasSpace(after) && [to - 1, to].every((at) => kindOf(letters[at]) === "letter")) {
    return void 0;
  }
  if (literal2 && !(flags & FLAGS.sameGaps)) return void 0;
  if (spelling.kind === "indirect" || !isText) return flags | FLAGS.indirect;
  return spelling.kind === "typed" && form === FORMS.folded ? flags | FLAGS.typed : flags;
}
function addPostings(found, terms, flagsFor, length, budget, within) {
  for (const postings of terms.flatMap((later) => later())) {
    budget.work(TERM_WORK);
    const flags = flagsFor(postings);
    if (flags === void 0) continue;
    const { numbers, start, count } = postings;
    found.reserve(count);
    for (let at = start; at < start + count; at++) {
      const doc = numbers[at];
      const position = numbers[at + count];
      if (within?.first(doc) !== 0) found.add(doc, position, position + length, flags);
    }
  }
}
function join2(left, right, overlap2, joined, budget) {
  let last = 0;
  for (let each = 1; each <= left.count; each++) last = Math.max(last, left.to(each));
  budget.work(4 * last);
  const endingAt = new Int32Array(last + 1);
  joined.reserve(right.count);
  for (let start = 1; start <= right.count; start++) {
    const doc = right.doc(start);
    if (right.first(doc) !== start) continue;
    for (let each = left.first(doc); each !== 0; each = left.next(each)) endingAt[left.to(each)] = each;
    for (let each = start; each !== 0; each = right.next(each)) {
      const before = endingAt[right.from(each) + overlap2];
      if (!before || left.doc(before) !== doc) continue;
      const [ofLeft, ofRight] = [left.flags(before), right.flags(each)];
      joined.add(doc, left.from(before), right.to(each), ofLeft & START_FLAGS | ofRight & (ofLeft | ~GAP_FLAGS));
    }
  }
}
function findGap(segment2, field2, { gaps: [needle = ""], forms }, budget) {
  const terms = segment2.postings(field2, "gaps", "", HIGHEST);
  return (found, flags) => {
    const flagsFor = ({ form, term }) => forms.includes(form) && term.includes(needle) ? flags : void 0;
    addPostings(found, [terms], flagsFor, 0, budget);
  };
}
function hasSpace(gap = "") {
  return gap.includes(" ");
}

// ../../work/typing/src/core/query/segments/conditions.ts
function documentsMeeting(segment2, filter, budget, negated = false) {
  budget.work(2 * segment2.size);
  if (filter.field.type === "text") return (negated ? textsFailing : textsMeeting)(segment2, filter, budget);
  const column = segment2.column(filter.field);
  return () => {
    const { codes } = column();
    const met = codesMeeting(column(), filter, budget, negated);
    const flags = new Uint8Array(codes.length);
    for (let doc = 0; doc < codes.length; doc++) flags[doc] = met[codes[doc]];
    return flags;
  };
}
function textsMeeting(segment2, { field: field2, clauses, acceptsMissing }, budget) {
  const needed = clauses.flatMap(alternativesOf).map((spellings) => spellings.map((each) => findSpelling(segment2, field2, each, budget)));
  const wantsNone = clauses.some((clause) => isExists(clause, false));
  const info = acceptsMissing || needed.length === 0 ? segment2.textInfo(field2) : void 0;
  return () => {
    const flags = new Uint8Array(segment2.size).fill(Number(!wantsNone));
    for (const alternatives of needed) {
      const found = new Occurrences(segment2.size, budget);
      for (const add of alternatives) add(found, 0);
      const { best } = found;
      for (let doc = 0; doc < flags.length; doc++) if (best[doc] === 0) flags[doc] = 0;
    }
    info?.().forEach((packed, doc) => {
      if (textLength(packed) === 0) flags[doc] = Number(acceptsMissing && packed === 0);
    });
    return flags;
  };
}
function textsFailing(segment2, filter, budget) {
  const meeting = textsMeeting(segment2, filter, budget);
  const info = segment2.textInfo(filter.field);
  const wantsNone = filter.clauses.some((clause) => isExists(clause, false));
  const failsIfMissing = rejectsMissing(filter);
  return () => {
    const infos = info();
    return meeting().map((met, doc) => {
      const packed = infos[doc];
      if (textLength(packed) === 0) return Number(packed === 0 && failsIfMissing);
      return Number(met === 0 && (wantsNone || !hasUnusableText(packed)));
    });
  };
}
function documentsSatisfying(segment2, predicate, budget) {
  if (predicate.kind === "leaf") return documentsMeeting(segment2, predicate.filter, budget, predicate.negated);
  budget.work(predicate.members.length * segment2.size);
  const members = predicate.members.map((member) => documentsSatisfying(segment2, member, budget));
  return () => {
    const isAnd = predicate.kind === "and";
    const flags = new Uint8Array(segment2.size).fill(Number(isAnd));
    for (const member of members) {
      const met = member();
      if (isAnd) for (let doc = 0; doc < flags.length; doc++) flags[doc] &= met[doc];
      else for (let doc = 0; doc < flags.length; doc++) flags[doc] |= met[doc];
    }
    return flags;
  };
}
function alternativesOf({ operator, operands }) {
  if (operator === "exists") return [];
  const lists = operands.flatMap((operand) => spellingsOfCondition(operator, operand));
  if (operator === "eq") return [lists.flat()];
  return lists.filter(([first]) => first && (first.letters.length > 0 || /[ -\uffff]/.test(first.gaps.join(""))));
}

// ../../work/typing/src/core/query/segments/groups.ts
var translations = /* @__PURE__ */ new WeakMap();
function groupsOf(columns) {
  let count = 0;
  const numbered = /* @__PURE__ */ new Map();
  for (const column of columns.toSorted((a, b) => b.terms.length - a.terms.length)) {
    const numbers = new Uint32Array(column.terms.length + 1);
    for (let code = 1; code < numbers.length; code++) numbers[code] = count + code - 1;
    count += column.terms.length;
    for (const [larger, theirs] of numbered) {
      const codes = translation(larger, column);
      for (let code = 1; code < numbers.length; code++)
        if (codes[code] !== 0) numbers[code] = theirs[codes[code]];
    }
    numbered.set(column, numbers);
  }
  const bySegment = columns.map((column) => {
    const { codes, terms } = column;
    const numbers = numbered.get(column);
    const firstAlone = count;
    count += codes.length;
    return (doc) => {
      const code = codes[doc];
      const termCode = code <= terms.length ? code : column.termCodesOf(code)[0] ?? 0;
      return termCode === 0 ? firstAlone + doc : numbers[termCode];
    };
  });
  return { count, bySegment };
}
function translation(larger, smaller) {
  const byLarger = translations.get(smaller) ?? /* @__PURE__ */ new WeakMap();
  translations.set(smaller, byLarger);
  const known = byLarger.get(larger);
  if (known) return known;
  const codeOfTerm = new Map(smaller.terms.map((term, place) => [term, place + 1]));
  const codes = new Uint32Array(smaller.terms.length + 1);
  larger.terms.forEach((term, place) => {
    codes[codeOfTerm.get(term) ?? 0] = place + 1;
  });
  byLarger.set(larger, codes);
  return codes;
}
function membersByGroup({ count, bySegment }, docs) {
  const members = new Uint32Array(count);
  let size = 0;
  for (const [place, groupOf2] of bySegment.entries()) {
    const own = docs[place];
    for (let at = 0; at < own.length; at++) if (members[groupOf2(own[at])]++ === 0) size++;
  }
  return { members, size };
}
function withoutGroupsOf(groups, docs, taken2) {
  const { members } = membersByGroup(groups, taken2);
  return groups.bySegment.map(
    (groupOf2, place) => docs[place].filter((doc) => members[groupOf2(doc)] === 0)
  );
}

// ../../work/typing/src/core/query/segments/rules.ts
var SEARCH_RULES = [
  "sort",
  ["least", "indirect"],
  ["least", "split"],
  ["least", "partial"],
  ["least", "field"],
  ["least", "accessory"],
  ["most", "endsName"],
  ["most", "sideBySide"],
  ["most", "punctuation"],
  ["most", "asTyped"],
  ["most", "wholeText"],
  ["most", "occurrences"],
  "rankBy",
  ["least", "length"]
];
var RELATED_RULES = [
  ["most", "words"],
  ["least", "indirect"],
  ["least", "partial"],
  ["least", "field"],
  ["least", "lacks"],
  ["least", "accessory"],
  ["most", "endsName"],
  ["most", "sideBySide"],
  ["most", "asTyped"],
  ["most", "occurrences"],
  "rankBy",
  ["least", "length"]
];
var SUGGESTION_RULES = [
  ["least", "indirect"],
  ["most", "sameText"],
  "rankBy",
  ["least", "length"]
];
function rulesNamed(names, byField, relevance) {
  return names.flatMap((name2) => {
    if (typeof name2 === "string") return byField[name2];
    const [best, measure] = name2;
    const sign = best === "most" ? -1 : 1;
    const scorers = relevance.map((each) => {
      const measureOf = each[measure].bind(each);
      return numericScorer((doc) => sign * measureOf(doc));
    });
    return () => scorers;
  });
}
function numericScorer(score) {
  return { score, keyOf: (each) => each, scoreOf: Number };
}
function sortRule(segments, { field: field2, descending }) {
  const columns = segments.map((segment2) => segment2.column(field2));
  let scorers;
  return () => scorers ??= columns.map((column) => columnScorer(column(), descending));
}
var SHORT_TERM = 100;
function columnScorer(column, descending) {
  const { codes, terms } = column;
  const sign = descending ? -1 : 1;
  const missing = terms.length + 2;
  const scores = new Int32Array(column.codeCount).fill(missing);
  terms.forEach((term, place) => {
    scores[place + 1] = sign * (term.length > SHORT_TERM ? column.firstCodeFrom(column.keyOf(place + 1)) : place + 1);
  });
  for (let code = terms.length + 1; code < scores.length; code++) {
    scores[code] = scores[column.termCodesOf(code).at(descending ? -1 : 0) ?? 0];
  }
  const directed = (key) => descending ? inverted(key) : key;
  return {
    score: (doc) => scores[codes[doc]],
    keyOf: (score) => score === missing ? MISSING : PRESENT + directed(column.keyOf(sign * score)),
    scoreOf(key) {
      if (key === MISSING) return missing;
      const sought = directed(String(key).slice(PRESENT.length));
      const code = column.firstCodeFrom(sought);
      return sign * (code <= terms.length && column.keyOf(code) === sought ? code : code - 0.5);
    }
  };
}
function inverted(key) {
  return key.replace(/./gs, (byte) => String.fromCharCode(255 - byte.charCodeAt(0)));
}
function compareKeys(a, b) {
  return a < b ? -1 : a > b ? 1 : 0;
}

// ../../work/typing/src/core/query/segments/narrow.ts
var SCORE_WORK = 8;
function splitAtKey(docs, scorers, key, budget) {
  return split(docs, scoresOf(docs, scorers, budget), scorers, key, true);
}
function splitAtCount(docs, scorers, count, budget) {
  const scores = scoresOf(docs, scorers, budget);
  const keys = scores.flatMap(
    (own, place) => lowest(own, count).map((score) => scorers[place].keyOf(score))
  );
  const key = keys.sort(compareKeys)[count - 1];
  return key === void 0 ? { before: docs, equal: none(docs) } : split(docs, scores, scorers, key, false);
}
function none(docs) {
  return docs.map(() => new Uint32Array(0));
}
function union(a, b) {
  if (lengthOf(a) === 0) return b;
  return a.map((docs, place) => {
    const others = b[place];
    const both = new Uint32Array(docs.length + others.length);
    for (let [at, left, right] = [0, 0, 0]; at < both.length; at++) {
      const takesLeft = right === others.length || left < docs.length && docs[left] < others[right];
      both[at] = takesLeft ? docs[left++] : others[right++];
    }
    return both;
  });
}
function scoresOf(docs, scorers, budget) {
  budget.work(SCORE_WORK * lengthOf(docs));
  return docs.map((own, place) => {
    const { score } = scorers[place];
    const scores = new Float64Array(own.length);
    for (let at = 0; at < own.length; at++) scores[at] = score(own[at]);
    return scores;
  });
}
function split(docs, scores, scorers, key, keepAfter) {
  const parts = docs.map((own, place) => {
    const edge = scorers[place].scoreOf(key);
    const ownScores = scores[place];
    let [below, level] = [0, 0];
    for (let at = 0; at < own.length; at++) {
      if (ownScores[at] < edge) below++;
      else if (ownScores[at] === edge) level++;
    }
    const before = new Uint32Array(below);
    const after = new Uint32Array(keepAfter ? own.length - below - level : 0);
    if (level === own.length) return { before, equal: own, after };
    const equal = new Uint32Array(level);
    for (let [at, toBefore, toEqual, toAfter] = [0, 0, 0, 0]; at < own.length; at++) {
      const score = ownScores[at];
      if (score < edge) before[toBefore++] = own[at];
      else if (score === edge) equal[toEqual++] = own[at];
      else if (keepAfter) after[toAfter++] = own[at];
    }
    return { before, equal, after };
  });
  return {
    before: parts.map(({ before }) => before),
    equal: parts.map(({ equal }) => equal),
    after: parts.map(({ after }) => after)
  };
}
function lowest(scores, count) {
  const kept = new Float64Array(2 * count);
  let [length, highest] = [0, Number.POSITIVE_INFINITY];
  for (let at = 0; at < scores.length; at++) {
    if (scores[at] >= highest) continue;
    kept[length++] = scores[at];
    if (length === kept.length) [length, highest] = [count, kept.sort()[count - 1]];
  }
  return [...kept.subarray(0, length).sort().subarray(0, count)];
}

// ../../work/typing/src/core/query/segments/top.ts
var MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;
async function documentsAfter(snapshot, { rules, ties }, docs, { keys, tie }) {
  let [after, equal] = [none(docs), docs];
  for (const [place, rule2] of rules.entries()) {
    const split3 = splitAtKey(equal, rule2(), keys[place], snapshot.budget);
    [after, equal] = [union(after, split3.after), split3.equal];
  }
  const split2 = await ties.split(equal, tie);
  const documents = await readDocuments(snapshot, split2.unsure);
  const confirmed = split2.unsure.map(
    (own, place) => own.filter((_, at) => ties.keyOf(documents[place]?.[at]) > tie)
  );
  return union(after, union(confirmed, split2.after));
}
async function firstDocuments(snapshot, order, docs, limit) {
  const allowance = snapshot.budget.unitsForHits;
  let count = Math.min(limit, lengthOf(docs));
  if (count === 0) return [];
  let candidates = await shortlist(snapshot, order, docs, count);
  while (count > 1 && !isAffordable(snapshot, candidates, allowance)) {
    count = Math.ceil(count / 2);
    candidates = await shortlist(snapshot, order, candidates, count);
  }
  const documents = await readDocuments(snapshot, candidates);
  const ranked = documents.flatMap(
    (own, place) => own.map((document, at) => {
      const doc = candidates[place]?.[at];
      const keys = order.rules.map((rule2) => rule2()[place]).map(({ score, keyOf: keyOf5 }) => keyOf5(score(doc)));
      return { place, doc, document, position: { keys, tie: order.ties.keyOf(document) } };
    })
  );
  return ranked.sort((a, b) => comparePositions(a.position, b.position)).slice(0, count);
}
async function shortlist({ budget }, { rules, ties }, docs, count) {
  let [sure, tied] = [none(docs), docs];
  const needed = () => count - lengthOf(sure);
  for (const rule2 of rules) {
    if (lengthOf(tied) <= needed()) break;
    const { before, equal } = splitAtCount(tied, rule2(), needed(), budget);
    [sure, tied] = [union(sure, before), equal];
  }
  return union(sure, lengthOf(tied) <= needed() ? tied : await ties.shortlist(tied, needed()));
}
function isAffordable({ segments, loader }, docs, units) {
  const blocks = segments.flatMap((segment2, place) => {
    const own = new Set([...docs[place] ?? []].map((doc) => segment2.documentBlock(doc).block));
    return [...own].map((block) => [segment2.file, block]);
  });
  return LEAST_READ * loader.newPages(blocks) <= units && sum(blocks.map(([, { rawBytes }]) => rawBytes)) <= MAX_DOCUMENT_BYTES;
}
async function readDocuments({ segments, loader }, docs) {
  const wanted = docs.map((own, place) => [...own].map((doc) => segments[place].document(doc)));
  await loader.load();
  return wanted.map((own) => own.map((later) => later()));
}
function comparePositions(a, b) {
  for (const [place, key] of a.keys.entries()) {
    const order = compareKeys(key, b.keys[place]);
    if (order !== 0) return order;
  }
  return compareBytes(a.tie, b.tie);
}

// ../../work/typing/src/core/query/segments/distinct.ts
var GROUP_WORK = 16;
async function firstOfGroups(snapshot, order, groups, all, after, limit) {
  const docs = after ? ofNewGroups(groups, all, await documentsAfter(snapshot, order, all, after)) : all;
  const groupOf2 = ({ place, doc }) => groups.bySegment[place]?.(doc) ?? 0;
  const candidates = await leaders(snapshot, order, groups, docs, limit + 1);
  for (let count = limit; ; count *= 2) {
    const found = await firstDocuments(snapshot, order, candidates, count);
    const firsts = /* @__PURE__ */ new Map();
    for (const each of found) if (!firsts.has(groupOf2(each))) firsts.set(groupOf2(each), each);
    if (firsts.size < limit && found.length === count) continue;
    const ranked = [...firsts.values()].slice(0, limit);
    const given = new Set(ranked.map(groupOf2));
    const more = candidates.some((own, place) => own.some((doc) => !given.has(groups.bySegment[place]?.(doc) ?? 0)));
    return { ranked, more };
  }
}
function ofNewGroups(groups, all, later) {
  const [{ members }, { members: left }] = [membersByGroup(groups, all), membersByGroup(groups, later)];
  return groups.bySegment.map(
    (groupOf2, place) => later[place].filter((doc) => left[groupOf2(doc)] === members[groupOf2(doc)])
  );
}
async function leaders({ budget }, { rules, ties }, groups, docs, count) {
  budget.work(12 * groups.count);
  const scratch = { best: new Float64Array(groups.count), seenIn: new Uint32Array(groups.count), pass: 0 };
  const races = groups.bySegment.map((groupOf2, place) => new Race(docs[place], groupOf2, count, scratch));
  const running = () => races.map((race) => race.docs);
  const apply = (scorers) => {
    budget.work(GROUP_WORK * lengthOf(running()));
    for (const [place, race] of races.entries()) race.narrow(scorers[place]);
  };
  for (const rule2 of rules) apply(rule2());
  const rough = await ties.roughly(running(), count);
  if (rough) apply(rough);
  return running();
}
var Race = class {
  docs;
  #groupOf;
  #count;
  #scratch;
  /** Groups that are surely among the first. All others that are left tie with each other so far. */
  #sure = /* @__PURE__ */ new Set();
  constructor(docs, groupOf2, count, scratch) {
    this.docs = docs;
    this.#groupOf = groupOf2;
    this.#count = count;
    this.#scratch = scratch;
  }
  narrow({ score }) {
    const { docs } = this;
    const { best, seenIn } = this.#scratch;
    const pass = ++this.#scratch.pass;
    const [scores, groups] = [new Float64Array(docs.length), new Uint32Array(docs.length)];
    const seen = [];
    for (let at = 0; at < docs.length; at++) {
      const [group, own] = [this.#groupOf(docs[at]), score(docs[at])];
      if (seenIn[group] !== pass) seen.push(group);
      if (seenIn[group] !== pass || own < best[group]) best[group] = own;
      seenIn[group] = pass;
      groups[at] = group;
      scores[at] = own;
    }
    const sure = this.#sure;
    const tied = sure.size === 0 ? seen : seen.filter((group) => !sure.has(group));
    const needed = this.#count - sure.size;
    const edge = lowest(new Float64Array(tied.map((group) => best[group])), needed)[needed - 1] ?? Number.POSITIVE_INFINITY;
    for (const group of tied) if (best[group] < edge) sure.add(group);
    const kept = new Uint32Array(docs.length);
    let length = 0;
    for (let at = 0; at < docs.length; at++) {
      const group = groups[at];
      if (scores[at] === best[group] && (scores[at] <= edge || sure.has(group)))
        kept[length++] = docs[at];
    }
    this.docs = kept.subarray(0, length);
  }
};

// ../../work/typing/src/core/query/segments/distance.ts
var NO_PLACE = 5;
var pointsOfColumn = /* @__PURE__ */ new WeakMap();
function distanceRule(segments, { field: field2, centre }, descending) {
  const columns = segments.map((segment2) => segment2.column(field2));
  return () => columns.map((column) => distanceScorer(column(), pointOf(centre), descending ? -1 : 1));
}
function distanceScorer(column, origin, sign) {
  const { codes, terms } = column;
  const points = pointsOf(column);
  const chordTo = (termCode) => {
    const at = 3 * (termCode - 1);
    return squaredChord(origin, points[at], points[at + 1], points[at + 2]);
  };
  return numericScorer((doc) => {
    const code = codes[doc];
    if (code > 0 && code <= terms.length) return sign * chordTo(code);
    const chords = column.termCodesOf(code).map(chordTo);
    return chords.length === 0 ? NO_PLACE : sign * Math.min(...chords);
  });
}
function pointsOf(column) {
  const known = pointsOfColumn.get(column);
  if (known) return known;
  const points = new Float64Array(3 * column.terms.length);
  for (const [place, term] of column.terms.entries()) points.set(pointOf(term), 3 * place);
  pointsOfColumn.set(column, points);
  return points;
}

// ../../work/typing/src/core/query/segments/ties.ts
var FEW = 20;
function tiesByText({ segments }, definition, descending = false) {
  const directed = (key) => descending ? inverted(key) : key;
  const segmentAt = (place) => segments[place];
  return {
    keyOf: (document) => directed(orderKeyOf(definition, document, idOfDocument(definition, document))),
    async split(docs, key) {
      const parts = docs.map((own, place) => {
        const { first, end } = segmentAt(place).documentsAround(directed(key));
        const [from = 0, to = 0] = [first, end].map((edge) => bisect(own.length, (at) => own[at] >= edge));
        return { after: descending ? own.subarray(0, from) : own.subarray(to), unsure: own.subarray(from, to) };
      });
      return { after: parts.map(({ after }) => after), unsure: parts.map(({ unsure }) => unsure) };
    },
    roughly: async () => segments.map(() => numericScorer((doc) => descending ? -doc : doc)),
    // The directory has bounds on the keys in each block. Once `count` documents lie within some bound, no block beyond it matters.
    async shortlist(docs, count) {
      const firsts = docs.map(
        (own) => descending ? own.subarray(Math.max(0, own.length - count)) : own.subarray(0, count)
      );
      const blocks = firsts.flatMap((own, place) => [...own].map((doc) => segmentAt(place).documentBlock(doc)));
      const bounds = blocks.map(({ from, to }) => descending ? from : to).sort(compareBytes);
      const bound = bounds.at(descending ? -count : count - 1);
      if (bound === void 0) return firsts;
      return firsts.map(
        (own, place) => own.filter((doc) => {
          const { from, to } = segmentAt(place).documentBlock(doc);
          return descending ? to > bound : from < bound;
        })
      );
    }
  };
}
function tiesById({ segments, loader, budget }, definition) {
  const prefixScorers = async (docs) => {
    const prefixes = segments.map((segment2, place) => segment2.idPrefixes(docs[place]));
    await loader.load();
    return prefixes.map((later) => numericScorer(later()));
  };
  return {
    keyOf: (document) => idOfDocument(definition, document),
    async split(docs, key) {
      if (lengthOf(docs) <= FEW) return { after: none(docs), unsure: docs };
      const { after, equal } = splitAtKey(docs, await prefixScorers(docs), prefixOfId(key), budget);
      return { after, unsure: equal };
    },
    roughly: async (docs, count) => lengthOf(docs) <= count + FEW ? void 0 : prefixScorers(docs),
    async shortlist(docs, count) {
      if (lengthOf(docs) <= count + FEW) return docs;
      const { before, equal } = splitAtCount(docs, await prefixScorers(docs), count, budget);
      return union(before, equal);
    }
  };
}

// ../../work/typing/src/core/query/segments/order.ts
function fieldOrder(snapshot, definition, { sort, rankBy, text: text2, origin }) {
  const { segments } = snapshot;
  const ruleOf = (key) => key.field === origin?.field ? distanceRule(segments, origin, key.descending) : sortRule(segments, key);
  const ranking = rankBy && (text2 || sort.length === 0) ? [ruleOf(rankBy)] : [];
  const last = sort.at(-1);
  if (!last) return { sort: [], rankBy: ranking, ties: tiesByText(snapshot, definition) };
  if (text2 || last.field !== orderField(definition)) {
    return { sort: sort.map(ruleOf), rankBy: ranking, ties: tiesById(snapshot, definition) };
  }
  const rules = sort.slice(0, -1).map(ruleOf);
  if (last.descending) rules.push(missingLast(segments, last.field));
  return { sort: rules, rankBy: [], ties: tiesByText(snapshot, definition, last.descending) };
}
function missingLast(segments, field2) {
  const infos = segments.map((segment2) => segment2.textInfo(field2));
  return () => infos.map((later) => later()).map((info) => numericScorer((doc) => Number(textLength(info[doc]) === 0)));
}

// ../../work/typing/src/core/query/segments/pins.ts
var Pins = class {
  /** By segment, and then in the order of the pins. */
  #docs;
  /** Asks for the blocks that lead to them. */
  constructor(segments, definition, keys) {
    const keyOf5 = (key) => identityOf(definition).map((part) => [part.name, keyValue(part, key[part.name])]);
    const ids = new Set(keys.map((key) => itemId(definition, Object.fromEntries(keyOf5(key)))));
    this.#docs = segments.map((segment2) => [...ids].map((id) => segment2.find(id)));
  }
  /** The same documents, and those pinned ones that are `visible`. */
  addedTo(documents, visible) {
    return documents.map((flags, place) => {
      const widened = flags.slice();
      for (const doc of this.#docs[place]?.flatMap((find) => find() ?? []) ?? [])
        widened[doc] = visible[place]?.[doc] ?? 0;
      return widened;
    });
  }
  rule = () => this.#docs.map((finds) => {
    const places = new Map(finds.map((find, place) => [find(), place]));
    return numericScorer((doc) => places.get(doc) ?? finds.length);
  });
};

// ../../work/typing/src/core/query/segments/relevance.ts
var POSITIONS_PER_FIELD = 2 ** 24;
var Relevance = class {
  #words;
  #best;
  #isUnspaced;
  #unsplit;
  #verbatim;
  #forOrWith;
  /** The query's last word before any "for" or "with". English puts the thing itself there; Japanese names do not. */
  #noun;
  #rarestFirst;
  #textInfos;
  constructor({ words: words2, unsplit, verbatim, accessory, rarestFirst }, textInfos) {
    this.#forOrWith = accessory[0]?.found;
    const last = words2.findLast(({ word }) => !word.describes);
    this.#noun = last && /[a-z]{2}$/.test(last.word.name) ? last.found : void 0;
    this.#verbatim = verbatim[0]?.found;
    this.#words = words2;
    this.#best = words2.map(({ found }) => found.best);
    this.#isUnspaced = words2.map(({ word }) => hasUnspaced(word.name));
    this.#unsplit = unsplit.map(({ found }) => found.best);
    this.#rarestFirst = rarestFirst;
    this.#textInfos = textInfos;
  }
  reasons(doc) {
    return {
      words: this.words(doc),
      lacks: this.#rarestFirst.filter(({ found }) => found.best[doc] === 0).map(({ word }) => word.name),
      indirect: this.indirect(doc),
      split: this.split(doc) === 1,
      partial: this.partial(doc),
      field: this.field(doc),
      accessory: this.accessory(doc),
      endsName: this.endsName(doc) === 1,
      sideBySide: this.sideBySide(doc),
      punctuation: this.punctuation(doc),
      asTyped: this.asTyped(doc),
      wholeText: this.wholeText(doc) === 1,
      occurrences: this.occurrences(doc),
      length: this.length(doc) || null
    };
  }
  words(doc) {
    return this.#sum(doc, one);
  }
  /** Lacking one word is worse than lacking all that are commoner. */
  lacks(doc) {
    let score = 0;
    for (const { found } of this.#rarestFirst) score = 2 * score + Number(found.best[doc] === 0);
    return score;
  }
  indirect(doc) {
    return this.#sum(doc, oneIfIndirect);
  }
  split(doc) {
    for (const best of this.#unsplit) if (best[doc] === 0) return 1;
    return 0;
  }
  partial(doc) {
    return this.#sum(doc, gradeOfQuality);
  }
  field(doc) {
    return this.#sum(doc, fieldOfQuality);
  }
  accessory(doc) {
    const marker = this.#forOrWith ? firstInName(this.#forOrWith, doc) : void 0;
    if (!marker) return 0;
    return this.#words.filter(({ word, found }) => !word.describes && (firstInName(found, doc) ?? 0) > marker).length;
  }
  endsName(doc) {
    const [noun, marker] = [this.#noun, this.#forOrWith];
    for (let each = noun?.first(doc) ?? 0; noun && each !== 0; each = noun.next(each)) {
      if (noun.field(each) !== 0 || !(noun.flags(each) & FLAGS.typed)) continue;
      if (noun.flags(each) & FLAGS.endsClause || marker && firstInName(marker, doc) === noun.to(each)) return 1;
    }
    return 0;
  }
  sideBySide(doc) {
    if (this.#verbatim?.first(doc)) return this.#words.length;
    let pairs = 0;
    for (let place = 1; place < this.#words.length; place++) {
      const [left, right] = [this.#found(place - 1), this.#found(place)];
      const slack = this.#isUnspaced[place - 1] && this.#isUnspaced[place] ? 1 : 0;
      pairs += Number(isFollowed(left, right, doc, slack));
    }
    return pairs;
  }
  punctuation(doc) {
    return this.#wordsWith(doc, FLAGS.samePunctuation, 0);
  }
  asTyped(doc) {
    return this.#wordsWith(doc, FLAGS.sameGaps, FLAGS.typed);
  }
  wholeText(doc) {
    const verbatim = this.#verbatim;
    for (let each = verbatim?.first(doc) ?? 0; verbatim && each !== 0; each = verbatim.next(each))
      if (verbatim.flags(each) & FLAGS.startsText && verbatim.flags(each) & FLAGS.endsText) return 1;
    let edges = 0;
    for (const { found } of this.#words)
      for (let each = found.first(doc); each !== 0; each = found.next(each)) edges |= found.flags(each);
    return edges & FLAGS.startsText && edges & FLAGS.endsText ? Number(this.#fillsText(doc)) : 0;
  }
  /** Whether a text is the query itself, once both are folded. */
  sameText(doc) {
    const { length } = this.#words;
    const pairs = this.#verbatim ? length : length - 1;
    return Number(this.wholeText(doc) === 1 && this.sideBySide(doc) === pairs && this.asTyped(doc) === length);
  }
  occurrences(doc) {
    let pairs = 0;
    for (const { found } of this.#words) {
      let fields = 0;
      for (let each = found.first(doc); each !== 0; each = found.next(each)) {
        const bit = 1 << found.field(each);
        if (!(fields & bit)) pairs++;
        fields |= bit;
      }
    }
    return pairs;
  }
  length(doc) {
    let field2 = this.#textInfos.length;
    for (const best of this.#best) if (best[doc] !== 0) field2 = Math.min(field2, fieldOfQuality(best[doc]));
    return textLength(this.#textInfos[field2]?.()[doc] ?? 0);
  }
  #found(place) {
    return this.#words[place].found;
  }
  #sum(doc, measure) {
    let sum2 = 0;
    for (const best of this.#best) if (best[doc] !== 0) sum2 += measure(best[doc]);
    return sum2;
  }
  /** Japanese is written with and without separators alike, so there only the letters have to be the same. */
  #wordsWith(doc, gaps, flags) {
    let count = 0;
    for (let place = 0; place < this.#words.length; place++) {
      const found = this.#found(place);
      const wanted = flags | (this.#isUnspaced[place] ? 0 : gaps);
      let each = found.first(doc);
      while (each !== 0 && (found.flags(each) & wanted) !== wanted) each = found.next(each);
      count += Number(each !== 0);
    }
    return count;
  }
  /** Whether every word is in one text, and that text has no other letter. */
  #fillsText(doc) {
    const spans = [];
    for (const [word, { found }] of this.#words.entries()) {
      for (let each = found.first(doc); each !== 0; each = found.next(each)) {
        spans.push({ from: startOf2(found, each), to: endOf2(found, each), flags: found.flags(each), word });
      }
    }
    let run = { end: -1, flags: 0, words: /* @__PURE__ */ new Set() };
    for (const { from, to, flags, word } of spans.sort((a, b) => a.from - b.from)) {
      if (from > run.end) run = { end: to, flags: 0, words: /* @__PURE__ */ new Set() };
      run.end = Math.max(run.end, to);
      run.flags |= flags;
      run.words.add(word);
      if (run.flags & FLAGS.startsText && run.flags & FLAGS.endsText && run.words.size === this.#words.length)
        return true;
    }
    return false;
  }
};
function one() {
  return 1;
}
function oneIfIndirect(quality) {
  return Number(isIndirectQuality(quality));
}
function firstInName(found, doc) {
  let first;
  for (let each = found.first(doc); each !== 0; each = found.next(each))
    if (found.field(each) === 0) first = Math.min(first ?? Number.POSITIVE_INFINITY, found.from(each));
  return first;
}
function startOf2(found, each) {
  return found.field(each) * POSITIONS_PER_FIELD + found.from(each);
}
function endOf2(found, each) {
  return found.field(each) * POSITIONS_PER_FIELD + found.to(each);
}
function isFollowed(left, right, doc, slack) {
  const first = left.first(doc);
  if (first === 0) return false;
  const ends = left.next(first) === 0 ? void 0 : /* @__PURE__ */ new Set();
  for (let each = first; ends && each !== 0; each = left.next(each)) ends.add(endOf2(left, each));
  for (let each = right.first(doc); each !== 0; each = right.next(each)) {
    for (let gap = 0; gap <= slack; gap++) {
      const end = startOf2(right, each) - gap;
      if (ends ? ends.has(end) : end === endOf2(left, first)) return true;
    }
  }
  return false;
}

// ../../work/typing/src/core/query/segments/word-finder.ts
var WordFinder = class {
  snapshot;
  text;
  /** The documents that the caller may see. Nothing about how `q` is read may depend on any other. */
  visible;
  #found = /* @__PURE__ */ new Map();
  #textInfos;
  #candidates;
  /** Asks for the blocks of the words as they were typed. */
  constructor(snapshot, text2, visible) {
    const { words: words2, phrases, excluded, verbatim, accessory } = text2.words;
    this.snapshot = snapshot;
    this.text = text2;
    this.visible = visible;
    this.#textInfos = excluded.length > 0 ? text2.fields.map((field2) => snapshot.segments.map((each) => each.textInfo(field2))) : [];
    this.#want([...words2, ...phrases, ...excluded, ...verbatim, ...accessory]);
  }
  load(words2) {
    this.#want(words2);
    return this.snapshot.loader.load();
  }
  /** By segment, of a word that has been loaded. */
  occurrences(word) {
    return this.#found.get(word)();
  }
  /** The visible documents that have every phrase and nothing excluded. A text that could not be read may have anything. */
  get candidates() {
    const { phrases, excluded } = this.text.words;
    const unusable = (infos) => infos.map((info) => info().map((packed) => Number(hasUnusableText(packed))));
    this.#candidates ??= difference(intersection(this.visible(), this.#best(phrases)), [
      ...this.#best(excluded),
      ...this.#textInfos.map(unusable)
    ]);
    return this.#candidates;
  }
  /** The candidates that have all of these words. */
  having(words2) {
    return intersection(this.candidates, this.#best(words2));
  }
  /** Those that need no reading, word form or synonym for it. */
  havingDirectly(words2) {
    const direct = (best) => best.map((quality) => isIndirectQuality(quality) ? 0 : quality);
    return intersection(
      this.candidates,
      this.#best(words2).map((bySegment) => bySegment.map(direct))
    );
  }
  /** The best `GRADE` at which a visible document has the word; undefined if none has it. */
  bestGrade(word) {
    let best;
    for (const [place, found] of this.occurrences(word).entries()) {
      const visible = this.visible()[place];
      for (let each = 1; each <= found.count; each++) {
        if (visible[found.doc(each)])
          best = Math.min(best ?? Number.POSITIVE_INFINITY, gradeOfFlags(found.flags(each)));
      }
    }
    return best;
  }
  /** How many documents of a set have the word. */
  countAmong(word, set) {
    return this.occurrences(word).reduce(
      (sum2, found, place) => sum2 + found.documentsAmong(set[place]),
      0
    );
  }
  #best(words2) {
    const { segments, budget } = this.snapshot;
    budget.work(words2.length * segments.reduce((sum2, { size }) => sum2 + size, 0));
    return words2.map((word) => this.occurrences(word).map(({ best }) => best));
  }
  #want(words2) {
    const { segments, budget } = this.snapshot;
    const { fields, wordStartsOnly } = this.text;
    for (const word of words2.filter((each) => !this.#found.has(each))) {
      const spellings = word.spellings.map((spelling) => wordStartsOnly ? { ...spelling, starts: true } : spelling);
      const searches = segments.map((segment2) => {
        const inField = (field2, place) => spellings.map((spelling) => findSpelling(segment2, field2, spelling, budget)).map((add) => (found) => add(found, place << FIELD_SHIFT));
        return { segment: segment2, adds: fields.slice(0, word.inFirstField ? 1 : void 0).flatMap(inField) };
      });
      let all;
      const find = ({ segment: segment2, adds }) => {
        const found = new Occurrences(segment2.size, budget);
        for (const add of adds) add(found);
        return found;
      };
      this.#found.set(word, () => all ??= searches.map(find));
    }
  }
};

// ../../work/typing/src/core/query/segments/text-match.ts
var TextMatch = class {
  #finder;
  #interpreter;
  /** By segment and then by field. */
  #textInfos;
  /** Asks for the blocks that the words need as they were typed, and for those that rank them if `ranked`. */
  constructor(snapshot, text2, visible, ranked) {
    this.#finder = new WordFinder(snapshot, text2, visible);
    this.#interpreter = new Interpreter(this.#finder);
    this.#textInfos = snapshot.segments.map(
      (segment2) => ranked ? text2.fields.map((field2) => segment2.textInfo(field2)) : []
    );
  }
  interpret() {
    return this.#interpreter.interpret();
  }
  /** The items that have every word. A `q` without a letter or digit finds nothing. */
  async hits(interpretation) {
    const finder = this.#finder;
    const { words: words2, unsplit } = this.#wordsOf(interpretation);
    await finder.load([...words2, ...unsplit]);
    const asksNothing = Object.values(finder.text.words).every(({ length }) => length === 0);
    const documents = asksNothing ? finder.visible().map(({ length }) => new Uint8Array(length)) : finder.having(words2);
    return this.#matches(documents, words2, unsplit, []);
  }
  /** The items that have any of the words, dropped ones included. Undefined if they could only be the hits. */
  async nearMisses(interpretation) {
    const finder = this.#finder;
    const kept = this.#wordsOf(interpretation).words;
    const typed = finder.text.words.words.map(({ name: name2 }) => name2);
    const words2 = [...kept, ...interpretation.dropped.map((name2) => this.#interpreter.wordOf({ name: name2 }))];
    const { phrases } = finder.text.words;
    if (words2.length === 0 || words2.length + phrases.length < 2) return void 0;
    if (words2.every(({ name: name2 }) => typed.includes(name2)))
      words2.sort((a, b) => typed.indexOf(a.name) - typed.indexOf(b.name));
    await finder.load(words2);
    const anyWord = finder.candidates.map(({ length }) => new Uint8Array(length).fill(Number(phrases.length > 0)));
    for (const word of words2) {
      for (const [place, found] of finder.occurrences(word).entries()) {
        for (let each = 1; each <= found.count; each++) anyWord[place][found.doc(each)] = 1;
      }
    }
    const counts = new Map(words2.map((word) => [word, finder.countAmong(word, finder.visible())]));
    const rarestFirst = words2.toSorted(
      (a, b) => Number(isDetail(a)) - Number(isDetail(b)) || (counts.get(a) ?? 0) - (counts.get(b) ?? 0)
    );
    return this.#matches(intersection(finder.candidates, [anyWord]), words2, [], rarestFirst);
  }
  #wordsOf({ words: words2 }) {
    const wholes = new Set(words2.flatMap(({ whole }) => whole ?? []));
    return {
      words: words2.map((choice) => this.#interpreter.wordOf(choice)),
      unsplit: [...wholes].map((name2) => this.#interpreter.wordOf({ name: name2 }))
    };
  }
  #matches(documents, words2, unsplit, rarestFirst) {
    const finder = this.#finder;
    const ranked = [...words2, ...finder.text.words.phrases];
    const foundIn = (place, list) => list.map((word) => ({ word, found: finder.occurrences(word)[place] }));
    return {
      documents,
      relevance: this.#textInfos.map(
        (infos, place) => new Relevance(
          {
            words: foundIn(place, ranked),
            unsplit: foundIn(place, unsplit),
            verbatim: foundIn(place, finder.text.words.verbatim),
            accessory: foundIn(place, finder.text.words.accessory),
            rarestFirst: foundIn(place, rarestFirst)
          },
          infos
        )
      ),
      positions: (place, doc, field2) => foundIn(place, ranked).map(({ found }) => {
        const spans = [];
        for (let each = found.first(doc); each !== 0; each = found.next(each)) {
          if (finder.text.fields[found.field(each)] === field2) spans.push([found.from(each), found.to(each)]);
        }
        return spans;
      })
    };
  }
};

// ../../work/typing/src/core/query/segments/visible.ts
function visiblePart(snapshot, filters) {
  const visibility = visibilityOf(filters);
  if (!visibility) return snapshot;
  const { segments, budget, live } = snapshot;
  const wanted = segments.map((segment2) => documentsMeeting(segment2, visibility, budget));
  let visible;
  budget.hideItems();
  return { ...snapshot, live: () => visible ??= intersection(live(), [wanted.map((later) => later())]) };
}
async function visibleHits(read, after, limit, units) {
  const ranked = [];
  let left = units;
  for (; ; ) {
    const stretch = await read(ranked.at(-1)?.position ?? after, limit - ranked.length);
    for (const each of stretch.ranked) {
      left -= readUnits(itemBytes(copyToAttributes(each.document.copy)), false);
      if (left < 0 && ranked.length > 0) return { ranked, more: true };
      ranked.push(each);
    }
    if (!stretch.more || ranked.length === limit) return { ranked, more: stretch.more };
  }
}

// ../../work/typing/src/core/query/segments/search.ts
var RELATED_ITEMS = 10;
var SegmentSearch = class _SegmentSearch {
  interpretation;
  #snapshot;
  #definition;
  #query;
  #options;
  #conditions = /* @__PURE__ */ new Map();
  #text;
  #fieldOrder;
  #pins;
  #words;
  #groups;
  #hits;
  static async start(snapshot, definition, query, options) {
    if (query.cursor && !query.cursor.after) refuseCursor("is from before this index was upgraded");
    const search = new _SegmentSearch(visiblePart(snapshot, query.filters), definition, query, options);
    await snapshot.loader.load();
    const { distinct: distinct5 } = query;
    search.#groups = distinct5 && groupsOf(snapshot.segments.map((segment2) => segment2.column(distinct5)()));
    const text2 = search.#text;
    if (!text2) return search;
    search.interpretation = query.cursor?.interpretation ?? options.interpretation ?? await text2.interpret();
    search.#words = await text2.hits(search.interpretation);
    return search;
  }
  constructor(snapshot, definition, query, options) {
    const { segments, budget, live } = snapshot;
    const { filters, text: text2, facets, stats, by, distinct: distinct5, pinned } = query;
    const isOrdered = options.kind !== "count";
    this.#snapshot = snapshot;
    this.#definition = definition;
    this.#query = query;
    this.#options = options;
    for (const filter of filters.filter((each) => !each.isVisibility && !isMetByScope(definition, each))) {
      const wanted = segments.map((segment2) => documentsMeeting(segment2, filter, budget));
      let met;
      this.#conditions.set(filter, () => met ??= wanted.map((later) => later()));
    }
    const { predicate } = query;
    if (predicate) {
      const wanted = segments.map((segment2) => documentsSatisfying(segment2, predicate, budget));
      let met;
      this.#conditions.set(predicate, () => met ??= wanted.map((later) => later()));
    }
    for (const field2 of [...facets.map((facet) => facet.field), stats, by ?? [], distinct5 ?? []].flat()) {
      for (const segment2 of segments) segment2.column(field2);
    }
    this.#text = text2 && new TextMatch(snapshot, text2, live, isOrdered);
    this.#fieldOrder = fieldOrder(snapshot, definition, isOrdered ? query : { sort: [] });
    this.#pins = pinned.length > 0 ? new Pins(segments, definition, pinned) : void 0;
  }
  /** How many items have the words of `q`, whatever the conditions. */
  get wordHits() {
    return sizeOf(this.#words?.documents ?? this.#snapshot.live());
  }
  async page(limit) {
    const { ranked, more } = await this.#first(this.#order(), this.#allHits, this.#query.cursor?.after, limit);
    return {
      hits: ranked.map((each) => this.#hitOf(each, this.#words)),
      next: more ? { after: ranked.at(-1)?.position, interpretation: this.interpretation } : void 0,
      stopped: more && ranked.length < limit,
      onlyPins: this.#hasOnlyPins
    };
  }
  async count(needs) {
    return { matches: await this.matches(this.#query.filters, needs), stopped: false, onlyPins: this.#hasOnlyPins };
  }
  async matches(filters, _needs) {
    const lists = filters === this.#query.filters ? this.#allHits : listsOf(this.#documents(filters));
    const parts = this.#snapshot.segments.map((segment2, place) => ({
      docs: lists[place],
      column: (field2) => segment2.column(field2)()
    }));
    return { count: this.#countOf(lists), exact: true, parts, groups: this.#groups };
  }
  async related() {
    const { filters, text: text2 } = this.#query;
    const { interpretation } = this;
    if (!interpretation || !this.#words || text2?.matchAll) return [];
    if (interpretation.dropped.length === 0 && this.#countOf(this.#allHits) >= ENOUGH_HITS) return [];
    const near = await this.#text?.nearMisses(interpretation);
    if (!near) return [];
    const others = listsOf(difference(this.#meeting(near.documents, filters), [this.#documents(filters)]));
    const docs = this.#groups ? withoutGroupsOf(this.#groups, others, this.#allHits) : others;
    const order = {
      rules: rulesNamed(RELATED_RULES, this.#fieldOrder, near.relevance),
      ties: tiesByText(this.#snapshot, this.#definition)
    };
    const { ranked } = await this.#first(order, docs, void 0, RELATED_ITEMS);
    return ranked.map((each) => this.#hitOf(each, near));
  }
  plan() {
    const { text: text2, sort, rankBy } = this.#query;
    const { segments, budget } = this.#snapshot;
    const order = sort[0]?.field.name ?? (text2 ? "relevance" : (rankBy?.field ?? orderField(this.#definition))?.name) ?? "";
    const stored = segments.filter(({ file }) => !file.data).length;
    return {
      answeredBy: "segments",
      order,
      segments: stored,
      ranges: budget.ranges,
      heads: { count: 0, readUnits: 0 }
    };
  }
  get #allHits() {
    this.#hits ??= listsOf(this.#documents(this.#query.filters));
    return this.#hits;
  }
  #documents(filters) {
    const live = this.#snapshot.live();
    const documents = this.#words?.documents ?? live;
    return this.#meeting(this.#pins?.addedTo(documents, live) ?? documents, filters);
  }
  get #hasOnlyPins() {
    return this.#pins !== void 0 && sizeOf(this.#meeting(this.#words?.documents ?? [], this.#query.filters)) === 0;
  }
  #countOf(docs) {
    return this.#groups ? membersByGroup(this.#groups, docs).size : lengthOf(docs);
  }
  #first(order, all, after, limit) {
    const read = (from, count) => this.#affordable(order, all, from, count);
    const units = this.#snapshot.budget.unitsForVisibleHits;
    return units === void 0 ? read(after, limit) : visibleHits(read, after, limit, units);
  }
  async #affordable(order, all, after, limit) {
    const snapshot = this.#snapshot;
    if (this.#groups) return firstOfGroups(snapshot, order, this.#groups, all, after, limit);
    const docs = after ? await documentsAfter(snapshot, order, all, after) : all;
    const ranked = await firstDocuments(snapshot, order, docs, limit);
    return { ranked, more: ranked.length < lengthOf(docs) };
  }
  #meeting(documents, filters) {
    const met = [...filters, this.#query.predicate].flatMap((each) => (each && this.#conditions.get(each)) ?? []).map((later) => later());
    this.#snapshot.budget.work((met.length + 4) * documents.reduce((sum2, { length }) => sum2 + length, 0));
    return intersection(documents, met);
  }
  #order() {
    const { sort, rankBy, ties } = this.#fieldOrder;
    const names = this.#options.kind === "suggest" ? SUGGESTION_RULES : SEARCH_RULES;
    const rules = this.#words ? rulesNamed(names, this.#fieldOrder, this.#words.relevance) : [...sort, ...rankBy];
    return { rules: this.#pins ? [this.#pins.rule, ...rules] : rules, ties };
  }
  #hitOf({ place, doc, document }, words2) {
    const definition = this.#definition;
    const { text: text2, filters } = this.#query;
    const relevance = words2?.relevance[place];
    return {
      copy: document.copy,
      reasons: relevance && (() => relevance.reasons(doc)),
      marks: (wanted) => [
        ...(text2?.fields ?? []).filter(wanted).flatMap((field2) => markPositions(definition, document, field2, words2?.positions(place, doc, field2) ?? [])),
        ...[...filters, ...leavesOf(this.#query.predicate).flatMap(({ filter, negated }) => negated ? [] : filter)].filter(({ field: field2 }) => wanted(field2)).flatMap((filter) => markContains(definition, document, filter))
      ]
    };
  }
};

// ../../work/typing/src/core/query/segments/snapshot.ts
import { createHash as createHash5 } from "node:crypto";
var MAX_PENDING_BYTES = 8 * 1024 * 1024;
async function withSnapshot(lease, scope, options, work) {
  for (; ; ) {
    try {
      return await work(await readSnapshot(lease, scope, options));
    } catch (error) {
      if (!hasCode(error, "index.damaged")) throw error;
      const { segments } = await retry(lease.runtime, () => readManifest(lease, scope), READ_RETRIES);
      await lease.renew();
      if (!(error instanceof DamagedSegment) || segments.some(({ id }) => id === error.segment)) throw error;
    }
  }
}
async function readSnapshot(lease, scope, { cache, consistent, newBudget }) {
  const { runtime, generation } = lease;
  const { definition } = generation;
  const budget = newBudget();
  const rows = await retry(runtime, () => readPending(lease, scope, consistent, budget), READ_RETRIES);
  const manifest = await retry(runtime, () => readManifest(lease, scope), READ_RETRIES);
  if (manifest.refill) {
    const message = `A repair of index "${lease.index}" has not finished. If none is running, run sakuin verify --repair.`;
    throw new SakuinError("index.damaged", message);
  }
  budget.rows("manifest", manifest.segments.length, readUnits(JSON.stringify(manifest.segments).length, true));
  const loader = new Loader(lease, cache, READ_RETRIES, budget);
  const stored = manifest.segments.map((info) => Segment.stored(loader, definition, info));
  await loader.load();
  const ids = rows.map(sortKeyOf);
  const overridden = stored.map((segment2) => ids.map((id) => segment2.find(id)));
  const segments = [...stored, pendingSegment(lease, loader, cache, scope, rows)];
  let live;
  const findLive = () => {
    const flags = liveDocuments(segments);
    for (const [place, copies] of overridden.entries()) {
      for (const doc of copies.flatMap((find) => find() ?? [])) flags[place][doc] = 0;
    }
    return flags;
  };
  return { segments, loader, budget, live: () => live ??= findLive() };
}
async function readPending(lease, scope, consistent, budget) {
  const rows = [];
  let total = 0;
  for await (const page of pendingPages(lease, scope, consistent)) {
    const bytes = sum(page.map(itemBytes));
    budget.rows("pending", page.length, readUnits(bytes, consistent));
    rows.push(...page);
    total += bytes;
    if (total > MAX_PENDING_BYTES)
      throw new SakuinError("index.unmerged", `Index "${lease.index}" has too many changes that wait for a merge.`);
  }
  return rows;
}
function pendingSegment({ generation }, loader, cache, scope, rows) {
  const versions = rows.map((row) => [sortKeyOf(row), row[REVISION]?.S]);
  const id = createHash5("sha256").update(JSON.stringify([generation.id, scope, versions])).digest("base64url");
  const cached = cache.get(id);
  const built = cached ?? buildSegment(
    generation.definition,
    rows.flatMap((row) => readPendingRow(generation, row).document ?? [])
  );
  if (!cached) cache.set(id, built, { size: built.data.length });
  return Segment.inMemory(loader, generation.definition, id, built);
}
function snapshotOf(lease, documents, budget) {
  const { definition } = lease.generation;
  const loader = new Loader(lease, createCache(0), READ_RETRIES, budget);
  const segments = [Segment.inMemory(loader, definition, "", buildSegment(definition, documents))];
  const live = liveDocuments(segments);
  return { segments, loader, budget, live: () => live };
}

// ../../work/typing/src/core/query/format-2/among.ts
var NANOS_PER_MS2 = 1000000n;
function searchAmong(lease, items, query, options) {
  const { definition } = lease.generation;
  const documents = [...items.values()].map((content) => documentOf(definition, content));
  return SegmentSearch.start(snapshotOf(lease, documents, new Budget(MAX_READ_UNITS)), definition, query, options);
}
function documentOf(definition, content) {
  const { omitted } = content.copy;
  const values = [...content.copy.values];
  for (const field2 of definition.fields) {
    for (const path2 of field2.from.filter((each) => omitted.includes(slotOf(definition, each)))) {
      const members = usable(termsIn(definition, content, field2)).map((term) => ({ S: textOf4(field2, term) }));
      const value = members.length > 1 ? { L: members } : members[0];
      values[slotOf(definition, path2)] ??= value && Object.values(itemOf([[path2, value]]))[0];
    }
  }
  return { copy: { values, omitted }, readings: [] };
}
function textOf4(field2, term) {
  if (field2.type === "date") return new Date(Number(BigInt(term) / NANOS_PER_MS2)).toISOString();
  return field2.type === "text" ? textOfTerm(term, field2).folded : term;
}

// ../../work/typing/src/core/query/format-2/items.ts
import pMap7 from "p-map";

// ../../work/typing/src/core/query/sorted/selection.ts
function isCount({ limit }) {
  return limit === Number.POSITIVE_INFINITY;
}

// ../../work/typing/src/core/query/sorted/choose-ranges.ts
var MAX_MERGED_PARTITIONS = 64;
function chooseRanges(layout, scope, selection) {
  const { definition } = layout;
  const { sort, ranges = [] } = selection;
  const filters = selection.filters.filter(({ field: field2 }) => !definition.require.includes(field2.name));
  const filterOn = (field2) => selection.filters.find((filter) => filter.field === field2);
  const sortedList = (field2) => ({
    ...sortedRange(layout, scope, field2, filterOn(field2)),
    descending: field2 === sort?.field && sort.descending
  });
  const narrowestList = ({ field: field2, clauses, acceptsMissing }) => {
    const orderBy = fieldNamed(definition.fields, field2.orderBy);
    const keywords = clauses.find(({ operator }) => operator === "eq")?.operands;
    if (!orderBy || !keywords || acceptsMissing || field2 === sort?.field) return sortedList(field2);
    if (keywords.length > 1 && keywords.length * definition.shards > MAX_MERGED_PARTITIONS) return sortedList(field2);
    const terms = termsOf(
      { ...field2, many: true },
      keywords.map((S) => ({ S }))
    );
    const { intervals, descending } = sortedList(orderBy);
    return { ...sortedList(field2), prefixes: valueKeys(field2, terms), intervals, descending };
  };
  const orderOf = (range2) => range2.prefixes[0] ? range2.field.orderBy : range2.field.name;
  const visibility = visibilityOf(filters);
  if (visibility) {
    const list = narrowestList(visibility);
    return { all: [list], walks: !sort || orderOf(list) === sort.field.name ? [list] : [] };
  }
  const narrowed = filters.toSorted((a, b) => Number(hasEq(b)) - Number(hasEq(a))).map(narrowestList);
  const lists = narrowed.filter(
    (list) => !narrowed.some((other) => other !== list && other.prefixes[0] && orderOf(other) === list.field.name)
  );
  if (sort) {
    const inOrder = lists.filter((list) => orderOf(list) === sort.field.name);
    const walks = inOrder.length > 0 ? inOrder : [sortedList(sort.field)];
    return { walks, all: [.../* @__PURE__ */ new Set([...walks, ...lists, ...ranges])] };
  }
  const bounded = lists.some(({ field: field2 }) => !field2.many || isSingleValue(filterOn(field2)));
  const leanest = leanestField(layout);
  const whole = bounded || lists.some(({ field: field2 }) => field2 === leanest) ? [] : [sortedList(leanest)];
  if (isCount(selection)) return { walks: [...whole, ...lists], all: [...whole, ...lists] };
  const all = [...lists, ...whole];
  return { walks: all, all, fallback: whole.length > 0 };
}
function sortedRange(layout, scope, field2, filter) {
  const { shards } = layout.definition;
  const partitions = Array.from({ length: shards }, (_, shard) => sortedPartition(layout, field2, scope, shard));
  const present = (filter ? valueIntervals(filter) : [EVERYTHING]).map((interval) => under(PRESENT, interval));
  const intervals = !filter || filter.acceptsMissing ? [...present, startingWith(MISSING)] : present;
  return { field: field2, partitions, prefixes: [""], intervals, descending: false };
}
function leanestField({ definition }) {
  const bulkOf = (field2) => 16 * Number(field2.many) + 8 * Number(field2.type === "text") + 4 * Number(listsSeveral(field2)) + 2 * Number(field2.type === "keyword") + Number(field2.orderBy !== void 0);
  return definition.fields.reduce((best, field2) => bulkOf(field2) < bulkOf(best) ? field2 : best);
}
function isSingleValue(filter) {
  const [first] = filter?.clauses ?? [];
  return first?.operator === "eq" && first.operands.length === 1;
}
function valueIntervals({ field: field2, clauses }) {
  const intervalsOfClause = ({ tests }) => unite(tests.flatMap((test) => test.intervals));
  return (field2.many ? clauses.slice(0, 1) : clauses).map(intervalsOfClause).reduce(intersect, [EVERYTHING]);
}
function hasEq({ clauses }) {
  return clauses.some(({ operator }) => operator === "eq");
}

// ../../work/typing/src/core/query/format-2/items.ts
var CONCURRENT_READS2 = 8;
var MOST_SAMPLED_RANGES = 40;
var FORMAT_2_LIMITS = {
  smallScope: 5e3,
  entries: 15e3,
  someEntries: 600,
  walkedItems: 2e3,
  readUnits: 2e3,
  characters: 1e6
};
var ItemReader = class {
  lease;
  limits = FORMAT_2_LIMITS;
  #scope;
  #consistent;
  /** Undefined for an item that is no longer in the scope. */
  #known = /* @__PURE__ */ new Map();
  /** In the units of eventually consistent reads, so that `consistent` changes no answer. */
  #units = 0;
  constructor(lease, scope, consistent) {
    this.lease = lease;
    this.#scope = scope;
    this.#consistent = consistent;
  }
  /** All items, if the scope is small. */
  async all() {
    const { generation } = this.lease;
    const most = Math.ceil(this.limits.smallScope / SAMPLE_RATIO);
    if ((await this.#rows(samplePartition(generation, this.#scope), "", most)).length >= most) return void 0;
    const ranges = Array.from({ length: generation.definition.shards }, (_, shard) => ({
      partition: sortedPartition(generation, leanestField(generation), this.#scope, shard),
      prefix: "",
      holdsAll: true
    }));
    return this.#whole(ranges);
  }
  /** Every item that these lead to. */
  having(lookups) {
    return this.#whole(this.#rangesOf(lookups));
  }
  /** The first few items that each of these leads to. */
  async some(lookups) {
    const ranges = this.#rangesOf(lookups).slice(0, MOST_SAMPLED_RANGES);
    const most = Math.ceil(this.limits.someEntries / ranges.length);
    const candidates = await pMap7(ranges, (range2) => this.#candidates(range2, most), { concurrency: CONCURRENT_READS2 });
    return this.complete(candidates.flat(), this.#units + this.limits.someEntries);
  }
  /** Reads the heads of those that lack a value. */
  async complete(candidates, mostUnits = this.limits.readUnits) {
    const { runtime, generation } = this.lease;
    const { definition } = generation;
    for (const [id, copy] of candidates) if (copy?.omitted.length === 0) this.#known.set(id, { copy });
    const ids = [...new Set(candidates.map(([id]) => id))];
    const missing = ids.filter((id) => !this.#known.has(id));
    if (missing.length > 0 && this.#units + missing.length * readUnits(0, false) > mostUnits) return void 0;
    for (const batch of chunks(missing, MAX_BATCH_GET)) {
      if (this.#units > mostUnits) return void 0;
      const keys = batch.map((id) => headKey(generation, id));
      const request = { table: definition.indexTable, keys, consistent: this.#consistent };
      for (const id of batch) this.#known.set(id, void 0);
      for (const row of await retry(runtime, () => getAll(runtime, request), READ_RETRIES)) {
        this.#units += readUnits(itemBytes(row), false);
        const content = visibleContent(readHead(generation, row));
        if (scopesOf(definition, content).includes(this.#scope)) this.#known.set(ownerOf(row), content);
      }
    }
    const items = /* @__PURE__ */ new Map();
    for (const id of ids) {
      const content = this.#known.get(id);
      if (content) items.set(id, content);
    }
    const fields = definition.fields.filter(({ type }) => type === "text");
    const texts = [...items.values()].flatMap((item) => fields.flatMap((field2) => termsIn(definition, item, field2)));
    return sum(texts.map(({ length }) => length)) > this.limits.characters ? void 0 : items;
  }
  async #whole(ranges) {
    if (this.#units > this.limits.readUnits) return void 0;
    let candidates = [];
    const hasRoom = () => candidates.length < this.limits.entries && this.#units <= this.limits.readUnits;
    for (const batch of chunks(ranges, CONCURRENT_READS2)) {
      const most = this.limits.entries - candidates.length;
      candidates = candidates.concat(...await Promise.all(batch.map((range2) => this.#candidates(range2, most))));
      if (!hasRoom()) return void 0;
    }
    return this.complete(candidates);
  }
  #rangesOf(lookups) {
    const ranges = lookups.flatMap(({ field: field2, letters, wordStartsOnly }) => {
      const { sections, prefix } = lookupOf(field2, letters, wordStartsOnly);
      return sections.map((section) => ({
        partition: suffixPartition(this.lease.generation, field2, this.#scope, section),
        prefix,
        holdsAll: field2.carry === "all"
      }));
    });
    return [...new Map(ranges.map((range2) => [`${range2.partition} ${range2.prefix}`, range2])).values()];
  }
  async #candidates({ partition, prefix, holdsAll }, most) {
    const { definition } = this.lease.generation;
    const rows = await this.#rows(partition, prefix, most);
    return rows.map((row) => [ownerOf(row), holdsAll ? copyFromAttributes(definition, row) : void 0]);
  }
  /** It ends early once the request has read too much. */
  async #rows(partition, prefix, most) {
    const { runtime, generation } = this.lease;
    const start = encodeStringPrefix(prefix);
    const request = {
      table: generation.definition.indexTable,
      partition: { name: "pk", value: { S: partition } },
      between: prefix ? { name: "sk", from: { B: toBinary(start) }, to: { B: toBinary(start + TOP) } } : void 0,
      consistent: this.#consistent
    };
    let rows = [];
    let after;
    do {
      const limit = most - rows.length;
      const page = await retry(runtime, () => runtime.store.query({ ...request, limit, after }), READ_RETRIES);
      this.#units += readUnits(sum(page.items.map(itemBytes)), false);
      rows = rows.concat(page.items);
      after = page.next;
    } while (after && rows.length < most && this.#units <= this.limits.readUnits);
    return rows;
  }
};

// ../../work/typing/src/core/query/format-2/lookups.ts
var LETTERS_BEFORE_TYPO = 3;
function lookupsOfMatches({ text: text2, filters }, interpretation) {
  const ofConditions = () => filters.filter(({ field: field2, acceptsMissing }) => field2.type === "text" && !acceptsMissing).flatMap(
    ({ field: field2, clauses }) => clauses.filter(({ operator }) => operator !== "exists").map(
      ({ operands }) => operands.map((operand) => ({ field: field2, letters: firstRun(fold(operand)), wordStartsOnly: false }))
    )
  );
  const ofWords = (search) => {
    const words2 = interpretation?.words.map((choice) => wordOf(search, choice)) ?? search.words.words;
    return [...words2, ...search.words.phrases].map((word) => lookupsOfWord(search, word));
  };
  const shortest = (lookups) => Math.min(...lookups.map(({ letters }) => Buffer.byteLength(letters)));
  return (text2 ? ofWords(text2) : ofConditions()).filter((lookups) => shortest(lookups) > 0).sort((a, b) => shortest(b) - shortest(a));
}
function lookupsOfNearMisses(text2, withTypos) {
  const { words: words2 } = text2.words;
  const parts = words2.flatMap(({ name: name2 }) => hasUnspaced(name2) ? partsOf3(name2) : []).map((name2) => plainWord(name2, text2.wording));
  const lookups = [...words2, ...parts].flatMap((word) => lookupsOfWord(text2, word));
  const starts2 = lookups.map(({ field: field2, letters }) => ({
    field: field2,
    letters: firstCharacters(letters, LETTERS_BEFORE_TYPO),
    wordStartsOnly: true
  }));
  if (withTypos) return [...lookups, ...starts2].filter(({ letters }) => letters !== "");
  return words2.length > 1 || parts.length > 0 ? lookups.filter(({ letters }) => letters !== "") : [];
}
function lookupsOfWord({ fields, wordStartsOnly }, { spellings }) {
  return spellings.flatMap(({ letters: all, gaps, starts: starts2, lastUpTo }) => {
    const letters = lastUpTo && all.length > 1 ? all.slice(0, -1) : all;
    const spaced = letters.map((letter, at) => gaps[at] ? ` ${letter}` : letter).join("");
    return fields.map((field2) => ({ field: field2, letters: firstRun(spaced), wordStartsOnly: wordStartsOnly || starts2 }));
  });
}
function firstRun(folded) {
  return (runsOf(folded)[0] ?? []).map(({ character }) => character).join("");
}

// ../../work/typing/src/core/query/sorted/conditions.ts
function conditionsOf2(filters, predicate) {
  const all = [...filters];
  for (const filter of necessaryFilters(predicate)) {
    const movesItems = listsSeveral(filter.field) && !filter.field.many;
    if (!movesItems && !all.some(({ field: field2 }) => field2 === filter.field)) all.push(filter);
  }
  return { filters: all, predicate: predicate && ((_, view) => satisfies(predicate, view)) };
}
function satisfies(predicate, view) {
  if (predicate.kind === "leaf") {
    const terms = view.terms(predicate.filter.field);
    return terms && (predicate.negated ? rejects : accepts)(predicate.filter, terms);
  }
  const decisive = predicate.kind === "or";
  let verdict = !decisive;
  for (const member of predicate.members) {
    const met = satisfies(member, view);
    if (met === decisive) return decisive;
    if (met === void 0) verdict = void 0;
  }
  return verdict;
}

// ../../work/typing/src/core/query/sorted/range.ts
function rangeName({ field: field2, prefixes }) {
  return JSON.stringify(["sorted", field2.name, prefixes[0] !== ""]);
}
function comparePositions2({ descending }, a, b) {
  if (!descending) return compareBytes(a, b);
  return Number(a.startsWith(MISSING)) - Number(b.startsWith(MISSING)) || compareBytes(b, a);
}
function repeats({ definition }, { field: field2 }) {
  return sortedBy(definition, field2).some(listsSeveral);
}
function positionOf(layout, range2, id, view) {
  const { field: field2, prefixes, intervals } = range2;
  if (sortedBy(layout.definition, field2).some((part) => !view.terms(part))) return void 0;
  const positions = sortedKeys(layout.definition, field2, (part) => view.terms(part) ?? []).flatMap(
    (key) => prefixes.filter((prefix) => key.startsWith(prefix)).map((prefix) => key.slice(prefix.length) + id)
  ).filter((position) => intervals.some((interval) => holds(interval, position)));
  return positions.sort((a, b) => comparePositions2(range2, a, b))[0] ?? null;
}

// ../../work/typing/src/core/query/sorted/view.ts
function viewOfContent({ definition }, content) {
  return { copy: content.copy, terms: (field2) => termsIn(definition, content, field2) };
}
function viewOfEntry({ definition }, row) {
  const copy = copyFromAttributes(definition, row);
  const known = /* @__PURE__ */ new Map();
  const terms = (field2) => {
    if (!known.has(field2)) {
      const isHeld = !slotsOf(definition, field2).some((slot) => copy.omitted.includes(slot));
      known.set(field2, isHeld ? termsIn(definition, { copy }, field2) : void 0);
    }
    return known.get(field2);
  };
  return { copy: copy.omitted.length === 0 ? copy : void 0, terms };
}
function mergeViews(a, b) {
  if (a.copy || b.copy || a === b) return a.copy ? a : b;
  return { terms: (field2) => a.terms(field2) ?? b.terms(field2) };
}

// ../../work/typing/src/core/query/sorted/evaluator.ts
var Evaluator = class {
  selection;
  layout;
  heads;
  #readers;
  /** Ranges that have been read whole, smallest first. Every match is in each of them. */
  complete = [];
  constructor({ layout, heads }, selection, readers) {
    this.selection = selection;
    this.layout = layout;
    this.heads = heads;
    this.#readers = readers;
  }
  /** Call after reading. */
  refresh() {
    this.complete = this.#readers.filter((reader) => reader.complete).sort((a, b) => a.byId.size - b.byId.size);
  }
  /** The most that is known of an item: its head, or else its entries. Null if it is ruled out without looking. */
  viewOf(id, own) {
    if (this.complete.some((reader) => !reader.byId.has(id))) return null;
    const head = this.heads.get(id);
    if (head !== void 0) return head;
    return own.copy ? own : this.#readers.flatMap((reader) => reader.byId.get(id)?.view ?? []).reduce(mergeViews, own);
  }
  /** Undefined if the view cannot tell. */
  matches(id, view) {
    const { filters, predicate } = this.selection;
    let verdict = true;
    for (const filter of filters) {
      const terms = view.terms(filter.field);
      const met2 = terms ? accepts(filter, terms) : isMetByScope(this.layout.definition, filter) || void 0;
      if (met2 === false) return false;
      if (met2 === void 0) verdict = void 0;
    }
    const met = predicate ? predicate(id, view) : true;
    return met && verdict;
  }
  /** Whether the view holds all that the answer needs of a match. A hit's view is one version, checked in full. */
  suffices(view) {
    const { needs } = this.selection;
    return needs === "hit" ? view.copy !== void 0 : needs.every((field2) => view.terms(field2) !== void 0);
  }
  positionOf(range2, id, view) {
    return positionOf(this.layout, range2, id, view);
  }
};

// ../../work/typing/src/core/query/sorted/gather.ts
var Gather = class {
  #evaluator;
  #order;
  /** Items that are neither ruled out nor known in full. Only these are evaluated again after a read. */
  #open;
  #settled = [];
  constructor(evaluator, order) {
    this.#evaluator = evaluator;
    this.#order = order;
  }
  /** Undefined until some range is complete. */
  advance() {
    const evaluator = this.#evaluator;
    const [smallest2] = evaluator.complete;
    if (!smallest2) return void 0;
    const open2 = [];
    const undecided = [];
    const partial = [];
    for (const entry of this.#open ?? smallest2.byId.values()) {
      const verdict = this.#verdict(entry);
      if (verdict === "miss") continue;
      if (verdict !== "unknown" && evaluator.suffices(verdict.view)) this.#settled.push(verdict);
      else {
        open2.push(entry);
        if (verdict === "unknown") undecided.push(entry.id);
        else partial.push(verdict);
      }
    }
    this.#open = open2;
    const matches = [...this.#settled, ...partial];
    const hits = matches.sort((a, b) => comparePositions2(this.#order, a.position, b.position)).slice(0, evaluator.selection.limit);
    const incomplete = hits.filter(({ view }) => !evaluator.suffices(view)).map(({ id }) => id);
    return { wanted: [...undecided, ...incomplete], hits, more: matches.length > hits.length };
  }
  #verdict({ id, view: own }) {
    const evaluator = this.#evaluator;
    const { after } = evaluator.selection;
    const view = evaluator.viewOf(id, own);
    const matches = view ? evaluator.matches(id, view) : false;
    if (!view || matches === false) return "miss";
    const position = isCount(evaluator.selection) && !after ? "" : evaluator.positionOf(this.#order, id, view);
    if (position === void 0) return "unknown";
    if (position === null || after && comparePositions2(this.#order, position, after.position) <= 0) return "miss";
    return matches ? { id, position, view } : "unknown";
  }
};

// ../../work/typing/src/core/query/sorted/sort-in-memory.ts
var FIRST_ENTRIES = 100;
async function sortInMemory(reads, selection, sort, ranges) {
  const filter = selection.filters.find(({ field: field2 }) => field2 === sort.field);
  const order = { ...sortedRange(reads.layout, reads.scope, sort.field, filter), descending: sort.descending };
  const readers = ranges.map((range2) => reads.reader(range2));
  const evaluator = new Evaluator(reads, selection, readers);
  const gather = new Gather(evaluator, order);
  for (; ; ) {
    evaluator.refresh();
    const gathering = gather.advance();
    if (gathering?.wanted.length === 0) {
      const { hits, more } = gathering;
      return { answeredBy: "gather", order, hits, position: more ? hits.at(-1)?.position : void 0, stopped: false };
    }
    const allowance = reads.allowance() + MAX_UNITS_PAST_BUDGET / (reads.consistent ? 2 : 1);
    if (allowance <= 0) refuse3(sort, ranges);
    const open2 = readers.find(({ complete }) => !complete);
    if (open2) await open2.next(Math.max(FIRST_ENTRIES, open2.entries.length)).make(allowance);
    else await reads.heads.fetch(gathering?.wanted ?? [], allowance);
  }
}
function refuse3({ field: field2 }, ranges) {
  const fix = `Leave out sort, raise readBudget, or give ${ranges[0]?.field.name} the option orderBy: ${field2.name}.`;
  throw new SakuinError("query.budget", `Too many items are visible to sort them by ${field2.name}. ${fix}`);
}

// ../../work/typing/src/core/query/sorted/steps.ts
var LEAST_FORECAST = 0.25;
var MOST_FORECAST = 0.5;
var MOST_FORECAST_WITH_HEADS = 4;
var READ_AHEAD_WEIGHT = 2;
var FALLBACK_HANDICAP = 10;
function nextSteps({ evaluator, readers, walks, fallback }, gathering, allowance) {
  const ahead = readers.filter((reader) => !reader.complete && !walks.some((walk) => walk.reader === reader));
  const rivals = ahead.length + walks.length - 1;
  const isSecondary = (place) => isCount(evaluator.selection) && place > 0;
  const samplingAllowance = rivals > 0 || gathering ? allowance : 0;
  return [
    ...gathering ? [gatherStep(evaluator, gathering)] : [],
    ...ahead.map((reader) => readAheadStep(reader, rivals * READ_AHEAD_WEIGHT)),
    ...walks.map((walk, place) => {
      const step = walkStep(walk, isSecondary(place) ? rivals : 1, samplingAllowance);
      return walk === fallback ? { ...step, forecast: step.forecast + FALLBACK_HANDICAP } : step;
    })
  ];
}
function gatherStep({ heads }, { wanted }) {
  const units = wanted.length * heads.unitsEach;
  return { forecast: units, least: units, likely: units, make: (allowance) => heads.fetch(wanted, allowance) };
}
function readAheadStep(reader, weight) {
  const { readUnits: readUnits2, unitsBehind, shards } = reader;
  const read = reader.sampleComplete ? reader.next(reader.entriesBehind) : reader.extendSample();
  const least = Math.max(read.least, unitsBehind);
  if (reader.sampleComplete) return { ...read, least, forecast: Math.max(read.likely, LEAST_FORECAST * readUnits2) };
  return { ...read, least, forecast: weight * shards * (readUnits2 + read.likely) };
}
function walkStep(walk, weight, allowance) {
  const { reader, readUnits: readUnits2, nextStep, expectedHits } = walk;
  const floor = Math.max(nextStep.likely, LEAST_FORECAST * readUnits2);
  const short = walk.hits.length + walk.needed - expectedHits;
  if (short <= 0 || reader.sampleComplete && !walk.paysForHeads) return { ...nextStep, walk, forecast: floor };
  const most = walk.paysForHeads ? MOST_FORECAST_WITH_HEADS : MOST_FORECAST;
  const beyondSample = (readUnits2 + reader.unitsBehind) * Math.min(most, short / (expectedHits + reader.shards));
  const forecast = weight * Math.max(floor, reader.unitsBehind + beyondSample);
  const sample = reader.extendSample();
  const samples = reader.shards > 1 && !walk.blocked && reader.unitsBehind + reader.shards * sample.likely < allowance;
  return samples ? { ...sample, forecast } : { ...nextStep, walk, forecast };
}

// ../../work/typing/src/core/query/sorted/walk.ts
var FIRST_COUNT_ENTRIES = 100;
var Walk = class {
  reader;
  hits = [];
  #evaluator;
  #found = /* @__PURE__ */ new Set();
  /** The first entry that is not dealt with. */
  #next = 0;
  /** How much of the reader's sample is evaluated, and how much of that may match. */
  #sampled = 0;
  #sampleMatches = 0;
  #headUnits = 0;
  #headsFetched = 0;
  constructor(reader, evaluator) {
    this.reader = reader;
    this.#evaluator = evaluator;
  }
  get readUnits() {
    return this.reader.readUnits + this.#headUnits;
  }
  get needed() {
    return this.#evaluator.selection.limit - this.hits.length;
  }
  get exhausted() {
    return this.reader.complete && !this.blocked;
  }
  /** Where another request can take over. Undefined if it would have to start where this one did. */
  get reached() {
    const position = this.blocked ? this.reader.entries[this.#next - 1]?.position : this.reader.frontier;
    return position === this.reader.start ? void 0 : position;
  }
  /** Deals with entries until one needs a read. A full page still passes over misses, to learn whether it is the last. */
  advance() {
    const { entries, sample } = this.reader;
    this.#sampleMatches += sample.slice(this.#sampled).filter((entry) => this.#verdict(entry) !== "miss").length;
    this.#sampled = sample.length;
    for (let entry = entries[this.#next]; entry; entry = entries[++this.#next]) {
      const verdict = this.#verdict(entry);
      if (verdict === "miss") continue;
      if (verdict === "unknown" || this.needed === 0) return;
      this.hits.push(verdict);
      this.#found.add(entry.id);
    }
  }
  /** Fetches the heads that hold the walk up, or else reads more entries. */
  get nextStep() {
    if (!this.blocked) return this.reader.next(this.#entriesWanted);
    const { heads } = this.#evaluator;
    const ids = this.#headsWanted();
    return {
      least: heads.unitsEach,
      likely: heads.unitsEach * ids.length,
      make: async (allowance) => {
        const { readUnits: readUnits2, count } = heads;
        await heads.fetch(ids, allowance);
        this.#headUnits += heads.readUnits - readUnits2;
        this.#headsFetched += heads.count - count;
      }
    };
  }
  /** Whether an entry waits for its head. */
  get blocked() {
    return this.#next < this.reader.entries.length;
  }
  /** Whether heads are most of its cost. One large item among many small ones does not make them so. */
  get paysForHeads() {
    return this.blocked && this.#headUnits > this.reader.readUnits;
  }
  /** About how many hits there would be if every shard were read as far as the first. */
  get expectedHits() {
    const { entriesBehind, sample } = this.reader;
    return this.hits.length + entriesBehind * this.#sampleMatches / Math.max(1, sample.length);
  }
  /** Once the first shard has been sampled, the others are read as far as its match rate says that the page needs. */
  get #entriesWanted() {
    const { entries, entriesBehind, sample } = this.reader;
    if (entriesBehind <= entries.length) return this.#batchSize(entries.length);
    return Math.min(entriesBehind, this.needed * sample.length / (this.#sampleMatches + 1));
  }
  /** What the match rate so far says will fill the page, but at most half as much again as has been `tried`. */
  #batchSize(tried) {
    const { needed } = this;
    if (!Number.isFinite(needed)) return Math.max(FIRST_COUNT_ENTRIES, Math.ceil(tried / 2));
    const expected = needed * (tried + 1) / (this.hits.length + 1);
    return Math.ceil(Math.max(needed, Math.min(expected, tried / 2)));
  }
  /** The next entries that only their heads can settle. */
  #headsWanted() {
    const { entries } = this.reader;
    const ids = /* @__PURE__ */ new Set();
    let room = Math.min(MAX_BATCH_GET, this.#batchSize(this.#headsFetched));
    for (let place = this.#next, entry = entries[place]; entry && room > 0; entry = entries[++place]) {
      const verdict = ids.has(entry.id) ? "miss" : this.#verdict(entry);
      if (verdict === "unknown") ids.add(entry.id);
      if (verdict === "unknown" || verdict !== "miss" && Number.isFinite(this.needed)) room--;
    }
    return [...ids];
  }
  #verdict({ id, position, view: own }) {
    const evaluator = this.#evaluator;
    const { range: range2 } = this.reader;
    const view = this.#found.has(id) ? null : evaluator.viewOf(id, own);
    const matches = view ? evaluator.matches(id, view) : false;
    if (!view || matches === false) return "miss";
    const first = view === own && !repeats(evaluator.layout, range2) ? position : evaluator.positionOf(range2, id, view);
    if (first !== void 0 && first !== position) return "miss";
    return matches && first && evaluator.suffices(view) ? { id, position, view } : "unknown";
  }
};

// ../../work/typing/src/core/query/sorted/planner.ts
async function findHits(reads, selection, mustAdvance = true) {
  const { allowance } = reads;
  const ranges = chooseRanges(reads.layout, reads.scope, selection);
  if (selection.sort && ranges.walks.length === 0) return sortInMemory(reads, selection, selection.sort, ranges.all);
  const walked = walksAllowed(selection, ranges);
  const readerOf = (range2) => reads.reader(range2, walked.includes(range2) ? selection.after?.position : void 0);
  const readers = [...new Set(ranges.all.map(readerOf))];
  const evaluator = new Evaluator(reads, selection, readers);
  const walks = [...new Set(ranges.all.filter((range2) => walked.includes(range2)).map(readerOf))].map(
    (reader) => new Walk(reader, evaluator)
  );
  const [first] = walks;
  if (!first) refuseCursor("is not one that this API gave out");
  const fallback = walks.length > 1 && ranges.fallback ? walks.at(-1) : void 0;
  const gather = new Gather(evaluator, first.reader.range);
  const byWalk = ({ reader, hits }, position, stopped) => {
    return { answeredBy: "walk", order: reader.range, hits, position, stopped };
  };
  for (; ; ) {
    evaluator.refresh();
    for (const walk of walks) walk.advance();
    const done = walks.find((walk) => walk.exhausted) ?? walks.find((walk) => walk.needed === 0);
    if (done) return byWalk(done, done.exhausted ? void 0 : done.hits.at(-1)?.position, false);
    const gathering = gather.advance();
    if (gathering?.wanted.length === 0) {
      const position = gathering.more ? gathering.hits.at(-1)?.position : void 0;
      return { answeredBy: "gather", order: first.reader.range, hits: gathering.hits, position, stopped: false };
    }
    const [best] = walks.filter((walk) => walk.reached !== void 0).sort((a, b) => b.hits.length - a.hits.length);
    const reserve = best ? 0 : first.nextStep.least + LEAST_READ;
    const allowanceOf = (step2) => allowance() - (step2.walk === first ? 0 : reserve);
    const [step] = nextSteps({ evaluator, readers, walks, fallback }, gathering, allowance()).filter((each) => each.least <= allowanceOf(each)).sort((a, b) => a.forecast - b.forecast);
    if (step) await step.make(allowanceOf(step));
    else if (best || !mustAdvance) return byWalk(best ?? first, best?.reached, true);
    else await first.nextStep.make(0);
  }
}
function walksAllowed({ sort, after }, { walks }) {
  return sort || !after ? walks : walks.filter((range2) => rangeName(range2) === after.range);
}

// ../../work/typing/src/core/query/sorted/sorted-page.ts
async function findPage(reads, selection, [sort, ...rest], from = {}) {
  if (!sort || rest.length === 0) {
    const { position, order, ...page2 } = await findHits(reads, { ...selection, sort, after: from.after });
    const next = position === void 0 ? void 0 : { after: { range: rangeName(order), position } };
    return { ...page2, order: order.field.name, next };
  }
  const hits = [];
  const page = (next, stopped = false) => {
    return { hits, next, stopped, answeredBy: "walk", order: sort.field.name };
  };
  for (let place = from; ; ) {
    const limit = selection.limit - hits.length;
    if (limit === 0) return page(place);
    if (place !== from && reads.allowance() <= 0) return page(place, true);
    const [group, ...inner] = place.groups ?? [];
    if (group !== void 0) {
      const within = withinGroup(reads, { ...selection, limit }, sort, group);
      const { next, stopped, hits: found2 } = await findPage(reads, within, rest, { groups: inner, after: place.after });
      hits.push(...found2);
      if (next) return page({ groups: [group, ...next.groups ?? []], after: next.after }, stopped);
      place = { after: { position: sort.descending ? group : group + TOP } };
      continue;
    }
    const found = await findHits(reads, { ...selection, limit: limit + 1, sort, after: place.after });
    const last = found.hits.at(-1);
    const exhausted = found.position === void 0 && found.hits.length <= limit;
    const open2 = exhausted || !last ? void 0 : groupOf(reads, selection, sort, last);
    const whole = found.hits.filter((hit) => groupOf(reads, selection, sort, hit) !== open2);
    hits.push(...whole.sort((a, b) => compareHits(reads, selection, [sort, ...rest], a, b)));
    if (exhausted) return page(void 0);
    if (open2 === void 0) return page({ after: { position: found.position ?? "" } }, true);
    place = { groups: [open2] };
  }
}
function positionBy(reads, { filters }, sort, { id, view }) {
  const filter = filters.find(({ field: field2 }) => field2 === sort.field);
  const range2 = { ...sortedRange(reads.layout, reads.scope, sort.field, filter), descending: sort.descending };
  return positionOf(reads.layout, range2, id, view) ?? "";
}
function groupOf(reads, selection, sort, hit) {
  const position = positionBy(reads, selection, sort, hit).slice(0, -ID_BYTES);
  const keys = valueKeys(sort.field, hit.view.terms(sort.field) ?? []);
  return keys.find((key) => position.startsWith(key));
}
function compareHits(reads, selection, sorts, a, b) {
  for (const sort of sorts) {
    const keyOf5 = (hit) => (sort === sorts.at(-1) ? positionBy : groupOf)(reads, selection, sort, hit) ?? "";
    const order = comparePositions2(sort, keyOf5(a), keyOf5(b));
    if (order !== 0) return order;
  }
  return 0;
}
function withinGroup(reads, selection, sort, group) {
  const list = sortedRange(reads.layout, reads.scope, sort.field);
  return {
    ...selection,
    ranges: [...selection.ranges ?? [], { ...list, intervals: [startingWith(group)] }],
    predicate(id, view) {
      if (positionOf(reads.layout, list, id, view) === void 0) return void 0;
      const inGroup = groupOf(reads, selection, sort, { id, view }) === group;
      return inGroup && (selection.predicate ? selection.predicate(id, view) : true);
    }
  };
}

// ../../work/typing/src/core/query/sorted/search.ts
function sortedSearch(reads, { filters, predicate, sort, cursor }) {
  if (cursor && !cursor.sorted) refuseCursor("is from before this index was upgraded");
  let found = { answeredBy: "walk", order: "" };
  const find = async (limit, needs) => {
    const { hits, next, stopped, answeredBy, order } = await findPage(
      reads,
      { ...conditionsOf2(filters, predicate), limit, needs },
      sort,
      cursor?.sorted
    );
    found = { answeredBy, order };
    return { hits, next: next && { sorted: next }, stopped };
  };
  return {
    async page(limit) {
      const { hits, ...progress } = await find(limit, "hit");
      return { ...progress, hits: hits.flatMap(({ view: { copy } }) => copy ? { copy } : []) };
    },
    async count(needs) {
      const { hits, ...progress } = await find(Number.POSITIVE_INFINITY, needs);
      return { ...progress, matches: matchesOf(hits, true) };
    },
    async matches(others, needs) {
      const { hits, stopped } = await findHits(
        reads,
        { ...conditionsOf2(others, predicate), needs, limit: Number.POSITIVE_INFINITY },
        false
      );
      return matchesOf(hits, !stopped);
    },
    related: async () => [],
    plan: () => ({ ...found, ...reads.report() })
  };
}
function matchesOf(hits, exact) {
  const column = (field2) => Column.of(
    field2,
    hits.map(({ view }) => view.terms(field2) ?? [])
  );
  return { count: hits.length, exact, parts: [{ docs: Uint32Array.from(hits.keys()), column }] };
}

// ../../work/typing/src/core/query/format-2/walk.ts
async function walkList(reads, reader, query, options) {
  if (query.distinct) {
    const message = `Index "${reads.lease.index}" is being upgraded, and until then distinct needs a narrower search.`;
    throw new SakuinError("index.building", message);
  }
  const { definition } = reads.layout;
  const filters = query.filters.filter(({ field: field2 }) => field2.type !== "text");
  const firstText = definition.fields.find(({ type }) => type === "text");
  const order = query.rankBy ?? (firstText && { field: firstText, descending: false });
  const sort = query.sort.length === 0 && order ? [order] : query.sort;
  const list = sortedSearch(reads, { ...query, filters, predicate: void 0, sort });
  const { stretch, items } = await readStretch(list, reader, reader.limits.walkedItems);
  const idOf = (hit) => idOfHit(definition, hit);
  const search = await searchAmong(reads.lease, items, { ...query, cursor: void 0 }, options);
  const interpretation = search.interpretation ?? { words: [], corrected: [], dropped: [] };
  const progress = ({ next }, stopped) => ({
    next: next && { ...next, interpretation },
    stopped: stopped && next !== void 0
  });
  const isAll = !query.cursor && !stretch.next;
  return {
    interpretation: search.interpretation,
    async page(limit) {
      const matches = new Map((await search.page(items.size + 1)).hits.map((hit) => [idOf(hit), hit]));
      const last = stretch.hits.filter((hit) => matches.has(idOf(hit)))[limit - 1];
      const walked = last && matches.size > limit ? await list.page(stretch.hits.indexOf(last) + 1) : stretch;
      const hits = walked.hits.flatMap((hit) => matches.get(idOf(hit)) ?? []).slice(0, limit);
      return { hits, ...progress(walked, hits.length < limit) };
    },
    count: async (needs) => ({ ...await search.count(needs), ...progress(stretch, true) }),
    matches: async (some, needs) => ({
      ...await search.matches(some, needs),
      exact: isAll && filters.every((filter) => some.includes(filter))
    }),
    related: async () => [],
    plan: () => list.plan()
  };
}
async function readStretch(list, reader, most) {
  const stretch = await list.page(most);
  const candidates = stretch.hits.map((hit) => [idOfHit(reader.lease.generation.definition, hit), hit.copy]);
  const items = await reader.complete(candidates, Number.POSITIVE_INFINITY);
  return items ? { stretch, items } : readStretch(list, reader, Math.ceil(candidates.length / 2));
}
function idOfHit(definition, { copy }) {
  return idOfDocument(definition, { copy, readings: [] });
}

// ../../work/typing/src/core/query/format-2/search.ts
var MOST_TRIES = 3;
function needsText({ text: text2, filters, predicate }) {
  const all = [...filters, ...leavesOf(predicate).map(({ filter }) => filter)];
  return text2 !== void 0 || all.some(({ field: field2 }) => field2.type === "text");
}
async function searchFormat2({ lease, scope, consistent, newReads }, query, kind) {
  const { cursor, text: text2 } = query;
  if (cursor && !cursor.after && !cursor.interpretation) refuseCursor("is from before this index was upgraded");
  const reader = new ItemReader(lease, scope, consistent);
  const interpretation = text2 && (cursor?.interpretation ?? asTyped(text2));
  if (cursor?.sorted) return walkList(newReads(), reader, query, { kind, interpretation });
  const all = await reader.all();
  if (all) return searchAmong(lease, all, query, { kind });
  const items = await readMatches(reader, query, kind, interpretation);
  if (!items && cursor) refuseCursor("is from before this index changed");
  if (!items) return walkList(newReads(), reader, query, { kind, interpretation });
  const typed = await searchAmong(lease, items, query, { kind, interpretation });
  if (!text2 || cursor || typed.wordHits >= ENOUGH_HITS) return typed;
  const near = await reader.some(lookupsOfNearMisses(text2, typed.wordHits === 0 && !text2.matchAll));
  if (!near?.size) return typed;
  const sample = new Map([...items, ...near]);
  const loosened = (await searchAmong(lease, sample, query, { kind })).interpretation;
  const matches = await readMatches(reader, query, kind, loosened);
  if (!matches) return walkList(newReads(), reader, query, { kind, interpretation: loosened });
  return searchAmong(lease, new Map([...sample, ...matches]), query, { kind, interpretation: loosened });
}
async function readMatches(reader, query, kind, interpretation) {
  const choices = lookupsOfMatches(query, interpretation).slice(0, MOST_TRIES);
  for (const lookups of choices) {
    const items = await reader.having(lookups);
    if (items) return items;
  }
  return kind === "suggest" && choices[0] ? reader.some(choices[0]) : void 0;
}

// ../../work/typing/src/core/query/text/snippet.ts
var MOST_NUDGE = 15;
function snippetOf(first, marks, length) {
  const best = marks.map((marked) => bestWindow(marked, length)).reduce((a, b) => a && a.words >= b.words ? a : b, void 0);
  const { text: text2 } = best?.marked.source ?? first;
  const [matchFrom, matchTo] = best ? [best.from, Math.min(best.to, best.from + length)] : [0, 0];
  const start = Math.max(
    0,
    Math.min(matchFrom - Math.floor((length - (matchTo - matchFrom)) / 2), text2.length - length)
  );
  const from = nudged(text2, start, 1, matchFrom);
  const to = Math.max(from, nudged(text2, Math.min(text2.length, start + length), -1, matchTo));
  const within = joinSpans(best?.marked.spans.map(({ span }) => span) ?? []).filter(
    (span) => span[0] < to && span[1] > from
  );
  return {
    text: text2.slice(from, to),
    highlights: within.map((span) => [Math.max(span[0], from) - from, Math.min(span[1], to) - from])
  };
}
function bestWindow(marked, length) {
  const spans = marked.spans.toSorted((a, b) => a.span[0] - b.span[0]);
  const counts = /* @__PURE__ */ new Map();
  let best = { marked, from: 0, to: 0, words: 0 };
  let first = 0;
  for (const [last, { span, word }] of spans.entries()) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
    for (let head = spans[first]; head && first < last; head = spans[++first]) {
      const count = counts.get(head.word) ?? 0;
      if (span[1] - head.span[0] <= length && count === 1) break;
      if (count > 1) counts.set(head.word, count - 1);
      else counts.delete(head.word);
    }
    if (counts.size > best.words) best = { marked, from: spans[first]?.span[0] ?? 0, to: span[1], words: counts.size };
  }
  return best;
}
function nudged(text2, edge, step, limit) {
  const isInWord = (at) => [text2[at - 1], text2[at]].every((unit) => unit && ["letter", "digit"].includes(kindOf(unit)));
  const isBySpace = (at) => /\s/.test(text2[step > 0 ? at : at - 1] ?? "");
  const isInCharacter = (at) => /[\udc00-\udfff]/.test(text2[at] ?? "");
  for (let at = edge; Math.abs(at - edge) <= MOST_NUDGE && step * (limit - at) >= 0; at += step) {
    if (!isInWord(at) && !isBySpace(at) && !isInCharacter(at)) return at > 0 || step > 0 ? at : edge;
  }
  return isInCharacter(edge) ? edge + step : edge;
}

// ../../work/typing/src/core/query/hit.ts
function hitOf(paths, { definition }, copy) {
  return project(copyToItem(definition, returnedPart(definition, copy)), paths);
}
function highlightsOf(definition, { marks }, shown2) {
  const returned = copyOf(definition, shown2);
  const pathsOf = (field2) => new Set(textsAt(definition, returned, field2.from).map(({ path: path2 }) => path2));
  const shownPaths2 = new Map(definition.fields.map((field2) => [field2, pathsOf(field2)]));
  const byPath = /* @__PURE__ */ new Map();
  for (const marked of marks?.((each) => shownPaths2.get(each)?.size !== 0) ?? []) {
    const { path: path2 } = marked.source;
    if (shownPaths2.get(marked.field)?.has(path2))
      byPath.set(path2, joinSpans([...byPath.get(path2) ?? [], ...storedSpans(marked)]));
  }
  return Object.fromEntries(byPath);
}
function snippetsOf(definition, { copy, marks }, requests) {
  const snippets = requests.flatMap(({ field: field2, length }) => {
    const marked = marks?.((each) => each === field2) ?? [];
    const first = marked[0]?.source ?? textsOf(definition, copy, field2).find(({ text: text2 }) => text2.trim() !== "");
    return first ? [[field2.name, snippetOf(first, marked, length)]] : [];
  });
  return Object.fromEntries(snippets);
}
function distanceOf(definition, hit, { field: field2, centre }) {
  const metres = usable(termsIn(definition, hit, field2)).map((term) => metresBetween(pointOf(centre), term));
  return metres.length > 0 ? Math.round(Math.min(...metres)) : null;
}

// ../../work/typing/src/core/query/answer.ts
function facetsToJson(facets) {
  const facetToJson = ({ min, max, values, exact }) => objectToJson([
    ["min", min && toJson(min)],
    ["max", max && toJson(max)],
    ["values", values && objectToJson([...values].map(([value, count]) => [value, `${count}`]))],
    ["exact", `${exact}`]
  ]);
  return objectToJson(Object.entries(facets).map(([name2, facet]) => [name2, facetToJson(facet)]));
}
function objectToJson(members) {
  return `{${members.flatMap(([name2, json]) => json === void 0 ? [] : `${JSON.stringify(name2)}:${json}`).join(",")}}`;
}

// ../../work/typing/src/core/query/collect/tally.ts
function talliesOf({ parts }, field2) {
  return parts.map((part) => {
    const column = part.column(field2);
    const { codes } = column;
    const { docs } = part;
    const counts = new Uint32Array(column.codeCount);
    for (let place = 0; place < docs.length; place++) counts[codes[docs[place]]]++;
    return { column, counts };
  });
}
function termTalliesOf(matches, field2) {
  return talliesOf(matches, field2).map(({ column, counts }) => {
    const firstList = column.terms.length + 1;
    for (let code = firstList; code < counts.length; code++) {
      const count = counts[code];
      if (count > 0) for (const termCode of column.termCodesOf(code)) counts[termCode] += count;
    }
    counts[NO_VALUE] = 0;
    return { column, counts: counts.subarray(0, firstList) };
  });
}
function extremesOf(tallies) {
  const ends = tallies.flatMap(
    ({ column, counts }) => [counts.findIndex((count) => count > 0), counts.findLastIndex((count) => count > 0)].filter((code) => code > 0).map((code) => ({ term: column.termOf(code), key: column.keyOf(code) }))
  );
  ends.sort((a, b) => compareBytes(a.key, b.key));
  return [ends[0]?.term, ends.at(-1)?.term];
}
function countByBucket(matches, field2, bucketOf2) {
  if (matches.groups) return groupsByBucket(matches, matches.groups, field2, bucketOf2);
  const totals = /* @__PURE__ */ new Map();
  const add = (bucket, count) => {
    if (bucket !== void 0) totals.set(bucket, (totals.get(bucket) ?? 0) + count);
  };
  for (const { column, counts } of talliesOf(matches, field2)) {
    let run = { count: 0 };
    for (let code = 1; code <= column.terms.length; code++) {
      if (counts[code] === 0) continue;
      const bucket = bucketOf2(column, code);
      if (bucket !== run.bucket) {
        add(run.bucket, run.count);
        run = { bucket, count: 0 };
      }
      run.count += counts[code];
    }
    add(run.bucket, run.count);
    for (let code = column.terms.length + 1; code < counts.length; code++) {
      if (counts[code] !== 0)
        for (const bucket of bucketsOf(column, code, bucketOf2)) add(bucket, counts[code]);
    }
  }
  return totals;
}
function groupsByBucket({ parts }, groups, field2, bucketOf2) {
  const members = /* @__PURE__ */ new Map();
  const membersOf3 = (bucket) => members.get(bucket) ?? members.set(bucket, []).get(bucket);
  for (const [place, { docs, column: columnOf }] of parts.entries()) {
    const [column, groupOf2] = [columnOf(field2), groups.bySegment[place]];
    const byList = new Array(column.lists.length + 1);
    for (let at = 0; at < docs.length; at++) {
      const doc = docs[at];
      const code = column.codes[doc];
      if (code > column.terms.length) {
        const lists = byList[code - column.terms.length] ?? bucketsOf(column, code, bucketOf2).map(membersOf3);
        byList[code - column.terms.length] = lists;
        for (const list of lists) list.push(groupOf2(doc));
        continue;
      }
      const bucket = code === NO_VALUE ? void 0 : bucketOf2(column, code);
      if (bucket !== void 0) membersOf3(bucket).push(groupOf2(doc));
    }
  }
  const countedIn = new Uint32Array(groups.count);
  const totals = /* @__PURE__ */ new Map();
  for (const [bucket, list] of members) {
    const number3 = totals.size + 1;
    let count = 0;
    for (const group of list) {
      count += Number(countedIn[group] !== number3);
      countedIn[group] = number3;
    }
    totals.set(bucket, count);
  }
  return totals;
}
function bucketsOf(column, code, bucketOf2) {
  const buckets = column.termCodesOf(code).flatMap((termCode) => bucketOf2(column, termCode) ?? []);
  return buckets.length > 1 ? [...new Set(buckets)] : buckets;
}

// ../../work/typing/src/core/query/collect/buckets.ts
function countBands(field2, bands, matches) {
  const counts = countRanges(field2, matches, (column, code) => {
    const place = bands.findLastIndex(({ from }) => from <= column.keyOf(code));
    return { name: bands[place]?.name, from: bands[place]?.from ?? "", to: bands[place + 1]?.from ?? TOP };
  });
  return new Map(bands.map(({ name: name2 }) => [name2, counts.get(name2) ?? 0]));
}
function countDates(field2, unit, matches) {
  return countRanges(field2, matches, (column, code) => {
    const { firstDay, start, end } = spanAround(BigInt(column.termOf(code)), unit, field2.timeZone ?? "UTC");
    return { name: firstDay, from: encodeNumber(`${start}`), to: encodeNumber(`${end}`) };
  });
}
function countValues(field2, matches) {
  const order = new BucketOrder(field2);
  return order.sort(
    countByBucket(matches, field2, (column, code) => order.add(column.termOf(code), column.keyOf(code)))
  );
}
function countRanges(field2, matches, bucketAround) {
  const order = new BucketOrder(field2);
  const names = [];
  let places = new Uint32Array();
  let current;
  const counts = countByBucket(matches, field2, (column, code) => {
    if (column !== current) [current, places] = [column, new Uint32Array(column.terms.length + 1)];
    if (places[code] === 0) {
      const { name: name2, from, to } = bucketAround(column, code);
      places.fill(names.push(name2 && order.add(name2, from)), column.firstCodeFrom(from), column.firstCodeFrom(to));
    }
    return names[places[code] - 1];
  });
  return order.sort(counts);
}
var BucketOrder = class {
  #field;
  #keys = /* @__PURE__ */ new Map();
  constructor(field2) {
    this.#field = field2;
  }
  add(name2, key) {
    if (this.#keys.set(name2, key).size <= LIMITS.buckets) return name2;
    return refuse(
      `The facet of ${this.#field.name} has over ${LIMITS.buckets} values. Narrow the search, or use bands.`
    );
  }
  sort(counts) {
    const keyOf5 = (name2) => this.#keys.get(name2) ?? "";
    return new Map([...counts].sort(([a], [b]) => compareBytes(keyOf5(a), keyOf5(b))));
  }
};

// ../../work/typing/src/core/query/collect/sum.ts
var AVERAGE_PLACES = 20;
var parsedColumns = /* @__PURE__ */ new WeakMap();
var DecimalSum = class {
  count = 0;
  #small = new Float64Array(256);
  #large = /* @__PURE__ */ new Map();
  /** Adds each term of a number's column as often as `counts` says, by its code. */
  add(column, counts) {
    const { digits, places } = parsedOf(column);
    const small = this.#small;
    for (let code = 1; code < digits.length; code++) {
      const times = counts[code];
      if (times === 0) continue;
      this.count += times;
      const place = places[code];
      const product = times * digits[code];
      const sofar = small[place];
      if (Math.abs(sofar) + Math.abs(product) <= Number.MAX_SAFE_INTEGER) small[place] = sofar + product;
      else {
        const exact = BigInt(times) * BigInt(digitsOf(column.termOf(code)));
        this.#large.set(place, (this.#large.get(place) ?? 0n) + BigInt(sofar) + exact);
        small[place] = 0;
      }
    }
  }
  get sum() {
    const { digits, places } = this.#total();
    return decimalOf(digits, places);
  }
  /** Undefined if nothing was added. */
  get average() {
    if (this.count === 0) return void 0;
    const { digits, places } = this.#total();
    const count = BigInt(this.count);
    const twice = 2n * digits * 10n ** BigInt(AVERAGE_PLACES);
    return decimalOf((twice + (digits < 0n ? -count : count)) / (2n * count), places + AVERAGE_PLACES);
  }
  /** With no needless place, so that it does not depend on the order of adding. */
  #total() {
    const parts = [...this.#large];
    for (const [place, value] of this.#small.entries()) if (value !== 0) parts.push([place, BigInt(value)]);
    let places = Math.max(0, ...parts.map(([place]) => place));
    let digits = parts.reduce((sum2, [place, value]) => sum2 + value * 10n ** BigInt(places - place), 0n);
    for (; places > 0 && digits % 10n === 0n; places--) digits /= 10n;
    return { digits, places };
  }
};
function parsedOf(column) {
  const known = parsedColumns.get(column);
  if (known) return known;
  const length = column.terms.length + 1;
  const parsed = { digits: new Float64Array(length), places: new Uint8Array(length) };
  for (let code = 1; code < length; code++) {
    const term = column.termOf(code);
    const point = term.indexOf(".");
    parsed.digits[code] = Number(digitsOf(term));
    parsed.places[code] = point < 0 ? 0 : term.length - point - 1;
  }
  parsedColumns.set(column, parsed);
  return parsed;
}
function digitsOf(term) {
  return term.replace(".", "");
}
function decimalOf(digits, places) {
  const text2 = `${digits < 0n ? -digits : digits}`.padStart(places + 1, "0");
  const point = text2.length - places;
  const fraction = text2.slice(point).replace(/0+$/, "");
  return `${digits < 0n ? "-" : ""}${text2.slice(0, point)}${fraction && `.${fraction}`}`;
}

// ../../work/typing/src/core/query/collect/stats.ts
function statsOf(field2, matches) {
  const tallies = termTalliesOf(matches, field2);
  const total = new DecimalSum();
  for (const { column, counts } of tallies) total.add(column, counts);
  const [min, max] = extremesOf(tallies);
  return { count: total.count, min, max, sum: total.sum, avg: total.average, exact: matches.exact };
}

// ../../work/typing/src/core/query/collect/facets.ts
async function countAll(search, { filters, facets, stats, total }) {
  const keptBy = ({ field: field2 }) => filters.filter((filter) => filter.field !== field2 || filter.isVisibility);
  const shared = facets.filter((facet) => keptBy(facet).length === filters.length);
  const needs = [...shared.map(({ field: field2 }) => field2), ...stats];
  const all = total || needs.length > 0 ? await search.matches(filters, needs) : void 0;
  const counted = [];
  for (const facet of facets) {
    const matches = shared.includes(facet) && all || await search.matches(keptBy(facet), [facet.field]);
    counted.push([facet.field.name, { ...facetOf(facet, matches), exact: matches.exact }]);
  }
  return {
    total: total && all ? { count: all.count, exact: all.exact } : void 0,
    facets: facets.length > 0 ? Object.fromEntries(counted) : void 0,
    stats: all && stats.length > 0 ? Object.fromEntries(stats.map((field2) => [field2.name, statsOf(field2, all)])) : void 0
  };
}
function groupsOf2(field2, matches) {
  const counts = countByBucket(matches, field2, (column, code) => column.termOf(code));
  return new Map([...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareBytes(a, b)));
}
function facetOf({ field: field2, unit, bands }, matches) {
  if (field2.type === "keyword") return { values: groupsOf2(field2, matches) };
  const [min, max] = extremesOf(termTalliesOf(matches, field2));
  const range2 = { min: shown(field2, min), max: shown(field2, max) };
  if (unit === "values") return { ...range2, values: countValues(field2, matches) };
  if (unit) return { ...range2, values: countDates(field2, unit, matches) };
  return bands.length > 0 ? { ...range2, values: countBands(field2, bands, matches) } : range2;
}
function shown({ type }, term) {
  if (term === void 0) return { NULL: true };
  if (type === "number") return { N: term };
  const finer = (BigInt(term) % 1000000n + 1000000n) % 1000000n;
  const iso = new Date(Number((BigInt(term) - finer) / 1000000n)).toISOString();
  return { S: finer === 0n ? iso : iso.replace("Z", `${`${finer}`.padStart(6, "0")}Z`) };
}

// ../../work/typing/src/core/query/mark-meter.ts
var MarkMeter = class {
  #left;
  constructor(most) {
    this.#left = most;
  }
  get isSpent() {
    return this.#left <= 0;
  }
  metered(hit) {
    return {
      ...hit,
      marks: (wanted) => {
        const marked = hit.marks?.(wanted) ?? [];
        for (const { source: source2, spans } of marked) this.#left -= Buffer.byteLength(source2.text) + spans.length;
        return marked;
      }
    };
  }
};

// ../../work/typing/src/core/query/search-page.ts
var MAX_PAGE_BYTES = 5e6;
var MAX_FACET_BYTES = 5e5;
var MAX_MARKED_BYTES = 2e6;
async function answerSearch(request, asked) {
  const { query, search } = request;
  const { skip, limit } = query;
  const meter = new MarkMeter(MAX_MARKED_BYTES);
  let room = MAX_PAGE_BYTES;
  const showWhatFits = (hits2) => {
    const fitting = [];
    for (const hit of hits2) {
      if (meter.isSpent) break;
      const shown2 = show(request, asked, meter.metered(hit));
      room -= responseBytes(itemToJson(shown2.item) + JSON.stringify({ ...shown2, item: void 0 }));
      if (room < 0) break;
      fitting.push(shown2);
    }
    return fitting;
  };
  let page = await search.page(skip + limit);
  const hits = showWhatFits(page.hits.slice(skip));
  if (skip + hits.length < page.hits.length) page = { ...await search.page(skip + hits.length), stopped: true };
  if (page.hits.length < skip) page = { ...page, next: void 0 };
  const related = skip === 0 && !query.cursor ? showWhatFits(await search.related()) : [];
  const { total, facets, stats } = await countAll(search, query);
  if (responseBytes(facetsToJson(facets ?? {})) > MAX_FACET_BYTES) refuseManyValues("facets");
  const all = [...hits, ...related];
  return {
    items: hits.map(({ item }) => item),
    related: related.length > 0 ? related.map(({ item }) => item) : void 0,
    total: total && { ...total, count: total.exact ? total.count : Math.max(total.count, page.hits.length) },
    facets,
    stats,
    highlights: asked.highlight ? all.map(({ highlights }) => highlights) : void 0,
    snippets: query.snippets.length > 0 ? all.map(({ snippets }) => snippets) : void 0,
    distances: query.origin && all.map(({ distance }) => distance),
    ...pagedOf(request, asked, page, hits.length),
    reasons: asked.explain && query.text ? all.map(({ reasons }) => reasons) : void 0
  };
}
async function answerCount(request, asked) {
  const { by } = request.query;
  const { matches, ...progress } = await request.search.count(by ? [by] : []);
  const groups = by && Object.fromEntries(groupsOf2(by, matches));
  if (responseBytes(JSON.stringify(groups ?? {})) > MAX_PAGE_BYTES) refuseManyValues("groups");
  return { count: matches.count, groups, ...pagedOf(request, asked, progress, matches.count) };
}
function show({ paths, generation, query }, asked, hit) {
  const { definition } = generation;
  const item = hitOf(paths, generation, hit.copy);
  return {
    item,
    highlights: asked.highlight ? highlightsOf(definition, hit, item) : {},
    snippets: snippetsOf(definition, hit, query.snippets),
    distance: query.origin ? distanceOf(definition, hit, query.origin) : null,
    reasons: asked.explain ? hit.reasons?.() : void 0
  };
}
function pagedOf({ generation, query, search, cost }, asked, { next, stopped, onlyPins }, hitCount) {
  const { corrected = [], dropped = [] } = hitCount > 0 && !onlyPins && search.interpretation || {};
  return {
    cursor: next ? sealCursor(generation, { now: query.now, ...next }, query.identity) : null,
    stopped: stopped ? "budget" : void 0,
    corrected: corrected.length > 0 ? Object.fromEntries(corrected) : void 0,
    dropped: dropped.length > 0 ? dropped : void 0,
    cost,
    plan: asked.explain ? search.plan() : void 0
  };
}
function refuseManyValues(what) {
  return refuse(`The ${what} have too many values to return. Narrow the search, or use a field with fewer values.`);
}
function responseBytes(json) {
  return Buffer.byteLength(JSON.stringify(json));
}

// ../../work/typing/src/core/query/serving.ts
function leaseServing(runtime, catalog, seenAt, { definition }) {
  const generation = readyOf(catalog);
  const rowsOf = (d) => [d.sourceTable, d.key, d.where, d.latestPerPartition];
  if (!generation || !same(rowsOf(generation.definition), rowsOf(definition))) {
    const deployed = !generation || same(targetOf(catalog)?.definition, definition);
    const other = deployed ? "" : ", or is not deployed as the configuration declares it";
    throw new SakuinError("index.building", `Index "${catalog.index}" is still being built${other}.`);
  }
  return new Lease(runtime, catalog.index, generation, seenAt);
}
function builtAs({ generation }, declared) {
  const built = fieldNamed(generation.definition.fields, declared.name);
  const meaningOf = ({ type, from, many, timeZone, ignoreCase, naturalSort }) => [
    type,
    from,
    many,
    timeZone,
    ignoreCase,
    // A keyword's conditions rely on its order. A text's do not, so the search box goes on working.
    type === "keyword" ? naturalSort : void 0
  ];
  return built && same(meaningOf(built), meaningOf(declared)) ? built : void 0;
}
function requireScopes({ index: index2, generation }, required, neededBy) {
  const name2 = required.find((each) => !generation.definition.require.includes(each));
  if (name2 === void 0) return;
  const message = `Index "${index2}" is being rebuilt to require ${name2}, which ${neededBy} needs.`;
  throw new SakuinError("index.building", message);
}
function requireSegmentsForVisibility({ index: index2, generation }, { filters }) {
  if (hasSegments(generation) || !visibilityOf(filters)) return;
  throw new SakuinError("index.building", `Index "${index2}" is being upgraded, which visibleTo needs to search text.`);
}
function requireBuilt(lease, declared, option) {
  const built = builtAs(lease, declared);
  if (built && (!option || built[option] === declared[option])) return built;
  throw new SakuinError("index.building", `Field "${declared.name}" of index "${lease.index}" is still being built.`);
}
function bindQuery(lease, query) {
  const bind = (part) => ({
    ...part,
    field: requireBuilt(lease, part.field)
  });
  const rankField = query.rankBy && builtAs(lease, query.rankBy.field);
  return {
    ...query,
    rankBy: query.rankBy && rankField && { ...query.rankBy, field: rankField },
    text: query.text && bindText(lease, query.text),
    cursor: query.cursor && openCursor(lease.generation, query.cursor, query.identity),
    filters: query.filters.map(bind),
    predicate: query.predicate && mapFilters(query.predicate, bind),
    sort: query.sort.map((key) => ({ ...key, field: requireBuilt(lease, key.field, "naturalSort") })),
    origin: query.origin && bind(query.origin),
    distinct: query.distinct && requireBuilt(lease, query.distinct),
    snippets: query.snippets.map((each) => ({ ...each, field: requireBuilt(lease, each.field, "html") })),
    facets: query.facets.map(bind),
    stats: query.stats.map((field2) => requireBuilt(lease, field2)),
    by: query.by && requireBuilt(lease, query.by)
  };
}
function bindText(lease, text2) {
  const built = text2.fields.flatMap((field2) => builtAs(lease, field2) ?? []);
  const fields = text2.chosen || built.length === 0 ? text2.fields.map((field2) => requireBuilt(lease, field2)) : built;
  return { ...text2, fields };
}
function scopeOfQuery({ index: index2, generation }, { filters }) {
  const values = generation.definition.require.map((name2) => {
    const filter = filters.find(({ field: field2 }) => field2.name === name2);
    const [value, another] = filter?.clauses.find(({ operator }) => operator === "eq")?.operands ?? [];
    if (value !== void 0 && another === void 0 && !filter?.acceptsMissing) return value;
    throw new SakuinError(
      "index.building",
      `Index "${index2}" is being rebuilt, and until then requires one ${name2}.eq.`
    );
  });
  return scopeOf(values);
}

// ../../work/typing/src/core/query/sorted/heads.ts
var LARGE_HEAD_UNITS = readUnits(64 * 1024, false);
var Heads = class {
  readUnits = 0;
  #largest = LARGE_HEAD_UNITS;
  #lease;
  #consistent;
  /** Null for an item that has gone. */
  #views = /* @__PURE__ */ new Map();
  constructor(lease, consistent) {
    this.#lease = lease;
    this.#consistent = consistent;
  }
  get count() {
    return this.#views.size;
  }
  /** What one more head is likely to cost. */
  get unitsEach() {
    return this.count === 0 ? LEAST_READ : this.readUnits / this.count;
  }
  /** Undefined if not fetched. */
  get(id) {
    return this.#views.get(id);
  }
  /**
   * Fetches as many of these distinct ids as `allowance` covers, and at least one. A head's size shows only once it is
   * paid for, so batches shrink as the allowance does.
   */
  async fetch(ids, allowance = 0) {
    const ceiling = this.readUnits + allowance;
    let next = 0;
    do {
      const covered = Math.max(1, Math.min(MAX_BATCH_GET, Math.floor((ceiling - this.readUnits) / this.#largest)));
      await this.#fetchBatch(ids.slice(next, next + covered));
      next += covered;
    } while (next < ids.length && this.readUnits + this.unitsEach <= ceiling);
  }
  async #fetchBatch(ids) {
    const { runtime, generation } = this.#lease;
    const { definition } = generation;
    const request = {
      table: definition.indexTable,
      keys: ids.map((id) => headKey(generation, id)),
      consistent: this.#consistent
    };
    const rows = new Map(
      (await retry(runtime, () => getAll(runtime, request), READ_RETRIES)).map((row) => [ownerOf(row), row])
    );
    for (const id of ids) {
      const row = rows.get(id);
      const content = visibleContent(readHead(generation, row));
      this.#views.set(id, content ? viewOfContent(generation, content) : null);
      const units = readUnits(row ? itemBytes(row) : 0, false);
      this.readUnits += units;
      this.#largest = Math.max(this.#largest, units);
    }
  }
};

// ../../work/typing/src/core/query/sorted/range-reader.ts
import pMap8 from "p-map";

// ../../work/typing/src/core/query/sorted/partition-reader.ts
var PartitionReader = class {
  /** Entries that are read, but wait for slower partitions. */
  buffer = [];
  #source;
  #range;
  #partition;
  #prefix;
  #stretches;
  constructor(source2, range2, partition, prefix, after) {
    this.#source = source2;
    this.#range = range2;
    this.#partition = partition;
    this.#prefix = prefix;
    const later = (position) => after === void 0 || comparePositions2(range2, position, after) > 0;
    const stretchOf2 = ({ from, to }) => range2.descending ? { start: to, end: from } : { start: from, end: to };
    this.#stretches = range2.intervals.map(stretchOf2).filter(({ end }) => later(end)).map(({ start, end }) => ({ start: later(start) || after === void 0 ? start : after, end })).sort((a, b) => comparePositions2(range2, a.start, b.start));
  }
  /** Every entry up to this position has been read. Undefined once all have. */
  get reached() {
    return this.#stretches[0]?.start;
  }
  /** One request. Gives the new entries, and the number and total size of the rows that it read. */
  async read(rows) {
    const [stretch] = this.#stretches;
    if (!stretch) return { entries: [], rows: 0, bytes: 0 };
    const { runtime, generation } = this.#source.lease;
    const { descending } = this.#range;
    const { start, end } = stretch;
    const bound = (position) => ({ B: toBinary(this.#prefix + position) });
    const request = {
      table: generation.definition.indexTable,
      partition: { name: "pk", value: { S: this.#partition } },
      between: { name: "sk", from: bound(descending ? end : start), to: bound(descending ? start : end) },
      descending,
      limit: Math.max(2, rows),
      consistent: this.#source.consistent
    };
    const page = await retry(runtime, () => runtime.store.query(request), READ_RETRIES);
    const entries = [];
    let bytes = 0;
    for (const row of page.items) {
      bytes += itemBytes(row);
      const position = sortKeyOf(row).slice(this.#prefix.length);
      if (position === start) continue;
      const view = viewOfEntry(generation, row);
      entries.push({ id: position.slice(-ID_BYTES), position, view });
    }
    this.buffer.push(...entries);
    if (page.next) stretch.start = sortKeyOf(page.next).slice(this.#prefix.length);
    else this.#stretches.shift();
    return { entries, rows: page.items.length, bytes };
  }
};

// ../../work/typing/src/core/query/sorted/range-reader.ts
var CONCURRENT_PARTITIONS = 16;
var LIKELY_ENTRY_BYTES = 250;
var FILL = 0.9;
var RangeReader = class {
  range;
  /** In reading order, with none missing in between. */
  entries = [];
  /** The first entry of each item. */
  byId = /* @__PURE__ */ new Map();
  /** All that is read of the first shard. A hash deals items to shards, so one tells what the others hold. */
  sample = [];
  /** The frontier before any read. */
  start;
  readUnits = 0;
  #partitions;
  #sampledPartitions;
  #rows = 0;
  #bytes = 0;
  constructor(source2, range2, after) {
    const shards = range2.partitions.map(
      (partition) => range2.prefixes.map((prefix) => new PartitionReader(source2, range2, partition, prefix, after))
    );
    this.range = range2;
    this.#partitions = shards.flat();
    this.#sampledPartitions = shards[0] ?? [];
    this.start = this.frontier;
  }
  get shards() {
    return this.range.partitions.length;
  }
  /** The position that the slowest partition has reached. Undefined once the whole range is in `entries`. */
  get frontier() {
    const reached = this.#partitions.flatMap((partition) => partition.reached ?? []);
    return reached.sort((a, b) => comparePositions2(this.range, a, b))[0];
  }
  get complete() {
    return !this.#partitions.some(isOpen);
  }
  get sampleComplete() {
    return !this.#sampledPartitions.some(isOpen);
  }
  /** About how many more `entries` there would be if every shard were read as far as the first. */
  get entriesBehind() {
    return Math.max(0, this.sample.length * this.shards - this.entries.length);
  }
  get unitsBehind() {
    return this.unitsFor(this.entriesBehind);
  }
  /** What reading this many more entries is likely to cost. */
  unitsFor(entries) {
    return entries * this.rowBytes / READ_UNIT_BYTES * LEAST_READ;
  }
  /** Brings about this many more `entries`. */
  next(entries) {
    const { frontier } = this;
    const rows = this.#rowsPerPartition(entries / this.#partitions.length);
    const open2 = this.#partitions.filter(isOpen);
    const slowest = open2.filter((partition) => partition.reached === frontier);
    const low = open2.filter((partition) => partition.buffer.length < rows / 2);
    return this.#readOf(low, slowest, rows);
  }
  /** Doubles the sample, which shows the density of the whole range for the price of one shard. */
  extendSample() {
    const partitions = this.#sampledPartitions.filter(isOpen);
    return this.#readOf(
      partitions,
      partitions,
      this.#rowsPerPartition(this.sample.length / this.#sampledPartitions.length)
    );
  }
  /** Reads `wanted`, or only `needed` if the allowance is short, and no more rows than it is sure to cover. */
  #readOf(wanted, needed, rows) {
    return {
      least: needed.length * LEAST_READ,
      likely: wanted.length * readUnits(rows * this.rowBytes, false),
      make: (allowance) => {
        const partitions = wanted.length * LEAST_READ <= allowance ? wanted : needed;
        const blocks = Math.max(1, Math.floor(allowance / partitions.length / LEAST_READ));
        const covered = Math.floor(blocks * READ_UNIT_BYTES / WRITE_UNIT_BYTES);
        return this.#read(partitions, Math.min(rows, covered));
      }
    };
  }
  async #read(partitions, rows) {
    const read = async (partition) => {
      const page = await partition.read(rows);
      this.#rows += page.rows;
      this.#bytes += page.bytes;
      this.readUnits += readUnits(page.bytes, false);
      if (this.#sampledPartitions.includes(partition)) this.sample.push(...page.entries);
    };
    await pMap8(partitions, read, { concurrency: CONCURRENT_PARTITIONS });
    this.#merge();
  }
  get rowBytes() {
    return this.#rows === 0 ? LIKELY_ENTRY_BYTES : this.#bytes / this.#rows;
  }
  /** At least `share`, and enough to fill the 4 KB blocks that the page is billed for. */
  #rowsPerPartition(share) {
    const blocks = Math.max(1, Math.ceil(share * this.rowBytes / READ_UNIT_BYTES));
    return Math.max(Math.ceil(share), Math.floor((blocks - 1 + FILL) * READ_UNIT_BYTES / this.rowBytes));
  }
  #merge() {
    const { frontier, range: range2 } = this;
    const isEarly = ({ position }) => frontier !== void 0 && comparePositions2(range2, position, frontier) > 0;
    const ready = this.#partitions.flatMap(({ buffer }) => {
      const firstEarly = buffer.findIndex(isEarly);
      return buffer.splice(0, firstEarly < 0 ? buffer.length : firstEarly);
    });
    for (const entry of ready.sort((a, b) => comparePositions2(range2, a.position, b.position))) {
      this.entries.push(entry);
      if (!this.byId.has(entry.id)) this.byId.set(entry.id, entry);
    }
  }
};
function isOpen(partition) {
  return partition.reached !== void 0;
}

// ../../work/typing/src/core/query/sorted/reads.ts
var Reads = class {
  lease;
  scope;
  consistent;
  heads;
  /** What is left of the read budget, in the units of eventually consistent reads. */
  allowance;
  #readers = /* @__PURE__ */ new Map();
  constructor(lease, scope, consistent, allowance) {
    this.lease = lease;
    this.scope = scope;
    this.consistent = consistent;
    this.heads = new Heads(lease, consistent);
    this.allowance = allowance;
  }
  get layout() {
    return this.lease.generation;
  }
  /** The reader of a range from its start, or from just past `after`. */
  reader(range2, after) {
    const { partitions, prefixes, intervals, descending } = range2;
    const key = JSON.stringify([partitions, prefixes, intervals, descending, after]);
    const reader = this.#readers.get(key) ?? new RangeReader(this, range2, after);
    this.#readers.set(key, reader);
    return reader;
  }
  report() {
    const price = this.consistent ? 2 : 1;
    const read = [...this.#readers.values()].filter(({ readUnits: readUnits2 }) => readUnits2 > 0);
    const ranges = read.map(({ range: { field: field2 }, entries, complete, readUnits: readUnits2 }) => {
      return {
        list: "sorted",
        field: field2.name,
        entries: entries.length,
        complete,
        readUnits: price * readUnits2
      };
    });
    return { ranges, heads: { count: this.heads.count, readUnits: price * this.heads.readUnits } };
  }
};

// ../../work/typing/src/core/query/suggest.ts
var GROWTH = 4;
var MOST_HITS = 5 * LIMITS.pageItems;
var MAX_MARKED_BYTES2 = 5e5;
async function suggest(search, { text: text2, limit }) {
  if (!text2 || search.interpretation?.dropped.length) return [];
  const meter = new MarkMeter(MAX_MARKED_BYTES2);
  const byFolded = /* @__PURE__ */ new Map();
  const hasEnough = () => byFolded.size >= limit || meter.isSpent;
  for (let [asked, seen] = [limit, 0]; ; asked *= GROWTH) {
    const { hits, next, stopped } = await search.page(Math.min(asked, MOST_HITS));
    for (const hit of hits.slice(seen)) {
      if (hasEnough()) break;
      for (const value of valuesOf3(meter.metered(hit)))
        if (!byFolded.has(fold(value))) byFolded.set(fold(value), value);
    }
    if (hasEnough() || !next || stopped || asked >= MOST_HITS) return [...byFolded.values()].slice(0, limit);
    seen = hits.length;
  }
}
function valuesOf3({ marks }) {
  return (marks?.(() => true) ?? []).filter(({ hasEveryWord }) => hasEveryWord).map(({ source: source2 }) => source2.text.trim()).sort((a, b) => a.length - b.length);
}

// ../../work/typing/src/core/query/reader.ts
var MAX_MILLISECONDS = 2e4;
var CATALOG_UNITS = 1;
var Reader = class {
  #runtime;
  #stack;
  #declare;
  #isolateTenants;
  #cache;
  #catalogs = new CatalogCache();
  constructor(runtime, stack, declare = asConfigured(stack), options = {}) {
    this.#runtime = runtime;
    this.#stack = stack;
    this.#declare = declare;
    this.#isolateTenants = options.isolateTenants ?? false;
    this.#cache = options.cache ?? createCache();
  }
  async indexes() {
    const catalogs = await readCatalogs(this.#runtime);
    return this.#stack.config.indexes.map((index2) => {
      const catalog = catalogs.find((each) => each.index === index2.name);
      const ready = catalog && readyOf(catalog);
      const built = ready?.id === catalog?.target && same(ready?.definition, defineIndex(this.#stack, index2));
      const fields = Object.fromEntries(index2.fields.map(({ name: name2, type }) => [name2, type]));
      return { name: index2.name, state: built ? "ready" : "building", fields };
    });
  }
  search(name2, asked) {
    return this.#answer(name2, asked, (request) => answerSearch(request, asked));
  }
  count(name2, asked) {
    return this.#answer(name2, asked, (request) => answerCount(request, asked));
  }
  suggest(name2, asked) {
    return this.#answer(name2, asked, async ({ search, query, cost }) => ({
      suggestions: await suggest(search, query),
      cost
    }));
  }
  /** Another tenant's item is as absent as one that never existed. */
  item(name2, asked) {
    const fresh = asked.consistent ?? asked.values.consistent?.S === "true";
    const cost = { readUnits: 0, requests: 0 };
    const runtime = metered(this.#runtime, cost);
    return this.#serve(runtime, name2, fresh, ({ index: index2, definition }) => {
      const { key, required, visibility } = compileItemLookup(index2, identityOf(definition), asked);
      return async (lease) => {
        const { generation } = lease;
        const checks = required.map(({ field: field2, value }) => ({ field: requireBuilt(lease, field2), value }));
        const readers = visibility && { ...visibility, field: requireBuilt(lease, visibility.field) };
        const keys = [headKey(generation, itemId(generation.definition, key))];
        const request = { table: generation.definition.indexTable, keys, consistent: fresh };
        const [row] = await retry(runtime, () => getAll(runtime, request), READ_RETRIES);
        const content = visibleContent(readHead(generation, row));
        const visible = content && checks.every(({ field: field2, value }) => termsIn(generation.definition, content, field2).includes(value)) && (!readers || accepts(readers, termsIn(generation.definition, content, readers.field)));
        return { item: visible ? hitOf(shownPaths(definition.key, index2), generation, content.copy) : void 0, cost };
      };
    });
  }
  #answer(name2, asked, answer) {
    const startedAt = this.#runtime.now();
    const consistent = asked.consistent ?? false;
    const cost = { readUnits: 0, requests: 0 };
    const runtime = metered(this.#runtime, cost);
    return this.#serve(runtime, name2, consistent, ({ index: index2, definition }) => {
      const checked = compile(index2, asked, startedAt);
      const paths = shownPaths(definition.key, index2, asked.kind === "search" ? asked.fields : []);
      return async (lease) => {
        if (checked.text) requireScopes(lease, index2.require, "q");
        const { generation } = lease;
        const { kind } = asked;
        const query = bindQuery(lease, checked);
        const scope = scopeOfQuery(lease, query);
        const answerBy = (search) => answer({ paths, generation, query, search, cost });
        if (needsText(query)) requireSegmentsForVisibility(lease, query);
        if (hasSegments(generation)) {
          const newBudget = () => new Budget(index2.readBudget, this.#isolateTenants ? cost : void 0);
          return withSnapshot(
            lease,
            scope,
            { cache: this.#cache, consistent, newBudget },
            async (snapshot) => answerBy(await SegmentSearch.start(snapshot, generation.definition, query, { kind }))
          );
        }
        const newReads = (extraUnits) => {
          const budget = Math.min(index2.readBudget, MAX_READ_UNITS) + extraUnits;
          const allowance = () => runtime.now() - startedAt > MAX_MILLISECONDS ? Number.NEGATIVE_INFINITY : (budget - cost.readUnits) / (consistent ? 2 : 1);
          return new Reads(lease, scope, consistent, allowance);
        };
        if (needsText(query)) {
          const request = { lease, scope, consistent, newReads: () => newReads(cost.readUnits) };
          return answerBy(await searchFormat2(request, query, kind));
        }
        return answerBy(sortedSearch(newReads(-Math.max(0, CATALOG_UNITS - cost.readUnits)), query));
      };
    });
  }
  /** A read that outlasted its generation may have seen it half swept, and is done again on the successor. */
  async #serve(runtime, name2, fresh, prepare) {
    const catalogRuntime = this.#isolateTenants ? this.#runtime : runtime;
    for (; ; ) {
      try {
        return await this.#catalogs.use(catalogRuntime, name2, fresh, async ({ catalog, seenAt }) => {
          const declaration = this.#declare(catalog);
          const read = prepare(declaration);
          const lease = leaseServing(runtime, catalog, seenAt, declaration);
          if (this.#isolateTenants) requireScopes(lease, declaration.index.require, "signed-in search");
          const result = await read(lease);
          await lease.confirm();
          return result;
        });
      } catch (error) {
        if (!hasCode(error, "generation.retired")) throw error;
      }
    }
  }
};

// ../../work/typing/src/core/definition/load.ts
import { parseDocument, visit } from "yaml";

// ../../work/typing/src/core/definition/claim-template.ts
function claimTemplateMistake(text2) {
  if (/[{}]/.test(text2.replace(/\{[^{}\s]+\}/g, ""))) {
    return `put each claim's name in one pair of braces, with no spaces, as in "{sub}::{cognito:username}"`;
  }
  if (text2.includes("}{")) return 'put a separator such as "::" between claims, or two users could get the same value';
  return void 0;
}

// ../../work/typing/src/core/definition/schema.ts
import { IANAZone as IANAZone2 } from "luxon";
import * as z from "zod";
var MAX_FIELDS = 32;
var MAX_SYNONYM_GROUP = 10;
var MAX_PINNED_ITEMS = 50;
var MAX_SYNONYM_BYTES = 32 * 1024;
var MAX_PIN_BYTES = 32 * 1024;
var TYPE_NAMES = Object.keys(VALUE_TYPES);
var name = z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'use up to 64 letters, digits, "_" and "-"');
var fieldName = z.string().regex(/^[^-.\s][^.]{0,63}$/, 'use up to 64 characters, no "." and no leading "-"; `from` takes paths');
var attribute = z.string().min(1).max(255);
var path = attribute.regex(/^(?:[^.\\]|\\.)+(?:\.(?:[^.\\]|\\.)+)*$/, "write a name, or names joined by dots such as profile.city").refine(
  (text2) => !/(?<!\\)\[\d+\]/.test(text2),
  "a path reads every member of a list; leave out the position, or write [ as \\["
);
var typeName = z.enum(TYPE_NAMES);
function oneOrMore(one2) {
  return z.union([one2, z.array(one2).min(1, "list at least one value")]);
}
var keyAttribute = z.union([
  attribute,
  z.strictObject({ name: attribute, type: z.enum(["string", "number", "binary"]).default("string") })
]);
var source = z.strictObject({
  partitionKey: keyAttribute,
  sortKey: keyAttribute.optional(),
  existing: z.record(name, z.string().regex(/^[\w.-]{3,255}$/, "give the table's name, not its ARN")).optional().describe("Table names by stage, for a table that the stack does not own.")
});
var field = z.union([
  typeName,
  z.strictObject({
    type: typeName,
    from: oneOrMore(path).optional().describe(
      "The attribute or path to read. A text field may have several, and a geo field a latitude and a longitude."
    ),
    many: z.boolean().default(false).describe("The attribute is a set or list of up to 1,000 values."),
    substrings: z.boolean().default(true).describe("False indexes only the starts of words: for long text."),
    reading: path.optional().describe("The attribute or path that holds this text's reading, such as name_kana."),
    ignoreCase: z.boolean().default(false).describe("The keyword is compared without regard to case."),
    html: z.boolean().default(false).describe("The text is HTML, and only what a reader would see is searched."),
    naturalSort: z.boolean().default(false).describe("Numbers in the text or keyword sort by value: 2 before 10."),
    orderBy: z.string().optional().describe("Keeps the items of each keyword value in the order of this field.")
  })
]);
var scalars = oneOrMore(z.union([z.string(), z.number(), z.boolean()]));
var rule = z.union([
  scalars,
  z.strictObject({
    eq: scalars.optional(),
    ne: scalars.optional(),
    prefix: oneOrMore(z.string().min(1)).optional(),
    exists: z.boolean().optional()
  }).refine((operators) => Object.keys(operators).length > 0, "give eq, ne, prefix or exists")
]);
var words = z.union([
  z.string().refine((text2) => lettersOf(fold(text2)).length > 0, "this needs a letter or digit").max(64),
  z.int()
]);
var pin = z.strictObject({
  q: words,
  items: z.array(z.record(attribute, z.union([z.string().min(1), z.number()]))).min(1, "list at least one key").max(MAX_PINNED_ITEMS)
});
var auth = z.strictObject({
  issuer: z.string().regex(/^https:\/\/\S+$/, "give the issuer's URL, which starts with https://"),
  audience: oneOrMore(z.string().min(1))
});
var index = z.strictObject({
  source: z.string(),
  table: name.default("search-index").describe("The index table. Several indexes may share one."),
  fields: z.record(fieldName, field),
  store: z.array(path).max(100).default([]).describe("Returned with each hit, not searchable."),
  where: z.record(path, rule).default({}).describe("Only rows that meet all of these are indexed."),
  require: z.array(z.string()).default([]).describe("Keyword fields that every request must give one value for."),
  visibleTo: z.string().optional().describe("A keyword field that lists who may see an item. Every request must give one or more values for it."),
  latestPerPartition: z.boolean().default(false).describe("Index only the row with the greatest sort key."),
  public: z.union([z.boolean(), z.strictObject({ anyTenant: z.literal(true) })]).default(false).describe("Serve without authentication. An index with require needs { anyTenant: true }, and no signedIn."),
  signedIn: z.union([z.boolean(), z.record(z.string(), oneOrMore(z.string().min(1)))]).default(false).describe(
    "Serve under /me to holders of a JWT: true, or for each required field a claim, or a template such as {sub}::{cognito:username}. The visibleTo field takes a list of them."
  ),
  rankBy: z.string().optional().describe("A number or date field that breaks ties in relevance, such as -sales."),
  synonyms: z.array(z.array(words).min(2, "a group needs at least two members").max(MAX_SYNONYM_GROUP)).refine((groups) => Buffer.byteLength(JSON.stringify(groups)) <= MAX_SYNONYM_BYTES, "keep them within 32 KB").optional().describe("Groups of equal words or phrases, applied to q."),
  language: z.literal("ja", 'write "ja", the only language that needs a dictionary, or remove this').optional().describe("With ja, kana and romaji find kanji, and other spellings and short forms find a word."),
  pins: z.array(pin).refine((pins) => Buffer.byteLength(JSON.stringify(pins)) <= MAX_PIN_BYTES, "keep them within 32 KB").optional().describe("Items that come first for a query."),
  logSearches: z.boolean().optional().describe("Log what each first page searched for, and how much it found."),
  readBudget: z.int().min(1).default(1e3).describe("Read units that one request may spend."),
  shards: z.int().min(1).max(256).default(4).describe("Partition keys per sorted list.")
});
var fileSchema = z.strictObject({
  service: z.string().regex(/^[A-Za-z][A-Za-z0-9-]{0,31}$/, 'start with a letter, and use up to 32 letters, digits and "-"').default("sakuin"),
  timeZone: z.string().refine(
    (zone) => /^UTC$|\//.test(zone) && IANAZone2.isValidZone(zone),
    "use an IANA time zone, such as Asia/Tokyo, or UTC"
  ).default("UTC").describe("For dates written without an offset."),
  cors: z.array(z.string().regex(/^(\*|https?:\/\/[^/\s]+)$/, "write an origin with no path, such as https://shop.example")).default([]).describe("Origins whose pages may call the API."),
  verify: z.string().regex(/^(rate|cron)\(.+\)$/, "write a schedule such as rate(7 days) or cron(0 18 ? * SUN *)").optional().describe("How often a deployed stack compares its indexes with their sources."),
  auth: z.union([auth, z.record(name, auth)]).optional().describe("Whose JWTs the API accepts: issuer and audience, or those by stage."),
  sources: z.record(name, source),
  indexes: z.record(name, index)
});

// ../../work/typing/src/core/definition/cross-checks.ts
function* crossCheck(config) {
  const tables = new Set(config.indexes.map((index2) => index2.table.toLowerCase()));
  for (const { name: name2, key } of config.sources) {
    if (tables.has(name2.toLowerCase())) {
      yield { path: ["sources", name2], message: "another source or an index table has this name; rename one" };
    }
    tables.add(name2.toLowerCase());
    if (key[0]?.name === key[1]?.name) {
      yield { path: ["sources", name2, "sortKey"], message: "it must differ from partitionKey" };
    }
  }
  for (const index2 of config.indexes) {
    for (const { path: path2, message } of checkIndex(config, index2))
      yield { path: ["indexes", index2.name, ...path2], message };
  }
}
function* checkPublic({ indexes }) {
  for (const [name2, index2] of Object.entries(indexes)) {
    if (typeof index2.public === "object" && index2.signedIn) {
      const message = "anyTenant serves every tenant's items without a token, which defeats signedIn; remove one of the two";
      yield { path: ["indexes", name2, "public"], message };
    }
    if (index2.public !== true || index2.require.length === 0) continue;
    const fix = "use signedIn, or write public: { anyTenant: true } if every tenant's items are public";
    yield { path: ["indexes", name2, "public"], message: `with require, anyone could name any tenant; ${fix}` };
  }
}
function* checkIndex({ sources, auth: auth2 }, index2) {
  const source2 = sources.find(({ name: name2 }) => name2 === index2.source);
  if (!source2) {
    const known = sources.map(({ name: name2 }) => name2).join(", ");
    yield { path: ["source"], message: `there is no source "${index2.source}"; use one of: ${known}` };
  } else if (index2.latestPerPartition && source2.key.length < 2) {
    yield { path: ["latestPerPartition"], message: `source "${source2.name}" needs a sortKey for this` };
  }
  if (source2) yield* checkPins(index2, identityOf({ ...index2, key: source2.key }));
  if (index2.fields.length === 0 || index2.fields.length > MAX_FIELDS) {
    yield { path: ["fields"], message: `declare from 1 to ${MAX_FIELDS} fields` };
  }
  for (const field2 of index2.fields) {
    for (const [option, message] of checkField(index2, field2)) yield { path: ["fields", field2.name, option], message };
  }
  for (const name2 of index2.require) {
    if (fieldNamed(index2.fields, name2)?.type !== "keyword") {
      yield { path: ["require"], message: `"${name2}" must be a keyword field of this index; declare it under fields` };
    }
  }
  if (index2.require.filter((name2) => fieldNamed(index2.fields, name2)?.many).length > 1) {
    yield { path: ["require"], message: "at most one required field may have many: true" };
  }
  const rankBy = fieldNamed(index2.fields, index2.rankBy?.replace(/^-/, ""));
  if (index2.rankBy !== void 0 && (!rankBy || rankBy.many || !["number", "date"].includes(rankBy.type))) {
    yield { path: ["rankBy"], message: 'name a number or date field without many; a "-" before it puts high first' };
  }
  for (const option of ["rankBy", "synonyms", "pins", "language", "logSearches"]) {
    if (index2[option] === void 0 || index2[option] === false || index2.fields.some(({ type }) => type === "text"))
      continue;
    yield { path: [option], message: "this applies to q, which needs a text field" };
  }
  const visibleTo = visibleToMistake(index2);
  if (visibleTo) yield { path: ["visibleTo"], message: visibleTo };
  if (!index2.signedIn) return;
  if (!auth2) yield { path: ["signedIn"], message: "add auth, with issuer and audience, at the top level" };
  for (const [name2, templates] of Object.entries(index2.signedIn)) {
    for (const message of [templates].flat().flatMap((template) => claimTemplateMistake(template) ?? []))
      yield { path: ["signedIn", name2], message };
    if (typeof templates !== "string" && name2 !== index2.visibleTo)
      yield { path: ["signedIn", name2], message: "only the visibleTo field takes a list of claims; name one claim" };
  }
  const readers = index2.visibleTo === void 0 ? [] : [index2.visibleTo];
  if (!same(Object.keys(index2.signedIn).sort(), [...index2.require, ...readers].sort())) {
    const example = [
      ...index2.require.map((name2) => `${name2}: "custom:${name2}"`),
      ...readers.map((name2) => `${name2}: [sub, "cognito:groups"]`)
    ].join(", ");
    const fields = readers.length > 0 ? "each required field, of the visibleTo field" : "each required field";
    const fix = example ? `name the claim of ${fields} and no other, as in { ${example} }` : "write true";
    yield { path: ["signedIn"], message: example ? fix : `this index has no require, so ${fix}` };
  }
}
function visibleToMistake({ visibleTo, fields, require: require2, public: isPublic }) {
  if (visibleTo === void 0) return void 0;
  const field2 = fieldNamed(fields, visibleTo);
  if (field2?.type !== "keyword") return `"${visibleTo}" must be a keyword field of this index; declare it under fields`;
  if (field2.ignoreCase) return "readers are compared exactly, so that two are never taken for one; remove ignoreCase";
  if (require2.includes(visibleTo)) return `a required field takes one value only; take "${visibleTo}" out of require`;
  return isPublic ? "on a public index anyone could name any reader; use signedIn in place of public" : void 0;
}
function* checkPins({ pins = [] }, identity) {
  const shape = identity.map(({ name: name2, type }) => `${name2} (${type})`).join(" and ");
  const fits = ({ type }, text2) => text2 !== void 0 && (type === "string" || (type === "number" ? canonicalNumber : parseBase64)(text2) !== void 0);
  for (const [place, { items }] of pins.entries()) {
    for (const [at, key] of items.entries()) {
      if (Object.keys(key).length === identity.length && identity.every((part) => fits(part, key[part.name]))) continue;
      yield { path: ["pins", place, "items", at], message: `give the item's key, which is ${shape}, and nothing else` };
    }
  }
}
function* checkField(index2, field2) {
  if (field2.type === "geo" && field2.from.length > 2) yield ["from", "name one map, or a latitude and a longitude"];
  if (field2.from.length > 1 && field2.type !== "text" && field2.type !== "geo")
    yield ["from", "only a text or geo field reads several attributes"];
  if (field2.html && field2.type !== "text") yield ["html", "only a text field takes html"];
  if (field2.naturalSort && field2.type !== "text" && field2.type !== "keyword")
    yield ["naturalSort", "only a text or keyword field takes naturalSort"];
  else if (field2.naturalSort && !isSearchIndex(index2))
    yield ["naturalSort", "this needs a search index, which is one with a text or geo field"];
  if (field2.many && field2.type === "text") yield ["many", "a text field takes a list or set without this; remove it"];
  if (field2.substrings === false && field2.type !== "text") yield ["substrings", "only a text field takes substrings"];
  if (field2.reading && field2.type !== "text") yield ["reading", "only a text field takes reading"];
  if (field2.from.some((path2) => same(path2, field2.reading)))
    yield ["reading", "the field already reads this attribute as its text; name another, or take it out of from"];
  if (field2.ignoreCase && field2.type !== "keyword") yield ["ignoreCase", "only a keyword field takes ignoreCase"];
  if (field2.ignoreCase && index2.require.includes(field2.name))
    yield ["ignoreCase", "a required field is compared exactly, so that two tenants are never taken for one"];
  if (field2.orderBy === void 0) return;
  const target = fieldNamed(index2.fields, field2.orderBy);
  if (field2.type !== "keyword") yield ["orderBy", "only a keyword field takes orderBy"];
  else if (!target) yield ["orderBy", `"${field2.orderBy}" is not a field of this index; declare it under fields`];
  else if (target.many || target.orderBy)
    yield ["orderBy", "name another field, one that has neither many nor orderBy"];
}

// ../../work/typing/src/core/definition/load.ts
function parseConfig(document, file = "sakuin.yml") {
  const result = fileSchema.safeParse(document, { reportInput: true });
  const config = result.data && normalize2(result.data);
  const mistakes = config ? [...crossCheck(config), ...checkPublic(result.data)] : (result.error?.issues ?? []).flatMap(explain);
  if (config && mistakes.length === 0) return config;
  const lines = mistakes.map(({ path: path2, message }) => `${file}: ${path2.join(".") || "top level"}: ${message}`);
  throw new SakuinError("config.invalid", lines.join("\n"));
}
function explain(issue) {
  const { path: path2 } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      path: [...path2, key],
      message: "unknown key; correct its spelling or remove it"
    }));
  }
  if (issue.input === void 0) return [{ path: path2, message: "this is required; add it" }];
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path: path2, message }));
  if (issue.code !== "invalid_union") return [{ path: path2, message: issue.message }];
  const isMap = typeof issue.input === "object" && issue.input !== null && !Array.isArray(issue.input);
  const isAuth = isMap && path2[0] === "auth" && ["issuer", "audience"].some((key) => key in Object(issue.input));
  const meant = (isMap && !isAuth ? issue.errors.at(-1) : issue.errors[0]) ?? [];
  return meant.flatMap((inner) => explain({ ...inner, path: [...path2, ...inner.path] }));
}
function normalize2({ sources, indexes, auth: auth2, ...settings }) {
  return {
    ...settings,
    auth: auth2 && normalizeAuth(auth2),
    sources: Object.entries(sources).map(([name2, { partitionKey, sortKey, existing }]) => ({
      name: name2,
      key: (sortKey ? [partitionKey, sortKey] : [partitionKey]).map(
        (key) => typeof key === "string" ? { name: key, type: "string" } : key
      ),
      existing
    })),
    indexes: Object.entries(indexes).map(([name2, index2]) => normalizeIndex(name2, index2, settings.timeZone))
  };
}
function normalizeAuth(auth2) {
  const byStage = typeof auth2.issuer === "string" ? [[void 0, auth2]] : Object.entries(auth2);
  return byStage.map(([stage, { issuer, audience }]) => ({ stage, issuer, audience: [audience].flat() }));
}
function normalizeIndex(name2, index2, timeZone) {
  return {
    ...index2,
    name: name2,
    fields: Object.entries(index2.fields).map(([fieldName2, field2]) => normalizeField(fieldName2, field2, timeZone)),
    store: index2.store.map(parsePath),
    where: Object.entries(index2.where).flatMap(([path2, rule2]) => normalizeRule(parsePath(path2), rule2)),
    require: [...new Set(index2.require)],
    public: index2.public !== false,
    signedIn: index2.signedIn === true ? {} : index2.signedIn || void 0,
    synonyms: index2.synonyms?.map((group) => group.map(String)),
    pins: index2.pins?.map(({ q, items }) => ({
      q: fold(String(q)),
      items: items.map((key) => Object.fromEntries(Object.entries(key).map(([part, value]) => [part, String(value)])))
    }))
  };
}
function normalizeField(name2, field2, timeZone) {
  const { type, from, many, orderBy, substrings, ignoreCase, reading, html, naturalSort } = typeof field2 === "string" ? { type: field2, many: false } : field2;
  return {
    name: name2,
    type,
    from: from ? [from].flat().map(parsePath) : [[name2]],
    many,
    orderBy,
    timeZone: type === "date" ? timeZone : void 0,
    substrings: substrings === false ? false : void 0,
    ignoreCase: ignoreCase || void 0,
    html: html || void 0,
    naturalSort: naturalSort || void 0,
    reading: reading === void 0 ? void 0 : parsePath(reading)
  };
}
function normalizeRule(path2, rule2) {
  const operators = typeof rule2 === "object" && !Array.isArray(rule2) ? rule2 : { eq: rule2 };
  return Object.entries(operators).map(([operator, values]) => ({
    path: path2,
    operator,
    values: [values].flat().map((value) => typeof value === "number" && canonicalNumber(String(value)) || String(value)).sort()
  }));
}

// ../../work/typing/bench/setups.ts
var FIELDS2 = { name: "text", category: "keyword", price: "number" };
var SETUPS = {
  plain: { fields: FIELDS2 },
  described: { fields: { ...FIELDS2, description: { type: "text", substrings: false } } },
  japanese: { fields: FIELDS2, language: "ja" }
};
function stackOf(setup) {
  const index2 = typeof setup === "string" ? SETUPS[setup] : setup;
  const config = parseConfig({
    sources: { products: { partitionKey: "product_id" } },
    indexes: { products: { source: "products", ...index2 } }
  });
  return { config, stage: LOCAL_STAGE };
}

// ../../work/typing/bench/rig.ts
var ROOT = resolve2(import.meta.dirname, "..");
var LOAD_BATCH = 100;
var ROWS_PER_JOB = 5e3;
var Rig = class _Rig extends MemoryIndex {
  constructor(setup) {
    super(stackOf(setup), "products");
  }
  /** `setup` is the name of one in setups.ts, or an index as `sakuin.yml` would have it. */
  static async load({ products }, setup) {
    const rig = await new _Rig(setup).deploy();
    await rig.feed(products.map(({ row }) => row));
    return rig;
  }
  /** Writes rows in batches, with the jobs that follow from them. */
  async feed(rows, batch = LOAD_BATCH, reason = "backfill") {
    for (const part of chunks(rows, ROWS_PER_JOB)) {
      for (const some of chunks(part, batch)) await this.write(some, reason);
      await this.runJobs();
    }
  }
  /** A reader that has looked at the catalog already. */
  async warmReader() {
    const reader = new Reader(this.runtime, this.stack);
    await reader.search(this.name, parseSearch([["limit", "1"]]));
    return reader;
  }
};

// ../../work/typing/bench/catalogue.ts
import { readFileSync as readFileSync3 } from "node:fs";
import { basename } from "node:path";
import { parse } from "csv-parse/sync";

// ../../work/typing/bench/random.ts
import { createHash as createHash6 } from "node:crypto";
var Random = class {
  #seed;
  #draws = 0;
  constructor(seed) {
    this.#seed = seed;
  }
  /** From 0 up to, but not including, 1. */
  fraction() {
    return createHash6("sha256").update(`${this.#seed}/${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
  }
  /** Both bounds are included. */
  integer(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }
  pick(list) {
    return list[this.integer(0, list.length - 1)];
  }
  /** Favours the start of the list, as a language favours a few of its words. */
  pickSkewed(list) {
    return list[Math.floor((list.length + 1) ** this.fraction()) - 1];
  }
};

// ../../work/typing/bench/catalogue.ts
function productOf(row) {
  const price = row.price?.N === void 0 ? void 0 : Number(row.price.N);
  return { row, id: row.product_id?.S ?? "", name: fold(row.name?.S ?? ""), price, date: row.registered_at?.S };
}
function readCatalogue(file, renames = /* @__PURE__ */ new Map()) {
  const columns = (header) => header.map((column) => renames.get(column) ?? column);
  const records = parse(readFileSync3(file), { bom: true, columns, skip_empty_lines: true });
  const rows = records.map(
    (record2, place) => rowOf({ product_id: `${place + 1}`, ...record2 }, `${file}, row ${place + 1}`)
  );
  const products = [...new Map(rows.map(productOf).map((product) => [product.id, product])).values()];
  return { name: basename(file, ".csv"), products };
}
function rowOf(record2, where) {
  const cells = Object.entries(record2).filter(([, text2]) => text2.trim() !== "");
  const row = Object.fromEntries(
    cells.map(([name2, text2]) => [name2, name2 === "price" ? { N: `${Number(text2)}` } : { S: text2 }])
  );
  const check = (column, text2, form, expected) => {
    if (text2 === void 0 || form.test(text2)) return;
    throw new SakuinError("input.invalid", `${where}: ${column} must be ${expected}, not ${quote(text2)}.`);
  };
  check("product_id", record2.product_id, /\S/, "given");
  check("price", row.price && record2.price, /^-?\d{1,20}(\.\d+)?$/, "a plain number");
  check("registered_at", row.registered_at?.S, /^\d{4}-\d\d-\d\d$/, "a date such as 2024-05-01");
  return row;
}
var LATIN = "ka ri to mon del ar ex ul ven so li tra qu ist or ne pha zu bel cor".split(" ");
var JAPANESE2 = [..."\u30A2\u30A4\u30A6\u30AB\u30AD\u30AF\u30B5\u30B7\u30B9\u30BF\u30C8\u30CA\u30CB\u30CF\u30DE\u30DF\u30E9\u30EA\u30EB\u30F3\u30FC\u8336\u7C73\u82B1\u5C71\u6D77\u7A7A\u732B\u5149\u98A8\u767D\u9ED2\u5927\u5C0F\u65B0"];

// ../../work/typing/bench/search-box/typed.ts
var JAPANESE3 = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
var LETTER = /[\p{L}\p{N}]/u;
var ALPHABET = [..."abcdefghijklmnopqrstuvwxyz"];
var SHORTEST_WORD = 5;
function draw(products, random, size, isUsable, make) {
  const usable2 = products.filter((product) => isUsable(nameOf2(product)));
  return Array.from({ length: usable2.length > 0 ? size : 0 }, () => {
    const product = random.pick(usable2);
    return { ...make(nameOf2(product)), product };
  });
}
function drawQueries(products, random, size) {
  const partOf = (word) => {
    const runs = word.match(/[\p{L}\p{N}]+/gu)?.filter((run) => JAPANESE3.test(run)) ?? [];
    if (runs.length > 0) return stretchOf([...random.pick(runs)], random.integer(2, 5), random).join("");
    return word.replace(/^[^\p{L}\p{N}]+/u, "");
  };
  const make = (name2) => ({
    q: stretchOf(wordsOf3(name2), random.integer(1, 3), random).map(partOf).join(" ")
  });
  return draw(products, random, size, (name2) => LETTER.test(name2), make);
}
function drawTypos(products, random, size) {
  return drawMistyped(products, random, size, SHORTEST_WORD, (word) => word);
}
function drawMistyped(products, random, size, shortest, cut2) {
  const wordsIn = (name2) => longWordsOf(name2).filter(({ length }) => length >= shortest);
  const mistype = (word) => {
    const at = random.integer(0, word.length);
    const [before, here, after] = [word.slice(0, at), word.charAt(at), word.slice(at + 1)];
    const letter = random.pick(ALPHABET);
    const typo = random.pick([
      before + letter + here + after,
      before + after,
      here ? before + letter + after : word,
      before + after.charAt(0) + here + after.slice(1)
    ]);
    return typo === word ? mistype(word) : typo;
  };
  const make = (name2) => {
    const word = random.pick(wordsIn(name2));
    return { q: mistype(cut2(word)), word };
  };
  return draw(products, random, size, (name2) => wordsIn(name2).length > 0, make);
}
function longWordsOf(name2) {
  return name2.toLowerCase().match(/(?<![\p{Script=Latin}\d])[a-z]{5,}(?![\p{Script=Latin}\d])/gu) ?? [];
}
function nameOf2({ row }) {
  return row.name?.S?.normalize("NFKC") ?? "";
}
function wordsOf3(name2) {
  return name2.split(/\s+/).filter((word) => LETTER.test(word));
}
function stretchOf(list, most, random) {
  const start = random.integer(0, Math.max(0, list.length - most));
  return list.slice(start, start + most);
}

// p.ts
for (const [f, s] of [["pc-parts.csv", "plain"], ["media-titles.csv", "japanese"]]) {
  const c = readCatalogue("/work/shared/data/" + f);
  const rig = await new Rig(s).deploy();
  await rig.feed(c.products.map((p) => p.row), 1e3);
  const r = await rig.warmReader();
  const ask = async (q, rd = r) => {
    const t = process.cpuUsage();
    let p;
    try {
      p = await rd.search("products", parseSearch([["q", q], ["total", "true"], ["facets", "category"], ["highlight", "true"]]));
    } catch (e) {
      p = { e: e.code };
    }
    const u = process.cpuUsage(t);
    return { ms: (u.user + u.system) / 1e3, u: p.cost?.readUnits, p };
  };
  const keys = (seed) => drawQueries(c.products, new Random(seed), 30).flatMap(({ q }) => [...q].map((_, i) => [...q].slice(0, i + 1).join("")));
  for (const q of keys("w")) await ask(q);
  for (const [n, qs] of [["keys", keys("m")], ["typos", drawTypos(c.products, new Random("t"), 40).map((t) => t.q)]]) {
    const a = [];
    for (const q of qs) a.push({ q, ...await ask(q) });
    a.sort((x, y) => x.ms - y.ms);
    console.log(f, n, a.length, "mean ms", (a.reduce((s2, x) => s2 + x.ms, 0) / a.length).toFixed(1), "p95", a[a.length * 0.95 | 0].ms, "max", a.at(-1).q, a.at(-1).ms, "units", (a.reduce((s2, x) => s2 + x.u, 0) / a.length).toFixed(1));
  }
  const R = new Random("o");
  const w = (al, n) => Array.from({ length: n }, () => R.pick([...al])).join("");
  const m = (n, f2) => Array.from({ length: n }, f2).join(" ");
  for (const q of [m(32, () => w("abcdefghijklmnopqrstuvwxyz", 10)), m(32, () => w("aeiostrn", 4)), m(32, () => w("\u3042\u3044\u3046\u304B\u304D\u306E\u3093\u3057\u3068\u308B\u30FC", 14)), m(8, () => w("\u3042\u3044\u3046\u304B\u304D\u306E\u3093\u3057\u3068\u308B\u30FC\u738B\u5927\u6226", 5)), m(32, () => w("\u3042\u3044\u3046\u304B\u3057\u3068", 1) + w("kstn", 1)), m(32, () => w("kstn", 1) + w("aiueo", 1) + w("kstn", 1) + w("aiueo", 1) + w("kstn", 1)), m(32, () => w("abcdefghijklmnopqrstuvwxyz", 1)), m(32, () => w("\uAC00\uB098\uB2E4\uB77C\uB9C8\uBC14\uC0AC", 10)), m(200, () => w("\u306E", 1)), "a " + m(120, () => "the"), "mario", "\u3069\u3089\u3054\u3093\u304F\u3048\u3059\u3068\u306F\u3058\u307E\u308A", "\u30BC\u30EB\u30C0", "gandamu", "shingeki no kyojin", "\u304D\u3081\u3064\u306E\u3084\u3044\u3070", "\u30EF\u30F3\u30D4\u30FC\u30B9", "pokemon"]) {
    const x = await ask(q, await rig.warmReader());
    console.log(q.slice(0, 24), x.ms | 0, "ms", x.u, x.p.e ?? x.p.total.count, JSON.stringify(x.p.corrected ?? "").slice(0, 50), x.p.dropped?.slice(0, 3) ?? "", x.p.items?.[0]?.name.S.slice(0, 30));
  }
}
