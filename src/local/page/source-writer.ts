import { type DynamoDBClient, PutItemCommand, UpdateItemCommand } from "@aws-sdk/client-dynamodb";
import type { Definition } from "../../core/definition/definition.ts";
import { hasCode } from "../../core/errors.ts";
import { keyIn } from "../../core/format/item-id.ts";
import { withStoreFaults } from "../../core/store/faults.ts";
import { fingerprint, type Item, valueAt } from "../../core/values/attribute.ts";
import { type Reason, refuse } from "./changes.ts";

// Writes to a source table as an application would, and never over what someone else has written meanwhile.

export async function addItem(client: DynamoDBClient, definition: Definition, item: Item): Promise<void> {
  const command = new PutItemCommand({
    TableName: definition.sourceTable,
    Item: item,
    ConditionExpression: "attribute_not_exists(#key)",
    ExpressionAttributeNames: keyName(definition),
  });
  await withStoreFaults(definition.sourceTable, client.send(command)).catch(refusingAs("exists"));
}

/** Writes only the top-level attributes that differ. False if none does. */
export async function updateItem(
  client: DynamoDBClient,
  definition: Definition,
  before: Item,
  after: Item,
): Promise<boolean> {
  const names = keyName(definition);
  const values: Item = {};
  const clauses = { SET: [] as string[], REMOVE: [] as string[] };
  const conditions = ["attribute_exists(#key)"];
  for (const [n, name] of Object.keys({ ...before, ...after }).entries()) {
    const old = valueAt(before, [name]);
    const value = valueAt(after, [name]);
    if (old && value && fingerprint({ value: old }) === fingerprint({ value })) continue;
    names[`#a${n}`] = name;
    if (old) values[`:old${n}`] = old;
    if (value) values[`:new${n}`] = value;
    conditions.push(old ? `#a${n} = :old${n}` : `attribute_not_exists(#a${n})`);
    if (value) clauses.SET.push(`#a${n} = :new${n}`);
    else clauses.REMOVE.push(`#a${n}`);
  }
  const actions = Object.entries(clauses).filter(([, list]) => list.length > 0);
  if (actions.length === 0) return false;

  const command = new UpdateItemCommand({
    TableName: definition.sourceTable,
    Key: keyIn(before, definition.key),
    UpdateExpression: actions.map(([verb, list]) => `${verb} ${list.join(", ")}`).join(" "),
    ConditionExpression: conditions.join(" AND "),
    ExpressionAttributeNames: names,
    ExpressionAttributeValues: values,
  });
  await withStoreFaults(definition.sourceTable, client.send(command)).catch(refusingAs("changed"));
  return true;
}

/** A key attribute is present exactly when the item is. */
function keyName({ key }: Definition): Record<string, string> {
  return { "#key": key[0]?.name ?? "" };
}

function refusingAs(reason: Reason): (error: unknown) => Promise<never> {
  return (error) => (hasCode(error, "store.condition") ? refuse(reason) : Promise.reject(error));
}
