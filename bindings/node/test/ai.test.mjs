// The tool in the AI SDK's own loop, with its scripted model.

import assert from "node:assert/strict";
import { test } from "node:test";

import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { ScopeError, Tool } from "filterc";
import { searchTool } from "filterc/ai";

const schema = { version: 1, fields: { year: { type: "integer" } } };
const since = (field) => ({ all_of: [{ any_of: [{ field, not: false, test: { op: "gte", value: 2024 } }] }] });

/** Makes the calls one after another. Gives what the model was sent last, and the filters that were searched. */
async function converse(options, ...inputs) {
  const searched = [];
  const search = searchTool({ schema, ...options, search: ({ query, filter }) => searched.push(`${query}: ${filter}`) });
  const calls = inputs.map((input, at) => ({ type: "tool-call", toolCallId: String(at), toolName: "search", input: JSON.stringify(input) }));
  const usage = { inputTokens: {}, outputTokens: {} };
  const model = new MockLanguageModelV3({
    async doGenerate() {
      const call = calls.shift();
      return { content: [call ?? { type: "text", text: "done" }], finishReason: { unified: call ? "tool-calls" : "stop" }, usage, warnings: [] };
    },
  });
  await generateText({ model, tools: { search }, prompt: "plans since 2024", stopWhen: stepCountIs(9) });
  return { sent: model.doGenerateCalls.at(-1), searched };
}

test("the model is told its mistake, and its next filter runs inside the scope", async () => {
  const inputs = ["yaer", "year"].map((field) => ({ query: "plans", filter: since(field) }));
  const { sent, searched } = await converse({ always: { tenant: "acme" } }, ...inputs);
  assert.deepEqual(searched, ['plans: tenant = "acme" and year >= 2024']);
  assert.match(JSON.stringify(sent.prompt), /no field `yaer`.*repair.*year/);
  assert.doesNotMatch(JSON.stringify(sent), /acme/);
});

test("a call without a filter, or with a condition beside it, searches nothing", async () => {
  const { searched } = await converse({}, { query: "plans" }, { query: "plans", filter: null }, { query: "plans", filter: {}, year: 2024 });
  assert.deepEqual(searched, []);
});

test("the model gets the schema of its flavour", async () => {
  for (const flavor of ["openai-strict", "anthropic", "gemini"]) {
    const { sent } = await converse({ flavor });
    assert.deepEqual(sent.tools[0].inputSchema.properties.filter, new Tool(schema, flavor).jsonSchema());
  }
});

test("a missing tenant or a misspelt option is an error", () => {
  assert.throws(() => searchTool({ schema, search() {}, always: undefined }), ScopeError);
  assert.throws(() => searchTool({ schema, search() {}, allways: { tenant: "acme" } }), TypeError);
});
