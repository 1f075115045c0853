// The settings that the server put in the page, and helpers for elements and hints.

export const byId = (id) => document.getElementById(id);

export const setup = JSON.parse(byId("setup").textContent);

export function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

/** Leaves equal text alone, so that a screen reader doesn't say it again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

const TOUCH_ONLY = matchMedia("(hover: none)");

/** One of two hints, for a keyboard or for a finger. */
export const byDevice = (keyboard, touch) => (TOUCH_ONLY.matches ? touch : keyboard);

/** How to give a command, for a hint: "press U", or on a tablet "tap Undo". */
export const howTo = (key, button) => byDevice(`press ${key}`, `tap ${button}`);

export function say(message) {
  setText("message", message);
}
