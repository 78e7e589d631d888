import { catalogTableName, tableName } from "../../src/core/definition/stack.ts";
import { createCache } from "../../src/core/store/cache.ts";
import { createMerging } from "../../src/core/store/merging.ts";
import { SILENT } from "../../src/core/store/runtime.ts";
import { ownedTables } from "../../src/core/store/tables.ts";
import { stackOf } from "./config.ts";
import { FanOuts } from "./fan-outs.ts";
import { LaggingStore } from "./lagging-store.ts";
import { WRITES } from "./memory-store.ts";
import { Merges } from "./merges.ts";
import { Model } from "./model.ts";
import { Random } from "./random.ts";
import { kindOf } from "./rows.ts";
import { Scheduler, Violation } from "./scheduler.ts";
import { START, TIMING } from "./time.ts";

const STATES = ["building", "ready", "retired", "gone"];
const UNWATCHED = ["get", "query", "scan", "describe", "put", "remove", "putIf", "removeIf"];

/** A row or key of the model, as DynamoDB takes it. */
export function typed({ table: _table, ...row }) {
  const value = (each) =>
    Array.isArray(each) ? { L: each.map(value) } : typeof each === "number" ? { N: `${each}` } : { S: each };
  const present = Object.entries(row).filter(([, each]) => each !== undefined);
  return Object.fromEntries(present.map(([name, each]) => [name, value(each)]));
}

/** Reads go to DynamoDB Local. Writes go to memory too, which alone can give a stale answer. */
function mirrored(real, memory) {
  const both =
    (method) =>
    async (...input) => {
      const result = await real[method](...input);
      await memory[method](...input).catch((error) => {
        throw new Violation("stores differ", error.message);
      });
      return result;
    };
  const writes = Object.fromEntries(WRITES.map((method) => [method, both(method)]));
  return { ...real, ...writes, describe: (table) => memory.describe(table) };
}

/** All that the processes of one schedule share. */
export class World {
  scheduler = new Scheduler();
  memory = new LaggingStore(
    () => this.scheduler.now,
    (key, row) => this.fanOuts.noteWrite(key, row),
  );
  /** The faults that have struck, and the notable things that have happened. */
  struck = [];
  seen = new Set();
  warmInstances = [];
  /** Stands for what a warm writer remembers of earlier merges. */
  mergeCache = createCache();
  merges = new Merges(this);
  fanOuts = new FanOuts(this);
  /** When a generation that answered the searches last gave way. */
  switchedAt = Number.NEGATIVE_INFINITY;
  /** Of all indexes, as the catalog stands. */
  generations = [];
  onCatalogChange = () => {};
  #stacks = new Map();
  #states = new Map();
  #generations = new Map();
  #database;

  /** `database` stands in for memory: `{ service, store, createTables }`. `lines` receives the schedule's story. */
  constructor(plan, { database, lines }) {
    this.plan = plan;
    this.model = new Model(plan);
    /** Of the last deployment to start, which is what the query handler has. */
    this.spec = plan.spec;
    this.#database = database;
    this.store = database ? mirrored(database.store, this.memory) : this.memory;
    this.tables = plan.tables;
    this.specs = [plan.spec, ...plan.actions.flatMap(({ spec }) => spec ?? [])];
    this.indexTables = [...new Set(this.specs.map(({ table }) => tableName(this.stack(), table)))];
    this.trace = lines && ((who, what) => lines.push(`${`${this.scheduler.now - START}`.padStart(9)} ${who} ${what}`));

    const random = Random.named(plan.seed, "undisturbed");
    const skew = random.pick([0, plan.skew]);
    /** Undisturbed, for use while nothing else runs. */
    this.runtime = {
      store: {
        ...Object.fromEntries(UNWATCHED.map((name) => [name, (...input) => this.store[name](...input)])),
        transact: (table, writes) => this.transact(table, writes),
      },
      catalogTable: catalogTableName(this.stack()),
      timing: { ...TIMING, eraseEvery: plan.eraseEvery ?? TIMING.eraseEvery },
      merging: createMerging(plan.limits),
      smallFanOut: plan.smallFanOut,
      log: SILENT,
      now: () => this.scheduler.now + skew,
      sleep: async (delay) => {
        this.scheduler.now += delay;
      },
      randomBytes: (count) => random.bytes(count),
    };
  }

  stack(spec = this.spec) {
    if (!this.#stacks.has(spec)) this.#stacks.set(spec, stackOf(this.#database?.service ?? "sim", this.tables, spec));
    return this.#stacks.get(spec);
  }

  /** Of a row or key of the model, whose `table` is the source unless it says otherwise. */
  tableOf({ table = "source" }) {
    return tableName(this.stack(), table);
  }

  get hasGap() {
    return this.generations.some(({ gap, state }) => gap && state !== "retired");
  }

  async createTables() {
    for (const stack of new Set(this.specs.map((spec) => this.stack(spec)))) {
      for (const { name, key } of ownedTables(stack)) this.memory.createTable(name, key);
      await this.#database?.createTables(stack);
    }
  }

  async rowsOf(table) {
    return (await this.store.scan({ table, consistent: true, segment: 0, segments: 1 })).items;
  }

  /** The application's write. Gives the change, unless it leaves the row as it was. */
  async write({ how, key, row, update }) {
    const before = this.model.row(key);
    const fresh = { ...key, ...row };
    const after = { put: fresh, update: before ? { ...before, ...update } : fresh, undo: this.model.formerRow(key) }[
      how
    ];
    if (JSON.stringify(before) === JSON.stringify(after)) return undefined;
    const write = after ? { kind: "put", row: typed(after) } : { kind: "delete", key: typed(key) };
    await this.store.transact(this.tableOf(key), [write]);
    this.trace?.(
      "application",
      after ? `puts ${JSON.stringify({ ...after, bulk: undefined })}` : `deletes ${JSON.stringify(key)}`,
    );
    return this.model.record(key, after);
  }

  /** The product has answered for a change. The items that join its row may still wait for a fan-out. */
  noteHandled(change) {
    change.handledAt ??= this.scheduler.now;
    this.fanOuts.whenServed(() => {
      change.joinedAt ??= this.scheduler.now;
    });
  }

  /** A transaction of the product's. */
  async transact(table, writes) {
    await this.store.transact(table, writes);
    this.merges.noteTransaction(writes);
    if (writes.length === 100) this.seen.add("big change");
    if (writes.filter(({ row }) => row && kindOf(row) === "head").length > 1) this.seen.add("packed transaction");
    const [{ row, key }] = writes;
    if ((row ?? key).pk.S === "catalog") {
      const index = Buffer.from((row ?? key).sk.B).toString();
      this.#watchCatalog(row ? JSON.parse(row.catalog.S) : { index, generations: [] });
    }
    if (writes.some((write) => write.row?.bytes)) this.seen.add("check saved");
  }

  #watchCatalog({ index, target, generations }) {
    const former = this.#states.get(index) ?? new Map();
    const states = new Map([...former.keys()].map((id) => [id, "gone"]));
    for (const { id, state } of generations) states.set(id, state);
    for (const [id, state] of states) {
      if (STATES.indexOf(state) < STATES.indexOf(former.get(id)) || (id === target && state === "retired")) {
        throw new Violation(
          "generation came back",
          `${id} was ${former.get(id)}, is ${state}, and ${target} is the target`,
        );
      }
      if (state === "retired") this.seen.add("generation change");
      if (state === "retired" && generations.some((each) => each.id === id && each.broken))
        this.seen.add("broken generation replaced");
      if (index === "main" && former.get(id) === "ready" && state !== "ready") this.switchedAt = this.scheduler.now;
      if (state === "retired" && former.get(id) === "building" && former.get(target) === "ready")
        this.seen.add("rollback");
    }
    this.#states.set(index, states);
    this.#generations.set(index, generations);
    this.generations = [...this.#generations.values()].flat();
    this.onCatalogChange();
    this.fanOuts.check();
  }
}
