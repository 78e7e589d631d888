import { type Document, idOfDocument } from "../../analysis/document.ts";
import type { Lease } from "../../catalog/lease.ts";
import type { Field } from "../../definition/config.ts";
import { SakuinError } from "../../errors.ts";
import { type Content, termsIn } from "../../format/content.ts";
import { type Copy, copyFromAttributes, slotOf } from "../../format/copy.ts";
import { readHead, visibleContent } from "../../format/head.ts";
import { type ItemId, SAMPLE_RATIO } from "../../format/item-id.ts";
import { headKey, ownerOf, type Scope, samplePartition, sortedPartition, suffixPartition } from "../../format/keys.ts";
import { lookupOf, runsOf, textOfTerm } from "../../format/sorted/text-entries.ts";
import { chunks, getAll } from "../../store/batches.ts";
import { retry } from "../../store/retry.ts";
import { MAX_BATCH_GET } from "../../store/store.ts";
import { type Item, itemOf } from "../../values/attribute.ts";
import { encodeStringPrefix, TOP, toBinary } from "../../values/bytes.ts";
import { fold } from "../../values/fold.ts";
import { usable } from "../../values/value-type.ts";
import type { CompiledQuery } from "../compile/compiled.ts";
import { type Cost, LEAST_READ, MAX_READ_UNITS, READ_RETRIES } from "../meter.ts";
import type { Query } from "../query.ts";
import type { Hit, Search } from "../search.ts";
import { leanestField } from "../sorted/choose-ranges.ts";
import type { Spelling } from "../text/spelling.ts";
import { Budget } from "./budget.ts";
import { ENOUGH_HITS } from "./interpret.ts";
import { SegmentSearch, type SegmentSearchOptions } from "./search.ts";
import { snapshotOf } from "./snapshot.ts";

// Version 0.2 stored text in a sorted index. Until its successor is ready, a request on text reads the items that may
// match into a segment in memory, and is answered from that. This costs more, but needs no second evaluator.

/** The most items that one request reads from a whole list, and about what each costs there. */
const MOST_ITEMS = 100_000;
const UNITS_PER_LISTED_ITEM = 0.03;

export interface Format2Request {
  readonly lease: Lease;
  readonly scope: Scope;
  readonly consistent: boolean;
  readonly cost: Cost;
}

interface Lookup {
  readonly field: Field;
  readonly letters: string;
}

export function needsText({ text, filters }: CompiledQuery): boolean {
  return text !== undefined || filters.some(({ field }) => field.type === "text");
}

export async function searchFormat2(
  request: Format2Request,
  query: CompiledQuery,
  kind: Query["kind"],
): Promise<Search> {
  const { lease, scope } = request;
  const { generation } = lease;
  const size =
    SAMPLE_RATIO * (await readRows(request, samplePartition(generation, scope), "", MOST_ITEMS / SAMPLE_RATIO)).length;
  const isSmall = size < MOST_ITEMS;
  const { words = [], corrected = [], dropped = [] } = query.cursor?.interpretation ?? {};
  const wasLoosened = corrected.length + dropped.length > 0 || words.some(({ whole }) => whole);

  const lookups = wasLoosened ? undefined : lookupsOf(query);
  const entries = lookups && (await readSuffixes(request, lookups));
  const carriesAll = lookups?.every(({ field }) => field.carry === "all") ?? false;
  if (entries && (carriesAll || !isSmall || LEAST_READ * entries.length <= UNITS_PER_LISTED_ITEM * size)) {
    const narrow = await searchAmong(request, entries, carriesAll, query, { kind, asTyped: true });
    if (!query.text || !isSmall || query.cursor || narrow.wordHits >= ENOUGH_HITS) return narrow.search;
  }
  if (!isSmall) refuse(lease);
  const shards = Array.from({ length: generation.definition.shards }, (_, shard) =>
    readRows(request, sortedPartition(generation, leanestField(generation), scope, shard)),
  );
  return (await searchAmong(request, (await Promise.all(shards)).flat(), true, query, { kind })).search;
}

/** Suffixes of which every match has one: those of the longest word of `q`, or else of the longest condition on a text. */
function lookupsOf({ text, filters }: CompiledQuery): Lookup[] | undefined {
  const lettersOf = (folded: string): string =>
    runsOf(folded)[0]
      ?.map(({ character }) => character)
      .join("") ?? "";
  // Where a spelling has a gap between two letters, the text may have a space, which ends a suffix.
  const ofSpelling = ({ letters, gaps }: Spelling): string =>
    lettersOf(letters.map((letter, at) => (gaps[at] ? ` ${letter}` : letter)).join(""));
  const choices = text
    ? [...text.words.words, ...text.words.phrases].map(({ spellings }) =>
        text.fields.flatMap((field) => spellings.map((spelling) => ({ field, letters: ofSpelling(spelling) }))),
      )
    : filters
        .filter(({ field, acceptsMissing }) => field.type === "text" && !acceptsMissing)
        .flatMap(({ field, clauses }) =>
          clauses
            .filter(({ operator }) => operator !== "exists")
            .map(({ operands }) => operands.map((operand) => ({ field, letters: lettersOf(fold(operand)) }))),
        );
  const shortest = (choice: readonly Lookup[]): number =>
    Math.min(...choice.map(({ letters }) => Buffer.byteLength(letters)));
  return choices.filter((choice) => shortest(choice) > 0).sort((a, b) => shortest(b) - shortest(a))[0];
}

async function readSuffixes(request: Format2Request, lookups: readonly Lookup[]): Promise<Item[]> {
  const ranges = new Map<string, [string, string]>();
  for (const { field, letters } of lookups) {
    const { sections, prefix } = lookupOf(field, letters);
    for (const partition of sections.map((section) =>
      suffixPartition(request.lease.generation, field, request.scope, section),
    )) {
      ranges.set(partition + prefix, [partition, prefix]);
    }
  }
  return (
    await Promise.all([...ranges.values()].map(([partition, prefix]) => readRows(request, partition, prefix)))
  ).flat();
}

async function readRows(
  { lease, consistent, cost }: Format2Request,
  name: string,
  prefix = "",
  most?: number,
): Promise<Item[]> {
  const { runtime, generation } = lease;
  const start = encodeStringPrefix(prefix);
  const between = prefix ? { name: "sk", from: { B: toBinary(start) }, to: { B: toBinary(start + TOP) } } : undefined;
  const request = {
    table: generation.definition.indexTable,
    partition: { name: "pk", value: { S: name } },
    between,
    consistent,
    limit: most,
  };
  const rows: Item[] = [];
  let after: Item | undefined;
  do {
    if (cost.readUnits > MAX_READ_UNITS) refuse(lease);
    const page = await retry(runtime, () => runtime.store.query({ ...request, after }), READ_RETRIES);
    for (const row of page.items) rows.push(row);
    after = page.next;
  } while (after && rows.length < (most ?? Number.POSITIVE_INFINITY));
  return rows;
}

/** If the entries `holdAll` of their items that fits, only the items that did not fit need their heads. */
async function searchAmong(
  { lease, consistent, cost }: Format2Request,
  entries: readonly Item[],
  holdAll: boolean,
  query: CompiledQuery,
  options: SegmentSearchOptions,
): Promise<{ search: Search; wordHits: number }> {
  const { runtime, generation } = lease;
  const { definition } = generation;
  const contents = new Map<ItemId, Content | undefined>();
  for (const row of entries) {
    const copy = copyFromAttributes(definition, row);
    contents.set(
      ownerOf(row),
      contents.get(ownerOf(row)) ?? (holdAll && copy.omitted.length === 0 ? { copy } : undefined),
    );
  }
  const keys = [...contents].flatMap(([id, content]) => (content ? [] : [headKey(generation, id)]));
  for (const batch of chunks(keys, MAX_BATCH_GET)) {
    if (cost.readUnits > MAX_READ_UNITS) refuse(lease);
    const heads = await retry(
      runtime,
      () => getAll(runtime, { table: definition.indexTable, keys: batch, consistent }),
      READ_RETRIES,
    );
    for (const row of heads) contents.set(ownerOf(row), visibleContent(readHead(generation, row)));
  }

  const documents = [...contents.values()].flatMap((content) => (content ? documentOf(lease, content) : []));
  // A head may show that the item has moved to another tenant since its entry was read.
  const found = await SegmentSearch.start(
    snapshotOf(lease, documents, new Budget(MAX_READ_UNITS)),
    { ...definition, require: [] },
    query,
    options,
  );
  const asStored = (hit: Hit): Hit => ({
    ...hit,
    copy: contents.get(idOfDocument(definition, { copy: hit.copy, readings: [] }))?.copy as Copy,
  });
  const search: Search = {
    interpretation: found.interpretation,
    page: async (limit) => found.page(limit).then((page) => ({ ...page, hits: page.hits.map(asStored) })),
    count: (needs) => found.count(needs),
    matches: (filters, needs) => found.matches(filters, needs),
    related: async () => (await found.related()).map(asStored),
    plan: () => found.plan(),
  };
  return { search, wordHits: found.wordHits };
}

/** Of a text that is too large for a hit, the head has only the folded form, which is searched in its place. */
function documentOf({ generation: { definition } }: Lease, content: Content): Document {
  const values = [...content.copy.values];
  for (const field of definition.fields.filter(({ type }) => type === "text")) {
    const path = field.from.find((each) => content.copy.omitted.includes(slotOf(definition, each)));
    const texts = path
      ? usable(termsIn(definition, content, field)).map((term) => ({ S: textOfTerm(term, field).folded }))
      : [];
    if (path && texts.length > 0) values[slotOf(definition, path)] = Object.values(itemOf([[path, { L: texts }]]))[0];
  }
  return { copy: { values, omitted: content.copy.omitted.filter((slot) => !values[slot]) }, readings: [] };
}

function refuse({ index }: Lease): never {
  throw new SakuinError(
    "index.building",
    `Index "${index}" is being upgraded, and until then this search matches too much of it.`,
  );
}
