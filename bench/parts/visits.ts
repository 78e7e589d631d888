import pMap from "p-map";
import { chunks } from "../../src/core/store/batches.ts";
import { sum } from "../../src/core/store/units.ts";
import type { Item } from "../../src/core/values/attribute.ts";
import { inOwnProcess } from "../own-process.ts";
import type { Shop, WriteFigures } from "../shop.ts";
import { mean, percentile, type Spread, shareOf, spreadOf } from "../statistics.ts";
import { type Measured, newReader, parametersOf, play, type Step } from "../visit.ts";

/** As many writers as a backfill has, each with a page of it. */
const BULK = { writers: 4, page: 100 };

export interface VisitFigures extends WriteFigures {
  /** In one visit. */
  readonly requests: number;
  /** The share of answers for which the strict and the loose scan agreed. */
  readonly pinned: number;
  readonly warm: {
    readonly units: Spread;
    readonly cpu: Spread;
    readonly rounds: number;
    readonly firstScreen: number;
  };
  readonly cold: {
    readonly firstScreen: number;
    readonly visit: Spread;
    /** Of the first request. */
    readonly cpu: number;
    readonly rounds: number;
    /** What a new reader reads, over all the visits that warm it, beyond what a warm one would. */
    readonly warming: number;
  };
}

export type BulkFigures = Record<"added" | "changed", Spread & { readonly most: number }>;

export async function measureVisits(shop: Shop): Promise<VisitFigures> {
  const [warmingVisits, visits] = [shop.visits("warming"), shop.visits("measured")];
  const steps = [...warmingVisits, ...visits].flat();
  const readers = [steps, ...visits].map((own) => own.map(parametersOf));
  const [byOneReader = [], ...cold] = inOwnProcess({ setup: shop.setup, dump: await shop.dump(), readers }).played;
  const answers = byOneReader.map(({ answer }) => answer);
  const warming = byOneReader.splice(0, warmingVisits.flat().length);
  const warm = visits.map(({ length }) => byOneReader.splice(0, length));

  const pinned = answers.map((answer, place) => shop.scan.check(steps[place] as Step, answer));
  const [whenWarm, whenCold] = [warm, cold].map((all) =>
    JSON.stringify(all.flat().map(({ answer }) => ({ ...answer, cost: undefined, cursor: undefined }))),
  );
  if (whenWarm !== whenCold) throw new Error("A cold reader's answers differ from a warm one's.");

  const all = (name: "readUnits" | "rounds" | "cpu", list: readonly Measured[]): number[] =>
    list.map((one) => one[name]);
  const firsts = (played: Measured[][]): Measured[] => played.flatMap((visit) => visit.slice(0, 1));
  const units = spreadOf(all("readUnits", warm.flat()));
  return {
    ...(shop.writes as WriteFigures),
    requests: mean(visits.map(({ length }) => length)),
    pinned: shareOf(pinned),
    warm: {
      units,
      cpu: spreadOf(all("cpu", warm.flat())),
      rounds: percentile(all("rounds", warm.flat()), 50),
      firstScreen: mean(all("readUnits", firsts(warm))),
    },
    cold: {
      firstScreen: mean(all("readUnits", firsts(cold))),
      visit: spreadOf(cold.map((visit) => sum(all("readUnits", visit)))),
      cpu: percentile(all("cpu", firsts(cold)), 50),
      rounds: percentile(all("rounds", firsts(cold)), 50),
      warming: Math.max(0, sum(all("readUnits", warming)) - warming.length * units.mean),
    },
  };
}

/** Read units of a warm reader's requests while writes pour in. The shop's `rows` do not get them, so this comes last. */
export async function measureBulkWrites(shop: Shop): Promise<BulkFigures> {
  const ask = newReader(shop);
  await play(ask, shop.visits("warming").flat().map(parametersOf));
  const some = shop.rows.slice(0, shop.settings.changes);
  const steps = shop.visits("measured").flat();

  const searchDuring = async (rows: readonly Item[]): Promise<BulkFigures["added"]> => {
    let writing = true;
    const writes = pMap(chunks(rows, BULK.page), (page) => shop.write(page, "backfill"), { concurrency: BULK.writers });
    const search = async (): Promise<number[]> => {
      const units: number[] = [];
      // The tables bill the writers too, so these are the units that the answers report.
      while (writing)
        units.push((await ask(parametersOf(steps[units.length % steps.length] ?? {}))).answer.cost.readUnits);
      return units;
    };
    const [units] = await Promise.all([search(), writes.finally(() => (writing = false))]);
    return { ...spreadOf(units), most: Math.max(...units) };
  };
  const added = await searchDuring(some.map((row, n) => ({ ...row, product_id: { S: `new-${n}` } })));
  const changed = await searchDuring(some.map((row) => ({ ...row, price: { N: "0.01" } })));

  const { total } = (await ask(parametersOf({}))).answer;
  if (total.count !== shop.rows.length + some.length) throw new Error("The bulk writes lost or repeated products.");
  return { added, changed };
}
