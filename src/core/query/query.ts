import type { AttributeValue, Item } from "../values/attribute.ts";
import type { Operator } from "../values/value-type.ts";

// What a caller asks, as an immutable tree. The URL parser, the typed client and the command each build it, and
// compile/ alone checks it against an index.

export type Query = SearchQuery | CountQuery | SuggestQuery | ItemQuery;

export interface SearchQuery extends Paged {
  readonly kind: "search";
  readonly sort?: readonly SortKey[];
  /** Conditions that move hits up, ahead of the index's own. */
  readonly boosts?: readonly Expression[];
  readonly limit?: number;
  /** From 1, in place of a cursor. */
  readonly page?: number;
  readonly total?: boolean;
  readonly facets?: readonly FacetKey[];
  /** What a person typed to find a value in a long list, after its field: `brand:cor`. */
  readonly facetQueries?: readonly string[];
  /** The attributes that a hit holds beside its key; if empty, all. */
  readonly fields?: readonly string[];
  readonly highlight?: boolean;
  /** Each a field, and perhaps the most characters: `body:120`. */
  readonly snippets?: readonly string[];
}

export interface CountQuery extends Paged {
  readonly kind: "count";
  /** A keyword field to group by. */
  readonly by?: string;
}

export interface SuggestQuery extends Filtered {
  readonly kind: "suggest";
  /** What has been typed so far. */
  readonly q: string;
  readonly limit?: number;
  readonly boosts?: readonly Expression[];
}

export interface ItemQuery {
  readonly kind: "item";
  /** The key attributes, the value of each required field, and the value or list of values of `visibleTo`. */
  readonly values: Item;
  readonly consistent?: boolean;
}

interface Filtered {
  /** All must hold, except that several `eq` on one field mean "any of". */
  readonly where: readonly Condition[];
  /** Must hold too. Unlike a plain condition, no facet ignores it. */
  readonly expression?: Expression;
  readonly consistent?: boolean;
}

interface Paged extends Filtered {
  readonly text?: TextQuery;
  /** A keyword field. Of the items that share a value of it, only the first counts. */
  readonly distinct?: string;
  /** Number fields to sum up. */
  readonly stats?: readonly string[];
  readonly cursor?: string;
  readonly explain?: boolean;
}

/** What a person typed into a search box. A blank `q` asks nothing. */
export interface TextQuery {
  readonly q: string;
  /** The text fields to search; if empty, all. */
  readonly in: readonly string[];
  readonly matchAll: boolean;
}

export type Condition =
  | { readonly kind: "compare"; readonly field: string; readonly operator: Operator; readonly operand: AttributeValue }
  | { readonly kind: "exists" | "orMissing"; readonly field: string; readonly value: boolean };

export type Expression =
  | { readonly kind: "and" | "or"; readonly members: readonly Expression[] }
  | { readonly kind: "not"; readonly member: Expression }
  | { readonly kind: "field"; readonly field: string; readonly conditions: readonly Condition[] };

export interface SortKey {
  readonly field: string;
  readonly descending: boolean;
}

export interface FacetKey {
  readonly field: string;
  /** Where each band of a number or date starts; or else one word, such as "day" or "values". */
  readonly bounds: readonly string[];
}
