import type { Resource } from "../template/cloudformation.ts";
import type { Template } from "../template/template.ts";

/** The parts of the framework that the plugin uses. */
export interface Serverless {
  readonly serviceDir: string;
  readonly classes: { readonly Error: new (message: string, code: string) => Error };
  readonly service: {
    readonly service: string;
    readonly package?: Packaging;
    readonly functions: Record<string, DeclaredFunction>;
    /** Merged into the template last. Each property in `extensions` replaces the generated one whole. */
    readonly resources?: Partial<Record<"Resources" | "extensions", Record<string, Partial<Resource> | undefined>>>;
    readonly provider: {
      readonly runtime?: string;
      readonly memorySize?: number;
      httpApi?: { readonly id?: unknown; readonly cors?: unknown };
      stackParameters?: readonly { readonly ParameterKey: string; readonly ParameterValue: string }[];
      readonly compiledCloudFormationTemplate: Template & { Parameters?: Record<string, object> };
    };
  };
  getProvider(name: "aws"): { getStage(): string };
}

export interface CommandOptions {
  readonly function?: string;
  force?: boolean;
}

export interface DeclaredFunction {
  /** A function from a container image has none. */
  readonly handler?: string;
  readonly runtime?: string;
  /** The framework fills it in when it compiles the function. */
  readonly timeout: number;
  readonly environment?: object;
  readonly events: readonly { readonly httpApi?: unknown; readonly schedule?: unknown }[];
  memorySize?: number;
  package?: Packaging;
}

interface Packaging {
  readonly artifact?: string;
  readonly patterns?: readonly string[];
  readonly individually?: boolean;
  readonly disable?: boolean;
}
