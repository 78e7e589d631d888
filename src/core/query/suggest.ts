import { fold } from "../values/fold.ts";
import type { CompiledQuery } from "./compile/compiled.ts";
import { LIMITS } from "./limits.ts";
import type { Hit, Search } from "./search.ts";

/** Many items can share a value, so this many times more are asked for until there are enough that differ. */
const GROWTH = 4;
const MOST_HITS = 5 * LIMITS.pageItems;

/** The distinct values of the best hits. A value that lacks one of the words is no completion of them. */
export async function suggest(search: Search, { text, limit }: CompiledQuery): Promise<string[]> {
  if (!text || search.interpretation?.dropped.length) return [];
  for (let asked = limit; ; asked *= GROWTH) {
    const { hits, next, stopped } = await search.page(Math.min(asked, MOST_HITS));
    const byFolded = new Map<string, string>();
    for (const hit of hits) {
      if (byFolded.size >= limit) break;
      for (const value of valuesOf(hit)) if (!byFolded.has(fold(value))) byFolded.set(fold(value), value);
    }
    if (byFolded.size >= limit || !next || stopped || asked >= MOST_HITS) return [...byFolded.values()].slice(0, limit);
  }
}

/** The texts of a hit that have every word, the shorter first. */
function valuesOf({ marks }: Hit): string[] {
  return (marks?.(() => true) ?? [])
    .filter(({ hasEveryWord }) => hasEveryWord)
    .map(({ source }) => source.text.trim())
    .sort((a, b) => a.length - b.length);
}
