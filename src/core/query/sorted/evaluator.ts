import type { ItemId } from "../../format/item-id.ts";
import { accepts, isMetByScope } from "../compile/filter.ts";
import type { RangeReader } from "./range-reader.ts";
import type { Reads } from "./reads.ts";
import type { Selection } from "./selection.ts";
import type { View } from "./view.ts";

/** Decides whether items match a selection, from all that has been read of its ranges and of heads. */
export class Evaluator {
  readonly selection: Selection;
  readonly reads: Reads;
  readonly #readers: readonly RangeReader[];
  /** Ranges that have been read whole, smallest first. Every match is in each of them. */
  complete: readonly RangeReader[] = [];

  constructor(reads: Reads, selection: Selection, readers: readonly RangeReader[]) {
    this.selection = selection;
    this.reads = reads;
    this.#readers = readers;
  }

  /** Call after reading. */
  refresh(): void {
    this.complete = this.#readers.filter((reader) => reader.complete).sort((a, b) => a.byId.size - b.byId.size);
  }

  /** The most that is known of an item: its head, or else its entry. Null if it is ruled out without looking. */
  viewOf(id: ItemId, own: View): View | null {
    if (this.complete.some((reader) => !reader.byId.has(id))) return null;
    const head = this.reads.heads.get(id);
    return head === undefined ? own : head;
  }

  /** Undefined if the view cannot tell. */
  matches(id: ItemId, view: View): boolean | undefined {
    const { filters, predicate } = this.selection;
    let verdict: boolean | undefined = true;
    for (const filter of filters) {
      const values = view.values(filter.field);
      this.reads.countWork(filter, values ?? []);
      const met = values ? accepts(filter, values) : isMetByScope(this.reads.layout.definition, filter) || undefined;
      if (met === false) return false;
      if (met === undefined) verdict = undefined;
    }
    const met = predicate ? predicate(id, view) : true;
    return met && verdict;
  }

  /** Whether the view holds all that the answer needs of a match. A hit's view is one version, checked in full. */
  suffices(view: View): boolean {
    const { needs } = this.selection;
    return needs === "hit" ? view.projection !== undefined : needs.every((field) => view.values(field) !== undefined);
  }
}
