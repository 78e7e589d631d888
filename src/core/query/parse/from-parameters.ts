import { quote } from "../../errors.ts";
import { groupBy } from "../../values/maps.ts";
import { LIMITS, refuse } from "../limits.ts";
import type { Condition, CountQuery, Expression, ItemQuery, SearchQuery, SuggestQuery } from "../query.ts";
import { parseWhere } from "./expression.ts";
import { booleanOf, conditionOf, facetKeyOf, sortKeysOf, textQueryOf, wholeNumberOf } from "./nodes.ts";
import { filledValues, type Parameters, singleValue } from "./parameters.ts";

// Builds a query from name=value pairs, which a URL and a command line both hold.

const SHARED = ["q", "where", "in", "match", "distinct", "stats", "cursor", "explain", "consistent"];
const OPTIONS = {
  search: [
    ...SHARED,
    "sort",
    "boost",
    "limit",
    "page",
    "total",
    "facets",
    "facetQuery",
    "fields",
    "highlight",
    "snippet",
  ],
  count: [...SHARED, "by"],
  suggest: ["q", "where", "boost", "limit", "consistent"],
};

export function parseSearch(parameters: Parameters): SearchQuery {
  const sort = singleValue(parameters, "sort");
  return {
    kind: "search",
    ...sharedParts(parameters, "search"),
    sort: sort === undefined ? undefined : sortKeysOf(sort),
    boosts: boostsIn(parameters),
    limit: wholeNumberOf(singleValue(parameters, "limit")),
    page: wholeNumberOf(singleValue(parameters, "page")),
    total: flag(parameters, "total"),
    facets: filledValues(parameters, "facets").map(facetKeyOf),
    facetQueries: filledValues(parameters, "facetQuery"),
    fields: filledValues(parameters, "fields"),
    highlight: flag(parameters, "highlight"),
    snippets: filledValues(parameters, "snippet"),
  };
}

export function parseCount(parameters: Parameters): CountQuery {
  return { kind: "count", ...sharedParts(parameters, "count"), by: singleValue(parameters, "by") };
}

export function parseSuggest(parameters: Parameters): SuggestQuery {
  return {
    kind: "suggest",
    where: conditionsIn(parameters, "suggest"),
    expression: expressionIn(parameters),
    q: singleValue(parameters, "q") ?? "",
    boosts: boostsIn(parameters),
    limit: wholeNumberOf(singleValue(parameters, "limit")),
    consistent: flag(parameters, "consistent"),
  };
}

export function parseItem(parameters: Parameters): ItemQuery {
  const values = [...groupBy(parameters, ([name]) => name)].map(([name, given]) => {
    const all = given.map(([, S]) => ({ S }));
    return [name, all.length > 1 ? { L: all } : all[0]];
  });
  return { kind: "item", values: Object.fromEntries(values) };
}

function sharedParts(parameters: Parameters, kind: keyof typeof OPTIONS): Omit<CountQuery, "kind" | "by"> {
  return {
    where: conditionsIn(parameters, kind),
    expression: expressionIn(parameters),
    text: textQueryOf(singleValue(parameters, "q"), filledValues(parameters, "in"), singleValue(parameters, "match")),
    distinct: singleValue(parameters, "distinct"),
    stats: filledValues(parameters, "stats"),
    cursor: singleValue(parameters, "cursor"),
    explain: flag(parameters, "explain"),
    consistent: flag(parameters, "consistent"),
  };
}

function conditionsIn(parameters: Parameters, kind: keyof typeof OPTIONS): Condition[] {
  checkCount(parameters);
  return parameters.flatMap(([name, value]) => {
    if (OPTIONS[kind].includes(name)) return [];
    const [field = "", ...rest] = name.split(".");
    if (rest.length > 0) return conditionOf(field, rest.join("."), { S: value });
    const fix = `If it is a field, add a condition, as in ${quote(`${name}.eq`)}.`;
    return refuse(`Unknown parameter ${quote(name)}. ${fix} A ${kind} also takes ${OPTIONS[kind].join(", ")}.`);
  });
}

function expressionIn(parameters: Parameters): Expression | undefined {
  const json = singleValue(parameters, "where");
  return json === undefined ? undefined : parseWhere(json);
}

function boostsIn(parameters: Parameters): Expression[] {
  return filledValues(parameters, "boost").map((json) => parseWhere(json, { parameter: "boost" }));
}

/** `eq` conditions are left for `compile` to count, since those that name readers have a higher limit. */
function checkCount(parameters: Parameters): void {
  const counted = parameters.filter(([name]) => !name.endsWith(".eq"));
  if (counted.length > LIMITS.parameters) refuse(`A request takes at most ${LIMITS.parameters} parameters.`);
}

function flag(parameters: Parameters, name: string): boolean | undefined {
  return booleanOf(name, singleValue(parameters, name));
}
