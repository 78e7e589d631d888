import type { HttpEvent, HttpResponse } from "../../aws/api/query-handler.ts";
import { resourceName } from "../../aws/lambda/contract.ts";
import type { Generation } from "../../core/catalog/catalog.ts";
import { ignoring } from "../../core/errors.ts";
import { type FanOutStatus, readStatus } from "../../core/maintain/status.ts";
import { retry } from "../../core/store/retry.ts";
import { describeProgress } from "../progress.ts";
import { counted } from "../terminal.ts";
import { DEPLOY_AGAIN, type Deployed, type Finding, followedStreams, ok, problem, tail, warning } from "./check.ts";

export async function* checkIndexes({ runtime, stack }: Deployed): AsyncIterable<Finding> {
  for (const { name, state, current, progress, repairing, fanOuts } of await readStatus(runtime, stack)) {
    if (state === "undeployed") yield problem(`Index ${name} is in sakuin.yml, and not deployed.`, "Deploy.");
    else if (!current)
      yield warning(`Index ${name} is not deployed as sakuin.yml has it.`, "Deploy, or update the file.");
    const build = tail(resourceName(stack, "build"));
    if (repairing) yield warning(`Index ${name} has missed changes, and is being repaired.`, `If that lasts: ${build}`);
    else if (state === "ready" && current) yield ok(`Index ${name} is built.`);
    if (fanOuts) yield fanOutFinding(name, fanOuts, build);
    if (state !== "building") continue;
    const message = `Index ${name} is being built${progress ? `: ${describeProgress(progress)}` : ""}.`;
    yield warning(message, `Wait for it: sakuin wait --stage ${stack.stage}`);
  }
}

function fanOutFinding(index: string, { open, joins, stuck }: FanOutStatus, showLog: string): Finding {
  if (open === 0) return ok(`Index ${index} has no open fan-out.`);
  const message = `Index ${index} has ${counted(open, "open fan-out")} for ${joins.join(" and ")}, so some joined values are behind.`;
  return stuck ? problem(`A fan-out is stuck. ${message}`, showLog) : warning(message, `If that lasts: ${showLog}`);
}

export async function* checkStreams(deployed: Deployed): AsyncIterable<Finding> {
  const { runtime } = deployed;
  for (const [table, followed] of followedStreams(deployed)) {
    const source = await retry(runtime, () => runtime.store.describe(table)).catch(ignoring("store.no-table"));
    const turnOn = `aws dynamodb update-table --table-name ${table} --stream-specification StreamEnabled=true,StreamViewType=NEW_AND_OLD_IMAGES`;
    const stale = "so its indexes no longer change";
    if (!source) yield problem(`Table ${table} is gone.`, `Restore it, with a stream. ${DEPLOY_AGAIN}`);
    else if (!source.streamArn) yield problem(`The stream of ${table} is off, ${stale}.`, `${turnOn}\n${DEPLOY_AGAIN}`);
    else if (source.streamArn !== followed) yield problem(`Table ${table} has a new stream, ${stale}.`, DEPLOY_AGAIN);
    else yield ok(`The stream of ${table} is on.`);
  }
}

/** Finding its words takes full ICU, which Lambda does not promise. */
const JAPANESE_Q = "索引を検索";

/** Through the deployed function, so that its code, its role and its Node.js are tried too. No hit is shown. */
export async function* checkSearches(deployed: Deployed): AsyncIterable<Finding> {
  for (const [index, target] of deployed.targets) {
    const plain = await trySearch(deployed, index, target);
    yield plain;
    const hasText = target.definition.fields.some(({ type }) => type === "text");
    if (plain.status === "ok" && hasText) yield await trySearch(deployed, index, target, JAPANESE_Q);
  }
}

async function trySearch(
  { stack, lambda }: Deployed,
  index: string,
  { definition, state }: Generation,
  q?: string,
): Promise<Finding> {
  const FunctionName = resourceName(stack, "query");
  const parameters = new URLSearchParams({ limit: "1", ...(q && { q }) });
  const visibleTo = stack.config.indexes.find(({ name }) => name === index)?.visibleTo;
  for (const field of [definition.require, visibleTo ?? []].flat()) parameters.append(`${field}.eq`, "sakuin-doctor");
  const event: HttpEvent = {
    routeKey: "GET /indexes/{index}/{action}",
    rawPath: `/indexes/${index}/search`,
    rawQueryString: parameters.toString(),
    requestContext: { http: { method: "GET" } },
  };
  const { Payload, FunctionError } = await lambda.invoke({ FunctionName, Payload: JSON.stringify(event) });
  const answer: HttpResponse & { errorMessage?: string } = JSON.parse(Payload?.transformToString() ?? "{}");
  const search = `A search of ${index}${q ? " with a Japanese q" : ""}`;
  if (FunctionError) return problem(`${search} crashed: ${answer.errorMessage}`, tail(FunctionName));

  const { error } = JSON.parse(answer.body);
  if (!error) return ok(`${search} works.`);
  const failed = `${search} gave ${answer.statusCode}: ${error.message}`;
  if (error.code === "index.building" && state === "building") return warning(failed, "Wait for the build.");
  return problem(failed, tail(FunctionName));
}
