import { Document, isMap, visit } from "yaml";
import { MAX_FIELDS } from "../../core/config/schema.ts";
import type { KeyAttribute } from "../../core/definition/config.ts";
import { LOCAL_STAGE } from "../../core/definition/stack.ts";
import { quote } from "../../core/errors.ts";
import type { SampledTable } from "../../core/store/sample.ts";
import type { Path } from "../../core/values/attribute.ts";
import { pathText } from "../../core/values/paths.ts";
import { type Column, columnsOf, type Inference, infer, isJapanese, isName, SECRET } from "./infer.ts";

export interface Proposal {
  /** The text of a sakuin.yml. */
  readonly config: string;
  /** What was left out and why. They name attributes, never values. */
  readonly notes: readonly string[];
}

/** A configuration that indexes a table which the stack does not own. */
export function propose(table: SampledTable, stage: string, timeZone: string): Proposal {
  const { key, sample } = table;
  const notes: string[] = [];
  const fields = new Map<string, unknown>();
  const texts: Column[] = [];

  const inferred = columnsOf(sample).map((column) => ({ column, inference: infer(column) }));
  for (const { column, inference } of inferred.sort((a, b) => rankOf(a) - rankOf(b))) {
    const label = quote(column.path.join("."));
    const name = fieldName(column.path, fields);
    const from = pathText(column.path);
    if ("leftOut" in inference) {
      const isKey = key.some((attribute) => attribute.name === column.path[0]);
      if (!isKey) notes.push(`Left out ${label}: it ${inference.leftOut}.`);
      else if (inference.leftOut === SECRET) notes.push(`The key ${label} ${SECRET}, and every hit shows its key.`);
    } else if (fields.size === MAX_FIELDS) {
      notes.push(`Left out ${label}: an index has at most ${MAX_FIELDS} fields.`);
    } else if (name === from) {
      fields.set(name, inference.many || inference.substrings === false ? inference : inference.type);
    } else {
      fields.set(name, { ...inference, from });
    }
    if (fields.has(name) && "type" in inference && inference.type === "text") texts.push(column);
  }
  if (fields.size === 0) {
    const path = key.slice(0, 1).map(({ name }) => name);
    fields.set(fieldName(path, fields), { type: "keyword", from: pathText(path) });
    notes.push("The sample has nothing else to index, so the partition key is the only field.");
  }
  if (!table.streamArn) notes.push("The table has no stream. Turn it on, with any view type, before you deploy.");

  const source = sourceName(table.name);
  const [partitionKey, sortKey] = key.map(keyEntry);
  const existing = { [stage === LOCAL_STAGE ? "dev" : stage]: table.name };
  const document = new Document({
    timeZone,
    sources: { [source]: { partitionKey, sortKey, existing } },
    indexes: { [source]: { source, language: texts.some(isJapanese) ? "ja" : undefined, fields } },
  });
  // A key, a field and the list of stages each fit on one line.
  visit(document, {
    Pair(_, pair, ancestors) {
      const under = ancestors.filter(isMap).length;
      if (isMap(pair.value)) pair.value.flow = under >= 3 && String(pair.key) !== "fields";
    },
  });
  document.commentBefore = ` Proposed from ${sample.length} items. Each field adds to the cost: keep those that you will search or sort by.`;
  return { config: document.toString({ lineWidth: 0 }), notes };
}

/** An earlier text field ranks higher, and the first gives the suggestions, so a name goes first and prose last. */
function rankOf({ column, inference }: { column: Column; inference: Inference }): number {
  if ("leftOut" in inference || inference.type !== "text") return 0;
  if (inference.substrings === false) return 1;
  return isName(column.path) ? -1 : 0;
}

function keyEntry(attribute: KeyAttribute): KeyAttribute | string {
  return attribute.type === "string" ? attribute.name : attribute;
}

function sourceName(table: string): string {
  const name = table
    .replaceAll(".", "-")
    .replace(/^[_-]+/, "")
    .slice(0, 64);
  return /^(search-index)?$/i.test(name) ? "items" : name;
}

function fieldName(path: Path, taken: ReadonlyMap<string, unknown>): string {
  const name = path
    .join("_")
    .replace(/^[-\s]|[.\\]/g, "_")
    .slice(0, 60);
  let free = name;
  for (let n = 2; taken.has(free); n++) free = `${name}_${n}`;
  return free;
}
