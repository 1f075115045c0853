// Keeps the edits on the server as they are made, and holds the page open until they are there.

import { call, inTurn } from "./server.js";

const RETRY_MS = 5000;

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
    try {
      ({ revision, edited } = await call("PUT", data.draft, { source, revision }));
      kept = source;
      if (failed) report();
      failed = false;
      overwrite.hidden = true;
    } catch (error) {
      failed = true;
      overwrite.hidden = error.status !== 409;
      report(`${error.message} Your latest changes are only in this window.`);
      if (!error.status || error.status >= 500) setTimeout(keep, RETRY_MS);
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
