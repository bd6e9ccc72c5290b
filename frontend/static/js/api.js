/** Calls to our own API. */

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

/** The cookie is fresher than the page after a new login in another tab. */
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
  /** @type {Record<string, string>} */
  const headers = { "X-CSRFToken": csrfToken() };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const payload = isJson ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body);
  let response, answer;
  try {
    response = await fetch(url, { method, headers, body: payload, ...options });
    answer = response.status === 204 ? null : await response.json();
  } catch {
    // A proxy's or a portal's page is no acknowledgement, whatever its status.
    const message = response?.status === 413 ? "That is too large for the server." : "The server did not answer. Check the connection and try again.";
    throw new ApiError(0, { code: "unreachable", message });
  }
  if (!response.ok) throw new ApiError(response.status, answer);
  return answer;
}
