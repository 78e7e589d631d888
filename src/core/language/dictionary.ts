import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { SakuinError } from "../errors.ts";
import { installedScript, installedSpellings, loadTokenizer, ownUrl } from "./packages.ts";
import { type Lexicon, type Reading, readingsOf } from "./readings.ts";

export interface Dictionary {
  readingsOf(text: string, options: { spellings: boolean }): Reading[];
}

/** Sakuin's bundler writes this in: where the dictionary's files are from the bundle, or null if it carries none. */
declare const SAKUIN_DICTIONARY: { readonly script: string; readonly spellings: string } | null | undefined;

let loaded: Dictionary | undefined;

/** Loads the Japanese dictionary at the first call, and keeps it for the life of the process. */
export async function loadDictionary(): Promise<Dictionary> {
  if (!loaded) {
    const lexicon = loadLexicon();
    loaded = { readingsOf: (text, { spellings }) => readingsOf(lexicon, text, spellings) };
  }
  return loaded;
}

function loadLexicon(): Lexicon {
  if (typeof SAKUIN_DICTIONARY === "undefined") {
    const tokenize = loadTokenizer(installedScript());
    return { tokenize, spellings: installedSpellings(tokenize) };
  }
  if (SAKUIN_DICTIONARY === null) {
    throw new SakuinError(
      "runtime.unsupported",
      'This function cannot write to an index with "language: ja", because its bundle has no dictionary. Only the stream, build, heal and verify functions of a stack with such an index carry one.',
    );
  }
  const beside = (file: string): string => fileURLToPath(new URL(file, ownUrl()));
  return {
    tokenize: loadTokenizer(beside(SAKUIN_DICTIONARY.script)),
    spellings: new Map(JSON.parse(readFileSync(beside(SAKUIN_DICTIONARY.spellings), "utf8"))),
  };
}
