import type { ItemId } from "../../format/item-id.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Entry } from "./partition-reader.ts";
import { comparePositions, positionOf, type Range } from "./range.ts";
import { isCount, type Outcome } from "./selection.ts";

export interface Gathering {
  /** Heads that must be fetched first. The `outcome` holds only once there are none. */
  readonly wanted: readonly ItemId[];
  readonly outcome: Outcome;
}

/** The other plan: once a range has been read whole, filter its items and sort them as `order` would have them. */
export class Gather {
  readonly #evaluator: Evaluator;
  readonly #order: Range;
  /** Items that are neither ruled out nor known in full. Only these are evaluated again after a read. */
  #open: Entry[] | undefined;
  readonly #settled: Entry[] = [];

  constructor(evaluator: Evaluator, order: Range) {
    this.#evaluator = evaluator;
    this.#order = order;
  }

  /** Undefined until some range is complete. */
  advance(): Gathering | undefined {
    const evaluator = this.#evaluator;
    const [smallest] = evaluator.complete;
    if (!smallest) return undefined;
    const open: Entry[] = [];
    const undecided: ItemId[] = [];
    const partial: Entry[] = [];

    for (const entry of this.#open ?? smallest.byId.values()) {
      const verdict = this.#verdict(entry);
      if (verdict === "miss") continue;
      if (verdict !== "unknown" && evaluator.suffices(verdict.view)) this.#settled.push(verdict);
      else {
        open.push(entry);
        if (verdict === "unknown") undecided.push(entry.id);
        else partial.push(verdict);
      }
    }
    this.#open = open;

    // A match that falls beyond the page needs no head.
    const matches = [...this.#settled, ...partial];
    const hits = matches
      .sort((a, b) => comparePositions(this.#order, a.position, b.position))
      .slice(0, evaluator.selection.limit);
    const incomplete = hits.filter(({ view }) => !evaluator.suffices(view)).map(({ id }) => id);
    const position = matches.length > hits.length ? hits.at(-1)?.position : undefined;
    return {
      wanted: [...undecided, ...incomplete],
      outcome: { answeredBy: "gather", order: this.#order, hits, position, stopped: false },
    };
  }

  #verdict({ id, view: own }: Entry): Entry | "miss" | "unknown" {
    const evaluator = this.#evaluator;
    const { layout } = evaluator.reads;
    const { after } = evaluator.selection;
    const view = evaluator.viewOf(id, own);
    const matches = view ? evaluator.matches(id, view) : false;
    if (!view || matches === false) return "miss";
    // A count that starts from the beginning needs no order.
    const position = isCount(evaluator.selection) && !after ? "" : positionOf(layout, this.#order, id, view);
    if (position === undefined) return "unknown";
    if (position === null || (after && comparePositions(this.#order, position, after.position) <= 0)) return "miss";
    return matches ? { id, position, view } : "unknown";
  }
}
