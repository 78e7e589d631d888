import type { AttributeValue, Item, Path } from "./attribute.ts";

// Paths that enter lists: `lines.sku` is the `sku` of every member of `lines`.

/** Splits at dots; a backslash makes the next character part of the name. */
export function parsePath(path: string): Path {
  return (path.match(/(?:[^.\\]|\\.)+/g) ?? []).map((name) => name.replace(/\\(.)/g, "$1"));
}

/** The reverse of `parsePath`. A name such as `a[0]` is escaped too, or the configuration would take it for a position. */
export function pathText(path: Path): string {
  return path.map((name) => name.replace(/[.\\]|\[(?=\d+\])/g, "\\$&")).join(".");
}

export function valuesAt(item: Item, path: Path): AttributeValue[] {
  return valuesByPosition({ M: item }, path).map(([, value]) => value);
}

/** The values at a path below this one, each with its positions in the lists on the way, such as ".2.0". */
export function valuesByPosition(value: AttributeValue | undefined, path: Path, at = ""): [string, AttributeValue][] {
  const [name, ...rest] = path;
  if (!value || name === undefined) return value ? [[at, value]] : [];
  if (value.L) return value.L.flatMap((member, i) => valuesByPosition(member, path, `${at}.${i}`));
  return valuesByPosition(memberOf(value, name), rest, at);
}

/** An item that holds what these paths lead to, and nothing else. Members of a list keep their places. */
export function project(item: Item, paths: readonly Path[]): Item {
  return projectValue({ M: item }, paths)?.M ?? {};
}

function projectValue(value: AttributeValue | undefined, paths: readonly Path[]): AttributeValue | undefined {
  if (!value || paths.some((path) => path.length === 0)) return value;
  if (value.L) {
    const members = value.L.map((member) => projectValue(member, paths));
    return members.some(Boolean) ? { L: members.map((member) => member ?? { M: {} }) } : undefined;
  }
  const pairs = [...new Set(paths.map(([name = ""]) => name))].flatMap((name) => {
    const below = paths.filter((path) => path[0] === name).map((path) => path.slice(1));
    const inner = projectValue(memberOf(value, name), below);
    return inner ? [[name, inner] as const] : [];
  });
  return pairs.length > 0 ? { M: Object.fromEntries(pairs) } : undefined;
}

/** Joins projections of one item. */
export function merge(a: Item, b: Item): Item {
  const joined = Object.entries(b).map(([name, value]) => [name, mergeValues(memberOf({ M: a }, name), value)]);
  return { ...a, ...Object.fromEntries(joined) };
}

function mergeValues(a: AttributeValue | undefined, b: AttributeValue): AttributeValue {
  if (a?.M && b.M) return { M: merge(a.M, b.M) };
  if (a?.L && b.L) return { L: b.L.map((member, i) => mergeValues(a.L[i], member)) };
  // An empty map only holds the place of a list's member.
  return a && b.M ? a : b;
}

function memberOf({ M }: AttributeValue, name: string): AttributeValue | undefined {
  return M && Object.hasOwn(M, name) ? M[name] : undefined;
}
