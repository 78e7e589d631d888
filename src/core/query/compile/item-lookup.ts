import type { Field, IndexConfig, KeyAttribute } from "../../definition/config.ts";
import { same } from "../../definition/definition.ts";
import { quote } from "../../errors.ts";
import { type AttributeValue, type Item, isBlank } from "../../values/attribute.ts";
import { canonicalNumber } from "../../values/decimal.ts";
import { parseBase64 } from "../../values/wire.ts";
import { refuse } from "../limits.ts";
import { booleanOf, conditionOf } from "../parse/nodes.ts";
import type { Condition, ItemQuery } from "../query.ts";
import { type Filter, textOf } from "./filter.ts";
import { compileVisibility } from "./visibility.ts";

export interface ItemLookup {
  readonly key: Item;
  /** The value that the item must have in each required field. */
  readonly required: readonly { readonly field: Field; readonly value: string }[];
  readonly visibility?: Filter;
}

export function compileItemLookup(
  index: IndexConfig,
  identity: readonly KeyAttribute[],
  { values }: ItemQuery,
): ItemLookup {
  const keyNames = identity.map(({ name }) => name);
  const { visibleTo } = index;
  const namesReaders = (name: string): boolean =>
    visibleTo !== undefined && [visibleTo, `${visibleTo}.eq`].includes(name) && !keyNames.includes(name);
  const given = new Map<string, string>();
  const readers: Condition[] = [];
  for (const [name, value] of Object.entries(values)) {
    if (namesReaders(name)) readers.push(...(value.L ?? [value]).flatMap((each) => conditionOf(name, "eq", each)));
    else given.set(name, value.L ? refuse(`Give ${name} only once.`) : textOf(name, value));
  }
  const known = [...keyNames, "consistent", ...index.require.flatMap((name) => [name, `${name}.eq`])];
  for (const name of given.keys()) {
    if (!known.includes(name))
      refuse(`Unknown parameter ${quote(name)}. An item is looked up by ${keyNames.join(" and ")}.`);
  }

  const key = Object.fromEntries(identity.map((part) => [part.name, keyValue(part, given.get(part.name))]));
  const required = index.fields
    .filter(({ name }) => index.require.includes(name))
    .map((field) => {
      // A key attribute of the field's name stands for the field only if that is what the field reads.
      const bareCounts = !keyNames.includes(field.name) || same(field.from, [[field.name]]);
      const names = bareCounts ? [field.name, `${field.name}.eq`] : [`${field.name}.eq`];
      const [value = "", another] = new Set(names.flatMap((name) => given.get(name) ?? []));
      if (isBlank(value) || another !== undefined)
        refuse(`This index requires exactly one value for ${field.name}.eq.`);
      return { field, value };
    });
  if (!keyNames.includes("consistent")) booleanOf("consistent", given.get("consistent"));
  return { key, required, visibility: compileVisibility(index, readers) };
}

/** A key attribute from its text: digits for a number, and base64 for binary. */
export function keyValue({ name, type }: KeyAttribute, text: string | undefined): AttributeValue {
  if (!text) refuse(`Give the key attribute ${name}.`);
  if (type === "string") return { S: text };
  if (type === "number") return { N: canonicalNumber(text) ?? refuse(`${name} expects a number, not ${quote(text)}.`) };
  // An unescaped "+" arrives as a space.
  return { B: parseBase64(text.replaceAll(" ", "+")) ?? refuse(`${name} expects base64, not ${quote(text)}.`) };
}
