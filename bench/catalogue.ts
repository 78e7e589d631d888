import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "csv-parse/sync";
import { quote, SakuinError } from "../src/core/errors.ts";
import type { Item } from "../src/core/values/attribute.ts";
import { fold } from "../src/core/values/fold.ts";
import { Random } from "./random.ts";

/** A source row, with its values at hand. */
export interface Product {
  readonly row: Item;
  readonly id: string;
  /** Folded as Sakuin folds it. */
  readonly name: string;
  readonly price?: number;
  /** YYYY-MM-DD. */
  readonly date?: string;
}

export interface Catalogue {
  readonly name: string;
  readonly products: readonly Product[];
}

export function productOf(row: Item): Product {
  const price = row.price?.N === undefined ? undefined : Number(row.price.N);
  return { row, id: row.product_id?.S ?? "", name: fold(row.name?.S ?? ""), price, date: row.registered_at?.S };
}

/** `renames` maps the file's column names to product_id, name, category, price and registered_at. */
export function readCatalogue(file: string, renames: ReadonlyMap<string, string> = new Map()): Catalogue {
  const columns = (header: string[]): string[] => header.map((column) => renames.get(column) ?? column);
  const records = parse<Record<string, string>>(readFileSync(file), { bom: true, columns, skip_empty_lines: true });
  const rows = records.map((record, place) =>
    rowOf({ product_id: `${place + 1}`, ...record }, `${file}, row ${place + 1}`),
  );
  const products = [...new Map(rows.map(productOf).map((product) => [product.id, product])).values()];
  return { name: basename(file, ".csv"), products };
}

/** A blank cell is a missing attribute. A price keeps the digits of a double, in which the checks compare. */
function rowOf(record: Record<string, string>, where: string): Item {
  const cells = Object.entries(record).filter(([, text]) => text.trim() !== "");
  const row: Item = Object.fromEntries(
    cells.map(([name, text]) => [name, name === "price" ? { N: `${Number(text)}` } : { S: text }]),
  );
  const check = (column: string, text: string | undefined, form: RegExp, expected: string): void => {
    if (text === undefined || form.test(text)) return;
    throw new SakuinError("input.invalid", `${where}: ${column} must be ${expected}, not ${quote(text)}.`);
  };
  check("product_id", record.product_id, /\S/, "given");
  check("price", row.price && record.price, /^-?\d{1,20}(\.\d+)?$/, "a plain number");
  check("registered_at", row.registered_at?.S, /^\d{4}-\d\d-\d\d$/, "a date such as 2024-05-01");
  return row;
}

const LATIN = "ka ri to mon del ar ex ul ven so li tra qu ist or ne pha zu bel cor".split(" ");
const JAPANESE = [..."アイウカキクサシスタトナニハマミラリルンー茶米花山海空猫光風白黒大小新"];
const DAY = 86_400_000;

/** Names of common and rare words in two scripts. Some prices and dates are missing. */
export function generateCatalogue(size: number): Catalogue {
  const random = new Random("catalogue");
  const some = (least: number, most: number, make: () => string): string[] =>
    Array.from({ length: random.integer(least, most) }, make);
  const words = Array.from({ length: 3000 }, (_, place) =>
    some(2, 3, () => random.pick(place % 3 === 0 ? JAPANESE : LATIN)).join(""),
  );
  const products = Array.from({ length: size }, (_, place) => {
    const record = {
      product_id: `P${`${place + 1}`.padStart(6, "0")}`,
      name: some(2, 4, () => random.pickSkewed(words)).join(" "),
      category: random.pickSkewed(words.slice(0, 20)),
      price: random.fraction() < 0.3 ? "" : `${Math.round(100 * 1000 ** random.fraction())}`,
      registered_at:
        random.fraction() < 0.2 ? "" : new Date(random.integer(16_000, 20_000) * DAY).toISOString().slice(0, 10),
    };
    return productOf(rowOf(record, "generated"));
  });
  return { name: "generated", products };
}

/** Each row is a real one, with one word after the first replaced by a word of any name, and its price moved a little. */
export function growRows(real: readonly Item[], size: number): Item[] {
  const random = new Random("grown");
  const names = real.map((row) => (row.name?.S ?? "").split(" "));
  const words = names.flatMap((name) => name.slice(1));
  return Array.from({ length: size }, (_, place): Item => {
    const from = random.integer(0, real.length - 1);
    const { price, ...row } = real[from] as Item;
    const name = [...(names[from] as string[])];
    name[random.integer(1, Math.max(1, name.length - 1))] = random.pick(words) ?? "";
    const moved = price && { price: priceOf(Number(price.N) * (0.8 + 0.4 * random.fraction())) };
    return { ...row, product_id: { S: `G${place}` }, name: { S: name.join(" ") }, ...moved };
  });
}

/** A visit needs categories and prices, so a catalogue that has none at all is given some. */
export function withFacets(rows: readonly Item[]): Item[] {
  const random = new Random("facets");
  const [hasCategory, hasPrice] = ["category", "price"].map((name) => rows.some((row) => row[name]));
  return rows.map((row) => ({
    ...row,
    ...(!hasCategory && { category: { S: `category-${random.integer(1, 25)}` } }),
    ...(!hasPrice && { price: priceOf(1000 ** random.fraction()) }),
  }));
}

export function priceOf(amount: number): { N: string } {
  return { N: `${Math.round(100 * amount) / 100}` };
}
