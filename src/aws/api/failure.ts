import { type ErrorCode, hasCode, SakuinError } from "../../core/errors.ts";

export interface Failure {
  readonly status: number;
  readonly code: string;
  readonly message: string;
  /** The service is at fault: neither the request, nor a build that is under way. */
  readonly ours: boolean;
}

/** The errors whose own message the caller gets. Others can name tables and roles. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  "query.invalid": 400,
  "query.cursor": 400,
  "query.budget": 400,
  "auth.missing": 401,
  "auth.claim": 403,
  "route.unknown": 404,
  "index.unknown": 404,
  "item.missing": 404,
  "route.method": 405,
  "runtime.unsupported": 500,
  "index.building": 503,
  "index.format": 503,
  "index.unmerged": 503,
  "index.damaged": 500,
};

export function failureOf(error: unknown): Failure {
  if (!(error instanceof SakuinError)) {
    return { status: 500, code: "internal", message: "Something went wrong. The log has the cause.", ours: true };
  }
  const { code, message } = error;
  const status = STATUSES[code];
  if (status) return { status, code, message, ours: status >= 500 && code !== "index.building" };
  return hasCode(error, "store.throttled", "store.unavailable", "store.conflict", "sync.deadline")
    ? { status: 503, code, message: "The index cannot be read just now. Try again.", ours: true }
    : {
        status: 500,
        code,
        message: "The index cannot be read until its operator acts. The log has the cause.",
        ours: true,
      };
}
