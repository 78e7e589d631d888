import type { Column } from "../../segment/column.ts";
import type { Later } from "../../segment/loader.ts";
import type { Segment } from "../../segment/segment.ts";
import { textLength } from "../../segment/tables.ts";
import { accepts, type Clause, type Filter } from "../compile/filter.ts";
import { spellingsOfCondition } from "../text/spelling.ts";
import type { Budget } from "./budget.ts";
import { findSpelling } from "./find-spelling.ts";
import { Occurrences } from "./occurrences.ts";

/** What testing one term against one operand takes, in the budget's measure. */
const TEST_WORK = 100;

/** Asks for the blocks, and gives a 1 for each document of the segment that meets the filter. */
export function documentsMeeting(segment: Segment, filter: Filter, budget: Budget): Later<Uint8Array> {
  budget.work(2 * segment.size);
  if (filter.field.type === "text") return textsMeeting(segment, filter, budget);
  const column = segment.column(filter.field);
  return () => {
    const { codes } = column();
    const met = codesMeeting(column(), filter, budget);
    const flags = new Uint8Array(codes.length);
    for (let doc = 0; doc < codes.length; doc++) flags[doc] = met[codes[doc] as number] as number;
    return flags;
  };
}

/** Terms are in order, so where the tests are plain intervals, one term stands for all between two of their bounds. */
function codesMeeting(column: Column, filter: Filter, budget: Budget): Uint8Array {
  const tests = filter.clauses.flatMap((clause) => clause.tests);
  const met = new Uint8Array(column.codeCount);
  const verdict = (code: number): number => {
    const terms = column.termsOf(code);
    budget.work(TEST_WORK * (1 + terms.length * tests.length));
    return Number(accepts(filter, terms));
  };
  const firstList = column.terms.length + 1;
  const bounds = tests.every(({ exact }) => exact)
    ? tests
        .flatMap(({ intervals }) => intervals.flatMap(({ from, to }) => [from, to]))
        .map((key) => column.firstCodeFrom(key))
    : column.terms.map((_, place) => place + 1);
  const starts = [...new Set([0, 1, ...bounds, firstList])].sort((a, b) => a - b);
  for (const [place, start] of starts.slice(0, -1).entries()) met.fill(verdict(start), start, starts[place + 1]);
  for (let code = firstList; code < met.length; code++) met[code] = verdict(code);
  return met;
}

/** Each clause may be met by another of the field's texts. */
function textsMeeting(segment: Segment, { field, clauses, acceptsMissing }: Filter, budget: Budget): Later<Uint8Array> {
  const needed = clauses
    .flatMap(alternativesOf)
    .map((spellings) => spellings.map((each) => findSpelling(segment, field, each, budget)));
  const wantsNone = clauses.some(({ operator, operands }) => operator === "exists" && operands[0] === "false");
  // Postings alone tell which documents have a match.
  const info = acceptsMissing || needed.length === 0 ? segment.textInfo(field) : undefined;
  return () => {
    const flags = new Uint8Array(segment.size).fill(Number(!wantsNone));
    for (const alternatives of needed) {
      const found = new Occurrences(segment.size, budget);
      for (const add of alternatives) add(found, 0);
      const { best } = found;
      for (let doc = 0; doc < flags.length; doc++) if (best[doc] === 0) flags[doc] = 0;
    }
    info?.().forEach((packed, doc) => {
      if (textLength(packed) === 0) flags[doc] = Number(acceptsMissing && packed === 0);
    });
    return flags;
  };
}

/** Lists of spellings, of each of which a text must have one. An operand that folds to nothing is in every text. */
function alternativesOf({ operator, operands }: Clause): ReturnType<typeof spellingsOfCondition> {
  if (operator === "exists") return [];
  const lists = operands.flatMap((operand) => spellingsOfCondition(operator, operand));
  if (operator === "eq") return [lists.flat()];
  return lists.filter(([first]) => first && (first.letters.length > 0 || /[ -\uffff]/.test(first.gaps.join(""))));
}
