import fc from "fast-check";

// Few letters and few values, so that conditions match often and ties are common.

const oneOf = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary, freq = 5) => fc.option(arbitrary, { nil: undefined, freq });

const COMMON = ["a", "A", "b", "é", "も", "モ", "バ", "は", "𠮷", "%"];
const RARE = ["e\u0301", "ﾊﾞ", "ハ\u3099", "ー", "1", "２", "-", ".", "+", "。", "ก้", "कि", "😀"];
const character = fc.oneof({ arbitrary: oneOf(...COMMON), weight: 2 }, oneOf(...RARE));
const word = fc.string({ unit: character, minLength: 1, maxLength: 4 });
// These are longer than a term.
const longWord = oneOf(
  "abababababababa",
  "abababababababb",
  "ababababab-abab.abababababa",
  "1212121212121212",
  "もももももはもも",
);
const phrase = fc.array(fc.oneof({ arbitrary: word, weight: 9 }, longWord), { minLength: 1, maxLength: 3 });
const text = phrase.chain((words) => oneOf(words.join(" "), ` ${words.join("\u3000 ")}`));
const partOfLongWord = fc
  .tuple(longWord, fc.nat(4), fc.nat(4))
  .map(([all, from, cut]) => all.slice(from, all.length - cut));
const keyword = oneOf("x", "xy", "X", "y", "x\0", "x,y", "𠮷", "ｚ");
const number = fc.integer({ min: -8, max: 24 }).map((half) => half / 2);
const date = fc
  .tuple(fc.integer({ min: 1, max: 5 }), oneOf("", "T00:00:00+09:00", "T15:00:00Z", "T14:59:59.999Z"))
  .map(([day, time]) => `2024-05-0${day}${time}`);
const tenant = oneOf("t1", "t2");

export const key = fc.record({
  p: fc.integer({ min: 0, max: 39 }).map((n) => `p${n}`),
  s: fc.integer({ min: -1, max: 2 }),
});

export const row = fc
  .tuple(
    key,
    fc.record({
      kind: oneOf("product", "product", "product", "order"),
      deleted: oneOf(undefined, undefined, false, true),
      tenant: sometimes(tenant, 10),
      name: sometimes(
        fc.oneof({ arbitrary: text, weight: 9 }, oneOf("", "\u3000", null, 7, true), {
          arbitrary: fc.array(text, { maxLength: 3 }),
          weight: 3,
        }),
      ),
      kana: sometimes(text, 2),
      category: sometimes(fc.oneof({ arbitrary: keyword, weight: 9 }, oneOf(1, true, ""))),
      tags: sometimes(fc.uniqueArray(keyword, { minLength: 1, maxLength: 3 }).chain((all) => oneOf(all, new Set(all)))),
      price: sometimes(fc.oneof({ arbitrary: number, weight: 6 }, number.map(String), oneOf("ask", ""))),
      at: sometimes(fc.oneof({ arbitrary: date, weight: 6 }, oneOf(1714662000, "soon"))),
      sizes: sometimes(fc.array(fc.oneof({ arbitrary: number, weight: 9 }, oneOf("ask")), { maxLength: 3 })),
      lines: sometimes(
        fc.array(fc.record({ cost: sometimes(number), secret: fc.constant("hunter2") }), { maxLength: 3 }),
      ),
      profile: sometimes(fc.record({ city: sometimes(text), secret: fc.constant("hunter2") })),
      // Too large for a sorted index's entries, so that some hits need their heads.
      note: oneOf(undefined, "short", "n".repeat(950), "n".repeat(1500)),
      password: fc.constant("hunter2"),
    }),
  )
  .map(([identity, values]) => ({ ...identity, ...values }));

export const index = fc.record({
  source: fc.constant("rows"),
  fields: fc.record({
    tenant: oneOf({ type: "keyword" }, { type: "keyword", orderBy: "at" }),
    name: oneOf({ type: "text" }, { type: "text", from: ["name", "kana"] }),
    city: fc.constant({ type: "text", from: "profile.city" }),
    category: fc.record({
      type: fc.constant("keyword"),
      orderBy: oneOf(undefined, "price", "name", "cost"),
      ignoreCase: fc.boolean(),
    }),
    sizes: fc.constant({ type: "number", many: true }),
    cost: fc.constant({ type: "number", from: "lines.cost" }),
    tags: oneOf({ type: "keyword", many: true }, { type: "keyword", many: true, orderBy: "price" }),
    price: fc.constant({ type: "number" }),
    at: fc.constant({ type: "date" }),
  }),
  store: oneOf([], ["note"]),
  where: oneOf(undefined, { kind: "product", deleted: { ne: true } }),
  require: oneOf([], [], ["tenant"], ["tags", "tenant"]),
  latestPerPartition: oneOf(false, false, true),
  readBudget: oneOf(1000, 1000, 12, 3),
  shards: oneOf(1, 2, 4),
  rankBy: oneOf(undefined, "-price", "at"),
});

/** The same index as a sorted one. */
export function withoutText({ fields: { name, city, category, ...fields }, rankBy, ...rest }) {
  const orderBy = category.orderBy === "name" ? undefined : category.orderBy;
  return { ...rest, fields: { ...fields, category: { ...category, orderBy } } };
}

const COMPARISONS = ["eq", "ne", "lt", "lte", "gt", "gte"];
const FIELDS = {
  tenant: [["eq", "ne", "prefix"], tenant],
  name: [
    ["contains", "contains", "contains", "prefix", "eq"],
    fc.oneof(word, character, fc.string({ unit: character, minLength: 2, maxLength: 2 }), text, partOfLongWord),
  ],
  city: [["contains", "prefix", "eq"], fc.string({ unit: character, minLength: 1, maxLength: 2 })],
  category: [["eq", "eq", "ne", "prefix"], fc.oneof({ arbitrary: keyword, weight: 9 }, oneOf("1", "true"))],
  tags: [["eq", "eq", "ne", "prefix"], keyword],
  sizes: [COMPARISONS, number.map(String)],
  cost: [COMPARISONS, number.map(String)],
  price: [COMPARISONS, number.map(String)],
  at: [COMPARISONS, date],
};

function conditionsOn(name) {
  const [operators, operand] = FIELDS[name];
  const condition = fc.tuple(oneOf(...operators), fc.oneof({ arbitrary: operand, weight: 20 }, fc.constant("")));
  const flag = (option) => oneOf([], [], [], [], [], [[option, "true"]], [[option, "false"]]);
  return fc
    .tuple(fc.array(condition, { maxLength: 2 }), flag("exists"), flag("orMissing"))
    .map((parts) => parts.flat().map(([operator, value]) => [`${name}.${operator}`, value]));
}

export function query({ require, fields }) {
  const present = (...names) => oneOf(...names.filter((name) => name in fields));
  const free = Object.keys(FIELDS).filter((name) => !require.includes(name));
  return fc.record({
    conditions: fc
      .uniqueArray(present("name", "name", ...free), { maxLength: 3 })
      .chain((names) =>
        fc.tuple(
          ...names.map(conditionsOn),
          ...require.map((name) => FIELDS[name][1].map((value) => [[`${name}.eq`, value]])),
        ),
      )
      .map((lists) => lists.flat()),
    sort: sometimes(
      fc
        .uniqueArray(
          fc.tuple(oneOf("", "-"), present("name", "name", "city", "category", "price", "at", "tenant", "cost")),
          {
            minLength: 1,
            maxLength: 3,
            selector: ([, name]) => name,
          },
        )
        .map((keys) => keys.map((key) => key.join("")).join()),
      3,
    ),
    q: fc
      .array(fc.oneof(word, oneOf(...COMMON.slice(0, -1)), partOfLongWord), { minLength: 1, maxLength: 3 })
      .map((words) => words.join(" ")),
    by: sometimes(oneOf("category", "tags"), 2),
    facets: fc.subarray(["category", "price:0,5", "sizes:1", ...(require.includes("tags") ? [] : ["tags"])]),
    limits: fc.array(oneOf(2, 1, 3, 7, 20, 1000), { minLength: 1, maxLength: 3 }),
  });
}
