import { type AttributeValue, type Item, isMissing, membersOf, type Path } from "../../core/values/attribute.ts";
import { parseDate } from "../../core/values/date-parser.ts";
import { parseDecimal } from "../../core/values/decimal.ts";
import { keywordOf } from "../../core/values/keyword.ts";
import { groupBy } from "../../core/values/maps.ts";
import type { TypeName } from "../../core/values/types.ts";
import { isSecretName, isSecretValue } from "./secrets.ts";

/** Every suffix of a word is a term to store, so prose is indexed by whole words. */
const LONG_TEXT = 200;
const CODE_NAME = /(^|[\s_-])(id|code|status|state|type|kind|category|role|sku|pk|sk)$/i;
const TIME_NAME = /(^|[\s_-])(at|on|date|time|timestamp|ttl|expires|created|updated|login)$|日時?$/i;
const EPOCH = /^[1-4]\d{9}(\d{3})?(\.\d+)?$/;
const CLOSING_TAG = /<\/(p|div|li|td|h[1-6]|span|a|b|strong)>/i;
const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u;

export const SECRET = "looks like a secret";

/** The values that a sample has at one path, missing ones aside. */
export interface Column {
  readonly path: Path;
  readonly values: readonly AttributeValue[];
}

interface Inferred {
  readonly type: TypeName;
  readonly many?: true;
  readonly substrings?: false;
  readonly html?: true;
}

export type Inference = Inferred | { readonly leftOut: string };

/** The top-level attributes, and the usual members of those that are maps. The most common come first. */
export function columnsOf(sample: readonly Item[]): Column[] {
  return membersByName(sample, [])
    .flatMap((column) => {
      const maps = column.values.flatMap((value): Item[] => (value.M ? [value.M] : []));
      // Names that few items share are data, such as ids, and have no place in a configuration.
      const usual = membersByName(maps, column.path).filter(({ values }) => values.length > maps.length / 2);
      return usual.length > 0 ? usual : [column];
    })
    .sort((a, b) => b.values.length - a.values.length || a.path.join().localeCompare(b.path.join(), "en"));
}

function membersByName(items: readonly Item[], parent: Path): Column[] {
  const members = items.flatMap((item) => Object.entries(item)).filter(([, value]) => !isMissing(value));
  const byName = groupBy(members, ([name]) => name);
  return [...byName].map(([name, group]) => ({ path: [...parent, name], values: group.map(([, value]) => value) }));
}

/** Whether a tenth of the values have kana. Kanji alone would not tell Japanese from Chinese. */
export function isJapanese({ values }: Column): boolean {
  return values.filter(({ S = "" }) => KANA.test(S)).length >= values.length / 10;
}

export function infer({ path, values }: Column): Inference {
  if (path.some(isSecretName) || values.some(isSecretValue)) return { leftOut: SECRET };
  const members = values.flatMap((value) => membersOf(value) ?? [value]);
  const texts = members.flatMap((member) => keywordOf(member) ?? []);
  if (texts.length < members.length) return { leftOut: "holds binary or nested values" };
  const lists = values.filter((value) => membersOf(value)).length;
  const inference = inferFromScalars(path, members, texts);
  // A text field accepts lists, so a few of them do not make it a keyword.
  const isText = inference.type === "text" && lists < values.length / 2;
  return lists === 0 || isText ? inference : { type: "keyword", many: true };
}

export function isName(path: Path): boolean {
  return /name|title|名/i.test(path.at(-1) ?? "");
}

function inferFromScalars(path: Path, values: readonly AttributeValue[], texts: readonly string[]): Inferred {
  const name = path.at(-1)?.replace(/([a-z])([A-Z])/g, "$1 $2") ?? "";
  const isDate = (text: string): boolean =>
    (!parseDecimal(text) || (TIME_NAME.test(name) && (EPOCH.test(text) || /^(19|20)\d{6}$/.test(text)))) &&
    parseDate(text, "UTC") !== undefined;
  if (texts.every(isDate)) return { type: "date" };
  if (CODE_NAME.test(name)) return { type: "keyword" };
  if (values.every((value) => value.N !== undefined)) return { type: "number" };
  if (values.some((value) => value.S === undefined)) return { type: "keyword" };

  const isMarkup = texts.filter((text) => CLOSING_TAG.test(text)).length >= texts.length / 2;
  if (isMarkup) return { type: "text", substrings: false, html: true };
  if (texts.join("").length > LONG_TEXT * texts.length) return { type: "text", substrings: false };
  const repeats = new Set(texts).size <= texts.length / 4;
  const codes = texts.every((text) => /^[!-~]*\d[!-~]*$/.test(text));
  return { type: !isName(path) && (repeats || codes) ? "keyword" : "text" };
}
