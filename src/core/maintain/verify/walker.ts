import type { Lease } from "../../catalog/lease.ts";
import { hasCode } from "../../errors.ts";
import type { ItemId } from "../../format/item-id.ts";
import { manifestKey, type Scope } from "../../format/keys.ts";
import { DamagedSegment } from "../../segment/loader.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import type { Held } from "./documents.ts";
import type { CheckContext } from "./finding.ts";
import type { Walk } from "./progress.ts";
import type { Refill } from "./refill.ts";
import { readSlice } from "./slice.ts";
import {
  type Breakage,
  findBrokenPages,
  findReplaced,
  nameOf,
  PAGES_PER_READ,
  readSoundManifest,
} from "./soundness.ts";
import { checkStrayDocuments } from "./stray-documents.ts";

export interface DocumentLedger {
  found(document: Held): void;
  suspects(id: ItemId): boolean;
}

/** What one step of a walk came to. One with breakages has not moved the walk on. */
type Outcome = "more" | "done" | readonly Breakage[];

/** Goes through a scope in steps that can be saved: its manifest, every page of its segments, and then its documents. */
export class Walker {
  readonly #lease: Lease;
  readonly #ledger: DocumentLedger;
  readonly #refill: Refill;
  readonly #context: CheckContext;

  constructor(lease: Lease, ledger: DocumentLedger, refill: Refill, context: CheckContext) {
    this.#lease = lease;
    this.#ledger = ledger;
    this.#refill = refill;
    this.#context = context;
  }

  async finish(walk: Walk): Promise<void> {
    const { repair, deadline } = this.#context;
    const persist = <T>(work: () => Promise<T>): Promise<T> =>
      retry(this.#lease.runtime, work, { attempts: BULK_ATTEMPTS, deadline });
    for (;;) {
      await this.#context.pause();
      const outcome = await persist(() => this.#step(walk));
      if (outcome === "done") return;
      if (outcome === "more") continue;
      const confirmed = await persist(() => this.#confirm(walk, outcome));
      if (confirmed.length === 0) continue;
      // Without a repair, the first walk has reported all but a double already.
      const news = confirmed.filter(({ finding }) => repair || walk.purpose === "tally" || finding.what === "document");
      for (const { finding } of news) this.#context.report({ index: this.#lease.index, ...finding });
      if (!repair) return;
      const isBroken = async (): Promise<boolean> => (await this.#confirm(walk, confirmed)).length > 0;
      if (await this.#refill.empty(walk.scope, isBroken)) walk.unread = { segments: [], page: 0 };
    }
  }

  async #step(walk: Walk): Promise<Outcome> {
    if (!walk.unread) return this.#begin(walk);
    const { segments, page } = walk.unread;
    const [segment, ...rest] = segments;
    if (!segment) return this.#slice(walk).catch((error: unknown) => this.#breakageOf(walk, error));
    const broken = await findBrokenPages(this.#lease, segment, page);
    if (broken.length > 0) return broken;
    const next = page + PAGES_PER_READ;
    walk.unread = next < segment.pages ? { segments, page: next } : { segments: rest, page: 0 };
    return "more";
  }

  async #begin(walk: Walk): Promise<Outcome> {
    const { scope } = walk;
    const manifest = await readSoundManifest(this.#lease, scope);
    if (!manifest) return [this.#corruptManifest(scope)];
    const replaced = await findReplaced(this.#lease, scope, manifest);
    if (replaced.length > 0) return replaced;
    if (manifest.refill && walk.purpose === "tally") {
      const { finding } = this.#corruptManifest(scope);
      const reason = "a repair has not finished";
      this.#context.report({ index: this.#lease.index, ...finding, kind: "stale", reason });
    }
    if (manifest.refill && this.#context.repair) this.#refill.note(scope, manifest.refill);
    walk.unread = { segments: walk.purpose === "suspects" ? [] : manifest.segments, page: 0 };
    return "more";
  }

  async #slice(walk: Walk): Promise<Outcome> {
    const { documents, next, findDouble } = await readSlice(this.#lease, walk.scope, walk.from);
    if (walk.purpose === "tally") {
      for (const document of documents) this.#ledger.found(document);
    } else {
      const suspected = (id: ItemId): boolean => walk.purpose === "all" || this.#ledger.suspects(id);
      // A pending row would not mend a double that a merge has put into one segment.
      const double = await findDouble(suspected);
      if (double) {
        const { held, segment } = double;
        return [{ finding: { kind: "stray", what: "document", key: held.key, reason: "held twice" }, segment }];
      }
      const suspects = documents.filter(({ id }) => suspected(id));
      await checkStrayDocuments(this.#lease, suspects, this.#context);
    }
    if (next === undefined) return "done";
    walk.from = next;
    return "more";
  }

  #breakageOf({ scope }: Walk, error: unknown): Breakage[] {
    if (!hasCode(error, "index.damaged")) throw error;
    const { finding } = this.#corruptManifest(scope);
    if (!(error instanceof DamagedSegment)) return [{ finding }];
    return [{ finding: { ...finding, what: "page" }, segment: error.segment }];
  }

  /** A segment that a merge has replaced meanwhile is rightly recorded and deleted, as is a generation that has retired. */
  async #confirm(walk: Walk, breakages: readonly Breakage[]): Promise<Breakage[]> {
    const manifest = await readSoundManifest(this.#lease, walk.scope);
    await this.#lease.confirm();
    if (!manifest) return [this.#corruptManifest(walk.scope)];
    const isListed = (segment: string): boolean => manifest.segments.some(({ id }) => id === segment);
    const [reading, ...rest] = walk.unread?.segments ?? [];
    if (reading && !isListed(reading.id)) walk.unread = { segments: rest, page: 0 };
    const confirmed = breakages.filter(({ segment }) => segment !== undefined && isListed(segment));
    return confirmed.filter(({ finding }, place) => finding !== confirmed[place - 1]?.finding);
  }

  #corruptManifest(scope: Scope): Breakage {
    const row = nameOf(this.#lease, manifestKey(this.#lease.generation, scope));
    return { finding: { kind: "corrupt", what: "manifest", row } };
  }
}
