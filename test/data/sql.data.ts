import fc from "fast-check";
import initSqlJs from "sql.js";
import { expect, test } from "vitest";
import { configOf, memoryIndex } from "../core/query/requests/world.ts";
import { csvRows } from "./shared-data.ts";

// SQLite answers the same questions of a real catalogue, in which most items lack a price and half lack a date.

const FIELDS = { category: "keyword", series: "keyword", price: "number", registered_at: "date" };
const ROWS = csvRows("media-titles.csv").map(({ product_id, ...row }) => ({
  ...row,
  id: product_id,
  series: row.name && [...row.name.replace(/\s/g, "")].slice(0, 2).join(""),
}));
const OPERATORS = { eq: "=", ne: "<>", lt: "<", lte: "<=", gt: ">", gte: ">=" };
const FIRST_DAYS = {
  day: "registered_at",
  week: "date(registered_at, '-6 days', 'weekday 1')",
  month: "date(registered_at, 'start of month')",
};

/** Pairs of a `where` and the same in SQL. */
function randomConditions(rows, count) {
  const leafOf = (field, operators) => {
    const values = rows.flatMap((row) => row[field] ?? []);
    const value = fc.nat(values.length - 1).map((place) => values[place]);
    const comparison = fc.tuple(fc.constantFrom(...operators), value).map(([operator, operand]) => {
      const literal = `'${operand.replaceAll("'", "''")}'`;
      return [{ [field]: { [operator]: operand } }, `${field} ${OPERATORS[operator]} ${literal}`];
    });
    const presence = fc.boolean().map((exists) => [{ [field]: { exists } }, `${field} IS ${exists ? "NOT " : ""}NULL`]);
    return fc.oneof({ arbitrary: comparison, weight: 4 }, presence);
  };
  const all = Object.keys(OPERATORS);
  const leaf = fc.oneof(leafOf("category", ["eq", "ne"]), leafOf("price", all), leafOf("registered_at", all));
  const tree = (depth) => {
    if (depth === 0) return leaf;
    const inner = tree(depth - 1);
    const joined = fc
      .tuple(fc.constantFrom("OR", "AND"), inner, inner)
      .map(([word, a, b]) => [{ [word]: [a[0], b[0]] }, `(${a[1]} ${word} ${b[1]})`]);
    return fc.oneof(
      joined,
      inner.map(([where, sql]) => [{ NOT: where }, `NOT (${sql})`]),
    );
  };
  return fc.sample(tree(3), { seed: 1, numRuns: count, unbiased: true });
}

test.for([
  ["a search index", { name: "text", ...FIELDS }, ROWS, 24],
  ["a sorted index", FIELDS, ROWS.filter((_, place) => place % 25 === 0), 9],
])("%s agrees with SQL", async ([, fields, rows, count]) => {
  const index = await memoryIndex(configOf({ fields }, "Asia/Tokyo"), {});
  await index.write(rows, 500);
  const database = new (await initSqlJs()).Database();
  database.run("CREATE TABLE items (id, category, series, price INTEGER, registered_at); BEGIN");
  for (const { id, category, series = null, price = null, registered_at = null } of rows)
    database.run("INSERT INTO items VALUES (?, ?, ?, ?, ?)", [id, category, series, price, registered_at]);
  const select = (sql) => database.exec(sql)[0]?.values ?? [];

  let found = 0;
  for (const [run, [where, sql]] of randomConditions(rows, count).entries()) {
    const from = `FROM items WHERE ${sql}`;
    const unit = Object.keys(FIRST_DAYS)[run % 3];
    const ask = (more) => ({ where: JSON.stringify(where), total: true, facets: `registered_at:${unit}`, ...more });
    const days = (counted) =>
      select(`SELECT ${FIRST_DAYS[unit]}, ${counted} ${from} AND registered_at NOT NULL GROUP BY 1 ORDER BY 1`);

    const pages = await index.pages("search", { where: JSON.stringify(where), limit: 1000, fields: "id" });
    const ids = pages.flatMap(({ body }) => body.items.map(({ id }) => id));
    expect(ids.sort(), sql).toEqual(select(`SELECT id ${from} ORDER BY id`).flat());
    found += ids.length;

    const { total, facets, stats } = (await index.get("search", ask({ stats: "price" }))).body;
    const [[priced, min, max, sum, avg]] = select(
      `SELECT count(price), min(price), max(price), coalesce(sum(price), 0), avg(price) ${from}`,
    );
    expect(total, sql).toEqual({ count: ids.length, exact: true });
    expect(stats.price, sql).toMatchObject({ count: priced, min, max, sum, exact: true });
    expect(stats.price.avg?.toPrecision(12), sql).toBe(avg?.toPrecision(12));
    expect(Object.entries(facets.registered_at.values), sql).toEqual(days("count(*)"));
    if (!fields.name) continue;

    const { body } = await index.get("search", ask({ distinct: "series", sort: "-price", limit: 50 }));
    const dearest = select(
      `SELECT max(price), series ${from} GROUP BY coalesce(series, id) ORDER BY 1 DESC NULLS LAST`,
    );
    const hits = body.items.map(({ price = null, series = null }) => [price && Number(price), series]);
    expect(body.total.count, sql).toBe(dearest.length);
    expect(
      hits.map(([price]) => price),
      sql,
    ).toEqual(dearest.slice(0, 50).map(([price]) => price));
    expect(dearest, sql).toEqual(expect.arrayContaining(hits));
    expect(Object.entries(body.facets.registered_at.values), sql).toEqual(days("count(DISTINCT coalesce(series, id))"));
  }
  expect(found).toBeGreaterThan((count * rows.length) / 10);
});
