import { stringify } from "csv-stringify/sync";
import { answerToJson, type SearchPage } from "../core/query/answer.ts";
import { type AttributeValue, type Item, itemToJson, type Path, toJson, valueAt } from "../core/values/attribute.ts";
import { scalarText } from "../core/values/keyword.ts";
import { valuesAt } from "../core/values/paths.ts";
import { JsonList } from "./json-list.ts";
import { type Cell, tableLines } from "./terminal.ts";

/** An answer without its items. */
export type Summary = Omit<SearchPage, "items">;

/** Turns the hits of a search into text. Only a table has to hold them all, to know its widths. */
export interface HitFormat {
  page(items: readonly Item[]): string;
  end(summary: Summary): string;
}

/** The API's own answer, with all the pages as one. */
export function jsonFormat(): HitFormat {
  const list = new JsonList("items");
  return {
    page: (items) => items.map((item) => list.member(itemToJson(item))).join(""),
    end: (summary) => list.end(answerToJson(summary)),
  };
}

export function tableFormat(columns: readonly Path[]): HitFormat {
  const hits: Item[] = [];
  return {
    page(items) {
      hits.push(...items);
      return "";
    },
    end: () => (hits.length > 0 ? `${itemTable(hits, columns).join("\n")}\n` : ""),
  };
}

export function itemTable(items: readonly Item[], columns: readonly Path[]): string[] {
  return tableLines(
    titlesOf(columns),
    items.map((item) => cellsOf(item, columns)),
  );
}

/** As Excel reads it: a byte-order mark, CRLF, and an apostrophe before any text that it would run as a formula. */
export function csvFormat(columns: readonly Path[]): HitFormat {
  let header = [titlesOf(columns).map((text): Cell => ({ text }))];
  return {
    page(items) {
      const text = stringify([...header, ...items.map((item) => cellsOf(item, columns))], {
        bom: header.length > 0,
        record_delimiter: "windows",
        // Some spreadsheets split at these too, which would start a cell in the middle of a text.
        quoted_match: /[;\t\r\n]/,
        cast: { object: ({ text, right }) => ({ value: `${text}`, escape_formulas: !right }) },
      });
      header = [];
      return text;
    },
    end: () => "",
  };
}

function titlesOf(columns: readonly Path[]): string[] {
  return columns.map((path) => path.join("."));
}

/** A path through a list gives a list, even of one value. Numbers, and nothing else, are set to the right. */
function cellsOf(item: Item, columns: readonly Path[]): Cell[] {
  return columns.map((path) => {
    const values = valuesAt(item, path);
    const value = valueAt(item, path) ?? (values.length > 0 ? { L: values } : undefined);
    return { text: textOf(value), right: value?.N !== undefined };
  });
}

function textOf(value: AttributeValue | undefined): string {
  if (!value || value.NULL) return "";
  return scalarText(value) ?? toJson(value);
}
