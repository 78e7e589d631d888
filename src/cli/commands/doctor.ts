import type { Command } from "commander";
import { LOCAL_STAGE } from "../../core/definition/stack.ts";
import { refuseUsage } from "../../core/errors.ts";
import { type CommonOptions, command, openSession } from "../command.ts";
import type { Finding } from "../doctor/check.ts";
import { examine } from "../doctor/examine.ts";
import { counted, printable, printJson } from "../terminal.ts";

const MARGIN = " ".repeat(18);

export const doctorCommand: Command = command(
  "doctor",
  "Check a deployed stack, and say how to fix what is wrong. It changes nothing.",
  ["sakuin doctor --stage prod"],
).action(run);

async function run(options: CommonOptions): Promise<void> {
  if (options.stage === LOCAL_STAGE) {
    const fix = 'Give its --stage. For "sakuin local", use "sakuin status".';
    refuseUsage(`doctor checks a stack on AWS. ${fix}`);
  }
  const findings: Finding[] = [];
  for await (const finding of examine(await openSession(options))) {
    findings.push(finding);
    if (options.json) continue;
    const { status, check, message, fix } = finding;
    console.log(status.padEnd(8) + check.padEnd(10) + printable(message));
    for (const line of fix?.split("\n") ?? []) console.log(MARGIN + printable(line));
  }

  const count = (wanted: Finding["status"]): number => findings.filter(({ status }) => status === wanted).length;
  if (options.json) printJson({ healthy: count("problem") === 0, findings });
  else console.log(`\n${counted(count("problem"), "problem")} and ${counted(count("warning"), "warning")}.`);
  if (count("problem") > 0) process.exitCode = 1;
}
