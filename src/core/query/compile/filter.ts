import type { Field } from "../../definition/config.ts";
import type { Definition } from "../../definition/definition.ts";
import { quote } from "../../errors.ts";
import { type AttributeValue, isBlank } from "../../values/attribute.ts";
import { EVERYTHING } from "../../values/interval.ts";
import { scalarText } from "../../values/keyword.ts";
import { VALUE_TYPES } from "../../values/types.ts";
import type { FieldValue, Operator, Test } from "../../values/value-type.ts";
import { UNUSABLE } from "../../values/value-type.ts";
import { LIMITS, refuse } from "../limits.ts";
import type { Condition } from "../query.ts";
import { boxOf, circleOf } from "./place.ts";

/** All that a query asks of one field. */
export interface Filter {
  readonly field: Field;
  /** An item that has the field must meet every one. */
  readonly clauses: readonly Clause[];
  readonly acceptsMissing: boolean;
  /** Set if it says which items the caller may see. No part of the answer may then depend on an item that fails it. */
  readonly isVisibility?: true;
}

/** A term meets it if any of its tests accepts the term. A text meets it by any of the operands, and has no tests. */
export interface Clause {
  readonly operator: Operator | "exists";
  readonly operands: readonly string[];
  readonly tests: readonly Test[];
}

const ANY_TERM: Test = { accepts: () => true, intervals: [EVERYTHING], exact: true };

export function conditionsOf(field: Field): string[] {
  return [...VALUE_TYPES[field.type].operators, "exists", "orMissing"].filter(
    (name) => name !== "contains" || field.substrings !== false,
  );
}

/** An operand as text, which is how every value type reads it. */
export function textOf(name: string, operand: AttributeValue): string {
  const text = scalarText(operand);
  if (text === undefined) refuse(`${name} must be a string, number, boolean or valid Date.`);
  if (text.length > LIMITS.valueCharacters) refuse(`${quote(name)} is over ${LIMITS.valueCharacters} characters.`);
  return text;
}

/** Takes the conditions on one field. Undefined if they ask nothing. */
export function compileFilter(field: Field, conditions: readonly Condition[], now: number): Filter | undefined {
  const type = VALUE_TYPES[field.type];
  const comparisons = conditions.filter((condition) => condition.kind === "compare");
  for (const { operator } of comparisons) {
    if (type.operators.includes(operator)) continue;
    const name = quote(`${field.name}.${operator}`);
    refuse(`Unknown condition ${name}. A ${field.type} field takes ${conditionsOf(field).join(", ")}.`);
  }
  const flag = (kind: "exists" | "orMissing"): boolean | undefined => {
    const [value, another] = conditions.flatMap((condition) => (condition.kind === kind ? condition.value : []));
    return another === undefined ? value : refuse(`Give ${field.name}.${kind} only once.`);
  };

  const clauses = type.operators.flatMap((operator): Clause[] => {
    if (operator === "near") return [];
    if (operator === "within" || operator === "box") {
      const area = (operator === "box" ? boxOf : circleOf)(field, conditions);
      return area ? [{ operator, ...area }] : [];
    }
    const name = `${field.name}.${operator}`;
    const texts = comparisons.flatMap((each) => (each.operator === operator ? textOf(name, each.operand) : []));
    const operands = [...new Set(texts)].filter((text) => !isBlank(text)).sort();
    if (operator === "contains" && operands.length > 0 && field.substrings === false)
      refuse(`${field.name} has substrings: false, so it takes no contains. Search it with q=… and in=${field.name}.`);
    const testsOf = (operand: string): Test[] =>
      type.tests(operator, operand, field, now) ?? refuse(`${name} expects ${type.expected}, not ${quote(operand)}.`);
    // Repeating `eq` means "any of". Repeating anything else narrows.
    if (operator === "eq" && operands.length > 0) return [{ operator, operands, tests: operands.flatMap(testsOf) }];
    const each =
      operator === "contains" ? new Set(operands.flatMap((operand) => operand.trim().split(/\s+/))) : operands;
    return [...each].map((operand) => ({ operator, operands: [operand], tests: testsOf(operand) }));
  });

  const exists = flag("exists");
  const acceptsMissing = flag("orMissing") || (exists === false && clauses.length === 0);
  if (exists !== undefined)
    clauses.push({ operator: "exists", operands: [`${exists}`], tests: exists ? [ANY_TERM] : [] });
  return clauses.length > 0 ? { field, clauses, acceptsMissing } : undefined;
}

/** Whether the scope alone decides the filter: an item is only in the scopes of its own required values. */
export function isMetByScope({ require }: Definition, { field, clauses }: Filter): boolean {
  return require.includes(field.name) && clauses.every(({ operator }) => operator === "eq");
}

/** An unusable value meets no condition. */
export function accepts({ field, clauses, acceptsMissing }: Filter, terms: readonly FieldValue[]): boolean {
  if (terms.length === 0) return acceptsMissing;
  // `ne` must hold for every value.
  if (clauses.some((clause) => clause.operator === "ne" && !terms.every((term) => termMeets(term, clause))))
    return false;
  // Each condition may be met by another of many values. Of the values in a list of maps, one must meet all.
  return field.many
    ? clauses.every((clause) => terms.some((term) => termMeets(term, clause)))
    : terms.some((term) => clauses.every((clause) => termMeets(term, clause)));
}

/** Whether the filter is false of an item, and not just unknown. */
export function rejects(filter: Filter, terms: readonly FieldValue[]): boolean {
  if (terms.length === 0) return rejectsMissing(filter);
  if (!terms.includes(UNUSABLE)) return !accepts(filter, terms);
  // The usable values must fail it, whatever the unusable one may be.
  return filter.clauses.some(
    (clause) =>
      (clause.operator === "ne" || isExists(clause, false)) &&
      terms.some((term) => term !== UNUSABLE && !termMeets(term, clause)),
  );
}

/** Any comparison with a missing value is unknown. */
export function rejectsMissing({ clauses, acceptsMissing }: Filter): boolean {
  return !acceptsMissing && clauses.some((clause) => isExists(clause, true));
}

export function isExists({ operator, operands }: Clause, wanted: boolean): boolean {
  return operator === "exists" && operands[0] === `${wanted}`;
}

function termMeets(term: FieldValue, { tests }: Clause): boolean {
  return term !== UNUSABLE && tests.some((test) => test.accepts(term));
}
