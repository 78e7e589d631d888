import { readyOf } from "../catalog/catalog.ts";
import { readCatalogs } from "../catalog/catalog-table.ts";
import { defineIndex, identityOf, same } from "../definition/definition.ts";
import type { Stack } from "../definition/stack.ts";
import { hasCode } from "../errors.ts";
import { fieldValuesIn } from "../format/content.ts";
import { readHead, visibleContent } from "../format/head.ts";
import { itemId } from "../format/item-id.ts";
import { headKey } from "../format/keys.ts";
import { kindOf } from "../format/kinds.ts";
import { isOfTenant } from "../format/tenants.ts";
import { type Cache, createCache } from "../store/cache.ts";
import { retry } from "../store/retry.ts";
import type { Runtime } from "../store/runtime.ts";
import type { Item } from "../values/attribute.ts";
import type { TypeName } from "../values/types.ts";
import { Account, READ_RETRIES } from "./account.ts";
import type { Cost, CountPage, SearchPage, Suggestions } from "./answer.ts";
import { CatalogCache } from "./catalog-cache.ts";
import { compile } from "./compile/compile.ts";
import { accepts } from "./compile/filter.ts";
import { compileItemLookup } from "./compile/item-lookup.ts";
import { shownPaths } from "./compile/shown.ts";
import { visibilityOf } from "./compile/visibility.ts";
import { asConfigured, type Declaration, type Declare } from "./declaration.ts";
import { hitOf } from "./hit.ts";
import type { CountQuery, ItemQuery, SearchQuery, SuggestQuery } from "./query.ts";
import type { Search } from "./search.ts";
import { answerCount, answerSearch, type Request } from "./search-page.ts";
import { segmentSearch } from "./segments/search.ts";
import { withSnapshot } from "./segments/snapshot.ts";
import { bindQuery, leaseServing, requireBuilt, requireScopes, type Serving, scopeOfQuery } from "./serving.ts";
import { Reads } from "./sorted/reads.ts";
import { sortedSearch } from "./sorted/search.ts";
import { suggest } from "./suggest.ts";

export interface IndexSummary {
  readonly name: string;
  readonly state: "building" | "ready";
  readonly fields: Record<string, TypeName>;
}

/** Checks a request against an index, and gives the work that answers it from a generation. */
type Prepare<T> = (declaration: Declaration) => (lease: Serving) => Promise<T>;

export interface ReaderOptions {
  /** For callers who may see one tenant only. No part of an answer, not even its cost, then depends on another. */
  readonly isolateTenants?: boolean;
  /** For the blocks of search indexes. Readers may share one. */
  readonly cache?: Cache;
}

/** The read side, as the HTTP API and the typed client both use it. It reads the catalog and index tables only. */
export class Reader {
  readonly #runtime: Runtime;
  readonly #stack: Stack;
  readonly #declare: Declare;
  readonly #isolateTenants: boolean;
  readonly #cache: Cache;
  readonly #catalogs = new CatalogCache();

  constructor(runtime: Runtime, stack: Stack, declare: Declare = asConfigured(stack), options: ReaderOptions = {}) {
    this.#runtime = runtime;
    this.#stack = stack;
    this.#declare = declare;
    this.#isolateTenants = options.isolateTenants ?? false;
    this.#cache = options.cache ?? createCache();
  }

  async indexes(): Promise<IndexSummary[]> {
    const catalogs = await readCatalogs(this.#runtime);
    return this.#stack.config.indexes.map((index) => {
      const catalog = catalogs.find((each) => each.index === index.name);
      const ready = catalog && readyOf(catalog);
      const built = ready?.id === catalog?.target && same(ready?.definition, defineIndex(this.#stack, index));
      const fields = Object.fromEntries(index.fields.map(({ name, type }) => [name, type]));
      return { name: index.name, state: built ? "ready" : "building", fields };
    });
  }

  search(name: string, asked: SearchQuery): Promise<SearchPage> {
    return this.#answer(name, asked, (request) => answerSearch(request, asked));
  }

  count(name: string, asked: CountQuery): Promise<CountPage> {
    return this.#answer(name, asked, (request) => answerCount(request, asked));
  }

  suggest(name: string, asked: SuggestQuery): Promise<Suggestions> {
    return this.#answer(name, asked, async (request) => ({
      suggestions: await suggest(request),
      cost: request.account.cost,
    }));
  }

  /** Another tenant's item is as absent as one that never existed. */
  item(name: string, asked: ItemQuery): Promise<{ item?: Item; cost: Cost }> {
    const fresh = asked.consistent ?? asked.values.consistent?.S === "true";
    const { runtime, cost } = new Account(this.#runtime);
    return this.#serve(runtime, name, fresh, ({ index, definition }) => {
      const { key, required, visibility } = compileItemLookup(index, identityOf(definition), asked);
      return async (lease) => {
        const { generation } = lease;
        const tenant = new Map(required.map(({ field, value }) => [requireBuilt(lease, field), value]));
        const readers = visibility && { ...visibility, field: requireBuilt(lease, visibility.field) };
        const keys = [headKey(generation, itemId(generation.definition, key))];
        const [row] = await retry(runtime, () => lease.read(keys, { consistent: fresh }), READ_RETRIES);
        const content = visibleContent(readHead(generation, row));
        const paths = shownPaths(definition.key, index).filter((path) => lease.isCurrent(path));
        const visible =
          content &&
          isOfTenant(generation.definition, content, tenant) &&
          (!readers || accepts(readers, fieldValuesIn(generation.definition, content, readers.field)));
        return {
          item: visible ? hitOf(paths, generation, content.projection) : undefined,
          cost,
        };
      };
    });
  }

  #answer<T>(
    name: string,
    asked: SearchQuery | CountQuery | SuggestQuery,
    answer: (request: Request) => Promise<T>,
  ): Promise<T> {
    const startedAt = this.#runtime.now();
    const consistent = asked.consistent ?? false;
    // What is cached depends on who else has asked, so a tenant's cost counts every block.
    const account = new Account(this.#runtime, this.#isolateTenants);
    return this.#serve(account.runtime, name, consistent, ({ index, definition }) => {
      const checked = compile(index, asked, startedAt);
      const shown = shownPaths(definition.key, index, asked.kind === "search" ? asked.fields : []);
      return async (lease) => {
        if (checked.text) requireScopes(lease, index.require, "q");
        const { generation } = lease;
        const query = bindQuery(lease, checked);
        const scope = scopeOfQuery(lease, query);
        const paths = shown.filter((path) => lease.isCurrent(path));
        const answerBy = (search: Search): Promise<T> => answer({ paths, generation, query, search, account });

        account.begin({ readBudget: index.readBudget, hidesItems: visibilityOf(query.filters) !== undefined });
        if (kindOf(generation).name !== "search")
          return answerBy(sortedSearch(new Reads(lease, scope, consistent, account), query));
        return withSnapshot(lease, scope, { cache: this.#cache, consistent, account }, async (snapshot) =>
          answerBy(await segmentSearch(snapshot, query, asked.kind)),
        );
      };
    });
  }

  /** A read that outlasted its generation may have seen it half swept, and is done again on the successor. */
  async #serve<T>(runtime: Runtime, name: string, fresh: boolean, prepare: Prepare<T>): Promise<T> {
    // Whether the catalog is cached tells whether somebody else has just asked, so a tenant's cost leaves it out.
    const catalogRuntime = this.#isolateTenants ? this.#runtime : runtime;
    for (;;) {
      try {
        return await this.#catalogs.use(catalogRuntime, name, fresh, async ({ catalog, seenAt }) => {
          const declaration = this.#declare(catalog);
          // A bad request is refused as such, even while the index is being built.
          const read = prepare(declaration);
          const lease = leaseServing(runtime, catalog, seenAt, declaration);
          if (this.#isolateTenants) requireScopes(lease, declaration.index.require, "signed-in search");
          const result = await read(lease);
          await lease.confirm();
          return result;
        });
      } catch (error) {
        if (!hasCode(error, "generation.retired")) throw error;
      }
    }
  }
}
