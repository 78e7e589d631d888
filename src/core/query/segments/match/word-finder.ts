import { Planned } from "../../../segment/planned.ts";
import { hasUnusableText } from "../../../segment/tables.ts";
import { getOrInsert } from "../../../values/maps.ts";
import type { TextSearch } from "../../compile/compiled.ts";
import type { Word } from "../../text/query-words.ts";
import type { Corpus } from "../corpus.ts";
import { DocSet } from "../doc-set.ts";
import { findSpelling } from "./find-spelling.ts";
import { FIELD_SHIFT, Occurrences } from "./occurrences.ts";

export interface FoundWord {
  readonly word: Word;
  readonly found: Occurrences;
}

/** Finds the words of one `q` in the fields that it searches. Each word is looked up once. */
export class WordFinder {
  readonly corpus: Corpus;
  readonly text: TextSearch;
  /** The documents that have every phrase and nothing excluded. A text that could not be read may have anything. */
  readonly candidates: Planned<DocSet>;
  readonly #planned = new Map<Word, Planned<FoundWord>>();

  /** Plans the words as they were typed, so that they are read in the same round as the conditions. */
  constructor(corpus: Corpus, text: TextSearch) {
    const { words, phrases, excluded, verbatim, accessory } = text.words;
    this.corpus = corpus;
    this.text = text;
    this.plan([...words, ...verbatim, ...accessory]);
    const textInfos = Planned.all(excluded.length > 0 ? text.fields.map((field) => corpus.textInfo(field)) : []);
    this.candidates = Planned.all([corpus.numbering, this.plan(phrases), this.plan(excluded), textInfos]).map(
      ([{ size, all }, needed, unwanted, infos]) => {
        const unusable = infos.map((infoOf) => DocSet.where(size, (doc) => hasUnusableText(infoOf(doc))));
        const withPhrases = all.intersection(this.#documentsOf(needed));
        return withPhrases.difference([...this.#documentsOf(unwanted), ...unusable]);
      },
    );
  }

  plan(words: readonly Word[]): Planned<FoundWord[]> {
    return Planned.all(words.map((word) => getOrInsert(this.#planned, word, () => this.#planWord(word))));
  }

  find(words: readonly Word[]): Promise<FoundWord[]> {
    return this.corpus.loader.load(this.plan(words));
  }

  async occurrencesOf(word: Word): Promise<Occurrences> {
    return ((await this.find([word]))[0] as FoundWord).found;
  }

  /** The candidates that have all of these words; if `directly`, then with no reading, word form or synonym. */
  async having(words: readonly Word[], directly = false): Promise<DocSet> {
    const [candidates, found] = await this.corpus.loader.load(Planned.all([this.candidates, this.plan(words)]));
    return candidates.intersection(this.#documentsOf(found, directly));
  }

  /** The candidates that have any of these words. One that has a phrase needs none of them. */
  async havingAny(words: readonly Word[]): Promise<DocSet> {
    const [candidates, found] = await this.corpus.loader.load(Planned.all([this.candidates, this.plan(words)]));
    if (this.text.words.phrases.length > 0) return candidates;
    return candidates.intersection([new DocSet(candidates.capacity).union(found.map(({ found }) => found.documents))]);
  }

  #documentsOf(words: readonly FoundWord[], directly = false): DocSet[] {
    return words.map(({ found }) => {
      this.corpus.account.work(found.size);
      return directly ? found.directDocuments : found.documents;
    });
  }

  #planWord(word: Word): Planned<FoundWord> {
    const { corpus, text } = this;
    const spellings = word.spellings.map((each) => (text.wordStartsOnly ? { ...each, starts: true } : each));
    const fields = text.fields.slice(0, word.inFirstField ? 1 : undefined);
    const lookups = fields.map((field) => Planned.all(spellings.map((each) => findSpelling(corpus, field, each))));
    return Planned.all([corpus.numbering, Planned.all(lookups)]).map(([numbering, byField]) => {
      const found = new Occurrences(numbering, corpus.account);
      for (const [field, finds] of byField.entries()) for (const find of finds) found.add(find(field << FIELD_SHIFT));
      return { word, found };
    });
  }
}
