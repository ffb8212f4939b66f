/**
 * Calls the module, and manages the values in it.
 *
 * Finalizers never run inside a synchronous loop, so they cannot keep memory flat. Instead, the module
 * is only a cache. Each handle remembers the call that makes its value, values that go unused are
 * dropped, and one that is needed after all is made again.
 */

import { exception } from "../reports.js";
import type { Calls, Handle, Kind, Makers } from "./calls.js";
import { Instance } from "./instance.js";
import type { Argument, Slot } from "./request.js";

/** Unused values are dropped each time that new ones weigh this much, in characters of their source. */
const SWEEP_WEIGHT = 1 << 19;
/** What a value weighs apart from its source. */
const BASE_WEIGHT = 256;

class Value implements Slot {
  /** The instance that holds it now, in `slot`. */
  holder: Instance | undefined;
  slot = 0;
  isUsed = true;

  constructor(
    public maker: string,
    public args: readonly Argument[],
  ) {}
}

let instance: Instance | undefined;
let held: Value[] = [];
let newWeight = 0;

/** Makes a call that gives an answer. */
export function call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): ReturnType<Calls[Name]> {
  return run(running(), name, args as Argument[]) as ReturnType<Calls[Name]>;
}

/** Makes a call that gives a value. */
export function make<Name extends keyof Makers>(name: Name, ...args: Parameters<Makers[Name]>): ReturnType<Makers[Name]> {
  const current = running();
  if (newWeight > SWEEP_WEIGHT) sweep(current);
  const value = new Value(name, args as Argument[]);
  const source = load(current, value);
  if (source !== undefined) {
    // So a filter does not keep alive those that it was made from.
    value.maker = "filter.parse";
    value.args = [source];
  }
  // Values that are made again add no weight, so any number of them can stay in use side by side.
  newWeight += weight(value);
  return value as unknown as Handle<Kind> as ReturnType<Makers[Name]>;
}

function running(): Instance {
  if (instance === undefined || instance.isBroken) {
    instance = new Instance();
    held = [];
  }
  return instance;
}

function run(current: Instance, name: string, args: readonly Argument[], slot?: number): boolean | string {
  for (const argument of args) {
    if (argument instanceof Value) {
      if (argument.holder !== current) load(current, argument);
      argument.isUsed = true;
    } else if (!isPlain(argument)) {
      throw new TypeError(`an argument of ${name} has the wrong type`);
    }
  }
  const outcome = current.run(name, args, slot);
  if (typeof outcome === "object") throw exception(outcome.failure);
  return outcome;
}

/** Users' arguments reach the module unchecked, and none may pass for a slot. */
function isPlain(argument: unknown): boolean {
  if (Array.isArray(argument)) return argument.every((item) => typeof item === "string");
  if (argument instanceof Uint8Array) return true;
  const type = typeof argument;
  return type === "string" || type === "number" || type === "boolean" || argument === undefined || argument === null;
}

/** Puts the value into the module. Gives its source if it is a filter. */
function load(current: Instance, value: Value): string | undefined {
  const slot = current.takeSlot();
  try {
    const outcome = run(current, value.maker, value.args, slot);
    value.holder = current;
    value.slot = slot;
    held.push(value);
    return typeof outcome === "string" ? outcome : undefined;
  } catch (error) {
    current.release(slot);
    throw error;
  }
}

function sweep(current: Instance): void {
  const kept = held.filter((value) => value.isUsed);
  for (const value of held) {
    if (!value.isUsed) {
      value.holder = undefined;
      current.release(value.slot);
    }
    value.isUsed = false;
  }
  held = kept;
  newWeight = 0;
}

function weight(value: Value): number {
  return value.args.reduce<number>((sum, each) => sum + (typeof each === "string" ? each.length : 0), BASE_WEIGHT);
}
