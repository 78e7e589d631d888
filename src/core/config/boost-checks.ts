import type { IndexConfig } from "../definition/config.ts";
import { hasCode } from "../errors.ts";
import { parseBoost } from "../query/compile/boosts.ts";
import { checkContainsWords, compilePredicate, type Predicate } from "../query/compile/predicate.ts";
import type { Mistake } from "./cross-checks.ts";

/** A boost that does not compile would fail every search, so sakuin.yml is checked by compiling each. */
export function* checkBoosts(index: IndexConfig): Generator<Mistake> {
  const predicates: (Predicate | undefined)[] = [];
  for (const [i, boost] of (index.boosts ?? []).entries()) {
    try {
      const predicate = compilePredicate(index, parseBoost(boost), Date.now());
      checkContainsWords([], [...predicates, predicate]);
      predicates.push(predicate);
    } catch (error) {
      if (!hasCode(error, "query.invalid")) throw error;
      yield { path: ["boosts", i], message: error.message };
    }
  }
}
