/** The page's end of the worker. */
import * as THREE from "three";
import type { Call, Lighting } from "./core.js";
import type { Answer } from "./worker.js";

export type Settings = Record<string, number | string>;

const TONES = new Map<number, string>([
  [THREE.NeutralToneMapping, "neutral"],
  [THREE.AgXToneMapping, "filmic"],
  [THREE.ReinhardToneMapping, "filmic"],
]);
const PHOTO_SIDE = 1024;

export function describe(settings: Settings = {}): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

export function gainOf(renderer: THREE.WebGLRenderer): number {
  return renderer.toneMapping === THREE.NoToneMapping ? 1 : renderer.toneMappingExposure;
}

/** As RGBA, no larger than this. */
export function pixelsOf(image: CanvasImageSource & { width: number; height: number }, side: number) {
  const scale = Math.min(side / Math.max(image.width, image.height), 1);
  const [width, height] = [image.width, image.height].map((length) => Math.max(Math.round(length * scale), 1));
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  canvas.imageSmoothingQuality = "high";
  canvas.drawImage(image, 0, 0, width, height);
  return [new Uint8Array(canvas.getImageData(0, 0, width, height).data.buffer), width, height] as const;
}

export async function photoCall(photo: ImageBitmapSource): Promise<Call> {
  const bitmap = await createImageBitmap(photo);
  const call: Call = ["set_photo", ...pixelsOf(bitmap, PHOTO_SIDE), 4, null, null];
  bitmap.close();
  return call;
}

export class Link {
  goals: string[] = [];
  private readonly worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  private readonly waiting: ((answer: Answer) => void)[] = [];
  private failure?: string;

  constructor(renderer: THREE.WebGLRenderer) {
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.waiting.shift()?.(data);
    this.worker.onerror = () => this.close("Firefly's worker could not start");
    this.send([["set_host", "three", TONES.get(renderer.toneMapping) ?? "srgb", 1]]).catch(() => undefined);
  }

  get isBusy(): boolean {
    return this.waiting.length > 0 || this.failure !== undefined;
  }

  async send(calls: Call[]): Promise<Lighting> {
    if (this.failure) throw new Error(this.failure);
    this.worker.postMessage(calls);
    const answer = await new Promise<Answer>((resolve) => this.waiting.push(resolve));
    if ("error" in answer) throw new Error(answer.error);
    this.goals = answer.goals;
    return answer.lighting;
  }

  close(reason = "it has been disposed of"): void {
    this.failure = reason;
    this.worker.terminate();
    this.waiting.splice(0).forEach((resolve) => resolve({ error: reason }));
  }
}
