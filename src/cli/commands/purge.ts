import { LOCAL_STAGE } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import { leaseTarget } from "../../core/maintain/build/targets.ts";
import { waitingSince } from "../../core/maintain/lag.ts";
import type { Tenant } from "../../core/maintain/merge/merge-status.ts";
import { type PurgeWait, purge } from "../../core/maintain/merge/purge.ts";
import { readHeartbeat, readPosition } from "../../local/runner-state.ts";
import { waitForStreams } from "../../local/wait.ts";
import { type CommonOptions, command, openSession, type Session } from "../command.ts";
import { chooseIndexes } from "../deployed.ts";
import { paceOf, type RateOptions, rateOption } from "../rates.ts";
import { namesEach, parseTenant } from "../tenant.ts";
import { printJson } from "../terminal.ts";

const WAITS: Record<PurgeWait, string> = {
  build: "Finishing the index's build first.",
  repair: "Repairing the changes that the index has missed first.",
  segments: "Waiting until no reader can hold the replaced segments.",
  generation: "Sweeping a replaced generation, once no reader can hold it.",
};

export const purgeCommand = command("purge", "Erase deleted and replaced values from the index table now.", [
  "sakuin purge products --stage prod",
  "sakuin purge tickets customer_id=c7",
])
  .argument("<index>", "the index")
  .argument("[field=value...]", "one tenant, by each required field (default: all)", parseTenant)
  .addOption(rateOption("read"))
  .addOption(rateOption("write"))
  .action(run);

async function run(index: string, given: Tenant | [], options: CommonOptions & RateOptions): Promise<void> {
  const session = await openSession(options);
  const { runtime } = session;
  const tenant = Array.isArray(given) ? undefined : given;
  await chooseIndexes(session, index);
  const { require } = (await leaseTarget(runtime, index)).generation.definition;
  if (tenant && !namesEach(tenant, require)) {
    const fix =
      require.length > 0 ? `Give one value for ${require.join(" and ")}.` : "It has no require, so give none.";
    refuseUsage(`That is not a tenant of index "${index}". ${fix}`);
  }

  await catchUp(session, index);
  const said = new Set<PurgeWait>();
  const onWait = (reason: PurgeWait): void => {
    if (!said.has(reason)) console.error(WAITS[reason]);
    said.add(reason);
  };
  await purge(runtime, index, { ...paceOf(session, options, "Stopped before the end. Run it again."), tenant, onWait });
  if (options.json) printJson({ index, tenant: tenant ? Object.fromEntries(tenant) : null, purged: true });
  else console.log(`${index} holds no deleted or replaced values${tenant ? " of that tenant" : ""}.`);
}

/** A deletion that is still in the stream would be passed over. Only a local runner can say exactly how far it is. */
async function catchUp({ runtime, stack, streams }: Session, index: string): Promise<void> {
  const isLocal = stack.stage === LOCAL_STAGE;
  if (isLocal && (await readHeartbeat(runtime))) return waitForStreams(runtime, streams);
  const startedAt = runtime.now();
  await runtime.sleep(runtime.timing.streamLag);
  const waiting = await waitingSince(runtime, streams, isLocal ? (shard) => readPosition(runtime, shard) : undefined);
  if ((waiting.get(index) ?? Number.POSITIVE_INFINITY) > startedAt) return;
  const fix = isLocal ? 'Start "sakuin local"' : 'Wait until "sakuin status" says that it is ready';
  throw new SakuinError(
    "sync.stale",
    `Index "${index}" is behind its source, so nothing was erased. ${fix}, and try again.`,
  );
}
