import type { IndexConfig } from "../../core/definition/config.ts";
import type { SearchPage } from "../../core/query/answer.ts";
import type { SearchQuery } from "../../core/query/query.ts";
import type { Reader } from "../../core/query/reader.ts";
import type { Log } from "../../core/store/runtime.ts";

/** The saved Logs Insights queries pick the lines with this message. */
export const SEARCH_MESSAGE = "Searched";

/** Searches and, if the index has `logSearches`, logs what was typed. A later page is no new search. */
export async function searchAndLog(
  reader: Reader,
  log: Log,
  index: IndexConfig,
  query: SearchQuery,
): Promise<SearchPage> {
  const q = query.text?.q.trim();
  const isFirstPage = query.cursor === undefined && (query.page ?? 1) === 1;
  if (!index.logSearches || !q || !isFirstPage) return reader.search(index.name, query);

  const page = await reader.search(index.name, { ...query, total: true });
  // Typed words are only ever values. As names, each would become a field of the log group.
  const corrected = Object.entries(page.corrected ?? {}).map(([typed, meant]) => ({ typed, meant }));
  log.info(SEARCH_MESSAGE, {
    index: index.name,
    q,
    total: page.total?.count,
    ...(page.corrected && { corrected }),
    ...(page.dropped && { dropped: page.dropped }),
  });
  return query.total ? page : { ...page, total: undefined };
}
