import fc from "fast-check";
import { expect, test } from "vitest";
import { queryHandler } from "../../../src/aws/api/query-handler.ts";
import { fold } from "../../../src/core/values/fold.ts";
import { memoryIndex } from "../../support/segments.ts";

// Characters that folding joins, splits, reorders, drops or changes by their neighbours.
const AWKWARD = [
  ..."aAeEiIsSnß ẞıİſŉǆﬁøŁΣσςΐᾳЙи -.'’1①½",
  ..."\u0301\u0308\u0306\u0323\u0338=\u200b\u00ad\ufe0f\u{e0100}\u3000\n´¨",
  ..."かがハパウヴァｶｳｧﾞﾟ゛\u3099ーヶ㍿髙𠮷﨑★",
  ..."ㅋㅠ한하\u1112\u1161\u11ab㉠ﾻ",
  ..."กน้ำุ่ক\u09c7\u09be\u093cकוֹּ\u0f71\u0f72\u0f73ﷺ😀👨\u200d",
];
const character = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD), weight: 9 },
  fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
);
const textAndPart = fc
  .tuple(fc.array(character, { minLength: 1, maxLength: 30, size: "max" }), fc.nat(), fc.nat())
  .map(([characters, a, b]) => {
    const from = a % characters.length;
    return [characters.join(""), characters.slice(from, from + 1 + (b % (characters.length - from))).join("")];
  })
  .filter(([whole, part]) => fold(whole) !== "" && part.trim() !== "");

const BATCHES = Number(process.env.BATCHES ?? 2);

test.for([...Array(BATCHES).keys()])("any substring of any text finds it, batch %i", async (seed) => {
  const pairs = fc.sample(textAndPart, { seed, numRuns: 150 }).filter(([, part]) => fold(part).split(" ").length < 16);
  const stack = await memoryIndex(
    { fields: { name: "text", id: "keyword" } },
    pairs.map(([name]) => ({ name })),
  );
  stack.handler = queryHandler(stack.runtime, stack.stack);
  for (const [n, [whole, part]] of pairs.entries()) {
    expect
      .soft(await stack.count("s", { "name.contains": part, "id.eq": `${n}` }), JSON.stringify([whole, part]))
      .toBe(1);
  }
});
