import { readFileSync, rmSync } from "node:fs";
import { extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "../..");
export const CLI_FOLDER = resolve(ROOT, ".cache/cli");

/**
 * Puts programs into a few files, since most of a start goes on finding modules. `edit` may change the text of each of
 * this project's own modules.
 */
export async function bundlePrograms(programs, outdir, edit = (text) => text) {
  // A module finds the project's other files from its own place.
  const keepUrl = ({ path }) => ({
    contents: edit(readFileSync(path, "utf8")).replace(/\bimport\.meta\.url\b/g, JSON.stringify(pathToFileURL(path))),
    loader: extname(path).slice(1),
  });
  const load = (file) => (file.path.startsWith(resolve(ROOT, "node_modules")) ? undefined : keepUrl(file));
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: programs.map((path) => resolve(ROOT, path)),
    plugins: [{ name: "keep-url", setup: (bundler) => bundler.onLoad({ filter: /\.[jt]s$/ }, load) }],
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    external: ["esbuild"],
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    outdir,
  });
}
