import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { DynamoDBStreamsClient } from "@aws-sdk/client-dynamodb-streams";
import { SQS } from "@aws-sdk/client-sqs";
import { createRequestHandler } from "local-aws-sqs";
import { onTestFinished } from "vitest";
import { connectionFor } from "../../src/core/store/connection.ts";
import { readShard } from "../../src/core/store/shard-reader.ts";
import { dynamoStreams } from "../../src/core/store/streams.ts";
import { scratchFolder } from "../support/cli.ts";
import { database } from "../support/database.ts";
import { ControlPlane } from "./control-plane.ts";
import { failureRecord } from "./failure-record.ts";
import { ACCOUNT, queueArn, REGION, startGateway } from "./gateway.ts";
import { listen } from "./project.ts";
import { defaultsOf, ofType, resolve, statementsOf } from "./templates.ts";

/**
 * Plays CloudFormation and Lambda for a packaged service, on DynamoDB Local and an SQS emulator. Tables, queues,
 * triggers, roles, environments and code all come from the package. A function is known by its role's logical id.
 */
export class Cloud {
  dynamodb = new DynamoDB(database.connection);
  now = Date.now();
  /** All that the functions have printed. */
  output = "";
  #values = { "AWS::Partition": "aws", "AWS::Region": REGION, "AWS::AccountId": ACCOUNT, "AWS::StackId": "stack" };
  /** By access key id, the statements of callers from outside the template. */
  callers = {};
  controlPlane = new ControlPlane((name, event) => this.invoke(name.split("-").at(-1), event));
  #deployed = {};
  /** What the custom resources were before the update in progress gave them new physical ids. */
  #replaced = [];
  #workers = new Map();
  #shards = new Map();

  static async start() {
    const cloud = new Cloud();
    const { requestHandler } = createRequestHandler({
      hostname: "127.0.0.1",
      port: 0,
      region: REGION,
      accountId: ACCOUNT,
    });
    const sqs = await listen(requestHandler);
    cloud.sqs = new SQS({ ...connectionFor("local", sqs.url), useQueueUrlAsEndpoint: false });
    const services = { dynamodb: database.endpoint, sqs: sqs.url, controlPlane: cloud.controlPlane };
    cloud.gateway = await startGateway(services, (role) => cloud.grants(role));
    onTestFinished(async () => {
      await cloud.#stopFunctions();
      for (const server of [sqs, cloud.gateway]) server.close();
    });
    return cloud;
  }

  /** Gives the reason if a custom resource stopped the deploy. `values` has parameters, and a name for an `unnamed` table. */
  async deploy(packaged, values = {}) {
    return (await this.update(packaged, values)) ?? this.#cleanUp(this.#replaced.splice(0));
  }

  /** After `update`, as when some other resource fails. A replaced resource gets no request: its successor is deleted. */
  async rollBack(packaged, values = {}) {
    const successors = this.#replaced.map(({ LogicalResourceId }) => this.#current(LogicalResourceId));
    for (const { LogicalResourceId: id, PhysicalResourceId, ResourceProperties } of this.#replaced.splice(0)) {
      [this.#values[id], this.#deployed[id]] = [PhysicalResourceId, ResourceProperties];
    }
    this.controlPlane.stackStatus = "UPDATE_ROLLBACK_IN_PROGRESS";
    const reason = (await this.update(packaged, values)) ?? (await this.#cleanUp(successors));
    this.controlPlane.stackStatus = "UPDATE_IN_PROGRESS";
    return reason;
  }

  async #cleanUp(resources) {
    for (const resource of resources) {
      const { Status, Reason } = await this.#ask({ RequestType: "Delete", ...resource });
      if (Status !== "SUCCESS") return Reason;
    }
  }

  #current(id) {
    return { LogicalResourceId: id, PhysicalResourceId: this.#values[id], ResourceProperties: this.#deployed[id] };
  }

  /** A deploy up to its cleanup phase. */
  async update({ template, zips }, values = {}) {
    await this.#stopFunctions();
    Object.assign(this, { template, zips });
    Object.assign(this.#values, defaultsOf(template), values);
    for (const { id, FunctionName } of ofType(template, "AWS::Lambda::Function")) this.#values[id] = FunctionName;
    for (const table of ofType(template, "AWS::DynamoDB::Table")) this.#values[table.id] ??= await this.#table(table);
    const queues = ofType(template, "AWS::SQS::Queue").sort((a, b) => !!a.RedrivePolicy - !!b.RedrivePolicy);
    for (const queue of queues) this.#values[queue.id] ??= await this.#queue(queue);

    for (const { id, Properties } of ["FindStream", "SetTargets"].flatMap((step) =>
      ofType(template, `Custom::${step}`),
    )) {
      const [old, ResourceProperties] = [this.#deployed[id], this.#resolve(Properties)];
      if (isDeepStrictEqual(old, ResourceProperties)) continue;
      const update = old && { RequestType: "Update", PhysicalResourceId: this.#values[id], OldResourceProperties: old };
      const answer = await this.#ask({ RequestType: "Create", LogicalResourceId: id, ResourceProperties, ...update });
      if (answer.Status !== "SUCCESS") return answer.Reason;
      if (old && answer.PhysicalResourceId !== this.#values[id]) this.#replaced.push(this.#current(id));
      this.#values[id] = answer.PhysicalResourceId;
      this.#deployed[id] = ResourceProperties;
    }
    const all = (type) => this.#resolve(ofType(template, type));
    this.controlPlane.deploy(all("AWS::Lambda::EventSourceMapping"), all("AWS::CloudWatch::Alarm"));
  }

  grants(role) {
    return this.callers[role] ?? this.#resolve(statementsOf(this.template.Resources[role]));
  }

  /** Client settings for a caller who has the application's `Read` or `Refresh` policy. */
  holding(use) {
    const policies = ["ManagedPolicy", "Policy"].flatMap((type) => ofType(this.template, `AWS::IAM::${type}`));
    return this.#signedBy(policies.find(({ id }) => id.startsWith(use)).id);
  }

  /** Puts a message into a queue of the template that `sakuin package` writes. */
  send(queue) {
    return this.sqs.sendMessage({ QueueUrl: this.#values[queue], MessageBody: "{}" });
  }

  /** Asks the query function, as API Gateway would. */
  async get(rawPath, rawQueryString = "", routeKey = "GET /indexes/{index}/{action}") {
    const event = { routeKey, rawPath, rawQueryString, requestContext: { http: { method: "GET" } } };
    const { statusCode, body } = await this.invoke("Query", event);
    return { statusCode, ...JSON.parse(body) };
  }

  /** Gives the function's result, or fails with its error. */
  async invoke(name, event = {}, seconds = this.#function(name).Timeout) {
    if (!this.#workers.has(name)) this.#workers.set(name, this.#startFunction(name));
    const worker = this.#workers.get(name);
    worker.postMessage({ event: JSON.parse(JSON.stringify(event)), startAt: this.now, milliseconds: 1000 * seconds });
    const [{ result, error, now }] = await once(worker, "message");
    this.now = now + 1000;
    if (error) throw new Error(error);
    return result;
  }

  /** Feeds a function from the queue that triggers it, until that is empty. Gives the number of invocations. */
  async work(name, seconds = undefined) {
    const [{ EventSourceArn, BatchSize }] = this.#triggers(name);
    const [sqs, QueueUrl] = [new SQS(this.#as(name)), this.#values[EventSourceArn["Fn::GetAtt"][0]]];
    for (let invocations = 0; ; invocations++) {
      const { Messages = [] } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: BatchSize });
      if (Messages.length === 0) return invocations;
      await this.invoke(
        name,
        { Records: Messages.map(({ Body }) => ({ eventSource: "aws:sqs", body: Body })) },
        seconds,
      );
      for (const { ReceiptHandle } of Messages) await sqs.deleteMessage({ QueueUrl, ReceiptHandle });
    }
  }

  /** Takes the new records of every stream trigger, and delivers them. */
  async pollStreams(seconds = undefined) {
    for await (const { records } of this.#batches()) {
      const { batchItemFailures } = await this.invoke("Stream", { Records: records }, seconds);
      if (batchItemFailures.length > 0) throw new Error(`${batchItemFailures.length} record(s) failed`);
    }
  }

  /** Takes them and gives up on them instead. `changes` go into each failure record. */
  async discardStreams(changes = {}) {
    for await (const { trigger, shard, records } of this.#batches()) {
      const QueueUrl = this.#values[trigger.DestinationConfig.OnFailure.Destination["Fn::GetAtt"][0]];
      const MessageBody = failureRecord({ ...shard, ...changes }, records, this.now);
      await new SQS(this.#as("Stream")).sendMessage({ QueueUrl, MessageBody });
    }
  }

  /** Takes them, and tells nobody. */
  async loseRecords() {
    for await (const _ of this.#batches());
  }

  /** Gives their number. */
  async loseJobs() {
    const QueueUrl = this.#values[this.#triggers("Build")[0].EventSourceArn["Fn::GetAtt"][0]];
    for (let lost = 0; ; lost++) {
      const { Messages: [message] = [] } = await this.sqs.receiveMessage({ QueueUrl });
      if (!message) return lost;
      await this.sqs.deleteMessage({ QueueUrl, ReceiptHandle: message.ReceiptHandle });
    }
  }

  async *#batches() {
    const streams = dynamoStreams(new DynamoDBStreamsClient(this.#as("Stream")));
    for (const trigger of this.#triggers("Stream")) {
      const streamArn = this.#resolve(trigger.EventSourceArn);
      const [shard] = (await streams.shards(streamArn)).shards;
      const runtime = { now: Date.now, randomBytes: (count) => Buffer.alloc(count) };
      if (!this.#shards.has(streamArn)) {
        this.#shards.set(streamArn, readShard(runtime, streams, shard, "oldest", trigger.BatchSize));
      }
      const next = async () => (await this.#shards.get(streamArn).next()).value;
      for (let records = await next(); records.length > 0; records = await next()) yield { trigger, shard, records };
    }
  }

  #function(name) {
    const all = ofType(this.template, "AWS::Lambda::Function");
    return all.find(({ FunctionName }) => FunctionName.endsWith(`-${name.toLowerCase()}`));
  }

  #triggers(name) {
    const all = ofType(this.template, "AWS::Lambda::EventSourceMapping");
    return all.filter(({ FunctionName }) => FunctionName.Ref === this.#function(name).id);
  }

  /** Client settings under a function's role. */
  #as(name) {
    return this.#signedBy(this.#function(name).Role["Fn::GetAtt"][0]);
  }

  #signedBy(accessKeyId) {
    const credentials = { accessKeyId, secretAccessKey: "dummy" };
    return { ...connectionFor("local", this.gateway.url), credentials, useQueueUrlAsEndpoint: false };
  }

  #startFunction(name) {
    const { Code, Handler, Environment } = this.#function(name);
    const folder = scratchFolder();
    for (const [file, bytes] of Object.entries(this.zips[Code.S3Key.split("/").at(-1)])) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), bytes);
    }
    const { region, credentials } = this.#as(name);
    const env = {
      ...this.#resolve(Environment?.Variables),
      AWS_REGION: region,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_ENDPOINT_URL: this.gateway.url,
      AWS_EC2_METADATA_DISABLED: "true",
    };
    const [module, exported] = Handler.split(".");
    const workerData = { url: pathToFileURL(join(folder, `${module}.mjs`)).href, name: exported };
    const options = { env, workerData, execArgv: [], stdout: true, stderr: true };
    const worker = new Worker(join(import.meta.dirname, "lambda-runtime.mjs"), options);
    for (const stream of [worker.stdout, worker.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        this.output += text;
      });
    }
    return worker;
  }

  async #stopFunctions() {
    for (const worker of this.#workers.values()) await worker.terminate();
    this.#workers.clear();
  }

  async #ask(request) {
    const answers = [];
    const bucket = await listen(async (incoming, response) => {
      answers.push(await json(incoming));
      response.end();
    });
    await this.invoke("Deploy", { ...request, StackId: "stack", RequestId: randomUUID(), ResponseURL: bucket.url });
    bucket.close();
    return answers[0];
  }

  async #table({ id, TableName = this.#values.unnamed, KeySchema, AttributeDefinitions, StreamSpecification: stream }) {
    const StreamSpecification = stream && { ...stream, StreamEnabled: true };
    const input = { TableName, KeySchema, AttributeDefinitions, BillingMode: "PAY_PER_REQUEST", StreamSpecification };
    this.#values[`${id}.StreamArn`] = (await this.dynamodb.createTable(input)).TableDescription.LatestStreamArn;
    return TableName;
  }

  async #queue({ id, Properties }) {
    const entries = Object.entries(this.#resolve(Properties)).map(([name, value]) => [name, JSON.stringify(value)]);
    const { QueueUrl } = await this.sqs.createQueue({
      QueueName: id.slice(0, 80),
      Attributes: Object.fromEntries(entries),
    });
    this.#values[`${id}.Arn`] = queueArn(QueueUrl);
    return QueueUrl;
  }

  #resolve(value) {
    return resolve(value, this.#values);
  }
}
