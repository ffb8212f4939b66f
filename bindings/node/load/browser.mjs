// A browser fetches the file while the package is imported. Bundlers know this form of address.

const address = new URL("../dist/filterc.wasm", import.meta.url);
const response = await fetch(address);
if (!response.ok) throw new Error(`filterc cannot load ${address}: the server answered ${response.status}`);
// Not `compileStreaming`, which fails where a server does not know the file's media type.
const compiled = await WebAssembly.compile(await response.arrayBuffer());

export const loadModule = () => compiled;
