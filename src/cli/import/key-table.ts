import { hash } from "node:crypto";

// A slot is six 32-bit words: the row's number, 96 bits of the key's hash and 64 bits of the item's.
const [ROW, KEY, CONTENT, SLOT_WORDS] = [0, 1, 4, 6];
/** Each shard grows by itself, so that growing never holds the whole table twice. */
const SHARDS = 256;
const MAX_LOAD = 0.8;

export interface KeyEntry {
  /** Counted from 1. */
  readonly row: number;
  /** Whether that row has the content that was asked about. */
  readonly same: boolean;
}

interface Shard {
  words: Uint32Array;
  size: number;
}

/**
 * One row number for each key of a file, in 30 to 60 bytes whatever the size of the key and the item. It is a hash
 * table with linear probing, because a Map takes several times that and holds no more than 16 million keys.
 */
export class KeyTable {
  size = 0;
  readonly #shards = new Map<number, Shard>();

  /** Gives the entry that the key had. The new row takes its place if there was none, or if `replace` is set. */
  add(key: string, content: string, row: number, replace: boolean): KeyEntry | undefined {
    const { shard, slot, wanted } = this.#find(key, content);
    const earlier = entryIn(slot, wanted);
    if (!earlier || replace) slot.set(wanted.with(ROW, row));
    if (earlier) return earlier;
    this.size++;
    if (++shard.size * SLOT_WORDS > shard.words.length * MAX_LOAD) shard.words = doubled(shard.words);
    return undefined;
  }

  get(key: string, content: string): KeyEntry | undefined {
    const { slot, wanted } = this.#find(key, content);
    return entryIn(slot, wanted);
  }

  #find(key: string, content: string): { shard: Shard; slot: Uint32Array; wanted: Uint32Array } {
    const [number = 0, ...keyHash] = hashWords(key, 1 + CONTENT - KEY);
    const wanted = Uint32Array.of(0, ...keyHash, ...hashWords(content, SLOT_WORDS - CONTENT));
    const shard = this.#shards.get(number % SHARDS) ?? { words: new Uint32Array(4 * SLOT_WORDS), size: 0 };
    this.#shards.set(number % SHARDS, shard);
    return { shard, slot: slotFor(shard.words, wanted), wanted };
  }
}

function hashWords(text: string, count: number): number[] {
  const digest = hash("sha256", text, "buffer");
  return Array.from({ length: count }, (_, word) => digest.readUInt32BE(4 * word));
}

/** The slot that has this key, or else the empty one where it belongs. */
function slotFor(words: Uint32Array, wanted: Uint32Array): Uint32Array {
  for (let at = ((wanted[KEY] ?? 0) * SLOT_WORDS) % words.length; ; at = (at + SLOT_WORDS) % words.length) {
    const slot = words.subarray(at, at + SLOT_WORDS);
    if (slot[ROW] === 0 || agree(slot, wanted, KEY, CONTENT)) return slot;
  }
}

function entryIn(slot: Uint32Array, wanted: Uint32Array): KeyEntry | undefined {
  const row = slot[ROW];
  return row ? { row, same: agree(slot, wanted, CONTENT, SLOT_WORDS) } : undefined;
}

function agree(a: Uint32Array, b: Uint32Array, from: number, to: number): boolean {
  for (let word = from; word < to; word++) if (a[word] !== b[word]) return false;
  return true;
}

function doubled(words: Uint32Array): Uint32Array {
  const larger = new Uint32Array(2 * words.length);
  for (let at = 0; at < words.length; at += SLOT_WORDS) {
    const slot = words.subarray(at, at + SLOT_WORDS);
    if (slot[ROW] !== 0) slotFor(larger, slot).set(slot);
  }
  return larger;
}
