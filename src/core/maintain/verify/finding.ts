import type { Pace } from "../../store/pacer.ts";
import type { Item } from "../../values/attribute.ts";
import type { Checkpoint } from "./checkpoint.ts";

export interface Finding {
  /** Undefined for a row that belongs to no index. */
  readonly index?: string;
  /** `unusable` is no difference: it names a source value that the index leaves out, and no repair changes it. */
  readonly kind: "missing" | "stale" | "stray" | "corrupt" | "unusable";
  readonly what: "head" | "entry" | "document" | "manifest" | "page" | "row" | "value";
  /** The source item's key, where it can be known. */
  readonly key?: Item;
  /** The table and partition key of a row that names no item. Its sort key holds values, and is left out. */
  readonly row?: string;
  readonly field?: string;
  readonly reason?: string;
}

export interface VerifyOptions extends Pace {
  readonly repair: boolean;
  readonly report: (finding: Finding) => void;
  /** Returns once the stream has handled the writes made before the call. By default it waits `timing.streamLag`. */
  readonly catchUp?: () => Promise<void>;
  /** With one, the check goes on from where an earlier run stopped, and saves how far it comes. */
  readonly checkpoint?: Checkpoint;
  readonly onPage?: () => void;
}

export interface CheckContext extends VerifyOptions {
  /** Call between two pieces of work. It waits for the pacer, may save the progress, and fails when it is time to stop. */
  pause(): Promise<void>;
}
