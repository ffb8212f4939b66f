/** Writes a call as the bytes that src/request.rs reads. */

/** A value in the module, by the number of its slot. */
export interface Slot {
  readonly slot: number;
}

export type Argument = undefined | boolean | number | string | readonly string[] | Slot;

const USUAL_BYTES = 1 << 16;
/** Up to this length, a loop is faster than a call of the encoder. */
const SHORT_TEXT = 48;
const MAX_BYTES = 2 ** 30;

const encoder = new TextEncoder();
const usual = new Uint8Array(USUAL_BYTES);
const usualView = new DataView(usual.buffer);

/** The bytes are valid until the next request is written. */
export function writeRequest(name: string, args: readonly Argument[]): Uint8Array {
  const writer = new Writer();
  writer.text(name);
  for (const argument of args) writer.argument(argument);
  return writer.written();
}

class Writer {
  private bytes = usual;
  private view = usualView;
  private length = 0;

  written(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  argument(value: Argument): void {
    if (value === undefined || value === null) {
      this.tag("-");
    } else if (typeof value === "boolean") {
      this.tag(value ? "y" : "n");
    } else if (typeof value === "number") {
      this.tag("d");
      this.reserve(8);
      this.view.setFloat64(this.length, value, true);
      this.length += 8;
    } else if (typeof value === "string") {
      this.tag("t");
      this.text(value);
    } else if (Array.isArray(value)) {
      this.tag("l");
      this.count(value.length);
      for (const item of value) this.text(item);
    } else {
      this.tag("s");
      this.count((value as Slot).slot);
    }
  }

  text(text: string): void {
    // A unit of UTF-16 takes at most three bytes.
    this.reserve(4 + 3 * text.length);
    const start = this.length + 4;
    const isCopied = text.length <= SHORT_TEXT && this.copyAscii(text, start);
    const length = isCopied ? text.length : encoder.encodeInto(text, this.bytes.subarray(start)).written;
    this.count(length);
    this.length += length;
  }

  private copyAscii(text: string, start: number): boolean {
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 0x7f) return false;
      this.bytes[start + at] = unit;
    }
    return true;
  }

  private tag(letter: string): void {
    this.reserve(1);
    this.bytes[this.length++] = letter.charCodeAt(0);
  }

  private count(count: number): void {
    this.reserve(4);
    this.view.setUint32(this.length, count, true);
    this.length += 4;
  }

  private reserve(more: number): void {
    const needed = this.length + more;
    if (needed <= this.bytes.length) return;
    if (needed > MAX_BYTES) throw new RangeError("one call of filterc takes at most 1 GiB of text");
    const larger = new Uint8Array(Math.min(MAX_BYTES, 2 * needed));
    larger.set(this.written());
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}
