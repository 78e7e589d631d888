import type { Definition } from "../../definition/definition.ts";
import { type Join, joinsBehind, pathsInOn } from "../../definition/joins.ts";
import { sum } from "../../store/units.ts";
import { type AttributeValue, type Item, membersOf, type Path } from "../../values/attribute.ts";
import { valuesAt } from "../../values/paths.ts";
import { requiredFields } from "../tenants.ts";

/**
 * The joins that give a required value by way of a list from which another required value comes too. The item does not
 * keep which member led to which row, so one member's value would make a tenant with another's.
 */
export function joinsMixingTenants(definition: Definition, item: Item): Join[] {
  const { joins = [] } = definition;
  const required = requiredFields(definition).map(({ from }) => ({
    name: from[0]?.[0],
    paths: [...from, ...joinsBehind(joins, from).flatMap(pathsInOn)],
  }));
  return joins.filter(({ name }) => {
    const own = required.flatMap((each) => (each.name === name ? each.paths : []));
    const others = required.flatMap((each) => (each.name === name ? [] : each.paths));
    return own.some((path) => others.some((other) => countMembers(valuesAt(item, sharedStart(path, other))) > 1));
  });
}

function sharedStart(a: Path, b: Path): Path {
  const firstOther = a.findIndex((name, i) => name !== b[i]);
  return firstOther < 0 ? a : a.slice(0, firstOther);
}

/** Paths enter lists of lists too. */
function countMembers(values: readonly AttributeValue[]): number {
  return sum(values.map(membersOf).map((members) => (members ? countMembers(members) : 1)));
}
