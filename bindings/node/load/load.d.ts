/** Gives the compiled module. `imports` in package.json chooses the file that does so on each runtime. */
export declare function loadModule(): WebAssembly.Module;
