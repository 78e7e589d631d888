import type { PageIndex } from "../model.ts";
import { askedFor, endTyping, remember, type Typing } from "./address.ts";
import { listIndexes, search, suggest } from "./api.ts";
import {
  type Changes,
  changed,
  type Form,
  formFrom,
  lackingField,
  mistakenField,
  searchRequest,
  suggestRequest,
  valuesOf,
} from "./form.ts";
import { pointerReleased } from "./pointer.ts";
import { type HitPage, state, update } from "./state.ts";

const TYPING_PAUSE = 120;
const BUILD_POLL = 1000;

/** Aborted by the next search, so that an answer to an earlier form is never taken for a current one. */
let running = new AbortController();

/** Also what "Try again" does, since a search may have failed because sakuin.yml has changed. */
export async function load(): Promise<void> {
  const answer = await listIndexes();
  if (answer.failure) return update({ failure: answer.failure });
  const indexes = answer.value;
  const asked = askedFor("index");
  const index = asked ? indexes.find(({ name }) => name === asked) : indexes[0];
  update({ indexes, index, failure: undefined, ...(index?.version !== state.index?.version && { pages: [] }) });
  followAddress();
}

export function followAddress(): void {
  if (!state.index) return;
  endTyping();
  show(formFrom(state.index, new URLSearchParams(location.search)), 0);
}

export function change(changes: Changes, typing?: Typing): void {
  if (!state.index) return;
  // "Exactly as typed" was asked of one text, and ends with it.
  const retyped = changes.q && `${changes.q}` !== `${valuesOf(state.form, "q")}`;
  const form = changed(state.form, retyped ? { match: [], ...changes } : changes);
  remember(state.index, state.form, form, typing);
  show(form, typing ? TYPING_PAUSE : 0);
}

/** The same search again, with as many pages as were shown. The item that was just written is marked. */
export function refresh(written?: string): void {
  show(state.form, 0, state.pages.length);
  update({ written });
}

export async function showMore(): Promise<void> {
  const { index, form, pages, current, more } = state;
  const { signal } = running;
  const cursor = pages.at(-1)?.cursor;
  if (!index || !cursor || !current || more === "loading") return;
  update({ more: "loading" });
  const answer = await search(index, searchRequest(index, form, cursor), signal);
  await pointerReleased();
  if (signal.aborted) return;
  update(answer.failure ? { more: answer.failure } : { more: undefined, pages: [...pages, answer.value] });
}

function show(form: Form, delay: number, pageCount = 1): void {
  const { index } = state;
  running.abort();
  running = new AbortController();
  const { signal } = running;
  update({ form, current: false, failure: undefined, more: undefined, written: undefined, suggestions: undefined });
  if (!index || mistakenField(index, form)) return;
  if (lackingField(index, form) !== undefined) update({ pages: [], suggestions: [] });
  else setTimeout(() => signal.aborted || run(index, form, pageCount, signal), delay);
}

async function run(index: PageIndex, form: Form, pageCount: number, signal: AbortSignal): Promise<void> {
  const pages: HitPage[] = [];
  const typed = suggestRequest(index, form);
  const suggesting = typed ? suggest(index, typed, signal) : [];
  do {
    const answer = await search(index, searchRequest(index, form, pages.at(-1)?.cursor ?? undefined), signal);
    await pointerReleased();
    if (signal.aborted) return;
    if (answer.failure) {
      if (answer.failure.code === "index.building")
        setTimeout(() => signal.aborted || run(index, form, pageCount, signal), BUILD_POLL);
      return update({ failure: answer.failure, suggestions: [] });
    }
    pages.push(answer.value);
  } while (pages.length < pageCount && pages.at(-1)?.cursor);
  update({ pages, current: true, failure: undefined });

  const suggestions = await suggesting;
  await pointerReleased();
  if (!signal.aborted) update({ suggestions });
}
