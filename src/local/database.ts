import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOCAL_STAGE } from "../core/definition/stack.ts";
import { messageOf, SakuinError } from "../core/errors.ts";
import { type Connection, connectionFor } from "../core/store/connection.ts";
import { isListening, startEmulator } from "./emulator.ts";
import { forwardTo } from "./forwarder.ts";
import { listenOnLoopback } from "./loopback.ts";

const REGION = "us-east-1";
/** How long the emulator of a run that was just killed may take to close its file. */
const HANDOVER = 5000;

export interface LocalDatabase {
  /** For applications, with any credentials. */
  readonly endpoint: string;
  /** For Sakuin's own clients, which need no forwarder. */
  readonly connection: Connection;
  /** Settles if the database is known to have ended. */
  readonly ended: Promise<unknown>;
}

/** A database that someone else runs. */
export function externalDatabase(endpoint: string): LocalDatabase {
  const connection = connectionFor(LOCAL_STAGE, endpoint);
  return { endpoint, connection, ended: new Promise(() => {}) };
}

/**
 * DynamoDB Local behind a loopback port. It keeps its data in memory, unless given a folder. It adds to `undo` the steps
 * that stop it, to be taken from the last to the first, also if it fails.
 */
export async function startDatabase(undo: (() => unknown)[], port: number, folder?: string): Promise<LocalDatabase> {
  const front = await listenOnLoopback(port, "--db-port");
  undo.push(front.close);
  const keyId = folder ? keyIdIn(folder) : newKeyId();
  const portFile = folder && join(folder, "emulator-port");
  if (portFile) await checkUnused(folder, portFile);
  const emulator = await startEmulator(folder);
  // The port closes first, so that no write reaches a database that is stopping. Closing it twice does no harm.
  undo.push(() => portFile && rmSync(portFile, { force: true }), emulator.stop, front.close);
  if (portFile) writeFileSync(portFile, `${emulator.port}`);
  front.serve(forwardTo(emulator.port, keyId, REGION));
  return {
    endpoint: front.url,
    connection: {
      ...connectionFor(LOCAL_STAGE, `http://127.0.0.1:${emulator.port}`),
      region: REGION,
      credentials: { accessKeyId: keyId, secretAccessKey: "local" },
    },
    ended: emulator.ended,
  };
}

function newKeyId(): string {
  return randomBytes(16).toString("hex");
}

/** The emulator names its file after the key id, so a later run needs the same one. */
function keyIdIn(folder: string): string {
  const file = join(folder, "key-id");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, newKeyId(), { mode: 0o600 });
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    throw new SakuinError("local.failed", `Cannot keep data in ${folder}: ${messageOf(error)}`);
  }
}

/** Two emulators on one file would number their stream records alike. A port, unlike a lock file, dies with its owner. */
async function checkUnused(folder: string, portFile: string): Promise<void> {
  const port = existsSync(portFile) && Number(readFileSync(portFile, "utf8"));
  const deadline = Date.now() + HANDOVER;
  while (port && (await isListening(port))) {
    if (Date.now() > deadline) {
      const message = `Another "sakuin local" is using ${folder}. Stop it, or, if there is none, delete ${portFile}.`;
      throw new SakuinError("local.failed", message);
    }
    await sleep(100);
  }
}
