/** Tests documents, many in one call of the module. */

import type { Handle } from "./wasm/calls.js";
import { call } from "./wasm/handles.js";
import { Packer } from "./wasm/packed.js";
import { isPlainObject, pickedJson } from "./write-json.js";

/** So many documents mostly fit the writer's usual buffer. */
const BATCH = 512;

/** A getter or a generator may call us again, so a packer in use is not here. */
let spare: Packer | undefined;

export function matches(filter: Handle<"filter">, fields: readonly string[], document: object): boolean {
  if (isPlainObject(document)) {
    const packer = takePacker();
    packer.add(document, fields);
    const answer = call("filter.test", filter, 1, packer.take());
    spare = packer;
    if (answer !== "?") return answer === "y";
  }
  return matchesAsJson(filter, fields, document);
}

export function select<D extends object>(filter: Handle<"filter">, fields: readonly string[], documents: Iterable<D>): D[] {
  const packer = takePacker();
  const selected: D[] = [];
  let batch: D[] = [];
  let done = 0;
  const flush = (): void => {
    const answers = call("filter.test", filter, batch.length, packer.take());
    for (let at = 0; at < batch.length; at++) {
      const document = batch[at]!;
      const passes = answers[at] === "?" ? matchesAsJson(filter, fields, document, done + at) : answers[at] === "y";
      if (passes) selected.push(document);
    }
    done += batch.length;
    batch = [];
  };
  for (const document of documents) {
    if (isPlainObject(document)) {
      packer.add(document, fields);
      if (batch.push(document) === BATCH) flush();
    } else {
      flush();
      if (matchesAsJson(filter, fields, document, done++)) selected.push(document);
    }
  }
  flush();
  spare = packer;
  return selected;
}

function takePacker(): Packer {
  const packer = spare ?? new Packer();
  spare = undefined;
  return packer;
}

/** The slow way, which knows every value and names the place of a fault. */
function matchesAsJson(filter: Handle<"filter">, fields: readonly string[], document: object, index?: number): boolean {
  return call("filter.matches", filter, pickedJson(document, fields, index));
}
