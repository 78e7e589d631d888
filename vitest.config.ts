import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const ROOT = import.meta.dirname.replaceAll("\\", "/");

/** Tests import `src`, and get its build. Node.js loads that itself, and runs it much faster than Vitest's own modules. */
const useBuild = {
  name: "use-build",
  enforce: "pre",
  async resolveId(source, importer) {
    if (!/^[./]+\/src\//.test(source)) return;
    // The page's own code is built only as a bundle, and the global setup starts before there is a build.
    if (source.includes("/page/browser/") || importer.endsWith("/global-setup.ts")) return;
    const file = await this.resolve(source, importer);
    return file?.id.replace(`${ROOT}/src/`, `${ROOT}/dist/`).replace(/\.ts$/, ".js");
  },
};

/** The quick files come last, so that no worker is left idle at the end. */
class LongFilesFirst extends BaseSequencer {
  async sort(files) {
    const isQuick = ({ moduleId }) => moduleId.endsWith(".test.ts");
    return (await super.sort(files)).sort((a, b) => isQuick(a) - isQuick(b));
  }
}

// The mode lists the endings of the files to run, as in `--mode test,e2e`. Vitest's projects would each start new workers.
export default defineConfig(({ mode }) => ({
  plugins: [useBuild],
  test: {
    include: mode.split(",").map((ending) => `test/**/*.${ending}.ts`),
    sequence: { sequencer: LongFilesFirst },
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/file-setup.ts",
    // A worker often waits for the database, a browser or a timer, so three keep two cores busy.
    maxWorkers: 3,
    // Loading the SDK and the dictionary once for each worker, and not for each file, saves time.
    isolate: false,
    server: { deps: { external: [/\/dist\//] } },
    // No core is idle, so what V8 does on other threads is not free: collect less often, and compile less.
    execArgv: ["--max-semi-space-size=64", "--single-threaded-gc", "--max-inlined-bytecode-size-cumulative=150"],
    restoreMocks: true,
    unstubEnvs: true,
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
      // The same goes for esbuild and the compiler, which are written in Go.
      GOGC: "400",
    },
    // Generous, because these only end a hang: no test measures time.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
