import type { Numbered } from "../../segment/column/codes.ts";
import { sum } from "../../store/units.ts";
import { bisect } from "../../values/bisect.ts";
import { type DocList, DocSet } from "./doc-set.ts";

/**
 * Numbers the documents that a request may see, from 0 and segment after segment. A deleted or hidden document gets no
 * number, so no later stage can count it or spend work on it. A document's number within its segment is called `local`.
 */
export class Numbering {
  readonly size: number;
  /** By segment: the number after its last. */
  readonly ends: readonly number[];
  readonly all: DocSet;
  /** By number. */
  readonly locals: Uint32Array;
  /** By segment. */
  readonly parts: readonly Numbered[];
  readonly #segments: Uint16Array;

  /** Takes, for each segment, a 1 for each document that is to be numbered. */
  constructor(included: readonly Uint8Array[]) {
    const capacity = sum(included.map(({ length }) => length));
    const [locals, segments] = [new Uint32Array(capacity), new Uint16Array(capacity)];
    const ends: number[] = [];
    this.parts = included.map((flags, segment) => {
      const successors = new Uint32Array(flags.length);
      const start = ends.at(-1) ?? 0;
      let next = start;
      segments.fill(segment, next, next + flags.length);
      for (let local = 0; local < flags.length; local++) {
        if (flags[local] === 0) continue;
        locals[next++] = local;
        successors[local] = next;
      }
      ends.push(next);
      return { docs: locals.subarray(start, next), start, successors };
    });
    this.size = ends.at(-1) ?? 0;
    this.all = DocSet.all(this.size);
    this.ends = ends;
    this.locals = locals;
    this.#segments = segments;
  }

  /** The memory that it takes: `locals`, the parts' `successors` and the list of `all` are of about one size. */
  get bytes(): number {
    return 3 * this.locals.byteLength + this.#segments.byteLength;
  }

  segmentOf(doc: number): number {
    return this.#segments[doc] as number;
  }

  /** Undefined if the document is deleted or hidden. */
  numberOf(segment: number, local: number): number | undefined {
    const successor = this.parts[segment]?.successors[local];
    return successor ? successor - 1 : undefined;
  }

  /** A numbering of just those of its documents that have a 1. */
  only(kept: Uint8Array): Numbering {
    return new Numbering(
      this.parts.map(({ docs, start, successors }) => {
        const flags = new Uint8Array(successors.length);
        for (let i = 0; i < docs.length; i++) flags[docs[i] as number] = kept[start + i] as number;
        return flags;
      }),
    );
  }

  /** By segment, the local numbers of these documents. */
  localsOf(docs: DocList): Uint32Array[] {
    if (docs.length === this.size) return this.parts.map((part) => part.docs);
    const [all, locals] = [this.locals, new Uint32Array(docs.length)];
    for (let i = 0; i < docs.length; i++) locals[i] = all[docs[i] as number] as number;
    return this.split(docs, locals);
  }

  /** These documents by segment, or else the values that stand in their places. */
  split(docs: DocList, values: Uint32Array = docs): Uint32Array[] {
    const cuts = this.ends.map((end) => bisect(docs.length, (i) => (docs[i] as number) >= end));
    return cuts.map((end, segment) => values.subarray(cuts[segment - 1] ?? 0, end));
  }

  /** Makes one function of the request's numbers from a function of local numbers for each segment. */
  joined<T>(bySegment: readonly ((local: number) => T)[]): (doc: number) => T {
    return (doc) => (bySegment[this.segmentOf(doc)] as (local: number) => T)(this.locals[doc] as number);
  }
}
