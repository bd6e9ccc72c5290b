// A certified OpenID provider on loopback: node openid_provider.mjs PORT REDIRECT_URI
// Its login page takes any subject and name. Everyone has the same e-mail address.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const installed = createRequire(new URL("../frontend/package.json", import.meta.url)).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(installed));

const [port, redirectUri] = process.argv.slice(2);
const names = new Map();
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "goldalign", client_secret: "a shared secret", redirect_uris: [redirectUri] }],
  claims: { openid: ["sub"], profile: ["preferred_username", "email"] },
  conformIdTokenClaims: false,
  pkce: { required: () => true },
  // The library's own pages load fonts from the internet.
  features: { devInteractions: { enabled: false } },
  renderError: (context, error) => (context.body = error),
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, preferred_username: names.get(sub), email: "shared@example.org" }),
  }),
});

async function interact(request, response) {
  const query = new URL(request.url, provider.issuer).searchParams;
  const accountId = query.get("subject");
  if (query.has("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
  if (!accountId) {
    response.setHeader("Content-Type", "text/html");
    return response.end(
      "<form><input name=subject><input name=name><button>Allow</button><button name=deny>Deny</button></form>",
    );
  }
  names.set(accountId, query.get("name"));
  const grant = new provider.Grant({ accountId, clientId: "goldalign" });
  grant.addOIDCScope("openid profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const standard = provider.callback();
createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : standard)(request, response))
  .listen(Number(port), "127.0.0.1", () => console.log("The provider is ready"));
