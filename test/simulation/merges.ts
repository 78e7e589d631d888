import { hasCode } from "../../src/core/errors.ts";
import { pageKey } from "../../src/core/format/keys.ts";
import { addressOf, generationOf, isMergeRecord, kindOf, timeOfErasure } from "./rows.ts";
import { Violation } from "./scheduler.ts";
import { TIMING } from "./time.ts";

/** The requests of a merge, and then of the job that deletes old segments. */
export const MERGE_STEPS = [
  "taking the claim",
  "reading the manifest",
  "reading pending rows",
  "reading pages",
  "recording a draft",
  "writing pages",
  "the swap",
  "deleting pending rows",
  "giving up the claim",
  "saving locations",
  "asking for a job",
  "taking a draft",
  "deleting pages",
  "deleting a record",
];
const READS = { manifest: "reading the manifest", "pending row": "reading pending rows", page: "reading pages" };
const MISHAPS = { crashBefore: "crash before", crashAfter: "crash after", pause: "pause after" };

/** Undefined for a request that has nothing to do with scopes. */
export function stepOf(method, [request, rows]) {
  if (method === "get") return READS[kindOf(request.keys[0])];
  if (method === "query") return READS[kindOf({ pk: request.partition.value })];
  if (method === "put") return "writing pages";
  if (method === "remove") return { page: "deleting pages", "merge record": "deleting a record" }[kindOf(rows[0])];
  if (method === "putIf") return "saving locations";
  if (method === "removeIf") return "deleting pending rows";
  if (method !== "transact") return undefined;
  const [{ row, key }] = rows;
  if (kindOf(row ?? key) === "claim") return row ? "taking the claim" : "giving up the claim";
  if (key) return kindOf(key) === "merge record" ? "deleting a record" : undefined;
  if (kindOf(row) === "manifest") return "the swap";
  if (kindOf(row) !== "merge record") return undefined;
  return { draft: "recording a draft", replaced: "taking a draft" }[row.kind?.S] ?? "asking for a job";
}

/** Follows merges from outside, by their requests: to tell when a job is needed, and to count what a schedule met. */
export class Merges {
  swaps = 0;
  /** Called whenever a job may have got something to do. */
  onRecord = () => {};
  #world;
  /** The keys of the merge records that have been written, by address. */
  #recordKeys = new Map();
  /** Of every segment that has been in a manifest, by id. */
  #weights = new Map();

  constructor(world) {
    this.#world = world;
  }

  /** No job can finish with a damaged scope before its repair. */
  get awaitJob() {
    return this.#records.length > 0 && this.#world.model.soundFrom < Number.POSITIVE_INFINITY;
  }

  get hasRequest() {
    return this.#records.some(({ kind, claimedUntil }) => !kind && !claimedUntil);
  }

  get hasDueRecord() {
    const dueAt = ({ at, claimedUntil }) => (claimedUntil ? Number(claimedUntil.N) : Number(at.N) + TIMING.sweepAfter);
    return this.hasRequest || this.#records.some((record) => dueAt(record) <= this.#world.scheduler.now);
  }

  /** Those of live generations. */
  get #records() {
    const { generations, memory } = this.#world;
    const records = [];
    for (const [address, key] of this.#recordKeys) {
      const generation = generations.find(({ id, state }) => id === generationOf(key) && state !== "retired");
      const row = generation && memory.peek(generation.definition.indexTable, key);
      if (row) records.push(row);
      else this.#recordKeys.delete(address);
    }
    return records;
  }

  /** Of a transaction that has landed. */
  noteTransaction(writes) {
    const { seen, plan } = this.#world;
    const rows = writes.map(({ row }) => row).filter(Boolean);
    const records = rows.filter(isMergeRecord);
    for (const row of records) this.#recordKeys.set(addressOf(row), row);
    if (records.length > 0) this.onRecord();
    for (const row of rows) if (plan.eraseEvery && kindOf(row) === "scheduled erasure") this.#awaitErasure(row);

    const removals = rows.filter(
      (row) => kindOf(row) === "pending row" && Object.keys(row).every((name) => ["pk", "sk", "r"].includes(name)),
    );
    if (removals.length > 0 && !rows[0].expires) seen.add("merge: an item leaves a tenant");
    if (rows[0]?.unwritten) seen.add("big change of tenants");
    if (kindOf(rows[0]) === "manifest") this.#noteSwap(rows[0], records, writes.length - rows.length);
  }

  #awaitErasure(row) {
    this.#world.scheduler.at(timeOfErasure(row), () => {
      this.#recordKeys.set(addressOf(row), row);
      this.onRecord();
    });
  }

  #noteSwap(manifest, replaced, drafts) {
    const { seen, plan, generations, memory } = this.#world;
    const segments = JSON.parse(manifest.segments.S);
    for (const { id, weight } of segments) this.#weights.set(id, weight);
    // Without this, a lost segment would show only once the jobs had failed on it many times.
    const generation = generations.find(({ id }) => id === generationOf(manifest));
    const { indexTable } = generation.definition;
    const lost = segments.find(({ id }) => !memory.peek(indexTable, pageKey({ id: generationOf(manifest) }, id, 0)));
    if (lost && plan.damage.length === 0) throw new Violation("missing page", `a swap lists ${lost.id}`);

    const weights = replaced.map(({ sk }) => this.#weights.get(Buffer.from(sk.B).toString().slice(1)));
    this.swaps++;
    if (generation.definition.shards > 1) seen.add("merge: in one of several shards");
    if (segments.some(({ condemned }) => condemned)) seen.add("erasure: a segment is condemned");
    if (drafts + replaced.length === 0) return;
    if (weights.some((weight) => weight >= plan.limits.smallWeight)) seen.add("merge: large");
    else seen.add(weights.length > 0 ? "merge: small, with segments" : "merge: small, of pending rows alone");
    if (plan.limits.pendingRows === 100 && plan.theme.startsWith("merge")) seen.add("merge: started by bytes");
    if (drafts > 1) seen.add("merge: large, with late deletions");
    if (segments.length > 2) seen.add("merge: three segments or more");
    if (segments.some(({ pages }) => pages > 1)) seen.add("merge: a segment of several pages");
  }

  /** Of a request that a process has sent, or was about to. */
  noteRequest({ name, step, struck }, input, outcome) {
    const { seen, memory } = this.#world;
    if (!step || name.startsWith("verify")) return;
    const who = name.startsWith("search") ? "search" : "merge";
    for (const fault of struck) if (MISHAPS[fault]) seen.add(`${who}: ${MISHAPS[fault]} ${step}`);

    const [request, writes] = input;
    const { value, error } = outcome;
    const done = "value" in outcome;
    if (
      step === "reading pages" &&
      request.consistent &&
      value?.items.length + value?.unprocessed.length < request.keys.length
    )
      seen.add(`${who}: finds a page deleted`);
    if (done && step === "taking a draft") seen.add("merge: a draft is abandoned");
    if (done && step === "deleting pages") seen.add("merge: old pages are deleted");
    if (done && step === "recording a draft" && writes[0].guard) seen.add("merge: a draft is renewed");
    if (done && step === "taking the claim" && writes[0].guard.revision) seen.add("merge: a claim is taken over");
    if (!hasCode(error, "store.condition")) return;
    if (step === "deleting pending rows") seen.add("merge: a pending row has changed");
    if (step === "saving locations") seen.add("merge: locations come after a swap");
    if (step !== "the swap") return;
    const stands = memory.peek(request, writes[0].row)?.r.S === writes[0].guard?.revision?.S;
    seen.add(stands ? "merge: a swap finds its draft taken" : "merge: a swap loses a race");
  }
}
