import { execSync } from "node:child_process";
import { startEmulator } from "../../src/local/emulator.ts";
import { bundlePrograms, CLI_FOLDER } from "./bundle.ts";

/** Over minutes of work, Java's second compiler repays its time if it inlines little. */
const LONG_RUN = "-XX:TieredStopAtLevel=4 -XX:MaxInlineLevel=4 -XX:FreqInlineSize=60 -XX:InlineSmallCode=600";

/** One DynamoDB Local serves all test files, each with a database of its own. The tests run the build. */
export default async function setup(project) {
  process.env._JAVA_OPTIONS = LONG_RUN;
  const starting = startEmulator();
  execSync("npm run --silent build", { stdio: "inherit" });
  await bundlePrograms(["dist/cli/main.js"], CLI_FOLDER);
  const emulator = await starting;
  delete process.env._JAVA_OPTIONS;
  project.provide("emulatorPort", emulator.port);
  return emulator.stop;
}
