import { InvalidArgumentError } from "commander";
import { loadConfig } from "../../core/config/load.ts";
import type { Config } from "../../core/definition/config.ts";
import { LOCAL_STAGE } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import { readBuildCoverage } from "../../core/maintain/status.ts";
import { LOCAL_DATABASE_PORT } from "../../core/store/connection.ts";
import type { Launched } from "../../local/launch.ts";
import { type LaunchOptions, launch } from "../../local/launch.ts";
import { sampleRequests } from "../../local/sample/load.ts";
import { type CommonOptions, command, openSession, STDERR_LOG } from "../command.ts";
import { describeCoverage } from "../describe-coverage.ts";
import { printJson } from "../terminal.ts";

const API_PORT = 4700;

type LocalOptions = CommonOptions & LaunchOptions;

export const localCommand = command("local", "Run the database, the indexer and the API on this machine.", [
  "sakuin local --sample",
  "sakuin local --data .sakuin --port 0 --db-port 0 --json",
])
  .option("--port <number>", "the port of the API and the search page; 0 picks a free one", parsePort, API_PORT)
  .option("--db-port <number>", "the port of DynamoDB; 0 picks a free one", parsePort, LOCAL_DATABASE_PORT)
  .option("--data <folder>", "keep the data here between runs (default: in memory)")
  .option("--sample", "fill empty tables with sample products, users and tasks")
  .action(local);

async function local(options: LocalOptions): Promise<void> {
  if (options.stage !== LOCAL_STAGE) {
    const fix = `To run stage ${options.stage} on AWS, use "npx serverless deploy --stage ${options.stage}".`;
    refuseUsage(`"sakuin local" runs only stage local. ${fix}`);
  }
  const config = loadConfig(options.config);
  const running = await launch(config, { ...options, log: STDERR_LOG });

  const signalled = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
  const broken = running.databaseEnded.then(() => {
    throw new SakuinError("local.failed", "DynamoDB Local has ended unexpectedly.");
  });
  console.error(`Listening on ${running.api}. Building the indexes…`);
  // A build that fails is reported and tried again, so there is no reason to give up on it.
  const serving = running.wait({ patience: Number.POSITIVE_INFINITY }).then(async () => {
    await warnOfEmptyFields({ ...options, endpoint: running.endpoint });
    if (options.json) printJson({ api: running.api, endpoint: running.endpoint });
    else console.log(welcome(config, running, options));
    return signalled;
  });
  await Promise.race([serving, signalled, broken]).finally(running.stop);
}

/** A misspelt `from` or `on` breaks nothing, so without this the first sign of it would be a search that finds nothing. */
async function warnOfEmptyFields(options: CommonOptions): Promise<void> {
  const { runtime, stack } = await openSession(options);
  for (const { name } of stack.config.indexes) {
    for (const line of describeCoverage(name, "build", await readBuildCoverage(runtime, name))) console.error(line);
  }
}

function welcome(config: Config, { api, endpoint }: Launched, { sample, endpoint: external }: LocalOptions): string {
  const own = config.indexes.slice(0, 3).map(({ name, require, visibleTo }) => ({
    index: name,
    query: [
      ...require.concat(visibleTo ?? []).map((field) => `${encodeURIComponent(field).replaceAll("'", "%27")}.eq=VALUE`),
      "limit=5",
    ].join("&"),
  }));
  const samples = sample ? sampleRequests(config) : [];
  return [
    "",
    "Sakuin is ready. Ctrl-C stops it.",
    "",
    `  Search page  ${api}/`,
    `  API          ${api}/indexes`,
    `  DynamoDB     ${endpoint}${external ? "" : " (any credentials and Region)"}`,
    "",
    "Try:",
    ...(samples.length > 0 ? samples : own).map(
      ({ index, query }) => `  curl '${api}/indexes/${index}/search?${query}'`,
    ),
  ].join("\n");
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 0 to 65535.");
}
