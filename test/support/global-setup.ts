import { execSync } from "node:child_process";
import { startEmulator } from "../../src/local/emulator.ts";
import { bundlePrograms, CLI_FOLDER } from "./bundle.ts";

/** One DynamoDB Local serves all test files, each with a database of its own. The tests run the build. */
export default async function setup(project) {
  const runsSeveralKinds = project.config.include.length > 1;
  const starting = startEmulator(undefined, runsSeveralKinds);
  execSync("npm run --silent build", { stdio: "inherit" });
  await bundlePrograms(["dist/cli/main.js"], CLI_FOLDER);
  const emulator = await starting;
  project.provide("emulatorPort", emulator.port);
  return emulator.stop;
}
