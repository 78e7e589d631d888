import type { DeploymentProperties } from "../lambda/contract.ts";
import { alarms } from "./alarms.ts";
import { API_URL, api } from "./api.ts";
import { getAtt, inertJson, type Resource, type Resources, ref, type Value } from "./cloudformation.ts";
import type { Deployment, Release } from "./deployment.ts";
import { functionSpec, functions } from "./functions.ts";
import { ALARM_TOPIC, API, API_POLICY, DEAD_LETTER_QUEUE, functionId, READ_POLICY, REFRESH_POLICY } from "./ids.ts";
import { callerPolicies, roles } from "./roles.ts";
import { savedQueries } from "./saved-queries.ts";
import { followedTables, givenNames, streamLookups, tables } from "./tables.ts";
import { queues, streamTriggers } from "./triggers.ts";

/** Seconds that CloudFormation waits for the deploy function, in place of an hour. */
const STEP_TIMEOUT = 600;

export interface Template {
  readonly Resources: Resources;
  readonly Outputs: Record<string, { readonly Description: string; readonly Value: Value }>;
}

/**
 * The whole stack, as a function of its arguments alone. `own` are the adapter's resources: one with the id of a
 * resource here takes its place.
 */
export function templateOf(deployment: Deployment, release: Release, own: Resources = {}): Template {
  const timeoutOf = (name: "build" | "heal"): number => functionSpec(deployment, name).timeout;
  const groundwork: Resources = {
    ...tables(deployment.stack),
    ...Object.fromEntries(streamLookups(deployment).map(([id, properties]) => [id, step(release, properties)])),
    ...functions(deployment, release),
    ...streamTriggers(deployment),
    ...queues({ build: timeoutOf("build"), heal: timeoutOf("heal") }),
    ...roles(deployment),
    ...callerPolicies(deployment),
    ...api(deployment),
    ...alarms(deployment.stack),
    ...savedQueries(deployment.stack),
    ...own,
  };
  // Last, in a deploy and in a rollback: a build may start only once the stream is followed and every role is in place.
  const Targets: Resource = { ...step(release, setTargets(deployment)), DependsOn: Object.keys(groundwork) };
  const refresh = { Description: "Lets a role search, and refresh an item", Value: ref(REFRESH_POLICY) };
  return {
    Resources: { ...groundwork, Targets },
    Outputs: {
      HttpApiId: { Description: "Id of the HTTP API", Value: ref(API) },
      HttpApiUrl: { Description: "URL of the HTTP API", Value: API_URL },
      ReadPolicyArn: { Description: "Lets a role search with the typed client", Value: ref(READ_POLICY) },
      ...(groundwork[REFRESH_POLICY] && { RefreshPolicyArn: refresh }),
      ApiPolicyArn: { Description: "Lets a role call the HTTP API", Value: ref(API_POLICY) },
      AlarmTopicArn: { Description: "Subscribe to this to hear of alarms", Value: ref(ALARM_TOPIC) },
      DeadLetterQueueArn: { Description: "Holds what was given up", Value: getAtt(DEAD_LETTER_QUEUE, "Arn") },
    },
  };
}

function setTargets(deployment: Deployment): DeploymentProperties<Value> {
  const Tables = givenNames(deployment);
  const streams = followedTables(deployment).map(({ table, streamArn }) => [table, streamArn]);
  return {
    Step: "SetTargets",
    Stack: inertJson(deployment.stack),
    Streams: Object.fromEntries(streams),
    ...(Tables && { Tables }),
  };
}

/** CloudFormation runs a step only when one of its properties has changed. */
function step({ id, revision }: Release, properties: DeploymentProperties<Value>): Resource {
  return {
    Type: `Custom::${properties.Step}`,
    Properties: {
      ServiceToken: getAtt(functionId("deploy"), "Arn"),
      ServiceTimeout: STEP_TIMEOUT,
      ...properties,
      Release: id,
      Revision: revision,
    },
  };
}
