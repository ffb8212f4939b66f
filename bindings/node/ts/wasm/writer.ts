/** Writes the bytes that packed/src/reader.rs reads. */

const USUAL_BYTES = 1 << 16;
/** Up to this length, a loop is faster than a call of the encoder. */
const SHORT_TEXT = 48;
const MAX_BYTES = 2 ** 30;

const encoder = new TextEncoder();

export class Writer {
  readonly #usual = new Uint8Array(USUAL_BYTES);
  #bytes = this.#usual;
  #view = new DataView(this.#usual.buffer);
  #length = 0;

  /** Gives what was written and starts anew. The bytes are valid until the next write. */
  take(): Uint8Array {
    const written = this.#bytes.subarray(0, this.#length);
    this.clear();
    return written;
  }

  clear(): void {
    this.#length = 0;
    if (this.#bytes !== this.#usual) this.#use(this.#usual);
  }

  tag(letter: string): void {
    this.#reserve(1);
    this.#bytes[this.#length++] = letter.charCodeAt(0);
  }

  /** A value after the tag for its type. */
  scalar(value: string | number | boolean): void {
    if (typeof value === "string") {
      this.tag("t");
      this.text(value);
    } else if (typeof value === "number") {
      this.tag("d");
      this.#reserve(8);
      this.#view.setFloat64(this.#length, value, true);
      this.#length += 8;
    } else {
      this.tag(value ? "y" : "n");
    }
  }

  count(count: number): void {
    this.#reserve(4);
    this.#view.setUint32(this.#length, count, true);
    this.#length += 4;
  }

  bytes(bytes: Uint8Array): void {
    this.count(bytes.length);
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  text(text: string): void {
    // A unit of UTF-16 takes at most three bytes.
    this.#reserve(4 + 3 * text.length);
    const start = this.#length + 4;
    const isCopied = text.length <= SHORT_TEXT && this.#copyAscii(text, start);
    const length = isCopied ? text.length : encoder.encodeInto(text, this.#bytes.subarray(start)).written;
    this.count(length);
    this.#length += length;
  }

  #copyAscii(text: string, start: number): boolean {
    const bytes = this.#bytes;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 0x7f) return false;
      bytes[start + at] = unit;
    }
    return true;
  }

  #reserve(more: number): void {
    if (this.#length + more > this.#bytes.length) this.#grow(this.#length + more);
  }

  #grow(needed: number): void {
    if (needed > MAX_BYTES) throw new RangeError("one call of filterc takes at most 1 GiB of text");
    const larger = new Uint8Array(Math.min(MAX_BYTES, 2 * needed));
    larger.set(this.#bytes.subarray(0, this.#length));
    this.#use(larger);
  }

  #use(bytes: Uint8Array<ArrayBuffer>): void {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
  }
}
