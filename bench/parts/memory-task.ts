// Does the task on standard input, and prints this process's peak resident memory in megabytes.
import { existsSync, readFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { deserialize } from "node:v8";
import { Rig } from "../rig.ts";
import { newReader, parametersOf } from "../visit.ts";
import type { Task } from "./memory.ts";

const STATUS = "/proc/self/status";

const { setup, dump, steps }: Task = deserialize(await buffer(process.stdin));
const rig = new Rig(setup);
for (const [table, rows] of dump) for (const row of rows) rig.tables.set(table, row, row);

if (steps) {
  const ask = newReader(rig);
  for (const step of steps) await ask(parametersOf(step));
} else {
  const { readUnits } = await rig.tables.billed(() => rig.runJobs());
  if (readUnits < 20) throw new Error("No segment was read, so none was merged.");
}
// On Linux, maxRSS starts at the size of the parent process.
const kilobytes = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))?.[1] : undefined;
console.log(Math.round(Number(kilobytes ?? process.resourceUsage().maxRSS) / 1024));
