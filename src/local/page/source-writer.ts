import { DeleteItemCommand, type DynamoDBClient, PutItemCommand, UpdateItemCommand } from "@aws-sdk/client-dynamodb";
import type { KeyAttribute } from "../../core/definition/config.ts";
import { withStoreFaults } from "../../core/store/faults.ts";
import { fingerprint, type Item, valueAt } from "../../core/values/attribute.ts";
import { refuse } from "./changes.ts";

/** Writes to a source table as an application would, and never over what someone else has written meanwhile. */
export class SourceWriter {
  readonly #client: DynamoDBClient;
  readonly #table: string;
  readonly #key: readonly string[];
  /** A key attribute is present exactly when the item is. */
  readonly #names: Record<string, string>;

  constructor(client: DynamoDBClient, table: string, key: readonly KeyAttribute[]) {
    this.#client = client;
    this.#table = table;
    this.#key = key.map(({ name }) => name);
    this.#names = { "#key": this.#key[0] ?? "" };
  }

  keyOf(item: Item): Item {
    return Object.fromEntries(Object.entries(item).filter(([name]) => this.#key.includes(name)));
  }

  async add(item: Item): Promise<void> {
    const command = new PutItemCommand({
      TableName: this.#table,
      Item: item,
      ConditionExpression: "attribute_not_exists(#key)",
      ExpressionAttributeNames: this.#names,
    });
    if (!(await this.#applied(this.#client.send(command)))) refuse("exists");
  }

  async delete(item: Item): Promise<void> {
    await withStoreFaults(
      this.#table,
      this.#client.send(new DeleteItemCommand({ TableName: this.#table, Key: this.keyOf(item) })),
    );
  }

  /** Writes only the top-level attributes that differ. False if none does. */
  async update(before: Item, after: Item): Promise<boolean> {
    const names = { ...this.#names };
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
      TableName: this.#table,
      Key: this.keyOf(before),
      UpdateExpression: actions.map(([verb, list]) => `${verb} ${list.join(", ")}`).join(" "),
      ConditionExpression: conditions.join(" AND "),
      ExpressionAttributeNames: names,
      ExpressionAttributeValues: values,
    });
    if (!(await this.#applied(this.#client.send(command)))) refuse("changed");
    return true;
  }

  /** False if the request's condition did not hold. */
  #applied(request: Promise<unknown>): Promise<boolean> {
    const failed = (error: Error): boolean => {
      if (error.name !== "ConditionalCheckFailedException") throw error;
      return false;
    };
    return withStoreFaults(
      this.#table,
      request.then(() => true, failed),
    );
  }
}
