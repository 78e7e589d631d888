import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installedScript, installedSpellings, loadTokenizer, packageFolder } from "../../core/language/packages.ts";
import { READINGS_PACKAGE, SPELLINGS_PACKAGE } from "../../core/language/versions.ts";

/** Where a bundle finds the dictionary, from its own file. */
export const DICTIONARY_PATHS = { script: "dictionary/lindera_wasm.cjs", spellings: "dictionary/spellings.json" };

const NOTICES = fileURLToPath(new URL("../../../notices", import.meta.url));

let files: Readonly<Record<string, Uint8Array>> | undefined;

/** The Japanese dictionary as a function carries it, with its licences. Several bundles share the work of making it. */
export function dictionaryFiles(): Readonly<Record<string, Uint8Array>> {
  if (files) return files;
  const [lindera, sudachi] = [packageFolder(READINGS_PACKAGE), packageFolder(SPELLINGS_PACKAGE)];
  const script = installedScript();
  files = {
    [DICTIONARY_PATHS.script]: readFileSync(script),
    [DICTIONARY_PATHS.spellings]: Buffer.from(JSON.stringify([...installedSpellings(loadTokenizer(script))])),
    "dictionary/lindera_wasm_bg.wasm": readFileSync(join(lindera, "lindera_wasm_bg.wasm")),
    "dictionary/LICENSE-lindera.txt": readFileSync(join(lindera, "LICENSE")),
    "dictionary/LICENSE-sudachi.txt": readFileSync(join(sudachi, "LICENSE")),
    "dictionary/NOTICE-ipadic.txt": readFileSync(join(NOTICES, "ipadic.txt")),
    "dictionary/NOTICE-sudachi.txt": readFileSync(join(NOTICES, "sudachi.txt")),
  };
  return files;
}
