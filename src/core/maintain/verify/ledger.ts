import { hash } from "node:crypto";
import { bucketOf, type ItemId } from "../../format/item-id.ts";
import { REVISION } from "../../store/store.ts";
import { fingerprint, type Item } from "../../values/attribute.ts";

const BUCKETS = 2 ** 18;
// So a full ledger is saved in 2 MB, and a bucket that differs ends at zero once in 10^12 times.
const BUCKET_BYTES = 3;
const SUM_BYTES = 5;
const MODULUS = 256 ** SUM_BYTES;

/** All of a row that follows from the source: everything but the value of its revision. */
export function rowFingerprint(row: Item): string {
  return fingerprint(row[REVISION] ? { ...row, [REVISION]: { NULL: true } } : row);
}

/**
 * Compares two tables in fixed memory and in any order. The hash of each expected row is added to its item's bucket,
 * and that of each row found is taken away, so only items in a bucket that does not end at zero need a closer look.
 */
export class Ledger {
  readonly #sums = new Map<number, number>();

  constructor(saved: Buffer = Buffer.alloc(0)) {
    for (let at = 0; at < saved.length; at += BUCKET_BYTES + SUM_BYTES) {
      this.#sums.set(saved.readUIntBE(at, BUCKET_BYTES), saved.readUIntBE(at + BUCKET_BYTES, SUM_BYTES));
    }
  }

  /** Counts the row in its item's bucket, and in a total that ends at zero if all of its rows agree. */
  tally(total: { balance: number }, id: ItemId, row: Item, as: "expected" | "found"): void {
    const digest = hash("sha256", rowFingerprint(row), "buffer").readUIntBE(0, SUM_BYTES);
    const amount = as === "expected" ? digest : MODULUS - digest;
    total.balance = (total.balance + amount) % MODULUS;
    const bucket = bucketOf(id, BUCKETS);
    const sum = ((this.#sums.get(bucket) ?? 0) + amount) % MODULUS;
    if (sum === 0) this.#sums.delete(bucket);
    else this.#sums.set(bucket, sum);
  }

  suspects(id: ItemId): boolean {
    return this.#sums.has(bucketOf(id, BUCKETS));
  }

  clear(): void {
    this.#sums.clear();
  }

  toBytes(): Buffer {
    const bytes = Buffer.alloc(this.#sums.size * (BUCKET_BYTES + SUM_BYTES));
    let at = 0;
    for (const [bucket, sum] of this.#sums) {
      at = bytes.writeUIntBE(sum, bytes.writeUIntBE(bucket, at, BUCKET_BYTES), SUM_BYTES);
    }
    return bytes;
  }
}
