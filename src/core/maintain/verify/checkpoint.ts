import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
import { SakuinError } from "../../errors.ts";
import { getEach, queryAll } from "../../store/batches.ts";
import { type Change, Claim } from "../../store/claim.ts";
import { retry } from "../../store/retry.ts";
import { rowKey, rowsIn, sortKeyOf } from "../../store/row-key.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { Write } from "../../store/store.ts";
import type { Item } from "../../values/attribute.ts";

// A checkpoint is a claim in the catalog table, and the saved state in as many further rows as it takes.

const PARTITION = "checks";
const PART_BYTES = 300 * 1024;

/** Where a check keeps its progress. Only the worker that last claimed it can write it. */
export class Checkpoint {
  readonly #runtime: Runtime;
  readonly #name: string;
  readonly #claim: Claim;
  #claimedAt = 0;

  constructor(runtime: Runtime, name: string) {
    this.#runtime = runtime;
    this.#name = name;
    this.#claim = new Claim(runtime, runtime.catalogTable, rowKey(PARTITION, name));
  }

  async exists(): Promise<boolean> {
    return (await this.#claim.read()).row !== undefined;
  }

  /** Gives the state that was saved, if any. Fails with `work.taken` while another worker is at it. */
  async claim(): Promise<unknown> {
    const runtime = this.#runtime;
    const { row } = await this.#claim.update(({ row, isFree }) => {
      if (!isFree) throw taken();
      return { until: this.#renew(), progress: row ?? { startedAt: { N: `${Math.floor(runtime.now())}` } } };
    });
    const keys = partKeys(this.#name, row);
    const parts = await retry(runtime, () => getEach(runtime, { table: runtime.catalogTable, keys, consistent: true }));
    try {
      return deserialize(gunzipSync(Buffer.concat(parts.flatMap((part) => part?.bytes?.B ?? []))));
    } catch {
      // Nothing was saved, or a successor has saved since and gzip's checksum shows parts of both.
      return undefined;
    }
  }

  /** Whether half of the claim's time has gone, so that it should be renewed by a `save`. */
  get due(): boolean {
    return this.#runtime.now() - this.#claimedAt >= this.#runtime.timing.claim;
  }

  async save(state: unknown, { keepClaim }: { keepClaim: boolean }): Promise<void> {
    const bytes = gzipSync(serialize(state));
    const parts = { N: `${Math.ceil(bytes.length / PART_BYTES)}` };
    const puts = partKeys(this.#name, { parts }).map((key, part): Write => {
      const B = bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
      return { kind: "put", row: { ...key, bytes: { B } } };
    });
    await this.#claim.update(({ row, isOwn }) => {
      if (!isOwn) throw taken();
      const alongside = [...puts, ...deletesOf(this.#name, row).slice(puts.length)];
      return { until: keepClaim ? this.#renew() : 0, progress: { ...row, parts }, alongside };
    });
  }

  async discard(): Promise<void> {
    await this.#claim.update(({ row, isOwn }) => (isOwn ? removal(this.#name, row) : undefined));
  }

  #renew(): number {
    this.#claimedAt = this.#runtime.now();
    return this.#claimedAt + 2 * this.#runtime.timing.claim;
  }
}

/** Whether a check that began before this time has saved its progress, which holds keys and values of the source. */
export async function hasProgress(runtime: Runtime, startedBefore: number): Promise<boolean> {
  const rows = await queryAll(runtime, rowsIn(runtime.catalogTable, PARTITION));
  return rows.some((row) => startOf(row) < startedBefore);
}

/** Deletes such progress, claimed or not. A worker that is at it fails at its next save, and the check starts afresh. */
export async function discardProgress(runtime: Runtime, startedBefore: number): Promise<void> {
  const rows = await queryAll(runtime, rowsIn(runtime.catalogTable, PARTITION));
  for (const name of rows.filter((row) => startOf(row) < startedBefore).map(sortKeyOf)) {
    const claim = new Claim(runtime, runtime.catalogTable, rowKey(PARTITION, name));
    await claim.update(({ row }) => (row && startOf(row) < startedBefore ? removal(name, row) : undefined));
  }
}

function startOf(claim: Item): number {
  return Number(claim.startedAt?.N ?? 0);
}

function removal(name: string, claim: Item | undefined): Change {
  return { until: "delete", alongside: deletesOf(name, claim) };
}

function deletesOf(name: string, claim: Item | undefined): Write[] {
  return partKeys(name, claim).map((key) => ({ kind: "delete", key }));
}

/** Each part has a partition key of its own, so that a save does not fall on one partition. */
function partKeys(name: string, claim: Item | undefined): Item[] {
  return Array.from({ length: Number(claim?.parts?.N ?? 0) }, (_, part) => rowKey(`${PARTITION} ${part}`, name));
}

function taken(): SakuinError {
  return new SakuinError("work.taken", "Another process is at this check, or stopped less than two minutes ago.");
}
