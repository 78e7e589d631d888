import type { IndexConfig, JoinConfig, KeyAttribute, Match } from "../definition/config.ts";
import { joinsBehind, pathsUsedBy } from "../definition/joins.ts";
import { pathsIn } from "../definition/template.ts";
import type { Mistake } from "./cross-checks.ts";

// Each of these is a valid name of an attribute that no item is likely to have. It would join or filter nothing, in silence.

const PATH_IN_BRACES = /\{[\p{L}_][\p{L}\p{N}_.]*\}/u;

export function* checkJoinSlips(index: IndexConfig, itemKey: readonly KeyAttribute[]): Generator<Mistake> {
  for (const join of index.joins ?? []) yield* slipsInJoin(index, itemKey, join);
  yield* fieldsInWhere(index);
}

function* slipsInJoin(index: IndexConfig, itemKey: readonly KeyAttribute[], join: JoinConfig): Generator<Mistake> {
  const at = ["joins", join.name];
  for (const part of ["on", "where"] as const) {
    for (const { path } of join[part].filter((each) => each.path.length > 1 && each.path[0] === join.name)) {
      const message = `here a path starts inside the joined row; write ${path.slice(1).join(".")}, or rename the join`;
      yield { path: [...at, part, path.join(".")], message };
    }
  }
  for (const { path } of join.where.filter(({ values }) => values.some((value) => PATH_IN_BRACES.test(value)))) {
    yield {
      path: [...at, "where", path.join(".")],
      message: "a rule takes fixed text; to compare with the item, use on",
    };
  }
  for (const match of join.on) {
    const message = slipInTemplate(index, itemKey, match);
    if (message) yield { path: [...at, "on", match.path.join(".")], message };
  }

  const used = pathsUsedBy(index);
  if (joinsBehind(index.joins ?? [], used).includes(join)) return;
  const stem = (name: string): string => name.toLowerCase().replace(/s$/, "");
  const lookalike = [...used, ...index.where.map(({ path }) => path)]
    .map(([name = ""]) => name)
    .filter((name) => !index.joins?.some((other) => other.name === name))
    .find((name) => [join.name, join.source].some((meant) => stem(meant) === stem(name)));
  if (lookalike)
    yield {
      path: at,
      message: `nothing reads this join; write "${join.name}" in place of "${lookalike}", or remove it`,
    };
}

function slipInTemplate(
  index: IndexConfig,
  itemKey: readonly KeyAttribute[],
  { path, template }: Match,
): string | undefined {
  const [first] = template;
  const attributes = [path.join("."), ...itemKey.map(({ name }) => name)];
  // A single table's key often has a fixed value, but that is seldom in lower case.
  if (template.length === 1 && typeof first === "string" && attributes.includes(first) && first !== first.toUpperCase())
    return `this is fixed text; to read the item's attribute, write "{${first}}"`;
  if (first === "$" && template.length === 2) return 'write the braces without "$"';

  const isSource = (name: string | undefined): boolean =>
    name === index.source && !index.joins?.some((join) => join.name === name);
  const prefixed = pathsIn(template).find((each) => each.length > 1 && isSource(each[0]));
  return prefixed && `a path starts inside the item; write "{${prefixed.slice(1).join(".")}}"`;
}

/** A rule names a path. The name of a field that reads a join is none. */
function* fieldsInWhere({ where, fields, joins = [] }: IndexConfig): Generator<Mistake> {
  for (const { path } of where) {
    const field = fields.find(({ name }) => name === path.join("."));
    const joined = field?.from.find(([first]) => joins.some(({ name }) => name === first));
    if (field && joined)
      yield { path: ["where", field.name], message: `a rule names a path, and not a field; write ${joined.join(".")}` };
  }
}
