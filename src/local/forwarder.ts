import { Agent, type RequestListener, request as send } from "node:http";
import { pipeline } from "node:stream";

/**
 * DynamoDB Local listens on every interface, checks no signature, and keeps a database for each key id and Region.
 * This puts the secret key id into each request, so any credentials reach the data here and none do from outside.
 */
export function forwardTo(port: number, keyId: string, region: string): RequestListener {
  const agent = new Agent({ keepAlive: true, timeout: 5000 });
  const authorization = `AWS4-HMAC-SHA256 Credential=${keyId}/20240101/${region}/dynamodb/aws4_request, SignedHeaders=host, Signature=0`;

  return (request, response) => {
    // Only browsers send an Origin, and no web page has any business with the database.
    if (request.method !== "POST" || request.headers.origin !== undefined) {
      response.writeHead(403, { "content-type": "text/plain" }).end("This is DynamoDB. Use an AWS SDK or CLI.\n");
      return;
    }
    const headers = { ...request.headers, authorization };
    const forwarded = send({ host: "127.0.0.1", port, method: "POST", headers, agent }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    });
    // The client sees what it would have seen without a forwarder: a dropped connection.
    forwarded.on("error", () => response.destroy());
    pipeline(request, forwarded, () => {});
  };
}
