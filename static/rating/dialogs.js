// The screen's dialogs. Each is in the page already.

import { csrfToken, send } from "../common/server.js";
import { keyName } from "./keys.js";
import { byId, setText } from "./page.js";

const TYPING_PAUSE_MS = 700;

/** Open a dialog, and resolve to the value of the button that ends it, or "" for Escape. */
export function ask(id) {
  const dialog = byId(id);
  const listening = new AbortController();
  const options = { signal: listening.signal };
  dialog.showModal();
  return new Promise((resolve) => {
    const end = (value) => {
      listening.abort();
      dialog.close();
      resolve(value);
    };
    // "cancel" is handled as well as "close", which fires too late for a fast typist's next key.
    dialog.addEventListener("cancel", () => end(""), options);
    dialog.addEventListener("close", () => dialog.open || end(""), options);
    dialog.addEventListener(
      "submit",
      (event) => {
        event.preventDefault();
        end(event.submitter.value);
      },
      options,
    );
    dialog.addEventListener("keydown", (event) => pressButton(dialog, event), options);
  }).then((value) => (value === "" && "insistent" in dialog.dataset ? ask(id) : value));
}

/** A button's `data-key` presses it. While typing, only Enter does. Any other character starts the typing. */
function pressButton(dialog, event) {
  const name = keyName(event);
  const typing = event.target.matches("textarea, input");
  const button = [...dialog.querySelectorAll("[data-key]")].find((each) => each.dataset.key === name);
  if (button && !event.repeat && !event.isComposing && typing === (name === "Enter")) {
    event.preventDefault();
    button.click();
  } else if (!typing && !event.repeat && name.length === 1) {
    dialog.querySelector("[data-takes-typing]")?.focus(); // the character is then typed there
  }
}

/** Edit a comment. `keep(text)` is called at each pause in the typing, and when the dialog closes in any way. */
export async function askComment(comment, { onType, keep }) {
  const field = byId("comment-text");
  let pause;
  field.value = comment;
  field.oninput = () => {
    onType();
    clearTimeout(pause);
    pause = setTimeout(() => keep(typed("comment-text")), TYPING_PAUSE_MS);
  };
  await ask("comment");
  clearTimeout(pause);
  keep(typed("comment-text"));
}

/** A reason for skipping, or "". Typing only the number of a listed reason chooses that reason. */
export async function askSkipReason() {
  byId("skip-text").value = "";
  const choice = await ask("skip");
  if (choice !== "typed") return choice;
  const reason = typed("skip-text");
  return (
    [...byId("skip").querySelectorAll("[data-number]")].find((each) => each.dataset.number === reason)?.value ?? reason
  );
}

const typed = (id) => byId(id).value.replaceAll("\0", "").toWellFormed().trim();

let signingIn = null;

/** Hide the note until `isSignedIn()` holds. The person signs in without leaving the page, and so loses nothing. */
export function signIn(isSignedIn) {
  signingIn ??= new Promise((resolve) => {
    const dialog = byId("sign-in");
    const form = dialog.querySelector("form");
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const check = async () => {
      if (!(await isSignedIn()) || listening.signal.aborted) return;
      listening.abort();
      form.reset();
      document.body.classList.remove("locked");
      dialog.close();
      for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = csrfToken();
      signingIn = null;
      resolve();
    };
    const submit = async (event) => {
      event.preventDefault();
      setText("sign-in-fault", "");
      setText("sign-in-fault", await sendPassword(form));
      await check();
    };
    form.addEventListener("submit", submit, options);
    window.addEventListener("focus", check, options); // they may have signed in from another tab
    dialog.addEventListener("close", () => dialog.showModal(), options);
    document.body.classList.add("locked");
    dialog.showModal();
  });
  return signingIn;
}

/** What went wrong, or "". */
async function sendPassword(form) {
  if (!csrfToken()) await send("GET", form.action); // which sets the cookie
  const answer = await send("POST", form.action, new URLSearchParams(new FormData(form)));
  if (answer.redirected) return "";
  if (answer.status === 429) return "Too many tries. Wait a while, and keep this tab open.";
  if (!answer.status) return "The server can’t be reached. Try again in a moment.";
  return answer.ok ? "That password doesn’t match." : "The server couldn’t sign you in. Try again.";
}
