/** JavaScript's dates. */

/** Also for one of another realm. */
export function isDate(value: unknown): value is Date {
  return Object.prototype.toString.call(value) === "[object Date]";
}

/** Microseconds since 1970, by default of the present. */
export function clockMicros(now: Date = new Date()): number {
  if (!isDate(now) || Number.isNaN(now.getTime())) throw new TypeError("`now` must be a valid Date");
  return now.getTime() * 1000;
}
