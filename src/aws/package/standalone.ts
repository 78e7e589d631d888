import { indexedSources } from "../../core/definition/config.ts";
import { type Stack, sourceTableName } from "../../core/definition/stack.ts";
import { indexesFor } from "../api/routes.ts";
import { listedTable, stackName, withTables } from "../lambda/contract.ts";
import { authOf } from "../template/api.ts";
import { releaseOf } from "../template/bundle.ts";
import { logicalId, pascalCase, ref } from "../template/cloudformation.ts";
import { checkDeployable } from "../template/deployable.ts";
import { type Deployment, type GivenTable, REVISION_PARAMETER, standIn } from "../template/deployment.ts";
import { type Template, templateOf } from "../template/template.ts";

export interface Parameter {
  readonly Type: string;
  readonly Description: string;
  readonly Default?: string;
  readonly AllowedPattern?: string;
}

type Parameters = Record<string, Parameter>;

export interface Standalone {
  readonly template: Template & { readonly Parameters: Parameters };
  /** By file name, which is also the key in the bucket. */
  readonly zips: ReadonlyMap<string, Uint8Array>;
}

/** A name holds the hash of its zip, so stacks can share a bucket and a rollback finds its old code. */
export const ZIP_NAME = /^sakuin-[a-z]+-[0-9a-f]{16}\.zip$/;

const BUCKET = { Type: "String", Description: "The S3 bucket, in the stack's Region, that holds the zip files." };
const AUTH: Parameters = {
  AuthIssuer: { Type: "String", Description: "The URL of the issuer of JWTs.", AllowedPattern: "https://.+" },
  AuthAudience: { Type: "CommaDelimitedList", Description: "The audiences, or app client ids, to accept." },
};

/** A template that needs no tool but CloudFormation. What sakuin.yml may leave open until the deploy is a parameter. */
export function standalone(declared: Stack): Standalone {
  const stack = withTables(
    declared,
    (source) => source.existing && (listedTable(declared, source) ?? standIn(source.name)),
  );
  const { given, parameters } = tableParameters(stack);
  const asksForAuth = indexesFor(stack.config, "signedIn").length > 0 && !authOf({ stack });
  const auth = asksForAuth ? { issuer: ref("AuthIssuer"), audience: ref("AuthAudience") } : undefined;
  const deployment: Deployment = { stack, given, auth };
  checkDeployable(deployment);

  const zips = new Map<string, Uint8Array>();
  const release = releaseOf(stack, ref("Revision"), (name, { zip, hash }) => {
    const S3Key = `sakuin-${name}-${hash}.zip`;
    zips.set(S3Key, zip);
    return { S3Bucket: ref("BundleBucket"), S3Key };
  });
  const template = {
    AWSTemplateFormatVersion: "2010-09-09",
    Description: `Sakuin's search indexes for ${stackName(stack)}`,
    Parameters: { BundleBucket: BUCKET, ...parameters, ...(asksForAuth && AUTH), Revision: REVISION_PARAMETER },
    ...templateOf(deployment, release),
  };
  return { template, zips };
}

/** One for each existing table that an index follows, named after its first source: `orders` gives `OrdersTableName`. */
function tableParameters(stack: Stack): { given: Map<string, GivenTable>; parameters: Parameters } {
  const given = new Map<string, GivenTable>();
  const parameters: Parameters = {};
  for (const source of indexedSources(stack.config).filter(({ existing }) => existing)) {
    const table = sourceTableName(stack, source);
    if (given.has(table)) continue;
    const plain = `${pascalCase(source.name)}TableName`;
    const id = plain in parameters ? logicalId("TableName", source.name) : plain;
    given.set(table, { name: ref(id) });
    parameters[id] = {
      Type: "String",
      Description: `The name, not the ARN, of the table of source ${source.name}.`,
      AllowedPattern: "[\\w.-]{3,255}",
      ...(table !== standIn(source.name) && { Default: table }),
    };
  }
  return { given, parameters };
}
