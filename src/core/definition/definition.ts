import { JAPANESE } from "../language/versions.ts";
import { distinctPaths, type Path } from "../values/attribute.ts";
import { compareBytes } from "../values/bytes.ts";
import { type Field, findSource, type IndexConfig, type KeyAttribute, type Rule } from "./config.ts";
import { defineJoins, type Join, joinsBehind, pathsInOn } from "./joins.ts";
import { type Stack, sourceTableName, tableName } from "./stack.ts";

/** All that decides what an index stores. Lists are sorted, so that reordering sakuin.yml seldom rebuilds anything. */
export interface Definition {
  readonly sourceTable: string;
  readonly indexTable: string;
  readonly key: readonly KeyAttribute[];
  readonly latestPerPartition: boolean;
  readonly where: readonly Rule[];
  readonly derivedWhere?: readonly Rule[];
  readonly joins?: readonly Join[];
  readonly fields: readonly Field[];
  /** The only paths that leave the source table. A path's index in this list is its slot in heads and entries. */
  readonly copied: readonly Path[];
  readonly require: readonly string[];
  /**
   * Set if two required fields read one attribute. If that is a list, each of its members names its own tenant. A
   * generation of version 0.3 lacks this, and so keeps every combination of their values until it is replaced.
   */
  readonly requiresByMember?: true;
  readonly shards: number;
  readonly kind?: "search";
  /** The language and the versions of its dictionaries, whose readings the index stores. */
  readonly language?: string;
  /** Set only in the definition that a join's copies have. It is derived from the index's, and never stored. */
  readonly copying?: Join;
}

export function defineIndex(stack: Stack, index: IndexConfig): Definition {
  const source = findSource(stack.config, index.source);
  const readings = index.fields.flatMap(({ reading }) => (reading ? [reading] : []));
  const requiredAttributes = index.require.map((name) => fieldNamed(index.fields, name)?.from[0]?.[0]);
  // A search index has no sorted lists, so a change to `orderBy` must not rebuild it.
  const hasLists = !isSearchIndex(index);
  return {
    sourceTable: sourceTableName(stack, source),
    indexTable: tableName(stack, index.table),
    key: source.key,
    latestPerPartition: index.latestPerPartition,
    where: sorted(index.where),
    derivedWhere: index.derivedWhere && sorted(index.derivedWhere),
    joins: defineJoins(stack, index)?.map((join) => ({
      ...join,
      on: sorted(join.on),
      where: sorted(join.where),
      used: sorted(join.used),
    })),
    fields: hasLists ? sorted(index.fields) : searchFields(index),
    copied: sorted(distinctPaths([...returnedPaths(source.key, index), ...readings])),
    require: sorted(index.require),
    requiresByMember: new Set(requiredAttributes).size < requiredAttributes.length || undefined,
    shards: index.shards,
    kind: index.kind,
    language: index.language && JAPANESE,
  };
}

/** Sorted, unless that would change the `orderField`, which then comes first. */
function searchFields(index: IndexConfig): Field[] {
  const declared = index.fields.map((field): Field => ({ ...field, orderBy: undefined }));
  const fields = sorted(declared);
  const wanted = orderField({ fields: declared });
  return !wanted || wanted === orderField({ fields }) ? fields : [wanted, ...fields.filter((each) => each !== wanted)];
}

/** The text in whose order a search index stores its items, and returns them by default: a name rather than a long text. */
export function orderField({ fields }: Pick<Definition, "fields">): Field | undefined {
  const texts = fields.filter(({ type }) => type === "text");
  return texts.find(({ substrings }) => substrings !== false) ?? texts[0];
}

/** What a hit holds, in the order of the file. */
export function returnedPaths(key: readonly KeyAttribute[], index: IndexConfig): Path[] {
  return distinctPaths([
    ...key.map(({ name }) => [name]),
    ...index.fields.flatMap((field) => field.from),
    ...index.store,
  ]);
}

/** The key attributes that tell one indexed item from another. */
export function identityOf({
  key,
  latestPerPartition,
}: Pick<Definition, "key" | "latestPerPartition">): readonly KeyAttribute[] {
  return latestPerPartition ? key.slice(0, 1) : key;
}

/** The top-level attributes that say which item a row is, and whether it belongs in the index. */
export function attributesSelecting({ key, where }: Definition): string[] {
  return [...new Set([...key.map(({ name }) => name), ...where.flatMap(({ path }) => path.slice(0, 1))])];
}

/** All the top-level attributes that indexing looks at. */
export function attributesRead(definition: Definition): string[] {
  const names = pathsTaken(definition).flatMap((path) => path.slice(0, 1));
  return [...new Set([...attributesSelecting(definition), ...names])];
}

/** The paths into a source row on which its item depends, once the row meets `where`. */
export function pathsTaken({ copied, fields, joins = [] }: Definition): Path[] {
  const computed = fields.filter(({ aggregate }) => aggregate);
  const isOwn = ([first]: Path): boolean => !joins.some(({ name }) => name === first);
  return [
    ...copied.filter((path) => isOwn(path) && !fieldNamed(computed, path[0])),
    ...computed.flatMap(({ aggregate }) => (aggregate && isOwn(aggregate.path) ? [aggregate.path] : [])),
    ...joins.flatMap((join) => pathsInOn(join).filter((path) => isOwn(path) || path[0] === join.name)),
  ];
}

/** All that decides which values an item has under a name, apart from its source row. */
export function originOf({ joins = [], fields }: Definition, name: string): unknown {
  const aggregate = fieldNamed(fields, name)?.aggregate;
  const behind = joinsBehind(joins, [aggregate?.path ?? [], [name]]);
  return [aggregate, behind.map((join) => ({ ...join, used: undefined }))];
}

/** Whether an item holds more than its source row does. */
export function derivesValues({ joins, fields }: Pick<Definition, "joins" | "fields">): boolean {
  return joins !== undefined || fields.some(({ aggregate }) => aggregate);
}

/** A search index is stored in segments. Any other is a sorted index. */
export function isSearchIndex({ fields, kind }: Pick<Definition, "fields" | "kind">): boolean {
  return kind === "search" || fields.some(({ type }) => type === "text" || type === "geo");
}

export function fieldNamed(fields: readonly Field[], name: string | undefined): Field | undefined {
  return fields.find((field) => field.name === name);
}

/**
 * Equality of definitions and their parts, in which an undefined member equals an absent one. An option that is at its
 * default is left undefined, so a release that adds an option finds the stored definitions unchanged.
 */
export function same<T>(a: T, b: T): boolean {
  if (a === b || !isContainer(a) || !isContainer(b)) return a === b;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  return Object.keys({ ...a, ...b }).every((name) => same(a[name], b[name]));
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function sorted<T>(list: readonly T[]): T[] {
  return list.toSorted((a, b) => compareBytes(JSON.stringify(a), JSON.stringify(b)));
}
