import { Command, InvalidArgumentError } from "commander";
import { planOf } from "./plan.ts";
import { runSeeds } from "./run-seeds.ts";
import { explain } from "./shrink.ts";

const PROGRESS_EVERY = 5000;

function whole(text) {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999999.");
}

const { count, first, seed } = new Command("npm run simulate --")
  .option("--count <number>", "how many schedules to run", whole, 100_000)
  .option("--first <seed>", "the seed to start from", whole, 1)
  .option("--seed <seed>", "run this schedule alone", whole)
  .parse()
  .opts();

const { passed, tally, failure } = await runSeeds(seed ?? first, seed ? 1 : count, {
  onProgress: (done) => done % PROGRESS_EVERY === 0 && console.error(`${done} passed`),
});
if (failure) {
  console.log(await explain(planOf(failure.seed)));
  console.log(`Failed after ${passed} passed. To see it again: npm run simulate -- --seed ${failure.seed}`);
  process.exitCode = 1;
} else {
  const { user, system } = process.cpuUsage();
  console.log(`${passed} schedules passed in ${Math.round((user + system) / 1e6)} s of processor time. Of these, had:`);
  for (const name of Object.keys(tally).sort()) console.log(`${`${tally[name]}`.padStart(8)} ${name}`);
}
