import type { Item } from "../../src/core/values/attribute.ts";
import { inOwnProcess, type Task } from "../own-process.ts";
import { dollarsFor, secondsOnLambda } from "../prices.ts";
import { Rig } from "../rig.ts";
import type { Shop } from "../shop.ts";
import type { Measured, Parameters } from "../visit.ts";

const LETTERS = [..."eaiorstnlc0123456789mdupgbhfkvwx"];
/** Words or conditions in a request. The dearest is often the last before a limit refuses it, so the steps are small. */
const SIZES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const FULL_PAGE: Parameters = [
  ["limit", "1000"],
  ["consistent", "true"],
  ["total", "true"],
  ["facets", "category"],
  ["facets", "price:auto"],
  ["stats", "price"],
];

export interface Request {
  /** Enough to tell which it was. */
  readonly asked: string;
  readonly readUnits: number;
  readonly cpu: number;
  readonly rounds: number;
}

export interface DearestFigures {
  readonly search: Request;
  /** On the same rows, without their text. */
  readonly sorted?: Request;
}

/** The dearest of many requests that are made to be dear. A flood keeps its readers warm, so each is sent twice. */
export async function measureDearest(shop: Shop, rowsToSort?: readonly Item[]): Promise<DearestFigures> {
  const search = dearestOf({ setup: shop.setup, dump: await shop.dump() }, SIZES.flatMap(searchesOfSize));
  if (!rowsToSort) return { search };
  const setup = { fields: { category: "keyword", price: "number" }, store: ["name"] };
  const sorted = await new Rig(setup).deploy();
  await sorted.feed(rowsToSort);
  const tables = [sorted.runtime.catalogTable, sorted.definition.indexTable];
  const dump = new Map(tables.map((table) => [table, [...sorted.tables.rows(table)]]));
  return { search, sorted: dearestOf({ setup, dump }, [1, 100].flatMap(walksOfSize)) };
}

function searchesOfSize(size: number): Parameters[] {
  const letters = LETTERS.slice(0, size);
  const pairs = letters.map((letter) => `${letter}e`);
  const typos = letters.map((letter) => `sta${letter}nles`);
  const where = JSON.stringify({ OR: letters.map((contains) => ({ name: { contains } })) });
  const shown: Parameters = [...FULL_PAGE, ["highlight", "true"], ["snippet", "name:1000"]];
  return [
    ...[letters, pairs, typos].map((words): Parameters => [["q", words.join(" ")], ...shown]),
    [["where", where], ["sort", "price,-name,category"], ...shown],
  ];
}

/** No list serves an OR, and no item meets this one, so the walk goes on until a limit ends it. */
function walksOfSize(size: number): Parameters[] {
  const where = JSON.stringify({ OR: Array.from({ length: size }, (_, i) => ({ price: { eq: -1 - i } })) });
  return ["price", "category,price"].map((sort) => [["where", where], ["sort", sort], ...FULL_PAGE]);
}

/** A request that a limit refuses is billed too. */
function dearestOf(index: Task, requests: readonly Parameters[]): Request {
  const readers = [requests.flatMap((parameters) => [parameters, parameters])];
  const [played = []] = inOwnProcess({ ...index, readers, mayRefuse: true }).played;
  const measured = requests.map((parameters, i): Request => {
    const { readUnits, cpu, rounds } = played[2 * i + 1] as Measured;
    return { asked: parameters[0]?.join("=").slice(0, 80) ?? "", readUnits, cpu, rounds };
  });
  const dollars = (request: Request): number => dollarsFor(request.readUnits, secondsOnLambda(request)).total;
  return measured.reduce((dearest, each) => (dollars(each) > dollars(dearest) ? each : dearest));
}
