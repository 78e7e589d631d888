import { createInterface } from "node:readline/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { findSource } from "../../core/definition/config.ts";
import { LOCAL_STAGE, sourceTableName } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import { checkKey } from "../../core/maintain/build/targets.ts";
import { pacerFor } from "../../core/store/pacer.ts";
import { type CommonOptions, command, openSession } from "../command.ts";
import { isDateFormat } from "../import/dates.ts";
import type { Keep } from "../import/duplicates.ts";
import { firstPass } from "../import/first-pass.ts";
import type { Input } from "../import/input.ts";
import { writeItems } from "../import/write-items.ts";
import { type RateOptions, rateOption } from "../rates.ts";
import { counted, printable } from "../terminal.ts";

const PROGRESS_INTERVAL = 2000;

interface ImportOptions extends CommonOptions, RateOptions, Omit<Input, "file" | "onSplit"> {
  readonly duplicates?: Keep;
  readonly yes?: boolean;
}

export const importCommand: Command = command(
  "import",
  "Write a CSV, TSV, JSON, JSON Lines or DynamoDB JSON file into a source table",
  [
    "sakuin import products products.csv",
    "sakuin import products 商品.csv --encoding shift_jis --map 商品番号=product_id --map 商品名=name",
    "sakuin import products AWSDynamoDB/01693685827463-2d8752fd",
  ],
)
  .argument("<source>", "a source in sakuin.yml")
  .argument("<file>", "the file, which may be gzipped, or the folder of an export to S3")
  .addOption(new Option("--format <format>", "by default json for .json, .jsonl and .ndjson").choices(["csv", "json"]))
  .option("--encoding <name>", "such as shift_jis or utf-16le (default: utf-8)", parseEncoding)
  .option("--map <column=attribute>", "rename a column, or leave it out with column=; repeatable", parseMapping)
  .option("--delimiter <character>", 'such as ";" or tab; by default, the one in the header', parseDelimiter)
  .addOption(new Option("--decimal-mark <mark>", 'give "," if 1.200,5 is a number').choices([".", ","]))
  .option("--date-format <format>", 'for dates that an index cannot read, such as "d/M/yyyy"', parseDateFormat)
  .option(
    "--split <separator>",
    'divide the cells of fields with many: true, as with ";", "\\n" or "\\t"',
    parseSeparator,
  )
  .option("--missing <text>", "a cell that stands for no value, such as N/A; repeatable", collect)
  .addOption(
    new Option("--apostrophes <action>", "for one that starts a cell, as in '+8170").choices(["strip", "keep"]),
  )
  .addOption(
    new Option(
      "--duplicates <row>",
      "which to keep of rows that share a key and differ; by default they are refused",
    ).choices(["first", "last"]),
  )
  .addOption(rateOption("write", { ofSource: true }))
  .option("--yes", "do not ask before writing to a stage other than local")
  .action(run);

async function run(sourceName: string, file: string, options: ImportOptions): Promise<void> {
  const { stack, runtime } = await openSession(options);
  const source = findSource(stack.config, sourceName);
  const table = sourceTableName(stack, source);
  const pacer = pacerFor(runtime, stack, { write: options.maxWriteUnits });
  const progress = progressPrinter();

  const { rows, items, units, warnings, read } = await firstPass({ ...options, file }, stack, source, (count) =>
    progress(`Checked ${count} rows`),
  ).catch(adding(() => "Nothing was written."));
  for (const warning of warnings) console.error(printable(`Warning: ${warning}`));
  if (stack.stage !== LOCAL_STAGE && !options.yes) await confirm(items, table);
  checkKey(table, source.key, await runtime.store.describe(table));
  await pacer.share(table);
  announcePace(units, pacer.rate(table, "write"));

  let written = 0;
  await writeItems(runtime, table, pacer, read(), (count) => {
    written = count;
    progress(`Wrote ${count} of ${items} items`);
  }).catch(
    adding(() => `At least the first ${written} of ${items} items were written. It is safe to import the file again.`),
  );

  const result = { source: source.name, table, imported: rows, items: written };
  const summary = `Imported ${counted(rows, "row")} into ${table} as ${counted(written, "item")}.`;
  console.log(options.json ? JSON.stringify(result) : summary);
}

/** Says in what state a failure leaves the table. */
function adding(outcome: () => string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof SakuinError)) throw error;
    throw new SakuinError(error.code, `${error.message}\n${outcome()}`, { cause: error });
  };
}

/** A long wait for a small table would otherwise look like a fault. */
function announcePace(units: number, rate: number): void {
  const minutes = units / rate / 60;
  if (minutes < 1) return;
  const time = counted(Math.round(minutes), "minute");
  console.error(`At ${rate} write units a second this takes about ${time}. --max-write-units sets another rate.`);
}

function progressPrinter(): (message: string) => void {
  let printedAt = Date.now();
  return (message) => {
    if (Date.now() - printedAt < PROGRESS_INTERVAL) return;
    printedAt = Date.now();
    console.error(message);
  };
}

async function confirm(items: number, table: string): Promise<void> {
  const warning = `This writes ${counted(items, "item")} to ${table}, replacing whole any item that has the same key.`;
  if (!process.stdin.isTTY) {
    refuseUsage(`${warning} There is no terminal to ask on: give --yes to go ahead.`);
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the terminal without an answer.
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([closed, terminal.question(`${warning} Go ahead? [y/N] `)]);
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new SakuinError("input.invalid", "Nothing was written.");
}

function parseEncoding(name: string): string {
  try {
    return new TextDecoder(name.replace(/^cp932$/i, "shift_jis")).encoding;
  } catch {
    throw new InvalidArgumentError("Give a name such as utf-8, shift_jis, euc-jp, utf-16le or windows-1252.");
  }
}

function parseMapping(text: string, earlier: Input["map"] = new Map()): Input["map"] {
  const at = text.lastIndexOf("=");
  if (at < 0) throw new InvalidArgumentError("Write column=attribute.");
  return new Map([...earlier, [text.slice(0, at), text.slice(at + 1)]]);
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function parseDateFormat(format: string): string {
  if (isDateFormat(format)) return format;
  throw new InvalidArgumentError('Write yyyy for the year, M for the month and d for the day, as in "d/M/yyyy H:mm".');
}

/** A shell passes \n on as two characters. */
function parseSeparator(text: string): string {
  if (/^tab$/i.test(text)) return "\t";
  if (text !== "") return text.replaceAll("\\n", "\n").replaceAll("\\r", "\r").replaceAll("\\t", "\t");
  throw new InvalidArgumentError('Give the text between two values, such as ";".');
}

function parseDelimiter(text: string): string {
  if (/^(tab|\\t)$/i.test(text)) return "\t";
  if (/^[^"\r\n]$/u.test(text)) return text;
  throw new InvalidArgumentError("Give one character, or tab.");
}
