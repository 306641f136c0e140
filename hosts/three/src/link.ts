/** The page's end of the worker. */
import type { Call } from "./core.js";
import { hostCall, toneOf, type Renderer } from "./renderer.js";
import type { Answer, Results } from "./worker.js";

export type Settings = Record<string, number | string>;

export function describe(settings: Settings = {}): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

/** Bundlers know the last form, and take the worker and its WebAssembly along. But Vite's development server moves this
 * module into a cache without them, so there the worker is asked for by the package's name. */
function spawn(): Worker {
  if (import.meta.url.includes("/.vite/deps/")) {
    const base = (import.meta as { env?: { BASE_URL?: string } }).env?.BASE_URL ?? "/";
    return new Worker(`${base}@id/firefly-three/worker.jsx`, { type: "module" });
  }
  return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
}

export class Link {
  goals: string[] = [];
  private readonly worker = spawn();
  private readonly waiting: ((answer: Answer) => void)[] = [];
  private failure?: string;
  private tone?: string;

  constructor(private readonly renderer: Renderer) {
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.waiting.shift()?.(data);
    this.worker.onerror = () => this.close("Firefly's worker could not start");
  }

  get isBusy(): boolean {
    return this.waiting.length > 0 || this.failure !== undefined;
  }

  async send(calls: Call[]): Promise<Results> {
    if (this.failure) throw new Error(this.failure);
    const tone = toneOf(this.renderer);
    this.worker.postMessage(tone === this.tone ? calls : [hostCall(this.renderer), ...calls]);
    this.tone = tone;
    const answer = await new Promise<Answer>((resolve) => this.waiting.push(resolve));
    if ("error" in answer) throw new Error(answer.error);
    this.goals = answer.goals;
    return answer;
  }

  close(reason = "it has been disposed of"): void {
    this.failure = reason;
    this.worker.terminate();
    this.waiting.splice(0).forEach((resolve) => resolve({ error: reason }));
  }
}
