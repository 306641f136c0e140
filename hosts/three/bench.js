/** For bench/bindings.py: prints the milliseconds of each goal's solve. Its argument names a folder of raw arrays. */
import { readFileSync } from "node:fs";
import { Session } from "./dist/core.js";

const [folder, ...goals] = process.argv.slice(2);
const read = (name, Kind) => new Kind(Uint8Array.from(readFileSync(`${folder}/${name}`)).buffer);
const [points, normals, camera] = ["points", "normals", "camera"].map((name) => read(name, Float32Array));
const triangles = read("triangles", Uint32Array);
const material = new Float32Array([0.8, 0.8, 0.8, 0, 0.6, 1]);
const session = new Session(new WebAssembly.Module(readFileSync(new URL("dist/firefly.wasm", import.meta.url))));
session.call("add_mesh", points, normals, null, null, points.length / 3, triangles, triangles.length / 3, null, material, 0);

function time(goal) {
  const [name, moving] = goal.split(":");
  session.call("set_goal", name, null, Number(moving));
  const runs = Array.from({ length: 7 }, () => {
    const start = performance.now();
    session.call("solve", camera);
    return performance.now() - start;
  });
  return runs.sort((a, b) => a - b)[3];
}

console.log(JSON.stringify(goals.map(time)));
