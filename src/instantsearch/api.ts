// Calls the HTTP API, and keeps its answers for a short while.

import { parseExactly } from "./answer.ts";

type HeaderValues = Record<string, string>;

export interface ApiOptions {
  /** Where the HTTP API is, without `/indexes`. */
  readonly url: string;
  /** Uses the routes under `/me`, which take a JWT in the `authorization` header. */
  readonly signedIn?: boolean;
  /** A function is called for each request, so it can renew a token. */
  readonly headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  /** Used in place of the browser's own, as for signing requests. */
  readonly fetch?: (url: string, init: { headers: HeaderValues; signal: AbortSignal }) => Promise<Response>;
  /** How long an answer is used again. The default is 60, and 0 turns the cache off. */
  readonly cacheSeconds?: number;
  /** How long to wait for an answer. The default is 10. */
  readonly timeoutSeconds?: number;
}

const MAX_CACHED_ANSWERS = 100;
/** In milliseconds. A longer timer would fire at once. */
const LONGEST_TIMER = 2 ** 31 - 1;
const NAMES_USER = /^(authorization|x-sakuin-claims)$/i;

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

export class Api {
  readonly #options: ApiOptions;
  /**
   * The oldest first. An answer is kept as text, because InstantSearch changes the objects that it is given. A request
   * that is still under way is not kept, since it may hang.
   */
  #cache = new Map<string, { readonly body: string; readonly until: number }>();

  constructor(options: ApiOptions) {
    this.#options = options;
  }

  async get<T>(index: string, action: "search" | "suggest", query: URLSearchParams): Promise<T> {
    const {
      url,
      signedIn,
      headers: given = {},
      fetch: send = fetch,
      cacheSeconds = 60,
      timeoutSeconds = 10,
    } = this.#options;
    const address = `${url.replace(/\/$/, "")}${signedIn ? "/me" : ""}/indexes/${encodeURIComponent(index)}/${action}`;
    const headers = typeof given === "function" ? await given() : given;
    const ask = (): Promise<string> =>
      withTimeout(address, timeoutSeconds, (signal) =>
        bodyOf(address, () => send(`${address}?${query}`, { headers, signal })).catch((error) =>
          explain(address, error),
        ),
      );
    // The headers are part of the key, so users share nothing. A token that `fetch` adds cannot be seen from here.
    const isUserUnknown = signedIn && !Object.keys(headers).some((name) => NAMES_USER.test(name));
    const key = JSON.stringify([address, `${query}`, headers]);
    return parseExactly(await (isUserUnknown || cacheSeconds <= 0 ? ask() : this.#cached(key, cacheSeconds, ask)));
  }

  /** The answers that are under way go into the old cache, and so are forgotten too. */
  clearCache(): void {
    this.#cache = new Map();
  }

  async #cached(key: string, seconds: number, ask: () => Promise<string>): Promise<string> {
    const [cache, now] = [this.#cache, Date.now()];
    const kept = cache.get(key);
    if (kept && now < kept.until) return kept.body;
    const body = await ask();
    cache.delete(key);
    for (const [oldest, { until }] of cache) {
      if (now >= until || cache.size >= MAX_CACHED_ANSWERS) cache.delete(oldest);
    }
    cache.set(key, { body, until: now + 1000 * seconds });
    return body;
  }
}

/** It fails in time even if the caller's own `fetch` ignores the signal. */
function withTimeout<T>(address: string, seconds: number, run: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => {
        reject(new SearchError(0, undefined, `${address} gave no answer within ${seconds} seconds.`));
        controller.abort();
      },
      Math.min(1000 * seconds, LONGEST_TIMER),
    );
    run(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Gives JSON, or fails. */
async function bodyOf(address: string, send: () => Promise<Response>): Promise<string> {
  const response = await send();
  const text = await response.text();
  let body: { error?: { code: string; message: string } } | null;
  try {
    body = JSON.parse(text);
  } catch {
    throw new SearchError(
      response.status,
      undefined,
      `${address} answered with status ${response.status} and no JSON.`,
    );
  }
  if (response.ok) return text;
  const { code, message = `${address} answered with status ${response.status}.` } = body?.error ?? {};
  throw new SearchError(response.status, code, message);
}

/** A browser hides an answer that lacks CORS headers, as API Gateway's own may, behind the TypeError of a lost network. */
function explain(address: string, error: unknown): never {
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
