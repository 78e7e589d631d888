import { listIndexes } from "./api.ts";
import { load, refresh } from "./searching.ts";
import { state, toast, update } from "./state.ts";
import { words } from "./words/words.ts";

const POLL = 1000;

/** While the page says that the server does not answer, asks it again. The message first stays for a whole pause. */
export async function watchForRecovery(saidOffline = false): Promise<void> {
  if (saidOffline && !(await listIndexes()).failure && saysOffline()) recover();
  setTimeout(watchForRecovery, POLL, saysOffline());
}

function saysOffline(): boolean {
  const failures = [state.failure, state.editor?.failure, state.more === "loading" ? undefined : state.more];
  return state.toast?.text === words.offline || failures.some((failure) => failure?.code === "offline");
}

/** Only the search is repeated, never a write. An open editor keeps the index that its drafts were made for. */
function recover(): void {
  const { editor, failure } = state;
  if (editor?.failure?.code === "offline") update({ editor: { ...editor, failure: undefined } });
  toast(words.online);
  if (failure && !editor) load();
  else refresh();
}
