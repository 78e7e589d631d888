import type { Plan, Reasons } from "../../../core/query/answer.ts";
import type { Answer, Item } from "../../../instantsearch/answer.ts";
import type { Draft, Reason } from "../changes.ts";
import type { PageIndex } from "../model.ts";
import type { Form } from "./form.ts";

/** All that the page shows. Views only read it, and every change draws the page again. */
export interface State {
  readonly indexes: readonly PageIndex[];
  /** Undefined until the indexes have loaded, and if the address names none of them. */
  readonly index?: PageIndex;
  readonly form: Form;
  /** The last answers that came. They stay, dimmed, until others replace them. */
  readonly pages: readonly HitPage[];
  /** Whether `pages` answer `form`. */
  readonly current: boolean;
  /** Why the indexes or the first page did not come. */
  readonly failure?: Failure;
  /** Set while a further page is awaited, or after it has failed. */
  readonly more?: "loading" | Failure;
  /** For `form` alone. Undefined while they are awaited. */
  readonly suggestions?: readonly string[];
  readonly showsReasons: boolean;
  readonly editor?: Editor;
  /** The key, as JSON, of the item that was just written. */
  readonly written?: string;
  readonly toast?: { readonly text: string; readonly problem: boolean };
  /** How many requests have long been waiting for their answers. */
  readonly overdue: number;
  /** Of the window, in CSS pixels. */
  readonly width: number;
}

/** The state once there is an index to show. */
export interface Loaded extends State {
  readonly index: PageIndex;
}

/** An answer to `explain=true`. */
export interface HitPage extends Answer {
  readonly plan?: Plan;
  readonly reasons?: readonly (Reasons | null)[];
}

/** Why a request failed. The code is `offline` if nothing answered, and a refused write has a reason. */
export interface Failure {
  readonly code: string;
  readonly message?: string;
  readonly reason?: Reason;
  readonly column?: string;
}

export interface Editor {
  /** Undefined for a new item. */
  readonly hit?: Item;
  readonly drafts: readonly Draft[];
  /** The text of each column that was touched, by title. */
  readonly typed: ReadonlyMap<string, string>;
  readonly saving: boolean;
  readonly failure?: Failure;
}

export let state: State = {
  indexes: [],
  form: [],
  pages: [],
  current: false,
  showsReasons: false,
  overdue: 0,
  width: innerWidth,
};

let draw: (state: State) => void = () => {};

export function drawWith(view: (state: State) => void): void {
  draw = view;
  draw(state);
}

export function update(changes: Partial<State>): void {
  state = { ...state, ...changes };
  draw(state);
}

const TOAST_MILLISECONDS = 8000;

/** A problem stays until it is closed. */
export function toast(text: string, problem = false): void {
  const shown = { text, problem };
  update({ toast: shown });
  if (!problem) setTimeout(() => state.toast === shown && update({ toast: undefined }), TOAST_MILLISECONDS);
}
