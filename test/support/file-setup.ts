import { afterAll, inject } from "vitest";
import { openDatabase } from "./database.ts";

afterAll(await openDatabase(inject("emulatorPort")));
