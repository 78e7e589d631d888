import { randomBytes } from "node:crypto";
import { connectionFor } from "../../src/core/store/connection.ts";
import { forwardTo } from "../../src/local/forwarder.ts";
import { listenOnLoopback } from "../../src/local/loopback.ts";

/**
 * The database of the current test file. Any client reaches it at `endpoint`, which is served by this process, so a test
 * must not wait for such a client synchronously. `connection` holds the settings for a faster client.
 */
export const database = { endpoint: undefined, connection: undefined };

/**
 * DynamoDB Local keeps a database for each key id. Each file gets a new one, because a database slows down with every
 * stream record that it has ever held, and its UpdateTable fails if another table is deleted meanwhile.
 * Gives the function that closes it.
 */
export async function openDatabase(emulatorPort) {
  const keyId = `test${randomBytes(8).toString("hex")}`;
  const direct = connectionFor("local", `http://127.0.0.1:${emulatorPort}`);
  const front = await listenOnLoopback(0, "port");
  front.serve(forwardTo(emulatorPort, keyId, direct.region));
  database.endpoint = front.url;
  database.connection = { ...direct, signer: unsigned(keyId, direct.region), cacheMiddleware: true };
  return front.close;
}

/** DynamoDB Local reads only the key id and region of a signature, and signing is a good part of a request's cost. */
function unsigned(keyId, region) {
  const scope = `${keyId}/20240101/${region}/dynamodb/aws4_request`;
  const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`;
  return { sign: async (request) => Object.assign(request, { headers: { ...request.headers, authorization } }) };
}
