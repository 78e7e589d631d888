import type { IndexConfig } from "../definition/config.ts";
import { itemToJson } from "../values/attribute.ts";
import { type CountPage, changedWords, hitOf, type Paged, type SearchPage } from "./answer.ts";
import type { CompiledQuery } from "./compile/compile.ts";
import { sealCursor } from "./cursor.ts";
import { countAll, groupsOf } from "./facets.ts";
import { refuse } from "./limits.ts";
import type { Cost } from "./meter.ts";
import type { Reads } from "./plan/reads.ts";
import type { CountQuery, SearchQuery } from "./query.ts";
import { RankedSearch } from "./rank/ranked-search.ts";
import { filteredSearch, type Page, type Search } from "./search.ts";
import { highlightsOf, markersOfFilters, markersOfWords } from "./text/highlight.ts";

// Together these stay below the 6 MB that Lambda can return.
const MAX_PAGE_BYTES = 5_000_000;
const MAX_FACET_BYTES = 500_000;

/** One request, on the generation that serves it. */
export interface Request {
  readonly index: IndexConfig;
  readonly query: CompiledQuery;
  readonly reads: Reads;
  readonly cost: Cost;
}

export async function answerSearch(request: Request, asked: SearchQuery): Promise<SearchPage> {
  const { index, query, reads } = request;
  const { skip, limit, filters } = query;
  const search = await startSearch(request);
  const ranked = search instanceof RankedSearch ? search.matcher : undefined;
  const markers = [
    ...markersOfFilters(filters),
    ...(ranked ? markersOfWords(ranked.fields, [...ranked.words, ...ranked.unsplit, ...ranked.phrases]) : []),
  ];

  let page = await search.page(skip + limit);
  const hits = [];
  let bytes = 0;
  for (const { view, reasons } of page.hits.slice(skip)) {
    const item = hitOf(index, reads.layout, view.copy);
    const highlights = asked.highlight ? highlightsOf(item, markers) : {};
    bytes += responseBytes(itemToJson(item) + JSON.stringify([highlights, reasons]));
    if (bytes > MAX_PAGE_BYTES) break;
    hits.push({ item, highlights, reasons });
  }
  if (bytes > MAX_PAGE_BYTES) page = { ...(await search.page(skip + hits.length)), stopped: true };
  // A cursor would go on from before a numbered page that was not reached.
  if (page.hits.length < skip) page = { ...page, next: undefined };

  const { total, facets } = await countAll(search, query);
  if (responseBytes(JSON.stringify(facets ?? {})) > MAX_FACET_BYTES) {
    refuse("The facets have too many values to return. Narrow the search, or use a field with fewer values.");
  }
  return {
    items: hits.map(({ item }) => item),
    total: total && { ...total, count: total.exact ? total.count : Math.max(total.count, page.hits.length) },
    facets,
    highlights: asked.highlight ? hits.map(({ highlights }) => highlights) : undefined,
    ranking: page.partial ? "partial" : undefined,
    ...pagedOf(request, asked, search, page, hits.length),
    reasons: asked.explain && ranked ? hits.map(({ reasons }) => reasons) : undefined,
  };
}

export async function answerCount(request: Request, asked: CountQuery): Promise<CountPage> {
  const { by } = request.query;
  const search = await startSearch(request);
  const page = await search.count(by ? [by] : []);
  const groups =
    by &&
    groupsOf(
      by,
      page.hits.map(({ view }) => view),
    );
  return { count: page.hits.length, groups, ...pagedOf(request, asked, search, page, page.hits.length) };
}

async function startSearch({ reads, query }: Request): Promise<Search> {
  return query.text ? RankedSearch.start(reads, query, query.text) : filteredSearch(reads, query);
}

function pagedOf(
  { query, reads, cost }: Request,
  asked: SearchQuery | CountQuery,
  search: Search,
  page: Page,
  hitCount: number,
): Paged {
  const { next, stopped, answeredBy, order } = page;
  return {
    cursor: next ? sealCursor(reads.lease.generation, { now: query.now, ...next }, query.identity) : null,
    stopped: stopped ? "budget" : undefined,
    // Words are chosen without regard to conditions, so with no hit they could only tell of items that those hide.
    ...(hitCount > 0 && search instanceof RankedSearch && changedWords(search.place.interpretation)),
    cost,
    plan: asked.explain ? { answeredBy, order, ...reads.report(asked.consistent ? 2 : 1) } : undefined,
  };
}

/** Lambda's response holds the body as a JSON string, escaped a second time. */
function responseBytes(json: string): number {
  return Buffer.byteLength(JSON.stringify(json));
}
