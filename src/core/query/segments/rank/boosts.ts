import { Planned } from "../../../segment/planned.ts";
import type { Boost } from "../../compile/boosts.ts";
import type { Corpus } from "../corpus.ts";
import { documentsSatisfying } from "../match/conditions.ts";
import { numericRule, type Rule } from "./rules.ts";

export interface Boosting {
  readonly rule: Rule;
  /** Whether a document meets each boost. */
  metBy(doc: number): boolean[];
}

/** A score has a binary digit for each boost that a document fails, so an earlier one outweighs all later ones. */
export function boostingOf(corpus: Corpus, boosts: readonly Boost[]): Planned<Boosting> {
  return Planned.all(boosts.map(({ predicate }) => documentsSatisfying(corpus, predicate))).map((sets) => ({
    rule: numericRule((doc) => sets.reduce((score, met) => 2 * score + (met.has(doc) ? 0 : 1), 0)),
    metBy: (doc) => sets.map((met) => met.has(doc)),
  }));
}
