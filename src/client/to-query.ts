import { convertToAttr } from "@aws-sdk/util-dynamodb";
import type { KeyAttribute } from "../core/definition/config.ts";
import { quote } from "../core/errors.ts";
import { textOf } from "../core/query/compile/filter.ts";
import { keyValue } from "../core/query/compile/item-lookup.ts";
import { refuse } from "../core/query/limits.ts";
import { conditionsOfField, expressionOf, isLogical, membersOf } from "../core/query/parse/expression.ts";
import { facetKeyOf, sortKeysOf, textQueryOf } from "../core/query/parse/nodes.ts";
import type { CountQuery, Expression, ItemQuery, SearchQuery, SuggestQuery } from "../core/query/query.ts";
import type { AttributeValue, Item } from "../core/values/attribute.ts";
import { InexactNumber } from "./inexact-number.ts";
import type { CountRequest, IndexTypes, SearchRequest, SuggestRequest } from "./types.ts";

// Builds a query from the client's plain objects. A caller in JavaScript has no compiler, so a wrong shape is refused.

export function toSearchQuery(request: SearchRequest<IndexTypes>): SearchQuery {
  const { sort, boost, limit, page, total, facets, facetQuery, fields, highlight, snippet, cursor, explain, ...rest } =
    request;
  if (Array.isArray(fields) && fields.length === 0)
    refuse("fields is an empty list. For keys alone, name a key attribute.");
  return {
    ...toCountQuery(rest),
    kind: "search",
    sort: listOf(sort).flatMap((key) => sortKeysOf(typedText(key, "sort"))),
    boosts: boostsOf(boost),
    limit: limit ?? undefined,
    page: page ?? undefined,
    total,
    facets: listOf(facets)
      .filter((facet) => facet !== undefined && facet !== null)
      .map((facet) =>
        typeof facet === "string"
          ? facetKeyOf(facet)
          : {
              field: facet.field,
              bounds: listOf(facet.bands).map((bound) => textOf("bands", operandOf("bands", bound))),
            },
      ),
    facetQueries: listOf(facetQuery).map((each) => typedText(each, "facetQuery")),
    fields: listOf(fields).map((name) => typedText(name, "fields")),
    highlight,
    snippets: listOf(snippet).map((key) => typedText(key, "snippet")),
    cursor: cursor || undefined,
    explain,
  };
}

export function toCountQuery({
  where,
  q,
  in: fields,
  match,
  by,
  distinct,
  stats,
  consistent,
  ...rest
}: CountRequest<IndexTypes>): CountQuery {
  refuseUnknown(rest);
  const text = textQueryOf(typedText(q), listOf(fields), match);
  return {
    kind: "count",
    ...conditionsOf(where),
    text,
    by: by || undefined,
    distinct: distinct || undefined,
    stats: listOf(stats).map((name) => typedText(name, "stats")),
    consistent,
  };
}

export function toSuggestQuery({
  where,
  q,
  boost,
  limit,
  consistent,
  ...rest
}: SuggestRequest<IndexTypes>): SuggestQuery {
  refuseUnknown(rest);
  return {
    kind: "suggest",
    ...conditionsOf(where),
    q: typedText(q),
    boosts: boostsOf(boost),
    limit: limit ?? undefined,
    consistent,
  };
}

export function toItemQuery(key: object, consistent?: boolean): ItemQuery {
  const values = membersOf(key, "key").map(([name, value]) => [name, operandOf(name, value)]);
  return { kind: "item", values: Object.fromEntries(values), consistent };
}

/** Takes a key as a hit holds it too: a number as its digits, and binary as base64. */
export function toSourceKey(declared: readonly KeyAttribute[], key: object): Item {
  const typed = Object.entries(toItemQuery(key).values).map(([name, value]) => {
    const attribute = declared.find((each) => each.name === name);
    return [name, attribute && value.S !== undefined ? keyValue(attribute, value.S) : value];
  });
  return Object.fromEntries(typed);
}

function typedText(value: unknown, name = "q"): string {
  return value === undefined || value === null ? "" : textOf(name, operandOf(name, value));
}

function listOf<T>(value: T | readonly T[] | undefined): T[] {
  return [value ?? []].flat().filter((each) => each !== "") as T[];
}

/** Fields at the top are plain conditions. OR, AND and NOT are what a URL has in `where`. */
function conditionsOf(where: unknown): Pick<CountQuery, "where" | "expression"> {
  const members = membersOf(where, "where");
  const logical = members.filter(([name, value]) => isLogical(name, value));
  return {
    where: members.flatMap(([name, value]) =>
      isLogical(name, value) ? [] : conditionsOfField(name, value, operandOf),
    ),
    expression: logical.length > 0 ? expressionOf(Object.fromEntries(logical), operandOf) : undefined,
  };
}

function boostsOf(boost: unknown): Expression[] {
  return listOf(boost).map((each) => expressionOf(each, operandOf, { parameter: "boost" }));
}

function operandOf(name: string, value: unknown): AttributeValue {
  if (value instanceof InexactNumber) return { S: value.text };
  try {
    return convertToAttr(value instanceof Date ? value.toISOString() : value, { allowImpreciseNumbers: true });
  } catch {
    return refuse(`${name} must be a string, number, boolean or valid Date.`);
  }
}

function refuseUnknown(options: object): void {
  for (const [name] of membersOf(options, "the request")) refuse(`Unknown option ${quote(name)}.`);
}
