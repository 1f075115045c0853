// Talking to the server, through restarts, lost connections and expired sessions.

import { send } from "../common/server.js";
import { signIn } from "./dialogs.js";
import { setup } from "./page.js";

const TIMEOUT_MS = 20_000;
const LONGEST_PAUSE_MS = 5_000;

export const taskUrl = (id, part = "") => `${setup.urls.task}${id}/${part}`;

/** As `send`, but a rater who was signed out signs in again first. */
export async function request(method, url, body) {
  for (;;) {
    const answer = await call(method, url, body);
    if (answer.status !== 401) return answer;
    await signIn(async () => (await call("GET", setup.urls.counts)).ok);
  }
}

const call = (method, url, body) =>
  send(method, url, body, { headers: { "X-Rater": setup.rater }, timeout: TIMEOUT_MS });

/** Send the same request until the server answers, calling `onLost(answer)` each time that it doesn't. */
export async function insist(method, url, body, onLost) {
  for (let pause = 250; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const answer = await request(method, url, body);
    if (!answer.lost) return answer;
    onLost?.(answer);
    await new Promise((resolve) => {
      const signal = AbortSignal.timeout(pause);
      signal.addEventListener("abort", resolve);
      window.addEventListener("online", resolve, { signal });
    });
  }
}
