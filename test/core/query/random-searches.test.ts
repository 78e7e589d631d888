import fc from "fast-check";
import { expect, test } from "vitest";
import { testStack } from "../../support/test-stack.ts";
import { plainModel } from "./plain-model.ts";
import { searchModel } from "./search-model.ts";

const SEARCHES = Number(process.env.SEARCHES ?? 24);
const oneOf = (...values) => fc.constantFrom(...values);
const sometimes = (arbitrary, freq) => fc.option(arbitrary, { nil: undefined, freq });
const seldom = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
const sample = (arbitrary, seed, numRuns) => fc.sample(arbitrary, { seed, numRuns, unbiased: true });

// Words inside one another, in both numbers, and with digits. Each typo is one edit from exactly one of them.
const WORDS = [
  "air",
  "chair",
  "chairs",
  "airport",
  "lamp",
  "lamps",
  "lampshade",
  "red",
  "desk",
  "lantern",
  "x",
  "5",
  "50",
  "x5",
];
const TYPOS = ["lanterm", "alntern", "kantern", "airprt", "lampshaed", "zzzzz", "zq7"];
const word = oneOf(...WORDS);
const text = fc
  .array(fc.tuple(word, oneOf(" ", " ", " ", "-", " - ")), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.flat().slice(0, -1).join(""));
const row = fc.record({
  tenant: oneOf("a", "a", "a", "b"),
  name: fc.oneof({ arbitrary: text, weight: 8 }, fc.array(text, { maxLength: 2 })),
  // Some are too long for their entries, and some for any entry.
  note: sometimes(
    fc.tuple(text, oneOf(0, 0, 250, 600)).map(([start, length]) => start + " q".repeat(length)),
    3,
  ),
  category: sometimes(oneOf("c1", "c2", "c3"), 6),
  price: sometimes(fc.nat(9), 6),
});
const search = fc.record({
  words: fc.uniqueArray(
    fc.oneof({ arbitrary: word, weight: 8 }, oneOf("ai", "lam", "ort", "red-lamp", "x-5"), oneOf(...TYPOS)),
    { minLength: 1, maxLength: 3 },
  ),
  phrase: seldom(fc.tuple(word, word).map((pair) => pair.join(" "))),
  excluded: seldom(word),
  only: seldom(oneOf("name", "note")),
  matchAll: oneOf(false, false, false, true),
  conditions: fc.subarray([
    ["category.eq", "c1"],
    ["price.gte", "4"],
  ]),
  sort: seldom(oneOf("-price", "category,price")),
  limits: fc.array(oneOf(1, 3, 7, 100), { minLength: 1, maxLength: 2 }),
});
const FACETS = ["category", "price:0,5"];

const WORLDS = [
  { note: { substrings: false }, rankBy: "-price", carry: "all" },
  { note: {}, carry: ["category"] },
].map((world, seed) => ({ ...world, seed }));

test.for(WORLDS)(
  "random searches equal a plain model, with carry: $carry or without",
  async ({ note, rankBy, carry, seed }) => {
    const fields = {
      name: { type: "text" },
      note: { type: "text", ...note },
      tenant: { type: "keyword" },
      category: { type: "keyword" },
      price: { type: "number" },
    };
    const plain = { source: "rows", require: ["tenant"], fields, rankBy };
    const carrying = {
      ...plain,
      fields: { ...fields, name: { type: "text", carry }, note: { ...fields.note, carry } },
    };
    const tight = { ...plain, readBudget: 5, shards: 2 };
    const stack = await testStack({ sources: { rows: { partitionKey: "id" } }, indexes: { plain, carrying, tight } });
    const rows = sample(row, seed, 70).map((values, id) => ({ id: `${id}`, ...values }));
    await stack.put("rows", ...rows);
    await stack.drain();
    const filtering = plainModel(plain, rows);
    const idsOf = (items) => items.map(({ id }) => id);

    for (const asked of sample(search, seed, SEARCHES)) {
      const { words, phrase, excluded, only, matchAll, conditions, sort, limits } = asked;
      const q = [...words, phrase && `"${phrase}"`, excluded && `-${excluded}`].filter(Boolean).join(" ");
      const filter = [["tenant.eq", "a"], ["q", q], ["in", only ?? ""], ...conditions];
      const query = [...filter, ["match", matchAll ? "all" : ""]];
      const label = JSON.stringify([...query, sort]);
      const searched = Object.entries(fields).filter(([name, { type }]) => type === "text" && name === (only ?? name));
      const modelOf = (options) =>
        searchModel(
          searched,
          rows.filter(({ tenant }) => tenant === "a"),
          options,
        );
      const expectedOf = ({ hits }) => filtering.matches(new URLSearchParams(query)).filter((each) => hits.has(each));
      const model = modelOf(asked);
      const expected = expectedOf(model);

      let page = 0;
      const sorted = [...query, ["sort", sort ?? ""]];
      const pages = await stack.pages("plain", "search", sorted, () => limits[page++ % limits.length]);
      const hits = pages.flatMap(({ items }) => items);
      expect(idsOf(hits).sort(), label).toEqual(idsOf(expected).sort());
      for (const { items, corrected = {} } of pages)
        expect(corrected, label).toEqual(items.length > 0 ? model.corrected : {});

      const keyOf = ({ id }) => [model.rank(rows[id]), sort && filtering.sortValues(rows[id], sort)];
      const order = ([a, byA], [b, byB]) =>
        a[0] - b[0] || (sort && filtering.order(sort)(byA, byB)) || a[1] - b[1] || a[2] - b[2];
      expect(hits.map(keyOf), label).toEqual(hits.map(keyOf).sort(order));

      const counted = [...sorted, ["total", "true"], ...FACETS.map((facet) => ["facets", facet])];
      const whole = (await stack.get("/indexes/carrying/search", [...counted, ["limit", 100]])).body;
      const second = (await stack.get("/indexes/plain/search", [...counted, ["limit", 4], ["page", 2]])).body;
      expect([whole.items, second.items], label).toEqual([hits, hits.slice(4, 8)]);
      for (const { total, facets } of [whole, second]) {
        expect(total, label).toEqual({ count: expected.length, exact: true });
        const facetOf = (facet) => filtering.facet(new URLSearchParams(query), facet, (each) => model.hits.has(each));
        expect(Object.values(facets), label).toEqual(FACETS.map(facetOf));
      }
      expect(await stack.count("plain", query), label).toBe(expected.length);

      // Under a budget that allows little ranking, every hit still comes once.
      const strict = [...filter, ["match", "all"]];
      const all = idsOf(expectedOf(modelOf({ ...asked, matchAll: true }))).sort();
      const short = await stack.pages("tight", "search", [...strict, ["sort", sort ?? ""]], () => limits[0] + 2);
      expect(idsOf(short.flatMap(({ items }) => items)).sort(), label).toEqual(all);
      for (const { cost } of short) expect(cost.readUnits, label).toBeLessThanOrEqual(tight.readBudget + 1.5);
      if (limits.length > 1) expect(await stack.count("tight", strict), label).toBe(all.length);
    }
  },
);
