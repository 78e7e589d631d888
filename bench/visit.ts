import pMap from "p-map";
import { type HttpEvent, queryHandler } from "../src/aws/api/query-handler.ts";
import type { MemoryIndex } from "../src/cli/estimate/memory-index.ts";
import type { Item } from "../src/core/values/attribute.ts";
import type { Random } from "./random.ts";
import { cpuTime } from "./statistics.ts";

export const PAGE_SIZE = 20;
/** The time between two requests, which decides how often a reader looks at the catalog. */
const PAUSE = 300;

/** One request of a visit. Each also asks for a page of hits, the total, and facets on category and price. */
export interface Step {
  readonly q?: string;
  readonly category?: string;
  readonly sort?: "price";
}

export interface Hit {
  readonly product_id: string;
  readonly name?: string;
  readonly category?: string;
  readonly price?: number;
}

/** What the HTTP API gives. */
export interface Answer extends Record<string, unknown> {
  readonly items: readonly Hit[];
  readonly total: { count: number; exact: boolean };
  readonly facets: {
    readonly category: { values: Record<string, number>; exact: boolean };
    readonly price: { min: number | null; max: number | null; exact: boolean };
  };
  readonly cost: { readUnits: number };
}

export interface Measured {
  readonly answer: Answer;
  readonly readUnits: number;
  readonly rounds: number;
  readonly cpu: number;
}

export type Parameters = readonly (readonly [name: string, value: string])[];
export type Ask = (parameters: Parameters) => Promise<Measured>;

/** The first screen, a category, each keystroke of two words of a random name, a facet, and a sort. */
export function drawVisit(rows: readonly Item[], random: Random): Step[] {
  const row = random.pick(rows);
  // A quote or a leading dash would be an operator.
  const words = (row.name?.S ?? "").replace(/["“”＂]/g, " ").match(/[\p{L}\p{N}]\S*/gu) ?? [];
  const first = random.integer(0, Math.max(0, words.length - 2));
  // Japanese has few spaces, and nobody types a whole title.
  const typed = words.slice(first, first + 2).map((word) => word.replace(/(?<=[ぁ-鿿].{4}).+/u, ""));
  const keys = [...typed.join(" ")];
  const [q, category] = [keys.join("") || undefined, row.category?.S];
  return [
    {},
    { category },
    ...keys.map((_, place) => ({ q: keys.slice(0, place + 1).join("") })),
    { q, category },
    { q, category, sort: "price" },
  ];
}

export function parametersOf({ q, category, sort }: Step): Parameters {
  const given = Object.entries({ q, "category.eq": category, sort, limit: `${PAGE_SIZE}`, total: "true" });
  return [
    ...given.filter((entry): entry is [string, string] => entry[1] !== undefined),
    ["facets", "category"],
    ["facets", "price"],
  ];
}

export function play(ask: Ask, requests: readonly Parameters[]): Promise<Measured[]> {
  return pMap(requests, ask, { concurrency: 1 });
}

function eventOf(index: MemoryIndex, parameters: Parameters): HttpEvent {
  return {
    routeKey: "GET /indexes/{index}/{action}",
    rawPath: `/indexes/${index.name}/search`,
    rawQueryString: parameters.map((pair) => pair.map(encodeURIComponent).join("=")).join("&"),
    requestContext: { http: { method: "GET" } },
  };
}

/** A new, cold instance of the query function. Its units are those that the tables bill, not those that it reports. */
export function newReader(index: MemoryIndex, mayRefuse = false): Ask {
  const handler = queryHandler(index.runtime, index.stack);
  return async (parameters) => {
    const event = eventOf(index, parameters);
    index.pass(PAUSE);
    let [response, cpu] = [{ statusCode: 0, body: "" }, 0];
    const { readUnits, rounds } = await index.tables.billed(async () => {
      cpu = await cpuTime(async () => (response = await handler(event)));
    });
    const isExcused = mayRefuse && /"query\.budget"|at most/.test(response.body);
    if (response.statusCode !== 200 && !isExcused)
      throw new Error(`${event.rawQueryString} was refused: ${response.body}`);
    return { answer: JSON.parse(response.body), readUnits, rounds, cpu };
  };
}
