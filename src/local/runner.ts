import type { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { followsStream } from "../core/catalog/catalog.ts";
import { readCatalogs } from "../core/catalog/catalog-table.ts";
import { recordGap } from "../core/catalog/gaps.ts";
import { indexedSources, type SourceConfig } from "../core/definition/config.ts";
import { same } from "../core/definition/definition.ts";
import { type Stack, sourceTableName } from "../core/definition/stack.ts";
import { backfill } from "../core/maintain/build/backfill.ts";
import { checkSource, setTargets } from "../core/maintain/build/targets.ts";
import { runFanOuts } from "../core/maintain/fan-out/fan-out-job.ts";
import { runMerges } from "../core/maintain/merge/merge-job.ts";
import { repairGaps } from "../core/maintain/repair/repair.ts";
import { sweep } from "../core/maintain/sweep/sweep.ts";
import { Pacer, UNLIMITED } from "../core/store/pacer.ts";
import { retry } from "../core/store/retry.ts";
import type { Runtime } from "../core/store/runtime.ts";
import type { Streams } from "../core/store/streams.ts";
import { streamHandler } from "../core/write/stream.ts";
import { skipUnfollowed } from "./backlog.ts";
import { createTables } from "./create-tables.ts";
import { Jobs } from "./jobs.ts";
import { poller } from "./poller.ts";
import { HEARTBEAT_EVERY, removeHeartbeat, writeHeartbeat } from "./runner-state.ts";

const LOOK_EVERY = 1000;
/** A stream that has just had records is polled often. An idle one is polled as by Lambda, four times a second. */
const POLL_STEP = 10;
const SLOWEST_POLL = 250;

export interface RunnerParts {
  readonly stack: Stack;
  readonly runtime: Runtime;
  readonly client: DynamoDBClient;
  readonly streams: Streams;
}

/** Stands in for all that a deployed stack does by itself: it sets targets, follows the streams, builds, merges, fans out, repairs and sweeps. */
export class Runner {
  /** Its sleeps fail once the runner stops. */
  readonly runtime: Runtime;
  readonly #parts: RunnerParts;
  readonly #jobs: Jobs;
  readonly #sources: readonly SourceConfig[];
  /** The stream of each source, as of the last deployment. */
  #streamArns?: readonly string[];

  constructor(parts: RunnerParts) {
    this.#parts = parts;
    this.#jobs = new Jobs(parts.runtime.log);
    this.runtime = { ...parts.runtime, sleep: this.#jobs.sleep };
    this.#sources = indexedSources(parts.stack.config);
  }

  /** Returns once the work is under way. `seed` may write to the source tables first. */
  async start(seed: () => Promise<unknown>): Promise<void> {
    const { stack, client } = this.#parts;
    const runtime = this.runtime;
    const jobs = this.#jobs;
    await createTables(client, stack);

    let starting = true;
    const beat = (): Promise<void> => writeHeartbeat(runtime, { starting, problem: jobs.problem });
    jobs.repeat("The heartbeat", () => beat().then(() => HEARTBEAT_EVERY));
    await seed();
    await this.#deploy();
    starting = false;
    await beat();

    const options = { pacer: new Pacer(runtime, UNLIMITED), signal: jobs.signal };
    jobs.repeat("Following the tables", () => this.#deploy().then(() => LOOK_EVERY));
    jobs.repeat("Repairing", () => repairGaps(runtime, options).then(() => LOOK_EVERY));
    jobs.repeat("Merging", () => runMerges(runtime, options).then(() => LOOK_EVERY));
    jobs.repeat("Fanning out", async () => ((await runFanOuts(runtime, options)) ? LOOK_EVERY : 0));
    jobs.repeat("Sweeping", () => sweep(runtime, stack, options).then(() => LOOK_EVERY));
    for (const { name } of stack.config.indexes) {
      jobs.repeat(`Building index "${name}"`, () => backfill(runtime, name, options).then(() => LOOK_EVERY));
    }
    for (const source of this.#sources) jobs.repeat(`Reading the stream of "${source.name}"`, this.#follow(source));
  }

  async stop(): Promise<void> {
    await this.#jobs.stop();
    // One attempt, since this runtime no longer sleeps. A heartbeat that stays behind just runs out.
    await removeHeartbeat(this.runtime).catch(() => {});
  }

  /** Sets the targets if a source has a new stream, or if something fails: a table of Sakuin's own may have gone. */
  async #deploy(): Promise<void> {
    const { stack, client, streams } = this.#parts;
    const streamArns = await Promise.all(this.#sources.map((source) => this.#streamOf(source)));
    if (same(streamArns, this.#streamArns) && !this.#jobs.problem) return;
    // A source that was dropped is left for its owner to create again.
    if (this.#jobs.problem) await createTables(client, { ...stack, config: { ...stack.config, sources: [] } });
    for (const streamArn of streamArns.filter((each) => !this.#streamArns?.includes(each))) {
      await skipUnfollowed(this.runtime, streams, streamArn);
    }
    await setTargets(this.runtime, stack);
    this.#streamArns = streamArns;
  }

  async #streamOf(source: SourceConfig): Promise<string> {
    const table = sourceTableName(this.#parts.stack, source);
    return checkSource(table, source.key, await retry(this.runtime, () => this.runtime.store.describe(table)));
  }

  #follow(source: SourceConfig): () => Promise<number> {
    const runtime = this.runtime;
    const handler = streamHandler(runtime);
    let reading: { streamArn: string; poll(): Promise<number> } | undefined;
    let pause = 0;
    return async () => {
      const streamArn = this.#streamArns?.[this.#sources.indexOf(source)] ?? "";
      // One clock serves here, so the time needs no slack.
      const onGap = async (): Promise<void> =>
        recordGap(runtime, await readCatalogs(runtime), (each) => followsStream(each, streamArn), runtime.now() + 1);
      if (reading?.streamArn !== streamArn)
        reading = { streamArn, poll: poller(runtime, this.#parts.streams, { streamArn, handler, onGap }) };
      pause = (await reading.poll()) > 0 ? 0 : Math.min(SLOWEST_POLL, pause + POLL_STEP);
      return pause;
    };
  }
}
