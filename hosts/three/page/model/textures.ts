/** Pictures, as a glTF holds them. */
import { TGALoader } from "three/addons/loaders/TGALoader.js";
import type { Document } from "./document.js";
import { bytesOf, extensionOf, type Bundle } from "./files.js";

export const BLANK_PNG = "data:;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";
const SIGNATURES = { "image/png": /^.PNG/s, "image/jpeg": /^\xff\xd8/, "image/webp": /^RIFF....WEBP/s, "image/avif": /^....ftypavi/s, "image/ktx2": /^.KTX 20/s };

export function bytesOfDataUri(uri: string): Uint8Array<ArrayBuffer> {
  const text = atob(uri.slice(uri.indexOf(",") + 1));
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

function mimeTypeOf(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

export function addImage(document: Document, bytes: Uint8Array<ArrayBuffer>): { mimeType: string; bufferView: number } {
  return { mimeType: mimeTypeOf(bytes) ?? "image/png", bufferView: document.addView(bytes) };
}

function decodeTga(bytes: Uint8Array<ArrayBuffer>): ImageData {
  const { data, width, height } = new TGALoader().parse(bytes.buffer) as unknown as { data: Uint8Array<ArrayBuffer>; width: number; height: number };
  return new ImageData(new Uint8ClampedArray(data.buffer), width, height);
}

/** glTF takes PNG and JPEG. Anything else that can be decoded becomes PNG. */
async function embeddable(file: File): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = await bytesOf(file);
  if (/png|jpeg/.test(mimeTypeOf(bytes) ?? "")) return bytes;
  const bitmap = await createImageBitmap(extensionOf(file.name) === "tga" ? decodeTga(bytes) : file);
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("bitmaprenderer")!.transferFromImageBitmap(bitmap);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}

/** The index of the texture of the file that a path names. The bundle notes why there is none. */
export async function addTexture(document: Document, path: string, bundle: Bundle): Promise<number | undefined> {
  const file = bundle.find(path);
  if (!file) return undefined;
  const name = (file.webkitRelativePath || file.name).split("/").slice(-2).join("/");
  const known = document.json.images?.findIndex((image) => image.name === name) ?? -1;
  if (known >= 0) return known;
  const bytes = await embeddable(file).catch(() => void bundle.undecoded.add(file.name));
  return bytes && document.add("textures", { source: document.add("images", { name, ...addImage(document, bytes) }) });
}
