import { type Answer, type Item, parseExactly } from "./answer.ts";
import { alsoAnswers, parametersOf, readRequest, type Search, type SearchRequest } from "./request.ts";
import { responseTo, type SearchResponse } from "./response.ts";

export type { Item, SearchRequest, SearchResponse };

type HeaderValues = Record<string, string>;

export interface SearchClientOptions {
  /** Where the HTTP API is, without `/indexes`. */
  readonly url: string;
  /** Uses the routes under `/me`, which take a JWT in the `authorization` header. */
  readonly signedIn?: boolean;
  /** A function is called for each request, so it can renew a token. */
  readonly headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  /** Used in place of the browser's own, as for signing requests. */
  readonly fetch?: (url: string, init: { headers: HeaderValues }) => Promise<Response>;
  /** Parameters of the HTTP API to add to every search, such as `{ "status.ne": "draft" }`. */
  readonly parameters?: Readonly<Record<string, string | readonly string[]>>;
  /** Names a hit. By default its whole JSON does, which holds its key. */
  readonly objectID?: (item: Item) => string;
}

export interface SearchClient {
  search<T>(requests: readonly SearchRequest[]): Promise<{ results: SearchResponse<T>[] }>;
}

/**
 * An answer other than 200. `code` is the API's own, and undefined if something in front of the API answered. `status`
 * is 0 if no answer could be read.
 */
export class SearchError extends Error {
  override readonly name = "SearchError";
  readonly status: number;
  readonly code?: string;

  constructor(status: number, code: string | undefined, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
    this.code = code;
  }
}

/** A `searchClient` for InstantSearch. It runs in a browser, and imports nothing from outside this folder. */
export function createSearchClient(options: SearchClientOptions): SearchClient {
  const { objectID = (item) => JSON.stringify(item) } = options;
  if (typeof options.url !== "string") throw new Error("createSearchClient needs the url of the HTTP API.");
  return {
    async search<T>(requests: readonly SearchRequest[]) {
      const startedAt = Date.now();
      const searches = requests.map(readRequest);
      const asked = new Map<Search, Promise<Answer>>();
      const results = searches.map(async (search) => {
        const answer = [...asked].find(([main]) => alsoAnswers(main, search))?.[1] ?? ask(options, search);
        asked.set(search, answer);
        return responseTo<T>(search, await answer, objectID, Date.now() - startedAt);
      });
      return { results: await Promise.all(results) };
    },
  };
}

async function ask(options: SearchClientOptions, search: Search): Promise<Answer> {
  const { url, signedIn, headers = {}, fetch: send = fetch, parameters = {} } = options;
  const query = new URLSearchParams(parametersOf(search));
  for (const [name, values] of Object.entries(parameters)) {
    // A second `eq` would widen the fixed one, and a facet would be counted without it.
    if (search.facets.some((facet) => name.startsWith(`${facet}.`)) || (name.endsWith(".eq") && query.has(name)))
      throw new Error(`sakuin/instantsearch does not support a widget on an attribute that "${name}" fixes.`);
    for (const value of [values].flat()) query.append(name, value);
  }
  const route = `${signedIn ? "/me" : ""}/indexes/${encodeURIComponent(search.index)}/search`;
  const address = `${url.replace(/\/$/, "")}${route}`;
  const init = { headers: typeof headers === "function" ? await headers() : headers };
  const response = await explainingFailure(address, () => send(`${address}?${query}`, init));
  if (response.ok) return parseExactly(await explainingFailure(address, () => response.text()));

  const body = (await response.json().catch(() => undefined)) as
    | { error?: { code: string; message: string } }
    | undefined;
  const { code, message = `${route} answered with status ${response.status}.` } = body?.error ?? {};
  throw new SearchError(response.status, code, message);
}

/** A browser hides an answer that lacks CORS headers, as API Gateway's own may, behind the TypeError of a lost network. */
async function explainingFailure<T>(address: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const causes = [
      "the token is missing or has expired (401)",
      "the index is not public (403)",
      "the rate limit was passed (429)",
      "this page's origin is not under cors in sakuin.yml",
      "or the network or the url is at fault",
    ];
    const message = `No answer from ${address} could be read (${error.message}). Perhaps ${causes.join(", ")}.`;
    throw new SearchError(0, undefined, message, { cause: error });
  }
}
