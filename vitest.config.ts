import { defineConfig } from "vitest/config";

const ROOT = import.meta.dirname.replaceAll("\\", "/");

/** Tests import `src`, and get its build. Node.js loads that itself, and runs it much faster than Vitest's own modules. */
const useBuild = {
  name: "use-build",
  enforce: "pre",
  async resolveId(source, importer) {
    // The page's own code is built only as a bundle.
    if (!/^[./]+\/src\//.test(source) || source.includes("/page/browser/")) return;
    const file = await this.resolve(source, importer);
    return file?.id.replace(`${ROOT}/src/`, `${ROOT}/dist/`).replace(/\.ts$/, ".js");
  },
};

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // A worker often waits for the database, a browser or a timer, so four keep two cores busy.
    maxWorkers: 4,
    projects: Object.entries({ quick: "test", e2e: "e2e", data: "data" }).map(([name, ending]) => ({
      plugins: [useBuild],
      test: {
        name,
        include: [`test/**/*.${ending}.ts`],
        setupFiles: "test/support/file-setup.ts",
        // Loading the SDK and the dictionary once for each worker, and not for each file, saves time.
        isolate: false,
        server: { deps: { external: [/\/dist\//] } },
        // No core is idle, so what V8 does on other threads is not free: collect less often, and compile less.
        execArgv: ["--max-semi-space-size=64", "--single-threaded-gc", "--max-inlined-bytecode-size-cumulative=150"],
        restoreMocks: true,
        unstubEnvs: true,
        env: { AWS_EC2_METADATA_DISABLED: "true", AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" },
        // Generous, because these only end a hang: no test measures time.
        testTimeout: 600_000,
        hookTimeout: 600_000,
      },
    })),
  },
});
