import { type Catalog, type Generation, liveOf, streamsOf } from "../catalog/catalog.ts";
import { readCatalogs } from "../catalog/catalog-table.ts";
import { recordGap } from "../catalog/gaps.ts";
import { Lease } from "../catalog/lease.ts";
import { isKnownFormat, isObsoleteFormat } from "../format/layout.ts";
import type { Pace } from "../store/pacer.ts";
import type { Runtime } from "../store/runtime.ts";
import { serial } from "../store/serial.ts";
import { fingerprint } from "../values/attribute.ts";
import { Follower, type FollowOptions, Outcome } from "./follow.ts";
import type { ChangeRecord } from "./records.ts";

export type ApplyOptions = Pace & Pick<FollowOptions, "live">;

export interface ApplyResult extends Pick<Outcome, "leftFanOuts" | "writeUnits" | "cancelled"> {
  /** Distinct source items that were brought up to date. */
  readonly synced: number;
  /** The earliest record of each item that is not, in the order given. */
  readonly unfinished: { readonly record: ChangeRecord; readonly error: unknown }[];
  /** Records of a table, or with a key, that no index follows. */
  readonly foreign: ChangeRecord[];
  /** Those of the records' tables that some index follows. */
  readonly tables: string[];
}

/** Syncs, in every live generation, each item that the records name or that joins a row which they name. */
export async function applyRecords(
  unpaced: Runtime,
  records: readonly ChangeRecord[],
  { live, pacer, deadline }: ApplyOptions,
): Promise<ApplyResult> {
  const runtime = pacer.paced(unpaced);
  const seenAt = runtime.now();
  const catalogs = await readCatalogs(runtime, { deadline });
  const recordsOf = (generation: Generation): ChangeRecord[] => {
    const streams = streamsOf(generation);
    return records.filter(({ table = "" }) => streams.has(table));
  };
  const concerned = (generation: Generation): boolean => recordsOf(generation).length > 0;
  // A lease on an obsolete generation fails, so the records wait until the deployment has retired it or is rolled back.
  const leases = catalogs.flatMap((catalog) =>
    liveOf(catalog)
      .filter((generation) => concerned(generation) && (isKnownFormat(generation) || isObsoleteFormat(generation)))
      .map((generation) => new Lease(runtime, catalog.index, generation, seenAt)),
  );

  const outcome = new Outcome();
  const options = { reason: "change", live, pacer, deadline, oneAtATime: serial() } as const;
  await Promise.all(leases.map((lease) => new Follower(lease, records, options, outcome).run()));
  const { followed, handled, errors, ...totals } = outcome;

  const passedOver = catalogs
    .flatMap(liveOf)
    .filter((generation) => concerned(generation) && !isKnownFormat(generation));
  await leaveToRepair(runtime, catalogs, passedOver);
  for (const record of passedOver.flatMap(recordsOf)) followed.add(record);

  const items = new Set([...handled].map(itemOfRecord));
  const unfinished = records.filter((record) => errors.has(record) && items.delete(itemOfRecord(record)));
  return {
    synced: items.size,
    unfinished: unfinished.map((record) => ({ record, error: errors.get(record) })),
    foreign: records.filter((record) => !followed.has(record)),
    tables: leases.flatMap(({ generation }) => [...streamsOf(generation).keys()]),
    ...totals,
  };
}

/**
 * A generation in a later release's format must not hold up the others. It gets a gap instead, which that release
 * repairs if it is deployed again. The gap reaches some way ahead, so that most batches need not write the catalog.
 */
async function leaveToRepair(
  runtime: Runtime,
  catalogs: readonly Catalog[],
  generations: readonly Generation[],
): Promise<void> {
  const { clockSlack } = runtime.timing;
  const before = runtime.now() + clockSlack;
  const ids = generations.filter(({ gap }) => !gap || gap.before < before).map(({ id }) => id);
  if (ids.length === 0) return;
  await recordGap(runtime, catalogs, ({ id }) => ids.includes(id), before + clockSlack);
  runtime.log.warn("Passed over an index format that this release does not know", { generations: ids });
}

export function itemOfRecord({ table, keys }: ChangeRecord): string {
  return table + fingerprint(keys);
}
