/** A filter as the argument of an agent's tool. */

import { clockMicros } from "./dates.js";
import { Filter } from "./filter.js";
import type { Handle } from "./wasm/calls.js";
import { call, make } from "./wasm/handles.js";
import { filterJson, filterText, optionsJson, surveyedJson } from "./write-json.js";

export type Flavor = "plain" | "openai-strict" | "anthropic" | "gemini";

/** The narrowest schema of the documents. With `values`, it quotes fields that have few. */
export function inferSchema(documents: Iterable<object>, { values = false }: { values?: boolean } = {}): object {
  const texts = [...documents].map((each, at) => surveyedJson(each, at));
  return JSON.parse(call("inferSchema", texts, values));
}

/** The filter argument for one collection, by the rules of one provider. */
export class Tool {
  readonly #handle: Handle<"tool">;

  constructor(schema: object | string, flavor: Flavor = "plain") {
    const options = optionsJson({ schema, flavor });
    this.#handle = make("tool.open", options);
  }

  /** An object's schema, to stand as a tool's parameters or as one of them. */
  jsonSchema(): Record<string, unknown> {
    return JSON.parse(call("tool.jsonSchema", this.#handle));
  }

  /** The same facts in words. */
  prompt(language: "en" | "de" = "en"): string {
    const options = optionsJson({ language });
    return call("tool.prompt", this.#handle, options);
  }

  /**
   * The filter that a model sent, as JSON text or parsed.
   *
   * @throws {FilterError} as `Filter.check` does
   */
  read(sent: object | string, { now }: { now?: Date | undefined } = {}): Filter {
    const json = typeof sent === "string" ? filterText(sent) : filterJson(sent);
    return Filter.wrap(make("tool.read", this.#handle, json, clockMicros(now)));
  }
}
