import type { Hit, Widget } from "instantsearch.js";
import { hits } from "instantsearch.js/es/widgets";
import type { SearchResponse } from "sakuin/instantsearch";
import { language, words } from "./words.ts";

const yen = new Intl.NumberFormat(language, { style: "currency", currency: "JPY" });

/** What Sakuin adds to InstantSearch's results. */
export function extrasOf(results: unknown): SearchResponse<Hit>["sakuin"] {
  return (results as Partial<SearchResponse<Hit>> | undefined)?.sakuin ?? { related: [] };
}

/** A card for each hit, or for each related product. */
export function cards(container: string, list: "hits" | "related"): Widget {
  return hits({
    container,
    // The client then escapes each text itself, and its only tags are the marks around matches.
    escapeHTML: false,
    transformItems: (items, { results }) => (list === "hits" ? items : extrasOf(results).related),
    templates: {
      empty: () => "",
      item: (hit, { html }) => html`
        <small>${hit.category}</small>
        <h3 dangerouslySetInnerHTML=${marked(hit._highlightResult?.name)} />
        <p dangerouslySetInnerHTML=${marked(hit._snippetResult?.description)} />
        <small class="variants">${hit.family ? words.variants : ""}</small>
        <b>${priceText(hit.price)}</b>
      `,
    },
  });
}

function marked(match: unknown): { __html: string } {
  const { value } = (match ?? {}) as { value?: unknown };
  return { __html: typeof value === "string" ? value : "" };
}

/** A price that is not a number, such as "ask", is shown as it is. */
function priceText(price: unknown): string {
  const text = typeof price === "number" || typeof price === "string" ? `${price}`.trim() : "";
  return text !== "" && Number.isFinite(Number(text)) ? yen.format(Number(text)) : text;
}
