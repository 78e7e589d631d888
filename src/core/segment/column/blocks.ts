import { deflateRawSync } from "node:zlib";
import type { Field } from "../../definition/config.ts";
import type { Bytes } from "../../values/bytes.ts";
import type { FieldValue } from "../../values/value-type.ts";
import { BlockReader, BlockWriter, type Codec } from "../encoding.ts";
import { keyBetween, type NewBlock, PAGE_BYTES } from "../file.ts";
import { Codes, type List } from "./codes.ts";
import { type Dictionary, encodeDictionary } from "./dictionary.ts";
import { sortKeyOfTerm, TermBlock } from "./terms.ts";

// How a column is stored. One with few terms is the single block of the table `column`. Any other has these tables:
//
// - `terms`: its terms in order, in blocks that the directory has keys for.
// - `holders`: for each of those blocks, the documents that have each of its terms. A range needs the terms only at its ends.
// - `codes`, or `lists` if some document has several terms: the codes by document.
// - `states`: one block, with each document's `STATE`.

export type ColumnTable = "column" | "terms" | "holders" | "codes" | "lists" | "states";

// `blockBytes` is the most that a block of terms holds before compression. The other sizes follow from it, such that
// a block of holders or of codes comes to a page at most.
const BYTES_PER_HOLDER = 16;
const BYTES_PER_CODE = 8;
/** A column stays whole if its terms would fill this few blocks, or take about as much as its codes do. */
const FEW_BLOCKS = 3;
const FEW_BYTES_PER_DOCUMENT = 2;
const SAMPLED_TERMS = 300;
/** Blocks compress a little differently, and one that overflows its page costs another. */
const PAGE_SHARE = 0.95;

/** Pairs of a term and a document that has it, in the order of their codes. */
export interface Holders {
  readonly codes: Uint32Array;
  readonly docs: Uint32Array;
}

/** The codes of consecutive documents. Those after the last term's stand for the block's own lists. */
export interface CodeBlock {
  readonly codes: Uint32Array;
  readonly lists: readonly List[];
}

export function columnTables(
  field: Field,
  dictionary: Dictionary,
  blockBytes: number,
): [ColumnTable, Iterable<NewBlock>][] {
  const { terms, lists, codes: byDoc } = dictionary;
  if (bytesOf(terms) <= Math.max(FEW_BLOCKS * blockBytes, FEW_BYTES_PER_DOCUMENT * byDoc.length))
    return [["column", [{ raw: encodeDictionary(dictionary) }]]];

  const codes = new Codes(terms.length, byDoc, lists);
  const docs = byDoc.map((_, doc) => doc);
  const states = Buffer.alloc(docs.length);
  codes.fillStates(states, { docs, start: 0 });
  const { starts, holders } = invert(codes, docs);
  const runs = runsOfTerms(field, terms, starts, Math.min(blockBytes, bytesThatFitAPage(terms)));
  const hasLists = lists.some((list) => list.filter(Boolean).length > 1);
  return [
    ["states", [{ raw: states }]],
    ["terms", runs.map(({ first, end, key }) => ({ ...termBlock(terms.slice(first - 1, end - 1)), key }))],
    ["holders", runs.map(({ first, end }) => holderBlock(starts.subarray(first, end + 1), holders))],
    [hasLists ? "lists" : "codes", codeBlocks(dictionary, blockBytes / BYTES_PER_CODE)],
  ];
}

function bytesOf(terms: readonly FieldValue[]): number {
  return terms.reduce((bytes, term) => bytes + term.length + 1, 0);
}

/** Before compression, by a sample from the middle. Random ids shrink to a half, and timestamps to a quarter. */
function bytesThatFitAPage(terms: readonly FieldValue[]): number {
  const sample = terms.slice(terms.length >> 1, (terms.length >> 1) + SAMPLED_TERMS);
  return (PAGE_SHARE * PAGE_BYTES * bytesOf(sample)) / deflateRawSync(termBlock(sample).raw).length;
}

/** The holders of a term are those from `starts[code]` to just before `starts[code + 1]`. */
function invert(codes: Codes, docs: Uint32Array): { starts: Uint32Array; holders: Uint32Array } {
  const starts = new Uint32Array(codes.termCount + 2);
  for (const [code, count] of codes.byTerm(codes.tally(docs)).entries())
    starts[code + 1] = (starts[code] as number) + count;
  const [next, holders] = [starts.slice(), new Uint32Array(starts.at(-1) as number)];
  for (const doc of docs) for (const code of codes.termCodesOf(codes.of(doc))) holders[(next[code] as number)++] = doc;
  return { starts, holders };
}

interface Run {
  readonly first: number;
  readonly end: number;
  readonly key: Bytes;
}

/** The codes of each block. Terms that share a key share a block too. */
function runsOfTerms(field: Field, terms: readonly FieldValue[], starts: Uint32Array, blockBytes: number): Run[] {
  const keyOf = (code: number): Bytes => sortKeyOfTerm(field, terms[code - 1] as FieldValue);
  const runs: Run[] = [];
  let [first, key, bytes] = [1, "", 0];
  for (let code = 1; code <= terms.length; code++) {
    const own = (terms[code - 1] as FieldValue).length + 1;
    const holders = (starts[code + 1] as number) - (starts[first] as number);
    const isFull = Math.max(bytes + own, BYTES_PER_HOLDER * holders) > blockBytes;
    if (isFull && code > first && keyOf(code - 1) !== keyOf(code)) {
      runs.push({ first, end: code, key });
      [first, key, bytes] = [code, keyBetween(keyOf(code - 1), keyOf(code)), 0];
    }
    bytes += own;
  }
  return [...runs, { first, end: terms.length + 1, key }];
}

function termBlock(terms: readonly FieldValue[]): NewBlock {
  const writer = new BlockWriter();
  for (const term of terms) writer.write(term.length);
  return { raw: writer.finish([terms.length, terms.join("")]), count: terms.length };
}

export function termCodec(field: Field, first: number): Codec<TermBlock> {
  const decode = (raw: Buffer): TermBlock => {
    const reader = new BlockReader<[count: number, joined: string]>(raw);
    const [count, joined] = reader.json;
    return new TermBlock(field, first, joined, reader.readMany(count));
  };
  return { decode, expansion: 2, sizeOf: ({ bytes }) => bytes };
}

/** How many documents each term has, and then each term's documents, by their distances. */
function holderBlock(starts: Uint32Array, holders: Uint32Array): NewBlock {
  const writer = new BlockWriter();
  const byTerm = Array.from(starts.subarray(1), (end, i) => holders.subarray(starts[i], end));
  for (const docs of byTerm) writer.write(docs.length);
  for (const docs of byTerm) for (const [i, doc] of docs.entries()) writer.write(doc - (docs[i - 1] ?? 0));
  return { raw: writer.finish(byTerm.length) };
}

export function holderCodec(first: number): Codec<Holders> {
  const decode = (raw: Buffer): Holders => {
    const reader = new BlockReader<number>(raw);
    const counts = reader.readMany(reader.json);
    const docs = reader.readMany(counts.reduce((sum, count) => sum + count, 0));
    const codes = new Uint32Array(docs.length);
    for (let i = 0, at = 0; i < counts.length; i++) {
      const end = at + (counts[i] as number);
      codes[at++] = first + i;
      for (; at < end; at++) {
        codes[at] = first + i;
        (docs[at] as number) += docs[at - 1] as number;
      }
    }
    return { codes, docs };
  };
  return { decode, expansion: 3 };
}

function* codeBlocks({ terms, lists, codes }: Dictionary, mostValues: number): Generator<NewBlock> {
  let [writer, own, count, values] = [new BlockWriter(), [] as List[], 0, 0];
  for (const [doc, code] of codes.entries()) {
    const list = lists[code - terms.length - 1];
    writer.write(list ? terms.length + own.push(list) : code);
    count++;
    values += list?.length ?? 1;
    if (values < mostValues && doc < codes.length - 1) continue;
    yield { raw: writer.finish([count, own]), count };
    [writer, own, count, values] = [new BlockWriter(), [], 0, 0];
  }
}

export const CODES: Codec<CodeBlock> = {
  decode(raw) {
    const reader = new BlockReader<[count: number, lists: List[]]>(raw);
    const [count, lists] = reader.json;
    return { codes: reader.readMany(count), lists };
  },
  expansion: 3,
};
