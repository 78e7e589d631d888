import { type Document, idOfDocument } from "../../../format/search/document.ts";
import { orderKeyOf } from "../../../segment/documents.ts";
import { prefixOfId } from "../../../segment/ids.ts";
import { Planned } from "../../../segment/planned.ts";
import type { Bytes } from "../../../values/bytes.ts";
import type { Corpus } from "../corpus.ts";
import type { DocList } from "../doc-set.ts";
import type { Numbering } from "../numbering.ts";
import { docsIn, narrow } from "./narrow.ts";
import { type GroupOf, inverted, numericRule, type Rule } from "./rules.ts";

/** Breaks the last tie. Its key is in the document, so it first rules out all that it can without reading one. */
export interface TieBreaker {
  keyOf(document: Document): Bytes;
  /** Scores below 0 for the documents that are surely before this key, and above 0 for those surely after it. */
  around(docs: DocList, key: Bytes): Promise<Rule>;
  /** A few of these, among which are the first documents of the first `count` groups. */
  shortlist(docs: DocList, count: number, groupOf: GroupOf): Promise<number[]>;
  /** What is known of the keys of these documents, of which `count` are to be read. */
  bounds(docs: DocList, count: number): Promise<(doc: number) => Bounds>;
}

/** A key is at least `from`, and below `to`. */
export interface Bounds {
  readonly from: Bytes;
  readonly to: Bytes;
}

/** Above every byte, so `start + ABOVE` is above every key with that start. */
const ABOVE = "\u0100";

export const NO_BOUNDS: Bounds = { from: "", to: ABOVE };

/** Reading this many more documents than a page needs is cheaper than a further round of reads. */
const FEW = 20;

/**
 * By the first text and then the id. Each segment is in this order, so a page lies within few blocks, and the directory
 * has bounds for each of them.
 */
export function tiesByText(corpus: Corpus, numbering: Numbering, descending = false): TieBreaker {
  const { definition, segments } = corpus;
  const directed = (key: Bytes): Bytes => (descending ? inverted(key) : key);
  const sign = descending ? -1 : 1;
  return {
    keyOf: (document) => directed(orderKeyOf(definition, document, idOfDocument(definition, document))),

    async around(_, key) {
      const sides = segments.map((segment) => {
        const { first, end } = segment.documentsAround(directed(key));
        return (local: number): number => (local < first ? -sign : local < end ? 0 : sign);
      });
      return numericRule(numbering.joined(sides));
    },

    async shortlist(docs, count, groupOf) {
      return numbering.split(docs).flatMap((own) => {
        const firsts = new Map<number, number>();
        for (let i = 0; i < own.length && firsts.size < count; i++) {
          const doc = own[descending ? own.length - 1 - i : i] as number;
          if (!firsts.has(groupOf(doc))) firsts.set(groupOf(doc), doc);
        }
        return [...firsts.values()];
      });
    },

    bounds: async () => (doc) => {
      const [segment, local] = corpus.locate(numbering, doc);
      const { from, to } = segment.documentBlock(local);
      return descending ? { from: inverted(to) + ABOVE, to: inverted(from) + ABOVE } : { from, to };
    },
  };
}

/** By the id alone. Under `sort`, an item must keep its place whatever happens to the fields that the query does not name. */
export function tiesById({ definition, segments, loader, account }: Corpus, numbering: Numbering): TieBreaker {
  const prefixes = async (docs: DocList): Promise<(doc: number) => number> => {
    const locals = numbering.localsOf(docs);
    const planned = segments.map((segment, i) => segment.idPrefixes(locals[i] as Uint32Array));
    return numbering.joined(await loader.load(Planned.all(planned)));
  };
  return {
    keyOf: (document) => idOfDocument(definition, document),

    async around(docs, key) {
      if (docs.length <= FEW) return numericRule(() => 0);
      const prefixOf = await prefixes(docs);
      return numericRule((doc) => prefixOf(doc) - prefixOfId(key));
    },

    async shortlist(docs, count, groupOf) {
      if (docs.length <= count + FEW) return [...docs];
      const narrowed = await narrow(docs, numericRule(await prefixes(docs)), count, groupOf, account);
      return [...docsIn(narrowed), ...narrowed.tied];
    },

    async bounds(docs, count) {
      if (docs.length <= count + FEW) return () => NO_BOUNDS;
      const prefixOf = await prefixes(docs);
      return (doc) => {
        const from = String.fromCharCode(prefixOf(doc) >> 8, prefixOf(doc) & 0xff);
        return { from, to: from + ABOVE };
      };
    },
  };
}
