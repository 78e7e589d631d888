import { marshall } from "@aws-sdk/util-dynamodb";
import type { Config, SourceConfig } from "../../core/definition/config.ts";
import { same } from "../../core/definition/definition.ts";
import { type Stack, sourceTableName } from "../../core/definition/stack.ts";
import { unless } from "../../core/errors.ts";
import { compile } from "../../core/query/compile/compile.ts";
import { parseSearch } from "../../core/query/parse/from-parameters.ts";
import { parseQueryString } from "../../core/query/parse/parameters.ts";
import { chunks, scanAll } from "../../core/store/batches.ts";
import { retry } from "../../core/store/retry.ts";
import type { Runtime } from "../../core/store/runtime.ts";
import { MAX_TRANSACTION_WRITES } from "../../core/store/store.ts";
import { SAMPLE, SAMPLE_REQUESTS } from "./rows.ts";

/** Fills the empty tables that the sample fits. A table that holds anything is the user's, and is left as it is. */
export async function loadSample(runtime: Runtime, stack: Stack): Promise<void> {
  for (const [name, { key, rows, optional }] of Object.entries(SAMPLE)) {
    const source = fittingSource(stack.config, name);
    if (!source) {
      const reason = `the configuration has no source "${name}" with the string key ${key.join(" + ")}`;
      if (!optional) runtime.log.warn(`The sample's ${name} were left out: ${reason}.`, {});
      continue;
    }
    const table = sourceTableName(stack, source);
    if (await holdsItems(runtime, table)) {
      runtime.log.info(`Table ${table} already holds items, so the sample was not added to it.`, {});
      continue;
    }
    const items = rows(runtime.now()).map((row) => marshall(row, { removeUndefinedValues: true }));
    // A transaction is several times faster than a batch on DynamoDB Local with --data.
    for (const batch of chunks(items, MAX_TRANSACTION_WRITES)) {
      const writes = batch.map((row) => ({ kind: "put", row }) as const);
      await retry(runtime, () => runtime.store.transact(table, writes));
    }
  }
}

/** Those of the sample's searches that this configuration can answer. */
export function sampleRequests(config: Config): typeof SAMPLE_REQUESTS {
  return SAMPLE_REQUESTS.filter((request) => {
    const index = config.indexes.find(({ name }) => name === request.index);
    if (!index || !fittingSource(config, index.source)) return false;
    return unless("query.invalid", () => compile(index, parseSearch(parseQueryString(request.query)), 0));
  });
}

function fittingSource({ sources }: Config, name: string): SourceConfig | undefined {
  const key = SAMPLE[name]?.key?.map((attribute) => ({ name: attribute, type: "string" }));
  return sources.find((source) => source.name === name && same<unknown>(source.key, key));
}

async function holdsItems(runtime: Runtime, table: string): Promise<boolean> {
  for await (const items of scanAll(runtime, { table, consistent: true, limit: 1 })) if (items.length > 0) return true;
  return false;
}
