import { secretOf } from "./erasure.ts";
import { FAULT_RATES } from "./faults.ts";
import { attributesJoined, drawJoins, JOIN_VALUES, joinedKeys } from "./join-plans.ts";
import { MERGE_STEPS } from "./merges.ts";
import { Random } from "./random.ts";
import { NEXT_WEEK, SKEW, START, TIMING } from "./time.ts";

const VIEW_TYPES = ["NEW_AND_OLD_IMAGES", "NEW_AND_OLD_IMAGES", "NEW_IMAGE", "OLD_IMAGE", "KEYS_ONLY"];

/** Letters that neither compress nor occur in a query. */
function noise(count) {
  const random = new Random(count);
  return Array.from({ length: count }, () => random.pick("abdefhijklnoqrstvwxyz")).join("");
}

const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);

// Few values, so that a row often returns to what it was.
const VALUES = {
  name: ["mug", "gum", "um mu", "cup", undefined],
  n: [1, 2, 3, undefined],
  group: ["g", "h"],
  tags: [["x1"], ["x1", "x2"], ["x2", "y"], undefined],
  readers: [["u"], ["v"], ["u", "v"], ["w"], undefined],
  status: ["on", "on", "off"],
  note: ["a", "b", "c"],
};
/** What makes a change take several transactions: an entry for each tag, a link for each key, or a pending row for each tenant. */
const BIG_VALUES = {
  tags: [["x1"], numbered("x", 55), numbered("y", 104), numbered("x", 108)],
  refs: [["o"], numbered("x", 104), [...numbered("x", 55), "o"], ["q", ...numbered("y", 100), "o"]],
  group: [["g"], ["h"], ["g", ...numbered("t", 100)], [...numbered("t", 100), "h"]],
};
/** Too large for an entry to carry, so a hit needs its head. In a segment it takes more than one page. */
const BULK = noise(7500);

/** How often a plan about scheduled erasures has them, and how far ahead the product puts one. */
const SOON = 200;
const ERASURE_NOTICE = 10 * TIMING.sweepAfter;

const PENDING_ROW_BYTES = 100;
/** The product's own limit. */
const MERGE_BYTES = 24 * 1024;

/** Of `q`. No item has both words of the last two, so one is dropped. */
const WORDS = ["mu", "m", "u", "mug", "um mu", "mug cup", "gum mu"];

const CONDITIONS = {
  "name.contains": ["u", "mu", "m"],
  "name.prefix": ["mu"],
  "n.gte": [1, 2],
  "n.lt": [3],
  "group.eq": ["g"],
  "tags.prefix": ["x"],
};

/**
 * Each plan keeps to one theme, since a race needs several actions of the same few kinds. A theme gives its actions,
 * from makers of each kind; `some` draws them by weight. A `lull` is a wait after the action.
 */
const THEMES = {
  // Only a key's last writes show at rest, so each short race is followed by a look at its outcome.
  races: ({ random, write, lookUp }) =>
    Array.from({ length: random.between(1, 3) }).flatMap(() => {
      const { key } = write();
      const writes = Array.from({ length: random.between(1, 2) }, () => ({ ...write(), key, lull: 15 }));
      const last = { ...write(), ...(random.chance(0.4) && { how: "undo" }), key, lull: 3 * TIMING.sweepAfter };
      return [...writes, last, lookUp(key)];
    }),
  writes: ({ some }) => some({ write: 8, refresh: 2, search: 2, verify: 1, replay: 1 }),
  // Several writers and a job merge one scope at once, under searches.
  merges: ({ some }) => some({ write: 10, search: 3, merge: 1 }),
  // Two versions of an item race to be merged, while the writers of another item merge too.
  mergeRaces: ({ random, keys, put }) => [
    put(keys[0], random.pick([15, 40, 80])),
    put(keys[0], 20),
    ...Array.from({ length: random.pick([0, 3]) }, () => put(keys.at(-1), 10)),
  ],
  // Items change while a slow job merges the large segments that hold them.
  mergeLarge: ({ random, keys, put }) =>
    Array.from({ length: random.between(3, 4) }, (_, n) => put(keys.at(-(n % 2)), random.between(60, 300))),
  // An item waits in a pending row, and is merged just as a search reads the scope.
  mergeUnderSearch: ({ random, keys, put }) => [
    put(keys[0], 2 * TIMING.settle),
    put(keys.at(-1), random.pick([0, 50])),
    ...Array.from({ length: random.between(1, 3) }, () => ({
      kind: "search",
      query: { action: "search", conditions: {}, limit: random.pick([1, 1, 20]) },
    })),
  ],
  // Items are replaced and merged while a purge runs.
  mergeAndPurge: ({ random, some }) => [
    ...some({ write: 1 }).slice(0, 3),
    { kind: "purge", lull: random.between(0, 60) },
    ...some({ write: 10, merge: 2, search: 1, rebuild: 0.2 }).slice(0, 4),
  ],
  // Or while a job does the erasure that earlier changes scheduled.
  mergeAndErase: ({ random, some, write }) => [
    ...some({ write: 1 }).slice(0, 2),
    { ...write(), lull: ERASURE_NOTICE + random.between(-100, SOON) },
    ...some({ write: 5, search: 1 }).slice(0, random.between(0, 3)),
  ],
  searches: ({ some }) => some({ write: 5, search: 5 }),
  checks: ({ some }) => some({ write: 10, verify: 4, search: 1 }),
  repair: ({ some }) => [
    { kind: "verify", repair: true, needed: true },
    ...some({ write: 10, verify: 0.5, search: 3, merge: 0.7, rebuild: 0.1 }),
  ],
  generations: ({ some }) =>
    some({ write: 8, refresh: 2, search: 3, deploy: 3, rebuild: 0.7, verify: 1.5, replay: 0.3 }),
  firstBuild: ({ some, spec }) => [{ kind: "deploy", spec }, ...some({ write: 9, search: 2, deploy: 0.5 })],
  // One change just before a generation enters the catalog, or just after: the stream or the backfill must bring it.
  handover: ({ random, write }) => [
    { ...write(), how: "put", lull: 25 },
    { kind: "rebuild", lull: random.between(50, 100) },
    ...(random.chance(0.7) ? [write()] : []),
  ],
  // Lambda gives up on batches, some of them while an earlier gap is being repaired.
  outage: ({ random, some }) =>
    some({ write: 5, search: 1, verify: 0.3, rebuild: 0.3 })
      .slice(0, 4)
      .map((action) => ({ ...action, lull: random.pick([0, 0, random.between(0, 2 * TIMING.sweepAfter)]) })),
  // It gives up on one during a build, and the deployment is rolled back.
  rollback: ({ random, spec, specs, write }) => [
    { kind: "deploy", spec: specs.at(-1), lull: random.between(0, 60) },
    { ...write(), how: "put", lull: random.between(0, TIMING.sweepAfter) },
    { kind: "deploy", spec },
  ],
  // The stream is slow, so only a refresh can have brought the write.
  refreshes: ({ some }) => some({ refresh: 10, rebuild: 0.5 }).slice(0, 4),
  // An item and the rows that it joins change at once, and the outcome is looked at.
  joinRaces: ({ random, keys, joined, write, put, lookUp }) =>
    Array.from({ length: random.between(1, 2) }).flatMap(() => {
      // A new item has no links yet.
      if (joined.length > 0 && random.chance(0.3)) {
        const away = { ...write(), how: "delete", key: keys[0], lull: TIMING.sweepAfter };
        return [
          away,
          put(keys[0], random.pick([0, 15, 40, 40])),
          put(joined[0], 3 * TIMING.sweepAfter),
          lookUp(keys[0]),
        ];
      }
      const writes = Array.from({ length: random.between(1, 3) }, () => ({
        ...write(),
        lull: random.pick([0, 15, 40]),
      }));
      const undo = random.chance(0.4) && { how: "undo", key: writes.at(-1).key };
      return [...writes, { ...write(), ...undo, lull: 3 * TIMING.sweepAfter }, lookUp(keys[0])];
    }),
  // A row that several items join changes again while its request is being served.
  fanOuts: ({ random, write, joined }) => {
    const key = joined.length > 0 ? random.pick(joined) : write().key;
    return Array.from({ length: random.between(2, 4) }, () => ({
      ...write(key),
      lull: random.pick([0, 40, 120, 400]),
    }));
  },
  // A deployment adds, changes or drops a join, under writes to every table.
  newJoins: ({ some, specs }) => [
    ...some({ write: 1 }).slice(0, 1),
    { kind: "deploy", spec: specs.at(-1) },
    ...some({ write: 9, search: 4, refresh: 1, verify: 0.5, deploy: 0.7 }),
  ],
  // Much of it falls about when the new generation takes over.
  takeover: ({ random, some, write }) => [
    { ...write(), how: "put" },
    { kind: "rebuild", lull: random.between(0, 250) },
    ...some({ write: 3, refresh: 2, search: 4, verify: 2 }),
  ],
};
/** The faults that a theme is about, by kind of job. Its plans often have no others: every retry can undo a mistake. */
const STRESS = {
  races: (random) => ({ stream: { slowWrite: 0.5, slowAnswer: 0.1, hibernation: random.pick([0, 0, 0.15]) } }),
  joinRaces: (random) => {
    const slowWrite = random.pick([0, 0.2, 0.5, 0.5]);
    const others = slowWrite > 0 && { slowAnswer: 0.2, crashAfter: random.pick([0, 0.1]) };
    return { stream: { slowWrite, staleRead: 0.9, ...others } };
  },
  fanOuts: () => ({ stream: { slowAnswer: 0.25 }, build: { slowAnswer: 0.4 }, fanout: { slowAnswer: 0.4 } }),
  merges: (random) => random.pick([{ stream: { slowAnswer: 0.3, staleRead: 0.9 } }, { search: { pause: 0.3 } }, {}]),
  mergeLarge: () => ({ merge: { slowAnswer: 0.6 }, build: { slowAnswer: 0.6 } }),
  mergeRaces: (random) => ({ stream: { staleRead: random.pick([0, 0.5]) } }),
  mergeUnderSearch: (random) => ({ search: { slowAnswer: random.pick([0, 0.5]), staleRead: 0.5 } }),
  mergeAndPurge: () => ({ stream: { slowAnswer: 0.3 }, merge: { slowAnswer: 0.5 }, build: { slowAnswer: 0.5 } }),
  handover: () => ({ stream: { staleRead: 0.9 }, rebuild: { staleRead: 0.9 } }),
  refreshes: () => ({ stream: { pause: 0.5 }, refresh: { cancellation: 0.7 }, search: { staleRead: 0.9 } }),
  takeover: () => ({ search: { pause: 0.12, staleRead: 0.9 } }),
};
/** What a plan about merges may aim at one of their steps. */
const AIMED_FAULTS = { pause: 3, hibernation: 2, crashBefore: 1, crashAfter: 1, lostAnswer: 1, lateLanding: 1 };
const SHARES = {
  races: 30,
  merges: 12,
  mergeRaces: 10,
  mergeLarge: 4,
  mergeUnderSearch: 8,
  mergeAndPurge: 5,
  mergeAndErase: 3,
  writes: 9,
  searches: 8,
  checks: 4,
  repair: 7,
  generations: 4,
  firstBuild: 2,
  handover: 3,
  takeover: 3.5,
  refreshes: 1.5,
  outage: 2,
  rollback: 1.5,
  joinRaces: 16,
  fanOuts: 8,
  newJoins: 4,
};
/** By theme, the chance that a plan's first index has joins. */
const JOINED = {
  joinRaces: 1,
  fanOuts: 1,
  newJoins: 0.3,
  races: 0,
  merges: 0.15,
  mergeRaces: 0,
  mergeLarge: 0,
  mergeUnderSearch: 0,
  mergeAndPurge: 0.15,
  mergeAndErase: 0.15,
};

/** All that a schedule does, as plain data. The fate of each request follows from `seed` and the request's name. */
export function planOf(seed) {
  const random = Random.named(seed, "plan");
  const theme = random.weighted(SHARES);
  const aboutMerges = theme.startsWith("merge");
  const text = aboutMerges || random.chance(0.55);
  const big = !aboutMerges && random.chance(text || (theme in JOINED && theme !== "races") ? 0.02 : 0.06);
  const hasJoins = random.chance(JOINED[theme] ?? 0.4);
  const bigField = big && (hasJoins ? "refs" : text ? "group" : "tags");
  const plain = {
    /** Whether `name` is a text, which makes a search index, or a keyword. */
    text,
    /** Whether it is stored in segments even without a text. */
    searchKind: !big && Random.named(seed, "kind").chance(0.1),
    latest: random.chance(aboutMerges ? 0.1 : 0.3),
    where: random.chance(0.4),
    tags: bigField === "tags" || random.chance(0.2),
    require: bigField === "group" || random.chance(theme === "merges" ? 0.4 : 0.15),
    manyGroups: bigField === "group",
    visibleTo: random.chance(theme === "searches" ? 0.3 : 0.1),
    shards: random.pick([1, 1, 2]),
    table: "first",
    twin: !big && random.chance(0.05),
    readBudget: random.pick([1000, 1000, 2, 3]),
  };
  const spec = hasJoins ? { ...plain, ...drawJoins(random, plain, big ? "by key, through a list" : undefined) } : plain;
  const variant = () => (theme === "newJoins" ? withOtherJoins(random, spec) : varied(random, spec));
  const specs = [spec, spec, variant(), variant()];
  const joins = specs.some((each) => each.joins);

  const small = big || theme === "races" || (theme === "joinRaces" && random.chance(0.6));
  const partitions = ["a", "c", "b"].slice(
    0,
    small ? 1 : random.pick([aboutMerges || theme === "fanOuts" ? 2 : 1, 2, 2, joins ? 2 : 3]),
  );
  const sorts = [1, 2, 3].slice(0, spec.latest ? random.between(2, joins ? 2 : 3) : small ? 1 : random.between(1, 2));
  const keys = partitions.flatMap((p) => sorts.map((s) => ({ p, s })));
  const joined = joinedKeys(specs, small || theme === "fanOuts" ? random.between(1, 2) : random.between(2, 4));
  const secrets = theme.startsWith("mergeAnd");
  const makers = actionMakers(random, specs, keys, joined, bigField, secrets);
  const stress = STRESS[theme]?.(random) ?? {};
  const calm = theme in STRESS && random.chance(0.6);
  const faults = faultRates(random, calm);
  const outages = { outage: 0.6, rollback: 1 }[theme] ?? 0;
  const aim = aboutMerges ? { step: random.pick(MERGE_STEPS), fault: random.weighted(AIMED_FAULTS) } : undefined;
  const twoWeeks = faults.hibernation > 0 || stress.stream?.hibernation > 0;
  return {
    seed,
    theme,
    spec,
    /** The source, and the tables that some deployment may join. */
    tables: [...new Set(["source", ...joined.map(({ table }) => table)])],
    /** The attribute whose values make a change take several transactions, if any. */
    big: bigField,
    built: theme !== "firstBuild",
    viewTypes: Object.fromEntries(["source", "owners", "parts"].map((table) => [table, random.pick(VIEW_TYPES)])),
    rows: [...keys, ...joined]
      .filter(() => random.chance(joins ? 0.8 : 0.6))
      .map((key) => ({ ...key, ...makers.write().row })),
    damage: theme === "repair" ? Array.from({ length: random.between(1, 3) }, () => makers.write()) : [],
    /** Whether the damage is only of the kinds that a request can notice, so that no answer may be wrong. */
    onlyBroken: theme === "repair" && text && random.chance(0.4),
    actions: timed(random, THEMES[theme](makers), twoWeeks),
    twoWeeks,
    /** Set if erasures come so soon that the schedule waits for them. */
    eraseEvery: theme === "mergeAndErase" ? SOON : undefined,
    limits: mergeLimits(random, theme, bigField === "group" ? 0 : spec.latest ? partitions.length : keys.length),
    /** A writer leaves a fan-out of more items to a job. */
    smallFanOut: random.pick(theme === "fanOuts" ? [1, 1, 100] : [1, 2, 100]),
    skew: random.pick([0, SKEW]),
    /** Of each table. Each has a shard of the stream. */
    partitions: random.pick([1, 2, 3]),
    global: random.chance(0.1),
    /** Whether the heal, build and watch functions run. Otherwise an operator does their work. */
    functions: outages > 0 || random.chance(0.4),
    /** The chance that Lambda gives up on a batch without having delivered it. */
    outages,
    /** Whether it has no faults but those of its theme. */
    calm,
    faults,
    stress,
    /** A fault that strikes half of the requests of one step of a merge. */
    aim,
    /** Names of processes and requests that shrinking has spared their faults. */
    spared: [],
  };
}

/** So small that a few items make many segments. A segment of one item weighs about 500. */
function mergeLimits(random, theme, items) {
  const pendingRows =
    { mergeRaces: 1, mergeLarge: 1, mergeUnderSearch: 2 }[theme] ?? Math.min(items, random.pick([1, 2, 2, 3]));
  // With no `items`, nothing is merged: each of a hundred tenants would need merges.
  const byBytes = pendingRows > 0 && random.chance(0.25);
  return {
    pendingRows: byBytes ? 100 : pendingRows || 100,
    pendingBytes: byBytes ? PENDING_ROW_BYTES * (pendingRows - 0.5) : MERGE_BYTES,
    unlocatedRows: 1,
    locatedWeight: byBytes ? Number.POSITIVE_INFINITY : 0,
    smallWeight: random.pick(theme === "mergeLarge" ? [1, 300] : [1, 400, 700, 1000, 1e6]),
    largestWeight: random.pick([2000, 1e6, 1e6]),
    columnBlockBytes: random.pick([1, 16_000]),
  };
}

function actionMakers(random, specs, keys, joined, big, secrets) {
  const [spec] = specs;
  const usual = specs.some(({ joins }) => joins) ? { ...VALUES, ...JOIN_VALUES } : VALUES;
  const values = big ? { ...usual, [big]: BIG_VALUES[big] } : usual;
  const bulk = random.chance(0.1) && big !== "group" ? BULK : undefined;
  // Deleting an item, or changing all of it, would wipe out the traces of an earlier mistake. Some plans never do.
  const hows = random.chance(0.3) ? { update: 3, undo: 1.5 } : { put: 2, update: 3, delete: 2.5, undo: 3 };
  const favourite =
    big || random.pick(["n", "n", "name", spec.require ? "group" : spec.visibleTo ? "readers" : "status"]);
  const draw = (names) => Object.fromEntries(names.map((name) => [name, random.pick(values[name])]));

  let versions = 0;

  const write = (key = random.pick(joined.length > 0 && random.chance(0.55) ? joined : keys)) => {
    const reaching = specs.flatMap((each) => attributesJoined(each, key.table));
    const likely = reaching.length > 0 && !big ? random.pick(reaching) : key.table ? "n" : favourite;
    const secret = secrets && { bulk: secretOf(++versions) };
    return {
      kind: "write",
      how: random.weighted(hows),
      key,
      row: { ...draw(Object.keys(values)), bulk, ...secret },
      update: {
        ...draw([random.chance(reaching.length > 0 ? 0.8 : 0.5) ? likely : random.pick(Object.keys(values))]),
        ...secret,
      },
    };
  };
  const details = {
    write,
    search: () => ({ query: randomQuery(random, keys) }),
    refresh: () => {
      const { kind: _, ...written } = write();
      return {
        ...written,
        query: random.chance(0.5)
          ? { action: "item", key: written.key.table ? keys[0] : written.key }
          : randomQuery(random, keys),
      };
    },
    verify: () => ({ repair: random.chance(0.4) }),
    deploy: () => ({ spec: random.chance(0.08) ? { ...spec, withdrawn: true } : random.pick(specs) }),
  };
  const some = (weights) =>
    Array.from({ length: random.between(3, big ? 6 : 11) }, () => {
      const kind = random.weighted(weights);
      return { kind, ...details[kind]?.() };
    });
  const put = (key, lull) => ({ ...write(), how: "put", key, lull });
  const lookUp = (key) => ({ kind: "search", query: { action: "item", key } });
  return { random, spec, specs, keys, joined, write, put, some, lookUp };
}

function varied(random, spec) {
  const change = random.pick([
    { tags: !spec.tags },
    { shards: 3 - spec.shards },
    { shards: 3 - spec.shards, table: "second" },
    { where: !spec.where },
    { latest: !spec.latest },
    { require: !spec.require },
    { text: !spec.text },
    { visibleTo: !spec.visibleTo },
  ]);
  return { ...spec, ...change };
}

function withOtherJoins(random, spec) {
  const { joins, takes: _takes, aggregate: _aggregate, negated: _negated, ...plain } = spec;
  if (joins && random.chance(0.4)) return plain;
  const drawn = drawJoins(random, plain);
  // Joins that the index only stores leave every field as it was, so no search need wait for them.
  return {
    ...plain,
    ...drawn,
    ...(!joins && random.chance(0.3) && { takes: {}, aggregate: undefined, negated: undefined }),
  };
}

function randomQuery(random, keys) {
  const action = random.weighted({ search: 7, count: 2, item: 1, suggest: 1 });
  const names = Array.from({ length: random.between(0, 2) }, () => random.pick(Object.keys(CONDITIONS)));
  const conditions = Object.fromEntries(names.map((name) => [name, random.pick(CONDITIONS[name])]));
  const readers = random.pick([["u"], ["v"], ["u", "v"]]);
  if (action === "item") return { action, readers, key: random.pick(keys) };
  if (action === "suggest") return { action, readers, conditions, q: random.pick(["m", "mu", "u", "g", "um m"]) };
  const q = random.chance(0.35) ? random.pick(WORDS) : undefined;
  if (action === "count") return { action, readers, conditions, q, match: q && "all" };
  return {
    action,
    readers,
    conditions,
    q,
    match: q && random.pick(["all", undefined, undefined]),
    sort: random.pick([undefined, "n", "-n"]),
    limit: random.pick([1, 1, 2, 20]),
    total: random.chance(0.3) || undefined,
    facets: random.chance(0.35) ? random.pick(["n:values", "group", "tags"]) : undefined,
    distinct: random.chance(0.25) ? "group" : undefined,
  };
}

/** Each plan leaves some faults out and makes others thick: a mix of everything seldom gets far. */
function faultRates(random, calm) {
  const rates = Object.entries(FAULT_RATES).map(([name, rate]) => [name, calm ? 0 : rate * random.pick([0, 0, 1, 3])]);
  return Object.fromEntries(rates);
}

/** Actions come in bursts, closer together than a request can take. */
function timed(random, actions, twoWeeks) {
  const pace = random.pick([8, 25, 60]);
  const leap = twoWeeks ? random.between(2, actions.length + 1) : undefined;
  let time = START + 2 * TIMING.settle;
  return actions.map((action, place) => {
    time += random.between(0, random.chance(0.12) ? TIMING.sweepAfter : pace);
    time += actions[place - 1]?.lull ?? 0;
    if (place === leap) time = NEXT_WEEK;
    return { ...action, time, name: `${action.kind}${place + 1}` };
  });
}
