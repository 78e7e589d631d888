import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { stringify } from "yaml";
import { scratchFolder } from "../support/cli.ts";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
/** The tools get nothing else of this process's environment. */
const INHERITED = { AWS_EC2_METADATA_DISABLED: "true", GOGC: process.env.GOGC };

/** A user's project: the shipped serverless.yml and handlers, with sakuin in node_modules. */
export function userProject(document) {
  const folder = scratchFolder();
  for (const name of ["serverless.yml", "handlers"]) {
    cpSync(join(REPOSITORY, name), join(folder, name), { recursive: true });
  }
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(REPOSITORY, join(folder, "node_modules/sakuin"));
  writeFileSync(join(folder, "sakuin.yml"), stringify(document));
  return folder;
}

/** For tests of the template alone: the handlers are empty, so that Serverless has nothing to bundle. */
export function projectWithoutCode(document) {
  const folder = userProject(document);
  const handlers = join(folder, "handlers");
  for (const name of readdirSync(handlers)) writeFileSync(join(handlers, name), "export function handler() {}");
  return folder;
}

export async function listen(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

/** Runs the framework. Its `requests` all end on loopback. It has credentials only if there is an `aws` to answer them. */
export async function serverless(cwd, command, aws = undefined) {
  let requests = 0;
  const server = await listen((request, response) => {
    requests++;
    return aws ? aws(request, response) : response.writeHead(403).end();
  });
  const env = {
    HOME: scratchFolder(),
    // Compiling the framework's schema anew would take longer than all else that it does.
    SLS_SCHEMA_CACHE_BASE_DIR: join(REPOSITORY, ".cache"),
    NO_COLOR: "1",
    ...INHERITED,
    AWS_ENDPOINT_URL: server.url,
    ...(aws && { AWS_ACCESS_KEY_ID: "dummy", AWS_SECRET_ACCESS_KEY: "dummy" }),
  };
  const program = [cwd, REPOSITORY].map((folder) => join(folder, "node_modules/.bin/serverless")).find(existsSync);
  const child = spawn(process.execPath, [program, ...command], { cwd, env });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  server.close();
  return { status, output: stdout + stderr, requests };
}

function readPackage(folder, name) {
  const file = join(folder, name);
  const zips = readdirSync(folder).filter((each) => each.endsWith(".zip"));
  return {
    file,
    template: JSON.parse(readFileSync(file, "utf8")),
    zips: Object.fromEntries(zips.map((each) => [each, unzipSync(readFileSync(join(folder, each)))])),
  };
}

/** Runs a script with no credentials in its environment. */
function node(cwd, args, env = {}) {
  return promisify(execFile)(process.execPath, args, { cwd, env: { ...INHERITED, ...env } });
}

/** Each packages the project in a folder for stage prod. It gives the template, and the files of each zip by its name. */
export const PACKAGERS = {
  async serverless(cwd) {
    const out = join(scratchFolder(), "package");
    const { status, output, requests } = await serverless(cwd, ["package", "--stage", "prod", "--package", out]);
    if (status !== 0 || requests > 0) throw new Error(`Packaging made ${requests} request(s) and said: ${output}`);
    return readPackage(out, "cloudformation-template-update-stack.json");
  },

  async standalone(cwd) {
    const out = scratchFolder();
    await node(cwd, ["node_modules/sakuin/dist/cli/main.js", "package", "--stage", "prod", "--out", out]);
    return readPackage(out, "template.json");
  },

  /** The library is linked, since installing it takes longer than all else. */
  async cdk(cwd) {
    for (const name of ["node_modules/aws-cdk-lib", "node_modules/constructs"]) {
      if (!existsSync(join(cwd, name))) symlinkSync(join(REPOSITORY, name), join(cwd, name));
    }
    cpSync(join(import.meta.dirname, "cdk-app.cjs"), join(cwd, "app.cjs"));
    const out = scratchFolder();
    // CDK would load the very rules that `expectValid` has, which takes longer than the rest of its work.
    await node(cwd, ["app.cjs"], { CDK_OUTDIR: out, CDK_VALIDATION: "false" });
    const { files } = JSON.parse(readFileSync(join(out, "Shop.assets.json"), "utf8"));
    const { zips, ...rest } = readPackage(out, "Shop.template.json");
    const uploads = Object.values(files).flatMap(({ source, destinations }) =>
      zips[source.path] ? [[Object.values(destinations)[0].objectKey, zips[source.path]]] : [],
    );
    return { ...rest, zips: Object.fromEntries(uploads) };
  },
};
