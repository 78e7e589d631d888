import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBStreamsClient } from "@aws-sdk/client-dynamodb-streams";
import { Command, InvalidArgumentError } from "commander";
import { loadConfig } from "../core/config/load.ts";
import { LOCAL_STAGE, type Stack } from "../core/definition/stack.ts";
import { type Connection, connectionFor } from "../core/store/connection.ts";
import { dynamoStore } from "../core/store/dynamo-store.ts";
import { createRuntime, type Log, type Runtime } from "../core/store/runtime.ts";
import { dynamoStreams, type Streams } from "../core/store/streams.ts";
import { withDeployedTables } from "./deployed-tables.ts";
import { printable } from "./terminal.ts";

export interface CommonOptions {
  readonly config: string;
  readonly stage: string;
  readonly endpoint?: string;
  readonly json?: boolean;
}

/** What a command works on. */
export interface Session {
  readonly stack: Stack;
  readonly connection: Connection;
  readonly runtime: Runtime;
  readonly streams: Streams;
}

/** Standard output is for results alone. */
export const STDERR_LOG: Log = {
  info: (message, details) => logLine(message, details),
  warn: (message, details) => logLine(`Warning: ${message}`, details),
};

function logLine(message: string, details: Record<string, unknown>): void {
  const pairs = Object.entries(details).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  console.error(printable(pairs.length > 0 ? `${message} (${pairs.join(", ")})` : message));
}

/** A subcommand with the options that all of them take. */
export function command(name: string, description: string, examples: readonly string[]): Command {
  return new Command(name)
    .description(description)
    .option("--config <file>", "the configuration", "./sakuin.yml")
    .option("--stage <name>", "the stage; only one other than local reaches AWS", parseStage, LOCAL_STAGE)
    .option("--endpoint <url>", "a DynamoDB endpoint to use instead", parseEndpoint)
    .option("--json", "print JSON")
    .addHelpText("after", `\nExample:\n${examples.map((example) => `  ${example}`).join("\n")}`)
    .exitOverride();
}

export async function openSession({ config, stage, endpoint }: CommonOptions): Promise<Session> {
  const declared = { config: loadConfig(config), stage };
  const connection = connectionFor(stage, endpoint);
  const runtime = createRuntime(declared, dynamoStore(new DynamoDBClient(connection)), STDERR_LOG);
  const stack = stage === LOCAL_STAGE ? declared : await withDeployedTables(runtime, declared);
  return { stack, connection, runtime, streams: dynamoStreams(new DynamoDBStreamsClient(connection)) };
}

export function parsePositive(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}

function parseStage(text: string): string {
  if (/^[A-Za-z0-9][\w-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Use letters, digits, "_" and "-".');
}

function parseEndpoint(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give a URL such as http://127.0.0.1:8000.");
}
