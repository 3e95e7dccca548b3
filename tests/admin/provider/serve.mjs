// Usage: node serve.mjs PORT ISSUER CALLBACK PEOPLE.json
// Any password will do. A person's claims are read from the file at each sign-in.

import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, issuer, callback, people] = process.argv.slice(2);

const provider = new Provider(issuer, {
  clients: [{ client_id: "holdgate", client_secret: "the client's secret", redirect_uris: [callback] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync(people))[sub] }) }),
});
provider.proxy = true;
provider.listen(Number(port), "127.0.0.1");
