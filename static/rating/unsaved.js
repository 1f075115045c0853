// A copy of unsaved work in the browser's storage, so that closing the tab loses none of it.
//
// It holds offsets, labels and answers. Comments and reasons for skipping may quote a note, so they are never stored.

import { setup } from "./page.js";
import { insist, taskUrl } from "./server.js";

const ANYONES = "unsaved ";
const PREFIX = `${ANYONES}${setup.owner} `;
const KEPT_MS = 30 * 24 * 3600 * 1000;

/** A browser's policy may forbid storage, or it may be full. The open tab still holds the work. */
function withStorage(act) {
  try {
    return act(localStorage);
  } catch {
    return undefined;
  }
}

/** After a backup is restored, a task's id may belong to another item. This number tells the two apart. */
const checksum = ({ text }) => [...text].reduce((sum, char) => (sum * 31 + char.codePointAt(0)) | 0, 0);

const storable = ({ marks, answers, state }) => ({ marks: [...marks], answers, state });

export function keepCopy({ id, task, version, saves, seconds, guidelinesVersion, saved, work }) {
  const copy = { version, saves, seconds, guidelinesVersion, saved: storable(saved), work: storable(work) };
  const json = JSON.stringify({ ...copy, checksum: checksum(task), at: Date.now() });
  withStorage((storage) => storage.setItem(PREFIX + id, json));
}

export const dropCopy = (id) => withStorage((storage) => storage.removeItem(PREFIX + id));

/** Whether the task has been finished elsewhere since, or a restored backup has replaced what the copy builds on. */
function isOutdated(copy, task) {
  const untouched = copy.saves.includes(`${task.version} ${task.save_id}`);
  return !untouched && (task.state !== "open" || task.version <= copy.version);
}

/** Each copy that an earlier tab left for this rater and study, with its task as the server has it now. */
export async function* copiesLeft() {
  const stored = withStorage(Object.entries) ?? [];
  for (const [key, json] of stored.filter(([key]) => key.startsWith(ANYONES))) {
    const [id, copy] = [key.slice(PREFIX.length), JSON.parse(json)];
    // Other people's old copies go too, since they may never come back to this computer.
    if (!(Date.now() - copy.at < KEPT_MS)) localStorage.removeItem(key);
    else if (key.startsWith(PREFIX)) {
      const { ok, status, data: task } = await insist("GET", taskUrl(id));
      if (ok && checksum(task) === copy.checksum && !isOutdated(copy, task)) yield { task, copy };
      else if (ok || status === 404) dropCopy(id);
    }
  }
}
