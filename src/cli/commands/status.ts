import { isSearchIndex } from "../../core/definition/definition.ts";
import { LOCAL_STAGE, type Stack } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import type { UnusableValues } from "../../core/format/unusable.ts";
import type { Coverage } from "../../core/maintain/coverage.ts";
import { waitingSince } from "../../core/maintain/lag.ts";
import { type MergeStatus, readMergeStatus, type Tenant } from "../../core/maintain/merge/merge-status.ts";
import { type IndexStatus, readBuildCoverage, readStatus, readUnusableOf } from "../../core/maintain/status.ts";
import { itemsToJson, itemToJson, jsonWith } from "../../core/values/attribute.ts";
import { readPosition } from "../../local/runner-state.ts";
import { type CommonOptions, command, openSession, type Session } from "../command.ts";
import { describeCoverage } from "../describe-coverage.ts";
import { describeScope, describeWaiting } from "../describe-merges.ts";
import { describeProgress, duration } from "../progress.ts";
import { namesEach, parseTenant } from "../tenant.ts";
import { type Cell, printable, tableLines } from "../terminal.ts";

interface Report extends IndexStatus {
  /** How long the oldest write that was found waiting has waited; 0 if none was. Null if the stream cannot be read. */
  readonly lagSeconds: number | null;
  readonly unusable: readonly UnusableValues[];
  /** As of its build. */
  readonly coverage: Coverage | null;
  /** Null for a sorted index. */
  readonly merging: MergeStatus | null;
}

interface StatusOptions extends CommonOptions {
  readonly tenant?: Tenant;
}

export const statusCommand = command("status", "Show the state, lag, segments and unusable values of each index.", [
  "sakuin status --stage prod",
  "sakuin status --tenant shop_id=s1",
])
  .option(
    "--tenant <field=value>",
    "count this tenant's segments and pending rows; give it for each required field",
    parseTenant,
  )
  .action(async (options: StatusOptions): Promise<void> => {
    const session = await openSession(options);
    const { runtime, stack } = session;
    if (options.tenant) checkTenant(stack, options.tenant);
    const statuses = await readStatus(runtime, stack);
    const lagOf = await readLags(session);
    const reports = await Promise.all(
      statuses.map(
        async (status): Promise<Report> => ({
          ...status,
          lagSeconds: lagOf(status.name),
          unusable: await readUnusableOf(runtime, status.name),
          coverage: await readBuildCoverage(runtime, status.name),
          merging: await readMergeStatus(runtime, status.name, options.tenant),
        }),
      ),
    );
    if (options.json) return console.log(printable(`{"indexes":[${reports.map(toJson).join()}]}`));
    console.log(tableLines(["index", "state", "notes"], reports.map(cellsOf)).join("\n"));
    const unusable = reports.flatMap(unusableCells);
    if (unusable.length > 0)
      console.log(["", ...tableLines(["index", "field", "unusable values", "for example"], unusable)].join("\n"));
    const notes = reports.flatMap(({ name, coverage }) => describeCoverage(name, "build", coverage));
    if (notes.length > 0) console.log(["", ...notes].join("\n"));
  });

function checkTenant({ config }: Stack, tenant: Tenant): void {
  const required = config.indexes
    .filter((index) => isSearchIndex(index) && index.require.length > 0)
    .map((index) => index.require.toSorted());
  if (required.some((names) => namesEach(tenant, names))) return;
  const choices = [...new Set(required.map((names) => names.join(" and ")))].join("; or ");
  const fix = choices ? `Name ${choices}.` : "No search index has require.";
  refuseUsage(`--tenant must name the required fields of a search index. ${fix}`);
}

async function readLags({ runtime, stack, streams }: Session): Promise<(index: string) => number | null> {
  try {
    const local = stack.stage === LOCAL_STAGE;
    const times = await waitingSince(runtime, streams, local ? (shard) => readPosition(runtime, shard) : undefined);
    return (index) => {
      const since = times.get(index);
      return since === undefined ? 0 : Math.max(1, Math.round((runtime.now() - since) / 1000));
    };
  } catch (error) {
    if (!(error instanceof SakuinError)) throw error;
    runtime.log.warn("Could not tell whether writes are waiting", { reason: error.message });
    return () => null;
  }
}

function cellsOf(report: Report): Cell[] {
  const { name, state, current, progress, repairing, fanOuts, generations, lagSeconds, merging } = report;
  const has = (wanted: string): boolean => generations.some((generation) => generation.state === wanted);
  const notes = [
    progress && describeProgress(progress),
    state === "building" && has("ready") && "the previous generation serves meanwhile",
    generations.some((each) => each.broken && each.state === "ready") && "it is damaged, so some searches may fail",
    lagSeconds && `writes have been waiting for about ${duration(1000 * lagSeconds)}`,
    repairing && "it has missed some changes, and is being repaired",
    fanOuts?.open && `changed rows of ${fanOuts.joins.join(" and ")} have not reached all of their items yet`,
    fanOuts?.stuck && "that fan-out is stuck",
    has("retired") && "a replaced generation waits to be swept",
    !current && state !== "undeployed" && "the configuration differs from what is deployed",
    merging && (merging.scope ? describeScope(merging.scope) : "--tenant shows segments and pending rows"),
    merging && describeWaiting(merging),
    merging?.stuck && "merging is stuck",
  ];
  const shown = state === "ready" && (lagSeconds || repairing || fanOuts?.open) ? "behind" : state;
  return [name, shown, notes.filter(Boolean).join("; ")].map((text) => ({ text }));
}

function unusableCells({ name, unusable }: Report): Cell[][] {
  return unusable.map(({ field, count, exact, examples }) => [
    { text: name },
    { text: field },
    { text: `${count.toLocaleString("en-US")}${exact ? "" : " or more"}`, right: true },
    { text: examples.map(itemToJson).join(" ") },
  ]);
}

/** Number keys keep all their digits. */
function toJson(report: Report): string {
  const fields = report.unusable.map((field) => jsonWith(field, { examples: itemsToJson(field.examples) }));
  return jsonWith(report, { unusable: `[${fields.join()}]` });
}
