import type { Field, IndexConfig } from "../../definition/config.ts";
import { fieldNamed } from "../../definition/definition.ts";
import { quote } from "../../errors.ts";
import { refuse } from "../limits.ts";

export function requireField({ fields }: IndexConfig, name: string): Field {
  const known = fields.map((field) => field.name).join(", ");
  const advice = name.includes(",") ? " For several, repeat the parameter." : "";
  return fieldNamed(fields, name) ?? refuse(`Unknown field ${quote(name)}. The fields are: ${known}.${advice}`);
}
