// Saves edits to the server as a draft, and warns before the page is closed with edits unsaved.

import { send } from "../common/server.js";

const RETRY_MS = 5000;

// Runs `work` one call at a time. Calls made meanwhile become a single further run.
export function inTurn(work) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(() => {
        waiting = false;
        return work();
      });
    }
    return last;
  };
}

// `report(error)` shows what went wrong, and `report()` clears it.
export function keepDraft(sheet, data, report) {
  const [status, discard, overwrite] = ["kept", "discard", "overwrite"].map((id) => document.getElementById(id));
  let { revision } = data;
  let edited = "edited" in data;
  let kept = sheet.text;
  let failed = false;
  let leaving = false;

  function show() {
    const waiting = failed ? "Changes not kept" : "Keeping your changes…";
    status.textContent = sheet.text !== kept ? waiting : edited ? "Kept as your draft" : "";
    discard.hidden = !edited;
  }

  const keep = inTurn(async () => {
    const source = sheet.text;
    if ((source === kept && !failed) || leaving) return;
    const answer = await send("PUT", data.draft, { source, revision });
    if (answer.ok) {
      ({ revision, edited } = answer.data);
      kept = source;
      if (failed) report();
      failed = false;
      overwrite.hidden = true;
    } else {
      failed = true;
      overwrite.hidden = answer.status !== 409;
      report(`${answer.data.detail} Your latest changes are only in this window.`);
      if (answer.lost) setTimeout(keep, RETRY_MS);
    }
    show();
  });

  sheet.area.addEventListener("input", show);
  overwrite.addEventListener("click", () => {
    revision = undefined;
    keep();
  });
  discard.addEventListener("submit", (event) => {
    leaving = confirm("Discard all your changes since the last version?");
    if (!leaving) event.preventDefault();
  });
  addEventListener("beforeunload", (event) => {
    if (sheet.text !== kept && !leaving) event.preventDefault();
  });
  show();
  return keep;
}
