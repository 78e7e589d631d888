import { textsAt } from "../analysis/document.ts";
import type { Generation } from "../catalog/catalog.ts";
import type { Field, IndexConfig } from "../definition/config.ts";
import { returnedPaths } from "../definition/definition.ts";
import { type Copy, copyToItem, returnedPart } from "../format/copy.ts";
import type { Layout } from "../format/layout.ts";
import { type Item, itemToJson } from "../values/attribute.ts";
import { project } from "../values/paths.ts";
import { type CountPage, facetsToJson, type Highlights, type Paged, type Reasons, type SearchPage } from "./answer.ts";
import { countAll, groupsOf } from "./collect/facets.ts";
import type { CompiledQuery } from "./compile/compiled.ts";
import { sealCursor } from "./cursor.ts";
import { refuse } from "./limits.ts";
import type { Cost } from "./meter.ts";
import type { CountQuery, SearchQuery } from "./query.ts";
import type { Hit, Progress, Search } from "./search.ts";
import { joinSpans } from "./text/highlight.ts";

// Together these stay below the 6 MB that Lambda can return.
const MAX_PAGE_BYTES = 5_000_000;
const MAX_FACET_BYTES = 500_000;

/** One request, on the generation that serves it. */
export interface Request {
  readonly index: IndexConfig;
  readonly generation: Generation;
  readonly query: CompiledQuery;
  readonly search: Search;
  readonly cost: Cost;
}

interface Shown {
  readonly item: Item;
  readonly highlights: Highlights;
  readonly reasons?: Reasons;
}

export async function answerSearch(request: Request, asked: SearchQuery): Promise<SearchPage> {
  const { query, search } = request;
  const { skip, limit } = query;
  let room = MAX_PAGE_BYTES;
  const showWhatFits = (hits: readonly Hit[]): Shown[] => {
    const fitting: Shown[] = [];
    for (const hit of hits) {
      const shown = show(request, asked, hit);
      room -= responseBytes(itemToJson(shown.item) + JSON.stringify({ ...shown, item: undefined }));
      if (room < 0) break;
      fitting.push(shown);
    }
    return fitting;
  };

  let page = await search.page(skip + limit);
  const hits = showWhatFits(page.hits.slice(skip));
  if (room < 0) page = { ...(await search.page(skip + hits.length)), stopped: true };
  // A cursor would go on from before a numbered page that was not reached.
  if (page.hits.length < skip) page = { ...page, next: undefined };
  const related = skip === 0 && !query.cursor ? showWhatFits(await search.related()) : [];

  const { total, facets } = await countAll(search, query);
  if (responseBytes(facetsToJson(facets ?? {})) > MAX_FACET_BYTES) refuseManyValues("facets");
  const all = [...hits, ...related];
  return {
    items: hits.map(({ item }) => item),
    related: related.length > 0 ? related.map(({ item }) => item) : undefined,
    total: total && { ...total, count: total.exact ? total.count : Math.max(total.count, page.hits.length) },
    facets,
    highlights: asked.highlight ? all.map(({ highlights }) => highlights) : undefined,
    ...pagedOf(request, asked, page, hits.length),
    reasons: asked.explain && query.text ? all.map(({ reasons }) => reasons) : undefined,
  };
}

export async function answerCount(request: Request, asked: CountQuery): Promise<CountPage> {
  const { by } = request.query;
  const { matches, ...progress } = await request.search.count(by ? [by] : []);
  const groups = by && Object.fromEntries(groupsOf(by, matches));
  if (responseBytes(JSON.stringify(groups ?? {})) > MAX_PAGE_BYTES) refuseManyValues("groups");
  return { count: matches.count, groups, ...pagedOf(request, asked, progress, matches.count) };
}

/** Only what the index is declared to return now, whatever an older generation still holds. */
export function hitOf(index: IndexConfig, { definition }: Layout, copy: Copy): Item {
  return project(copyToItem(definition, returnedPart(definition, copy)), returnedPaths(definition.key, index));
}

function show({ index, generation }: Request, asked: SearchQuery, hit: Hit): Shown {
  return {
    item: hitOf(index, generation, hit.copy),
    highlights: asked.highlight ? highlightsOf(generation, hit) : {},
    reasons: asked.explain ? hit.reasons?.() : undefined,
  };
}

/** Of the texts that the hit returns. Two fields may read one attribute, so their spans are joined. */
function highlightsOf({ definition }: Layout, { copy, marks }: Hit): Highlights {
  const returned = returnedPart(definition, copy);
  const pathsOf = (field: Field): Set<string> =>
    new Set(textsAt(definition, returned, field.from).map(({ path }) => path));
  const byPath = new Map<string, Highlights[string]>();
  const shownPaths = new Map(definition.fields.map((field) => [field, pathsOf(field)]));
  for (const { field, source, spans } of marks?.((each) => shownPaths.get(each)?.size !== 0) ?? []) {
    if (shownPaths.get(field)?.has(source.path))
      byPath.set(source.path, joinSpans([...(byPath.get(source.path) ?? []), ...spans]));
  }
  return Object.fromEntries(byPath);
}

function pagedOf(
  { generation, query, search, cost }: Request,
  asked: SearchQuery | CountQuery,
  { next, stopped }: Progress,
  hitCount: number,
): Paged {
  // Words are chosen without regard to conditions, so with no hit they could only tell of items that those hide.
  const { corrected = [], dropped = [] } = (hitCount > 0 && search.interpretation) || {};
  return {
    cursor: next ? sealCursor(generation, { now: query.now, ...next }, query.identity) : null,
    stopped: stopped ? "budget" : undefined,
    corrected: corrected.length > 0 ? Object.fromEntries(corrected) : undefined,
    dropped: dropped.length > 0 ? dropped : undefined,
    cost,
    plan: asked.explain ? search.plan() : undefined,
  };
}

function refuseManyValues(what: string): never {
  return refuse(`The ${what} have too many values to return. Narrow the search, or use a field with fewer values.`);
}

/** Lambda's response holds the body as a JSON string, escaped a second time. */
function responseBytes(json: string): number {
  return Buffer.byteLength(JSON.stringify(json));
}
