import { quote, SakuinError } from "../../core/errors.ts";
import { LIMITS } from "../../core/query/limits.ts";
import { isBlank } from "../../core/values/attribute.ts";
import { isObject } from "../../core/values/wire.ts";

// Reads the values that `signedIn` names from a caller's token.

export type Claims = Readonly<Record<string, unknown>>;

export interface Token {
  /** As API Gateway has verified them. */
  readonly claims: Claims;
  /** The header that it took them from. */
  readonly authorization?: string;
}

/** API Gateway hands every claim over as a string: a list as "[a b]", and an object as "map[a:b]". */
const FLATTENED = /^(?:map)?\[.*\]$/s;
/** One token and no more: API Gateway joins repeated headers with commas. */
const BEARER = /^(?:Bearer +)?[\w-]+\.([\w-]+)\.[\w-]+$/i;

/** The one value of a required field. */
export function oneValue({ claims }: Token, template: string): string {
  const [value] = fill(template, (name) => {
    const text = scalarOf(claimIn(claims, name));
    if (text === undefined || FLATTENED.test(text)) refuseClaim(name, "must hold one string or whole number");
    if (isBlank(text)) throw new SakuinError("auth.claim", `The token has no claim ${quote(name)}.`);
    return [text];
  });
  return value as string;
}

/** The values of the `visibleTo` field. A user in no group has no claim for groups, so one value in all is enough. */
export function allValues(token: Token, templates: readonly string[]): string[] {
  const values = [...new Set(templates.flatMap((template) => fill(template, (name) => membersOf(token, name))))];
  if (values.length > LIMITS.readers) refuseMany();
  if (values.length > 0) return values;
  throw new SakuinError("auth.claim", `The token has no claim for any of ${templates.map(quote).join(", ")}.`);
}

/** A template such as "{sub}::{cognito:username}", or one claim's name, filled with each combination of values. */
function fill(entry: string, valuesOf: (claim: string) => readonly string[]): string[] {
  const template = entry.includes("{") ? entry : `{${entry}}`;
  const parts = [...template.matchAll(/\{([^{}]+)\}([^{}]*)/g)];
  let filled = [template.slice(0, template.indexOf("{"))];
  for (const [i, [, claim = "", suffix = ""]] of parts.entries()) {
    const values = valuesOf(claim);
    // Under "{a}-{b}", the claims "x-y" and "z" would otherwise pass for "x" and "y-z".
    if (i < parts.length - 1 && values.some((value) => (value + suffix).indexOf(suffix) < value.length))
      refuseClaim(claim, `cannot be told apart from the ${quote(suffix)} that follows it`);
    if (filled.length * values.length > LIMITS.readers) refuseMany();
    filled = filled.flatMap((start) => values.map((value) => start + value + suffix));
  }
  return filled;
}

function membersOf(token: Token, name: string): string[] {
  return [unflattened(token, name)]
    .flat()
    .map((member) => scalarOf(member) ?? refuseClaim(name, "must hold strings or whole numbers"))
    .filter((text) => !isBlank(text));
}

/**
 * "[a b]" may have been two groups, the one group "a b", or a string with brackets, so it is never split. The claim is
 * read from the token itself, and only if that flattens to what API Gateway has verified.
 */
function unflattened({ claims, authorization = "" }: Token, name: string): unknown {
  const verified = claimIn(claims, name);
  if (typeof verified !== "string" || !FLATTENED.test(verified)) return verified;
  const payload = Buffer.from(BEARER.exec(authorization)?.[1] ?? "", "base64url");
  const original = claimIn(parseClaims(payload) ?? {}, name);
  if ((Array.isArray(original) ? `[${original.join(" ")}]` : original) === verified) return original;
  return refuseClaim(name, "is not a string or a list in the token of the Authorization header");
}

/** Undefined unless the bytes are a JSON object. */
export function parseClaims(json: Buffer): Claims | undefined {
  try {
    const claims: unknown = JSON.parse(json.toString());
    return isObject(claims) ? claims : undefined;
  } catch {
    return undefined;
  }
}

function claimIn(claims: Claims, name: string): unknown {
  return Object.hasOwn(claims, name) ? (claims[name] ?? "") : "";
}

function scalarOf(value: unknown): string | undefined {
  return typeof value === "string" || Number.isSafeInteger(value) ? String(value) : undefined;
}

function refuseClaim(name: string, reason: string): never {
  throw new SakuinError("auth.claim", `The token's claim ${quote(name)} ${reason}.`);
}

function refuseMany(): never {
  throw new SakuinError("auth.claim", `The token names more than ${LIMITS.readers} users and groups.`);
}
