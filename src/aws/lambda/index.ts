import { CloudFormationClient, DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { DynamoDBStreamsClient } from "@aws-sdk/client-dynamodb-streams";
import { LambdaClient } from "@aws-sdk/client-lambda";
import type { Stack } from "../../core/definition/stack.ts";
import { buildHandler } from "../../core/maintain/build/build-handler.ts";
import type { QueueHandler } from "../../core/maintain/jobs.ts";
import { healHandler } from "../../core/maintain/repair/heal-handler.ts";
import { watch } from "../../core/maintain/watch.ts";
import type { Connection } from "../../core/store/connection.ts";
import type { Invocation } from "../../core/store/deadline.ts";
import { dynamoStreams } from "../../core/store/streams.ts";
import { type StreamHandler, streamHandler } from "../../core/write/stream.ts";
import { type QueryHandler, queryHandler } from "../api/query-handler.ts";
import { forControlPlane } from "../control-plane.ts";
import { type DeploymentProperties, STACK_ID_VARIABLE } from "./contract.ts";
import { withCors } from "./cors.ts";
import type { ResourceHandler } from "./custom-resource.ts";
import { type DescribeStack, deployHandler, reconcileTargets } from "./deploy.ts";
import { createHost, logged } from "./host.ts";
import { scheduledVerify } from "./scheduled-verify.ts";
import { countingReads } from "./spending.ts";
import { sqsWorkQueue } from "./sqs-queue.ts";
import { checkTriggers } from "./triggers.ts";

// The functions of a deployed stack. Sakuin's own bundles hold the configuration; any other bundle passes it in.

export type ScheduledHandler = (event: unknown, invocation: Invocation) => Promise<void>;

export function createStreamHandler(declared?: Stack): StreamHandler {
  const { runtime, connection, count } = createHost(declared);
  const queue = sqsWorkQueue(connection);
  const countFailed = (records: number): void => count("FailedRecords", records);
  const handler = streamHandler(runtime, countFailed, () => queue.send([{ kind: "fan-out" }]));
  return logged(runtime, handler);
}

export function createQueryHandler(declared?: Stack): QueryHandler {
  const { runtime, stack, count } = createHost(declared);
  // A quarter of the function's memory holds blocks of search indexes.
  const cacheBytes = (Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) * 2 ** 20) / 4 || undefined;
  const store = countingReads(runtime.store, count);
  const handler = queryHandler({ ...runtime, store }, stack, () => count("FailedSearches", 1), cacheBytes);
  return withCors(stack.config.cors, handler);
}

export function createBuildHandler(declared?: Stack): QueueHandler {
  const { runtime, stack, connection, count } = createHost(declared);
  return logged(runtime, buildHandler(runtime, stack, sqsWorkQueue(connection), count));
}

export function createHealHandler(declared?: Stack): QueueHandler {
  const { runtime, connection } = createHost(declared);
  return logged(
    runtime,
    healHandler(runtime, dynamoStreams(new DynamoDBStreamsClient(connection)), sqsWorkQueue(connection)),
  );
}

export function createWatchHandler(declared?: Stack): ScheduledHandler {
  const { runtime, stack, connection, count } = createHost(declared);
  const queue = sqsWorkQueue(connection);
  const lambda = new LambdaClient(forControlPlane(connection));
  const describeStack = stackDescriber(connection);
  const checkStack = async (): Promise<void> => {
    const attached = await checkTriggers(lambda, runtime.log, count);
    await reconcileTargets(runtime, stack, queue, attached, () => describeStack(process.env[STACK_ID_VARIABLE] ?? ""));
  };
  return logged(runtime, () => checkStack().finally(() => watch(runtime, queue, count)));
}

export function createVerifyHandler(declared?: Stack): ScheduledHandler {
  const { runtime, stack, connection } = createHost(declared);
  const queue = sqsWorkQueue(connection);
  return logged(runtime, (_event, invocation) => scheduledVerify(runtime, stack, queue, invocation));
}

export function createDeployHandler(declared?: Stack): ResourceHandler<DeploymentProperties> {
  const { runtime, stack, connection } = createHost(declared);
  return logged(runtime, deployHandler(runtime, stack, sqsWorkQueue(connection), stackDescriber(connection)));
}

function stackDescriber(connection: Connection): DescribeStack {
  const cloudFormation = new CloudFormationClient(forControlPlane(connection));
  return async (StackName) => (await cloudFormation.send(new DescribeStacksCommand({ StackName }))).Stacks?.[0];
}
