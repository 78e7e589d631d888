import { quote, refuseUsage, SakuinError } from "../errors.ts";
import type { Path } from "../values/attribute.ts";
import type { TypeName } from "../values/types.ts";
import type { ValueOptions } from "../values/value-type.ts";
import type { Template } from "./template.ts";

/** sakuin.yml, checked and with its defaults filled in. Plain JSON, so a Lambda bundle can carry it without a parser. */
export interface Config {
  readonly service: string;
  readonly timeZone: string;
  readonly cors: readonly string[];
  /** An EventBridge schedule expression. */
  readonly verify?: string;
  /** For every stage, or one for each stage that has any. */
  readonly auth?: readonly Auth[];
  readonly sources: readonly SourceConfig[];
  readonly indexes: readonly IndexConfig[];
}

/** Whose JWTs the API accepts. */
export interface Auth {
  /** Undefined for every stage. */
  readonly stage?: string;
  readonly issuer: string;
  readonly audience: readonly string[];
}

export interface SourceConfig {
  readonly name: string;
  /** The partition key, then the sort key if there is one. */
  readonly key: readonly KeyAttribute[];
  /** Table names by stage, for a table that the stack does not own. */
  readonly existing?: Readonly<Record<string, string>>;
}

export interface KeyAttribute {
  readonly name: string;
  readonly type: "string" | "number" | "binary";
}

export function describeKey(key: readonly KeyAttribute[]): string {
  return key.map(({ name, type }) => `${name} (${type})`).join(" + ");
}

export const SCALAR_TYPES = { string: "S", number: "N", binary: "B" } as const;

/** Of an index, and again of a request. */
export const MAX_BOOSTS = 16;

export interface IndexConfig {
  readonly name: string;
  readonly source: string;
  readonly table: string;
  readonly fields: readonly Field[];
  readonly store: readonly Path[];
  /** The rules on the item's own attributes. */
  readonly where: readonly Rule[];
  /** The rules on joined and computed values. */
  readonly derivedWhere?: readonly Rule[];
  /** In the order of the file, in which each may read those before it. */
  readonly joins?: readonly JoinConfig[];
  readonly require: readonly string[];
  readonly latestPerPartition: boolean;
  readonly public: boolean;
  /** A keyword field that lists who may see an item. It changes nothing that is stored. */
  readonly visibleTo?: string;
  /** Set if the index is served to holders of a JWT: the claim of each required field, and the claims of `visibleTo`. */
  readonly signedIn?: Readonly<Record<string, string | readonly string[]>>;
  /** A field's name, after "-" for descending. */
  readonly rankBy?: string;
  /** Each is a condition in the shape of a request's `where`. */
  readonly boosts?: readonly object[];
  readonly synonyms?: readonly (readonly string[])[];
  readonly language?: "ja";
  readonly pins?: readonly Pin[];
  readonly logSearches?: boolean;
  readonly readBudget: number;
  readonly shards: number;
  /** Set only where the fields alone would make it a sorted index. */
  readonly kind?: "search";
}

/** A left join. Its rows stand in the item under its name. */
export interface JoinConfig {
  readonly name: string;
  readonly source: string;
  readonly on: readonly Match[];
  readonly where: readonly Rule[];
  /** Only this many rows are joined: those with the greatest sort keys. */
  readonly latest?: number;
}

/** One condition of `on`: the joined row's value at `path` is the template's text, or starts with it. */
export interface Match {
  readonly path: Path;
  readonly template: Template;
  readonly prefix?: true;
}

export const AGGREGATES = ["count", "sum", "avg", "min", "max"] as const;

export interface Aggregate {
  readonly operator: (typeof AGGREGATES)[number];
  readonly path: Path;
}

/** Items that come first for one query. */
export interface Pin {
  /** Folded. */
  readonly q: string;
  /** Their keys, with each attribute as text. */
  readonly items: readonly Readonly<Record<string, string>>[];
}

export interface Field extends ValueOptions {
  readonly name: string;
  readonly type: TypeName;
  readonly from: readonly Path[];
  readonly many: boolean;
  readonly orderBy?: string;
  /** The attribute that says how this text is read. It is searched, but not returned. */
  readonly reading?: Path;
  /** Set for a computed field. Its value stands in the item under the field's name, which is then its `from`. */
  readonly aggregate?: Aggregate;
}

/** One condition of `where`. Values are keyword terms. */
export interface Rule {
  readonly path: Path;
  readonly operator: "eq" | "ne" | "prefix" | "exists";
  readonly values: readonly string[];
}

export function findIndex(config: Config, name: string): IndexConfig {
  const index = config.indexes.find((candidate) => candidate.name === name);
  if (index) return index;
  const known = config.indexes.map((candidate) => candidate.name).join(", ");
  throw new SakuinError("index.unknown", `There is no index ${quote(name)}. The indexes are: ${known}.`);
}

export function findSource(config: Config, name: string): SourceConfig {
  const source = config.sources.find((candidate) => candidate.name === name);
  if (source) return source;
  const known = config.sources.map((candidate) => candidate.name).join(", ");
  refuseUsage(`There is no source ${quote(name)}. The sources are: ${known}.`);
}

export function needsDictionary({ indexes }: Config): boolean {
  return indexes.some(({ language }) => language !== undefined);
}

/** The index's own source, and then those that it joins. */
export function sourcesOf({ source, joins = [] }: IndexConfig): string[] {
  return [...new Set([source, ...joins.map((join) => join.source)])];
}

/** Those that some index follows, as its own or for a join. */
export function indexedSources({ sources, indexes }: Config): SourceConfig[] {
  return sources.filter(({ name }) => indexes.some((index) => sourcesOf(index).includes(name)));
}
