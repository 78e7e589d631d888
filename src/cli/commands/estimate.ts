import { type Command, InvalidArgumentError } from "commander";
import { findIndex } from "../../core/definition/config.ts";
import { defineIndex } from "../../core/definition/definition.ts";
import { pacerFor } from "../../core/store/pacer.ts";
import type { Units } from "../../core/store/units.ts";
import { type CommonOptions, command, openSession, parsePositive } from "../command.ts";
import { type BulkEstimate, type Estimate, estimate } from "../estimate/estimate.ts";
import { sampleJoins } from "../estimate/joins.ts";
import { type Sample, takeSample } from "../estimate/sample.ts";
import { duration } from "../progress.ts";
import { type Cell, counted, printJson, tableLines } from "../terminal.ts";

const MILLION = 1e6;
const LARGEST_SAMPLE = 100_000;

/** In dollars. The defaults are for on-demand tables of the Standard class in us-east-1. */
interface Prices {
  readonly writePrice: number;
  readonly readPrice: number;
  readonly storagePrice: number;
}

type Priced<T> = T & { readonly dollars: number };

type Report = ReturnType<typeof reportOf>;

export const estimateCommand: Command = command(
  "estimate",
  "Work out from a sample of the source what an index costs to build, keep up and search; writes nothing",
  ["sakuin estimate", "sakuin estimate products --stage prod --write-price 0.715 --read-price 0.1425"],
)
  .argument("[index]", "by default, every index")
  .option("--sample <rows>", "about how many source rows to read for each index", parseSampleSize, 5000)
  .option("--peak <changes>", "the most changes a second to one tenant, for which to propose shards", parsePositive)
  .option("--write-price <dollars>", "for a million write units", parsePrice, 0.625)
  .option("--read-price <dollars>", "for a million read units", parsePrice, 0.125)
  .option("--storage-price <dollars>", "for a gigabyte and a month", parsePrice, 0.25)
  .action(run);

async function run(
  name: string | undefined,
  options: CommonOptions & Prices & { sample: number; peak?: number },
): Promise<void> {
  const { stack, runtime } = await openSession(options);
  const { writePrice, readPrice, storagePrice } = options;
  const pacer = pacerFor(runtime, stack);
  const reports: Report[] = [];
  for (const index of name === undefined ? stack.config.indexes : [findIndex(stack.config, name)]) {
    const definition = defineIndex(stack, index);
    const sample = await takeSample(runtime, definition, options.sample, pacer);
    const joined = await sampleJoins(runtime, definition, options.sample, pacer);
    reports.push(reportOf(index.name, sample, await estimate(stack, index, sample, joined, options.peak), options));
  }

  if (options.json) return printJson({ prices: { writePrice, readPrice, storagePrice }, indexes: reports });
  console.log(reports.map((report) => linesOf(report).join("\n")).join("\n\n"));
  console.log(
    `\nAt $${writePrice} a million write units, $${readPrice} a million read units and $${storagePrice} a GB-month.`,
  );
  console.log("A change to any other attribute costs no write units. Lambda and API Gateway are billed apart.");
}

/** An estimate with its prices, as `--json` prints it. */
function reportOf(index: string, sample: Sample, estimated: Estimate, prices: Prices) {
  const { items, changes, joins, backfill, sweep, storageBytes, search, shards } = estimated;
  const { rowsRead: rows, tableRows, complete, cutShort } = sample;
  const priced = <T extends Units>(units: T): Priced<T> => ({
    ...units,
    dollars: (units.writeUnits * prices.writePrice + units.readUnits * prices.readPrice) / MILLION,
  });
  const pricedRead = (readUnits: number): Priced<Units> => priced({ readUnits, writeUnits: 0 });
  return {
    index,
    items,
    /** The totals are at least as rough as this. */
    itemsRange: { low: sample.items.low, high: sample.items.high },
    sample: { rows, tableRows, complete, cutShort },
    changes: changes.map(priced),
    joins: joins?.map(priced),
    backfill: priced(backfill),
    sweep: priced(sweep),
    shards,
    storage: { bytes: storageBytes, dollarsPerMonth: (storageBytes / 2 ** 30) * prices.storagePrice },
    search: search && { ...search, warm: pricedRead(search.warm), cold: pricedRead(search.cold) },
  };
}

function linesOf(report: Report): string[] {
  const { index, sample, changes, joins = [], backfill, sweep, storage } = report;
  if (changes.length === 0)
    return [`${index}: nothing to index in ${counted(sample.rows, "row")} read.`, ...roughness(report)];
  const cells = (text: string, { writeUnits, readUnits, dollars }: Priced<Units>): Cell[] => [
    { text },
    figure(writeUnits),
    figure(readUnits),
    { text: money(dollars * MILLION), right: true },
  ];
  const rows = [
    ...changes.map((each) =>
      cells(each.attribute === undefined ? each.change : `${each.change} of ${each.attribute}`, each),
    ),
    ...joins.map((each) => cells(`a row of ${each.join}, with a mean fan-out of ${figure(each.fanOut).text}`, each)),
  ];
  const partial = joins
    .filter((each) => each.partial)
    .map(({ join }) => `Only some rows of ${join} were read, so an item may cost more. A larger --sample reads more.`);
  return [
    `${index}: ${extent(report)}`,
    ...roughness(report),
    ...tableLines(["Change", "Write units", "Read units", "A million of them"], rows),
    ...partial,
    `Backfill: ${bulk(backfill)}`,
    `Sweep, once it is replaced: ${bulk(sweep)}`,
    `Storage: ${figure(storage.bytes / 2 ** 20).text} MB, ${money(storage.dollarsPerMonth)} a month`,
    ...shardLines(report),
    ...searchLines(report),
  ];
}

function shardLines({ shards, search }: Report): string[] {
  if (!shards) return [];
  const { declared, changesPerSecond, proposed } = shards;
  const rate = `about ${counted(changesPerSecond, "change")} a second${search?.asOneTenant ? " for each tenant" : ""}`;
  const advice = proposed > declared ? `Set shards: ${proposed}.` : "For a higher peak, give --peak.";
  return [`With shards: ${declared}, it takes ${rate}. ${advice}`];
}

function searchLines({ search }: Report): string[] {
  if (!search) return [];
  const { facets, asOneTenant, warm, cold } = search;
  const line = (reader: string, { readUnits, dollars }: Priced<Units>): string =>
    `  on ${reader}: about ${counted(Math.ceil(readUnits), "read unit")}, ${money(dollars * MILLION)} a million`;
  return [
    `A page of hits with its total${facets.length > 0 ? ` and facets on ${facets.join(" and ")}` : ""}:`,
    line("a warm reader", warm),
    line("a new reader", cold),
    ...(asOneTenant ? ["All items are priced as one tenant's. Smaller tenants take fewer units."] : []),
  ];
}

function extent({ items, itemsRange, sample }: Report): string {
  if (sample.complete) return counted(items, "item");
  const read = counted(sample.rows, "row");
  if (itemsRange.high === undefined) return `at least ${counted(items, "item")}, from ${read}`;
  return `about ${counted(items, "item")}, from ${read} of ${figure(sample.tableRows).text} (DynamoDB's count, up to six hours old)`;
}

function roughness({ itemsRange: { low, high }, sample }: Report): string[] {
  if (sample.complete) return [];
  if (high === undefined) {
    return [
      "DynamoDB's count of the table is out of date, so the totals cover only the rows read. Raise --sample, or try again in six hours.",
    ];
  }
  const range = `The table may have from ${figure(low).text} to ${counted(high, "item")}, and the totals are at least as rough.`;
  const cause = sample.cutShort ? " Some partitions were too long to read to their ends." : "";
  return [`${range}${cause} A larger --sample narrows this.`];
}

function bulk({ writeUnits, readUnits, seconds, dollars }: Priced<BulkEstimate>): string {
  const units = `${counted(writeUnits, "write unit")} and ${counted(readUnits, "read unit")}`;
  return `${units}, ${money(dollars)} and about ${duration(1000 * seconds)}`;
}

function figure(value: number): Cell {
  return { text: value.toLocaleString("en-US", { maximumFractionDigits: 1 }), right: true };
}

function money(dollars: number): string {
  return dollars > 0 && dollars < 0.01 ? "under $0.01" : `$${dollars.toFixed(2)}`;
}

function parseSampleSize(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= LARGEST_SAMPLE) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${LARGEST_SAMPLE}.`);
}

function parsePrice(text: string): number {
  if (/^\d{1,9}(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give an amount such as 0.625.");
}
