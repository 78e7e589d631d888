import type { Path } from "../values/attribute.ts";
import type { TypeName } from "../values/types.ts";
import type { IndexConfig, KeyAttribute } from "./config.ts";
import { returnedPaths, same } from "./definition.ts";

/** A place is returned as it is stored. */
export type ScalarType = Exclude<TypeName, "geo">;

/** What a hit holds, for describing it in another type system. */
export type Shape =
  | { readonly kind: "key"; readonly type: KeyAttribute["type"] }
  | { readonly kind: "field"; readonly type: ScalarType; readonly many: boolean }
  | { readonly kind: "stored" }
  | { readonly kind: "map"; readonly members: readonly (readonly [name: string, shape: Shape])[] };

export function itemShape(key: readonly KeyAttribute[], index: IndexConfig): Shape {
  const paths = returnedPaths(key, index);
  const shapeAt = (path: Path): Shape => {
    const part = key.find(({ name }) => same([name], path));
    if (part) return { kind: "key", type: part.type };
    const field = index.fields.find(({ from }) => from.some((other) => same(other, path)));
    if (field && field.type !== "geo") return { kind: "field", type: field.type, many: field.many };
    if (paths.some((other) => same(other, path))) return { kind: "stored" };

    const below = paths.filter((other) => same(other.slice(0, path.length), path));
    const names = new Set(below.flatMap((other) => other[path.length] ?? []));
    return { kind: "map", members: [...names].map((name) => [name, shapeAt([...path, name])]) };
  };
  return shapeAt([]);
}
