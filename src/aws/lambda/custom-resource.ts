import { setTimeout as sleep } from "node:timers/promises";
import type { CloudFormationCustomResourceEvent } from "aws-lambda";
import { failureDetails, messageOf } from "../../core/errors.ts";
import { deadlineOf, type Invocation } from "../../core/store/deadline.ts";
import type { Runtime } from "../../core/store/runtime.ts";

/** At up to six bytes of JSON each, these leave room in the 4,096 bytes that an answer may have. */
const MAX_REASON_CHARACTERS = 560;
const ANSWER_ATTEMPTS = 3;
const ANSWER_TIMEOUT = 3000;

export type ResourceRequest<Properties> = CloudFormationCustomResourceEvent<Properties> & {
  PhysicalResourceId?: string;
};

export type ResourceHandler<Properties> = (
  request: ResourceRequest<Properties>,
  invocation: Invocation,
) => Promise<void>;

/**
 * A CloudFormation custom resource. `apply` gives its physical id, which is the value of its Ref, or undefined to keep
 * it. CloudFormation gets an answer whether `apply` returns, fails or hangs; `answered` tells work that goes on after
 * that to stop.
 */
export function customResource<Properties>(
  runtime: Runtime,
  apply: (request: ResourceRequest<Properties>, answered: AbortSignal) => Promise<string | undefined>,
): ResourceHandler<Properties> {
  return async (request, invocation) => {
    const { StackId, RequestId, LogicalResourceId, PhysicalResourceId = LogicalResourceId } = request;
    const answer = { StackId, RequestId, LogicalResourceId, PhysicalResourceId, Status: "SUCCESS" };
    const answered = new AbortController();
    const timeUp = async (): Promise<never> => {
      await sleep(deadlineOf(runtime, invocation) - runtime.now(), undefined, { signal: answered.signal });
      throw new Error("Time ran out. Deploy again.");
    };
    try {
      const id = await Promise.race([apply(request, answered.signal), timeUp()]);
      answer.PhysicalResourceId = id ?? PhysicalResourceId;
    } catch (error) {
      runtime.log.warn("Stopping the deploy", { resource: LogicalResourceId, ...failureDetails(error) });
      Object.assign(answer, { Status: "FAILED", Reason: messageOf(error).slice(0, MAX_REASON_CHARACTERS) });
    } finally {
      answered.abort();
    }
    await put(request.ResponseURL, answer);
  };
}

async function put(url: string, answer: object): Promise<void> {
  // The URL is signed for no Content-Type, and fetch would add one to a string.
  const body = Buffer.from(JSON.stringify(answer));
  for (let attempt = 1; ; attempt++) {
    try {
      const { ok, status } = await fetch(url, { method: "PUT", body, signal: AbortSignal.timeout(ANSWER_TIMEOUT) });
      if (ok) return;
      throw new Error(`CloudFormation's bucket refused the answer with status ${status}.`);
    } catch (error) {
      if (attempt === ANSWER_ATTEMPTS) throw error;
    }
  }
}
