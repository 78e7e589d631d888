import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Stack as CdkStack, type CfnResource, Token } from "aws-cdk-lib";
import { Grant, type IGrantable } from "aws-cdk-lib/aws-iam";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import { type ITopic, Topic } from "aws-cdk-lib/aws-sns";
import { type IQueue, Queue } from "aws-cdk-lib/aws-sqs";
import { CfnInclude } from "aws-cdk-lib/cloudformation-include";
import { Construct } from "constructs";
import { configOf } from "../../core/config/load.ts";
import { releaseOf } from "../template/bundle.ts";
import { checkDeployable } from "../template/deployable.ts";
import type { Deployment } from "../template/deployment.ts";
import { ALARM_TOPIC, API, DEAD_LETTER_QUEUE } from "../template/ids.ts";
import { clientStatements, type Statement } from "../template/roles.ts";
import { templateOf } from "../template/template.ts";
import { adoptTables, type SourceTable } from "./tables.ts";

export type { SourceTable };

export interface SakuinProps {
  /** The path of a sakuin.yml, or its contents as an object. Default `./sakuin.yml`. */
  readonly config?: string | object;
  /** With `service` in sakuin.yml it names every table, function and alarm, so it must be known at synthesis. */
  readonly stage: string;
  /** By source, the application's own tables. Any other source is as sakuin.yml declares it. */
  readonly tables?: Readonly<Record<string, SourceTable>>;
  /** In place of the `auth` of sakuin.yml, for a user pool that the application creates. */
  readonly auth?: { readonly issuer: string; readonly audience: string | readonly string[] };
  /** Megabytes of memory and seconds of timeout, by function. */
  readonly functions?: Deployment["sizes"];
  /** Give any new value to look up the streams again, after one was turned off or replaced outside CDK. */
  readonly revision?: string;
}

/** All of Sakuin's stack, inside one of yours. */
export class Sakuin extends Construct {
  /** The base URL of the HTTP API. */
  readonly apiUrl: string;
  /** Nobody hears of an alarm until you subscribe to this. */
  readonly alarmTopic: ITopic;
  readonly deadLetterQueue: IQueue;
  readonly #deployment: Deployment;
  readonly #template: CfnInclude;

  constructor(scope: Construct, id: string, props: SakuinProps) {
    super(scope, id);
    const { stage, tables = {}, auth, functions, revision = "0" } = props;
    const config = configOf(props.config);
    this.#deployment = {
      ...adoptTables(CdkStack.of(this), { config, stage }, tables),
      auth: auth && { issuer: auth.issuer, audience: [auth.audience].flat() },
      sizes: functions,
    };
    checkDeployable(this.#deployment);

    // CDK has read or copied each file by the time that its construct is made.
    const folder = mkdtempSync(join(tmpdir(), "sakuin-"));
    try {
      const release = releaseOf(this.#deployment.stack, revision, (name, { zip }) => {
        const path = join(folder, `${name}.zip`);
        writeFileSync(path, zip);
        const { s3BucketName, s3ObjectKey } = new Asset(this, `${name}Code`, { path });
        return { S3Bucket: s3BucketName, S3Key: s3ObjectKey };
      });
      const { Resources } = templateOf(this.#deployment, release);
      const templateFile = join(folder, "template.json");
      writeFileSync(templateFile, JSON.stringify({ Resources }));
      this.#template = new CfnInclude(this, "Default", { templateFile, preserveLogicalIds: false });
    } finally {
      rmSync(folder, { recursive: true });
    }

    const { region, urlSuffix } = CdkStack.of(this);
    this.apiUrl = `https://${this.resource(API).ref}.execute-api.${region}.${urlSuffix}`;
    this.alarmTopic = Topic.fromTopicArn(this, "Alarms", this.resource(ALARM_TOPIC).ref);
    const queueArn = this.resource(DEAD_LETTER_QUEUE).getAtt("Arn").toString();
    this.deadLetterQueue = Queue.fromQueueArn(this, "DeadLetters", queueArn);
  }

  /** Lets the typed client search every index. It refers to no resource, so it works from any stack without a cycle. */
  grantSearch(grantee: IGrantable): Grant {
    return grant(grantee, clientStatements(this.#deployment, "search"));
  }

  /** Lets the typed client search, and `refresh` an item: that reads the sources, and writes the index tables. */
  grantRefresh(grantee: IGrantable): Grant {
    return grant(grantee, clientStatements(this.#deployment, "refresh"));
  }

  /** Lets a caller who signs its requests use the HTTP API. */
  grantApi(grantee: IGrantable): Grant {
    const resource = `${this.resource(API).ref}/*/GET/*`;
    const resourceArns = [CdkStack.of(this).formatArn({ service: "execute-api", resource })];
    return Grant.addToPrincipal({ grantee, actions: ["execute-api:Invoke"], resourceArns });
  }

  /** A resource by its logical id in the template of `sakuin package`, such as `HttpApiStage`, to change or refer to. */
  resource(logicalId: string): CfnResource {
    return this.#template.getResource(logicalId);
  }
}

function grant(grantee: IGrantable, statements: readonly Statement[]): Grant {
  const grants = statements.map(({ Action, Resource, Condition }) =>
    Grant.addToPrincipal({
      grantee,
      actions: [...Action],
      resourceArns: Resource.map((arn) => Token.asString(arn)),
      conditions: Condition,
    }),
  );
  return grants.reduce((all, each) => all.combine(each));
}
