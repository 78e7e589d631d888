import stringWidth from "string-width";
import { CAN_SEGMENT } from "../core/values/words.ts";

/** Controls, line breaks and the marks that reorder text: all that could make a terminal show something else. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export interface Cell {
  readonly text: string;
  readonly right?: boolean;
}

/** One line that a terminal shows as it is. The escapes are JSON's, so a line of JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}

/** Writes to standard output, no faster than it is read. Gives false if nobody reads any more. */
export function write(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
}

export function printJson(value: unknown): void {
  console.log(printable(JSON.stringify(value)));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** string-width uses Intl.Segmenter. Where that would crash, a column of wide characters is merely ragged. */
function widthOf(text: string): number {
  return CAN_SEGMENT ? stringWidth(text) : [...text].length;
}

/** Lines whose columns align, wide characters and all. */
export function tableLines(header: readonly string[], body: readonly (readonly Cell[])[]): string[] {
  const titles = header.map((text, column) => ({ text, right: body.some((row) => row[column]?.right) }));
  const rows = [titles, ...body].map((row) =>
    row.map(({ text, right }) => ({ text: printable(text), width: widthOf(printable(text)), right })),
  );
  const widths = header.map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]?.width ?? 0), 0));
  const lines = rows.map((row) =>
    row.map(({ text, width, right }, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - width);
      return right ? padding + text : text + padding;
    }),
  );
  const rule = widths.map((width) => "-".repeat(width));
  return lines.toSpliced(1, 0, rule).map((cells) => cells.join("  ").trimEnd());
}
