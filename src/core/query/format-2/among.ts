import { type Document, idOfDocument } from "../../analysis/document.ts";
import type { Lease } from "../../catalog/lease.ts";
import type { Definition } from "../../definition/definition.ts";
import { type Content, termsIn } from "../../format/content.ts";
import { slotOf } from "../../format/copy.ts";
import { textOfTerm } from "../../format/sorted/text-entries.ts";
import { type AttributeValue, itemOf } from "../../values/attribute.ts";
import { usable } from "../../values/value-type.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { MAX_READ_UNITS } from "../meter.ts";
import type { Hit, Search } from "../search.ts";
import { Budget } from "../segments/budget.ts";
import { SegmentSearch, type SegmentSearchOptions } from "../segments/search.ts";
import { snapshotOf } from "../segments/snapshot.ts";
import type { Items } from "./items.ts";

export interface SearchAmong {
  readonly search: Search;
  /** How many items have the words of `q`, whatever the conditions. */
  readonly wordHits: number;
}

/** Searches these items alone, as one segment in memory. */
export async function searchAmong(
  lease: Lease,
  items: Items,
  query: CompiledQuery,
  options: SegmentSearchOptions,
): Promise<SearchAmong> {
  const { definition } = lease.generation;
  const documents = [...items.values()].map((content) => documentOf(definition, content));
  const snapshot = snapshotOf(lease, documents, new Budget(MAX_READ_UNITS));
  const found = await SegmentSearch.start(snapshot, definition, query, options);
  const asStored = (hit: Hit): Hit => ({ ...hit, copy: items.get(idOfHit(definition, hit))?.copy ?? hit.copy });
  const search: Search = {
    interpretation: found.interpretation,
    page: (limit) => found.page(limit).then((page) => ({ ...page, hits: page.hits.map(asStored) })),
    count: (needs) => found.count(needs),
    matches: (filters, needs) => found.matches(filters, needs),
    related: async () => (await found.related()).map(asStored),
    plan: () => found.plan(),
  };
  return { search, wordHits: found.wordHits };
}

export function idOfHit(definition: Definition, { copy }: Hit): string {
  return idOfDocument(definition, { copy, readings: [] });
}

/** Of a value that is too large for a hit, the head has only the terms, which are searched in its place. */
function documentOf(definition: Definition, content: Content): Document {
  const { omitted } = content.copy;
  if (omitted.length === 0) return { copy: content.copy, readings: [] };
  const values = [...content.copy.values];
  for (const field of definition.fields) {
    const members = usable(termsIn(definition, content, field)).map((term): AttributeValue => {
      if (field.type === "date") return { S: new Date(Number(term)).toISOString() };
      return { S: field.type === "text" ? textOfTerm(term, field).folded : term };
    });
    const [first, second] = members;
    for (const path of field.from.filter((each) => first && omitted.includes(slotOf(definition, each)))) {
      const slot = slotOf(definition, path);
      values[slot] ??= Object.values(itemOf([[path, second || !first ? { L: members } : first]]))[0];
    }
  }
  return { copy: { values, omitted: omitted.filter((slot) => !values[slot]) }, readings: [] };
}
