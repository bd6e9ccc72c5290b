/** Start Swagger UI on the API's reference page. */
import { csrfToken } from "../lib/api.js";
import { find } from "../lib/dom.js";

/** @type {any} */ (window).SwaggerUIBundle({
  dom_id: "#reference",
  url: find("#reference").dataset.schema,
  validatorUrl: null, // the default would send the schema to another site
  /** @param {{headers: Record<string, string>}} request */
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
