import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";

const bundled = build({
  entryPoints: [join(import.meta.dirname, "large-batch.ts")],
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  write: false,
});

test.for([
  ["many entries", 16, 500_000],
  ["many copies", 16, 8000],
  ["large rows", 0, 200],
])("a batch of 100 items with %s, in two indexes, stays under 256 MB", async ([shape, hugeItems, leastRows]) => {
  const options = ["--max-old-space-size=160", "--input-type=module", "-", shape, `${hugeItems}`];
  const running = promisify(execFile)(process.execPath, options);
  running.child.stdin.end((await bundled).outputFiles[0].text);
  const { batchItemFailures, rows, megabytes } = JSON.parse((await running).stdout);
  console.log(`${shape}: ${rows} rows, ${megabytes} MB`);
  expect(batchItemFailures).toEqual([]);
  expect(rows).toBeGreaterThanOrEqual(leastRows);
  expect(megabytes).toBeLessThan(256);
});
