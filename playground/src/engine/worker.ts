/** Runs the package off the page's thread, so that typing never waits for it. */

import { answer } from "./answer";
import { Collection } from "./collection";
import type { Reply, Request } from "./protocol";

let collection = new Collection("", null);

function reply(message: Reply): void {
  postMessage(message);
}

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  try {
    const documents = data.documents ?? collection.text;
    if (data.documents !== undefined || data.payloadKey !== collection.payloadKey) {
      collection = new Collection(documents, data.payloadKey);
    }
    reply({ kind: "answer", answer: answer({ ...data, documents }, collection) });
  } catch (error) {
    reply({ kind: "failure", message: String(error) });
  }
});

// A request that came while the module loaded would be lost.
reply({ kind: "ready" });
