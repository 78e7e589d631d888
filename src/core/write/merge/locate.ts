import type { Lease } from "../../catalog/lease.ts";
import { ignoring } from "../../errors.ts";
import type { Shard } from "../../format/keys.ts";
import { WHOLE_COLUMNS_FORMAT } from "../../format/layout.ts";
import { locationsIn, packLocations, planLookup } from "../../segment/locations.ts";
import { manifestRow, readManifest } from "../../segment/manifest.ts";
import { openSegments } from "../../segment/segment.ts";
import type { Pace } from "../../store/pacer.ts";
import { sortKeyOf } from "../../store/row-key.ts";
import { putUnits, sum } from "../../store/units.ts";
import type { Item } from "../../values/attribute.ts";

/**
 * Saves in a large shard's manifest where the items of these pending rows have their documents. Each new reader would
 * otherwise read the filters of all the shard's ids. The revision stays, so no merge loses its swap to this.
 */
export async function saveLocations(lease: Lease, shard: Shard, rows: readonly Item[], pace: Pace): Promise<void> {
  const { runtime, generation } = lease;
  const { unlocatedRows, locatedWeight } = runtime.merging.limits;
  // After a rollback, the release that made such a generation would take its manifests for corrupt.
  if (rows.length < unlocatedRows || generation.format === WHOLE_COLUMNS_FORMAT) return;
  const manifest = await readManifest(lease, shard);
  const { revision } = manifest;
  if (!revision || sum(manifest.segments.map(({ weight }) => weight)) < locatedWeight) return;
  const [ids, known] = [rows.map(sortKeyOf), locationsIn(manifest)];
  if (ids.filter((id) => !known.has(id)).length < unlocatedRows) return;

  const { loader, segments } = await openSegments(lease, manifest.segments, pace);
  const lookup = await loader.load(planLookup(loader, manifest, ids));
  const locations = packLocations(await loader.load(lookup(segments)));
  const row = manifestRow(generation, shard, { ...manifest, revision, locations });
  const table = generation.definition.indexTable;
  // The guard also keeps a deleted generation's manifest from coming back, so the lease need not be confirmed.
  const send = (): Promise<void> => runtime.store.putIf(table, row, { revision }).catch(ignoring("store.condition"));
  await pace.pacer.write(table, putUnits([row]), send, pace.deadline);
}
