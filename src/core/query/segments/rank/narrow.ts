import { sum } from "../../../store/units.ts";
import type { Account } from "../../account.ts";
import type { DocList } from "../doc-set.ts";
import { compareKeys, type GroupOf, type Key, numericRule, type Rule, type Scored, type Scoring } from "./rules.ts";

// Finding the first few of many documents without sorting them: each rule keeps those that are surely among the first,
// and hands only its ties at the edge on to the next.

/** What scoring and comparing one document takes, in the account's measure. */
const SCORE_WORK = 8;

export interface Narrowed {
  /** The groups that are surely among the first, each with its key and those of its documents that may still lead it. */
  readonly sure: Map<number, { readonly key: Key; readonly docs: number[] }>;
  /** The documents of further groups, which tie for the places that are left, and their key. */
  readonly tied: DocList;
  readonly edge?: Key;
}

/** Leaves out the documents that, by this rule, cannot lead one of the first `count` groups. */
export async function narrow(
  docs: DocList,
  rule: Scoring,
  count: number,
  groupOf: GroupOf,
  account: Account,
): Promise<Narrowed> {
  account.overhead(SCORE_WORK * docs.length);
  const parts = docs.length > 0 ? await rule(docs, { count, groupOf }) : [];
  const [only, another] = parts;
  if (only && !another && count <= docs.length && countEqual(only.scores, only.scores[0] as number) === docs.length)
    return { sure: new Map(), tied: docs, edge: only.keyOf(only.scores[0] as number) };
  const firsts = parts
    .flatMap((part) =>
      firstGroups(part, count, groupOf).map(([group, score]) => ({ group, key: part.keyOf(score), part, score })),
    )
    .sort((a, b) => compareKeys(a.key, b.key));
  const bestKeys = new Map<number, Key>();
  for (const { group, key } of firsts) if (!bestKeys.has(group)) bestKeys.set(group, key);
  const edge = [...bestKeys.values()][count - 1];

  const sure: Narrowed["sure"] = new Map();
  for (const [group, key] of bestKeys) if (edge === undefined || key < edge) sure.set(group, { key, docs: [] });
  const edgeScores = parts.map((part) => (edge === undefined ? Number.POSITIVE_INFINITY : part.scoreOf(edge)));
  const tied = new Uint32Array(sum(parts.map(({ scores }, i) => countEqual(scores, edgeScores[i] as number))));
  let length = 0;
  for (const [i, part] of parts.entries()) {
    const { docs: own, scores } = part;
    const leading = firsts.filter((first) => first.part === part && first.key === sure.get(first.group)?.key);
    const leadingScores = new Map(leading.map(({ group, score }) => [group, score]));
    const edgeScore = edgeScores[i] as number;
    for (let i = 0; i < own.length; i++) {
      const score = scores[i] as number;
      if (score > edgeScore) continue;
      const doc = own[i] as number;
      if (score === edgeScore) {
        if (sure.size === 0 || !sure.has(groupOf(doc))) tied[length++] = doc;
      } else if (score === leadingScores.get(groupOf(doc))) sure.get(groupOf(doc))?.docs.push(doc);
    }
  }
  return { sure, tied: tied.subarray(0, length), edge };
}

export function docsIn({ sure }: Narrowed): number[] {
  return [...sure.values()].flatMap(({ docs }) => docs);
}

/** The key of each of these few documents. */
export async function keysOf(docs: DocList, rule: Scoring, groupOf: GroupOf): Promise<Key[]> {
  const keys: Key[] = [];
  for (const { scores, keyOf } of docs.length > 0 ? await rule(docs, { count: Number.POSITIVE_INFINITY, groupOf }) : [])
    for (const score of scores) keys.push(keyOf(score));
  return keys;
}

/** Gives the documents that have just this key, and sets a 1 in `later` for those that come after it. */
export async function splitAtKey(
  docs: DocList,
  rule: Rule,
  key: Key,
  later: Uint8Array,
  account: Account,
): Promise<DocList> {
  if (rule === key) return docs;
  account.overhead(SCORE_WORK * docs.length);
  const equal = new Uint32Array(docs.length);
  let length = 0;
  for (const { docs: own, scores, scoreOf } of await (typeof rule === "number" ? numericRule(() => rule) : rule)(docs, {
    key,
  })) {
    const edge = scoreOf(key);
    for (let i = 0; i < own.length; i++) {
      if (scores[i] === edge) equal[length++] = own[i] as number;
      else if ((scores[i] as number) > edge) later[own[i] as number] = 1;
    }
  }
  return equal.subarray(0, length);
}

/** The `count` groups with the lowest scores. Only a score below the highest of those so far is kept. */
function firstGroups({ docs, scores }: Scored, count: number, groupOf: GroupOf): [group: number, score: number][] {
  let best = new Map<number, number>();
  let highest = Number.POSITIVE_INFINITY;
  const lowest = (): [number, number][] => [...best].sort((a, b) => a[1] - b[1]).slice(0, count);
  for (let i = 0; i < docs.length; i++) {
    const score = scores[i] as number;
    if (score >= highest) continue;
    const group = groupOf(docs[i] as number);
    if (score < (best.get(group) ?? highest)) best.set(group, score);
    if (best.size < 2 * count) continue;
    best = new Map(lowest());
    highest = Math.max(...best.values());
  }
  return lowest();
}

function countEqual(scores: Float64Array, score: number): number {
  let count = 0;
  for (let i = 0; i < scores.length; i++) count += +(scores[i] === score);
  return count;
}
