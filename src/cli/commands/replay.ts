import { InvalidArgumentError } from "commander";
import { readCatalogs } from "../../core/catalog/catalog-table.ts";
import { findSource } from "../../core/definition/config.ts";
import { sourceTableName } from "../../core/definition/stack.ts";
import { hasCode, messageOf, refuseUsage, SakuinError } from "../../core/errors.ts";
import { runFanOuts } from "../../core/maintain/fan-out/fan-out-job.ts";
import { Replay } from "../../core/maintain/replay/replay.ts";
import { pacerFor } from "../../core/store/pacer.ts";
import { type CommonOptions, command, openSession } from "../command.ts";
import { listSavedFiles, readSavedFile } from "../saved-files.ts";
import { counted, printable, printJson } from "../terminal.ts";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

interface ReplayOptions extends CommonOptions {
  /** Milliseconds. */
  readonly since?: number;
  readonly source?: string;
}

interface Failure {
  readonly file?: string;
  readonly message: string;
}

export const replayCommand = command("replay", "Bring up to date every item that past stream records name.", [
  "sakuin replay failed-batches/ --stage prod",
  "sakuin replay --since 2h --stage prod",
  "sakuin replay event.json --source products",
])
  .argument("[paths...]", "files or folders of stream events, stream records or failure records")
  .option("--since <duration>", "read the streams themselves, from this long ago: 90s, 15m, 2h, 1d", parseDuration)
  .option(
    "--source <name>",
    "take saved records as this source's, whatever their ARN; with --since, read only its stream",
  )
  .action(run);

async function run(paths: string[], options: ReplayOptions): Promise<void> {
  const { since, source } = options;
  if (paths.length > 0 === (since !== undefined)) {
    refuseUsage("Give either a file or folder, or --since.");
  }
  const { runtime, stack, streams } = await openSession(options);
  const table = source === undefined ? undefined : sourceTableName(stack, findSource(stack.config, source));
  const files = (await Promise.all(paths.map(listSavedFiles))).flat();
  // A stack that is not there is one error, and not one for each file.
  await readCatalogs(runtime);

  const errors: Failure[] = [];
  let synced = 0;
  let replay = new Replay(runtime, streams, { table });
  const attempt = async (work: () => Promise<void>, file?: string): Promise<void> => {
    const before = replay.synced;
    try {
      await work();
      if (replay.leftFanOuts) await runFanOuts(runtime, { pacer: pacerFor(runtime, stack) });
    } catch (error) {
      replay.errors.add(describe(error, file));
    }
    synced += replay.synced - before;
    for (const message of replay.errors) {
      errors.push({ file, message });
      console.error(printable(file === undefined ? message : `${file}: ${message}`));
    }
    // A replay passes over the items that it has seen, which would hide the same fault in a later file.
    if (replay.errors.size > 0) replay = new Replay(runtime, streams, { table });
  };

  if (since !== undefined) await attempt(() => replay.since(runtime.now() - since));
  for (const file of files) await attempt(async () => replay.saved(await readSavedFile(file)), file);

  if (options.json) printJson({ synced, files: files.length, errors });
  else
    console.log(
      `Synced ${counted(synced, "item")}${errors.length > 0 ? `, with ${counted(errors.length, "error")}` : ""}.`,
    );
  if (errors.length > 0) process.exitCode = 1;
}

function describe(error: unknown, file: string | undefined): string {
  if (error instanceof Error && !(error instanceof SakuinError)) return error.stack ?? error.message;
  if (file === undefined || !hasCode(error, "stream.trimmed")) return messageOf(error);
  return `The failure record holds positions only. ${error.message} Run "sakuin verify --repair".`;
}

function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhd])$/.exec(text) ?? [];
  if (UNITS[unit]) return Number(amount) * UNITS[unit];
  throw new InvalidArgumentError("Give a number and s, m, h or d, such as 2h.");
}
