import { MISSING, PRESENT } from "../../../format/sorted/lists.ts";
import { NO_VALUE } from "../../../segment/column/codes.ts";
import { type Placed, placeFirst, placeUpTo } from "../../../segment/column/order.ts";
import { Planned } from "../../../segment/planned.ts";
import type { Bytes } from "../../../values/bytes.ts";
import type { Sort } from "../../compile/compiled.ts";
import type { Filter } from "../../compile/filter.ts";
import type { Corpus } from "../corpus.ts";
import type { DocList } from "../doc-set.ts";
import { testOf } from "../match/value-tests.ts";
import { inverted, type Key, type Rule, type Scored } from "./rules.ts";

/** Missing and unusable values come last both ways. Of several values, only those that meet the `filter` count. */
export function sortRule(corpus: Corpus, { field, descending }: Sort, filter?: Filter): Planned<Rule> {
  const { loader, account } = corpus;
  // A text is sorted by its first value, whichever met the filter.
  const order = { descending, counted: filter && field.type !== "text" ? testOf(filter.clauses, account) : undefined };
  corpus.columns(field);
  return corpus.numbering.map((numbering) => async (docs, need) => {
    const parts = corpus.parts(field, numbering.localsOf(docs));
    const bySegment = numbering.split(docs);
    const placed =
      "key" in need
        ? await loader.load(Planned.all(parts.map((part) => placeUpTo(part, order, valueKeyOf(need.key, descending)))))
        : await placeFirst(loader, parts, order, need.count, (part, i) => need.groupOf(bySegment[part]?.[i] as number));
    return placed.map((each, segment) => scoredOf(bySegment[segment] as DocList, each, descending));
  });
}

/** Undefined for the key of a missing value. */
function valueKeyOf(key: Key, descending: boolean): Bytes | undefined {
  const directed = String(key).slice(PRESENT.length);
  return key === MISSING ? undefined : descending ? inverted(directed) : directed;
}

/** A score is the code of a document's first term. */
function scoredOf(docs: DocList, { codes, terms }: Placed, descending: boolean): Scored {
  const sign = descending ? -1 : 1;
  const missing = terms.count + 2;
  const scores = new Float64Array(codes.length);
  for (let i = 0; i < codes.length; i++) scores[i] = codes[i] === NO_VALUE ? missing : sign * (codes[i] as number);
  return {
    docs,
    scores,
    keyOf(score) {
      if (score === missing) return MISSING;
      const key = terms.keyOf(sign * score);
      return PRESENT + (descending ? inverted(key) : key);
    },
    scoreOf(key) {
      const sought = valueKeyOf(key, descending);
      return sought === undefined ? missing : sign * (terms.codeOf(sought) ?? terms.firstCodeFrom(sought) - 0.5);
    },
  };
}
