import { date } from "./date.ts";
import { geo } from "./geo.ts";
import { keyword } from "./keyword.ts";
import { number } from "./number.ts";
import { text } from "./text.ts";

export const VALUE_TYPES = { text, keyword, number, date, geo } as const;

export type TypeName = keyof typeof VALUE_TYPES;
