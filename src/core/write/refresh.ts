import { liveOf } from "../catalog/catalog.ts";
import { readCatalogs } from "../catalog/catalog-table.ts";
import { Lease } from "../catalog/lease.ts";
import { type KeyAttribute, SCALAR_TYPES } from "../definition/config.ts";
import { SakuinError } from "../errors.ts";
import { identify } from "../format/item-id.ts";
import { isKnownFormat } from "../format/layout.ts";
import { Pacer, UNLIMITED } from "../store/pacer.ts";
import type { Runtime } from "../store/runtime.ts";
import { type Item, valueAt, valueBytes } from "../values/attribute.ts";
import { sync, throwIfFailed } from "./sync.ts";

/** Of a partition key and a sort key. */
const MAX_KEY_BYTES = [2048, 1024];

/**
 * Syncs one item now, in every live generation of its source, so that a consistent search sees what was written to it
 * before the call. Its stream record still comes, so a failure here loses nothing.
 */
export async function refresh(runtime: Runtime, sourceTable: string, key: Item): Promise<void> {
  const seenAt = runtime.now();
  const leases = (await readCatalogs(runtime)).flatMap((catalog) =>
    liveOf(catalog)
      .filter((generation) => generation.definition.sourceTable === sourceTable && isKnownFormat(generation))
      .map((generation) => new Lease(runtime, catalog.index, generation, seenAt)),
  );
  if (leases.length === 0) throw new SakuinError("index.undeployed", `No deployed index follows table ${sourceTable}.`);
  for (const { generation } of leases) checkKeyShape(sourceTable, generation.definition.key, key);

  const options = { reason: "refresh", pacer: new Pacer(runtime, UNLIMITED) } as const;
  const syncIn = async (lease: Lease): Promise<void> =>
    throwIfFailed(lease.index, await sync(lease, [identify(lease.generation.definition, key) ?? key], options));
  // Nothing is left running when this returns: the caller may be a Lambda, which is then frozen.
  for (const result of await Promise.allSettled(leases.map(syncIn))) {
    if (result.status === "rejected") throw result.reason;
  }
}

function checkKeyShape(table: string, declared: readonly KeyAttribute[], key: Item): void {
  const fits = ({ name, type }: KeyAttribute, place: number): boolean => {
    const value = valueAt(key, [name]);
    if (value?.[SCALAR_TYPES[type]] === undefined) return false;
    return valueBytes(value) > 0 && valueBytes(value) <= (MAX_KEY_BYTES[place] ?? 0);
  };
  if (Object.keys(key).length === declared.length && declared.every(fits)) return;
  const shape = declared.map(({ name, type }) => `${name} (${type})`).join(" + ");
  const message = `A key of table ${table} is ${shape} and nothing else, with no value empty or too long for a key.`;
  throw new SakuinError("input.invalid", message);
}
