import { type Catalog, targetOf } from "../catalog/catalog.ts";
import { findIndex, type IndexConfig } from "../definition/config.ts";
import { type Definition, defineIndex } from "../definition/definition.ts";
import { LOCAL_STAGE, type Stack } from "../definition/stack.ts";
import { quote, SakuinError } from "../errors.ts";

/** What an index is meant to be, by which requests are checked. The ready generation may be older. */
export interface Declaration {
  readonly index: IndexConfig;
  readonly definition: Definition;
}

export type Declare = (catalog: Catalog) => Declaration;

/** For code that is deployed together with its configuration. */
export function asConfigured(stack: Stack): Declare {
  return ({ index: name }) => {
    const index = findIndex(stack.config, name);
    return { index, definition: defineIndex(stack, index) };
  };
}

/** For a program whose copy of the configuration may be older or newer than the deployed one. */
export function asDeployed({ config, stage }: Stack): Declare {
  return (catalog) => {
    const definition = targetOf(catalog)?.definition;
    if (definition && catalog.declared) return { index: catalog.declared, definition };
    const { name } = findIndex(config, catalog.index);
    const fix = stage === LOCAL_STAGE ? 'Start "sakuin local" with this file.' : "Deploy it with this release.";
    throw new SakuinError("index.building", `Index ${quote(name)} is not deployed. ${fix}`);
  };
}
