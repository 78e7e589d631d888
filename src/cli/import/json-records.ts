import { refuseInput as refuse, within } from "../../core/errors.ts";
import type { AttributeValue } from "../../core/values/attribute.ts";
import { type Input, readPieces } from "./input.ts";
import { JsonTree } from "./json-tree.ts";
import { MAX_JSON_LINES, MAX_JSON_SIZE, MAX_ROW_CHARACTERS, TOO_LARGE } from "./limits.ts";
import { isWorkbenchModel } from "./workbench.ts";

export interface JsonRecord {
  readonly value: AttributeValue;
  /** Where it starts. */
  readonly line: number;
}

/**
 * The records of a file of one or more JSON values. `recordsIn` gives the array of records that a value is or wraps,
 * or undefined if the value is itself a record. No more is held at a time than one item can take.
 */
export async function* jsonRecords(
  input: Input,
  recordsIn: (value: AttributeValue) => AttributeValue[] | undefined,
): AsyncGenerator<JsonRecord> {
  const tree = new JsonTree();
  let line = 1;
  let characters = 0;
  /** How far the file had been read when a record was last given out. */
  let released = { characters, line, size: tree.size };
  const outgrown = (): boolean =>
    characters - released.characters > MAX_ROW_CHARACTERS ||
    line - released.line > MAX_JSON_LINES ||
    tree.size - released.size > MAX_JSON_SIZE;
  /** Whether records have been taken out of the outermost object before its end. */
  let opened = false;

  function* release(values: AttributeValue[]): Generator<JsonRecord> {
    for (const value of values.splice(0)) {
      released = { characters, line, size: tree.size };
      yield { value, line: tree.startLines.get(value) ?? line };
    }
  }
  // A line that was cut short shows as a fault only on the next one.
  const location = (): string => {
    const start = tree.open.at(-1)?.line ?? line;
    return start < line ? `line ${line}, in the value that starts on line ${start}` : `line ${line}`;
  };

  for await (const piece of readPieces(input)) {
    line = piece.line;
    characters += piece.text.length;
    for (const value of within(location(), () => tree.read(piece.text, line))) {
      const records = recordsIn(value);
      if (opened && !records) refuse(`line ${line}: ${TOO_LARGE}`);
      opened = false;
      yield* release(records ?? [value]);
    }

    const [root, inner] = tree.open;
    if (root?.value.L) yield* release(root.value.L);
    // Until an object has outgrown any item, its key may be yet to come.
    if (!outgrown()) continue;
    const soFar = root?.name === undefined || !inner ? {} : { ...root.value.M, [root.name]: inner.value };
    if (isWorkbenchModel(soFar)) refuse("this NoSQL Workbench model is too large. Give a table's TableData alone.");
    const records = recordsIn({ M: soFar });
    if (!records?.[0]?.M) refuse(`${location()}: ${TOO_LARGE}`);
    opened = true;
    yield* release(records);
  }
  within(location(), () => tree.end());
}
