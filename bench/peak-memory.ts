import { existsSync, readFileSync } from "node:fs";

const STATUS = "/proc/self/status";

/** This process's peak resident memory. On Linux, `maxRSS` would start at the size of the parent process. */
export function peakMegabytes(): number {
  const kilobytes = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))?.[1] : undefined;
  return Math.round(Number(kilobytes ?? process.resourceUsage().maxRSS) / 1024);
}
