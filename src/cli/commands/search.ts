import { Option } from "commander";
import { findIndex, findSource } from "../../core/definition/config.ts";
import { quote, refuseUsage } from "../../core/errors.ts";
import { allPages } from "../../core/query/all-pages.ts";
import { answerToJson, type Stats } from "../../core/query/answer.ts";
import { shownPaths } from "../../core/query/compile/shown.ts";
import { asDeployed } from "../../core/query/declaration.ts";
import { LIMITS } from "../../core/query/limits.ts";
import { parseWhere } from "../../core/query/parse/expression.ts";
import { parseCount, parseSearch, parseSuggest } from "../../core/query/parse/from-parameters.ts";
import type { Parameters } from "../../core/query/parse/parameters.ts";
import { Reader } from "../../core/query/reader.ts";
import { wholeCount } from "../../core/query/whole-count.ts";
import { isBlank, type Path, toJson } from "../../core/values/attribute.ts";
import { type CommonOptions, command, openSession } from "../command.ts";
import { csvFormat, itemTable, jsonFormat, type Summary, tableFormat } from "../hit-formats.ts";
import { type Cell, counted, printable, printJson, tableLines, write } from "../terminal.ts";

interface SearchOptions extends CommonOptions {
  readonly all?: boolean;
  readonly csv?: boolean;
  readonly count?: boolean;
  readonly suggest?: boolean;
}

export const searchCommand = command("search", "Search an index, as the API does.", [
  'sakuin search products q="wireless mouse" total=true facets=category',
  "sakuin search products name.contains=apple price.lt=150 sort=-price limit=5",
  "sakuin search users last_login_at.lt=now-90d --all --csv > dormant.csv",
  "sakuin search products --count by=category stats=price",
])
  .argument("<index>", "an index of the configuration")
  .argument("[conditions...]", "q=words, field.condition=value, sort=[-]field, or any other parameter of the API")
  .option("--all", "follow the cursor to the last match")
  .addOption(new Option("--csv", "print CSV that is safe to open in a spreadsheet").conflicts("json"))
  .addOption(new Option("--suggest", "print suggestions for q in place of hits").conflicts(["all", "csv"]))
  .addOption(
    new Option("--count", "print the count, with by= and stats=, in place of hits").conflicts([
      "all",
      "csv",
      "suggest",
    ]),
  )
  .action((name, conditions, options) =>
    (options.suggest ? suggest : options.count ? count : search)(name, conditions, options),
  );

async function search(name: string, conditions: string[], options: SearchOptions): Promise<void> {
  const query = parseSearch(conditions.map(parseCondition));
  const { runtime, stack } = await openSession(options);
  const index = findIndex(stack.config, name);
  const columns = shownPaths(findSource(stack.config, index.source).key, index, query.fields);
  const format = options.json ? jsonFormat() : options.csv ? csvFormat(columns) : tableFormat(columns);

  const reader = new Reader(runtime, stack, asDeployed(stack));
  // With --all, `limit` only sizes the pages.
  const limit = query.limit ?? LIMITS.pageItems;
  const pages = options.all ? allPages(reader, name, { ...query, limit }) : [await reader.search(name, query)];
  const cost = { readUnits: 0, requests: 0 };
  let summary: Summary | undefined;
  let hits = 0;
  for await (const { items, ...page } of pages) {
    if (!(await write(format.page(items)))) return;
    cost.readUnits += page.cost.readUnits;
    cost.requests += page.cost.requests;
    summary = { ...(summary ? joined(summary, hits, page) : page), cost };
    hits += items.length;
  }
  if (!summary) return;
  await write(format.end(summary));
  if (!options.json) console.error(describe(hits, summary, columns));
}

/** The first page has the total, the facets and the related items. What is listed for each of those stays at the end. */
function joined(earlier: Summary, hits: number, { cursor, stopped, plan, ...page }: Summary): Summary {
  const lists = (["highlights", "snippets", "distances", "reasons"] as const).map((name) => {
    const before: readonly unknown[] | undefined = earlier[name];
    return [name, before?.toSpliced(hits, 0, ...(page[name] ?? []))];
  });
  return { ...earlier, cursor, stopped, plan, ...Object.fromEntries(lists) };
}

async function suggest(name: string, conditions: string[], options: SearchOptions): Promise<void> {
  const query = parseSuggest(conditions.map(parseCondition));
  const { runtime, stack } = await openSession(options);
  const answer = await new Reader(runtime, stack, asDeployed(stack)).suggest(name, query);
  if (options.json) printJson(answer);
  else await write(answer.suggestions.map((text) => `${printable(text)}\n`).join(""));
}

async function count(name: string, conditions: string[], options: SearchOptions): Promise<void> {
  const query = parseCount(conditions.map(parseCondition));
  const { runtime, stack } = await openSession(options);
  const answer = await wholeCount(new Reader(runtime, stack, asDeployed(stack)), name, query);
  if (options.json) return void (await write(`${printable(answerToJson(answer))}\n`));

  const { groups, missing, stats = {}, groupStats, corrected, dropped, cost, plan } = answer;
  const figures = ["min", "max", "sum", "avg"] as const;
  const row = (title: string, size: number, byField: Record<string, Stats> = {}): Cell[] => [
    { text: title },
    ...[size, ...Object.keys(stats).flatMap((field) => figures.map((figure) => byField[field]?.[figure] ?? ""))].map(
      (value) => ({ text: `${value}`, right: true }),
    ),
  ];
  const header = [
    query.by ?? "",
    "count",
    ...Object.keys(stats).flatMap((field) => figures.map((figure) => `${field} ${figure}`)),
  ];
  const rows = [
    ...Object.entries(groups ?? {})
      .sort(([, a], [, b]) => b - a)
      .map(([value, size]) => row(value, size, groupStats?.[value])),
    ...(missing ? [row("(missing)", missing)] : []),
    row("(all)", answer.count, stats),
  ];
  await write(`${tableLines(header, rows).join("\n")}\n`);
  console.error(describe(answer.count, { cursor: null, corrected, dropped, cost, plan }, []));
}

function parseCondition(text: string): Parameters[number] {
  const at = text.indexOf("=");
  if (at <= 0) refuseUsage(`${quote(text)} is not a condition. Write field.condition=value, or q="some words".`);
  const [name, value] = [text.slice(0, at), text.slice(at + 1)];
  // A blank is an untouched form field to the API, but here an unset variable. A loop's first cursor is rightly blank.
  if (isBlank(value) && name !== "cursor") refuseUsage(`${quote(name)} is blank. Give it a value, or leave it out.`);
  if (name === "where" || name === "boost") parseWhere(value, { parameter: name, strict: true });
  return [name, value];
}

function describe(hits: number, summary: Summary, columns: readonly Path[]): string {
  const { cursor, stopped, cost, plan, total, facets, corrected, dropped, related, snippets, distances, reasons } =
    summary;
  const lines = [`${counted(hits, "item")}, ${counted(cost.readUnits, "read unit")}.`];
  const atLeast = (exact: boolean): string => (exact ? "" : ", before the read budget ran out");
  if (total) lines.push(`Total: ${counted(total.count, "item")}${atLeast(total.exact)}.`);
  for (const [name, { min, max, values, exact }] of Object.entries(facets ?? {})) {
    const range = min && max && !min.NULL ? [`${toJson(min)} to ${toJson(max)}`] : [];
    const counts = [...(values ?? [])].map(([value, count]) => `${value} (${count})`);
    lines.push(printable(`Facet ${name}${atLeast(exact)}: ${[...range, ...counts].join(", ") || "no values"}`));
  }
  for (const [name, { count, min, max, sum, avg, exact }] of Object.entries(summary.stats ?? {})) {
    const figures = count > 0 ? `, from ${min} to ${max}, sum ${sum}, average ${avg}` : "";
    lines.push(printable(`Stats of ${name}${atLeast(exact)}: ${counted(count, "value")}${figures}`));
  }
  for (const [typed, meant] of Object.entries(corrected ?? {}))
    lines.push(printable(`Corrected: ${typed} to ${meant}`));
  if (dropped) lines.push(printable(`Left out: ${dropped.join(", ")}`));
  if (related?.length) lines.push("Related, with only some of the words:", ...itemTable(related, columns));
  if (distances) lines.push(`Distances in metres: ${distances.map((metres) => metres ?? "none").join(", ")}`);
  for (const [i, each] of (snippets ?? []).entries()) {
    for (const [field, { text }] of Object.entries(each)) lines.push(printable(`Hit ${i + 1}, ${field}: ${text}`));
  }
  for (const [i, each] of (reasons ?? []).entries()) lines.push(printable(`Hit ${i + 1}: ${JSON.stringify(each)}`));
  if (plan) lines.push(`Plan: ${printable(JSON.stringify(plan))}`);
  if (stopped) lines.push("Incomplete: the read budget ran out before the page was full.");
  if (cursor !== null)
    lines.push(`There may be more. Add --all for every match, or cursor=${cursor} for the next page.`);
  return lines.join("\n");
}
