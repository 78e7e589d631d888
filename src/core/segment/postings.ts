import { FORMS, type Form, PASSAGE_SPACING, type Passage } from "../analysis/passages.ts";
import { lettersAndSeparators, type TermTable, termsOfToken, tokensOf, wordsOfToken } from "../analysis/tokens.ts";
import { compareBytes } from "../values/bytes.ts";
import { getOrInsert, groupBy } from "../values/maps.ts";
import { withoutSeparators } from "../values/words.ts";
import { BlockReader, BlockWriter, type Codec } from "./encoding.ts";
import { keyBetween, type NewBlock } from "./file.ts";

// A table of terms is sorted by their letters alone. Each term lists the document and position of every occurrence.

/** Before compression. A look-up pays for a whole page, and this many bytes seldom need two. */
const BLOCK_BYTES = 2500;

export interface Postings {
  readonly form: Form;
  /** Its letters with their separators. */
  readonly term: string;
  /** Its form and then its `term`. */
  readonly name: string;
  /** The letters alone. */
  readonly key: string;
  /** From `start` on, this holds `count` document numbers, ascending, and then as many positions. */
  readonly numbers: Uint32Array;
  readonly start: number;
  readonly count: number;
}

export const POSTINGS: Codec<Postings[]> = {
  decode(raw) {
    const reader = new BlockReader<string[]>(raw);
    const counts = reader.readMany(reader.json.length);
    const numbers = new Uint32Array(2 * counts.reduce((sum, count) => sum + count, 0));
    let at = 0;
    return reader.json.map((stored, i) => {
      const [start, count] = [at, counts[i] ?? 0];
      for (let doc = 0; at < start + count; numbers[at++] = doc) doc += reader.read();
      while (at < start + 2 * count) numbers[at++] = reader.read();
      const term = stored.slice(1);
      return { form: stored[0] as Form, term, name: stored, key: withoutSeparators(term), numbers, start, count };
    });
  },
  expansion: 7,
};

interface Term {
  /** Its form, and then its letters and separators. */
  readonly stored: string;
  count: number;
  /** Where its next posting goes. */
  next: number;
}

interface Token {
  readonly terms: readonly Term[];
  readonly offsets: readonly number[];
  readonly letters: number;
}

/** Inverts one text field. Most tokens repeat, so each distinct one is analysed once. */
export class PostingsWriter {
  readonly words = new Set<string>();
  readonly #substrings: boolean;
  readonly #terms: Record<TermTable, Map<string, Term>> = {
    starts: new Map(),
    insides: new Map(),
    gaps: new Map(),
  };
  readonly #tokens = new Map<string, Token>();
  /** Of each token that was added, in order. */
  readonly #added = { tokens: [] as Token[], docs: [] as number[], positions: [] as number[] };

  constructor(substrings: boolean) {
    this.#substrings = substrings;
  }

  get termCount(): number {
    const { starts, insides, gaps } = this.#terms;
    return starts.size + insides.size + gaps.size;
  }

  /** Documents must come in order. */
  add(doc: number, passages: readonly Passage[]): void {
    const { tokens, docs, positions } = this.#added;
    let position = 0;
    for (const { form, text } of passages) {
      for (const written of tokensOf(text)) {
        const token = this.#tokens.get(form + written) ?? this.#analyse(form, written);
        for (const term of token.terms) term.count++;
        tokens.push(token);
        docs.push(doc);
        positions.push(position);
        position += token.letters;
      }
      position += PASSAGE_SPACING;
    }
  }

  /** Call once, after the last document. */
  tables(): [TermTable, Iterable<NewBlock>][] {
    let total = 0;
    for (const terms of Object.values(this.#terms)) {
      for (const term of terms.values()) [term.next, total] = [total, total + term.count];
    }
    const [docs, positions] = [new Uint32Array(total), new Uint32Array(total)];
    const added = this.#added;
    added.tokens.forEach(({ terms, offsets }, i) => {
      for (let at = 0; at < terms.length; at++) {
        const slot = (terms[at] as Term).next++;
        docs[slot] = added.docs[i] as number;
        positions[slot] = (added.positions[i] as number) + (offsets[at] as number);
      }
    });
    return Object.entries(this.#terms).map(([table, terms]) => [
      table as TermTable,
      packTerms(terms.values(), docs, positions),
    ]);
  }

  #analyse(form: Form, written: string): Token {
    const parts = lettersAndSeparators(written);
    const found = termsOfToken(parts, this.#substrings);
    const terms = found.map(({ table, term }) => {
      const stored = form + term;
      return getOrInsert(this.#terms[table], stored, () => ({ stored, count: 0, next: 0 }));
    });
    if (form !== FORMS.unfolded) for (const word of wordsOfToken(parts)) this.words.add(word);
    const token = { terms, offsets: found.map(({ offset }) => offset), letters: parts.letters.length };
    this.#tokens.set(form + written, token);
    return token;
  }
}

/**
 * Terms with the same letters share a block. Those that fill one by themselves get it to themselves, with keys drawn
 * tightly around them, so that a look-up of a rare word never pays for a common one.
 */
function* packTerms(terms: Iterable<Term>, docs: Uint32Array, positions: Uint32Array): Generator<NewBlock> {
  const byKey = groupBy(terms, ({ stored }) => withoutSeparators(stored.slice(1)));
  const encode = (held: readonly Term[]): Buffer => {
    const writer = new BlockWriter();
    for (const { count } of held) writer.write(count);
    for (const { count, next: end } of held) {
      for (let at = end - count, before = 0; at < end; before = docs[at++] as number)
        writer.write((docs[at] as number) - before);
      for (let at = end - count; at < end; at++) writer.write(positions[at] as number);
    }
    return writer.finish(held.map(({ stored }) => stored));
  };

  let block = { key: "", terms: [] as Term[], bytes: 0 };
  let last: string | undefined;
  for (const key of [...byKey.keys()].sort(compareBytes)) {
    const group = byKey.get(key) ?? [];
    const bytes = group.reduce((sum, { stored, count }) => sum + stored.length + 4 + 2 * count, 0);
    if (block.bytes > 0 && block.bytes + bytes > BLOCK_BYTES) {
      yield { key: block.key, raw: encode(block.terms) };
      const followsLarge = block.bytes > BLOCK_BYTES;
      const isLarge = bytes > BLOCK_BYTES;
      if (followsLarge && isLarge) yield { key: `${last}\0`, raw: encode([]) };
      block = { key: isLarge ? key : followsLarge ? `${last}\0` : keyBetween(last, key), terms: [], bytes: 0 };
    }
    for (const term of group) block.terms.push(term);
    block.bytes += bytes;
    last = key;
  }
  if (block.bytes > 0) yield { key: block.key, raw: encode(block.terms) };
  if (block.bytes > BLOCK_BYTES) yield { key: `${last}\0`, raw: encode([]) };
}
