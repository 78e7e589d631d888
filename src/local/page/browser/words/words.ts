import { askedFor } from "../address.ts";
import type { Failure } from "../state.ts";
import { ENGLISH } from "./english.ts";
import { JAPANESE } from "./japanese.ts";

export const language = (askedFor("lang") ?? navigator.language).startsWith("ja") ? "ja" : "en";
export const words = language === "ja" ? JAPANESE : ENGLISH;

/** A count that the read budget ended is only a lower bound. */
export function countText(count: number, exact = true): string {
  return count.toLocaleString(language) + (exact ? "" : "+");
}

export function explain({ code, reason, message }: Failure): string {
  if (reason) return words.refusals[reason];
  return code === "offline" ? words.offline : words.serverSaid(message ?? code);
}
