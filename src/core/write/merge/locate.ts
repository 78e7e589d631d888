import type { Lease } from "../../catalog/lease.ts";
import { SakuinError } from "../../errors.ts";
import { manifestKey, type Shard } from "../../format/keys.ts";
import { WHOLE_COLUMNS_FORMAT } from "../../format/layout.ts";
import { locationsIn, packLocations, planLookup } from "../../segment/locations.ts";
import { type Manifest, manifestRow, readManifest } from "../../segment/manifest.ts";
import { openSegments } from "../../segment/segment.ts";
import type { Pace } from "../../store/pacer.ts";
import { addressOf, sortKeyOf } from "../../store/row-key.ts";
import { putUnits, sum } from "../../store/units.ts";
import type { Item } from "../../values/attribute.ts";

const CACHED_NOTE_BYTES = 200;

/**
 * Saves in a large shard's manifest where the items of these pending rows have their documents. Each new reader would
 * otherwise read the filters of all the shard's ids. That is all it spares, so a failure is left to the next writer.
 */
export async function saveLocations(lease: Lease, shard: Shard, rows: readonly Item[], pace: Pace): Promise<void> {
  await trySaving(lease, shard, rows, pace).catch((error: unknown) => {
    if (!(error instanceof SakuinError)) throw error;
  });
}

async function trySaving(lease: Lease, shard: Shard, rows: readonly Item[], pace: Pace): Promise<void> {
  const { runtime, generation } = lease;
  const { unlocatedRows } = runtime.merging.limits;
  // After a rollback, the release that made such a generation would take its manifests for corrupt.
  if (rows.length < unlocatedRows || generation.format === WHOLE_COLUMNS_FORMAT) return;
  const manifest = await readManifestIfLarge(lease, shard);
  if (!manifest?.revision) return;
  const [ids, known] = [rows.map(sortKeyOf), locationsIn(manifest)];
  if (ids.filter((id) => !known.has(id)).length < unlocatedRows) return;

  const { loader, segments } = await openSegments(lease, manifest.segments, pace);
  const lookup = await loader.load(planLookup(loader, manifest, ids));
  const locations = packLocations(await loader.load(lookup(segments)));
  // The revision stays, so a merge's condition still holds. It also keeps a swept manifest from coming back.
  const { revision } = manifest;
  const row = manifestRow(generation, shard, { ...manifest, revision, locations });
  const table = generation.definition.indexTable;
  await pace.pacer.write(table, putUnits([row]), () => runtime.store.putIf(table, row, { revision }), pace.deadline);
}

/** A small shard is taken to stay so for a while, or each of its batches would cost another read. */
async function readManifestIfLarge(lease: Lease, shard: Shard): Promise<Manifest | undefined> {
  const { runtime, generation } = lease;
  const { cache, limits } = runtime.merging;
  const name = `${addressOf(manifestKey(generation, shard))} is small`;
  const note = cache.get(name) as { until: number } | undefined;
  if (note && runtime.now() < note.until) return undefined;
  const manifest = await readManifest(lease, shard);
  if (sum(manifest.segments.map(({ weight }) => weight)) >= limits.locatedWeight) return manifest;
  cache.set(name, { until: runtime.now() + runtime.timing.lease }, { size: CACHED_NOTE_BYTES });
  return undefined;
}
