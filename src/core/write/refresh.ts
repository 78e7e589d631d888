import { liveJoinsOf, streamsOf } from "../catalog/catalog.ts";
import { type Lease, readLeases } from "../catalog/lease.ts";
import { describeKey, type KeyAttribute, SCALAR_TYPES } from "../definition/config.ts";
import { refuseInput, SakuinError } from "../errors.ts";
import { Pacer, UNLIMITED } from "../store/pacer.ts";
import type { Runtime } from "../store/runtime.ts";
import { MAX_KEY_BYTES } from "../store/store.ts";
import { type Item, valueAt, valueBytes } from "../values/attribute.ts";
import { Follower, Outcome } from "./follow.ts";
import { serveRequests } from "./join/fan-out.ts";
import { throwIfFailed } from "./sync.ts";

/**
 * Syncs one row now, in every live generation that follows its table, so that a consistent search sees what was written
 * to it before the call. For a joined row, that takes a sync of every item which joins it. Its stream record still comes,
 * so a failure here loses nothing.
 */
export async function refresh(runtime: Runtime, table: string, key: Item): Promise<void> {
  const leases = await readLeases(runtime, (each) => streamsOf(each).has(table));
  if (leases.length === 0) throw new SakuinError("index.undeployed", `No deployed index follows table ${table}.`);
  for (const { generation } of leases) {
    const { joins, key: ownKey } = generation.definition;
    checkKeyShape(table, joins?.find((join) => join.table === table)?.key ?? ownKey, key);
  }

  const pacer = new Pacer(runtime, UNLIMITED);
  // Nothing is left running when this returns: the caller may be a Lambda, which is then frozen.
  for (const result of await Promise.allSettled(leases.map((lease) => refreshIn(lease, table, key, pacer)))) {
    if (result.status === "rejected") throw result.reason;
  }
}

async function refreshIn(lease: Lease, table: string, key: Item, pacer: Pacer): Promise<void> {
  const { index, generation } = lease;
  const joins = liveJoinsOf(generation).filter((join) => join.table === table);
  const options = { reason: "refresh", live: false, pacer } as const;
  const outcome = new Outcome();
  await new Follower(lease, [{ table, keys: key, sequenceNumber: "" }], options, outcome).run();
  throwIfFailed(index, { failures: [...outcome.errors.values()].map((error) => ({ key, error })) });

  // The stream may have moved the row's copy already, and only a request then knows the value that it has left.
  await serveRequests(lease, joins, options);
}

function checkKeyShape(table: string, declared: readonly KeyAttribute[], key: Item): void {
  const fits = ({ name, type }: KeyAttribute, i: number): boolean => {
    const value = valueAt(key, [name]);
    if (value?.[SCALAR_TYPES[type]] === undefined) return false;
    return valueBytes(value) > 0 && valueBytes(value) <= (MAX_KEY_BYTES[i] ?? 0);
  };
  if (Object.keys(key).length === declared.length && declared.every(fits)) return;
  refuseInput(
    `A key of table ${table} is ${describeKey(declared)} and nothing else, with no value empty or too long for a key.`,
  );
}
