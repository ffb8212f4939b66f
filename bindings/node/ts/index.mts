// Both module systems share one copy of each class, so `instanceof` holds across them.

export * from "./index.js";
