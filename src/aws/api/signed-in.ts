import type { IndexConfig, KeyAttribute } from "../../core/definition/config.ts";
import { fieldNamed, identityOf, same } from "../../core/definition/definition.ts";
import { refuse } from "../../core/query/limits.ts";
import type { Condition, ItemQuery } from "../../core/query/query.ts";
import type { AttributeValue } from "../../core/values/attribute.ts";
import { allValues, oneValue, type Token } from "./claims.ts";

/** The value of each required field, and a list of those of `visibleTo`. Empty for a caller who may name any. */
export type Tenant = ReadonlyMap<string, AttributeValue>;

export function tenantOf({ signedIn = {}, visibleTo }: IndexConfig, token: Token): Tenant {
  const valueFor = (field: string, templates: string | readonly string[]): AttributeValue =>
    field === visibleTo
      ? { L: allValues(token, [templates].flat()).map((S) => ({ S })) }
      : { S: oneValue(token, templates as string) };
  return new Map(Object.entries(signedIn).map(([field, templates]) => [field, valueFor(field, templates)]));
}

/** The same query, among the tenant's items. A cursor is sealed with its conditions, and so with its tenant. */
export function within<Query extends { readonly where: readonly Condition[] }>(tenant: Tenant, query: Query): Query {
  for (const { field } of query.where) if (tenant.has(field)) refuseCondition(field);
  const own = [...tenant].flatMap(([field, value]) =>
    (value.L ?? [value]).map((operand): Condition => ({ kind: "compare", field, operator: "eq", operand })),
  );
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
  const own = [...tenant].flatMap(([field, value]): [string, AttributeValue][] => {
    if (given(`${field}.eq`) || (given(field) && !keyNames.includes(field))) refuseCondition(field);
    if (value.L) return [[`${field}.eq`, value]];
    const read = keyNames.filter((name) => same(fieldNamed(index.fields, field)?.from, [[name]]) && !given(name));
    return [`${field}.eq`, ...read].map((name) => [name, value]);
  });
  return { ...query, values: { ...query.values, ...Object.fromEntries(own) } };
}

function refuseCondition(field: string): never {
  return refuse(`${field} comes from your token. Leave out the condition on it.`);
}
