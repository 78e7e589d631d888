import { IANAZone } from "luxon";
import * as z from "zod";
import { MAX_BOOSTS } from "../definition/config.ts";
import { MAX_JOINED_ROWS, MAX_JOINS } from "../definition/joins.ts";
import { WELL_FORMED_TEMPLATE } from "../definition/template.ts";
import { fold } from "../values/fold.ts";
import { type TypeName, VALUE_TYPES } from "../values/types.ts";
import { lettersOf } from "../values/words.ts";

export const MAX_FIELDS = 32;
const MAX_SYNONYM_GROUP = 10;
const MAX_PINNED_ITEMS = 50;
// Synonyms, pins and boosts are stored in the catalog, which the stream handler reads for every batch.
const MAX_SYNONYM_BYTES = 32 * 1024;
const MAX_PIN_BYTES = 32 * 1024;
const MAX_BOOST_BYTES = 8 * 1024;
const TYPE_NAMES = Object.keys(VALUE_TYPES) as [TypeName, ...TypeName[]];

const name = z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'use up to 64 letters, digits, "_" and "-"');
const fieldName = z
  .string()
  .regex(/^[^-.\s][^.]{0,63}$/, 'use up to 64 characters, no "." and no leading "-"; `from` takes paths');
const attribute = z.string().min(1).max(255);
const POSITION = /(?<!\\)\[\d+\]/;
const NO_POSITION = "a path reads every member of a list; leave out the position, or write [ as \\[";
const path = z
  .string("write a path, such as profile.city or the name of a join")
  .min(1)
  .max(255)
  .regex(/^(?:[^.\\]|\\.)+(?:\.(?:[^.\\]|\\.)+)*$/, "write a name, or names joined by dots such as profile.city")
  .refine((text) => !POSITION.test(text), NO_POSITION);
const ARITHMETIC = /(?<!\\)\*| [-+/] /;
const NO_ARITHMETIC = "name one list or join, with no * or arithmetic; if the sign is part of a name, put \\ before it";
const listPath = path.refine((text) => !ARITHMETIC.test(text), NO_ARITHMETIC);
const typeName = z.enum(TYPE_NAMES);

function oneOrMore<T extends z.ZodType>(one: T): z.ZodUnion<[T, z.ZodArray<T>]> {
  return z.union([one, z.array(one).min(1, "list at least one value")]);
}

const keyAttribute = z.union([
  attribute,
  z.strictObject({ name: attribute, type: z.enum(["string", "number", "binary"]).default("string") }),
]);

const source = z.strictObject({
  partitionKey: keyAttribute,
  sortKey: keyAttribute.optional(),
  existing: z
    .record(name, z.string().regex(/^[\w.-]{3,255}$/, "give the table's name, not its ARN"))
    .optional()
    .describe("Table names by stage, for a table that the stack does not own."),
});

const field = z.union([
  typeName,
  z.strictObject({
    type: typeName,
    from: oneOrMore(path)
      .optional()
      .describe(
        "The attribute or path to read. A text field may have several, and a geo field a latitude and a longitude.",
      ),
    many: z.boolean().default(false).describe("The attribute is a set or list of up to 1,000 values."),
    substrings: z.boolean().default(true).describe("False indexes only the starts of words: for long text."),
    reading: path.optional().describe("The attribute or path that holds this text's reading, such as name_kana."),
    ignoreCase: z.boolean().default(false).describe("The keyword is compared without regard to case."),
    html: z.boolean().default(false).describe("The text is HTML, and only what a reader would see is searched."),
    naturalSort: z.boolean().default(false).describe("Numbers in the text or keyword sort by value: 2 before 10."),
    orderBy: z.string().optional().describe("Keeps the items of each keyword value in the order of this field."),
    count: listPath.optional().describe("In place of from: the number of a join's rows, or of a list's values."),
    sum: listPath.optional().describe("In place of from: the exact sum of the numbers at this path."),
    avg: listPath.optional().describe("In place of from: the average of the numbers at this path."),
    min: listPath.optional().describe("In place of from: the least of the values at this path."),
    max: listPath.optional().describe("In place of from: the greatest of the values at this path."),
  }),
]);

const scalars = oneOrMore(z.union([z.string(), z.number(), z.boolean()]));
const rule = z.union([
  scalars,
  z
    .strictObject({
      eq: scalars.optional(),
      ne: scalars.optional(),
      prefix: oneOrMore(z.string().min(1)).optional(),
      exists: z.boolean().optional(),
    })
    .refine((operators) => Object.keys(operators).length > 0, "give eq, ne, prefix or exists"),
]);

const template = z
  .string()
  .min(1, "an empty value joins nothing; write a path in braces, or fixed text")
  .regex(WELL_FORMED_TEMPLATE, 'put each path in one pair of braces, as in "CUSTOMER#{customer_id}"')
  .refine((text) => !POSITION.test(text), NO_POSITION);
const match = z.union([template, z.number(), z.boolean(), z.strictObject({ prefix: template })]);

const join = z.strictObject({
  source: z.string(),
  on: z
    .record(path, match, 'write a map from the joined row\'s attributes to values, as in { id: "{customer_id}" }')
    .refine((on) => Object.keys(on).length > 0, 'name an attribute of the joined row, as in { id: "{customer_id}" }')
    .describe("For attributes of the joined row, the values that they must have. A path in braces reads the item."),
  where: z.record(path, rule).default({}).describe("Only rows that meet all of these are joined."),
  latest: z.int().min(1).max(MAX_JOINED_ROWS).optional().describe("Only this many rows, with the greatest sort keys."),
});

const words = z.union([
  z
    .string()
    .refine((text) => lettersOf(fold(text)).length > 0, "this needs a letter or digit")
    .max(64),
  z.int(),
]);

const pin = z.strictObject({
  q: words,
  items: z
    .array(
      z.record(attribute, z.union([z.string().min(1), z.number()]), "write a key with its names, as in { id: p1 }"),
    )
    .min(1, "list at least one key")
    .max(MAX_PINNED_ITEMS),
});

const auth = z.strictObject({
  issuer: z.string().regex(/^https:\/\/\S+$/, "give the issuer's URL, which starts with https://"),
  audience: oneOrMore(z.string().min(1)),
});

const index = z.strictObject({
  source: z.string(),
  table: name.default("search-index").describe("The index table. Several indexes may share one."),
  fields: z.record(fieldName, field),
  store: z.array(path).max(100).default([]).describe("Returned with each hit, not searchable."),
  where: z.record(path, rule).default({}).describe("Only rows that meet all of these are indexed."),
  joins: z
    .record(z.string().regex(/^[^.\\{}]{1,64}$/, 'use up to 64 characters, and no ".", "\\" or brace'), join)
    .refine((joins) => Object.keys(joins).length <= MAX_JOINS, `declare at most ${MAX_JOINS} joins`)
    .optional()
    .describe("Rows of this or another source that belong with each item. A join's name can start any path."),
  require: z.array(z.string()).default([]).describe("Keyword fields that every request must give one value for."),
  visibleTo: z
    .string()
    .optional()
    .describe("A keyword field that lists who may see an item. Every request must give one or more values for it."),
  latestPerPartition: z.boolean().default(false).describe("Index only the row with the greatest sort key."),
  public: z
    .union([z.boolean(), z.strictObject({ anyTenant: z.literal(true) })])
    .default(false)
    .describe("Serve without authentication. An index with require needs { anyTenant: true }, and no signedIn."),
  signedIn: z
    .union([z.boolean(), z.record(z.string(), oneOrMore(z.string().min(1)))])
    .default(false)
    .describe(
      "Serve under /me to holders of a JWT: true, or for each required field a claim, or a template such as {sub}::{cognito:username}. The visibleTo field takes a list of them.",
    ),
  rankBy: z.string().optional().describe("A number or date field that breaks ties in relevance, such as -sales."),
  boosts: z
    .array(z.record(z.string(), z.unknown(), "write a condition, as in { in_stock: { eq: true } }"))
    .max(MAX_BOOSTS)
    .refine((boosts) => Buffer.byteLength(JSON.stringify(boosts)) <= MAX_BOOST_BYTES, "keep them within 8 KB")
    .optional()
    .describe(
      "Conditions, each like a request's where. Among equally good matches, items that meet an earlier one come first.",
    ),
  synonyms: z
    .array(z.array(words).min(2, "a group needs at least two members").max(MAX_SYNONYM_GROUP))
    .refine((groups) => Buffer.byteLength(JSON.stringify(groups)) <= MAX_SYNONYM_BYTES, "keep them within 32 KB")
    .optional()
    .describe("Groups of equal words or phrases, applied to q."),
  language: z
    .literal("ja", 'write "ja", the only language that needs a dictionary, or remove this')
    .optional()
    .describe("With ja, kana and romaji find kanji, and other spellings and short forms find a word."),
  pins: z
    .array(pin)
    .refine((pins) => Buffer.byteLength(JSON.stringify(pins)) <= MAX_PIN_BYTES, "keep them within 32 KB")
    .optional()
    .describe("Items that come first for a query."),
  logSearches: z.boolean().optional().describe("Log what each first page searched for, and how much it found."),
  readBudget: z.int().min(1).default(1000).describe("Read units that one request may spend."),
  shards: z
    .int()
    .min(1)
    .max(256)
    .optional()
    .describe(
      "Partition keys over which writes are spread: by default 4 in a sorted index, and 1 in a search index, which takes up to 32.",
    ),
  kind: z
    .literal("search", 'write "search" or remove this; an index with no text or geo field is a sorted index by default')
    .optional()
    .describe("Store an index that has no text or geo field in segments, as a search index."),
});

/** The shape of sakuin.yml. Rules that join one part to another are in cross-checks.ts. */
export const fileSchema = z.strictObject({
  service: z
    .string()
    .regex(/^[A-Za-z][A-Za-z0-9-]{0,31}$/, 'start with a letter, and use up to 32 letters, digits and "-"')
    .default("sakuin"),
  timeZone: z
    .string()
    // Abbreviations mislead: BST is taken for Bangladesh.
    .refine(
      (zone) => /^UTC$|\//.test(zone) && IANAZone.isValidZone(zone),
      "use an IANA time zone, such as Asia/Tokyo, or UTC",
    )
    .default("UTC")
    .describe("For dates written without an offset."),
  cors: z
    .array(z.string().regex(/^(\*|https?:\/\/[^/\s]+)$/, "write an origin with no path, such as https://shop.example"))
    .default([])
    .describe("Origins whose pages may call the API."),
  verify: z
    .string()
    .regex(/^(rate|cron)\(.+\)$/, "write a schedule such as rate(7 days) or cron(0 18 ? * SUN *)")
    .optional()
    .describe("How often a deployed stack compares its indexes with their sources."),
  auth: z
    .union([auth, z.record(name, auth)])
    .optional()
    .describe("Whose JWTs the API accepts: issuer and audience, or those by stage."),
  sources: z.record(name, source),
  indexes: z.record(name, index),
});

export type ConfigFile = z.output<typeof fileSchema>;
export type IndexFile = ConfigFile["indexes"][string];
