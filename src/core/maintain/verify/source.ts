import { attributesRead, attributesSelecting, type Definition } from "../../definition/definition.ts";
import { meetsWhere } from "../../definition/where.ts";
import { distinctKeys, identify, itemId } from "../../format/item-id.ts";
import type { PageRequest } from "../../store/store.ts";
import type { Item } from "../../values/attribute.ts";
import { extractJoined, type Joinable, type JoinedExtract } from "../../write/join/read-joined.ts";
import { addCoverage, coverageOf } from "../coverage.ts";
import { type Audit, type Pass, patiently, type RowCheck } from "./audit.ts";
import { settleMismatches } from "./items/suspects.ts";

/** Each may join thousands of rows, and a page must fit one run of a Lambda. */
const JOINING_ROWS_PER_PAGE = 100;

/** A Scan of a table that a generation follows. Its pages have a `limit` if each row takes further reads. */
export type SourcePass = Pass & Pick<PageRequest, "table" | "attributes" | "limit">;

/** Tells each check of every item that belongs in the index. */
export function tallySource(definition: Definition, checks: readonly RowCheck[]): SourcePass {
  return {
    table: definition.sourceTable,
    attributes: attributesRead(definition),
    limit: definition.joins && JOINING_ROWS_PER_PAGE,
    async visit(audit, page, isLast) {
      const { lease, progress } = audit;
      const { rows, latestRow } = indexedRows(audit, page, isLast);
      const items = rows.map((row): Joinable => ({ row, linked: "any" }));
      const extracts = await patiently(audit, () => extractJoined(lease, items));
      return () => {
        progress.latestRow = latestRow;
        for (const [i, row] of rows.entries()) {
          const { content, links, problems } = extracts[i] as JoinedExtract;
          const id = itemId(definition, row);
          if (content)
            progress.coverage = addCoverage(progress.coverage, coverageOf(definition, content, progress.coverage));
          if (content || links) for (const check of checks) check.expect?.(audit, id, { content, links });
          for (const problem of problems) {
            const key = identify(definition, row);
            audit.report({ index: lease.index, kind: "unusable", what: "value", key, ...problem });
          }
        }
      };
    },
  };
}

/** Finds the keys of the items that the ledger suspects. */
export function inspectSource(definition: Definition): SourcePass {
  return {
    table: definition.sourceTable,
    attributes: attributesSelecting(definition),
    isNeeded: ({ progress }) => progress.balance !== 0,
    async visit(audit, page, isLast) {
      const { ledger, progress } = audit;
      const { rows, latestRow } = indexedRows(audit, page, isLast);
      const suspects = rows.filter((row) => ledger.suspects(itemId(definition, row)));
      return () => {
        progress.latestRow = latestRow;
        for (const key of distinctKeys(definition, suspects)) progress.suspects.push({ key, ifAbsent: false });
      };
    },
    finish: settleMismatches,
  };
}

/** The row behind each indexed item. A Scan gives a partition's rows together and in order, so the latest is the last. */
function indexedRows(audit: Audit, page: readonly Item[], isLast: boolean): { rows: Item[]; latestRow?: Item } {
  const { definition } = audit.lease.generation;
  const before = audit.progress.latestRow;
  const all = [...(before ? [before] : []), ...page.filter((row) => meetsWhere(definition.where, row))];
  const rows = [...new Map(all.map((row) => [itemId(definition, row), row])).values()];
  const latestRow = definition.latestPerPartition && !isLast ? rows.pop() : undefined;
  return { rows, latestRow };
}
