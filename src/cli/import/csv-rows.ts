import type { Config, SourceConfig } from "../../core/definition/config.ts";
import { same } from "../../core/definition/definition.ts";
import { quote, refuseInput as refuse, unless, within } from "../../core/errors.ts";
import { type AttributeValue, type Item, isBlank, type Path } from "../../core/values/attribute.ts";
import { groupBy } from "../../core/values/maps.ts";
import { withoutApostrophes } from "./apostrophes.ts";
import { declaredAttributes } from "./attributes.ts";
import { type CellContext, cellReader } from "./cells.ts";
import { type CsvRecord, csvRecords, OPENING_CHARACTERS, OPENING_LINES, openingRows } from "./csv-records.ts";
import { type Column, checkHeader, headerReader, headerScore } from "./header.ts";
import type { Input, Row } from "./input.ts";
import { isDistinctive, parseCollection } from "./typed-cell.ts";

const TOTAL = /^((grand |sub)?totals?|sum|[総合小]?計|総合計)[:：]?$/i;

/** The rows under the header, which is the row near the top that names the key and the most declared attributes. */
export async function* csvRows(given: Input, config: Config, source: SourceConfig): AsyncGenerator<Row> {
  const readHeader = headerReader(declaredAttributes(config, source), given.map);
  const candidates = await openingRows(given);
  const header = candidates
    .map((row) => ({ ...row, score: headerScore(readHeader(row.cells), source.key) }))
    .sort((a, b) => b.score - a.score)
    .find(({ score }) => score > 0);

  const delimiter = header?.delimiter ?? given.delimiter;
  const fromConsole = candidates.some((row) => row.delimiter === delimiter && row.cells.some(isConsoleCell));
  const input = { ...given, delimiter, fromConsole, timeZone: config.timeZone };
  let toItem: ((cells: readonly string[]) => Item) | undefined;
  const above: CsvRecord[] = [];
  let charactersAbove = 0;
  let last: CsvRecord | undefined;
  for await (const { cells, line } of csvRecords(input)) {
    last = { cells, line };
    const location = `line ${line}`;
    if (!header) refuse(`${location}: ${noHeader(cells, source)}`);
    // Files that were joined end to end repeat their header.
    if (same(cells, header.cells)) {
      toItem ??= within(location, () => rowReader(cells, readHeader(cells), input));
    } else if (toItem) {
      yield { location, read: toItem.bind(undefined, cells) };
    } else {
      charactersAbove += cells.join().length;
      if (above.push(last) > OPENING_LINES || charactersAbove > OPENING_CHARACTERS) break;
    }
  }
  if (header && !toItem) refuse("the header has a quote out of place, or is over 1 MB long.");

  // Sorting a sheet can carry its header down among the items.
  const stray = above.find(({ cells }) => toItem && looksLikeItem(cells, toItem));
  if (stray) refuse(`line ${stray.line}: this looks like an item, but is above the header. Move or remove it.`);
  if (last?.cells.some(isBlank) && TOTAL.test(last.cells[0]?.trim() ?? "")) {
    refuse(`line ${last.line}: this looks like a row of totals. Remove it, or move it up if it is an item.`);
  }
}

function isConsoleCell(cell: string): boolean {
  const collection = parseCollection(cell.trim());
  return collection !== undefined && isDistinctive(collection);
}

function looksLikeItem(cells: readonly string[], toItem: (cells: readonly string[]) => Item): boolean {
  return Object.keys(unless("input.invalid", () => toItem(cells)) ?? {}).length > Math.max(1, cells.length / 2);
}

function noHeader(cells: readonly string[], { name, key }: SourceConfig): string {
  const names = key.map((attribute) => attribute.name);
  const found = `found ${cells.slice(0, 10).map(quote).join(", ")}`;
  const fix = `Add the header, or give --map COLUMN=${names.at(-1)}, or the file's --delimiter or --format.`;
  return `expected a header with ${names.map(quote).join(" and ")}, the key of ${name}; ${found}. ${fix}`;
}

function rowReader(
  header: readonly string[],
  named: readonly (Column | undefined)[],
  input: CellContext,
): (cells: readonly string[]) => Item {
  checkHeader(header, named, input.map);
  const columns = named.map((column, i) => {
    if (!column) return undefined;
    const label = `column ${isBlank(column.name) ? i + 1 : quote(column.name)}`;
    return { ...column, label, read: cellReader(column, input) };
  });

  return (cells) => {
    if (cells.length !== header.length) {
      const fix = cells.length > header.length ? "Quote any cell that holds the delimiter." : "Complete or remove it.";
      refuse(`the header has ${header.length} cells and this row has ${cells.length}. ${fix}`);
    }
    const values = withoutApostrophes(cells, columns, input).flatMap((written, i): [Path, AttributeValue][] => {
      const column = columns[i];
      // Only free text keeps a trailing space: on a key or keyword it would be invisible and defeat every match.
      const cell = column?.type === "text" || column?.type === "string" ? written : written.trim();
      if (!column || isBlank(cell) || input.missing?.includes(cell)) return [];
      if (column.path[0] === "") refuse(`${column.label} has no name. Name it, or leave it out with --map "=".`);
      return [[column.path, within(column.label, () => column.read(cell))]];
    });
    return assemble(values);
  };
}

/** An item that holds these values and nothing else. */
function assemble(values: readonly (readonly [Path, AttributeValue])[]): Item {
  const members = [...groupBy(values, ([[name = ""]]) => name)].map(([name, group]) => {
    const [whole, another] = group.filter(([path]) => path.length === 1);
    if (another) refuse(`${quote(name)} has a value in two columns. Empty one.`);
    return [name, whole?.[1] ?? { M: assemble(group.map(([path, value]) => [path.slice(1), value])) }];
  });
  return Object.fromEntries(members);
}
