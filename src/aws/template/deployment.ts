import type { Stack } from "../../core/definition/stack.ts";
import type { Value } from "./cloudformation.ts";
import type { FunctionName } from "./ids.ts";

// What an adapter (Serverless, CDK or `sakuin package`) tells the template.

export interface Deployment {
  readonly stack: Stack;
  /** Existing tables whose names are known only at deploy time, by the name that stands for each in `stack`. */
  readonly given?: ReadonlyMap<string, GivenTable>;
  /** In place of the `auth` of sakuin.yml. */
  readonly auth?: { readonly issuer: Value; readonly audience: Value | readonly Value[] };
  readonly sizes?: Partial<Record<FunctionName, Partial<Size>>>;
}

export interface GivenTable {
  readonly name: Value;
  /** What the table's owner knows of the stream, which can be out of date. A change has the stream looked up again. */
  readonly declaredStream?: Value;
}

export interface Size {
  /** Megabytes. */
  readonly memorySize: number;
  /** Seconds. */
  readonly timeout: number;
}

export interface Release {
  /** Changes with the code, so that a new release of Sakuin sets the targets even if sakuin.yml is the same. */
  readonly id: string;
  /** Any new value makes the deploy look at the tables again, though nothing in the template has changed. */
  readonly revision: Value;
  code(name: FunctionName): { readonly S3Bucket: Value; readonly S3Key: Value };
}

export const REVISION_PARAMETER = {
  Type: "String",
  Default: "0",
  Description: "Give any new value to look up the streams again, after one was turned off or replaced.",
};

/** Stands for a table until its name is known. No real table has a colon in its name. */
export function standIn(id: string): string {
  return `source:${id}`;
}
