/** Makes each list of calls, in order, and answers with the lights. */
import { Session, type Call, type Lighting } from "./core.js";

export type Answer = { lighting: Lighting; goals: string[] } | { error: string };

const loaded = fetch(new URL("./firefly.wasm", import.meta.url))
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes))
  .then((module) => new Session(module));

onmessage = async ({ data: calls }: MessageEvent<Call[]>) => {
  let answer: Answer;
  try {
    const session = await loaded;
    calls.forEach((call) => session.call(...call));
    const tail = calls.find(([name]) => name === "tail")?.[3] as Float32Array | undefined;
    answer = { lighting: session.lighting(tail ?? new Float32Array()), goals: session.names("goal") };
  } catch (error) {
    answer = { error: (error as Error).message };
  }
  postMessage(answer);
};
