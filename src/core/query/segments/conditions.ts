import type { Later } from "../../segment/loader.ts";
import type { Segment } from "../../segment/segment.ts";
import { textLength } from "../../segment/tables.ts";
import type { Clause, Filter } from "../compile/filter.ts";
import { spellingsOfCondition } from "../text/spelling.ts";
import type { Budget } from "./budget.ts";
import { codesMeeting } from "./column-filter.ts";
import { findSpelling } from "./find-spelling.ts";
import { Occurrences } from "./occurrences.ts";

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
