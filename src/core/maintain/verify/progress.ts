import type { Scope } from "../../format/keys.ts";
import type { SegmentInfo } from "../../segment/manifest.ts";
import type { Item } from "../../values/attribute.ts";
import type { Bytes } from "../../values/bytes.ts";

// All that a check has learnt so far, as plain data. Between any two requests, it can be saved and resumed from.

/** Progress that another release saved in another form is dropped. */
const PROGRESS_VERSION = 2;

export interface VerifyProgress {
  readonly version: number;
  /** Epoch milliseconds, from before the first read. */
  readonly startedAt: number;
  /** By generation id. */
  readonly audits: Map<string, AuditProgress>;
  differences: number;
  unusable: number;
  stage: number;
  /** Where the stage's Scan goes on. */
  position: { readonly segment: number; readonly after?: Item };
  /** Only as of the last save. */
  readonly ledger?: Buffer;
}

export interface AuditProgress {
  /** Source items that belong in the index. */
  items: number;
  /** The sum of all that this generation has put in the ledger, which it shares with the others in its table. */
  balance: number;
  /** The latest row so far of a partition that may go on in the next page. */
  held?: Item;
  /** Items that are yet to be compared exactly. `ifAbsent` ones are compared only if the source lacks them. */
  readonly suspects: { readonly key: Item; readonly ifAbsent: boolean }[];
  /** By the key's fingerprint: items whose head differed from the source, perhaps because the stream is yet to come. */
  readonly doubts: Map<string, Doubt>;
  /** The rest is of a search index alone. */
  readonly walks: Walk[];
  /** Some or all of the scopes whose manifests the first Scan met. */
  readonly tallied: Set<Scope>;
  /** How many Scans have followed the second. */
  followUps: number;
  inFollowUp: boolean;
  readonly pages: PagesProgress;
  readonly refills: RefillProgress;
}

/** A pass over the documents of a scope that has a manifest. */
export interface Walk {
  readonly scope: Scope;
  /** It tallies the documents, or else checks those that the ledger suspects, or all. */
  readonly purpose: "tally" | "suspects" | "all";
  /** The segments whose pages are yet to be read, from `page` of the first. Undefined until the walk begins. */
  unread?: { readonly segments: readonly SegmentInfo[]; readonly page: number };
  /** The order key at which it goes on. */
  from: Bytes;
}

/** Pages are named by their partition keys. */
export interface PagesProgress {
  /** Like the generation's `balance`, for pages. */
  balance: number;
  /** Those for which this Scan seeks a manifest. */
  unlisted: Set<string>;
  /** Those for the next Scan. */
  next: Set<string>;
  /** `next` takes the pages above `after`, up to `upTo` if they are too many. With no `after`, all have had their turn. */
  after?: string;
  upTo?: string;
}

/** By scope, the name of its refill. */
export interface RefillProgress {
  /** Those that this Scan refills. They were marked before it began. */
  current: Map<Scope, string>;
  next: Map<Scope, string>;
  /** Those whose items are back, and whose marks are yet to be removed. */
  readonly filled: Map<Scope, string>;
  /** The keys of items that are yet to be put back. */
  readonly keys: Item[];
}

export interface Doubt {
  readonly key: Item;
  readonly version: Version;
  /** A time from after the source was read. */
  readonly seenAt: number;
}

/** What it takes to tell later whether a head has been written. */
export interface Version {
  /** Undefined if there was no head. */
  readonly revision?: string;
  readonly readAt: number;
}

/** The saved progress, if it is of a check of these very generations, and otherwise a fresh start. */
export function progressFor(generations: readonly string[], saved: unknown, now: number): VerifyProgress {
  const earlier = saved as VerifyProgress | undefined;
  if (earlier?.version === PROGRESS_VERSION && [...earlier.audits.keys()].join() === generations.join()) return earlier;
  return {
    version: PROGRESS_VERSION,
    startedAt: now,
    audits: new Map(generations.map((id) => [id, newAudit()])),
    differences: 0,
    unusable: 0,
    stage: 0,
    position: { segment: 0 },
  };
}

function newAudit(): AuditProgress {
  return {
    items: 0,
    balance: 0,
    suspects: [],
    doubts: new Map(),
    walks: [],
    tallied: new Set(),
    followUps: 0,
    inFollowUp: false,
    pages: { balance: 0, unlisted: new Set(), next: new Set(), after: "" },
    refills: { current: new Map(), next: new Map(), filled: new Map(), keys: [] },
  };
}
