import type { Lease } from "../../catalog/lease.ts";
import type { Scope } from "../../format/keys.ts";
import type { Layout } from "../../format/layout.ts";
import type { Bytes } from "../../values/bytes.ts";
import { getOrInsert } from "../../values/maps.ts";
import type { FieldValue } from "../../values/value-type.ts";
import type { Account } from "../account.ts";
import type { ReadReport } from "../answer.ts";
import type { Filter } from "../compile/filter.ts";
import { Heads } from "./heads.ts";
import type { Range } from "./range.ts";
import { RangeReader } from "./range-reader.ts";

/** In the account's measure: starting on a clause, and testing one value. */
const CLAUSE_WORK = 20;
const TEST_WORK = 2;

/** All that one request has read in one scope, so that its page, total and facets pay for no row twice. */
export class Reads {
  readonly lease: Lease;
  readonly scope: Scope;
  readonly consistent: boolean;
  readonly heads: Heads;
  readonly account: Account;
  readonly #readers = new Map<string, RangeReader>();

  constructor(lease: Lease, scope: Scope, consistent: boolean, account: Account) {
    this.lease = lease;
    this.scope = scope;
    this.consistent = consistent;
    this.heads = new Heads(lease, consistent);
    this.account = account;
  }

  /** What is left of the read budget, in the units of eventually consistent reads. */
  readonly unitsLeft = (): number => this.account.unitsLeft / (this.consistent ? 2 : 1);

  get layout(): Layout {
    return this.lease.generation;
  }

  /** The reader of a range from its start, or from just past `after`. */
  reader(range: Range, after?: Bytes): RangeReader {
    const { partitions, prefixes, intervals, descending } = range;
    const key = JSON.stringify([partitions, prefixes, intervals, descending, after]);
    return getOrInsert(this.#readers, key, () => new RangeReader(this, range, after));
  }

  /** Call before testing an item's values against a filter. */
  countWork({ clauses }: Filter, values: readonly FieldValue[]): void {
    for (const { tests } of clauses) this.account.work(CLAUSE_WORK + TEST_WORK * tests.length * values.length);
  }

  report(): ReadReport {
    const price = this.consistent ? 2 : 1;
    const read = [...this.#readers.values()].filter(({ readUnits }) => readUnits > 0);
    const ranges = read.map(({ range: { field }, entries, complete, readUnits }) => {
      return {
        list: "sorted" as const,
        field: field.name,
        entries: entries.length,
        complete,
        readUnits: price * readUnits,
      };
    });
    return { ranges, heads: { count: this.heads.count, readUnits: price * this.heads.readUnits } };
  }
}
