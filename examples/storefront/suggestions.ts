import type { Widget } from "instantsearch.js";
import { connectSearchBox } from "instantsearch.js/es/connectors";

/** A row of buttons, each of which searches for a product's name. */
export function suggestions(container: HTMLElement, suggest: (query: string) => Promise<string[]>): Widget {
  let latest = "";
  return connectSearchBox(async ({ query, refine }) => {
    if (query === latest) return;
    latest = query;
    container.replaceChildren();
    // The products do not depend on suggestions, so a failure only leaves them out.
    const names = await suggest(query).catch(() => []);
    if (query !== latest) return;
    const buttons = names.map((name) => {
      const button = document.createElement("button");
      button.textContent = name;
      // In a name, a quotation mark or a leading minus is only text. In a query it would be syntax.
      button.onclick = () => refine(name.replace(/["“”＂]|(?<=^|\s)[-－−]+/g, " ").trim());
      return button;
    });
    container.replaceChildren(...buttons);
  })({});
}
