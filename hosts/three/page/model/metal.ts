/** Polished metal is black among point lights, so a lit GLB dulls it, as the command line's polished_metal.c does. */
import type { Document, Material } from "./document.js";

const [POLISHED_BELOW, DULLED_ROUGHNESS, DULLED_METAL, MAP_SIDE] = [0.25, 0.3, 0.7, 16];

interface Finish {
  metallicFactor?: number;
  roughnessFactor?: number;
  metallicRoughnessTexture?: { index: number };
  extras?: { firefly?: Finish };
}

/** A map that the browser cannot decode has no pixels. */
async function pixelsOf(document: Document, { metallicRoughnessTexture: map }: Finish): Promise<ArrayLike<number>> {
  if (!map) return [255, 255, 255, 255];
  const { textures, images } = document.json;
  const { source, extensions = {} } = textures?.[map.index] ?? {};
  const view = images?.[Number(source ?? Object.values(extensions)[0]?.source)]?.bufferView;
  const options = { resizeWidth: MAP_SIDE, resizeHeight: MAP_SIDE, resizeQuality: "medium", colorSpaceConversion: "none" } as const;
  const bitmap = view === undefined ? undefined : await createImageBitmap(document.viewAsBlob(view), options).catch(() => undefined);
  if (!bitmap) return [];
  const context = new OffscreenCanvas(MAP_SIDE, MAP_SIDE).getContext("2d")!;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context.getImageData(0, 0, MAP_SIDE, MAP_SIDE).data;
}

export async function dullPolishedMetal(document: Document): Promise<void> {
  for (const material of document.json.materials ?? []) {
    const finish: Finish = material.pbrMetallicRoughness ?? {};
    const { metallicFactor = 1, roughnessFactor = 1 } = finish;
    const pixels = metallicFactor > DULLED_METAL ? await pixelsOf(document, finish) : [];
    let [metal, roughness] = [0, 0];
    for (let i = 0; i < pixels.length; i += 4) {
      if ((metallicFactor * pixels[i + 2]) / 255 <= DULLED_METAL) continue;
      metal++;
      roughness += (roughnessFactor * pixels[i + 1]) / 255;
    }
    if (roughness >= POLISHED_BELOW * metal) continue;
    finish.extras = { ...finish.extras, firefly: { metallicFactor, roughnessFactor } };
    finish.metallicFactor = DULLED_METAL * metallicFactor;
    finish.roughnessFactor = Math.max(roughnessFactor, DULLED_ROUGHNESS);
  }
}

export function restorePolish(material: Material): void {
  const finish: Finish = material.pbrMetallicRoughness ?? {};
  if (typeof finish.extras?.firefly !== "object") return;
  Object.assign(finish, finish.extras.firefly);
  delete finish.extras.firefly;
}
