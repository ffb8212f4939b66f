// Cloudflare's runtime compiles nothing while it runs, but imports compiled modules.

import compiled from "../dist/filterc.wasm";

export const loadModule = () => compiled;
