// Readers import this file, so it names the dictionaries without touching them.

export const READINGS_PACKAGE = "lindera-wasm-nodejs-ipadic";
export const SPELLINGS_PACKAGE = "sudachi-synonyms-dictionary";

/** The packages that `language: ja` needs, with the only versions that a writer accepts. */
export const DICTIONARY_VERSIONS: Readonly<Record<string, string>> = {
  [READINGS_PACKAGE]: "2.0.0",
  [SPELLINGS_PACKAGE]: "18.0.0",
};

export const DICTIONARY_SPECS: readonly string[] = Object.entries(DICTIONARY_VERSIONS).map((pair) => pair.join("@"));

/** Raise this when a release changes the readings that the code in this folder gives for any text. */
const RULES_VERSION = 1;

/** `Definition.language` for Japanese. Readings are stored, so all that decides them is part of the definition. */
export const JAPANESE = ["ja", ...DICTIONARY_SPECS, `rules@${RULES_VERSION}`].join(" ");
