import { sum } from "../store/units.ts";
import { groupBy } from "../values/maps.ts";
import type { CountPage, Stats } from "./answer.ts";
import { StatsSum } from "./collect/stats.ts";
import type { CountQuery } from "./query.ts";
import type { Reader } from "./reader.ts";

/** Follows a count's cursor to its end, however many read budgets that takes, and adds up the pages. */
export async function wholeCount(reader: Reader, index: string, query: CountQuery): Promise<CountPage> {
  let last = await reader.count(index, query);
  const pages = [last];
  while (last.cursor !== null) {
    last = await reader.count(index, { ...query, cursor: last.cursor });
    pages.push(last);
  }
  const all = <Name extends keyof CountPage>(name: Name): NonNullable<CountPage[Name]>[] =>
    pages.map((page) => page[name] as NonNullable<CountPage[Name]>);
  const addByField = (parts: Record<string, Stats>[]): Record<string, Stats> => addByName(parts, addStats);
  return {
    ...last,
    count: sum(all("count")),
    groups: last.groups && addByName(all("groups"), sum),
    missing: last.groups && sum(all("missing")),
    stats: last.stats && addByField(all("stats")),
    groupStats: last.groupStats && addByName(all("groupStats"), addByField),
    cost: {
      readUnits: sum(pages.map(({ cost }) => cost.readUnits)),
      requests: sum(pages.map(({ cost }) => cost.requests)),
    },
  };
}

function addByName<T>(parts: readonly Record<string, T>[], add: (values: T[]) => T): Record<string, T> {
  const all = parts.flatMap((part) => Object.entries(part));
  const byName = groupBy(all, ([name]) => name);
  return Object.fromEntries([...byName].map(([name, entries]) => [name, add(entries.map(([, value]) => value))]));
}

function addStats(parts: readonly Stats[]): Stats {
  const total = new StatsSum();
  for (const part of parts) total.addStats(part);
  return total.stats(true);
}
