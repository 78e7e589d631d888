import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import type { SearchPage } from "../../src/core/query/answer.ts";
import { parseSearch } from "../../src/core/query/parse/from-parameters.ts";
import { sum } from "../../src/core/store/units.ts";
import type { Item } from "../../src/core/values/attribute.ts";
import { type Catalogue, readCatalogue } from "../catalogue.ts";
import type { Rig } from "../rig.ts";
import { mean } from "../statistics.ts";

export const TOP = 10;

/** The fields that are searched. */
export const SCOPES = { names: ["name"], descriptions: ["name", "description"] } as const;
export type Scope = keyof typeof SCOPES;

export interface Judged extends Catalogue {
  /** By search, the grade of each judged product: 0 for an irrelevant one, and more for a better one. */
  readonly grades: ReadonlyMap<string, ReadonlyMap<string, number>>;
}

/** Gives the ids of the best hits, the best first. */
export type Ranker = (q: string) => Promise<string[]>;

export interface Score {
  readonly ndcg: number;
  /** Searches that found nothing. */
  readonly empty: number;
}

/** A folder with products.csv, and judgements.csv with the columns query, product_id and grade. */
export function readJudged(folder: string): Judged {
  const file = readFileSync(join(folder, "judgements.csv"));
  const records = parse<Record<"query" | "product_id" | "grade", string>>(file, { bom: true, columns: true });
  const grades = new Map<string, Map<string, number>>();
  for (const { query, product_id, grade } of records) {
    grades.set(query, (grades.get(query) ?? new Map()).set(product_id, Number(grade)));
  }
  return { ...readCatalogue(join(folder, "products.csv")), name: basename(folder), grades };
}

export async function scoreOf(rank: Ranker, { grades }: Judged): Promise<Score> {
  const scores: number[] = [];
  let empty = 0;
  for (const [q, byId] of grades) {
    const ids = await rank(q);
    if (ids.length === 0) empty++;
    scores.push(ndcgOf(ids, byId));
  }
  return { ndcg: mean(scores), empty };
}

/** nDCG@10 with a gain of 2^grade - 1. An unjudged hit gains nothing. */
export function ndcgOf(ids: readonly string[], grades: ReadonlyMap<string, number>): number {
  const gainOf = (list: readonly number[]): number =>
    sum(list.slice(0, TOP).map((grade, place) => (2 ** grade - 1) / Math.log2(place + 2)));
  const ideal = gainOf([...grades.values()].sort((a, b) => b - a));
  return ideal === 0 ? 0 : gainOf(ids.map((id) => grades.get(id) ?? 0)) / ideal;
}

/** `ndcg` is of `items` followed by `related`, as a page shows them. */
export interface SakuinScore extends Score {
  readonly itemsAlone: number;
  readonly readUnits: number;
}

/** On an index that has both names and descriptions. */
export async function scoreSakuin(rig: Rig, judged: Judged, scope: Scope): Promise<SakuinScore> {
  const reader = await rig.warmReader();
  const fields = SCOPES[scope].map((field) => ["in", field] as const);
  const pages = new Map<string, SearchPage>();
  for (const q of judged.grades.keys())
    pages.set(q, await reader.search("products", parseSearch([["q", q], ["limit", `${TOP}`], ...fields])));
  const score = (shown: (page: SearchPage) => readonly Item[]): Promise<Score> =>
    scoreOf(async (q) => shown(pages.get(q) as SearchPage).map(({ product_id }) => product_id?.S ?? ""), judged);
  return {
    ...(await score(({ items, related = [] }) => [...items, ...related])),
    itemsAlone: (await score(({ items }) => items)).ndcg,
    readUnits: mean([...pages.values()].map(({ cost }) => cost.readUnits)),
  };
}
