/** Document numbers in ascending order. */
export type DocList = Uint32Array;

/** A set of documents, as a bit for each. It is filled first, and never changed once it is in use. */
export class DocSet {
  /** Every document's number is below this. */
  readonly capacity: number;
  readonly #words: Int32Array;
  /** For each word, how many bits are set in those before it. */
  #ranks?: Uint32Array;
  #list?: DocList;

  constructor(capacity: number, lists: readonly DocList[] = []) {
    this.capacity = capacity;
    this.#words = new Int32Array(Math.ceil(capacity / 32));
    for (const docs of lists) for (let i = 0; i < docs.length; i++) this.add(docs[i] as number);
  }

  static all(capacity: number): DocSet {
    const set = new DocSet(capacity);
    set.#words.fill(-1, 0, capacity >>> 5);
    for (let doc = capacity & ~31; doc < capacity; doc++) set.add(doc);
    return set;
  }

  static where(capacity: number, isIn: (doc: number) => boolean): DocSet {
    const set = new DocSet(capacity);
    for (let doc = 0; doc < capacity; doc++) if (isIn(doc)) set.add(doc);
    return set;
  }

  /** Takes a 1 or a 0 for each document. There is no branch, because the processor could not predict it. */
  static ofFlags(flags: Uint8Array): DocSet {
    const set = new DocSet(flags.length);
    for (let first = 0; first < flags.length; first += 32) {
      let word = 0;
      for (let doc = Math.min(first + 32, flags.length) - 1; doc >= first; doc--)
        word = (word << 1) | (flags[doc] as number);
      set.#words[first >>> 5] = word;
    }
    return set;
  }

  add(doc: number): void {
    (this.#words[doc >>> 5] as number) |= 1 << (doc & 31);
  }

  has(doc: number): boolean {
    return ((this.#words[doc >>> 5] as number) & (1 << (doc & 31))) !== 0;
  }

  get size(): number {
    const words = this.#words;
    let size = 0;
    for (let i = 0; i < words.length; i++) if (words[i] !== 0) size += bitCount(words[i] as number);
    return size;
  }

  get list(): DocList {
    if (this.#list) return this.#list;
    const [words, docs] = [this.#words, new Uint32Array(this.size)];
    for (let i = 0, found = 0; found < docs.length; i++) {
      // `word & -word` is its lowest bit, and `word & (word - 1)` is the rest.
      for (let word = words[i] as number; word !== 0; word &= word - 1)
        docs[found++] = 32 * i + 31 - Math.clz32(word & -word);
    }
    this.#list = docs;
    return docs;
  }

  /** A document's index in `list`, or -1. An array by this index is as small as the set, however large the corpus is. */
  indexOf(doc: number): number {
    const word = this.#words[doc >>> 5] as number;
    const bit = 1 << (doc & 31);
    if ((word & bit) === 0) return -1;
    this.#ranks ??= ranksOf(this.#words);
    return (this.#ranks[doc >>> 5] as number) + bitCount(word & (bit - 1));
  }

  intersection(others: readonly DocSet[]): DocSet {
    return this.#combined(others, (own, other) => {
      for (let i = 0; i < own.length; i++) (own[i] as number) &= other[i] as number;
    });
  }

  difference(others: readonly DocSet[]): DocSet {
    return this.#combined(others, (own, other) => {
      for (let i = 0; i < own.length; i++) (own[i] as number) &= ~(other[i] as number);
    });
  }

  union(others: readonly DocSet[]): DocSet {
    return this.#combined(others, (own, other) => {
      for (let i = 0; i < own.length; i++) (own[i] as number) |= other[i] as number;
    });
  }

  #combined(others: readonly DocSet[], combine: (own: Int32Array, other: Int32Array) => void): DocSet {
    if (others.length === 0) return this;
    const set = new DocSet(this.capacity);
    set.#words.set(this.#words);
    for (const other of others) combine(set.#words, other.#words);
    return set;
  }
}

function ranksOf(words: Int32Array): Uint32Array {
  const ranks = new Uint32Array(words.length);
  for (let i = 0, count = 0; i < words.length; i++) {
    ranks[i] = count;
    if (words[i] !== 0) count += bitCount(words[i] as number);
  }
  return ranks;
}

/** Adds the bits in pairs, then in fours, and then by bytes. */
function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
