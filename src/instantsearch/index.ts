import type { Answer, Item } from "./answer.ts";
import { Api, type ApiOptions, SearchError } from "./api.ts";
import { alsoAnswers, type Parameter, parametersOf, readRequest, type Search, type SearchRequest } from "./request.ts";
import { responseTo, type SearchResponse } from "./response.ts";

export type { Item, SearchRequest, SearchResponse };
export { SearchError };

export interface SearchClientOptions extends ApiOptions {
  /** Parameters of the HTTP API to add to every search, such as `{ "status.ne": "draft" }`. */
  readonly parameters?: Readonly<Record<string, string | readonly string[]>>;
  /** Names a hit. By default its whole JSON does, which holds its key. */
  readonly objectID?: (item: Item) => string;
  /** A keyword field. Items that share its value give one hit, unless a search sets `distinct: false`. */
  readonly attributeForDistinct?: string;
}

export interface SearchClient {
  search<T>(requests: readonly SearchRequest[]): Promise<{ results: SearchResponse<T>[] }>;
  /** Values of the index's first text field that complete what was typed. */
  suggest(index: string, query: string, limit?: number): Promise<string[]>;
  /** InstantSearch's `refresh()` calls this. */
  clearCache(): void;
}

/** A `searchClient` for InstantSearch. It runs in a browser, and imports nothing from outside this folder. */
export function createSearchClient(options: SearchClientOptions): SearchClient {
  const { objectID = (item) => JSON.stringify(item), parameters = {}, attributeForDistinct } = options;
  if (typeof options.url !== "string") throw new Error("createSearchClient needs the url of the HTTP API.");
  const fixed = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().map((value): Parameter => [name, value]),
  );
  const api = new Api(options);
  const ask = (search: Search): Promise<Answer> => api.get(search.index, "search", queryOf(search, fixed));

  return {
    async search<T>(requests: readonly SearchRequest[]) {
      const startedAt = Date.now();
      const searches = requests.map((request) => readRequest(request, attributeForDistinct));
      const asked = new Map<Search, Promise<Answer>>();
      const results = searches.map(async (search) => {
        const answer = [...asked].find(([main]) => alsoAnswers(main, search))?.[1] ?? ask(search);
        asked.set(search, answer);
        return responseTo<T>(search, await answer, objectID, Date.now() - startedAt);
      });
      return { results: await Promise.all(results) };
    },

    async suggest(index, q, limit = 8) {
      if (q.trim() === "") return [];
      const conditions = fixed.filter(([name]) => name.includes(".") || name === "where");
      const query = new URLSearchParams([["q", q], ["limit", `${limit}`], ...conditions]);
      return (await api.get<{ suggestions: string[] }>(index, "suggest", query)).suggestions;
    },

    clearCache: () => api.clearCache(),
  };
}

/** What the widgets ask for, within the client's fixed parameters. */
function queryOf(search: Search, fixed: readonly Parameter[]): URLSearchParams {
  const query = new URLSearchParams(parametersOf(search));
  for (const [name] of fixed) {
    // A second `eq` or `in` would widen the fixed one, and a facet would be counted without it.
    const widens = (name.endsWith(".eq") || name === "in") && query.has(name);
    if (search.facets.some((facet) => name.startsWith(`${facet}.`)) || widens)
      throw new Error(`sakuin/instantsearch does not support a widget on an attribute that "${name}" fixes.`);
  }
  for (const [name, value] of fixed) {
    if (name === "where" && query.has(name)) query.set(name, `{"AND":[${query.get(name)},${value}]}`);
    else if (name !== "sort" || !query.has(name)) query.append(name, value);
  }
  return query;
}
