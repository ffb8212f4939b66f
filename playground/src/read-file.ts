/** A file of documents as text. */

import { withUnixLines } from "./text/wording";

const MAX_MEGABYTES = 50;

/** @throws {Error} whose message says what to do */
export async function readFile(file: File): Promise<string> {
  if (file.size > MAX_MEGABYTES * 1e6) {
    throw new Error(`it has more than ${MAX_MEGABYTES} MB. The command \`filterc explain --docs\` reads files of any size`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    return withUnixLines(new TextDecoder(encoding(bytes), { fatal: true }).decode(bytes));
  } catch {
    throw new Error("it is not UTF-8 or UTF-16 text. Unpack it if it is compressed, or save it as JSON with the encoding UTF-8");
  }
}

/** JSON begins with an ASCII character, so UTF-16 shows even without a byte order mark. */
function encoding([first, second]: Uint8Array): string {
  if (first === 0xff || second === 0) return "utf-16le";
  if (first === 0xfe || first === 0) return "utf-16be";
  return "utf-8";
}
