import { DynamoDBClient, ListTablesCommand } from "@aws-sdk/client-dynamodb";
import { DynamoDBStreamsClient } from "@aws-sdk/client-dynamodb-streams";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Config } from "../core/definition/config.ts";
import { needsDictionary } from "../core/definition/config.ts";
import { LOCAL_STAGE } from "../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../core/errors.ts";
import { checkPackages } from "../core/language/packages.ts";
import { dynamoStore } from "../core/store/dynamo-store.ts";
import { createRuntime, type Log } from "../core/store/runtime.ts";
import { dynamoStreams } from "../core/store/streams.ts";
import { externalDatabase, startDatabase } from "./database.ts";
import { gateway } from "./gateway.ts";
import { listenOnLoopback } from "./loopback.ts";
import { pageRoutes } from "./page/routes.ts";
import { Runner } from "./runner.ts";
import { loadSample } from "./sample/load.ts";
import { type WaitOptions, waitForStreams, waitUntilCurrent } from "./wait.ts";

export interface LaunchOptions {
  /** Both ports default to free ones, so test files can run side by side. */
  readonly port?: number;
  readonly dbPort?: number;
  /** A folder to keep the data in. By default it is in memory. */
  readonly data?: string;
  /** A DynamoDB emulator that is already running, to use instead of starting one. */
  readonly endpoint?: string;
  readonly sample?: boolean;
  /** Such as `console`. By default nothing is printed. */
  readonly log?: Log;
}

export interface Launched {
  readonly api: string;
  readonly endpoint: string;
  /** Settles when DynamoDB Local has ended. */
  readonly databaseEnded: Promise<unknown>;
  /** Fails if the stack is stopped meanwhile. */
  wait(options?: WaitOptions): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the database, the runner and the API. The API answers from here on, with 503 for what is still being built. */
export async function launch(config: Config, options: LaunchOptions): Promise<Launched> {
  if (options.data !== undefined && options.endpoint !== undefined) {
    refuseUsage("Give --data or --endpoint, not both: another database keeps its own data.");
  }
  if (needsDictionary(config)) checkPackages();
  const stack = { config, stage: LOCAL_STAGE };
  const undo: (() => unknown)[] = [];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= (async () => {
      for (const step of undo.toReversed()) await step();
    })();
    return stopped;
  };

  try {
    const server = await listenOnLoopback(options.port ?? 0, "--port");
    undo.push(server.close);
    const { endpoint, dbPort = 0, data } = options;
    const database = endpoint ? externalDatabase(endpoint) : await startDatabase(undo, dbPort, data);

    const client = new DynamoDBClient(database.connection);
    const streamsClient = new DynamoDBStreamsClient(database.connection);
    undo.push(
      () => client.destroy(),
      () => streamsClient.destroy(),
    );
    await checkAnswers(client, database.endpoint);

    const runtime = createRuntime(stack, dynamoStore(client), options.log);
    const streams = dynamoStreams(streamsClient);
    const runner = new Runner({ stack, runtime, client, streams });
    undo.push(() => runner.stop());
    await runner.start(async () => options.sample && loadSample(runtime, stack));

    const catchUp = (): Promise<void> => waitForStreams(runner.runtime, streams);
    // The page comes first, so that the gateway's CORS headers never reach its routes.
    const app = new Hono()
      .route("/", pageRoutes({ stack, runtime, client, catchUp }))
      .route("/", gateway(runtime, stack));
    // Users' tests share this process, so its Request and Response stay as they are.
    server.serve(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    return {
      api: server.url,
      endpoint: database.endpoint,
      databaseEnded: database.ended,
      wait: (waitOptions) => waitUntilCurrent(runner.runtime, stack, streams, waitOptions),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function checkAnswers(client: DynamoDBClient, endpoint: string): Promise<void> {
  const answer = await client.send(new ListTablesCommand({ Limit: 1 })).catch((error: NodeJS.ErrnoException) => error);
  if ("TableNames" in answer) return;
  const reason = answer instanceof Error ? (answer.code ?? answer.name) : "something else does";
  throw new SakuinError(
    "local.failed",
    `DynamoDB does not answer at ${endpoint} (${reason}). Start it there, or leave out --endpoint to have Sakuin run one.`,
  );
}
