import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../support/cli.ts";
import { typed } from "../../support/test-stack.ts";
import { check, read, readPath } from "./files.ts";

const ITEMS = ["p1", "p2", "p3"].map((product_id) => typed({ product_id, price: 1 }));
const lines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const part = (items) => gzipSync(lines(items.map((Item) => ({ Item }))));

describe("an export to S3", () => {
  const ID = "AWSDynamoDB/01700000000000-0a1b2c3d";
  const PARTS = { a: ITEMS.slice(0, 2), b: [], c: ITEMS.slice(2) };

  function exported(summary = {}, prefix = "") {
    const root = scratchFolder();
    const folder = join(root, prefix, ID);
    const write = (name, content) => writeFileSync(join(folder, name), content);
    mkdirSync(join(folder, "data"), { recursive: true });
    const files = Object.entries(PARTS).map(([name, items]) => {
      write(`data/${name}.json.gz`, part(items));
      return { itemCount: items.length, dataFileS3Key: `backups/${ID}/data/${name}.json.gz` };
    });
    write("manifest-files.json", lines(files));
    write("manifest-summary.json", JSON.stringify({ itemCount: 3, outputFormat: "DYNAMODB_JSON", ...summary }));
    return { root, folder, write, remove: (name) => rmSync(join(folder, name)) };
  }

  test("is read whole from its folder, a folder above it or either manifest", async () => {
    const { root, folder, write } = exported();
    write("data/unlisted.json.gz", part([typed({ product_id: "stray" })]));
    const manifests = ["summary", "files"].map((name) => join(folder, `manifest-${name}.json`));
    for (const path of [folder, dirname(folder), root, ...manifests]) expect(await readPath(path)).toEqual(ITEMS);
    write("data/b.json.gz", "");
    expect(await readPath(folder)).toEqual(ITEMS);
  });

  test("is found under a prefix from every folder above, past other files and links", async () => {
    const { root, folder } = exported({}, "backups/2024/products");
    mkdirSync(join(root, "AWSDynamoDB"));
    writeFileSync(join(root, "notes.txt"), "");
    symlinkSync(root, join(root, "circle"), "junction");
    symlinkSync(folder, join(root, "latest"), "junction");
    for (const above of ["", "backups", "backups/2024", "backups/2024/products"]) {
      expect(await readPath(join(root, above))).toEqual(ITEMS);
    }
    cpSync(folder, join(root, "older", ID), { recursive: true });
    await expect(readPath(root)).rejects.toThrow(/several exports.*older/);
  });

  test("is refused if two parts have different items with one key", async () => {
    const { root, write } = exported();
    write("data/c.json.gz", part([typed({ product_id: "p2", price: 2 })]));
    await expect(check(root)).rejects.toThrow(/c\.json\.gz: line 1: .*"p2"} is also on line 2 of .*a\.json\.gz/);
  });

  test.each([
    ["a part is absent", ({ remove }) => remove("data/c.json.gz"), /lists data.c\.json\.gz, which the folder lacks/],
    ["a manifest is absent", ({ remove }) => remove("manifest-files.json"), /lacks manifest-files\.json/],
    ["a manifest is cut short", ({ write }) => write("manifest-files.json", '{"item'), /files\.json: line 1.*not JSON/],
    ["a manifest lacks its lines", ({ write }) => write("manifest-files.json", ""), /counts 3 items, but .* have 0/],
    [
      "a part lacks an item",
      ({ write }) => write("data/a.json.gz", part([ITEMS[0]])),
      /a\.json\.gz: .*counts 2.*has 1/,
    ],
    ["a part lost its bytes", ({ write }) => write("data/c.json.gz", ""), /c\.json\.gz: the file is empty/],
    ["a part has a bad item", ({ write }) => write("data/c.json.gz", part([{}])), /c\.json\.gz: line 1: the key/],
    ["there are two", ({ folder }) => cpSync(folder, `${folder}2`, { recursive: true }), /several exports/],
  ])("is refused if %s", async (_, damage, message) => {
    const files = exported();
    damage(files);
    await expect(readPath(files.root)).rejects.toThrow(message);
  });

  test("is refused if it is incremental or in Ion, as is a folder that is no export", async () => {
    await expect(readPath(exported({ exportType: "INCREMENTAL_EXPORT" }).folder)).rejects.toThrow("incremental");
    await expect(read("a.json", lines([{ Metadata: {}, Keys: ITEMS[0] }]))).rejects.toThrow("incremental");
    await expect(readPath(exported({ outputFormat: "ION" }).folder)).rejects.toThrow("Amazon Ion");
    await expect(readPath(scratchFolder())).rejects.toThrow("has no manifest-summary.json");
  });
});

describe("a NoSQL Workbench model", () => {
  const table = (TableName, AttributeName, rest) => ({
    TableName,
    KeyAttributes: { PartitionKey: { AttributeName, AttributeType: "S" } },
    ...rest,
  });
  const model = (DataModel, options) =>
    read("model.json", JSON.stringify({ ModelName: "Shop", ModelMetadata: {}, DataModel }, null, 2), options);
  const other = { TableData: [typed({ product_id: "other", id: "other" })] };

  test("gives the rows of a table and of its facets", async () => {
    const TableFacets = [{ FacetName: "a", TableData: ITEMS.slice(1) }, { FacetName: "b" }];
    expect(await model([table("Catalog", "product_id", { TableData: [ITEMS[0]], TableFacets })])).toEqual(ITEMS);
  });

  test("picks a table by its key, and then by its name", async () => {
    const wanted = { TableData: ITEMS };
    expect(await model([table("Users", "id", other), table("Catalog", "product_id", wanted)])).toEqual(ITEMS);
    expect(await model([table("Stock", "product_id", other), table("Products", "product_id", wanted)])).toEqual(ITEMS);
  });

  test("is named as such if no table can be picked, or the table has no rows", async () => {
    const twins = ["A", "B"].map((name) => table(name, "product_id", other));
    await expect(model(twins)).rejects.toThrow(/NoSQL Workbench model.*"A", "B"/);
    await expect(model([table("A", "product_id")])).rejects.toThrow(/NoSQL Workbench model.*"A" has no rows/);
  });
});
