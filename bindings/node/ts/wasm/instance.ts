/** One running copy of the module that src/lib.rs defines. */

import { loadModule } from "#load";

import { type Argument, writeRequest } from "./request.js";

interface Exports {
  memory: WebAssembly.Memory;
  request(bytes: number): number;
  run(slot: number): Status;
  answer_start(): number;
  answer_length(): number;
  release(slot: number): void;
}

enum Status {
  No,
  Yes,
  Text,
  Failed,
}

export type Outcome = boolean | string | { failure: string };

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
let compiled: WebAssembly.Module | undefined;

export class Instance {
  readonly #exports = new WebAssembly.Instance((compiled ??= loadModule())).exports as unknown as Exports;
  readonly #freeSlots: number[] = [];
  #slots = 0;
  #memory = new Uint8Array(0);
  /** After a trap, such as for lack of memory, Rust's state is unknown. */
  isBroken = false;

  takeSlot(): number {
    return this.#freeSlots.pop() ?? this.#slots++;
  }

  release(slot: number): void {
    if (this.isBroken) return;
    this.isBroken = true;
    this.#exports.release(slot);
    this.isBroken = false;
    this.#freeSlots.push(slot);
  }

  /** A value that the call makes goes into `slot`. */
  run(name: string, args: readonly Argument[], slot = 0): Outcome {
    const request = writeRequest(name, args);
    this.isBroken = true;
    const start = this.#exports.request(request.length) >>> 0;
    this.#bytes().set(request, start);
    const status = this.#exports.run(slot);
    this.isBroken = false;
    if (status === Status.No || status === Status.Yes) return status === Status.Yes;
    return status === Status.Text ? this.#answer() : { failure: this.#answer() };
  }

  #answer(): string {
    const start = this.#exports.answer_start() >>> 0;
    const length = this.#exports.answer_length() >>> 0;
    // The decoder would take a third of the time of a `matches`.
    if (length === 1) return String.fromCharCode(this.#bytes()[start]!);
    return decoder.decode(this.#bytes().subarray(start, start + length));
  }

  /** When the memory grows, the views of it become empty. */
  #bytes(): Uint8Array {
    if (this.#memory.length === 0) this.#memory = new Uint8Array(this.#exports.memory.buffer);
    return this.#memory;
  }
}
