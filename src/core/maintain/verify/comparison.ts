import type { Lease } from "../../catalog/lease.ts";
import { attributesRead, attributesSelecting } from "../../definition/definition.ts";
import { generationOf } from "../../format/keys.ts";
import { BULK_ATTEMPTS, retry } from "../../store/retry.ts";
import type { Runtime } from "../../store/runtime.ts";
import type { PageRequest } from "../../store/store.ts";
import type { Item } from "../../values/attribute.ts";
import { Audit } from "./audit.ts";
import type { CheckContext, VerifyOptions } from "./finding.ts";
import { Ledger } from "./ledger.ts";
import type { AuditProgress, VerifyProgress } from "./progress.ts";
import { checkOrphans } from "./strays.ts";

/** DynamoDB Local takes longer over a page the deeper it lies in its segment. On AWS, a segment adds at most one unit. */
const ITEMS_PER_SEGMENT = 500;
const MOST_SEGMENTS = 10_000;
const LARGEST_PAGE = 1000;

type Stage = () => Promise<void>;

/** A page is visited again after a failure, so whatever it adds to the progress must come after its last request. */
type Visit = (page: Item[], isLast: boolean) => Promise<void> | void;

/** Takes a check from where its progress stands to the end. */
export class Comparison {
  readonly #runtime: Runtime;
  readonly #progress: VerifyProgress;
  readonly #options: VerifyOptions;
  readonly #context: CheckContext;
  readonly #ledger: Ledger;
  readonly #audits: Audit[];
  readonly #knownGenerations: readonly string[];

  constructor(
    runtime: Runtime,
    leases: readonly Lease[],
    knownGenerations: readonly string[],
    progress: VerifyProgress,
    options: VerifyOptions,
  ) {
    this.#runtime = runtime;
    this.#progress = progress;
    this.#options = options;
    this.#knownGenerations = knownGenerations;
    this.#ledger = new Ledger(progress.ledger);
    this.#context = {
      ...options,
      pause: () => this.#pause(),
      report(finding) {
        progress[finding.kind === "unusable" ? "unusable" : "differences"]++;
        options.report(finding);
      },
    };
    this.#audits = leases.map(
      (lease) =>
        new Audit(lease, progress.audits.get(lease.generation.id) as AuditProgress, this.#ledger, this.#context),
    );
  }

  async run(): Promise<void> {
    const progress = this.#progress;
    const tables = new Set(this.#audits.map(({ lease }) => lease.generation.definition.indexTable));
    try {
      for (const stage of [...tables].flatMap((table) => this.#stagesOf(table)).slice(progress.stage)) {
        await stage();
        progress.stage++;
        progress.position = { segment: 0 };
      }
    } catch (error) {
      // If this fails too, the next worker goes on from the save before.
      await this.#save(false).catch(() => {});
      throw error;
    }
  }

  /** Indexes that share a table share its Scans. Heads are repaired first, because entries are checked against them. */
  #stagesOf(table: string): Stage[] {
    const audits = this.#audits.filter(({ lease }) => lease.generation.definition.indexTable === table);
    return [
      ...audits.map((audit) => () => this.#tallySource(audit)),
      () => this.#tallyIndex(table, audits),
      ...audits.map((audit) => async () => audit.search?.refill((visit) => this.#scanIndex(table, [audit], visit))),
      ...audits.map((audit) => () => this.#checkSource(audit)),
      () => this.#checkIndex(table, audits),
      ...audits.map((audit) => () => this.#followUp(table, audit)),
      async () => this.#ledger.clear(),
    ];
  }

  #tallySource(audit: Audit): Promise<void> {
    const attributes = attributesRead(audit.lease.generation.definition);
    return this.#scanSource(audit, attributes, (page, isLast) => audit.tallySource(page, isLast));
  }

  #tallyIndex(table: string, audits: readonly Audit[]): Promise<void> {
    return this.#scanIndex(table, audits, async (page) => {
      const unknown = page.filter((row) => !this.#knownGenerations.includes(generationOf(row)));
      await checkOrphans(this.#runtime, table, unknown, this.#context);
      const sorted = await Promise.all(audits.map(async ({ search }) => search?.sort(page)));
      for (const [place, audit] of audits.entries()) {
        audit.tallyIndex(page);
        const rows = sorted[place];
        if (rows) audit.search?.tally(rows);
      }
    });
  }

  async #checkSource(audit: Audit): Promise<void> {
    if (audit.balanced) return;
    const attributes = attributesSelecting(audit.lease.generation.definition);
    await this.#scanSource(audit, attributes, (page, isLast) => audit.findSourceSuspects(page, isLast));
    await audit.itemCheck.settle();
  }

  async #checkIndex(table: string, audits: readonly Audit[]): Promise<void> {
    const unbalanced = audits.filter((audit) => !audit.balanced || audit.search?.hasSuspectPages);
    if (unbalanced.length === 0) return;
    await this.#scanIndex(table, audits, async (page) => {
      for (const audit of unbalanced) await audit.checkStrays(page);
      const sorted = await Promise.all(unbalanced.map(async ({ search }) => search?.sort(page)));
      for (const [place, { search }] of unbalanced.entries()) await search?.checkPending(sorted[place]?.unmerged ?? []);
      for (const [place, audit] of unbalanced.entries()) {
        audit.findIndexSuspects(page);
        const rows = sorted[place];
        if (rows) audit.search?.findSuspects(rows);
      }
    });
    for (const { itemCheck, lease } of unbalanced) {
      await itemCheck.settle();
      await lease.confirm();
    }
  }

  /** Further Scans of a search index, for as long as each leaves work for another. */
  async #followUp(table: string, audit: Audit): Promise<void> {
    const { search } = audit;
    while (search && (await search.beginFollowUp())) {
      await this.#scanIndex(table, [audit], (page) => search.followUp(page));
      await search.endFollowUp();
      this.#progress.position = { segment: 0 };
    }
  }

  #scanSource({ lease }: Audit, attributes: readonly string[], visit: Visit): Promise<void> {
    return this.#scan({ table: lease.generation.definition.sourceTable, attributes }, 1, visit);
  }

  #scanIndex(table: string, audits: readonly Audit[], visit: Visit): Promise<void> {
    const items = audits.reduce((sum, { progress }) => sum + progress.items, 0);
    return this.#scan({ table }, Math.min(MOST_SEGMENTS, 1 + Math.floor(items / ITEMS_PER_SEGMENT)), visit);
  }

  /** The suspects of each page are checked before the next is read. */
  async #scan(request: Pick<PageRequest, "table" | "attributes">, segments: number, visit: Visit): Promise<void> {
    const runtime = this.#runtime;
    const progress = this.#progress;
    for (;;) {
      for (const { itemCheck, search } of this.#audits) {
        await itemCheck.checkSuspects();
        await search?.work();
      }
      const { segment, after } = progress.position;
      if (segment >= segments) return;
      await this.#pause();
      // With rows of up to 4 KB, a page is at most a second's worth.
      const limit = Math.min(LARGEST_PAGE, Math.ceil(this.#options.pacer.rate(request.table, "read")));
      const page = await retry(
        runtime,
        () => runtime.store.scan({ ...request, consistent: true, segment, segments, limit, after }),
        { attempts: BULK_ATTEMPTS, deadline: this.#options.deadline },
      );
      await visit(page.items, !page.next && segment === segments - 1);
      progress.position = page.next ? { segment, after: page.next } : { segment: segment + 1 };
      this.#options.onPage?.();
    }
  }

  async #pause(): Promise<void> {
    const { pacer, checkpoint } = this.#options;
    for (const { lease } of this.#audits) await pacer.share(lease.generation.definition.sourceTable);
    await pacer.wait(this.#options);
    if (checkpoint?.due) await this.#save(true);
  }

  async #save(keepClaim: boolean): Promise<void> {
    await this.#options.checkpoint?.save({ ...this.#progress, ledger: this.#ledger.toBytes() }, { keepClaim });
  }
}
