import {
  AGGREGATES,
  type Config,
  type Field,
  type IndexConfig,
  type JoinConfig,
  type KeyAttribute,
  type Match,
} from "../definition/config.ts";
import { matchOn } from "../definition/joins.ts";
import { fillTemplate, pathsIn } from "../definition/template.ts";
import type { Path } from "../values/attribute.ts";
import { canonicalNumber } from "../values/decimal.ts";
import type { Mistake } from "./cross-checks.ts";
import type { IndexFile } from "./schema.ts";

/** The names and paths of joins and computed fields that cannot work. */
export function* checkJoins(config: Config, index: IndexConfig, key: readonly KeyAttribute[]): Generator<Mistake> {
  for (const join of index.joins ?? []) yield* checkJoin(config, index, key, join);
  yield* checkWholeRows(index);
  for (const field of index.fields) yield* checkComputed(index, key, field);
}

/** A computed field has one value, which comes from one place. */
export function* checkAggregates({ fields }: IndexFile): Generator<Mistake> {
  for (const [name, field] of Object.entries(fields)) {
    if (typeof field === "string") continue;
    const [operator, other] = ([...AGGREGATES, "from", "reading", "many"] as const).filter((option) => field[option]);
    if (other === undefined || !AGGREGATES.some((each) => each === operator)) continue;
    const message = `${operator} gives the field its one value; remove ${other}, or declare a second field`;
    yield { path: ["fields", name, other], message };
  }
}

function* checkJoin(
  { sources }: Config,
  index: IndexConfig,
  itemKey: readonly KeyAttribute[],
  join: JoinConfig,
): Generator<Mistake> {
  const at = (...path: string[]): string[] => ["joins", join.name, ...path];
  if (itemKey.some(({ name }) => name === join.name)) {
    yield { path: at(), message: "a join hides the attribute of its name, and this one is a key; rename the join" };
  }
  const source = sources.find(({ name }) => name === join.source);
  if (!source) {
    const known = sources.map(({ name }) => name).join(", ");
    yield { path: at("source"), message: `there is no source "${join.source}"; use one of: ${known}` };
    return;
  }
  if (join.latest !== undefined && source.key.length < 2) {
    yield { path: at("latest"), message: `this goes by the sort key, and source "${source.name}" has none; remove it` };
  }
  for (const match of join.on) {
    const attribute = source.key.find((part) => matchOn(join, part) === match);
    const messages = [
      match.prefix ? prefixMistake(match, source.key[1], attribute) : keyMistake(match, attribute),
      ...pathsIn(match.template).map((path) => referenceMistake(index.joins ?? [], join, path)),
    ];
    for (const message of messages) if (message) yield { path: at("on", match.path.join(".")), message };
  }
}

function prefixMistake(
  { template }: Match,
  sortKey: KeyAttribute | undefined,
  attribute: KeyAttribute | undefined,
): string | undefined {
  if (!sortKey || attribute !== sortKey || sortKey.type !== "string") {
    return "only a sort key of type string takes prefix; give the whole value, or put a fixed prefix in the join's where";
  }
  if (typeof template.at(-1) === "string") return undefined;
  return 'end the prefix in fixed text, as in "ORDER#{id}#", or order 1 would also take the rows of order 10';
}

function keyMistake({ template }: Match, attribute: KeyAttribute | undefined): string | undefined {
  const text = fillTemplate(template, () => "1");
  const number = canonicalNumber(text);
  if (attribute?.type !== "number" || number === text) return undefined;
  if (number !== undefined && pathsIn(template).length === 0) return `this key is a number; write it as ${number}`;
  return 'this key is a number, so no row has such a value; write a path in braces, as in "{id}", or a number';
}

function referenceMistake(joins: readonly JoinConfig[], join: JoinConfig, path: Path): string | undefined {
  const read = joins.find(({ name }) => name === path[0]);
  if (!read || read === join) return undefined;
  if (path.length === 1) return wholeRowMistake(read.name);
  if (joins.indexOf(read) < joins.indexOf(join)) return undefined;
  return `a join can read only those above it; move "${read.name}" before "${join.name}"`;
}

/** Only `count` and `exists` take a join's rows as a whole. Anything else would bring every attribute out of its table. */
function* checkWholeRows({ joins = [], fields, store, derivedWhere = [] }: IndexConfig): Generator<Mistake> {
  const uses: [where: string[], paths: readonly Path[]][] = [
    ...fields.map(({ name, from, reading, aggregate }): [string[], Path[]] => {
      if (!aggregate) return [["fields", name], reading ? [...from, reading] : [...from]];
      return [["fields", name], aggregate.operator === "count" ? [] : [aggregate.path]];
    }),
    [["store"], store],
    [["where"], derivedWhere.filter(({ operator }) => operator !== "exists").map(({ path }) => path)],
  ];
  for (const [where, paths] of uses) {
    const whole = joins.find(({ name }) => paths.some((path) => path.length === 1 && path[0] === name));
    if (whole) yield { path: where, message: wholeRowMistake(whole.name) };
  }
}

function wholeRowMistake(join: string): string {
  return `"${join}" is a join, which hides the attribute of that name; name an attribute of its rows, as in ${join}.name`;
}

function* checkComputed(index: IndexConfig, key: readonly KeyAttribute[], field: Field): Generator<Mistake> {
  const { name, type, aggregate } = field;
  if (!aggregate) return;
  const { operator } = aggregate;
  const at = ["fields", name, operator];
  if (operator === "min" || operator === "max") {
    if (type === "geo") yield { path: at, message: "places have no order; use another type" };
  } else if (type !== "number") {
    yield { path: at, message: `${operator} gives a number; write type: number` };
  }
  const returned = [
    ...key.map((part) => [part.name]),
    ...index.fields.flatMap((other) => (other === field ? [] : [...other.from, other.reading ?? []])),
    ...index.store,
  ];
  if (returned.some(([first]) => first === name)) {
    const message = `a hit has this field's value under "${name}", which the key, store or another field also reads; rename the field`;
    yield { path: ["fields", name], message };
  }
}
