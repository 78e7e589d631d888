import type { TermTable } from "../analysis/tokens.ts";
import type { Lease } from "../catalog/lease.ts";
import type { Field } from "../definition/config.ts";
import type { Definition } from "../definition/definition.ts";
import type { ItemId } from "../format/item-id.ts";
import type { Document } from "../format/search/document.ts";
import { checkDeadline } from "../store/deadline.ts";
import type { RetryLimits } from "../store/retry.ts";
import { bisect } from "../values/bisect.ts";
import { type Bytes, TOP } from "../values/bytes.ts";
import type { PendingSegment } from "./build.ts";
import { BlockedColumn } from "./column/blocked.ts";
import type { Column } from "./column/column.ts";
import { DictionaryColumn } from "./column/dictionary.ts";
import { documentFromLine } from "./documents.ts";
import { BYTES, type Codec, LINES, NUMBERS, type Numbers } from "./encoding.ts";
import { type Block, type Deletions, type Directory, directoryCodec, type Table } from "./file.ts";
import { findInBlock } from "./ids.ts";
import { type FileSource, Loader, type Purpose } from "./loader.ts";
import { directoryOf, type SegmentInfo } from "./manifest.ts";
import { Planned } from "./planned.ts";
import { POSTINGS, type Postings } from "./postings.ts";
import { type FieldTable, fieldTable } from "./tables.ts";

type Contents = Pick<PendingSegment, "size" | "directory"> & Partial<Pick<PendingSegment, "texts">>;

const NO_TABLE: Table = { blocks: [], keys: [], firsts: [0] };

/** Reads one segment. Its directory is at hand, so it can plan the read of any other block. */
export class Segment {
  readonly file: FileSource;
  /** Its documents are numbered from 0 to just below this. */
  readonly size: number;
  readonly definition: Definition;
  readonly #loader: Loader;
  readonly #directory: Directory;
  /** Those of the pending rows, whose file has no terms or words. */
  readonly #texts: Contents["texts"];

  private constructor(
    loader: Loader,
    definition: Definition,
    file: FileSource,
    { size, texts }: Contents,
    directory: Directory,
  ) {
    this.file = file;
    this.size = size;
    this.definition = definition;
    this.#loader = loader;
    this.#directory = directory;
    this.#texts = texts;
  }

  static stored(loader: Loader, definition: Definition, info: SegmentInfo): Planned<Segment> {
    return Segment.open(loader, definition, { id: info.id }, { size: info.size, directory: directoryOf(info) });
  }

  /** The file's id names its blocks in the cache, so it must differ whenever the contents do. */
  static open(loader: Loader, definition: Definition, file: FileSource, contents: Contents): Planned<Segment> {
    const { directory } = contents;
    return loader
      .want(file, directory, directoryCodec(directory), { list: "directory" })
      .map((tables) => new Segment(loader, definition, file, contents, tables));
  }

  get deletions(): Deletions {
    return this.#directory.deletions;
  }

  /** A column that is one block is asked for at once. */
  column(field: Field): Column {
    const table = (name: FieldTable): Table => this.#table(fieldTable(this.definition, field, name));
    if (table("column") !== NO_TABLE)
      return new DictionaryColumn(this.#whole(field, "column", DictionaryColumn.codec(field), "column"));
    const purpose: Purpose = { list: "column", field: field.name };
    return new BlockedColumn(field, {
      table,
      want: (block, codec) => this.#loader.want(this.file, block, codec, purpose),
    });
  }

  /** By document; see `packTextInfo`. */
  textInfo(field: Field): Planned<Numbers> {
    return this.#whole(field, "info", NUMBERS, "column");
  }

  words(field: Field): Planned<string[]> {
    const text = this.#texts?.get(field.name);
    return text ? new Planned(() => text.words()) : this.#whole(field, "words", LINES, "terms");
  }

  /** The terms whose letters are from `from` to `to`, both included. */
  postings(field: Field, kind: TermTable, from: string, to: string): Planned<Postings[]> {
    const text = this.#texts?.get(field.name);
    if (text) return new Planned(() => text.postings(kind, from, to));
    const table = this.#table(fieldTable(this.definition, field, kind));
    const blocks = table.blocks
      .slice(Math.max(0, blockOfKey(table, from)), blockOfKey(table, to) + 1)
      .map((block) => this.#loader.want(this.file, block, POSTINGS, { list: "terms", field: field.name }));
    const inRange = (terms: Postings[]): Postings[] => {
      const firstWhere = (holds: (key: string) => boolean): number =>
        bisect(terms.length, (i) => holds(terms[i]?.key ?? ""));
      return terms.slice(
        firstWhere((key) => key >= from),
        firstWhere((key) => key > to),
      );
    };
    return Planned.all(blocks).map((loaded) => ([] as Postings[]).concat(...loaded.map(inRange)));
  }

  /** The number of an item's document, live or not. */
  find(id: ItemId): Planned<number | undefined> {
    const table = this.#table("ids");
    const block = table.blocks[blockOfKey(table, id)];
    if (!block) return new Planned(() => undefined);
    return this.#loader.want(this.file, block, BYTES, { list: "ids" }).map((records) => findInBlock(records, id));
  }

  /** Of these documents; see `prefixOfId`. */
  idPrefixes(docs: Iterable<number>): Planned<(doc: number) => number> {
    const table = this.#table("id prefixes");
    const blocks: Planned<Buffer>[] = [];
    for (const doc of docs) {
      const i = blockOfDoc(table, doc);
      blocks[i] ??= this.#loader.want(this.file, table.blocks[i] as Block, BYTES, { list: "ids" });
    }
    return Planned.all(blocks).map((loaded) => (doc) => {
      const i = blockOfDoc(table, doc);
      return (loaded[i] as Buffer).readUInt16BE(2 * (doc - (table.firsts[i] as number)));
    });
  }

  document(doc: number): Planned<Document> {
    const { block, first } = this.documentBlock(doc);
    return this.#loader
      .want(this.file, block, LINES, { list: "documents" })
      .map((lines) => documentFromLine(this.definition, lines[doc - first] as string));
  }

  /** The block that holds a document. The order keys in it are not below `from`, and are below `to`. */
  documentBlock(doc: number): { block: Block; first: number; from: Bytes; to: Bytes } {
    const table = this.#table("documents");
    const i = blockOfDoc(table, doc);
    const { blocks, firsts, keys } = table;
    return {
      block: blocks[i] as Block,
      first: firsts[i] as number,
      from: keys[i] ?? "",
      to: keys[i + 1] ?? TOP,
    };
  }

  /** The documents of the block in which this order key would be. All earlier ones are below it, and all later ones above. */
  documentsAround(key: Bytes): { first: number; end: number } {
    const table = this.#table("documents");
    const i = blockOfKey(table, key);
    return { first: table.firsts[i] ?? 0, end: table.firsts[i + 1] ?? 0 };
  }

  #table(name: string): Table {
    return this.#directory.tables.get(name) ?? NO_TABLE;
  }

  #whole<T extends object>(field: Field, table: FieldTable, codec: Codec<T>, list: Purpose["list"]): Planned<T> {
    const [block] = this.#table(fieldTable(this.definition, field, table)).blocks;
    return this.#loader.want(this.file, block as Block, codec, { list, field: field.name });
  }
}

/** The block in which a key would be, or -1 if the table is empty. */
function blockOfKey({ keys }: Table, key: string): number {
  return bisect(keys.length, (i) => (keys[i] as string) > key) - 1;
}

function blockOfDoc({ firsts }: Table, doc: number): number {
  return bisect(firsts.length, (i) => (firsts[i] as number) > doc) - 1;
}

/** For each segment, a 1 for each document that no other segment has replaced or removed. */
export function liveDocuments(segments: readonly Segment[]): Uint8Array[] {
  const live = new Map(segments.map(({ file, size }) => [file.id, new Uint8Array(size).fill(1)]));
  for (const { deletions } of segments) {
    for (const [id, docs] of deletions) {
      // A segment that has been merged away took its deletions into account.
      const flags = live.get(id);
      if (flags) for (const doc of docs) flags[doc] = 0;
    }
  }
  return [...live.values()];
}

/** For work that has no budget to keep: merges and checks. */
export async function openSegments(
  lease: Lease,
  infos: readonly SegmentInfo[],
  retries: RetryLimits,
): Promise<{ loader: Loader; segments: Segment[] }> {
  checkDeadline(lease.runtime.now(), retries.deadline);
  const loader = new Loader(lease, lease.runtime.merging.cache, retries);
  const segments = infos.map((info) => Segment.stored(loader, lease.generation.definition, info));
  return { loader, segments: await loader.load(Planned.all(segments)) };
}
