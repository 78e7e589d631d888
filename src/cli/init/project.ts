import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { loadConfig, parseConfig } from "../../core/config/load.ts";
import { needsDictionary } from "../../core/definition/config.ts";
import { hasCode, messageOf, SakuinError, unless } from "../../core/errors.ts";
import { DICTIONARY_VERSIONS } from "../../core/language/versions.ts";
import { EMULATOR_PACKAGE } from "../../local/emulator.ts";
import { completeManifest, PACKAGE_FOLDER } from "./manifest.ts";

const SCHEMA_COMMENT = "# yaml-language-server: $schema=./node_modules/sakuin/sakuin.schema.json\n";
const IGNORED = ["node_modules", ".serverless", ".sakuin"];
const SERVICE_FILE = /^serverless\.(ya?ml|json|[cm]?[jt]s)$/;

export interface Outcome {
  readonly file: string;
  readonly action: "created" | "completed" | "kept";
}

/** The package's own sakuin.yml, which fits `sakuin local --sample`. */
export function starterConfig(): string {
  return shipped("sakuin.yml").replace(/^# yaml-language-server:.*\n/, "");
}

/**
 * The development tools of a project. They are large, and an application that only searches needs neither. `serverless`
 * is installed as osls, because `npx serverless` would otherwise fetch another program.
 */
export function toolsFor(serverless: boolean): string[] {
  return serverless ? [EMULATOR_PACKAGE, "serverless"] : [EMULATOR_PACKAGE];
}

/** The dictionaries that a project needs: for the configuration in `file`, or if there is none yet, for `config`. */
export function dictionariesFor(file: string, config: string): string[] {
  // The user's own file is kept as it is, and the first command that uses it reports its mistakes.
  const inForce = unless("config.invalid", () => (existsSync(file) ? loadConfig(file) : parseConfig(parse(config))));
  return inForce && needsDictionary(inForce) ? Object.keys(DICTIONARY_VERSIONS) : [];
}

/** The file of another Serverless service in this folder, if there is one. */
export function otherService(folder: string): string | undefined {
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => SERVICE_FILE.test(name)) : [];
  return files.find((name) => !readFileSync(join(folder, name), "utf8").includes("sakuin/serverless"));
}

/** Writes the files that a project lacks. Of those that it has, only package.json and .gitignore are added to. */
export function writeProject(folder: string, configName: string, config: string, serverless = true): Outcome[] {
  const create = (file: string, text: string): Outcome => {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    if (existsSync(join(folder, file))) return { file, action: "kept" };
    writeFileSync(join(folder, file), text, { flag: "wx" });
    return { file, action: "created" };
  };
  const complete = (file: string, text: string | undefined, flag: "w" | "a"): Outcome => {
    if (!text) return { file, action: "kept" };
    if (!existsSync(join(folder, file))) return create(file, text);
    writeFileSync(join(folder, file), text, { flag });
    return { file, action: "completed" };
  };

  try {
    // First, so that a package.json that cannot be read stops everything.
    const manifest = completeManifest(folder, toolsFor(serverless), dictionariesFor(join(folder, configName), config));
    const handlers = readdirSync(join(PACKAGE_FOLDER, "handlers")).map((name) => `handlers/${name}`);
    // A new serverless.yml would hide another service's serverless.ts from the framework.
    const service = otherService(folder);
    const serviceFiles = serverless && !service ? ["serverless.yml", ...handlers] : [];
    return [
      create(configName, SCHEMA_COMMENT + config),
      ...(service ? [{ file: service, action: "kept" } as const] : []),
      ...serviceFiles.map((file) => create(file, shipped(file))),
      complete("package.json", manifest, "w"),
      complete(".gitignore", linesToIgnore(join(folder, ".gitignore")), "a"),
    ];
  } catch (error) {
    if (hasCode(error, "input.invalid")) throw error;
    throw new SakuinError("input.invalid", `Cannot write a project in ${folder}: ${messageOf(error)}`);
  }
}

function linesToIgnore(file: string): string {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  const present = text.split("\n").map((line) => line.trim().replace(/^\/|\/$/g, ""));
  const lines = IGNORED.filter((name) => !present.includes(name)).map((name) => `${name}\n`);
  return (lines.length > 0 && /[^\n]$/.test(text) ? "\n" : "") + lines.join("");
}

function shipped(file: string): string {
  return readFileSync(join(PACKAGE_FOLDER, file), "utf8");
}
