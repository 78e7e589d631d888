import type { Span } from "../../analysis/passages.ts";
import type { Field } from "../../definition/config.ts";
import { Planned } from "../../segment/planned.ts";
import type { TextSearch } from "../compile/compiled.ts";
import type { Interpretation, Statistics } from "../cursor.ts";
import { isDetail, type Word } from "../text/query-words.ts";
import { isUnconverted } from "../text/split.ts";
import type { Corpus } from "./corpus.ts";
import { DocSet } from "./doc-set.ts";
import { Interpreter } from "./interpret/interpret.ts";
import { WordFinder } from "./match/word-finder.ts";
import { Relevance } from "./rank/relevance.ts";
import { hasProse, type Lengths, planLengths, weightOf } from "./rank/score.ts";

/** Among names, a rare size must not outweigh the thing itself. */
const DETAIL_SHARE = 0.5;
const NO_LENGTHS = new Planned<Lengths>(() => ({ textInfos: [], meanLengths: [] }));

/** The documents that have some words, how well each fits them, and where they stand. */
export interface WordMatches {
  readonly documents: DocSet;
  readonly relevance: Relevance;
  readonly statistics: Statistics;
  /** By word. */
  positions(doc: number, field: Field): Span[][];
}

/** What a `q` matches, once its words have been read. */
export class TextMatch {
  readonly interpreter: Interpreter;
  readonly #finder: WordFinder;
  readonly #lengths: Planned<Lengths>;
  readonly #fixed: Statistics | undefined;

  /** Plans the words as they were typed, and what ranks them if `ranked`. A later page has the statistics that the first `fixed`. */
  constructor(corpus: Corpus, text: TextSearch, ranked: boolean, fixed?: Statistics) {
    this.#finder = new WordFinder(corpus, text);
    this.interpreter = new Interpreter(this.#finder);
    this.#fixed = fixed;
    this.#lengths = ranked ? planLengths(this.#finder, fixed) : NO_LENGTHS;
  }

  /** The items that have every word. A `q` without a letter or digit finds nothing. */
  async hits(interpretation: Interpretation): Promise<WordMatches> {
    const words = interpretation.words.map((choice) => this.interpreter.wordOf(choice));
    const wholes = new Set(interpretation.words.flatMap(({ whole }) => whole ?? []));
    const unsplit = [...wholes].map((name) => this.interpreter.wordOf({ name }));
    const matches = await this.#matches(words, unsplit);
    const documents = await this.#finder.having(words);
    const typed = this.#finder.text.words;
    const asksNothing = typed.words.length + typed.phrases.length + typed.excluded.length === 0;
    return { ...matches, documents: asksNothing ? new DocSet(documents.capacity) : documents };
  }

  /** The items that have any of the words, dropped ones included. Undefined if they could only be the hits. */
  async nearMisses(interpretation: Interpretation): Promise<WordMatches | undefined> {
    const finder = this.#finder;
    const unfinished = finder.text.isTyping ? interpretation.words.at(-1) : undefined;
    const kept = interpretation.words
      .filter((choice) => choice !== unfinished || !isUnconverted(choice.name, choice.whole ?? ""))
      .map((choice) => this.interpreter.wordOf(choice));
    const corrections = new Map(interpretation.corrected);
    const typed = finder.text.words.words.flatMap(({ name }) => [name, ...(corrections.get(name)?.split(" ") ?? [])]);
    const words = [...kept, ...interpretation.dropped.map((name) => this.interpreter.wordOf({ name }))];
    const { phrases } = finder.text.words;
    if (words.length === 0 || words.length + phrases.length < 2) return undefined;
    if (words.every(({ name }) => typed.includes(name)))
      words.sort((a, b) => typed.indexOf(a.name) - typed.indexOf(b.name));

    const documents = await finder.havingAny(words);
    return { ...(await this.#matches(words, [])), documents };
  }

  async #matches(words: readonly Word[], unsplit: readonly Word[]): Promise<Omit<WordMatches, "documents">> {
    const finder = this.#finder;
    const { fields, words: typed } = finder.text;
    const ranked = await finder.corpus.loader.load(
      Planned.named({
        words: finder.plan([...words, ...typed.phrases]),
        unsplit: finder.plan(unsplit),
        verbatim: finder.plan(typed.verbatim),
        accessory: finder.plan(typed.accessory),
        lengths: this.#lengths,
      }),
    );
    const areNames = !typed.isSentence && !hasProse(ranked.lengths);
    const shareOf = (word: Word): number => (areNames && isDetail(word) ? DETAIL_SHARE : 1);
    const weights = this.#fixed?.weights ?? ranked.words.map((each) => shareOf(each.word) * weightOf(each));
    return {
      relevance: new Relevance({ ...ranked, weights }, finder.corpus.account),
      statistics: { weights, meanLengths: ranked.lengths.meanLengths },
      positions: (doc, field) => ranked.words.map(({ found }) => found.spansIn(doc, fields.indexOf(field))),
    };
  }
}
