// One exchange with the server. A job is its `path` and its `body`.

import { explainError } from "./wording.js";

const USUAL_WAIT = 5;  // In seconds, for a busy server that names no time.

// Returns the `value`, an `error` in the page's words, or the seconds to `wait` before asking again.
// An error `mayPass` if the same job could succeed later.
export async function send({ path, body }, signal) {
  try {
    const response = await fetch(path, { method: "POST", body, signal });
    if (response.status === 503) return { wait: Number(response.headers.get("Retry-After")) || USUAL_WAIT };
    if (response.status >= 500) return { error: "Something went wrong on the server.", mayPass: true };
    const value = await response.json();
    if (response.ok && !value.error) return { value };
    return { error: explainError(String(value.error ?? value.detail)) };
  } catch {
    return { error: "The server does not answer.", mayPass: true };
  }
}
