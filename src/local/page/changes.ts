// What the page and its routes say to each other. Columns go by title, and values are the text of a form.

import * as z from "zod";
import type { ENGLISH } from "./browser/words/english.ts";

const editSchema = z.strictObject({
  column: z.string(),
  /** The text of the draft, which tells whether someone else has changed the value since. */
  before: z.string(),
  after: z.string(),
});

export const requestSchema = z.strictObject({
  /** "open" writes nothing: it answers with the drafts of an item, or of a new one if there is no key. */
  action: z.enum(["open", "add", "edit", "delete", "login"]),
  version: z.string(),
  /** The values of the key attributes, in their order. None for a new item. */
  key: z.array(z.string()).readonly(),
  /** Only the columns that were touched. */
  edits: z.array(editSchema),
});

export type Edit = z.output<typeof editSchema>;
export type ItemRequest = z.output<typeof requestSchema>;

/** A column as the editor first shows it. */
export interface Draft {
  readonly column: string;
  /** A list has a member to a line. A map, a path through a list, and a joined or computed value are locked, and have no text. */
  readonly form: "value" | "list" | "locked";
  readonly text: string;
}

export interface Written {
  /** How long the index took to follow. */
  readonly milliseconds: number;
  /** Why the hits will not be what one would expect. With "unchanged" and "sameTime", nothing was written. */
  readonly note?: "excluded" | "earlierRow" | "laterRow" | "unchanged" | "sameTime";
}

export type Reason = keyof typeof ENGLISH.refusals;

/** The page words a reason in its own language, and shows it at the column if there is one. */
export class Refusal extends Error {
  readonly reason: Reason;
  readonly column?: string;

  constructor(reason: Reason, column?: string) {
    super(reason);
    this.reason = reason;
    this.column = column;
  }
}

export function refuse(reason: Reason, column?: string): never {
  throw new Refusal(reason, column);
}
