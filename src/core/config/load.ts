import { readFileSync } from "node:fs";
import { parseDocument, visit } from "yaml";
import type * as z from "zod";
import {
  AGGREGATES,
  type Auth,
  type Config,
  type Field,
  type IndexConfig,
  type JoinConfig,
  type KeyAttribute,
  type Match,
  type Rule,
} from "../definition/config.ts";
import { isSearchIndex } from "../definition/definition.ts";
import { joinsBehind, pathsUsedBy } from "../definition/joins.ts";
import { parseTemplate } from "../definition/template.ts";
import { messageOf, SakuinError } from "../errors.ts";
import { canonicalNumber } from "../values/decimal.ts";
import { fold } from "../values/fold.ts";
import { parsePath } from "../values/paths.ts";
import { isObject } from "../values/wire.ts";
import { checkBoosts } from "./boost-checks.ts";
import { checkIndex, checkPublic, checkSources, type Mistake } from "./cross-checks.ts";
import { checkAggregates, checkJoins } from "./join-checks.ts";
import { checkJoinSlips } from "./join-slips.ts";
import { type ConfigFile, fileSchema, type IndexFile } from "./schema.ts";

type FieldOptions = Exclude<IndexFile["fields"][string], string>;
type JoinFile = NonNullable<IndexFile["joins"]>[string];

const DEFAULT_SHARDS = { sorted: 4, search: 1 };
const QUOTE_BRACES = 'YAML reads braces as a map, so put a template in quotes, as in "{sub}" or "USER#{id}"';

export function loadConfig(file: string): Config {
  let document: unknown;
  try {
    document = parseYaml(readFileSync(file, "utf8"));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const reason = missing ? 'there is no such file. Give --config FILE, or run "sakuin init".' : messageOf(error);
    throw new SakuinError("config.invalid", `${file}: ${reason}`);
  }
  return parseConfig(document, file);
}

/** From the path of a sakuin.yml, or from its contents. */
export function configOf(given: string | object = "./sakuin.yml"): Config {
  return typeof given === "string" ? loadConfig(given) : parseConfig(given);
}

/** Checks the contents of a sakuin.yml, and reports all of its mistakes at once. */
export function parseConfig(document: unknown, file = "sakuin.yml"): Config {
  const result = fileSchema.safeParse(document, { reportInput: true });
  const config = result.data && normalize(result.data);
  const mistakes = config ? [...crossCheck(result.data, config)] : (result.error?.issues ?? []).flatMap(explain);
  if (config && mistakes.length === 0) return { ...config, indexes: config.indexes.map(withoutIdleJoins) };
  const lines = mistakes.map(({ path, message }) => `${file}: ${path.join(".") || "top level"}: ${message}`);
  throw new SakuinError("config.invalid", lines.join("\n"));
}

function* crossCheck(file: ConfigFile, config: Config): Generator<Mistake> {
  yield* checkSources(config);
  for (const index of config.indexes) {
    const written = file.indexes[index.name] as IndexFile;
    const key = config.sources.find(({ name }) => name === index.source)?.key ?? [];
    const mistakes = [
      ...checkIndex(config, index),
      ...checkJoins(config, index, key),
      ...checkJoinSlips(index, key),
      ...checkAggregates(written),
      ...checkBoosts(index),
      ...checkPublic(written),
    ];
    for (const { path, message } of mistakes) yield { path: ["indexes", index.name, ...path], message };
  }
}

/** An id in `where` may have leading zeros, or too many digits for a double. Such an integer stays as it is written. */
function parseYaml(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (error) {
    const line = text.split("\n")[(error.linePos?.[0].line ?? 0) - 1] ?? "";
    throw /\{[^\s{}]+\}/.test(line) ? new Error(`${error.message}${QUOTE_BRACES}`) : error;
  }
  visit(document, {
    Scalar(_, node) {
      const { value, source = "" } = node;
      if (typeof value === "number" && /^-?\d+$/.test(source) && source !== String(value)) node.value = source;
    },
  });
  // An empty file then gets told what it lacks.
  return document.toJS() ?? {};
}

function explain(issue: z.core.$ZodIssue): Mistake[] {
  const { path } = issue;
  const takesTemplate = path.includes("signedIn") || path[4] === "on";
  if (takesTemplate && hasUnquotedBraces(issue.input)) return [{ path, message: QUOTE_BRACES }];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], message: whyUnknown(path, key) }));
  }
  if (issue.input === undefined) return [{ path, message: "this is required; add it" }];
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path, message }));
  if (issue.code !== "invalid_union") return [{ path, message: issue.message }];

  // Of a short form and a long form, speak of the one that the user was writing.
  const isMap = typeof issue.input === "object" && issue.input !== null && !Array.isArray(issue.input);
  const isAuth = isMap && path[0] === "auth" && ["issuer", "audience"].some((key) => key in Object(issue.input));
  const meant = (isMap && !isAuth ? issue.errors.at(-1) : issue.errors[0]) ?? [];
  return meant.flatMap((inner) => explain({ ...inner, path: [...path, ...inner.path] }));
}

function whyUnknown(path: readonly PropertyKey[], key: string): string {
  if (key === "carry" && path.includes("fields"))
    return "version 0.3 dropped this option, since a search index needs none; remove it";
  if (key === "type" && path[2] === "joins")
    return `every join is a left join; for an inner one, add ${String(path[3])}: { exists: true } to the index's where`;
  return "unknown key; correct its spelling or remove it";
}

/** YAML reads {sub} as a map whose one key has no value. */
function hasUnquotedBraces(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasUnquotedBraces);
  return isObject(value) && Object.values(value).length === 1 && Object.values(value)[0] === null;
}

function normalize({ sources, indexes, auth, ...settings }: ConfigFile): Config {
  return {
    ...settings,
    auth: auth && normalizeAuth(auth),
    sources: Object.entries(sources).map(([name, { partitionKey, sortKey, existing }]) => ({
      name,
      key: (sortKey ? [partitionKey, sortKey] : [partitionKey]).map(
        (key): KeyAttribute => (typeof key === "string" ? { name: key, type: "string" } : key),
      ),
      existing,
    })),
    indexes: Object.entries(indexes).map(([name, index]) => normalizeIndex(name, index, settings.timeZone)),
  };
}

function normalizeAuth(auth: NonNullable<ConfigFile["auth"]>): Auth[] {
  const byStage = typeof auth.issuer === "string" ? [[undefined, auth] as const] : Object.entries(auth);
  return byStage.map(([stage, { issuer, audience }]) => ({ stage, issuer, audience: [audience].flat() }));
}

function normalizeIndex(name: string, index: IndexFile, timeZone: string): IndexConfig {
  const fields = Object.entries(index.fields).map(([fieldName, field]) => normalizeField(fieldName, field, timeZone));
  const joins = Object.entries(index.joins ?? {}).map(([joinName, join]) => normalizeJoin(joinName, join));
  const derived = [...joins, ...fields.filter(({ aggregate }) => aggregate)];
  const isDerived = ({ path }: Rule): boolean => derived.some((each) => each.name === path[0]);
  const rules = normalizeWhere(index.where);
  return {
    ...index,
    name,
    fields,
    kind: isSearchIndex({ fields }) ? undefined : index.kind,
    shards:
      index.shards ?? (isSearchIndex({ fields, kind: index.kind }) ? DEFAULT_SHARDS.search : DEFAULT_SHARDS.sorted),
    store: index.store.map(parsePath),
    where: rules.filter((rule) => !isDerived(rule)),
    derivedWhere: rules.some(isDerived) ? rules.filter(isDerived) : undefined,
    joins: joins.length > 0 ? joins : undefined,
    require: [...new Set(index.require)],
    public: index.public !== false,
    signedIn: index.signedIn === true ? {} : index.signedIn || undefined,
    synonyms: index.synonyms?.map((group) => group.map(String)),
    pins: index.pins?.map(({ q, items }) => ({
      q: fold(String(q)),
      items: items.map((key) => Object.fromEntries(Object.entries(key).map(([part, value]) => [part, String(value)]))),
    })),
  };
}

/** A join that nothing reads would only cost writes. */
function withoutIdleJoins(index: IndexConfig): IndexConfig {
  const joins = joinsBehind(index.joins ?? [], pathsUsedBy(index));
  return { ...index, joins: joins.length > 0 ? joins : undefined };
}

function normalizeField(name: string, field: IndexFile["fields"][string], timeZone: string): Field {
  const options: Partial<FieldOptions> & Pick<Field, "type"> = typeof field === "string" ? { type: field } : field;
  const { type, from, many = false, orderBy, substrings, ignoreCase, reading, html, naturalSort } = options;
  const operator = AGGREGATES.find((each) => options[each] !== undefined);
  return {
    name,
    type,
    from: from ? [from].flat().map(parsePath) : [[name]],
    many,
    orderBy,
    timeZone: type === "date" ? timeZone : undefined,
    geoJson: (type === "geo" && [from].flat().length === 1) || undefined,
    substrings: substrings === false ? false : undefined,
    ignoreCase: ignoreCase || undefined,
    html: html || undefined,
    naturalSort: naturalSort || undefined,
    reading: reading === undefined ? undefined : parsePath(reading),
    aggregate: operator && { operator, path: parsePath(options[operator] ?? "") },
  };
}

function normalizeJoin(name: string, { source, on, where, latest }: JoinFile): JoinConfig {
  const matches = Object.entries(on).map(([path, value]): Match => {
    if (typeof value === "object")
      return { path: parsePath(path), template: parseTemplate(value.prefix), prefix: true };
    return { path: parsePath(path), template: parseTemplate(scalarText(value)) };
  });
  return { name, source, on: matches, where: normalizeWhere(where), latest };
}

function scalarText(value: string | number | boolean): string {
  return (typeof value === "number" && canonicalNumber(String(value))) || String(value);
}

function normalizeWhere(where: IndexFile["where"]): Rule[] {
  return Object.entries(where).flatMap(([path, rule]) => {
    const operators = typeof rule === "object" && !Array.isArray(rule) ? rule : { eq: rule };
    return Object.entries(operators).map(([operator, values]) => ({
      path: parsePath(path),
      operator: operator as Rule["operator"],
      values: [values].flat().map(scalarText).sort(),
    }));
  });
}
