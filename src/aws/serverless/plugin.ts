import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../core/config/load.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import { bundleHandlers } from "../template/bundle.ts";
import { ref } from "../template/cloudformation.ts";
import { checkDeployable } from "../template/deployable.ts";
import { REVISION_PARAMETER, type Release } from "../template/deployment.ts";
import { functionSpec, functionsOf } from "../template/functions.ts";
import { FUNCTION_NAMES, functionId, roleId } from "../template/ids.ts";
import { templateOf } from "../template/template.ts";
import type { CommandOptions, DeclaredFunction, Serverless } from "./framework.ts";
import { type ApiUse, apiUseOf, completeApi, routeEvents } from "./http-api.ts";
import { remedyForStaleRoutes } from "./stale-routes.ts";

const REVISION = "SakuinRevision";
/** What a function in another language than JavaScript has no use for. */
const LEFT_OUT = ["!node_modules/**", "!.sakuin/**", "!.env*", "!sakuin.yml", "!handlers/*.ts"];

/**
 * Completes serverless.yml from sakuin.yml, and bundles the handlers. It calls no AWS API. The framework compiles
 * its own form of the template's functions, schedules and API, so that all its settings and commands apply to them.
 */
export default class SakuinPlugin {
  readonly hooks: Record<string, (error: Error) => Promise<void>>;
  readonly #serverless: Serverless;
  readonly #options: CommandOptions;
  #loaded?: Stack;
  #releaseId = "";
  #apiUse: ApiUse = "alone";

  constructor(serverless: Serverless, options: CommandOptions) {
    this.#serverless = serverless;
    this.#options = options;
    this.hooks = {
      initialize: this.#hook(() => this.#completeFunctions()),
      "before:package:createDeploymentArtifacts": this.#hook(() =>
        this.#package(Object.keys(this.#serverless.service.functions)),
      ),
      "after:package:compileEvents": this.#hook(() => this.#completeTemplate()),
      "before:aws:deploy:deploy:checkForChanges": this.#hook(() => this.#setRevision()),
      "before:deploy:function:initialize": this.#hook(() => this.#bundleLoneFunction()),
      error: async (error) => this.#addRemedy(error),
    };
  }

  /** The framework shows its own kind of error as a message, and any other with a stack trace. */
  #hook(work: () => void): () => Promise<void> {
    return async () => {
      try {
        work();
      } catch (error) {
        throw error instanceof SakuinError ? new this.#serverless.classes.Error(error.message, error.code) : error;
      }
    };
  }

  get #stack(): Stack {
    const serverless = this.#serverless;
    this.#loaded ??= {
      config: loadConfig(join(serverless.serviceDir, "sakuin.yml")),
      stage: serverless.getProvider("aws").getStage(),
    };
    return this.#loaded;
  }

  #declared(name: string): DeclaredFunction {
    const declared = this.#serverless.service.functions[name];
    if (declared) return declared;
    throw new SakuinError("config.invalid", `serverless.yml: add the function "${name}", as "sakuin init" writes it.`);
  }

  #completeFunctions(): void {
    const { service, functions, provider } = this.#serverless.service;
    const stack = this.#stack;
    checkDeployable({ stack });
    if (service !== stack.config.service) {
      const message = `The service is "${service}" in serverless.yml, but "${stack.config.service}" in sakuin.yml.`;
      throw new SakuinError("config.invalid", `${message} Give both the same name.`);
    }

    this.#apiUse = apiUseOf(this.#serverless.service, stack.config);
    const routes = routeEvents(this.#serverless.service);
    const needed = functionsOf(stack.config);
    for (const name of FUNCTION_NAMES) if (!needed.includes(name)) delete functions[name];
    for (const name of needed) {
      const declared = this.#declared(name);
      const { memorySize, environment, schedule, recursiveLoop } = functionSpec({ stack }, name);
      // The provider's memory size is meant for any function, and may be too little for a merge.
      if (name === "build") declared.memorySize ??= Math.max(memorySize, provider.memorySize ?? 0);
      Object.assign(declared, {
        role: roleId(name),
        environment: { ...declared.environment, ...environment },
        events: [...declared.events, ...(name === "query" ? routes : []), ...(schedule ? [{ schedule }] : [])],
        ...(schedule && { maximumRetryAttempts: 0 }),
        ...(recursiveLoop && { recursiveLoop }),
      });
    }
  }

  #package(functions: readonly string[]): void {
    const { serviceDir, service } = this.#serverless;
    const own = functions.filter((name) => !isSakuins(name) && this.#lacksPackage(name));
    const isNode = (name: string): boolean =>
      (this.#declared(name).runtime ?? service.provider.runtime ?? "nodejs").startsWith("nodejs");
    for (const name of own)
      if (!isNode(name)) this.#declared(name).package = { individually: true, patterns: LEFT_OUT };

    const names = [...functions.filter(isSakuins), ...own.filter(isNode)];
    const handlers = new Map(names.map((name) => [name, this.#declared(name).handler ?? ""]));
    const bundleOf = bundleHandlers(serviceDir, handlers, this.#stack);
    for (const name of names) {
      const { zip, hash } = bundleOf(name);
      const artifact = join(".serverless", `${name}.zip`);
      mkdirSync(join(serviceDir, ".serverless"), { recursive: true });
      writeFileSync(join(serviceDir, artifact), zip);
      this.#declared(name).package = { artifact, individually: true };
      if (name === "deploy") this.#releaseId = hash;
    }
  }

  /** Unless serverless.yml says how to package a function, the framework would zip the whole project for it. */
  #lacksPackage(name: string): boolean {
    const { package: shared = {} } = this.#serverless.service;
    const { handler, package: own = {} } = this.#declared(name);
    if (!handler || own.disable) return false;
    return ![own, shared].some(({ artifact, patterns }) => artifact || patterns?.length);
  }

  /** The `resources` of serverless.yml are merged in afterwards, and so can change any of this. */
  #completeTemplate(): void {
    const compiled = this.#serverless.service.provider.compiledCloudFormationTemplate;
    const own = compiled.Resources;
    const sizes = {
      build: { timeout: this.#declared("build").timeout },
      heal: { timeout: this.#declared("heal").timeout },
    };
    const code: Release["code"] = (name) => own[functionId(name)]?.Properties.Code as ReturnType<Release["code"]>;
    const release = { id: this.#releaseId, revision: ref(REVISION), code };
    const deployment = { stack: this.#stack, sizes };
    const api = completeApi(this.#serverless.service, deployment, this.#apiUse);
    const { Resources, Outputs } = templateOf(deployment, release, { ...own, ...api.Resources });
    Object.assign(compiled.Resources, Resources);
    Object.assign(compiled.Outputs, Outputs, api.Outputs);
    compiled.Parameters = { ...compiled.Parameters, [REVISION]: REVISION_PARAMETER };
  }

  /** Every deploy looks at the tables again, so that deploying is the whole fix for a stream that was replaced. */
  #setRevision(): void {
    const { provider } = this.#serverless.service;
    if (!provider.compiledCloudFormationTemplate.Parameters?.[REVISION]) return;
    const revision = { ParameterKey: REVISION, ParameterValue: new Date().toISOString() };
    provider.stackParameters = [...(provider.stackParameters ?? []), revision];
    this.#options.force = true;
  }

  /** The framework prints the error afterwards: its `decoratedMessage` if it has one. */
  #addRemedy(error: Error & { decoratedMessage?: string }): void {
    const remedy = remedyForStaleRoutes(error.message, this.#serverless.getProvider("aws").getStage());
    if (remedy) error.decoratedMessage = `${error.decoratedMessage ?? error.message}\n\n${remedy}`;
  }

  #bundleLoneFunction(): void {
    const name = this.#options.function ?? "";
    if (isSakuins(name)) {
      const message = 'Sakuin\'s functions must change together with their roles and indexes. Run "serverless deploy".';
      refuseUsage(message);
    }
    if (Object.hasOwn(this.#serverless.service.functions, name)) this.#package([name]);
  }
}

function isSakuins(name: string): boolean {
  return FUNCTION_NAMES.some((each) => each === name);
}
