// All of our scripts call the server through this module.

const SIGNED_OUT = "You have been signed out. Sign in again in another tab, then try again here.";

/** Read afresh each time, since signing in again replaces it. */
export function csrfToken() {
  const prefix = `${document.querySelector("meta[name=csrf-cookie]").content}=`;
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(prefix));
  return cookie?.slice(prefix.length) ?? "";
}

/**
 * Resolves to `{ok, status, data, text, redirected, lost}`, and never throws. `body` goes as a form if it is
 * URLSearchParams, and otherwise as JSON. `data` is the answer's JSON, and has a `detail` unless all is `ok`.
 * `lost` means that the server neither accepted nor refused the request, so that trying again may work.
 */
export async function send(method, url, body, { headers, timeout } = {}) {
  const isJson = body !== undefined && !(body instanceof URLSearchParams);
  try {
    const response = await fetch(url, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: { ...(isJson && { "Content-Type": "application/json" }), "X-CSRFToken": csrfToken(), ...headers },
      redirect: "manual",
      signal: timeout && AbortSignal.timeout(timeout),
    });
    const { ok, status } = response;
    const text = await response.text();
    // A page redirects someone who is signed out, where the API answers 401.
    const redirected = response.type === "opaqueredirect";
    const answered = response.headers.get("Content-Type")?.includes("json");
    const data = answered ? JSON.parse(text) : { detail: `The server answered ${status}.` };
    if (redirected || status === 401) data.detail = SIGNED_OUT;
    // The API always answers in JSON, so anything else is a proxy's own page.
    const byProxy = !answered && new URL(url, location).pathname.startsWith("/api/");
    return { ok: ok && !byProxy, status, data, text, redirected, lost: byProxy || status >= 500 || status === 429 };
  } catch {
    return { ok: false, status: 0, data: { detail: "The server can’t be reached." }, text: "", lost: true };
  }
}
