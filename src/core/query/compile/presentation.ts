import type { Field, IndexConfig, Pin } from "../../definition/config.ts";
import { isSearchIndex } from "../../definition/definition.ts";
import { fold } from "../../values/fold.ts";
import type { Interpretation } from "../cursor.ts";
import { LIMITS, refuse } from "../limits.ts";
import { splitAtColon, wholeNumberOf } from "../parse/nodes.ts";
import type { Condition } from "../query.ts";
import { otherNumbersOf } from "../text/spelling.ts";
import type { Origin, SnippetRequest } from "./compiled.ts";
import { requireListedField, requireOneKeyword } from "./fields.ts";
import { centreOf } from "./place.ts";

// The parts of a search that shape its hits, and that only a search index has.

const DEFAULT_SNIPPET = 120;

export function compileDistinct(index: IndexConfig, name: string | undefined): Field | undefined {
  if (name === undefined) return undefined;
  const field = requireOneKeyword(index, name, "distinct");
  if (!isSearchIndex(index))
    refuse(`distinct needs a search index, and index "${index.name}" is a sorted one. Give it kind: search.`);
  return field.many ? refuse(`distinct needs one value for each item, and ${name} holds many.`) : field;
}

export function compileSnippets(index: IndexConfig, asked: readonly string[]): SnippetRequest[] {
  return asked.map(splitAtColon).map(([name, digits], i, all) => {
    const length = wholeNumberOf(digits) ?? DEFAULT_SNIPPET;
    const field = requireListedField(index, name);
    if (field.type !== "text") refuse(`snippet takes a text field, and ${name} is ${field.type}.`);
    if (all.slice(0, i).some(([earlier]) => earlier === name)) refuse(`snippet names ${name} twice.`);
    if (!Number.isInteger(length) || length < 1 || length > LIMITS.snippetCharacters) {
      refuse(
        `A snippet's length must be a whole number from 1 to ${LIMITS.snippetCharacters}, as in snippet=${name}:120.`,
      );
    }
    return { field, length };
  });
}

/** The place from which distances are measured. */
export function compileOrigin({ fields }: IndexConfig, conditions: readonly Condition[]): Origin | undefined {
  const [origin, another] = fields.flatMap((field) => {
    const centre = field.type === "geo" ? centreOf(field, conditions) : undefined;
    return centre === undefined ? [] : { field, centre };
  });
  return another
    ? refuse("A hit has one distance, so give near for only one field. Put the other circle in where.")
    : origin;
}

/** The keys of the items that are pinned for this `q`, in order. A pin on just these words hides those on other forms. */
export function pinnedFor({ pins = [] }: IndexConfig, q: string, corrected: Interpretation["corrected"]): Pin["items"] {
  if (pins.length === 0) return [];
  const corrections = new Map(corrected.map(([typed, correction]) => [fold(typed), fold(correction)]));
  const meant = fold(q)
    .split(" ")
    .flatMap((word) => (corrections.get(word) ?? word).split(" "));
  const forms = meant.map((word) => [word, ...otherNumbersOf(word)]);
  const isAlike = (words: readonly string[]): boolean =>
    words.length === forms.length && words.every((word, i) => forms[i]?.includes(word));
  const exact = pins.filter((pin) => pin.q === meant.join(" "));
  return (exact.length > 0 ? exact : pins.filter((pin) => isAlike(pin.q.split(" ")))).flatMap(({ items }) => items);
}
