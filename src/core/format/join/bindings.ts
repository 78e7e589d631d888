import { accessOf, type Join, MAX_JOIN_VALUES, matchOn, pathsInOn } from "../../definition/joins.ts";
import { fillTemplate } from "../../definition/template.ts";
import {
  type AttributeValue,
  distinctPaths,
  type Item,
  membersOf,
  type Path,
  valueAt,
} from "../../values/attribute.ts";
import { getOrInsert, groupBy } from "../../values/maps.ts";
import { type Binding, type BindingOptions, bindingsOf, gather } from "../bindings.ts";
import { hasJoinValue, type JoinValue, keyValueIn, ownJoinValue, textOf } from "./join-values.ts";

// The values that a join's `on` gives for an item. Texts are paired as the columns of one row of an SQL join would be:
// paths through one list read the same member, and a joined row goes only with the texts that led to it.

/** Here a path starts with a join's name, or with this for the item's own attributes. */
const ITEM = "";
const OPTIONS: BindingOptions = { limit: MAX_JOIN_VALUES, textsIn };

/**
 * The distinct values under which an item joins rows. Undefined if there are too many. `earlier` holds the joins that
 * this one reads, each after those that it reads, and `joined` holds their rows.
 */
export function joinValuesOf(join: Join, earlier: readonly Join[], row: Item, joined: Item): JoinValue[] | undefined {
  const chain = [...earlier, join];
  const fullPath = (reader: Join, path: Path): Path =>
    earlier.some((other) => other !== reader && other.name === path[0]) ? path : [ITEM, ...path];
  const pathsOf = (readers: readonly Join[]): Path[] =>
    distinctPaths(readers.flatMap((reader) => pathsInOn(reader).map((path) => fullPath(reader, path))));
  const pathsInto = (name: string): Path[] => pathsOf(chain).filter((path) => path[0] === name);
  const firstToRead = ([, attribute]: Path): Join | undefined =>
    chain.find((reader) => pathsOf([reader]).some((path) => path[0] === ITEM && path[1] === attribute));
  const valueFor = (reader: Join, binding: Binding): JoinValue =>
    reader.on.map(({ template }) =>
      fillTemplate(template, (path) => binding[JSON.stringify(fullPath(reader, path))] ?? ""),
    );

  let bindings: Binding[] = [{}];
  for (const [step, reader] of chain.entries()) {
    // An attribute of the item comes in as late as it can, so that its values are not multiplied by those that join no row.
    const ownPaths = pathsInto(ITEM).filter((path) => firstToRead(path) === reader);
    const own = bindingsOf({ M: row }, ownPaths, 1, OPTIONS);
    bindings = gather(bindings, (binding) => own.map((more) => ({ ...binding, ...more })), MAX_JOIN_VALUES);
    if (bindings.length > MAX_JOIN_VALUES) return undefined;
    if (reader === join) break;

    const bindingsUnder = bindingsByValue(reader, valueAt(joined, [reader.name]), pathsInto(reader.name));
    const needed = pathsOf(chain.slice(step + 1)).map((path) => JSON.stringify(path));
    const withRows = (binding: Binding): Binding[] =>
      bindingsUnder(valueFor(reader, binding)).map((more) => only(needed, { ...binding, ...more }));
    bindings = gather(bindings, withRows, MAX_JOIN_VALUES);
  }

  // No row has a key that DynamoDB would refuse.
  const isPossible = (value: JoinValue): boolean =>
    join.key.every((attribute) => !matchOn(join, attribute) || keyValueIn(join, value, attribute));
  return bindings.map((binding) => valueFor(join, binding)).filter(isPossible);
}

/** Whether the join holds a list of rows for this item, and not one row. */
export function holdsList(join: Join, item: Item): boolean {
  const entersList = (path: Path): boolean =>
    path.some((_, last) => membersOf(valueAt(item, path.slice(0, last + 1)) ?? { NULL: true }));
  return accessOf(join) !== "key" || pathsInOn(join).some(entersList);
}

/** Looks up the bindings of those of a join's rows that one of its values led to. */
function bindingsByValue(
  join: Join,
  held: AttributeValue | undefined,
  paths: readonly Path[],
): (value: JoinValue) => Binding[] {
  const withoutPrefix = (value: JoinValue): string => JSON.stringify(value.filter((_, i) => !join.on[i]?.prefix));
  const rows = groupBy(held?.L ?? (held ? [held] : []), ({ M = {} }) => withoutPrefix(ownJoinValue(join, M)));
  const known = new Map<string, Binding[]>();
  return (value) => {
    const matching = (): AttributeValue[] =>
      rows.get(withoutPrefix(value))?.filter(({ M = {} }) => hasJoinValue(join, M, value)) ?? [];
    return getOrInsert(known, JSON.stringify(value), () => bindingsOf({ L: matching() }, paths, 1, OPTIONS));
  };
}

function only(paths: readonly string[], binding: Binding): Binding {
  return Object.fromEntries(Object.entries(binding).filter(([path]) => paths.includes(path)));
}

/** A list or set stands for each of its members. */
function textsIn(value: AttributeValue): string[] {
  return membersOf(value)?.flatMap(textsIn) ?? [textOf(value) ?? []].flat();
}
