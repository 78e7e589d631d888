import { UpdateTableCommand } from "@aws-sdk/client-dynamodb";

/**
 * Before it changes a table, DynamoDB Local adds up the capacity of all tables, and fails if another test deletes one
 * meanwhile. Nothing has been changed by then, so the request is sent again.
 */
export async function updateTable(client, input, attempts = 20) {
  try {
    return await client.send(new UpdateTableCommand(input));
  } catch (error) {
    if (error.name !== "InternalFailure" || attempts === 1) throw error;
    return updateTable(client, input, attempts - 1);
  }
}
