import type { Hit } from "./search.ts";

/**
 * Finding where words stand in a stored text means analysing that text again, and a text may be long. This counts that
 * work, as the texts' bytes and the marks in them, so that a request can end its page before it has done too much.
 */
export class MarkMeter {
  #left: number;

  constructor(most: number) {
    this.#left = most;
  }

  get isSpent(): boolean {
    return this.#left <= 0;
  }

  metered(hit: Hit): Hit {
    return {
      ...hit,
      marks: (wanted) => {
        const marked = hit.marks?.(wanted) ?? [];
        for (const { source, spans } of marked) this.#left -= Buffer.byteLength(source.text) + spans.length;
        return marked;
      },
    };
  }
}
