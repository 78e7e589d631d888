import type { Column, PageIndex } from "../model.ts";

// These widths, in CSS pixels, are those of the style sheets.
export const FILTERS_BESIDE = 760;
const MARGINS = 48 + 17;
const FILTERS = 224;
const INSPECTOR = 264;
const COLUMNS = { text: 190, keyword: 84, number: 68, date: 104, geo: 140, stored: 84 };
const ACTION = 56;

export interface Layout {
  /** The text columns, which share a hit's first cell: the first as its title, the others below. */
  readonly texts: readonly Column[];
  readonly others: readonly Column[];
  /** Set if a table would not fit, so that each hit is a card. */
  readonly cards: boolean;
  readonly inspectorBeside: boolean;
}

export function kindOf({ fields }: Column): keyof typeof COLUMNS {
  return fields[0]?.type ?? "stored";
}

export function layoutOf({ columns, login }: PageIndex, width: number): Layout {
  const shown = columns.filter(({ returned }) => returned);
  const texts = shown.filter((column) => kindOf(column) === "text");
  const others = shown.filter((column) => kindOf(column) !== "text");
  const needed = [...texts.slice(0, 1), ...others].reduce(
    (sum, column) => sum + COLUMNS[kindOf(column)],
    login ? 2.5 * ACTION : ACTION,
  );
  const room = width - MARGINS - FILTERS;
  const cards = width < FILTERS_BESIDE || needed > room;
  return { texts, others, cards, inspectorBeside: room - INSPECTOR >= (cards ? 600 : Math.max(600, needed)) };
}
