import type { Bytes } from "../../../values/bytes.ts";
import type { Position } from "../../cursor.ts";
import type { DocList } from "../doc-set.ts";
import type { Measure, Relevance } from "./relevance.ts";

// An order is a list of rules. Each sorts only the ties of the one before.

/** Lower comes first. Keys mean the same in every segment. */
export type Key = Position["keys"][number];

/** Documents with scores that are quick to compare, and are in the order of their keys. */
export interface Scored {
  readonly docs: DocList;
  readonly scores: Float64Array;
  keyOf(score: number): Key;
  /** The score that has this key or, if there is none, a number between the scores around it. */
  scoreOf(key: Key): number;
}

/** Under `distinct`, only the first document of a group counts. Otherwise each document is a group of its own. */
export type GroupOf = (doc: number) => number;

/** What scores are needed for: to find the documents that lead the first `count` groups, or those on each side of a key. */
export type Need = { readonly count: number; readonly groupOf: GroupOf } | { readonly key: Key };

/** Scores documents, in one stretch or in one for each segment. One that comes too late to be needed may get any late score. */
export type Scoring = (docs: DocList, need: Need) => Promise<Scored[]>;

/** A number is the key of every document. */
export type Rule = Scoring | number;

type RuleName = readonly ["most" | "least", Measure] | "sort" | "boosts" | "rankBy";

/** For items that match the words about as well. */
const FINER_RULES: readonly RuleName[] = [
  ["most", "endsName"],
  ["most", "sideBySide"],
  ["most", "punctuation"],
  ["most", "asTyped"],
  ["most", "wholeText"],
  ["most", "occurrences"],
  "rankBy",
  ["least", "length"],
];

/** docs/search.md has an example of each. */
export const SEARCH_RULES: readonly RuleName[] = [
  "sort",
  ["least", "indirect"],
  ["least", "split"],
  ["least", "partial"],
  ["least", "field"],
  ["least", "accessory"],
  "boosts",
  ["most", "scoreInProse"],
  ...FINER_RULES,
];

/** Related items are never sorted by a field. */
export const RELATED_RULES: readonly RuleName[] = [
  ["most", "score"],
  ["least", "indirect"],
  ["least", "accessory"],
  "boosts",
  ...FINER_RULES,
];

export const SUGGESTION_RULES: readonly RuleName[] = [
  ["least", "indirect"],
  ["most", "sameText"],
  "boosts",
  "rankBy",
  ["least", "length"],
];

export function rulesNamed(
  names: readonly RuleName[],
  byField: Record<"sort" | "boosts" | "rankBy", readonly Rule[]>,
  relevance: Relevance,
): Rule[] {
  const { constants } = relevance;
  return names.flatMap((name) => {
    if (typeof name === "string") return byField[name];
    const [best, measure] = name;
    const sign = best === "most" ? -1 : 1;
    const constant = constants[measure];
    return [constant === undefined ? numericRule(relevance[measure].bind(relevance), sign) : sign * constant];
  });
}

/** For scores that are their own keys. */
export function numericRule(score: (doc: number) => number, sign = 1): Scoring {
  return async (docs) => {
    const scores = new Float64Array(docs.length);
    for (let i = 0; i < docs.length; i++) scores[i] = sign * score(docs[i] as number);
    return [{ docs, scores, keyOf: (each) => each, scoreOf: Number }];
  };
}

/** No value's key begins another, so inverting the bytes reverses the order. */
export function inverted(key: Bytes): Bytes {
  return key.replace(/./gs, (byte) => String.fromCharCode(255 - byte.charCodeAt(0)));
}

export function compareKeys(a: Key, b: Key): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
