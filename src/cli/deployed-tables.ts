import { listedTable, withTables } from "../aws/lambda/contract.ts";
import { tablesOfSource } from "../core/catalog/catalog.ts";
import { readCatalogs } from "../core/catalog/catalog-table.ts";
import { type Stack, tableName } from "../core/definition/stack.ts";
import { ignoring } from "../core/errors.ts";
import type { Runtime } from "../core/store/runtime.ts";

/** CDK or a template's parameter can give a source a table that sakuin.yml does not name. The catalog knows which. */
export async function withDeployedTables(runtime: Runtime, stack: Stack): Promise<Stack> {
  // A command that needs the catalog says so itself. `estimate` and `import` work without one.
  const catalogs = (await readCatalogs(runtime).catch(ignoring("store.no-table", "store.rejected"))) ?? [];
  const named = stack.config.sources.map((source) => listedTable(stack, source) ?? tableName(stack, source.name));
  const declared = new Map(stack.config.indexes.map((index) => [index.name, index]));
  return withTables(stack, (source) => {
    if (listedTable(stack, source)) return undefined;
    const [table, another] = new Set(
      catalogs.flatMap((each) => tablesOfSource(each, declared.get(each.index), source.name)),
    );
    // Another source's table means that the file has moved an index, and has not been deployed since.
    return another !== undefined || named.includes(table ?? "") ? undefined : table;
  });
}
