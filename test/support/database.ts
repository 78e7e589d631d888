import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { connectionFor } from "../../src/core/store/connection.ts";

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
  const direct = connectionFor("local", `http://127.0.0.1:${emulatorPort}`);
  const scope = `test${randomBytes(8).toString("hex")}/20240101/${direct.region}/dynamodb/aws4_request`;
  // DynamoDB Local reads only the key id and region of a signature, and signing is a good part of a request's cost.
  const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`;
  const sign = async (request) => Object.assign(request, { headers: { ...request.headers, authorization } });
  const { port, close } = await relay(emulatorPort, authorization);
  database.endpoint = `http://127.0.0.1:${port}`;
  database.connection = { ...direct, signer: { sign } };
  return close;
}

/** Passes bytes on with one header replaced. Parsing them as HTTP would take as long as the client's whole request does. */
async function relay(port, authorization) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const emulator = connect({ host: "127.0.0.1", port, noDelay: true });
    for (const [socket, other] of [
      [client, emulator],
      [emulator, client],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => sockets.delete(socket) && other.destroySoon());
    }
    // A client writes all its headers at once.
    client.setEncoding("latin1").on("data", (text) => {
      emulator.write(text.replace(/\r\nauthorization: .*/i, `\r\nauthorization: ${authorization}`), "latin1");
    });
    emulator.pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: server.address().port, close };
}
