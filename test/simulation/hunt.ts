import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { bundledSimulation } from "./bundle.ts";
import { HUNTING_GROUNDS, PLANTED_BUGS } from "./planted-bugs.ts";

export const MOST_SCHEDULES = 3000;
/** By bug, the seed that last showed it. save-seeds.ts writes this file. */
export const SEEDS_FILE = resolve(import.meta.dirname, "planted-seeds.json");

/** The first schedule that shows a planted bug, if any does: the one that did so last, or else one of its likeliest kind. */
export async function hunt(bug) {
  const { runSeeds } = await bundledSimulation(PLANTED_BUGS[bug]);
  const seed = JSON.parse(readFileSync(SEEDS_FILE, "utf8"))[bug];
  const again = seed && (await runSeeds(seed, 1)).failure;
  return again || (await runSeeds(1, MOST_SCHEDULES, { only: HUNTING_GROUNDS[bug] })).failure;
}
