import type { DocSet } from "./snapshot.ts";

// These loops run over every document. They have no branch, because the processor cannot predict which are in a set.

/** By segment, document numbers in ascending order. */
export type DocLists = readonly Uint32Array[];

/** Flags or scores by document, of which any but 0 means that it is in. */
type Members = readonly ArrayLike<number>[];

export function intersection(first: DocSet, others: readonly Members[]): DocSet {
  return others.length === 0 ? first : keepWhere(first, others, false);
}

export function difference(first: DocSet, others: readonly Members[]): DocSet {
  return others.length === 0 ? first : keepWhere(first, others, true);
}

function keepWhere(first: DocSet, others: readonly Members[], absent: boolean): DocSet {
  const flip = Number(absent);
  return first.map((flags, place) => {
    const kept = flags.slice();
    for (const other of others) {
      const members = other[place] as ArrayLike<number>;
      for (let doc = 0; doc < kept.length; doc++) (kept[doc] as number) &= +(members[doc] !== 0) ^ flip;
    }
    return kept;
  });
}

export function sizeOf(set: DocSet): number {
  let size = 0;
  for (const flags of set) for (let doc = 0; doc < flags.length; doc++) size += flags[doc] as number;
  return size;
}

export function listsOf(set: DocSet): DocLists {
  return set.map((flags) => {
    const docs = new Uint32Array(sizeOf([flags]));
    for (let doc = 0, found = 0; found < docs.length; found += flags[doc++] as number) docs[found] = doc;
    return docs;
  });
}

export function lengthOf(lists: DocLists): number {
  return lists.reduce((sum, docs) => sum + docs.length, 0);
}
