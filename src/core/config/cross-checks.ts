import type { Config, Field, IndexConfig, KeyAttribute } from "../definition/config.ts";
import { fieldNamed, identityOf, isSearchIndex, same } from "../definition/definition.ts";
import { canonicalNumber } from "../values/decimal.ts";
import { parseBase64 } from "../values/wire.ts";
import { type IndexFile, MAX_FIELDS } from "./schema.ts";

const NEEDS_SEARCH_INDEX = "this needs a search index, which is one with a text or geo field, or with kind: search";
/** Every search reads each shard. */
export const MAX_SEARCH_SHARDS = 32;

export interface Mistake {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

// What is wrong between the parts of a configuration whose parts are each well formed.

export function* checkSources(config: Config): Generator<Mistake> {
  // DynamoDB Local ignores case in table names.
  const tables = new Set(config.indexes.map((index) => index.table.toLowerCase()));
  for (const { name, key } of config.sources) {
    if (tables.has(name.toLowerCase())) {
      yield { path: ["sources", name], message: "another source or an index table has this name; rename one" };
    }
    tables.add(name.toLowerCase());
    if (key[0]?.name === key[1]?.name) {
      yield { path: ["sources", name, "sortKey"], message: "it must differ from partitionKey" };
    }
  }
}

/** Anyone who can reach a public index can name any tenant, so the file has to say that this is meant. */
export function* checkPublic(index: IndexFile): Generator<Mistake> {
  if (typeof index.public === "object" && index.signedIn) {
    const message =
      "anyTenant serves every tenant's items without a token, which defeats signedIn; remove one of the two";
    yield { path: ["public"], message };
  }
  if (index.public !== true || index.require.length === 0) return;
  const fix = "use signedIn, or write public: { anyTenant: true } if every tenant's items are public";
  yield { path: ["public"], message: `with require, anyone could name any tenant; ${fix}` };
}

export function* checkIndex({ sources, auth }: Config, index: IndexConfig): Generator<Mistake> {
  const source = sources.find(({ name }) => name === index.source);
  if (!source) {
    const known = sources.map(({ name }) => name).join(", ");
    yield { path: ["source"], message: `there is no source "${index.source}"; use one of: ${known}` };
  } else if (index.latestPerPartition && source.key.length < 2) {
    yield { path: ["latestPerPartition"], message: `source "${source.name}" needs a sortKey for this` };
  }

  if (source) yield* checkPins(index, identityOf({ ...index, key: source.key }));

  if (index.fields.length === 0 || index.fields.length > MAX_FIELDS) {
    yield { path: ["fields"], message: `declare from 1 to ${MAX_FIELDS} fields` };
  }
  for (const field of index.fields) {
    for (const [option, message] of checkField(index, field)) yield { path: ["fields", field.name, option], message };
  }

  for (const name of index.require) {
    if (fieldNamed(index.fields, name)?.type !== "keyword") {
      yield { path: ["require"], message: `"${name}" must be a keyword field of this index; declare it under fields` };
    }
  }
  if (index.require.filter((name) => fieldNamed(index.fields, name)?.many).length > 1) {
    yield { path: ["require"], message: "at most one required field may have many: true" };
  }

  const rankBy = fieldNamed(index.fields, index.rankBy?.replace(/^-/, ""));
  if (index.rankBy !== undefined && (!rankBy || rankBy.many || !["number", "date"].includes(rankBy.type))) {
    yield { path: ["rankBy"], message: 'name a number or date field without many; a "-" before it puts high first' };
  }
  for (const option of ["rankBy", "boosts"] as const) {
    if (index[option] !== undefined && !isSearchIndex(index)) yield { path: [option], message: NEEDS_SEARCH_INDEX };
  }
  if (index.shards > MAX_SEARCH_SHARDS && isSearchIndex(index)) {
    yield {
      path: ["shards"],
      message: `a search index takes up to ${MAX_SEARCH_SHARDS}; most need only the default of 1`,
    };
  }
  for (const option of ["synonyms", "pins", "language", "logSearches"] as const) {
    if (index[option] === undefined || index[option] === false || index.fields.some(({ type }) => type === "text"))
      continue;
    yield { path: [option], message: "this applies to q, which needs a text field" };
  }

  const visibleTo = visibleToMistake(index);
  if (visibleTo) yield { path: ["visibleTo"], message: visibleTo };

  if (!index.signedIn) return;
  if (!auth) yield { path: ["signedIn"], message: "add auth, with issuer and audience, at the top level" };
  for (const [name, templates] of Object.entries(index.signedIn)) {
    for (const message of [templates].flat().flatMap((template) => claimTemplateMistake(template) ?? []))
      yield { path: ["signedIn", name], message };
    if (typeof templates !== "string" && name !== index.visibleTo)
      yield { path: ["signedIn", name], message: "only the visibleTo field takes a list of claims; name one claim" };
  }
  const readers = index.visibleTo === undefined ? [] : [index.visibleTo];
  if (!same(Object.keys(index.signedIn).sort(), [...index.require, ...readers].sort())) {
    const example = [
      ...index.require.map((name) => `${name}: "custom:${name}"`),
      ...readers.map((name) => `${name}: [sub, "cognito:groups"]`),
    ].join(", ");
    const fields = readers.length > 0 ? "each required field, of the visibleTo field" : "each required field";
    const fix = example ? `name the claim of ${fields} and no other, as in { ${example} }` : "write true";
    yield { path: ["signedIn"], message: example ? fix : `this index has no require, so ${fix}` };
  }
}

/** An entry of `signedIn` is a claim's name, or a template that joins claims. */
function claimTemplateMistake(text: string): string | undefined {
  if (/[{}]/.test(text.replace(/\{[^{}\s]+\}/g, ""))) {
    return 'put each claim\'s name in one pair of braces, with no spaces, as in "{sub}::{cognito:username}"';
  }
  if (text.includes("}{")) return 'put a separator such as "::" between claims, or two users could get the same value';
  return undefined;
}

function visibleToMistake({ visibleTo, fields, require, public: isPublic }: IndexConfig): string | undefined {
  if (visibleTo === undefined) return undefined;
  const field = fieldNamed(fields, visibleTo);
  if (field?.type !== "keyword") return `"${visibleTo}" must be a keyword field of this index; declare it under fields`;
  if (field.ignoreCase) return "readers are compared exactly, so that two are never taken for one; remove ignoreCase";
  if (require.includes(visibleTo)) return `a required field takes one value only; take "${visibleTo}" out of require`;
  return isPublic ? "on a public index anyone could name any reader; use signedIn in place of public" : undefined;
}

function* checkPins({ pins = [] }: IndexConfig, identity: readonly KeyAttribute[]): Generator<Mistake> {
  const shape = identity.map(({ name, type }) => `${name} (${type})`).join(" and ");
  const fits = ({ type }: KeyAttribute, text: string | undefined): boolean =>
    text !== undefined &&
    (type === "string" || (type === "number" ? canonicalNumber : parseBase64)(text) !== undefined);
  for (const [pin, { items }] of pins.entries()) {
    for (const [at, key] of items.entries()) {
      if (Object.keys(key).length === identity.length && identity.every((part) => fits(part, key[part.name]))) continue;
      yield { path: ["pins", pin, "items", at], message: `give the item's key, which is ${shape}, and nothing else` };
    }
  }
}

function* checkField(index: IndexConfig, field: Field): Generator<[option: string, message: string]> {
  if (field.type === "geo" && field.from.length > 2) yield ["from", "name one map, or a latitude and a longitude"];
  if (field.from.length > 1 && field.type !== "text" && field.type !== "geo")
    yield ["from", "only a text or geo field reads several attributes"];
  if (field.html && field.type !== "text") yield ["html", "only a text field takes html"];
  if (field.naturalSort && field.type !== "text" && field.type !== "keyword")
    yield ["naturalSort", "only a text or keyword field takes naturalSort"];
  else if (field.naturalSort && !isSearchIndex(index)) yield ["naturalSort", NEEDS_SEARCH_INDEX];
  if (field.many && field.type === "text") yield ["many", "a text field takes a list or set without this; remove it"];
  if (field.substrings === false && field.type !== "text") yield ["substrings", "only a text field takes substrings"];
  if (field.reading && field.type !== "text") yield ["reading", "only a text field takes reading"];
  if (field.from.some((path) => same(path, field.reading)))
    yield ["reading", "the field already reads this attribute as its text; name another, or take it out of from"];
  if (field.ignoreCase && field.type !== "keyword") yield ["ignoreCase", "only a keyword field takes ignoreCase"];
  if (field.ignoreCase && index.require.includes(field.name))
    yield ["ignoreCase", "a required field is compared exactly, so that two tenants are never taken for one"];
  if (field.orderBy === undefined) return;

  const target = fieldNamed(index.fields, field.orderBy);
  if (field.type !== "keyword") yield ["orderBy", "only a keyword field takes orderBy"];
  else if (!target) yield ["orderBy", `"${field.orderBy}" is not a field of this index; declare it under fields`];
  else if (target.many || target.orderBy)
    yield ["orderBy", "name another field, one that has neither many nor orderBy"];
}
