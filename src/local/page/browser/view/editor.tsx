import type { TargetedEvent, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Draft } from "../../changes.ts";
import type { Column } from "../../model.ts";
import { relativeTimeOf, timeOf, zoneOf } from "../../times.ts";
import { closeEditor, submit, type } from "../editing.ts";
import { clockIn, excerpt, leavesAt } from "../hits.ts";
import type { Editor, Loaded } from "../state.ts";
import { explain, words } from "../words/words.ts";

const LONGEST_LINE = 80;

/** Edits a hit's source item, or adds one. If the write is refused, it stays open and says why at the field. */
export function EditorDialog({ index, editor, overdue }: Loaded & { editor: Editor }): VNode {
  const { hit, drafts, saving, failure } = editor;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  useLayoutEffect(() => {
    const input = dialog.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    input?.focus();
    input?.closest(".entry")?.scrollIntoView({ block: "center" });
  }, [failure]);

  const save = (event: Event): void => {
    event.preventDefault();
    submit(index, hit ? "edit" : "add");
  };
  const atField = drafts.some(({ column }) => column === failure?.column);
  const problem = overdue > 0 ? words.overdue : failure && !atField && explain(failure);
  return (
    <dialog ref={dialog} aria-labelledby="editor-title" onClose={closeEditor}>
      <form aria-busy={saving} onSubmit={save}>
        <div class="entries">
          <h2 id="editor-title">{hit ? words.edit : words.add}</h2>
          <p class="hint">{words.editorHint(index.source)}</p>
          {drafts.map((draft) => {
            const column = index.columns.find(({ title }) => title === draft.column);
            return column && <Entry key={draft.column} column={column} draft={draft} editor={editor} />;
          })}
        </div>
        <footer>
          {problem && (
            <p class="problem" role="alert">
              {problem}
            </p>
          )}
          {hit && (
            <button
              type="button"
              class="danger"
              onClick={() => confirm(words.confirmDelete) && submit(index, "delete")}
            >
              {words.delete}
            </button>
          )}
          <button type="button" onClick={closeEditor}>
            {words.cancel}
          </button>
          <button type="submit" class="primary">
            {words.save}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

function Entry({ column, draft, editor }: { column: Column; draft: Draft; editor: Editor }): VNode {
  const id = `entry-${encodeURIComponent(column.title)}`;
  const { title, key, fields, required, origin } = column;
  const { hit, typed, failure } = editor;
  const locked = draft.form === "locked";
  const shown = locked ? leavesAt(hit, column.path).map((leaf) => leaf.text) : [typed.get(title) ?? draft.text];
  const text = shown.join(", ");
  const refused = failure?.column === title ? failure : undefined;
  const attributes = {
    id,
    value: text,
    disabled: locked || (hit !== undefined && key !== undefined),
    spellcheck: false,
    "aria-required": required,
    "aria-invalid": refused !== undefined,
    "aria-describedby": refused && `problem-${id}`,
    onInput: (event: TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) => type(title, event.currentTarget.value),
  };
  const notes = [
    key ? words.key : required && words.required,
    key === "binary" ? "base64" : (fields[0]?.type ?? key),
    draft.form === "list" && words.onePerLine,
    locked && words.readOnly,
  ];
  const zone = draft.form === "value" ? zoneOf(fields) : undefined;
  const time = zone === undefined ? undefined : (relativeTimeOf(text, Date.now(), zone) ?? timeOf(text, zone));
  const tall = draft.form === "list" || draft.text.length > LONGEST_LINE || /[\r\n]/.test(draft.text);
  return (
    <div class="entry">
      <label for={id}>
        {title} <small>{notes.filter(Boolean).join(" · ")}</small>
      </label>
      {tall ? <textarea {...attributes} rows={4} /> : <input {...attributes} autocomplete="off" />}
      {zone && !attributes.disabled && (
        <button type="button" onClick={() => type(title, "now")}>
          {words.now}
        </button>
      )}
      {zone && time !== undefined && <small>{[...clockIn(zone, time), zone].join(" ")}</small>}
      {origin && <small>{(origin.aggregate ? words.computed : words.joined)(origin)}</small>}
      {refused && (
        <p id={`problem-${id}`} class="problem" role="alert">
          {refused.reason === "changed"
            ? words.changedTo(excerpt([draft.text], LONGEST_LINE).join(""))
            : explain(refused)}
        </p>
      )}
    </div>
  );
}
