// A copy of unsaved work in the browser's storage, so that closing the tab loses none of it.
//
// It holds offsets, labels and answers. Comments and reasons for skipping may quote a note, so they are never stored.

import { setup } from "./page.js";
import { insist, taskUrl } from "./server.js";

const PREFIX = `unsaved ${setup.rater} ${setup.urls.next} `;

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

export function keepCopy({ id, task, version, seconds, guidelinesVersion, saved, work }) {
  const copy = { version, seconds, guidelinesVersion, saved: storable(saved), work: storable(work) };
  withStorage((storage) => storage.setItem(PREFIX + id, JSON.stringify({ ...copy, checksum: checksum(task) })));
}

export const dropCopy = (id) => withStorage((storage) => storage.removeItem(PREFIX + id));

/** Each copy that an earlier tab left for this rater and study, with its task as the server has it now. */
export async function* copiesLeft() {
  const stored = withStorage(Object.entries) ?? [];
  for (const [key, json] of stored.filter(([key]) => key.startsWith(PREFIX))) {
    const [id, copy] = [key.slice(PREFIX.length), JSON.parse(json)];
    const { ok, status, data: task } = await insist("GET", taskUrl(id));
    if (ok && checksum(task) === copy.checksum) yield { task, copy };
    else if (ok || status === 404) dropCopy(id);
  }
}
