// Drives the search tools with the official TypeScript client. Arguments: a URL, or a command.
import assert from "node:assert/strict";
import process from "node:process";
import { URL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(
  command.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args }),
);

async function call(name, parameters, isError = false) {
  const result = await client.callTool({ name, arguments: { collection: "handbuch", ...parameters } });
  assert.equal(result.isError, isError);
  return result.content[0].text;
}

assert.equal((await client.listTools()).tools.length, 6);
assert.match(await call("search_content", { query: "E-4711", searchMode: "keyword" }), /^\[Source\]: it\/vpn\.md\n/);
assert.match(await call("find_content_by_source", { source: "personal/urlaub.md" }), /30 Urlaubstage/);
assert.match(await call("find_content_by_metadata", { filter: { okf_status: "draft" } }), /Homeoffice/);
assert.match(await call("find_content_by_metadata", { filter: { "a.b": 1 } }, true), /nested_path/);
await client.close();
process.stdout.write("ok\n");
