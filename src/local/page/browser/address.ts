import type { PageIndex } from "../model.ts";
import { type Form, toParameters } from "./form.ts";

// The search is in the address, so it can be reloaded and shared, and Back gives the one before.

const TYPING_GAP = 1500;

export interface Typing {
  readonly name: string;
  readonly text: string;
}

let last: (Typing & { readonly at: number }) | undefined;

export function addressOf(index: PageIndex, form: Form): string {
  return `?${toParameters([["index", index.name], ...form, ["lang", askedFor("lang") ?? ""]])}`;
}

export function askedFor(name: string): string | undefined {
  return new URLSearchParams(location.search).get(name) ?? undefined;
}

/** Each change is a step in the history, except that a run of keys in one box is a single step. */
export function remember(index: PageIndex, before: Form, after: Form, typing?: Typing): void {
  const address = addressOf(index, after);
  if (address === addressOf(index, before)) return;
  const continues =
    typing &&
    typing.name === last?.name &&
    Date.now() - last.at < TYPING_GAP &&
    (typing.text.startsWith(last.text) || last.text.startsWith(typing.text));
  history[continues ? "replaceState" : "pushState"](null, "", address);
  last = typing && { ...typing, at: Date.now() };
}

export function endTyping(): void {
  last = undefined;
}
