import { type Numbered, STATE } from "../../../segment/column/codes.ts";
import type { Column, Fill } from "../../../segment/column/column.ts";
import { Planned } from "../../../segment/planned.ts";
import type { Test } from "../../../values/value-type.ts";
import { type Filter, isExists, rejectsMissing } from "../../compile/filter.ts";
import type { Corpus } from "../corpus.ts";
import { DocSet } from "../doc-set.ts";
import { failing, TEST_WORK, testOf } from "./value-tests.ts";

/** What looking at one value in a list or range takes, in the account's measure. */
const VALUE_WORK = 4;

/** `accepts` and `rejects` for all documents at once, on a field that is no text. */
export function valuesMeeting(corpus: Corpus, filter: Filter, negated: boolean): Planned<DocSet> {
  const { account } = corpus;
  const { field, clauses, acceptsMissing } = filter;
  const byDocument = (plan: (column: Column) => Planned<Fill>, work = 0): Planned<Uint8Array> =>
    Planned.all([corpus.numbering, Planned.all(corpus.columns(field).map(plan))]).map(([{ size, parts }, fills]) => {
      account.work((2 + work) * size);
      const target = new Uint8Array(size);
      for (const [i, fill] of fills.entries()) account.overhead(VALUE_WORK * fill(target, parts[i] as Numbered));
      return target;
    });
  const having = (test: Test): Planned<DocSet> => {
    account.overhead(2 * TEST_WORK * test.intervals.length * corpus.segments.length);
    // How many terms must be looked at depends on how the items fall into segments, so each item counts as one.
    const work = account.hidesItems && !test.exact ? TEST_WORK : 0;
    return byDocument((column) => column.having(test), work).map(DocSet.ofFlags);
  };

  const exclusions = clauses.filter(({ operator }) => operator === "ne");
  const others = clauses.filter(({ operator }) => operator !== "ne");
  // Each clause may be met by another of many values. Otherwise one value must meet all.
  const needs = field.many || others.length === 0 ? others.map((clause) => [clause]) : [others];
  const isPlain = exclusions.length === 0 && !acceptsMissing && !negated;
  return Planned.all([
    Planned.all(needs.map((each) => having(testOf(each, account)))),
    exclusions.length > 0 ? having(failing(testOf(exclusions, account))) : undefined,
    isPlain ? undefined : byDocument((column) => column.states()),
  ]).map(([[first, ...rest], excluded, states]) => {
    const met = first?.intersection(rest);
    if (!states) return met as DocSet;
    const verdicts = verdictsOf(filter, negated);
    return DocSet.where(states.length, (doc) => {
      const kind = ((states[doc] as number) << 2) | (met?.has(doc) === false ? 0 : 2) | (excluded?.has(doc) ? 1 : 0);
      return verdicts[kind] === 1;
    });
  });
}

/**
 * The answer for each kind of document. The bits of a kind are its `STATE`, whether it meets the clauses other than
 * `ne`, and whether it has a value that `ne` excludes.
 */
function verdictsOf(filter: Filter, negated: boolean): Uint8Array {
  const hasExclusions = filter.clauses.some(({ operator }) => operator === "ne");
  const wantsNone = filter.clauses.some((clause) => isExists(clause, false));
  const verdictOf = (state: number, meetsOthers: boolean, isExcluded: boolean): boolean => {
    if (state === 0) return negated ? rejectsMissing(filter) : filter.acceptsMissing;
    if (state === STATE.usable) return (meetsOthers && !isExcluded) !== negated;
    // An unusable value may be anything: `ne` is never sure to hold, and no other clause is sure to fail.
    if (negated) return isExcluded || (wantsNone && (state & STATE.usable) !== 0);
    return meetsOthers && !hasExclusions;
  };
  return new Uint8Array(16).map((_, facts) => Number(verdictOf(facts >> 2, (facts & 2) !== 0, (facts & 1) !== 0)));
}
