import { passagesOf } from "../analysis/passages.ts";
import type { Field } from "../definition/config.ts";
import type { Definition } from "../definition/definition.ts";
import { fieldValuesIn } from "../format/content.ts";

import type { ItemId } from "../format/item-id.ts";
import { type Layout, WHOLE_COLUMNS_FORMAT } from "../format/layout.ts";
import { type Document, idOfDocument } from "../format/search/document.ts";
import type { MergeLimits } from "../store/merging.ts";
import { type Bytes, compareBytes } from "../values/bytes.ts";
import { firstCharacters, SORTED_CHARACTERS } from "../values/text.ts";
import { type FieldValue, UNUSABLE, usable } from "../values/value-type.ts";
import { columnTables } from "./column/blocks.ts";
import { dictionaryOf } from "./column/dictionary.ts";
import { documentToLine, orderKeyOf } from "./documents.ts";
import { LINES, NUMBERS } from "./encoding.ts";
import { type Deletions, FileWriter, keyBetween, type NewBlock, type SegmentFile } from "./file.ts";
import { newFilterBlocks } from "./id-filter.ts";
import { idBlocks, prefixBlocks } from "./ids.ts";
import { PostingsWriter } from "./postings.ts";
import { fieldTable, packTextInfo } from "./tables.ts";
import { type PassagesOfDoc, TextScan } from "./text-scan.ts";

/** Before compression. Larger blocks compress better, but a hit would then often cost two pages. */
const DOCUMENT_BLOCK_BYTES = 6000;
/** What a distinct term weighs beyond its bytes: a merge holds each as an object. */
const TERM_WEIGHT = 30;
/** A size of blocks at which no column is split. */
const WHOLE_COLUMNS = Number.POSITIVE_INFINITY;

export interface BuiltSegment extends SegmentFile {
  /** The number of its documents. */
  readonly size: number;
  /** About in proportion to the memory and time that merging it takes. */
  readonly weight: number;
}

/** A segment that is never stored. Its file has no terms, words or filter of ids. */
export interface PendingSegment extends SegmentFile {
  readonly size: number;
  /** By the name of each text field. */
  readonly texts: ReadonlyMap<string, TextScan>;
}

interface Sorted {
  readonly document: Document;
  readonly id: ItemId;
  readonly key: Bytes;
}

/** Packs the documents of distinct items, for a merge to store. */
export function buildSegment(
  { definition, format }: Omit<Layout, "id">,
  documents: readonly Document[],
  { columnBlockBytes }: MergeLimits,
  deletions: Deletions = new Map(),
): BuiltSegment {
  const sorted = inOrder(definition, documents);
  let termCount = 0;
  const addTerms = (file: FileWriter, field: Field, passages: PassagesOfDoc): void => {
    const postings = new PostingsWriter(field.substrings !== false);
    for (const doc of sorted.keys()) postings.add(doc, passages(doc));
    for (const [table, blocks] of postings.tables()) file.addTable(fieldTable(definition, field, table), blocks);
    file.addTable(fieldTable(definition, field, "words"), [{ raw: LINES.encode([...postings.words].sort()) }]);
    termCount += postings.termCount;
  };
  // The release that made a generation must be able to read it again after a rollback.
  const blockBytes = format === WHOLE_COLUMNS_FORMAT ? WHOLE_COLUMNS : columnBlockBytes;
  const file = new FileWriter();
  file.addTable("id filter", newFilterBlocks(idsOf(sorted), format));
  const built = writeTables(file, definition, sorted, blockBytes, addTerms).finish(deletions);
  return { ...built, size: sorted.length, weight: built.rawBytes + TERM_WEIGHT * termCount };
}

/** Packs the documents of a scope's pending rows, for a reader. */
export function buildPendingSegment(definition: Definition, documents: readonly Document[]): PendingSegment {
  const sorted = inOrder(definition, documents);
  const texts = new Map<string, TextScan>();
  const addScan = (_: FileWriter, field: Field, passages: PassagesOfDoc): void => {
    texts.set(field.name, new TextScan(sorted.length, passages, field.substrings !== false));
  };
  const built = writeTables(new FileWriter(), definition, sorted, WHOLE_COLUMNS, addScan).finish(new Map());
  return { ...built, size: sorted.length, texts };
}

function inOrder(definition: Definition, documents: readonly Document[]): Sorted[] {
  return documents
    .map((document) => {
      const id = idOfDocument(definition, document);
      return { document, id, key: orderKeyOf(definition, document, id) };
    })
    .sort((a, b) => compareBytes(a.key, b.key));
}

function idsOf(sorted: readonly Sorted[]): ItemId[] {
  return sorted.map(({ id }) => id);
}

function writeTables(
  file: FileWriter,
  definition: Definition,
  sorted: readonly Sorted[],
  columnBlockBytes: number,
  addTerms: (file: FileWriter, field: Field, passages: PassagesOfDoc) => void,
): FileWriter {
  const addColumn = (field: Field, values: readonly (readonly FieldValue[])[]): void => {
    for (const [table, blocks] of columnTables(field, dictionaryOf(field, values), columnBlockBytes))
      file.addTable(fieldTable(definition, field, table), blocks);
  };

  // What most requests need comes early, so that in a small segment it shares the directory's page.
  for (const field of definition.fields.filter(({ type }) => type !== "text")) {
    const values = sorted.map(({ document }) => fieldValuesIn(definition, document, field));
    addColumn(field, values);
  }
  for (const field of definition.fields.filter(({ type }) => type === "text")) {
    const info = new Uint32Array(sorted.length);
    const sortValues = sorted.map(({ document }, doc): FieldValue[] => {
      const values = fieldValuesIn(definition, document, field);
      const [first] = usable(values);
      info[doc] = packTextInfo(first?.length ?? 0, values.includes(UNUSABLE));
      return first === undefined ? [] : [firstCharacters(first, SORTED_CHARACTERS)];
    });
    file.addTable(fieldTable(definition, field, "info"), [{ raw: NUMBERS.encode(info) }]);
    // A field with no usable text has no terms, not even those of a reading.
    addTerms(file, field, (doc) =>
      sortValues[doc]?.length ? passagesOf(definition, (sorted[doc] as Sorted).document, field) : [],
    );
    addColumn(field, sortValues);
  }
  file.addTable("documents", documentBlocks(sorted));
  file.addTable("id prefixes", prefixBlocks(idsOf(sorted)));
  file.addTable("ids", idBlocks(idsOf(sorted)));
  return file;
}

function* documentBlocks(sorted: readonly Sorted[]): Generator<NewBlock> {
  let lines: string[] = [];
  let bytes = 0;
  for (const [doc, { document }] of sorted.entries()) {
    const line = documentToLine(document);
    bytes += Buffer.byteLength(line);
    lines.push(line);
    if (bytes < DOCUMENT_BLOCK_BYTES && doc < sorted.length - 1) continue;
    const first = doc + 1 - lines.length;
    const key = keyBetween(sorted[first - 1]?.key, sorted[first]?.key ?? "");
    yield { raw: LINES.encode(lines), key, count: lines.length };
    [lines, bytes] = [[], 0];
  }
}
