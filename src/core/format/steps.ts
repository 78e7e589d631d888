import type { Dictionary } from "../language/dictionary.ts";
import type { Content } from "./content.ts";
import type { Head, Step } from "./head.ts";
import type { ItemId } from "./item-id.ts";
import { hasSegments, type Layout } from "./layout.ts";
import { pendingSteps } from "./pending.ts";
import { sortedSteps } from "./sorted/steps.ts";

export interface StepOptions {
  /** The head is not trusted, so every row that follows from the content is put. */
  readonly rewrite?: boolean;
  /** Of the definition's language. */
  readonly dictionary?: Dictionary;
}

/** The transactions that take an item from `head` to `content`: always at least one, even if nothing differs. */
export function stepsTo(
  layout: Layout,
  id: ItemId,
  head: Head,
  content: Content | undefined,
  { rewrite = false, dictionary }: StepOptions = {},
): Step[] {
  return hasSegments(layout)
    ? pendingSteps(layout, id, head, content, rewrite, dictionary)
    : sortedSteps(layout, id, head, content, rewrite);
}
