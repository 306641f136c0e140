/** Makes each list of calls, in order, and answers with the lights. */
import { Session, type Call, type Lighting } from "./core.js";

export interface Results {
  lighting: Lighting;
  goals: string[];
  /** For each call that has an output, in order. */
  outputs: Float32Array[];
}
export type Answer = Results | { error: string };

const loaded = fetch(new URL("./firefly.wasm", import.meta.url))
  .then((response) => (response.ok ? response.arrayBuffer() : Promise.reject(new Error(`HTTP status ${response.status}`))))
  .then((bytes) => WebAssembly.compile(bytes))
  .then((module) => new Session(module))
  .catch(({ message }: Error) => Promise.reject(new Error(`firefly.wasm could not be loaded: ${message}`)));
loaded.catch(() => undefined); // each answer reports it

onmessage = async ({ data: calls }: MessageEvent<Call[]>) => {
  let answer: Answer;
  try {
    const session = await loaded;
    const outputs = calls.flatMap((call) => session.call(...call) ?? []);
    answer = { lighting: session.lighting(), goals: session.names("goal"), outputs };
  } catch (error) {
    answer = { error: (error as Error).message };
  }
  postMessage(answer);
};
