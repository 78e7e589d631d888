import fc from "fast-check";
import { expect, test } from "vitest";
import { DocSet } from "../../../src/core/query/segments/doc-set.ts";

const flags = (size) =>
  fc.array(fc.constantFrom(0, 1), { minLength: size, maxLength: size }).map((all) => Uint8Array.from(all));
const worlds = fc
  .oneof(fc.nat(100), fc.constantFrom(0, 31, 32, 33, 64))
  .chain((size) => fc.tuple(flags(size), flags(size), flags(size)));

test("sets of any size, however they are made, equal a plain filter", () => {
  const property = fc.property(worlds, ([a, b, c]) => {
    const docs = [...a.keys()];
    const listed = (each) => Uint32Array.from(docs.filter((doc) => each[doc]));
    const [first, ...others] = [DocSet.ofFlags(a), DocSet.where(b.length, (doc) => b[doc]), DocSet.ofFlags(c)];
    for (const [set, holds] of [
      [first.intersection(others), (doc) => a[doc] && b[doc] && c[doc]],
      [first.difference(others), (doc) => a[doc] && !b[doc] && !c[doc]],
      [first.union(others), (doc) => a[doc] || b[doc] || c[doc]],
      [new DocSet(a.length, [listed(a), listed(b)]), (doc) => a[doc] || b[doc]],
      [DocSet.all(a.length), () => true],
      // Making the others has not changed it.
      [first, (doc) => a[doc]],
    ]) {
      const expected = docs.filter(holds);
      expect([[...set.list], set.size]).toEqual([expected, expected.length]);
      expect(docs.filter((doc) => set.has(doc))).toEqual(expected);
      expect(docs.map((doc) => set.indexOf(doc))).toEqual(docs.map((doc) => expected.indexOf(doc)));
    }
  });
  fc.assert(property, { seed: 1 });
});
