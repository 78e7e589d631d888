import pMap from "p-map";
import type { Lease } from "../../catalog/lease.ts";
import { SakuinError } from "../../errors.ts";
import { SEGMENT_ID_BYTES } from "../../format/keys.ts";
import type { BuiltSegment } from "../../segment/build.ts";
import { pageRow, pagesOf } from "../../segment/file.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import { chunks } from "../../store/batches.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { serial } from "../../store/serial.ts";
import { MAX_BATCH_WRITE, type Write } from "../../store/store.ts";
import type { Item } from "../../values/attribute.ts";
import { commit } from "../commit.ts";
import { recordKey, recordRow, type SegmentRecord, segmentRecord } from "./records.ts";

const CONCURRENT_BATCHES = 4;

/**
 * A segment that is in no manifest yet. Its record is a lease on its pages: the writer renews it as it goes, and the
 * pages of a draft that has long been left alone are deleted. Such a draft can then no longer enter a manifest.
 */
export class Draft {
  readonly info: SegmentInfo;
  readonly #lease: Lease;
  readonly #pace: Pace;
  readonly #inTurn = serial();
  #record: SegmentRecord;

  /** `checks` must hold, or nothing is written. */
  static async write(lease: Lease, built: BuiltSegment, pace: Pace, checks: readonly Write[] = []): Promise<Draft> {
    const draft = new Draft(lease, built, pace);
    await commit(
      lease,
      draft.#record.at,
      [{ kind: "put", row: recordRow(lease.generation, draft.#record) }, ...checks],
      pace,
    );
    const { id } = draft.info;
    const writeBatch = (pages: readonly number[]): Promise<void> =>
      draft.#put(pages.map((page) => pageRow(lease.generation, id, built.data, page)));
    const batches = chunks(pagesOf({ offset: 0, bytes: built.data.length }), MAX_BATCH_WRITE);
    await pMap(batches, writeBatch, { concurrency: CONCURRENT_BATCHES });
    return draft;
  }

  private constructor(lease: Lease, { size, weight, data, directory }: BuiltSegment, pace: Pace) {
    const id = lease.runtime.randomBytes(SEGMENT_ID_BYTES).toString("base64url");
    const pages = pagesOf({ offset: 0, bytes: data.length }).length;
    this.info = { id, size, deleted: 0, weight, pages, directory: [directory.bytes, directory.rawBytes] };
    this.#lease = lease;
    this.#pace = pace;
    this.#record = segmentRecord(lease.runtime, "draft", this.info);
  }

  /** Belongs in the transaction that puts the segment in a manifest. */
  get adoption(): Write {
    return {
      kind: "delete",
      key: recordKey(this.#lease.generation, this.#record),
      guard: { revision: this.#record.revision },
    };
  }

  /** Both leases are confirmed after each wait, so no page lands once its generation or draft is being deleted. */
  async #put(rows: readonly Item[]): Promise<void> {
    const { runtime, generation } = this.#lease;
    const { pacer, deadline } = this.#pace;
    const table = generation.definition.indexTable;
    let left = rows;
    const send = async (): Promise<void> => {
      await pacer.wait(this.#pace);
      do {
        await this.#inTurn(() => this.#renew());
        await this.#lease.confirm();
      } while (this.#isExpired);
      left = (await runtime.store.put(table, left)).unprocessed;
      if (left.length > 0) throw new SakuinError("store.throttled", `Table ${table}: pages are left unprocessed`);
    };
    await retry(runtime, send, { attempts: BULK_ATTEMPTS, deadline });
  }

  get #isExpired(): boolean {
    const { runtime } = this.#lease;
    return runtime.now() - this.#record.at > runtime.timing.lease;
  }

  async #renew(): Promise<void> {
    if (!this.#isExpired) return;
    const { runtime, generation } = this.#lease;
    const next = segmentRecord(runtime, "draft", this.info);
    const guard = { revision: this.#record.revision };
    await commit(this.#lease, next.at, [{ kind: "put", row: recordRow(generation, next), guard }], this.#pace).catch(
      (cause) => {
        throw new SakuinError("work.taken", "A merge could not keep its hold on the segment that it was writing.", {
          cause,
        });
      },
    );
    this.#record = next;
  }
}
