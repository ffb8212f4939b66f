// Node reads the file when it is first needed.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");

exports.loadModule = () => new WebAssembly.Module(readFileSync(join(__dirname, "../dist/filterc.wasm")));
