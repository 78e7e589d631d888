import type { IndexConfig } from "../../definition/config.ts";
import { isBlank } from "../../values/attribute.ts";
import { parseCursor } from "../cursor.ts";
import { DEFAULT_LIMIT, DEFAULT_SUGGESTIONS, LIMITS, refuse } from "../limits.ts";
import { sortKeysOf } from "../parse/nodes.ts";
import type { Condition, CountQuery, Query, SearchQuery, SortKey, SuggestQuery, TextQuery } from "../query.ts";
import { SEARCH_RULES } from "../segments/rank/rules.ts";
import { wordsOf } from "../text/query-words.ts";
import { NO_SYNONYMS } from "../text/synonyms.ts";
import { parseTyped } from "../text/syntax.ts";
import { compileFacets, compileStats } from "./aggregates.ts";
import { compileBoosts } from "./boosts.ts";
import type { CheckedQuery, Origin, Sort, TextSearch } from "./compiled.ts";
import { requireField, requireListedField, requireOneKeyword } from "./fields.ts";
import { compileFilter } from "./filter.ts";
import { checkContainsWords, compilePredicate } from "./predicate.ts";
import { compileDistinct, compileOrigin, compileSnippets, pinnedFor } from "./presentation.ts";
import { compileVisibility } from "./visibility.ts";

/** Checks a query against an index, and turns its conditions into tests on terms. */
export function compile(
  index: IndexConfig,
  query: SearchQuery | CountQuery | SuggestQuery,
  clock: number,
): CheckedQuery {
  const { kind } = query;
  const where = query.where.filter(({ field }) => field !== index.visibleTo);
  if (where.length > LIMITS.parameters) refuse(`A request takes at most ${LIMITS.parameters} parameters.`);
  for (const { field } of where) requireField(index, field);
  for (const name of index.require) checkRequired(name, where);
  const visibility = compileVisibility(index, conditionsOn(index.visibleTo, query.where));
  const asked: Partial<Omit<SearchQuery, "kind"> & Pick<CountQuery, "by">> = query;
  const cursor = asked.cursor === undefined ? undefined : parseCursor(asked.cursor);
  const now = cursor?.now ?? Math.floor(clock);
  const filters = index.fields
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((field) => compileFilter(field, conditionsOn(field.name, where), now) ?? [])
    .concat(visibility ?? []);
  const predicate = query.expression && compilePredicate(index, query.expression, now);
  const boosts = kind === "count" ? [] : compileBoosts(index, asked.boosts ?? [], now);
  checkContainsWords(filters, [predicate, ...boosts.flatMap((boost) => (boost.isAsked ? boost.predicate : []))]);

  const text = compileText(index, kind === "suggest" ? suggestionText(index, query.q) : query.text, kind);
  const [rankBy] = index.rankBy ? compileSort(index, sortKeysOf(index.rankBy)) : [];
  const origin = compileOrigin(index, where);
  const sort = compileSort(index, asked.sort ?? [], origin);
  const pinned: CheckedQuery["pinned"] = (corrected = []) =>
    asked.text && sort.length === 0 ? pinnedFor(index, asked.text.q, corrected) : [];
  const distinct = compileDistinct(index, asked.distinct);
  const by = asked.by === undefined ? undefined : requireOneKeyword(index, asked.by, "by");
  const facets = compileFacets(index, asked, now);
  const conditions = filters.map(({ field, clauses, acceptsMissing }) => [
    field.name,
    acceptsMissing,
    clauses.map(({ operator, operands }) => [operator, operands]),
  ]);
  // A change of synonyms, pins, `boosts`, `rankBy` or the ranking rules builds nothing, but gives another order.
  const ranking = text
    ? [asked.text, index.rankBy, index.synonyms, index.pins, text.fields.map(({ name }) => name), SEARCH_RULES]
    : index.rankBy;
  const shaping = [
    predicate && query.expression,
    origin && [origin.field.name, origin.centre],
    asked.distinct,
    boosts.length > 0 && [asked.boosts, index.boosts],
  ].filter(Boolean);
  const identity = JSON.stringify([index.name, kind, conditions, asked.sort ?? [], asked.by, ranking, ...shaping]);

  const [usual, most] =
    kind === "suggest" ? [DEFAULT_SUGGESTIONS, LIMITS.suggestions] : [DEFAULT_LIMIT, LIMITS.pageItems];
  const limit = wholeNumber("limit", asked.limit ?? usual, most);
  if (asked.page !== undefined && cursor) refuse("Give page or cursor, not both.");
  const lastPage = Math.ceil(LIMITS.numberedItems / limit);
  const page = wholeNumber(`With limit=${limit}, page`, asked.page ?? 1, lastPage, " Go further with cursor.");
  return {
    filters,
    predicate,
    text,
    sort,
    boosts,
    rankBy,
    origin,
    pinned,
    distinct,
    snippets: compileSnippets(index, asked.snippets ?? []),
    by,
    limit,
    skip: (page - 1) * limit,
    total: asked.total ?? false,
    facets,
    stats: compileStats((asked.stats ?? []).map((name) => requireListedField(index, name))),
    cursor,
    now,
    identity,
  };
}

function conditionsOn(name: string | undefined, where: readonly Condition[]): Condition[] {
  return where.filter(({ field }) => field === name);
}

/** A tenant filter never fails open: one `eq` with a value, and nothing else on that field. */
function checkRequired(name: string, where: readonly Condition[]): void {
  const isEq = (each: Condition): boolean => each.kind === "compare" && each.operator === "eq";
  const isEmpty = (each: Condition): boolean => each.kind === "compare" && isBlank(each.operand.S ?? "-");
  const [only, another] = conditionsOn(name, where).filter((each) => isEq(each) || !isEmpty(each));
  if (!only || another || !isEq(only) || isEmpty(only)) {
    refuse(`This index requires ${name}.eq exactly once, with a value, and takes no other condition on ${name}.`);
  }
}

/** Suggestions are values of the first text field. */
function suggestionText({ fields }: IndexConfig, q: string): TextQuery {
  const first = fields.find(({ type }) => type === "text");
  return { q, in: first ? [first.name] : [], matchAll: false };
}

function compileText(index: IndexConfig, text: TextQuery | undefined, kind: Query["kind"]): TextSearch | undefined {
  for (const { name, type } of text?.in.map((each) => requireListedField(index, each)) ?? []) {
    if (type !== "text") refuse(`in takes a text field, and ${name} is ${type}.`);
  }
  if (!text || isBlank(text.q)) return undefined;
  const chosen = text.in.length > 0;
  const fields = index.fields.filter(({ name, type }) => type === "text" && (!chosen || text.in.includes(name)));
  if (fields.length === 0) refuse(`q searches text fields, and index "${index.name}" has none.`);
  if (text.q.length > LIMITS.valueCharacters) refuse(`q is over ${LIMITS.valueCharacters} characters.`);
  // Spelling out a word takes the square of its length, so a huge one is refused first.
  if (text.q.split(/\s/).some(({ length }) => length > LIMITS.searchCharacters))
    refuse(`A word of q is over ${LIMITS.searchCharacters} characters.`);

  const wording = { synonyms: index.synonyms ?? NO_SYNONYMS, japanese: index.language !== undefined };
  const typed = parseTyped(text.q);
  const isTyping = /[^\s"“”＂]$/.test(text.q) && text.q.endsWith(typed.plain.at(-1) ?? " ");
  // The "to" that ends what is being completed may be the start of Toshiba.
  const keepsSmall = text.matchAll ? "all" : kind === "suggest" ? "last" : "none";
  const words = wordsOf(typed, wording, { isTyping, keepsSmall });
  const searched = [...words.words, ...words.phrases, ...words.excluded].map(({ name }) => name);
  if (text.matchAll && words.surplus.length > 0) refuse(`With match=all, q takes at most ${LIMITS.searchWords} words.`);
  if (searched.length > LIMITS.searchWords) refuse(`q takes at most ${LIMITS.searchWords} phrases and exclusions.`);
  if (searched.join("").length > LIMITS.searchCharacters)
    refuse(`The first ${LIMITS.searchWords} words of q are over ${LIMITS.searchCharacters} characters.`);
  return {
    fields,
    chosen,
    words,
    wording,
    isTyping: isTyping && words.surplus.length === 0,
    matchAll: text.matchAll,
    wordStartsOnly: kind === "suggest",
  };
}

function compileSort(index: IndexConfig, keys: readonly SortKey[], origin?: Origin): Sort[] {
  if (keys.length > LIMITS.sortKeys) refuse(`sort takes at most ${LIMITS.sortKeys} keys.`);
  return keys.map(({ field: name, descending }, i) => {
    const advice = /[: ]desc$/i.test(name) ? " For descending order, put a minus before the name." : "";
    const field = requireField(index, name, advice);
    if (keys.slice(0, i).some((key) => key.field === name)) refuse(`sort names ${name} twice.`);
    if (field === origin?.field) return { field, descending };
    if (field.type === "geo") refuse(`Sorting by ${name} needs ${name}.near, the place to measure from.`);
    return field.many ? refuse(`Cannot sort by ${name}, which holds many values.`) : { field, descending };
  });
}

function wholeNumber(name: string, value: number, most: number, advice = ""): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  return refuse(`${name} must be a whole number from 1 to ${most}.${advice}`);
}
