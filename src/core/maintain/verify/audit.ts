import type { Lease } from "../../catalog/lease.ts";
import type { Head } from "../../format/head.ts";
import type { ItemId } from "../../format/item-id.ts";
import type { Pace } from "../../store/pacer.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import { partitionOf } from "../../store/row-key.ts";
import type { Item } from "../../values/attribute.ts";
import { replaceTarget } from "../build/targets.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Finding } from "./finding.ts";
import type { Ledger } from "./ledger.ts";
import type { AuditProgress } from "./progress.ts";

export interface VerifyOptions extends Pace {
  readonly repair: boolean;
  readonly report: (finding: Finding) => void;
  /** Returns once the stream has handled the writes made before the call. By default it waits `timing.streamLag`. */
  readonly catchUp?: () => Promise<void>;
  /** With one, the check goes on from where an earlier run stopped, and saves how far it comes. */
  readonly checkpoint?: Checkpoint;
  readonly onPage?: () => void;
}

/** The comparison of one generation with its source. */
export interface Audit extends VerifyOptions {
  readonly lease: Lease;
  readonly progress: AuditProgress;
  readonly ledger: Ledger;
  /** Call between two pieces of work. It waits for the pacer, may save the progress, and fails when it is time to stop. */
  pause(): Promise<void>;
}

/** How one kind of derived row is checked. Each pass is a Scan of the index table, which all checks share. */
export interface RowCheck {
  /** Adds to the ledger the rows that a source item calls for. */
  expect?(audit: Audit, id: ItemId, head: Head): void;
  /** Takes from the ledger the rows that exist. A sound index needs no further pass. */
  readonly tally: Pass;
  /** Looks closely at the rows that the ledger suspects. */
  readonly inspect: Pass;
  /** Looks for what a merge may have hidden from the other two passes. */
  readonly recheck?: Pass;
  /** Does the work that the last page has left in the progress, in pieces between which it can be saved. */
  work?(audit: Audit): Promise<void>;
}

export interface Pass {
  /** By default it is. */
  isNeeded?(audit: Audit): boolean;
  /** A page is visited again after a failure. So a visit changes no progress itself, and gives the function that does. */
  visit(audit: Audit, page: readonly Item[], isLast: boolean): Promise<() => void>;
  finish?(audit: Audit): Promise<void>;
}

/** For damage that no sync mends. It ends the audit, since the whole generation must be built again. */
export async function reportBroken(audit: Audit, finding: Finding): Promise<void> {
  const { lease } = audit;
  if (audit.repair) await replaceTarget(lease, { broken: true });
  audit.report({ index: lease.index, ...finding });
  audit.progress.broken = true;
}

/** Nobody waits for a check, so it sits out a throttle. */
export function patiently<T>({ lease, deadline }: Audit, work: () => Promise<T>): Promise<T> {
  return retry(lease.runtime, work, { attempts: BULK_ATTEMPTS, deadline });
}

/** What a finding calls a row that names no item. */
export function nameOfRow({ generation }: Lease, key: Item): string {
  return `${generation.definition.indexTable} ${partitionOf(key)}`;
}
