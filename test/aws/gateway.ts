import { request as send } from "node:http";
import { text } from "node:stream/consumers";
import { listen } from "./project.ts";

/** DynamoDB Local writes these into its ARNs. */
export const REGION = "ddblocal";
export const ACCOUNT = "000000000000";

const TRANSACTION_ACTIONS = {
  Put: "PutItem",
  Delete: "DeleteItem",
  Update: "UpdateItem",
  ConditionCheck: "ConditionCheckItem",
};
const tableArn = (name) => `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${name}`;
export const queueArn = (url) => `arn:aws:sqs:${REGION}:${ACCOUNT}:${url.split("/").at(-1)}`;

/** The IAM actions and resources that one request needs. */
function needsOf(operation, input) {
  if (input.QueueName) return [[`sqs:${operation}`, queueArn(input.QueueName)]];
  if (input.QueueUrl) return [[`sqs:${operation.replace(/Batch$/, "")}`, queueArn(input.QueueUrl)]];
  if (input.TransactItems) {
    const parts = input.TransactItems.flatMap(Object.entries);
    return parts.map(([kind, { TableName }]) => [`dynamodb:${TRANSACTION_ACTIONS[kind]}`, tableArn(TableName)]);
  }
  const stream = input.StreamArn ?? input.ShardIterator?.split("|").find((part) => part.startsWith("arn:"));
  const resources = stream ? [stream] : Object.keys(input.RequestItems ?? { [input.TableName]: true }).map(tableArn);
  return resources.map((resource) => [`dynamodb:${operation}`, resource]);
}

function allows(statements, action, resource) {
  const matches = (pattern) =>
    pattern.endsWith("*") ? resource.startsWith(pattern.slice(0, -1)) : resource === pattern;
  return statements.some(({ Action, Resource }) => Action.includes(action) && Resource.some(matches));
}

/**
 * Stands between the functions and the emulators, in IAM's place. The access key id names the caller. Each request
 * is recorded, and passed on only if `statementsFor(caller)` allows it.
 */
export async function startGateway({ dynamodb, sqs, controlPlane }, statementsFor) {
  const calls = [];
  const server = await listen(async (request, response) => {
    const { authorization, "x-amz-target": target, "content-type": type = "application/json" } = request.headers;
    const body = await text(request);
    const [, caller, service] = /Credential=(\w+)\/\d+\/[\w-]+\/(\w+)/.exec(authorization);
    const own = ["dynamodb", "sqs"].includes(service) ? undefined : controlPlane.route(service, request, body);
    const needs = (own ? [own] : needsOf(target.split(".")[1], JSON.parse(body))).map(([action, resource]) => {
      return { caller, action, resource, allowed: allows(statementsFor(caller), action, resource) };
    });
    calls.push(...needs);
    if (needs.some(({ allowed }) => !allowed)) {
      const denial = { __type: "AccessDeniedException", message: JSON.stringify(needs) };
      return response.writeHead(400, { "content-type": type }).end(JSON.stringify(denial));
    }
    if (own) {
      const result = await own[2]();
      if (result === undefined) return response.writeHead(404).end('{"message":"not found"}');
      return response.end(typeof result === "string" ? result : JSON.stringify(result));
    }
    const options = { method: "POST", headers: { authorization, "x-amz-target": target, "content-type": type } };
    const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, { "content-type": type }));
    send(target.startsWith("AmazonSQS") ? sqs : dynamodb, options, passOn)
      .on("error", () => response.destroy())
      .end(body);
  });
  return { ...server, calls };
}
