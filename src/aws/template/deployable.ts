import type { Config } from "../../core/definition/config.ts";
import { LOCAL_STAGE, type Stack, sourceTableName } from "../../core/definition/stack.ts";
import { quote, refuseUsage, SakuinError } from "../../core/errors.ts";
import { ownedTables } from "../../core/store/tables.ts";
import { indexesFor } from "../api/routes.ts";
import { stackName } from "../lambda/contract.ts";
import { authOf } from "./api.ts";
import type { Deployment } from "./deployment.ts";
import { FUNCTION_NAMES } from "./ids.ts";
import { checkPolicySizes } from "./policy-size.ts";
import { callerPolicies, roles } from "./roles.ts";

const MAX_FUNCTION_NAME = 64;
const STAGE = /^[A-Za-z0-9][\w-]*$/;
/** API Gateway takes a wildcard only in place of the whole origin, or the whole host. */
const ORIGIN = /^(?:[^*]+|(?:https?:\/\/)?\*)$/;
const RATE = /^rate\((?:1 (?:minute|hour|day)|(?!1 )[1-9]\d* (?:minute|hour|day)s)\)$/;
/** EventBridge's cron has a year, and a "?" for either the day of the month or the day of the week. */
const CRON = /^cron\(\S+ \S+ (?:\? \S+ [^\s?]+|[^\s?]+ \S+ \?) \S+\)$/;

/** Refuses what could not be deployed, or not safely. */
export function checkDeployable(deployment: Deployment): void {
  const { stack } = deployment;
  checkNames(stack);
  checkSettings(stack.config);
  checkPolicySizes({ ...roles(deployment), ...callerPolicies(deployment) });
  checkAuth(deployment);
}

function checkNames(stack: Stack): void {
  if (typeof stack.stage !== "string" || !STAGE.test(stack.stage)) {
    const rule = 'Use letters, digits, "_" and "-", in a name that is known before the deploy.';
    refuseUsage(`${quote(`${stack.stage}`)} cannot be a stage. ${rule}`);
  }
  if (stack.stage === LOCAL_STAGE) {
    refuseUsage('Stage "local" belongs to "sakuin local". Deploy to another, such as --stage dev.');
  }
  const room = MAX_FUNCTION_NAME - Math.max(...FUNCTION_NAMES.map((name) => `-${name}`.length));
  if (stackName(stack).length > room) {
    const message = `"${stackName(stack)}" is too long to name Lambda functions after.`;
    refuseUsage(`${message} Shorten the service or the stage, to ${room} characters in all.`);
  }
  const owned = ownedTables(stack).map(({ name }) => name);
  for (const source of stack.config.sources.filter(({ existing }) => existing)) {
    const table = sourceTableName(stack, source);
    if (!owned.includes(table)) continue;
    const message = `sources.${source.name}.existing names ${table}, a table that the stack itself creates.`;
    throw new SakuinError("config.invalid", `${message} Rename the source or index table that has this name.`);
  }
}

/** AWS would refuse these only in the middle of a deploy. */
function checkSettings({ cors, verify }: Config): void {
  const origin = cors.find((each) => !ORIGIN.test(each));
  if (origin) {
    const message = `cors: API Gateway takes no wildcard within a host, as in ${quote(origin)}. List each origin.`;
    throw new SakuinError("config.invalid", message);
  }
  if (verify && !RATE.test(verify) && !CRON.test(verify)) {
    const forms = 'rate(1 day), rate(7 days), or six fields with a "?" for one of the days, as in cron(0 18 ? * SUN *)';
    throw new SakuinError("config.invalid", `verify: EventBridge does not take ${quote(verify)}. Write ${forms}.`);
  }
}

function checkAuth(deployment: Deployment): void {
  const { config, stage } = deployment.stack;
  const [index] = indexesFor(config, "signedIn");
  if (!index || authOf(deployment)) return;
  const message = `Index "${index.name}" has signedIn, and auth lists no issuer for stage ${quote(stage)}.`;
  throw new SakuinError("config.invalid", `${message} Add "${stage}: { issuer: URL, audience: ID }" to it.`);
}
