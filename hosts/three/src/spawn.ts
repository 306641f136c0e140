/** Bundlers know this very form, and take the worker and its WebAssembly along. */
export function spawn(): Worker {
  return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
}
