import { Planned } from "../../../segment/planned.ts";
import { hasUnusableText, textLength } from "../../../segment/tables.ts";
import { type Clause, type Filter, isExists, rejectsMissing } from "../../compile/filter.ts";
import type { Predicate } from "../../compile/predicate.ts";
import { spellingsOfCondition } from "../../text/spelling.ts";
import type { Corpus } from "../corpus.ts";
import { DocSet } from "../doc-set.ts";
import { valuesMeeting } from "./column-filter.ts";
import { findSpelling } from "./find-spelling.ts";
import { Occurrences } from "./occurrences.ts";

/** The documents that the filter accepts, or that it rejects if it is `negated`. */
export function documentsMeeting(corpus: Corpus, filter: Filter, negated = false): Planned<DocSet> {
  if (filter.field.type === "text") return (negated ? textsFailing : textsMeeting)(corpus, filter);
  return valuesMeeting(corpus, filter, negated);
}

/** Each clause may be met by another of the field's texts. */
function textsMeeting(corpus: Corpus, { field, clauses, acceptsMissing }: Filter): Planned<DocSet> {
  const lists = clauses.flatMap(alternativesOf);
  // The words of one operand share a spelling, which is looked up once.
  const lookups = new Map([...new Set(lists.flat())].map((each) => [each, findSpelling(corpus, field, each)]));
  const needed = Planned.all(
    lists.map((spellings) => Planned.all(spellings.flatMap((each) => lookups.get(each) ?? []))),
  );
  const wantsNone = clauses.some((clause) => isExists(clause, false));
  // Postings alone tell which documents have a match.
  const textInfo = acceptsMissing || lists.length === 0 ? corpus.textInfo(field) : undefined;
  return Planned.all([corpus.numbering, needed, textInfo]).map(([numbering, finders, infoOf]) => {
    const { size } = numbering;
    corpus.account.work(2 * size);
    const withWords = finders.map((alternatives) => {
      const found = new Occurrences(numbering, corpus.account);
      for (const find of alternatives) found.add(find(0));
      return found.documents;
    });
    const met = wantsNone ? new DocSet(size) : numbering.all.intersection(withWords);
    if (!infoOf) return met;
    return DocSet.where(size, (doc) =>
      textLength(infoOf(doc)) === 0 ? acceptsMissing && infoOf(doc) === 0 : met.has(doc),
    );
  });
}

/** An unusable text may hold anything, so beside one, only `exists=false` is sure to fail. */
function textsFailing(corpus: Corpus, filter: Filter): Planned<DocSet> {
  const wantsNone = filter.clauses.some((clause) => isExists(clause, false));
  const failsIfMissing = rejectsMissing(filter);
  return Planned.all([textsMeeting(corpus, filter), corpus.textInfo(filter.field)]).map(([met, infoOf]) => {
    corpus.account.work(2 * met.capacity);
    return DocSet.where(met.capacity, (doc) => {
      const info = infoOf(doc);
      if (textLength(info) === 0) return info === 0 && failsIfMissing;
      return !met.has(doc) && (wantsNone || !hasUnusableText(info));
    });
  });
}

export function documentsSatisfying(corpus: Corpus, predicate: Predicate): Planned<DocSet> {
  if (predicate.kind === "leaf") return documentsMeeting(corpus, predicate.filter, predicate.negated);
  const members = Planned.all(predicate.members.map((member) => documentsSatisfying(corpus, member)));
  return Planned.all([corpus.numbering, members]).map(([{ size, all }, sets]) => {
    corpus.account.work(sets.length * size);
    return predicate.kind === "and" ? all.intersection(sets) : new DocSet(size).union(sets);
  });
}

/** Lists of spellings, of each of which a text must have one. An operand that folds to nothing is in every text. */
function alternativesOf({ operator, operands }: Clause): ReturnType<typeof spellingsOfCondition> {
  if (operator === "exists") return [];
  const lists = operands.flatMap((operand) => spellingsOfCondition(operator, operand));
  if (operator === "eq") return [lists.flat()];
  return lists.filter(([first]) => first && (first.letters.length > 0 || /[ -\uffff]/.test(first.separators.join(""))));
}
