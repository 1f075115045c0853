// A double click must not send a form twice: the browser would drop the first answer, and any new link or token in it.

// After a download the page stays, so the same form is allowed again after this long.
const SAME_AGAIN_MS = 10_000;

let last = { form: null, fields: "", at: 0 };

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const fields = String(new URLSearchParams(new FormData(form, event.submitter)));
  if (form === last.form && fields === last.fields && event.timeStamp - last.at < SAME_AGAIN_MS) event.preventDefault();
  else last = { form, fields, at: event.timeStamp };
});

// A quick server may answer before the second click, which would then press a button on the next page.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form?.getAttribute("method") === "post") {
    event.preventDefault();
  }
});

globalThis.addEventListener("pageshow", () => {
  last.form = null;
});
