import { deflateRawSync, inflateRawSync } from "node:zlib";
import { SakuinError } from "../errors.ts";
import type { Dictionary } from "../language/dictionary.ts";
import { rowKey, sortKeyOf } from "../store/row-key.ts";
import { MAX_TRANSACTION_WRITES, REVISION, ROW_KEY } from "../store/store.ts";
import { type Item, itemBytes } from "../values/attribute.ts";
import { type Content, sameContent } from "./content.ts";
import { entryWrites, unusableEntries } from "./entries.ts";
import type { Head, Step, StepOptions } from "./head.ts";
import type { ItemId } from "./item-id.ts";
import { pendingPartition, type Scope, shardOf } from "./keys.ts";
import type { Layout } from "./layout.ts";
import { projectionFromAttributes, projectionToAttributes } from "./projection.ts";
import { type Document, idOfDocument, readingsFor } from "./search/document.ts";
import { scopesOf } from "./tenants.ts";

// A change to a search index is the item's head, and a pending row in each scope that the item is in or has left. The
// row is keyed by the item's id, so a later change overwrites it. It overrides the scope's segments until it is merged.

const READINGS = "k";
/** With the largest item, this keeps a pending row below DynamoDB's 400 KB. */
const MAX_READINGS_BYTES = 100 * 1024;
/** Of the 4 MB that a transaction may hold, this leaves room for the head. */
const MAX_STEP_BYTES = 3 * 1024 * 1024;
/** A little under DynamoDB's 400 KB. */
const MAX_HEAD_BYTES = 390 * 1024;

export interface PendingChange {
  readonly id: ItemId;
  /** Undefined if the item has left the scope. */
  readonly document?: Document;
}

export function pendingSteps(
  layout: Layout,
  id: ItemId,
  head: Head,
  content: Content | undefined,
  options: StepOptions,
): Step[] {
  const { rewrite = false, dictionary } = options;
  const { definition } = layout;
  const isSame = !rewrite && sameContent(head.content, content);
  if (isSame && !head.unwritten) return [{ writes: [], head: { content } }];

  const scopes = new Set(scopesOf(definition, content));
  const left = [...(head.unwritten ?? []), ...scopesOf(definition, head.content)].filter((scope) => !scopes.has(scope));
  // A tenant that the item has left loses it before another gains it. A change that was cut off goes on where it stopped.
  const due = isSame ? [...(head.unwritten ?? [])] : [...new Set([...left, ...scopes])];
  if (!isSame && left.length > 0 && headBytes(content, due) > MAX_HEAD_BYTES) {
    // The head cannot list them all. So the earlier change is finished first, or else the item leaves its old scopes first.
    const between = head.unwritten ? head.content : undefined;
    if (head.unwritten || content) {
      return [
        ...pendingSteps(layout, id, head, between, { dictionary }),
        ...pendingSteps(layout, id, { content: between }, content, options),
      ];
    }
  }

  const values = content ? attributesOf(layout, content, dictionary) : {};
  const entries = entryWrites(unusableEntries(layout, id, head.content), unusableEntries(layout, id, content), rewrite);
  const rowsPerStep = Math.min(
    MAX_TRANSACTION_WRITES - 1 - entries.length,
    Math.floor(MAX_STEP_BYTES / itemBytes(values)),
  );
  const steps: Step[] = [];
  do {
    const pending = due.splice(0, rowsPerStep).map((scope) => ({
      ...rowKey(pendingPartition(layout, shardOf(layout, scope, id)), id),
      ...(scopes.has(scope) && values),
    }));
    const unwritten = due.length > 0 ? [...due] : undefined;
    steps.push({ writes: steps.length === 0 ? entries : [], pending, head: { content, unwritten } });
  } while (due.length > 0);
  return steps;
}

function headBytes(content: Content | undefined, unwritten: readonly Scope[]): number {
  return unwritten.join().length + (content ? itemBytes(projectionToAttributes(content.projection)) : 0);
}

function attributesOf({ definition }: Layout, { projection }: Content, dictionary: Dictionary | undefined): Item {
  const attributes = projectionToAttributes(projection);
  let readings = dictionary ? readingsFor(definition, projection, dictionary) : [];
  for (; readings.length > 0; readings = readings.slice(0, readings.length >> 1)) {
    const packed = deflateRawSync(JSON.stringify(readings));
    if (packed.length <= MAX_READINGS_BYTES) return { ...attributes, [READINGS]: { B: packed } };
  }
  return attributes;
}

/** What a pending row holds of its item's projection, as attributes: all but its key, revision and readings. */
export function projectedAttributesIn(row: Item): Item {
  const others = [...ROW_KEY.map(({ name }) => name), REVISION, READINGS];
  return Object.fromEntries(Object.entries(row).filter(([name]) => !others.includes(name)));
}

export function readPendingRow({ definition }: Layout, row: Item): PendingChange {
  const id = sortKeyOf(row);
  const projection = projectionFromAttributes(definition, row);
  if (!projection.values.some(Boolean)) return { id };
  // Under another item's id, it would not override its own item's document, and a merge would keep both.
  if (idOfDocument(definition, { projection, readings: [] }) !== id) throw corruptRow();
  try {
    const packed = row[READINGS]?.B;
    return { id, document: { projection, readings: packed ? JSON.parse(inflateRawSync(packed).toString()) : [] } };
  } catch (cause) {
    throw corruptRow(cause);
  }
}

function corruptRow(cause?: unknown): SakuinError {
  return new SakuinError("index.damaged", "A pending row is corrupt. Run sakuin verify --repair.", { cause });
}
