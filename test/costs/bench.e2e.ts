import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { billOf, floodOf } from "../../bench/bill.ts";
import { generateCatalogue } from "../../bench/catalogue.ts";
import { headlineOf, LANGUAGES } from "../../bench/headline.ts";
import { ROOT } from "../../bench/rig.ts";
import { PARTS } from "../../bench/run.ts";
import { tablesOf } from "../../bench/tables.ts";
import { bundlePrograms } from "../support/bundle.ts";
import { scratchFolder } from "../support/cli.ts";

const BUNDLE = join(ROOT, ".cache/bench");
const SMALL = ["--visits", "2", "--changes", "50", "--users", "200", "--json"];

async function figuresOf(program, args) {
  return JSON.parse((await promisify(execFile)(program, [...args, ...SMALL], { cwd: ROOT })).stdout);
}

/** The benchmark starts a dozen processes, and tsx would take longer to load each than it has work. */
function bundleBenchmark() {
  const edit = (text) =>
    text
      .replace(
        '"--import", "tsx", resolve(import.meta.dirname, "own-process-main.ts")',
        JSON.stringify(join(BUNDLE, "own-process-main.js")),
      )
      .replace('resolve(import.meta.dirname, "..")', JSON.stringify(ROOT));
  return bundlePrograms(["bench/main.ts", "bench/own-process-main.ts"], BUNDLE, edit);
}

test("every part of the benchmark runs on one's own files, and on a catalogue grown from them", async () => {
  const { products } = generateCatalogue(200);
  const folder = join(scratchFolder(), "shop");
  const write = (file, records) => writeFileSync(join(folder, file), stringify(records, { header: true }));
  mkdirSync(folder);
  // The numbers make names that share a model, and that a natural sort puts in another order.
  const nameOf = (place) => `Acme travel mug ${place} ${products[place].name}`;
  write(
    "products.csv",
    products.map(({ id, name }, place) => ({ product_id: id, name: nameOf(place), description: name })),
  );
  write(
    "judgements.csv",
    products.slice(0, 5).map(({ id }, place) => ({ query: nameOf(place), product_id: id, grade: 3 })),
  );

  await bundleBenchmark();
  const bench = (...options) => figuresOf(process.execPath, [join(BUNDLE, "main.js"), folder, ...options]);
  const all = [
    ...(await bench("--only", ...PARTS)),
    ...(await bench("--grow", "300", "--only", "visits", "features", "values")),
  ];
  // One part is also started as people start it.
  const [{ memory }] = await figuresOf("npm", ["run", "--silent", "bench", "--", folder, "--only", "memory"]);
  expect(Object.keys(memory)).toEqual(Object.keys(all[0].memory));
  expect(all.map(({ name, items, features }) => [name, items, Object.keys(features).length])).toEqual([
    ["shop", 200, 9],
    ["shop, grown", 300, 2],
  ]);
  expect(all[0].relevance.names.sakuin.ndcg).toBeGreaterThan(0.9);
  // The Japanese shop is the benchmark's own, so its score does not depend on the files.
  const { tuned, heldOut } = all[0].japanese;
  expect(tuned.searches + heldOut.searches).toBe(100);
  expect([...tuned.missed, ...heldOut.missed].length).toBeLessThanOrEqual(10);
  const tables = { ...tablesOf(all), bill: billOf(all), flood: floodOf(all), headline: headlineOf(all, LANGUAGES.ja) };
  for (const [name, table] of Object.entries(tables)) {
    expect(table, name).toMatch(/\d/);
    expect(table, name).not.toMatch(/NaN|undefined|∞/);
  }
});
