/** A search with a filter, as a tool for Vercel's AI SDK. */

import { type Tool as AiTool, jsonSchema } from "ai";
import { type Filter, type Flavor, type PlainValues, Scope, Tool } from "filterc";

export interface SearchToolOptions<Result> {
  /** The content of a schema file: the fields that the model is offered. */
  schema: object;
  /** Gets the model's words, and its filter inside `always`. */
  search(request: SearchRequest): Result | PromiseLike<Result>;
  /** What the collection holds, for the model. */
  description?: string | undefined;
  /** Joined to each filter, and never shown to the model. For no scope leave it out: `undefined` is an error. */
  always?: PlainValues | Filter | Scope;
  /** Whose rules the JSON Schema keeps; `openai-strict` by default. */
  flavor?: Exclude<Flavor, "plain"> | undefined;
}

export interface SearchRequest {
  query: string;
  filter: Filter;
  abortSignal: AbortSignal | undefined;
}

/** What the model sends. */
export interface SearchInput {
  query: string;
  filter: object;
}

/**
 * A filter that is invalid or does not fit the schema never reaches `search`. The model gets the error with its
 * repairs, as the result of that call.
 *
 * @throws {ScopeError} for an `always` that would leave the search open
 */
export function searchTool<Result>(options: SearchToolOptions<Result>): AiTool<SearchInput, Result> {
  const { schema, search, description = "Searches the documents.", always, flavor = "openai-strict", ...unknown } = options;
  if (Object.keys(unknown).length > 0) throw new TypeError(`\`searchTool\` has no option ${Object.keys(unknown).join(", ")}`);
  const open = Scope.unrestricted();
  const scope = "always" in options ? open.narrow(always as PlainValues) : open;
  const tool = new Tool(schema, flavor);
  const inputSchema = jsonSchema<SearchInput>({
    type: "object",
    properties: { query: { type: "string", description: "What to search for." }, filter: tool.jsonSchema() },
    required: ["query", "filter"],
    ...(flavor === "gemini" ? {} : { additionalProperties: false }),
  });

  // The filter is read here and not by the schema, so the conversation keeps the call as the model wrote it.
  async function execute(input: SearchInput, { abortSignal }: { abortSignal?: AbortSignal }): Promise<Result> {
    const { query, filter, ...others } = input;
    // A condition beside `filter` would be lost.
    if (typeof query !== "string" || filter === undefined || Object.keys(others).length > 0) {
      throw new TypeError("send a string as `query` and a filter as `filter`, and nothing else");
    }
    return search({ query, filter: scope.restrict(tool.read(filter)), abortSignal });
  }

  // The SDK's type depends on whether `Result` is `never`, which the compiler cannot decide here.
  return { description, inputSchema, execute } as unknown as AiTool<SearchInput, Result>;
}
