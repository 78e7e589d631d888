import type { CountPage, SearchPage, Suggestions } from "../core/query/answer.ts";

/** What `sakuin types` writes for each index. */
export interface IndexTypes {
  readonly where: object;
  /** The fields that OR, AND and NOT may name. */
  readonly optional?: string;
  readonly sort: string;
  readonly by: string;
  /** The text fields. */
  readonly in?: string;
  /** The fields that can be facets. */
  readonly facet?: string;
  /** The number fields. */
  readonly stats?: string;
  /** What `fields` may name: attributes, paths and fields. */
  readonly fields?: string;
  readonly key: object;
  readonly item: object;
}

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };

/** A numeric key comes back as a string of its digits if JavaScript cannot hold it exactly. */
export type Numeric = number | string;

/** What a path leads through: a map, or a list of such maps. */
export type Nested<T> = T & { readonly [position: number]: T | undefined };

type OneOrMore<T> = T | readonly T[];
type Keyword = string | number | bigint | boolean;

export type Place = { readonly lat: number } & ({ readonly lon: number } | { readonly lng: number });

/** A map's view. One whose west is east of its east lies across the date line. */
export type Box =
  | Readonly<Record<"south" | "west" | "north" | "east", number>>
  | readonly [south: number, west: number, north: number, east: number]
  | `${number},${number},${number},${number}`;

interface Presence {
  readonly exists?: boolean;
  /** Also match items that lack the field. */
  readonly orMissing?: boolean;
}

interface Comparisons<T> extends Presence {
  readonly eq?: OneOrMore<T>;
  readonly ne?: OneOrMore<T>;
  readonly lt?: T;
  readonly lte?: T;
  readonly gt?: T;
  readonly gte?: T;
}

/** The conditions of each field type. One that is undefined or blank is ignored, except under OR or NOT. */
export interface Conditions {
  readonly text: Presence & { readonly contains?: string; readonly prefix?: string; readonly eq?: OneOrMore<string> };
  /** A text field with `substrings: false`. */
  readonly words: Omit<Conditions["text"], "contains">;
  readonly keyword: Presence & {
    readonly eq?: OneOrMore<Keyword>;
    readonly ne?: OneOrMore<Keyword>;
    readonly prefix?: string;
  };
  readonly number: Comparisons<number | bigint | `${number}`>;
  readonly date: Comparisons<Date | string | number>;
  /** `within` is in metres. By itself, `near` leaves nothing out: it adds distances, and lets hits be sorted by them. */
  readonly geo: Presence & {
    readonly near?: Place | `${number},${number}`;
    readonly within?: number;
    readonly box?: Box;
  };
  /** A field that the index requires. */
  readonly required: { readonly eq: Keyword };
  /** The field of `visibleTo`: the user, and their groups. */
  readonly readers: { readonly eq: OneOrMore<Keyword> };
}

/** Missing and unusable values are unknown under NOT, as in SQL. */
export interface Logic<Fields> {
  readonly OR?: readonly (Fields & Logic<Fields>)[];
  readonly AND?: readonly (Fields & Logic<Fields>)[];
  readonly NOT?: Fields & Logic<Fields>;
}

type OptionalFields<Index extends IndexTypes> = Pick<Index["where"], Index["optional"] & keyof Index["where"]>;
type Logical<Index extends IndexTypes> = Omit<Logic<OptionalFields<Index>>, keyof Index["where"]>;
type AllConditions<Index extends IndexTypes> = Index["where"] & Logical<Index>;

interface Boosted<Index extends IndexTypes> {
  /** Among equally good matches, those that meet an earlier one of these come first. They remove nothing. */
  readonly boost?: OneOrMore<OptionalFields<Index> & Logical<Index>>;
}

/** `where` may be left out only if the index requires nothing. */
type Where<Index extends IndexTypes> = object extends Index["where"]
  ? { readonly where?: AllConditions<Index> }
  : { readonly where: AllConditions<Index> };

export interface Consistency {
  /** Read the index consistently, at twice the units, so that a `refresh` before it shows. */
  readonly consistent?: boolean;
}

type Request<Index extends IndexTypes> = Where<Index> &
  Consistency & {
    /** What a person typed. Hits come best first. */
    readonly q?: string;
    /** The text fields that `q` searches; by default, all. */
    readonly in?: OneOrMore<NonNullable<Index["in"]>>;
    /** Correct and drop no word. */
    readonly match?: "all";
    /** Of the items that share a value of this keyword, only the first counts. */
    readonly distinct?: Index["by"];
    /** Number fields to sum up. */
    readonly stats?: OneOrMore<NonNullable<Index["stats"]>>;
  };

type FacetName<Index extends IndexTypes> = NonNullable<Index["facet"]>;

export type SearchRequest<Index extends IndexTypes> = Request<Index> &
  Boosted<Index> & {
    /** Up to three keys. */
    readonly sort?: OneOrMore<Index["sort"] | `-${Index["sort"]}`>;
    /** Items to a page: 20 by default, at most 1,000. */
    readonly limit?: number;
    /** From 1, within the first 1,000 hits. */
    readonly page?: number;
    readonly cursor?: string | null;
    readonly total?: boolean;
    /** A field, or one with bands or a unit: `price:0,1000`, `at:day`, `at:week`, `at:month`, `rating:values` or `brand:auto`. */
    readonly facets?: OneOrMore<
      | FacetName<Index>
      | `${FacetName<Index>}:${string}`
      | { readonly field: FacetName<Index>; readonly bands: readonly (number | bigint | string | Date)[] }
    >;
    /** `brand:cor` gives that facet with only the values in which a word starts so. */
    readonly facetQuery?: OneOrMore<`${Index["by"]}:${string}`>;
    /** Hits hold only the key and these. */
    readonly fields?: OneOrMore<NonNullable<Index["fields"]>>;
    readonly highlight?: boolean;
    /** Text fields, each with the most characters to show: `body:120`. */
    readonly snippet?: OneOrMore<NonNullable<Index["in"]> | `${NonNullable<Index["in"]>}:${number}`>;
    readonly explain?: boolean;
  };

export type CountRequest<Index extends IndexTypes> = Request<Index> & { readonly by?: Index["by"] };

export type SuggestRequest<Index extends IndexTypes> = Where<Index> &
  Boosted<Index> &
  Consistency & { readonly q: string; readonly limit?: number };

export interface SearchResult<Item> extends Omit<SearchPage, "items" | "related" | "facets" | "stats"> {
  readonly items: Item[];
  /** Items that have only some of the words. */
  readonly related?: Item[];
  readonly facets?: Readonly<Record<string, FacetResult | undefined>>;
  readonly stats?: Readonly<Record<string, StatsResult | undefined>>;
}

/** As in a hit, a number that JavaScript cannot hold exactly is an `InexactNumber`. Null means that no hit has a value. */
export interface StatsResult {
  readonly count: number;
  readonly min: number | null;
  readonly max: number | null;
  readonly sum: number;
  readonly avg: number | null;
  readonly exact: boolean;
}

export interface FacetResult {
  /** Of a keyword: each value's count. Of a number or date: each band's or period's, by its start, or each value's. */
  readonly values?: Record<string, number>;
  /** A number, or a date in ISO 8601; null if no hit has a value. */
  readonly min?: number | string | null;
  readonly max?: number | string | null;
  readonly exact: boolean;
}

export interface CountResult
  extends Pick<CountPage, "count" | "groups" | "missing" | "corrected" | "dropped" | "cost"> {
  readonly stats?: SearchResult<object>["stats"];
  /** With `by` and `stats`: by group, and then by field. */
  readonly groupStats?: Readonly<Record<string, SearchResult<object>["stats"]>>;
}

export interface Client<Indexes extends Record<keyof Indexes, IndexTypes>, Sources = Record<string, object>> {
  /** One page. */
  search<Name extends keyof Indexes & string>(
    index: Name,
    request: SearchRequest<Indexes[Name]>,
  ): Promise<SearchResult<Indexes[Name]["item"]>>;
  /** Every match. Pages are read as the loop needs them. */
  searchAll<Name extends keyof Indexes & string>(
    index: Name,
    request: SearchRequest<Indexes[Name]>,
  ): AsyncGenerator<Indexes[Name]["item"]>;
  /** The whole count, however many read budgets it takes. */
  count<Name extends keyof Indexes & string>(index: Name, request: CountRequest<Indexes[Name]>): Promise<CountResult>;
  /** The best values of the first text field in which a word starts as `q` does. */
  suggest<Name extends keyof Indexes & string>(
    index: Name,
    request: SuggestRequest<Indexes[Name]>,
  ): Promise<Suggestions>;
  /** Indexes one row of a source now, with the items that join it. A consistent search then sees what was written to it before. */
  refresh<Name extends keyof Sources & string>(source: Name, key: Sources[Name]): Promise<void>;
  /** `key` holds the key attributes, the value of each required field, and the readers if the index has `visibleTo`. */
  item<Name extends keyof Indexes & string>(
    index: Name,
    key: Indexes[Name]["key"],
    options?: Consistency,
  ): Promise<Indexes[Name]["item"] | undefined>;
}
