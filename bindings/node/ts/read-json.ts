/** Reads JSON with the integers that a number would round as bigints. */

const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;

export function readJson<T>(text: string): T {
  const rounded: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded as T;
  // Node 20 shows a reviver no source text. So read again with those integers quoted, and compare.
  return restore(rounded, JSON.parse(quoteUnsafeIntegers(text))) as T;
}

function quoteUnsafeIntegers(text: string): string {
  let inString = false;
  return text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    const isUnsafe = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isUnsafe ? `"${token}"` : token;
  });
}

function restore(rounded: unknown, quoted: unknown): unknown {
  if (typeof rounded === "number" && typeof quoted === "string") return BigInt(quoted);
  if (typeof rounded === "object" && rounded !== null) {
    const [target, source] = [rounded as Record<string, unknown>, quoted as Record<string, unknown>];
    for (const key of Object.keys(target)) target[key] = restore(target[key], source[key]);
  }
  return rounded;
}
