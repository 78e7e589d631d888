import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { CLI_FOLDER } from "./bundle.ts";

const SAKUIN = join(CLI_FOLDER, "main.js");

/** A folder that is removed when the current test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "sakuin-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts the built command. `result` settles when it has ended. */
export function startSakuin(args, { input = "", env = process.env, ...options } = {}) {
  // The command speaks only plain HTTP here, and loading certificates would be a sixth of a short run.
  const child = spawn(process.execPath, [SAKUIN, ...args], { ...options, env: { ...env, NODE_EXTRA_CA_CERTS: "" } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.end(input);
  return { child, output, result: once(child, "close").then(([status]) => ({ status, ...output })) };
}

export function sakuin(args, options = {}) {
  return startSakuin(args, options).result;
}

/** The options that point a command at a TestStack. */
export function optionsFor(stack) {
  const file = join(scratchFolder(), "sakuin.yml");
  writeFileSync(file, stringify(stack.document));
  return ["--config", file, "--endpoint", stack.endpoint];
}
