import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { tablesOfSource } from "../core/catalog/catalog.ts";
import { readCatalogs } from "../core/catalog/catalog-table.ts";
import { type Config, findSource } from "../core/definition/config.ts";
import { itemShape } from "../core/definition/item-shape.ts";
import { sourceTableName } from "../core/definition/stack.ts";
import { refuseUsage } from "../core/errors.ts";
import { allPages } from "../core/query/all-pages.ts";
import type { Suggestions } from "../core/query/answer.ts";
import { asDeployed } from "../core/query/declaration.ts";
import { Reader } from "../core/query/reader.ts";
import { wholeCount } from "../core/query/whole-count.ts";
import { createCache } from "../core/store/cache.ts";
import { connectionFor } from "../core/store/connection.ts";
import { dynamoStore, type Sender } from "../core/store/dynamo-store.ts";
import { createRuntime } from "../core/store/runtime.ts";
import type { Item } from "../core/values/attribute.ts";
import { refresh as refreshItem } from "../core/write/refresh.ts";
import { toNumber, toPlain, toPlainStats } from "./plain-item.ts";
import { toCountQuery, toItemQuery, toSearchQuery, toSourceKey, toSuggestQuery } from "./to-query.ts";
import type { Client, Consistency, CountResult, IndexTypes, SearchResult, SuggestRequest } from "./types.ts";

const ITERATOR_PAGE_ITEMS = 100;

export interface ClientOptions {
  /** The deployed stage, or `local` for the database of `sakuin local`. */
  readonly stage: string;
  readonly endpoint?: string;
  /** Used in place of a client made from `stage` and `endpoint`: a DynamoDBClient or a DynamoDBDocumentClient. */
  readonly dynamodb?: Sender;
  /** About the most memory that cached blocks of search indexes take. The default, 48 MB, suits a Lambda of 256 MB. */
  readonly cacheBytes?: number;
}

/** Reads the index tables directly, through the code that serves the HTTP API. `sakuin types` writes the call. */
export function createClient<Indexes extends Record<keyof Indexes, IndexTypes>, Sources = Record<string, object>>(
  config: Config,
  { stage, endpoint, dynamodb, cacheBytes }: ClientOptions,
): Client<Indexes, Sources> {
  if (!stage) refuseUsage('The client needs a stage, such as "prod" or "local".');
  if (cacheBytes !== undefined && !(Number.isFinite(cacheBytes) && cacheBytes >= 0)) {
    refuseUsage("cacheBytes must be a number of bytes, such as 50_000_000.");
  }
  const stack = { config, stage };
  const runtime = createRuntime(stack, dynamoStore(dynamodb ?? new DynamoDBClient(connectionFor(stage, endpoint))));
  const reader = new Reader(runtime, stack, asDeployed(stack), { cache: createCache(cacheBytes) });
  // The program was compiled against its own copy of the configuration, so that decides which values become numbers.
  const shapes = new Map(config.indexes.map((index) => [index.name, itemShape(config, index)]));
  const plain = (index: string, item: Item): object => toPlain({ M: item }, shapes.get(index)) as object;

  async function search(index: string, request: object = {}): Promise<SearchResult<object>> {
    const { items, related, facets, stats, ...rest } = await reader.search(index, toSearchQuery(request));
    const plainFacets = Object.entries(facets ?? {}).map(([name, { min, max, values, exact }]) => {
      const range = min && max && { min: min.S ?? toNumber(min), max: max.S ?? toNumber(max) };
      return [name, { ...(values && { values: Object.fromEntries(values) }), ...range, exact }];
    });
    return {
      ...rest,
      items: items.map((item) => plain(index, item)),
      related: related?.map((item) => plain(index, item)),
      facets: facets && Object.fromEntries(plainFacets),
      stats: stats && toPlainStats(stats),
    };
  }

  async function* searchAll(index: string, request: object): AsyncGenerator<object> {
    const query = toSearchQuery({ limit: ITERATOR_PAGE_ITEMS, ...request });
    for await (const { items } of allPages(reader, index, query)) yield* items.map((item) => plain(index, item));
  }

  async function count(index: string, request: object = {}): Promise<CountResult> {
    const { stats, groupStats, cursor: _, ...rest } = await wholeCount(reader, index, toCountQuery(request));
    const plainGroups = Object.entries(groupStats ?? {}).map(([name, each]) => [name, toPlainStats(each)]);
    return {
      ...rest,
      stats: stats && toPlainStats(stats),
      groupStats: groupStats && Object.fromEntries(plainGroups),
    };
  }

  function suggest(index: string, request: SuggestRequest<IndexTypes>): Promise<Suggestions> {
    return reader.suggest(index, toSuggestQuery(request));
  }

  async function item(index: string, key: object, options: Consistency = {}): Promise<object | undefined> {
    const found = await reader.item(index, toItemQuery(key, options.consistent));
    return found.item && plain(index, found.item);
  }

  async function refresh(name: string, key: object): Promise<void> {
    const source = findSource(config, name);
    // Only the deployment knows the name of a table that an infrastructure tool made.
    const deployed = (await readCatalogs(runtime)).flatMap((each) => tablesOfSource(each, each.declared, name));
    const table = deployed[0] ?? sourceTableName(stack, source);
    await refreshItem(runtime, table, toSourceKey(source.key, key));
  }

  return { search, searchAll, count, suggest, item, refresh } as Client<Indexes, Sources>;
}
