import type { DynamoDBRecord } from "aws-lambda";
import { hasCode, SakuinError } from "../core/errors.ts";
import type { Runtime } from "../core/store/runtime.ts";
import { listShards, readShard } from "../core/store/shard-reader.ts";
import type { Shard, Streams } from "../core/store/streams.ts";
import type { StreamHandler } from "../core/write/stream.ts";
import { forgetPosition, readPosition, savePosition } from "./runner-state.ts";

const BATCH_SIZE = 100;
const INVOCATION_TIMEOUT = 60_000;

export interface PollerOptions {
  readonly streamArn: string;
  readonly handler: StreamHandler;
  /** Called when records have left the stream unread, before reading starts again from the oldest. */
  readonly onGap: () => Promise<void>;
}

/**
 * What Lambda's event source mapping does for one stream. Each call of the result delivers a batch from each shard, and
 * counts the records. After a failure, the next call starts at that record.
 */
export function poller(runtime: Runtime, streams: Streams, options: PollerOptions): () => Promise<number> {
  // Empty whenever reading has to start again from the saved positions.
  const readers = new Map<Shard, AsyncGenerator<DynamoDBRecord[]>>();
  const open = async (): Promise<void> => {
    const shards = await listShards(runtime, streams, options.streamArn);
    const starts = await Promise.all(shards.map((shard) => readPosition(runtime, shard)));
    for (const [i, shard] of shards.entries()) {
      readers.set(shard, readShard(runtime, streams, shard, starts[i] ?? "oldest", BATCH_SIZE));
    }
  };
  return async () => {
    if (readers.size === 0) await open();
    let delivered = 0;
    for (const [shard, reader] of readers) {
      try {
        const { done, value: records } = await reader.next();
        if (done) readers.delete(shard);
        else if (records.length > 0) delivered += await deliver(runtime, options.handler, shard, records);
      } catch (error) {
        readers.clear();
        if (!hasCode(error, "stream.trimmed")) throw error;
        await options.onGap();
        await forgetPosition(runtime, shard);
      }
    }
    return delivered;
  };
}

async function deliver(
  runtime: Runtime,
  handler: StreamHandler,
  shard: Shard,
  Records: DynamoDBRecord[],
): Promise<number> {
  const endsAt = runtime.now() + INVOCATION_TIMEOUT;
  const invocation = { getRemainingTimeInMillis: () => endsAt - runtime.now() };
  const { batchItemFailures } = await handler(JSON.parse(JSON.stringify({ Records })), invocation);

  const numbers = Records.map((record) => record.dynamodb?.SequenceNumber);
  const failed = new Set<unknown>(batchItemFailures.map(({ itemIdentifier }) => itemIdentifier));
  const failedAt = numbers.findIndex((number) => failed.has(number));
  const lastDone = failedAt < 0 ? numbers.at(-1) : numbers[failedAt - 1];
  if (lastDone) await savePosition(runtime, shard, lastDone);
  if (failedAt < 0) return Records.length;
  throw new SakuinError("sync.failed", `The stream handler failed at record ${numbers[failedAt]}.`);
}
