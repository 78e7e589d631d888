// An entry of `signedIn` is a claim's name, or a template that joins claims, such as "{sub}::{cognito:username}".

export interface ClaimTemplate {
  /** The text before the first claim. */
  readonly prefix: string;
  /** Each claim's name, with the text that follows it. */
  readonly parts: readonly { readonly claim: string; readonly suffix: string }[];
}

/** A bare name is a template of that one claim. */
export function parseClaimTemplate(text: string): ClaimTemplate {
  if (!/[{}]/.test(text)) return { prefix: "", parts: [{ claim: text, suffix: "" }] };
  const parts = [...text.matchAll(/\{([^{}]+)\}([^{}]*)/g)].map(([, claim = "", suffix = ""]) => ({ claim, suffix }));
  return { prefix: text.slice(0, text.search(/[{}]/)), parts };
}

/** What is wrong with an entry, if anything. */
export function claimTemplateMistake(text: string): string | undefined {
  if (/[{}]/.test(text.replace(/\{[^{}\s]+\}/g, ""))) {
    return 'put each claim\'s name in one pair of braces, with no spaces, as in "{sub}::{cognito:username}"';
  }
  if (text.includes("}{")) return 'put a separator such as "::" between claims, or two users could get the same value';
  return undefined;
}
