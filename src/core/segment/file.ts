import { crc32, deflateRawSync } from "node:zlib";
import { pageKey } from "../format/keys.ts";
import type { Layout } from "../format/layout.ts";
import type { Item } from "../values/attribute.ts";
import type { Codec } from "./encoding.ts";

// A segment is one immutable file: a directory, and then the blocks of its tables, each compressed by itself. The file
// is stored in pages that just fill the 4 KB by which DynamoDB bills a read, so small blocks share a page.

export const PAGE_BYTES = 4048;
const CHECKSUM_BYTES = 4;
/** What the deflate format puts before up to 64 KB that it does not compress. */
const DEFLATE_HEADER_BYTES = 5;
const PADDING_STEP = 64;
const SMALLEST_PADDED_BYTES = 1024;
const DATA = "d";

/** A block on its way into a file. */
export interface NewBlock {
  readonly raw: Buffer;
  /** Not above any key in this block, and above every key in the one before. */
  readonly key?: string;
  /** How many documents it covers. */
  readonly count?: number;
  /** Its size in the file can then be told from its own. */
  readonly uncompressed?: boolean;
}

/** Where a block is in its file. */
export interface Block {
  readonly offset: number;
  readonly bytes: number;
  /** Roughly its size before compression, which tells the memory that it takes. */
  readonly rawBytes: number;
}

export interface Table {
  readonly blocks: readonly Block[];
  readonly keys: readonly string[];
  /** The first document that each block covers. */
  readonly firsts: readonly number[];
}

/** By the id of an older segment: its documents that this one replaces or removes. */
export type Deletions = ReadonlyMap<string, readonly number[]>;

export interface Directory {
  readonly tables: ReadonlyMap<string, Table>;
  readonly deletions: Deletions;
}

export interface SegmentFile {
  readonly data: Buffer;
  /** The file's first block. */
  readonly directory: Block;
  /** The size of all blocks before compression. */
  readonly rawBytes: number;
}

type StoredTable = [name: string, bytes: number[], rawBytes: number[], keys: string[], counts: number[]];
type StoredDirectory = [tables: StoredTable[], deletions: [segment: string, distances: number[]][]];

export class FileWriter {
  readonly #tables: StoredTable[] = [];
  readonly #blocks: Buffer[] = [];
  #rawBytes = 0;

  /** Each block is compressed as it comes, so only one is ever held raw. */
  addTable(name: string, blocks: Iterable<NewBlock>): void {
    const table: StoredTable = [name, [], [], [], []];
    const [, bytes, rawBytes, keys, counts] = table;
    for (const { raw, key, count, uncompressed } of blocks) {
      const deflated = deflateRawSync(raw, uncompressed ? { level: 0 } : {});
      // zlib's result is a view of a 16 KB buffer, which thousands of small blocks must not keep alive.
      const packed = Buffer.concat([deflated], uncompressed ? deflated.length : paddedSize(deflated.length));
      this.#blocks.push(packed);
      this.#rawBytes += raw.length;
      bytes.push(packed.length);
      rawBytes.push(roughSize(raw.length));
      if (key !== undefined) keys.push(key);
      if (count !== undefined) counts.push(count);
    }
    this.#tables.push(table);
  }

  finish(deletions: Deletions): SegmentFile {
    const distances = (docs: readonly number[]): number[] =>
      docs.toSorted((a, b) => a - b).map((doc, i, sorted) => doc - (sorted[i - 1] ?? 0));
    const stored: StoredDirectory = [this.#tables, [...deletions].map(([id, docs]) => [id, distances(docs)])];
    const raw = Buffer.from(JSON.stringify(stored));
    const packed = deflateRawSync(raw);
    const directory = { offset: 0, bytes: packed.length, rawBytes: raw.length };
    const nextBlock = blocksAfter(directory);
    const parts: Buffer[] = [packed];
    let end = packed.length;
    for (const block of this.#blocks) {
      const { offset } = nextBlock(block.length);
      parts.push(Buffer.alloc(offset - end), block);
      end = offset + block.length;
    }
    return { data: Buffer.concat(parts), directory, rawBytes: this.#rawBytes + raw.length };
  }
}

// Every new reader reads the whole directory, much of which is the two sizes of each block. Round sizes repeat, and so
// compress far better than exact ones.

/** Inflating ignores the zeros that follow a block. One that fits a page still does. */
function paddedSize(bytes: number): number {
  if (bytes < SMALLEST_PADDED_BYTES) return bytes;
  const padded = Math.ceil(bytes / PADDING_STEP) * PADDING_STEP;
  return bytes <= PAGE_BYTES ? Math.min(padded, PAGE_BYTES) : padded;
}

/** To four binary digits. */
function roughSize(bytes: number): number {
  const step = 2 ** Math.max(0, Math.floor(Math.log2(bytes)) - 3);
  return Math.round(bytes / step) * step;
}

/** Each call of the result says where the file's next block is. One that fits a page is never split between two. */
function blocksAfter(directory: Block): (bytes: number, rawBytes?: number) => Block {
  let end = directory.bytes;
  return (bytes, rawBytes = 0) => {
    const room = PAGE_BYTES - (end % PAGE_BYTES);
    const offset = bytes > room && bytes <= PAGE_BYTES ? end + room : end;
    end = offset + bytes;
    return { offset, bytes, rawBytes };
  };
}

/** Where uncompressed blocks of these sizes are, if they are the first after the directory. */
export function uncompressedBlocksAfter(directory: Block, sizes: readonly number[]): Block[] {
  const nextBlock = blocksAfter(directory);
  return sizes.map((rawBytes) => nextBlock(rawBytes + DEFLATE_HEADER_BYTES, rawBytes));
}

export function directoryCodec(directory: Block): Codec<Directory> {
  const decode = (raw: Buffer): Directory => {
    const [tables, deletions]: StoredDirectory = JSON.parse(raw.toString());
    const nextBlock = blocksAfter(directory);
    const tableOf = ([name, sizes, rawSizes, keys, counts]: StoredTable): [string, Table] => {
      const blocks = sizes.map((bytes, i) => nextBlock(bytes, rawSizes[i]));
      return [name, { blocks, keys, firsts: runningSums([0, ...counts]) }];
    };
    return {
      tables: new Map(tables.map(tableOf)),
      deletions: new Map(deletions.map(([id, distances]) => [id, runningSums(distances)])),
    };
  };
  return { decode, expansion: 5 };
}

function runningSums(values: readonly number[]): number[] {
  let sum = 0;
  return values.map((value) => {
    sum += value;
    return sum;
  });
}

/** The shortest key that is above `before` and not above `first`. */
export function keyBetween(before: string | undefined, first: string): string {
  if (before === undefined) return "";
  let shared = 0;
  while (shared < first.length && before[shared] === first[shared]) shared++;
  return first.slice(0, shared + 1);
}

export function pagesOf({ offset, bytes }: Pick<Block, "offset" | "bytes">): number[] {
  const pages: number[] = [];
  for (let page = Math.floor(offset / PAGE_BYTES); page * PAGE_BYTES < offset + bytes; page++) pages.push(page);
  return pages;
}

export function pageRow(layout: Layout, segment: string, file: Buffer, page: number): Item {
  const data = file.subarray(page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
  return { ...pageKey(layout, segment, page), [DATA]: { B: Buffer.concat([checksum(segment, page, data), data]) } };
}

/** Undefined if the row is absent, corrupt, or another page's. */
export function readPageRow(segment: string, page: number, row: Item | undefined): Buffer | undefined {
  const stored = Buffer.from(row?.[DATA]?.B ?? []);
  const data = stored.subarray(CHECKSUM_BYTES);
  return stored.subarray(0, CHECKSUM_BYTES).equals(checksum(segment, page, data)) ? data : undefined;
}

function checksum(segment: string, page: number, data: Buffer): Buffer {
  const bytes = Buffer.alloc(CHECKSUM_BYTES);
  bytes.writeUInt32BE(crc32(data, crc32(`${segment}/${page}`)));
  return bytes;
}
