import { inflateRawSync } from "node:zlib";
import pMap from "p-map";
import type { Lease } from "../catalog/lease.ts";
import { SakuinError } from "../errors.ts";
import { pageKey } from "../format/keys.ts";
import { chunks, getEach } from "../store/batches.ts";
import type { Cache } from "../store/cache.ts";
import { type RetryLimits, retry } from "../store/retry.ts";
import { MAX_BATCH_GET } from "../store/store.ts";
import { getOrInsert } from "../values/maps.ts";
import type { Codec } from "./encoding.ts";
import { type Block, PAGE_BYTES, pagesOf, readPageRow } from "./file.ts";
import { Planned, RUN } from "./planned.ts";

const CONCURRENT_READS = 16;
/** What an entry of the cache takes beyond its contents. */
const ENTRY_BYTES = 200;

/** A segment's file: in the index table, or in memory if it has `data`. */
export interface FileSource {
  readonly id: string;
  readonly data?: Buffer;
}

/** What a block is read for, as `explain` shows it. */
export interface Purpose {
  readonly list: "directory" | "ids" | "terms" | "column" | "documents";
  readonly field?: string;
}

/** Hears what is asked for, cached or not, and may refuse it by throwing. */
export interface LoadObserver {
  block(purpose: Purpose, decodedBytes: number): void;
  /** Before each round of reads: the pages that are newly asked for, and those that the cache cannot give. */
  round(asked: readonly Purpose[], unread: readonly Purpose[]): void;
}

export class DamagedSegment extends SakuinError {
  readonly segment: string;

  constructor(index: string, segment: string) {
    super("index.damaged", `A block of index "${index}" is missing or corrupt. Run sakuin verify --repair.`);
    this.segment = segment;
  }
}

export type Loads = Pick<Loader, "load">;

/** For plans that ask for no block. */
export const IN_MEMORY: Loads = { load: async (plan) => plan[RUN]() };

interface Page {
  readonly segment: string;
  readonly number: number;
  readonly purpose: Purpose;
  data?: Buffer;
}

/**
 * Loads blocks for one request or merge. Callers first say all that they `want`, and then one `load` reads it side by
 * side. What has been loaded stays at hand for as long as the loader does, however small the cache is.
 */
export class Loader {
  readonly #lease: Lease;
  readonly #cache: Cache;
  readonly #retries: RetryLimits;
  readonly #observer: LoadObserver | undefined;
  readonly #blocks = new Map<string, Planned<object>>();
  /** By segment, and then by number. */
  readonly #pages = new Map<string, Map<number, Page>>();
  #asked: Purpose[] = [];
  #unread = new Set<Page>();

  constructor(lease: Lease, cache: Cache, retries: RetryLimits, observer?: LoadObserver) {
    this.#lease = lease;
    this.#cache = cache;
    this.#retries = retries;
    this.#observer = observer;
  }

  /** That of the generation whose files it reads. */
  get format(): number {
    return this.#lease.generation.format;
  }

  want<T extends object>(file: FileSource, block: Block, codec: Codec<T>, purpose: Purpose): Planned<T> {
    const name = `${file.id} block ${block.offset}`;
    const known = this.#blocks.get(name);
    if (known) return known as Planned<T>;

    const size = block.rawBytes * codec.expansion + ENTRY_BYTES;
    this.#observer?.block(purpose, size);
    const cached = this.#cache.get(name) as T | undefined;
    const pages = file.data ? [] : pagesOf(block).map((number) => this.#page(file.id, number, purpose, !cached));
    const planned = new Planned((): T => {
      if (cached) return cached;
      const start = file.data ? block.offset : block.offset % PAGE_BYTES;
      const data = file.data ?? Buffer.concat(pages.map((page) => page.data as Buffer));
      const value = codec.decode(inflateRawSync(data.subarray(start, start + block.bytes)));
      this.#cache.set(name, value, { size: codec.sizeOf ? codec.sizeOf(value) + ENTRY_BYTES : size });
      return value;
    });
    this.#blocks.set(name, planned);
    return planned;
  }

  /** Keeps a value in the cache until its slot is asked for with another version, so outdated ones never pile up. */
  keep<T extends { readonly bytes: number }>(slot: string, version: string, compute: () => T): T {
    const known = this.#cache.get(slot) as { version: string; value: T } | undefined;
    if (known?.version === version) return known.value;
    const value = compute();
    this.#cache.set(slot, { version, value }, { size: value.bytes + ENTRY_BYTES });
    return value;
  }

  /** How many pages these blocks would add to those that have been asked for. */
  newPages(files: ReadonlyMap<Block, FileSource>): number {
    const names = new Set<string>();
    for (const [block, { id, data }] of files)
      for (const page of data ? [] : pagesOf(block)) if (!this.#pages.get(id)?.has(page)) names.add(pageName(id, page));
    return names.size;
  }

  /** Reads all that has been asked for so far, also by other plans, and then runs this one. Load one at a time. */
  async load<T>(plan: Planned<T>): Promise<T> {
    const [asked, pages] = [this.#asked, [...this.#unread]];
    [this.#asked, this.#unread] = [[], new Set()];
    this.#observer?.round(
      asked,
      pages.map(({ purpose }) => purpose),
    );
    await this.#read(pages, false);
    // A page that was written a moment ago can be missing from an eventually consistent read.
    await this.#read(
      pages.filter(({ data }) => !data),
      true,
    );
    const lost = pages.find(({ data }) => !data);
    if (lost) throw new DamagedSegment(this.#lease.index, lost.segment);
    return plan[RUN]();
  }

  #page(segment: string, number: number, purpose: Purpose, needsData: boolean): Page {
    const known = getOrInsert(this.#pages, segment, () => new Map());
    if (!known.has(number)) this.#asked.push(purpose);
    const page = getOrInsert(known, number, () => ({ segment, number, purpose }));
    if (needsData) page.data ??= this.#cache.get(pageName(segment, number)) as Buffer | undefined;
    if (needsData && !page.data) this.#unread.add(page);
    return page;
  }

  async #read(pages: readonly Page[], consistent: boolean): Promise<void> {
    const { runtime, generation } = this.#lease;
    const readBatch = async (batch: readonly Page[]): Promise<void> => {
      const keys = batch.map(({ segment, number }) => pageKey(generation, segment, number));
      const request = { table: generation.definition.indexTable, keys, consistent };
      const rows = await retry(runtime, () => getEach(runtime, request), this.#retries);
      for (const [i, page] of batch.entries()) {
        page.data = readPageRow(page.segment, page.number, rows[i]);
        if (page.data)
          this.#cache.set(pageName(page.segment, page.number), page.data, { size: PAGE_BYTES + ENTRY_BYTES });
      }
    };
    await pMap(chunks(pages, MAX_BATCH_GET), readBatch, { concurrency: CONCURRENT_READS });
  }
}

function pageName(segment: string, page: number): string {
  return `${segment} page ${page}`;
}
