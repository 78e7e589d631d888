// Does the task on standard input, and prints the outcome.
import { existsSync, readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { deserialize } from "node:v8";
import type { Outcome, Task } from "./own-process.ts";
import { Rig } from "./rig.ts";
import { type Measured, newReader, play } from "./visit.ts";

const STATUS = "/proc/self/status";

const { setup, dump, readers }: Task = deserialize(await buffer(process.stdin));
const rig = new Rig(setup);
for (const [table, rows] of dump) for (const row of rows) rig.tables.set(table, row, row);

const played: Measured[][] = [];
if (readers) {
  for (const requests of readers) played.push(await play(newReader(rig), requests));
} else {
  const { readUnits } = await rig.tables.billed(() => rig.runJobs());
  if (readUnits < 20) throw new Error("No segment was read, so none was merged.");
}
// On Linux, maxRSS starts at the size of the parent process.
const kilobytes = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))?.[1] : undefined;
const outcome: Outcome = { peak: Math.round(Number(kilobytes ?? process.resourceUsage().maxRSS) / 1024), played };
console.log(JSON.stringify(outcome));
