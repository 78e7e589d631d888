import { marshall } from "@aws-sdk/util-dynamodb";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConfig } from "../../../src/core/config/load.ts";
import { defineIndex } from "../../../src/core/definition/definition.ts";
import { joinsReadBy } from "../../../src/core/definition/joins.ts";
import { joinValuesOf } from "../../../src/core/format/join/bindings.ts";

const NAMES = ["a", "b", "c"];
const OWN = ["lines.x", "lines.y", "tags.x"];

const text = fc.constantFrom("1", "2", "3");
const listOf = (names, maxLength) =>
  fc.array(fc.record(Object.fromEntries(names.map((name) => [name, text])), { requiredKeys: [] }), { maxLength });
/** The two paths that a join's `on` reads. */
const pathsAfter = (...joins) => {
  const path = fc.constantFrom(...OWN, ...joins.flatMap((name) => [`${name}.x`, `${name}.y`]));
  return fc.tuple(path, path);
};
const worlds = fc.record({
  ons: fc.record({ a: pathsAfter(), b: pathsAfter("a"), c: pathsAfter("a", "b") }),
  item: fc.record({ lines: listOf(["x", "y"], 4), tags: listOf(["x"], 3) }),
  table: fc.array(fc.record({ p: text, q: text, x: text, y: text }), { minLength: 6, maxLength: 14 }),
});

function joinsOf(ons) {
  const joins = NAMES.map((name) => [name, { source: "rows", on: { p: `{${ons[name][0]}}`, q: `{${ons[name][1]}}` } }]);
  const fields = NAMES.map((name) => [`${name}s`, { type: "number", count: name }]);
  const config = parseConfig({
    sources: { items: { partitionKey: "id" }, rows: { partitionKey: "id" } },
    indexes: { items: { source: "items", joins: Object.fromEntries(joins), fields: Object.fromEntries(fields) } },
  });
  return defineIndex({ config, stage: "local" }, config.indexes[0]).joins;
}

/** SELECT DISTINCT the two paths FROM the item's lists, unnested, LEFT JOIN each earlier join. */
function sqlValues({ ons, item, table }, name) {
  const orNull = (rows) => (rows.length > 0 ? rows : [{}]);
  const valueIn = (tuple, join) => ons[join].map((path) => path.split(".").reduce((at, key) => at[key], tuple));
  let tuples = orNull(item.lines).flatMap((lines) => orNull(item.tags).map((tags) => ({ lines, tags })));
  for (const join of NAMES.slice(0, NAMES.indexOf(name))) {
    const rowsFor = ([p, q]) => table.filter((row) => row.p === p && row.q === q);
    tuples = tuples.flatMap((tuple) => orNull(rowsFor(valueIn(tuple, join))).map((row) => ({ ...tuple, [join]: row })));
  }
  const values = tuples.map((tuple) => valueIn(tuple, name)).filter((value) => value.every(Boolean));
  return [...new Set(values.map(String))].sort();
}

test("each join of a chain asks for the values that nested loops over the same rows give", () => {
  const property = fc.property(worlds, (world) => {
    const joins = joinsOf(world.ons);
    const joined = {};
    for (const join of joins) {
      const values = joinValuesOf(join, joinsReadBy(joins, join), marshall(world.item), marshall(joined)).map(String);
      expect(values.toSorted()).toEqual(sqlValues(world, join.name));
      joined[join.name] = world.table.filter(({ p, q }) => values.includes(`${p},${q}`));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
