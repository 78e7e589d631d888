import { JOIN_ROWS } from "./joins/table.ts";
import { type Cell, format, kilobytes, markdown, percent, spread } from "./markdown.ts";
import type { FeatureFigures } from "./parts/features.ts";
import { type KindFigures, LOGIN_REQUESTS, type LoginFigures } from "./parts/logins.ts";
import { TENANT_ITEMS } from "./parts/tenant.ts";
import type { Figures } from "./run.ts";
import type { Score } from "./search-box/relevance.ts";

type Feature = NonNullable<FeatureFigures[keyof FeatureFigures]>;

const SHOWN_FEATURES = 3;
const SEARCHES = {
  page: "A first screen, with its total and facets",
  word: "20 names that contain a word",
  range: "The 20 cheapest from some price",
} as const;
const SPELLINGS: Record<string, string> = {
  typo: "A word with one typo: an item with that word is in the top 10",
  unfinished: "An unfinished word with one typo: the same",
  separators: "A title without its separators comes first",
  kana: "A title in the other kana comes first",
};

/** By the names that stand in the documents' `<!-- bench:NAME -->` marks. */
export function tablesOf(all: readonly Figures[]): Record<string, string> {
  /** A column for each catalogue. */
  const across = (rows: Record<string, (figures: Figures) => Cell>): string => {
    const shown = all.filter((figures) => Object.values(rows).some((cell) => cell(figures) !== undefined));
    const header = ["", ...shown.map(({ name, items }) => `${name} (${format(items)})`)];
    return markdown(
      header,
      Object.entries(rows).map(([label, cell]) => [label, ...shown.map(cell)]),
    );
  };
  /** Some rows for each catalogue. */
  const down = (header: string[], rows: (figures: Figures) => Cell[][] | undefined): string =>
    markdown(
      ["Catalogue", ...header],
      all.flatMap((figures) => rows(figures)?.map((row) => [figures.name, ...row]) ?? []),
    );
  const score = ({ ndcg, empty }: Score): string => `${ndcg.toFixed(3)} (${empty})`;
  const ratio = (value: number, plain: number): string => `${format(value)} (${(value / plain).toFixed(1)}×)`;
  const throughput = all.find((figures) => figures.throughput)?.throughput;

  return {
    reads: across({
      "Warm: read units for a request": ({ visits }) => spread(visits?.warm.units),
      "Warm: the same while products are added in bulk": ({ bulk }) => spread(bulk?.added),
      "Warm: the same while products are changed in bulk": ({ bulk }) => spread(bulk?.changed),
      "Cold: read units for the first screen": ({ visits }) => visits?.cold.firstScreen,
      "Cold: read units for a whole visit": ({ visits }) => spread(visits?.cold.visit),
      [`Cold: a request to a tenant of ${TENANT_ITEMS} products`]: ({ tenant }) => spread(tenant),
      "Median rounds: warm; cold first screen": ({ visits }) =>
        visits && `${visits.warm.rounds}; ${visits.cold.rounds}`,
    }),
    writes: across({
      "Write units for a new product": ({ visits }) => visits?.insert.writeUnits,
      "Write units for a change": ({ visits }) => visits?.change.writeUnits,
      "Read units for a change": ({ visits }) => visits?.change.readUnits,
      "KB stored for each product": ({ visits }) => visits && kilobytes(visits.storedBytes),
    }),
    logins: loginsTable(all.find(({ logins }) => logins)?.logins),
    joins: across(JOIN_ROWS),
    throughput: markdown(
      [
        "Items",
        "`shards`",
        "Writers",
        "Changes a second",
        "Write units each",
        "Read units for a search: during; after",
      ],
      (throughput?.loads ?? []).map(({ items, shards, writers, perSecond, writeUnits, search }) => [
        items === "text" ? "With 1 KB of text" : "Small",
        ...[shards, writers, perSecond, writeUnits],
        `${format(search.during)}; ${format(search.after)}`,
      ]),
    ),
    backfills: markdown(
      ["`shards`", "Small items a second, at the default rates", "At ten times those rates"],
      (throughput?.backfills ?? []).map(({ shards, paced, raised }) => [shards, paced, raised]),
    ),
    cpu: across({
      "Warm request, ms": ({ visits }) => spread(visits?.warm.cpu),
      "In one run, the same page from Sakuin, ms": ({ libraries }) => spread(libraries?.Sakuin),
      "From MiniSearch, ms": ({ libraries }) => spread(libraries?.MiniSearch),
      "From Orama, ms": ({ libraries }) => spread(libraries?.Orama),
      "Cold first screen, ms": ({ visits }) => visits?.cold.cpu,
      "Peak memory of a reader, MB": ({ memory }) => memory?.reader,
      "Peak memory of the largest merge, MB": ({ memory }) => memory?.merge,
    }),
    rivals: down(["Read units for", "Sakuin, warm", "Sakuin, cold", "Scan", "GSI"], ({ rivals }) =>
      Object.entries(rivals ?? {}).map(([kind, { warm, cold, scan, gsi }]) => [
        SEARCHES[kind as keyof typeof SEARCHES],
        ...[warm, cold, scan, gsi],
      ]),
    ),
    features: down(["With", "Read units", "CPU time, ms"], ({ features }) =>
      dearestOf(features).map(([name, { readUnits, cpu, plain }]) => [
        name,
        ratio(readUnits, plain.readUnits),
        ratio(cpu, plain.cpu),
      ]),
    ),
    values: markdown(
      ["Read units for", "Cold", "Cold, at most", "Repeated"],
      Object.entries(all.findLast(({ values }) => values)?.values ?? {}).map(([request, { cold, most, warm }]) => [
        request.replace(/^[^,]+/, "`$&`"),
        ...[cold, most, warm],
      ]),
    ),
    relevance: down(
      [
        "Searching",
        "Sakuin",
        "Sakuin, `items` alone",
        "BM25",
        "MiniSearch",
        "MiniSearch, tuned",
        "Orama",
        "Orama, tuned",
      ],
      (figures) =>
        Object.entries(figures.relevance ?? {}).map(([scope, { sakuin, bm25, MiniSearch, Orama }]) => [
          scope === "names" ? "names" : "names and descriptions",
          score(sakuin),
          sakuin.itemsAlone.toFixed(3),
          ...[bm25, MiniSearch.defaults, MiniSearch.best, Orama.defaults, Orama.best].map(score),
        ]),
    ),
    spellings: down(["Search", "Found", "Read units"], ({ spellings }) =>
      Object.entries(spellings ?? {}).flatMap(([kind, figures]) =>
        figures ? [[SPELLINGS[kind] ?? kind, percent(figures.found), spread(figures)]] : [],
      ),
    ),
    japanese: markdown(
      ["Searches of the Japanese shop", "Searches", "With a right item in the top 3"],
      Object.entries(all.find(({ japanese }) => japanese)?.japanese ?? {}).map(([kind, { searches, missed }]) => [
        kind === "tuned" ? "In view while tuning" : "Held out",
        searches,
        searches - missed.length,
      ]),
    ),
    runs: down(
      ["Requests in a visit", "Answers left no room", "Dearest in bulk: adding; changing", "Machine"],
      (figures) => {
        const { visits, bulk } = figures;
        return (
          visits && [
            [
              visits.requests,
              percent(visits.pinned),
              bulk && `${bulk.added.most}; ${bulk.changed.most}`,
              visits.machine,
            ],
          ]
        );
      },
    ),
  };
}

/** The features that add most to a plain request, in read units or in CPU time. */
function dearestOf(features: FeatureFigures = {}): [string, Feature][] {
  const multiple = ({ readUnits, cpu, plain }: Feature): number =>
    Math.max(readUnits / plain.readUnits, cpu / plain.cpu);
  return Object.entries(features)
    .sort(([, a], [, b]) => multiple(b) - multiple(a))
    .slice(0, SHOWN_FEATURES);
}

function loginsTable(figures: LoginFigures | undefined): string {
  if (!figures) return "";
  const row = (label: string, cell: (kind: KindFigures) => Cell): Cell[] => [
    label,
    cell(figures.sorted),
    cell(figures.search),
  ];
  return markdown(
    [`${format(figures.users)} users`, "Sorted index", "`kind: search`"],
    [
      row("A login, write units", ({ writeUnits }) => writeUnits),
      ...Object.entries(LOGIN_REQUESTS).map(([name, label]) =>
        row(label, ({ requests }) => {
          const { cold, warm } = requests[name as keyof typeof LOGIN_REQUESTS];
          return `${format(cold)}; ${format(warm)}`;
        }),
      ),
      row("KB stored for each user", ({ storedBytes }) => kilobytes(storedBytes)),
    ],
  );
}
