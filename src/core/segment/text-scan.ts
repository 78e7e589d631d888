import { FORMS, type Form, PASSAGE_SPACING, type Passage } from "../analysis/passages.ts";
import {
  type Letters,
  lettersAndSeparators,
  separatorTermsOf,
  suffixTermsOf,
  type TermTable,
  type TokenTerm,
  tokensOf,
  wordsOfToken,
} from "../analysis/tokens.ts";
import { compareBytes } from "../values/bytes.ts";
import { getOrInsert } from "../values/maps.ts";
import { withoutSeparators } from "../values/words.ts";
import type { Postings } from "./postings.ts";

export type PassagesOfDoc = (doc: number) => readonly Passage[];

type Occurrence = readonly [doc: number, position: number];

/** A distinct token, and where it starts. */
interface Token {
  readonly form: Form;
  readonly written: string;
  /** Its letters alone. */
  readonly key: string;
  readonly letterCount: number;
  readonly occurrences: Occurrence[];
  /** Set once a look-up has needed its terms. */
  parts?: Letters;
}

/**
 * One text field of the pending rows. It gives the postings that a `PostingsWriter` would, but makes only those that are
 * asked for. One item can have half a million terms, and a request must not wait for all of them.
 */
export class TextScan {
  readonly #size: number;
  readonly #passages: PassagesOfDoc;
  readonly #substrings: boolean;
  #tokens: Token[] | undefined;
  #words: string[] | undefined;

  /** The `size` documents are read only once the text is searched. */
  constructor(size: number, passages: PassagesOfDoc, substrings: boolean) {
    this.#size = size;
    this.#passages = passages;
    this.#substrings = substrings;
  }

  /** The distinct words, sorted. */
  words(): string[] {
    const wordsOf = (token: Token): string[] => (token.form === FORMS.unfolded ? [] : wordsOfToken(partsOf(token)));
    this.#words ??= [...new Set(this.#allTokens().flatMap(wordsOf))].sort();
    return this.#words;
  }

  /** The terms whose letters are from `from` to `to`, both included. */
  postings(table: TermTable, from: string, to: string): Postings[] {
    const shared = sharedLetters(from, to);
    const start = shared.join("");
    const found = new Map<string, { form: Form; term: string; key: string; occurrences: Occurrence[] }>();
    for (const token of this.#allTokens().filter(({ key }) => key.includes(start))) {
      const { form } = token;
      for (const { term, offset } of this.#termsOf(token, table, shared)) {
        const key = withoutSeparators(term);
        if (key < from || key > to) continue;
        const entry = getOrInsert(found, form + term, () => ({ form, term, key, occurrences: [] }));
        for (const [doc, position] of token.occurrences) entry.occurrences.push([doc, position + offset]);
      }
    }
    return [...found.values()]
      .sort((a, b) => compareBytes(a.key, b.key))
      .map(({ occurrences, ...term }) => ({ ...term, name: term.form + term.term, ...pack(occurrences) }));
  }

  /** Those in this table that start with these letters. */
  #termsOf(token: Token, table: TermTable, start: readonly string[]): TokenTerm[] {
    const parts = partsOf(token);
    if (table === "gaps") return separatorTermsOf(parts, this.#substrings);
    const isWanted = (offset: number): boolean => start.every((letter, i) => parts.letters[offset + i] === letter);
    return suffixTermsOf(parts, this.#substrings, isWanted).filter((term) => term.table === table);
  }

  #allTokens(): Token[] {
    this.#tokens ??= distinctTokens(this.#size, this.#passages);
    return this.#tokens;
  }
}

function distinctTokens(size: number, passages: PassagesOfDoc): Token[] {
  const tokens = new Map<string, Token>();
  for (let doc = 0; doc < size; doc++) {
    let position = 0;
    for (const { form, text } of passages(doc)) {
      for (const written of tokensOf(text)) {
        const token = getOrInsert(tokens, form + written, () => newToken(form, written));
        token.occurrences.push([doc, position]);
        position += token.letterCount;
      }
      position += PASSAGE_SPACING;
    }
  }
  return [...tokens.values()];
}

function newToken(form: Form, written: string): Token {
  const key = withoutSeparators(written);
  return { form, written, key, letterCount: [...key].length, occurrences: [] };
}

function partsOf(token: Token): Letters {
  token.parts ??= lettersAndSeparators(token.written);
  return token.parts;
}

/** The letters with which every key in the range starts. */
function sharedLetters(from: string, to: string): string[] {
  const [low, high] = [[...from], [...to]];
  const firstOther = low.findIndex((letter, i) => letter !== high[i]);
  return firstOther < 0 ? low : low.slice(0, firstOther);
}

function pack(occurrences: Occurrence[]): Pick<Postings, "numbers" | "start" | "count"> {
  const count = occurrences.length;
  const numbers = new Uint32Array(2 * count);
  occurrences.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  for (const [i, [doc, position]] of occurrences.entries()) {
    numbers[i] = doc;
    numbers[count + i] = position;
  }
  return { numbers, start: 0, count };
}
