import type { Field } from "../../../definition/config.ts";
import type { Codes } from "../../../segment/column/codes.ts";
import type { TermBlock, Terms } from "../../../segment/column/terms.ts";
import { Planned } from "../../../segment/planned.ts";
import { getOrInsert } from "../../../values/maps.ts";
import type { Groups } from "../../search.ts";
import type { Corpus } from "../corpus.ts";
import { type DocList, DocSet } from "../doc-set.ts";
import type { GroupOf } from "./rules.ts";

// Under `distinct`, the documents that share a value form a group, in whichever segments they are.

export interface Grouping {
  readonly of: GroupOf;
  /** For collectors, under `distinct`. */
  readonly groups?: Groups;
  /** How many groups these documents are in. */
  countIn(docs: DocList): number;
  /** Those of `docs` whose groups have no document in `taken`. The two lists share none. */
  without(docs: DocList, taken: DocList): DocList;
}

const EACH_ALONE: Grouping = { of: (doc) => doc, countIn: ({ length }) => length, without: (docs) => docs };

/** By the first blocks of two columns: for each term of the one, its code in the other, or 0. It lasts while both are cached. */
const translations = new WeakMap<TermBlock, WeakMap<TermBlock, Uint32Array>>();

export function groupingOf(corpus: Corpus, distinct: Field | undefined): Planned<Grouping> {
  if (!distinct) return new Planned(() => EACH_ALONE);
  const whole = corpus
    .columns(distinct)
    .map((column) => Planned.named({ codes: column.codes(), terms: column.terms() }));
  return Planned.all([corpus.numbering, Planned.all(whole)]).map(([numbering, columns]) => {
    const groups = groupsOf(columns);
    const of = numbering.joined(groups.bySegment);
    const groupsIn = (docs: DocList): DocSet => {
      const isIn = new DocSet(groups.count);
      for (let i = 0; i < docs.length; i++) isIn.add(of(docs[i] as number));
      return isIn;
    };
    const without = (docs: DocList, taken: DocList): DocList => {
      const isTaken = groupsIn(taken);
      return docs.filter((doc) => !isTaken.has(of(doc)));
    };
    return { of, groups, countIn: (docs) => groupsIn(docs).size, without };
  });
}

/** Numbers the groups from each segment's column. A document without the value is a group of its own. */
function groupsOf(columns: readonly { codes: Codes; terms: Terms }[]): Groups {
  let count = 0;
  const numbered = new Map<Terms, Uint32Array>();
  // A value has the number that the largest column with it gave it.
  for (const { terms } of columns.toSorted((a, b) => b.terms.count - a.terms.count)) {
    const numbers = new Uint32Array(terms.count + 1);
    for (let code = 1; code < numbers.length; code++) numbers[code] = count + code - 1;
    count += terms.count;
    for (const [larger, theirs] of numbered) {
      const codes = translation(larger, terms);
      for (let code = 1; code < numbers.length; code++)
        if (codes[code] !== 0) numbers[code] = theirs[codes[code] as number] as number;
    }
    numbered.set(terms, numbers);
  }
  const bySegment = columns.map(({ codes, terms }) => {
    const numbers = numbered.get(terms) as Uint32Array;
    const firstAlone = count;
    count += codes.size;
    return (doc: number): number => {
      const code = codes.of(doc);
      const termCode = code <= codes.termCount ? code : (codes.termCodesOf(code)[0] ?? 0);
      return termCode === 0 ? firstAlone + doc : (numbers[termCode] as number);
    };
  });
  return { count, bySegment };
}

function translation(larger: Terms, smaller: Terms): Uint32Array {
  const [ofLarger, ofSmaller] = [larger.blocks[0], smaller.blocks[0]] as [TermBlock, TermBlock];
  const byLarger = getOrInsert(translations, ofSmaller, () => new WeakMap());
  return getOrInsert(byLarger, ofLarger, () => codesIn(larger, smaller));
}

function codesIn(larger: Terms, smaller: Terms): Uint32Array {
  const codeOfTerm = new Map<string, number>();
  for (let code = 1; code <= smaller.count; code++) codeOfTerm.set(smaller.termOf(code), code);
  const codes = new Uint32Array(smaller.count + 1);
  for (let code = 1; code <= larger.count; code++) codes[codeOfTerm.get(larger.termOf(code)) ?? 0] = code;
  return codes;
}
