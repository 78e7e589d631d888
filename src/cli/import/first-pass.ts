import type { SourceConfig } from "../../core/definition/config.ts";
import { defineIndex } from "../../core/definition/definition.ts";
import type { Stack } from "../../core/definition/stack.ts";
import { quote } from "../../core/errors.ts";
import { extract } from "../../core/format/extract.ts";
import { formatFor } from "../../core/format/layout.ts";
import { putUnits } from "../../core/store/units.ts";
import type { Item } from "../../core/values/attribute.ts";
import { valuesAt } from "../../core/values/paths.ts";
import { Duplicates, type Keep, keyOf } from "./duplicates.ts";
import type { Input } from "./input.ts";
import { readItems } from "./read-items.ts";
import { usesOf } from "./uses.ts";

export interface CheckedFile {
  readonly rows: number;
  /** Fewer than the rows if some share a key. */
  readonly items: number;
  /** About how many write units the items take. */
  readonly units: number;
  /** What can be written, but will not be found as the user may expect. */
  readonly warnings: readonly string[];
  /** Reads the file again, and gives one item for each key. */
  read(): AsyncIterable<Item>;
}

/** The first pass over a file, which keeps nothing but counts and hashes. */
export async function firstPass(
  input: Input & { readonly duplicates?: Keep },
  stack: Stack,
  source: SourceConfig,
  report: (checked: number) => void,
): Promise<CheckedFile> {
  const indexes = stack.config.indexes.filter((index) => index.source === source.name);
  const { fields, matched } = usesOf(stack.config, source);
  const layouts = indexes
    .map((index) => defineIndex(stack, index))
    .map((definition) => ({ id: "", format: formatFor(definition), definition }));
  const problems = new Map<string, { rows: number; firstKey: string }>();
  let absent = [...fields.flatMap((field) => field.from), ...matched];
  let count = 0;
  let units = 0;
  let divided = false;
  const onSplit = (): void => {
    divided = true;
  };
  const read = (): ReturnType<typeof readItems> => readItems({ ...input, onSplit }, stack.config, source);
  const duplicates = new Duplicates(source, input.duplicates);

  for await (const { item } of read()) {
    report(++count);
    duplicates.add(item);
    units += putUnits([item]);
    absent = absent.filter((path) => valuesAt(item, path).length === 0);
    const reported = layouts.flatMap((layout) => extract(layout, item).problems);
    const found = new Set(reported.map(({ field, reason }) => `Field ${field}: ${reason}`));
    for (const problem of found) {
      const { rows, firstKey } = problems.get(problem) ?? { rows: 0, firstKey: keyOf(item, source) };
      problems.set(problem, { rows: rows + 1, firstKey });
    }
  }
  await duplicates.check(read);

  const warnings = [...problems].map(
    ([problem, { rows, firstKey }]) =>
      `${problem} in ${rows} of the rows, first at the key ${firstKey}. The index will leave out what it cannot use.`,
  );
  const names = [...new Set(absent.map((path) => path.join(".")))].join(", ");
  if (count > 0 && names) warnings.push(`No row has ${names}. If the file has another name for it, give --map.`);
  if (count > 0 && input.split && !divided) {
    const lists = fields.filter((field) => field.many).flatMap((field) => field.from.map((path) => path.join(".")));
    const reason =
      lists.length > 0
        ? `It divides only the cells of ${[...new Set(lists)].join(", ")}.`
        : `It divides only fields with many: true, and ${source.name} has none.`;
    warnings.push(`--split ${quote(input.split)} matched no cell. ${reason}`);
  }
  const { items } = duplicates;
  return {
    rows: count,
    items,
    units: (units * items) / Math.max(1, count),
    warnings,
    read: () => duplicates.kept(read()),
  };
}
