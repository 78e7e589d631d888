import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { planOf } from "./plan.ts";
import { HUNTING_GROUNDS, PLANTED_BUGS } from "./planted-bugs.ts";
import { simulate } from "./simulate.ts";

const ROOT = resolve(import.meta.dirname, "../..");
const MOST_SCHEDULES = 3000;
const hunt = (only) => `
  import { runSeeds } from "./test/simulation/run-seeds.ts";
  Error.stackTraceLimit = 0;
  const { passed, failure } = await runSeeds(1, ${MOST_SCHEDULES}, ${JSON.stringify({ only })});
  console.log(JSON.stringify({ schedules: passed + 1, rule: failure?.violation.rule, seed: failure?.seed }));
`;

/** The simulation, bundled with a patched product. */
async function bundle(patches, only) {
  const sources = new Map();
  for (const [file, text, replacement] of patches) {
    const path = resolve(ROOT, file);
    const parts = (sources.get(path) ?? readFileSync(path, "utf8")).split(text);
    expect(parts.length - 1, `times that ${file} holds ${JSON.stringify(text)}`).toBe(1);
    sources.set(path, parts.join(replacement));
  }
  const load = ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: "ts" } : undefined);
  const { outputFiles } = await build({
    stdin: { contents: hunt(only), resolveDir: ROOT },
    plugins: [{ name: "plant", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
  });
  return outputFiles[0].text;
}

function run(program) {
  return new Promise((resolve, reject) => {
    const done = (error, output) => (error ? reject(error) : resolve(JSON.parse(output)));
    execFile(process.execPath, ["--max-semi-space-size=64", "--input-type=module"], { cwd: ROOT }, done).stdin.end(
      program,
    );
  });
}

test.for(Object.keys(PLANTED_BUGS))("the simulation notices when %s", async (bug) => {
  const { schedules, rule, seed } = await run(await bundle(PLANTED_BUGS[bug], HUNTING_GROUNDS[bug]));
  expect(rule, `a violation within ${MOST_SCHEDULES} schedules`).toBeDefined();
  expect(rule, "a wrong result, not a patch that merely crashes").not.toMatch(/exception|bad request/);
  expect((await simulate(planOf(seed))).violation, "the same schedule without the bug").toBeUndefined();
  console.log(`${bug}: "${rule}" after ${schedules} schedules`);
});
