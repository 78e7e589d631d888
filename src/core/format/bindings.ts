import { type AttributeValue, isMissing, membersOf, type Path, valueAt } from "../values/attribute.ts";
import { scalarText } from "../values/keyword.ts";

// Taking one text at each of several paths, as SQL takes the columns of one row: paths through one list read the same
// member. There can be very many ways, so each function stops once it has more than its `limit`.

/** One text for each of some paths, by the path as JSON. */
export type Binding = Readonly<Record<string, string>>;

/** The distinct ways to take one text at each of these distinct paths. Their first `depth` names have led to `value`. */
export function bindingsOf(
  value: AttributeValue | undefined,
  paths: readonly Path[],
  depth: number,
  limit: number,
): Binding[] {
  if (!value) return [];
  const members = membersOf(value);
  if (members) return gather(members, (member) => bindingsOf(member, paths, depth, limit), limit);

  if (paths.some((path) => path.length === depth)) {
    const text = textOf(value);
    return text !== undefined && paths.length === 1 ? [{ [JSON.stringify(paths[0])]: text }] : [];
  }

  let combined: Binding[] = [{}];
  for (const name of new Set(paths.map((path) => path[depth] ?? ""))) {
    const below = paths.filter((path) => path[depth] === name);
    const bindings = bindingsOf(valueAt(value.M ?? {}, [name]), below, depth + 1, limit);
    const enough = combined.slice(0, Math.ceil((limit + 1) / bindings.length));
    combined = enough.flatMap((earlier) => bindings.map((binding) => ({ ...earlier, ...binding })));
  }
  return combined;
}

/** The distinct bindings that these sources give. */
export function gather<T>(sources: readonly T[], bindingsFrom: (source: T) => Binding[], limit: number): Binding[] {
  const distinct = new Map<string, Binding>();
  for (const source of sources) {
    for (const binding of bindingsFrom(source)) distinct.set(JSON.stringify(binding), binding);
    if (distinct.size > limit) break;
  }
  return [...distinct.values()];
}

/** A number equals its digits as a string, and binary its base64. */
export function textOf(value: AttributeValue | undefined): string | undefined {
  return value && !isMissing(value) ? scalarText(value) : undefined;
}
