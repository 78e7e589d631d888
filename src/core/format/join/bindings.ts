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
import { groupBy } from "../../values/group-by.ts";
import { hasJoinValue, type JoinValue, keyValueIn, ownJoinValue, textOf } from "./join-values.ts";

// The values that a join's `on` gives for an item. Texts are paired as the columns of one row of an SQL join would be:
// paths through one list read the same member, and a joined row goes only with the texts that led to it.

/** One text for each of some paths, by the path as JSON. A path starts with a join's name, or with ITEM. */
type Binding = Readonly<Record<string, string>>;

const ITEM = "";

/**
 * The distinct values under which an item joins rows. Undefined if there are too many. `earlier` holds the joins that
 * this one reads, each after those that it reads, and `joined` holds their rows.
 */
export function joinValuesOf(join: Join, earlier: readonly Join[], row: Item, joined: Item): JoinValue[] | undefined {
  const chain = [...earlier, join];
  const fullPath = (reader: Join, path: Path): Path =>
    earlier.some((other) => other !== reader && other.name === path[0]) ? path : [ITEM, ...path];
  const pathsFrom = (step: number): Path[] =>
    distinctPaths(chain.slice(step).flatMap((reader) => pathsInOn(reader).map((path) => fullPath(reader, path))));
  const pathsInto = (name: string): Path[] => pathsFrom(0).filter((path) => path[0] === name);
  const valueFor = (reader: Join, binding: Binding): JoinValue =>
    reader.on.map(({ template }) =>
      fillTemplate(template, (path) => binding[JSON.stringify(fullPath(reader, path))] ?? ""),
    );

  let bindings = bindingsOf({ M: row }, pathsInto(ITEM), 1);
  for (const [step, read] of earlier.entries()) {
    if (bindings.length > MAX_JOIN_VALUES) return undefined;
    const bindingsUnder = bindingsByValue(read, valueAt(joined, [read.name]), pathsInto(read.name));
    bindings = extend(bindings, (binding) => bindingsUnder(valueFor(read, binding)), pathsFrom(step + 1));
  }
  if (bindings.length > MAX_JOIN_VALUES) return undefined;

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
    const bindings = known.get(JSON.stringify(value)) ?? bindingsOf({ L: matching() }, paths, 1);
    known.set(JSON.stringify(value), bindings);
    return bindings;
  };
}

/** Each binding with each of its additions, cut down to the paths that are still needed. It stops past the limit. */
function extend(
  bindings: readonly Binding[],
  additionsTo: (binding: Binding) => Binding[],
  needed: readonly Path[],
): Binding[] {
  const names = needed.map((path) => JSON.stringify(path));
  const distinct = new Map<string, Binding>();
  for (const binding of bindings) {
    for (const addition of additionsTo(binding)) {
      const kept = Object.entries({ ...binding, ...addition }).filter(([name]) => names.includes(name));
      distinct.set(JSON.stringify(kept), Object.fromEntries(kept));
    }
    if (distinct.size > MAX_JOIN_VALUES) break;
  }
  return [...distinct.values()];
}

/** The ways to take one text at each path, or at least one more than the limit. */
function bindingsOf(value: AttributeValue | undefined, paths: readonly Path[], depth: number): Binding[] {
  if (!value) return [];
  const members = membersOf(value);
  if (members) {
    const distinct = new Map<string, Binding>();
    for (const member of members) {
      for (const binding of bindingsOf(member, paths, depth)) distinct.set(JSON.stringify(binding), binding);
      if (distinct.size > MAX_JOIN_VALUES) break;
    }
    return [...distinct.values()];
  }

  if (paths.some((path) => path.length === depth)) {
    const text = textOf(value);
    return text !== undefined && paths.length === 1 ? [{ [JSON.stringify(paths[0])]: text }] : [];
  }

  let combined: Binding[] = [{}];
  for (const name of new Set(paths.map((path) => path[depth] ?? ""))) {
    const below = paths.filter((path) => path[depth] === name);
    const bindings = bindingsOf(valueAt(value.M ?? {}, [name]), below, depth + 1);
    const enough = combined.slice(0, Math.ceil((MAX_JOIN_VALUES + 1) / bindings.length));
    combined = enough.flatMap((earlier) => bindings.map((binding) => ({ ...earlier, ...binding })));
  }
  return combined;
}
