import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { indexTableNames } from "../../src/core/definition/stack.ts";
import { chunks, putAll } from "../../src/core/store/batches.ts";
import { ROW_KEY } from "../../src/core/store/store.ts";
import { MemoryStore, WRITES } from "../simulation/memory-store.ts";

export function dataFile(name) {
  return resolve(import.meta.dirname, "../../../shared/data", name);
}

/** Blank cells are left out. */
export function csvRows(name) {
  const rows = parse(readFileSync(dataFile(name)), { columns: true });
  return rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, cell]) => cell !== "")));
}

/** Fills a source while its stream is off, which takes DynamoDB Local far less time. The index is still to be built. */
export async function putBeforeStream(stack, source, rows) {
  const setStream = (StreamSpecification) =>
    stack.client.updateTable({ TableName: stack.table(source), StreamSpecification });
  await setStream({ StreamEnabled: false });
  await stack.put(source, ...rows);
  await setStream({ StreamEnabled: true, StreamViewType: "NEW_AND_OLD_IMAGES" });
}

/** The stack's first index table is kept in memory, until the function that this gives moves it to DynamoDB Local. */
export function keepIndexInMemory(stack) {
  const { runtime } = stack;
  const [table] = indexTableNames(stack.stack);
  const memory = new MemoryStore();
  memory.createTable(table, ROW_KEY);
  const route = (method) => [
    method,
    (real, first, ...rest) =>
      (first.table ?? first) === table ? memory[method](first, ...rest) : real(first, ...rest),
  ];
  stack.runtime = stack.withStore(Object.fromEntries(["get", "query", "scan", ...WRITES].map(route)));
  return async () => {
    stack.runtime = runtime;
    for (const rows of chunks([...memory.rows(table)], 25)) await putAll(runtime, table, rows);
  };
}

export async function timed(label, work) {
  const startedAt = performance.now();
  await work();
  console.log(`${label}: ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
}
