// Talking to the server, through restarts, lost connections and expired sessions.

import { signIn } from "./dialogs.js";
import { csrfToken, setup } from "./page.js";

const TIMEOUT_MS = 20_000;
const LONGEST_PAUSE_MS = 5_000;

export const taskUrl = (id, part = "") => `${setup.urls.task}${id}/${part}`;

/** `{ok, status, data, lost}`. `lost` means that the server gave no verdict, so that trying again may work. */
export async function request(method, url, body) {
  for (;;) {
    const answer = await send(method, url, body);
    if (answer.status !== 401) return answer;
    await signIn(async () => (await send("GET", setup.urls.counts)).ok);
  }
}

async function send(method, url, body) {
  try {
    const response = await fetch(url, {
      method,
      body: body && JSON.stringify(body),
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken(), "X-Rater": setup.rater },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { ok, status } = response;
    return { ok, status, data: await response.json(), lost: status >= 500 || status === 429 };
  } catch {
    // No connection, or a proxy's own error page.
    return { ok: false, status: 0, data: {}, lost: true };
  }
}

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
