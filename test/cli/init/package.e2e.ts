import { execFile, spawn } from "node:child_process";
import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../src/client/client.ts";
import { parseConfig } from "../../../src/core/config/load.ts";
import { tableProperties } from "../../../src/core/store/tables.ts";
import { Cloud } from "../../aws/cloud.ts";
import { PACKAGERS, REPOSITORY } from "../../aws/project.ts";
import { expectSound } from "../../aws/soundness.ts";
import { scratchFolder } from "../../support/cli.ts";

const NPM = { npm_config_audit: "false", npm_config_fund: "false", npm_config_update_notifier: "false" };
const BUILD_TOOLS = /^(typescript|@types\/.*|aws-cdk-lib|constructs|preact)$/;

const USER_CODE = `
import * as client from "sakuin";
import { loadConfig } from "sakuin/config";
import { createQueryHandler } from "sakuin/lambda";
import Plugin from "sakuin/serverless";
import { startLocal } from "sakuin/testing";
import { connect } from "./sakuin.generated.js";

export const used = [client, createQueryHandler({ config: loadConfig("sakuin.yml"), stage: "dev" }), Plugin, (await startLocal()).api satisfies string];
const sakuin = connect({ stage: "local" });
await sakuin.search("products", { where: { price: { lt: 150 } } });
// @ts-expect-error: there is no such field
await sakuin.search("products", { where: { cost: { lt: 150 } } });
`;

async function run(cwd, [program, ...args], env = {}) {
  const options = { cwd, env: { ...process.env, ...NPM, ...env } };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

function sakuinIn(cwd, args, env = {}) {
  return run(cwd, [join(cwd, "node_modules/.bin/sakuin"), ...args], env);
}

async function tarball() {
  const folder = scratchFolder();
  const name = await run(REPOSITORY, ["npm", "pack", "--ignore-scripts", "--silent", "--pack-destination", folder]);
  return join(folder, name.trim());
}

/** A repository of the working tree, with nothing built. It lacks the tools that only tests use, which npm would install too. */
async function gitUrl() {
  const folder = scratchFolder();
  const filter = (path) => !["node_modules", "dist", ".cache", ".git"].includes(basename(path));
  cpSync(REPOSITORY, folder, { recursive: true, filter });
  const manifest = manifestIn(folder);
  const forBuild = Object.entries(manifest.devDependencies).filter(([name]) => BUILD_TOOLS.test(name));
  // The build needs only the types of this one, and it is by far the largest to unpack.
  const linked = { "aws-cdk-lib": `file:${join(REPOSITORY, "node_modules/aws-cdk-lib")}` };
  const lean = { ...manifest, devDependencies: { ...Object.fromEntries(forBuild), ...linked } };
  writeFileSync(join(folder, "package.json"), JSON.stringify(lean));
  const git = (...args) => run(folder, ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "--message", "Test");
  return `git+${pathToFileURL(folder)}`;
}

async function startLocal(cwd) {
  const args = ["local", "--port", "0", "--db-port", "0", "--json"];
  const child = spawn(join(cwd, "node_modules/.bin/sakuin"), args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const stop = () => {
    child.kill();
    return closed;
  };
  onTestFinished(stop);
  for await (const line of createInterface(child.stdout)) return { ...JSON.parse(line), stop };
  throw new Error("sakuin local ended before it was ready");
}

/** A file that is linked twice counts twice. */
function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6;
}

/** By its path, the hash of each file in a folder. */
function hashesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, hash("sha256", readFileSync(join(folder, path)))]));
}

function manifestIn(...folders) {
  return JSON.parse(readFileSync(join(...folders, "package.json"), "utf8"));
}

/** A project in a folder of its own gets Sakuin from the same place. */
async function expectInnerProject(cwd) {
  await sakuinIn(cwd, ["init", "inner", "--no-install"]);
  const spec = manifestIn(cwd).dependencies.sakuin;
  expect(spec).toMatch(/^(git\+)?file:/);
  expect(manifestIn(cwd, "inner").dependencies.sakuin).toBe(spec.replace(/^file:/, "file:../"));
  rmSync(join(cwd, "inner"), { recursive: true });
}

/** Configures a new service in the project, and packages it with one tool. */
async function expectPackages(cwd, tool) {
  const service = `t${randomBytes(5).toString("hex")}`;
  const TableName = `${service}.products`;
  // Only Serverless learns the table's name before the deploy. The CDK application creates its table.
  const existing = { serverless: { prod: TableName }, standalone: {} }[tool];
  const sources = { products: { partitionKey: "id", existing }, stock: { partitionKey: "shop", sortKey: "product" } };
  const joins = { stock: { source: "stock", on: { product: "{id}" } } };
  const fields = { name: "text", units: { type: "number", sum: "stock.units" } };
  const indexes = { products: { source: "products", joins, fields } };
  const document = { service, verify: "rate(1 day)", sources, indexes };
  writeFileSync(join(cwd, "sakuin.yml"), JSON.stringify(document));
  const packaged = await PACKAGERS[tool](cwd);
  await expectSound(packaged);
  if (tool !== "serverless") expect((await PACKAGERS[tool](cwd)).template).toEqual(packaged.template);
  return { packaged, document, TableName };
}

/** Also deploys the package on the emulators, and runs each function. */
async function expectDeploys(cwd, tool) {
  const { packaged, document, TableName } = await expectPackages(cwd, tool);
  const cloud = await Cloud.start();
  const { dynamodb } = cloud;
  const deploy = () => cloud.deploy(packaged, { ProductsTableName: TableName });
  // An existing table stops the deploy until it is there and has a stream.
  expect(await deploy()).toContain(`There is no table ${TableName}`);
  await dynamodb.createTable(tableProperties({ name: TableName, key: [{ name: "id", type: "string" }] }));
  expect(await deploy()).toContain(`aws dynamodb update-table --table-name ${TableName}`);
  const StreamSpecification = { StreamEnabled: true, StreamViewType: "NEW_AND_OLD_IMAGES" };
  await dynamodb.updateTable({ TableName, StreamSpecification });
  expect(await deploy()).toBeUndefined();

  // One item each comes by the backfill, the stream, the heal function and the application's own roles.
  const put = (id) => dynamodb.putItem({ TableName, Item: { id: { S: id }, name: { S: "緑茶" } } });
  const clientWith = (use) =>
    createClient(parseConfig(document), { stage: "prod", dynamodb: new DynamoDB(cloud.holding(use)) });
  await put("built");
  await cloud.loseRecords();
  await cloud.work("Build");
  await put("streamed");
  await cloud.pollStreams();
  await put("healed");
  await cloud.discardStreams();
  await cloud.work("Heal");
  await put("refreshed");
  await clientWith("Refresh").refresh("products", { id: "refreshed" });
  // A joined row follows, by way of a copy.
  const stock = { shop: { S: "a" }, product: { S: "built" }, units: { N: "7" } };
  await dynamodb.putItem({ TableName: `${document.service}-prod-stock`, Item: stock });
  await cloud.pollStreams();
  await cloud.invoke("Watch");
  await cloud.invoke("Verify");

  const expected = ["built", "healed", "refreshed", "streamed"].map((id) => ({ id, name: "緑茶" }));
  expected[0].units = 7;
  const answers = [
    await cloud.get("/indexes/products/search", "name.contains=茶"),
    await clientWith("Read").search("products", { where: { name: { contains: "茶" } } }),
  ];
  for (const { items } of answers) expect(items.toSorted((a, b) => a.id.localeCompare(b.id))).toEqual(expected);
  expect(cloud.gateway.calls.filter(({ allowed }) => !allowed)).toEqual([]);
}

/** By its path, the hash of each file that is installed. */
async function expectInstalls(cwd, origin) {
  await run(cwd, ["npm", "install", "--prefer-offline", "--prefix", ".", origin]);
  expect(megabytesIn(join(cwd, "node_modules"))).toBeLessThan(80);
  await expectInnerProject(cwd);
  return hashesIn(join(cwd, "node_modules/sakuin"));
}

/** The working tree's dist may still hold the output of a source file that is gone. */
function isOrphan(path) {
  const source = path.replace(/^dist(.*?)(\.d\.ts|\.js)$/, "src$1.ts");
  return path.startsWith("dist/") && !path.includes("page/browser") && !existsSync(join(REPOSITORY, source));
}

test("installed from a git URL or a tarball, it is light, runs, type-checks and works with each tool", async () => {
  const cwd = scratchFolder();
  const fromGit = await expectInstalls(cwd, await gitUrl());
  // The tarball takes its place, and finds the libraries there.
  const fromTarball = Object.entries(await expectInstalls(cwd, await tarball())).filter(([path]) => !isOrphan(path));
  expect(manifestIn(cwd).dependencies.sakuin).toMatch(/\.tgz$/);
  expect(fromGit).toEqual({ ...Object.fromEntries(fromTarball), "package.json": expect.any(String) });

  // That is all that `sakuin package` needs. A command that lacks a tool says how to install it.
  await expectDeploys(cwd, "standalone");
  await expect(sakuinIn(cwd, ["local", "--port", "0", "--db-port", "0"])).rejects.toThrow(
    /npm install --save-dev .*amplify-dynamodb-simulator@\d/,
  );
  rmSync(join(cwd, "sakuin.yml"));

  // As in this repository, DynamoDB Local comes without the hundreds of packages that Sakuin never loads.
  const { overrides, devDependencies } = manifestIn(REPOSITORY);
  const ownTools = { devDependencies: { "@types/node": devDependencies["@types/node"] }, overrides };
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...manifestIn(cwd), ...ownTools }));
  await sakuinIn(cwd, ["init"], { npm_config_prefer_offline: "true" });
  const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(cwd, "sakuin.yml"), "utf8"));
  expect(existsSync(join(cwd, schema))).toBe(true);

  const { api, endpoint, stop } = await startLocal(cwd);
  writeFileSync(join(cwd, "products.csv"), 'Product ID,Name,Price\n00001,試験用の麦茶,"¥1,200"\n');
  const sakuin = (...args) => sakuinIn(cwd, [...args, "--endpoint", endpoint, "--json"]);
  await sakuin("import", "products", "products.csv");
  await sakuin("wait");
  const { items } = JSON.parse(await sakuin("search", "products", "name.contains=試験用", "price.gt=1000"));
  expect(items).toEqual([{ product_id: "00001", name: "試験用の麦茶", price: 1200 }]);
  for (const path of ["/", "/page/main.js"]) expect((await fetch(api + path)).status).toBe(200);
  await stop();

  // Offline, so that a command which is not installed fails rather than being fetched.
  await run(cwd, ["npx", "--offline", "--no", "--", "sakuin", "types"]);
  writeFileSync(join(cwd, "use.mts"), USER_CODE);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  await run(cwd, [join(REPOSITORY, "node_modules/.bin/tsc"), ...options, "use.mts", "handlers/stream.ts"]);

  expect(manifestIn(cwd, "node_modules/serverless").name).toBe("osls");
  await expectDeploys(cwd, "serverless");
  // bundles.e2e.ts runs the functions as CDK deploys them.
  await expectPackages(cwd, "cdk");
});
