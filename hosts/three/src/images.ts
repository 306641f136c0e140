import type { Call } from "./core.js";

export type Pixels = readonly [rgba: Uint8Array, width: number, height: number];

const PHOTO_SIDE = 1024;

/** No larger than this. */
export function pixelsOf(image: CanvasImageSource & { width: number; height: number }, side: number): Pixels {
  const scale = Math.min(side / Math.max(image.width, image.height), 1);
  const [width, height] = [image.width, image.height].map((length) => Math.max(Math.round(length * scale), 1));
  const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  canvas.imageSmoothingQuality = "high";
  canvas.drawImage(image, 0, 0, width, height);
  return [new Uint8Array(canvas.getImageData(0, 0, width, height).data.buffer), width, height];
}

export async function photoCall(photo: ImageBitmapSource): Promise<Call> {
  const bitmap = await createImageBitmap(photo);
  const call: Call = ["set_photo", ...pixelsOf(bitmap, PHOTO_SIDE), 4, null, null];
  bitmap.close();
  return call;
}
