import {
  amend,
  type Generation,
  isBuiltLike,
  liveOf,
  rebuild,
  setTarget,
  streamsOf,
  targetOf,
  withdraw,
} from "../../catalog/catalog.ts";
import { readCatalog, readCatalogs, updateCatalog } from "../../catalog/catalog-table.ts";
import { Lease } from "../../catalog/lease.ts";
import { describeKey, findIndex, type KeyAttribute } from "../../definition/config.ts";
import { type Definition, defineIndex } from "../../definition/definition.ts";
import { keepsIndexTable, type Stack } from "../../definition/stack.ts";
import { ignoring, SakuinError } from "../../errors.ts";
import { GENERATION_BYTES } from "../../format/keys.ts";
import { formatFor } from "../../format/layout.ts";
import { retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { TableDescription } from "../../store/store.ts";
import { readCheckpoints } from "./checkpoints.ts";

const SECRET_BYTES = 16;
const ITEMS_PER_SCAN_SEGMENT = 100_000;
const FEWEST_SCAN_SEGMENTS = 8;
const MOST_SCAN_SEGMENTS = 256;

type Draft = Omit<Generation, "id">;

/**
 * Points the catalog at what the configuration declares, and retires the rest. Only a deployment or `sakuin local`
 * calls this: a command run with an outdated file must not turn an index back.
 */
export async function setTargets(runtime: Runtime, stack: Stack): Promise<void> {
  // Every source is checked before any catalog changes.
  const drafts = await draftAll(runtime, stack);

  const catalogs = await readCatalogs(runtime);
  for (const [index, fresh] of drafts) {
    const live = catalogs.filter((catalog) => catalog.index === index).flatMap(liveOf);
    const lost = await lostGenerations(runtime, stack, live);
    await updateCatalog(runtime, index, (catalog) =>
      setTarget(
        { ...catalog, declared: findIndex(stack.config, index) },
        withNewId(runtime, fresh),
        ({ id }) => !lost.includes(id),
        runtime.now(),
      ),
    );
  }
  for (const { index } of catalogs.filter((catalog) => !drafts.has(catalog.index))) {
    await updateCatalog(runtime, index, (catalog) => withdraw(catalog, runtime.now()));
  }
}

/** Whether `setTargets` would replace or withdraw a target, which only a backfill could undo. It checks every source. */
export async function displacesTargets(runtime: Runtime, stack: Stack): Promise<boolean> {
  const drafts = await draftAll(runtime, stack);
  return (await readCatalogs(runtime)).some((catalog) => {
    const [target, fresh] = [targetOf(catalog), drafts.get(catalog.index)];
    if (!target) return false;
    return !fresh || !isBuiltLike(target, fresh);
  });
}

/** A lease on the generation that the last deployment asked for. Only deployments choose it. */
export async function leaseTarget(runtime: Runtime, index: string): Promise<Lease> {
  const seenAt = runtime.now();
  const target = targetOf(await readCatalog(runtime, index));
  if (target) return new Lease(runtime, index, target, seenAt);
  throw new SakuinError("index.undeployed", `Index "${index}" is not deployed. Deploy first, or start "sakuin local".`);
}

/** Whether a ready target's table has been emptied, recreated, or restored from before its build. */
export async function hasLostTarget(runtime: Runtime): Promise<boolean> {
  for (const target of (await readCatalogs(runtime)).map(targetOf)) {
    if (target?.state === "ready" && !(await hasRows(runtime, target))) return true;
  }
  return false;
}

/** Starts a new generation of the deployed definition. The ready one serves until it is built. */
export async function startRebuild(runtime: Runtime, index: string): Promise<void> {
  await replaceTarget(await leaseTarget(runtime, index));
}

/**
 * Sees that a generation has a successor, and adds `marks` to it. Only a target is replaced, so finding the same damage
 * again starts no second rebuild. Whoever builds targets does the work.
 */
export async function replaceTarget(
  { runtime, index, generation }: Lease,
  marks: Partial<Generation> = {},
): Promise<void> {
  const { id, definition, format } = generation;
  // This may be a later release than the one that is deployed, and only a deployment may change the format.
  const fresh = { ...(await draft(runtime, definition)), format };
  for (const [table, streamArn] of streamsOf(generation)) {
    if (streamsOf(fresh).get(table) === streamArn) continue;
    throw new SakuinError("source.invalid", `Table ${table} has a new stream. Deploy again.`);
  }
  await updateCatalog(runtime, index, (catalog) =>
    rebuild(amend(catalog, id, marks), id, withNewId(runtime, fresh), runtime.now()),
  );
}

/** Gives the table's stream ARN, or says why it cannot serve as the declared source. */
export function checkSource(table: string, declared: readonly KeyAttribute[], actual: TableDescription): string {
  checkKey(table, declared, actual);
  if (actual.streamArn) return actual.streamArn;
  throw new SakuinError(
    "source.invalid",
    `Table ${table} has no stream. Turn it on: aws dynamodb update-table --table-name ${table} --stream-specification StreamEnabled=true,StreamViewType=NEW_AND_OLD_IMAGES`,
  );
}

export function checkKey(table: string, declared: readonly KeyAttribute[], actual: TableDescription): void {
  if (describeKey(declared) !== describeKey(actual.key)) {
    throw new SakuinError(
      "source.invalid",
      `Table ${table} has the key ${describeKey(actual.key)}, but sakuin.yml declares ${describeKey(declared)}. Correct partitionKey and sortKey there. A table's key cannot change: for another key, use a new table.`,
    );
  }
}

/** Each attempt to write the catalog takes its own id: one whose answer was lost may have landed, and retired since. */
function withNewId(runtime: Runtime, fresh: Draft): Generation {
  return { id: runtime.randomBytes(GENERATION_BYTES).toString("base64url"), ...fresh };
}

async function draftAll(runtime: Runtime, stack: Stack): Promise<Map<string, Draft>> {
  const drafts = new Map<string, Draft>();
  for (const index of stack.config.indexes) drafts.set(index.name, await draft(runtime, defineIndex(stack, index)));
  return drafts;
}

async function draft(runtime: Runtime, definition: Definition): Promise<Draft> {
  let items = 0;
  const streamOf = async (table: string, key: readonly KeyAttribute[]): Promise<string> => {
    const source = await retry(runtime, () => runtime.store.describe(table));
    items = Math.max(items, source.items);
    return checkSource(table, key, source);
  };
  const streamArn = await streamOf(definition.sourceTable, definition.key);
  const joinedStreams: Record<string, string> = {};
  for (const { table, key } of definition.joins ?? []) joinedStreams[table] ??= await streamOf(table, key);
  return {
    format: formatFor(definition),
    secret: runtime.randomBytes(SECRET_BYTES).toString("base64url"),
    state: "building",
    definition,
    streamArn,
    joinedStreams: definition.joins && joinedStreams,
    segments: Math.min(MOST_SCAN_SEGMENTS, Math.max(FEWEST_SCAN_SEGMENTS, Math.ceil(items / ITEMS_PER_SCAN_SEGMENT))),
    createdAt: runtime.now(),
  };
}

/** Generations whose table is going, or has been emptied or recreated: a ready one always leaves its checkpoints. */
async function lostGenerations(runtime: Runtime, stack: Stack, live: readonly Generation[]): Promise<string[]> {
  const lost: string[] = [];
  for (const generation of live) {
    const kept = keepsIndexTable(stack, generation.definition.indexTable);
    if (!kept || !(await hasRows(runtime, generation))) lost.push(generation.id);
  }
  return lost;
}

async function hasRows(runtime: Runtime, generation: Generation): Promise<boolean> {
  const checkpoints = await readCheckpoints(runtime, generation).catch(ignoring("store.no-table"));
  return checkpoints?.some(({ done }) => done || generation.state === "building") ?? false;
}
