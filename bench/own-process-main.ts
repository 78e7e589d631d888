// Does the task on standard input, and prints the outcome.
import { buffer } from "node:stream/consumers";
import { deserialize } from "node:v8";
import type { Outcome, Task } from "./own-process.ts";
import { peakMegabytes } from "./peak-memory.ts";
import { Rig } from "./rig.ts";
import { type Measured, newReader, play } from "./visit.ts";

const { setup, dump, readers, mayRefuse }: Task = deserialize(await buffer(process.stdin));
const rig = new Rig(setup);
for (const [table, rows] of dump) for (const row of rows) rig.tables.set(table, row, row);

const played: Measured[][] = [];
if (readers) {
  for (const requests of readers) played.push(await play(newReader(rig, mayRefuse), requests));
} else {
  const { readUnits } = await rig.tables.billed(() => rig.runJobs());
  if (readUnits < 20) throw new Error("No segment was read, so none was merged.");
}
console.log(JSON.stringify({ peak: peakMegabytes(), played } satisfies Outcome));
