import { type Catalog, type Generation, liveJoinsOf, readyOf, targetOf } from "../catalog/catalog.ts";
import { Lease } from "../catalog/lease.ts";
import type { Field } from "../definition/config.ts";
import { type Definition, fieldNamed, isSearchIndex, originOf, same } from "../definition/definition.ts";
import { SakuinError, unless } from "../errors.ts";
import { type Scope, scopeOf } from "../format/keys.ts";
import type { Runtime } from "../store/runtime.ts";
import type { Path } from "../values/attribute.ts";
import type { Boost } from "./compile/boosts.ts";
import type { CheckedQuery, CompiledQuery, TextSearch } from "./compile/compiled.ts";
import type { Filter } from "./compile/filter.ts";
import { mapFilters } from "./compile/predicate.ts";
import { openCursor } from "./cursor.ts";
import type { Declaration } from "./declaration.ts";

// After a change to sakuin.yml, the ready generation has an older definition. This file decides what it may still answer.

/** A lease on the ready generation, which knows what the index is declared to be now. */
export class Serving extends Lease {
  readonly #declared: Definition;

  constructor(runtime: Runtime, index: string, generation: Generation, seenAt: number, declared: Definition) {
    super(runtime, index, generation, seenAt);
    this.#declared = declared;
  }

  /** False if the generation took the values at this path from other joined rows, or computed them in another way. */
  isCurrent([name = ""]: Path): boolean {
    const built = { ...this.generation.definition, joins: liveJoinsOf(this.generation) };
    return same(originOf(built, name), originOf(this.#declared, name));
  }
}

/** A lease on the ready generation, provided that it holds the same items as the declared index would. */
export function leaseServing(runtime: Runtime, catalog: Catalog, seenAt: number, { definition }: Declaration): Serving {
  const generation = readyOf(catalog);
  const rowsOf = (d: Definition): unknown => [d.sourceTable, d.key, d.where, d.derivedWhere, d.latestPerPartition];
  if (generation && same(rowsOf(generation.definition), rowsOf(definition))) {
    const serving = new Serving(runtime, catalog.index, generation, seenAt, definition);
    if ((definition.derivedWhere ?? []).every(({ path }) => serving.isCurrent(path))) return serving;
  }
  const deployed = !generation || same(targetOf(catalog)?.definition, definition);
  const other = deployed ? "" : ", or is not deployed as the configuration declares it";
  throw new SakuinError("index.building", `Index "${catalog.index}" is still being built${other}.`);
}

/** The generation's own form of a declared field, if it has indexed the field in the same way. */
function builtAs(lease: Serving, declared: Field): Field | undefined {
  if (!declared.from.every((path) => lease.isCurrent(path))) return undefined;
  const built = fieldNamed(lease.generation.definition.fields, declared.name);
  const meaningOf = ({ type, from, many, timeZone, ignoreCase, naturalSort }: Field): unknown => [
    type,
    from,
    many,
    timeZone,
    ignoreCase,
    // A keyword's conditions rely on its order. A text's do not, so the search box goes on working.
    type === "keyword" ? naturalSort : undefined,
  ];
  return built && same(meaningOf(built), meaningOf(declared)) ? built : undefined;
}

/**
 * Waits until each tenant has a scope of its own. Before that, conditions keep other tenants out of the hits, but their
 * items still shape corrections, plans, costs and where a page stops.
 */
export function requireScopes({ index, generation }: Lease, required: readonly string[], neededBy: string): void {
  const name = required.find((each) => !generation.definition.require.includes(each));
  if (name === undefined) return;
  const message = `Index "${index}" is being rebuilt to require ${name}, which ${neededBy} needs.`;
  throw new SakuinError("index.building", message);
}

/** The `options` must be the same too, for this use of the field. */
export function requireBuilt(
  lease: Serving,
  declared: Field,
  ...options: ("naturalSort" | "html" | "substrings")[]
): Field {
  const built = builtAs(lease, declared);
  if (built && options.every((option) => built[option] === declared[option])) return built;
  throw new SakuinError("index.building", `Field "${declared.name}" of index "${lease.index}" is still being built.`);
}

/** The same query in the generation's own fields. */
export function bindQuery(lease: Serving, query: CheckedQuery): CompiledQuery {
  const bind = <Part extends { readonly field: Field }>(part: Part): Part => ({
    ...part,
    field: requireBuilt(lease, part.field),
  });
  const bindFilter = (filter: Filter): Filter => {
    if (filter.clauses.some(({ operator }) => operator === "contains")) requireBuilt(lease, filter.field, "substrings");
    return { ...filter, field: requireBuilt(lease, filter.field, "html") };
  };
  // A search box goes on working while the field of one of the index's own boosts is built.
  const bindBoost = (boost: Boost): Boost[] => {
    const bound = (): Boost[] => [{ ...boost, predicate: mapFilters(boost.predicate, bindFilter) }];
    return boost.isAsked ? bound() : (unless("index.building", bound) ?? []);
  };
  const rankField = query.rankBy && builtAs(lease, query.rankBy.field);
  return {
    ...query,
    rankBy: query.rankBy && rankField && { ...query.rankBy, field: rankField },
    boosts: query.boosts.flatMap(bindBoost),
    text: query.text && bindText(lease, query.text),
    cursor: query.cursor && openCursor(lease.generation, query.cursor, query.identity),
    filters: query.filters.map(bindFilter),
    predicate: query.predicate && mapFilters(query.predicate, bindFilter),
    sort: query.sort.map((key) => ({ ...key, field: requireBuilt(lease, key.field, "naturalSort", "html") })),
    origin: query.origin && bind(query.origin),
    distinct: query.distinct && bindDistinct(lease, query.distinct),
    snippets: query.snippets.map((each) => ({ ...each, field: requireBuilt(lease, each.field, "html") })),
    facets: query.facets.map(bind),
    stats: query.stats.map((field) => requireBuilt(lease, field)),
    by: query.by && requireBuilt(lease, query.by),
  };
}

function bindDistinct(lease: Serving, declared: Field): Field {
  if (isSearchIndex(lease.generation.definition)) return requireBuilt(lease, declared);
  throw new SakuinError(
    "index.building",
    `Index "${lease.index}" is being rebuilt as a search index, which distinct needs.`,
  );
}

/** A search box goes on working while a new text field is built, unless the query names that field. */
function bindText(lease: Serving, text: TextSearch): TextSearch {
  const built = text.fields.flatMap((field) => builtAs(lease, field) ?? []);
  const fields = text.chosen || built.length === 0 ? text.fields.map((field) => requireBuilt(lease, field)) : built;
  return { ...text, fields };
}

/** A generation built with `require` has no lists across tenants, even if the file has dropped that option since. */
export function scopeOfQuery({ index, generation }: Lease, { filters }: CompiledQuery): Scope {
  const values = generation.definition.require.map((name) => {
    const filter = filters.find(({ field }) => field.name === name);
    const [value, another] = filter?.clauses.find(({ operator }) => operator === "eq")?.operands ?? [];
    if (value !== undefined && another === undefined && !filter?.acceptsMissing) return value;
    throw new SakuinError(
      "index.building",
      `Index "${index}" is being rebuilt, and until then requires one ${name}.eq.`,
    );
  });
  return scopeOf(values);
}
