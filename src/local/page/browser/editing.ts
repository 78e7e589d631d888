import type { Item } from "../../../instantsearch/answer.ts";
import type { ItemRequest, Written } from "../changes.ts";
import type { Column, PageIndex } from "../model.ts";
import { openItem, post } from "./api.ts";
import { valuesOf } from "./form.ts";
import { keyOf } from "./hits.ts";
import { refresh } from "./searching.ts";
import { type Editor, type Failure, state, toast, update } from "./state.ts";
import { explain, words } from "./words/words.ts";

/** The drafts come from the source table, since a hit may be behind it, or lack a value that is too large. */
export async function openEditor(index: PageIndex, hit?: Item): Promise<void> {
  const answer = await openItem(index, hit ? keyOf(index, hit) : []);
  refreshIfBehind(answer.failure);
  if (answer.failure) return toast(explain(answer.failure), true);
  if (state.editor) return;
  const proposed = hit ? [] : index.columns.map((column) => [column.title, proposal(index, column)] as const);
  const typed = new Map(proposed.filter(([, text]) => text !== ""));
  update({ toast: undefined, editor: { hit, drafts: answer.value, typed, saving: false } });
}

export function closeEditor(): void {
  update({ editor: undefined });
}

export function type(column: string, text: string): void {
  const { typed = [], failure } = state.editor ?? {};
  amend({ typed: new Map([...typed, [column, text]]), failure: failure?.column === column ? undefined : failure });
}

export async function submit(index: PageIndex, action: "add" | "edit" | "delete"): Promise<void> {
  if (!state.editor || state.editor.saving) return;
  const { hit, drafts, typed } = state.editor;
  const key = hit ? keyOf(index, hit) : [];
  const edits = drafts
    .map(({ column, text }) => ({ column, before: text, after: typed.get(column) ?? text }))
    .filter(({ before, after }) => action !== "delete" && before !== after);
  amend({ saving: true, failure: undefined });
  const failure = await write(index, { action, key, edits });
  const reopened = failure?.reason === "changed" ? await openItem(index, key) : undefined;

  // The dialog may have been closed meanwhile, and another opened.
  if (state.editor?.drafts !== drafts) return failure && toast(explain(failure), true);
  if (!failure || failure.reason === "notFollowed") {
    closeEditor();
    return failure && toast(explain(failure), true);
  }
  // The message shows the other writer's value, so saving again replaces that one value knowingly.
  const fresh = reopened?.failure ? undefined : reopened?.value.find(({ column }) => column === failure.column);
  amend({ saving: false, failure, drafts: drafts.map((draft) => (draft.column === fresh?.column ? fresh : draft)) });
}

/** The keys whose logins are under way. A second one would find the time unchanged, and say that nothing was written. */
const loggingIn = new Set<string>();

export async function logIn(index: PageIndex, hit: Item): Promise<void> {
  const key = keyOf(index, hit);
  if (loggingIn.has(JSON.stringify(key))) return;
  loggingIn.add(JSON.stringify(key));
  const failure = await write(index, { action: "login", key, edits: [] });
  loggingIn.delete(JSON.stringify(key));
  if (failure) toast(explain(failure), true);
}

async function write(index: PageIndex, request: Omit<ItemRequest, "version">): Promise<Failure | undefined> {
  const answer = await post<Written>(index, request);
  refreshIfBehind(answer.failure);
  if (answer.failure) return answer.failure;
  const { note, milliseconds } = answer.value;
  toast(note ? words.notes[note] : words.followed(milliseconds));
  const added = index.columns.filter(({ key }) => key).map(({ title }) => state.editor?.typed.get(title));
  refresh(JSON.stringify(request.action === "add" ? added : request.key));
  return undefined;
}

/** These refusals show that someone else has written since the hits were fetched. */
function refreshIfBehind(failure?: Failure): void {
  if (failure?.reason === "gone" || failure?.reason === "changed" || failure?.reason === "exists") refresh();
}

function amend(changes: Partial<Editor>): void {
  if (state.editor) update({ editor: { ...state.editor, ...changes } });
}

/** What a new item needs in order to show up in the search at hand. */
function proposal({ require }: PageIndex, { fields, rules, origin }: Column): string {
  if (origin) return "";
  const required = fields.find(({ name }) => require.includes(name));
  const rule = rules.find(({ operator }) => operator === "eq" || operator === "prefix");
  return (required && valuesOf(state.form, `${required.name}.eq`)[0]) ?? rule?.values[0] ?? "";
}
