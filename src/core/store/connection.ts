import type { DynamoDBClientConfig } from "@aws-sdk/client-dynamodb";
import { LOCAL_STAGE } from "../definition/stack.ts";

export const LOCAL_DATABASE_PORT = 4701;

/** Settings that suit any AWS SDK client. */
export type Connection = Pick<DynamoDBClientConfig, "region" | "credentials" | "retryStrategy" | "cacheMiddleware"> & {
  readonly endpoint?: string;
  readonly requestHandler: { connectionTimeout: number; requestTimeout: number; throwOnRequestTimeout: boolean };
};

type RetryStrategy = Extract<Connection["retryStrategy"], { acquireInitialRetryToken: unknown }>;

/**
 * Sakuin retries by itself, within its deadline. The SDK's second attempt is for a dropped connection, and never for a
 * throttle, which the pacer must see.
 */
const ONCE_MORE_UNLESS_THROTTLED: RetryStrategy = {
  acquireInitialRetryToken: async () => ({ getRetryCount: () => 0, getRetryDelay: () => 0 }),
  async refreshRetryTokenForRetry(token, { errorType, error }) {
    if (errorType !== "TRANSIENT" || token.getRetryCount() > 0) throw error;
    return { getRetryCount: () => 1, getRetryDelay: () => 0 };
  },
  recordSuccess() {},
};

/** Stage `local` never looks for credentials and never reaches AWS. Other stages use the SDK's usual sources. */
export function connectionFor(stage: string, endpoint?: string): Connection {
  const local = stage === LOCAL_STAGE;
  const settings = {
    retryStrategy: ONCE_MORE_UNLESS_THROTTLED,
    // The SDK has no time limits of its own. An emulator that shares its processor needs the longer one.
    requestHandler: local
      ? { connectionTimeout: 30_000, requestTimeout: 30_000, throwOnRequestTimeout: true }
      : { connectionTimeout: 2000, requestTimeout: 4000, throwOnRequestTimeout: true },
  };
  if (!local) return { ...settings, endpoint };
  return {
    ...settings,
    endpoint: endpoint ?? `http://127.0.0.1:${LOCAL_DATABASE_PORT}`,
    // An emulator answers so quickly that setting up each request anew would be a good part of its time.
    cacheMiddleware: true,
    ...localIdentity(),
  };
}

/** The dummy identity with which stage `local` signs. */
export function localIdentity(): { region: string; credentials: { accessKeyId: string; secretAccessKey: string } } {
  return { region: "us-east-1", credentials: { accessKeyId: "local", secretAccessKey: "local" } };
}
