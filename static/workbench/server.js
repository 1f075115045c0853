// Calls to the server. A refusal is thrown with the server's own words.

import { send } from "../common/server.js";

export class Refusal extends Error {
  constructor({ data, status }) {
    super(data.detail);
    this.status = status;
  }
}

export async function call(method, url, data) {
  const answer = await send(method, url, data);
  if (!answer.ok) throw new Refusal(answer);
  return answer.data;
}

// A part of the page as HTML. A fault in the rules comes as HTML too.
export async function part(url, fields) {
  const answer = await send("POST", url, new URLSearchParams(fields));
  if (!answer.ok && answer.status !== 400) throw new Refusal(answer);
  return answer.text;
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
