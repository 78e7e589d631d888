import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { Lambda } from "@aws-sdk/client-lambda";
import { SNS } from "@aws-sdk/client-sns";
import { SQS } from "@aws-sdk/client-sqs";
import { forControlPlane } from "../../aws/control-plane.ts";
import { targetOf } from "../../core/catalog/catalog.ts";
import { readCatalogs } from "../../core/catalog/catalog-table.ts";
import { messageOf } from "../../core/errors.ts";
import type { Session } from "../command.ts";
import { type Check, type Deployed, type Finding, problem } from "./check.ts";
import { checkIndexes, checkSearches, checkStreams } from "./indexes.ts";
import { checkMerges } from "./merges.ts";
import { checkAlarms, checkLag, checkWatch } from "./monitoring.ts";
import { checkQueues, checkTriggers } from "./triggers.ts";

/** A search may take all of the query function's time, after a cold start. */
const INVOKE_TIMEOUT = 40_000;

/** Each check, with the IAM actions that it needs. */
const CHECKS: Record<string, [Check, string]> = {
  indexes: [checkIndexes, "dynamodb:Query, BatchGetItem and DescribeTable"],
  merges: [checkMerges, "dynamodb:Query and BatchGetItem"],
  streams: [checkStreams, "dynamodb:DescribeTable"],
  triggers: [checkTriggers, "lambda:ListEventSourceMappings"],
  lag: [checkLag, "cloudwatch:GetMetricData"],
  queues: [checkQueues, "lambda:ListEventSourceMappings, sqs:GetQueueUrl and sqs:GetQueueAttributes"],
  watch: [checkWatch, "cloudwatch:GetMetricData"],
  alarms: [checkAlarms, "cloudwatch:DescribeAlarms and sns:ListSubscriptionsByTopic"],
  searches: [checkSearches, "lambda:InvokeFunction"],
};

/** A check that cannot be made is a problem, and the others still run. */
export async function* examine(session: Session): AsyncIterable<Finding & { readonly check: string }> {
  const deployed = await find(session);
  for (const [check, [run, actions]] of Object.entries(CHECKS)) {
    try {
      for await (const finding of run(deployed)) yield { check, ...finding };
    } catch (error) {
      yield { check, ...problem(`This could not be checked: ${messageOf(error)}`, `The check needs ${actions}.`) };
    }
  }
}

async function find({ stack, runtime, connection }: Session): Promise<Deployed> {
  const targets = (await readCatalogs(runtime)).flatMap((catalog) => {
    const target = targetOf(catalog);
    return target ? [[catalog.index, target] as const] : [];
  });
  const controlPlane = forControlPlane(connection);
  const requestHandler = { ...connection.requestHandler, requestTimeout: INVOKE_TIMEOUT };
  return {
    stack,
    runtime,
    targets: new Map(targets),
    lambda: new Lambda({ ...controlPlane, requestHandler }),
    sqs: new SQS({ ...connection, useQueueUrlAsEndpoint: false }),
    cloudWatch: new CloudWatch(controlPlane),
    sns: new SNS(controlPlane),
  };
}
