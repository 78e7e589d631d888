import instantsearch from "instantsearch.js";
import {
  clearRefinements,
  configure,
  pagination,
  refinementList,
  searchBox,
  sortBy,
  stats,
} from "instantsearch.js/es/widgets";
import { createSearchClient } from "sakuin/instantsearch";
import { cards, extrasOf } from "./cards.ts";
import { priceRange } from "./price-range.ts";
import { suggestions } from "./suggestions.ts";
import { switchLanguage, translatePage, words } from "./words.ts";

const { api = "", index = "" } = document.body.dataset;
/** A shop for members would get this from its sign-in library. */
const token = sessionStorage.getItem("idToken");

const searchClient = createSearchClient({
  url: api,
  objectID: (item) => `${item.product_id}`,
  attributeForDistinct: "family",
  ...(token && { signedIn: true, headers: { authorization: `Bearer ${token}` } }),
});

const search = instantsearch({
  indexName: index,
  searchClient,
  routing: true,
  insights: false,
  future: { preserveSharedStateOnUnmount: true },
});

search.addWidgets([
  configure({ attributesToSnippet: ["description:12"] }),
  searchBox({ container: "#search-box", placeholder: words.search, ignoreCompositionEvents: true }),
  suggestions(element("#suggestions"), (query) => searchClient.suggest(index, query, 5)),
  refinementList({ container: "#categories", attribute: "category", limit: 1000, sortBy: ["count:desc", "name:asc"] }),
  priceRange(element("#price")),
  clearRefinements({ container: "#clear", templates: { resetLabel: () => words.clear } }),
  stats({ container: "#stats", templates: { text: ({ nbHits }) => words.count(nbHits) } }),
  sortBy({
    container: "#sort",
    items: [
      { value: index, label: words.bestMatch },
      { value: `${index}:price:asc`, label: words.lowestPrice },
      { value: `${index}:price:desc`, label: words.highestPrice },
    ],
  }),
  cards("#hits", "hits"),
  cards("#related-hits", "related"),
  pagination({ container: "#pagination", padding: 1 }),
]);

search.on("render", () => {
  const results = search.mainIndex.getResults();
  if (!results || search.status !== "idle") return;
  const { nbHits, nbPages, page } = results;
  // An old link may name a page that is no longer there.
  if (nbPages > 0 && page >= nbPages) return search.mainIndex.setIndexUiState((state) => ({ ...state, page: nbPages }));

  const { corrected = {}, dropped = [], related } = extrasOf(results);
  const remarks = Object.entries(corrected).map(([typed, word]) => words.corrected(typed, word));
  if (dropped.length > 0) remarks.push(words.dropped(dropped));
  element("#remark").textContent = remarks.join(" ");

  const { refinementList: ticked, range } = search.getUiState()[index];
  const isFiltered = Boolean(ticked || range);
  element("#advice").textContent = isFiltered ? words.tryFewerFilters : words.tryOtherWords;
  show("#error", false);
  show("main", true);
  show("#empty", nbHits === 0);
  show("#stats, #sort", nbHits > 0);
  show("#filters", nbHits > 0 || isFiltered);
  show("#category-filter", element("#categories").querySelector("li") !== null);
  show("#pagination", nbPages > 1);
  show("#related", related.length > 0);
});

search.on("error", (error) => {
  console.error(error);
  // InstantSearch is about to go back to the last search that worked, so the one that failed is kept here.
  const failed = search.getUiState();
  element("#retry").onclick = () => search.setUiState(failed);
  show("main", false);
  show("#error", true);
});

// On a phone the filters are folded, so that the products come first.
const wide = matchMedia("(min-width: 720px)");
const foldFilters = (): boolean => element("#filters").toggleAttribute("open", wide.matches);
wide.addEventListener("change", foldFilters);
foldFilters();

element("#language").onclick = switchLanguage;
translatePage();
search.start();

function element<T extends HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

function show(selector: string, isShown: boolean): void {
  for (const each of document.querySelectorAll<HTMLElement>(selector)) each.hidden = !isShown;
}
