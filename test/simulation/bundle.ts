import { randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "../..");

/**
 * run-seeds.ts in one file with the product, which may be patched. That runs twice as fast as Vitest's own modules, and in
 * this process, which has loaded the libraries already.
 */
export async function bundledSimulation(patches = []) {
  const sources = new Map();
  for (const [file, text, replacement] of patches) {
    const path = resolve(ROOT, file);
    const parts = (sources.get(path) ?? readFileSync(path, "utf8")).split(text);
    if (parts.length !== 2) throw new Error(`${file} holds ${JSON.stringify(text)} ${parts.length - 1} times.`);
    sources.set(path, parts.join(replacement));
  }
  const load = ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: "ts" } : undefined);
  // From this folder the bundle finds the libraries, and Vitest leaves it to Node.js.
  const outfile = resolve(ROOT, "node_modules/.cache", `simulation-${randomUUID()}.mjs`);
  await build({
    entryPoints: [resolve(import.meta.dirname, "run-seeds.ts")],
    plugins: [{ name: "plant", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
    alias: { "node:zlib": "./test/simulation/remembering-zlib.ts" },
    absWorkingDir: ROOT,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outfile,
  });
  return import(outfile).finally(() => rmSync(outfile));
}
