/** For bench/bindings.py: makes calls on a session, and prints the milliseconds of the last of each list. */
import { readFileSync } from "node:fs";
import { Session } from "./dist/core.js";

const KINDS = { float32: Float32Array, uint32: Uint32Array, uint8: Uint8Array };
const core = new WebAssembly.Module(readFileSync(new URL("dist/firefly.wasm", import.meta.url)));
const load = (value) => (value?.file ? new KINDS[value.kind](Uint8Array.from(readFileSync(value.file)).buffer) : value);

function time(job) {
  const [session, calls] = [new Session(core), job.map((call) => call.map(load))];
  calls.forEach((call) => session.call(...call));
  const last = calls.at(-1);
  const runs = Array.from({ length: 5 }, () => {
    if (typeof last[1] === "number") last[1] += 1 / 60;
    const start = performance.now();
    session.call(...last);
    return performance.now() - start;
  });
  return runs.sort((a, b) => a - b)[2];
}

console.log(JSON.stringify(JSON.parse(readFileSync(process.argv[2], "utf8")).map(time)));
