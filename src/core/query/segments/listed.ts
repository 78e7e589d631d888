import type { Document } from "../../analysis/document.ts";
import { FORMS, passagesOf } from "../../analysis/passages.ts";
import { lettersAndGaps, tokensOf, wordsOfToken } from "../../analysis/tokens.ts";
import type { Segment } from "../../segment/segment.ts";
import type { Word } from "../text/query-words.ts";
import type { WordFinder } from "./word-finder.ts";

/** What analysing one character of a text takes, in the budget's measure. */
const ANALYSIS_WORK = 100;

/**
 * A word can find an item that does not list it: abcde finds a-b-c-d-e. If only a hidden or deleted item has put it among
 * a segment's words, a correction to it would tell of that item, and change with the next merge. So a visible item must
 * list it too. The first that has the word nearly always does.
 */
export async function mayCorrectTo(finder: WordFinder, word: Word, whole: boolean): Promise<boolean> {
  const { segments, loader, budget } = finder.snapshot;
  const parts = word.name.split(" ");
  const lists = (segment: Segment, document: Document): boolean => {
    const words = wordsOf(finder, segment, document);
    const isStart = (place: number): boolean => !whole && place === parts.length - 1;
    return parts.every((part, place) => words.some((each) => (isStart(place) ? each.startsWith(part) : each === part)));
  };
  for (const [place, { best }] of finder.occurrences(word).entries()) {
    const [segment, visible] = [segments[place] as Segment, finder.visible()[place] as Uint8Array];
    budget.work(best.length);
    for (let doc = 0; doc < best.length; doc++) {
      if (best[doc] === 0 || visible[doc] === 0) continue;
      const document = segment.document(doc);
      await loader.load();
      if (lists(segment, document())) return true;
    }
  }
  return false;
}

/** What the document has added to its segment's words, in the fields that are searched. */
function wordsOf({ text, snapshot }: WordFinder, { definition }: Segment, document: Document): string[] {
  const passages = text.fields.flatMap((field) => passagesOf(definition, document, field));
  return passages.flatMap((passage) => {
    snapshot.budget.work(ANALYSIS_WORK * passage.text.folded.length);
    const tokens = passage.form === FORMS.unfolded ? [] : new Set(tokensOf(passage.text));
    return [...tokens].flatMap((token) => wordsOfToken(lettersAndGaps(token)));
  });
}
