// Signs in with the official TypeScript client, as if a browser had come back with a code.
import assert from "node:assert/strict";
import process from "node:process";
import { URL } from "node:url";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const kept = {};
const authProvider = {
  redirectUrl: "http://127.0.0.1/back",
  clientMetadata: { redirect_uris: ["http://127.0.0.1/back"] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  redirectToAuthorization: (url) => (kept.url = url),
};
const transport = () => new StreamableHTTPClientTransport(new URL(process.argv[2]), { authProvider });

const first = transport();
await assert.rejects(new Client({ name: "test", version: "1" }).connect(first), UnauthorizedError);
assert.equal(kept.url.searchParams.get("scope"), "search");
await first.finishAuth("code");

const client = new Client({ name: "test", version: "1" });
await client.connect(transport());
const result = await client.callTool({ name: "find_content_by_metadata", arguments: { filter: {} } });
process.stdout.write(result.content[0].text);
await client.close();
