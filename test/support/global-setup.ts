import { execSync } from "node:child_process";
import { startEmulator } from "../../src/local/emulator.ts";
import { bundleCli } from "./bundle-cli.ts";

/** One DynamoDB Local serves all test files, each with a database of its own. The tests run the build. */
export default async function setup(project) {
  const runsSeveralProjects = project.vitest.projects.length > 1;
  const starting = startEmulator(undefined, runsSeveralProjects);
  execSync("npm run --silent build", { stdio: "inherit" });
  await bundleCli();
  const emulator = await starting;
  project.provide("emulatorPort", emulator.port);
  return emulator.stop;
}
