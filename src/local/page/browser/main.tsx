/*! Bundles Preact (© Jason Miller) and Luxon (© JS Foundation and other contributors), both under the MIT licence. */
import { render } from "preact";
import { watchForRecovery } from "./recovery.ts";
import { followAddress, load } from "./searching.ts";
import { drawWith, update } from "./state.ts";
import { holdSteady } from "./steady.ts";
import { Page } from "./view/page.tsx";
import { language } from "./words/words.ts";

const root = document.getElementById("page") as HTMLElement;
root.replaceChildren();
document.documentElement.lang = language;
drawWith((shown) => {
  document.title = shown.index ? `${shown.index.name} · Sakuin` : "Sakuin";
  render(<Page {...shown} />, root);
});

addEventListener("popstate", followAddress);
addEventListener("resize", () => update({ width: innerWidth }));
addEventListener("focusin", ({ target }) => holdSteady(target));
addEventListener("focusout", ({ relatedTarget }) => relatedTarget || holdSteady(null));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || (event.target as Element).closest("input:not([type=checkbox]), textarea, dialog")) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("[type=search]")?.focus();
});

watchForRecovery();
await load();
document.querySelector<HTMLElement>("input:invalid, [type=search]")?.focus();
