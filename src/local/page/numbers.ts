import { narrow } from "../../core/values/comparison.ts";

/** Only groups of three count, since 1,5 and 0,125 may be decimals. A Japanese keyboard types the comma as 、. */
const GROUPED = /^[+-]?[1-9]\d{0,2}(?:[,、]\d{3})+(?:\.\d*)?$/;

/** Makes 1000 of 1,000, as people write it and the API does not. Any other text stays as it is. */
export function ungrouped(text: string): string {
  return GROUPED.test(narrow(text)) ? narrow(text).replace(/[,、]/g, "") : text;
}
