import { type Definition, isSearchIndex } from "../definition/definition.ts";
import type { Item } from "../values/attribute.ts";
import type { Content } from "./content.ts";
import { unusableEntries } from "./entries.ts";
import type { ReportField } from "./field-values.ts";
import type { Head, Step, StepOptions } from "./head.ts";
import type { ItemId } from "./item-id.ts";
import { copyContent, copyEntries, copySteps } from "./join/copies.ts";
import { linkRows } from "./join/links.ts";
import { type Shard, shardOf } from "./keys.ts";
import type { Layout } from "./layout.ts";
import { pendingSteps } from "./pending.ts";
import type { Projection } from "./projection.ts";
import { searchContent } from "./search/content.ts";
import { sortedContent } from "./sorted/content.ts";
import { sortedEntries } from "./sorted/entries.ts";
import { sortedSteps } from "./sorted/steps.ts";
import { scopesOf } from "./tenants.ts";

/** All that differs in how the two kinds of index, and a join's copies, store an item. `query` and `verify` each pick their part by `name`. */
export interface Kind {
  readonly name: "sorted" | "search" | "copies";
  /** What the head keeps of an item's projection, whose omitted slots are those that cannot be known. */
  contentOf(definition: Definition, whole: Projection, report: ReportField): Content;
  /** The rows that follow from a head alone. They are distinct and in a fixed order, on which an unfinished change relies. */
  entriesOf(layout: Layout, id: ItemId, content: Content | undefined): Item[];
  /** The transactions that take an item from `head` to `content`: always at least one, even if nothing differs. */
  stepsTo(layout: Layout, id: ItemId, head: Head, content: Content | undefined, options: StepOptions): Step[];
}

const SORTED: Kind = {
  name: "sorted",
  contentOf: sortedContent,
  entriesOf: sortedEntries,
  stepsTo: sortedSteps,
};

const SEARCH: Kind = {
  name: "search",
  contentOf: searchContent,
  entriesOf: unusableEntries,
  stepsTo: pendingSteps,
};

const COPIES: Kind = {
  name: "copies",
  contentOf: copyContent,
  entriesOf: copyEntries,
  stepsTo: copySteps,
};

/** Every row that exists because of a head that is at rest: its entries and its links. */
export function rowsOfHead(layout: Layout, id: ItemId, { content, links }: Head): Item[] {
  return [...kindOf(layout).entriesOf(layout, id, content), ...linkRows(layout, id, links)];
}

/** The shards that hold an item's document, or its pending row. Only a search index has any. */
export function shardsOfItem(layout: Layout, id: ItemId, content: Content | undefined): Shard[] {
  const scopes = kindOf(layout) === SEARCH ? scopesOf(layout.definition, content) : [];
  return scopes.map((scope) => shardOf(layout, scope, id));
}

export function kindOf({ definition }: Layout): Kind {
  if (definition.copying) return COPIES;
  return isSearchIndex(definition) ? SEARCH : SORTED;
}
