import { stemmer } from "stemmer";
import { type Spelling, spellingOf } from "./spelling.ts";

/** After one of these come words that describe the thing that is wanted, as in "case for iphone". */
const PREPOSITIONS = new Set(["at", "by", "for", "from", "in", "of", "on", "to", "with"]);
const SMALL_WORDS = new Set([...PREPOSITIONS, "an", "and", "or", "the"]);
/** The stemmer takes these for verbs. */
const NOUNS_IN_ING = /^(?:earring|evening|herring|inning|outing)s?$/;
/** Three letters are as often a code or the rest of a typo, unless they look like use, dry or run. */
const VERB = /^(?:.{4,}|..[ey]|[^aeiou][aeiou][^aeiou])$/;

export function isPreposition(name: string): boolean {
  return PREPOSITIONS.has(name);
}

/** "a" is small in "mug with a lid", and not in "vitamin a". */
export function isSmallWord(name: string, before: string | undefined): boolean {
  return SMALL_WORDS.has(name) || (name === "a" && before !== undefined && SMALL_WORDS.has(before));
}

/**
 * The other forms of a verb: bake, bakes and baked for baking. Each ending is tried, and the stemmer says which are the
 * same word. Its other endings are left alone, since an organizer is no organ.
 */
export function wordFormsOf(folded: string): Spelling[] {
  if (!/^[a-z]{3,}$/.test(folded) || NOUNS_IN_ING.test(folded)) return [];
  const stem = stemmer(folded);
  const isForm = (form: string): boolean => VERB.test(form) && stemmer(form) === stem;
  const root = folded.replace(/(?:ing|ed|e|es|s)$/, "");
  const isInflected = /(?:ing|ed)$/.test(folded) && stem !== folded;
  // The stem has lost a doubled consonant, as of running, and kept the e of baking.
  const plain = root.endsWith("i") ? `${root.slice(0, -1)}y` : /(.)\1$/.test(root) || stem === `${root}e` ? stem : root;
  const doubled = /^[^aeiou]*[aeiou][bdgmnpt]$/.test(root) ? [root + root.slice(-1)] : [];
  const forms = [
    ...[root, ...doubled].flatMap((each) => [`${each}ing`, `${each}ed`]),
    ...(isInflected ? [plain, `${plain}s`, `${plain}e`, `${plain}es`] : []),
  ];
  return [...new Set(forms)]
    .filter((form) => isForm(form) && !form.startsWith(folded))
    .map((form) => spellingOf(form, { kind: "indirect", starts: true, ends: true, literal: true }));
}
