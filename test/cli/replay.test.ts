import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { optionsFor, sakuin, scratchFolder } from "../support/cli.ts";
import { testStack } from "../support/test-stack.ts";

async function stackBehind(...ids) {
  const stack = await testStack();
  await stack.put("products", ...ids.map((product_id) => ({ product_id })));
  return { stack, records: await stack.takeRecords("products") };
}

test("goes on after a bad file, names each, counts distinct items and exits 1; --source adopts foreign records", async () => {
  const { stack, records } = await stackBehind("p1", "p2", "p3");
  const [first, second, third] = records;
  const foreign = { ...third, eventSourceARN: "arn:aws:dynamodb:us-east-1:000000000000:table/theirs/stream/1" };
  const folder = scratchFolder();
  const files = {
    "a.json": "{ cut off",
    "b.json": JSON.stringify(foreign),
    "c.json": JSON.stringify({ Records: [foreign] }),
    "d.json": JSON.stringify({ Records: [first, second] }),
    "e.jsonl": `${JSON.stringify(first)}\n${JSON.stringify(second)}\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  symlinkSync("gone", join(folder, "f.json"));

  const { status, stdout, stderr } = await sakuin(["replay", folder, ...optionsFor(stack)]);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "Synced 2 items, with 4 errors.\n" });
  expect(stderr).toMatch(/a\.json: It is not valid JSON.*\n.*b\.json: .*"theirs".*\n.*c\.json: .*"theirs"/);
  expect(stderr).toMatch(/f\.json: It cannot be read: ENOENT[^\\]*$/);
  expect(await stack.count("products")).toBe(2);

  const adopted = await sakuin([
    "replay",
    join(folder, "b.json"),
    "--source",
    "products",
    "--json",
    ...optionsFor(stack),
  ]);
  expect(adopted).toMatchObject({ status: 0, stdout: '{"synced":1,"files":1,"errors":[]}\n' });
  expect(await stack.count("products")).toBe(3);
});

test("--since reads the stream itself, as far back as a stream goes", async () => {
  const { stack } = await stackBehind("p1", "p2");
  const replay = (...args) => sakuin(["replay", ...args, ...optionsFor(stack)]);
  const [recent, tooOld, neither] = await Promise.all([replay("--since", "2h"), replay("--since", "3d"), replay()]);
  expect(recent).toMatchObject({ status: 0, stdout: "Synced 2 items.\n" });
  expect(await stack.count("products")).toBe(2);
  expect(tooOld).toMatchObject({ status: 1, stderr: expect.stringContaining("verify --repair") });
  expect(neither.status).toBe(2);
});
