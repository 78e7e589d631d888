import { quote, refuseUsage } from "../core/errors.ts";

/**
 * Stands in a number field of a hit where no JavaScript number would be right: the value has too many digits, or is no
 * number at all. It prints and serializes as it is stored, and arithmetic on it throws.
 */
export class InexactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    return this.text;
  }

  valueOf(): never {
    const advice = "Use String(value), and BigInt or a decimal library.";
    refuseUsage(`No JavaScript number is exactly ${quote(this.text)}. ${advice}`);
  }
}
