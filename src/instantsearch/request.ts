// Turns one of InstantSearch's requests, which are in Algolia's terms, into the parameters of the HTTP API.

import { boostsOf, type Filters, type Group, groupsOf, toWhere, unsupported } from "./filters.ts";
import { type GeoParams, readGeo } from "./geo.ts";

/** The fields that Algolia would have in an index's settings. */
export interface Attributes {
  /** A keyword field. Items that share its value give one hit, unless a search sets `distinct: false`. */
  readonly attributeForDistinct?: string;
  /** The geo field that `geoSearch`, `insideBoundingBox` and `aroundLatLng` go by. */
  readonly attributeForGeo?: string;
}

export interface SearchRequest {
  readonly indexName: string;
  readonly params?: object;
}

type Settings = Readonly<typeof DEFAULTS>;

interface Params extends Partial<Settings>, GeoParams {
  readonly facets?: string | readonly string[];
  readonly facetFilters?: Filters;
  readonly numericFilters?: Filters;
  readonly optionalFilters?: Filters;
  readonly distinct?: boolean | number;
}

export type Parameter = [name: string, value: string];

export interface Search extends Settings {
  /** As the widget gave it, with the sort. */
  readonly indexName: string;
  readonly index: string;
  readonly sort: string;
  readonly facets: readonly string[];
  readonly groups: readonly Group[];
  readonly boosts: readonly object[];
  /** The field of which each value gives one hit, or the empty string. */
  readonly distinct: string;
  readonly analytics?: boolean;
}

/** The API numbers pages within this many hits. */
const MAX_PAGED_HITS = 1000;
const MAX_SNIPPET_CHARACTERS = 1000;
/** Algolia measures a snippet in words, and the API in characters. */
const CHARACTERS_PER_WORD = 6;
/** The parameters that need no translation. */
const DEFAULTS = {
  query: "",
  page: 0,
  hitsPerPage: 20,
  maxValuesPerFacet: 100,
  restrictSearchableAttributes: [] as readonly string[],
  highlightPreTag: "<mark>",
  highlightPostTag: "</mark>",
  attributesToSnippet: [] as readonly string[],
  snippetEllipsisText: "…",
};
/** These only feed Algolia's analytics, and change no result. */
const IGNORED = ["analytics", "analyticsTags", "clickAnalytics", "userToken"];
const FILTERS = ["facetFilters", "numericFilters", "optionalFilters"];
const GEO = ["insideBoundingBox", "aroundLatLng", "aroundRadius"];
const KNOWN = [...Object.keys(DEFAULTS), "facets", "distinct", ...FILTERS, ...GEO, ...IGNORED];

export function readRequest(
  { indexName, params = {} }: SearchRequest,
  { attributeForDistinct = "", attributeForGeo }: Attributes,
): Search {
  const given = Object.entries(params).filter(
    ([name, value]) => `${value ?? ""}` !== "" || (name === "snippetEllipsisText" && value === ""),
  );
  for (const [name] of given) if (!KNOWN.includes(name)) unsupported(`the search parameter "${name}"`);
  const read: Params = Object.fromEntries(given);
  const { facets: asked = [], facetFilters = [], numericFilters = [], optionalFilters = [], distinct, ...rest } = read;

  const facets = [...new Set([asked].flat())];
  if (facets.includes("*")) unsupported('facets: ["*"]; name each attribute');
  if (Number(distinct) > 1) unsupported(`distinct: ${distinct}; it gives one hit for each value`);
  if (distinct && !attributeForDistinct) unsupported("distinct without the client's option attributeForDistinct");
  const [index = "", ...order] = indexName.split(":");
  const geo = readGeo(read, attributeForGeo);
  return {
    ...DEFAULTS,
    ...rest,
    indexName,
    index,
    sort: sortOf(order.join(":")) || (geo.sort ?? ""),
    facets,
    groups: [...groupsOf([facetFilters].flat(), [numericFilters].flat(), facets), ...geo.groups],
    boosts: boostsOf([optionalFilters].flat()),
    distinct: (distinct ?? true) ? attributeForDistinct : "",
  };
}

/** How many pages the API can number. */
export function mostPages({ hitsPerPage }: Search): number {
  return hitsPerPage && Math.floor(MAX_PAGED_HITS / hitsPerPage);
}

/** As with Algolia, a page beyond the last that can be numbered is empty, and still has the total and the facets. */
export function hasHits(search: Search): boolean {
  return search.hitsPerPage > 0 && (search.page === 0 || search.page < mostPages(search));
}

export function parametersOf(search: Search): Parameter[] {
  const { query, sort, page, hitsPerPage, groups, distinct } = search;
  const plain = groups.flatMap((group) => (group.plain ? group.conditions : []));
  const others = groups.flatMap((group) => (group.plain ? [] : { OR: group.conditions.map(toWhere) }));
  const all: Parameter[] = [
    ["q", query],
    ...(query.trim() ? search.restrictSearchableAttributes : []).map((field): Parameter => ["in", field]),
    ...plain.map(({ field, operator, value }): Parameter => [`${field}.${operator}`, value]),
    ["where", others.length > 0 ? JSON.stringify({ AND: others }) : ""],
    // InstantSearch asks for every facet alike, and only the API knows a field's type.
    ...search.facets.map((field): Parameter => ["facets", `${field}:auto`]),
    ...search.attributesToSnippet.map((attribute): Parameter => ["snippet", snippetOf(attribute)]),
    ["distinct", distinct],
    ["sort", sort],
    ...search.boosts.map((boost): Parameter => ["boost", JSON.stringify(boost)]),
    // The API has no page without hits.
    ["limit", `${hasHits(search) ? hitsPerPage : 1}`],
    ["page", `${hasHits(search) ? page + 1 : 1}`],
    ["total", "true"],
    ["highlight", "true"],
  ];
  return all.filter(([, value]) => value !== "");
}

/**
 * For each facet in use, InstantSearch adds a request for its counts without its own filter. That is how the API counts
 * anyway, so the answer to the main search serves for those too. They have `analytics: false`, and their total is not read.
 */
export function alsoAnswers(main: Search, extra: Search): boolean {
  const [facet, another] = extra.facets;
  if (extra.hitsPerPage !== 0 || facet === undefined || another !== undefined) return false;
  const isOwnFilter = ({ plain, conditions }: Group): boolean => plain && conditions[0]?.field === facet;
  if (extra.analytics !== false || extra.groups.some(isOwnFilter)) return false;
  const scope = ({ index, query, restrictSearchableAttributes, distinct, groups }: Search): string => {
    const filters = groups.filter((group) => !isOwnFilter(group)).map(({ conditions }) => conditions);
    return JSON.stringify([index, query, restrictSearchableAttributes, distinct, filters]);
  };
  return main.facets.includes(facet) && scope(main) === scope(extra);
}

/** `description:20` gives `description:120`. */
function snippetOf(attribute: string): string {
  const [, field, words = 10] =
    /^([^:*]+)(?::([1-9]\d*))?$/.exec(attribute) ?? unsupported(`the snippet "${attribute}"; write description:20`);
  return `${field}:${Math.min(Number(words) * CHARACTERS_PER_WORD, MAX_SNIPPET_CHARACTERS)}`;
}

/** `category:asc,price:desc` gives `category,-price`. */
function sortOf(order: string): string {
  const keys = (order ? order.split(",") : []).map((key) => {
    const [, field, direction] = /^(.+):(asc|desc)$/.exec(key) ?? unsupported(`the sort "${key}"; write price:asc`);
    return direction === "desc" ? `-${field}` : field;
  });
  return keys.join(",");
}
