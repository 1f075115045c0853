// Active time: the time between a person's inputs, not counting long pauses or time in another window.

const IDLE_MS = 120_000; // longer than it takes to read a screenful

let last = performance.now();
let active = 0;
let away = false;

function tick() {
  const now = performance.now();
  if (!away && now - last < IDLE_MS) active += now - last;
  last = now;
}

function listen(names, leaving) {
  for (const name of names) {
    const note = (event) => {
      if (name === "blur" && event.target !== window) return;
      tick();
      away = leaving;
    };
    window.addEventListener(name, note, { capture: true, passive: true });
  }
}

listen(["keydown", "pointerdown", "pointermove", "wheel", "focus"], false);
listen(["blur"], true);

/** The active seconds since the last call. */
export function takeSeconds() {
  tick();
  const seconds = active / 1000;
  active = 0;
  return seconds;
}
