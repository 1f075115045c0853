// Which version of the guidelines the rater has been shown. A newer one is shown as soon as the page learns of it.

import { send } from "../common/server.js";
import { ask } from "./dialogs.js";
import { byId, setup } from "./page.js";

export let versionShown = setup.guidelinesRatedUnder;
let fetching = false;

const versionInPage = () => Number(byId("guidelines-text").dataset.version);

export async function showGuidelines() {
  byId("guidelines-changed").hidden = versionShown >= versionInPage();
  versionShown = versionInPage();
  await ask("guidelines");
}

/** While another dialog is open this waits for the next call, since the rater may be typing. */
export async function noticeGuidelines(latest = versionInPage()) {
  if (latest > versionInPage() && !fetching) {
    fetching = true;
    const { text } = await send("GET", location.pathname);
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("guidelines-text");
    if (fresh) byId("guidelines-text").replaceWith(fresh);
    fetching = false;
  }
  if (versionInPage() > versionShown && !document.querySelector("dialog[open]")) await showGuidelines();
}

/** Ask for the latest version. Each save's response gives it too, but an idle screen makes no saves. */
export async function checkGuidelines() {
  const answer = await send("GET", setup.urls.guidelines);
  if (answer.ok) await noticeGuidelines(answer.data.version);
}
