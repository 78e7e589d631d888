import { type Definition, isSearchIndex } from "../definition/definition.ts";

/** What it takes to work out a generation's rows. */
export interface Layout {
  /** The generation's id, with which each of its partition keys begins. */
  readonly id: string;
  /** The version of its index format. Rows follow from an item in the same way for as long as a generation lives. */
  readonly format: number;
  readonly definition: Definition;
}

/** The format of a sorted index. Version 0.2 stored indexes with text in it too. */
export const SORTED_FORMAT = 2;
/** The format of a search index. */
export const SEGMENT_FORMAT = 3;

/** The format of a new generation. */
export function formatFor(definition: Pick<Definition, "fields">): number {
  return isSearchIndex(definition) ? SEGMENT_FORMAT : SORTED_FORMAT;
}

export function isKnownFormat({ format }: Layout): boolean {
  return format === SORTED_FORMAT || format === SEGMENT_FORMAT;
}

/** Such a generation can only be replaced. */
export function isObsoleteFormat({ format }: Layout): boolean {
  return format < SORTED_FORMAT;
}

export function hasSegments({ format }: Layout): boolean {
  return format === SEGMENT_FORMAT;
}
