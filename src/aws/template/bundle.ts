import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, buildSync } from "esbuild";
import { type Zippable, zipSync } from "fflate";
import { needsDictionary } from "../../core/definition/config.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { messageOf, SakuinError } from "../../core/errors.ts";
import type { Release } from "./deployment.ts";
import { DICTIONARY_PATHS, dictionaryFiles } from "./dictionary-files.ts";
import { handlerOf } from "./functions.ts";
import { FUNCTION_NAMES, type FunctionName } from "./ids.ts";

/** It holds handlers/, from src/ and dist/ alike. */
const PACKAGE_FOLDER = fileURLToPath(new URL("../../..", import.meta.url));
/** CommonJS code inside an ES module finds no `require` of its own. */
const REQUIRE =
  'import { createRequire as sakuinRequire } from "node:module"; const require = sakuinRequire(import.meta.url);';
/** A fixed time, so that the same code makes the same zip. */
const MODIFIED = new Date(2000, 0, 1);
/** The functions that work out what an index stores, and so need the dictionary of its language. */
const WRITERS: readonly string[] = ["stream", "build", "heal", "verify"] satisfies FunctionName[];

export interface Bundle {
  readonly zip: Uint8Array;
  readonly hash: string;
}

/** A function, and where its handler is. */
interface Entry {
  readonly name: string;
  readonly module: string;
  readonly exported: string;
}

/** A release of the handlers that come with Sakuin. `upload` says where a function's bundle will be. */
export function releaseOf(
  stack: Stack,
  revision: Release["revision"],
  upload: (name: FunctionName, bundle: Bundle) => ReturnType<Release["code"]>,
): Release {
  const handlers = new Map(FUNCTION_NAMES.map((name) => [name, handlerOf(name)]));
  const bundleOf = bundleHandlers(PACKAGE_FOLDER, handlers, stack);
  const deploy = bundleOf("deploy");
  return { id: deploy.hash, revision, code: (name) => upload(name, name === "deploy" ? deploy : bundleOf(name)) };
}

/** Takes handlers, such as `handlers/query.handler`, by their functions' names. Gives each one's zip, with the configuration. */
export function bundleHandlers(
  folder: string,
  handlers: ReadonlyMap<string, string>,
  stack: Stack,
): (name: string) => Bundle {
  const entries = [...handlers].map(([name, handler]) => entryOf(name, handler));
  const hasDictionary = (name: string): boolean => WRITERS.includes(name) && needsDictionary(stack.config);
  const writers = entries.filter(({ name }) => hasDictionary(name));
  const others = entries.filter(({ name }) => !hasDictionary(name));
  const modules = new Map([...compile(folder, writers, stack, true), ...compile(folder, others, stack, false)]);
  return (name) => {
    const { module } = entries.find((entry) => entry.name === name) as Entry;
    return zipped(module, modules.get(name) as Uint8Array, hasDictionary(name) ? dictionaryFiles() : {});
  };
}

function entryOf(name: string, handler: string): Entry {
  // Lambda reads a handler so: the first dot after the last slash ends the module.
  const [, module, exported] = /^(?:\.\/)?((?:.*\/)?[^./]+)\.([^./]+)/.exec(handler) ?? [];
  if (module && exported) return { name, module, exported };
  throw new SakuinError("config.invalid", `The handler "${handler}" must have the form file.export.`);
}

function zipped(module: string, code: Uint8Array, dictionary: Readonly<Record<string, Uint8Array>>): Bundle {
  const files: Zippable = { [`${module}.mjs`]: code };
  for (const [file, bytes] of Object.entries(dictionary)) {
    // The wasm file is compressed already.
    files[posix.join(posix.dirname(module), file)] = file.endsWith(".wasm") ? [bytes, { level: 0 }] : bytes;
  }
  // Lambda reads the files as another user, so the zip says that anyone may.
  const zip = zipSync(files, { mtime: MODIFIED, os: 3, attrs: 0o100644 * 0x10000 });
  return { zip, hash: createHash("sha256").update(zip).digest("hex").slice(0, 16) };
}

/** Gives each function's name and code. One pass reads the libraries that they share only once. */
function compile(
  folder: string,
  entries: readonly Entry[],
  stack: Stack,
  hasDictionary: boolean,
): [string, Uint8Array][] {
  const scratch = mkdtempSync(join(tmpdir(), "sakuin-"));
  try {
    const entryPoints = entries.map(({ name, module, exported }) => {
      // Unlike the module as the entry, this keeps the export of a CommonJS module, and refuses one that is missing.
      const file = join(scratch, `${name}.js`);
      writeFileSync(file, `export { ${exported} } from ${JSON.stringify(resolve(folder, module))};`);
      return file;
    });
    const options = { absWorkingDir: folder, entryPoints, outdir: join(scratch, "out") };
    const { outputFiles } = buildSync({ ...optionsFor(stack, hasDictionary), ...options, write: false });
    return outputFiles.map(({ path, contents }) => [basename(path, ".js"), contents]);
  } catch (error) {
    throw new SakuinError("config.invalid", `Cannot bundle the handlers. ${messageOf(error)}`, { cause: error });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function optionsFor(stack: Stack, hasDictionary: boolean): BuildOptions {
  return {
    bundle: true,
    minify: true,
    // For the stacks in the log.
    keepNames: true,
    platform: "node",
    target: "node22",
    format: "esm",
    mainFields: ["module", "main"],
    resolveExtensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"],
    banner: { js: REQUIRE },
    define: {
      SAKUIN_STACK: JSON.stringify(JSON.stringify(stack)),
      SAKUIN_DICTIONARY: JSON.stringify(hasDictionary ? DICTIONARY_PATHS : null),
      __dirname: "import.meta.dirname",
      __filename: "import.meta.filename",
    },
    logLevel: "silent",
  };
}
