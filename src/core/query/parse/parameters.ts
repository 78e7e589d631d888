import { quote } from "../../errors.ts";
import { isBlank } from "../../values/attribute.ts";
import { LIMITS, refuse } from "../limits.ts";

/** A request's parameters, decoded and in order. A name may repeat. */
export type Parameters = readonly (readonly [name: string, value: string])[];

/** Unlike URLSearchParams, refuses what is not UTF-8: a search for garbled text would quietly find nothing. */
export function parseQueryString(raw: string): Parameters {
  if (raw.length > LIMITS.queryStringCharacters)
    refuse(`The query string is over ${LIMITS.queryStringCharacters} characters.`);
  return raw
    .split("&")
    .filter((pair) => pair !== "")
    .map((pair) => {
      const [name = "", ...value] = pair.replaceAll("+", " ").split("=");
      return [percentDecode(name), percentDecode(value.join("="))];
    });
}

function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return refuse(`${quote(text)} is not percent-encoded UTF-8. Write a percent sign as %25.`);
  }
}

function valuesOf(parameters: Parameters, name: string): string[] {
  return parameters.filter(([other]) => other === name).map(([, value]) => value);
}

/** An untouched form field sends a blank value, which asks nothing. */
export function filledValues(parameters: Parameters, name: string): string[] {
  return valuesOf(parameters, name).filter((value) => !isBlank(value));
}

export function singleValue(parameters: Parameters, name: string): string | undefined {
  const [value, another] = filledValues(parameters, name);
  return another === undefined ? value : refuse(`Give ${name} only once.`);
}
