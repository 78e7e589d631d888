import { format, kilobytes, markdown } from "./markdown.ts";
import type { VisitFigures } from "./parts/visits.ts";
import type { Figures } from "./run.ts";

const ENGLISH = {
  products: (items: string) => `${items} products`,
  warm: "Read units: 20 hits, the total and two facets",
  cold: "Read units: the first screen, on a new Lambda instance",
  cpu: "CPU time of a request in ms, 95th percentile",
  change: "Write units: a change, with its merges",
  stored: "KB stored for each product",
};

const JAPANESE: typeof ENGLISH = {
  products: (items) => `商品 ${items} 件`,
  warm: "読み込みユニット：20 件と総数、ファセット 2 つ",
  cold: "読み込みユニット：起動直後の Lambda での最初の画面",
  cpu: "1 リクエストの CPU 時間（ミリ秒、95 パーセンタイル）",
  change: "書き込みユニット：1 件の変更（マージを含む）",
  stored: "商品 1 件あたりの保存量（KB）",
};

export const LANGUAGES = { en: ENGLISH, ja: JAPANESE };

/** The READMEs' table, of the first catalogue and the largest. */
export function headlineOf(all: readonly Figures[], labels: typeof ENGLISH): string {
  const measured = all.flatMap(({ items, visits }) => (visits ? [{ items, visits }] : []));
  const largest = Math.max(...measured.map(({ items }) => items));
  const shown = measured.filter(({ items }, place) => place === 0 || items === largest);
  const row = (label: string, cell: (visits: VisitFigures) => number | string): (number | string)[] => [
    label,
    ...shown.map(({ visits }) => cell(visits)),
  ];
  return markdown(
    ["", ...shown.map(({ items }) => labels.products(format(items)))],
    [
      row(labels.warm, ({ warm }) => warm.units.mean),
      row(labels.cold, ({ cold }) => cold.firstScreen),
      row(labels.cpu, ({ warm }) => warm.cpu.p95),
      row(labels.change, ({ change }) => change.writeUnits),
      row(labels.stored, ({ storedBytes }) => kilobytes(storedBytes)),
    ],
  );
}
