/** Calls to our own API. */

/** Milliseconds before a page asks again for what it could not load. */
export const RETRY_DELAY = 3_000;

/** A refusal, or with status 0 a request that got no answer. */
export class ApiError extends Error {
  /** @param {number} status @param {{code: string, message: string, details?: any}} body */
  constructor(status, body) {
    super(body.message);
    this.status = status;
    this.code = body.code;
    this.details = body.details ?? {};
  }
}

/** The CSRF token. The cookie comes first, as it is newer than the page's after a login in another tab. */
export function csrfToken() {
  const cookie = document.cookie.match(/(?:^|; )goldalign_csrf=([^;]+)/);
  return cookie?.[1] ?? document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object | FormData} [body]
 * @param {RequestInit} [options]
 * @returns {Promise<any>} the answer's JSON, or null if it has none
 */
export async function api(method, url, body, options = {}) {
  const headers = new Headers(options.headers);
  headers.set("X-CSRFToken", csrfToken());
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers.set("Content-Type", "application/json");
  const payload = isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body);
  let response, answer;
  try {
    response = await fetch(url, { ...options, method, headers, body: payload });
    answer = response.status === 204 ? null : await response.json();
  } catch {
    // An answer that is not JSON comes from a proxy or a Wi-Fi login page, so it never counts as success.
    const message = response?.status === 413
      ? "That is too large for the server."
      : "The server did not answer. Check the connection and try again.";
    throw new ApiError(0, { code: "unreachable", message });
  }
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}
