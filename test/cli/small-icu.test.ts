import { resolve } from "node:path";
import { expect, test } from "vitest";
import { optionsFor, sakuin } from "../support/cli.ts";
import { testStack } from "../support/test-stack.ts";

const env = { ...process.env, NODE_OPTIONS: `--require "${resolve(import.meta.dirname, "../support/small-icu.cjs")}"` };

test("a Node.js with small ICU refuses to split Japanese, and does all else", async () => {
  const stack = await testStack();
  await stack.put("products", { product_id: "1", name: "mouse", category: "周辺機器" });
  await stack.drain();
  const search = (q) => sakuin(["search", "products", `q=${q}`, ...optionsFor(stack)], { env });
  const [japanese, english] = await Promise.all([search("無線マウス"), search("mouse")]);
  expect(japanese).toMatchObject({ status: 1, stderr: expect.stringMatching(/^This Node.js .*full ICU/) });
  // The table measures its cells, which takes a segmenter too.
  expect(english).toMatchObject({ status: 0, stdout: expect.stringContaining("周辺機器") });
});
