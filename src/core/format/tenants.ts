import type { Field } from "../definition/config.ts";
import { type Definition, fieldNamed, same } from "../definition/definition.ts";
import { type AttributeValue, distinctPaths, type Path } from "../values/attribute.ts";
import { type FieldValue, usable } from "../values/value-type.ts";
import { bindingsOf } from "./bindings.ts";
import { type Content, fieldValuesIn } from "./content.ts";
import { fieldValuesOf } from "./field-values.ts";
import { type Scope, scopeOf } from "./keys.ts";
import { projectionToItem } from "./projection.ts";

/** A head lists the scopes that are still to be written, and has room for this many. */
export const MAX_TENANTS = 20_000;

/** One value for each field of `require`, in its order. */
export type TenantValues = readonly FieldValue[];

/** The scopes in which an item can be found. */
export function scopesOf(definition: Definition, content: Content | undefined): Scope[] {
  return content ? tenantsOf(definition, content).map(scopeOf) : [];
}

/** An item that lacks a required value has no tenant, so no query can reach it. */
export function tenantsOf(definition: Definition, content: Content): TenantValues[] {
  const values = requiredValues(definition, content);
  if (!definition.requiresByMember) return combinations(values);
  // A field can be unusable as a whole, as when it has too many values, though each member's is sound.
  if (values.some(({ length }) => length === 0)) return [];

  const fields = requiredFields(definition);
  const paths = fields.flatMap(({ from }) => from);
  const distinct = distinctPaths(paths);
  const fieldByPath = new Map(distinct.map((path) => [path, strictestAt(fields, path)]));
  const textsIn = (value: AttributeValue, path: Path): readonly FieldValue[] =>
    usable(fieldValuesOf(fieldByPath.get(path) as Field, [value]));
  const item = projectionToItem(definition, content.projection);
  const bindings = bindingsOf({ M: item }, distinct, 0, { limit: MAX_TENANTS, textsIn });
  return bindings.map((binding) => paths.map((path) => binding[JSON.stringify(path)] as FieldValue));
}

/** Two fields may read one path. Its value must suit both, so the one without `many` decides. */
function strictestAt(fields: readonly Field[], path: Path): Field {
  const atPath = fields.filter(({ from }) => same(from[0], path));
  return atPath.find(({ many }) => !many) ?? (atPath[0] as Field);
}

/** For an item that has not been held to its limits yet. Past MAX_TENANTS, it may stop counting. */
export function countTenants(definition: Definition, content: Content): number {
  if (definition.requiresByMember) return tenantsOf(definition, content).length;
  return requiredValues(definition, content).reduce((product, { length }) => product * length, 1);
}

/** Whether an item has all of these values, and has those of required fields within one tenant. */
export function isOfTenant(definition: Definition, content: Content, wanted: ReadonlyMap<Field, FieldValue>): boolean {
  const fields = requiredFields(definition);
  const agrees = (tenant: TenantValues): boolean =>
    fields.every((field, i) => !wanted.has(field) || wanted.get(field) === tenant[i]);
  return (
    [...wanted].every(([field, value]) => fieldValuesIn(definition, content, field).includes(value)) &&
    (!definition.requiresByMember || tenantsOf(definition, content).some(agrees))
  );
}

export function requiredFields({ fields, require }: Definition): Field[] {
  return require.flatMap((name) => fieldNamed(fields, name) ?? []);
}

function requiredValues(definition: Definition, content: Content): (readonly FieldValue[])[] {
  return requiredFields(definition).map((field) => usable(fieldValuesIn(definition, content, field)));
}

/** Every way to take one value of each list. */
function combinations([first, ...rest]: readonly (readonly FieldValue[])[]): FieldValue[][] {
  return first ? combinations(rest).flatMap((tail) => first.map((value) => [value, ...tail])) : [[]];
}
