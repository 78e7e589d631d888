import { DateTime } from "luxon";
import type { Reasons } from "../../../core/query/answer.ts";
import { type Highlights, type Item, isItem, type Json, type Snippets } from "../../../instantsearch/answer.ts";
import type { PageIndex } from "../model.ts";
import type { HitPage } from "./state.ts";

// How the values of a hit read.

/** An item, and all that the answer says of it. */
export interface Hit {
  readonly item: Item;
  readonly highlights?: Highlights;
  readonly snippets?: Snippets;
  readonly distance?: number | null;
  readonly reasons?: Reasons | null;
}

/** The items, and then the related ones. */
export function hitsOf({ items, related = [], highlights, snippets, distances, reasons }: HitPage): Hit[] {
  return [...items, ...related].map((item, i) => ({
    item,
    highlights: highlights?.[i],
    snippets: snippets?.[i],
    distance: distances?.[i],
    reasons: reasons?.[i],
  }));
}

/** A single value, and where it is in the hit: `["lines", 1, "sku"]`. */
export interface Leaf {
  readonly path: readonly (string | number)[];
  readonly text: string;
}

export function keyOf({ columns }: PageIndex, hit: Item): string[] {
  return columns.filter(({ key }) => key).map(({ path }) => leavesAt(hit, path)[0]?.text ?? "");
}

/** Every value at a path, which may pass through lists. */
export function leavesAt(value: Json | undefined, path: readonly string[], at: Leaf["path"] = []): Leaf[] {
  if (value === undefined || value === null || value === "") return [];
  if (Array.isArray(value)) return value.flatMap((member, i) => leavesAt(member, path, [...at, i]));
  const [name, ...below] = path;
  if (name === undefined) return [{ path: at, text: textOf(value) }];
  return isItem(value) && Object.hasOwn(value, name) ? leavesAt(value[name], below, [...at, name]) : [];
}

function textOf(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(textOf).join(", ")}]`;
  if (!isItem(value)) return `${value}`;
  const members = Object.entries(value).map(([name, inner]) => `${name}: ${textOf(inner)}`);
  return `{ ${members.join(", ")} }`;
}

/** The day, and the time of day unless that is midnight. */
export function clockIn(zone: string, time: number): [day: string, clock?: string] {
  const local = DateTime.fromMillis(time, { zone });
  const day = local.toFormat("yyyy-MM-dd");
  return local.equals(local.startOf("day")) ? [day] : [day, local.toFormat("HH:mm:ss")];
}

const LEAD = 20;

/** Takes the pieces of `cutAtMatches`. A long text is cut to about `length`, starting just before its first match. */
export function excerpt(pieces: readonly string[], length: number): string[] {
  const [first = [], ...others] = pieces.map((piece) => [...piece]);
  const total = others.reduce((sum, piece) => sum + piece.length, first.length);
  const skipped = total > length && others.length > 0 && first.length > length / 2;
  const kept: string[] = [];
  let left = length;
  for (const piece of [skipped ? ["…", ...first.slice(-LEAD)] : first, ...others]) {
    if (piece.length > left) return [...kept, `${piece.slice(0, left).join("")}…`];
    kept.push(piece.join(""));
    left -= piece.length;
  }
  return kept;
}
