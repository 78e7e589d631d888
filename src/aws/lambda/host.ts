import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import type { Stack } from "../../core/definition/stack.ts";
import { failureDetails, refuseUsage } from "../../core/errors.ts";
import type { Count } from "../../core/maintain/metrics.ts";
import { type Connection, connectionFor } from "../../core/store/connection.ts";
import { dynamoStore } from "../../core/store/dynamo-store.ts";
import { createRuntime, type Runtime } from "../../core/store/runtime.ts";
import { METRIC_NAMESPACE, stackName, TABLES_VARIABLE, withRealNames } from "./contract.ts";

/** The Stack as JSON, which the bundler writes in. It would not fit in Lambda's 4 KB of environment variables. */
declare const SAKUIN_STACK: string | undefined;

/** What every function starts from. */
export interface Host {
  readonly stack: Stack;
  readonly connection: Connection;
  readonly runtime: Runtime;
  readonly count: Count;
}

export function createHost(declared: Stack = bundledStack()): Host {
  const stack = withRealNames(declared, process.env[TABLES_VARIABLE]);
  const connection = connectionFor(stack.stage);
  const logger = new Logger({ serviceName: stackName(stack) });
  // Each count goes out at once, as a log line that CloudWatch turns into a metric.
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: stackName(stack), singleMetric: true });
  const count: Count = (name, value) => void metrics.addMetric(name, MetricUnit.Count, value);
  const runtime = createRuntime(stack, dynamoStore(new DynamoDBClient(connection)), logger);
  const merging = { ...runtime.merging, onUnrecorded: () => count("StuckMerges", 1) };
  return { stack, connection, count, runtime: { ...runtime, merging } };
}

function bundledStack(): Stack {
  if (typeof SAKUIN_STACK === "string") return JSON.parse(SAKUIN_STACK);
  const fix = 'Pass { config: loadConfig("sakuin.yml"), stage }, with loadConfig from "sakuin/config".';
  refuseUsage(`Sakuin did not bundle this handler, so it has no configuration. ${fix}`);
}

/** Lambda logs what a handler throws too, but as a line of its own kind, which a search by service misses. */
export function logged<Arguments extends unknown[], Result>(
  { log }: Runtime,
  handler: (...args: Arguments) => Promise<Result>,
): (...args: Arguments) => Promise<Result> {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch (error) {
      log.warn("The invocation failed", failureDetails(error));
      throw error;
    }
  };
}
