import { type AttributeValue, membersOf, type Path, valueAt } from "../values/attribute.ts";

// Taking one text at each of several paths, as SQL takes the columns of one row: paths through one list read the same
// member. There can be very many ways, so each function stops once it has more than its `limit`.

/** One text for each of some paths, by the path as JSON. */
export type Binding = Readonly<Record<string, string>>;

export interface BindingOptions {
  readonly limit: number;
  /** The texts that the value at the end of a path stands for. */
  textsIn(value: AttributeValue, path: Path): readonly string[];
}

/** The distinct ways to take one text at each of these distinct paths. Their first `depth` names have led to `value`. */
export function bindingsOf(
  value: AttributeValue | undefined,
  paths: readonly Path[],
  depth: number,
  options: BindingOptions,
): Binding[] {
  const { limit, textsIn } = options;
  if (!value) return [];
  const ended = paths.find((path) => path.length === depth);
  if (ended) {
    const texts = paths.length === 1 ? textsIn(value, ended) : [];
    return gather(texts, (text) => [{ [JSON.stringify(ended)]: text }], limit);
  }
  const members = membersOf(value);
  if (members) return gather(members, (member) => bindingsOf(member, paths, depth, options), limit);

  let combined: Binding[] = [{}];
  for (const name of new Set(paths.map((path) => path[depth] ?? ""))) {
    const below = paths.filter((path) => path[depth] === name);
    const bindings = bindingsOf(valueAt(value.M ?? {}, [name]), below, depth + 1, options);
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
