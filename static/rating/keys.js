// Single-key commands for a page.

/** Such as "a", "3", "?", "Space", "Shift+ArrowLeft" or "Control+z". Command counts as Control. */
export function keyName(event) {
  // Some layouts need Shift for digits, and others have no Latin letters, so use the key's position.
  const place = /^(?:Digit|Key)(.)$/.exec(event.code)?.[1];
  const byPlace = place && event.key !== "?" && (/\d/.test(place) || /^[^ -~]$/.test(event.key));
  const key = byPlace ? place : event.key === " " ? "Space" : event.key;
  const control = event.ctrlKey || event.metaKey ? "Control+" : "";
  const shift = event.shiftKey && (control || key.length > 1) ? "Shift+" : "";
  return `${control}${event.altKey ? "Alt+" : ""}${shift}${key.length === 1 ? key.toLowerCase() : key}`;
}

/**
 * Run `commands[keyName]` on each key, except while the person types or a dialog is open.
 * A command that returns false leaves the key to the browser. Only arrows repeat when held, so that a key
 * held down by accident decides nothing. Each key is offered to the `keypad` first.
 */
export function onKeys(commands, keypad) {
  document.addEventListener("keydown", (event) => {
    const name = keyName(event);
    if (belongsToControl(event, name)) return;
    if (!event.repeat && keypad.press(name)) return event.preventDefault();
    if (!Object.hasOwn(commands, name)) return;
    if ((event.repeat && !name.includes("Arrow")) || commands[name](event) !== false) event.preventDefault();
  });
}

function belongsToControl({ target, isComposing, defaultPrevented }, name) {
  // A key that has just closed a dialog arrives here too, already handled.
  if (isComposing || defaultPrevented || document.querySelector("dialog[open]")) return true;
  if (target.closest("textarea, select, input:not([type=radio], [type=checkbox])")) return true;
  return (name === "Space" || name === "Enter") && target.closest("a, button, summary, input") !== null;
}
