import { inflateRawSync } from "node:zlib";
import { scopeRowOf } from "../../src/core/format/keys.ts";
import { readPageRow } from "../../src/core/segment/file.ts";
import { scanAll } from "../../src/core/store/batches.ts";
import { rowKey } from "../../src/core/store/row-key.ts";

/**
 * Those of the words that someone who can scan the stack's own tables could read there, in any generation. It trusts no
 * manifest or directory, and inflates each file from every place at which a block could start.
 */
export async function storedWords(stack, words) {
  const rows = await stack.indexRows();
  for await (const page of scanAll(stack.runtime, { table: stack.runtime.catalogTable, consistent: true }))
    rows.push(...page);
  const files = new Map();
  for (const row of rows) {
    const page = scopeRowOf({ id: row.pk.S.slice(0, 8), definition: SEARCH_INDEX }, rowKey(row.pk.S, "b"));
    if (page?.kind !== "page") continue;
    const pages = files.get(page.segment) ?? [];
    pages[page.page] = readPageRow(page.segment, page.page, row);
    files.set(page.segment, pages);
  }
  const binaries = [
    ...rows.flatMap(leavesOf),
    ...[...files.values()].map((pages) => Buffer.concat(pages.filter(Boolean))),
  ];
  const text = binaries.flatMap((each) => (typeof each === "string" ? each : [each, ...blocksIn(each)])).join(" ");
  return words.filter((word) => text.includes(word));
}

const SEARCH_INDEX = { fields: [{ type: "text" }], require: [], shards: 1 };

function leavesOf(value) {
  if (value instanceof Uint8Array) return [Buffer.from(value)];
  return typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [`${value}`];
}

function blocksIn(file) {
  const blocks = [];
  // Nearly every try fails, and the error's stack would take longer than the try.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  for (let start = 0; start < file.length; start++) {
    try {
      blocks.push(inflateRawSync(file.subarray(start), { chunkSize: 1024 }));
    } catch {
      // No block starts here.
    }
  }
  Error.stackTraceLimit = stackTraceLimit;
  return blocks;
}
