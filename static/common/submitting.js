// A double click must not send a form twice: the second would fail, or make a second thing, after the first succeeded.

// The page may never change, as after a download, so the same form can be sent again in the end.
const SAME_AGAIN_MS = 10_000;

let last = { form: null, fields: "", at: 0 };

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const fields = String(new URLSearchParams(new FormData(form, event.submitter)));
  if (form === last.form && fields === last.fields && event.timeStamp - last.at < SAME_AGAIN_MS) event.preventDefault();
  else last = { form, fields, at: event.timeStamp };
});

// A quick server has answered before the second click, which then lands on the next page's button.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && button.form?.getAttribute("method") === "post") {
    event.preventDefault();
  }
});

globalThis.addEventListener("pageshow", () => {
  last.form = null;
});
