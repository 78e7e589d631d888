import type { ComponentProps, VNode } from "preact";
import { useRef } from "preact/hooks";
import { endTyping } from "../address.ts";
import { change } from "../searching.ts";

type Props = Omit<ComponentProps<"input">, "value" | "name"> & {
  /** The parameter that the box sets. */
  readonly name: string;
  readonly value: string;
  /** For a parameter that has several boxes: all of its values, given this box's text. */
  readonly among?: (text: string) => string[];
};

/** A box that searches as one types. Half-typed Japanese, such as りn, is shown but not searched. */
export function TextInput({ name, value, among = (text) => [text], ...attributes }: Props): VNode {
  const composing = useRef<string | undefined>(undefined);
  const commit = (text: string): void => {
    composing.current = undefined;
    change({ [name]: among(text) }, { name, text });
  };
  // Preact lowers the case of an event's name only if elements have such a property, and they have none for this one.
  const oncompositionend = ({ target }: Event): void => commit((target as HTMLInputElement).value);
  return (
    <input
      autocomplete="off"
      spellcheck={false}
      {...{ ...attributes, oncompositionend }}
      value={composing.current ?? value}
      onInput={({ isComposing, currentTarget }) => {
        if (isComposing) composing.current = currentTarget.value;
        else commit(currentTarget.value);
      }}
      onChange={endTyping}
    />
  );
}
