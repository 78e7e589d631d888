import type { Rule } from "../../definition/config.ts";
import { type Definition, derivesValues } from "../../definition/definition.ts";
import { meetsRule } from "../../definition/where.ts";
import type { AttributeValue, Item } from "../../values/attribute.ts";
import { valuesAt } from "../../values/paths.ts";
import type { Reason } from "../field-values.ts";
import { aggregateOf } from "./aggregate.ts";
import { joinsMixingTenants } from "./mixed-tenants.ts";

/** What an item's joins hold, by their names. */
export interface Joined {
  /** One row, or a list of rows. A join that has no rows is absent. */
  readonly rows: Item;
  /** The joins that passed a limit, and those that read them. */
  readonly overLimit: readonly string[];
}

export const NOTHING_JOINED: Joined = { rows: {}, overLimit: [] };

export interface DerivedItem {
  /** Undefined if a rule on a joined or computed value keeps it out of the index. */
  readonly item?: Item;
  /** The names in the item whose values cannot be known, and why. */
  readonly unknown: ReadonlyMap<string, Reason>;
}

/** A source row with its joined rows and computed values in place, from which fields are read as from any other. */
export function deriveItem(definition: Definition, row: Item, joined: Joined): DerivedItem {
  const unknown = new Map<string, Reason>(joined.overLimit.map((name) => [name, "too much to join"]));
  if (!derivesValues(definition)) return { item: row, unknown };
  const { joins = [], fields, derivedWhere = [] } = definition;
  const withJoins = { ...without(row, joins), ...joined.rows };

  const mixing = joinsMixingTenants(definition, withJoins);
  for (const { name } of mixing) unknown.set(name, "shares a list with another required field");
  const values = new Map<string, AttributeValue>();
  for (const field of fields) {
    if (!field.aggregate) continue;
    const value = aggregateOf(field, field.aggregate, withJoins);
    if (joined.overLimit.some((name) => name === field.aggregate?.path[0])) unknown.set(field.name, "too much to join");
    else if (value === "unusable") unknown.set(field.name, "unusable value");
    else if (value) values.set(field.name, value);
  }
  const computed = Object.fromEntries(values);

  // A field may have the name of the join that it counts. A rule then means the join, and a hit holds the count.
  const holds = (rule: Rule): boolean => {
    const [name = ""] = rule.path;
    const isJoin = joins.some((join) => join.name === name);
    return !unknown.has(name) && meetsRule(rule, valuesAt(isJoin ? joined.rows : computed, rule.path));
  };
  const computedFields = fields.filter(({ aggregate }) => aggregate);
  const item = { ...without(withJoins, [...computedFields, ...mixing]), ...computed };
  return { item: derivedWhere.every(holds) ? item : undefined, unknown };
}

/** The row less the attributes that these joins or fields hide. */
export function without(row: Item, hiding: readonly { readonly name: string }[]): Item {
  return Object.fromEntries(
    Object.entries(row).filter(([attribute]) => !hiding.some(({ name }) => name === attribute)),
  );
}
