import { createHash } from "node:crypto";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { type Zippable, zipSync } from "fflate";
import { needsDictionary } from "../../core/definition/config.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { messageOf, SakuinError } from "../../core/errors.ts";
import type { Release } from "./deployment.ts";
import { DICTIONARY_PATHS, dictionaryFiles } from "./dictionary-files.ts";
import { handlerOf } from "./functions.ts";
import type { FunctionName } from "./ids.ts";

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

/** A release of the handlers that come with Sakuin. `upload` says where a function's bundle will be. */
export function releaseOf(
  stack: Stack,
  revision: Release["revision"],
  upload: (name: FunctionName, bundle: Bundle) => ReturnType<Release["code"]>,
): Release {
  const bundleOf = (name: FunctionName): Bundle => bundleHandler(PACKAGE_FOLDER, handlerOf(name), stack, name);
  const deploy = bundleOf("deploy");
  return { id: deploy.hash, revision, code: (name) => upload(name, name === "deploy" ? deploy : bundleOf(name)) };
}

/** Bundles the handler of the function `name`, such as `handlers/query.handler`, with the configuration, and zips it. */
export function bundleHandler(folder: string, handler: string, stack: Stack, name: string): Bundle {
  // Lambda reads a handler so: the first dot after the last slash ends the module.
  const [, module, exported] = /^(?:\.\/)?((?:.*\/)?[^./]+)\.([^./]+)/.exec(handler) ?? [];
  if (!module) throw new SakuinError("config.invalid", `The handler "${handler}" must have the form file.export.`);
  // Unlike the module as the entry, this keeps the export of a CommonJS module, and refuses one that is missing.
  const entry = `export { ${exported} } from ${JSON.stringify(`./${module}`)};`;
  const dictionary = WRITERS.includes(name) && needsDictionary(stack.config) ? dictionaryFiles() : undefined;
  try {
    const files: Zippable = { [`${module}.mjs`]: compile(folder, entry, stack, dictionary !== undefined) };
    for (const [file, bytes] of Object.entries(dictionary ?? {})) {
      // The wasm file is compressed already.
      files[posix.join(posix.dirname(module), file)] = file.endsWith(".wasm") ? [bytes, { level: 0 }] : bytes;
    }
    // Lambda reads the files as another user, so the zip says that anyone may.
    const zip = zipSync(files, { mtime: MODIFIED, os: 3, attrs: 0o100644 * 0x10000 });
    return { zip, hash: createHash("sha256").update(zip).digest("hex").slice(0, 16) };
  } catch (error) {
    throw new SakuinError("config.invalid", `Cannot bundle ${handler}. ${messageOf(error)}`, { cause: error });
  }
}

function compile(folder: string, contents: string, stack: Stack, hasDictionary: boolean): Uint8Array {
  const { outputFiles } = buildSync({
    absWorkingDir: folder,
    stdin: { contents, resolveDir: folder },
    bundle: true,
    minify: true,
    // For the stacks in the log.
    keepNames: true,
    write: false,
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
  });
  return Buffer.concat(outputFiles.map((file) => file.contents));
}
