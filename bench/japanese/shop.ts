// A made-up Japanese shop and searches of it, all model-labelled. The two text files explain their own forms.
// Which items are right follows from labels that no index holds, so no search engine has a say in it.
import { readFileSync } from "node:fs";

export interface ShopItem {
  readonly product_id: string;
  readonly name: string;
  readonly category: string;
}

export interface ShopSearch {
  readonly q: string;
  /** The way of typing that it stands for, such as "romaji". */
  readonly kind: string;
  /** Not to be looked at while tuning. */
  readonly heldOut: boolean;
  /** The ids of the right items. */
  readonly right: ReadonlySet<string>;
}

export interface Shop {
  readonly items: readonly ShopItem[];
  readonly searches: readonly ShopSearch[];
}

interface Line {
  readonly section: string;
  readonly head: string;
  readonly body: string;
}

interface Choice {
  readonly text: string;
  readonly labels: readonly string[];
}

export function loadJapaneseShop(): Shop {
  const labelled = linesOf("catalogue.txt")
    .flatMap(({ section, head, body }) =>
      combinations(body.split(" / ").map(choicesOf)).map((choices) => ({
        name: choices.map(({ text }) => text).join(" "),
        category: section,
        labels: [head, ...choices.flatMap(({ labels }) => labels)],
      })),
    )
    .map((item, place) => ({ ...item, product_id: `ja-${String(place + 1).padStart(4, "0")}` }));

  const searches = linesOf("searches.txt").map(({ section, head, body }) => {
    const right = labelled.filter(({ labels }) => body.split(" ").every((label) => labels.includes(label)));
    return {
      q: head.replace(/^\* /, ""),
      kind: section,
      heldOut: head.startsWith("* "),
      right: new Set(right.map(({ product_id }) => product_id)),
    };
  });
  return { items: labelled.map(({ product_id, name, category }) => ({ product_id, name, category })), searches };
}

function linesOf(file: string): Line[] {
  const lines: Line[] = [];
  let section = "";
  for (const line of readFileSync(new URL(file, import.meta.url), "utf8").split(/\r?\n/)) {
    const [head = "", body = ""] = line.split(": ");
    if (line.startsWith("[")) section = line.slice(1, -1);
    else if (line && !line.startsWith("#")) lines.push({ section, head, body });
  }
  return lines;
}

function choicesOf(part: string): Choice[] {
  return part.split(", ").map((choice) => {
    const [text = "", labels] = choice.split("=");
    return { text, labels: labels?.split("+") ?? [text] };
  });
}

function combinations([first, ...rest]: readonly Choice[][]): Choice[][] {
  return first ? first.flatMap((choice) => combinations(rest).map((others) => [choice, ...others])) : [[]];
}
