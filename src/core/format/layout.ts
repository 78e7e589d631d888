import { type Definition, derivesValues, isSearchIndex } from "../definition/definition.ts";

/** What it takes to work out a generation's rows. */
export interface Layout {
  /** The generation's id, with which each of its partition keys begins. */
  readonly id: string;
  /** The version of its index format. Rows follow from an item in the same way for as long as a generation lives. */
  readonly format: number;
  readonly definition: Definition;
}

/** The format of a sorted index. */
export const SORTED_FORMAT = 2;
/** A search index whose columns are each one block. It serves, and is kept up, until a deployment has rebuilt it. */
export const WHOLE_COLUMNS_FORMAT = 3;
/** The format of a search index, and of a sorted one whose definition has a part that an earlier release would ignore. */
export const LATEST_FORMAT = 4;

/** The format of a new generation. */
export function formatFor(definition: Definition): number {
  const isLatest = isSearchIndex(definition) || derivesValues(definition) || definition.requiresByMember;
  return isLatest ? LATEST_FORMAT : SORTED_FORMAT;
}

export function isKnownFormat({ format, definition }: Layout): boolean {
  if (format === SORTED_FORMAT) return !isSearchIndex(definition);
  return format === WHOLE_COLUMNS_FORMAT || format === LATEST_FORMAT;
}

/** Format 1, or an index with text in format 2. Such a generation can only be replaced. */
export function isObsoleteFormat(layout: Layout): boolean {
  return layout.format < WHOLE_COLUMNS_FORMAT && !isKnownFormat(layout);
}
