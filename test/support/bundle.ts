import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "../..");
export const CLI_FOLDER = resolve(ROOT, ".cache/cli");

/** The built command in a few files. Tests start it hundreds of times, and most of a start goes on finding modules. */
export async function bundleCli() {
  // A module finds the package's other files from its own place in the build.
  const keepUrl = ({ path }) => ({
    contents: readFileSync(path, "utf8").replace(/\bimport\.meta\.url\b/g, JSON.stringify(pathToFileURL(path))),
  });
  const load = (file) => (file.path.startsWith(resolve(ROOT, "dist")) ? keepUrl(file) : undefined);
  rmSync(CLI_FOLDER, { recursive: true, force: true });
  await build({
    entryPoints: [resolve(ROOT, "dist/cli/main.js")],
    plugins: [{ name: "keep-url", setup: (bundler) => bundler.onLoad({ filter: /\.js$/ }, load) }],
    bundle: true,
    splitting: true,
    external: ["esbuild"],
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    outdir: CLI_FOLDER,
  });
}
