import { Option } from "commander";
import { SakuinError } from "../core/errors.ts";
import { DEFAULT_RATES, type Pace, pacerFor } from "../core/store/pacer.ts";
import { parsePositive, type Session } from "./command.ts";

export interface RateOptions {
  readonly maxReadUnits?: number;
  readonly maxWriteUnits?: number;
}

export function rateOption(kind: "read" | "write", { ofSource = kind === "read" } = {}): Option {
  const share = ofSource ? ", and at most a quarter of what a source has provisioned" : "";
  const description = `${kind} units a second for this process (default: ${DEFAULT_RATES[kind]}${share}; no limit on stage local)`;
  return new Option(`--max-${kind}-units <number>`, description).argParser(parsePositive);
}

/** The first Ctrl-C finishes the page in hand and leaves the rest free for the next run. A second one just exits. */
export function paceOf(
  { runtime, stack }: Session,
  options: RateOptions,
  stopped: string,
): Pace & { signal: AbortSignal } {
  const controller = new AbortController();
  const stop = (): void => controller.abort(new SakuinError("sync.deadline", stopped));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
  const pacer = pacerFor(runtime, stack, { read: options.maxReadUnits, write: options.maxWriteUnits });
  return { pacer, signal: controller.signal };
}
