import { readFileSync } from "node:fs";

import { defineConfig } from "vite";

// The page may load its own files and nothing else.
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "connect-src 'self'",
  "style-src 'self'",
  // Chromium itself writes a style attribute when typing replaces coloured text.
  "style-src-attr 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

export default defineConfig({
  base: "./",
  worker: { format: "es" },
  build: { modulePreload: false, license: { fileName: "licenses.md" } },
  // The package is a link to a folder outside this one.
  server: { fs: { allow: [".", "../bindings/node"] } },
  plugins: [
    {
      name: "content-security-policy",
      // The development server injects styles, which the policy forbids.
      apply: "build",
      transformIndexHtml: (html) => html.replace("<title>", `<meta http-equiv="Content-Security-Policy" content="${POLICY}">\n    <title>`),
    },
    {
      // Vite's list of licences leaves out what only the worker imports.
      name: "worker-license",
      generateBundle() {
        const source = readFileSync(new URL("node_modules/jsonc-parser/LICENSE.md", import.meta.url));
        this.emitFile({ type: "asset", fileName: "license-jsonc-parser.md", source });
      },
    },
  ],
});
