// A menu applies as soon as it changes. The report is replaced in place, so that the keyboard stays on the menu.
import { send } from "../common/server.js";

const main = document.querySelector("main");
let latest;

main.addEventListener("change", async ({ target: { form } }) => {
  if (!form?.matches(".menus")) return;
  const address = `?${new URLSearchParams(new FormData(form))}`;
  latest = address;
  main.setAttribute("aria-busy", "true");
  const { status, text } = await send("GET", address);
  if (address !== latest) return;
  main.removeAttribute("aria-busy");
  // A progress bar, an error or the sign-in page needs a page of its own.
  if (status !== 200) return location.assign(address);
  const focused = document.activeElement.id;
  const opened = [...main.querySelectorAll("details[open]")].map((each) => each.id);
  main.replaceChildren(...new DOMParser().parseFromString(text, "text/html").querySelector("main").childNodes);
  history.replaceState(null, "", address);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  document.getElementById(focused)?.focus({ preventScroll: true });
});
