import type { IndexConfig, KeyAttribute } from "../../definition/config.ts";
import { fieldNamed, returnedPaths } from "../../definition/definition.ts";
import { quote } from "../../errors.ts";
import type { Path } from "../../values/attribute.ts";
import { distinctPaths } from "../../values/attribute.ts";
import { parsePath, pathText } from "../../values/paths.ts";
import { LIMITS, refuse } from "../limits.ts";

/** What a hit holds: all that the index returns, or with `fields`, only the key and those. */
export function shownPaths(key: readonly KeyAttribute[], index: IndexConfig, fields: readonly string[] = []): Path[] {
  const returned = returnedPaths(key, index);
  if (fields.length === 0) return returned;
  if (fields.length > LIMITS.parameters) refuse(`fields takes at most ${LIMITS.parameters} names.`);
  return distinctPaths([
    ...key.map(({ name }) => [name]),
    ...fields.flatMap((name) => pathsNamed(index, returned, name)),
  ]);
}

/** The names that `fields` is sure to take. */
export function shownNames(key: readonly KeyAttribute[], index: IndexConfig): string[] {
  const paths = returnedPaths(key, index).flatMap((path) => path.map((_, last) => pathText(path.slice(0, last + 1))));
  return [...new Set([...paths, ...index.fields.map(({ name }) => name)])];
}

/** A name is an attribute or a path, or else a field that reads some. It never leads outside what is returned. */
function pathsNamed({ fields }: IndexConfig, returned: readonly Path[], name: string): readonly Path[] {
  const asked = name.length <= LIMITS.valueCharacters ? parsePath(name) : [];
  const found = returned.flatMap((path) => (startsWith(path, asked) ? [path] : startsWith(asked, path) ? [asked] : []));
  if (asked.length > 0 && found.length > 0) return found;
  const known = returned.map((path) => path.join(".")).join(", ");
  return (
    fieldNamed(fields, name)?.from ??
    refuse(`A hit has no attribute ${quote(name)}. Repeat fields for each that you want of: ${known}.`)
  );
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((name, i) => path[i] === name);
}
