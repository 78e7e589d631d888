import type { Definition } from "../../core/definition/definition.ts";
import { extract } from "../../core/format/content.ts";
import { entriesOf } from "../../core/format/entries.ts";
import { type ItemId, itemId } from "../../core/format/item-id.ts";
import { formatFor, type Layout } from "../../core/format/layout.ts";
import { putUnits, READ_UNIT_BYTES, readUnits, sum } from "../../core/store/units.ts";
import { itemBytes } from "../../core/values/attribute.ts";
import { type Change, headOf, mean, type SampledItem, updatesOf, writeUnitsOf } from "./changes.ts";
import type { Sample } from "./sample.ts";

/** What DynamoDB adds to each row when it bills storage. */
const ROW_OVERHEAD_BYTES = 100;
/** Only its length matters here. */
const GENERATION = "estimate";

export interface Units {
  readonly writeUnits: number;
  readonly readUnits: number;
}

export interface ChangeEstimate extends Units {
  readonly change: "insert" | "update" | "delete";
  /** The one attribute that an update changes. */
  readonly attribute?: string;
}

export interface Estimate {
  /** Source items that belong in the index. */
  readonly items: number;
  /** Means for one change. There is no update of an attribute whose value is the same throughout the sample. */
  readonly changes: readonly ChangeEstimate[];
  readonly backfill: Units;
  /** Deleting the index once a successor of the same size has replaced it, in a table that holds just the two. */
  readonly sweep: Units;
  readonly storageBytes: number;
}

export function estimate(definition: Definition, sample: Sample): Estimate {
  const layout = { id: GENERATION, format: formatFor(definition), definition };
  const sampled = itemsIn(layout, sample);
  const items = sample.items.likely;

  const meanOf = (changes: readonly Change[]): Units => ({
    writeUnits: mean(changes.map((change) => writeUnitsOf(layout, change))),
    readUnits: mean(
      changes.map(
        ({ id, from }) =>
          readUnits(itemBytes(headOf(layout, id, { content: from })), true) + readUnits(sample.rowBytes, true),
      ),
    ),
  });
  const updates = updatesOf(layout, sampled);
  const insert = meanOf(sampled.map(({ id, content }) => ({ id, to: content })));
  const changes: ChangeEstimate[] = [
    { change: "insert", ...insert },
    ...[...updates].map(([attribute, each]): ChangeEstimate => ({ change: "update", attribute, ...meanOf(each) })),
    { change: "delete", ...meanOf(sampled.map(({ id, content }) => ({ id, from: content }))) },
  ];

  const stored = sampled.map(({ id, content }) => {
    const rows = [headOf(layout, id, { content }), ...entriesOf(layout, id, content)];
    return { rows: rows.length, bytes: sum(rows.map(itemBytes)), units: putUnits(rows) };
  });
  const total = (name: "rows" | "bytes" | "units"): number => items * mean(stored.map((each) => each[name]));
  const scanUnits = (sample.tableRows * sample.rowBytes) / READ_UNIT_BYTES;
  return {
    items,
    changes: sampled.length === 0 ? [] : changes,
    backfill: {
      writeUnits: Math.round(items * insert.writeUnits),
      readUnits: Math.round(items * insert.readUnits + scanUnits),
    },
    sweep: { writeUnits: Math.round(total("units")), readUnits: Math.round((2 * total("bytes")) / READ_UNIT_BYTES) },
    storageBytes: Math.round(total("bytes") + total("rows") * ROW_OVERHEAD_BYTES),
  };
}

/** A later row of the same item replaces an earlier one, as `latestPerPartition` has it. */
function itemsIn(layout: Layout, { rows }: Sample): SampledItem[] {
  const byId = new Map<ItemId, SampledItem>();
  for (const row of rows) {
    const { content } = extract(layout, row);
    const id = itemId(layout.definition, row);
    if (content) byId.set(id, { id, row, content });
  }
  return [...byId.values()];
}
