import { type Catalog, type Generation, liveOf } from "../../catalog/catalog.ts";
import { readCatalogs, updateCatalog } from "../../catalog/catalog-table.ts";
import { closeGap, reachOfRepair } from "../../catalog/gaps.ts";
import { hasCode } from "../../errors.ts";
import { isKnownFormat } from "../../format/layout.ts";
import type { Runtime } from "../../store/runtime.ts";
import { readCheckpoints } from "../build/checkpoints.ts";
import { Checkpoint } from "../verify/checkpoint.ts";
import type { VerifyOptions } from "../verify/finding.ts";
import { logDifferences } from "../verify/log-differences.ts";
import { compare } from "../verify/verify.ts";

export type RepairOptions = Omit<VerifyOptions, "repair" | "report" | "checkpoint">;

/** Repairs every generation whose gap is due, from where the last worker stopped. It returns at once if one is at it. */
export async function repairGaps(runtime: Runtime, options: RepairOptions): Promise<void> {
  while (await needsRepair(runtime, await readCatalogs(runtime))) {
    const checkpoint = new Checkpoint(runtime, "repair");
    const repair = { ...options, repair: true, report: logDifferences(runtime.log), checkpoint };
    try {
      const { leases, progress } = await compare(runtime, (catalog) => repairable(runtime, catalog), repair);
      const reach = reachOfRepair(runtime, progress.startedAt);
      for (const { index, generation } of leases) {
        await updateCatalog(runtime, index, (catalog) => closeGap(catalog, generation.id, reach));
      }
      await checkpoint.discard();
      runtime.log.info("Repaired", { indexes: leases.map(({ index }) => index), differences: progress.differences });
    } catch (error) {
      if (hasCode(error, "work.taken")) return;
      if (!hasCode(error, "generation.retired")) throw error;
    }
  }
}

export async function needsRepair(runtime: Runtime, catalogs: readonly Catalog[]): Promise<boolean> {
  for (const catalog of catalogs) if ((await repairable(runtime, catalog)).length > 0) return true;
  return false;
}

/** A generation that is being built is repaired once its backfill is done, and serves only after that. */
async function repairable(runtime: Runtime, catalog: Catalog): Promise<Generation[]> {
  const reach = reachOfRepair(runtime, runtime.now());
  const due: Generation[] = [];
  for (const generation of liveOf(catalog)) {
    if (!generation.gap || generation.gap.first > reach || !isKnownFormat(generation)) continue;
    const built =
      generation.state === "ready" || (await readCheckpoints(runtime, generation)).every(({ done }) => done);
    if (built) due.push(generation);
  }
  return due;
}
