export type ErrorCode =
  | "config.invalid"
  | "usage.invalid"
  | "input.invalid"
  | "query.invalid"
  | "query.cursor"
  | "query.budget"
  | "auth.missing"
  | "auth.claim"
  | "route.unknown"
  | "route.method"
  | "index.unknown"
  | "index.building"
  | "index.undeployed"
  | "index.format"
  | "index.damaged"
  | "index.unmerged"
  | "item.missing"
  | "source.invalid"
  | "generation.retired"
  | "sync.stale"
  | "sync.deadline"
  | "sync.failed"
  | "work.taken"
  | "store.condition"
  | "store.conflict"
  | "store.throttled"
  | "store.unavailable"
  | "store.no-table"
  | "store.rejected"
  | "stream.trimmed"
  | "runtime.unsupported"
  | "local.failed";

/** Every expected failure. The message names the cause and is fit to show; the code is for programs. */
export class SakuinError extends Error {
  override readonly name = "SakuinError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is SakuinError {
  return error instanceof SakuinError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows a piece of input inside a message: quoted, escaped and short. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** What a log line says of a failure. Only an unforeseen one needs its stack. */
export function failureDetails(error: unknown): { reason: string; stack?: string } {
  const unforeseen = error instanceof Error && !(error instanceof SakuinError);
  return { reason: messageOf(error), ...(unforeseen && { stack: error.stack }) };
}

export function refuseInput(reason: string): never {
  throw new SakuinError("input.invalid", reason);
}

export function refuseUsage(reason: string): never {
  throw new SakuinError("usage.invalid", reason);
}

/** Adds a location, such as "line 3", to whatever input `work` refuses. */
export function within<T>(location: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, "input.invalid")) refuseInput(`${location}: ${error.message}`);
    throw error;
  }
}

/** For a promise's `catch`: it gives undefined for an error with one of these codes, and throws any other. */
export function ignoring(...codes: ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

/** Undefined if `work` fails with this code. */
export function unless<T>(code: ErrorCode, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ignoring(code)(error);
  }
}
