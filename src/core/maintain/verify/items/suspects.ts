import type { Lease } from "../../../catalog/lease.ts";
import { type Head, headRow, isTombstone, isUnfinished, TOMBSTONE_SECONDS } from "../../../format/head.ts";
import type { ItemId } from "../../../format/item-id.ts";
import { kindOf, rowsOfHead } from "../../../format/kinds.ts";
import type { Layout } from "../../../format/layout.ts";
import { chunks } from "../../../store/batches.ts";
import { checkDeadline, sleepWithin } from "../../../store/deadline.ts";
import { retry } from "../../../store/retry.ts";
import { keyOf } from "../../../store/row-key.ts";
import { REVISION } from "../../../store/store.ts";
import { fingerprint, type Item } from "../../../values/attribute.ts";
import { readOpenRequests } from "../../../write/join/fan-out.ts";
import { type HeadReading, ITEMS_PER_READ, type Observation, observe, readHeads } from "../../../write/observe.ts";
import { sync, throwIfFailed } from "../../../write/sync.ts";
import { type Audit, patiently } from "../audit.ts";
import type { Finding } from "../finding.ts";
import { rowFingerprint } from "../ledger.ts";
import type { AuditProgress, Mismatch, Version } from "../progress.ts";
import { documentDifferences } from "../scopes/documents.ts";

// Compares items exactly: head with source, and entries and documents with head. It reports only what a second look confirms.

/** Mismatches are saved up to this size, about 5,000 of them, so that one wait for the stream serves them all. */
const MAX_MISMATCH_BYTES = 500_000;
const MISMATCH_OVERHEAD_BYTES = 60;
const LOOKS_AT_A_BUSY_ITEM = 3;

type Difference = Pick<Finding, "kind" | "what">;

/** The row of a head that is at rest, as `rowFingerprint` sees it. */
export function expectedHead(layout: Layout, id: ItemId, { content, links }: Head): Item {
  return { ...headRow(layout, id, { content, links }, 0), [REVISION]: { NULL: true } };
}

export function versionOf({ row, readAt }: HeadReading): Version {
  return { revision: row && fingerprint(row[REVISION] ? { [REVISION]: row[REVISION] } : {}), readAt };
}

/** Whether nobody wrote the head between two readings. Absence proves that only for as long as a tombstone lasts. */
export function isUntouched({ revision, readAt }: Version, later: HeadReading, now: number): boolean {
  const provable = revision !== undefined || now - readAt < 1000 * TOMBSTONE_SECONDS;
  return provable && revision === versionOf(later).revision;
}

/** A suspect leaves the list only once it is dealt with, so a check that stops here resumes at the same one. */
export async function checkSuspects(audit: Audit): Promise<void> {
  const { suspects, mismatches } = audit.progress;
  while (suspects.length > 0) {
    if (bytesOf(mismatches) >= MAX_MISMATCH_BYTES) await settleMismatches(audit);
    for (const observation of await observeItems(audit, suspects.slice(0, ITEMS_PER_READ))) {
      if (!(suspects[0]?.ifAbsent && needsHead(observation))) await look(audit, observation);
      suspects.shift();
    }
  }
}

/** Every change renews its head's revision, so a head that the stream has left untouched is really wrong. */
export async function settleMismatches(audit: Audit): Promise<void> {
  const { mismatches } = audit.progress;
  while (mismatches.size > 0) {
    const waiting = [...mismatches.values()];
    await (audit.catchUp?.() ?? waitForStream(audit, waiting));
    await audit.lease.confirmFollowed();
    // A request that is closed by now has renewed its items' revisions. One that is open may yet mend them.
    const requests = await readOpenRequests(audit.lease.runtime, audit.lease.generation);
    const requested = new Set(requests.flatMap(({ links }) => links));
    for (const batch of chunks(waiting, ITEMS_PER_READ)) {
      for (const [i, observation] of (await observeItems(audit, batch)).entries()) {
        const isLagging = observation.head.links?.ids.some((link) => requested.has(link)) ?? false;
        await lookAgain(audit, batch[i] as Mismatch, observation, isLagging);
      }
    }
  }
}

/** Time counts from the last mismatch, so the wait can be spread over several runs. */
async function waitForStream({ lease: { runtime }, deadline }: Audit, mismatches: readonly Mismatch[]): Promise<void> {
  const until = Math.max(...mismatches.map(({ seenAt }) => seenAt)) + runtime.timing.streamLag;
  await sleepWithin(runtime, until - runtime.now(), deadline);
}

async function observeItems(audit: Audit, items: readonly { key: Item }[]): Promise<Observation[]> {
  const keys = items.map(({ key }) => key);
  await audit.pause();
  return patiently(audit, () => observe(audit.lease, keys));
}

async function look(audit: Audit, observation: Observation): Promise<void> {
  if (headDifference(audit.lease, observation)) noteMismatch(audit, observation);
  else await conclude(audit, observation.key, await entryDifferences(audit, observation));
}

async function lookAgain(
  audit: Audit,
  { version }: Mismatch,
  observation: Observation,
  isLagging: boolean,
): Promise<void> {
  const { key, row } = observation;
  const difference = headDifference(audit.lease, observation);
  const confirmed = difference && !isLagging && isUntouched(version, observation, audit.lease.runtime.now());
  // A head that has expired meanwhile shows neither that the stream came nor that it did not.
  if (difference && !confirmed && !row) return noteMismatch(audit, observation);
  const differences = confirmed ? [difference] : await entryDifferences(audit, observation);
  // What looks like lag may hide a lost change: a round may have passed the item, or a writer only have added its links.
  await conclude(audit, key, difference && differences?.length === 0 ? undefined : differences);
  audit.progress.mismatches.delete(fingerprint(key));
}

function noteMismatch({ lease, progress }: Audit, observation: Observation): void {
  const { key } = observation;
  progress.mismatches.set(fingerprint(key), { key, version: versionOf(observation), seenAt: lease.runtime.now() });
}

function needsHead({ content, links }: Observation): boolean {
  return content !== undefined || links !== undefined;
}

function headDifference({ generation }: Lease, observation: Observation): Difference | undefined {
  const { id, row } = observation;
  if (!row || isTombstone(row)) return needsHead(observation) ? { kind: "missing", what: "head" } : undefined;
  if (!needsHead(observation)) return { kind: "stray", what: "head" };
  const agrees = rowFingerprint(row) === rowFingerprint(expectedHead(generation, id, observation));
  return agrees ? undefined : { kind: "stale", what: "head" };
}

/**
 * Entries and documents change only together with their head, so what is read between two equal heads is how things stand.
 * Undefined if the item changes too fast to tell.
 */
async function entryDifferences({ lease, deadline }: Audit, first: HeadReading): Promise<Difference[] | undefined> {
  const { runtime } = lease;
  checkDeadline(runtime.now(), deadline);
  let reading: HeadReading | undefined = first;
  for (let looks = 0; looks < LOOKS_AT_A_BUSY_ITEM && reading && !isUnfinished(reading.head); looks++) {
    const differences = await compareWithHead(lease, reading);
    if (differences.length === 0) return [];

    const version = versionOf(reading);
    [reading] = await retry(runtime, () => readHeads(lease, [first.id]));
    if (reading && isUntouched(version, reading, runtime.now())) return differences;
  }
  return undefined;
}

async function compareWithHead(lease: Lease, { id, head }: HeadReading): Promise<Difference[]> {
  const { runtime, generation } = lease;
  const { content } = head;
  const expected = rowsOfHead(generation, id, head);
  const rows = await retry(runtime, () => lease.read(expected.map(keyOf)));
  const differences = expected.flatMap((entry, i): Difference[] => {
    const row = rows[i];
    return row && fingerprint(row) === fingerprint(entry) ? [] : [{ kind: row ? "stale" : "missing", what: "entry" }];
  });
  if (!content || kindOf(generation).name !== "search") return differences;
  const kinds = await documentDifferences(lease, id, content);
  return [...differences, ...kinds.map((kind): Difference => ({ kind, what: "document" }))];
}

/** An item that could not be judged is repaired unreported: the stream writes only the entries that a change alters. */
async function conclude(audit: Audit, key: Item, differences: readonly Difference[] | undefined): Promise<void> {
  if (differences?.length === 0) return;
  const { lease, report, repair, pacer, deadline } = audit;
  // A generation that is being swept is missing rows, and rightly so.
  await lease.confirm();
  for (const difference of differences ?? []) report({ index: lease.index, ...difference, key });
  if (repair) throwIfFailed(lease.index, await sync(lease, [key], { reason: "repair", deadline, pacer }));
}

function bytesOf(mismatches: AuditProgress["mismatches"]): number {
  return [...mismatches.keys()].reduce((sum, key) => sum + key.length + MISMATCH_OVERHEAD_BYTES, 0);
}
