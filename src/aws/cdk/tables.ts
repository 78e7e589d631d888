import { ArnFormat, Stack as CdkStack, Reference, Token, Tokenization } from "aws-cdk-lib";
import { CfnGlobalTable, CfnTable } from "aws-cdk-lib/aws-dynamodb";
import type { IConstruct } from "constructs";
import { findSource, indexedSources, SCALAR_TYPES, type SourceConfig } from "../../core/definition/config.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { refuseUsage, SakuinError } from "../../core/errors.ts";
import { withTables } from "../lambda/contract.ts";
import { join, type Value } from "../template/cloudformation.ts";
import { type GivenTable, standIn } from "../template/deployment.ts";

/** A `Table` or `TableV2`, your own or imported, or a table of Amplify Data. */
export interface SourceTable extends IConstruct {
  readonly tableName: string;
  readonly tableArn: string;
  readonly tableStreamArn?: string;
}

interface Schema {
  readonly keySchema: readonly { readonly attributeName: string; readonly keyType: string }[];
  readonly attributeDefinitions: readonly { readonly attributeName: string; readonly attributeType: string }[];
  readonly streamSpecification?: object;
}

/** The stack with a stand-in for each of the application's tables, and what each stands for. */
export function adoptTables(
  home: CdkStack,
  declared: Stack,
  tables: Readonly<Record<string, SourceTable>>,
): { stack: Stack; given: Map<string, GivenTable> } {
  const given = new Map<string, GivenTable>();
  const standIns = new Map<string, string>();
  const indexed = indexedSources(declared.config);
  for (const [name, table] of Object.entries(tables).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const source = findSource(declared.config, name);
    if (!table?.tableName) refuseUsage(`tables.${name} must be a DynamoDB table.`);
    // Two sources on one table share its trigger.
    const twin = [...standIns].find(([other]) => tables[other]?.tableName === table.tableName);
    const alias = twin?.[1] ?? aliasOf(table);
    standIns.set(name, alias);
    if (!indexed.includes(source)) continue;
    checkLocation(home, table);
    checkTable(source, table);
    given.set(alias, { name: nameOf(table), declaredStream: declaredStreamOf(home, table) });
  }
  return { stack: withTables(declared, ({ name }) => standIns.get(name)), given };
}

/**
 * The logical id of the table's trigger comes from this, so it follows the table and not the source's name. Under a new
 * id CloudFormation would create a second trigger on the stream before it deletes the first, and Lambda refuses that.
 */
function aliasOf({ tableName, node }: SourceTable): string {
  return Token.isUnresolved(tableName) ? standIn(node.addr.slice(-12)) : tableName;
}

/** The functions find a table by its name, so for one that is elsewhere they could index a namesake. */
function checkLocation(home: CdkStack, table: SourceTable): void {
  const { tableArn, node } = table;
  const location = resourceOf(table) ? CdkStack.of(table) : home.splitArn(tableArn, ArnFormat.SLASH_RESOURCE_NAME);
  for (const part of ["account", "region"] as const) {
    const [its, ours] = [location[part], home[part]];
    if (Token.isUnresolved(its) || Token.isUnresolved(ours) || its === ours) continue;
    const message = `Table ${node.path} is in ${part} ${its}, and stack ${home.node.path} in ${ours}.`;
    throw new SakuinError(
      "source.invalid",
      `${message} Put Sakuin beside the table, or pass a TableV2's replica(region).`,
    );
  }
}

/** The template takes a string for a name that it knows, and puts that where CloudFormation allows no reference. */
function nameOf({ tableName }: SourceTable): Value {
  return Token.isUnresolved(tableName) ? join("", [tableName]) : tableName;
}

/**
 * A value that changes when the table gets a new stream. A reference to its ARN would be an export unless both stacks
 * are deployed as one, and CloudFormation lets no export change while it is in use. The stream's settings then stand in.
 */
function declaredStreamOf(home: CdkStack, table: SourceTable): Value | undefined {
  const { tableStreamArn: arn } = table;
  if (!Token.isUnresolved(arn)) return arn;
  const token = Tokenization.reverse(arn, { failConcat: false });
  if (Reference.isReference(token) && rootOf(CdkStack.of(token.target)) === rootOf(home)) return arn;
  const settings = CdkStack.of(table).resolve(resourceOf(table)?.streamSpecification);
  return typeof settings?.streamViewType === "string" ? settings.streamViewType : undefined;
}

function rootOf(stack: CdkStack): CdkStack {
  return stack.nestedStackParent ? rootOf(stack.nestedStackParent) : stack;
}

/** An imported table has none. */
function resourceOf({ node: { defaultChild } }: SourceTable): CfnTable | CfnGlobalTable | undefined {
  return defaultChild instanceof CfnTable || defaultChild instanceof CfnGlobalTable ? defaultChild : undefined;
}

/** The deploy checks every table. One that the application declares can be checked now, without a rollback. */
function checkTable(source: SourceConfig, table: SourceTable): void {
  const resource = resourceOf(table);
  if (!resource) return;
  const { keySchema, attributeDefinitions, streamSpecification } = resource;
  const schema: Schema = CdkStack.of(table).resolve({ keySchema, attributeDefinitions, streamSpecification });
  const refuse = (message: string): never => {
    throw new SakuinError("source.invalid", `Table ${table.node.path} ${message}`);
  };
  if (!schema.streamSpecification) {
    refuse("has no stream. Give it stream (on a TableV2, dynamoStream): StreamViewType.NEW_AND_OLD_IMAGES.");
  }

  const typeOf = (name: string): string | undefined =>
    schema.attributeDefinitions.find(({ attributeName }) => attributeName === name)?.attributeType;
  const actual = schema.keySchema.map(({ attributeName }) => `${attributeName} (${typeOf(attributeName)})`).join(" + ");
  const expected = source.key.map(({ name, type }) => `${name} (${SCALAR_TYPES[type]})`).join(" + ");
  if (actual !== expected) refuse(`has the key ${actual}, but sources.${source.name} declares ${expected}.`);
}
