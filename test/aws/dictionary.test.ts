import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { bundleHandlers } from "../../src/aws/template/bundle.ts";
import { parseConfig } from "../../src/core/config/load.ts";
import { loadDictionary } from "../../src/core/language/dictionary.ts";
import { scratchFolder } from "../support/cli.ts";

const SOURCE = resolve(import.meta.dirname, "../../src");
const TEXT = "Panasonic 炊飯器 ホワイト 3kg";
const HANDLER = `
  import { loadDictionary } from ${JSON.stringify(join(SOURCE, "core/language/dictionary.ts"))};
  export const handler = async () => (await loadDictionary()).readingsOf("${TEXT}", { spellings: true });`;
const COMMAND = "npm install --save-exact lindera-wasm-nodejs-ipadic@2.0.0 sudachi-synonyms-dictionary@18.0.0";

function stackWith(options) {
  const indexes = { i: { source: "s", fields: { name: "text" }, ...options } };
  return { config: parseConfig({ sources: { s: { partitionKey: "id" } }, indexes }), stage: "prod" };
}

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

function bundled(name, options) {
  const handlers = new Map(["stream", "query"].map((each) => [each, "handlers/h.handler"]));
  return unzipSync(bundleHandlers(folderWith({ "handlers/h.ts": HANDLER }), handlers, stackWith(options))(name).zip);
}

/** Calls the handler in a folder that holds these files alone. */
function invoke(files, module) {
  const call = `import("./${module}").then((m) => (m.handler ?? m.default.handler)()).then((r) => console.log(JSON.stringify(r)))`;
  return spawnSync(process.execPath, ["-e", call], { cwd: folderWith(files), env: {}, encoding: "utf8" });
}

test.for([
  ["handlers/h.missing", /No matching export in "handlers\/h.ts" for import "missing"/],
  ["handlers/gone.handler", /Could not resolve ".*gone"/],
  ["handlers/h", /must have the form file.export/],
])("the handler %s is refused with its fault", ([handler, message]) => {
  const folder = folderWith({ "handlers/h.ts": HANDLER });
  expect(() => bundleHandlers(folder, new Map([["query", handler]]), stackWith({}))).toThrow(message);
});

test("a writing function carries the dictionary and its licences, and reads as the installed packages do", async () => {
  const files = bundled("stream", { language: "ja" });
  expect(Object.keys(files).filter((name) => /dictionary\/(LICENSE|NOTICE)/.test(name))).toHaveLength(4);
  const expected = (await loadDictionary()).readingsOf(TEXT, { spellings: true });
  expect(JSON.parse(invoke(files, "handlers/h.mjs").stdout)).toEqual(expected);
});

test.for([
  ["query", { language: "ja" }],
  ["stream", {}],
])("the %s function of an index with %j carries none of it", ([name, options]) => {
  const files = bundled(name, options);
  expect(Object.keys(files)).toEqual(["handlers/h.mjs"]);
  expect(files["handlers/h.mjs"].length).toBeLessThan(50_000);
  expect(invoke(files, "handlers/h.mjs").stderr).toContain("its bundle has no dictionary");
});

test.for([
  ["esm", "app.mjs", {}, "which is not installed"],
  ["cjs", "app.cjs", { "node_modules/lindera-wasm-nodejs-ipadic/package.json": '{"version":"1.0.0"}' }, "but 1.0.0 is"],
])("an application's %s bundle leaves the packages out, and says how to get them", ([format, file, others, found]) => {
  const stdin = { contents: HANDLER, resolveDir: SOURCE };
  const built = buildSync({ stdin, bundle: true, platform: "node", format, write: false, metafile: true });
  expect(built.warnings).toEqual([]);
  expect(Object.keys(built.metafile.inputs).join()).not.toMatch(/lindera|sudachi/);
  const { stderr } = invoke({ [file]: built.outputFiles[0].contents, ...others }, file);
  expect(stderr).toContain(`needs lindera-wasm-nodejs-ipadic 2.0.0, ${found}`);
  expect(stderr).toContain(COMMAND);
});
