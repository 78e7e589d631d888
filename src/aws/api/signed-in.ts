import { parseClaimTemplate } from "../../core/definition/claim-template.ts";
import type { IndexConfig, KeyAttribute } from "../../core/definition/config.ts";
import { fieldNamed, identityOf, same } from "../../core/definition/definition.ts";
import { quote, SakuinError } from "../../core/errors.ts";
import { refuse } from "../../core/query/limits.ts";
import type { Condition, ItemQuery } from "../../core/query/query.ts";
import { type AttributeValue, isBlank } from "../../core/values/attribute.ts";

/** The claims of a JWT that API Gateway has verified. */
export type Claims = Readonly<Record<string, unknown>>;

/** The value of each required field. Empty for a caller who may name any tenant. */
export type Tenant = ReadonlyMap<string, AttributeValue>;

/** API Gateway hands every claim over as a string: a list as "[a b]", and an object as "map[a:b]". */
const FLATTENED = /^(?:map)?\[.*\]$/s;

export function tenantOf({ signedIn = {} }: IndexConfig, claims: Claims): Tenant {
  return new Map(Object.entries(signedIn).map(([field, template]) => [field, { S: fill(template, claims) }]));
}

function fill(template: string, claims: Claims): string {
  const { prefix, parts } = parseClaimTemplate(template);
  const filled = parts.map(({ claim, suffix }, place) => {
    const value = claimed(claims, claim);
    // Under "{a}-{b}", the claims "x-y" and "z" would otherwise pass for "x" and "y-z".
    if (place < parts.length - 1 && (value + suffix).indexOf(suffix) < value.length) {
      const message = `The token's claim ${quote(claim)} cannot be told apart from the ${quote(suffix)} that follows it.`;
      throw new SakuinError("auth.claim", message);
    }
    return value + suffix;
  });
  return prefix + filled.join("");
}

function claimed(claims: Claims, name: string): string {
  const value = Object.hasOwn(claims, name) ? (claims[name] ?? "") : "";
  const text = typeof value === "string" || Number.isSafeInteger(value) ? String(value) : undefined;
  if (text === undefined || FLATTENED.test(text)) {
    throw new SakuinError("auth.claim", `The token's claim ${quote(name)} must hold one string or whole number.`);
  }
  if (isBlank(text)) throw new SakuinError("auth.claim", `The token has no claim ${quote(name)}.`);
  return text;
}

/** The same query, among the tenant's items. A cursor is sealed with its conditions, and so with its tenant. */
export function within<Query extends { readonly where: readonly Condition[] }>(tenant: Tenant, query: Query): Query {
  for (const { field } of query.where) if (tenant.has(field)) refuseCondition(field);
  const own = [...tenant].map(([field, operand]): Condition => ({ kind: "compare", field, operator: "eq", operand }));
  return { ...query, where: [...query.where, ...own] };
}

/** A key attribute that a required field reads may be left out. Whatever the key, the item must be the tenant's. */
export function itemWithin(
  tenant: Tenant,
  query: ItemQuery,
  index: IndexConfig,
  key: readonly KeyAttribute[],
): ItemQuery {
  const keyNames = identityOf({ ...index, key }).map(({ name }) => name);
  const given = (name: string): boolean => Object.hasOwn(query.values, name);
  const own = [...tenant].flatMap(([field, value]) => {
    if (given(`${field}.eq`) || (given(field) && !keyNames.includes(field))) refuseCondition(field);
    const read = keyNames.filter((name) => same(fieldNamed(index.fields, field)?.from, [[name]]) && !given(name));
    return [`${field}.eq`, ...read].map((name) => [name, value]);
  });
  return { ...query, values: { ...query.values, ...Object.fromEntries(own) } };
}

function refuseCondition(field: string): never {
  return refuse(`${field} comes from your token. Leave out the condition on it.`);
}
