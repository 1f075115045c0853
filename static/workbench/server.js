// Calls to the server. A refusal is thrown with the server's own words.

const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
const SIGNED_OUT = "You have been signed out. Sign in again in another tab, then reload this one.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function send(method, url, body, headers) {
  let response;
  try {
    response = await fetch(url, { method, body, headers: { "X-CSRFToken": token, ...headers } });
  } catch {
    throw new Refusal("The server can’t be reached.");
  }
  if (response.redirected || [401, 403].includes(response.status)) throw new Refusal(SIGNED_OUT, 401);
  return response;
}

export async function call(method, url, data) {
  const response = await send(method, url, JSON.stringify(data), { "Content-Type": "application/json" });
  const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  if (!response.ok) throw new Refusal(Object.values(answer).flat().join(" "), response.status);
  return answer;
}

// A part of the page as HTML. A fault in the rules comes as HTML too.
export async function part(url, fields) {
  const response = await send("POST", url, new URLSearchParams(fields));
  if (!response.ok && response.status !== 400) throw new Refusal(`The server answered ${response.status}.`);
  return response.text();
}

// Runs `work` one call at a time. Calls made meanwhile become a single further run.
export function inTurn(work) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(() => {
        waiting = false;
        return work();
      });
    }
    return last;
  };
}
