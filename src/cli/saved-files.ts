import { readdir, readFile, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { messageOf, refuseInput, within } from "../core/errors.ts";
import { parseJson, parseSaved, type Saved } from "../core/maintain/replay/saved.ts";
import { isBlank } from "../core/values/attribute.ts";

const EVENT_EXTENSIONS = [".json", ".jsonl", ".ndjson"];
const MAX_FILE_BYTES = 256 * 1024 * 1024;
/** What Lambda names the objects that it writes to an S3 destination: a time, then a UUID. */
const S3_FAILURE_NAME = /\d{4}-\d\d-\d\dT[\d.]+-[\da-f-]{36}$/;

/** The file itself, or the event files anywhere under a folder. */
export async function listSavedFiles(path: string): Promise<string[]> {
  const refuse = (error: unknown): never => refuseInput(`Cannot read ${path}: ${messageOf(error)}`);
  if (!(await stat(path).catch(refuse)).isDirectory()) return [path];
  const files = (await readdir(path, { recursive: true, withFileTypes: true }).catch(refuse))
    .filter((entry) => !entry.isDirectory())
    .filter(({ name }) => EVENT_EXTENSIONS.includes(extname(name).toLowerCase()) || S3_FAILURE_NAME.test(name))
    .map((entry) => join(entry.parentPath, entry.name));
  if (files.length > 0) return files.sort();
  return refuseInput(`${path} holds no ${EVENT_EXTENSIONS.join(", ")} files.`);
}

/** One JSON document, or one on each line. */
export async function readSavedFile(file: string): Promise<Saved[]> {
  const refuse = (error: unknown): never => refuseInput(`It cannot be read: ${messageOf(error)}`);
  if ((await stat(file).catch(refuse)).size > MAX_FILE_BYTES) refuseInput("It is over 256 MB. Split it.");
  const text = decode(await readFile(file).catch(refuse));
  const lines = text.split(/\r\n?|\n/);
  const [first, second] = lines.filter((line) => line.trim() !== "");
  if (first === undefined) refuseInput("It is empty.");
  if (second === undefined || !/^\s*\{.*\}\s*$/s.test(first)) return parseSaved(parseJson(text));

  return lines.flatMap((line, i) => (isBlank(line) ? [] : within(`Line ${i + 1}`, () => parseSaved(parseJson(line)))));
}

/** A garbled key would name another item, so bytes that are not UTF-8 are refused. */
function decode(bytes: Buffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return refuseInput("It is not UTF-8. Save it as UTF-8.");
  }
}
