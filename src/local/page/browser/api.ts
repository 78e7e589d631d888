import { parseExactly } from "../../../instantsearch/answer.ts";
import type { Draft, ItemRequest } from "../changes.ts";
import type { PageIndex } from "../model.ts";
import { type Failure, type HitPage, state, update } from "./state.ts";

export type Outcome<T> = { readonly value: T; readonly failure?: undefined } | { readonly failure: Failure };

export function listIndexes(): Promise<Outcome<PageIndex[]>> {
  return call("/page/indexes", {});
}

export function requestUrl(index: PageIndex, action: "search" | "suggest", query: URLSearchParams): string {
  return `${location.origin}/indexes/${index.name}/${action}${query.size > 0 ? `?${query}` : ""}`;
}

export function search(index: PageIndex, query: URLSearchParams, signal: AbortSignal): Promise<Outcome<HitPage>> {
  return call(requestUrl(index, "search", new URLSearchParams([...query, ["explain", "true"]])), { signal });
}

/** The hits do not depend on suggestions, so a failure only leaves them out. */
export async function suggest(index: PageIndex, query: URLSearchParams, signal: AbortSignal): Promise<string[]> {
  const answer = await call<{ suggestions: string[] }>(requestUrl(index, "suggest", query), { signal });
  return answer.failure ? [] : answer.value.suggestions;
}

export function openItem(index: PageIndex, key: readonly string[]): Promise<Outcome<Draft[]>> {
  return post(index, { action: "open", key, edits: [] });
}

export function post<T>({ name, version }: PageIndex, request: Omit<ItemRequest, "version">): Promise<Outcome<T>> {
  const headers = { "content-type": "application/json" };
  return call(`/page/indexes/${name}`, { method: "POST", headers, body: JSON.stringify({ ...request, version }) });
}

/** A request is never given up, since a write may still happen. */
const OVERDUE_AFTER = 5000;

async function call<T>(url: string, options: RequestInit): Promise<Outcome<T>> {
  let status: number | undefined;
  let isOverdue = false;
  const timer = setTimeout(() => {
    isOverdue = true;
    update({ overdue: state.overdue + 1 });
  }, OVERDUE_AFTER);
  try {
    const response = await fetch(url, options);
    status = response.status;
    const body = parseExactly<T & { error?: Failure }>(await response.text());
    return response.ok ? { value: body } : { failure: body.error ?? { code: "http", message: `HTTP ${status}` } };
  } catch {
    return { failure: status === undefined ? { code: "offline" } : { code: "http", message: `HTTP ${status}` } };
  } finally {
    clearTimeout(timer);
    if (isOverdue) update({ overdue: state.overdue - 1 });
  }
}
