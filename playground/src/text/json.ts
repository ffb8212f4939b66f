/** Like `JSON.stringify`, but every number reads back as itself. */
export function jsonText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(jsonText).join(",")}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`);
    return `{${entries.join(",")}}`;
  }
  // 2 ** 60 prints as 1152921504606847000, which as an integer is another number.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  return typeof value === "bigint" ? String(value) : JSON.stringify(value);
}
